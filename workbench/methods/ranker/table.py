"""The ranker's candidates, and their features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Bools, Ints
from workbench.methods.base import FeatureTable
from workbench.methods.document import Document, Need
from workbench.methods.ranker.features import OPENING_WORDS, columns
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.words import Words
from workbench.text.candidates import MAX_WORDS, content_ngrams
from workbench.text.phrases import Phrases


@dataclass(frozen=True, eq=False)
class Table(FeatureTable):
    """Candidates and their features. No value is missing; no candidates means no columns."""

    lang: str
    title: str

    def select(self, rows: Ints) -> Self:
        return replace(self, phrases=self.phrases.select(rows), values=self.values[rows])


def describe(document: Document, needs: Need) -> Table:
    """The document's feature table, which is computed only once."""
    tokens = document.tokens(needs)
    return document.once(("ranker", tokens), lambda: _describe(document, needs))


def _describe(document: Document, needs: Need) -> Table:
    tokens, resources = document.tokens(needs), document.resources
    phrases, code = content_ngrams(tokens, MAX_WORDS + 1), resources.language.code
    if not len(phrases):
        return Table(phrases, (), np.zeros((0, 0), np.float32), code, document.title)
    words = Words.of(tokens, resources.reference)
    phrases = phrases.select(_worth_ranking(phrases, words))
    named = {
        name: each.astype(np.float32) for name, each in columns(phrases, words, resources.reference)
    }
    return Table(phrases, tuple(named), np.array(list(named.values())).T, code, document.title)


def _worth_ranking(phrases: Phrases, words: Words) -> Bools:
    """Which candidates to keep: those that repeat, come early, fill a run or look like a name.

    A run is the content words between two stop words or punctuation marks.
    """
    firsts, lasts = phrases.firsts, Pooling(phrases).lasts
    bounded = words.opens[firsts] & words.closes[lasts]
    whole_run = bounded & ~phrases.any_word(~words.content)
    like_name = words.capital[firsts] & words.capital[lasts]
    early = words.content.cumsum()[firsts] < OPENING_WORDS
    early &= bounded | (phrases.lengths <= MAX_WORDS)
    return np.asarray((phrases.counts > 1) | early | whole_run | like_name)
