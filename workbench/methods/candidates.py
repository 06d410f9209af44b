"""The steps that methods share: selecting candidates, and making keyphrases of their scores."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, repeat
from math import isnan
from typing import Literal

import numpy as np

from workbench.arrays import Array, Bools, Floats, Ints, offsets, ranges
from workbench.language import Language
from workbench.methods.base import BatchRanking, Keyphrase, Ranking, tagger_signature
from workbench.methods.document import Document, Need
from workbench.text.phrases import (
    MAX_WORDS,
    Phrases,
    all_ngrams,
    content_ngrams,
    ngram_hashes,
    tagged_runs,
)
from workbench.text.tagging import compile_pattern, tag
from workbench.text.tokens import Tokens, room_before_breaks
from workbench.text.words import Break

Candidates = Literal["ngrams", "pos", "all"]
Runs = Literal["runs", "pos"]

_MORE_AT_ONCE = 50
_SLOT_SETTERS = [getattr(Keyphrase, name).__set__ for name in Keyphrase.__slots__]


def _candidates(tokens: Tokens, kind: Candidates, language: Language) -> Phrases:
    if kind != "pos":
        return content_ngrams(tokens) if kind == "ngrams" else all_ngrams(tokens)
    tagger_signature(language)
    tags = tag(tokens, language.pos.model)
    return tagged_runs(tokens, tags, compile_pattern(language.pos.pattern))


def candidates_of(document: Document, kind: Candidates, needs: Need) -> Phrases:
    tokens, language = document.tokens(needs), document.resources.language
    return document.once(("candidates", kind, tokens), lambda: _candidates(tokens, kind, language))


def content_words(tokens: Tokens) -> Bools:
    return ~(tokens.is_stop | tokens.is_number)


def eligible_words(document: Document, kind: Runs, needs: Need = Need.NOTHING) -> Bools:
    """The content words or, with a tagger, the words of its noun phrases."""
    tokens = document.tokens(needs)
    if kind == "runs":
        return content_words(tokens)
    tagged = candidates_of(document, kind, needs)
    flags = np.zeros(len(tokens), np.bool_)
    flags[ranges(tagged.places, tagged.lengths.repeat(tagged.counts))] = True
    return flags & content_words(tokens)


def run_breaks(tokens: Tokens, eligible: Bools) -> Bools:
    """Where a run of eligible words begins. Any other word is a run by itself."""
    begins = (tokens.breaks > Break.NONE) | ~eligible
    begins[1:] |= ~eligible[:-1]
    return begins


def longest_runs(tokens: Tokens, eligible: Bools, max_words: int = MAX_WORDS) -> Phrases:
    """Each whole run of eligible words. A long one is cut into pieces, from its end."""
    begins = run_breaks(tokens, eligible)
    begins |= room_before_breaks(begins.view(np.uint8)) % max_words == 0
    room = room_before_breaks(begins.view(np.uint8))
    places, lengths, hashes = ngram_hashes(room, tokens.stem_hashes, max_words)
    whole = (begins & eligible)[places] & (lengths == room[places])
    return Phrases.group(tokens, places[whole], lengths[whole], hashes[whole])


def summed(phrases: Phrases, values: Floats) -> Floats:
    """For each phrase, the sum of a value that each token has, over its first occurrence."""
    before = np.append(0, values.cumsum(dtype=np.float64))
    return np.asarray(before[phrases.firsts + phrases.lengths] - before[phrases.firsts])


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A row for each candidate and a column for each name. NaN is a missing value."""

    phrases: Phrases
    names: tuple[str, ...]
    values: Floats

    def features(self, row: int) -> dict[str, float | None]:
        values = self.values[row].tolist()
        return {n: None if isnan(v) else v for n, v in zip(self.names, values, strict=True)}


class ByScore(BatchRanking):
    """The rows of a table in an order that `best_first` has given, perhaps thinned."""

    def __init__(self, table: FeatureTable, scores: Floats, order: Ints, explain: bool) -> None:
        super().__init__(table.phrases)
        self._table, self._scores, self._order, self._explain = table, scores, order, explain
        documents = table.phrases.documents
        self._sizes = np.bincount(documents.owners.take(order), minlength=len(documents))
        self._bounds = offsets(self._sizes)

    def _tops(self, count: int) -> list[list[Keyphrase]]:
        sizes = np.minimum(self._sizes, min(count, len(self._order)))
        made = self._made(self._order.take(ranges(self._bounds[:-1], sizes)))
        return [made[start:end] for start, end in pairwise(offsets(sizes).tolist())]

    def _later(self, document: int, count: int) -> Iterator[Keyphrase]:
        rows = self._order[self._bounds[document] : self._bounds[document + 1]]
        for start in range(count, len(rows), _MORE_AT_ONCE):
            yield from self._made(rows[start : start + _MORE_AT_ONCE])

    def _made(self, rows: Ints) -> list[Keyphrase]:
        features = list(map(self._table.features, rows.tolist())) if self._explain else None
        return keyphrases(self._phrases, rows, self._scores.take(rows).tolist(), features)


def ranking(table: FeatureTable, scores: Floats, explain: bool) -> Ranking:
    """Of a single document."""
    return ByScore(table, scores, best_first(table.phrases, scores), explain).separately()[0]


def ranked_by(phrases: Phrases, scores: Floats, explain: bool, **features: Array) -> Ranking:
    """As `ranking`, with the figures that explain the scores given by name."""
    values = np.array(list(features.values()), np.float64).T
    return ranking(FeatureTable(phrases, tuple(features), values), scores, explain)


def best_first(phrases: Phrases, scores: Floats) -> Ints:
    """The rows by document, then by score. Ties: higher count, then longer, then earlier."""
    keys = (phrases.firsts, -phrases.lengths, -phrases.counts, -scores)
    return np.lexsort((*keys, phrases.documents.owners) if phrases.tokens.batch else keys)


def keyphrases(
    phrases: Phrases,
    rows: Ints,
    scores: Sequence[float],
    features: Sequence[Mapping[str, float | None]] | None,
) -> list[Keyphrase]:
    texts, spans = phrases.written(rows)
    # Filling the slots column by column takes a third of the time of the frozen class's __init__.
    made = list(map(object.__new__, repeat(Keyphrase, len(texts))))
    columns = (texts, scores, spans, features or repeat(None), *[repeat(None)] * 3)
    deque(chain.from_iterable(map(map, _SLOT_SETTERS, repeat(made), columns)), maxlen=0)
    return made


def located_keyphrases(
    scored: Iterable[tuple[str, float]], document: Document
) -> Iterator[Keyphrase]:
    """Another tool's phrases, with their spans. The text is tokenized when the first is read."""
    tokens = document.tokens(Need.NOTHING)
    yield from (Keyphrase(phrase, score, _spans(phrase, tokens)) for phrase, score in scored)


def _spans(phrase: str, tokens: Tokens) -> tuple[tuple[int, int], ...]:
    """Where the phrase stands, whatever the case and the spacing. Empty if the text lacks it."""
    wanted = tokens.tokenizer.tokenize(phrase)
    if not 0 < len(wanted) <= len(tokens):
        return ()
    own, words = wanted.form_hashes, tokens.form_hashes
    places = np.flatnonzero(words[: len(tokens) - len(own) + 1] == own[0])
    for step in range(1, len(own)):
        joined = tokens.breaks[places + step] == Break.NONE
        alike = joined == (wanted.breaks[step] == Break.NONE)
        places = places[alike & (words[places + step] == own[step])]
    return tokens.spans(places, places + len(own) - 1)
