"""Build a gold set from a live wiki."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.goldset.from_live import LiveGold
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import Selection, credit, report_unfit
from workbench.goldset.store import GoldSummary, publish_gold, write_documents
from workbench.language import Language
from workbench.runtime.progress import progress_bar
from workbench.wiki.api import Wikis
from workbench.wiki.live import LiveWiki
from workbench.wiki.page import Page
from workbench.wiki.past import PastWiki
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import report_titles
from workbench.wiki.topics import find_topics
from workbench.workspace import Workspace

# --random N gives up after this many times N articles.
_DRAWS_A_DOCUMENT = 100
_ARTICLES_IN_A_TRIAL = 10


@dataclass(frozen=True)
class Wanted:
    """Which articles to try, in one of four ways, and as of when."""

    topics: Sequence[str] = ()
    titles: Sequence[str] = ()
    category: str | None = None
    random: int | None = None
    as_of: date | None = None


class LiveBuild:
    """Finds the wanted titles when it is made."""

    def __init__(
        self,
        workspace: Workspace,
        language: Language,
        wikis: Wikis,
        wanted: Wanted,
        selection: Selection,
    ) -> None:
        language = selection.applied_to(language)
        self._language, self._wanted, self._selection = language, wanted, selection
        api = wikis.api(language)
        self._wiki = (
            PastWiki(api, language, wanted.as_of) if wanted.as_of else LiveWiki(api, language)
        )
        self._gold = LiveGold(self._wiki, selection, language)
        self._most = min(filter(None, [wanted.random, selection.limit]), default=None)
        self._topics: dict[str, str] = {}
        self._missing_topics: list[str] = []
        self._titles = list(wanted.titles)
        if wanted.topics:
            self._find_topics(self._english(workspace, wikis))
        elif wanted.category:
            titles = self._wiki.category(wanted.category)
            self._titles = [titles[place] for place in selection.draws(titles).argsort()]
        if self._most and not wanted.random and self._most >= len(self._titles):
            self._most = None

    def _english(self, workspace: Workspace, wikis: Wikis) -> LiveWiki | None:
        if self._language.code == TOPIC_WIKI:
            return self._wiki
        if wikis.access.serves_one_wiki:
            return None
        english = workspace.language(TOPIC_WIKI)
        return LiveWiki(wikis.api(english), english)

    def _find_topics(self, english: LiveWiki | None) -> None:
        for topic, title in find_topics(self._wanted.topics, self._wiki, english):
            if title:
                self._topics.setdefault(title, topic)
            else:
                self._missing_topics.append(topic)
        self._titles = list(self._topics)

    def report_missing_topics(self) -> None:
        report_titles(f"Topics with no article in {self._language.name}", self._missing_topics)

    def _pages(self) -> Iterator[tuple[str, Page]]:
        """In the order in which a sample takes them."""
        if count := self._wanted.random:
            drawn = self._wiki.random(f"gold {self._selection.seed}")
            return self._gold.pages(islice(drawn, count * _DRAWS_A_DOCUMENT))
        return self._gold.pages(self._titles)

    def estimate(self) -> int:
        """The requests still to come, judged by the links of the first few articles."""
        costs = [
            self._gold.requests_for(page) for _, page in islice(self._pages(), _ARTICLES_IN_A_TRIAL)
        ]
        articles = min(filter(None, [len(self._titles), self._most]), default=0)
        if self._most:
            costs = list(filter(None, costs))
        own_texts = self._wiki.requests_for(articles) - self._wiki.requests_for(len(costs))
        return max(own_texts, 0) + round(articles * sum(costs) / max(len(costs), 1))

    def documents(self) -> list[GoldDocument]:
        self.report_missing_topics()
        pages = self._pages()
        if self._most and (self._wanted.titles or self._wanted.topics):
            draws = self._selection.draws
            pages = iter(sorted(pages, key=lambda pair: int(draws([pair[1].title])[0])))
        documents: list[GoldDocument] = []
        activity = f"Reading {self._language.name} articles"
        with progress_bar(activity, self._most or len(self._titles)) as advance:
            for title, page in pages:
                if document := self._gold.document(page):
                    documents.append(
                        replace(document, topic=self._topics.get(title, document.topic))
                    )
                advance(bool(document or not self._most))
                if len(documents) == self._most:
                    break
        self._report(len(documents))
        return sorted(documents, key=lambda document: document.id)

    def _report(self, found: int) -> None:
        gold, wanted, selection = self._gold, self._wanted, self._selection
        if not wanted.random:
            lacks = f"lacked on {wanted.as_of}" if wanted.as_of else "lacks"
            report_titles(f"Titles that the wiki {lacks}", gold.missing)
            report_unfit(gold.unfit)
        gold.losses.report(self._language)
        rule = f"with {selection.thresholds}"
        if not found and gold.unfit:
            raise WorkbenchError(
                f"No article qualifies {rule}. Ask for less, or choose other articles."
            )
        if not found:
            raise WorkbenchError(
                f"{self._wiki.api.url} has none of the articles. Check the language, and the "
                f"{'--topics' if wanted.topics else 'titles'}."
            )
        if wanted.random and found < (self._most or 0):
            notice(f"Only {found:,} of {found + len(gold.unfit):,} drawn articles qualify {rule}.")

    def provenance(self) -> dict[str, Any]:
        wiki, wanted = self._wiki, self._wanted
        read = datetime.fromtimestamp(wiki.api.cache.oldest, UTC)
        choice = {
            "topics": list(wanted.topics) or None,
            "titles": len(wanted.titles) or None,
            "category": wanted.category,
            "random": wanted.random,
            "as_of": wanted.as_of and wanted.as_of.isoformat(),
        }
        licensed = wiki.licence and f"Text from {wiki.site.name} is under {wiki.licence}."
        return {
            "wiki": wiki.site.name,
            "api": wiki.api.url,
            "date": read.date().isoformat(),
            "settings": asdict(self._selection) | choice,
            "missing": self._missing_topics + ([] if wanted.random else self._gold.missing),
            "skipped_pages": len(self._gold.losses.skipped),
            "credit": credit([wiki.site]) or licensed,
        }


def store_live_gold(
    workspace: Workspace,
    language: Language,
    name: str,
    wikis: Wikis,
    wanted: Wanted,
    selection: Selection,
    force: bool = False,
) -> GoldSummary:
    with workspace.gold_slot(language.code, name).build(force) as draft:
        build = LiveBuild(workspace, language, wikis, wanted, selection)
        figures = write_documents(draft, build.documents(), language.matcher())
        wikis.api(language).cache.report()
        return publish_gold(draft, figures, build.provenance())
