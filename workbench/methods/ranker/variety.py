"""Rerank for diversity, so that near-duplicates don't fill the top of the list."""

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from workbench.arrays import Floats, Ints
from workbench.text.phrases import Phrases
from workbench.text.segments import Segments

_LONG_WORD = 7


class Penalties(NamedTuple):
    overlap: float  # times the share of a phrase's occurrences that overlap a better one
    repeat: float = 0  # times the square of the share that better phrases cover wholly
    most_covered: float = 1  # a phrase is dropped if that share is higher


def diversify(
    phrases: Phrases, scores: Floats, rows: Ints, penalties: Penalties
) -> list[Iterator[tuple[int, float]]]:
    """For each document, its rows with their penalties, best first.

    Ties go to the earlier, then to the longer. A phrase is also dropped if a better one differs
    only in spaces, hyphens, stop words, its last letter or word order.
    """
    tokens, lengths = phrases.tokens, phrases.lengths
    rows = rows.take((phrases.firsts * (lengths.max() + 1) - lengths).take(rows).argsort())
    documents = Segments(phrases.firsts.take(rows).searchsorted(tokens.documents.bounds))
    # Python reads a memoryview several times as fast as an array.
    views = (scores, phrases.bounds, phrases.places, lengths, tokens.types, tokens.is_stop)
    score_of, bounds, places, length_of, types, is_stop = (each.data for each in views)
    covered, keys, stems = bytearray(len(tokens)), tokens.keys, tokens.stems
    losses = -scores.take(rows)

    def chosen(first: int, last: int) -> Iterator[tuple[int, float]]:
        order = rows[first:last].take(losses[first:last].argsort(kind="stable")).tolist()
        penalised: list[tuple[float, int, float]] = []
        seen: set[str] = set()
        fresh = 0
        while fresh < len(order) or penalised:
            if penalised and (fresh == len(order) or penalised[0][0] <= -score_of[order[fresh]]):
                _, place, old_penalty = heappop(penalised)
            else:
                place, old_penalty = fresh, 0.0
                fresh += 1
            row = order[place]
            starts, length = places[bounds[row] : bounds[row + 1]], length_of[row]
            overlapping = within = 0
            for start in starts:
                if taken := covered.count(1, start, start + length):
                    overlapping += 1
                    within += taken == length
            penalty = 0.0
            if overlapping:
                if within > penalties.most_covered * len(starts):
                    continue
                penalty = penalties.overlap * overlapping / len(starts)
                penalty += penalties.repeat * (within / len(starts)) ** 2
                if penalty > old_penalty:
                    heappush(penalised, (penalty - score_of[row], place, penalty))
                    continue
            own = range(starts[0], starts[0] + length)
            words = [types[each] for each in own if not is_stop[each]] or [types[e] for e in own]
            if seen.isdisjoint(variants := _variants(words, keys, stems)):
                seen.update(variants)
                ones = b"\1" * length
                for start in starts:
                    covered[start : start + length] = ones
                yield row, penalty

    return [chosen(*each) for each in documents.pairs]


def _variants(words: list[int], keys: list[str], stems: list[str]) -> list[str]:
    """Normalised forms of a phrase's types. Two phrases that share one are near-duplicates."""
    last, stem = keys[words[-1]], stems[words[-1]]
    if len(words) == 1:
        beginning, in_any_order = "", stem
    else:
        beginning = "".join([keys[each] for each in words[:-1]]).replace("-", "")
        in_any_order = " ".join(sorted([stems[each] for each in words]))
    variants = [in_any_order, beginning + stem.replace("-", "")]
    # A stemmer may cut "Berliini" and "Berliinin" at different places.
    if len(last) >= _LONG_WORD and (whole := last.replace("-", "")).isalpha():
        variants += beginning + whole, beginning + last[:-1].replace("-", "")
    return variants
