"""How the documents' values become one figure.

    macro   the mean of the documents' values
    micro   the summed hits, divided by the summed places or gold
    means   as macro, but F1 is the harmonic mean of the mean precision and the mean recall

Each is a function of a few sums over the documents. So a document has "terms" to be summed: its
weighted value (for `means`, two values) and then its weight. Any draw of documents gives a figure.
"""

from collections.abc import Mapping, Sequence
from math import fsum, isnan

import numpy as np

from workbench.arrays import Floats, ratio
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import DIVISORS, METRICS, Formula, Matches, per_document


def terms_of(
    documents: Sequence[Matches],
    values: Mapping[str, Sequence[float | None]],
    experiment: Experiment,
) -> Floats:
    """By document, metric and term, from the values of `per_document`. NaN where undefined."""

    def table(formulas: Mapping[str, Formula], others: Mapping[str, object]) -> Floats:
        found = per_document(documents, experiment.k, experiment.precision, formulas)
        return np.array([found.get(name, others[name]) for name in values], float).T

    sides = [np.array(list(values.values()), float).T]
    weights: Floats = np.ones(sides[0].shape)
    if experiment.average == "micro":
        weights = table(DIVISORS, dict(zip(values, weights.T, strict=True)))
    if experiment.average == "means":
        sides = [table({"F1": METRICS[side]}, values) for side in ("P", "R")]
    weights[np.isnan(sides[0])] = np.nan
    return np.stack([*(side * weights for side in sides), weights], -1)


def figures(sums: Floats) -> Floats:
    """The figure of each sum of terms, which are the last axis. 0 without any weight."""
    first, last, weight = sums[..., 0], sums[..., -2], sums[..., -1]
    return ratio(np.where(first == last, first, ratio(2 * first * last, first + last)), weight)


def averages(terms: Floats) -> list[float | None]:
    """Each metric's figure. None if it is defined for no document."""
    # Exact sums, so that the order of the documents changes no digit.
    sums = np.apply_along_axis(lambda column: fsum(column.tolist()), 0, np.nan_to_num(terms))
    found = np.where(np.isnan(terms[..., -1]).all(0), np.nan, figures(sums)).tolist()
    return [None if isnan(figure) else figure for figure in found]
