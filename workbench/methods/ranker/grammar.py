"""Features of grammar: whether a phrase is a whole noun phrase or name."""

import numpy as np

from workbench.arrays import Bools, Floats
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
_COUNTED = {
    "nouns": C.NOUN,
    "prepositions": C.PREPOSITION,
    "determiners": C.DETERMINER,
    "conjunctions": C.CONJUNCTION,
}
_CLASS_NAMES = tuple(
    f"grammar.{name}"
    for name in (
        *(f"{edge}_{group}" for edge in ("first", "last") for group in _AT_EDGES),
        *(f"{side}_{group}" for side in ("previous", "next") for group in _GROUPS),
        *("whole", "noun_phrase", "whole_noun_phrase", "times_whole", *_COUNTED),
    )
)
_FLOOR = 1e-6


def noun_phrase_probability(pooling: Pooling, tagged: TaggedText) -> Floats:
    """The probability that a phrase has a noun, no finite verb, and the edges of a noun phrase.

    It is the mean over the occurrences, and 1 in a language without word classes.
    """
    classes, starts, ends = tagged.classes, pooling.phrases.places, pooling.phrases.ends
    if classes is None:
        return np.ones(len(pooling.phrases))
    noun = classes[C.NOUN] + classes[C.NAME]
    clausal = classes[C.FINITE_VERB] + classes[C.PRONOUN]
    documents = tagged.tokens.documents
    sums = documents.running_sums(np.log(np.maximum(1 - np.array([noun, clausal]), _FLOOR)))
    shifts = documents.owners.take(starts)
    no_noun, no_clause = np.exp(sums.take(ends + shifts + 1, 1) - sums.take(starts + shifts, 1))
    nominal = noun + classes[C.ADJECTIVE]
    modifier = nominal + classes[C.PARTICIPLE]
    fits_start, fits_end = (modifier, noun) if tagged.head == "last" else (nominal, modifier)
    edges = np.where(ends > starts, fits_start.take(starts) * fits_end.take(ends), 1)
    return pooling.mean((1 - no_noun) * no_clause * edges)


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
    phrases = pooling.phrases
    in_name = np.concatenate((tagged.in_name, (False,)))
    cuts_name = in_name.take(phrases.places) | in_name[1:].take(phrases.ends)
    specific, greeting, date = phrases.any_word(
        np.array((tagged.content & ~tagged.is_generic, tagged.is_greeting, tagged.is_date))
    )
    yield "grammar.cuts_name", pooling.mean(cuts_name * 1.0)
    yield "grammar.label", tagged.is_label.take(phrases.lasts)
    yield "filler.generic", ~specific
    yield ("filler.first", "filler.last"), tagged.is_generic.take(pooling.edges)
    yield "filler.greeting", greeting
    yield "filler.date", date
    if tagged.classes is None:
        yield _CLASS_NAMES, np.array(UNKNOWN)
    else:
        yield _CLASS_NAMES, _by_class(pooling, tagged.classes, noun_phrase)


def _grouped(classes: Floats) -> Floats:
    """A row for each group, and a last column of zeros for what lies beyond punctuation."""
    padded = np.zeros((len(C) + 1, classes.shape[1] + 1))
    padded[:-1, :-1] = classes
    first, second, third = padded.take(_MEMBERS, 0)
    return np.asarray(first + second + third)


def _by_class(pooling: Pooling, classes: Floats, noun_phrase: Floats) -> Floats:
    """A row for each of _CLASS_NAMES."""
    phrases, groups, mean_at = pooling.phrases, _grouped(classes), pooling.occurrences.mean_at
    edges = mean_at(groups[: len(_AT_EDGES)], np.array((phrases.places, phrases.ends)))
    around = mean_at(groups, pooling.neighbours)
    not_before, not_after = 1 - groups[_NOMINAL].take(pooling.neighbours)
    whole = pooling.mean(not_before * not_after)
    both = noun_phrase * whole
    rows = (
        *edges.swapaxes(0, 1),
        *around.swapaxes(0, 1),
        (whole, noun_phrase, both, both * phrases.counts),
        pooling.total(classes.take(list(_COUNTED.values()), 0)),
    )
    return np.concatenate(rows, dtype=np.float32)
