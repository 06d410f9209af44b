"""The ranker's candidates, and their features."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self, TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints, ngram_table, offsets
from workbench.language import Language
from workbench.methods.candidates import FeatureTable, content_words
from workbench.methods.document import Document, Need, Resources
from workbench.methods.ranker import features, grammar
from workbench.methods.ranker.features import OPENING_WORDS, Columns
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.spellings import Sources
from workbench.methods.ranker.style import Register
from workbench.methods.ranker.tagged import TaggedText
from workbench.methods.ranker.words import WordFeatures
from workbench.reference.counts import Reference
from workbench.text.inflections import Inflections
from workbench.text.phrases import MAX_WORDS, Phrases, content_ngrams
from workbench.text.tokenizer import WORD
from workbench.text.tokens import Tokens

_Described: TypeAlias = tuple[Phrases, Columns, Register | None]

_MAX_WORDS, _MAX_WORDS_UNSPACED = 5, 7
_HOPELESS = 0.02  # the probability of being a noun phrase


@dataclass(frozen=True, eq=False)
class Table(FeatureTable):
    """Candidates and their features. No value is missing; no candidates means no columns."""

    language: Language
    title: str
    register: Register
    inflections: Inflections  # which told the candidates' words apart

    @property
    def lang(self) -> str:
        return self.language.code

    @property
    def is_tag(self) -> Bools:
        """Only `ranker+tags` has such rows, and rows that are no candidates."""
        return np.zeros(len(self.phrases), np.bool_)

    @property
    def is_candidate(self) -> Bools:
        return np.ones(len(self.phrases), np.bool_)

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)].astype(np.float64)

    def select(self, rows: Ints) -> Self:
        return replace(self, phrases=self.phrases.select(rows), values=self.values[rows])


def describe(document: Document, needs: Need, model_format: int) -> Table:
    """The document's feature table for a model of that format, computed only once."""
    tokens = document.tokens(needs)
    compute = partial(describe_tokens, tokens, document.resources, model_format, document.title)
    return document.once(("ranker", model_format, tokens), compute)


def describe_tokens(
    tokens: Tokens, resources: Resources, model_format: int, title: str = ""
) -> Table:
    """The feature table of one document, or of a batch."""
    language, reference = resources.language, resources.reference
    # Earlier models go by stems. Any other tokenizer has itself decided what one word is.
    by_words = model_format >= 3 and resources.tokenizer.kind == WORD
    inflections = language.inflections if by_words else Inflections()
    classes = language.word_classes if model_format >= 3 else language.earlier_word_classes
    sources = Sources(tokens.tokenizer, language.filler, inflections, classes, reference)
    if model_format == 1 or not len(tokens):
        phrases, named, register = _describe_plain_ngrams(tokens, sources, reference)
    else:
        tagged = TaggedText.of(tokens, sources, language.base_forms.head)
        phrases, named, register = _describe(tagged, reference)
    names, matrix = features.as_matrix(phrases, named)
    register = register or Register.unknown(len(tokens.documents))
    return Table(phrases, names, matrix.T, language, title, register, inflections)


def noun_phrases(tokens: Tokens, language: Language) -> Phrases:
    """The candidates that are likely to be noun phrases, and that are whole or repeated.

    Without word classes, these are the runs between stop words.
    """
    if not len(tokens):
        return content_ngrams(tokens)
    sources = Sources(tokens.tokenizer, language.filler, Inflections(), language.word_classes)
    tagged = TaggedText.of(tokens, sources, language.base_forms.head)
    phrases = _candidates(tagged)
    return phrases.select(grammar.is_noun_phrase(Pooling(phrases), tagged))


def _describe(tagged: TaggedText, reference: Reference) -> _Described:
    if not len(phrases := _candidates(tagged)):
        return phrases, iter(()), None
    words = WordFeatures(tagged.tokens, tagged.records["figures"], tagged.alike, tagged.content)
    noun_phrase = grammar.noun_phrase_probability(Pooling(phrases), tagged)
    kept = _worth_ranking(phrases, words, 0 if tagged.tokens.tokenizer.spaced else 1)
    kept &= (noun_phrase > _HOPELESS) | (phrases.lengths == 1)
    pooling = Pooling(phrases.select(kept))
    named = chain(
        features.columns(pooling, words, reference),
        grammar.columns(pooling, tagged, noun_phrase[kept]),
    )
    return pooling.phrases, named, Register.of(tagged)


def _describe_plain_ngrams(tokens: Tokens, sources: Sources, reference: Reference) -> _Described:
    """As `_describe`, for models of format 1, which know neither names nor word classes."""
    if not len(phrases := content_ngrams(tokens, _MAX_WORDS)):
        return phrases, iter(()), None
    records = sources.records(tokens.vocabulary)
    alike = tokens.documents.first_alike(records["groups"].T.take(tokens.types, 1))
    words = WordFeatures(tokens, records["figures"], alike, content_words(tokens))
    pooling = Pooling(phrases.select(_worth_ranking(phrases, words)))
    return pooling.phrases, features.columns(pooling, words, reference), None


def _candidates(tagged: TaggedText) -> Phrases:
    """N-grams between content words. A label may end one, and an initial may begin one."""
    tokens = tagged.tokens
    longest = _MAX_WORDS if tokens.tokenizer.spaced else _MAX_WORDS_UNSPACED
    steps = np.arange(longest)[:, None]
    may_end = tagged.may_end.take(np.arange(len(tokens)) + steps, mode="clip")
    good = may_end & (tokens.room * tagged.may_begin > steps)  # by length and start
    good[0] &= tagged.content
    extras, places = good.nonzero()
    return Phrases.group(tokens, places, extras + 1, ngram_table(tagged.words, longest)[good])


def _worth_ranking(phrases: Phrases, words: WordFeatures, extra_words: int = 0) -> Bools:
    """Which candidates to keep: those that repeat, come early, fill a run or look like a name.

    A run is the content words between two stop words or punctuation marks.
    """
    firsts, lasts, tokens = phrases.firsts, phrases.lasts, phrases.tokens
    bounded = words.opens[firsts] & words.closes[lasts]
    kept = bounded | (phrases.lengths <= MAX_WORDS + extra_words)
    if len(tokens) >= OPENING_WORDS:  # else all come early
        before = offsets(words.content.view(np.uint8))
        so_far = before[1:] - tokens.documents.spread(before[tokens.documents.bounds[:-1]])
        kept &= so_far[firsts] < OPENING_WORDS
        kept |= bounded & ~phrases.any_word(~words.content)
    like_name = words.capital[firsts] & words.capital[lasts]
    return np.asarray((phrases.counts > 1) | kept | like_name)
