"""The ranker's features. A name is `family.detail`, and --explain adds up each family.

Values are shares, ranks or relative to the document's highest, so that one model can serve texts
of any length, in any language and with any reference.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints, ngram_table
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.words import CONTEXTS, UNKNOWN, WordFeatures, reference_stats
from workbench.reference.counts import MAX_WORDS, Reference
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.words import Break


@dataclass(frozen=True, eq=False)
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
    for edge in ("first", "last")
)
_NEIGHBOUR_NAMES = tuple(
    f"neighbours.{side}_{name}" for name in _NEIGHBOUR_FEATURES for side in ("previous", "next")
)
_EXTREME_NAMES = tuple(
    f"{family}.{end}_{name}"
    for name, family in _WORD_FEATURES.items()
    for end in ("lowest", "highest")
)
_BOUNDARY_NAMES = tuple(
    f"boundaries.{name}"
    for name in ("opens", "closes", "whole", "after_mark", "before_mark", "opens_sentence")
)
_PUNCTUATION_NAMES = tuple(
    f"boundaries.{name}" for name in ("quoted", "in_brackets", "before_bracket", "in_list")
)


def columns(pooling: Pooling, words: WordFeatures, reference: Reference) -> Columns:
    """Each feature's name, and its value for each phrase."""
    phrases = pooling.phrases
    sizes = phrases.documents.spread(phrases.tokens.documents.sizes)
    yield from _counts(phrases, sizes)
    yield from _positions(phrases, sizes)
    yield from _spelling(pooling, words)
    yield from _boundaries(pooling, words)
    yield from _punctuation(pooling)
    yield from _nesting(pooling, words)
    yield from _in_reference(phrases, reference)
    yield from _word_features(pooling, words)


def log_ranks(phrases: Phrases, rows: Floats) -> Floats:
    """The logarithm of the rank among the document's candidates, 0 for the highest value."""
    return np.log(phrases.documents.ranks(rows))


def as_matrix(phrases: Phrases, named: Columns) -> tuple[tuple[str, ...], Floats]:
    """The features' names, and a matrix with a row for each."""
    if not len(phrases):
        return (), np.zeros((0, 0), np.float32)
    names: list[str] = []
    rows = []
    for name, values in named:
        start = len(names)
        names += (name,) if isinstance(name, str) else name
        rows.append((start if isinstance(name, str) else slice(start, len(names)), values))
    matrix = np.empty((len(names), len(phrases)), np.float32)
    to_rank = [column.values for _, column in rows if isinstance(column, LogRank)]
    ranks = iter(log_ranks(phrases, np.array(to_rank, np.float64)))
    for row, values in rows:
        if not isinstance(values, LogRank):
            matrix[row] = values
        else:
            matrix[row] = next(ranks) if values.plus is None else next(ranks) + values.plus
    return tuple(names), matrix


def _counts(phrases: Phrases, sizes: Ints) -> Columns:
    counts = phrases.counts
    yield "count.document_words", sizes
    yield "count.times", counts
    yield "count.share", counts / (sizes + OPENING_WORDS)
    yield "count.of_highest", phrases.documents.of_highest(counts)
    yield "count.rank", LogRank(counts)
    yield "count.rank_by_words", LogRank((counts - 0.9) * phrases.lengths)


def _positions(phrases: Phrases, sizes: Ints) -> Columns:
    tokens, documents, group_starts = phrases.tokens, phrases.tokens.documents, phrases.bounds[:-1]
    places = tokens.positions.take(phrases.places)
    firsts, lasts = places.take(group_starts), places.take(phrases.bounds[1:] - 1)
    sentences = (tokens.breaks >= Break.SENTENCE).cumsum()
    parts = 1 << tokens.positions * _PARTS // documents.spread(documents.sizes)
    yield "position.first_word", firsts
    yield "position.first", firsts / sizes
    yield "position.last", lasts / sizes
    yield "position.in_opening", np.add.reduceat(places < OPENING_WORDS, group_starts)
    yield "spread.range", (lasts - firsts) / sizes
    parts_with_phrase = np.bitwise_or.reduceat(parts.take(phrases.places), group_starts)
    yield "spread.parts", np.bitwise_count(parts_with_phrase)
    yield "position.second_word", places.take(group_starts + (phrases.counts > 1))
    yield "position.early", LogRank(np.add.reduceat(1 / (places + 10), group_starts))
    opening_sentences = sentences.take(phrases.firsts - firsts)
    yield "title.sentence", sentences.take(phrases.firsts) - opening_sentences + 1
    yield "title.inside", firsts < phrases.documents.spread(_title_lengths(tokens))


def _title_lengths(tokens: Tokens) -> Ints:
    """Each title's length in words: that of the first paragraph, if short and others follow."""
    documents = tokens.documents
    paragraphs = np.concatenate(((tokens.breaks == Break.PARAGRAPH).nonzero()[0], (len(tokens),)))
    seconds = paragraphs.take(paragraphs.searchsorted(documents.bounds[:-1], "right"), mode="clip")
    lengths = seconds - documents.bounds[:-1]
    return np.asarray(lengths * ((lengths <= _TITLE_WORDS) & (lengths < documents.sizes)))


