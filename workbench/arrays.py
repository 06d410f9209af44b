"""Array types, and the few array idioms that several layers share."""

from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]
S = TypeVar("S", bound=np.integer[Any])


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


def take_found(table: Ints, places: Ints) -> Ints:
    """The entries at the places that `find_sorted` gave, and 0 where it found nothing."""
    result = np.zeros(len(places), np.int64)
    found = places >= 0
    result[found] = table[places[found]]
    return result


def as_bools(flags: Iterable[bool]) -> Bools:
    return np.frombuffer(bytearray(flags), np.bool_)  # faster than `fromiter`
