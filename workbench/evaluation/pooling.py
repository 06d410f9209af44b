"""What judgments of pooled phrases say about the methods that filled the pools.

Tests and intervals are a sequential t-test's, so one may look after every document: Wang and Ramdas
(2023), "Anytime-valid t-tests and confidence sequences for Gaussian means with unknown variance",
after Lai (1976). The evidence against a mean m is a likelihood ratio, mixed over effect sizes from
N(0, 1/c²). If n values have the mean m + d, and their squared deviations from it sum to Q, it is

    E = √r · ((Q + n d²) / (Q + r n d²))^(n/2),  where r = c² / (n + c²).

For normal values of mean m, the chance that E ever reaches 1/p is at most p. Precisions are only
roughly normal, so we add a least n and a least Q. Both can only lower the evidence.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from math import exp, log, sqrt
from statistics import fmean, harmonic_mean
from typing import Literal, Self, TypeAlias

import numpy as np

from workbench.arrays import Floats
from workbench.evaluation.metrics import mean
from workbench.evaluation.statistics import ALPHA, holm
from workbench.methods.base import UNKNOWN

Mark: TypeAlias = Literal["good", "bad", "skip"]
Outcome: TypeAlias = Literal["ahead", "level", "open"]
Interval: TypeAlias = tuple[float, float]

MARGIN = 0.05  # two methods are level once their difference in precision is shown to be smaller
MOST_DOCUMENTS = 2000  # that a forecast will name
# Fewer documents say too little about the lead, so the forecast is then a usual total.
_FEWEST_TO_FORECAST, _USUAL_DOCUMENTS = 5, 30

_PRIOR_PRECISION = 2  # c²
_FEWEST_TO_TEST = 10
_FEWEST_FOR_LEVEL = 60  # 95% of such samples meet a kind of document that is one in twenty
# Q is at least this over `Shares.phrases`, since documents that agree by chance prove little.
_LEAST_SQUARES = 3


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
class Shares:
    """A share on each document, or a difference of two, as the t-test needs it."""

    count: int
    mean: float
    variance: float
    phrases: float  # that a share is taken of: the fewer, the more it varies by chance

    @classmethod
    def of(cls, values: Floats, phrases: float) -> Self:
        variance = float(values.var(ddof=1)) if len(values) > 1 else 0
        return cls(len(values), float(values.mean()), variance, phrases)

    def p_value(self) -> float:
        """1/E for a mean of 0, and at most 1."""
        if self.count < _FEWEST_TO_TEST:
            return 1.0
        (squares, r), shift = self._terms(), self.count * self.mean**2
        log_evidence = (log(r) + self.count * log((squares + shift) / (squares + r * shift))) / 2
        return exp(-max(log_evidence, 0))

    def interval(self, lowest: float) -> Interval:
        """The means from `lowest` to 1 at which E is below 1/α."""
        if self.count < _FEWEST_TO_TEST:
            return lowest, 1.0
        squares, r = self._terms()
        ratio = (ALPHA**2 * r) ** (-1 / self.count)
        radius = sqrt(squares / self.count * (ratio - 1) / (1 - r * ratio))
        return max(self.mean - radius, lowest), min(self.mean + radius, 1.0)

    def is_level(self) -> bool:
        return self.count >= _FEWEST_FOR_LEVEL and max(map(abs, self.interval(-1.0))) < MARGIN

    def _terms(self) -> tuple[float, float]:
        """Q and r."""
        squares = max((self.count - 1) * self.variance, _LEAST_SQUARES / self.phrases)
        return squares, _PRIOR_PRECISION / (self.count + _PRIOR_PRECISION)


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
        leads = [Shares.of(self._precisions[a] - self._precisions[b], self.top) for a, b in pairs]
        tests = decide(leads)
        undecided = sum(outcome != "ahead" for _, outcome in tests)
        found = []
        for pair, lead, (p, outcome) in zip(pairs, leads, tests, strict=True):
            more = _forecast(lead, undecided) if outcome == "open" else 0
            found.append(PairTest(*pair, max(lead.mean, 0), lead.interval(-1.0), p, outcome, more))
        return found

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
        phrases = 0
        for document in self.judged:
            pooled = set().union(*document.lists.values())
            phrases += sum(sum(m[key] != "skip" for m in document.marks) > 1 for key in pooled)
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
        return Agreement(judges, phrases, share, kappa)

    @cached_property
    def _precisions(self) -> dict[str, Floats]:
        return {
            method: np.array([document.precision(method, self.top) for document in self.judged])
            for method in self.methods
        }

    def _result(self, method: str) -> PoolResult:
        recalls = [document.recall(method) for document in self.judged]
        good = [total for document in self.judged if (total := sum(document.goodness.values()))]
        seconds = mean(document.cpu_seconds.get(method) for document in self.judged)
        return PoolResult(
            method,
            *_with_interval(self._precisions[method], [self.top]),
            *_with_interval(np.array([recall for recall in recalls if recall is not None]), good),
            mean(len(document.lists[method]) for document in self.judged),
            None if seconds is None else seconds * self.documents,
            sum(method in document.failed for document in self.judged),
            self.learned_from.get(method, UNKNOWN),
        )


def _with_interval(shares: Floats, sizes: Sequence[float]) -> tuple[float | None, Interval | None]:
    sample = Shares.of(shares, harmonic_mean(sizes)) if len(shares) else None
    return (sample.mean, sample.interval(0.0)) if sample else (None, None)


def decide(leads: Sequence[Shares]) -> list[tuple[float, Outcome]]:
    """The corrected p and the outcome of each pair, from its differences on the documents."""
    corrected = holm(np.array([lead.p_value() for lead in leads])[:, None])
    return [
        (p, "ahead" if p < ALPHA else "level" if lead.is_level() else "open")
        for lead, p in zip(leads, corrected[:, 0].tolist(), strict=True)
    ]


def _forecast(lead: Shares, undecided: int) -> int:
    """How many more documents like these would give an outcome, among so many undecided pairs."""

    def is_enough(more: int) -> bool:
        later = replace(lead, count=lead.count + more)
        return later.p_value() < ALPHA / undecided or later.is_level()

    if lead.count < _FEWEST_TO_FORECAST:
        return _USUAL_DOCUMENTS - lead.count
    return bisect_left(range(MOST_DOCUMENTS), True, lo=1, key=is_enough)
