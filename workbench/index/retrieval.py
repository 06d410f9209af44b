"""What an index retrieves for a phrase, and for a whole document.

A phrase has a document frequency, and a set D that the QPP features describe. A document finds
itself, which its phrases must not retrieve, and its nearest articles.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Literal

import numpy as np

from workbench import arrays
from workbench.arrays import Hashes, Ints
from workbench.index.cache import cached
from workbench.index.layout import BOUNDARY, COMMON_DEPTH, xapian_term
from workbench.index.search import Index, PairSearch
from workbench.text.phrases import Phrases, ngram_hashes
from workbench.text.tokens import Tokens

Sampling = Literal["ranked", "random"]

MU = 20  # the size of D
# Xapian takes over from the word pairs where even the rarest has more occurrences than this.
PAIR_PLACES = 2_000_000
# Past this many articles, a phrase's df is an estimate and D comes from its best matches.
EXACT_UP_TO = 20_000
BEST_MATCHES = 1_000
_SPARE = 4

SHINGLE_WORDS = 5
# Two texts are near-identical if this share of the shorter one's shingles is in the other.
MIN_SHARE = 0.5
MIN_SHARED = 10
_QUERY_TERMS = 30
_FIRST_HITS = 10


@dataclass(frozen=True)
class Retrieved:
    """Each phrase's df and retrieved set. Neither includes the excluded articles."""

    frequencies: Ints
    sets: Ints  # a sorted row of MU articles for each phrase, padded with -1 at the start


