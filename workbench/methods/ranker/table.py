"""The ranker's candidates, and their features."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.language import Language
from workbench.methods.base import FeatureTable
from workbench.methods.candidates import content_words
from workbench.methods.document import Document, Need
from workbench.methods.ranker import features, grammar
from workbench.methods.ranker.features import OPENING_WORDS, Column
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.reading import Reading
from workbench.methods.ranker.register import Register
from workbench.methods.ranker.words import Words
from workbench.text.candidates import MAX_WORDS, content_ngrams
from workbench.text.phrases import Phrases, ngram_hashes
from workbench.text.tokenizer import Tokens

_MAX_WORDS, _MAX_WORDS_UNSPACED = 5, 7
_HOPELESS = 0.02  # the probability of being a noun phrase


@dataclass(frozen=True, eq=False)
class Table(FeatureTable):
    """Candidates and their features. No value is missing; no candidates means no columns."""

    lang: str
    title: str
    register: Register = field(default_factory=Register)

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)].astype(np.float64)

    def select(self, rows: Ints) -> Self:
        return replace(self, phrases=self.phrases.select(rows), values=self.values[rows])


def describe(document: Document, needs: Need, edition: int) -> Table:
    """The document's feature table for a model of that format. It is computed only once."""
    tokens = document.tokens(needs)
    compute = _describe_plain_ngrams if edition == 1 else _describe
    return document.once(("ranker", edition, tokens), lambda: compute(document, tokens))


def noun_phrases(tokens: Tokens, language: Language) -> Phrases:
    """The candidates that are likely to be noun phrases, and that are whole or repeated.

    Without word classes, these are the runs between stop words.
    """
    if not len(tokens):
        return content_ngrams(tokens)
    reading = Reading.of(tokens, language)
    phrases = _candidates(reading)
    return phrases.select(grammar.is_noun_phrase(Pooling(phrases), reading))


def _describe(document: Document, tokens: Tokens) -> Table:
    if not len(tokens):
        return _table(document, content_ngrams(tokens), ())
    reading = Reading.of(tokens, document.resources.language)
    phrases, reference = _candidates(reading), document.resources.reference
    if not len(phrases):
        return _table(document, phrases, ())
    words = Words.of(reading.tokens, reference, reading.content)
    phrases = phrases.select(_worth_ranking(phrases, words, 0 if tokens.tokenizer.spaced else 1))
    noun_phrase = grammar.noun_phrase_probability(Pooling(phrases), reading)
    kept = (noun_phrase > _HOPELESS) | (phrases.lengths == 1)
    pooling = Pooling(phrases.select(kept))
    named = chain(
        features.columns(pooling, words, reference),
        grammar.columns(pooling, reading, noun_phrase[kept]),
    )
    return replace(_table(document, pooling.phrases, named), register=Register.of(reading))


def _describe_plain_ngrams(document: Document, tokens: Tokens) -> Table:
    """For models of format 1, which know neither names nor word classes."""
    phrases, reference = content_ngrams(tokens, _MAX_WORDS), document.resources.reference
    if not len(phrases):
        return _table(document, phrases, ())
    words = Words.of(tokens, reference, content_words(tokens))
    pooling = Pooling(phrases.select(_worth_ranking(phrases, words)))
    return _table(document, pooling.phrases, features.columns(pooling, words, reference))


def _table(document: Document, phrases: Phrases, columns: Iterable[Column]) -> Table:
    named = dict(columns if len(phrases) else ())
    values = np.array(list(named.values()), np.float32).reshape(len(named), len(phrases)).T
    return Table(phrases, tuple(named), values, document.resources.language.code, document.title)


def _candidates(reading: Reading) -> Phrases:
    """N-grams between content words. A label may end one, and an initial may begin one."""
    tokens = reading.tokens
    longest = _MAX_WORDS if tokens.tokenizer.spaced else _MAX_WORDS_UNSPACED
    places, lengths, hashes = ngram_hashes(tokens.room, tokens.stem_hashes, longest)
    good = reading.may_begin[places] & reading.may_end[places + lengths - 1]
    good &= (lengths > 1) | reading.content[places]
    return Phrases.group(tokens, places[good], lengths[good], hashes[good])


def _worth_ranking(phrases: Phrases, words: Words, extra_words: int = 0) -> Bools:
    """Which candidates to keep: those that repeat, come early, fill a run or look like a name.

    A run is the content words between two stop words or punctuation marks.
    """
    firsts, lasts = phrases.firsts, Pooling(phrases).lasts
    bounded = words.opens[firsts] & words.closes[lasts]
    whole_run = bounded & ~phrases.any_word(~words.content)
    like_name = words.capital[firsts] & words.capital[lasts]
    early = words.content.cumsum()[firsts] < OPENING_WORDS
    early &= bounded | (phrases.lengths <= MAX_WORDS + extra_words)
    return np.asarray((phrases.counts > 1) | early | whole_run | like_name)
