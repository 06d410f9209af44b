"""An article's gold phrases are the titles of the articles that it links to and that link back.

Paukkeri, Nieminen, Pöllä and Honkela (2008). Our clean rules add the article's own title. Whatever
the source of the links, documents are made here, so that the result is the same.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Bools, Hashes, Ints, find_sorted, run_starts
from workbench.goldset.model import GoldDocument
from workbench.goldset.selection import Selection
from workbench.language import Language
from workbench.store.columns import map_file
from workbench.text.matching import Matcher
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Article, JsonArticle
from workbench.wiki.site import REDIRECT_HOPS, Site, normal_title, tidy_title, without_qualifier
from workbench.wiki.sources import Entry, PageBatch, WikiFiles, report_titles

_PAGE = np.dtype(
    [("title", "u8"), ("redirect", "u8"), ("links", "u4"), ("title_size", "u4"), ("flags", "u1")]
)
_PAGES_AT_ONCE = 20_000
_LINKS_AT_ONCE = 2_000_000
_BITS = 32
_LOW = 2**_BITS - 1


def hash_titles(titles: Iterable[str], seed: int = 0) -> Hashes:
    """A hash of each title. A seeded sample takes the lowest, whatever the source."""
    encoded = (title.encode(errors="surrogatepass") for title in titles)
    return np.fromiter((xxh3_64_intdigest(title, seed) for title in encoded), np.uint64)


def report_unfit(titles: list[str]) -> None:
    causes = "too few reciprocal links or words, or calendar, list or disambiguation pages"
    report_titles(f"Titles left out ({causes})", titles)


def _in_text(article: Article, reciprocal: Mapping[str, str], matcher: Matcher) -> dict[str, str]:
    """The reciprocal links whose phrase, or one of whose link texts, is in the text."""
    forms = [
        (link, matcher.key(form))
        for link, title in reciprocal.items()
        for form in (without_qualifier(title), *article.anchors.get(link, ()))
    ]
    present = matcher.present([key for _, key in forms], article.text)
    return {link: reciprocal[link] for link, _ in compress(forms, present)}


def gold_document(
    article: Article, language: Language, reciprocal: Mapping[str, str], selection: Selection
) -> GoldDocument | None:
    """The article with its gold, if that is enough. `reciprocal` maps links to their targets."""
    if selection.lead:
        reciprocal = _in_text(article, reciprocal, language.matcher())
    if len(set(reciprocal.values())) < selection.min_links:
        return None
    link_texts: dict[str, set[str]] = {}
    if selection.own_title:  # of a lead too, which is about its subject however it words it
        link_texts[without_qualifier(article.title)] = set()
    for link, title in reciprocal.items():
        link_texts.setdefault(without_qualifier(title), set()).update(article.anchors.get(link, ()))
    phrases = tuple(sorted(link_texts))
    texts = tuple(tuple(sorted(link_texts[phrase])) for phrase in phrases)
    return GoldDocument(
        id=article.title,
        lang=language.code,
        title=article.title,
        text=article.text,
        keyphrases=phrases,
        link_texts=texts if any(texts) else (),
        topic=article.topic,
        page_id=article.page_id,
        revision_id=article.revision_id,
    )


def credit(sites: Iterable[Site]) -> str:
    """The attribution that Wikipedia's licence asks for, or "" for other wikis."""
    for site in sites:
        if site.is_wikipedia:
            host = site.settings.host
            history = f" Each article's history at https://{host}/wiki/<title> lists them."
            licence = "Text from Wikipedia is licensed under CC BY-SA by its contributors."
            return licence + history if host else licence
    return ""


class PageFlag(IntFlag):
    REDIRECT = 1
    EXCLUDED = 2  # by the selection, as a list is
    LONG_ENOUGH = 4
    CORE = 8


@dataclass(frozen=True)
class _Scan:
    """All that the graph needs of a batch of pages."""

    titles: bytes
    pages: bytes
    links: bytes
    site: Site
    newest_revision: str


def _scan(selection: Selection, language: Language, batch: PageBatch) -> _Scan:
    entries = batch.entries()
    titles = [entry.title.encode(errors="surrogatepass") for entry in entries]
    pages = np.zeros(len(entries), _PAGE)
    redirects = [entry.redirect for entry in entries]
    links = [e.links() if to is None else () for e, to in zip(entries, redirects, strict=True)]
    pages["title"] = hash_titles(entry.site.normalise(entry.title) for entry in entries)
    pages["redirect"] = hash_titles(target or "" for target in redirects)
    pages["title_size"] = list(map(len, titles))
    pages["links"] = list(map(len, links))
    pages["flags"] = [
        _flags(entry, len(own), selection, language) if target is None else PageFlag.REDIRECT
        for entry, own, target in zip(entries, links, redirects, strict=True)
    ]
    hashes = hash_titles(title for own in links for title in own)
    newest = max((entry.timestamp for entry in entries), default="")
    return _Scan(b"".join(titles), pages.tobytes(), hashes.tobytes(), batch.site, newest)


def _flags(entry: Entry, links: int, selection: Selection, language: Language) -> int:
    long_enough = entry.size > 0
    if selection.min_words and links >= selection.min_links:
        try:
            long_enough = selection.is_long_enough(entry.article(selection.lead).text, language)
        except BrokenPageError:
            long_enough = True  # so that it is counted as skipped, if it is chosen
    # `+` gives plain ints. `|` on enum flags is slower, and this runs for every page.
    flags = 0
    if not selection.admits(entry):
        flags += PageFlag.EXCLUDED
    if long_enough:
        flags += PageFlag.LONG_ENOUGH
    if isinstance(entry, JsonArticle) and entry.core:
        flags += PageFlag.CORE
    return flags