def retrieve(
    index: Index, phrases: Phrases, excluded: Ints, sampling: Sampling = "ranked", seed: int = 0
) -> Retrieved:
    # Retrieve a few more than D needs, so that cached hits serve whichever articles are excluded.
    depth = MU + _SPARE * (max(len(excluded) - 1, 0) // _SPARE + 1)
    search = _PhraseSearch(index, phrases, depth, seed if sampling == "random" else None)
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
        frequencies[known] -= arrays.find_sorted(search.keys_in(article), search.keys[known]) >= 0
    wanted = ~np.isin(best, excluded)
    sets = np.where(wanted & (wanted.cumsum(axis=1) <= MU), best, -1)
    return Retrieved(frequencies, np.sort(sets)[:, -MU:])


class _PhraseSearch:
    """With a seed, each phrase's articles are drawn at random, not ranked."""

    def __init__(self, index: Index, phrases: Phrases, depth: int, seed: int | None) -> None:
        self.index, self.phrases, self.depth, self.seed = index, phrases, depth, seed
        self.words = index.term_ids(phrases.tokens)
        self._longest = int(phrases.lengths.max(initial=1))
        # The phrases' hashes by their stems, however the candidates were grouped.
        table = arrays.ngram_table(phrases.tokens.stem_hashes, self._longest)
        self.keys = table[phrases.lengths - 1, phrases.firsts]

    def keys_in(self, article: int) -> Hashes:
        """The keys of all the article's n-grams, sorted."""
        stems = self.index.columns["vocabulary"][self.index.stream(article)]
        return np.sort(ngram_hashes(np.arange(len(stems), 0, -1), stems, self._longest)[2])

    def hits(self, rows: Ints) -> Ints:
        """For each of these phrases, its df and then its top articles, padded with -1."""
        hits = np.full((len(self.phrases), 1 + self.depth), -1)
        hits[:, 0] = 0
        for length in np.unique(self.phrases.lengths[rows]).tolist():
            remaining = rows[self.phrases.lengths[rows] == length]
            if length > 1:
                places = self.phrases.firsts[remaining, None] + np.arange(length)
                pairs = PairSearch(self.index, self.words[places])
                rare = pairs.sizes <= PAIR_PLACES
                for found_rows, *found in pairs.counts(rare.nonzero()[0]):
                    self._store_top(hits, remaining[found_rows], *found)
                remaining = remaining[~rare]
            elif self.seed is None and self.depth == COMMON_DEPTH:
                remaining = self._copy_common_words(hits, remaining)
            for row in remaining.tolist():
                self._ask_xapian(hits, row)
        return hits[rows]

    def _copy_common_words(self, hits: Ints, rows: Ints) -> Ints:
        """Fill in the hits of these single words if the index has them. Returns the other rows."""
        tokens, firsts, columns = self.phrases.tokens, self.phrases.firsts, self.index.columns
        if "common_words" not in columns:
            return rows
        content = rows[~tokens.is_stop[firsts[rows]]]
        terms = [xapian_term(tokens.stems[word]) for word in tokens.types[firsts[content]]]
        places = arrays.find_sorted(columns["common_words"], arrays.hash_strings(terms))
        known = places >= 0
        hits[content[known]] = columns["common_hits"].reshape(-1, 1 + COMMON_DEPTH)[places[known]]
        return np.setdiff1d(rows, content[known])

    def _ask_xapian(self, hits: Ints, row: int) -> None:
        tokens, searcher = self.phrases.tokens, self.index.searcher()
        first = int(self.phrases.firsts[row])
        words = slice(first, first + self.phrases.lengths[row])
        phrase = [xapian_term(tokens.stems[type_id]) for type_id in tokens.types[words]]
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
        self._store_top(hits, np.full(len(articles), row), articles, counts)
        hits[row, 0] = frequency

    def _store_top(self, hits: Ints, rows: Ints, articles: Ints, counts: Ints) -> None:
        """Write each row's df and top articles (equation 1) to `hits`. Ties keep their order."""
        if self.seed is None:
            order = np.lexsort((-self.index.bm25(counts, articles), rows))
        else:
            order = np.lexsort((_random_keys(self.keys[rows], articles, self.seed), rows))
        group_starts = arrays.run_starts(rows)
        sizes = np.diff(group_starts, append=len(rows))
        ranks = np.arange(len(rows)) - group_starts.repeat(sizes)
        kept = ranks < self.depth
        hits[rows[group_starts], 0] = sizes
        hits[rows[kept], 1 + ranks[kept]] = articles[order[kept]]


def _random_keys(phrases: Hashes, articles: Ints, seed: int) -> Hashes:
    """Pseudo-random sort keys for the articles, which depend only on the seed and the phrase."""
    seeded = arrays.extend_hashes(phrases, arrays.hash_strings([str(seed)]))
    keys = arrays.extend_hashes(seeded, articles.astype(np.uint64))
    for _ in range(3):
        keys = arrays.extend_hashes(keys, phrases)
    return keys


def find_itself(index: Index, tokens: Tokens, title: str, page_id: int | None) -> Ints:
    """The articles with the document's page id, its title, or nearly its text."""
    same = np.zeros(index.articles, np.bool_)
    if page_id is not None:
        same |= index.columns["page_ids"] == page_id
    if title:
        same |= index.titled([title])
    query, is_copy = _top_terms(index, tokens), _copy_test(index, tokens)
    # If every hit for its top terms is a copy, there may be more.
    wanted = _FIRST_HITS
    while len(copies := list(filter(is_copy, index.searcher().most_like(query, wanted)))) == wanted:
        wanted *= 4
    same[copies] = True
    return same.nonzero()[0]


def nearest_others(index: Index, tokens: Tokens, itself: Ints, count: int) -> list[int]:
    """The best articles by BM25 for the text's top terms, without the text and its copies."""
    query, is_copy = _top_terms(index, tokens), cache(_copy_test(index, tokens))
    excluded = set(itself.tolist())
    wanted = count + len(excluded)
    while True:
        hits = index.searcher().most_like(query, min(wanted, index.articles))
        # `itself` has only the copies among the first hits, and these may reach further.
        others = (article for article in hits if article not in excluded and not is_copy(article))
        nearest = list(islice(others, count))
        if len(nearest) == count or len(hits) < wanted:
            return nearest
        wanted *= 2


def _top_terms(index: Index, tokens: Tokens) -> list[str]:
    """The text's best terms by tf·idf, as a query."""
    words = index.term_ids(tokens)
    places = (~tokens.is_stop & (words >= 0)).nonzero()[0]
    terms, firsts, counts = np.unique(words[places], return_index=True, return_counts=True)
    by_tfidf = np.argsort(-counts * index.idfs[terms], kind="stable")
    distinctive = places[firsts[by_tfidf[:_QUERY_TERMS]]]
    return [xapian_term(tokens.stems[type_id]) for type_id in tokens.types[distinctive]]


def _copy_test(index: Index, tokens: Tokens) -> Callable[[int], bool]:
    """A test of whether an article is near-identical to the text.

    Unlike `text.copies`, it compares stems, which is all that the index has of an article.
    """
    own = _shingles(index.term_ids(tokens))
    (boundary,) = arrays.find_sorted(index.columns["vocabulary"], arrays.hash_strings([BOUNDARY]))

    def is_copy(article: int) -> bool:
        stream = index.stream(article)
        other = _shingles(stream[stream != boundary])
        shared = int(np.count_nonzero(arrays.find_sorted(own, other) >= 0))
        return shared >= max(MIN_SHARED, MIN_SHARE * min(len(own), len(other)))

    return is_copy


def _shingles(words: Ints) -> Hashes:
    return arrays.distinct(arrays.shingle_hashes(words.astype(np.uint64), SHINGLE_WORDS))
