"""Features of each token, from the text and from the reference.

How the reference uses a word stands in for a tagger. Articles are the stop words that other stop
words seldom follow, so a word that often comes after them is like a noun, and one that often comes
before them like a verb.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workbench.arrays import Array, Bools, Floats, Hashes, Ints, extend_hashes, hash_strings
from workbench.methods.centrality import centrality
from workbench.reference.counts import Reference
from workbench.text.tokens import Tokens, Vocabulary

_FAMILY_LETTERS = 5  # words that begin with the same letters form a family
_ENDING_LETTERS = 2
_WINDOW, _ROUNDS = 6, 4
_COUNT_BITS = 40

# Rarer n-grams count as absent, as in the starter references, so that all sizes give like values.
MIN_FREQUENCY = 5.5e-6
UNKNOWN = -1.0
CONTEXTS = ("after_stop", "before_stop", "after_article", "before_article")
_STOP_WORDS = 32
_SMOOTHING = 0.005  # one block's share of a starter reference
FIGURES = (
    *("letters", "inflection", "acronym", "hyphen", "symbols"),
    *("in_reference", "frequency", "idf", "burstiness", "stem_frequency", *CONTEXTS),
)
_BY_ENDING = ("ending_opens", "ending_closes", "ending_after_article")


class WordFeatures:
    """The features of a text's words. Each array has an entry for each token."""

    def __init__(self, tokens: Tokens, figures: Floats, alike: Ints, content: Bools) -> None:
        """`figures` have a row for each spelling, and `alike` is as in `TaggedText`."""
        self.tokens, self.content, self.capital = tokens, content, tokens.is_capitalised
        # Whether no content word is joined to it on the left, and on the right.
        self.opens, self.closes = ~tokens.is_joined, np.ones(len(tokens), np.bool_)
        self.closes[:-1] = self.opens[1:] | ~content[1:]
        self.opens[1:] |= ~content[:-1]
        documents, self._weights = tokens.documents, content.astype(np.float64)
        self._content_words = np.maximum(documents.sums(self._weights), 1)
        self.features = dict(zip(FIGURES, figures.T.take(tokens.types, 1), strict=True))
        self.features["letters"] /= documents.spread(documents.means(self.features["letters"]))
        self.features |= self._in_text(alike[0], alike[1]) | self._by_ending(alike[2])

    def matrix(self, names: Iterable[str], kind: DTypeLike = np.float64) -> Floats:
        return np.array([self.features[name] for name in names], kind)

    def content_means(self, values: Floats) -> Floats:
        """For each document, the mean over its content words."""
        return np.asarray(self.tokens.documents.sums(values * self._weights) / self._content_words)

    def _in_text(self, stems: Ints, families: Ints) -> dict[str, Floats]:
        tokens, content, capital = self.tokens, self._weights, self.capital
        mid_sentence = ~tokens.opens_sentence

        def by_stem(values: Floats | Bools) -> Array:
            return np.bincount(stems, values)[stems]

        counts = np.bincount(stems).astype(np.float64)[stems]
        family, one_more = np.bincount(families, content)[families], counts + 1
        tfidf = counts * (by_stem(self.features["idf"]) / (counts + 1e-9)) * content
        central = centrality(stems, self.content, _WINDOW, _ROUNDS, documents=tokens.documents)
        shares = np.array((counts * content, family, tfidf, central * content))
        shares = tokens.documents.of_highest(shares)
        return {
            **dict(zip(("count", "family", "tfidf", "centrality"), shares, strict=True)),
            "raw_count": counts,
            "is_function": 1 - content,
            "family_gain": family / counts,
            "first": tokens.positions[stems].astype(np.float64),
            "opens": (by_stem(self.opens) + 0.5) / one_more,
            "closes": (by_stem(self.closes) + 0.5) / one_more,
            "capital": (by_stem(capital & mid_sentence) + 0.1)
            / (by_stem(mid_sentence | ~capital) + 0.2),
            "commoner": self._commoner(),
        }

    def _commoner(self) -> Floats:
        """The share of the document's content words that are rarer in the reference."""
        documents, keys = self.tokens.documents, self.features["in_reference"].astype(np.int64)
        keys |= (lowest := documents.owners << _COUNT_BITS)
        ordered = np.sort(keys[self.content])
        rarer = ordered.searchsorted(keys) - ordered.searchsorted(lowest)
        return np.asarray(rarer / documents.spread(self._content_words))

    def _by_ending(self, endings: Ints) -> dict[str, Floats]:
        """Features averaged over words with the same ending, which tend to share a word class."""
        tokens, endings = self.tokens, endings + endings + self.content
        like_article = np.minimum(np.maximum(1 - 4 * self.features["before_stop"], 0), 1)
        flags = np.zeros((3, len(tokens)))
        flags[0], flags[1] = self.opens, self.closes
        flags[2, 1:] = like_article[:-1] * (tokens.is_stop[:-1] & tokens.is_joined[1:])
        flags -= tokens.documents.spread(self.content_means(flags))
        # Smoothed with two pseudo-counts of the document's mean.
        sizes = np.bincount(endings) + 2.0
        means = [(np.bincount(endings, row) / sizes)[endings] for row in flags]
        return dict(zip(_BY_ENDING, means, strict=True))


