"""The figures of a whole evaluation, over all its gold sets and languages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations
from operator import eq
from statistics import fmean
from typing import Any

from workbench.evaluation.comparison import DECIMALS, Statistics, Verdict, compare
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import mean
from workbench.evaluation.results import Result, Section, format_signature
from workbench.evaluation.statistics import Comparison, kendall_tau
from workbench.methods.llm.costs import total
from workbench.store.slots import hash_json


@dataclass(frozen=True)
class Overall:
    """One method's means over all sections, each of which counts the same."""

    method: str
    metrics: dict[str, float | None]
    returned: float
    not_in_text: float | None
    unjudged: float | None
    wins: int  # sections in which none is ahead of it on the headline metric
    # These are sums.
    documents: int
    failures: int
    cpu_seconds: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    baseline: str | None = None
    comparisons: dict[str, Comparison] = field(default_factory=dict, repr=False)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"intervals": {n: list(each) for n, each in self.intervals.items()}}


@dataclass(frozen=True, repr=False)
class Scores:
    """All that a report says. Renderers only draw it."""

    experiment: Experiment
    sections: tuple[Section, ...]
    closing_notices: tuple[str, ...] = ()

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
        found = self._overall_statistics
        highest = [max(map(self._headline, section.results)) for section in self.sections]
        return [
            replace(
                _overall(results, sum(map(eq, map(self._headline, results), highest))),
                intervals=found.intervals[results[0].method],
                baseline=found.baselines.get(results[0].method),
                comparisons=found.comparisons.get(results[0].method, {}),
            )
            for results in self._everywhere
        ]

    @property
    def overall_verdicts(self) -> dict[str, Verdict]:
        """By metric. Empty if no method ran in all sections."""
        return self._overall_statistics.verdicts

    @cached_property
    def agreement(self) -> dict[str, Any]:
        """Kendall's τ between the sections' orders of the methods: the mean, and each pair's."""
        named = zip(map(self.short_name, self.sections), self._headline_figures(), strict=False)
        pairs = {
            (one, other): kendall_tau(figures, others)
            for (one, figures), (other, others) in combinations(named, 2)
        }
        return {
            "metric": self.experiment.headline,
            "tau": mean(pairs.values()),
            "pairs": [{"between": list(between), "tau": tau} for between, tau in pairs.items()],
        }

    def mean_metrics(self, method: str, lang: str | None) -> dict[str, float | None]:
        """Over the sections in that language, or over all. Empty if one lacks the method."""
        sections = [each for each in self.sections if lang in (None, each.lang)]
        results = [r for each in sections for r in each.results if r.method == method]
        return _overall(results, 0).metrics if results and len(results) == len(sections) else {}

    @property
    def notices(self) -> list[str]:
        """What a reader must know. A notice that several sections share is given once."""
        names: dict[str, list[str]] = {}
        for section in self.sections:
            for text in dict.fromkeys(section.notices):
                names.setdefault(text, []).append(self.short_name(section))
        notices = [
            text if len(where) == len(self.sections) else f"{', '.join(where)}: {text}"
            for text, where in names.items()
        ]
        everywhere = {results[0].method for results in self._everywhere}
        if partial := [name for name in self.methods if name not in everywhere]:
            notices.append(f"Not run on every set, and so not in the mean: {', '.join(partial)}.")
        baseline = self.experiment.baseline
        untested = [each for each in self.sections if not any(r.baseline for r in each.results)]
        if baseline and untested and len(self.methods) > 1 and partial:
            where = ", ".join(map(self.short_name, untested))
            notices.append(f"Nothing is tested against {baseline} in {where}, nor in the mean.")
        return [*notices, *self._on_skipped_documents(), *self.closing_notices]

    def _on_skipped_documents(self) -> Iterator[str]:
        for name in self.experiment.metrics or ():
            counts = {self.short_name(each): each.documents_in(name) for each in self.sections}
            if (total := sum(counts.values())) < sum(len(each.ids) for each in self.sections):
                each = ", ".join(f"{where} {count:,}" for where, count in counts.items())
                parts = f" ({each})" if len(counts) > 1 else ""
                yield f"Documents with the gold that {name} needs: {total:,}{parts}."

    @property
    def signature(self) -> str:
        """The names are for the reader. `inputs` is a hash of the results' own signatures."""
        # With the rows' names, since the baseline goes by one.
        rows = sorted(f"{result.method}={result.signature}" for result in self.results)
        fields: dict[str, Iterable[str]] = {
            "lang": [section.lang for section in self.sections],
            "gold": [section.gold for section in self.sections],
            "baseline": [self.experiment.baseline or ""],
            "metric": self.experiment.metrics[:1],
            "inputs": [hash_json(rows)],
        }
        options = [result.options for result in self.results]
        fields |= {name: [each.get(name, "") for each in options] for name in options[0]}
        return format_signature(
            {name: ",".join(dict.fromkeys(each)) for name, each in fields.items()}
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "signature": self.signature,
            "results": [result.to_json() for result in self.results],
            "overall": [each.to_json() for each in self.overall],
            "agreement": self.agreement,
            "notices": self.notices,
            "published": self.experiment.published and asdict(self.experiment.published),
        }

    @cached_property
    def _everywhere(self) -> list[list[Result]]:
        """Only of methods that ran in all sections: means over different ones don't compare."""
        rows = ([each for each in self.results if each.method == name] for name in self.methods)
        return [results for results in rows if len(results) == len(self.sections)]

    @cached_property
    def _overall_statistics(self) -> Statistics:
        if not self._everywhere:
            return Statistics({}, {}, {}, {})
        if len(self.sections) == 1:
            results = self.results
            return Statistics(
                {each.method: each.intervals for each in results},
                {each.method: each.baseline for each in results if each.baseline},
                {each.method: each.comparisons for each in results},
                self.sections[0].verdicts,
            )
        rows = {row[0].method: [each.per_document() for each in row] for row in self._everywhere}
        sets = [section.documents for section in self.sections]
        return compare(rows, sets, self.experiment, self.results[0].experiment.seed)

    def _headline_figures(self) -> list[list[float]]:
        """For each section, those of the methods that ran everywhere."""
        return [list(map(self._headline, each)) for each in zip(*self._everywhere, strict=True)]

    def _headline(self, result: Result) -> float:
        return round(result.metrics[self.experiment.headline] or 0, DECIMALS)


def _overall(results: Sequence[Result], wins: int) -> Overall:
    seconds = [each.cpu_seconds for each in results if each.cpu_seconds is not None]
    costs = [each.cost for each in results if each.cost is not None]
    read, written = total(each.tokens for each in results) or (None, None)
    return Overall(
        results[0].method,
        {name: mean(each.metrics[name] for each in results) for name in results[0].metrics},
        fmean(each.returned for each in results),
        mean(each.not_in_text for each in results),
        mean(each.unjudged for each in results),
        wins,
        sum(each.documents for each in results),
        sum(each.failures for each in results),
        sum(seconds) if len(seconds) == len(results) else None,
        read,
        written,
        sum(costs) if len(costs) == len(results) else None,
    )
