"""What judgments of pooled phrases say about the methods that filled the pools.

Its tests and intervals stay valid however often one looks, and whenever one stops: Waudby-Smith and
Ramdas (2024), "Estimating means of bounded random variables by betting". Against the claim that
values in [0, 1] have the mean m, a gambler stakes a share of their wealth on each next value being
above m, and another on its being below. If the claim is true, the chance that their wealth ever
grows 1/p times is at most p (Ville's inequality). Nothing is assumed about the values'
distribution. Our choice: a mixture of fixed shares, so the values' order doesn't matter.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from math import exp, log
from statistics import fmean
from typing import Literal, TypeAlias, TypeVar

import numpy as np

from workbench.arrays import Floats
from workbench.evaluation.metrics import mean
from workbench.evaluation.statistics import ALPHA, holm
from workbench.methods.base import UNKNOWN

Mark: TypeAlias = Literal["good", "bad", "skip"]
Outcome: TypeAlias = Literal["ahead", "level", "open"]
Interval: TypeAlias = tuple[float, float]
FloatOrArray = TypeVar("FloatOrArray", float, Floats)

MARGIN = 0.05  # two methods are level once their difference in precision is shown to be smaller
MOST_DOCUMENTS = 2000  # that a forecast will name
# Fewer documents say too little about the lead, so the forecast is then a usual total.
_FEWEST_TO_FORECAST, _USUAL_DOCUMENTS = 5, 30

# Differences between methods are small beside their range, so bold stakes mostly pay best.
_STAKES = np.array([0.98, 0.7, 0.4, 0.2, 0.1])
_LOG_WEIGHTS = np.log(np.array([0.5, 0.2, 0.15, 0.1, 0.05]) / 2)  # half of each goes on either side
_HALVINGS = 20


@dataclass(frozen=True)
class JudgedDocument:
    """Phrases go by their matching keys. Each judge has marked all that are in the lists."""

    id: str
    lists: Mapping[str, Sequence[str]]  # by method
    marks: Sequence[Mapping[str, Mark]]  # of each judge
    cpu_seconds: Mapping[str, float | None] = field(default_factory=dict)
    failed: frozenset[str] = frozenset()

    @cached_property
    def goodness(self) -> dict[str, float]:
        return goodness(self.marks)

    @property
    def is_comparable(self) -> bool:
        """False if all of one method's phrases were skipped, which leaves its precision unknown."""
        return all(not keys or self.goodness.keys() & keys for keys in self.lists.values())

    def precision(self, method: str, top: int) -> float:
        """A skipped phrase counts as the method's judged ones do, and an empty place as bad."""
        keys = self.lists[method]
        return (mean(map(self.goodness.get, keys)) or 0) * len(keys) / top

    def recall(self, method: str) -> float | None:
        total = sum(self.goodness.values())
        found = sum(self.goodness.get(key, 0) for key in self.lists[method])
        return min(found / total, 1) if total else None


def goodness(judges: Iterable[Mapping[str, Mark]]) -> dict[str, float]:
    """For each phrase, the share of those who did not skip it that found it good."""
    votes: dict[str, list[bool]] = {}
    for marks in judges:
        for key, mark in marks.items():
            if mark != "skip":
                votes.setdefault(key, []).append(mark == "good")
    return {key: fmean(answers) for key, answers in votes.items()}


@dataclass(frozen=True)
class PoolResult:
    """One method's means over the documents. None where there are none to average."""

    method: str
    precision: float | None
    precision_interval: Interval | None
    recall: float | None
    recall_interval: Interval | None
    returned: float | None
    cpu_seconds: float | None  # for all documents, as in a report
    failures: int
    learned_from: str


@dataclass(frozen=True)
class PairTest:
    """The precision of `method` minus that of `rival`, which is no higher."""

    method: str
    rival: str
    difference: float
    interval: Interval
    p: float  # corrected for all pairs
    outcome: Outcome
    documents_needed: int  # beyond those judged, if the rest are like them


@dataclass(frozen=True)
class Agreement:
    """How far pairs of judges agree, on the pooled phrases that both called good or bad."""

    judges: int
    phrases: int
    share: float
    kappa: float | None


