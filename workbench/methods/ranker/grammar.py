"""Features of grammar: whether a phrase is a whole noun phrase or name."""

import numpy as np

from workbench.arrays import Bools, Floats, following
from workbench.methods.ranker.features import Columns
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.tagged import TaggedText
from workbench.methods.ranker.words import UNKNOWN
from workbench.text.word_classes import WordClass as C

_GROUPS = {
    "noun": (C.NOUN, C.NAME),
    "name": (C.NAME,),
    "adjective": (C.ADJECTIVE,),
    "participle": (C.PARTICIPLE,),
    "verb": (C.FINITE_VERB, C.INFINITIVE),
    "preposition": (C.PREPOSITION,),
    "determiner": (C.DETERMINER,),
    "conjunction": (C.CONJUNCTION,),
    "nominal": (C.NOUN, C.NAME, C.ADJECTIVE),
}
# Each group's classes, filled up with a row of zeros that follows those of the classes.
_MEMBERS = np.array([(*group, len(C), len(C))[:3] for group in _GROUPS.values()]).T
_AT_EDGES = ("noun", "name", "adjective", "participle", "verb")
_NOMINAL = list(_GROUPS).index("nominal")
_COUNTED = np.array((C.NOUN, C.PREPOSITION, C.DETERMINER, C.CONJUNCTION))
_COUNTED_NAMES = tuple(f"grammar.{C(counted).name.lower()}s" for counted in _COUNTED.tolist())
_EDGE_NAMES = tuple(f"grammar.{edge}_{group}" for edge in ("first", "last") for group in _AT_EDGES)
_AROUND_NAMES = tuple(f"grammar.{side}_{name}" for side in ("previous", "next") for name in _GROUPS)
_WHOLE = ("whole", "noun_phrase", "whole_noun_phrase", "times_whole")
_WHOLE_NAMES = tuple(f"grammar.{name}" for name in _WHOLE)
# Two pairs of classes, as two columns: the nouns, and the words that make a clause.
_NOUNS_AND_CLAUSAL = np.array(((C.NOUN, C.FINITE_VERB), (C.NAME, C.PRONOUN)))
_FLOOR = 1e-6


def noun_phrase_probability(pooling: Pooling, tagged: TaggedText) -> Floats:
    """The probability that a phrase has a noun, no finite verb, and the edges of a noun phrase.

    It is the mean over the occurrences, and 1 in a language without word classes.
    """
    classes, starts, ends = tagged.classes, pooling.phrases.places, pooling.phrases.ends
    if classes is None:
        return np.ones(len(pooling.phrases))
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
    return pooling.mean((1 - absent[0]) * absent[1] * edges)


def is_noun_phrase(pooling: Pooling, tagged: TaggedText) -> Bools:
    """Flags the likely noun phrases that repeat, or have no noun or adjective beside them."""
    phrases, classes, tokens = pooling.phrases, tagged.classes, tagged.tokens
    if not len(phrases):
        return np.zeros(0, np.bool_)
    nominal, may_be_inside = tagged.content, tagged.content | tagged.may_begin
    if classes is not None:
        nominal = nominal & (_grouped(classes)[_NOMINAL, :-1] > 0.5)
        # "Base de données" is one term, and "analysis of data" is two.
        may_be_inside |= (classes[C.PREPOSITION] > 0.5) & (tagged.head == "first")
    goes_on = nominal[:-1] & nominal[1:] & tokens.is_joined[1:]
    is_cut = np.append(False, goes_on)[phrases.places] | np.append(goes_on, False)[phrases.ends]
    is_whole = ~is_cut[phrases.bounds[:-1]] | (phrases.counts > 1) | (not tokens.tokenizer.spaced)
    is_likely = noun_phrase_probability(pooling, tagged) > 0.5
    return np.asarray(is_whole & is_likely & ~phrases.any_word(~may_be_inside))


def columns(pooling: Pooling, tagged: TaggedText, noun_phrase: Floats) -> Columns:
    phrases, in_name = pooling.phrases, tagged.in_name
    cuts_name = in_name[phrases.places] | following(in_name)[phrases.ends]
    is_greeting, is_generic, is_date = tagged.filler
    has_any = phrases.any_word(np.array((tagged.content & ~is_generic, is_greeting, is_date)))
    yield "grammar.cuts_name", pooling.mean(cuts_name.astype(np.float64))
    yield "grammar.label", tagged.is_label[phrases.lasts]
    yield "filler.generic", ~has_any[0]
    yield ("filler.first", "filler.last"), is_generic[phrases.edges]
    yield ("filler.greeting", "filler.date"), has_any[1:]
    if tagged.classes is None:
        yield (*_EDGE_NAMES, *_AROUND_NAMES, *_WHOLE_NAMES, *_COUNTED_NAMES), np.array(UNKNOWN)
    else:
        yield from _by_class(pooling, tagged.classes, noun_phrase)


def _grouped(classes: Floats) -> Floats:
    """A row for each group, and a last column of zeros for what lies beyond punctuation."""
    padded = np.zeros((len(C) + 1, classes.shape[1] + 1))
    padded[:-1, :-1] = classes
    return np.asarray(np.add.reduce(padded.take(_MEMBERS, 0)))


def _by_class(pooling: Pooling, classes: Floats, noun_phrase: Floats) -> Columns:
    phrases, groups, mean_at = pooling.phrases, _grouped(classes), pooling.occurrences.mean_at
    edges = mean_at(groups[: len(_AT_EDGES)], np.array((phrases.places, phrases.ends)))
    yield _EDGE_NAMES, edges.swapaxes(0, 1).reshape(len(_EDGE_NAMES), -1)
    around = mean_at(groups, phrases.neighbours)
    yield _AROUND_NAMES, around.swapaxes(0, 1).reshape(len(_AROUND_NAMES), -1)
    not_nominal = (1 - groups[_NOMINAL])[phrases.neighbours]
    whole = pooling.mean(not_nominal[0] * not_nominal[1])
    both = noun_phrase * whole
    yield from zip(_WHOLE_NAMES, (whole, noun_phrase, both, both * pooling.counts), strict=True)
    yield _COUNTED_NAMES, pooling.total(classes.take(_COUNTED, 0))
