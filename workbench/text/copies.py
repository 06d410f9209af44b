"""Near-copies of texts, found by the word sequences (shingles) that they share, in linear time.

Two texts are near-copies if 60% of the shorter one's shingles are in the other. Boilerplate, such
as a licence under every text, does not count. A text that has little else, or that is very short,
is also a copy of one that is nearly the same.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import (
    Bools,
    Ints,
    decoded,
    distinct,
    encoded,
    find_sorted,
    hash_strings,
    ranges,
    shingle_hashes,
)
from workbench.text.characters import fold, marks_for

# Sorted hashes. Stored models depend on how they are made.
Shingles: TypeAlias = NDArray[np.uint32]

_WORDS = 4  # of a shingle
# Thai, Lao, Burmese, Khmer, kana and Chinese have no spaces, so each character counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LARGEST_HASH = 2**32 - 1
_LAST_BYTE = np.uint32(0xFF)
_STORED = "<u4"

_SHARE = 0.6
_FEWEST_SHARED = 8
_FEWEST_SHARED_IN_SKETCH = 4
_NEARLY_ALL = 0.9
_MOST_TEXTS = 10  # a shingle that is in more is boilerplate
# A sketch keeps the smallest hashes: one in 16, and at least 24.
_SKETCH_STEP, _SKETCH_SIZE = 16, 24
_SNIPPET, _ABSTRACT = 300, 1_000  # characters


def shingles(text: str) -> Shingles:
    """The text's shingles, whatever its case and punctuation. A very short text has one."""
    folded = fold(text)
    word = f"[{_UNSPACED}]|[^\\W_{_UNSPACED}](?:[^\\W_{_UNSPACED}]+|[{marks_for(folded)}])*"
    words = hash_strings(re.findall(word, folded))
    return distinct(shingle_hashes(words, min(_WORDS, len(words))).astype(np.uint32))


def coarse(text: Shingles) -> Shingles:
    """The shingles with 24 bits of each hash, which is plenty where most of them must agree."""
    return distinct(text | _LAST_BYTE)


