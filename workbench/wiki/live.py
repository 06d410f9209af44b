"""A wiki as it is now, read through its API."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.language import Language
from workbench.runtime.workers import batches
from workbench.wiki.api import Api, Reply
from workbench.wiki.page import Page
from workbench.wiki.site import CATEGORY_NAMESPACE, REDIRECT_HOPS, LinkKind, Site

TITLES_AT_ONCE = 50
WIKITEXT: dict[str, Any] = {"prop": "revisions", "rvprop": "content|ids", "rvslots": "main"}

_LONGEST_TITLE = 255
_NOT_IN_TITLES = re.compile(r"[|\x00-\x1f\ud800-\udfff]")


@dataclass
class Answer:
    """What a query says about some titles, joined from all its parts."""

    pages: dict[str, Reply] = field(default_factory=dict)
    normalized: dict[str, str] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)

    def add(self, part: Reply) -> None:
        self.normalized |= {each["from"]: each["to"] for each in part.get("normalized", ())}
        self.redirects |= {each["from"]: each["to"] for each in part.get("redirects", ())}
        for page in part.get("pages", ()):
            self.pages.setdefault(page["title"], {}).update(page)


def can_be_title(title: str) -> bool:
    return 0 < len(title) <= _LONGEST_TITLE and not _NOT_IN_TITLES.search(title)


def title_batches(titles: Iterable[str]) -> Iterator[list[str]]:
    return batches(titles, lambda _: 1, TITLES_AT_ONCE)


class LiveWiki:
    def __init__(self, api: Api, language: Language) -> None:
        self.api = api
        (about,) = api.query(
            meta="siteinfo",
            siprop="general|namespaces|namespacealiases|magicwords|interwikimap|rightsinfo",
        )
        try:
            self.site = _site(about, language)
        except (LookupError, TypeError, AttributeError) as error:
            raise WorkbenchError(
                f"{api.url} does not describe its wiki. Give the api.php of MediaWiki 1.25 or "
                "later as --api."
            ) from error
        self.licence: str = about.get("rightsinfo", {}).get("text") or ""
        wiki_lang = about["general"].get("lang", language.code)
        if wiki_lang.partition("-")[0] != language.code.partition("-")[0]:
            notice(f"{api.url} gives its language as {wiki_lang}, but is read as {language.code}.")

    def pages(self, titles: Iterable[str]) -> Iterator[tuple[str, Page | None]]:
        """Each title, with the article that it leads to."""
        for title, entry in self.entries(titles, **WIKITEXT):
            yield title, self.page(entry) if entry else None

    def entries(self, titles: Iterable[str], **query: Any) -> Iterator[tuple[str, Reply | None]]:
        """Each title, with what the wiki says about the article that it leads to."""
        for group in title_batches(titles):
            answer = Answer()
            if valid := "|".join(filter(can_be_title, group)):
                for part in self.api.query(titles=valid, redirects=1, **query):
                    answer.add(part)
            yield from ((title, self._follow(title, answer)) for title in group)

    def _follow(self, title: str, answer: Answer) -> Reply | None:
        title = answer.normalized.get(title, title)
        for _ in range(REDIRECT_HOPS + 1):
            if self.site.link_kind(title) is not LinkKind.ARTICLE:
                return None
            if title not in answer.redirects:
                entry = answer.pages.get(title, {})
                return entry if entry.get("ns") == 0 and "pageid" in entry else None
            title = answer.redirects[title]
        return None

    def page(self, entry: Reply) -> Page | None:
        """The page in an API entry, or None if its text is hidden or is not wikitext."""
        revision = (entry.get("revisions") or [{}])[0]
        main = revision.get("slots", {}).get("main", revision)  # no slots before MediaWiki 1.32
        if "content" not in main or main.get("contentmodel", "wikitext") != "wikitext":
            return None
        return Page(self.site, entry["title"], main["content"], entry["pageid"], revision["revid"])

    def names(self, page: Page) -> set[str]:
        """The page's title and those of its redirects, direct or not. No backlinks are listed."""
        names, frontier = {page.title}, [page.title]
        for _ in range(REDIRECT_HOPS // 2):
            groups, frontier = list(title_batches(frontier)), []
            for group in groups:
                direct, double = self._redirects_to(group)
                frontier += sorted(double - direct - names)
                names |= direct | double
        return names

    def _redirects_to(self, titles: list[str]) -> tuple[set[str], set[str]]:
        """The redirects to these titles and, from the same request, the redirects to those."""
        parts = self.api.query(
            titles="|".join(titles),
            generator="redirects",
            grdnamespace=0,
            grdlimit="max",
            prop="redirects",
            rdprop="title",
            rdnamespace=0,
            rdlimit="max",
        )
        direct = [entry for part in parts for entry in part.get("pages", ())]
        double = {each["title"] for entry in direct for each in entry.get("redirects", ())}
        return {entry["title"] for entry in direct}, double

    def is_name_of(self, name: str, page: Page) -> bool:
        """Whether one of `names(page)` leads to the page. In the present wiki, all of them do."""
        return True

    def requests_for(self, titles: int) -> int:
        """How many requests `pages` needs for that many titles."""
        return -(-titles // TITLES_AT_ONCE)

    def category(self, name: str) -> list[str]:
        """The titles of the category's articles, without those of its subcategories."""
        if self.site.link_kind(name) is not LinkKind.CATEGORY:
            name = f"Category:{name}"
        parts = self.api.query(
            generator="categorymembers",
            gcmtitle=name,
            gcmnamespace=f"0|{CATEGORY_NAMESPACE}",
            gcmlimit="max",
            prop="info",
        )
        members = [entry for part in parts for entry in part.get("pages", ())]
        titles = {e["title"] for e in members if e["ns"] == 0 and not e.get("redirect")}
        if not titles:
            nested = sorted(entry["title"] for entry in members if entry["ns"])
            fix = f"Name a subcategory, such as '{nested[0]}'" if nested else "Check its spelling"
            raise WorkbenchError(f"'{name}' on {self.api.url} holds no articles. {fix}.")
        return sorted(titles)

    def random(self, purpose: str) -> Iterator[str]:
        """Titles of articles in the wiki's random order, which is drawn anew for each purpose."""
        seen = set()
        for part in self.api.query(purpose, list="random", rnnamespace=0, rnlimit="max"):
            for entry in part.get("random", ()):
                if entry["title"] not in seen:
                    seen.add(entry["title"])
                    yield entry["title"]


def _site(about: Reply, language: Language) -> Site:
    spaces = list(about["namespaces"].values())
    names = [(each["id"], each.get(key)) for each in spaces for key in ("name", "canonical")]
    names += [(each["id"], each["alias"]) for each in about.get("namespacealiases", ())]
    wikis = about.get("interwikimap", ())
    words = {each["name"]: each["aliases"] for each in about.get("magicwords", ())}
    return Site(
        language.code,
        language.wikipedia,
        name=about["general"]["sitename"],
        main_page=about["general"].get("base", ""),
        namespaces=tuple((number, name) for number, name in names if name),
        language_prefixes=tuple(each["prefix"] for each in wikis if "language" in each),
        other_wiki_prefixes=tuple(each["prefix"] for each in wikis if "language" not in each),
        redirect_words=tuple(words.get("redirect", ())),
        capitalises=about["general"].get("case") != "case-sensitive",
    )
