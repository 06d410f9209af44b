"""The ranker's features. A name is `family.detail`, and --explain adds up each family.

Values are shares, ranks or relative to the document's highest, so that one model can serve texts
of any length, in any language and with any reference.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints, following, lazy, ngram_table, offsets
from workbench.methods.ranker.spellings import CONTEXTS, UNKNOWN, reference_stats
from workbench.methods.ranker.words import TaggedText, WordFeatures
from workbench.reference.counts import MAX_WORDS, Reference
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.word_classes import WordClass as C
from workbench.text.words import Break


@dataclass(slots=True, eq=False)
class LogRank:
    """Stands for the `log_ranks` of these values, plus a term. All are then ranked at once."""

    values: Floats | Ints
    plus: Floats | None = None


# A name with a value for each phrase, or several names with a row each.
Column: TypeAlias = tuple[str | tuple[str, ...], Floats | Ints | Bools | LogRank]
Columns: TypeAlias = Iterator[Column]

OPENING_WORDS = 250  # about an abstract or a lead section
# Monotone constraints on the score, which help the model generalise to new kinds of text.
INCREASING = {
    *("count.times", "count.share", "count.of_highest", "position.in_opening", "title.inside"),
    *("spread.range", "spread.parts", "nesting.times_free", "word_counts.lowest_family"),
    *("boundaries.opens", "boundaries.closes", "boundaries.whole", "boundaries.times_whole"),
    *("tfidf.of_highest", "tfidf.sum", "tfidf.lowest_tfidf", "centrality.sum"),
}
DECREASING = {
    *("count.rank", "count.rank_by_words", "boundaries.rank_whole", "centrality.sum_rank"),
    *("position.first_word", "position.first", "position.early", "title.sentence"),
    *("tfidf.rank", "tfidf.rank_early", "tfidf.sum_rank"),
}
_TITLE_WORDS = 30
_PARTS = 10
# By code point. The last entry stands for all higher ones.
_IS_QUOTE = np.bincount([ord(mark) for mark in "\"'«»“”„‘’「」"], minlength=ord("」") + 2) > 0
_OPENING, _CLOSING, _COMMA = (np.array(ord(mark), np.uint32) for mark in "(),")
_EDGES, _SIDES = ("first", "last"), ("previous", "next")
_EDGE_FEATURES = {
    "reference": ("frequency", "commoner", "burstiness", "stem_frequency"),
    "shape": (
        *CONTEXTS,
        *("opens", "closes", "inflection", "ending_opens", "ending_closes", "ending_after_article"),
    ),
    "length": ("letters",),
    "capitals": ("capital",),
    "word_counts": ("count",),
}
_NEIGHBOUR_FEATURES = ("frequency", "count", "capital", *CONTEXTS)
_BEYOND_PUNCTUATION = np.full((len(_NEIGHBOUR_FEATURES), 1), UNKNOWN)
_WORD_FEATURES = {
    "count": "word_counts",
    "family": "word_counts",
    "family_gain": "word_counts",
    "tfidf": "tfidf",
    "centrality": "centrality",
    "frequency": "reference",
    "first": "position",
}
_AT_EDGES = tuple(name for names in _EDGE_FEATURES.values() for name in names)
_EDGE_NAMES = tuple(
    f"{family}.{edge}_{name}"
    for family, names in _EDGE_FEATURES.items()
    for name in names
    for edge in _EDGES
)
_NEIGHBOUR_NAMES = tuple(
    f"neighbours.{side}_{name}" for name in _NEIGHBOUR_FEATURES for side in _SIDES
)
_EXTREME_NAMES = tuple(
    f"{family}.{end}_{name}"
    for name, family in _WORD_FEATURES.items()
    for end in ("lowest", "highest")
)
_BOUNDARIES = ("opens", "closes", "whole", "after_mark", "before_mark", "opens_sentence")
_PUNCTUATION = ("quoted", "in_brackets", "before_bracket", "in_list")
_BOUNDARY_NAMES = tuple(f"boundaries.{name}" for name in _BOUNDARIES)
_PUNCTUATION_NAMES = tuple(f"boundaries.{name}" for name in _PUNCTUATION)
_SUMMED = ("letters", "acronym", "hyphen", "symbols", "is_function", "tfidf", "centrality")

# Groups of word classes.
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
_EDGE_GROUPS = ("noun", "name", "adjective", "participle", "verb")
_NOMINAL = list(_GROUPS).index("nominal")
_COUNTED = np.array((C.NOUN, C.PREPOSITION, C.DETERMINER, C.CONJUNCTION))
_COUNTED_NAMES = tuple(f"grammar.{C(counted).name.lower()}s" for counted in _COUNTED.tolist())
_EDGE_GROUP_NAMES = tuple(f"grammar.{edge}_{name}" for edge in _EDGES for name in _EDGE_GROUPS)
_AROUND_NAMES = tuple(f"grammar.{side}_{name}" for side in _SIDES for name in _GROUPS)
_WHOLE = ("whole", "noun_phrase", "whole_noun_phrase", "times_whole")
_WHOLE_NAMES = tuple(f"grammar.{name}" for name in _WHOLE)

_FEWEST_TO_SET_APART = 1000  # phrases. For fewer, the calls cost more than they save


class Occurrences:
    """Means over occurrences. Phrase i has `counts[i]` occurrences, from `starts[i]` on."""

    def __init__(self, starts: Ints, counts: Ints) -> None:
        self.starts, self.counts = starts, counts.astype(np.float64)  # spares each division a cast

    def mean(self, by_occurrence: Floats) -> Floats:
        """For each phrase, the mean over its occurrences."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(by_occurrence)
        rows, places, repeated = self._repeated
        means = by_occurrence.take(self.starts, -1)
        means[..., rows] = repeated._means(by_occurrence.take(places, -1))
        return means

    def mean_at(self, table: Floats, columns: Ints) -> Floats:
        """As `mean`, exact to 32 bits, where each occurrence's values are a column of the table."""
        if len(self.counts) < _FEWEST_TO_SET_APART:
            return self._means(table.take(columns, -1))
        rows, places, repeated = self._repeated
        means = table.astype(np.float32, copy=False).take(columns.take(self.starts, -1), -1)
        means[..., rows] = repeated._means(table.take(columns.take(places, -1), -1))
        return means

    def _means(self, by_occurrence: Floats) -> Floats:
        return np.asarray(np.add.reduceat(by_occurrence, self.starts, -1) / self.counts)

    @lazy
    def _repeated(self) -> tuple[Ints, Ints, "Occurrences"]:
        """The repeated phrases, and the places of their occurrences. The others need no mean."""
        is_repeated, counts = self.counts > 1, self.counts.astype(np.int64)
        places, starts = is_repeated.repeat(counts).nonzero()[0], offsets(counts[is_repeated])[:-1]
        return is_repeated.nonzero()[0], places, Occurrences(starts, counts[is_repeated])