def boilerplate(texts: Sequence[Shingles]) -> Shingles:
    """The shingles of most texts, and those of more than ten that are not variants of one text.

    A variant consists mainly of what it shares with such a group.
    """
    values, places, counts = np.unique(_joined(texts), return_inverse=True, return_counts=True)
    is_everywhere, is_common = counts > max(len(texts) // 2, 2), counts > _MOST_TEXTS
    owners = np.arange(len(texts)).repeat([len(text) for text in texts])
    sizes = np.bincount(owners, ~is_everywhere[places])
    shared = np.bincount(owners, (is_common & ~is_everywhere)[places])
    in_variants = np.bincount(places, (shared >= _SHARE * sizes)[owners], len(values))
    return values[is_everywhere | (is_common & (2 * in_variants <= counts))]


def without(text: Shingles, ignored: Shingles) -> Shingles:
    return text[find_sorted(ignored, text) < 0]


@dataclass(frozen=True, eq=False)
class ShingleIndex:
    """Texts among which near-copies can be found. It holds hashes, and none of their words."""

    # A text has an entry for its own shingles and, if those are few, one for all its shingles.
    hashes: Shingles  # entry after entry
    sizes: Ints
    owners: Ints  # the number of each entry's text
    limits: Shingles  # each entry's hashes above this were not kept
    is_generic: Bools  # whether an entry has all shingles, boilerplate too
    is_snippet: Bools  # whether nearly all of it must be shared, since authors' addresses recur

    @classmethod
    def of(cls, texts: Sequence[Shingles], ignored: Shingles, sampled: bool = False) -> Self:
        """`ignored` is the boilerplate. If `sampled`, only some of a text's shingles are kept."""
        entries = []
        for number, every in enumerate(texts):
            own = without(every, ignored)
            if len(own) >= _FEWEST_SHARED:
                entries.append((own, number, False))
            if len(own) < max(_FEWEST_SHARED, (1 - _NEARLY_ALL) * len(every)):
                entries.append((every, number, True))
        limits = [_sampled_up_to(text) if sampled else _LARGEST_HASH for text, _, _ in entries]
        kept = [text[text <= limit] for (text, _, _), limit in zip(entries, limits, strict=True)]
        return cls(
            _joined(kept),
            np.array(list(map(len, kept)), np.int64),
            np.array([number for _, number, _ in entries], np.int64),
            np.array(limits, np.uint32),
            np.array([is_generic for _, _, is_generic in entries], np.bool_),
            np.zeros(len(entries), np.bool_),
        )

    def copies(self, text: Shingles) -> Ints:
        """The numbers of the texts that are near-copies of this one, or some of very many."""
        hashes, entries = self._sorted
        starts = hashes.searchsorted(text)
        counts = np.minimum(hashes.searchsorted(text, "right") - starts, _MOST_TEXTS)
        others, shared = np.unique(entries[ranges(starts, counts)], return_counts=True)
        limits = self.limits[others]
        sizes = self.sizes[others], text.searchsorted(limits, "right")
        shorter, longer = np.minimum(*sizes), np.maximum(*sizes)
        fewest = np.where(limits < _LARGEST_HASH, _FEWEST_SHARED_IN_SKETCH, _FEWEST_SHARED)
        share = np.where(self.is_snippet[others], _NEARLY_ALL, _SHARE)
        overlaps = shared >= np.maximum(share * shorter, fewest)
        is_nearly_same = (shared >= _NEARLY_ALL * shorter) & (shared > _SHARE * longer)
        is_copy = np.where(self.is_generic[others], is_nearly_same, overlaps)
        return distinct(self.owners[others[is_copy]])

    def to_json(self) -> dict[str, str]:
        return {name: encoded(getattr(self, name), _STORED) for name in self.__dataclass_fields__}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        hashes, *columns = (decoded(stored[name], _STORED) for name in cls.__dataclass_fields__)
        sizes, owners, limits, generic, snippet = columns
        if len(hashes) != sizes.sum() or len(set(map(len, columns))) > 1:
            raise ValueError("the fingerprints of its training documents are cut short")
        return cls(hashes, sizes.astype(int), owners.astype(int), limits, generic > 0, snippet > 0)

    def save_coarsely(self, file: BinaryIO) -> None:
        """Save in half the space of `to_json`. Only `coarse` shingles can then be looked up."""
        gaps = np.diff(self.hashes >> 8, prepend=0).astype(_STORED)
        columns: dict[str, Any] = {name: getattr(self, name) for name in self.__dataclass_fields__}
        columns["hashes"] = gaps.view(np.uint8).reshape(-1, 4).T[:3].copy()
        # Most limits are their entry's last hash, and so become zeros.
        columns["limits"] = (self.limits ^ self.hashes[self.sizes.cumsum() - 1]) & ~_LAST_BYTE
        columns["owners"] = np.diff(self.owners, prepend=0)
        np.savez_compressed(file, **columns)

    @classmethod
    def load_coarse(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as stored:
            columns = dict(stored)
        shifts = np.array([[8], [16], [24]], np.uint32)
        gaps = (columns["hashes"].astype(np.uint32) << shifts).sum(0)
        columns["hashes"] = gaps.cumsum().astype(np.uint32) | _LAST_BYTE
        columns["limits"] ^= columns["hashes"][columns["sizes"].cumsum() - 1]
        return cls(**columns | {"owners": columns["owners"].cumsum()})

    @cached_property
    def _sorted(self) -> tuple[Shingles, Ints]:
        order = self.hashes.argsort(kind="stable")
        return self.hashes[order], np.arange(len(self.sizes)).repeat(self.sizes)[order]


def sketch(texts: Sequence[str]) -> ShingleIndex:
    """A small index, for a model to keep.

    A text's opening is indexed too: snippets, abstracts and leads go around by themselves.
    """
    whole = list(map(shingles, texts))
    lengths = (_ABSTRACT, _SNIPPET)
    cuts = [(n, size) for size in lengths for n, text in enumerate(texts) if len(text) > 2 * size]
    openings = [shingles(texts[number][:size]) for number, size in cuts]
    index = ShingleIndex.of([*whole, *openings], boilerplate(whole), sampled=True)
    parts = np.array([*((number, 0) for number in range(len(texts))), *cuts], np.int64)
    owners, sizes = parts.reshape(-1, 2)[index.owners].T
    return replace(index, owners=owners, is_snippet=sizes == _SNIPPET)


def _sampled_up_to(text: Shingles) -> int:
    if len(text) <= _SKETCH_SIZE:
        return _LARGEST_HASH
    return max(int(text[_SKETCH_SIZE - 1]), _LARGEST_HASH // _SKETCH_STEP)


def _joined(texts: Sequence[Shingles]) -> Shingles:
    return np.concatenate([np.zeros(0, np.uint32), *texts])
