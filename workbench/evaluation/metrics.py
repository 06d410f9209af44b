"""Metrics of one document at a cut-off, and their means over documents.

The command line reads the metrics' names from here, so this module must not import NumPy.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import starmap
from math import log2
from statistics import fmean
from typing import Final, Literal, NamedTuple, TypeAlias

from workbench.errors import WorkbenchError, unknown

N: Final = "N"  # as many phrases as the document has gold
M: Final = "M"  # all that the method returned
NONE = "."  # printed for a figure that is unknown
WHOLE_LIST = 10**9  # more than any fixed cut-off
Cutoff: TypeAlias = int | Literal["N", "M"]
# How many candidates a method chose from, and the gold entries among them.
Coverage: TypeAlias = tuple[int, tuple[int, ...]]


class Matches(NamedTuple):
    """How one list of phrases meets one document's gold. Every metric follows from this."""

    gold: int
    present: int  # gold entries that occur in the text
    returned: int  # distinct phrases, as far as the list was read
    hits: tuple[int, ...]  # their ranks, from 1
    present_hits: tuple[int, ...]  # the same, without entries that the text lacks
    # If the whole list was read: its "present" and its "absent" phrases, each against such gold.
    parts: "dict[str, Matches] | None" = None
    not_in_text: float | None = None  # the share of its top phrases, if it has any
    unjudged: float | None = None  # the share of its top phrases, if the gold was pooled
    coverage: Coverage | None = None
    semantic: Mapping[Cutoff, tuple[float, float]] = {}  # precision and recall, if asked for


class Top(NamedTuple):
    """How the first k phrases meet a document's gold."""

    gold: int
    present: int
    hits: tuple[int, ...]  # their ranks
    present_hits: int


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / log2(rank + 1) for rank in ranks)


# Each takes the matches of the top k, k, and the number that precision divides by. None means
# that the metric is undefined for the document.
Formula: TypeAlias = Callable[[Top, int, int], float | None]
METRICS: dict[str, Formula] = {
    "P": lambda top, k, divisor: len(top.hits) / max(divisor, 1),
    "R": lambda top, k, divisor: len(top.hits) / top.gold,
    "F1": lambda top, k, divisor: 2 * len(top.hits) / (divisor + top.gold),
    "Rpresent": lambda top, k, divisor: top.present_hits / top.present if top.present else None,
    "KeyPerDoc": lambda top, k, divisor: len(top.hits),
    # Over all gold, also where it exceeds k, as in trec_eval.
    "MAP": lambda top, k, divisor: sum(n / rank for n, rank in enumerate(top.hits, 1)) / top.gold,
    "nDCG": lambda top, k, divisor: _gain(top.hits) / _gain(range(1, min(k, top.gold) + 1)),
}

# What each of these divides its hits by: a document's weight in a micro average.
DIVISORS: dict[str, Formula] = {
    "P": lambda top, k, divisor: divisor,
    "R": lambda top, k, divisor: top.gold,
    "F1": lambda top, k, divisor: divisor + top.gold,
    "Rpresent": lambda top, k, divisor: top.present,
}

# As papers on keyphrase generation report them: gold and phrases are both divided into those that
# are in the text and those that are not, and each part is cut at k. By name, its metric and part.
SEPARATE = {
    "F1present": ("F1", "present"),
    "F1absent": ("F1", "absent"),
    "Rabsent": ("R", "absent"),
}

# Each takes semantic precision and recall. They need an encoder, so they are made only on request.
SEMANTIC: dict[str, Callable[[float, float], float]] = {
    "SemP": lambda precision, recall: precision,
    "SemR": lambda precision, recall: recall,
    "SemF1": lambda precision, recall: 2 * precision * recall / (precision + recall or 1),
}


def is_count(metric: str) -> bool:
    """Whether the metric is a count. All others are shares, shown in percent."""
    return metric.startswith("KeyPerDoc")


def parse_cutoffs(given: str | int | Iterable[str | int]) -> tuple[Cutoff, ...]:
    """The cut-offs of "60,10,N" or [60, 10, "N"]: each once, rising, with N and M last."""
    parts = str(given).split(",") if isinstance(given, str | int | float) else map(str, given)
    words = {part.strip().upper() for part in parts} - {""}
    numbers = words - {N, M}
    if not words or not all(re.fullmatch("0*[1-9][0-9]{0,8}", word) for word in numbers):
        raise WorkbenchError(
            f"Cannot use {given!r} as cut-offs. Give whole numbers from 1, N for the size of "
            "each document's gold, or M for all that a method returned, as in --k 10,60,N."
        )
    letters: tuple[Cutoff, ...] = (N, M)
    return (*sorted(set(map(int, numbers))), *(letter for letter in letters if letter in words))