class Pooling(Occurrences):
    """Sums and means over the phrases' tokens. A matrix has a row for each feature."""

    def __init__(self, phrases: Phrases) -> None:
        super().__init__(phrases.bounds[:-1], phrases.counts)
        self.phrases = phrases

    def total(self, by_token: Floats) -> Floats:
        """The sum over each phrase's words."""
        phrases, sums = self.phrases, self.phrases.tokens.documents.running_sums(by_token)
        starts = phrases.firsts + phrases.documents.owners
        return np.asarray(sums.take(starts + phrases.lengths, -1) - sums.take(starts, -1))


def columns(pooling: Pooling, words: WordFeatures, reference: Reference) -> Columns:
    """Each feature's name, and its value for each phrase."""
    phrases = pooling.phrases
    sizes = phrases.documents.spread(phrases.tokens.documents.sizes.astype(np.float64))
    totals = pooling.total(words.matrix(_SUMMED))
    return chain(
        _counts(pooling, sizes),
        _positions(phrases, sizes),
        _spelling(pooling, words, totals[:-2]),
        _boundaries(pooling, words),
        _nesting(pooling, words),
        _in_reference(pooling, reference),
        _word_features(pooling, words, totals[-2:]),
    )


def log_ranks(phrases: Phrases, rows: Floats) -> Floats:
    """The logarithm of the rank among the document's candidates, 0 for the highest value."""
    return np.log(phrases.documents.ranks(rows))


