"""An open index: its statistics, its term vectors, and Xapian's answers."""

import gc
import os
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Bools, Floats, Ints, find_sorted, hash_strings, offsets
from workbench.errors import WorkbenchError
from workbench.index import layout
from workbench.index.layout import import_xapian
from workbench.store.columns import append_columns, map_columns
from workbench.store.slots import Slot, Stored
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

K1 = 2.0
B = 0.75
COMMON_ARTICLES = 300  # a word that is in so many is common


def open_index(slot: Slot) -> "Index":
    import_xapian()
    return _open_stored(slot.open(layout.FORMAT))


def forget_indexes() -> None:
    """Close the indexes that nothing else uses. Windows removes no file that is open."""
    _open_stored.cache_clear()
    gc.collect()


@lru_cache(maxsize=16)
def _open_stored(stored: Stored) -> "Index":
    with stored.slot.reading():
        return Index(stored)


class Index:
    def __init__(self, stored: Stored) -> None:
        self.stored = stored
        self.name = stored.slot.folder.name
        self.hash = stored.hash
        self.articles: int = stored.details["articles"]
        self.words: int = stored.details["words"]
        self.tokenizer = Tokenizer.from_json(stored.details["tokenizer"])
        self.columns = map_columns(stored.data, layout.LAYOUT)
        if layout.has_texts(stored.data):
            self.columns |= map_columns(stored.data, layout.TEXT_LAYOUT)
        if (stored.data / "common_words.bin").exists():
            self.columns |= map_columns(stored.data, layout.COMMON_LAYOUT)
        self.lengths: Ints = self.columns["lengths"]
        self.idfs: Floats = self.columns["idfs"]
        self.probabilities: Floats = self.columns["probabilities"]
        self._searchers: dict[tuple[int, int], Searcher] = {}

    def __reduce__(self) -> tuple[Callable[[Stored], "Index"], tuple[Stored]]:
        return _open_stored, (self.stored,)

    @property
    def searcher(self) -> "Searcher":
        """This thread's searcher: a Xapian database can't be shared by threads or over a fork."""
        owner = (os.getpid(), threading.get_ident())
        if owner not in self._searchers:
            try:
                self._searchers[owner] = Searcher(self.stored.data)
            except import_xapian().Error as error:
                raise self.stored.slot.damaged(str(error)) from error
        return self._searchers[owner]

    def titled(self, titles: Iterable[str]) -> Bools:
        """For each article, whether it has one of these titles."""
        return np.isin(self.columns["titles"], hash_strings(map(layout.title_key, titles)))

    def load(self) -> None:
        """Open now what the first search would open."""
        _ = self.searcher

    def term_ids(self, tokens: Tokens) -> Ints:
        """Each token's term id, or -1 if the index lacks its stem."""
        return find_sorted(self.columns["vocabulary"], hash_strings(tokens.stems))[tokens.types]

    @cached_property
    def total_length(self) -> int:
        return max(int(self.lengths.sum(dtype=np.int64)), 1)

    @cached_property
    def stream_bounds(self) -> Ints:
        return offsets(self.columns["stream_sizes"])

    def stream(self, article: int) -> Ints:
        """The article's text as term ids."""
        begin, end = self.stream_bounds[article : article + 2]
        return self.columns["stream"][begin:end]

    def texts(self, articles: Sequence[int]) -> list[str]:
        """The articles as they were written."""
        slot = self.stored.slot
        if "texts" not in self.columns:
            raise WorkbenchError(
                f"The {slot.label} was built by an earlier version, and lacks the articles' texts, "
                f"which only the method related reads.\nRebuild it: {slot.command_to_run}"
            )
        packed, bounds = self.columns["texts"], self._text_bounds
        try:
            texts = [zlib.decompress(packed[bounds[n] : bounds[n + 1]].tobytes()) for n in articles]
        except zlib.error as error:
            raise slot.damaged(f"a text cannot be unpacked ({error})") from error
        return [text.decode(errors="surrogatepass") for text in texts]

    @cached_property
    def _text_bounds(self) -> Ints:
        return offsets(self.columns["text_sizes"])

    def count_phrase(self, terms: Ints, articles: Ints) -> Ints:
        """The phrase's count in each article, which Xapian's phrase search does not give."""
        counts = np.zeros(len(articles), np.int64)
        for place, stream in enumerate(map(self.stream, articles.tolist())):
            starts = (stream[: len(stream) - len(terms) + 1] == terms[0]).nonzero()[0]
            for step in range(1, len(terms)):
                starts = starts[stream[starts + step] == terms[step]]
            counts[place] = len(starts)
        return counts

    @cached_property
    def vector_bounds(self) -> Ints:
        return offsets(self.columns["vector_sizes"])

    def vectors(self, articles: Ints) -> tuple[Ints, Floats, Ints]:
        """The articles' terms and their counts, end to end, and how many each article has."""
        starts, ends = self.vector_bounds.take(articles), self.vector_bounds.take(articles + 1)
        parts = list(map(slice, starts.tolist(), ends.tolist()))
        terms, counts = self.columns["vector_terms"], self.columns["vector_counts"]
        return (
            np.concatenate([terms[part] for part in parts], dtype=np.intp),
            np.concatenate([counts[part] for part in parts]),
            ends - starts,
        )

    def bm25(self, counts: Ints, articles: Ints) -> Floats:
        """Equation 1, on the counts of a phrase."""
        relative = self.lengths[articles] / (self.total_length / self.articles)
        return counts * (K1 + 1) / (counts + K1 * (1 - B + B * relative))