@dataclass(frozen=True, repr=False)
class PoolScores:
    """All that a verdict says. Renderers only draw it."""

    name: str
    lang: str
    top: int
    methods: tuple[str, ...]
    judged: tuple[JudgedDocument, ...]
    remaining: int  # documents of the sample that could still count
    signature: str = ""
    notices: tuple[str, ...] = ()
    learned_from: Mapping[str, str] = field(default_factory=dict)  # by method

    @property
    def documents(self) -> int:
        return len(self.judged)

    @cached_property
    def results(self) -> list[PoolResult]:
        """Each method's means, the highest precision first."""
        return sorted(map(self._result, self.methods), key=lambda r: -round(r.precision or 0, 9))

    @cached_property
    def comparisons(self) -> list[PairTest]:
        if not self.judged:
            return []
        pairs = list(combinations((result.method for result in self.results), 2))
        leads = [self._precisions[method] - self._precisions[rival] for method, rival in pairs]
        tests = decide(leads)
        undecided = sum(outcome != "ahead" for _, outcome in tests)
        return [
            PairTest(
                *pair,
                max(float(lead.mean()), 0),
                _lead_interval(lead),
                p,
                outcome,
                _forecast(lead, undecided) if outcome == "open" else 0,
            )
            for pair, lead, (p, outcome) in zip(pairs, leads, tests, strict=True)
        ]

    @property
    def leader(self) -> str | None:
        return self.results[0].method if self.judged else None

    @property
    def documents_needed(self) -> int:
        """How many more, until the leader is ahead of or level with all others. 0 is a verdict."""
        if len(self.methods) < 2:
            return 0
        needed = (test.documents_needed for test in self.comparisons if test.method == self.leader)
        return max(needed, default=_USUAL_DOCUMENTS)

    @property
    def is_decided(self) -> bool:
        return len(self.methods) > 1 and not self.documents_needed

    @cached_property
    def agreement(self) -> Agreement | None:
        """Cohen's κ, with the pairs of judges pooled if there are more than two."""
        counts: Counter[tuple[Mark, Mark]] = Counter()
        for document in self.judged:
            pooled = set().union(*document.lists.values())
            for ours, theirs in combinations(document.marks, 2):
                pairs = ((ours[key], theirs[key]) for key in pooled)
                counts.update(pair for pair in pairs if "skip" not in pair)
        if not (total := counts.total()):
            return None
        share = (counts["good", "good"] + counts["bad", "bad"]) / total
        first, second = (
            sum(count for pair, count in counts.items() if pair[side] == "good") / total
            for side in (0, 1)
        )
        chance = first * second + (1 - first) * (1 - second)
        kappa = (share - chance) / (1 - chance) if chance < 1 else None
        judges = max(len(document.marks) for document in self.judged)
        return Agreement(judges, total, share, kappa)

    @cached_property
    def _precisions(self) -> dict[str, Floats]:
        return {
            method: np.array([document.precision(method, self.top) for document in self.judged])
            for method in self.methods
        }

    def _result(self, method: str) -> PoolResult:
        recalls = [document.recall(method) for document in self.judged]
        seconds = mean(document.cpu_seconds.get(method) for document in self.judged)
        return PoolResult(
            method,
            *_with_interval(self._precisions[method]),
            *_with_interval(np.array([recall for recall in recalls if recall is not None])),
            mean(len(document.lists[method]) for document in self.judged),
            None if seconds is None else seconds * self.documents,
            sum(method in document.failed for document in self.judged),
            self.learned_from.get(method, UNKNOWN),
        )


def _with_interval(values: Floats) -> tuple[float | None, Interval | None]:
    return (float(values.mean()), interval(values, ALPHA)) if len(values) else (None, None)


def decide(leads: Sequence[Floats]) -> list[tuple[float, Outcome]]:
    """The corrected p and the outcome of each pair, from its differences on the documents."""
    raw = np.array([p_value(_unit(lead), _unit(0.0)) for lead in leads])
    return [
        (p, "ahead" if p < ALPHA else "level" if _is_level(lead) else "open")
        for lead, p in zip(leads, holm(raw[:, None])[:, 0].tolist(), strict=True)
    ]


def _unit(lead: FloatOrArray) -> FloatOrArray:
    """A difference in [-1, 1], moved to the [0, 1] that the tests take."""
    return (1 + lead) / 2


def _lead_interval(lead: Floats) -> Interval:
    low, high = interval(_unit(lead), ALPHA)
    return 2 * low - 1, 2 * high - 1


def _is_level(lead: Floats, times: float = 1) -> bool:
    evidence = (log_wealth(_unit(lead), _unit(edge), times) for edge in (MARGIN, -MARGIN))
    return abs(lead.mean()) < MARGIN and all(wealth >= -log(ALPHA) for wealth in evidence)


def _forecast(lead: Floats, undecided: int) -> int:
    """How many more documents like these would give an outcome, among so many undecided pairs."""

    def is_enough(more: int) -> bool:
        times = 1 + more / len(lead)
        is_ahead = log_wealth(_unit(lead), _unit(0.0), times) > log(undecided / ALPHA)
        return is_ahead or _is_level(lead, times)

    if len(lead) < _FEWEST_TO_FORECAST:
        return _USUAL_DOCUMENTS - len(lead)
    return bisect_left(range(MOST_DOCUMENTS), True, lo=1, key=is_enough)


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
