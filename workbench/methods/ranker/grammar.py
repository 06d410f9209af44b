"""Features of a phrase's grammar: whether it is a whole noun phrase, a whole name, or filler."""

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.methods.ranker.features import Columns
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.reading import Reading
from workbench.methods.ranker.usage import UNKNOWN
from workbench.text.word_classes import WordClass as C
from workbench.text.words import Break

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
_GROUPING = np.array([[each in group for each in C] for group in _GROUPS.values()], np.float64)
_AT_EDGES = ("noun", "name", "adjective", "participle", "verb")
_NOMINAL = list(_GROUPS).index("nominal")
_FLOOR = 1e-6


def noun_phrase_probability(pooling: Pooling, reading: Reading) -> Floats:
    """That a phrase has a noun and no finite verb, and neither opens nor ends as a clause would.

    It is the mean over the occurrences, and 1 in a language without word classes.
    """
    classes, starts, ends = reading.classes, pooling.phrases.places, pooling.ends
    if classes is None:
        return np.ones(len(pooling.phrases))
    noun = classes[C.NOUN] + classes[C.NAME]
    clausal = classes[C.FINITE_VERB] + classes[C.PRONOUN]
    sums = np.zeros((2, len(noun) + 1))
    np.log(np.maximum(1 - np.array([noun, clausal]), _FLOOR)).cumsum(1, out=sums[:, 1:])
    no_noun, no_clause = np.exp(sums.take(ends + 1, 1) - sums.take(starts, 1))
    nominal = noun + classes[C.ADJECTIVE]
    modifier = nominal + classes[C.PARTICIPLE]
    fits_start, fits_end = (modifier, noun) if reading.head == "last" else (nominal, modifier)
    edges = np.where(ends > starts, fits_start[starts] * fits_end[ends], 1)
    return pooling.mean((1 - no_noun) * no_clause * edges)


def is_noun_phrase(pooling: Pooling, reading: Reading) -> Bools:
    """Whether a phrase is likely one, and repeats or has no noun or adjective right beside it."""
    phrases, classes, tokens = pooling.phrases, reading.classes, reading.tokens
    if not len(phrases):
        return np.zeros(0, np.bool_)
    nominal, may_be_inside = reading.content, reading.content | reading.may_begin
    if classes is not None:
        nominal = nominal & (_GROUPING[_NOMINAL] @ classes > 0.5)
        # "Base de données" is one term, and "analysis of data" is two.
        may_be_inside |= (classes[C.PREPOSITION] > 0.5) & (reading.head == "first")
    goes_on = nominal[:-1] & nominal[1:] & (tokens.breaks[1:] == Break.NONE)
    is_cut = np.append(False, goes_on)[phrases.places] | np.append(goes_on, False)[pooling.ends]
    is_whole = ~is_cut[phrases.bounds[:-1]] | (phrases.counts > 1) | (not tokens.tokenizer.spaced)
    is_likely = noun_phrase_probability(pooling, reading) > 0.5
    return np.asarray(is_whole & is_likely & ~phrases.any_word(~may_be_inside))


def columns(pooling: Pooling, reading: Reading, noun_phrase: Floats) -> Columns:
    phrases, filler = pooling.phrases, reading.filler
    cuts_name = (
        reading.in_name[phrases.places] | np.append(reading.in_name, False)[pooling.ends + 1]
    )
    yield "grammar.cuts_name", pooling.mean(cuts_name * 1.0)
    yield "grammar.label", reading.is_label[pooling.lasts]
    yield "filler.generic", ~phrases.any_word(reading.content & ~filler.generic)
    yield "filler.first", filler.generic[phrases.firsts]
    yield "filler.last", filler.generic[pooling.lasts]
    yield "filler.greeting", phrases.any_word(filler.greeting)
    yield "filler.date", phrases.any_word(filler.date)
    known = reading.classes is not None
    classes = (
        np.zeros((len(C), len(reading.tokens))) if reading.classes is None else reading.classes
    )
    for name, values in _by_class(pooling, classes, noun_phrase):
        yield f"grammar.{name}", values if known else np.full(len(phrases), UNKNOWN)


def _by_class(pooling: Pooling, classes: Floats, noun_phrase: Floats) -> Columns:
    phrases, groups = pooling.phrases, _GROUPING @ classes
    places, ends, tokens = phrases.places, pooling.ends, phrases.tokens
    has_next = tokens.room[ends] > 1
    before = groups.take(places - 1, 1) * (tokens.breaks[places] == Break.NONE)
    after = groups.take(ends + has_next, 1) * has_next
    edges = groups[: len(_AT_EDGES)]
    whole = (1 - before[_NOMINAL]) * (1 - after[_NOMINAL])
    means = pooling.mean(
        np.vstack((edges.take(places, 1), edges.take(ends, 1), before, after, whole))
    )
    names = (
        *(f"{edge}_{group}" for edge in ("first", "last") for group in _AT_EDGES),
        *(f"{side}_{group}" for side in ("previous", "next") for group in _GROUPS),
        "whole",
    )
    yield from zip(names, means, strict=True)
    yield "noun_phrase", noun_phrase
    yield "whole_noun_phrase", noun_phrase * means[-1]
    yield "times_whole", noun_phrase * means[-1] * phrases.counts
    inside = pooling.total(classes[[C.NOUN, C.PREPOSITION, C.DETERMINER, C.CONJUNCTION]])
    yield from zip(("nouns", "prepositions", "determiners", "conjunctions"), inside, strict=True)