def parse_metrics(names: Iterable[str], cutoffs: Sequence[Cutoff]) -> tuple[str, ...]:
    """Full names like "F1@10". A name without a cut-off stands for all of `cutoffs`."""
    spellings = {metric.lower(): metric for metric in (*METRICS, *SEPARATE, *SEMANTIC)}
    parsed: list[str] = []
    for name in names:
        metric, at, cutoff = name.partition("@")
        if metric.lower() not in spellings:
            raise unknown("metric", metric, spellings.values())
        chosen = parse_cutoffs(cutoff) if at else cutoffs
        parsed += [f"{spellings[metric.lower()]}@{k}" for k in chosen]
    return tuple(dict.fromkeys(parsed))


def parse_limits(given: str | Iterable[str]) -> list[tuple[str, float]]:
    """Each metric with its least figure, from "F1@10=0.2,R@5=30%". An empty text is refused."""
    limits = []
    for part in (given if isinstance(given, str) else ",".join(given)).split(","):
        if not (found := re.fullmatch(r"\s*(\w+@\w+) *= *(\d*\.?\d+) *(%?)\s*", part)):
            raise WorkbenchError(f"Cannot use '{part}' as a limit. Write one like F1@10=0.2.")
        (metric,), least = parse_metrics([found[1]], ()), float(found[2] + "e-2" * len(found[3]))
        if least > 1 and not is_count(metric):
            raise WorkbenchError(f"{part} is above 1. For 20 percent in a report, give 0.2 or 20%.")
        limits.append((metric, least))
    return limits


def cutoff_of(name: str) -> Cutoff:
    return parse_cutoffs(name.partition("@")[2])[0]


def with_cutoffs(
    given: Iterable[str], asked: Sequence[Cutoff]
) -> tuple[tuple[str, ...], tuple[Cutoff, ...]]:
    """The metrics' full names, and the cut-offs that are asked for or that the metrics need."""
    names = parse_metrics(given, asked)
    # Separate metrics need M, as absent phrases may be anywhere in a list.
    is_separate = any(name.partition("@")[0] in SEPARATE for name in names)
    return names, parse_cutoffs([*asked, *map(cutoff_of, names), *([M] if is_separate else [])])


def semantic_cutoffs(names: Iterable[str]) -> list[Cutoff]:
    return list(dict.fromkeys(cutoff_of(n) for n in names if n.partition("@")[0] in SEMANTIC))


def places(cutoff: Cutoff, gold: int) -> int:
    """The cut-off as a number, for a document with so many gold entries."""
    return cutoff if isinstance(cutoff, int) else gold if cutoff == N else WHOLE_LIST


def depth(cutoffs: Iterable[Cutoff], gold: int) -> int:
    """How far a list must be read."""
    return max(places(cutoff, gold) for cutoff in cutoffs)


def per_document(
    documents: Sequence[Matches],
    cutoffs: Sequence[Cutoff],
    precision: str = "k",
    formulas: Mapping[str, Formula] = METRICS,
) -> dict[str, list[float | None]]:
    """Each document's value of each metric, by names like "P@60". The separate ones need M."""
    values: dict[str, list[float | None]] = {}
    figures = partial(_figures, tuple(formulas.values()))
    separate = {name: of for name, of in SEPARATE.items() if of[0] in formulas and M in cutoffs}
    for cutoff in cutoffs:
        rows = [figures(*_cut(matches, cutoff, precision)) for matches in documents]
        values |= {f"{name}@{cutoff}": [row[n] for row in rows] for n, name in enumerate(formulas)}
        for name, (metric, side) in separate.items():
            parts = (matches.parts[side] if matches.parts else None for matches in documents)
            values[f"{name}@{cutoff}"] = [
                formulas[metric](*_cut(part, cutoff, precision)) if part and part.gold else None
                for part in parts
            ]
        graded = [matches.semantic[cutoff] for matches in documents if cutoff in matches.semantic]
        for name, formula in SEMANTIC.items() if graded and formulas is METRICS else ():
            values[f"{name}@{cutoff}"] = list(starmap(formula, graded))
    return values


def _cut(matches: Matches, cutoff: Cutoff, precision: str) -> tuple[Top, int, int]:
    k, hits, in_text = places(cutoff, matches.gold), matches.hits, matches.present_hits
    top = Top(matches.gold, matches.present, hits[: bisect(hits, k)], bisect(in_text, k))
    return top, k, min(matches.returned, k) if precision == "returned" or cutoff == M else k


@lru_cache(maxsize=100_000)  # many documents have the same hits
def _figures(
    formulas: tuple[Formula, ...], top: Top, k: int, divisor: int
) -> tuple[float | None, ...]:
    return tuple(formula(top, k, divisor) for formula in formulas)


def mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None


def figure(metric: str, value: float | None) -> str:
    """As a report prints it."""
    if value is None:
        return NONE
    return f"{value:.2f}" if is_count(metric) else f"{100 * value:.1f}"
