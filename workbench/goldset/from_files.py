"""Gold documents from dumps or JSON Lines, in two passes: all links, then the chosen texts."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from workbench.arrays import Bools, Ints
from workbench.errors import WorkbenchError, notice
from workbench.goldset.graph import LinkGraph, Trait, scan
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import Selection, gold_document, report_unfit
from workbench.goldset.store import from_record, json_line, to_record
from workbench.runtime.progress import track
from workbench.wiki.site import normal_title, tidy_title
from workbench.wiki.sources import Source, report_titles

PARTIAL = "Its documents lack keyphrases, so scores are not comparable with a whole wiki's."

_MANY_DOCUMENTS = 20_000
_MOST_DEAD_LINKS = 0.5


class FileGold:
    """Reads the links when it is made. `scratch` is a folder for what does not fit in memory."""

    def __init__(self, source: Source, selection: Selection, scratch: Path) -> None:
        self._source, self._selection, self._scratch = source, selection, scratch
        task = partial(scan, selection, source.language)
        self.graph = LinkGraph(source.map(task, source.batches("Reading links")), scratch)
        self.skipped: list[str] = []
        if self.graph.repeated:
            notice(f"Pages left out for repeating an earlier title: {self.graph.repeated:,}.")

    def choose(self, titles: Sequence[str] | None) -> Ints:
        graph, selection = self.graph, self._selection
        counts = graph.count_partners()
        fit = (counts >= selection.min_links) & graph.has(Trait.LONG_ENOUGH)
        if graph.has(Trait.CORE).any():
            fit &= graph.has(Trait.CORE)
        if titles is not None:
            fit &= self._named(titles, fit)
        if not fit.any():
            raise self._none_fits(int(counts.max(initial=0)))
        pages = fit.nonzero()[0]
        if selection.limit:
            draws = selection.draws(map(graph.title, pages.tolist()))
            return np.sort(pages[draws.argsort()[: selection.limit]])
        if len(pages) > _MANY_DOCUMENTS:
            notice(f"{len(pages):,} articles qualify. --limit 1000 would keep a sample of them.")
        return pages

    def _resolve(self, titles: Sequence[str]) -> Ints:
        """As written first, for a wiki on which `iron` and `Iron` are two pages."""
        exact = self.graph.resolve(map(tidy_title, titles))
        return np.where(exact < 0, self.graph.resolve(map(normal_title, titles)), exact)

    def _named(self, titles: Sequence[str], fit: Bools) -> Bools:
        pages = self._resolve(titles)
        report_titles("Titles that the files lack", list(compress(titles, pages < 0)))
        report_unfit(list(compress(titles, (pages >= 0) & ~np.append(fit, False)[pages])))
        named = np.zeros_like(fit)
        named[pages[pages >= 0]] = True
        return named

    def warnings(self) -> list[str]:
        """What every report must say. In a whole Wikipedia, most links lead to an article."""
        if self.graph.dead_share <= _MOST_DEAD_LINKS or not self._source.has_wikitext:
            return []
        return [
            f"This gold set is partial: {self.graph.dead_share:.0%} of the links lead to pages "
            f"that its files lack. {PARTIAL}"
        ]

    def _none_fits(self, most: int) -> WorkbenchError:
        if not most:
            return WorkbenchError(
                "No two articles in these files link to each other, so there is no gold. "
                'Give a larger part of the wiki; in JSON Lines, each record needs its "links".'
            )
        return WorkbenchError(
            f"No article qualifies with {self._selection.thresholds}; the most reciprocal links "
            f"that any has is {most}. Ask for less, or give more articles."
        )

    def documents(self, pages: Ints) -> Iterator[GoldDocument]:
        """The documents of the pages, sorted by id."""
        places = {}
        with (self._scratch / "unsorted").open("w+b") as file:
            for document in self._in_file_order(pages):
                places[document.id] = file.tell()
                file.write(json_line(to_record(document)))
            if not places:
                raise WorkbenchError(
                    "None of the chosen articles has readable prose. Choose others, or give a "
                    "pages-articles dump."
                )
            for title in track(sorted(places), "Storing documents", len(places)):
                file.seek(places[title])
                yield from_record(json.loads(file.readline()))

    def _in_file_order(self, pages: Ints) -> Iterator[GoldDocument]:
        graph, source = self.graph, self._source
        chosen = np.zeros_like(graph.has(Trait.CORE))
        chosen[pages] = True
        # Reading stops after the last chosen page, and a batch without any is never parsed.
        ends = np.cumsum(graph.batch_sizes)
        shares = np.split(chosen, ends)[: ends.searchsorted(pages[-1], "right") + 1]
        pairs = zip(shares, source.batches("Reading texts"), strict=False)
        wanted = ((batch, marks.tolist()) for marks, batch in pairs if marks.any())
        for article in source.articles(wanted, self.skipped):
            partners = set(graph.partners(int(self._resolve([article.title])[0])).tolist())
            targets = zip(article.links, graph.resolve(article.links).tolist(), strict=True)
            reciprocal = {link: graph.title(page) for link, page in targets if page in partners}
            yield gold_document(article, source.language.code, reciprocal)