def groups(vocabulary: Vocabulary) -> list[list[str]]:
    """Each spelling's stem, family and ending."""
    families = [key[:_FAMILY_LETTERS] for key in vocabulary.keys]
    return [vocabulary.stems, families, [key[-_ENDING_LETTERS:] for key in vocabulary.keys]]


def figures(vocabulary: Vocabulary, reference: Reference) -> Floats:
    """A row for each of FIGURES, and a column for each spelling."""
    keys, size = vocabulary.keys, len(vocabulary)
    hashes: Hashes = np.concatenate((vocabulary.key_hashes, vocabulary.stem_hashes))
    counts, frequency, idf, share = reference_stats(reference, hashes, 1)
    counts, by_chance = counts[:size], -np.expm1(counts[:size] / -max(reference.blocks, 1))
    burstiness = np.log((by_chance + _SMOOTHING) / share[:size])
    rows = np.full((len(FIGURES), size), UNKNOWN)
    rows[: -len(CONTEXTS)] = (
        list(map(len, keys)),
        [len(key) - len(stem) for key, stem in zip(keys, vocabulary.stems, strict=True)],
        [not word.islower() and word[1:] != word[1:].lower() for word in vocabulary.spellings],
        ["-" in key for key in keys],
        [not (key.isalpha() or key.replace("-", "").isalpha()) for key in keys],
        counts,
        frequency[:size],
        idf[:size],
        np.where(counts, burstiness, UNKNOWN),  # ln(blocks expected by chance / those that hold it)
        frequency[size:],
    )
    # A pair can reach the minimum count only if the word is well above it.
    if len(common := (counts >= 3 * _min_count(reference)).nonzero()[0]):
        rows[-len(CONTEXTS) :, common] = _context_shares(reference, hashes[common], counts[common])
    return rows


class ReferenceStats(NamedTuple):
    counts: Floats
    frequency: Floats  # ln(share of the words / MIN_FREQUENCY) + 1, and 0 if absent
    idf: Floats
    share: Floats  # of the blocks, smoothed


def reference_stats(reference: Reference, hashes: Hashes, lengths: Ints | int) -> ReferenceStats:
    found = reference.look_up(hashes, lengths)
    known = (found.counts >= _min_count(reference)).astype(np.float64)
    counts = found.counts * known
    frequency = np.log(np.maximum(counts / (max(reference.words, 1) * MIN_FREQUENCY), 1)) + known
    share = found.blocks * known / max(reference.blocks, 1) + _SMOOTHING
    return ReferenceStats(counts, frequency, np.log((1 + _SMOOTHING) / share), share)


def _context_shares(reference: Reference, words: Hashes, counts: Floats) -> Floats:
    """The share of each word's occurrences in each of CONTEXTS, with a column for each word."""
    stops, article_weights = _stop_words(reference)
    pairs = np.array((extend_hashes(stops, words[:, None]), extend_hashes(words[:, None], stops)))
    shares = _pair_counts(reference, pairs) / counts[:, None]
    return np.asarray(np.add.reduce(np.concatenate((shares, shares * article_weights)), 2))


def _min_count(reference: Reference) -> int:
    return max(ceil(MIN_FREQUENCY * reference.words), 1)


def _pair_counts(reference: Reference, pairs: Hashes) -> Ints:
    counts = reference.look_up(pairs, 2).counts
    return counts * (counts >= _min_count(reference))


@lru_cache(maxsize=32)
def _stop_words(reference: Reference) -> tuple[Hashes, Floats]:
    """The commonest stop words, and from 0 to 1 how much each is like an article."""
    tokenizer = reference.tokenizer
    elided = tokenizer.keys([f"{word}'" for word in tokenizer.elisions])
    stops = hash_strings(sorted(tokenizer.stop_keys.union(elided)))
    counts = reference.look_up(stops, 1).counts
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    common = order[:_STOP_WORDS]
    followed = _pair_counts(reference, extend_hashes(stops[common, None], stops[order])).sum(1)
    return stops[common], np.clip(1 - 4 * followed / counts[common], 0, 1)