def _spelling(pooling: Pooling, words: WordFeatures) -> Columns:
    phrases, features, tokens = pooling.phrases, words.features, pooling.phrases.tokens
    flags = [features[name] for name in ("letters", "acronym", "hyphen", "symbols")]
    letters, acronyms, hyphens, symbols, stops = pooling.total(np.array([*flags, ~words.content]))
    # In German, or in a list of names, a capital is weaker evidence.
    base_rate = phrases.documents.spread(words.content_means(features["capital"]))
    yield "length.words", phrases.lengths
    yield "length.characters", tokens.ends.take(phrases.lasts) - tokens.starts.take(phrases.firsts)
    yield "length.letters", letters
    yield "length.hyphens", hyphens
    yield "shape.symbols", symbols
    yield "shape.stop_words", stops
    yield "capitals.acronyms", acronyms / phrases.lengths
    yield "capitals.unusual", pooling.mean(words.capital.take(phrases.ends) * 1.0) * (1 - base_rate)
    inner = np.minimum(phrases.firsts + 1, phrases.lasts)
    yield "shape.second_frequency", np.where(stops, features["frequency"].take(inner), UNKNOWN)


def _boundaries(pooling: Pooling, words: WordFeatures) -> Columns:
    phrases = pooling.phrases
    opens, closes = words.opens.take(phrases.places), words.closes.take(phrases.ends)
    opens_sentence = phrases.tokens.breaks.take(phrases.places) >= Break.SENTENCE
    flags = [opens, closes, opens & closes, *(pooling.neighbours < 0), opens_sentence]
    shares = pooling.mean(np.array(flags, np.float64))
    yield _BOUNDARY_NAMES, shares
    whole = np.rint(shares[2] * phrases.counts)
    yield "boundaries.times_whole", whole
    yield "boundaries.rank_whole", LogRank(whole)


def _punctuation(pooling: Pooling) -> Columns:
    phrases, tokens = pooling.phrases, pooling.phrases.tokens
    text = np.frombuffer(f"{tokens.text}  ".encode("utf-32-le", "surrogatepass"), "<u4")
    starts, ends = tokens.starts.take(phrases.places), tokens.ends.take(phrases.ends)
    left, right = text.take(starts - 1), text.take(ends)
    flags = (
        _IS_QUOTE.take(left, mode="clip") & _IS_QUOTE.take(right, mode="clip"),
        (left == ord("(")) & (right == ord(")")),
        text.take(ends + 1) == ord("("),
        (text.take(starts - 2) == ord(",")) * 1.0 + (right == ord(",")),
    )
    yield _PUNCTUATION_NAMES, pooling.mean(np.array(flags, np.float64))


def _nesting(pooling: Pooling, words: WordFeatures) -> Columns:
    """Each phrase's count relative to those of longer candidates that hold it, and of its parts."""
    phrases, size = pooling.phrases, len(pooling.phrases.tokens)
    counts, longest = phrases.counts, int(phrases.lengths.max())
    # Row n: the count of the commonest candidate of over n words that starts, or ends, at a token.
    longer = np.zeros((longest + 1, 2 * size), np.int32)
    sides = np.array(((0,), (size,)))
    edges = np.array((phrases.places, phrases.ends))
    cells = edges + sides + 2 * size * phrases.lengths.repeat(counts)
    longer.ravel()[cells - 2 * size] = counts.repeat(counts)
    for length in reversed(range(longest)):
        np.maximum(longer[length], longer[length + 1], out=longer[length])
    right_and_left = np.maximum.reduceat(longer.take(cells), phrases.bounds[:-1], 1)
    in_longer = np.maximum(right_and_left - 1, 0) / counts
    yield ("nesting.longer_right", "nesting.longer_left"), in_longer
    yield "nesting.times_free", counts - np.maximum(*right_and_left)
    shorter = pooling.edges + sides + 2 * size * np.maximum(phrases.lengths - 2, 0)
    yield ("nesting.of_beginning", "nesting.of_end"), counts / longer.take(shorter)
    of_words = words.features["raw_count"].take(pooling.words)
    yield "nesting.of_rarest_word", counts / of_words.min(0)
    yield "nesting.of_commonest_word", counts / of_words.max(0)


def _in_reference(phrases: Phrases, reference: Reference) -> Columns:
    keys, lengths = phrases.tokens.key_hashes, np.minimum(phrases.lengths, MAX_WORDS)
    hashes = ngram_table(keys, MAX_WORDS).take(phrases.firsts + (lengths - 1) * len(keys))
    stats = reference_stats(reference, hashes, lengths)
    tfidf = phrases.counts * stats.idf
    yield "reference.frequency", stats.frequency
    yield "tfidf.of_highest", phrases.documents.of_highest(tfidf)
    yield "tfidf.rank", LogRank(tfidf)
    first_positions = phrases.tokens.positions.take(phrases.firsts)
    yield "tfidf.rank_early", LogRank(tfidf / np.log(first_positions + 5))
    # By Zipf's law, 1 / frequency stands in for the reference rank, whatever the corpus's size.
    yield "likey.log_ratio", LogRank(phrases.counts, plus=stats.frequency)


def _word_features(pooling: Pooling, words: WordFeatures) -> Columns:
    size = len(pooling.phrases)

    def matrix(names: Iterable[str], kind: type[np.floating[Any]]) -> Floats:
        return np.array([words.features[name] for name in names], kind)

    yield _EDGE_NAMES, matrix(_AT_EDGES, np.float32).take(pooling.edges, 1).reshape(-1, size)
    around = pooling.around(matrix(_NEIGHBOUR_FEATURES, np.float64), UNKNOWN)
    yield _NEIGHBOUR_NAMES, around.reshape(-1, size)
    inside = matrix(_WORD_FEATURES, np.float32).take(pooling.words, 1)
    yield _EXTREME_NAMES, np.concatenate((inside.min(1), inside.max(1)), 1).reshape(-1, size)
    sums = pooling.total(matrix(("tfidf", "centrality"), np.float64))
    shares, rounded = pooling.phrases.documents.of_highest(sums), sums.round(9)
    for row, family in enumerate(("tfidf", "centrality")):
        yield f"{family}.sum", shares[row]
        yield f"{family}.sum_rank", LogRank(rounded[row])
