"""The style of keyphrases that suits a text, as its register suggests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.arrays import Floats
from workbench.methods.ranker.tagged import TaggedText
from workbench.text.word_classes import WordClass as C

# Mean word lengths, and shares. Chinese terms take several words; Finnish says as much in one.
_BY_LETTERS = (2, 5, 7.7), (0.75, 0.4, 0.05)
_HIGHEST_BY_LETTERS = (6.2, 7.5), (0.75, 0.05)
_LOWEST = 0.1
_RIDGE = 0.05
_TYPICAL_WORDS = 20  # so many are added to each text, to steady the figures of a short one


class Register(NamedTuple):
    """Three figures of each document's style. The last two are NaN without word classes."""

    letters: Floats  # of the mean word
    pronouns: Floats  # their share of the words
    compounds: Floats  # the share of nouns and adjectives that follow another

    @classmethod
    def unknown(cls, documents: int) -> Self:
        return cls(np.zeros(documents), *np.full((2, documents), np.nan))

    @classmethod
    def of(cls, tagged: TaggedText) -> Self:
        tokens, classes, documents = tagged.tokens, tagged.classes, tagged.tokens.documents
        letters = documents.means(tokens.ends - tokens.starts)
        if classes is None:
            return cls.unknown(len(documents))._replace(letters=letters)
        nominal = classes[C.NOUN] + classes[C.NAME] + classes[C.ADJECTIVE]
        follows = np.concatenate(((0,), nominal[1:] * nominal[:-1])) * tokens.is_joined
        pronouns, pairs, nominals = documents.sums(np.array((classes[C.PRONOUN], follows, nominal)))
        pronouns = (pronouns + 1) / (documents.sizes + _TYPICAL_WORDS)
        return cls(letters, pronouns, (pairs + 2) / (nominals + _TYPICAL_WORDS / 2))


@dataclass(frozen=True)
class LengthGuess:
    """How long a text's keyphrases are likely to be, judged by its register.

    Four in five keyphrases of an English abstract have several words, and few of a forum post's do.
    Trees that are left to find this out learn to recognise each training set instead. So they are
    told the set's true share in training, and this linear guess later.
    """

    coefficients: tuple[float, ...]  # of a ridge regression on a Register, with the constant last

    def __post_init__(self) -> None:
        is_whole = len(self.coefficients) in (0, len(Register._fields) + 1)
        if not (is_whole and np.isfinite(self.coefficients).all()):
            raise ValueError("its guess of lengths is broken")

    @classmethod
    def fit(cls, registers: Sequence[Register], shares: Floats, weights: Floats) -> Self:
        figures = np.concatenate(registers, 1).T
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

    def several_words(self, register: Register) -> Floats:
        """For each document, the share of keyphrases that have several words."""
        if not self.coefficients or np.isnan(register.pronouns[0]):
            return np.interp(register.letters, *_BY_LETTERS)
        *slopes, constant = self.coefficients
        terms = (slope * figure for slope, figure in zip(slopes, register, strict=True))
        guess = np.maximum(sum(terms) + constant, _LOWEST)
        return np.asarray(np.minimum(guess, np.interp(register.letters, *_HIGHEST_BY_LETTERS)))
