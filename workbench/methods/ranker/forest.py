"""Boosted trees, applied with NumPy alone.

So extraction neither waits for LightGBM's import nor needs its OpenMP, and a model from a colleague
never reaches a parser written in C. All trees descend together, a level at a time, and a node
holds one bit for each row: whether the row gets there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats, Ints, offsets

MAX_LEAVES = 32
_ROWS_AT_ONCE = 512
_BITS = (np.arange(MAX_LEAVES) >> np.arange(MAX_LEAVES.bit_length() - 1)[:, None] & 1).astype(bool)


@dataclass(frozen=True, eq=False)
class Level:
    """The splits at one depth. Its nodes are all their left children, then all their right ones."""

    parents: Ints  # indices into the nodes of the level above, or into the roots
    features: Ints
    thresholds: Floats  # a greater value goes right
    gains: Floats  # what getting to each node adds to the score


@dataclass(frozen=True, eq=False)
class Forest:
    levels: tuple[Level, ...]

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[Level, ...]]]:
        return type(self), (self.levels,)

    def scores(self, values: Floats) -> Floats:
        """Each candidate's score. `values` has features as rows and candidates as columns."""
        scores = np.zeros(values.shape[1])
        for start in range(0, len(scores) if self.levels else 0, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            scores[part] = self._scores(values[:, part])
        return scores

    def contributions(self, values: Floats) -> Floats:
        """Each feature's part of one candidate's score: the gains at its splits (Saabas 2014)."""
        if not self.levels:
            return np.zeros(len(values))
        reached = self._reached(values[:, None])[self._trees : -1, 0] > 0
        features = np.concatenate([np.tile(level.features, 2) for level in self.levels])
        gains = np.concatenate([level.gains for level in self.levels])
        return np.bincount(features, gains * reached, len(values)).astype(np.float64)

    def to_json(self) -> list[dict[str, list[float]]]:
        return [
            {
                "parents": level.parents.tolist(),
                "features": level.features.tolist(),
                # The shortest digits that give the same 32 bits.
                "thresholds": [float(str(each)) for each in level.thresholds],
                "gains": level.gains.tolist(),
            }
            for level in self.levels
        ]

    @classmethod
    def from_json(cls, stored: list[dict[str, Any]], features: int) -> Self:
        """Raises ValueError unless these are sound trees over that many features."""
        levels = tuple(
            Level(
                np.array(level["parents"], np.int64),
                np.array(level["features"], np.int64),
                np.array(level["thresholds"], np.float32),
                np.array(level["gains"], np.float64),
            )
            for level in stored
        )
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
        forest = cls(levels)
        if levels:
            _ = forest._leaves  # refuses a tree that has too many
        return forest

    def _scores(self, values: Floats) -> Floats:
        nodes, leaf_scores = self._leaves
        at_leaf = self._reached(values).take(nodes, 0)
        leaves = np.zeros((self._trees, values.shape[1]), np.uint8)
        for bit in _BITS[::-1]:
            plane = np.bitwise_or.reduce(at_leaf[bit]).view(np.uint8)
            leaves += leaves
            leaves += np.unpackbits(plane, 1, values.shape[1])
        rows = np.arange(self._trees)[:, None] * MAX_LEAVES
        return np.asarray(leaf_scores.take(leaves + rows).sum(0))

    def _reached(self, values: Floats) -> Ints:
        """For each node, roots first, a bit for each candidate that reaches it. Then a zero row."""
        features, thresholds, tests = self._tests
        count = values.shape[1]
        passed = np.zeros((len(features), -(-count // 64)), np.uint64)
        bits = np.packbits(values.take(features, 0) > thresholds[:, None], 1)
        passed.view(np.uint8)[:, : bits.shape[1]] = bits
        reached = np.zeros((self._starts[-1] + 1, passed.shape[1]), np.uint64)
        reached[: self._trees].view(np.uint8)[:, : bits.shape[1]] = np.packbits([True] * count)
        for (parents, nodes), test in zip(self._level_nodes(), tests, strict=True):
            here = reached.take(parents, 0)
            left, right = reached[nodes].reshape(2, len(parents), -1)
            np.bitwise_and(here, passed.take(test, 0), out=right)
            np.bitwise_xor(here, right, out=left)
        return reached

    def _level_nodes(self) -> Iterator[tuple[Ints, slice]]:
        """For each level, its parents and its nodes, as numbered through the whole forest."""
        starts = self._starts
        for depth, level in enumerate(self.levels):
            yield level.parents + starts[depth], slice(starts[depth + 1], starts[depth + 2])

    @property
    def _trees(self) -> int:
        return len(self.levels[0].parents)

    @cached_property
    def _starts(self) -> Ints:
        return offsets(np.array([self._trees, *(len(level.gains) for level in self.levels)]))

    @cached_property
    def _tests(self) -> tuple[Ints, Floats, list[Ints]]:
        """The distinct (feature, threshold) tests, and for each level its splits' test numbers."""
        keys = [each.features << 32 | each.thresholds.view(np.uint32) for each in self.levels]
        distinct, which = np.unique(np.concatenate(keys), return_inverse=True)
        tests = np.split(which, np.cumsum([len(each) for each in keys[:-1]], dtype=np.int64))
        return distinct >> 32, distinct.astype(np.uint32).view(np.float32), list(tests)

    @cached_property
    def _leaves(self) -> tuple[Ints, Floats]:
        """The leaves' nodes, by leaf and tree, and their scores, by tree and leaf."""
        trees, node_scores = np.arange(self._starts[-1]), np.zeros(self._starts[-1] + 1)
        is_leaf = np.ones(len(trees), np.bool_)
        for (parents, nodes), level in zip(self._level_nodes(), self.levels, strict=True):
            trees[nodes] = np.tile(trees[parents], 2)
            node_scores[nodes] = np.tile(node_scores[parents], 2) + level.gains
            is_leaf[parents] = False
        counts = np.bincount(trees[is_leaf])
        if counts.max() > MAX_LEAVES:
            raise ValueError(f"one of its trees has more than {MAX_LEAVES} leaves")
        table = np.full((self._trees, MAX_LEAVES), len(trees))
        order = trees[is_leaf].argsort(kind="stable")
        table[np.arange(MAX_LEAVES) < counts[:, None]] = is_leaf.nonzero()[0][order]
        return table.T.copy(), node_scores[table]
