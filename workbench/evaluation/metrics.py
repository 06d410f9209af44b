"""Metrics of one document at a cut-off, and their means over documents."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from math import log2
from statistics import fmean
from typing import Final, Literal, NamedTuple, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.answers import Outcome

N: Final = "N"  # as many phrases as the document has gold
Cutoff: TypeAlias = int | Literal["N"]
Cutoffs: TypeAlias = str | int | Iterable[str | int]
DEFAULT_CUTOFFS: tuple[Cutoff, ...] = (10, 60, N)


class Top(NamedTuple):
    """The first k places of a list."""

    outcome: Outcome
    k: int
    hits: tuple[int, ...]
    charged: int  # the places that precision divides by


def _recall_of_present(top: Top) -> float | None:
    outcome = top.outcome
    return bisect_right(outcome.present_hits, top.k) / outcome.present if outcome.present else None


def _average_precision(top: Top) -> float:
    """Over all gold, also where it exceeds k, as in trec_eval."""
    return sum(count / rank for count, rank in enumerate(top.hits, 1)) / top.outcome.gold


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / log2(rank + 1) for rank in ranks)


# None means that the metric is undefined for the document.
METRICS: dict[str, Callable[[Top], float | None]] = {
    "P": lambda top: len(top.hits) / max(top.charged, 1),
    "R": lambda top: len(top.hits) / top.outcome.gold,
    "F1": lambda top: 2 * len(top.hits) / (top.charged + top.outcome.gold),
    "Rpresent": _recall_of_present,
    "KeyPerDoc": lambda top: len(top.hits),
    "MAP": _average_precision,
    "nDCG": lambda top: _gain(top.hits) / _gain(range(1, min(top.k, top.outcome.gold) + 1)),
}


def parse_cutoffs(given: Cutoffs) -> tuple[Cutoff, ...]:
    """From "60,10,N" or [60, 10, "N"]: each once, in rising order, with N last."""
    parts = str(given).split(",") if isinstance(given, str | int) else map(str, given)
    words = {part.strip().upper() for part in parts} - {""}
    numbers = words - {N}
    if not words or not all(re.fullmatch("0*[1-9][0-9]{0,8}", word) for word in numbers):
        raise WorkbenchError(
            f"Cannot use {given!r} as cut-offs. Give whole numbers from 1, or N for the size of "
            "each document's gold, as in --k 10,60,N."
        )
    fixed: tuple[Cutoff, ...] = tuple(sorted(set(map(int, numbers))))
    return (*fixed, N) if N in words else fixed


def parse_metrics(names: Iterable[str], cutoffs: Sequence[Cutoff]) -> tuple[str, ...]:
    """Names like "F1@10". One without a cut-off stands for all of `cutoffs`."""
    spellings = {metric.lower(): metric for metric in METRICS}
    parsed: list[str] = []
    for name in names:
        metric, at, cutoff = name.partition("@")
        if metric.lower() not in spellings:
            raise unknown("metric", metric, METRICS)
        chosen = parse_cutoffs(cutoff) if at else cutoffs
        parsed += [f"{spellings[metric.lower()]}@{each}" for each in chosen]
    return tuple(dict.fromkeys(parsed))


def cutoff_of(name: str) -> Cutoff:
    return parse_cutoffs(name.partition("@")[2])[0]


def places(cutoff: Cutoff, gold: int) -> int:
    return gold if cutoff == N else cutoff


def depth(cutoffs: Iterable[Cutoff], gold: int) -> int:
    """How far a list must be read."""
    return max(places(cutoff, gold) for cutoff in cutoffs)


def top_of(outcome: Outcome, cutoff: Cutoff, precision: str) -> Top:
    k = places(cutoff, outcome.gold)
    charged = min(k, outcome.returned) if precision == "returned" else k
    return Top(outcome, k, outcome.hits[: bisect_right(outcome.hits, k)], charged)


def per_document(
    outcomes: Sequence[Outcome], cutoffs: Iterable[Cutoff], precision: str = "k"
) -> dict[str, list[float | None]]:
    """By names like "P@60"."""
    values: dict[str, list[float | None]] = {}
    for cutoff in cutoffs:
        tops = [top_of(outcome, cutoff, precision) for outcome in outcomes]
        values |= {f"{name}@{cutoff}": list(map(rule, tops)) for name, rule in METRICS.items()}
    return values


def mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def mean_metrics(
    outcomes: Sequence[Outcome], cutoffs: Iterable[Cutoff], precision: str = "k"
) -> dict[str, float | None]:
    values = per_document(outcomes, cutoffs, precision)
    return {name: mean(each) for name, each in values.items()}


def curve(outcomes: Sequence[Outcome], last: int, precision: str) -> list[tuple[float, float]]:
    """Mean recall and precision at each k from 1 to `last`."""
    points = []
    for k in range(1, last + 1):
        tops = [top_of(outcome, k, precision) for outcome in outcomes]
        points.append((mean(map(METRICS["R"], tops)) or 0, mean(map(METRICS["P"], tops)) or 0))
    return points
