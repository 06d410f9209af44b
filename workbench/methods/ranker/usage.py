"""How the reference uses a word: how often, and next to which kind of stop word.

This stands in for a tagger. Articles are the stop words that other stop words seldom follow, so
a word that often comes after them is like a noun, and one that often comes before them like a verb.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from workbench.arrays import Floats, Hashes, Ints, as_bools, extend_hashes, hash_strings
from workbench.reference.counts import Reference

# Rarer n-grams count as absent, as in the starter references, so that all sizes give like values.
MIN_FREQUENCY = 5.5e-6
UNKNOWN = -1.0
CONTEXTS = ("after_stop", "before_stop", "after_article", "before_article")
_STOP_WORDS = 32
_SMOOTHING = 0.005  # one block's share of a starter reference


@dataclass(frozen=True)
class ReferenceStats:
    frequency: Floats  # ln(share of the words / MIN_FREQUENCY) + 1, and 0 if absent
    idf: Floats
    burstiness: Floats  # ln(blocks expected by chance / blocks that hold it)
    counts: Ints


def reference_stats(reference: Reference, hashes: Hashes, lengths: Ints) -> ReferenceStats:
    found = reference.look_up(hashes, lengths)
    known = found.counts >= _min_count(reference)
    counts, blocks = found.counts * known, max(reference.blocks, 1)
    frequency = np.log(np.maximum(counts / (max(reference.words, 1) * MIN_FREQUENCY), 1)) + known
    share = found.blocks * known / blocks
    by_chance = -np.expm1(-counts / blocks)
    burstiness = np.log((by_chance + _SMOOTHING) / (share + _SMOOTHING))
    idf = np.log((1 + _SMOOTHING) / (share + _SMOOTHING))
    return ReferenceStats(frequency, idf, np.where(known, burstiness, UNKNOWN), counts)


def context_shares(reference: Reference, words: Hashes, counts: Ints) -> Floats:
    """The share of a word's occurrences in each of CONTEXTS, with a row for each word."""
    result = np.full((len(words), len(CONTEXTS)), UNKNOWN)
    # A pair can reach the minimum count only if the word is well above it.
    rows = (counts >= 3 * _min_count(reference)).nonzero()[0]
    known, wanted = _known_shares(reference), words[rows].tolist()
    if len(new := rows[~as_bools(map(known.__contains__, wanted))]):
        shares = _shares(reference, words[new], counts[new])
        known.update(zip(words[new].tolist(), map(bytes, shares), strict=True))
    result[rows] = np.frombuffer(b"".join(map(known.__getitem__, wanted))).reshape(
        -1, len(CONTEXTS)
    )
    return result


@lru_cache(maxsize=32)
def _known_shares(reference: Reference) -> dict[int, bytes]:
    """By word, as far as they are worked out. MIN_FREQUENCY allows some 60,000 at most."""
    return {}


def _shares(reference: Reference, words: Hashes, counts: Ints) -> Floats:
    stops, article_weights = _stop_words(reference)
    pairs = np.stack((extend_hashes(stops, words[:, None]), extend_hashes(words[:, None], stops)))
    shares = _pair_counts(reference, pairs) / counts[:, None]
    return np.concatenate((shares.sum(2), (shares * article_weights).sum(2))).T.copy()


def _min_count(reference: Reference) -> int:
    return max(ceil(MIN_FREQUENCY * reference.words), 1)


def _pair_counts(reference: Reference, pairs: Hashes) -> Ints:
    order = pairs.argsort(None)
    counts = np.empty(pairs.size, np.int64)
    counts[order] = reference.look_up(pairs.ravel()[order], np.full(pairs.size, 2)).counts
    return (counts * (counts >= _min_count(reference))).reshape(pairs.shape)


@lru_cache(maxsize=32)
def _stop_words(reference: Reference) -> tuple[Hashes, Floats]:
    """The commonest stop words, and from 0 to 1 how much each is like an article."""
    tokenizer = reference.tokenizer
    elided = tokenizer.keys([f"{word}'" for word in tokenizer.elisions])
    stops = hash_strings(sorted(tokenizer.stop_keys.union(elided)))
    counts = reference.look_up(stops, np.ones(len(stops), np.int64)).counts
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    common = order[:_STOP_WORDS]
    followed = _pair_counts(reference, extend_hashes(stops[common, None], stops[order])).sum(1)
    return stops[common], np.clip(1 - 4 * followed / counts[common], 0, 1)
