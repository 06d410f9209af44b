"""How often words and endings were in, or next to, a keyphrase in the training documents.

A value is a smoothed ln(observed / expected), where the expectation is that of the average word
in the same documents. So an unknown word, or language, has 0 throughout.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import (
    Bools,
    Floats,
    Hashes,
    HashIndex,
    Ints,
    Segments,
    decoded,
    distinct,
    encoded,
    extend_hashes,
    hash_strings,
    lazy,
    ranges,
    ratio,
)
from workbench.language import without_region
from workbench.methods.ranker.pooling import Occurrences, Pooling
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.words import Break

ROLES = ("inside", "first", "last", "alone", "before", "after")
INSIDE, FIRST, LAST, ALONE, BEFORE, AFTER, DOCUMENTS = range(len(ROLES) + 1)
_OF_FIRST, _OF_LAST = (
    np.array((INSIDE, FIRST, DOCUMENTS)),
    np.array((INSIDE, LAST, DOCUMENTS, ALONE)),
)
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


@dataclass(eq=False)
class Lookups:
    """What a lexicon needs to know of some phrases. It is much smaller than their tokens."""

    keys: Hashes  # see `lexicon_keys`
    # These are columns of `keys`, as the arrays of `Phrases` are tokens. -1 is beyond punctuation.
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
        tokens = phrases.tokens
        types = np.concatenate((tokens.types, (-1,)), dtype=np.int32)
        return cls(
            lexicon_keys(tokens, lang),
            types[phrases.edges],
            types[phrases.words],
            types[phrases.neighbours],
            Pooling(phrases).occurrences,
            phrases.lengths,
            phrases.documents,
            _vocabularies(tokens) if tokens.batch else None,
        )

    def shares(self, flags: Bools) -> Floats | float:
        """For each phrase, the share of its document's own columns that are flagged."""
        if self.vocabularies is None:
            return np.count_nonzero(flags) / len(flags)
        (owners, types), size = self.vocabularies, len(self.documents)
        flagged = np.bincount(owners, flags.take(types), size)
        return self.documents.spread(ratio(flagged, np.bincount(owners, None, size)))


@dataclass(frozen=True, eq=False)
class Lexicon:
    keys: Ints  # sorted. A shipped lexicon is large, and keeps only their higher 32 bits
    values: Ints  # a row for each key: the roles, and in how many documents it was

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

    @lazy
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    @lazy
    def _padded(self) -> Ints:
        """The values, with a last row of zeros for unknown words."""
        return np.concatenate((self.values, np.zeros((1, _WIDTH), np.int8)))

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
    """See `Lookups.vocabularies`. A stop word that became a name has its old and its new column."""
    given = tokens.types if tokens.first_types is None else tokens.first_types
    rows = tokens.documents.owners * len(tokens.keys)
    pairs = np.concatenate((rows + given, (rows + tokens.types)[tokens.types != given]))
    return np.divmod(distinct(pairs), len(tokens.keys))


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
        roles[INSIDE, ranges(starts, ends - starts + 1)] = 1
        roles[FIRST, starts] = roles[LAST, ends] = roles[ALONE, starts[starts == ends]] = 1
        roles[BEFORE, starts[tokens.breaks[starts] == Break.NONE] - 1] = 1
        roles[AFTER, ends[tokens.room[ends] > 1] + 1] = 1
        by_token = lexicon_keys(tokens, lang)[:, tokens.types]
        keys, which = np.unique(by_token.ravel(), return_inverse=True)
        observed = np.array([np.bincount(which, np.tile(role, 2)) for role in roles])
        observed = observed / np.bincount(which)
        words = np.unique(which[: len(tokens)][~tokens.is_stop])
        return cls(keys, observed.astype(np.float32), observed[:, words].mean(1))


class RoleTotals:
    """The summed RoleCounts of any number of documents. Memory grows only with the vocabulary."""

    def __init__(self) -> None:
        self.documents: Counter[str] = Counter()  # by language
        self._keys: dict[str, Hashes] = {}
        self._sums: dict[str, Floats] = {}  # rows: observed and expected by role, and documents
        self._waiting: dict[str, list[RoleCounts]] = {}
        self._entries = 0

    def add(self, counts: RoleCounts, lang: str) -> None:
        self.documents[lang] += 1
        self._waiting.setdefault(lang, []).append(counts)
        self._entries += len(counts.keys)
        if self._entries > _SUMMED_AT_ONCE:
            self._sum_up()

    def by_language(self) -> dict[str, tuple[Hashes, Floats]]:
        self._sum_up()
        return {lang: (keys, self._sums[lang]) for lang, keys in self._keys.items()}

    def _sum_up(self) -> None:
        for lang, documents in self._waiting.items():
            keys = [counts.keys for counts in documents]
            observed = np.concatenate([counts.observed for counts in documents], 1)
            expected = np.array([(*counts.expected, 1) for counts in documents]).T
            sums = np.concatenate((observed, expected.repeat(list(map(len, keys)), 1)))
            if lang in self._keys:
                keys, sums = [self._keys[lang], *keys], np.concatenate((self._sums[lang], sums), 1)
            self._keys[lang], which = np.unique(np.concatenate(keys), return_inverse=True)
            self._sums[lang] = np.array([np.bincount(which, row) for row in sums])
        self._waiting, self._entries = {}, 0


class LexiconBuilder:
    """Builds the lexicon of any subset of some documents. `further` ones are in every subset."""

    def __init__(
        self, documents: Sequence[RoleCounts], langs: Sequence[str], further: RoleTotals
    ) -> None:
        totals = further.by_language()
        keys = [*(counts.keys for counts in documents), *(keys for keys, _ in totals.values())]
        self._sizes = [len(counts.keys) for counts in documents]
        self._keys, which = np.unique(np.concatenate(keys), return_inverse=True)
        self._which = which[: sum(self._sizes)]
        self._observed = np.concatenate([counts.observed for counts in documents], 1)
        self._expected = np.array([counts.expected for counts in documents])
        self._names, self._langs = np.unique([*langs, *totals], return_inverse=True)
        self._langs = self._langs[: len(langs)]
        self._further = further

    def build(self, documents: Bools) -> Lexicon:
        entries = documents.repeat(self._sizes)
        which, size = self._which[entries], len(self._keys)
        docs = np.arange(len(documents)).repeat(self._sizes)[entries]
        by_language = np.bincount(self._langs, documents, len(self._names))
        by_language += [self._further.documents[lang] for lang in self._names]
        rows = (
            *(observed[entries] for observed in self._observed),
            *(expected[docs] for expected in self._expected.T),
            None,
            200 / by_language[self._langs[docs]],
        )
        sums = np.array([np.bincount(which, row, size) for row in rows], np.float64)
        for lang, (keys, totals) in self._further.by_language().items():
            shares = 200 * totals[-1] / by_language[self._names.searchsorted(lang)]
            sums[:, self._keys.searchsorted(keys)] += np.vstack((totals, shares))
        kept = sums[-2] >= _MIN_DOCUMENTS
        observed, expected = sums[:-2, kept].reshape(2, len(ROLES), -1) + _SMOOTHING
        columns = np.vstack((np.log(observed / expected), np.log1p(sums[-1, kept])))
        steps = np.rint(columns.T * _STEPS_PER_UNIT).clip(-127, 127)
        return Lexicon(self._keys[kept], steps.astype(np.int8, order="C"))
