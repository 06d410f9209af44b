"""Rerank for diversity, so that near-duplicates don't fill the top of the list."""

import heapq
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Floats
from workbench.text.phrases import Phrases

OVERLAP_PENALTY = 0.5
_LONG_WORD = 7


def diversify(phrases: Phrases, scores: Floats) -> Iterator[tuple[int, float]]:
    """Each phrase's row and penalty, best first. Ties go to the earlier, then to the longer.

    A phrase is penalised by the share of its occurrences that overlap a better one. It is dropped
    if a better one differs only in spaces, hyphens, stop words, its last letter or word order.
    """
    order = np.lexsort((-phrases.lengths, phrases.firsts, -scores))
    heap = [(-score, place, 0.0) for place, score in enumerate(scores[order].tolist())]
    covered = bytearray(len(phrases.tokens))
    seen: set[str] = set()
    while heap:
        _, place, old_penalty = heapq.heappop(heap)
        row = int(order[place])
        starts, length = phrases.occurrences(row).tolist(), int(phrases.lengths[row])
        overlapping = sum(1 in covered[start : start + length] for start in starts)
        penalty = OVERLAP_PENALTY * overlapping / len(starts)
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
    types = tokens.types[words][~tokens.is_stop[words]].tolist()
    beginning = "".join(tokens.keys[each] for each in types[:-1])
    last = tokens.keys[types[-1]]
    ends = [tokens.stems[types[-1]]]
    # A stemmer may cut "Berliini" and "Berliinin" at different places.
    if len(last) >= _LONG_WORD and last.replace("-", "").isalpha():
        ends += [last, last[:-1]]
    in_any_order = " ".join(sorted(tokens.stems[each] for each in types))
    return [in_any_order, *(f"{beginning}{end}".replace("-", "") for end in ends)]
