"""Pool the values of tokens into values of phrases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.text.phrases import Phrases

_FEWEST_TO_SET_APART = 1000  # phrases. For fewer, the calls cost more than they save


@dataclass(frozen=True, eq=False)
class Pooling:
    """Sums and means over the phrases' tokens. A matrix has a row for each feature."""

    phrases: Phrases

    @cached_property
    def edges(self) -> Ints:
        """Two rows: the first and the last token of each phrase's first occurrence."""
        return np.array((self.phrases.firsts, self.phrases.lasts))

    @cached_property
    def words(self) -> Ints:
        """Row i has each phrase's i-th token, or its first for a stop word or past its end."""
        phrases = self.phrases
        places = np.minimum(
            phrases.firsts + np.arange(phrases.lengths.max())[:, None], phrases.lasts + 1
        )
        is_skipped = (places > phrases.lasts) | phrases.tokens.is_stop.take(places, mode="clip")
        return np.where(is_skipped, phrases.firsts, places)

    @cached_property
    def neighbours(self) -> Ints:
        """Two rows: the tokens before and after each occurrence. Beyond punctuation, -1."""
        phrases, tokens = self.phrases, self.phrases.tokens
        before = np.where(tokens.is_joined.take(phrases.places), phrases.places - 1, -1)
        return np.array(
            (before, np.where(tokens.room.take(phrases.ends) > 1, phrases.ends + 1, -1))
        )

    def total(self, by_token: Floats) -> Floats:
        """The sum over each phrase's words."""
        phrases, sums = self.phrases, self.phrases.tokens.documents.running_sums(by_token)
        firsts = phrases.firsts + phrases.documents.owners
        return np.asarray(sums.take(firsts + phrases.lengths, -1) - sums.take(firsts, -1))

    def mean(self, by_occurrence: Floats) -> Floats:
        """The mean over each phrase's occurrences."""
        phrases = self.phrases
        if len(phrases) < _FEWEST_TO_SET_APART:
            return _means(by_occurrence, phrases.bounds, phrases.counts)
        rows, occurrences, repeated = self._repeated
        means = by_occurrence.take(phrases.bounds[:-1], -1)
        means[..., rows] = _means(
            by_occurrence.take(occurrences, -1), repeated.bounds, repeated.counts
        )
        return means

    def mean_at(self, by_token: Floats, places: Ints) -> Floats:
        """The mean of the tokens' values, where `places` has a token for each occurrence.

        The result has 32 bits, as all features have in the end.
        """
        phrases = self.phrases
        if len(phrases) < _FEWEST_TO_SET_APART:
            return self.mean(by_token.take(places, -1)).astype(np.float32)
        rows, occurrences, repeated = self._repeated
        means = by_token.astype(np.float32).take(places.take(phrases.bounds[:-1], -1), -1)
        values = by_token.take(places.take(occurrences, -1), -1)
        means[..., rows] = _means(values, repeated.bounds, repeated.counts)
        return means

    def around(self, by_token: Floats, missing: float) -> Floats:
        """By feature, the means over the tokens before and after. Punctuation gives `missing`."""
        padding = np.full((len(by_token), 1), missing, by_token.dtype)
        return self.mean_at(np.concatenate((by_token, padding), 1), self.neighbours)

    @cached_property
    def _repeated(self) -> tuple[Ints, Ints, Phrases]:
        """Most phrases occur once, and need no mean. The others' rows, occurrences and selves."""
        counts = self.phrases.counts
        rows = (counts > 1).nonzero()[0]
        return rows, (counts > 1).repeat(counts).nonzero()[0], self.phrases.select(rows)


def _means(by_occurrence: Floats, bounds: Ints, counts: Ints) -> Floats:
    return np.asarray(np.add.reduceat(by_occurrence, bounds[:-1], -1) / counts)
