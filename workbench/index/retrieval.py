"""For each phrase: in how many articles it is, and the set D that the QPP features describe."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from workbench.arrays import Hashes, Ints, find_sorted, run_starts
from workbench.index.cache import cached
from workbench.index.layout import xapian_term
from workbench.index.pairs import PairSearch
from workbench.index.search import Index
from workbench.text.hashing import extend_hashes, hash_strings
from workbench.text.phrases import Phrases, ngram_hashes

Sampling = Literal["ranked", "random"]

MU = 20
# Xapian takes over from the word pairs where even the rarest has more occurrences than this.
PAIR_PLACES = 2_000_000
# Past this many articles, its df is an estimate and D comes from its best matches.
EXACT_UP_TO = 20_000
BEST_MATCHES = 1_000
_SPARE = 4


@dataclass(frozen=True)
class Retrieved:
    """The excluded articles are in neither field."""

    frequencies: Ints
    sets: Ints  # a row of MU articles for each phrase: sorted, after a -1 for each that it lacks


def retrieve(
    index: Index, phrases: Phrases, excluded: Ints, sampling: Sampling = "ranked", seed: int = 0
) -> Retrieved:
    # A few articles more than D takes serve any document, whichever are excluded for it.
    depth = MU + _SPARE * (max(len(excluded) - 1, 0) // _SPARE + 1)
    search = _Search(index, phrases, depth, seed if sampling == "random" else None)
    known = (~phrases.any_word(search.words < 0)).nonzero()[0]
    hits = np.full((len(phrases), 1 + depth), -1)
    hits[:, 0] = 0
    hits[known] = cached(
        index.stored.data,
        f"best_{depth}" if sampling == "ranked" else f"drawn_{depth}_{seed}",
        search.keys[known],
        np.dtype(("<i4", 1 + depth)),
        lambda places: search.hits(known[places]),
    )
    frequencies, best = hits[:, 0], hits[:, 1:]
    for article in excluded.tolist():
        frequencies[known] -= find_sorted(search.keys_in(article), search.keys[known]) >= 0
    wanted = ~np.isin(best, excluded)
    sets = np.where(wanted & (wanted.cumsum(axis=1) <= MU), best, -1)
    return Retrieved(frequencies, np.sort(sets)[:, -MU:])


@dataclass(frozen=True)
class _Search:
    index: Index
    phrases: Phrases
    depth: int
    seed: int | None  # draws the articles at random, in place of the best

    @cached_property
    def words(self) -> Ints:
        return self.index.term_ids(self.phrases.tokens)

    @cached_property
    def keys(self) -> Hashes:
        """The phrases' hashes by their stems, however the candidates were grouped."""
        stems, firsts = self.phrases.tokens.stem_hashes, self.phrases.firsts
        keys = stems[firsts]
        for step in range(1, self._longest):
            longer = self.phrases.lengths > step
            keys[longer] = extend_hashes(keys[longer], stems[firsts[longer] + step])
        return keys

    @property
    def _longest(self) -> int:
        return int(self.phrases.lengths.max(initial=1))

    def keys_in(self, article: int) -> Hashes:
        """Those of all the article's n-grams, sorted."""
        stems = self.index.columns["vocabulary"][self.index.stream(article)]
        return np.sort(ngram_hashes(np.arange(len(stems), 0, -1), stems, self._longest)[2])

    def hits(self, rows: Ints) -> Ints:
        """For each of these phrases, its df and then its first articles, filled up with -1."""
        hits = np.full((len(self.phrases), 1 + self.depth), -1)
        hits[:, 0] = 0
        for length in np.unique(self.phrases.lengths[rows]).tolist():
            left = rows[self.phrases.lengths[rows] == length]
            if length > 1:
                pairs = PairSearch(self.index.columns, self._terms(left, length))
                rare = pairs.sizes <= PAIR_PLACES
                for owners, *found in pairs.counts(rare.nonzero()[0], self.index.stream_bounds):
                    self._keep_first(hits, left[owners], *found)
                left = left[~rare]
            for row in left.tolist():
                self._ask_xapian(hits, row)
        return hits[rows]

    def _terms(self, rows: Ints, length: int) -> Ints:
        return np.asarray(self.words[self.phrases.firsts[rows, None] + np.arange(length)])

    def _ask_xapian(self, hits: Ints, row: int) -> None:
        tokens, searcher = self.phrases.tokens, self.index.searcher
        first = int(self.phrases.firsts[row])
        words = slice(first, first + self.phrases.lengths[row])
        phrase = [xapian_term(tokens.stems[kind]) for kind in tokens.types[words]]
        if len(phrase) == 1 and self.seed is None and not tokens.is_stop[first]:
            found, hits[row, 0] = searcher.best_matches(phrase, self.depth)
            hits[row, 1 : 1 + len(found)] = found
            return
        found = searcher.matches(phrase, EXACT_UP_TO + 1)
        frequency = len(found)
        if frequency > EXACT_UP_TO:
            found, estimate = searcher.best_matches(phrase, BEST_MATCHES)
            frequency = max(estimate, frequency)
        articles = np.sort(np.array(found, np.int64))
        counts = self.index.count_phrase(self.words[words], articles)
        self._keep_first(hits, np.full(len(articles), row), articles, counts)
        hits[row, 0] = frequency

    def _keep_first(self, hits: Ints, rows: Ints, articles: Ints, counts: Ints) -> None:
        """Order each row's articles by equation 1. They come sorted, which settles the ties."""
        if self.seed is None:
            order = np.lexsort((-self.index.bm25(counts, articles), rows))
        else:
            order = np.lexsort((_shuffled(self.keys[rows], articles, self.seed), rows))
        heads = run_starts(rows)
        sizes = np.diff(heads, append=len(rows))
        ranks = np.arange(len(rows)) - heads.repeat(sizes)
        kept = ranks < self.depth
        hits[rows[heads], 0] = sizes
        hits[rows[kept], 1 + ranks[kept]] = articles[order[kept]]


def _shuffled(phrases: Hashes, articles: Ints, seed: int) -> Hashes:
    """Sort keys in a random order that only the seed and the phrase decide."""
    keys = extend_hashes(
        extend_hashes(phrases, hash_strings([str(seed)])), articles.astype(np.uint64)
    )
    for _ in range(3):
        keys = extend_hashes(keys, phrases)
    return keys
