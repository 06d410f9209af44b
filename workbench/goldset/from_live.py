"""Gold documents from a wiki's API.

The wiki's link tables hold what templates generate, so they are never asked. The linked pages'
wikitext is read instead, by the code that reads a dump's, and backlinks are never listed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from workbench.arrays import Hashes
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import Selection, gold_document, hash_titles
from workbench.language import Language
from workbench.wiki.article import Article
from workbench.wiki.live import LiveWiki
from workbench.wiki.page import Page
from workbench.wiki.sources import Losses, readable


@dataclass(frozen=True)
class _Target:
    title: str
    page_id: int | None
    links: Hashes


class LiveGold:
    def __init__(self, wiki: LiveWiki, selection: Selection, language: Language) -> None:
        self._wiki, self._selection, self._language = wiki, selection, language
        self._targets: dict[str, _Target | None] = {}  # cached, as related articles share links
        self.missing: list[str] = []
        self.unfit: list[str] = []
        self.losses = Losses()

    def pages(self, titles: Iterable[str]) -> Iterator[tuple[str, Page]]:
        """Each article once, with the first title that led to it."""
        seen = set()
        for title, page in self._wiki.pages(titles):
            if page is None:
                self.missing.append(title)
            elif page.page_id not in seen:
                seen.add(page.page_id)
                yield title, page

    def document(self, page: Page) -> GoldDocument | None:
        """The page's gold document, or None if it does not qualify."""
        if article := self._candidate_article(page):
            reciprocal = self._reciprocal(page, article.links)
            if document := gold_document(article, self._language, reciprocal, self._selection):
                return document
        if page.title not in self.losses.skipped:
            self.unfit.append(page.title)
        return None

    def requests_for(self, page: Page) -> int:
        """How many requests `document` would need, if no linked page had been read yet."""
        article = self._candidate_article(page)
        return 1 + self._wiki.requests_for(len(article.links)) if article else 0

    def _candidate_article(self, page: Page) -> Article | None:
        """The page's article, unless its own text rules it out."""
        selection = self._selection
        if selection.admits(page) and len(page.links()) >= selection.min_links:
            for article in readable([page], self.losses, selection.lead):
                if selection.is_long_enough(article, self._language):
                    return article
        return None

    def _reciprocal(self, page: Page, links: tuple[str, ...]) -> dict[str, str]:
        """For each link whose target links back to the page, that target's title."""
        unread = [link for link in links if link not in self._targets]
        for link, found in self._wiki.pages(unread):
            self._targets[link] = None
            if found and self._selection.admits(found):
                hashes = hash_titles(found.links())
                self._targets[link] = _Target(found.title, found.page_id, hashes)
        names = sorted(self._wiki.names(page))
        name_hashes = hash_titles(map(page.site.normalise, names))
        titles: dict[int | None, str] = {}  # a page that has been moved is found under two
        reciprocal = {}
        for link in links:
            if (target := self._targets[link]) and target.page_id != page.page_id:
                used = compress(names, np.isin(name_hashes, target.links))
                if any(self._wiki.is_name_of(name, page) for name in used):
                    reciprocal[link] = titles.setdefault(target.page_id, target.title)
        return reciprocal
