"""For each phrase: in how many articles it is, and the set D that the QPP features describe."""

from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np

from workbench.arrays import Ints, offsets
from workbench.index.counting import count_phrases
from workbench.index.layout import xapian_term
from workbench.index.search import Index
from workbench.text.phrases import Phrases

Sampling = Literal["ranked", "random"]

MU = 20
# Past this many articles, df is Xapian's estimate and D comes from its best matches.
EXACT_UP_TO = 20_000
BEST_MATCHES = 1_000


@dataclass(frozen=True)
class Retrieved:
    """The excluded articles are in neither field."""

    frequencies: Ints
    sets: list[tuple[int, ...]]  # each sorted by article


@dataclass
class _Hits:
    frequency: int
    articles: list[int]
    ranked: bool = False


def retrieve(
    index: Index, phrases: Phrases, excluded: Ints, sampling: Sampling = "ranked", seed: int = 0
) -> Retrieved:
    words = index.term_ids(phrases.tokens)
    depth = MU + len(excluded)
    hits = _search(index, phrases, words, depth, sampling)
    if sampling == "ranked":
        _rank(index, phrases, words, hits)

    frequencies = np.array([each.frequency for each in hits], np.int64)
    found = frequencies.nonzero()[0]
    for article in excluded:
        itself = np.full(len(found), article)
        own = count_phrases(index, words, phrases.firsts[found], phrases.lengths[found], itself)
        frequencies[found] -= own > 0

    unwanted = set(excluded.tolist())
    sets = []
    for each, phrase in zip(hits, phrases.hashes.tolist(), strict=True):
        articles = each.articles if sampling == "random" else each.articles[:depth]
        others = [article for article in articles if article not in unwanted]
        if sampling == "random" and len(others) > MU:
            others = np.random.default_rng([seed, phrase]).choice(others, MU, False).tolist()
        sets.append(tuple(sorted(others[:MU])))
    return Retrieved(frequencies, sets)


def _search(
    index: Index, phrases: Phrases, words: Ints, depth: int, sampling: Sampling
) -> list[_Hits]:
    tokens, searcher = phrases.tokens, index.searcher
    terms = np.array([xapian_term(stem) for stem in tokens.stems], object)[tokens.types].tolist()
    hits = [_Hits(0, []) for _ in range(len(phrases))]
    for row in (~phrases.any_word(words < 0)).nonzero()[0].tolist():
        first = int(phrases.firsts[row])
        phrase = terms[first : first + phrases.lengths[row]]
        if len(phrase) == 1 and sampling == "ranked" and not tokens.is_stop[first]:
            articles, frequency = searcher.best_matches(phrase, depth)
            hits[row] = _Hits(frequency, articles, ranked=True)
        elif len(articles := searcher.matches(phrase, EXACT_UP_TO + 1)) <= EXACT_UP_TO:
            hits[row] = _Hits(len(articles), articles)
        else:
            articles, estimate = searcher.best_matches(phrase, BEST_MATCHES)
            hits[row] = _Hits(max(estimate, EXACT_UP_TO + 1), articles)
    return hits


def _rank(index: Index, phrases: Phrases, words: Ints, hits: list[_Hits]) -> None:
    """Order by equation 1, then by article, wherever there are more than D can take."""
    rows = [row for row, each in enumerate(hits) if not each.ranked and len(each.articles) > MU]
    sizes = np.array([len(hits[row].articles) for row in rows], np.int64)
    owners = np.array(rows, np.int64).repeat(sizes)
    articles = np.fromiter(chain.from_iterable(hits[row].articles for row in rows), np.int64)
    counts = count_phrases(index, words, phrases.firsts[owners], phrases.lengths[owners], articles)
    ordered = articles[np.lexsort((articles, -index.bm25(counts, articles), owners))]
    bounds = offsets(sizes)
    for row, begin, end in zip(rows, bounds[:-1], bounds[1:], strict=True):
        hits[row].articles = ordered[begin:end].tolist()
