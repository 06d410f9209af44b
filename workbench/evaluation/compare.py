"""Give each result its intervals, and its tests against the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.arrays import Floats
from workbench.errors import unknown
from workbench.evaluation.metrics import per_document
from workbench.evaluation.results import Comparison, Result, Section
from workbench.evaluation.significance import holm, intervals, p_values


def baselines(labels: Sequence[str], baseline: str | None) -> dict[str, str]:
    """The row that each row is tested against. With several tokenizers, rows are `likey@stem`:
    a method then stands for its row with each tokenizer, and a tokenizer for each method's row."""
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
    if not pairs:
        raise unknown("baseline", baseline, labels)
    return {label: other for label, other in pairs.items() if label != other}


def with_statistics(section: Section, baseline: str | None) -> Section:
    results = section.results
    names, seed = list(results[0].metrics), results[0].settings.seed
    values = {result.method: _values(result) for result in results}
    bounds = intervals(np.hstack(list(values.values())), seed).reshape(len(results), len(names), 2)
    pairs = baselines(list(values), baseline)
    tests = _tests({label: values[label] - values[pairs[label]] for label in pairs}, names, seed)
    completed = (
        replace(
            result,
            intervals={
                name: (low, high)
                for name, (low, high) in zip(names, rows.tolist(), strict=True)
                if not np.isnan(low)
            },
            baseline=pairs.get(result.method),
            comparisons=tests.get(result.method, {}),
        )
        for result, rows in zip(results, bounds, strict=True)
    )
    return replace(section, results=tuple(completed))


def _values(result: Result) -> Floats:
    found = per_document(result.outcomes, result.settings.cutoffs, result.settings.precision)
    return np.array(list(found.values()), float).T


def _tests(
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