def as_matrix(phrases: Phrases, named: Columns) -> tuple[tuple[str, ...], Floats]:
    """The features' names, and a matrix with a row for each."""
    if not len(phrases):
        return (), np.zeros((0, 0), np.float32)
    labels, values = zip(*named, strict=True)
    names, rows = _layout(labels)
    matrix = np.empty((len(names), len(phrases)), np.float32)
    to_rank = [column.values for column in values if type(column) is LogRank]
    ranks = iter(log_ranks(phrases, np.array(to_rank)))
    for row, column in zip(rows, values, strict=True):
        if type(column) is LogRank:
            column = next(ranks) if column.plus is None else next(ranks) + column.plus
        matrix[row] = column
    return names, matrix


@cache
def _layout(labels: tuple[str | tuple[str, ...], ...]) -> tuple[tuple[str, ...], list[int | slice]]:
    """All names, and the row or rows of each label."""
    names = [(label,) if isinstance(label, str) else label for label in labels]
    spans = pairwise(accumulate(map(len, names), initial=0))
    return sum(names, ()), [slice(start, end) if end > start + 1 else start for start, end in spans]


def _counts(pooling: Pooling, sizes: Floats) -> Columns:
    phrases, counts = pooling.phrases, pooling.counts
    yield "count.document_words", sizes
    yield "count.times", counts
    yield "count.share", counts / (sizes + OPENING_WORDS)
    yield "count.of_highest", phrases.documents.of_highest(counts)
    yield "count.rank", LogRank(counts)
    yield "count.rank_by_words", LogRank((counts - 0.9) * phrases.lengths)


def _positions(phrases: Phrases, sizes: Floats) -> Columns:
    tokens, documents, group_starts = phrases.tokens, phrases.tokens.documents, phrases.bounds[:-1]
    places = tokens.positions[phrases.places].astype(np.float64)
    firsts, lasts = places[group_starts], places[phrases.bounds[1:] - 1]
    sentences = np.add.accumulate(tokens.opens_sentence, dtype=np.int64)
    parts = 1 << tokens.positions * _PARTS // documents.spread(documents.sizes)
    yield "position.first_word", firsts
    yield "position.first", firsts / sizes
    yield "position.last", lasts / sizes
    yield "position.in_opening", np.add.reduceat(places < OPENING_WORDS, group_starts)
    yield "spread.range", (lasts - firsts) / sizes
    parts_with_phrase = np.bitwise_or.reduceat(parts[phrases.places], group_starts)
    yield "spread.parts", np.bitwise_count(parts_with_phrase)
    yield "position.second_word", places[group_starts + (phrases.counts > 1)]
    yield "position.early", LogRank(np.add.reduceat(np.reciprocal(places + 10), group_starts))
    before = phrases.documents.spread(sentences.take(documents.bounds[:-1], mode="clip")) - 1
    yield "title.sentence", sentences[phrases.firsts] - before
    yield "title.inside", firsts < phrases.documents.spread(_title_lengths(tokens))


def _title_lengths(tokens: Tokens) -> Floats:
    """Each title's length in words: that of the first paragraph, if short and others follow."""
    breaks = tokens.breaks.tobytes()
    lengths = [
        breaks.find(Break.PARAGRAPH, start + 1, min(start + _TITLE_WORDS + 1, end)) - start
        for start, end in tokens.documents.pairs
    ]
    return np.array(lengths, np.float64)  # below 0 without a title


