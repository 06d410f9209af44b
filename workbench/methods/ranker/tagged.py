"""A text tagged for the ranker: word classes, names, filler, and where phrases may begin and end.

The papers' methods take every stop word for one. Here WHO, the A of vitamin A and the E of E. coli
are words like any other, and a name may end with its number.
"""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Array, Bools, Floats, Hashes, Ints, Segments, following, preceding
from workbench.language import unspaced_function_words
from workbench.methods.ranker.spellings import Sources, fill_in
from workbench.text.tokens import SEPARATOR, Tokens
from workbench.text.word_classes import WordClass as C
from workbench.text.words import Break

_LINE_END = re.compile(r"\n")
_FULL_LINE = 0.6  # of the longest: a shorter line was not wrapped
_WIDEST_WRAPPED = 100  # characters
_VERSION = re.compile(r"\d{1,5}(?:\.\d{1,2}){0,2}")
_INNER_CAPITAL = re.compile("[a-z][A-Z]")  # iPhone
_HAN = re.compile("[\u4e00-\u9fff]+")
_SURELY_NAME = np.eye(len(C))[:, [C.NAME]]
_LONGEST_NAME = 5  # words. A longer run of capitals is a title


@dataclass(eq=False)
class TaggedText:
    """Tokens and their tags. Each array has an entry, or a column, for each token."""

    tokens: Tokens
    records: Array  # of its spellings
    alike: Ints  # the first token of the same group, with a row for each kind of group
    words: Hashes  # equal for the forms of one word
    classes: Floats | None  # the probability of each WordClass, if the language has them
    filler: tuple[Bools, Bools, Bools]  # a greeting; a generic word or a date; a date
    head: str  # "last" where modifiers precede their noun, as in German; "first" as in French
    content: Bools
    may_begin: Bools
    may_end: Bools
    is_label: Bools  # the 11 of Apollo 11, or the A of vitamin A
    in_name: Bools  # whether it belongs to the same name as the word before

    @classmethod
    def of(cls, tokens: Tokens, sources: Sources, head: str) -> Self:
        tokens, classes = _with_line_ends(tokens), None
        records = sources.records(tokens.vocabulary)
        is_letter, is_greeting, is_generic, is_date = fill_in(tokens, records)
        if sources.classes:
            classes = sources.classes.probabilities(tokens, records["vector"].take(tokens.types, 0))
        content = at_edge = ~(tokens.is_stop | tokens.is_number)
        if not tokens.tokenizer.spaced:
            content, at_edge = _unspaced_words(tokens)
        is_initial = np.zeros(len(tokens), np.bool_)
        for token in (is_letter[:-1] & tokens.is_joined[1:]).nonzero()[0].tolist():
            is_initial[token] = tokens.text.startswith(".", tokens.ends[token])
        is_label = (is_letter | tokens.is_number) & tokens.is_joined
        if np.count_nonzero(is_label):
            is_label &= preceding(content & ~is_generic) & ~is_initial
            is_label &= _numbers_of_names(tokens, classes) | _letters(tokens, is_letter, classes)
        named = _acronyms(tokens, is_letter, classes) | is_initial | is_label
        if (is_any_named := np.count_nonzero(named)) and classes is not None:
            classes[:, named] = _SURELY_NAME
        in_name = _in_name(tokens, classes, is_initial, is_label)
        noun = content * 1.0 if classes is None else classes[C.NOUN] + classes[C.NAME]
        edges = at_edge, at_edge
        if is_any_named:
            promoted = tokens.is_stop & named
            tokens, records = _as_content(tokens, promoted, records, sources)
            content, at_edge = content | promoted | is_label, at_edge | promoted
            edges = at_edge & ~is_label, (at_edge | is_label) & ~is_initial
        alike = tokens.documents.first_alike(records["groups"].T.take(tokens.types, 1))
        words = sources.inflections.hashes(tokens, alike[-1], noun)
        filler = is_greeting, is_generic, is_date
        tags = classes, filler, head, content, *edges, is_label, in_name
        return cls(tokens, records, alike, words, *tags)


def _with_line_ends(tokens: Tokens) -> Tokens:
    """The tokens, with a break between a short line and a capital, as after a heading."""
    if tokens.text.count("\n") == 2 * tokens.text.count("\n\n"):  # all end a paragraph
        return tokens
    ends = [found.end() for found in _LINE_END.finditer(tokens.text)]
    edges = np.sort(np.concatenate((ends, tokens.text_starts)))
    lines = Segments(edges.searchsorted(tokens.text_starts))
    widths = edges[1:] - edges[:-1]
    widths[lines.bounds[1:] - 1] -= len(SEPARATOR)
    longest = lines.spread(lines.reduce(np.maximum, widths))
    is_short = (widths < _FULL_LINE * longest) | (widths > _WIDEST_WRAPPED)
    firsts = tokens.starts.searchsorted(edges[1:][is_short])
    firsts = firsts[firsts < len(tokens)]
    firsts = firsts[tokens.is_joined[firsts] & tokens.is_capitalised[firsts]]
    if not len(firsts):
        return tokens
    breaks = tokens.breaks.copy()
    breaks[firsts] = Break.SENTENCE
    return replace(tokens, breaks=breaks)


