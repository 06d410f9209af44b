"""Rerank for diversity, so that near-duplicates don't fill the top of the list."""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import chain, compress, islice, repeat, starmap
from typing import NamedTuple, TypeAlias

import numpy as np

from workbench.arrays import Floats, Ints, Segments
from workbench.methods.base import USUAL_TOP, BatchRanking, Keyphrase
from workbench.methods.candidates import keyphrases
from workbench.methods.ranker.table import Table

Chosen: TypeAlias = tuple[int, float]  # a row of the table, and its penalty
Explain: TypeAlias = Callable[[int, float], dict[str, float | None]] | None

DECIMALS = 5  # of a score
_LONG_WORD = 7


class Penalties(NamedTuple):
    overlap: float  # times the share of a phrase's occurrences that overlap a better one
    repeat: float = 0  # times the square of the share that better phrases cover wholly
    most_covered: float = 1  # a phrase is dropped if that share is higher
    title_words: int = 0  # in a text of so few, a phrase is dropped if it adds no content word


class Diversified(BatchRanking):
    """The rankings that `diversify` gives. `explain` maps a row and its penalty to features."""

    def __init__(
        self, table: Table, scores: Floats, rows: Ints, penalties: Penalties, explain: Explain
    ) -> None:
        super().__init__(table.phrases)
        self._table, self._scores, self._explain = table, scores, explain
        self._orders = self._in_order(rows, penalties)

    def _in_order(self, rows: Ints, penalties: Penalties) -> list[Iterator[Chosen]]:
        return diversify(self._table, self._scores, rows, penalties)

    def _tops(self, count: int) -> list[list[Keyphrase]]:
        tops = [list(islice(order, min(count, len(self._phrases)))) for order in self._orders]
        made = iter(self._made(list(chain.from_iterable(tops))))
        return [list(islice(made, len(top))) for top in tops]

    def _later(self, document: int, count: int) -> Iterator[Keyphrase]:
        while chosen := list(islice(self._orders[document], USUAL_TOP)):
            yield from self._made(chosen)

    def _made(self, chosen: list[Chosen]) -> list[Keyphrase]:
        rows, losses = np.array([row for row, _ in chosen], np.int64), [loss for _, loss in chosen]
        scores = list(map(round, (self._scores[rows] - losses).tolist(), repeat(DECIMALS)))
        features = list(starmap(self._explain, chosen)) if self._explain else None
        return keyphrases(self._phrases, rows, scores, features)


def diversify(
    table: Table, scores: Floats, rows: Ints, penalties: Penalties
) -> list[Iterator[Chosen]]:
    """For each document, its rows with their penalties, best first.

    Ties go to the earlier, then to the longer. A phrase is also dropped if a better one differs
    only in spaces, hyphens, stop words, an ending or word order. A known tag is never dropped.
    """
    phrases, inflections, is_tag = table.phrases, table.inflections, table.is_tag.data
    tokens, lengths = phrases.tokens, phrases.lengths
    rows = rows[(phrases.firsts * (phrases.longest + 1) - lengths)[rows].argsort()]
    documents = Segments(phrases.firsts[rows].searchsorted(tokens.documents.bounds))
    # Python reads a memoryview several times as fast as an array.
    views = (scores, phrases.bounds, phrases.places, phrases.firsts, lengths, phrases.counts)
    score_of, bounds, places, first_of, length_of, count_of = [array.data for array in views]
    types, is_content = tokens.types.tolist(), (~tokens.is_stop).tobytes()
    covered, keys, stems = bytearray(len(tokens)), tokens.keys, tokens.stems
    losses, (overlap, repetition, most_covered, title_words) = -scores[rows], penalties
    of_one_word: dict[int, list[str]] = {}

    def differ(one: list[int], other: list[int]) -> bool:
        """Whether two phrases that share a variant still have different words."""
        first, second = (
            sorted(inflections.base(keys[word].replace("-", "")) for word in words)
            for words in (one, other)
        )
        return len(first) == len(second) and first != second

    def chosen(first: int, last: int, is_title: bool) -> Iterator[Chosen]:
        order = rows[first:last][losses[first:last].argsort(kind="stable")].data
        penalised: list[tuple[float, int, float]] = []
        seen: dict[str, list[int]] = {}  # the types of a chosen phrase, by each of its variants
        fresh, size = 0, last - first
        while fresh < size or penalised:
            if penalised and (fresh == size or penalised[0][0] <= -score_of[order[fresh]]):
                _, place, old_penalty = heappop(penalised)
            else:
                place, old_penalty = fresh, 0.0
                fresh += 1
            row = order[place]
            start, length, count = first_of[row], length_of[row], count_of[row]
            starts = (start,) if count == 1 else places[bounds[row] : bounds[row + 1]]
            overlapping = within = 0
            for one in starts:
                if taken := covered[one] if length == 1 else covered.count(1, one, one + length):
                    overlapping += 1
                    within += taken == length
            penalty, end = 0.0, start + length
            if overlapping:
                adds_nothing = is_title and all(compress(covered[start:end], is_content[start:end]))
                if (adds_nothing or within > most_covered * count) and not is_tag[row]:
                    continue
                penalty = overlap * overlapping / count + repetition * (within / count) ** 2
                if penalty > old_penalty:
                    heappush(penalised, (penalty - score_of[row], place, penalty))
                    continue
            words = types[start:end]
            if length > 1:
                if 0 in (own := is_content[start:end]):
                    words = list(compress(words, own)) or words
                variants = _variants(words, keys, stems)
            elif (word := words[0]) in of_one_word:
                variants = of_one_word[word]
            else:
                variants = of_one_word[word] = _variants(words, keys, stems)
            if (
                seen.keys().isdisjoint(variants)
                or is_tag[row]
                or all(map(differ, repeat(words), filter(None, map(seen.get, variants))))
            ):
                for variant in variants:
                    seen[variant] = words
                ones = b"\1" * length
                for one in starts:
                    covered[one : one + length] = ones
                yield row, penalty

    sizes = zip(documents.pairs, tokens.documents.sizes.tolist(), strict=True)
    return [chosen(first, last, words <= title_words) for (first, last), words in sizes]


def _variants(words: list[int], keys: list[str], stems: list[str]) -> list[str]:
    """Normalised forms of a phrase's types. Two phrases that share one may be near-duplicates."""
    last, stem = keys[words[-1]], stems[words[-1]]
    if len(words) == 1:
        beginning, in_any_order = "", stem
    else:
        beginning = "".join([keys[word] for word in words[:-1]]).replace("-", "")
        in_any_order = " ".join(sorted([stems[word] for word in words]))
    variants = [in_any_order, beginning + stem.replace("-", "")]
    # A stemmer may cut "Berliini" and "Berliinin" at different places.
    if len(last) >= _LONG_WORD and (whole := last.replace("-", "")).isalpha():
        variants += beginning + whole, beginning + last[:-1].replace("-", "")
    return variants
