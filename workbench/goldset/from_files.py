"""Gold documents from dumps or JSON Lines, in two passes: all links, then the chosen texts."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from workbench.arrays import Bools, Ints
from workbench.errors import WorkbenchError, notice
from workbench.goldset.graph import LinkGraph, PageFlag, scan
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import gold_document, hash_titles, report_unfit
from workbench.goldset.selection import Selection
from workbench.goldset.store import from_record, json_line, to_record
from workbench.runtime.progress import track
from workbench.wiki.site import normal_title, tidy_title
from workbench.wiki.sources import Losses, WikiFiles, report_titles

PARTIAL = "Its documents lack keyphrases, so scores are not comparable with a whole wiki's."

_MANY_DOCUMENTS = 20_000
_MAX_DEAD_SHARE = 0.5
# As in fiwiki-20230501-pages-articles.xml.bz2 and fiwiki-2026-11-01-p1p500.xml.bz2.
_DATED_NAME = re.compile(r"wik[a-z]+-(20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)(?!\d)")


class FileGold:
    """Gold from files. The constructor reads all links, into temporary files in `scratch`."""

    def __init__(self, source: WikiFiles, selection: Selection, scratch: Path) -> None:
        self._source, self._selection, self._scratch = source, selection, scratch
        task = partial(scan, selection, source.language)
        self.graph = LinkGraph(source.map(task, source.batches("Reading links")), scratch)
        self.losses = Losses()
        if self.graph.repeated:
            notice(f"Pages left out for repeating an earlier title: {self.graph.repeated:,}.")

    def choose(self, titles: Sequence[str] | None) -> Ints:
        """The sorted numbers of the pages that qualify. With --lead, some may drop out later."""
        graph, selection = self.graph, self._selection
        counts = graph.count_reciprocal()
        qualifies = (counts >= selection.min_links) & graph.has(PageFlag.LONG_ENOUGH)
        if graph.has(PageFlag.CORE).any():
            qualifies &= graph.has(PageFlag.CORE)
        if titles is not None:
            qualifies &= self._named(titles, qualifies)
        if not qualifies.any():
            raise self._none_qualifies(int(counts.max(initial=0)))
        pages = qualifies.nonzero()[0]
        if selection.limit and not selection.lead:
            draws = hash_titles(map(graph.title, pages.tolist()), selection.seed)
            return np.sort(pages[draws.argsort()[: selection.limit]])
        if len(pages) > _MANY_DOCUMENTS and not selection.limit:
            notice(f"{len(pages):,} articles qualify. --limit 1000 would keep a sample of them.")
        return pages

    def _resolve(self, titles: Sequence[str]) -> Ints:
        """Each title's page, or -1. Exact case first: on some wikis `iron` is not `Iron`."""
        exact = self.graph.resolve(map(tidy_title, titles))
        return np.where(exact < 0, self.graph.resolve(map(normal_title, titles)), exact)

    def _named(self, titles: Sequence[str], qualifies: Bools) -> Bools:
        """A mask of the pages that the titles name. Reports those missing or not qualifying."""
        pages = self._resolve(titles)
        report_titles("Titles that the files lack", list(compress(titles, pages < 0)))
        report_unfit(list(compress(titles, (pages >= 0) & ~np.append(qualifies, False)[pages])))
        named = np.zeros_like(qualifies)
        named[pages[pages >= 0]] = True
        return named

    def warnings(self) -> list[str]:
        """A warning for every report if most links are dead, as they are in a partial dump."""
        if self.graph.dead_share <= _MAX_DEAD_SHARE:
            return []
        return [
            f"This gold set is partial: {self.graph.dead_share:.0%} of the links lead to pages "
            f"that its files lack. {PARTIAL}"
        ]

    @property
    def source_date(self) -> str:
        """The day in the dumps' names, else that of their newest revision. Empty if unknown."""
        found = (_DATED_NAME.search(path.name) for path in self._source.paths)
        days = ["-".join(day.groups()) if day else "" for day in found]
        return max(days if all(days) else [*days, self.graph.newest_revision[:10]])

    def _none_qualifies(self, most: int) -> WorkbenchError:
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
        offsets, selection = {}, self._selection
        with (self._scratch / "unsorted").open("w+b") as file:
            for document in self._in_file_order(pages):
                offsets[document.id] = file.tell()
                file.write(json_line(to_record(document)))
            if not offsets and selection.lead:
                raise WorkbenchError(
                    f"No article qualifies with {selection.thresholds}. Ask for less."
                )
            if not offsets:
                raise WorkbenchError(
                    "None of the chosen articles has readable prose. Choose others, or give a "
                    "pages-articles dump."
                )
            titles = list(offsets)
            drawn = hash_titles(titles, selection.seed).argsort()[: selection.limit].tolist()
            for title in track(sorted(titles[n] for n in drawn), "Storing documents", len(drawn)):
                file.seek(offsets[title])
                yield from_record(json.loads(file.readline()))

    def _in_file_order(self, pages: Ints) -> Iterator[GoldDocument]:
        graph, source = self.graph, self._source
        chosen = np.zeros_like(graph.has(PageFlag.CORE))
        chosen[pages] = True
        # Reading stops after the last chosen page, and a batch without any is never parsed.
        ends = np.cumsum(graph.batch_sizes)
        masks = np.split(chosen, ends)[: ends.searchsorted(pages[-1], "right") + 1]
        pairs = zip(masks, source.batches("Reading texts"), strict=False)
        wanted = ((batch, mask.tolist()) for mask, batch in pairs if mask.any())
        for article in source.articles(wanted, self.losses, self._selection.lead):
            linked_back = set(graph.reciprocal(int(self._resolve([article.title])[0])).tolist())
            targets = zip(article.links, graph.resolve(article.links).tolist(), strict=True)
            reciprocal = {link: graph.title(page) for link, page in targets if page in linked_back}
            if document := gold_document(article, source.language, reciprocal, self._selection):
                yield document
