"""The candidates of the supervised methods. Phrases with the same stems are one candidate."""

import re
from itertools import repeat

import numpy as np

from workbench.text.phrases import Phrases, ngram_hashes, ngrams
from workbench.text.tokens import Tokens

MAX_WORDS = 4
MAX_WORDS_EXHAUSTIVE = 6


def content_ngrams(tokens: Tokens, max_words: int = MAX_WORDS, min_count: int = 1) -> Phrases:
    """N-grams that neither begin nor end with a stop word or a number."""
    edges = tokens.is_stop | tokens.is_number
    return ngrams(tokens, tokens.stem_hashes, max_words, edges, min_count)


def all_ngrams(tokens: Tokens) -> Phrases:
    """Every n-gram without an elided word at an edge: the QPP paper's exhaustive baseline."""
    return ngrams(tokens, tokens.stem_hashes, MAX_WORDS_EXHAUSTIVE, tokens.is_elided)


def tagged_runs(tokens: Tokens, tags: str, pattern: re.Pattern[str]) -> Phrases:
    """The QPP paper's candidates: every run of tags that fits the pattern, sub-runs too."""
    places, lengths, hashes = ngram_hashes(tokens.room, tokens.stem_hashes, MAX_WORDS_EXHAUSTIVE)
    matches = map(pattern.fullmatch, repeat(tags), places.tolist(), (places + lengths).tolist())
    good = np.fromiter(map(bool, matches), np.bool_, len(places))
    bad_edges = tokens.is_elided | tokens.is_number
    good &= ~(bad_edges[places] | bad_edges[places + lengths - 1])
    # A phrase that is a candidate somewhere counts wherever it stands, however it was tagged there.
    good = np.isin(hashes, hashes[good])
    return Phrases.group(tokens, places[good], lengths[good], hashes[good])
