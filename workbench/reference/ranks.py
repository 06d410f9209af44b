"""Dense ranks by count, for each phrase length apart."""

import numpy as np

from workbench.arrays import Ints, distinct

_COUNT_BITS = 40


def count_levels(lengths: Ints, counts: Ints) -> Ints:
    """The distinct pairs of length and count, packed and sorted: all that ranks depend on."""
    return distinct(lengths.astype(np.int64) << _COUNT_BITS | counts)


def dense_ranks(levels: Ints, lengths: Ints, counts: Ints) -> Ints:
    """One more than the number of higher counts. So a count of 0 gets max_rank + 1."""
    floor = lengths.astype(np.int64) << _COUNT_BITS
    ceiling = floor + (1 << _COUNT_BITS)
    return levels.searchsorted(ceiling) - levels.searchsorted(floor | counts, "right") + 1
