"""Near-copies of texts, found by the word sequences (shingles) that they share, in linear time.

Two texts are near-copies if 60% of the shorter one's shingles are in the other. Boilerplate, such
as a licence under every text, does not count. A text that has little else, or that is very short,
is a copy only of one that is nearly the same.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Bools, Ints, distinct, find_sorted, ranges
from workbench.text.characters import fold, marks_for
from workbench.text.hashing import extend_hashes, hash_strings

# Sorted hashes. Stored models depend on how they are made.
Shingles: TypeAlias = NDArray[np.uint32]

_WORDS = 4  # of a shingle
# Thai, Lao, Burmese, Khmer, kana and Chinese have no spaces, so each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LARGEST_HASH = 2**32 - 1
_STORED = np.dtype("<u4")

_SHARE = 0.6
_FEWEST_SHARED = 8
_FEWEST_SHARED_IN_SKETCH = 4
_NEARLY_ALL = 0.9
_MOST_TEXTS = 10  # a shingle that is in more is boilerplate
# A sketch keeps the smallest hashes: one in 16, and at least 24.
_SKETCH_STEP, _SKETCH_SIZE = 16, 24
_OPENING = 1_000  # characters


def shingles(text: str) -> Shingles:
    """Case, punctuation and spacing don't count. A text of fewer words than a shingle is one."""
    folded = fold(text)
    word = f"[{_UNSPACED}]|[^\\W_{_UNSPACED}](?:[^\\W_{_UNSPACED}]+|[{marks_for(folded)}])*"
    words = hash_strings(re.findall(word, folded))
    length = min(_WORDS, len(words))
    count = len(words) - length + 1 if length else 0
    hashes = words[:count]
    for step in range(1, length):
        hashes = extend_hashes(hashes, words[step : step + count])
    return distinct(hashes.astype(np.uint32))


def boilerplate(texts: Sequence[Shingles]) -> Shingles:
    """The shingles of more than ten texts or, if the texts are few, of most of them."""
    values, counts = np.unique(_joined(texts), return_counts=True)
    return values[counts > min(_MOST_TEXTS, max(len(texts) // 2, 2))]


@dataclass(frozen=True, eq=False)
class ShingleIndex:
    """Texts among which near-copies can be found. It holds hashes, and none of their words."""

    hashes: Shingles  # text after text
    sizes: Ints
    limits: Shingles  # each text's hashes above this were not kept
    is_generic: Bools  # whether a text is known by all its shingles, for lack of its own

    @classmethod
    def of(cls, texts: Sequence[Shingles], ignored: Shingles, sampled: bool = False) -> Self:
        """`ignored` is the boilerplate. If `sampled`, only some of a text's shingles are kept."""
        kept, limits, generic = [], [], []
        for every in texts:
            own = every[find_sorted(ignored, every) < 0]
            generic.append(len(own) < max(_FEWEST_SHARED, (1 - _NEARLY_ALL) * len(every)))
            known, limit = every if generic[-1] else own, _LARGEST_HASH
            if sampled and len(known) > _SKETCH_SIZE:
                limit = max(int(known[_SKETCH_SIZE - 1]), _LARGEST_HASH // _SKETCH_STEP)
            kept.append(known[known <= limit])
            limits.append(limit)
        sizes = np.array([len(each) for each in kept], np.int64)
        return cls(_joined(kept), sizes, np.array(limits, np.uint32), np.array(generic, np.bool_))

    def copies(self, text: Shingles) -> Ints:
        """The numbers of the texts that are near-copies of this one. Of very many, only some."""
        hashes, owners = self._sorted
        starts = hashes.searchsorted(text)
        counts = np.minimum(hashes.searchsorted(text, "right") - starts, _MOST_TEXTS)
        others, shared = np.unique(owners[ranges(starts, counts)], return_counts=True)
        limits = self.limits[others]
        sizes = self.sizes[others], text.searchsorted(limits, "right")
        shorter, longer = np.minimum(*sizes), np.maximum(*sizes)
        fewest = np.where(limits < _LARGEST_HASH, _FEWEST_SHARED_IN_SKETCH, _FEWEST_SHARED)
        overlaps = shared >= np.maximum(_SHARE * shorter, fewest)
        is_nearly_same = (shared >= _NEARLY_ALL * shorter) & (shared > _SHARE * longer)
        return np.asarray(others[np.where(self.is_generic[others], is_nearly_same, overlaps)])

    def to_json(self) -> dict[str, str]:
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return {n: b64encode(each.astype(_STORED).tobytes()).decode() for n, each in arrays.items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        hashes, sizes, limits, generic = (
            np.frombuffer(b64decode(stored[name]), _STORED) for name in cls.__dataclass_fields__
        )
        if len(hashes) != sizes.sum() or not len(sizes) == len(limits) == len(generic):
            raise ValueError("the fingerprints of its training documents are cut short")
        return cls(hashes, sizes.astype(np.int64), limits, generic > 0)

    @cached_property
    def _sorted(self) -> tuple[Shingles, Ints]:
        order = self.hashes.argsort(kind="stable")
        return self.hashes[order], np.arange(len(self.sizes)).repeat(self.sizes)[order]


def sketch(texts: Sequence[str]) -> ShingleIndex:
    """A small index, for a model to keep. It only tells whether a text has a copy, not which.

    A long text's opening is indexed too: abstracts and leads go around by themselves.
    """
    whole = list(map(shingles, texts))
    openings = [shingles(text[:_OPENING]) for text in texts if len(text) > 3 * _OPENING]
    return ShingleIndex.of([*whole, *openings], boilerplate(whole), sampled=True)


def _joined(texts: Sequence[Shingles]) -> Shingles:
    return np.concatenate([np.zeros(0, np.uint32), *texts])
