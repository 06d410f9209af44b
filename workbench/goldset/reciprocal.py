"""An article's gold phrases are the titles of the articles that it links to and that link back.

Paukkeri, Nieminen, Pöllä and Honkela (2008). Whatever the source of the links, a document is made
here, so that its form is the same.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import Wikipedia
from workbench.wiki.article import Article

_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class Selection:
    """Which articles become documents."""

    min_links: int = 5
    min_words: int = 0
    calendar: bool = False  # keep years, decades and days
    limit: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"min_links": 1, "min_words": 0, "limit": 1, "seed": 0}.items():
            value: Any = getattr(self, name)
            if value is not None and value < least:
                flag = name.replace("_", "-")
                raise WorkbenchError(f"--{flag} must be {least} or more, not {value}.")


def title_phrase(title: str) -> str:
    return _QUALIFIER.sub("", title)


def gold_document(article: Article, lang: str, reciprocal: Mapping[str, str]) -> GoldDocument:
    """`reciprocal` leads from a link as written to the article behind it, if that links back."""
    link_texts: dict[str, set[str]] = {}
    for link, title in reciprocal.items():
        link_texts.setdefault(title_phrase(title), set()).update(article.anchors.get(link, ()))
    phrases = tuple(sorted(link_texts))
    texts = tuple(tuple(sorted(link_texts[phrase])) for phrase in phrases)
    return GoldDocument(
        id=article.title,
        lang=lang,
        title=article.title,
        text=article.text,
        keyphrases=phrases,
        link_texts=texts if any(texts) else (),
        topic=article.topic,
        page_id=article.page_id,
        revision_id=article.revision_id,
    )


def credit(settings: Wikipedia, wikis: Collection[str] = ()) -> str:
    """No credit is due if the source names itself, and not as Wikipedia in any spelling."""
    if wikis and {"Wikipedia", *settings.other_namespaces}.isdisjoint(wikis):
        return ""
    host = settings.host
    history = f" Each article's history at https://{host}/wiki/<title> lists them." * bool(host)
    return f"Text from Wikipedia is licensed under CC BY-SA by its contributors.{history}"
