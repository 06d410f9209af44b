"""Pool the values of tokens into values of phrases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.text.phrases import Phrases
from workbench.text.words import Break


@dataclass(frozen=True, eq=False)
class Pooling:
    """Sums and means over the phrases' tokens. A matrix has a row for each feature."""

    phrases: Phrases

    @cached_property
    def ends(self) -> Ints:
        """The last token of each occurrence."""
        return self.phrases.places + (self.phrases.lengths - 1).repeat(self.phrases.counts)

    @cached_property
    def lasts(self) -> Ints:
        """The last token of each phrase's first occurrence."""
        return self.phrases.firsts + self.phrases.lengths - 1

    @cached_property
    def words(self) -> Ints:
        """Row i has each phrase's i-th token, or its first for a stop word or past its end."""
        phrases = self.phrases
        places = phrases.firsts + np.arange(phrases.lengths.max())[:, None]
        places = np.where(places <= self.lasts, places, phrases.firsts)
        return np.where(phrases.tokens.is_stop[places], phrases.firsts, places)

    def total(self, by_token: Floats) -> Floats:
        """The sum over each phrase's words."""
        sums = np.zeros((len(by_token), by_token.shape[1] + 1))
        by_token.cumsum(1, out=sums[:, 1:])
        return np.asarray(sums.take(self.lasts + 1, 1) - sums.take(self.phrases.firsts, 1))

    def mean(self, by_occurrence: Floats) -> Floats:
        """The mean over each phrase's occurrences."""
        sums = np.add.reduceat(by_occurrence, self.phrases.bounds[:-1], -1)
        return np.asarray(sums / self.phrases.counts)

    def before(self, by_token: Floats, missing: float) -> Floats:
        """The mean over the tokens just before the occurrences. Punctuation gives `missing`."""
        places = self.phrases.places
        joined = self.phrases.tokens.breaks[places] == Break.NONE
        return self.mean(np.where(joined, by_token.take(places - 1, 1), missing))

    def after(self, by_token: Floats, missing: float) -> Floats:
        """The mean over the tokens just after the occurrences. Punctuation gives `missing`."""
        joined = self.phrases.tokens.room[self.ends] > 1
        return self.mean(np.where(joined, by_token.take(self.ends + joined, 1), missing))
