"""The ranker's features. A name is `family.detail`, and --explain adds up each family.

Values are shares, ranks or relative to the document's highest, so that one model can serve texts
of any length, in any language and with any reference.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.methods.ranker.pooling import Pooling
from workbench.methods.ranker.usage import CONTEXTS, UNKNOWN, reference_stats
from workbench.methods.ranker.words import Words
from workbench.reference.counts import MAX_WORDS, Reference
from workbench.text.hashing import extend_hashes
from workbench.text.phrases import Phrases
from workbench.text.tokenizer import Tokens
from workbench.text.words import Break

Column: TypeAlias = tuple[str, Floats | Ints | Bools]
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
_QUOTES = np.array([ord(mark) for mark in "\"'«»“”„‘’「」"])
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


def columns(pooling: Pooling, words: Words, reference: Reference) -> Columns:
    """Each feature's name, and its value for each phrase."""
    phrases = pooling.phrases
    yield from _counts(phrases, words)
    yield from _positions(pooling)
    yield from _spelling(pooling, words)
    yield from _boundaries(pooling, words)
    yield from _punctuation(pooling)
    yield from _nesting(pooling, words)
    yield from _in_reference(pooling, reference)
    yield from _word_features(pooling, words)


def log_rank(values: Floats | Ints) -> Floats:
    """The logarithm of the rank among the document's candidates, 0 for the highest value."""
    return np.log(len(values) + 1 - np.sort(values).searchsorted(values, "right"))


def _counts(phrases: Phrases, words: Words) -> Columns:
    counts = phrases.counts
    yield "count.document_words", np.full(len(phrases), len(phrases.tokens))
    yield "count.times", counts
    yield "count.share", counts / (len(phrases.tokens) + OPENING_WORDS)
    yield "count.of_highest", counts / counts.max()
    yield "count.rank", log_rank(counts)
    yield "count.rank_by_words", log_rank((counts - 0.9) * phrases.lengths)


