"""How long a text's keyphrases are likely to be, judged by its register.

Four in five keyphrases of an English abstract have several words, and few of a forum post's do.
Trees that are left to find this out learn to recognise each training set instead. So they are told
the set's true share in training, and a linear guess from three figures later.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.arrays import Floats
from workbench.methods.ranker.reading import Reading
from workbench.text.word_classes import WordClass
from workbench.text.words import Break

# Mean word lengths, and shares. Chinese terms take several words; Finnish says as much in one.
_BY_LETTERS = (2, 5, 7.7), (0.75, 0.4, 0.05)
_HIGHEST_BY_LETTERS = (6.2, 7.5), (0.75, 0.05)
_LOWEST = 0.1
_RIDGE = 0.05
_TYPICAL_WORDS = 20  # so many are added to each text, to steady the figures of a short one


class Register(NamedTuple):
    """The last two are NaN in a language without word classes."""

    letters: float = 0.0  # of the mean word
    pronouns: float = np.nan  # their share of the words
    compounds: float = np.nan  # the share of nouns and adjectives that follow another

    @classmethod
    def of(cls, reading: Reading) -> Self:
        tokens, classes = reading.tokens, reading.classes
        letters = float((tokens.ends - tokens.starts).mean())
        if classes is None:
            return cls(letters)
        nominal = classes[[WordClass.NOUN, WordClass.NAME, WordClass.ADJECTIVE]].sum(0)
        pairs = (nominal[1:] * nominal[:-1])[tokens.breaks[1:] == Break.NONE].sum()
        pronouns = (classes[WordClass.PRONOUN].sum() + 1) / (len(tokens) + _TYPICAL_WORDS)
        return cls(letters, pronouns, (pairs + 2) / (nominal.sum() + _TYPICAL_WORDS / 2))


@dataclass(frozen=True)
class LengthGuess:
    coefficients: tuple[float, ...]  # of a ridge regression on a Register, with the constant last

    @classmethod
    def fit(cls, registers: Sequence[Register], shares: Floats, weights: Floats) -> Self:
        figures = np.array(registers)
        known = np.isfinite(figures).all(1) & (weights > 0)
        if not known.any():
            return cls(())
        weights = weights[known] / weights[known].sum()
        centre = weights @ figures[known]
        weighted = (figures[known] - centre).T * weights
        covariance = weighted @ (figures[known] - centre)
        penalty = np.diag(_RIDGE * covariance.diagonal() + 1e-9)
        slopes = np.linalg.solve(covariance + penalty, weighted @ shares[known])
        constant = weights @ shares[known] - slopes @ centre
        return cls(tuple(np.append(slopes, constant).round(4).tolist()))

    def several_words(self, register: Register) -> float:
        """The share of keyphrases that have several words."""
        if np.isnan(register.pronouns) or not self.coefficients:
            return float(np.interp(register.letters, *_BY_LETTERS))
        guess = max(np.dot(self.coefficients, (*register, 1)), _LOWEST)
        return float(min(guess, np.interp(register.letters, *_HIGHEST_BY_LETTERS)))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        coefficients = tuple(map(float, stored["coefficients"]))
        if len(coefficients) not in (0, len(Register()) + 1) or not np.isfinite(coefficients).all():
            raise ValueError("its guess of lengths is broken")
        return cls(coefficients)
