"""Pool the values of tokens into values of phrases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Ints, offsets
from workbench.text.phrases import Phrases

_FEWEST_TO_SET_APART = 1000  # phrases. For fewer, the calls cost more than they save


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Means over occurrences. Phrase i has `counts[i]` occurrences, from `starts[i]` on."""

    starts: Ints
    counts: Ints

    def mean(self, by_occurrence: Floats) -> Floats:
        """For each phrase, the mean over its occurrences."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(by_occurrence)
        rows, places, repeated = self._repeated
        means = by_occurrence.take(self.starts, -1)
        means[..., rows] = repeated._means(by_occurrence.take(places, -1))
        return means

    def mean_at(self, table: Floats, columns: Ints) -> Floats:
        """As `mean`, in 32 bits, where each occurrence's values are a column of the table."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(table.take(columns, -1)).astype(np.float32)
        rows, places, repeated = self._repeated
        means = table.astype(np.float32, copy=False).take(columns.take(self.starts, -1), -1)
        means[..., rows] = repeated._means(table.take(columns.take(places, -1), -1))
        return means

    def _means(self, by_occurrence: Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_occurrence, self.starts, -1) / self.counts)

    @cached_property
    def _repeated(self) -> tuple[Ints, Ints, "Occurrences"]:
        """The repeated phrases, and the places of their occurrences. The others need no mean."""
        is_repeated = self.counts > 1
        counts = self.counts[is_repeated]
        places = is_repeated.repeat(self.counts).nonzero()[0]
        return is_repeated.nonzero()[0], places, Occurrences(offsets(counts)[:-1], counts)


@dataclass(frozen=True, eq=False)
class Pooling:
    """Sums and means over the phrases' tokens. A matrix has a row for each feature."""

    phrases: Phrases

    @cached_property
    def occurrences(self) -> Occurrences:
        return Occurrences(self.phrases.bounds[:-1], self.phrases.counts)

    @cached_property
    def edges(self) -> Ints:
        """Two rows: the first and the last token of each phrase's first occurrence."""
        return np.array((self.phrases.firsts, self.phrases.lasts))

    @cached_property
    def words(self) -> Ints:
        """Row i has each phrase's i-th token, or its first for a stop word or past its end."""
        phrases = self.phrases
        steps = np.arange(phrases.lengths.max())[:, None]
        places = np.minimum(phrases.firsts + steps, phrases.lasts + 1)
        is_skipped = (places > phrases.lasts) | phrases.tokens.is_stop.take(places, mode="clip")
        return np.where(is_skipped, phrases.firsts, places)

    @cached_property
    def neighbours(self) -> Ints:
        """Two rows: the tokens before and after each occurrence. Beyond punctuation, -1."""
        phrases, tokens = self.phrases, self.phrases.tokens
        before = np.where(tokens.is_joined.take(phrases.places), phrases.places - 1, -1)
        after = np.where(tokens.room.take(phrases.ends) > 1, phrases.ends + 1, -1)
        return np.array((before, after))

    def total(self, by_token: Floats) -> Floats:
        """The sum over each phrase's words."""
        phrases, sums = self.phrases, self.phrases.tokens.documents.running_sums(by_token)
        firsts = phrases.firsts + phrases.documents.owners
        return np.asarray(sums.take(firsts + phrases.lengths, -1) - sums.take(firsts, -1))

    def mean(self, by_occurrence: Floats) -> Floats:
        return self.occurrences.mean(by_occurrence)

    def around(self, by_token: Floats, missing: float) -> Floats:
        """By feature, the means over the tokens before and after. Punctuation gives `missing`."""
        padding = np.full((len(by_token), 1), missing, by_token.dtype)
        return self.occurrences.mean_at(np.concatenate((by_token, padding), 1), self.neighbours)
