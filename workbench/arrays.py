"""Array types, and the few array idioms that several layers share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]
S = TypeVar("S", bound=np.integer[Any])

_FEWEST_TO_INDEX = 400  # values. For fewer, the calls cost more than they save


def ratio(above: Floats | Ints, below: Floats | Ints) -> Floats:
    """The quotient, and 0 where there is nothing to divide by."""
    result = np.zeros(np.broadcast_shapes(above.shape, below.shape))
    np.divide(above, below, out=result, where=below > 0)
    return result


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Every range(start, start + length), end to end."""
    ends = lengths.cumsum(dtype=np.int64)
    total = int(ends[-1]) if len(ends) else 0
    return np.asarray(np.arange(total) + (starts - ends + lengths).repeat(lengths))


def offsets(lengths: Ints) -> Ints:
    """Where each piece starts when they are laid end to end, and where the last one ends."""
    result = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=result[1:])
    return result


def run_starts(values: Ints | Floats) -> Ints:
    """Where each run of equal values begins."""
    changes = np.ones(len(values), np.bool_)
    changes[1:] = values[1:] != values[:-1]
    return changes.nonzero()[0]


def distinct(values: NDArray[S]) -> NDArray[S]:
    """Sorted. Several times as fast as `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def sort_in_groups(values: Ints) -> tuple[Ints, Ints]:
    """A stable sorting order, and where in it each group of equal values begins. Best on hashes."""
    # Sorting is much faster than finding an order, so each value's place rides in its lowest bits.
    mask = np.uint64((1 << len(values).bit_length()) - 1)
    packed = values.astype(np.uint64, copy=False) & ~mask
    packed |= np.arange(len(values), dtype=np.uint64)
    packed.sort()
    packed &= mask
    order = packed.view(np.int64)
    ordered = values.take(order)
    if (ordered[1:] < ordered[:-1]).any():  # some differ only in those bits
        mended = ordered.argsort(kind="stable")
        order, ordered = order[mended], ordered[mended]
    return order, run_starts(ordered)


def find_sorted(table: Ints, values: Ints) -> Ints:
    """Each value's place in a sorted table, or -1."""
    if not len(table):
        return np.full(len(values), -1)
    places = np.minimum(table.searchsorted(values), len(table) - 1)
    return np.where(table[places] == values, places, -1)


@dataclass(frozen=True, eq=False)
class HashIndex:
    """As `find_sorted`, for a table of hashes that is asked often and in no order.

    A binary search would wait for memory at each step. Here a value's highest bits point to where
    it would be, and only the few that share those bits with another entry are searched for.
    """

    table: Ints

    @cached_property
    def _firsts(self) -> Ints:
        """For each value of the highest bits, the first entry that is not below it."""
        sizes = np.bincount(self._highest(self.table), minlength=1 << self._bits)
        return np.minimum(offsets(sizes), len(self.table) - 1).astype(np.int32)

    @property
    def _bits(self) -> int:
        return len(self.table).bit_length() + 1

    def _highest(self, values: Ints) -> Ints:
        return (values >> 8 * self.table.itemsize - self._bits).astype(np.int64)

    def find(self, values: Ints) -> Ints:
        if values.size < _FEWEST_TO_INDEX or not len(self.table):
            return find_sorted(self.table, values.ravel()).reshape(values.shape)
        wanted = values.ravel()
        places = self._firsts.take(self._highest(wanted)).astype(np.int64)
        found = self.table.take(places)
        behind = (found < wanted).nonzero()[0]
        for _ in range(2):
            places[behind] = np.minimum(places.take(behind) + 1, len(self.table) - 1)
            found[behind] = self.table.take(places.take(behind))
            behind = behind[found.take(behind) < wanted.take(behind)]
        places[found != wanted] = -1
        places[behind] = find_sorted(self.table, wanted.take(behind))
        return places.reshape(values.shape)


def take_found(table: Ints, places: Ints) -> Ints:
    """The entries at the places that `find_sorted` gave, and 0 where it found nothing."""
    if not len(table):
        return np.zeros(len(places), np.int64)
    return np.multiply(table.take(places), places >= 0, dtype=np.int64)


def as_bools(flags: Iterable[bool]) -> Bools:
    return np.frombuffer(bytearray(flags), np.bool_)  # faster than `fromiter`
