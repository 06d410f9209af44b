"""Recognise a document in the index, where it would otherwise retrieve itself."""

import numpy as np

from workbench.arrays import Hashes, Ints, distinct, find_sorted
from workbench.index.layout import BOUNDARY, title_key, xapian_term
from workbench.index.search import Index
from workbench.text.hashing import extend_hashes, hash_strings
from workbench.text.tokenizer import Tokens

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


def _near_copies(index: Index, tokens: Tokens) -> list[int]:
    """The articles that share most shingles with the text, among the hits for its top terms."""
    words = index.term_ids(tokens)
    places = (~tokens.is_stop & (words >= 0)).nonzero()[0]
    terms, firsts, counts = np.unique(words[places], return_index=True, return_counts=True)
    by_tfidf = np.argsort(-counts * index.idfs[terms], kind="stable")
    distinctive = places[firsts[by_tfidf[:_QUERY_TERMS]]]
    query = [xapian_term(tokens.stems[type_id]) for type_id in tokens.types[distinctive]]
    own = _shingles(words)
    (boundary,) = find_sorted(index.columns["vocabulary"], hash_strings([BOUNDARY]))

    def is_copy(article: int) -> bool:
        stream = index.stream(article)
        other = _shingles(stream[stream != boundary])
        shared = int(np.count_nonzero(find_sorted(own, other) >= 0))
        return shared >= max(MIN_SHARED, MIN_SHARE * min(len(own), len(other)))

    # If every hit is a copy, there may be more.
    wanted = _FIRST_HITS
    while len(copies := list(filter(is_copy, index.searcher.most_like(query, wanted)))) == wanted:
        wanted *= 4
    return copies


def _shingles(words: Ints) -> Hashes:
    terms = words.astype(np.uint64)
    count = max(len(terms) - SHINGLE_WORDS + 1, 0)
    hashes = terms[:count]
    for step in range(1, SHINGLE_WORDS):
        hashes = extend_hashes(hashes, terms[step : step + count])
    return distinct(hashes)
