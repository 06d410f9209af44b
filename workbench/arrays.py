"""Array types, hashes of words and phrases, and the array idioms that several layers share."""

import gc
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Generic, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Hashes: TypeAlias = NDArray[np.uint64]
T = TypeVar("T")
S = TypeVar("S", bound=np.integer[Any])

_FEWEST_TO_INDEX = 40  # values. For fewer, the calls cost more than they save
_LONGEST_TO_PAD = 32  # entries. Such documents fill a matrix, which spares a call for each

# Stored references, indexes and models depend on how hashes are made.
_MIXER, _HALF = np.array(0x9E3779B97F4A7C15, np.uint64), np.array(32, np.uint64)
_NO = np.zeros(1, np.bool_)
_LARGEST_KEPT = 30 * 2**20  # bytes. glibc adapts to no block over 32 MiB


class lazy(Generic[T]):
    """As `cached_property`, without the lock that it takes on Python 3.11."""

    def __init__(self, compute: Callable[[Any], T], name: str = "") -> None:
        self._compute, self._name = compute, name or compute.__name__

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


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
    np.add.accumulate(lengths, out=result[1:])
    return result


def preceding(flags: Bools) -> Bools:
    """For each place, the flag before it."""
    return np.concatenate((_NO, flags[:-1]))


def following(flags: Bools) -> Bools:
    """For each place, the flag after it."""
    return np.concatenate((flags[1:], _NO))


def run_starts(values: Ints | Floats) -> Ints:
    """Where each run of equal values begins."""
    changes = np.empty(len(values), np.bool_)
    changes[:1], changes[1:] = True, values[1:] != values[:-1]
    return changes.nonzero()[0]


def distinct(values: NDArray[S]) -> NDArray[S]:
    """The distinct values, sorted. Several times as fast as `np.unique`, which hashes."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def sort_in_groups(values: Ints) -> tuple[Ints, Ints]:
    """A stable sorting order, and where in it each group of equal values begins. Best on hashes."""
    # Sorting is much faster than finding an order, so each value's place rides in its lowest bits.
    mask = np.array((1 << len(values).bit_length()) - 1, np.uint64)
    packed = values.astype(np.uint64, copy=False) & ~mask
    packed |= np.arange(len(values), dtype=np.uint64)
    packed.sort()
    packed &= mask
    order = packed.view(np.int64)
    ordered = values[order]
    if np.count_nonzero(ordered[1:] < ordered[:-1]):  # some differ only in those bits
        mended = ordered.argsort(kind="stable")
        order, ordered = order[mended], ordered[mended]
    return order, run_starts(ordered)


def find_sorted(table: Ints, values: Ints) -> Ints:
    """Each value's place in a sorted table, or -1."""
    if not len(table):
        return np.full(values.shape, -1)
    places = np.asarray(table.searchsorted(values))
    places[table.take(places, mode="clip") != values] = -1
    return places


class HashIndex:
    """As `find_sorted`, for a table of hashes that is asked often and in no order.

    A binary search would wait for memory at each step. Here a value's highest bits point to where
    it would be, and only the few that share those bits with another entry are searched for.
    """

    def __init__(self, table: Ints) -> None:
        bits = len(table).bit_length() + 1
        self.table, self._shift = table, np.array(8 * table.itemsize - bits, table.dtype)

    @lazy
    def _firsts(self) -> Ints:
        """For each value of the highest bits, the first entry that is not below it."""
        size = 1 << 8 * self.table.itemsize - int(self._shift)
        sizes = np.bincount((self.table >> self._shift).astype(np.int64), minlength=size)
        return offsets(sizes).astype(np.int32)

    def find(self, values: Ints) -> Ints:
        table, wanted = self.table, values.ravel()
        if len(wanted) < _FEWEST_TO_INDEX or not len(table):
            return find_sorted(table, values)
        places = self._firsts[(wanted >> self._shift).astype(np.int64)].astype(np.int64)
        places += table.take(places, mode="clip") < wanted
        found = table.take(places, mode="clip")
        places[found != wanted] = -1
        if len(behind := (found < wanted).nonzero()[0]):
            places[behind] = find_sorted(table, wanted[behind])
        return places.reshape(values.shape)


def take_found(table: Ints, places: Ints) -> Ints:
    """The entries at the places that `find_sorted` gave, and 0 where it found nothing."""
    if not len(table):
        return np.zeros(places.shape, np.int64)
    return np.multiply(table.take(places), places >= 0, dtype=np.int64)


def as_bools(flags: Iterable[bool]) -> Bools:
    return np.frombuffer(bytearray(flags), np.bool_)  # faster than `fromiter`


def encoded(array: Array, kind: str) -> str:
    """The array's values in base64, for JSON. `kind` is a dtype with its byte order."""
    return b64encode(array.astype(kind).tobytes()).decode()


def decoded(text: str, kind: str) -> Array:
    return np.frombuffer(b64decode(text), kind)


def hash_strings(strings: Iterable[str]) -> Hashes:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def extend_hashes(phrases: Hashes, words: Hashes) -> Hashes:
    """The hashes of phrases with one more word."""
    return (phrases ^ (phrases >> _HALF)) * _MIXER + words


