"""The words of a language's `filler.toml` in a text, and the phrases that only greet."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.arrays import Bools, HashIndex, following, hash_strings, offsets, preceding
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
    generic_stems: HashIndex  # with those of the dates
    generic: dict[str, list[str]]  # the listed forms, by their stem
    dates: set[str]  # their stems


def filler_flags(tokens: Tokens, language: Language, inflections: Inflections) -> Bools:
    """Three rows: whether each token is a greeting, a generic word or a date, and a date."""
    lists, forms, stems = _lists(language.filler, tokens.tokenizer), tokens.forms, tokens.stems
    flags = np.zeros((3, len(forms)), np.bool_)
    flags[0] = lists.greetings.find(tokens.vocabulary.form_hashes) >= 0
    for word in (
        (lists.generic_stems.find(tokens.vocabulary.stem_hashes) >= 0).nonzero()[0].tolist()
    ):
        form, stem = forms[word], stems[word]
        # "Personality" has the stem of "person".
        if form in lists.generic[stem] or any(
            inflections.base(form, is_noun=False) == inflections.base(listed, is_noun=False)
            for listed in lists.generic[stem]
        ):
            flags[1, word], flags[2, word] = True, stem in lists.dates
    return flags.take(tokens.types, 1)


def only_greets(phrases: Phrases, language: Language) -> Bools:
    """Flags the phrases that the text uses only to greet, to thank or to sign off.

    A listed word may still be a topic. It counts as one if it has a capital inside a sentence
    (Madame Bovary), or if it twice opens a name (Hello Kitty) or stands between two words.
    """
    tokens, lists = phrases.tokens, _lists(language.filler, phrases.tokens.tokenizer)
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
def _lists(filler: Filler, tokenizer: WordRules) -> _Lists:
    greetings, courtesies, generic, dates = map(tokenizer.tokenize, astuple(filler))
    by_stem = defaultdict(list)
    for stem, form in zip(generic.stems + dates.stems, generic.forms + dates.forms, strict=True):
        by_stem[stem].append(form)
    return _Lists(
        _index(greetings.forms),
        _index(courtesies.forms),
        _index(by_stem),
        by_stem,
        set(dates.stems),
    )


def _index(words: Iterable[str]) -> HashIndex:
    return HashIndex(np.unique(hash_strings(words)))
