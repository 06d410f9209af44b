"""The words of a language's `filler.toml` in a text, and the phrases that only greet."""

import re
from functools import lru_cache
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, as_bools, following, offsets, preceding
from workbench.language import Filler, Language
from workbench.text.inflections import Inflections
from workbench.text.phrases import Phrases
from workbench.text.tokens import SEPARATOR, Tokens, Vocabulary, WordRules

_NEVER = 9  # so many halvings leave nothing of an occurrence
_HALVES = np.append(0.5 ** np.arange(_NEVER), 0)
# A letter opens with a short line that ends in a comma, and closes with one above a name.
_COMMA_LINE = r"[^\S\n]*+(?:[^\s,]++ ){0,3}[^\s,]++,[^\S\n]*+\n"
_SALUTATION = re.compile(rf"\s*+{_COMMA_LINE}(?!{_COMMA_LINE})")
_SIGN_OFF = re.compile(rf"(?<![,\r])\r?\n{_COMMA_LINE}\s*+(?:[^\s,]++ ?){{1,3}}\s*+\Z")
_ENDS_IN_COMMA = re.compile(r", *\r?\n")
_LONGEST_SIGN_OFF = 120  # characters


class _Lists(NamedTuple):
    greetings: frozenset[str]  # their forms
    courtesies: frozenset[str]
    openers: frozenset[str]  # those of both, but for the courtesies that are stop words
    stems: frozenset[str]  # of the generic words and the dates
    generic: frozenset[str]  # those as words, since "personality" has the stem of "person"
    dates: frozenset[str]


def filler_flags(vocabulary: Vocabulary, filler: Filler, inflections: Inflections) -> list[Bools]:
    """Three rows: whether each spelling is a greeting, a generic word or a date, and a date."""
    lists = _lists(filler, vocabulary.tokenizer, inflections)
    words = [
        inflections.word(key, stem, is_noun=False) if stem in lists.stems else ""
        for key, stem in zip(vocabulary.keys, vocabulary.stems, strict=True)
    ]
    rows = (lists.greetings, vocabulary.forms), (lists.generic, words), (lists.dates, words)
    return [as_bools(map(listed.__contains__, strings)) for listed, strings in rows]


def only_greets(phrases: Phrases, language: Language, inflections: Inflections) -> Bools:
    """Flags the phrases that the text uses only to greet, to thank or to sign off.

    A listed word may still be a topic. It counts as one if it has a capital inside a sentence
    (Madame Bovary), or if it twice opens a name (Hello Kitty) or stands between two words.
    """
    tokens, lists = phrases.tokens, _lists(language.filler, phrases.tokens.tokenizer, inflections)
    in_frame = _frames_of_letters(tokens)
    if lists.openers.isdisjoint(tokens.forms) and not np.count_nonzero(in_frame):
        return np.zeros(len(phrases), np.bool_)
    greeting, courtesy = (
        as_bools(map(listed.__contains__, tokens.forms))[tokens.types]
        for listed in (lists.greetings, lists.courtesies)
    )
    joined, capital = tokens.is_joined, tokens.is_capitalised
    # "Good morning" needs no word of the greetings. "Many colleagues" is no formula.
    opens_formula = courtesy & ~tokens.is_stop & ~joined & following(courtesy & joined)
    if not np.count_nonzero(greeting | opens_formula | in_frame):
        return np.zeros(len(phrases), np.bool_)
    in_run = greeting | courtesy | tokens.is_stop
    runs = (~(in_run & preceding(in_run) & joined)).cumsum()
    has_greeting = np.bincount(runs, greeting | opens_formula).take(runs) > 0
    is_alone = np.bincount(runs, greeting | courtesy).take(runs) == 1
    is_inside = following(joined & capital) | (joined & following(joined))
    # An occurrence counts for 1, and is halved so many times by each of its words.
    as_topic = np.select([joined & capital, is_inside, joined], [0, 1, 2], _NEVER)
    in_formula = has_greeting & (greeting | courtesy)
    halvings = np.where(greeting & is_alone, as_topic, _NEVER * in_formula)
    so_far = offsets(halvings + _NEVER * in_frame)
    weights = _HALVES.take(so_far.take(phrases.ends + 1) - so_far.take(phrases.places), mode="clip")
    return np.asarray(np.add.reduceat(weights, phrases.bounds[:-1]) < 1)


def _frames_of_letters(tokens: Tokens) -> Bools:
    """Flags the tokens of salutations and signatures, which their layout shows in any language."""
    flags, text = np.zeros(len(tokens), np.bool_), tokens.text
    for start, end in pairwise(tokens.text_starts.tolist()) if _ENDS_IN_COMMA.search(text) else ():
        opening = _SALUTATION.match(text, start, end - len(SEPARATOR))
        tail = max(start, end - _LONGEST_SIGN_OFF)
        for found in filter(None, (opening, _SIGN_OFF.search(text, tail, end - len(SEPARATOR)))):
            flags[slice(*tokens.starts.searchsorted(found.span()))] = True
    return flags


@lru_cache(maxsize=32)
def _lists(filler: Filler, tokenizer: WordRules, inflections: Inflections) -> _Lists:
    texts = filler.greetings, filler.courtesies, f"{filler.generic}\n{filler.dates}", filler.dates
    greetings, courtesies, generic, dates = map(tokenizer.tokenize, texts)
    openers = {*greetings.forms, *set(courtesies.forms) - tokenizer.stop_keys}
    words = (map(inflections.word, own.keys, own.stems, repeat(False)) for own in (generic, dates))
    return _Lists(
        *map(frozenset, (greetings.forms, courtesies.forms, openers, generic.stems, *words))
    )
