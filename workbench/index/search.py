"""An open index: its statistics, its term vectors, and the articles that hold a phrase."""

import gc
import os
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import (
    Bools,
    Floats,
    Ints,
    find_sorted,
    hash_strings,
    offsets,
    ranges,
    run_starts,
    take_found,
)
from workbench.errors import WorkbenchError
from workbench.index import layout
from workbench.index.layout import import_xapian, pair_keys
from workbench.runtime.workers import batches
from workbench.store.slots import Slot, Stored
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

K1 = 2.0
B = 0.75
_PLACES_AT_ONCE = 1_000_000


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
        self.columns = layout.map_arrays(stored.data)
        self.lengths: Ints = self.columns["lengths"]
        self.idfs: Floats = self.columns["idfs"]
        self.probabilities: Floats = self.columns["probabilities"]
        self._searchers: dict[tuple[int, int], Searcher] = {}
        self._bounds: dict[str, Ints] = {}

    def __reduce__(self) -> tuple[Callable[[Stored], "Index"], tuple[Stored]]:
        return _open_stored, (self.stored,)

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

    def term_ids(self, tokens: Tokens) -> Ints:
        """Each token's term id, or -1 if the index lacks its stem."""
        return find_sorted(self.columns["vocabulary"], hash_strings(tokens.stems))[tokens.types]

    @cached_property
    def total_length(self) -> int:
        return max(int(self.lengths.sum(dtype=np.int64)), 1)

    def bounds(self, sizes: str) -> Ints:
        """Where each article starts in the array with this column of sizes, and the last ends."""
        if sizes not in self._bounds:
            self._bounds[sizes] = offsets(self.columns[sizes])
        return self._bounds[sizes]

    def stream(self, article: int) -> Ints:
        """The article's text as term ids."""
        begin, end = self.bounds("stream_sizes")[article : article + 2]
        return self.columns["stream"][begin:end]

    def texts(self, articles: Sequence[int]) -> list[str]:
        """The articles as they were written."""
        slot = self.stored.slot
        if "texts" not in self.columns:
            raise WorkbenchError(
                f"The {slot.label} was built by an earlier version, and lacks the articles' texts, "
                f"which only the method related reads.\nRebuild it: {slot.command_to_run}"
            )
        packed, bounds = self.columns["texts"], self.bounds("text_sizes")
        try:
            texts = [zlib.decompress(packed[bounds[n] : bounds[n + 1]].tobytes()) for n in articles]
        except zlib.error as error:
            raise slot.damaged(f"a text cannot be unpacked ({error})") from error
        return [text.decode(errors="surrogatepass") for text in texts]

    def count_phrase(self, terms: Ints, articles: Ints) -> Ints:
        """The phrase's count in each article, which Xapian's phrase search does not give."""
        counts = np.zeros(len(articles), np.int64)
        for place, stream in enumerate(map(self.stream, articles.tolist())):
            starts = (stream[: len(stream) - len(terms) + 1] == terms[0]).nonzero()[0]
            for step in range(1, len(terms)):
                starts = starts[stream[starts + step] == terms[step]]
            counts[place] = len(starts)
        return counts

    def vectors(self, articles: Ints) -> tuple[Ints, Floats, Ints]:
        """The articles' terms and their counts, end to end, and how many each article has."""
        starts, ends = self.bounds("vector_sizes").take((articles, articles + 1))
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


class PairSearch:
    """Finds phrases of one length, each a row of term ids, from their rarest pairs of words.

    Xapian's phrase search visits every article that has the words anywhere, and cannot count the
    phrase. It would take nearly all of the time on a large index.
    """

    def __init__(self, index: Index, phrases: Ints) -> None:
        self._index, self._phrases, columns = index, phrases, index.columns
        found = find_sorted(columns["pairs"], pair_keys(phrases[:, :-1], phrases[:, 1:]).ravel())
        starts = take_found(columns["pair_starts"], found).reshape(len(phrases), -1)
        ends = take_found(columns["pair_starts"][1:], found).reshape(len(phrases), -1)
        is_stop = columns["probabilities"][phrases] == 0
        unlisted = is_stop[:, :-1] & is_stop[:, 1:]
        sizes = np.where(unlisted, np.iinfo(np.int64).max, ends - starts)
        self._anchors = sizes.argmin(axis=1)
        rows = np.arange(len(phrases))
        self._starts = starts[rows, self._anchors]
        self.sizes = sizes[rows, self._anchors]  # occurrences of each phrase's rarest pair

    def counts(self, rows: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Batches of (row, article, count), for each article that holds one of these phrases."""
        stream, pair_places = self._index.columns["stream"], self._index.columns["pair_places"]
        for batch in map(np.array, batches(rows.tolist(), self.sizes.item, _PLACES_AT_ONCE)):
            phrase_rows = batch.repeat(self.sizes[batch])
            listed = ranges(self._starts[batch], self.sizes[batch])
            places = pair_places[listed] - self._anchors[phrase_rows]
            length = self._phrases.shape[1]
            for after_anchor in range(2, length):  # the words outside the pair, wrapping around
                steps = (self._anchors + after_anchor) % length
                wanted = self._phrases[np.arange(len(steps)), steps].take(phrase_rows)
                at = places + steps.take(phrase_rows)
                (same,) = (stream.take(at, mode="clip") == wanted).nonzero()
                same = same[(at.take(same) >= 0) & (at.take(same) < len(stream))]
                phrase_rows, places = phrase_rows.take(same), places.take(same)
            articles = self._index.bounds("stream_sizes").searchsorted(places, "right") - 1
            group_starts = run_starts(phrase_rows << 32 | articles)
            counts = np.diff(group_starts, append=len(phrase_rows))
            yield phrase_rows[group_starts], articles[group_starts], counts


class Searcher:
    """Asks Xapian which articles hold a phrase. Terms are in the form of `xapian_term`."""

    def __init__(self, folder: Path) -> None:
        self._xapian = xapian = import_xapian()
        self.database = xapian.Database(str(folder / layout.DATABASE))
        self._unranked = xapian.Enquire(self.database)
        self._unranked.set_weighting_scheme(xapian.BoolWeight())
        self._ranked = xapian.Enquire(self.database)
        self._ranked.set_weighting_scheme(xapian.BM25Weight(K1, 0, 0, B, 0))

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
