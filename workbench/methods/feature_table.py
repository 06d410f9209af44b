"""The way from scores to keyphrases in order: for a table of candidates, or another tool's list."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from math import isnan

import numpy as np

from workbench.arrays import Floats, Hashes, Ints, collector_paused, hash_strings, offsets, ranges
from workbench.methods.base import BatchRanking, Keyphrase, Ranking
from workbench.methods.document import Document, Need
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens
from workbench.text.words import Break

_MORE_AT_ONCE = 50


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


def best_first(phrases: Phrases, scores: Floats) -> Ints:
    """The rows by document, then by score. Ties: higher count, then longer, then earlier."""
    keys = (phrases.firsts, -phrases.lengths, -phrases.counts, -scores)
    return np.lexsort((*keys, phrases.documents.owners) if phrases.tokens.batch else keys)


@collector_paused()
def keyphrases(
    phrases: Phrases,
    rows: Ints,
    scores: Sequence[float],
    features: Sequence[Mapping[str, float | None]] | None,
) -> list[Keyphrase]:
    texts, spans = phrases.written(rows)
    # Filling the slots column by column takes a third of the time of the frozen class's __init__.
    made = list(map(object.__new__, repeat(Keyphrase, len(texts))))
    columns = (texts, scores, spans, features or repeat(None), repeat(None))
    for name, values in zip(Keyphrase.__slots__, columns, strict=True):
        deque(map(getattr(Keyphrase, name).__set__, made, values), maxlen=0)
    return made


def located_keyphrases(
    scored: Iterable[tuple[str, float]], document: Document
) -> Iterator[Keyphrase]:
    """Another tool's phrases, with their spans. The text is tokenized when the first is read."""
    tokens = document.tokens(Need.NOTHING)
    words = form_hashes(tokens)
    yield from (Keyphrase(phrase, score, _spans(phrase, tokens, words)) for phrase, score in scored)


def _spans(phrase: str, tokens: Tokens, words: Hashes) -> tuple[tuple[int, int], ...]:
    """Where the phrase stands, whatever the case and the spacing. Empty if the text lacks it."""
    wanted = tokens.tokenizer.tokenize(phrase)
    if not 0 < len(wanted) <= len(tokens):
        return ()
    own = form_hashes(wanted)
    places = np.flatnonzero(words[: len(tokens) - len(own) + 1] == own[0])
    for step in range(1, len(own)):
        joined = tokens.breaks[places + step] == Break.NONE
        alike = joined == (wanted.breaks[step] == Break.NONE)
        places = places[alike & (words[places + step] == own[step])]
    return tokens.spans(places, places + len(own) - 1)


def form_hashes(tokens: Tokens) -> Hashes:
    return hash_strings(tokens.forms)[tokens.types]
