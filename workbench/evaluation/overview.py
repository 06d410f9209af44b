"""A whole evaluation: its sections, and what they say together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import combinations
from statistics import fmean
from typing import Any

from workbench.evaluation.metrics import mean
from workbench.evaluation.published import Figures, Published
from workbench.evaluation.results import Result, Section
from workbench.evaluation.settings import Settings
from workbench.evaluation.signature import table_signature
from workbench.evaluation.significance import kendall_tau

# Means that differ only by rounding are ties.
_DECIMALS = 12


@dataclass(frozen=True)
class Overall:
    """One method's means over all sections, each of which counts the same."""

    method: str
    metrics: dict[str, float | None]
    returned: float
    wins: int  # sections in which none is ahead of it on the headline metric


@dataclass(frozen=True)
class Agreement:
    """Kendall's τ between the sections' orders of the methods: the mean, and that of each pair."""

    metric: str
    tau: float | None
    pairs: list[dict[str, Any]]


@dataclass(frozen=True)
class Evaluation:
    settings: Settings = field(repr=False)
    sections: tuple[Section, ...]
    baseline: str | None = None
    closing_notices: tuple[str, ...] = field(default=(), repr=False)
    published: Published | None = field(default=None, repr=False)

    @property
    def results(self) -> list[Result]:
        return [result for section in self.sections for result in section.results]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(result.method for result in self.results))

    @property
    def has_several_sets(self) -> bool:
        return len({section.gold for section in self.sections}) > 1

    def short_name(self, section: Section) -> str:
        return f"{section.lang}:{section.gold}" if self.has_several_sets else section.lang

    @cached_property
    def overall(self) -> list[Overall]:
        orders = self._headline_figures()
        return [
            _overall(results, sum(figures[row] == max(figures) for figures in orders))
            for row, results in enumerate(self._everywhere)
        ]

    @cached_property
    def agreement(self) -> Agreement:
        named = zip(map(self.short_name, self.sections), self._headline_figures(), strict=False)
        pairs = [
            (one, other, kendall_tau(figures, others))
            for (one, figures), (other, others) in combinations(named, 2)
        ]
        return Agreement(
            self.settings.headline,
            mean(tau for *_, tau in pairs),
            [{"between": between, "tau": tau} for *between, tau in pairs],
        )

    def beside(self, figures: Figures) -> dict[str, float | None]:
        """Our metrics for a paper's row: the mean over the sections that it speaks of."""
        sections = [each for each in self.sections if figures.lang in (None, each.lang)]
        results = [r for each in sections for r in each.results if r.method == figures.method]
        return _overall(results, 0).metrics if results and len(results) == len(sections) else {}

    @property
    def notices(self) -> list[str]:
        """What a reader must know. A notice that several sections share is given once."""
        names: dict[str, list[str]] = {}
        for section in self.sections:
            for text in section.notices:
                names.setdefault(text, []).append(self.short_name(section))
        notices = [
            text if len(where) == len(self.sections) else f"{', '.join(where)}: {text}"
            for text, where in names.items()
        ]
        return [*notices, *self.closing_notices]

    @property
    def signature(self) -> str:
        names = {
            "lang": [section.lang for section in self.sections],
            "gold": [section.gold for section in self.sections],
            "baseline": [self.baseline or ""],
            "metric": self.settings.metrics[:1],
        }
        # With the rows' names, since the baseline goes by one.
        rows = (f"{result.method}={result.signature}" for result in self.results)
        return table_signature(names, rows, self.settings)

    def to_json(self) -> dict[str, Any]:
        """As JSON values, in the form of `evaluate --format json`."""
        return {
            "signature": self.signature,
            "results": [result.to_json() for result in self.results],
            "overall": [asdict(each) for each in self.overall],
            "agreement": asdict(self.agreement),
            "notices": self.notices,
            "published": self.published and asdict(self.published),
        }

    @cached_property
    def _everywhere(self) -> list[list[Result]]:
        """Only of methods that ran in all sections: means over different ones don't compare."""
        rows = ([each for each in self.results if each.method == name] for name in self.methods)
        return [results for results in rows if len(results) == len(self.sections)]

    def _headline_figures(self) -> list[list[float]]:
        """For each section, those of the methods that ran everywhere."""
        return [
            [round(result.metrics[self.settings.headline] or 0, _DECIMALS) for result in results]
            for results in zip(*self._everywhere, strict=True)
        ]


def _overall(results: Sequence[Result], wins: int) -> Overall:
    metrics = {name: mean(each.metrics[name] for each in results) for name in results[0].metrics}
    return Overall(results[0].method, metrics, fmean(each.returned for each in results), wins)
