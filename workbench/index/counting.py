"""Count phrases in the articles that Xapian found. Its own phrase search only filters."""

import numpy as np

from workbench.arrays import Ints, ranges
from workbench.index.search import Index

_PAIRS_AT_ONCE = 50_000


def count_phrases(index: Index, words: Ints, firsts: Ints, lengths: Ints, articles: Ints) -> Ints:
    """For each i, how often words[firsts[i]:firsts[i] + lengths[i]] occurs in articles[i]."""
    counts = np.zeros(len(articles), np.int64)
    for start in range(0, len(articles), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        counts[part] = _count(index, words, firsts[part], lengths[part], articles[part])
    return counts


def _count(index: Index, words: Ints, firsts: Ints, lengths: Ints, articles: Ints) -> Ints:
    stream = index.columns["stream"]
    # A shorter phrase repeats its last word, so that all can be handled alike.
    steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    phrases = words[firsts[:, None] + steps]
    rarest = index.idfs[phrases].argmax(axis=1)
    anchors = phrases[np.arange(len(phrases)), rarest]
    begins, ends = index.stream_bounds[articles], index.stream_bounds[articles + 1]
    low = _bisect(index, anchors, begins, begins, ends)
    found = _bisect(index, anchors + 1, begins, low, ends) - low

    owners = np.arange(len(articles)).repeat(found)
    places = (begins - rarest)[owners] + index.columns["by_term"][ranges(low, found)]
    inside = (places >= begins[owners]) & (places + lengths[owners] <= ends[owners])
    owners, places = owners[inside], places[inside]
    for word in range(steps.shape[1]):
        same = stream[places + steps[owners, word]] == phrases[owners, word]
        owners, places = owners[same], places[same]
    return np.bincount(owners, minlength=len(articles))


def _bisect(index: Index, terms: Ints, begins: Ints, low: Ints, high: Ints) -> Ints:
    """The first place in each range of `by_term` whose term is not below the one sought."""
    stream, by_term = index.columns["stream"], index.columns["by_term"]
    for _ in range(int((high - low).max()).bit_length()):
        middle = (low + high) >> 1
        probe = stream.take(begins + by_term.take(middle, mode="clip"), mode="clip")
        below = (probe < terms) & (low < high)
        low, high = np.where(below, middle + 1, low), np.where(below, high, middle)
    return low
