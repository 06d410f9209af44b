"""Fixed terms added to the trees' score, which help on texts unlike the training documents.

Trees learn shortcuts, such as "a name is a keyphrase" from news. So the score includes a simple
baseline too: frequent, rare in the language, and early. A second term corrects the length of
phrases in a new language: where words are long, as in Finnish, one of them says what takes
English two or three. A model for any text has a `Taste` in place of these.

A style of keyphrases, from long terms to short tags, is the share of them that have several words.
"""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from msgspec import Meta

from workbench.arrays import Bools, Floats
from workbench.methods.ranker.spellings import UNKNOWN
from workbench.methods.ranker.table import Register, Table

Style: TypeAlias = Literal["auto", "terms", "tags"]
_Weight: TypeAlias = Annotated[float, Meta(ge=-100, le=100)]
_Weights: TypeAlias = tuple[_Weight, _Weight, _Weight]

BASELINE_FEATURE = "tfidf.rank_early"
# The baseline's weight. In a known language, it is interpolated by the text's length in words.
_NEW_LANGUAGE_WEIGHT = 0.4
_WORDS, _WEIGHTS = (150, 1000), (0.15, 0.3)
# The log-odds that a keyphrase has several words, interpolated by the text's mean word length.
_LETTERS, _LOG_ODDS = (5.7, 7.7), (0.3, -2.1)
_GENERAL_WEIGHT_IF_LONG = 0.8
_FILLER = {"filler.generic": 1.5, "filler.greeting": 5.0, "filler.date": 1.0}
_CUT_NAME, _CUT_PHRASE = 1.5, 0.2
_LABEL = 0.5  # a gain: gold has few names like Windows 11, and the trees underrate them
# Past these, a phrase is filler.
_LOWEST_PROBABILITY, _FEWEST_TIMES_WHOLE = 0.6, 0.3

# Mean word lengths, and shares. Chinese terms take several words; Finnish says as much in one.
_BY_LETTERS = (2, 5, 7.7), (0.75, 0.4, 0.05)
_HIGHEST_BY_LETTERS = (6.2, 7.5), (0.75, 0.05)
_OF_TERMS_BY_LETTERS = (6.0, 7.5), (0.55, 0.25)
_LOWEST = 0.1  # which is that of tags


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


@dataclass(frozen=True)
class Taste:
    """The weights of a model for any text, for three styles. Between them they are interpolated.

    A model's file holds them. The defaults are those of version 0.2, whose files do not.
    """

    styles: _Weights = (0.1, 0.3, 0.55)  # each one's share of keyphrases with several words
    baseline: _Weights = (0.45, 0.45, 0.45)  # its weight in a short text
    # What a phrase gains by its length, by ending in a name and by holding a stop word.
    two_words: _Weights = (0, 0, 0)
    more_words: _Weights = (0, 0, 0)
    name: _Weights = (0, 0, 0)
    stop_word: _Weights = (0, 0, 0)
    # What it loses, by its probability of being a noun phrase. `grammar` scales that by style.
    grammar: _Weights = (1, 1, 1)
    probabilities: _Weights = (0.1, 0.5, 0.9)
    losses: _Weights = (4.0, 2.5, 0.0)
    repeats: _Weight = 0.5  # that loss is divided by this power of the phrase's count
    furthest_behind: _Weight = 2.5  # so far below the second best, a phrase is filler

    def parts(self, table: Table, shares: Floats) -> dict[str, Floats]:
        """As `Prior.parts`, in each document's style."""
        phrases, spread = table.phrases, table.phrases.documents.spread

        def weight(by_style: _Weights) -> Floats:
            return spread(np.interp(shares, self.styles, by_style))

        in_short_text = weight(self.baseline)
        is_long = spread(np.interp(phrases.tokens.documents.sizes, _WORDS, (0, 1)))
        baseline = in_short_text + is_long * (_GENERAL_WEIGHT_IF_LONG - in_short_text)
        loss = np.interp(_or_one(table, "grammar.noun_phrase"), self.probabilities, self.losses)
        loss *= weight(self.grammar) / phrases.counts**self.repeats
        loss += _CUT_NAME * (table.column("grammar.cuts_name") == 1)
        loss += _CUT_PHRASE * (1 - _or_one(table, "grammar.whole"))
        gain = weight(self.name) * np.maximum(table.column("grammar.last_name"), 0)
        gain += _LABEL * table.column("grammar.label")
        filler = sum(size * table.column(name) for name, size in _FILLER.items())
        length = weight(self.two_words) * (phrases.lengths == 2)
        return {
            "grammar": gain - loss,
            "filler": -filler / np.sqrt(phrases.counts),
            "tfidf": -baseline * table.column(BASELINE_FEATURE),
            "length": length + weight(self.more_words) * (phrases.lengths > 2),
            "shape": weight(self.stop_word) * (table.column("shape.stop_words") > 0),
        }


@dataclass(frozen=True)
class Prior:
    langs: tuple[str, ...]  # the languages of the training keyphrases
    several_words: Annotated[float, Meta(ge=0, le=1)]  # the share of those with several words

    def parts(self, table: Table, shares: Floats) -> dict[str, Floats]:
        """What to add to the trees' scores, by the family of features that it belongs to."""
        baseline, phrases = -table.column(BASELINE_FEATURE), table.phrases
        tokens, spread = phrases.tokens, phrases.documents.spread
        weight = spread(np.interp(tokens.documents.sizes, _WORDS, _WEIGHTS))
        own = _log_odds(self.several_words)
        shift = _log_odds(shares) - own  # 0 unless a style is chosen
        if table.lang not in self.langs:
            letters = tokens.documents.means(tokens.ends - tokens.starts)
            shift += np.interp(letters, _LETTERS, _LOG_ODDS) - own
            weight = np.array(_NEW_LANGUAGE_WEIGHT)
        return {"tfidf": weight * baseline, "length": spread(shift) * (phrases.lengths > 1)}


def _log_odds(shares: Floats | float) -> Floats:
    shares = np.clip(shares, 0.05, 0.95)
    return np.asarray(np.log(shares / (1 - shares)))


def is_worth_showing(table: Table, scores: Floats, taste: Taste | None) -> Bools:
    """Known tags, and whole noun phrases that are not generic, unless far behind the best."""
    flaws = ("filler.generic", "filler.greeting", "grammar.cuts_name")
    is_flawed = np.any([table.column(name) == 1 for name in flaws], 0)
    # From the second best, since a short text's one repeated phrase is far ahead of all others.
    documents = table.phrases.documents
    near_top = np.where(documents.ranks(scores[None])[0] <= 2, scores, np.inf)
    second, best = documents.reduce(np.minimum, near_top), documents.reduce(np.maximum, scores)
    is_near = scores >= documents.spread(second) - (taste or Taste()).furthest_behind
    is_likely = _or_one(table, "grammar.noun_phrase") >= _LOWEST_PROBABILITY
    is_whole = _or_one(table, "grammar.whole") * table.phrases.counts >= _FEWEST_TIMES_WHOLE
    is_sound = is_likely & (is_whole | (scores == documents.spread(best))) & ~is_flawed
    return np.asarray(is_near & (is_sound | table.is_tag))


def _or_one(table: Table, name: str) -> Floats:
    """Without word classes, every phrase gets the benefit of the doubt."""
    probability = table.column(name)
    return np.where(probability == UNKNOWN, 1, probability)
