"""Tests and intervals for a mean that stay valid however often one looks, and whenever one stops.

Waudby-Smith and Ramdas (2024), "Estimating means of bounded random variables by betting". Against
the claim that values in [0, 1] have the mean m, a gambler stakes a share of their wealth on each
next value being above m, and another on its being below. If the claim is true, the chance that
their wealth ever grows 1/p times is at most p (Ville's inequality). Nothing is assumed about the
values' distribution. Our choice: a mixture of fixed shares, so the values' order doesn't matter.
"""

from math import exp, log

import numpy as np

from workbench.arrays import Floats

# Differences between methods are small beside their range, so bold stakes mostly pay best.
_STAKES = np.array([0.98, 0.7, 0.4, 0.2, 0.1])
_LOG_WEIGHTS = np.log(np.array([0.5, 0.2, 0.15, 0.1, 0.05]) / 2)  # half of each goes on either side
_HALVINGS = 20


def log_wealth(values: Floats, mean: float, times: float = 1) -> float:
    """The evidence against a mean strictly between 0 and 1, if each value were seen `times`."""
    gains = np.stack([(values - mean) / mean, (mean - values) / (1 - mean)])
    growth = np.log1p(_STAKES[:, None] * gains[:, None, :]).sum(axis=2)
    return float(np.logaddexp.reduce(times * growth + _LOG_WEIGHTS, axis=None))


def p_value(values: Floats, mean: float) -> float:
    return exp(-max(log_wealth(values, mean), 0))


def interval(values: Floats, alpha: float) -> tuple[float, float]:
    """The means that are not rejected. All such intervals of a study hold at once, with 1 - α."""

    def end(outside: float) -> float:
        inside = float(values.mean())
        for _ in range(_HALVINGS if inside != outside else 0):
            middle = (inside + outside) / 2
            if log_wealth(values, middle) >= -log(alpha):
                outside = middle
            else:
                inside = middle
        return outside

    return end(0), end(1)
