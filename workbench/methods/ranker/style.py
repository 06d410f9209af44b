"""The style of keyphrases that suits a text: long terms, short tags, or something between.

A style is measured by the share of keyphrases that have several words.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from workbench.arrays import Floats
from workbench.methods.ranker.tagged import TaggedText
from workbench.text.word_classes import WordClass as C

Style: TypeAlias = Literal["auto", "terms", "tags"]

# Mean word lengths, and shares. Chinese terms take several words; Finnish says as much in one.
_BY_LETTERS = (2, 5, 7.7), (0.75, 0.4, 0.05)
_HIGHEST_BY_LETTERS = (6.2, 7.5), (0.75, 0.05)
_OF_TERMS_BY_LETTERS = (6.0, 7.5), (0.55, 0.25)
_LOWEST = 0.1  # which is that of tags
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

    def several_words(self, register: Register) -> Floats:
        """For each document, the share of keyphrases that have several words."""
        if not self.coefficients or np.isnan(register.pronouns[0]):
            return np.interp(register.letters, *_BY_LETTERS)
        *slopes, constant = self.coefficients
        terms = (slope * figure for slope, figure in zip(slopes, register, strict=True))
        guess = np.maximum(sum(terms) + constant, _LOWEST)
        return np.asarray(np.minimum(guess, np.interp(register.letters, *_HIGHEST_BY_LETTERS)))


def in_style(style: Style, shares: Floats, register: Register) -> Floats:
    """Each document's share of keyphrases with several words, moved as far as the style needs."""
    if style == "terms":
        return np.maximum(shares, np.interp(register.letters, *_OF_TERMS_BY_LETTERS))
    return np.minimum(shares, _LOWEST) if style == "tags" else shares
