"""The ranker's features. A name is `family.detail`, and --explain adds up each family.

Figures are shares, ranks or relative to the document's best, so that one model can serve texts
of any length, in any language and with any reference.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.methods.ranker.layout import Layout
from workbench.methods.ranker.usage import HABITS, UNKNOWN, commonness
from workbench.methods.ranker.words import Words
from workbench.reference.counts import MAX_WORDS, Reference
from workbench.text.hashing import extend_hashes
from workbench.text.phrases import Phrases
from workbench.text.tokenizer import Tokens
from workbench.text.words import Break

Columns: TypeAlias = Iterator[tuple[str, Floats | Ints | Bools]]

OPENING = 250  # words: about an abstract or a lead section
# A score may only rise, or only fall, with these, which helps on texts of a new kind.
RISING = {
    *("count.times", "count.share", "count.of_highest", "position.in_opening", "title.inside"),
    *("spread.range", "spread.parts", "nesting.times_free", "word_counts.lowest_family"),
    *("boundaries.opens", "boundaries.closes", "boundaries.whole", "boundaries.times_whole"),
    *("tfidf.of_highest", "tfidf.sum", "tfidf.lowest_tfidf", "centrality.sum"),
}
FALLING = {
    *("count.rank", "count.rank_by_words", "boundaries.rank_whole", "centrality.sum_rank"),
    *("position.first_word", "position.first", "position.early", "title.sentence"),
    *("tfidf.rank", "tfidf.rank_early", "tfidf.sum_rank"),
}
_TITLE_WORDS = 30
_PARTS = 10
_QUOTES = np.array([ord(mark) for mark in "\"'«»“”„‘’「」"])
_EDGE_FIGURES = {
    "reference": ("frequency", "commoner", "burstiness", "stem_frequency"),
    "shape": (
        *HABITS,
        *("opens", "closes", "inflection", "ending_opens", "ending_closes", "ending_after_article"),
    ),
    "length": ("letters",),
    "capitals": ("capital",),
    "word_counts": ("count",),
}
_NEIGHBOUR_FIGURES = ("frequency", "count", "capital", *HABITS)
_WORD_FIGURES = {
    "count": "word_counts",
    "family": "word_counts",
    "family_gain": "word_counts",
    "tfidf": "tfidf",
    "centrality": "centrality",
    "frequency": "reference",
    "first": "position",
}


def columns(phrases: Phrases, words: Words, reference: Reference) -> Columns:
    layout = Layout(phrases)
    yield from _counts(phrases, words)
    yield from _positions(layout)
    yield from _spelling(layout, words)
    yield from _boundaries(layout, words)
    yield from _punctuation(layout)
    yield from _nesting(layout, words)
    yield from _against_reference(layout, reference)
    yield from _of_words(layout, words)


def standing(values: Floats | Ints) -> Floats:
    """The logarithm of the rank among the document's candidates, 0 for the highest value."""
    return np.log(len(values) + 1 - np.sort(values).searchsorted(values, "right"))


def _counts(phrases: Phrases, words: Words) -> Columns:
    counts = phrases.counts
    yield "count.document_words", np.full(len(phrases), len(phrases.tokens))
    yield "count.times", counts
    yield "count.share", counts / (len(phrases.tokens) + OPENING)
    yield "count.of_highest", counts / counts.max()
    yield "count.rank", standing(counts)
    yield "count.rank_by_words", standing((counts - 0.9) * phrases.lengths)


