"""Metrics of one document at a cut-off, and their means over documents."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Final, Literal, TypeAlias

from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Outcome

N: Final = "N"  # as many phrases as the document has gold
Cutoff: TypeAlias = int | Literal["N"]
DEFAULT_CUTOFFS: tuple[Cutoff, ...] = (10, 60, N)


def parse_cutoffs(given: str | int | Iterable[str | int]) -> tuple[Cutoff, ...]:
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


def places(cutoff: Cutoff, gold: int) -> int:
    return gold if cutoff == N else cutoff


def depth(cutoffs: Iterable[Cutoff], gold: int) -> int:
    """How far a list must be read."""
    return max(places(cutoff, gold) for cutoff in cutoffs)


def _hits(outcome: Outcome, k: int) -> int:
    return bisect_right(outcome.hits, k)


def _recall_of_present(outcome: Outcome, k: int) -> float | None:
    return bisect_right(outcome.present_hits, k) / outcome.present if outcome.present else None


# None means that the metric is undefined for the document.
METRICS: dict[str, Callable[[Outcome, int], float | None]] = {
    "P": lambda outcome, k: _hits(outcome, k) / k,
    "R": lambda outcome, k: _hits(outcome, k) / outcome.gold,
    "F1": lambda outcome, k: 2 * _hits(outcome, k) / (k + outcome.gold),
    "Rpresent": _recall_of_present,
    "KeyPerDoc": _hits,
}


def per_document(outcomes: Iterable[Outcome], metric: str, cutoff: Cutoff) -> list[float | None]:
    return [METRICS[metric](outcome, places(cutoff, outcome.gold)) for outcome in outcomes]


def mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def mean_metrics(outcomes: Sequence[Outcome], cutoffs: Iterable[Cutoff]) -> dict[str, float | None]:
    return {
        f"{metric}@{cutoff}": mean(per_document(outcomes, metric, cutoff))
        for cutoff in cutoffs
        for metric in METRICS
    }


def mean_returned(outcomes: Iterable[Outcome], cutoff: Cutoff) -> float:
    return fmean(min(outcome.returned, places(cutoff, outcome.gold)) for outcome in outcomes)
