"""The words of a language's `filler.toml` in a text, and the phrases that only greet."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, HashIndex, following, offsets, preceding
from workbench.language import Filler, Language
from workbench.text.inflections import Inflections
from workbench.text.phrases import Phrases
from workbench.text.tokens import SEPARATOR, Tokens, WordRules

_NEVER = 9  # so many halvings leave nothing of an occurrence
_HALVES = np.append(0.5 ** np.arange(_NEVER), 0)
# A letter opens with a short line that ends in a comma, and closes with one above a name.
_COMMA_LINE = r"[^\S\n]*+(?:[^\s,]++ ){0,3}[^\s,]++,[^\S\n]*+\n"
_SALUTATION = re.compile(rf"\s*+{_COMMA_LINE}(?!{_COMMA_LINE})")
_SIGN_OFF = re.compile(rf"(?<![,\r])\r?\n{_COMMA_LINE}\s*+(?:[^\s,]++ ?){{1,3}}\s*+\Z")
_ENDS_IN_COMMA = re.compile(r", *\r?\n")
_LONGEST_SIGN_OFF = 120  # characters


class _Lists(NamedTuple):
    greetings: HashIndex  # of their forms
    courtesies: HashIndex
    stems: HashIndex  # of the generic words and the dates
    generic: HashIndex  # of those as words, since "personality" has the stem of "person"
    dates: HashIndex


def filler_flags(tokens: Tokens, language: Language, inflections: Inflections) -> Bools:
    """Three rows: whether each token is a greeting, a generic word or a date, and a date."""
    lists, vocabulary = _lists(language.filler, tokens.tokenizer, inflections), tokens.vocabulary
    flags = np.zeros((3, len(vocabulary)), np.bool_)
    flags[0] = lists.greetings.find(vocabulary.form_hashes) >= 0
    types = (lists.stems.find(vocabulary.stem_hashes) >= 0).nonzero()[0]
    words = inflections.of_types(tokens, types, is_noun=False)
    flags[1, types], flags[2, types] = lists.generic.find(words) >= 0, lists.dates.find(words) >= 0
    return flags.take(tokens.types, 1)


def only_greets(phrases: Phrases, language: Language, inflections: Inflections) -> Bools:
    """Flags the phrases that the text uses only to greet, to thank or to sign off.

    A listed word may still be a topic. It counts as one if it has a capital inside a sentence
    (Madame Bovary), or if it twice opens a name (Hello Kitty) or stands between two words.
    """
    tokens, lists = phrases.tokens, _lists(language.filler, phrases.tokens.tokenizer, inflections)
    greeting, courtesy = (
        (listed.find(tokens.vocabulary.form_hashes) >= 0).take(tokens.types)
        for listed in (lists.greetings, lists.courtesies)
    )
    joined, capital = tokens.is_joined, tokens.is_capitalised
    # "Good morning" needs no word of the greetings. "Many colleagues" is no formula.
    opens_formula = courtesy & ~tokens.is_stop & ~joined & following(courtesy & joined)
    in_frame = _frames_of_letters(tokens)
    if not (greeting.any() or opens_formula.any() or in_frame.any()):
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
    hashes = (
        greetings.form_hashes,
        courtesies.form_hashes,
        generic.stem_hashes,
        *(inflections.of_types(tokens, tokens.types, is_noun=False) for tokens in (generic, dates)),
    )
    return _Lists(*map(HashIndex, map(np.unique, hashes)))
