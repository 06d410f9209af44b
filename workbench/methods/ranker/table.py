"""The ranker's candidates, and their features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Bools, Ints
from workbench.methods.base import FeatureTable
from workbench.methods.document import Document, Need
from workbench.methods.ranker.features import OPENING, columns
from workbench.methods.ranker.layout import Layout
from workbench.methods.ranker.words import Words
from workbench.text.candidates import MAX_WORDS, content_ngrams
from workbench.text.phrases import Phrases


@dataclass(frozen=True, eq=False)
class Table(FeatureTable):
    """No value is missing. A text without candidates has no columns either."""

    lang: str
    title: str

    def select(self, rows: Ints) -> Self:
        return replace(self, phrases=self.phrases.select(rows), values=self.values[rows])


def describe(document: Document, needs: Need) -> Table:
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
    """If it occurs once, a late or long phrase must stand by itself or look like a name."""
    firsts, lasts = phrases.firsts, Layout(phrases).lasts
    bounded = words.opens[firsts] & words.closes[lasts]
    whole_run = bounded & ~phrases.any_word(~words.content)
    named = words.capital[firsts] & words.capital[lasts]
    early = words.content.cumsum()[firsts] < OPENING
    early &= bounded | (phrases.lengths <= MAX_WORDS)
    return np.asarray((phrases.counts > 1) | early | whole_run | named)
