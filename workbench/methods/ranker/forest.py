"""Boosted trees, applied with NumPy alone.

So extraction neither waits for LightGBM's import nor needs its OpenMP, and a model from a colleague
never reaches a parser written in C. All trees descend together, a level at a time, and a node
holds one bit for each row: whether the row gets there.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.arrays import Floats, Ints, distinct, run_starts

MAX_LEAVES = 32
_ROWS_TO_TEST, _WORDS_AT_ONCE = 16_384, 16  # a word has a bit for each of 64 rows
_FEWEST_BY_FEATURE = 1000  # rows. For fewer, a call for each feature costs more than it saves
_BLOCK = 32  # rows, which then take all tests at once
_TYPES = {"parents": np.int64, "features": np.int64, "thresholds": np.float32, "gains": np.float64}


class Level(NamedTuple):
    """The splits at one depth. Its nodes are all their left children, then all their right ones."""

    parents: Ints  # indices into the nodes of the level above, or into the roots
    features: Ints
    thresholds: Floats  # a greater value goes right
    gains: Floats  # what getting to each node adds to the score


class Forest:
    def __init__(self, levels: Sequence[Level]) -> None:
        """Raises ValueError if a tree has too many leaves."""
        self.levels = tuple(levels)
        if levels:
            self._number_nodes(self._number_tests())

    def _number_tests(self) -> list[Ints]:
        """Find the distinct (feature, threshold) tests. Returns each level's numbers among them."""
        keys = [level.features << 32 | level.thresholds.view(np.uint32) for level in self.levels]
        tests = distinct(np.concatenate(keys))
        features, thresholds = tests >> 32, tests.astype(np.uint32).view(np.float32)
        runs = starmap(slice, pairwise([*run_starts(features).tolist(), len(features)]))
        self._by_feature = [(int(features[run.start]), run, thresholds[run, None]) for run in runs]
        # Each test's threshold for each row of a block. Broadcasting would be slower.
        self._features, self._in_a_block = features, thresholds[:, None].repeat(_BLOCK, 1)
        return list(map(tests.searchsorted, keys))

    def _number_nodes(self, tests: list[Ints]) -> None:
        """Number them through the whole forest, roots first, and tabulate each tree's leaves."""
        self._trees = count = len(self.levels[0].parents)
        self._steps = []  # for each level: its parents, their tests, their left and right children
        trees, scores, above = np.arange(count), np.zeros(count), 0
        for level, own_tests in zip(self.levels, tests, strict=True):
            parents, start, size = level.parents + above, len(trees), len(own_tests)
            left, right = slice(start, start + size), slice(start + size, start + 2 * size)
            self._steps.append((parents, own_tests, left, right))
            trees, above = np.append(trees, np.tile(trees[parents], 2)), start
            scores = np.append(scores, np.tile(scores[parents], 2) + level.gains)
        self._nodes = len(trees)
        leaves = np.delete(np.arange(len(trees)), np.concatenate([step[0] for step in self._steps]))
        if (sizes := np.bincount(trees[leaves])).max() > MAX_LEAVES:
            raise ValueError(f"one of its trees has more than {MAX_LEAVES} leaves")
        table = np.full((count, MAX_LEAVES), self._nodes)
        table[np.arange(MAX_LEAVES) < sizes[:, None]] = leaves[trees[leaves].argsort(kind="stable")]
        self._leaves, self._leaf_scores = table.T.copy(), np.append(scores, 0)[table]
        # Where each tree's leaves begin among all, in the narrowest type that serves.
        narrowest = np.min_scalar_type(table.size)
        self._first_cells = np.arange(0, table.size, MAX_LEAVES, dtype=narrowest)[:, None]

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[Level, ...]]]:
        return type(self), (self.levels,)

    def __add__(self, other: Self) -> "Forest":
        """The trees of both."""
        levels: list[Level] = []
        own = others = np.arange(0)  # the new places of the nodes above
        empty = Level(own, own, np.zeros(0, np.float32), np.zeros(0))
        for first, second in zip_longest(self.levels, other.levels, fillvalue=empty):
            size = len(first.parents) + len(second.parents)
            parents = np.append(own[first.parents], others[second.parents]) if levels else None
            sides = np.arange(2 * size).reshape(2, -1)
            own, others = (part.ravel() for part in np.hsplit(sides, [len(first.parents)]))
            level = Level(
                np.arange(size) if parents is None else parents,
                np.append(first.features, second.features),
                np.append(first.thresholds, second.thresholds),
                np.hstack((first.gains.reshape(2, -1), second.gains.reshape(2, -1))).ravel(),
            )
            levels.append(level)
        return Forest(levels)

    def scores(self, values: Floats) -> Floats:
        """Each candidate's score. `values` has features as rows and candidates as columns."""
        count = values.shape[1]
        if not (count and self.levels):
            return np.zeros(count)
        scores = []
        for start in range(0, count, _ROWS_TO_TEST):
            passed = self._passed(values[:, start : start + _ROWS_TO_TEST])
            for word in range(0, passed.shape[1], _WORDS_AT_ONCE):
                words = passed[:, word : word + _WORDS_AT_ONCE]
                scores.append(self._scores(words, count - start - 64 * word))
        return np.concatenate(scores)[:count]

    def contributions(self, values: Floats) -> Floats:
        """Each feature's part of one candidate's score: the gains at its splits (Saabas 2014)."""
        if not self.levels:
            return np.zeros(len(values))
        words = self._reached(self._passed(values[:, None]))
        reached = words.view(np.uint8)[self._trees : -1, 0] & 1
        features = np.concatenate([np.tile(level.features, 2) for level in self.levels])
        gains = np.concatenate([level.gains for level in self.levels])
        return np.bincount(features, gains * reached, len(values)).astype(np.float64)

    def to_json(self) -> list[dict[str, list[float]]]:
        return [
            {
                "parents": level.parents.tolist(),
                "features": level.features.tolist(),
                # The shortest digits that give the same 32 bits.
                "thresholds": [float(str(threshold)) for threshold in level.thresholds],
                "gains": level.gains.tolist(),
            }
            for level in self.levels
        ]

    @classmethod
    def from_json(cls, stored: list[dict[str, Any]], features: int) -> Self:
        """Raises ValueError unless these are sound trees over that many features."""
        levels = [Level(*(np.array(own[name], _TYPES[name]) for name in _TYPES)) for own in stored]
        above = len(levels[0].parents) if levels else 0
        for level in levels:
            size = len(set(level.parents.tolist()))
            if not (
                level.parents.shape == level.features.shape == level.thresholds.shape == (size,)
                and level.gains.shape == (2 * size,)
                and 0 <= level.parents.min() <= level.parents.max() < above
                and 0 <= level.features.min() <= level.features.max() < features
                and (np.abs(level.gains) < 1e6).all()
            ):
                raise ValueError("its trees are broken")
            above = 2 * size
        return cls(levels)

    def _passed(self, values: Floats) -> Ints:
        """For each test, a bit for each row that passes it. Spare bits fill the last word."""
        features, count = self._features, values.shape[1]
        size = -(-count // 64) * 64
        bits = np.zeros((len(features), size // _BLOCK), np.uint32)
        if count < _FEWEST_BY_FEATURE:
            padded = np.zeros((len(values), size), np.float32)
            padded[:, :count] = values
            for block, start in enumerate(range(0, count, _BLOCK)):
                passes = padded[:, start : start + _BLOCK].take(features, 0) > self._in_a_block
                bits[:, block] = np.packbits(passes, bitorder="little").view(np.uint32)
        else:
            row, flags = np.zeros(size, np.float32), bits.view(np.uint8)
            for feature, tests, thresholds in self._by_feature:
                row[:count] = values[feature]
                flags[tests] = np.packbits(row > thresholds, 1, bitorder="little")
        return bits.view(np.uint64)

    def _reached(self, passed: Ints) -> Ints:
        """For each node, roots first, a bit for each row that reaches it. Then a row of zeros."""
        reached = np.empty((self._nodes + 1, passed.shape[1]), np.uint64)
        reached[: self._trees], reached[-1] = 2**64 - 1, 0
        passed = np.ascontiguousarray(passed)
        for parents, tests, left, right in self._steps:
            here = reached.take(parents, 0)
            goes_right = np.bitwise_and(here, passed.take(tests, 0), reached[right])
            np.bitwise_xor(here, goes_right, reached[left])
        return reached

    def _scores(self, passed: Ints, rows: int) -> Floats:
        """The scores of the first so many rows, and of up to seven more."""
        at_leaves = self._reached(passed).take(self._leaves, 0)
        planes = []  # the bits of a leaf's number, from the highest
        while half := len(at_leaves) // 2:
            at_leaves, upper = at_leaves[:half], at_leaves[half:]
            planes.append(np.bitwise_or.reduce(upper))
            at_leaves |= upper
        packed = np.array(planes).view(np.uint8)[..., : -(-rows // 8)]
        # Each tree's leaf, a byte for each row. Eight of them are worked on as one word.
        leaves, *lower = np.unpackbits(packed, -1, bitorder="little").view(np.uint64)
        for bits in lower:
            leaves += leaves
            leaves |= bits
        cells = leaves.view(np.uint8) + self._first_cells
        return np.asarray(np.add.reduce(self._leaf_scores.take(cells)))