class Searcher:
    """Asks Xapian which articles hold a phrase. Terms are in the form of `xapian_term`."""

    def __init__(self, folder: Path) -> None:
        self._xapian = xapian = import_xapian()
        self._database = xapian.Database(str(folder / layout.DATABASE))
        self._unranked = xapian.Enquire(self._database)
        self._unranked.set_weighting_scheme(xapian.BoolWeight())
        self._ranked = xapian.Enquire(self._database)
        self._ranked.set_weighting_scheme(xapian.BM25Weight(K1, 0, 0, B, 0))

    def close(self) -> None:
        self._database.close()

    def write_common_words(self, folder: Path) -> None:
        """Find each common word's best articles once, when the index is built.

        To rank a word's articles, Xapian reads its whole posting list. On a large index, that
        would keep the first documents waiting.
        """
        items = self._database.allterms()
        terms = [item.term.decode() for item in items if item.termfreq >= COMMON_ARTICLES]
        hits = np.full((len(terms), 1 + layout.COMMON_DEPTH), -1)
        for row, term in zip(hits, terms, strict=True):
            found, row[0] = self.best_matches([term], layout.COMMON_DEPTH)
            row[1 : 1 + len(found)] = found
        hashes = hash_strings(terms)
        order = hashes.argsort()
        columns = {"common_words": hashes[order], "common_hits": hits[order].ravel()}
        append_columns(folder, layout.COMMON_LAYOUT, **columns)

    def matches(self, phrase: Sequence[str], limit: int) -> list[int]:
        """The first articles that hold the phrase."""
        self._unranked.set_query(self._phrase(phrase))
        return _articles(self._unranked.get_mset(0, limit))

    def best_matches(self, phrase: Sequence[str], limit: int) -> tuple[list[int], int]:
        """The best articles by the BM25 of the words, and an estimate of how many there are.

        For a single word, the order is that of equation 1 and the number is exact.
        """
        self._ranked.set_query(self._phrase(phrase))
        found = self._ranked.get_mset(0, limit)
        return _articles(found), found.get_matches_estimated()

    def most_like(self, terms: Sequence[str], limit: int) -> list[int]:
        """The best articles by BM25 that hold any of the terms."""
        self._ranked.set_query(self._xapian.Query(self._xapian.Query.OP_OR, terms))
        return _articles(self._ranked.get_mset(0, limit))

    def _phrase(self, phrase: Sequence[str]) -> Any:
        query = self._xapian.Query
        return query(query.OP_PHRASE, phrase) if len(phrase) > 1 else query(phrase[0])


def _articles(found: Any) -> list[int]:
    return [document - 1 for document in map(found.get_docid, range(found.size()))]
