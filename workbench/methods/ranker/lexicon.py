"""How often words and endings were in, or next to, a keyphrase in the training documents.

A value is a smoothed ln(observed / expected), where the expectation is that of the average word
in the same documents. So an unknown word, or language, has 0 throughout.
"""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, HashIndex, Ints, ranges
from workbench.methods.ranker.pooling import Pooling
from workbench.text.hashing import extend_hashes, hash_strings
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.words import Break

ROLES = ("inside", "first", "last", "alone", "before", "after")
_INSIDE, _FIRST, _LAST, _ALONE, _BEFORE, _AFTER, _DOCUMENTS = range(len(ROLES) + 1)
_ENDING_LETTERS = 3
_SMOOTHING = 0.5
_MIN_DOCUMENTS = 3
_STEPS_PER_UNIT = 16  # values are quantised to one byte
_DETAILS = (
    *("first_inside", "first_first", "first_documents", "last_inside", "last_last"),
    *("last_documents", "alone", "lowest", "highest", "edges"),
    *("previous_before", "previous_inside", "next_after", "next_inside"),
)
NAMES = (
    *(f"lexicon.{kind}_{detail}" for detail in _DETAILS for kind in ("word", "ending")),
    "lexicon.known",
)


@dataclass(frozen=True, eq=False)
class RoleCounts:
    """How often one document's words and endings have each of ROLES, as shares of their counts."""

    keys: Hashes
    observed: Floats  # a row for each role
    expected: Floats  # for each role, the mean over the words other than stop words

    @classmethod
    def of(cls, gold: Phrases, lang: str) -> Self:
        tokens, starts, ends = gold.tokens, gold.places, gold.ends
        roles = np.zeros((len(ROLES), len(tokens)))
        roles[_INSIDE, ranges(starts, ends - starts + 1)] = 1
        roles[_FIRST, starts] = roles[_LAST, ends] = roles[_ALONE, starts[starts == ends]] = 1
        roles[_BEFORE, starts[tokens.breaks[starts] == Break.NONE] - 1] = 1
        roles[_AFTER, ends[tokens.room[ends] > 1] + 1] = 1
        keys, which = np.unique(_keys(tokens, lang)[:, tokens.types].ravel(), return_inverse=True)
        observed = np.array([np.bincount(which, np.tile(role, 2)) for role in roles])
        observed = observed / np.bincount(which)
        words = np.unique(which[: len(tokens)][~tokens.is_stop])
        return cls(keys, observed.astype(np.float32), observed[:, words].mean(1))


@dataclass(frozen=True, eq=False)
class Lexicon:
    keys: Hashes  # sorted
    values: Ints  # a row for each key: the roles, and in how many documents it was

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, np.uint64), np.zeros((0, len(ROLES) + 1), np.int8))

    def columns(self, phrases: Phrases, lang: str) -> Floats:
        """The phrases' lexicon features, with a row for each of NAMES."""
        tokens, pooling = phrases.tokens, Pooling(phrases)
        places = self._index.find(_keys(tokens, lang))
        if not (known := places >= 0).any():
            return np.zeros((len(NAMES), len(phrases)), np.float32)
        # By role, kind and token. A last token of zeros stands beyond punctuation.
        by_type = self._padded.take(places, 0).transpose(2, 0, 1).astype(np.float32, order="C")
        values = np.zeros((*by_type.shape[:2], len(tokens) + 1), np.float32)
        values[..., :-1] = by_type.take(tokens.types, 2)
        first = values.take((_INSIDE, _FIRST, _DOCUMENTS), 0).take(phrases.firsts, 2)
        last = values.take((_INSIDE, _LAST, _DOCUMENTS, _ALONE), 0).take(phrases.lasts, 2)
        last[-1] *= phrases.lengths == 1
        inside, (before, after) = values[_INSIDE].take(pooling.words, 1), pooling.neighbours
        rows = (
            first,
            last,
            (inside.min(1), inside.max(1), first[1] + last[1]),
            pooling.mean_at(values.take((_BEFORE, _INSIDE), 0), before),
            pooling.mean_at(values.take((_AFTER, _INSIDE), 0), after),
        )
        columns = np.empty((len(NAMES), len(phrases)), np.float32)
        np.concatenate(rows, out=columns[:-1].reshape(-1, 2, len(phrases)))
        columns[-1] = phrases.documents.spread(_shares_of_spellings(tokens, known[1]) > 0.5)
        return columns

    def __reduce__(self) -> tuple[type[Self], tuple[Hashes, Ints]]:
        return type(self), (self.keys, self.values)

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    @cached_property
    def _padded(self) -> Ints:
        """With a last row for the unknown."""
        return np.concatenate((self.values, np.zeros((1, len(ROLES) + 1), np.int8)))

    def to_json(self) -> dict[str, str]:
        arrays = {"keys": self.keys.astype("<u8"), "figures": self.values}
        return {name: b64encode(each.tobytes()).decode() for name, each in arrays.items()}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> Self:
        keys = np.frombuffer(b64decode(stored["keys"]), "<u8")
        values = np.frombuffer(b64decode(stored["figures"]), np.int8)
        return cls(keys, values.reshape(len(keys), len(ROLES) + 1))