def _spelling(pooling: Pooling, words: WordFeatures, totals: Floats) -> Columns:
    phrases, features, tokens = pooling.phrases, words.features, pooling.phrases.tokens
    letters, acronyms, hyphens, symbols, stops = totals
    # In German, or in a list of names, a capital is weaker evidence.
    base_rate = phrases.documents.spread(words.content_means(features["capital"]))
    capitals = pooling.mean(words.capital[phrases.ends].astype(np.float64))
    yield "length.words", phrases.lengths
    yield "length.characters", tokens.ends[phrases.lasts] - tokens.starts[phrases.firsts]
    yield "length.letters", letters
    yield "length.hyphens", hyphens
    yield "shape.symbols", symbols
    yield "shape.stop_words", stops
    yield "capitals.acronyms", acronyms / phrases.lengths
    yield "capitals.unusual", capitals * (1 - base_rate)
    inner = np.minimum(phrases.firsts + 1, phrases.lasts)
    yield "shape.second_frequency", np.where(stops, features["frequency"][inner], UNKNOWN)


def _boundaries(pooling: Pooling, words: WordFeatures) -> Columns:
    phrases, tokens = pooling.phrases, pooling.phrases.tokens
    opens, closes = words.opens[phrases.places], words.closes[phrases.ends]
    at_mark, opens_sentence = phrases.neighbours < 0, tokens.opens_sentence[phrases.places]
    flags = (opens, closes, opens & closes, at_mark[0], at_mark[1], opens_sentence)
    shares = pooling.mean(np.array((*flags, *_punctuation(phrases))).astype(np.float64))
    yield _BOUNDARY_NAMES, shares[: len(flags)]
    whole = np.rint(shares[2] * pooling.counts)
    yield "boundaries.times_whole", whole
    yield "boundaries.rank_whole", LogRank(whole)
    yield _PUNCTUATION_NAMES, shares[len(flags) :]


def _punctuation(phrases: Phrases) -> tuple[Bools | Ints, ...]:
    """For each of _PUNCTUATION_NAMES, each occurrence's value."""
    tokens = phrases.tokens
    # With two spaces in front, text[start] is the second character before a word.
    text = np.frombuffer(f"  {tokens.text}  ".encode("utf-32-le", "surrogatepass"), "<u4")
    starts, ends = tokens.starts[phrases.places], tokens.ends[phrases.ends]
    left, right = text[1:][starts], text[2:][ends]
    return (
        _IS_QUOTE.take(left, mode="clip") & _IS_QUOTE.take(right, mode="clip"),
        (left == _OPENING) & (right == _CLOSING),
        text[3:][ends] == _OPENING,
        (text[starts] == _COMMA).view(np.uint8) + (right == _COMMA),
    )


def _nesting(pooling: Pooling, words: WordFeatures) -> Columns:
    """Each phrase's count relative to those of longer candidates that hold it, and of its parts."""
    phrases, size, counts = pooling.phrases, len(pooling.phrases.tokens), pooling.counts
    # Row n: the count of the commonest candidate of over n words that starts, or ends, at a token.
    longer = np.zeros((phrases.longest + 1, 2 * size), np.int32)
    row_starts = 2 * size * (phrases.lengths - 1)
    shifts = row_starts.repeat(phrases.counts)
    cells = np.array((shifts + phrases.places, shifts + size + phrases.ends))
    longer.ravel()[cells] = phrases.counts.repeat(phrases.counts)
    for above, row in pairwise(longer[-2::-1]):
        np.maximum(above, row, out=row)
    right_and_left = np.maximum.reduceat(longer[1:].take(cells), phrases.bounds[:-1], 1)
    in_longer = np.maximum(right_and_left - 1, 0) / counts
    yield ("nesting.longer_right", "nesting.longer_left"), in_longer
    yield "nesting.times_free", counts - np.maximum(right_and_left[0], right_and_left[1])
    shorter = cells.take(phrases.bounds[:-1], 1) - np.minimum(row_starts, 2 * size)
    yield ("nesting.of_beginning", "nesting.of_end"), counts / longer.take(shorter)
    of_words = words.features["raw_count"][phrases.words]
    yield "nesting.of_rarest_word", counts / np.minimum.reduce(of_words)
    yield "nesting.of_commonest_word", counts / np.maximum.reduce(of_words)


