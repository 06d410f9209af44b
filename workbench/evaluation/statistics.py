"""A table's figures: averages, bootstrap intervals, paired permutation tests, and its verdicts.

    macro   the mean of the documents' values
    micro   the summed hits, divided by the summed places or gold
    means   as macro, but F1 is the harmonic mean of the mean precision and the mean recall

Each average is a function of a few sums. So a document has "terms" to be summed: its weighted value
(for `means`, two values) and then its weight. Any draw of documents gives a figure.

A row's terms come as an array for each gold set, by document, metric and term. A figure is the mean
of the sets' figures. `groups` numbers each set's documents, and those with one number are drawn
together, as parallel documents must be. All metrics and rows see the same draws, so no result
depends on the others.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product
from math import ceil, fsum, isnan, log2
from statistics import NormalDist
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.arrays import Floats, Ints, ratio
from workbench.errors import unknown
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import DIVISORS, METRICS, Formula, Matches, per_document
from workbench.goldset.model import GoldDocument
from workbench.methods.base import LearnedFrom

ALPHA = 0.05
POWER = 0.8
BOOTSTRAP_SAMPLES = 2_000
PERMUTATIONS = 9_999
_BATCH = 50
_DECIMALS = 9  # of an interval's ends
_NUDGE = 1e-5  # the share of a group that is added once more, to find its pull on a figure

# Figures that differ only by rounding are ties.
DECIMALS = 12


def measure(
    documents: Sequence[Matches], experiment: Experiment
) -> tuple[dict[str, list[float | None]], Floats, dict[str, float | None]]:
    """Each metric's values by document, the terms, and its average. NaN and None are undefined."""
    values = per_document(documents, experiment.k, experiment.precision)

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
    terms = np.stack([*(side * weights for side in sides), weights], -1)
    # Exact sums, so that the order of the documents changes no digit.
    sums = np.apply_along_axis(lambda column: fsum(column.tolist()), 0, np.nan_to_num(terms))
    averages = np.where(np.isnan(weights).all(0), np.nan, figures(sums)).tolist()
    named = zip(values, averages, strict=True)
    return values, terms, {name: None if isnan(value) else value for name, value in named}


def figures(sums: Floats) -> Floats:
    """The figure of each sum of terms, which are the last axis. 0 without any weight."""
    first, last, weight = sums[..., 0], sums[..., -2], sums[..., -1]
    return ratio(np.where(first == last, first, ratio(2 * first * last, first + last)), weight)


@dataclass(frozen=True)
class Comparison:
    """One metric against another row's."""

    difference: float
    p: float  # Holm-corrected
    p_uncorrected: float
    # If it is not significant: how many documents would probably show a true difference this large.
    documents_needed: int | None = None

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
        first = (row for row in labels if row.rpartition("@")[0] == baseline)
        if other := next((row for row in (*options, *first) if row in labels), None):
            pairs[label] = other
    return pairs


def check_baseline(labels: Sequence[str], baseline: str | None) -> None:
    if baseline and not baselines(labels, baseline):
        raise unknown("baseline", baseline, labels)


class _Sums(NamedTuple):
    """One set's terms, summed within each group."""

    groups: slice  # among those of all sets
    terms: Floats
    sizes: Ints  # for each metric, the documents for which it is defined

    def weighted(self, weights: Floats) -> Floats:
        """The sum of all groups, for each row of their weights."""
        return np.tensordot(weights[:, self.groups], self.terms, 1)


def paired_tests(
    pairs: Mapping[str, tuple[Sequence[Floats], Sequence[Floats]]],
    groups: Sequence[Ints],
    names: Sequence[str],
    seed: int,
) -> dict[str, dict[str, Comparison]]:
    """Of the first row of each pair against the second. A metric's tests are one family."""
    if not pairs:
        return {}
    ours, theirs = (_summed(rows, groups) for rows in zip(*pairs.values(), strict=True))
    shape, documents, count = (len(pairs), len(names)), sum(map(len, groups)), _count(groups)
    defined = np.count_nonzero([one.sizes for one in ours], 0)
    (figure, pulls), (other, other_pulls) = _with_pulls(ours, count), _with_pulls(theirs, count)
    means = ratio(figure - other, defined).reshape(shape)
    squares = (ratio(pulls - other_pulls, defined) ** 2).sum(0).reshape(shape)
    raw = _p_values(ours, theirs, count, seed).reshape(shape)
    corrected, factors = holm(raw), len(raw) - raw.argsort(0, kind="stable").argsort(0)

    def compared(at: tuple[int, int]) -> Comparison:
        needed = None
        if corrected[at] >= ALPHA:
            alpha = ALPHA / factors[at]
            needed = _documents_needed(means[at], squares[at], alpha, documents, count)
        return Comparison(float(means[at]), float(corrected[at]), float(raw[at]), needed)

    return {
        label: {name: compared((row, col)) for col, name in enumerate(names) if defined[col]}
        for row, label in enumerate(pairs)
    }


