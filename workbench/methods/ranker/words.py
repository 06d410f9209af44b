"""A text's words for the ranker: their classes, names, filler, and features.

The papers' methods take every stop word for one. Here WHO, the A of vitamin A and the E of E. coli
are words like any other, and a name may end with its number.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from workbench.arrays import Array, Bools, Floats, Hashes, Ints, Segments, following, preceding
from workbench.language import unspaced_function_words
from workbench.methods.centrality import centrality
from workbench.methods.ranker.spellings import FIGURES, Sources, fill_in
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
_WINDOW, _ROUNDS = 6, 4  # of the centrality
_COUNT_BITS = 40
_BY_ENDING = ("ending_opens", "ending_closes", "ending_after_article")


@dataclass(eq=False)
class TaggedText:
    """Tokens and their tags. Each array has an entry, or a column, for each token."""

    tokens: Tokens
    records: Array  # of its spellings
    alike: Ints  # see `first_alike`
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
        alike = first_alike(tokens, records)
        words = sources.inflections.hashes(tokens, alike[-1], noun)
        filler = is_greeting, is_generic, is_date
        tags = classes, filler, head, content, *edges, is_label, in_name
        return cls(tokens, records, alike, words, *tags)


def first_alike(tokens: Tokens, records: Array) -> Ints:
    """Each token's first with the same stem, family, ending and kin, in a row each."""
    return tokens.documents.first_alike(records["groups"].T.take(tokens.types, 1))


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


class WordFeatures:
    """The features of a text's words. Each array has an entry for each token."""

    def __init__(self, tokens: Tokens, records: Array, alike: Ints, content: Bools) -> None:
        """The arguments are as in `TaggedText`."""
        self.tokens, self.content, self.capital = tokens, content, tokens.is_capitalised
        # Whether no content word is joined to it on the left, and on the right.
        self.opens, self.closes = ~tokens.is_joined, np.ones(len(tokens), np.bool_)
        self.closes[:-1] = self.opens[1:] | ~content[1:]
        self.opens[1:] |= ~content[:-1]
        documents, self._weights = tokens.documents, content.astype(np.float64)
        self._content_words = np.maximum(documents.sums(self._weights), 1)
        self.features = dict(zip(FIGURES, records["figures"].T.take(tokens.types, 1), strict=True))
        self.features["letters"] /= documents.spread(documents.means(self.features["letters"]))
        self.features |= self._in_text(alike[0], alike[1]) | self._by_ending(alike[2])

    def matrix(self, names: Iterable[str], kind: DTypeLike = np.float64) -> Floats:
        return np.array([self.features[name] for name in names], kind)

    def content_means(self, values: Floats) -> Floats:
        """For each document, the mean over its content words."""
        return np.asarray(self.tokens.documents.sums(values * self._weights) / self._content_words)

    def _in_text(self, stems: Ints, families: Ints) -> dict[str, Floats]:
        tokens, content, capital = self.tokens, self._weights, self.capital
        mid_sentence = ~tokens.opens_sentence

        def by_stem(values: Floats | Bools) -> Array:
            return np.bincount(stems, values)[stems]

        counts = np.bincount(stems).astype(np.float64)[stems]
        family, one_more = np.bincount(families, content)[families], counts + 1
        tfidf = counts * (by_stem(self.features["idf"]) / (counts + 1e-9)) * content
        central = centrality(stems, self.content, _WINDOW, _ROUNDS, documents=tokens.documents)
        shares = np.array((counts * content, family, tfidf, central * content))
        shares = tokens.documents.of_highest(shares)
        return {
            **dict(zip(("count", "family", "tfidf", "centrality"), shares, strict=True)),
            "raw_count": counts,
            "is_function": 1 - content,
            "family_gain": family / counts,
            "first": tokens.positions[stems].astype(np.float64),
            "opens": (by_stem(self.opens) + 0.5) / one_more,
            "closes": (by_stem(self.closes) + 0.5) / one_more,
            "capital": (by_stem(capital & mid_sentence) + 0.1)
            / (by_stem(mid_sentence | ~capital) + 0.2),
            "commoner": self._commoner(),
        }

    def _commoner(self) -> Floats:
        """The share of the document's content words that are rarer in the reference."""
        documents, keys = self.tokens.documents, self.features["in_reference"].astype(np.int64)
        keys |= (lowest := documents.owners << _COUNT_BITS)
        ordered = np.sort(keys[self.content])
        rarer = ordered.searchsorted(keys) - ordered.searchsorted(lowest)
        return np.asarray(rarer / documents.spread(self._content_words))

    def _by_ending(self, endings: Ints) -> dict[str, Floats]:
        """Features averaged over words with the same ending, which tend to share a word class."""
        tokens, endings = self.tokens, endings + endings + self.content
        like_article = np.minimum(np.maximum(1 - 4 * self.features["before_stop"], 0), 1)
        flags = np.zeros((3, len(tokens)))
        flags[0], flags[1] = self.opens, self.closes
        flags[2, 1:] = like_article[:-1] * (tokens.is_stop[:-1] & tokens.is_joined[1:])
        flags -= tokens.documents.spread(self.content_means(flags))
        # Smoothed with two pseudo-counts of the document's mean.
        sizes = np.bincount(endings) + 2.0
        means = [(np.bincount(endings, row) / sizes)[endings] for row in flags]
        return dict(zip(_BY_ENDING, means, strict=True))
