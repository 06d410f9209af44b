"""Find a document in the index: itself, which it must not retrieve, and its nearest articles."""

from collections.abc import Callable
from functools import cache
from itertools import islice

import numpy as np

from workbench.arrays import (
    Hashes,
    Ints,
    distinct,
    find_sorted,
    hash_strings,
    shingle_hashes,
)
from workbench.index.layout import BOUNDARY, title_key, xapian_term
from workbench.index.search import Index
from workbench.text.tokens import Tokens

SHINGLE_WORDS = 5
# Two texts are near-identical if this share of the shorter one's shingles is in the other.
MIN_SHARE = 0.5
MIN_SHARED = 10
_QUERY_TERMS = 30
_FIRST_HITS = 10


def find_itself(index: Index, tokens: Tokens, title: str, page_id: int | None) -> Ints:
    """The articles with the document's page id, its title, or nearly its text."""
    same = np.zeros(index.articles, np.bool_)
    if page_id is not None:
        same |= index.columns["page_ids"] == page_id
    if title:
        same |= index.columns["titles"] == hash_strings([title_key(title)])
    same[_near_copies(index, tokens)] = True
    return same.nonzero()[0]


def nearest_others(index: Index, tokens: Tokens, itself: Ints, count: int) -> list[int]:
    """The best articles by BM25 for the text's top terms, without the text and its copies."""
    query, is_copy = _top_terms(index, tokens), cache(_copy_test(index, tokens))
    excluded = set(itself.tolist())
    wanted = count + len(excluded)
    while True:
        hits = index.searcher.most_like(query, min(wanted, index.articles))
        # `itself` has only the copies among the first hits, and these may reach further.
        others = (article for article in hits if article not in excluded and not is_copy(article))
        nearest = list(islice(others, count))
        if len(nearest) == count or len(hits) < wanted:
            return nearest
        wanted *= 2


def _near_copies(index: Index, tokens: Tokens) -> list[int]:
    """The articles that share most shingles with the text, among the hits for its top terms."""
    query, is_copy = _top_terms(index, tokens), _copy_test(index, tokens)
    # If every hit is a copy, there may be more.
    wanted = _FIRST_HITS
    while len(copies := list(filter(is_copy, index.searcher.most_like(query, wanted)))) == wanted:
        wanted *= 4
    return copies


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
    (boundary,) = find_sorted(index.columns["vocabulary"], hash_strings([BOUNDARY]))

    def is_copy(article: int) -> bool:
        stream = index.stream(article)
        other = _shingles(stream[stream != boundary])
        shared = int(np.count_nonzero(find_sorted(own, other) >= 0))
        return shared >= max(MIN_SHARED, MIN_SHARE * min(len(own), len(other)))

    return is_copy


def _shingles(words: Ints) -> Hashes:
    return distinct(shingle_hashes(words.astype(np.uint64), SHINGLE_WORDS))
