"""Fixed terms added to the trees' score, which help on texts unlike the training documents.

Trees learn shortcuts, such as "a name is a keyphrase" from news. So the score includes a simple
baseline too: frequent, rare in the language, and early. A second term corrects the length of
phrases in a new language: where words are long, as in Finnish, one of them says what takes
English two or three. A model of many gold sets guesses lengths by itself, and has other terms.
"""

from dataclasses import dataclass
from math import log
from typing import Annotated

import numpy as np
from msgspec import Meta

from workbench.arrays import Bools, Floats
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.words import UNKNOWN

BASELINE_FEATURE = "tfidf.rank_early"
# The baseline's weight. In a known language, it is interpolated by the text's length in words.
_NEW_LANGUAGE_WEIGHT = 0.4
_WORDS, _WEIGHTS = (150, 1000), (0.15, 0.3)
# The log-odds that a keyphrase has several words, interpolated by the text's mean word length.
_LETTERS, _LOG_ODDS = (5.7, 7.7), (0.3, -2.1)
_GENERAL_WEIGHTS = (0.45, 0.8)  # in a model of many gold sets
# What a phrase loses, by its probability of being a noun phrase.
_PROBABILITIES, _LOSSES = (0.1, 0.5, 0.9), (4.0, 2.5, 0.0)
_CUT_NAME, _CUT_PHRASE = 1.5, 0.2
_LABEL = 0.5  # a gain: gold has few names like Windows 11, and the trees underrate them
_FILLER = {"filler.generic": 1.5, "filler.greeting": 5.0, "filler.date": 1.0}
# Past these, a phrase is filler.
_LOWEST_PROBABILITY, _FEWEST_TIMES_WHOLE, _FURTHEST_BEHIND = 0.6, 0.3, 2.5


def general_parts(table: Table) -> dict[str, Floats]:
    """As `Prior.parts`, for a model of many gold sets, which is meant for any text."""
    weight = _by_size(table, _GENERAL_WEIGHTS)
    parts = {family: -loss for family, loss in losses(table).items()}
    return parts | {"tfidf": -weight * table.column(BASELINE_FEATURE)}


def _by_size(table: Table, weights: tuple[float, float]) -> Floats:
    phrases = table.phrases
    return phrases.documents.spread(np.interp(phrases.tokens.documents.sizes, _WORDS, weights))


@dataclass(frozen=True)
class Prior:
    langs: tuple[str, ...]  # the languages of the training keyphrases
    several_words: Annotated[float, Meta(ge=0, le=1)]  # the share of those with several words

    def parts(self, table: Table) -> dict[str, Floats]:
        """What to add to the trees' scores, by the family of features that it belongs to."""
        baseline = -table.column(BASELINE_FEATURE)
        tokens = table.phrases.tokens
        if table.lang in self.langs:
            return {"tfidf": _by_size(table, _WEIGHTS) * baseline}
        letters = tokens.documents.means(tokens.ends - tokens.starts)
        log_odds = table.phrases.documents.spread(np.interp(letters, _LETTERS, _LOG_ODDS))
        share = min(max(self.several_words, 0.05), 0.95)
        shift = log_odds - log(share / (1 - share))
        return {
            "tfidf": _NEW_LANGUAGE_WEIGHT * baseline,
            "length": shift * (table.phrases.lengths > 1),
        }


def losses(table: Table) -> dict[str, Floats]:
    """By family of features. A phrase that the text repeats loses less."""
    grammar = np.interp(_or_one(table, "grammar.noun_phrase"), _PROBABILITIES, _LOSSES)
    filler = sum(loss * table.column(name) for name, loss in _FILLER.items())
    repeats, is_cut = np.sqrt(table.phrases.counts), table.column("grammar.cuts_name") == 1
    cuts = _CUT_NAME * is_cut + _CUT_PHRASE * (1 - _or_one(table, "grammar.whole"))
    cuts -= _LABEL * table.column("grammar.label")
    return {"grammar": grammar / repeats + cuts, "filler": filler / repeats}


def is_worth_showing(table: Table, scores: Floats) -> Bools:
    """Known tags, and whole noun phrases that are not generic, unless far behind the best."""
    flaws = ("filler.generic", "filler.greeting", "grammar.cuts_name")
    is_flawed = np.any([table.column(name) == 1 for name in flaws], 0)
    # From the second best, since a short text's one repeated phrase is far ahead of all others.
    documents = table.phrases.documents
    near_top = np.where(documents.ranks(scores[None])[0] <= 2, scores, np.inf)
    second, best = documents.reduce(np.minimum, near_top), documents.reduce(np.maximum, scores)
    is_near = scores >= documents.spread(second) - _FURTHEST_BEHIND
    is_likely = _or_one(table, "grammar.noun_phrase") >= _LOWEST_PROBABILITY
    is_whole = _or_one(table, "grammar.whole") * table.phrases.counts >= _FEWEST_TIMES_WHOLE
    is_sound = is_likely & (is_whole | (scores == documents.spread(best))) & ~is_flawed
    return np.asarray(is_near & (is_sound | table.is_tag))


def _or_one(table: Table, name: str) -> Floats:
    """Without word classes, every phrase gets the benefit of the doubt."""
    probability = table.column(name)
    return np.where(probability == UNKNOWN, 1, probability)