class LexiconBuilder:
    """Holds the counts of all training documents, and builds the lexicon of any subset."""

    def __init__(self, counts: Sequence[RoleCounts], langs: Sequence[str]) -> None:
        keys = np.concatenate([each.keys for each in counts])
        self._keys, self._which = np.unique(keys, return_inverse=True)
        self._sizes = [len(each.keys) for each in counts]
        self._observed = np.concatenate([each.observed for each in counts], 1)
        self._expected = np.array([each.expected for each in counts])
        self._langs = np.unique(langs, return_inverse=True)[1]

    def build(self, documents: Bools) -> Lexicon:
        entries = documents.repeat(self._sizes)
        which, size = self._which[entries], len(self._keys)
        docs = np.arange(len(documents)).repeat(self._sizes)[entries]
        kept = np.bincount(which, minlength=size) >= _MIN_DOCUMENTS

        def total(weights: Floats) -> Floats:
            return np.asarray(np.bincount(which, weights, size)[kept])

        columns = [
            np.log((total(observed[entries]) + _SMOOTHING) / (total(expected[docs]) + _SMOOTHING))
            for observed, expected in zip(self._observed, self._expected.T, strict=True)
        ]
        in_language = np.bincount(self._langs, documents)[self._langs]
        columns.append(np.log1p(total(200 / in_language[docs])))
        steps = np.rint(np.column_stack(columns) * _STEPS_PER_UNIT).clip(-127, 127)
        return Lexicon(self._keys[kept], steps.astype(np.int8))


def _keys(tokens: Tokens, lang: str) -> Hashes:
    """Hashes of the stems (row 0) and the endings (row 1), with a column for each spelling."""
    endings = hash_strings([f"-{form[-_ENDING_LETTERS:]}" for form in tokens.forms])
    hashes = np.array((tokens.vocabulary.stem_hashes, endings))
    return extend_hashes(hash_strings([lang.split("-")[0]]), hashes)


def _shares_of_spellings(tokens: Tokens, flags: Bools) -> Floats:
    """For each document, the share of the entries in its own vocabulary that are flagged."""
    if not tokens.batch:
        return np.array((np.count_nonzero(flags) / len(flags),))
    documents = tokens.documents
    counted, flagged = np.zeros((2, len(documents)))
    readings: list[tuple[Ints, Bools | bool]] = [(tokens.types, True)]
    if (first_types := tokens.first_types) is not None:
        readings = [(first_types, True), (tokens.types, tokens.types != first_types)]
    for types, is_new in readings:
        is_first = is_new & (documents.first_alike(types, len(flags)) == np.arange(len(types)))
        counted += documents.sums(is_first)
        flagged += documents.sums(is_first & flags.take(types))
    return np.asarray(flagged / np.maximum(counted, 1))
