"""An article: prose, and the links that its own wikitext holds. JSON Lines give it ready-made."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.errors import WorkbenchError
from workbench.wiki.site import TOPIC_WIKI, Site, normal_title, tidy_title


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    links: tuple[str, ...] = ()
    anchors: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    page_id: int | None = None
    revision_id: int | None = None
    topic: str = ""  # its English title, where known
    dropped_templates: tuple[str, ...] = ()  # those inside a sentence, whose words are lost


@dataclass(frozen=True)
class JsonArticle:
    """An article from JSON Lines, with the same interface as a Page."""

    site: Site
    title: str
    content: Article
    core: bool = False
    lead: str | None = None
    redirect: None = None
    is_disambiguation: bool = False

    @property
    def size(self) -> int:
        return len(self.content.text)

    def links(self) -> tuple[str, ...]:
        return self.content.links

    def article(self, lead: bool = False) -> Article:
        if lead and self.lead is None and self.content.text:
            raise WorkbenchError(
                f"--lead needs each article's opening, and '{self.title[:80]}' has no \"lead\". "
                "Add that field, or give a dump."
            )
        return replace(self.content, text=self.lead or "") if lead else self.content


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def parse_article(record: dict[str, Any], place: str, site: Site) -> JsonArticle:
    title, text = record.get("title"), record.get("text")
    links, anchors = record.get("links") or [], record.get("anchors") or {}
    checks = {
        '"title" must be a string with a title in it': isinstance(title, str) and tidy_title(title),
        '"text" must be a string': isinstance(text, str),
        '"lead" must be a string': isinstance(record.get("lead"), str | None),
        '"links" must be a list of titles': _is_strings(links),
        '"anchors" must give a list of link texts for each title': isinstance(anchors, dict)
        and all(map(_is_strings, anchors.values())),
        '"core" must be true or false': record.get("core") in (True, False, None),
        '"page_id" and "revision_id" must be whole numbers': all(
            type(record.get(name)) in (int, type(None)) for name in ("page_id", "revision_id")
        ),
    }
    for rule, holds in checks.items():
        if not holds:
            raise WorkbenchError(
                f'{place}: {rule}. An article is {{"title": "…", "text": "…", "links": ["…"]}}.'
            )
    title = tidy_title(record["title"])
    article = Article(
        title,
        record["text"],
        tuple(dict.fromkeys(map(normal_title, links))),
        {normal_title(target): tuple(texts) for target, texts in anchors.items()},
        record.get("page_id"),
        record.get("revision_id"),
        title if site.lang == TOPIC_WIKI else "",
    )
    return JsonArticle(site, title, article, bool(record.get("core")), record.get("lead"))
