"""Keep near-duplicates from taking places."""

import heapq
from collections.abc import Iterator

import numpy as np

from workbench.arrays import Floats
from workbench.text.phrases import Phrases

OVERLAP_PENALTY = 0.5
_LONG_WORD = 7


def varied(phrases: Phrases, scores: Floats) -> Iterator[tuple[int, float]]:
    """Rows and what each has lost, best first. Of equal ones, the earlier and then the longer.

    A phrase loses by the share of its occurrences that overlap a better one. It is dropped if a
    better one differs only in spaces, hyphens, stop words, its last letter or its words' order.
    """
    order = np.lexsort((-phrases.lengths, phrases.firsts, -scores))
    waiting = [(-score, place, 0.0) for place, score in enumerate(scores[order].tolist())]
    taken = bytearray(len(phrases.tokens))
    forms: set[str] = set()
    while waiting:
        _, place, assumed = heapq.heappop(waiting)
        row = int(order[place])
        starts, length = phrases.occurrences(row).tolist(), int(phrases.lengths[row])
        overlapping = sum(1 in taken[start : start + length] for start in starts)
        loss = OVERLAP_PENALTY * overlapping / len(starts)
        if loss > assumed:
            heapq.heappush(waiting, (loss - float(scores[row]), place, loss))
        elif forms.isdisjoint(own := _loose_forms(phrases, starts[0], length)):
            forms.update(own)
            for start in starts:
                taken[start : start + length] = b"\1" * length
            yield row, loss


def _loose_forms(phrases: Phrases, start: int, length: int) -> list[str]:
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
