"""Arrays that hold several documents end to end, so that one call of NumPy serves them all.

A document's result is the same to the last bit, whichever others are beside it.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats, Ints

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Segments:
    """Document i has the entries bounds[i]:bounds[i + 1], along an array's last axis."""

    bounds: Ints

    @classmethod
    def single(cls, size: int) -> Self:
        return cls(np.array((0, size)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def owners(self) -> Ints:
        """Each entry's document."""
        if len(self.bounds) == 2:
            return np.zeros(self.bounds[1], np.int64)
        return np.arange(len(self)).repeat(self.sizes)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        return list(pairwise(self.bounds.tolist()))

    def spread(self, by_document: Array) -> Array:
        """Each entry's value. That of a single document is left to broadcasting."""
        return by_document if len(self.bounds) == 2 else by_document.repeat(self.sizes, -1)

    def reduce(self, function: np.ufunc, values: Array) -> Array:
        """A value for each document: 0 for an empty one."""
        if (len(self.bounds) == 2 and values.shape[-1]) or self._filled is None:
            return function.reduceat(values, self.bounds[:-1], -1)
        found = function.reduceat(values, self.bounds[self._filled], -1)
        result = np.zeros((*values.shape[:-1], len(self)), found.dtype)
        result[..., self._filled] = found
        return result

    def sums(self, values: Array) -> Array:
        return self.reduce(np.add, values)

    def of_highest(self, values: Array) -> Floats:
        """Values of 0 or more, as shares of their document's highest."""
        highest = self.reduce(np.maximum, values)
        return np.asarray(values / self.spread(highest + (highest == 0)))

    def running_sums(self, values: Array) -> Floats:
        """The sum of its document's entries before entry i is at i plus the document's number."""
        sums = np.zeros((*values.shape[:-1], values.shape[-1] + len(self)))
        for shift, (start, end) in enumerate(self.pairs, 1):
            np.add.accumulate(
                values[..., start:end], -1, out=sums[..., start + shift : end + shift]
            )
        return sums

    def ranks(self, rows: Floats) -> Ints:
        """For each row: one more than the number of higher values in the same document."""
        size, order = rows.shape[1], np.empty(rows.shape, np.int64)
        for start, end in self.pairs:
            order[:, start:end] = rows[:, start:end].argsort(1)
        order += self.spread(self.bounds[:-1]) + size * np.arange(len(rows))[:, None]
        ordered = rows.take(order)
        ends_run = np.empty(rows.shape, np.bool_)
        ends_run[:, :-1] = ordered[:, :-1] != ordered[:, 1:]
        ends_run[:, self.bounds[1:] - 1] = True
        lasts = ends_run.ravel().nonzero()[0]
        lengths = lasts + 1
        lengths[1:] = lasts[1:] - lasts[:-1]
        ranks = np.empty(rows.size, np.int64)
        ranks[order.ravel()] = (lasts % size).repeat(lengths)
        return np.asarray(self.spread(self.bounds[1:]) - ranks.reshape(rows.shape))

    def first_alike(self, values: Ints, limit: int) -> Ints:
        """For each entry, the first in its document with the same value. All are below `limit`."""
        keys = values if len(self) == 1 else self.owners * limit + values
        firsts = np.empty(len(self) * limit, np.int32)
        firsts[keys[::-1]] = np.arange(len(keys) - 1, -1, -1)  # the last assignment stays
        return firsts.take(keys).astype(np.int64)

    @cached_property
    def _filled(self) -> Ints | None:
        """The documents that have entries, unless all have."""
        return None if all(start < end for start, end in self.pairs) else self.sizes.nonzero()[0]
