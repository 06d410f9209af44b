"""Rerank for diversity, so that near-duplicates don't fill the top of the list."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.text.phrases import Phrases

_LONG_WORD = 7


class Penalties(NamedTuple):
    overlap: float  # times the share of a phrase's occurrences that overlap a better one
    repeat: float = 0  # times the square of the share that better phrases cover wholly
    most_covered: float = 1  # a phrase is dropped if that share is higher


def diversify(
    phrases: Phrases, scores: Floats, rows: Ints, penalties: Penalties
) -> Iterator[tuple[int, float]]:
    """The rows with their penalties, best first. Ties go to the earlier, then to the longer.

    A phrase is also dropped if a better one differs only in spaces, hyphens, stop words, its last
    letter or word order.
    """
    order = rows[np.lexsort((-phrases.lengths[rows], phrases.firsts[rows], -scores[rows]))]
    heap = [(-score, place, 0.0) for place, score in enumerate(scores[order].tolist())]
    covered = bytearray(len(phrases.tokens))
    seen: set[str] = set()
    while heap:
        _, place, old_penalty = heapq.heappop(heap)
        row = int(order[place])
        starts, length = phrases.occurrences(row).tolist(), int(phrases.lengths[row])
        overlapping = sum(1 in covered[start : start + length] for start in starts)
        within = overlapping and sum(0 not in covered[start : start + length] for start in starts)
        if within > penalties.most_covered * len(starts):
            continue
        penalty = penalties.overlap * overlapping / len(starts)
        penalty += penalties.repeat * (within / len(starts)) ** 2
        if penalty > old_penalty:
            heapq.heappush(heap, (penalty - float(scores[row]), place, penalty))
        elif seen.isdisjoint(variants := _variants(phrases, starts[0], length)):
            seen.update(variants)
            for start in starts:
                covered[start : start + length] = b"\1" * length
            yield row, penalty


def _variants(phrases: Phrases, start: int, length: int) -> list[str]:
    """Normalised forms of a phrase. Two phrases that share one are near-duplicates."""
    tokens, words = phrases.tokens, slice(start, start + length)
    types = tokens.types[words][~tokens.is_stop[words]].tolist() or tokens.types[words].tolist()
    beginning = "".join(tokens.keys[each] for each in types[:-1])
    last = tokens.keys[types[-1]]
    ends = [tokens.stems[types[-1]]]
    # A stemmer may cut "Berliini" and "Berliinin" at different places.
    if len(last) >= _LONG_WORD and last.replace("-", "").isalpha():
        ends += [last, last[:-1]]
    in_any_order = " ".join(sorted(tokens.stems[each] for each in types))
    return [in_any_order, *(f"{beginning}{end}".replace("-", "") for end in ends)]
