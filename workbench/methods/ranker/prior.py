"""What holds of keyphrases in any language, for texts unlike those that the trees have seen.

Trees learn shortcuts, such as "a name is a keyphrase" from news. So the score leans on a plain
measure too: frequent, rare in the language, and early. And how many words a keyphrase has is a
fact of its language, which can't be learned from others: where words are long, as in Finnish,
one of them says what takes English two or three.
"""

from dataclasses import asdict, dataclass
from math import log
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats
from workbench.methods.ranker.table import Table

PLAIN = "tfidf.rank_early"
# Its weight in a new language, and in a known one by the text's length in words.
_WEIGHT_ABROAD = 0.4
_WORDS, _WEIGHTS = (150, 1000), (0.15, 0.3)
# The log-odds that a keyphrase has several words, by the mean letters a word in its text.
_LETTERS, _ODDS = (5.7, 7.7), (0.3, -2.1)


@dataclass(frozen=True)
class Prior:
    langs: tuple[str, ...]  # those whose keyphrases the trees have learned
    several_words: float  # the share of such keyphrases in training

    def parts(self, table: Table) -> dict[str, Floats]:
        """What to add to the trees' scores, by the family of features that it belongs to."""
        plain = -table.values[:, table.names.index(PLAIN)].astype(np.float64)
        tokens = table.phrases.tokens
        if table.lang in self.langs:
            return {"tfidf": np.interp(len(tokens), _WORDS, _WEIGHTS) * plain}
        odds = np.interp((tokens.ends - tokens.starts).mean(), _LETTERS, _ODDS)
        learned = min(max(self.several_words, 0.05), 0.95)
        shift = odds - log(learned / (1 - learned))
        return {"tfidf": _WEIGHT_ABROAD * plain, "length": shift * (table.phrases.lengths > 1)}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if not 0 <= stored["several_words"] <= 1:
            raise ValueError("its prior is out of range")
        return cls(tuple(map(str, stored["langs"])), float(stored["several_words"]))
