"""Bootstrap intervals, paired permutation tests, Holm's correction and rank agreement.

The values have a row for each document and a column for each figure, with NaN where a figure is
undefined. All columns see the same draws, so no column's result depends on the others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.errors import unknown

ALPHA = 0.05
BOOTSTRAP_SAMPLES = 2_000
PERMUTATIONS = 9_999
_BATCH = 200
# Sums that differ only by rounding are ties.
_DECIMALS = 9


@dataclass(frozen=True)
class Comparison:
    """One metric against the baseline's."""

    difference: float
    p: float  # Holm-corrected
    p_uncorrected: float

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


def baselines(labels: Sequence[str], baseline: str | None) -> dict[str, str]:
    """The baseline of each row, which may be the row itself. Empty if there is no such baseline.

    With several tokenizers, rows are `likey@stem`: a method then stands for its row with each
    tokenizer, and a tokenizer for each method's row.
    """
    if baseline is None:
        return {}
    pairs = {}
    for label in labels:
        method, _, tokenizer = label.rpartition("@")
        options = (baseline, f"{baseline}@{tokenizer}", f"{method}@{baseline}")
        # An outside run has no tokenizer, and meets the first row of that method.
        first = (each for each in labels if each.rpartition("@")[0] == baseline)
        if other := next((each for each in (*options, *first) if each in labels), None):
            pairs[label] = other
    return pairs


def check_baseline(labels: Sequence[str], baseline: str | None) -> None:
    if baseline and not baselines(labels, baseline):
        raise unknown("baseline", baseline, labels)


def paired_tests(
    differences: Mapping[str, Floats], names: Sequence[str], seed: int
) -> dict[str, dict[str, Comparison]]:
    """One family of tests for each metric: all the rows that have a baseline."""
    if not differences:
        return {}
    raw = p_values(np.hstack(list(differences.values())), seed).reshape(len(differences), -1)
    return {
        label: {
            name: Comparison(float(np.nanmean(column)), float(corrected), float(uncorrected))
            for name, column, corrected, uncorrected in zip(names, values.T, *p, strict=True)
            if not np.isnan(column).all()
        }
        for (label, values), *p in zip(differences.items(), holm(raw), raw, strict=True)
    }


def intervals(values: Floats, seed: int) -> Floats:
    """A row for each column: the 95% percentile interval of its mean. NaN for one document."""
    from scipy.stats import bootstrap

    count, width = values.shape
    if count < 2:
        return np.full((width, 2), np.nan)
    filled, defined = np.nan_to_num(values), (~np.isnan(values)).astype(float)
    overall = filled.sum(0) / np.maximum(defined.sum(0), 1)

    def means(drawn: Ints, axis: int) -> Floats:
        rows = np.array([np.bincount(row, minlength=count) for row in np.atleast_2d(drawn)], float)
        sizes = rows @ defined
        # A draw without any defined value tells nothing, and stays at the mean.
        found = np.where(sizes > 0, rows @ filled / np.maximum(sizes, 1), overall)
        return np.asarray(found.T if drawn.ndim > 1 else found[0])

    bounds = bootstrap(
        (np.arange(count),),
        means,
        n_resamples=BOOTSTRAP_SAMPLES,
        batch=_BATCH,
        vectorized=True,
        confidence_level=1 - ALPHA,
        method="percentile",
        rng=seed,
    ).confidence_interval
    return np.where(defined.sum(0) > 1, bounds, np.nan).T.round(_DECIMALS)


def p_values(differences: Floats, seed: int) -> Floats:
    """Two-sided, for each column's mean being 0. Exact for up to 13 documents."""
    from scipy.stats import permutation_test

    count, width = differences.shape
    if count < 2:
        return np.ones(width)
    filled = np.nan_to_num(differences)
    # SciPy flips the signs of a sample of ones, and each flip swaps one document's two scores.
    found = permutation_test(
        (np.ones(count),),
        lambda signs, axis: np.abs(signs @ filled).round(_DECIMALS),
        permutation_type="samples",
        vectorized=True,
        n_resamples=PERMUTATIONS,
        batch=_BATCH,
        alternative="greater",
        rng=seed,
    )
    return np.asarray(found.pvalue)


def holm(raw: Floats) -> Floats:
    """Each column is one family of tests."""
    order = raw.argsort(axis=0)
    factors = np.arange(len(raw), 0, -1)[:, None]
    stepped = np.maximum.accumulate(np.take_along_axis(raw, order, axis=0) * factors, axis=0)
    return np.take_along_axis(np.minimum(stepped, 1), order.argsort(axis=0), axis=0)


def kendall_tau(one: Sequence[float], other: Sequence[float]) -> float | None:
    """τ-b. None if one side ties all its values."""
    from scipy.stats import kendalltau

    return float(kendalltau(one, other).statistic) if len(set(one)) > 1 < len(set(other)) else None
