"""Pool the values of tokens into values of phrases."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Ints, lazy, offsets
from workbench.text.phrases import Phrases

_FEWEST_TO_SET_APART = 1000  # phrases. For fewer, the calls cost more than they save


@dataclass(eq=False)
class Occurrences:
    """Means over occurrences. Phrase i has `counts[i]` occurrences, from `starts[i]` on."""

    starts: Ints
    counts: Floats

    def mean(self, by_occurrence: Floats) -> Floats:
        """For each phrase, the mean over its occurrences."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(by_occurrence)
        rows, places, repeated = self._repeated
        means = by_occurrence.take(self.starts, -1)
        means[..., rows] = repeated._means(by_occurrence.take(places, -1))
        return means

    def mean_at(self, table: Floats, columns: Ints) -> Floats:
        """As `mean`, exact to 32 bits, where each occurrence's values are a column of the table."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(table.take(columns, -1))
        rows, places, repeated = self._repeated
        means = table.astype(np.float32, copy=False).take(columns.take(self.starts, -1), -1)
        means[..., rows] = repeated._means(table.take(columns.take(places, -1), -1))
        return means

    def _means(self, by_occurrence: Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_occurrence, self.starts, -1) / self.counts)

    @lazy
    def _repeated(self) -> tuple[Ints, Ints, "Occurrences"]:
        """The repeated phrases, and the places of their occurrences. The others need no mean."""
        is_repeated = self.counts > 1
        counts = self.counts.astype(np.int64)
        places, starts = is_repeated.repeat(counts).nonzero()[0], offsets(counts[is_repeated])[:-1]
        return is_repeated.nonzero()[0], places, Occurrences(starts, self.counts[is_repeated])


class Pooling:
    """Sums and means over the phrases' tokens. A matrix has a row for each feature."""

    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases
        self.counts = phrases.counts.astype(np.float64)  # which spares each division a cast
        self.occurrences = Occurrences(phrases.bounds[:-1], self.counts)
        self.mean = self.occurrences.mean

    def total(self, by_token: Floats) -> Floats:
        """The sum over each phrase's words."""
        sums, (starts, ends) = self.phrases.tokens.documents.running_sums(by_token), self._in_sums
        return np.asarray(sums.take(ends, -1) - sums.take(starts, -1))

    @lazy
    def _in_sums(self) -> tuple[Ints, Ints]:
        starts = self.phrases.firsts + self.phrases.documents.owners
        return starts, starts + self.phrases.lengths