def _reverse(edges: Ints) -> Ints:
    return np.asarray((edges & _LOW) << _BITS | edges >> _BITS)


def _keep_reciprocal(source: Path, target: Path) -> Ints:
    """The edges that also run the other way. They come in sorted, and stay so."""
    edges = map_file(source, np.int64)
    with target.open("wb") as file:
        for first in range(0, len(edges), _LINKS_AT_ONCE):
            backward = np.sort(_reverse(edges[first : first + _LINKS_AT_ONCE]))
            file.write(np.sort(_reverse(backward[find_sorted(edges, backward) >= 0])).tobytes())
    return map_file(target, np.int64)


class LinkGraph:
    """Which pages of a whole wiki link to each other. Its links and titles lie in `folder`.

    A page is its number in file order, and a title is its 64-bit hash. Among the 20 million titles
    of the largest wiki, the chance that any two share a hash is 1 in 100,000.
    """

    def __init__(self, files: WikiFiles, selection: Selection, folder: Path) -> None:
        scans = files.map(partial(_scan, selection, files.language), files.batches("Reading links"))
        titles, links = folder / "titles", folder / "links"
        self.sites: set[Site] = set()
        self.batch_sizes: list[int] = []
        self.newest_revision = ""  # its timestamp
        rows = bytearray()
        with titles.open("wb") as title_file, links.open("wb") as link_file:
            for batch in scans:
                title_file.write(batch.titles)
                link_file.write(batch.links)
                rows += batch.pages
                self.batch_sizes.append(len(batch.pages) // _PAGE.itemsize)
                self.sites.add(batch.site)
                self.newest_revision = max(self.newest_revision, batch.newest_revision)
        self._pages = np.frombuffer(rows, _PAGE)
        # Of pages with one title, the first counts.
        self._hashes, self._numbers = np.unique(self._pages["title"], return_index=True)
        self.repeated = len(self._pages) - len(self._hashes)
        self._destinations = self._follow_redirects()
        dead_links = self._write_edges(links, folder / "edges")
        self.dead_share = dead_links / max(int(self._pages["links"].sum()), 1)
        self._edges = _keep_reciprocal(folder / "edges", folder / "reciprocal")
        self._titles = map_file(titles, np.uint8)
        self._title_ends = np.append(0, self._pages["title_size"].cumsum(dtype=np.int64))

    def close(self) -> None:
        """Unmap the files. Windows neither removes a mapped file nor moves its folder."""
        del self._edges, self._titles

    def has(self, flag: PageFlag) -> Bools:
        return np.asarray(self._pages["flags"] & flag.value != 0)

    def _find(self, hashes: Hashes) -> Ints:
        places = find_sorted(self._hashes, hashes)
        return np.where(places < 0, -1, self._numbers[places]) if len(self._numbers) else places

    def _follow_redirects(self) -> Ints:
        """The article that each page leads to, or -1. An extra -1 at the end maps -1 to -1."""
        redirects = np.append(self.has(PageFlag.REDIRECT), False)
        destinations = np.append(np.arange(len(self._pages)), -1)
        destinations[redirects] = self._find(self._pages["redirect"][redirects[:-1]])
        hop = destinations.copy()
        for _ in range(REDIRECT_HOPS - 1):
            destinations = hop[destinations]
        destinations[redirects[destinations]] = -1
        return destinations

    def resolve(self, titles: Iterable[str]) -> Ints:
        """The article behind each title, through redirects, or -1."""
        return self._destinations[self._find(hash_titles(titles))]

    def resolve_written(self, titles: Sequence[str]) -> Ints:
        """As `resolve`, with the exact case first: on some wikis `iron` is not `Iron`."""
        exact = self.resolve(map(tidy_title, titles))
        return np.where(exact < 0, self.resolve(map(normal_title, titles)), exact)

    def _write_edges(self, links: Path, path: Path) -> int:
        """Every link as source << 32 | target, sorted. Returns how many lead to no article."""
        dead_links, dropped = 0, np.append(self.has(PageFlag.EXCLUDED), True)
        with links.open("rb") as link_file, path.open("wb") as edge_file:
            for first in range(0, len(self._pages), _PAGES_AT_ONCE):
                counts = self._pages["links"][first : first + _PAGES_AT_ONCE]
                sources = np.arange(first, first + len(counts)).repeat(counts)
                hashes = np.fromfile(link_file, np.uint64, len(sources))
                targets = self._destinations[self._find(hashes)]
                dead_links += int(np.count_nonzero(targets < 0))
                kept = (sources != targets) & ~dropped[sources] & ~dropped[targets]
                edges = np.sort(sources[kept] << _BITS | targets[kept])
                edge_file.write(edges[run_starts(edges)].tobytes())
        links.unlink()
        return dead_links

    def count_reciprocal(self) -> Ints:
        """For each page, the number of articles that it links to and that link back."""
        return np.diff(self._edges.searchsorted(np.arange(len(self._pages) + 1) << _BITS))

    def reciprocal(self, page: int) -> Ints:
        """The articles that the page links to and that link back."""
        first, last = self._edges.searchsorted([page << _BITS, (page + 1) << _BITS])
        return np.asarray(self._edges[first:last] & _LOW)

    def title(self, page: int) -> str:
        start, end = self._title_ends[page : page + 2]
        return bytes(self._titles[start:end]).decode(errors="surrogatepass")