def ngram_table(words: Hashes, longest: int) -> Hashes:
    """Row n has the hash of the n + 1 words from each place on, and 0 where the words run out."""
    hashes = np.zeros((longest, len(words)), np.uint64)
    hashes[0] = row = words
    for extra in range(1, longest):
        hashes[extra, :-extra] = row = extend_hashes(row[:-1], words[extra:])
    return hashes


def shingle_hashes(words: Hashes, length: int) -> Hashes:
    """The hash of each sequence of `length` words, in the text's order."""
    hashes = words
    for extra in range(1, length):
        hashes = extend_hashes(hashes[:-1], words[extra:])
    return hashes


@dataclass(eq=False)
class Segments:
    """Where each document is in arrays that hold several end to end, for one call of NumPy.

    Document i has the entries bounds[i]:bounds[i + 1], along an array's last axis. Its result is
    the same to the last bit, whichever others are beside it.
    """

    bounds: Ints

    @classmethod
    def single(cls, size: int) -> Self:
        return cls(np.array((0, size)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @lazy
    def sizes(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @lazy
    def owners(self) -> Ints:
        """Each entry's document."""
        if len(self.bounds) == 2:
            return np.zeros(self.bounds[1], np.int64)
        return np.arange(len(self)).repeat(self.sizes)

    @lazy
    def pairs(self) -> list[tuple[int, int]]:
        return list(pairwise(self.bounds.tolist()))

    def spread(self, by_document: Array) -> Array:
        """Each document's value, for each of its entries. Broadcasting serves a single document."""
        if len(self.bounds) != 2:
            return by_document.repeat(self.sizes, -1)
        return by_document[0] if by_document.ndim == 1 else by_document  # a scalar is the fastest

    def reduce(self, function: np.ufunc, values: Array) -> Array:
        """A value for each document: 0 for an empty one."""
        if (len(self.bounds) == 2 and values.shape[-1]) or self.sizes.all():
            return function.reduceat(values, self.bounds[:-1], -1)
        filled = self.sizes.nonzero()[0]
        found = function.reduceat(values, self.bounds[filled], -1)
        result = np.zeros((*values.shape[:-1], len(self)), found.dtype)
        result[..., filled] = found
        return result

    def sums(self, values: Array) -> Array:
        return self.reduce(np.add, values)

    def means(self, values: Array) -> Floats:
        return np.asarray(self.sums(values) / np.maximum(self.sizes, 1))

    def of_highest(self, values: Array) -> Floats:
        """Values of 0 or more, as shares of their document's highest."""
        if len(self.bounds) == 2 and values.ndim == 1 and len(values):
            return np.asarray(values / (values[values.argmax()] or 1))
        highest = self.reduce(np.maximum, values)
        return np.asarray(values / self.spread(highest + (highest == 0)))

    def running_sums(self, values: Array) -> Floats:
        """Cumulative sums by document. The sum before entry i is at i + its document's number."""
        sums = np.zeros((*values.shape[:-1], values.shape[-1] + len(self)))
        if len(self) > 1 and (longest := self.sizes.max()) <= _LONGEST_TO_PAD:
            is_entry = np.arange(longest) < self.sizes[:, None]
            padded = np.zeros((*values.shape[:-1], *is_entry.shape))
            padded[..., is_entry] = values
            places = np.arange(len(self.owners)) + self.owners + 1
            sums[..., places] = padded.cumsum(-1)[..., is_entry]
            return sums
        for shift, (start, end) in enumerate(self.pairs, 1):
            np.add.accumulate(
                values[..., start:end], -1, out=sums[..., start + shift : end + shift]
            )
        return sums

    def ranks(self, rows: Floats) -> Ints:
        """For each row: one more than the number of higher values in the same document."""
        if not (size := rows.shape[1]):
            return np.empty(rows.shape, np.int64)
        order = np.concatenate([rows[:, start:end].argsort() for start, end in self.pairs], 1)
        order += self.spread(self.bounds[:-1]) + np.arange(0, rows.size, size)[:, None]
        ordered = rows.take(order := order.ravel())
        ends_run = np.empty(rows.shape, np.bool_)
        ends_run.ravel()[:-1] = ordered[:-1] != ordered[1:]
        ends_run[:, self.bounds[1:] - 1] = True
        lasts = ends_run.ravel().nonzero()[0]
        ranks = np.empty(rows.size, np.int64)
        ranks[order] = (lasts % size).repeat(lasts - np.concatenate(((-1,), lasts[:-1])))
        return np.asarray(self.spread(self.bounds[1:]) - ranks.reshape(rows.shape))

    def first_alike(self, values: Ints) -> Ints:
        """For each entry, the first in its document with the same value. No two rows share one."""
        keys = values.view(np.int64) + (self.owners << 32) if len(self) > 1 else values
        order, starts = sort_in_groups(keys.view(np.uint64).ravel() * _MIXER)
        firsts, sizes = np.empty_like(order), np.concatenate((starts[1:], (len(order),))) - starts
        firsts[order] = (order[starts] % values.shape[-1]).repeat(sizes)
        return firsts.reshape(values.shape)


@cache
def expect_large_arrays() -> None:
    """Once glibc has freed a block of some size, it reuses blocks up to that size.

    That spares a batch thousands of page faults. The zeros are never touched, and cost nothing.
    """
    bytes(_LARGEST_KEPT)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many results at once. They hold no cycles, but would set off many collections."""
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
