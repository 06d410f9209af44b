"""The term vectors of one retrieved set, in the form in which their products cost least.

Two in three of a set's terms are in only one of its articles. They add to no product of two
articles, so only the shared terms get columns in a dense matrix.
"""

import os
import threading
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.index.search import Index

# A term's facts stand side by side, since on a large index the wait for memory is the main cost.
_SLOT, _IDF, _PROBABILITY = range(3)
_FACTS = 4


@dataclass(frozen=True, eq=False)
class SetVectors:
    """An entry is one term of one article. Article i has those of `parts[i]`."""

    parts: list[slice]
    counts: Floats
    columns: Ints  # of each entry in `shared`, or 0 if no other article has its term
    shared: Floats  # the counts, by article and column. Column 0 is empty
    idfs: Floats  # by column
    probabilities: Floats
    alone: Ints  # the entries without a column
    alone_idfs: Floats
    alone_probabilities: Floats

    @classmethod
    def of(cls, index: Index, articles: Ints) -> "SetVectors":
        facts = _facts(index, os.getpid(), threading.get_ident())
        slots = facts.view(np.int32).ravel()
        terms, counts, sizes = index.vectors(articles)
        parts = [slice(*each) for each in pairwise(accumulate(sizes.tolist(), initial=0))]

        # Finds the distinct terms without a sort: only one entry of each term stays in its slot.
        entries, places = np.arange(len(terms), dtype=np.int32), terms * _FACTS
        slots[places] = entries
        kept = slots.take(places)
        is_shared = np.zeros(len(terms), np.bool_)
        is_shared[kept.compress(kept != entries).astype(np.intp)] = True
        (firsts,) = is_shared.nonzero()
        numbers = np.zeros(len(terms), np.intp)
        numbers[firsts] = np.arange(1, len(firsts) + 1)
        columns = numbers.take(kept)

        shared = np.zeros((len(parts), len(firsts) + 1), np.float32)
        for row, part in zip(shared, parts, strict=True):
            row[columns[part]] = counts[part]
        shared[:, 0] = 0
        (alone,) = (columns == 0).nonzero()
        of_columns = np.zeros((_FACTS, len(firsts) + 1), np.float32)
        of_columns[:, 1:] = facts.take(terms.take(firsts), 0).T
        of_alone = facts.take(terms.take(alone), 0).T.copy()
        return cls(
            parts,
            counts,
            columns,
            shared,
            of_columns[_IDF],
            of_columns[_PROBABILITY],
            alone,
            of_alone[_IDF],
            of_alone[_PROBABILITY],
        )


@lru_cache(maxsize=2)
def _facts(index: Index, process: int, thread: int) -> Floats:
    """A row for each term. Its slot is scratch space, so each thread needs its own."""
    facts = np.zeros((len(index.idfs), _FACTS), np.float32)
    facts[:, _IDF], facts[:, _PROBABILITY] = index.idfs, index.probabilities
    return facts
