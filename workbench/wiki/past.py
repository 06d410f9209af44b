"""A wiki as it was at the end of a day. The API gives old revisions only one page at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from workbench.language import Language
from workbench.wiki.api import Api
from workbench.wiki.live import WIKITEXT, LiveWiki, can_be_title
from workbench.wiki.page import Page
from workbench.wiki.site import REDIRECT_HOPS

_MAX_HIDDEN_REVISIONS = 20
_MAX_MOVES = 8


class PastWiki(LiveWiki):
    def __init__(self, api: Api, language: Language, day: date) -> None:
        super().__init__(api, language)
        self._time = f"{day.isoformat()}T23:59:59Z"
        self._titles_today: dict[int | None, str] = {}

    def pages(self, titles: Iterable[str]) -> Iterator[tuple[str, Page | None]]:
        return ((title, self._article(title)) for title in titles)

    def names(self, page: Page) -> set[str]:
        """Only today's redirects can be listed, so `is_name_of` has to confirm each."""
        return super().names(replace(page, title=self._titles_today[page.page_id])) | {page.title}

    def is_name_of(self, name: str, page: Page) -> bool:
        found = self._article(name)
        return found is not None and found.page_id == page.page_id

    def requests_for(self, titles: int) -> int:
        return titles

    def _article(self, title: str) -> Page | None:
        for _ in range(REDIRECT_HOPS + 1):
            page = self._page_named(title) if can_be_title(title) else None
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
        parts = self.api.query(titles=title, rvstart=self._time, rvlimit=1, **WIKITEXT)
        # Each further part is the revision before, which stands in for a hidden one.
        for part in islice(parts, _MAX_HIDDEN_REVISIONS):
            for entry in part.get("pages", ()):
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
