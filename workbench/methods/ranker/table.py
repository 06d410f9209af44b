"""The ranker's candidates, and their features."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from workbench.arrays import Bools, Floats, ngram_table, offsets
from workbench.language import Language
from workbench.methods.candidates import FeatureTable, content_words
from workbench.methods.document import Resources
from workbench.methods.ranker import features
from workbench.methods.ranker.features import OPENING_WORDS, Pooling
from workbench.methods.ranker.spellings import Sources
from workbench.methods.ranker.words import TaggedText, WordFeatures, first_alike
from workbench.text.inflections import Inflections
from workbench.text.phrases import MAX_WORDS, Phrases, content_ngrams
from workbench.text.tokenizer import WORD
from workbench.text.tokens import Tokens
from workbench.text.word_classes import WordClass as C

_MAX_WORDS, _MAX_WORDS_UNSPACED = 5, 7
_HOPELESS = 0.02  # the probability of being a noun phrase
# Two pairs of classes, as two columns: the nouns, and the words that make a clause.
_NOUNS_AND_CLAUSAL = np.array(((C.NOUN, C.FINITE_VERB), (C.NAME, C.PRONOUN)))
_FLOOR = 1e-6
_TYPICAL_WORDS = 20  # so many are added to each text, to steady the figures of a short one


class Register(NamedTuple):
    """Three figures of each document's style. The last two are NaN without word classes."""

    letters: Floats  # of the mean word
    pronouns: Floats  # their share of the words
    compounds: Floats  # the share of nouns and adjectives that follow another

    @classmethod
    def unknown(cls, documents: int) -> Self:
        return cls(np.zeros(documents), *np.full((2, documents), np.nan))

    @classmethod
    def of(cls, tagged: TaggedText) -> Self:
        tokens, classes, documents = tagged.tokens, tagged.classes, tagged.tokens.documents
        letters = documents.means(tokens.ends - tokens.starts)
        if classes is None:
            return cls.unknown(len(documents))._replace(letters=letters)
        nominal = _nominal(classes)
        follows = np.concatenate(((0,), nominal[1:] * nominal[:-1])) * tokens.is_joined
        pronouns, pairs, nominals = documents.sums(np.array((classes[C.PRONOUN], follows, nominal)))
        pronouns = (pronouns + 1) / (documents.sizes + _TYPICAL_WORDS)
        return cls(letters, pronouns, (pairs + 2) / (nominals + _TYPICAL_WORDS / 2))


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


def describe(tokens: Tokens, resources: Resources, model_format: int, title: str = "") -> Table:
    """The feature table of one document or of a batch, for a model of that format."""
    language, reference = resources.language, resources.reference
    # Earlier models go by stems. Any other tokenizer has itself decided what one word is.
    by_words = model_format >= 3 and resources.tokenizer.kind == WORD
    inflections = language.inflections if by_words else Inflections()
    classes = language.word_classes if model_format >= 3 else language.earlier_word_classes
    sources = Sources(tokens.tokenizer, language.filler, inflections, classes, reference)
    head = language.base_forms.head
    # Models of format 1 know neither names nor word classes.
    tagged = TaggedText.of(tokens, sources, head) if model_format > 1 and len(tokens) else None
    phrases = _candidates(tagged) if tagged else content_ngrams(tokens, _MAX_WORDS)
    register = Register.of(tagged) if tagged else Register.unknown(len(tokens.documents))
    about = language, title, register, inflections
    if not len(phrases):
        return Table(phrases, (), np.zeros((0, 0), np.float32), *about)
    if tagged:
        words = WordFeatures(tagged.tokens, tagged.records, tagged.alike, tagged.content)
        noun_phrase = _noun_phrase_probability(phrases, tagged)
        kept = _worth_ranking(phrases, words, 0 if tokens.tokenizer.spaced else 1)
        kept &= (noun_phrase > _HOPELESS) | (phrases.lengths == 1)
    else:
        records = sources.records(tokens.vocabulary)
        words = WordFeatures(tokens, records, first_alike(tokens, records), content_words(tokens))
        kept = _worth_ranking(phrases, words, 0)
    pooling = Pooling(phrases := phrases.select(kept))
    grammar = features.grammar_columns(pooling, tagged, noun_phrase[kept]) if tagged else ()
    columns = chain(features.columns(pooling, words, reference), grammar)
    names, matrix = features.as_matrix(phrases, columns)
    return Table(phrases, names, matrix.T, *about)


def noun_phrases(tokens: Tokens, language: Language) -> Phrases:
    """The likely noun phrases that repeat, or have no noun or adjective beside them.

    Without word classes, these are the runs between stop words.
    """
    if not len(tokens):
        return content_ngrams(tokens)
    sources = Sources(tokens.tokenizer, language.filler, Inflections(), language.word_classes)
    tagged = TaggedText.of(tokens, sources, language.base_forms.head)
    if not len(phrases := _candidates(tagged)):
        return phrases
    nominal, may_be_inside = tagged.content, tagged.content | tagged.may_begin
    if (classes := tagged.classes) is not None:
        nominal = nominal & (_nominal(classes) > 0.5)
        # "Base de données" is one term, and "analysis of data" is two.
        may_be_inside |= (classes[C.PREPOSITION] > 0.5) & (tagged.head == "first")
    goes_on = nominal[:-1] & nominal[1:] & tagged.tokens.is_joined[1:]
    is_cut = np.append(False, goes_on)[phrases.places] | np.append(goes_on, False)[phrases.ends]
    is_whole = ~is_cut[phrases.bounds[:-1]] | (phrases.counts > 1) | (not tokens.tokenizer.spaced)
    is_likely = _noun_phrase_probability(phrases, tagged) > 0.5
    return phrases.select(is_whole & is_likely & ~phrases.any_word(~may_be_inside))


def _nominal(classes: Floats) -> Floats:
    return np.asarray(classes[C.NOUN] + classes[C.NAME] + classes[C.ADJECTIVE])


def _noun_phrase_probability(phrases: Phrases, tagged: TaggedText) -> Floats:
    """The probability that a phrase has a noun, no finite verb, and the edges of a noun phrase.

    It is the mean over the occurrences, and 1 in a language without word classes.
    """
    classes, starts, ends = tagged.classes, phrases.places, phrases.ends
    if classes is None:
        return np.ones(len(phrases))
    pairs, documents = classes.take(_NOUNS_AND_CLAUSAL, 0), tagged.tokens.documents
    noun_and_clausal = pairs[0] + pairs[1]
    sums = documents.running_sums(np.log(np.maximum(1 - noun_and_clausal, _FLOOR)))
    shifts = documents.owners[starts]
    absent = np.exp(sums.take(ends + shifts + 1, 1) - sums.take(starts + shifts, 1))
    nominal = (noun := noun_and_clausal[0]) + classes[C.ADJECTIVE]
    modifier = nominal + classes[C.PARTICIPLE]
    fits_start, fits_end = (modifier, noun) if tagged.head == "last" else (nominal, modifier)
    edges = fits_start[starts] * fits_end[ends]
    edges[starts == ends] = 1
    return Pooling(phrases).mean((1 - absent[0]) * absent[1] * edges)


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


def _worth_ranking(phrases: Phrases, words: WordFeatures, extra_words: int) -> Bools:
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
