"""How often words and endings were in, or next to, a keyphrase in the training documents.

A value is a smoothed ln(observed / expected), where the expectation is that of the average word
in the same documents. So an unknown word, or language, has 0 throughout.
"""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import (
    Bools,
    Floats,
    Hashes,
    HashIndex,
    Ints,
    Segments,
    extend_hashes,
    hash_strings,
    ratio,
)
from workbench.methods.ranker.pooling import Occurrences, Pooling
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens

ROLES = ("inside", "first", "last", "alone", "before", "after")
INSIDE, FIRST, LAST, ALONE, BEFORE, AFTER, DOCUMENTS = range(len(ROLES) + 1)
_ENDING_LETTERS = 3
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
class Lookups:
    """All that a lexicon needs of some phrases: a small part of what their tokens hold."""

    keys: Hashes  # see `lexicon_keys`
    # These are columns of `keys`, as the arrays of a Pooling are tokens. -1 is beyond punctuation.
    edges: Ints
    words: Ints
    neighbours: Ints
    occurrences: Occurrences
    lengths: Ints
    documents: Segments  # of the phrases
    # In a batch, the pairs of a document and a column of `keys` that it would have alone.
    vocabularies: tuple[Ints, Ints] | None

    @classmethod
    def of(cls, phrases: Phrases, lang: str) -> Self:
        tokens, pooling = phrases.tokens, Pooling(phrases)
        types = np.concatenate((tokens.types, (-1,)), dtype=np.int32)
        return cls(
            lexicon_keys(tokens, lang),
            types.take(pooling.edges),
            types.take(pooling.words),
            types.take(pooling.neighbours),
            pooling.occurrences,
            phrases.lengths,
            phrases.documents,
            _vocabularies(tokens) if tokens.batch else None,
        )

    def shares(self, flags: Bools) -> Floats | float:
        """For each phrase, the share of its document's own columns that are flagged."""
        if self.vocabularies is None:
            return np.count_nonzero(flags) / len(flags)
        (owners, types), size = self.vocabularies, len(self.documents)
        shares = ratio(
            np.bincount(owners, flags.take(types), size), np.bincount(owners, None, size)
        )
        return self.documents.spread(shares)


@dataclass(frozen=True, eq=False)
class Lexicon:
    keys: Hashes  # sorted
    values: Ints  # a row for each key: the roles, and in how many documents it was

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, np.uint64), np.zeros((0, len(ROLES) + 1), np.int8))

    def columns(self, lookups: Lookups) -> Floats:
        """The phrases' lexicon features, with a row for each of NAMES."""
        columns = np.zeros((len(NAMES), len(lookups.lengths)), np.float32)
        places = self._index.find(lookups.keys)
        if not (known := places >= 0).any():
            return columns
        # By role, kind and spelling. A last one of zeros stands beyond punctuation.
        places = np.concatenate((places, ((-1,), (-1,))), 1)
        values = self._padded.take(places, 0).transpose(2, 0, 1).astype(np.float32, order="C")
        (firsts, lasts), (before, after) = lookups.edges, lookups.neighbours
        first = values.take((INSIDE, FIRST, DOCUMENTS), 0).take(firsts, 2)
        last = values.take((INSIDE, LAST, DOCUMENTS, ALONE), 0).take(lasts, 2)
        last[-1] *= lookups.lengths == 1
        inside = values[INSIDE].take(lookups.words, 1)
        rows = (
            first,
            last,
            (inside.min(1), inside.max(1), first[1] + last[1]),
            lookups.occurrences.mean_at(values.take((BEFORE, INSIDE), 0), before),
            lookups.occurrences.mean_at(values.take((AFTER, INSIDE), 0), after),
        )
        np.concatenate(rows, out=columns[:-1].reshape(-1, *inside.shape[::2]))
        columns[-1] = lookups.shares(known[1]) > 0.5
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


def lexicon_keys(tokens: Tokens, lang: str) -> Hashes:
    """Hashes of the stems (row 0) and the endings (row 1), with a column for each spelling."""
    endings = hash_strings([f"-{form[-_ENDING_LETTERS:]}" for form in tokens.forms])
    hashes = np.array((tokens.vocabulary.stem_hashes, endings))
    return extend_hashes(hash_strings([lang.split("-")[0]]), hashes)


def _vocabularies(tokens: Tokens) -> tuple[Ints, Ints]:
    """A document keeps the entry of a stop word that has become a name, beside the new one."""
    documents, places = tokens.documents, np.arange(len(tokens))

    def firsts(types: Ints) -> Bools:
        return np.asarray(documents.first_alike(types, len(tokens.keys)) == places)

    given = tokens.types if tokens.first_types is None else tokens.first_types
    own = firsts(given)
    new = firsts(tokens.types) & (tokens.types != given)
    owners = np.concatenate((documents.owners[own], documents.owners[new]))
    return owners, np.concatenate((given[own], tokens.types[new]))