def _unspaced_words(tokens: Tokens) -> tuple[Bools, Bools]:
    """The content words, and the words that a phrase may begin or end with.

    In Chinese characters, the commonest words are also parts of longer terms.
    """
    is_function = _matches(tokens, unspaced_function_words())
    is_han = _matches(tokens, _HAN)
    content = ~(tokens.is_stop | tokens.is_number | is_function)
    return content, content | is_han & ~is_function


def _matches(tokens: Tokens, pattern: re.Pattern[str]) -> Bools:
    return np.fromiter(map(bool, map(pattern.fullmatch, tokens.forms)), np.bool_)[tokens.types]


def _numbers_of_names(tokens: Tokens, classes: Floats | None) -> Bools:
    """Numbers that follow a name, or follow the same capitalised word more than once."""
    flags = np.zeros(len(tokens), np.bool_)
    numbers = (tokens.is_number & tokens.is_joined).nonzero()[0]
    if not len(numbers):
        return flags
    spellings, owners = tokens.vocabulary.spellings, tokens.documents.owners
    found = np.array((numbers, owners[numbers], tokens.types[numbers - 1], tokens.types[numbers]))
    after_word: dict[tuple[int, str, int], list[int]] = {}
    for token, document, before, number in found.T.tolist():
        if spellings[before] != spellings[before].lower() and _VERSION.fullmatch(spellings[number]):
            after_word.setdefault((document, spellings[before], number), []).append(token)
    for (_, spelling, _), places in after_word.items():
        word = places[0] - 1
        if classes is None:
            is_name = tokens.breaks[word] == Break.NONE
        else:
            is_name = classes[C.NAME, word] > 0.5
        flags[places] = is_name or len(places) > 1 or _INNER_CAPITAL.search(spelling) is not None
    return flags


def _letters(tokens: Tokens, is_letter: Bools, classes: Floats | None) -> Bools:
    """Capital letters that are neither a pronoun, like I, nor an article in a title."""
    if not np.count_nonzero(is_letter):
        return is_letter
    flags = is_letter & ~(tokens.is_stop & following(tokens.is_capitalised & tokens.is_joined))
    return flags if classes is None else flags & (classes[C.PRONOUN] < 0.5)


def _acronyms(tokens: Tokens, is_letter: Bools, classes: Floats | None) -> Bools:
    """Stop words in capitals that are neither part of a heading nor stressed, like NOT."""
    upper = tokens.is_upper & ~is_letter
    if not np.count_nonzero(flags := upper & tokens.is_stop):
        return flags
    joined = tokens.is_joined
    flags &= ~(tokens.is_elided | (preceding(upper) & joined) | following(upper & joined))
    alike = tokens.documents.first_alike(tokens.types)
    is_repeated = np.bincount(alike, flags).take(alike) > 1
    if classes is None:
        return np.asarray(flags & is_repeated)
    is_nominal = classes[[C.NOUN, C.NAME, C.PRONOUN]].sum(0) > 0.5
    after_article = preceding(classes[C.DETERMINER] > 0.5) & joined
    is_particle = classes[[C.ADVERB, C.CONJUNCTION, C.OTHER]].sum(0) > 0.5
    return np.asarray(flags & (is_nominal | after_article | (is_repeated & ~is_particle)))


def _in_name(tokens: Tokens, classes: Floats | None, is_initial: Bools, is_label: Bools) -> Bools:
    joined = tokens.is_joined
    is_part = tokens.is_capitalised & ~tokens.is_stop
    is_part &= ~tokens.opens_sentence if classes is None else classes[C.NAME] > 0.5
    if not np.count_nonzero(is_part := is_part | is_initial):
        return is_label
    flags = is_part & preceding(is_part) & joined
    names = (~flags).cumsum()
    flags &= np.bincount(names)[names] <= _LONGEST_NAME
    return np.asarray(flags | is_label | preceding(is_initial))


def _as_content(
    tokens: Tokens, promoted: Bools, records: Array, sources: Sources
) -> tuple[Tokens, Array]:
    """The tokens, where promoted stop words have keys in capitals, which no stop list has."""
    if not promoted.any():
        return tokens, records
    old, new = np.unique(tokens.types[promoted], return_inverse=True)
    types, added = tokens.types.copy(), tokens.vocabulary.select(old.tolist())
    types[promoted] = len(tokens.keys) + new
    added.forms = added.keys = list(map(str.upper, added.forms))
    records = np.concatenate((records, sources._replace(is_promoted=True).records(added)))
    vocabulary = tokens.vocabulary.extended(added)
    tokens = replace(tokens, vocabulary=vocabulary, types=types, first_types=tokens.types)
    fill_in(tokens, records)
    return tokens, records