def _in_reference(pooling: Pooling, reference: Reference) -> Columns:
    phrases = pooling.phrases
    lengths = np.minimum(phrases.lengths, MAX_WORDS)
    table = ngram_table(phrases.tokens.key_hashes, MAX_WORDS)
    _, frequency, idf, _ = reference_stats(reference, table[lengths - 1, phrases.firsts], lengths)
    tfidf = pooling.counts * idf
    yield "reference.frequency", frequency
    yield "tfidf.of_highest", phrases.documents.of_highest(tfidf)
    yield "tfidf.rank", LogRank(tfidf)
    first_positions = phrases.tokens.positions[phrases.firsts]
    yield "tfidf.rank_early", LogRank(tfidf / np.log(first_positions + 5.0))
    # By Zipf's law, 1 / frequency stands in for the reference rank, whatever the corpus's size.
    yield "likey.log_ratio", LogRank(pooling.counts, plus=frequency)


def _word_features(pooling: Pooling, words: WordFeatures, sums: Floats) -> Columns:
    phrases, size = pooling.phrases, len(pooling.phrases)
    at_edges = words.matrix(_AT_EDGES, np.float32).take(phrases.edges, 1)
    yield _EDGE_NAMES, at_edges.reshape(-1, size)
    padded = np.concatenate((words.matrix(_NEIGHBOUR_FEATURES), _BEYOND_PUNCTUATION), 1)
    around = pooling.mean_at(padded, phrases.neighbours)
    yield _NEIGHBOUR_NAMES, around.reshape(-1, size)
    inside = words.matrix(_WORD_FEATURES, np.float32).take(phrases.words, 1)
    extremes = np.minimum.reduce(inside, 1), np.maximum.reduce(inside, 1)
    yield _EXTREME_NAMES, np.concatenate(extremes, 1).reshape(-1, size)
    shares, rounded = phrases.documents.of_highest(sums), sums.round(9)
    yield "tfidf.sum", shares[0]
    yield "tfidf.sum_rank", LogRank(rounded[0])
    yield "centrality.sum", shares[1]
    yield "centrality.sum_rank", LogRank(rounded[1])


def grammar_columns(pooling: Pooling, tagged: TaggedText, noun_phrase: Floats) -> Columns:
    """Whether each phrase is a whole noun phrase or name, or is filler."""
    phrases, in_name = pooling.phrases, tagged.in_name
    cuts_name = in_name[phrases.places] | following(in_name)[phrases.ends]
    is_greeting, is_generic, is_date = tagged.filler
    has_any = phrases.any_word(np.array((tagged.content & ~is_generic, is_greeting, is_date)))
    yield "grammar.cuts_name", pooling.mean(cuts_name.astype(np.float64))
    yield "grammar.label", tagged.is_label[phrases.lasts]
    yield "filler.generic", ~has_any[0]
    yield ("filler.first", "filler.last"), is_generic[phrases.edges]
    yield ("filler.greeting", "filler.date"), has_any[1:]
    if (classes := tagged.classes) is None:
        names = (*_EDGE_GROUP_NAMES, *_AROUND_NAMES, *_WHOLE_NAMES, *_COUNTED_NAMES)
        yield names, np.array(UNKNOWN)
        return
    # A last column of zeros stands for what lies beyond punctuation.
    padded = np.zeros((len(C) + 1, classes.shape[1] + 1))
    padded[:-1, :-1] = classes
    groups, mean_at = np.add.reduce(padded.take(_MEMBERS, 0)), pooling.mean_at
    edges = mean_at(groups[: len(_EDGE_GROUPS)], np.array((phrases.places, phrases.ends)))
    yield _EDGE_GROUP_NAMES, edges.swapaxes(0, 1).reshape(len(_EDGE_GROUP_NAMES), -1)
    around = mean_at(groups, phrases.neighbours)
    yield _AROUND_NAMES, around.swapaxes(0, 1).reshape(len(_AROUND_NAMES), -1)
    not_nominal = (1 - groups[_NOMINAL])[phrases.neighbours]
    whole = pooling.mean(not_nominal[0] * not_nominal[1])
    both = noun_phrase * whole
    yield from zip(_WHOLE_NAMES, (whole, noun_phrase, both, both * pooling.counts), strict=True)
    yield _COUNTED_NAMES, pooling.total(classes.take(_COUNTED, 0))