def _positions(layout: Layout) -> Columns:
    phrases = layout.phrases
    tokens, firsts, places = phrases.tokens, phrases.firsts, phrases.places
    lasts = places[phrases.bounds[1:] - 1]
    sentences = (tokens.breaks >= Break.SENTENCE).cumsum()
    parts = np.bitwise_or.reduceat(1 << places * _PARTS // len(tokens), phrases.bounds[:-1])
    yield "position.first_word", firsts
    yield "position.first", firsts / len(tokens)
    yield "position.last", lasts / len(tokens)
    yield "position.in_opening", np.add.reduceat(places < OPENING, phrases.bounds[:-1])
    yield "spread.range", (lasts - firsts) / len(tokens)
    yield "spread.parts", np.bitwise_count(parts)
    yield "position.second_word", places[phrases.bounds[:-1] + (phrases.counts > 1)]
    yield "position.early", standing(np.add.reduceat(1 / (places + 10), phrases.bounds[:-1]))
    yield "title.sentence", sentences[firsts]
    yield "title.inside", firsts < _title_length(tokens)


def _title_length(tokens: Tokens) -> int:
    """The title is the first paragraph, if that is short and others follow."""
    paragraphs = (tokens.breaks[1 : _TITLE_WORDS + 1] == Break.PARAGRAPH).nonzero()[0]
    return int(paragraphs[0]) + 1 if len(paragraphs) else 0


def _spelling(layout: Layout, words: Words) -> Columns:
    phrases, figures = layout.phrases, words.figures
    flags = [figures[name] for name in ("letters", "acronym", "hyphen", "symbols")]
    letters, acronyms, hyphens, symbols, stops = layout.total(np.array([*flags, ~words.content]))
    # In German, or in a list of names, a capital says less.
    usual = figures["capital"][words.content].sum() / max(words.content.sum(), 1)
    yield "length.words", phrases.lengths
    yield (
        "length.characters",
        phrases.tokens.ends[layout.lasts] - phrases.tokens.starts[phrases.firsts],
    )
    yield "length.letters", letters
    yield "length.hyphens", hyphens
    yield "shape.symbols", symbols
    yield "shape.stop_words", stops
    yield "capitals.acronyms", acronyms / phrases.lengths
    yield "capitals.unusual", layout.mean(words.capital[layout.ends] * 1.0) * (1 - usual)
    inner = np.minimum(phrases.firsts + 1, layout.lasts)
    yield "shape.second_frequency", np.where(stops, figures["frequency"][inner], UNKNOWN)


def _boundaries(layout: Layout, words: Words) -> Columns:
    phrases = layout.phrases
    opens, closes = words.opens[phrases.places], words.closes[layout.ends]
    before, after = phrases.tokens.breaks[phrases.places], phrases.tokens.room[layout.ends] == 1
    flags = [opens, closes, opens & closes, before > Break.NONE, after, before >= Break.SENTENCE]
    shares = layout.mean(np.array(flags, np.float64))
    names = ("opens", "closes", "whole", "after_mark", "before_mark", "opens_sentence")
    yield from zip((f"boundaries.{name}" for name in names), shares, strict=True)
    whole = np.rint(shares[2] * phrases.counts)
    yield "boundaries.times_whole", whole
    yield "boundaries.rank_whole", standing(whole)


def _punctuation(layout: Layout) -> Columns:
    tokens = layout.phrases.tokens
    text = np.frombuffer(f"{tokens.text}  ".encode("utf-32-le", "surrogatepass"), "<u4")
    left, right = text[tokens.starts - 1], text[tokens.ends]
    starts, ends = layout.phrases.places, layout.ends
    flags = {
        "quoted": (left[:, None] == _QUOTES).any(1)[starts]
        & (right[:, None] == _QUOTES).any(1)[ends],
        "in_brackets": (left == ord("("))[starts] & (right == ord(")"))[ends],
        "before_bracket": (text[tokens.ends + 1] == ord("("))[ends],
        "in_list": (text[tokens.starts - 2] == ord(","))[starts] * 1 + (right == ord(","))[ends],
    }
    shares = layout.mean(np.array(list(flags.values()), np.float64))
    yield from zip((f"boundaries.{name}" for name in flags), shares, strict=True)


def _nesting(layout: Layout, words: Words) -> Columns:
    """How much of a phrase's count belongs to a longer candidate, and of its words' to it."""
    phrases = layout.phrases
    places, counts, heads = phrases.places, phrases.counts, phrases.bounds[:-1]
    lengths, longest = phrases.lengths.repeat(counts), int(phrases.lengths.max())
    # Row n: the count of the commonest candidate of over n words that starts, or ends, at a token.
    longer = np.zeros((2, longest + 1, len(phrases.tokens)), np.int32)
    longer[0, lengths - 1, places] = longer[1, lengths - 1, layout.ends] = counts.repeat(counts)
    for length in reversed(range(longest)):
        np.maximum(longer[:, length], longer[:, length + 1], out=longer[:, length])
    right = np.maximum.reduceat(longer[0, lengths, places], heads)
    left = np.maximum.reduceat(longer[1, lengths, layout.ends], heads)
    yield "nesting.longer_right", (right - 1).clip(0) / counts
    yield "nesting.longer_left", (left - 1).clip(0) / counts
    yield "nesting.times_free", counts - np.maximum(left, right)
    shorter = np.maximum(phrases.lengths - 2, 0)
    yield "nesting.of_beginning", counts / longer[0, shorter, phrases.firsts]
    yield "nesting.of_end", counts / longer[1, shorter, layout.lasts]
    of_words = counts / words.figures["raw_count"][layout.words]
    yield "nesting.of_rarest_word", of_words.max(0)
    yield "nesting.of_commonest_word", of_words.min(0)


def _against_reference(layout: Layout, reference: Reference) -> Columns:
    phrases = layout.phrases
    keys, lengths = phrases.tokens.key_hashes, np.minimum(phrases.lengths, MAX_WORDS)
    hashes = keys[phrases.firsts]
    for extra in range(1, MAX_WORDS):
        going = (lengths > extra).nonzero()[0]
        hashes[going] = extend_hashes(hashes[going], keys[phrases.firsts[going] + extra])
    common = commonness(reference, hashes, lengths)
    tfidf = phrases.counts * common.idf
    yield "reference.frequency", common.frequency
    yield "tfidf.of_highest", tfidf / (tfidf.max() or 1)
    yield "tfidf.rank", standing(tfidf)
    yield "tfidf.rank_early", standing(tfidf / np.log(phrases.firsts + 5))
    # By Zipf's law a reference rank goes as 1 / frequency, which unlike it is free of the size.
    yield "likey.log_ratio", standing(phrases.counts) + common.frequency


def _of_words(layout: Layout, words: Words) -> Columns:
    phrases, figures = layout.phrases, words.figures
    for family, names in _EDGE_FIGURES.items():
        for name in names:
            yield f"{family}.first_{name}", figures[name][phrases.firsts]
            yield f"{family}.last_{name}", figures[name][layout.lasts]
    matrix = np.array([figures[name] for name in _NEIGHBOUR_FIGURES], np.float64)
    around = layout.before(matrix, UNKNOWN), layout.after(matrix, UNKNOWN)
    for name, before, after in zip(_NEIGHBOUR_FIGURES, *around, strict=True):
        yield f"neighbours.previous_{name}", before
        yield f"neighbours.next_{name}", after
    inside = np.array([figures[name] for name in _WORD_FIGURES]).take(layout.words, 1)
    extremes = zip(_WORD_FIGURES.items(), inside.min(1), inside.max(1), strict=True)
    for (name, family), lowest, highest in extremes:
        yield f"{family}.lowest_{name}", lowest
        yield f"{family}.highest_{name}", highest
    sums = layout.total(np.array([figures["tfidf"], figures["centrality"]]))
    for family, values in zip(("tfidf", "centrality"), sums, strict=True):
        yield f"{family}.sum", values / (values.max() or 1)
        yield f"{family}.sum_rank", standing(values.round(9))
