"""Words and phrases as 64-bit hashes. Stored references and indexes depend on these formulas."""

from collections.abc import Iterable

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Hashes

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def hash_strings(strings: Iterable[str]) -> Hashes:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def extend_hashes(phrases: Hashes, words: Hashes) -> Hashes:
    """The hashes of phrases with one more word."""
    return (phrases ^ (phrases >> _HALF)) * _MIXER + words
