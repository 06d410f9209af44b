"""What the ranker knows of a word from its spelling alone. It is remembered for later texts.

How the reference uses a word stands in for a tagger. Articles are the stop words that other stop
words seldom follow, so a word that often comes after them is like a noun, and one that often comes
before them like a verb.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from math import ceil
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workbench.arrays import (
    Array,
    Bools,
    Floats,
    Hashes,
    Ints,
    as_bools,
    extend_hashes,
    hash_strings,
)
from workbench.language import Filler
from workbench.methods.ranker.filler import filler_flags
from workbench.reference.counts import Reference
from workbench.text.inflections import Inflections
from workbench.text.tokens import Tokens, Vocabulary, WordRules
from workbench.text.word_classes import WordClasses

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
_FAMILY_LETTERS = 5  # words that begin with the same letters form a family
_ENDING_LETTERS = 2

_FLAGS = ("is_number", "is_elided", "is_stop", "is_capitalised", "is_upper")  # of a Vocabulary
_HASHES = ("key_hashes", "stem_hashes", "ending_hashes")
_GROUPS = hash_strings(("stem", "family", "ending", "kin"))  # added, so that no two share a hash
_MOST_WORDS, _MOST_SOURCES = 60_000, 32  # in all. A word takes about 500 bytes
_LONGEST_WORD = 500  # characters. A longer one would undo that bound
_REMEMBERED: "dict[Sources, dict[str, tuple[str, bytes]]]" = {}  # each spelling's stem and record


class Sources(NamedTuple):
    """All that a spelling's record depends on."""

    tokenizer: WordRules
    filler: Filler
    inflections: Inflections
    classes: WordClasses | None
    reference: Reference | None = None  # without one, the figures are 0
    is_promoted: bool = False  # whether the words are stop words that a text uses as names

    def records(self, vocabulary: Vocabulary) -> Array:
        """A record of `_layout` for each spelling. The vocabulary gets its `stems` too."""
        # Threads need no lock: no entry ever changes, and a forgotten dict is never emptied.
        known, spellings = _REMEMBERED.setdefault(self, {}), vocabulary.spellings
        layout = _layout(self.classes.vectors.shape[1] if self.classes else 0)
        if new := [place for place, spelling in enumerate(spellings) if spelling not in known]:
            added = vocabulary.select(new)
            known.update(zip(added.spellings, self._work_out(added, layout), strict=True))
            sizes = list(map(len, list(_REMEMBERED.values())))
            is_full = sum(sizes) > _MOST_WORDS or len(sizes) > _MOST_SOURCES
            if is_full or max(map(len, added.spellings)) > _LONGEST_WORD:
                _REMEMBERED.clear()
        found = list(map(known.__getitem__, spellings))
        vars(vocabulary)["stems"] = list(map(itemgetter(0), found))
        return np.frombuffer(b"".join(map(itemgetter(1), found)), layout)

    def _work_out(self, vocabulary: Vocabulary, layout: DTypeLike) -> Iterator[tuple[str, bytes]]:
        records = np.zeros(len(vocabulary), layout)
        flags = [getattr(vocabulary, name) for name in _FLAGS]
        flags.append(as_bools([len(word) == 1 and word.isupper() for word in vocabulary.spellings]))
        records["flags"].T[:] = flags + filler_flags(vocabulary, self.filler, self.inflections)
        records["hashes"].T[:] = [getattr(vocabulary, name) for name in _HASHES]
        families = [key[:_FAMILY_LETTERS] for key in vocabulary.keys]
        endings = [key[-_ENDING_LETTERS:] for key in vocabulary.keys]
        groups = chain(vocabulary.stems, families, endings, self.inflections.kin(vocabulary.stems))
        records["groups"] = hash_strings(groups).reshape(len(_GROUPS), -1).T + _GROUPS
        if self.reference:
            records["figures"] = _figures(vocabulary, self.reference).T
        if self.classes:
            records["vector"] = self.classes.vectors_of(vocabulary)
        return zip(vocabulary.stems, records.view(f"V{records.itemsize}").tolist(), strict=True)


def fill_in(tokens: Tokens, records: Array) -> Bools:
    """Spare the tokens the work of their lazy properties. Returns the other flags, by token."""
    flags = records["flags"].T.take(tokens.types, 1)
    vars(tokens).update(zip(_FLAGS, flags, strict=False))
    vars(tokens.vocabulary).update(zip(_HASHES, records["hashes"].T.copy(), strict=False))
    return flags[len(_FLAGS) :]


@cache
def _layout(vector_size: int) -> np.dtype[np.void]:
    fields = [
        ("hashes", np.uint64, (len(_HASHES),)),
        ("groups", np.uint64, (len(_GROUPS),)),
        ("figures", np.float64, (len(FIGURES),)),
        ("vector", np.float32, (vector_size,)),  # for `WordClasses`
        ("flags", np.bool_, (len(_FLAGS) + 4,)),  # then: a single capital, and `filler_flags`
    ]
    return np.dtype(fields, align=True)


def _figures(vocabulary: Vocabulary, reference: Reference) -> Floats:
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


def reference_stats(reference: Reference, hashes: Hashes, lengths: Ints | int) -> list[Floats]:
    """The n-grams' counts, frequencies, idf, and smoothed shares of the blocks.

    A frequency is ln(share of the words / MIN_FREQUENCY) + 1, and 0 if absent.
    """
    found = reference.look_up(hashes, lengths)
    known = (found.counts >= _min_count(reference)).astype(np.float64)
    counts = found.counts * known
    frequency = np.log(np.maximum(counts / (max(reference.words, 1) * MIN_FREQUENCY), 1)) + known
    share = found.blocks * known / max(reference.blocks, 1) + _SMOOTHING
    return [counts, frequency, np.log((1 + _SMOOTHING) / share), share]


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
