"""A wiki as it is now or was on some day, read through its API."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.language import Language, without_region
from workbench.runtime.workers import chunks
from workbench.wiki import site
from workbench.wiki.api import Api, ApiJson
from workbench.wiki.page import Page

TITLES_AT_ONCE = 50
_WIKITEXT = {"prop": "revisions", "rvprop": "content|ids|timestamp", "rvslots": "main"}

_LONGEST_TITLE = 255
_NOT_IN_TITLES = re.compile(r"[|\x00-\x1f\ud800-\udfff]")

_MAX_HIDDEN_REVISIONS = 20
_MAX_MOVES = 8


def _can_be_title(title: str) -> bool:
    return 0 < len(title) <= _LONGEST_TITLE and not _NOT_IN_TITLES.search(title)


class LiveWiki:
    def __init__(self, api: Api, language: Language) -> None:
        self.api = api
        self.newest_revision = ""  # the timestamp of the newest that has been read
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
        if without_region(wiki_lang) != language.base_code:
            notice(f"{api.url} gives its language as {wiki_lang}, but is read as {language.code}.")

    def pages(self, titles: Iterable[str]) -> Iterator[tuple[str, Page | None]]:
        """Each title, with the article that it leads to."""
        for title, entry in self.entries(titles, **_WIKITEXT):
            yield title, self.page(entry) if entry else None

    def entries(self, titles: Iterable[str], **query: Any) -> Iterator[tuple[str, ApiJson | None]]:
        """Each title, with what the wiki says about the article that it leads to."""
        for group in chunks(titles, TITLES_AT_ONCE):
            valid = "|".join(filter(_can_be_title, group))
            pages: dict[str, ApiJson] = {}
            normalized: dict[str, str] = {}
            redirects: dict[str, str] = {}
            for part in self.api.query(titles=valid, redirects=1, **query) if valid else ():
                normalized |= {hop["from"]: hop["to"] for hop in part.get("normalized", ())}
                redirects |= {hop["from"]: hop["to"] for hop in part.get("redirects", ())}
                for page in part.get("pages", ()):
                    pages.setdefault(page["title"], {}).update(page)
            for title in group:
                yield title, self._follow(normalized.get(title, title), redirects, pages)

    def _follow(
        self, title: str, redirects: dict[str, str], pages: dict[str, ApiJson]
    ) -> ApiJson | None:
        for _ in range(site.REDIRECT_HOPS + 1):
            if self.site.link_kind(title) is not site.LinkKind.ARTICLE:
                return None
            if title not in redirects:
                entry = pages.get(title, {})
                return entry if entry.get("ns") == 0 and "pageid" in entry else None
            title = redirects[title]
        return None

    def page(self, entry: ApiJson) -> Page | None:
        """The page in an API entry, or None if its text is hidden or is not wikitext."""
        revision = (entry.get("revisions") or [{}])[0]
        main = revision.get("slots", {}).get("main", revision)  # no slots before MediaWiki 1.32
        if "content" not in main or main.get("contentmodel", "wikitext") != "wikitext":
            return None
        self.newest_revision = max(self.newest_revision, revision.get("timestamp", ""))
        return Page(self.site, entry["title"], main["content"], entry["pageid"], revision["revid"])

    def names(self, page: Page) -> set[str]:
        """The page's title and those of its redirects, direct or not. No backlinks are listed."""
        names, frontier = {page.title}, [page.title]
        for _ in range(site.REDIRECT_HOPS // 2):
            groups, frontier = list(chunks(frontier, TITLES_AT_ONCE)), []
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
        direct = list(_listed(parts, "pages"))
        double = {redirect["title"] for entry in direct for redirect in entry.get("redirects", ())}
        return {entry["title"] for entry in direct}, double

    def is_name_of(self, name: str, page: Page) -> bool:
        """Whether one of `names(page)` leads to the page. In the present wiki, all of them do."""
        return True

    def requests_for(self, titles: int) -> int:
        """How many requests `pages` needs for that many titles."""
        return -(-titles // TITLES_AT_ONCE)

    def category(self, name: str) -> list[str]:
        """The titles of the category's articles, without those of its subcategories."""
        if self.site.link_kind(name) is not site.LinkKind.CATEGORY:
            name = f"Category:{name}"
        parts = self.api.query(
            generator="categorymembers",
            gcmtitle=name,
            gcmnamespace=f"0|{site.CATEGORY_NAMESPACE}",
            gcmlimit="max",
            prop="info",
        )
        members = list(_listed(parts, "pages"))
        titles = set(_article_titles(members))
        if not titles:
            nested = sorted(entry["title"] for entry in members if entry["ns"])
            fix = f"Name a subcategory, such as '{nested[0]}'" if nested else "Check its spelling"
            raise WorkbenchError(f"'{name}' on {self.api.url} holds no articles. {fix}.")
        return sorted(titles)

    def random(self, purpose: str) -> Iterator[str]:
        """Titles of articles in the wiki's random order, which is drawn anew for each purpose."""
        seen = set()
        parts = self.api.query(purpose, list="random", rnnamespace=0, rnlimit="max")
        for entry in _listed(parts, "random"):
            if entry["title"] not in seen:
                seen.add(entry["title"])
                yield entry["title"]


def _site(about: ApiJson, language: Language) -> site.Site:
    spaces = list(about["namespaces"].values())
    names = [(space["id"], space.get(key)) for space in spaces for key in ("name", "canonical")]
    names += [(space["id"], space["alias"]) for space in about.get("namespacealiases", ())]
    wikis = about.get("interwikimap", ())
    words = {word["name"]: word["aliases"] for word in about.get("magicwords", ())}
    return site.Site(
        language.code,
        language.wikipedia,
        name=about["general"]["sitename"],
        main_page=about["general"].get("base", ""),
        namespaces=tuple((number, name) for number, name in names if name),
        language_prefixes=tuple(wiki["prefix"] for wiki in wikis if "language" in wiki),
        other_wiki_prefixes=tuple(wiki["prefix"] for wiki in wikis if "language" not in wiki),
        redirect_words=tuple(words.get("redirect", ())),
        capitalises=about["general"].get("case") != "case-sensitive",
    )


class PastWiki(LiveWiki):
    """A wiki at the end of a day. The API gives old revisions only one page at a time."""

    def __init__(self, api: Api, language: Language, day: date) -> None:
        super().__init__(api, language)
        self._time = f"{day.isoformat()}T23:59:59Z"
        self._titles_today: dict[int | None, str] = {}

    def pages(self, titles: Iterable[str]) -> Iterator[tuple[str, Page | None]]:
        return ((title, self._article(title)) for title in titles)

    def names(self, page: Page) -> set[str]:
        """The names of today, since no older can be listed. `is_name_of` has to confirm each."""
        return super().names(replace(page, title=self._titles_today[page.page_id])) | {page.title}

    def is_name_of(self, name: str, page: Page) -> bool:
        found = self._article(name)
        return found is not None and found.page_id == page.page_id

    def requests_for(self, titles: int) -> int:
        return titles

    def _article(self, title: str) -> Page | None:
        for _ in range(site.REDIRECT_HOPS + 1):
            page = self._page_named(title) if _can_be_title(title) else None
            if page is None or page.redirect is None:
                return page
            title = page.redirect
        return None

    def _page_named(self, title: str) -> Page | None:
        """The page that had this title on the day. If it has moved since, the log is followed."""
        name, since = title, self._time
        for _ in range(_MAX_MOVES):
            if page := self._revision(name):
                self._titles_today[page.page_id] = page.title
                return page if name == title else replace(page, title=self.site.normalise(title))
            if not (move := self._first_move(name, since)):
                break
            name, since = move
        return None

    def _revision(self, title: str) -> Page | None:
        parts = self.api.query(titles=title, rvstart=self._time, rvlimit=1, **_WIKITEXT)
        # Each further part is the revision before, which stands in for a hidden one.
        for entry in _listed(islice(parts, _MAX_HIDDEN_REVISIONS), "pages"):
            if entry.get("ns") == 0 and (page := self.page(entry)):
                return page
        return None

    def _first_move(self, title: str, since: str) -> tuple[str, str] | None:
        if not self.site.article_title(title):
            return None
        parts = self.api.query(
            list="logevents", letype="move", letitle=title, lestart=since, ledir="newer", lelimit=1
        )
        for event in next(parts).get("logevents", ()):
            if target := event.get("params", {}).get("target_title"):
                return target, event["timestamp"]
        return None


def find_topics(
    topics: Sequence[str], wiki: LiveWiki, english: LiveWiki | None
) -> Iterator[tuple[str, str | None]]:
    """Each topic (an English title) as it is now, and its title on `wiki` by language links."""
    if english is None:
        yield from ((site.normal_title(topic), _linking_to(topic, wiki)) for topic in topics)
        return
    lang = wiki.site.lang
    for topic, entry in english.entries(topics, prop="langlinks", lllang=lang, lllimit="max"):
        if entry is None:
            yield topic, None
        elif lang == site.TOPIC_WIKI:
            yield entry["title"], entry["title"]
        else:
            # A link to a section leads to an article about something wider.
            titles = [link["title"] for link in entry.get("langlinks", ())]
            yield entry["title"], next((site.tidy_title(t) for t in titles if "#" not in t), None)


def _linking_to(topic: str, wiki: LiveWiki) -> str | None:
    """The article whose language link names the topic. It needs no English wiki."""
    if not _can_be_title(topic):
        return None
    parts = wiki.api.query(
        list="langbacklinks",
        lbllang=site.TOPIC_WIKI,
        lbltitle=site.normal_title(topic),
        lbllimit="max",
    )
    return next(_article_titles(_listed(parts, "langbacklinks")), None)


def _listed(parts: Iterable[ApiJson], key: str) -> Iterator[ApiJson]:
    """The entries of one list, from all parts of an answer."""
    return (entry for part in parts for entry in part.get(key, ()))


def _article_titles(entries: Iterable[ApiJson]) -> Iterator[str]:
    return (entry["title"] for entry in entries if entry["ns"] == 0 and not entry.get("redirect"))
