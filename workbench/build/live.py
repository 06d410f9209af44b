"""Gold and articles from live wikis, and what they cost. It imports `requests`, so import it late.

A wiki's link tables hold what templates generate, so they are never asked. The linked pages'
wikitext is read instead, by the code that reads a dump's, and backlinks are never listed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from math import ceil
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from rich.filesize import decimal

from workbench.arrays import Hashes
from workbench.build.each_language import check_placeholders
from workbench.build.options import LiveOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import credit, gold_document, hash_titles, report_unfit
from workbench.goldset.selection import ArticleChoice, Selection
from workbench.goldset.store import GoldSummary, publish_gold, write_documents
from workbench.index.layout import MIN_CHARACTERS
from workbench.language import Language
from workbench.net.web import check_url, user_agent
from workbench.runtime.progress import progress_bar, track
from workbench.store.slots import Slot
from workbench.wiki import api
from workbench.wiki.live import TITLES_AT_ONCE, LiveWiki, PastWiki, find_topics
from workbench.wiki.page import Article, Page
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import Losses, readable, report_titles
from workbench.workspace import Workspace

# --random N gives up after this many times N articles.
_DRAWS_A_DOCUMENT, _DRAWS_AN_ARTICLE = 100, 20  # for gold, and for an index
_DRAWS_AT_ONCE = 500
_TRIAL_ARTICLES = 10  # by which the requests are estimated
_CACHED_BYTES = (2_000, 23_000)  # of a page: among short ones, and among central English articles
_WIKIMEDIA = re.compile(
    r"(.*\.)?(wiki(pedia|media|books|data|news|quote|source|versity|voyage)|wiktionary|mediawiki)"
    r"\.org\.?"
)


class Wikis:
    """The APIs that one command uses. They share one rate limit, as Wikimedia's wikis do."""

    def __init__(
        self, workspace: Workspace, languages: list[Language], options: LiveOptions
    ) -> None:
        """Options that do not suit these languages are refused before anything is asked."""
        check_placeholders(languages, "--api", options.api)
        self.workspace, self.options = workspace, options
        self.agent = user_agent(options.known_contact)
        self._limiter = api.RateLimiter(60 / options.rate)
        self._apis: dict[str, api.Api] = {}
        for language in languages:
            self._url(language)

    def _url(self, language: Language) -> str:
        """The address of the language's API. Raises if Wikimedia's is asked without a contact."""
        if not (self.options.api or language.wikipedia.host):
            raise WorkbenchError(
                f"The language {language.code} names no Wikipedia. Give --api URL, or set "
                "`host` under [wikipedia] in its language.toml."
            )
        url = self.options.api or f"https://{language.wikipedia.host}/w/api.php"
        url = url.replace("{lang}", language.code)
        check_url(url, "https://{lang}.wikipedia.org/w/api.php")
        host = urlsplit(url).hostname or ""
        if _WIKIMEDIA.fullmatch(host) and not self.options.known_contact:
            raise WorkbenchError(
                f"{host} wants to know who is asking. Give your e-mail address as --contact, "
                "or in WORKBENCH_CONTACT. To read a dump instead, name its file."
            )
        return url

    def api_of(self, language: Language) -> api.Api:
        if (url := self._url(language)) not in self._apis:
            cache = api.ReplyCache(self.workspace.wiki_cache, url, self.options.refresh)
            self._apis[url] = api.Api(url, self.agent, self._limiter, cache)
        return self._apis[url]

    @property
    def requests(self) -> int:
        """How many requests have been answered, by a wiki or by the cache."""
        return sum(used.sent + used.cache.hits for used in self._apis.values())

    def random_articles(self, language: Language, count: int) -> Iterator[Article]:
        """Articles that are long enough for an index."""
        wiki, losses = LiveWiki(self.api_of(language), language), Losses()
        titles = islice(wiki.random("index"), count * _DRAWS_AN_ARTICLE)
        drawn = readable((page for _, page in wiki.pages(titles) if page), losses)
        fit = (article for article in drawn if len(article.text) > MIN_CHARACTERS)
        yield from track(islice(fit, count), f"Reading {language.name} articles", count)
        losses.report(language)
        wiki.api.cache.report()