def _positions(pooling: Pooling) -> Columns:
    phrases = pooling.phrases
    tokens, firsts, places = phrases.tokens, phrases.firsts, phrases.places
    lasts = places[phrases.bounds[1:] - 1]
    sentences = (tokens.breaks >= Break.SENTENCE).cumsum()
    parts = np.bitwise_or.reduceat(1 << places * _PARTS // len(tokens), phrases.bounds[:-1])
    yield "position.first_word", firsts
    yield "position.first", firsts / len(tokens)
    yield "position.last", lasts / len(tokens)
    yield "position.in_opening", np.add.reduceat(places < OPENING_WORDS, phrases.bounds[:-1])
    yield "spread.range", (lasts - firsts) / len(tokens)
    yield "spread.parts", np.bitwise_count(parts)
    yield "position.second_word", places[phrases.bounds[:-1] + (phrases.counts > 1)]
    yield "position.early", log_rank(np.add.reduceat(1 / (places + 10), phrases.bounds[:-1]))
    yield "title.sentence", sentences[firsts]
    yield "title.inside", firsts < _title_length(tokens)


def _title_length(tokens: Tokens) -> int:
    """The title's length in words: that of the first paragraph, if short and others follow."""
    paragraphs = (tokens.breaks[1 : _TITLE_WORDS + 1] == Break.PARAGRAPH).nonzero()[0]
    return int(paragraphs[0]) + 1 if len(paragraphs) else 0


def _spelling(pooling: Pooling, words: Words) -> Columns:
    phrases, features = pooling.phrases, words.features
    flags = [features[name] for name in ("letters", "acronym", "hyphen", "symbols")]
    letters, acronyms, hyphens, symbols, stops = pooling.total(np.array([*flags, ~words.content]))
    # In German, or in a list of names, a capital is weaker evidence.
    base_rate = features["capital"][words.content].sum() / max(words.content.sum(), 1)
    yield "length.words", phrases.lengths
    yield (
        "length.characters",
        phrases.tokens.ends[pooling.lasts] - phrases.tokens.starts[phrases.firsts],
    )
    yield "length.letters", letters
    yield "length.hyphens", hyphens
    yield "shape.symbols", symbols
    yield "shape.stop_words", stops
    yield "capitals.acronyms", acronyms / phrases.lengths
    yield "capitals.unusual", pooling.mean(words.capital[pooling.ends] * 1.0) * (1 - base_rate)
    inner = np.minimum(phrases.firsts + 1, pooling.lasts)
    yield "shape.second_frequency", np.where(stops, features["frequency"][inner], UNKNOWN)


def _boundaries(pooling: Pooling, words: Words) -> Columns:
    phrases = pooling.phrases
    opens, closes = words.opens[phrases.places], words.closes[pooling.ends]
    before, after = phrases.tokens.breaks[phrases.places], phrases.tokens.room[pooling.ends] == 1
    flags = [opens, closes, opens & closes, before > Break.NONE, after, before >= Break.SENTENCE]
    shares = pooling.mean(np.array(flags, np.float64))
    names = ("opens", "closes", "whole", "after_mark", "before_mark", "opens_sentence")
    yield from zip((f"boundaries.{name}" for name in names), shares, strict=True)
    whole = np.rint(shares[2] * phrases.counts)
    yield "boundaries.times_whole", whole
    yield "boundaries.rank_whole", log_rank(whole)


def _punctuation(pooling: Pooling) -> Columns:
    tokens = pooling.phrases.tokens
    text = np.frombuffer(f"{tokens.text}  ".encode("utf-32-le", "surrogatepass"), "<u4")
    left, right = text[tokens.starts - 1], text[tokens.ends]
    starts, ends = pooling.phrases.places, pooling.ends
    flags = {
        "quoted": (left[:, None] == _QUOTES).any(1)[starts]
        & (right[:, None] == _QUOTES).any(1)[ends],
        "in_brackets": (left == ord("("))[starts] & (right == ord(")"))[ends],
        "before_bracket": (text[tokens.ends + 1] == ord("("))[ends],
        "in_list": (text[tokens.starts - 2] == ord(","))[starts] * 1 + (right == ord(","))[ends],
    }
    shares = pooling.mean(np.array(list(flags.values()), np.float64))
    yield from zip((f"boundaries.{name}" for name in flags), shares, strict=True)


def _nesting(pooling: Pooling, words: Words) -> Columns:
    """Each phrase's count relative to those of longer candidates that hold it, and of its parts."""
    phrases = pooling.phrases
    places, counts, group_starts = phrases.places, phrases.counts, phrases.bounds[:-1]
    lengths, longest = phrases.lengths.repeat(counts), int(phrases.lengths.max())
    # Row n: the count of the commonest candidate of over n words that starts, or ends, at a token.
    longer = np.zeros((2, longest + 1, len(phrases.tokens)), np.int32)
    longer[0, lengths - 1, places] = longer[1, lengths - 1, pooling.ends] = counts.repeat(counts)
    for length in reversed(range(longest)):
        np.maximum(longer[:, length], longer[:, length + 1], out=longer[:, length])
    right = np.maximum.reduceat(longer[0, lengths, places], group_starts)
    left = np.maximum.reduceat(longer[1, lengths, pooling.ends], group_starts)
    yield "nesting.longer_right", (right - 1).clip(0) / counts
    yield "nesting.longer_left", (left - 1).clip(0) / counts
    yield "nesting.times_free", counts - np.maximum(left, right)
    shorter = np.maximum(phrases.lengths - 2, 0)
    yield "nesting.of_beginning", counts / longer[0, shorter, phrases.firsts]
    yield "nesting.of_end", counts / longer[1, shorter, pooling.lasts]
    of_words = counts / words.features["raw_count"][pooling.words]
    yield "nesting.of_rarest_word", of_words.max(0)
    yield "nesting.of_commonest_word", of_words.min(0)


def _in_reference(pooling: Pooling, reference: Reference) -> Columns:
    phrases = pooling.phrases
    keys, lengths = phrases.tokens.key_hashes, np.minimum(phrases.lengths, MAX_WORDS)
    hashes = keys[phrases.firsts]
    for extra in range(1, MAX_WORDS):
        longer = (lengths > extra).nonzero()[0]
        hashes[longer] = extend_hashes(hashes[longer], keys[phrases.firsts[longer] + extra])
    stats = reference_stats(reference, hashes, lengths)
    tfidf = phrases.counts * stats.idf
    yield "reference.frequency", stats.frequency
    yield "tfidf.of_highest", tfidf / (tfidf.max() or 1)
    yield "tfidf.rank", log_rank(tfidf)
    yield "tfidf.rank_early", log_rank(tfidf / np.log(phrases.firsts + 5))
    # By Zipf's law, 1 / frequency stands in for the reference rank, whatever the corpus's size.
    yield "likey.log_ratio", log_rank(phrases.counts) + stats.frequency


def _word_features(pooling: Pooling, words: Words) -> Columns:
    phrases, features = pooling.phrases, words.features
    for family, names in _EDGE_FEATURES.items():
        for name in names:
            yield f"{family}.first_{name}", features[name][phrases.firsts]
            yield f"{family}.last_{name}", features[name][pooling.lasts]
    matrix = np.array([features[name] for name in _NEIGHBOUR_FEATURES], np.float64)
    around = pooling.before(matrix, UNKNOWN), pooling.after(matrix, UNKNOWN)
    for name, before, after in zip(_NEIGHBOUR_FEATURES, *around, strict=True):
        yield f"neighbours.previous_{name}", before
        yield f"neighbours.next_{name}", after
    inside = np.array([features[name] for name in _WORD_FEATURES]).take(pooling.words, 1)
    extremes = zip(_WORD_FEATURES.items(), inside.min(1), inside.max(1), strict=True)
    for (name, family), lowest, highest in extremes:
        yield f"{family}.lowest_{name}", lowest
        yield f"{family}.highest_{name}", highest
    sums = pooling.total(np.array([features["tfidf"], features["centrality"]]))
    for family, values in zip(("tfidf", "centrality"), sums, strict=True):
        yield f"{family}.sum", values / (values.max() or 1)
        yield f"{family}.sum_rank", log_rank(values.round(9))
