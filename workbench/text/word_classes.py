"""How likely each word is a noun, a verb and so on, from its letters and its neighbours.

A language's `word-classes.npz` holds a small vector for each common word, ending and beginning, and
two layers of weights over a window of five words. All are whole numbers, so that every machine adds
them up alike. scripts/word_classes.py learns them from tagged text.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache, reduce
from pathlib import Path

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, HashIndex, Ints
from workbench.text.tokens import Tokens
from workbench.text.words import Break

WINDOW = 5  # words
FLAG = 8  # the value of a flag that is set, on the scale of the vectors
STEPS = 64  # of a weight, per unit
# Which letters of a word, counted from its end or its start, enter each of its affixes' keys.
_FROM_END, _FROM_START = np.arange(1, 7), np.arange(3)
_PRIMES = np.array([2654435761, 2246822519, 3266489917, 668265263, 374761393, 3323137549], "<u4")
_PREFIX_PRIMES = np.array([1597334677, 3812015801, 2869860233], "<u4")


class WordClass(IntEnum):
    NOUN = 0
    NAME = 1
    ADJECTIVE = 2
    FINITE_VERB = 3
    PARTICIPLE = 4
    INFINITIVE = 5
    ADVERB = 6
    PREPOSITION = 7
    DETERMINER = 8
    PRONOUN = 9
    CONJUNCTION = 10
    NUMBER = 11
    OTHER = 12


@dataclass(frozen=True, eq=False)
class WordClasses:
    keys: HashIndex
    vectors: Floats  # a row for each key, and a last one of zeros
    hidden: Floats  # by place in the window, input and unit
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def probabilities(self, tokens: Tokens) -> Floats:
        """A row for each WordClass, and a column for each token."""
        keys = spelling_keys(tokens.forms, tokens.vocabulary.form_hashes)
        by_type = self.vectors.take(self.keys.find(keys), 0).sum(0)
        margin, documents = WINDOW // 2, tokens.documents
        # No window reaches from one document into the next.
        places = np.arange(len(tokens)) + margin * documents.owners
        count = len(tokens) + margin * (len(documents) - 1)
        inputs = np.zeros((count + 2 * margin, self.hidden.shape[1]), np.float32)
        flags = context_flags(tokens).T * np.float32(FLAG)
        inputs[places + margin] = np.concatenate((by_type.take(tokens.types, 0), flags), 1)
        windows = np.concatenate([inputs[step : step + count] for step in range(WINDOW)], 1)
        hidden = self.hidden.reshape(windows.shape[1], -1)
        units = (windows @ hidden).take(places, 0) + self.hidden_bias
        units = np.floor(np.maximum(units, 0) / STEPS)
        scores = (self.output @ units.T + self.output_bias[:, None]) / (STEPS * FLAG)
        odds = np.exp(scores - scores.max(0), dtype=np.float64)
        # Row by row, as `sum` would not be for a text of one word.
        return np.asarray(odds / reduce(np.add, odds))


def spelling_keys(forms: list[str], hashes: Hashes) -> Ints:
    """A column for each word: the keys of its six endings, of its beginning and of itself."""
    joined = f"\n{chr(10).join(forms)}\n"
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    codes = np.where(codes - ord("0") < 10, ord("0"), codes)
    edges = (codes == ord("\n")).nonzero()[0]
    before, after = edges[:-1], edges[1:]
    places = after - _FROM_END[:, None]
    endings = (codes[np.maximum(places, before)] * _PRIMES[:, None]).cumsum(0, np.uint32)
    endings[places <= before] = 0  # no ending is longer than its word
    opening = codes[np.minimum(before + 1 + _FROM_START[:, None], after)] * _PREFIX_PRIMES[:, None]
    return np.concatenate((endings, [opening.sum(0, np.uint32), hashes.astype(np.uint32)]))


def context_flags(tokens: Tokens) -> Bools:
    """A row for each flag."""
    after_mark, opens_sentence = tokens.breaks > Break.NONE, tokens.breaks >= Break.SENTENCE
    closes_sentence = np.concatenate((opens_sentence[1:], (True,)))
    return np.array(
        [tokens.is_capitalised, tokens.is_upper, after_mark, opens_sentence, closes_sentence]
    )


@lru_cache(maxsize=32)
def load_word_classes(path: Path) -> WordClasses:
    with np.load(path, allow_pickle=False) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored if name != "gaps"}
        return WordClasses(HashIndex(stored["gaps"].cumsum(dtype=np.uint32)), **weights)
