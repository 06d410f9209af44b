"""Gold documents from a wiki's API.

The wiki's link tables hold what templates generate, so they are never asked. The linked pages'
wikitext is read instead, by the code that reads a dump's, and backlinks are never listed.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from typing import Any

import numpy as np

from workbench.arrays import Hashes
from workbench.errors import WorkbenchError, notice
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import credit, gold_document, hash_titles, report_unfit
from workbench.goldset.selection import ArticleChoice, Selection
from workbench.goldset.store import GoldSummary, publish_gold, write_documents
from workbench.language import Language
from workbench.runtime.progress import progress_bar
from workbench.store.slots import Slot
from workbench.wiki.api import Wikis
from workbench.wiki.live import LiveWiki, PastWiki, find_topics
from workbench.wiki.page import Article, Page
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import Losses, readable, report_titles

# --random N gives up after this many times N articles.
_DRAWS_A_DOCUMENT = 100
_TRIAL_ARTICLES = 10  # by which the requests are estimated


@dataclass(frozen=True)
class _Target:
    title: str
    page_id: int | None
    links: Hashes


class LiveGold:
    """Gold from a live wiki. The constructor finds the titles. The choice must hold no files."""

    def __init__(
        self,
        wikis: Wikis,
        language: Language,
        choice: ArticleChoice,
        selection: Selection,
        load_language: Callable[[str], Language],
    ) -> None:
        language = selection.applied_to(language)
        self._language, self._choice, self._selection = language, choice, selection
        api, day = wikis.api(language), choice.as_of
        self._wiki = PastWiki(api, language, day) if day else LiveWiki(api, language)
        self._targets: dict[str, _Target | None] = {}  # cached, as related articles share links
        self._topics: dict[str, str] = {}  # by title
        self._missing_topics: list[str] = []
        self._missing: list[str] = []
        self._unfit: list[str] = []
        self._losses = Losses()
        self._titles = list(choice.titles or ())
        if choice.topics:
            self._find_topics(wikis, load_language(TOPIC_WIKI))
        elif choice.category:
            self._titles = sorted(self._wiki.category(choice.category), key=self._draw)
        self._most = min(filter(None, [choice.random, selection.limit]), default=None)
        if self._most and not choice.random and self._most >= len(self._titles):
            self._most = None

    def _draw(self, title: str) -> int:
        return int(hash_titles([title], self._selection.seed)[0])

    def _find_topics(self, wikis: Wikis, english: Language) -> None:
        english_wiki = self._wiki if self._language.code == TOPIC_WIKI else None
        if not english_wiki and not wikis.serves_one_wiki:
            english_wiki = LiveWiki(wikis.api(english), english)
        for topic, title in find_topics(self._choice.topics, self._wiki, english_wiki):
            if title:
                self._topics.setdefault(title, topic)
            else:
                self._missing_topics.append(topic)
        self._titles = list(self._topics)

    def report_missing_topics(self) -> None:
        report_titles(f"Topics with no article in {self._language.name}", self._missing_topics)

    def _pages(self) -> Iterator[tuple[str, Page]]:
        """Each article once, with the first title that led to it, in a sample's order."""
        titles: Iterable[str] = self._titles
        if count := self._choice.random:
            drawn = self._wiki.random(f"gold {self._selection.seed}")
            titles = islice(drawn, count * _DRAWS_A_DOCUMENT)
        seen = set()
        for title, page in self._wiki.pages(titles):
            if page is None:
                self._missing.append(title)
            elif page.page_id not in seen:
                seen.add(page.page_id)
                yield title, page

    def estimate(self) -> int:
        """The requests still to come, judged by the links of the first few articles."""
        costs = [self._requests_for(page) for _, page in islice(self._pages(), _TRIAL_ARTICLES)]
        articles = min(filter(None, [len(self._titles), self._most]), default=0)
        if self._most:
            costs = list(filter(None, costs))
        own_texts = self._wiki.requests_for(articles) - self._wiki.requests_for(len(costs))
        return max(own_texts, 0) + round(articles * sum(costs) / max(len(costs), 1))

    def store(self, slot: Slot, force: bool) -> GoldSummary:
        with slot.build(force) as draft:
            figures = write_documents(draft, self._documents(), self._language.matcher())
            self._wiki.api.cache.report()
            return publish_gold(draft, figures, self._provenance())

    def _documents(self) -> list[GoldDocument]:
        self.report_missing_topics()
        pages = self._pages()
        if self._most and (self._choice.titles or self._choice.topics):
            pages = iter(sorted(pages, key=lambda pair: self._draw(pair[1].title)))
        documents: list[GoldDocument] = []
        activity = f"Reading {self._language.name} articles"
        with progress_bar(activity, self._most or len(self._titles)) as advance:
            for title, page in pages:
                if document := self._document(page):
                    topic = self._topics.get(title, document.topic)
                    documents.append(replace(document, topic=topic))
                advance(bool(document or not self._most))
                if len(documents) == self._most:
                    break
        self._report(len(documents))
        return sorted(documents, key=lambda document: document.id)

    def _report(self, found: int) -> None:
        choice = self._choice
        if not choice.random:
            lacks = f"lacked on {choice.as_of}" if choice.as_of else "lacks"
            report_titles(f"Titles that the wiki {lacks}", self._missing)
            report_unfit(self._unfit)
        self._losses.report(self._language)
        rule = f"with {self._selection.thresholds}"
        if not found and self._unfit:
            raise WorkbenchError(
                f"No article qualifies {rule}. Ask for less, or choose other articles."
            )
        if not found:
            raise WorkbenchError(
                f"{self._wiki.api.url} has none of the articles. Check the language, and the "
                f"{'--topics' if choice.topics else 'titles'}."
            )
        if choice.random and found < (self._most or 0):
            notice(f"Only {found:,} of {found + len(self._unfit):,} drawn articles qualify {rule}.")

    def _provenance(self) -> dict[str, Any]:
        wiki, choice = self._wiki, self._choice
        given = vars(choice) | {
            "topics": choice.topics or None,
            "titles": len(choice.titles or ()) or None,
            "as_of": choice.as_of and choice.as_of.isoformat(),
        }
        licensed = wiki.licence and f"Text from {wiki.site.name} is under {wiki.licence}."
        return {
            "wiki": wiki.site.name,
            "api": wiki.api.url,
            "date": given["as_of"] or wiki.newest_revision[:10],
            "settings": self._selection.settings | given,
            "missing": self._missing_topics + ([] if choice.random else self._missing),
            "skipped_pages": len(self._losses.skipped),
            "credit": credit([wiki.site]) or licensed,
        }

    def _document(self, page: Page) -> GoldDocument | None:
        """The page's gold document, or None if it does not qualify."""
        if article := self._candidate_article(page):
            reciprocal = self._reciprocal(page, article.links)
            if document := gold_document(article, self._language, reciprocal, self._selection):
                return document
        if page.title not in self._losses.skipped:
            self._unfit.append(page.title)
        return None

    def _requests_for(self, page: Page) -> int:
        """How many requests `_document` would need, if no linked page had been read yet."""
        article = self._candidate_article(page)
        return 1 + self._wiki.requests_for(len(article.links)) if article else 0

    def _candidate_article(self, page: Page) -> Article | None:
        """The page's article, unless its own text rules it out."""
        selection = self._selection
        if selection.admits(page) and len(page.links()) >= selection.min_links:
            for article in readable([page], self._losses, selection.lead):
                if selection.is_long_enough(article.text, self._language):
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