def _with_pulls(sets: Sequence[_Sums], count: int) -> tuple[Floats, Floats]:
    """The sum of the sets' figures, and each group's share of its error (the delta method)."""
    total, pulls = np.zeros(len(sets[0].sizes)), np.zeros((count, len(sets[0].sizes)))
    for one in sets:
        sums, nudges = one.terms.sum(0), _NUDGE * one.terms
        total += figures(sums)
        pulls[one.groups] += (figures(sums + nudges) - figures(sums - nudges)) / (2 * _NUDGE)
    return total, pulls


def _documents_needed(
    difference: float, squares: float, alpha: float, documents: int, groups: int
) -> int | None:
    """A sample size by the normal approximation. `squares` sums the groups' squared errors."""
    if groups < 2 or not round(difference, _DECIMALS):
        return None
    z = NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(POWER)
    variance = squares * groups / (groups - 1)
    # However alike n groups are, flipping their signs gives no p under 2 / 2ⁿ.
    fewest = ceil(log2(2 / alpha)) / groups
    return max(ceil(documents * max(z**2 * variance / difference**2, fewest)), documents + 1)


def intervals(rows: Sequence[Sequence[Floats]], groups: Sequence[Ints], seed: int) -> Floats:
    """For each row and metric in turn, its 95% percentile interval. NaN if a set has one value."""
    count, sets = _count(groups), _summed(rows, groups)
    sizes, wholes = np.array([one.sizes for one in sets]), [one.terms.sum(0) for one in sets]
    if count < 2:
        return np.full((sizes.shape[1], 2), np.nan)
    random, found = np.random.default_rng(seed), np.zeros((BOOTSTRAP_SAMPLES, sizes.shape[1]))
    for batch in np.split(found, BOOTSTRAP_SAMPLES // _BATCH):
        drawn = random.integers(0, count, (_BATCH, count), np.int32)
        times = np.array([np.bincount(row, minlength=count) for row in drawn], float)
        for one, whole in zip(sets, wholes, strict=True):
            sums = one.weighted(times)
            # A draw without any defined value tells nothing, and stays at the set's figure.
            batch += figures(np.where(sums[..., -1:] > 0, sums, whole))
    bounds = np.quantile(found / np.maximum((sizes > 0).sum(0), 1), (ALPHA / 2, 1 - ALPHA / 2), 0)
    return np.where(sizes.any(0) & (sizes != 1).all(0), bounds, np.nan).T.round(_DECIMALS)


def _count(groups: Sequence[Ints]) -> int:
    return int(np.concatenate(groups).max()) + 1


def _summed(rows: Iterable[Sequence[Floats]], groups: Sequence[Ints]) -> list[_Sums]:
    """For each set, with the rows' metrics side by side."""
    sets = []
    for terms, numbers in zip(map(np.hstack, zip(*rows, strict=True)), groups, strict=True):
        first, last = int(numbers.min()), int(numbers.max())
        sums = np.zeros((last + 1 - first, *terms.shape[1:]))
        np.add.at(sums, numbers - first, np.nan_to_num(terms))
        sets.append(_Sums(slice(first, last + 1), sums, (~np.isnan(terms[..., -1])).sum(0)))
    return sets


def _p_values(ours: Sequence[_Sums], theirs: Sequence[_Sums], count: int, seed: int) -> Floats:
    """Two-sided: how often the figures differ as much, if some groups swap their two rows' terms.

    Exact for up to 13 groups.
    """
    pairs = list(zip(ours, theirs, strict=True))
    middles = [(a.terms + b.terms).sum(0) / 2 for a, b in pairs]
    halves = [a._replace(terms=(a.terms - b.terms) / 2) for a, b in pairs]

    def differences(signs: Floats) -> Floats:
        leads = zip(middles, (half.weighted(signs) for half in halves), strict=True)
        gaps: Floats = np.sum([figures(mid + x) - figures(mid - x) for mid, x in leads], 0)
        return np.abs(gaps)

    is_exact = count < PERMUTATIONS.bit_length()
    flips = (
        [np.array(list(product((1.0, -1.0), repeat=count)))] if is_exact else _signs(count, seed)
    )
    null = np.concatenate(list(map(differences, flips)))
    extreme = np.count_nonzero(null >= differences(np.ones((1, count))) - 10.0**-DECIMALS, 0)
    return np.asarray(extreme / len(null) if is_exact else (extreme + 1) / (len(null) + 1))


def _signs(count: int, seed: int) -> Iterator[Floats]:
    """Batches of random signs, each of which swaps the two rows in one group, or not.

    They are those of SciPy's `permutation_test`, which takes fifty times as long to draw them: it
    keeps a sign if the next 32 bits of its generator are odd.
    """
    raw = np.random.default_rng(seed).bit_generator.random_raw
    for done in range(0, PERMUTATIONS, _BATCH):
        bits = raw(_BATCH * count // 2).view(np.int32)
        bits &= 1
        bits += bits - 1
        yield bits.reshape(_BATCH, count)[: PERMUTATIONS - done].astype(float)


def holm(raw: Floats) -> Floats:
    """The corrected p-values. Each column is one family of tests."""
    order = raw.argsort(axis=0)
    factors = np.arange(len(raw), 0, -1)[:, None]
    stepped = np.maximum.accumulate(np.take_along_axis(raw, order, axis=0) * factors, axis=0)
    return np.take_along_axis(np.minimum(stepped, 1), order.argsort(axis=0), axis=0)


def kendall_tau(xs: Sequence[float], ys: Sequence[float]) -> float | None:
    """Kendall's τ-b. None if one side ties all its values."""
    from scipy.stats import kendalltau

    return float(kendalltau(xs, ys).statistic) if len(set(xs)) > 1 < len(set(ys)) else None


@dataclass(frozen=True)
class Verdict:
    """Which row is highest on a metric, and whether that can be trusted."""

    metric: str
    documents: int
    works: int = 0  # the documents, if parallel ones count as one
    leader: str | None = None  # None if the metric is defined for no document
    tied: tuple[str, ...] = ()  # the other rows that are as high
    is_under_floor: bool = False  # whether the commonest gold beats even the leader
    leads: Mapping[str, Comparison] = field(default_factory=dict)  # on each row, the next first
    # Its baseline if it has one, else the row that it is least surely ahead of.
    rival: str | None = None
    comparison: Comparison | None = None
    rival_is_baseline: bool = False


@dataclass(frozen=True, kw_only=True)
class Figures:
    """One method's row of a table: on one gold set, or over several. None stands for unknown."""

    method: str
    learned_from: LearnedFrom
    # Averages over documents. Metrics go by names like "P@60".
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

    def rounded(self, metric: str) -> float:
        """The figure for comparing rows."""
        return round(self.metrics[metric] or 0, DECIMALS)


def closest_rival(leads: Mapping[str, Comparison]) -> str:
    """The row that the leader is least surely ahead of."""
    return max(leads, key=lambda label: (leads[label].p, -leads[label].difference))


def floor_at(floor: Mapping[str, float | None], metric: str) -> float:
    """The figure to beat. At M there is none, since the floor does not choose its list's length."""
    return 0 if metric.endswith("@M") else round(floor.get(metric) or 0, DECIMALS)


F = TypeVar("F", bound=Figures)


def compare(
    rows: Sequence[F],
    terms: Sequence[Sequence[Floats]],
    sets: Sequence[Sequence[GoldDocument]],
    experiment: Experiment,
    seed: int,
    floor: Mapping[str, float | None],
) -> tuple[tuple[F, ...], dict[str, Verdict]]:
    """The rows with their intervals and tests, and the verdict on each metric."""
    labels, names = [row.method for row in rows], list(rows[0].metrics)
    groups, values = parallel_groups(sets), dict(zip(labels, terms, strict=True))
    bounds = intervals(terms, groups, seed).reshape(len(rows), len(names), 2).tolist()
    others = {a: b for a, b in baselines(labels, experiment.baseline).items() if a != b}
    pairs = {a: (values[a], values[b]) for a, b in others.items()}
    tests = paired_tests(pairs, groups, names, seed)
    documents, works = sum(map(len, sets)), len(np.unique(np.concatenate(groups)))

    def verdict(metric: str) -> Verdict:
        if rows[0].metrics[metric] is None:
            return Verdict(metric, documents)
        rounded = {row.method: row.rounded(metric) for row in rows}
        leader, *rivals = sorted(labels, key=lambda label: -rounded[label])
        tied = tuple(label for label in rivals if rounded[label] == rounded[leader])
        is_low = rounded[leader] < floor_at(floor, metric)
        column = {a: [on_set[:, [names.index(metric)]] for on_set in values[a]] for a in labels}
        contests = {label: (column[leader], column[label]) for label in rivals}
        leads = {a: on[metric] for a, on in paired_tests(contests, groups, [metric], seed).items()}
        led = partial(Verdict, metric, documents, works, leader, tied, is_low, leads)
        if leader in others:
            return led(others[leader], tests[leader][metric], rival_is_baseline=True)
        return led(closest_rival(leads), leads[closest_rival(leads)]) if leads else led()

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
