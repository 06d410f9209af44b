"""The statistics of one table, on one gold set or over several: intervals, tests and verdicts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import isnan

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import mean
from workbench.evaluation.statistics import Comparison, baselines, intervals, paired_tests
from workbench.goldset.model import GoldDocument

PerDocument = Mapping[str, Sequence[float | None]]  # by metric

# Means that differ only by rounding are ties.
DECIMALS = 12


@dataclass(frozen=True)
class Verdict:
    """Which row is highest on a metric, and whether that can be trusted."""

    metric: str
    documents: int
    leader: str | None = None  # None if the metric is defined for no document
    # Its baseline if it has one, else the row that it is least surely ahead of.
    rival: str | None = None
    rival_is_baseline: bool = False
    comparison: Comparison | None = None
    tied: tuple[str, ...] = ()  # the other rows that are as high
    works: int = 0  # the documents, if parallel ones count as one


@dataclass(frozen=True)
class Statistics:
    """By row, then by metric. The verdicts are by metric."""

    intervals: dict[str, dict[str, tuple[float, float]]]
    baselines: dict[str, str]
    comparisons: dict[str, dict[str, Comparison]]
    verdicts: dict[str, Verdict]


def compare(
    rows: Mapping[str, Sequence[PerDocument]],
    sets: Sequence[Sequence[GoldDocument]],
    experiment: Experiment,
    seed: int,
) -> Statistics:
    """Each row has its figures on each of the sets."""
    names, groups = list(next(iter(rows.values()))[0]), parallel_groups(sets)
    values = {
        label: [np.array([each[name] for name in names], float).T for each in row]
        for label, row in rows.items()
    }
    joined = [np.hstack(each) for each in zip(*values.values(), strict=True)]
    bounds = intervals(joined, groups, seed).reshape(len(rows), len(names), 2).tolist()
    others = {a: b for a, b in baselines(list(rows), experiment.baseline).items() if a != b}
    differences = {a: _difference(values[a], values[b]) for a, b in others.items()}
    tests = paired_tests(differences, groups, names, seed)

    def verdict(metric: str) -> Verdict:
        documents, works = sum(map(len, sets)), len(np.unique(np.concatenate(groups)))
        means = {label: mean(mean(each[metric]) for each in row) for label, row in rows.items()}
        figures = {label: round(value or 0, DECIMALS) for label, value in means.items()}
        leader = max(rows, key=figures.__getitem__)
        if means[leader] is None or len(rows) == 1:
            return Verdict(metric, documents, None if means[leader] is None else leader)
        tied = tuple(a for a in rows if a != leader and figures[a] == figures[leader])
        led = partial(Verdict, metric, documents, leader, tied=tied, works=works)
        if leader in others:
            return led(others[leader], True, tests[leader][metric])
        column = {a: [each[:, [names.index(metric)]] for each in row] for a, row in values.items()}
        leads = {a: _difference(column[leader], column[a]) for a in rows if a != leader}
        found = {a: each[metric] for a, each in paired_tests(leads, groups, [metric], seed).items()}
        rival = max(found, key=lambda label: (found[label].p, -found[label].difference))
        return led(rival, False, found[rival])

    return Statistics(
        {
            label: {
                n: (low, high) for n, (low, high) in zip(names, row, strict=True) if not isnan(low)
            }
            for label, row in zip(rows, bounds, strict=True)
        },
        others,
        tests,
        {metric: verdict(metric) for metric in experiment.judged},
    )


def parallel_groups(sets: Sequence[Sequence[GoldDocument]]) -> list[Ints]:
    """A number for each document, which it shares with the other versions of its work.

    Those have one topic or, without a topic, one id. Sets in one language also share ids like "1"
    by chance, so such an id counts only with the same title or text.
    """
    languages = Counter(name for name, _ in {(d.id, d.lang) for each in sets for d in each})
    numbers: dict[object, int] = {}

    def work(document: GoldDocument) -> object:
        if not document.topic and document.is_numbered and languages[document.id] == 1:
            return document.id, document.title or document.text
        return document.topic or document.id

    return [np.array([numbers.setdefault(work(d), len(numbers)) for d in each]) for each in sets]


def _difference(one: Sequence[Floats], other: Sequence[Floats]) -> list[Floats]:
    return [a - b for a, b in zip(one, other, strict=True)]
