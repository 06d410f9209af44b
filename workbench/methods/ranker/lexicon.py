"""How often words and endings were in, or next to, a keyphrase in the training documents.

A value is a smoothed ln(observed / expected), where the expectation is that of the average word
in the same documents. So an unknown word, or language, has 0 throughout.
"""

import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Self, TypeAlias

import numpy as np

from workbench.arrays import (
    Bools,
    Floats,
    Hashes,
    HashIndex,
    Ints,
    decoded,
    distinct,
    encoded,
    extend_hashes,
    hash_strings,
    ranges,
    ratio,
)
from workbench.language import without_region
from workbench.methods.ranker.features import Occurrences
from workbench.methods.ranker.table import Table
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.words import Break

# Keys, and their sums in rows: observed by role, expected by role, and documents.
_Sums: TypeAlias = tuple[Hashes, Floats]

ROLES = ("inside", "first", "last", "alone", "before", "after")
INSIDE, FIRST, LAST, ALONE, BEFORE, AFTER, DOCUMENTS = range(len(ROLES) + 1)
_OF_FIRST = np.array((INSIDE, FIRST, DOCUMENTS))
_OF_LAST = np.array((INSIDE, LAST, DOCUMENTS, ALONE))
_OF_PREVIOUS, _OF_NEXT = np.array((BEFORE, INSIDE)), np.array((AFTER, INSIDE))
_DETAILS = (
    *("first_inside", "first_first", "first_documents", "last_inside", "last_last"),
    *("last_documents", "alone", "lowest", "highest", "edges"),
    *("previous_before", "previous_inside", "next_after", "next_inside"),
)
NAMES = (
    *(f"lexicon.{kind}_{detail}" for detail in _DETAILS for kind in ("word", "ending")),
    "lexicon.known",
)

_WIDTH = len(ROLES) + 1  # values of a key
_MOST_BYTES = 100_000_000  # that a packed lexicon may grow to
_SMOOTHING = 0.5
_MIN_DOCUMENTS = 3
_STEPS_PER_UNIT = 16  # values are quantised to one byte
_SUMMED_AT_ONCE = 500_000  # entries


class Lookups:
    """What a lexicon needs to know of some phrases. It is much smaller than their tokens."""

    def __init__(self, phrases: Phrases, lang: str) -> None:
        tokens, self.lengths, self.documents = phrases.tokens, phrases.lengths, phrases.documents
        self.keys = lexicon_keys(tokens, lang)
        # Columns of `keys`, where the arrays of `Phrases` have tokens. -1 is beyond punctuation.
        types = np.concatenate((tokens.types, (-1,)), dtype=np.int32)
        self.edges, self.words = types[phrases.edges], types[phrases.words]
        self.neighbours = types[phrases.neighbours]
        self.occurrences = Occurrences(phrases.bounds[:-1], phrases.counts)
        self.vocabularies = _vocabularies(tokens) if tokens.batch else None

    def shares(self, flags: Bools) -> Floats | float:
        """For each phrase, the share of its document's own columns that are flagged."""
        if self.vocabularies is None:
            return np.count_nonzero(flags) / len(flags)
        (owners, types), size = self.vocabularies, len(self.documents)
        flagged = np.bincount(owners, flags.take(types), size)
        return self.documents.spread(ratio(flagged, np.bincount(owners, None, size)))


