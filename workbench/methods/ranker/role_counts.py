"""Count the roles that words have in training documents, and build lexicons from the counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, ranges
from workbench.methods.ranker.lexicon import (
    AFTER,
    ALONE,
    BEFORE,
    FIRST,
    INSIDE,
    LAST,
    ROLES,
    Lexicon,
    lexicon_keys,
)
from workbench.text.phrases import Phrases
from workbench.text.words import Break

_SMOOTHING = 0.5
_MIN_DOCUMENTS = 3
_STEPS_PER_UNIT = 16  # values are quantised to one byte
_SUMMED_AT_ONCE = 500_000  # entries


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
        keys, which = np.unique(
            lexicon_keys(tokens, lang)[:, tokens.types].ravel(), return_inverse=True
        )
        observed = np.array([np.bincount(which, np.tile(role, 2)) for role in roles])
        observed = observed / np.bincount(which)
        words = np.unique(which[: len(tokens)][~tokens.is_stop])
        return cls(keys, observed.astype(np.float32), observed[:, words].mean(1))


class RoleTotals:
    """The summed counts of any number of documents, in the room that their vocabulary takes."""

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
        for lang, counts in self._waiting.items():
            keys, sizes = [each.keys for each in counts], [len(each.keys) for each in counts]
            expected = np.array([(*each.expected, 1) for each in counts]).T.repeat(sizes, 1)
            sums = np.concatenate((np.concatenate([each.observed for each in counts], 1), expected))
            if lang in self._keys:
                keys, sums = [self._keys[lang], *keys], np.concatenate((self._sums[lang], sums), 1)
            self._keys[lang], which = np.unique(np.concatenate(keys), return_inverse=True)
            self._sums[lang] = np.array([np.bincount(which, row) for row in sums])
        self._waiting, self._entries = {}, 0


class LexiconBuilder:
    """Builds the lexicon of any subset of some documents. `further` ones are in every subset."""

    def __init__(
        self, counts: Sequence[RoleCounts], langs: Sequence[str], further: RoleTotals
    ) -> None:
        totals = further.by_language()
        keys = [*(each.keys for each in counts), *(keys for keys, _ in totals.values())]
        self._sizes = [len(each.keys) for each in counts]
        self._keys, which = np.unique(np.concatenate(keys), return_inverse=True)
        self._which = which[: sum(self._sizes)]
        self._observed = np.concatenate([each.observed for each in counts], 1)
        self._expected = np.array([each.expected for each in counts])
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