def requests_for_index(count: int) -> int:
    """The requests for the wiki's description, the draws and the texts, if none is too short."""
    return 1 + ceil(count / _DRAWS_AT_ONCE) + ceil(count / TITLES_AT_ONCE)


def tell_cost(
    label: str, requests: int, options: LiveOptions, as_of: bool = False
) -> dict[str, Any]:
    """The least and the most time, and the cache's growth. Old revisions come one a request."""
    minutes = requests / options.rate
    slowest = max(minutes, requests * (2 * api.SLOW_SECONDS + api.PAUSE_SECONDS) / 60)
    least, most = (requests * (1 if as_of else TITLES_AT_ONCE) * size for size in _CACHED_BYTES)
    announce(
        f"{label}: about {requests:,} requests. They take {_duration(minutes)}, or up to "
        f"{_duration(slowest)} if the wiki is slow, and cache {decimal(least)} to {decimal(most)}."
    )
    return {"lang": label, "requests": requests, "minutes": minutes, "most_minutes": slowest}


def _duration(minutes: float) -> str:
    return f"{minutes:.1f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"


@dataclass(frozen=True)
class _Target:
    title: str
    page_id: int | None
    links: Hashes


class LiveGold:
    """Gold from a live wiki. The constructor finds the titles. The choice must hold no files."""

    def __init__(
        self, wikis: Wikis, language: Language, choice: ArticleChoice, selection: Selection
    ) -> None:
        language = selection.applied_to(language)
        self._language, self._choice, self._selection = language, choice, selection
        self._wikis, self._earlier_requests = wikis, wikis.requests
        own, day = wikis.api_of(language), choice.as_of
        self._wiki = PastWiki(own, language, day) if day else LiveWiki(own, language)
        self._targets: dict[str, _Target | None] = {}  # cached, as related articles share links
        self._topics: dict[str, str] = {}  # by title
        self._missing_topics: list[str] = []
        self._missing: list[str] = []
        self._unfit: list[str] = []
        self._losses = Losses()
        self._titles = list(choice.titles or ())
        if choice.topics:
            self._find_topics(wikis.workspace.language(TOPIC_WIKI))
        elif choice.category:
            self._titles = sorted(self._wiki.category(choice.category), key=self._draw)
        self._most = min(filter(None, [choice.random, selection.limit]), default=None)
        if self._most and not choice.random and self._most >= len(self._titles):
            self._most = None

    def _draw(self, title: str) -> int:
        return int(hash_titles([title], self._selection.seed)[0])

    def _find_topics(self, english: Language) -> None:
        english_wiki = self._wiki if self._language.code == TOPIC_WIKI else None
        address = self._wikis.options.api  # without {lang}, it serves only one wiki
        if not english_wiki and (not address or "{lang}" in address):
            english_wiki = LiveWiki(self._wikis.api_of(english), english)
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
        """The requests that the set takes in all, judged by the links of the first few articles."""
        wiki, trial = self._wiki, islice(self._pages(), _TRIAL_ARTICLES)
        tried = (self._candidate_article(page) for _, page in trial)
        # As if no linked page had been read yet.
        costs = [1 + wiki.requests_for(len(article.links)) if article else 0 for article in tried]
        articles = min(filter(None, [len(self._titles), self._most]), default=0)
        if self._most:
            costs = list(filter(None, costs))
        made = self._wikis.requests - self._earlier_requests
        own_texts = max(wiki.requests_for(articles) - wiki.requests_for(len(costs)), 0)
        return made + own_texts + round(articles * sum(costs) / max(len(costs), 1))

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
