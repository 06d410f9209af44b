"""Keep the C library from returning a batch's arrays to the system, only to fetch them again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_LARGEST_KEPT = 30 * 2**20  # bytes. glibc adapts to no block over 32 MiB


@cache
def expect_large_arrays() -> None:
    """Once glibc has freed a block of some size, it reuses blocks up to that size.

    That spares a batch thousands of page faults. The zeros are never touched, and cost nothing.
    """
    bytes(_LARGEST_KEPT)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many results at once. They hold no cycles, but would set off many collections."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
