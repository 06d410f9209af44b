"""Gold documents from dumps or JSON Lines, in two passes: all links, then the chosen texts."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from workbench.arrays import Ints
from workbench.errors import WorkbenchError, notice
from workbench.goldset.graph import LinkGraph, Trait, hash_titles, scan
from workbench.goldset.model import GoldDocument
from workbench.goldset.reciprocal import Selection, gold_document
from workbench.goldset.store import from_record, json_line, to_record
from workbench.language import Language
from workbench.parallel import Workers
from workbench.progress import track
from workbench.wiki.site import normal_title, tidy_title
from workbench.wiki.sources import map_entries, read_entries, some_of, to_articles

_MANY_DOCUMENTS = 20_000


class FileGold:
    """Reads the links when it is made. `scratch` is a folder for what does not fit in memory."""

    def __init__(
        self,
        paths: list[Path],
        language: Language,
        selection: Selection,
        workers: Workers,
        scratch: Path,
    ) -> None:
        self._paths, self._language, self._selection = paths, language, selection
        self._workers, self._scratch = workers, scratch
        entries = read_entries(paths, language, "Reading links")
        scans = map_entries(partial(scan, selection), entries, paths, workers)
        self.graph = LinkGraph(scans, scratch)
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
            fit &= np.isin(np.arange(len(fit)), self._named(titles, fit.nonzero()[0]))
        if not fit.any():
            raise self._none_fits(int(counts.max(initial=0)))
        pages = fit.nonzero()[0]
        if selection.limit:
            # By title, so that the sample does not depend on the order of the files.
            draws = hash_titles((title for _, title in graph.titles(fit)), selection.seed)
            return np.sort(pages[draws.argsort()[: selection.limit]])
        if len(pages) > _MANY_DOCUMENTS:
            notice(f"{len(pages):,} articles qualify. --limit 1000 would keep a sample of them.")
        return pages

    def _named(self, titles: Sequence[str], fit: Ints) -> Ints:
        exact = self.graph.resolve(map(tidy_title, titles))
        pages = np.where(exact < 0, self.graph.resolve(map(normal_title, titles)), exact)
        causes = {
            "Titles that the files lack": pages < 0,
            "Titles left out (too few reciprocal links or words, calendar pages, or not core)": (
                (pages >= 0) & ~np.isin(pages, fit)
            ),
        }
        for cause, marks in causes.items():
            if named := list(compress(titles, marks)):
                notice(f"{cause}: {len(named):,} ({some_of(named)}).")
        return pages

    def _none_fits(self, most: int) -> WorkbenchError:
        if not most:
            return WorkbenchError(
                "No two articles in these files link to each other, so there is no gold. "
                'Give a larger part of the wiki; in JSON Lines, each record needs its "links".'
            )
        return WorkbenchError(
            f"No article qualifies with --min-links {self._selection.min_links} and --min-words "
            f"{self._selection.min_words}; the most reciprocal links that any has is {most}. "
            "Lower these options, or give more articles."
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
        graph = self.graph
        chosen = np.zeros_like(graph.has(Trait.CORE))
        chosen[pages] = True
        needed = chosen.copy()
        for page in pages.tolist():
            needed[graph.partners(page)] = True
        titles = dict(graph.titles(needed))
        numbers = {titles[page]: page for page in pages.tolist()}
        entries = read_entries(self._paths, self._language, "Reading texts")
        wanted = compress(entries, chosen)
        for article in to_articles(wanted, self._paths, self._workers, self.skipped):
            if article.text.strip():
                partners = set(graph.partners(numbers[article.title]).tolist())
                targets = zip(article.links, graph.resolve(article.links).tolist(), strict=True)
                reciprocal = {link: titles[page] for link, page in targets if page in partners}
                yield gold_document(article, self._language.code, reciprocal)
