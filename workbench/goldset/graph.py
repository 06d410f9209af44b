"""The link graph of a whole wiki: about 50 bytes of memory a page, and the links on disk.

A page is its number in file order, and a title is its 64-bit hash. Among the 20 million titles of
the largest wiki, the chance that any two share a hash is 1 in 100,000.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Bools, Hashes, Ints, find_sorted
from workbench.goldset.reciprocal import Selection
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.records import Record
from workbench.wiki.site import normal_title
from workbench.wiki.sources import Entry

_PAGE = np.dtype([("title", "u8"), ("redirect", "u8"), ("links", "u4"), ("traits", "u1")])
_PAGES_AT_ONCE = 20_000
_LINKS_AT_ONCE = 2_000_000
_REDIRECT_HOPS = 3
_BITS = 32
_LOW = 2**_BITS - 1


class Trait(IntFlag):
    REDIRECT = 1
    CALENDAR = 2  # and not asked for
    LONG_ENOUGH = 4
    CORE = 8


def hash_titles(titles: Iterable[str], seed: int = 0) -> Hashes:
    encoded = (title.encode(errors="surrogatepass") for title in titles)
    return np.fromiter((xxh3_64_intdigest(title, seed) for title in encoded), np.uint64)


@dataclass(frozen=True)
class Scan:
    """All that the graph needs of a batch of pages."""

    titles: list[str]
    pages: bytes
    links: bytes
    wikis: set[str]


def scan(selection: Selection, entries: list[Entry]) -> Scan:
    pages = np.zeros(len(entries), _PAGE)
    redirects = [entry.redirect for entry in entries]
    links = [e.links() if to is None else () for e, to in zip(entries, redirects, strict=True)]
    pages["title"] = hash_titles(
        normal_title(entry.title) if entry.site.capitalises else entry.title for entry in entries
    )
    pages["redirect"] = hash_titles(target or "" for target in redirects)
    pages["links"] = list(map(len, links))
    pages["traits"] = [
        _traits(entry, len(own), selection) if target is None else Trait.REDIRECT
        for entry, own, target in zip(entries, links, redirects, strict=True)
    ]
    hashes = hash_titles(title for own in links for title in own)
    wikis = {entry.site.name for entry in entries}
    return Scan([entry.title for entry in entries], pages.tobytes(), hashes.tobytes(), wikis)


def _traits(entry: Entry, links: int, selection: Selection) -> int:
    calendar = not selection.calendar and entry.site.is_calendar_page(entry.title)
    long_enough = entry.size > 0
    if selection.min_words and links >= selection.min_links:
        try:
            long_enough = len(entry.article().text.split()) >= selection.min_words
        except BrokenPageError:
            long_enough = True  # so that it is counted as skipped, if it is chosen
    core = isinstance(entry, Record) and entry.core
    return Trait.CALENDAR * calendar + Trait.LONG_ENOUGH * long_enough + Trait.CORE * core


def _turn(edges: Ints) -> Ints:
    return np.asarray((edges & _LOW) << _BITS | edges >> _BITS)


class LinkGraph:
    """Which pages link to each other. Its files lie in `folder`."""

    def __init__(self, scans: Iterable[Scan], folder: Path) -> None:
        self._titles, links = folder / "titles", folder / "links"
        self.wikis: set[str] = set()
        rows = bytearray()
        with self._titles.open("w") as title_file, links.open("wb") as link_file:
            for batch in scans:
                print(json.dumps(batch.titles), file=title_file)
                link_file.write(batch.links)
                rows += batch.pages
                self.wikis |= batch.wikis - {""}
        self._pages = np.frombuffer(rows, _PAGE)
        # Of pages with one title, the first counts.
        self._hashes, self._numbers = np.unique(self._pages["title"], return_index=True)
        self.repeated = len(self._pages) - len(self._hashes)
        self._destinations = self._follow_redirects()
        self._edges = self._write_edges(links, folder / "edges")

    def has(self, trait: Trait) -> Bools:
        return np.asarray(self._pages["traits"] & trait.value != 0)

    def _find(self, hashes: Hashes) -> Ints:
        places = find_sorted(self._hashes, hashes)
        return np.where(places < 0, -1, self._numbers[places]) if len(self._numbers) else places

    def _follow_redirects(self) -> Ints:
        """The article that each page stands for, or -1. One more -1 at the end serves page -1."""
        redirects = np.append(self.has(Trait.REDIRECT), False)
        destinations = np.append(np.arange(len(self._pages)), -1)
        destinations[redirects] = self._find(self._pages["redirect"][redirects[:-1]])
        for _ in range(_REDIRECT_HOPS):
            destinations = destinations[destinations]
        destinations[redirects[destinations]] = -1
        return destinations

    def resolve(self, titles: Iterable[str]) -> Ints:
        """The article behind each title, through redirects, or -1."""
        return self._destinations[self._find(hash_titles(titles))]

    def _write_edges(self, links: Path, path: Path) -> Ints:
        """Every link as source << 32 | target. Sources come in order, so the file is sorted."""
        dropped = np.append(self.has(Trait.CALENDAR), True)
        with links.open("rb") as link_file, path.open("wb") as edge_file:
            for first in range(0, len(self._pages), _PAGES_AT_ONCE):
                counts = self._pages["links"][first : first + _PAGES_AT_ONCE]
                sources = np.arange(first, first + len(counts)).repeat(counts)
                hashes = np.fromfile(link_file, np.uint64, len(sources))
                targets = self._destinations[self._find(hashes)]
                kept = (sources != targets) & ~dropped[sources] & ~dropped[targets]
                edge_file.write(np.unique(sources[kept] << _BITS | targets[kept]).tobytes())
        links.unlink()
        return np.memmap(path, np.int64, "r") if path.stat().st_size else np.zeros(0, np.int64)

    def _reciprocal(self, edges: Ints) -> Ints:
        """Those of the edges that also run the other way, in no particular order."""
        turned = np.sort(_turn(edges))
        found = turned[find_sorted(self._edges, turned) >= 0]
        return _turn(found)

    def count_partners(self) -> Ints:
        """For each page, the number of articles that it links to and that link back."""
        counts = np.zeros(len(self._pages), np.int64)
        for first in range(0, len(self._edges), _LINKS_AT_ONCE):
            edges = self._reciprocal(self._edges[first : first + _LINKS_AT_ONCE])
            np.add.at(counts, edges >> _BITS, 1)
        return counts

    def partners(self, page: int) -> Ints:
        first, last = self._edges.searchsorted([page << _BITS, (page + 1) << _BITS])
        return np.asarray(self._reciprocal(self._edges[first:last]) & _LOW)

    def titles(self, wanted: Bools) -> Iterator[tuple[int, str]]:
        first = 0
        with self._titles.open() as file:
            for batch in map(json.loads, file):
                for place in wanted[first : first + len(batch)].nonzero()[0].tolist():
                    yield first + place, batch[place]
                first += len(batch)
