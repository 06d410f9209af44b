"""The statistics of one table, on one gold set or over several: intervals, tests and verdicts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from math import isnan
from typing import TypeVar

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.statistics import Comparison, baselines, intervals, paired_tests
from workbench.goldset.model import GoldDocument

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


@dataclass(frozen=True, kw_only=True)
class Figures:
    """One method's row of a table: on one gold set, or over several. None stands for unknown."""

    method: str
    # Means over documents. Metrics go by names like "P@60".
    metrics: dict[str, float | None] = field(default_factory=dict, repr=False)
    returned: float  # phrases, of the places at the largest cut-off
    not_in_text: float | None  # the share of those phrases that their text lacks
    unjudged: float | None  # the share of phrases at the headline's cut-off, if the gold was pooled
    # Sums over documents.
    documents: int
    failures: int
    cpu_seconds: float | None  # a failed document counts as an average one
    input_tokens: int | None  # of all replies, whenever they were paid for
    output_tokens: int | None
    cost: float | None
    # These come from `compare`.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    baseline: str | None = None
    comparisons: dict[str, Comparison] = field(default_factory=dict, repr=False)


F = TypeVar("F", bound=Figures)


def compare(
    rows: Sequence[F],
    by_document: Sequence[Sequence[Mapping[str, Sequence[float | None]]]],
    sets: Sequence[Sequence[GoldDocument]],
    experiment: Experiment,
    seed: int,
) -> tuple[tuple[F, ...], dict[str, Verdict]]:
    """The rows with their intervals and tests, and the verdict on each metric.

    `by_document` holds the documents' values: for each row and set, by metric.
    """
    labels, names = [row.method for row in rows], list(rows[0].metrics)
    groups = parallel_groups(sets)
    values = {
        label: [np.array([on_set[name] for name in names], float).T for on_set in on_sets]
        for label, on_sets in zip(labels, by_document, strict=True)
    }
    joined = [np.hstack(on_set) for on_set in zip(*values.values(), strict=True)]
    bounds = intervals(joined, groups, seed).reshape(len(rows), len(names), 2).tolist()
    others = {a: b for a, b in baselines(labels, experiment.baseline).items() if a != b}
    differences = {a: _difference(values[a], values[b]) for a, b in others.items()}
    tests = paired_tests(differences, groups, names, seed)

    def verdict(metric: str) -> Verdict:
        documents, works = sum(map(len, sets)), len(np.unique(np.concatenate(groups)))
        means = {row.method: row.metrics[metric] for row in rows}
        figures = {label: round(value or 0, DECIMALS) for label, value in means.items()}
        leader = max(labels, key=figures.__getitem__)
        if means[leader] is None or len(rows) == 1:
            return Verdict(metric, documents, None if means[leader] is None else leader)
        tied = tuple(a for a in labels if a != leader and figures[a] == figures[leader])
        led = partial(Verdict, metric, documents, leader, tied=tied, works=works)
        if leader in others:
            return led(others[leader], True, tests[leader][metric])
        column = {a: [on_set[:, [names.index(metric)]] for on_set in values[a]] for a in labels}
        leads = {a: _difference(column[leader], column[a]) for a in labels if a != leader}
        found = {a: test[metric] for a, test in paired_tests(leads, groups, [metric], seed).items()}
        rival = max(found, key=lambda label: (found[label].p, -found[label].difference))
        return led(rival, False, found[rival])

    def completed(row: F, ends: list[list[float]]) -> F:
        pairs = zip(names, ends, strict=True)
        known = {name: (low, high) for name, (low, high) in pairs if not isnan(low)}
        baseline, comparisons = others.get(row.method), tests.get(row.method, {})
        return replace(row, intervals=known, baseline=baseline, comparisons=comparisons)

    return tuple(map(completed, rows, bounds)), {name: verdict(name) for name in experiment.judged}


def parallel_groups(sets: Sequence[Sequence[GoldDocument]]) -> list[Ints]:
    """A number for each document, which it shares with the other versions of its work.

    Those have one topic or, without a topic, one id. Sets in one language also share ids like "1"
    by chance, so such an id counts only with the same title or text.
    """
    languages = Counter(name for name, _ in {(d.id, d.lang) for d in chain(*sets)})
    numbers: dict[object, int] = {}

    def work(document: GoldDocument) -> object:
        if not document.topic and document.is_numbered and languages[document.id] == 1:
            return document.id, document.title or document.text
        return document.topic or document.id

    return [np.array([numbers.setdefault(work(d), len(numbers)) for d in docs]) for docs in sets]


def _difference(first: Sequence[Floats], second: Sequence[Floats]) -> list[Floats]:
    return [a - b for a, b in zip(first, second, strict=True)]