class Lexicon:
    def __init__(self, keys: Ints, values: Ints) -> None:
        self.keys = keys  # sorted. A shipped lexicon is large, and keeps only their higher 32 bits
        # A row for each key: the roles, and in how many documents it was. Then zeros, for no key.
        self._padded = np.concatenate((values, np.zeros((1, _WIDTH), np.int8)))
        self.values, self._index = self._padded[:-1], HashIndex(keys)

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, np.uint64), np.zeros((0, _WIDTH), np.int8))

    def columns(self, lookups: Lookups) -> Floats:
        """The phrases' lexicon features, with a row for each of NAMES."""
        columns = np.zeros((len(NAMES), len(lookups.lengths)), np.float32)
        is_short = self.keys.itemsize == 4
        places = self._index.find(short_keys(lookups.keys) if is_short else lookups.keys)
        if not np.count_nonzero(known := places >= 0):
            return columns
        # By role, kind and spelling. A last one of zeros stands beyond punctuation.
        values = np.zeros((_WIDTH, 2, places.shape[1] + 1), np.float32)
        values[..., :-1] = self._padded.take(places, 0).transpose(2, 0, 1)
        first = values.take(_OF_FIRST, 0).take(lookups.edges[0], 2)
        last = values.take(_OF_LAST, 0).take(lookups.edges[1], 2)
        last[-1] *= lookups.lengths == 1
        inside = values[INSIDE].take(lookups.words, 1)
        rows = (
            first,
            last,
            (np.minimum.reduce(inside, 1), np.maximum.reduce(inside, 1), first[1] + last[1]),
            lookups.occurrences.mean_at(values.take(_OF_PREVIOUS, 0), lookups.neighbours[0]),
            lookups.occurrences.mean_at(values.take(_OF_NEXT, 0), lookups.neighbours[1]),
        )
        np.concatenate(rows, out=columns[:-1].reshape(-1, *inside.shape[::2]))
        columns[-1] = lookups.shares(known[1]) > 0.5
        return columns

    def __reduce__(self) -> tuple[type[Self], tuple[Ints, Ints]]:
        return type(self), (self.keys, self.values)

    def to_json(self) -> dict[str, str]:
        if self.keys.itemsize == 8:
            return {"keys": encoded(self.keys, "<u8"), "figures": encoded(self.values, "i1")}
        # The gaps between keys compress best with their lowest bytes first, then the next.
        gaps = np.diff(self.keys, prepend=0).astype("<u4").view("u1").reshape(-1, 4).T
        packed = zlib.compress(gaps.tobytes() + self.values.tobytes())
        return {"packed": encoded(np.frombuffer(packed, "u1"), "u1")}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> Self:
        if "packed" in stored:
            packed = zlib.decompressobj().decompress(
                decoded(stored["packed"], "u1").data, _MOST_BYTES
            )
            gaps, values = np.split(np.frombuffer(packed, "i1"), [len(packed) * 4 // (4 + _WIDTH)])
            keys = gaps.reshape(4, -1).T.copy().view("<u4").cumsum(dtype=np.uint32)
        else:
            keys, values = decoded(stored["keys"], "<u8"), decoded(stored["figures"], "i1")
        return cls(keys, values.reshape(len(keys), _WIDTH))


def short_keys(keys: Ints) -> Ints:
    return (keys >> 32).astype(np.uint32)


def lexicon_keys(tokens: Tokens, lang: str) -> Hashes:
    """Hashes of the stems (row 0) and the endings (row 1), with a column for each spelling."""
    hashes = np.array((tokens.vocabulary.stem_hashes, tokens.vocabulary.ending_hashes))
    return extend_hashes(hash_strings([without_region(lang)]), hashes)


def _vocabularies(tokens: Tokens) -> tuple[Ints, Ints]:
    """The pairs of a batch's document and a column of keys that it would have alone.

    A stop word that became a name has its old and its new column.
    """
    given = tokens.types if tokens.first_types is None else tokens.first_types
    rows = tokens.documents.owners * len(tokens.keys)
    pairs = np.concatenate((rows + given, (rows + tokens.types)[tokens.types != given]))
    return np.divmod(distinct(pairs), len(tokens.keys))


class RoleCounts:
    """How often one document's words and endings have each of ROLES, as shares of their counts."""

    def __init__(self, table: Table, labels: Bools) -> None:
        # A tag that the text lacks has a row too, with another candidate's phrase as a stand-in.
        gold, self.lang = table.phrases.select(labels & table.is_candidate), table.lang
        tokens, starts, ends = gold.tokens, gold.places, gold.ends
        roles = np.zeros((len(ROLES), len(tokens)))
        roles[INSIDE, ranges(starts, ends - starts + 1)] = 1
        roles[FIRST, starts] = roles[LAST, ends] = roles[ALONE, starts[starts == ends]] = 1
        roles[BEFORE, starts[tokens.breaks[starts] == Break.NONE] - 1] = 1
        roles[AFTER, ends[tokens.room[ends] > 1] + 1] = 1
        by_token = lexicon_keys(tokens, self.lang)[:, tokens.types]
        self.keys, which = np.unique(by_token.ravel(), return_inverse=True)
        observed = np.array([np.bincount(which, np.tile(role, 2)) for role in roles])
        observed = observed / np.bincount(which)
        self.observed = observed.astype(np.float32)  # a row for each role
        # For each role, the mean over the words other than stop words.
        self.expected = observed[:, np.unique(which[: len(tokens)][~tokens.is_stop])].mean(1)


class LexiconBuilder:
    """Sums the RoleCounts of any number of documents. Memory grows only with the vocabulary."""

    def __init__(self) -> None:
        self._documents: Counter[str] = Counter()  # by language, as the next two
        self._sums: dict[str, _Sums] = {}
        self._waiting: dict[str, list[RoleCounts]] = {}
        self._entries = 0

    def add(self, counts: RoleCounts) -> None:
        self._documents[counts.lang] += 1
        self._waiting.setdefault(counts.lang, []).append(counts)
        self._entries += len(counts.keys)
        if self._entries > _SUMMED_AT_ONCE:
            self._sum_up()

    def build(self, others: Iterable[RoleCounts]) -> Lexicon:
        """The lexicon of its own documents and these others, which it does not keep."""
        both = LexiconBuilder()
        both._sums, both._documents = self._sum_up().copy(), self._documents.copy()
        for counts in others:
            both.add(counts)
        parts = [
            (keys, np.vstack((sums, 200 * sums[-1] / both._documents[lang])))
            for lang, (keys, sums) in both._sum_up().items()
        ]
        if not parts:
            return Lexicon.empty()
        keys, sums = _added(parts)  # a language shares its keys with its regional variants
        kept = sums[-2] >= _MIN_DOCUMENTS
        observed, expected = sums[:-2, kept].reshape(2, len(ROLES), -1) + _SMOOTHING
        columns = np.vstack((np.log(observed / expected), np.log1p(sums[-1, kept])))
        steps = np.rint(columns.T * _STEPS_PER_UNIT).clip(-127, 127)
        return Lexicon(keys[kept], steps.astype(np.int8, order="C"))

    def _sum_up(self) -> dict[str, _Sums]:
        for lang, documents in self._waiting.items():
            keys = [counts.keys for counts in documents]
            observed = np.concatenate([counts.observed for counts in documents], 1)
            expected = np.array([(*counts.expected, 1) for counts in documents]).T
            new = _by_key(keys, (*observed, *expected.repeat(list(map(len, keys)), 1)))
            self._sums[lang] = _added([self._sums[lang], new]) if lang in self._sums else new
        self._waiting, self._entries = {}, 0
        return self._sums


def _added(parts: list[_Sums]) -> _Sums:
    return _by_key([keys for keys, _ in parts], np.concatenate([sums for _, sums in parts], 1))


def _by_key(keys: list[Hashes], rows: Iterable[Floats]) -> _Sums:
    """The distinct keys, and each row's sums for them."""
    unique, which = np.unique(np.concatenate(keys), return_inverse=True)
    return unique, np.array([np.bincount(which, row) for row in rows])
