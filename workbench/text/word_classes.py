"""How likely each word is a noun, a verb and so on, from its letters and its neighbours.

A language's `word-classes.npz` holds a small vector for each common word, ending and beginning, and
two layers of weights over a window of five words. All are whole numbers, so that every machine adds
them up alike. scripts/word_classes.py learns them from tagged text.
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, HashIndex, Ints
from workbench.text.tokens import Tokens, Vocabulary

WINDOW = 5  # words
FLAG = 8  # the value of a flag that is set, on the scale of the vectors
STEPS = 64  # of a weight, per unit
_FLAG, _IN_WINDOW = np.array(FLAG, np.float32), np.arange(WINDOW) - WINDOW // 2
# Which letters of a word, counted from its end or its start, enter each of its affixes' keys.
_FROM_END, _FROM_START = np.arange(1, 7)[:, None], np.arange(1, 4)[:, None]
_PRIMES = np.array([2654435761, 2246822519, 3266489917, 668265263, 374761393, 3323137549], "<u4")
_PREFIX_PRIMES = np.array([1597334677, 3812015801, 2869860233], "<u4")
_DIGIT = re.compile("[1-9]")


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

    def vectors_of(self, vocabulary: Vocabulary) -> Floats:
        keys = spelling_keys(vocabulary.forms, vocabulary.form_hashes)
        return np.asarray(np.add.reduce(self.vectors.take(self.keys.find(keys), 0)))

    def probabilities(self, tokens: Tokens, vectors: Floats | None = None) -> Floats:
        """A row for each WordClass, and a column for each token. `vectors` are the tokens' own."""
        if vectors is None:
            vectors = self.vectors_of(tokens.vocabulary).take(tokens.types, 0)
        margin, documents = WINDOW // 2, tokens.documents
        # No window reaches from one document into the next.
        places = np.arange(margin, len(tokens) + margin)
        if tokens.batch:
            places += margin * documents.owners
        size = len(tokens) + margin * (len(documents) + 1)
        inputs = np.zeros((size, self.hidden.shape[1]), np.float32)
        inputs[places] = np.concatenate((vectors, context_flags(tokens).T * _FLAG), 1)
        hidden = self.hidden.reshape(-1, len(self.hidden_bias))
        units = inputs.take(places[:, None] + _IN_WINDOW, 0).reshape(-1, len(hidden)) @ hidden
        units = np.floor(np.maximum(units + self.hidden_bias, 0) / STEPS)
        scores = (self.output @ units.T + self.output_bias[:, None]) / (STEPS * FLAG)
        odds = np.exp((scores - np.maximum.reduce(scores)).astype(np.float64))
        # Row by row, which NumPy does not do for a single column.
        return np.asarray(odds / (np.add.reduce(odds) if len(tokens) > 1 else sum(odds)))


def spelling_keys(forms: list[str], hashes: Hashes) -> Ints:
    """A column for each word: the keys of its six endings, of its beginning and of itself."""
    joined = _DIGIT.sub("0", f"\n{chr(10).join(forms)}\n")
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    edges = (codes == ord("\n")).nonzero()[0]
    before, after = edges[:-1], edges[1:]
    places, keys = after - _FROM_END, np.empty((len(_PRIMES) + 2, len(forms)), np.uint32)
    endings = keys[:-2]
    np.add.accumulate(codes.take(places, mode="clip") * _PRIMES[:, None], out=endings)
    endings[places <= before] = 0  # no ending is longer than its word
    keys[-2], keys[-1] = _PREFIX_PRIMES @ codes[np.minimum(before + _FROM_START, after)], hashes
    return keys


def context_flags(tokens: Tokens) -> Bools:
    """A row for each flag."""
    after_mark, opens = ~tokens.is_joined, tokens.opens_sentence
    closes = np.concatenate((opens[1:], opens[:1]))  # the first token opens one
    return np.array((tokens.is_capitalised, tokens.is_upper, after_mark, opens, closes))


def load_word_classes(path: Path) -> WordClasses:
    with np.load(path, allow_pickle=False) as stored:
        weights = {name: stored[name].astype(np.float32) for name in stored if name != "gaps"}
        return WordClasses(HashIndex(stored["gaps"].cumsum(dtype=np.uint32)), **weights)
