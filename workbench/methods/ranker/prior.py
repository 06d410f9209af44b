"""Fixed terms added to the trees' score, which help on texts unlike the training documents.

Trees learn shortcuts, such as "a name is a keyphrase" from news. So the score includes a simple
baseline too: frequent, rare in the language, and early. A second term corrects the length of
phrases in a new language: where words are long, as in Finnish, one of them says what takes
English two or three. A model of many gold sets guesses lengths by itself, and has other terms.
"""

from dataclasses import asdict, dataclass
from math import log
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats
from workbench.methods.ranker.presentable import losses
from workbench.methods.ranker.table import Table

BASELINE_FEATURE = "tfidf.rank_early"
# The baseline's weight. In a known language, it is interpolated by the text's length in words.
_NEW_LANGUAGE_WEIGHT = 0.4
_WORDS, _WEIGHTS = (150, 1000), (0.15, 0.3)
# The log-odds that a keyphrase has several words, interpolated by the text's mean word length.
_LETTERS, _LOG_ODDS = (5.7, 7.7), (0.3, -2.1)
_GENERAL_WEIGHTS = (0.45, 0.8)  # in a model of many gold sets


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
    several_words: float  # the share of training keyphrases that have several words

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

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if not 0 <= stored["several_words"] <= 1:
            raise ValueError("its prior is out of range")
        return cls(tuple(map(str, stored["langs"])), float(stored["several_words"]))
