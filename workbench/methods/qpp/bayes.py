"""Naive Bayes over features discretised by Fayyad and Irani's (1993) MDL rule."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import log2
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Bools, Floats, Ints, offsets, run_starts
from workbench.errors import WorkbenchError

MOST_ROWS = 10_000_000  # candidates to learn from


@dataclass(frozen=True)
class Bins:
    """One feature's cut points, and ln P(bin|keyphrase) / P(bin|other). NaN has the last bin."""

    cuts: tuple[float, ...]
    log_odds: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.log_odds) != len(self.cuts) + 2:
            raise ValueError("the bins and their cut points do not fit together")

    @classmethod
    def learn(cls, values: Floats, labels: Bools, cuts: Sequence[float]) -> Self:
        bins, size = _bins_of(values, cuts), len(cuts) + 2
        keyphrases = np.bincount(bins[labels], minlength=size) + 1
        others = np.bincount(bins[~labels], minlength=size) + 1
        odds = (keyphrases / keyphrases.sum()) / (others / others.sum())
        return cls(tuple(cuts), tuple(np.log(odds).tolist()))

    def score(self, values: Floats) -> Floats:
        return np.array(self.log_odds)[_bins_of(values, self.cuts)]


class Rows:
    """Columns of the first documents' candidates, up to MOST_ROWS, without their texts."""

    def __init__(self) -> None:
        self._documents: list[tuple[NDArray[Any], ...]] = []
        self._count = 0

    def is_full(self) -> bool:
        return self._count >= MOST_ROWS

    def add(self, *columns: NDArray[Any]) -> None:
        if not self.is_full():
            self._documents.append(columns)
            self._count += len(columns[0])

    def joined(self) -> list[NDArray[Any]]:
        """Each column, joined over all documents. The rows are then dropped, to free memory."""
        documents, self._documents = self._documents, []
        return [np.concatenate(column) for column in zip(*documents, strict=True)]


@dataclass(frozen=True)
class NaiveBayes:
    features: tuple[Bins, ...]

    @classmethod
    def learn(cls, values: Floats, labels: Bools) -> Self:
        if not labels.any():
            raise WorkbenchError(
                "No candidate in the training documents is a gold phrase, so there is nothing to "
                "learn from. Train on more documents, or on gold that occurs in its texts."
            )
        bins = (Bins.learn(column, labels, mdl_cuts(column, labels)) for column in values.T)
        return cls(tuple(bins))

    def scores(self, values: Floats) -> Floats:
        """The log-odds of each row, less the prior, which is the same for all."""
        terms = [bins.score(column) for bins, column in zip(self.features, values.T, strict=True)]
        return np.asarray(np.sum(terms, axis=0))

    def to_json(self) -> dict[str, Any]:
        return {"bins": list(map(asdict, self.features))}

    @classmethod
    def from_json(cls, model: dict[str, Any]) -> Self:
        return cls(msgspec.convert(model["bins"], tuple[Bins, ...]))


def _bins_of(values: Floats, cuts: Sequence[float]) -> Ints:
    return np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))


def mdl_cuts(values: Floats, labels: Bools) -> list[float]:
    """The cut points: split recursively at the lowest entropy while the MDL criterion allows."""
    present = ~np.isnan(values)
    order = values[present].argsort()
    ordered = values[present][order]
    # How many rows, and how many keyphrases, lie before each distinct value.
    rows = np.append(run_starts(ordered), len(ordered))
    hits = offsets(labels[present][order].view(np.uint8))[rows]
    cuts = []
    pending = [(0, len(rows) - 1)]
    while pending:
        low, high = pending.pop()
        step = _best_split(rows[low : high + 1] - rows[low], hits[low : high + 1] - hits[low])
        if step:
            place = rows[low + step]
            cuts.append(float((ordered[place - 1] + ordered[place]) / 2))
            pending += [(low, low + step), (low + step, high)]
    return sorted(cuts)


def _best_split(rows: Ints, hits: Ints) -> int | None:
    """The index of the best cut, or None if MDL rejects it. Both counts are cumulative."""
    if len(rows) < 3:
        return None
    size = int(rows[-1])
    bits = _information(rows, hits) + _information(size - rows, hits[-1] - hits)
    best = int(bits[1:-1].argmin()) + 1
    # The whole, the left part and the right part.
    sizes = np.array([size, rows[best], size - rows[best]])
    keyphrases = np.array([hits[-1], hits[best], hits[-1] - hits[best]])
    entropies = _information(sizes, keyphrases) / sizes
    classes = (keyphrases > 0).astype(int) + (keyphrases < sizes)
    delta = log2(3 ** classes[0] - 2) - (classes * entropies) @ (1, -1, -1)
    gain = entropies[0] - bits[best] / size
    return best if gain > (log2(size - 1) + delta) / size + 1e-12 else None


def _information(sizes: Ints, hits: Ints) -> Floats:
    """Entropy in bits, times the size."""

    def n_log_n(counts: Ints) -> Floats:
        return np.asarray(counts * np.log2(np.maximum(counts, 1)))

    return n_log_n(sizes) - n_log_n(hits) - n_log_n(sizes - hits)
