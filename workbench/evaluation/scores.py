"""The figures of a whole evaluation, over all its gold sets and languages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import eq
from statistics import fmean
from typing import Any

from workbench.evaluation.comparison import DECIMALS, Figures, Verdict, compare
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import mean
from workbench.evaluation.results import Result, Section, format_signature
from workbench.evaluation.statistics import kendall_tau
from workbench.store.slots import hash_json

_SUMS = ("documents", "failures", "cpu_seconds", "input_tokens", "output_tokens", "cost")


@dataclass(frozen=True, kw_only=True)
class Overall(Figures):
    """One method over all sections, each of which counts the same in a mean."""

    wins: int  # sections in which no method is ahead of it on the headline metric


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
    def gold_names(self) -> list[str]:
        return list(dict.fromkeys(section.gold for section in self.sections))

    @property
    def has_overall(self) -> bool:
        """Whether there is a mean over sections to show."""
        return len(self.sections) > 1 and bool(self.overall)

    @property
    def has_several_sets(self) -> bool:
        return len(self.gold_names) > 1

    def short_name(self, section: Section) -> str:
        return f"{section.lang}:{section.gold}" if self.has_several_sets else section.lang

    @property
    def overall(self) -> Sequence[Overall]:
        return self._overall_table[0]

    @property
    def overall_verdicts(self) -> dict[str, Verdict]:
        """The verdict on each metric. Empty if no method ran in all sections."""
        return self._overall_table[1]

    @cached_property
    def agreement(self) -> dict[str, Any]:
        """Kendall's τ between the sections' orders of the methods: the mean, and each pair's."""
        figures = [list(map(self._headline, rows)) for rows in zip(*self._everywhere, strict=True)]
        named = zip(map(self.short_name, self.sections), figures, strict=False)
        pairs = {(a, b): kendall_tau(in_a, in_b) for (a, in_a), (b, in_b) in combinations(named, 2)}
        return {
            "metric": self.experiment.headline,
            "tau": mean(pairs.values()),
            "pairs": [{"between": list(between), "tau": tau} for between, tau in pairs.items()],
        }

    def mean_metrics(self, method: str, lang: str | None) -> dict[str, float | None]:
        """The means over the sections in that language, or all. Empty if one lacks the method."""
        sections = [section for section in self.sections if lang in (None, section.lang)]
        results = [r for section in sections for r in section.results if r.method == method]
        return _mean_metrics(results) if results and len(results) == len(sections) else {}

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
        untested = [s for s in self.sections if not any(result.baseline for result in s.results)]
        if baseline and untested and len(self.methods) > 1 and partial:
            where = ", ".join(map(self.short_name, untested))
            notices.append(f"Nothing is tested against {baseline} in {where}, nor in the mean.")
        return [*notices, *self._on_skipped_documents(), *self.closing_notices]

    def _on_skipped_documents(self) -> Iterator[str]:
        for name in self.experiment.metrics or ():
            counts = {self.short_name(s): s.documents_in(name) for s in self.sections}
            if (total := sum(counts.values())) < sum(len(section.ids) for section in self.sections):
                listed = ", ".join(f"{where} {count:,}" for where, count in counts.items())
                parts = f" ({listed})" if len(counts) > 1 else ""
                yield f"Documents with the gold that {name} needs: {total:,}{parts}."

    @property
    def signature(self) -> str:
        """The table's signature: names for the reader, and a hash of the results' signatures."""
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
        fields |= {name: [row.get(name, "") for row in options] for name in options[0]}
        return format_signature({name: ",".join(dict.fromkeys(fields[name])) for name in fields})

    @cached_property
    def _everywhere(self) -> list[list[Result]]:
        """The results of each method that ran in all sections. Other means would not compare."""
        rows = ([r for r in self.results if r.method == name] for name in self.methods)
        return [results for results in rows if len(results) == len(self.sections)]

    @cached_property
    def _overall_table(self) -> tuple[Sequence[Overall], dict[str, Verdict]]:
        if not (rows := list(map(self._overall_row, self._everywhere))):
            return [], {}
        if len(self.sections) == 1:
            return rows, self.sections[0].verdicts
        values = [[result.by_document for result in results] for results in self._everywhere]
        sets = [section.documents for section in self.sections]
        return compare(rows, values, sets, self.experiment, self.results[0].experiment.seed)

    def _overall_row(self, results: Sequence[Result]) -> Overall:
        """It has the first section's statistics, which stand unless there are more sections."""
        first = results[0]
        highest = (max(map(self._headline, section.results)) for section in self.sections)
        return Overall(
            method=first.method,
            metrics=_mean_metrics(results),
            returned=fmean(result.returned for result in results),
            not_in_text=mean(result.not_in_text for result in results),
            unjudged=mean(result.unjudged for result in results),
            wins=sum(map(eq, map(self._headline, results), highest)),
            **{name: _total([getattr(result, name) for result in results]) for name in _SUMS},
            intervals=first.intervals,
            baseline=first.baseline,
            comparisons=first.comparisons,
        )

    def _headline(self, result: Result) -> float:
        return round(result.metrics[self.experiment.headline] or 0, DECIMALS)


def _mean_metrics(results: Sequence[Result]) -> dict[str, float | None]:
    return {name: mean(result.metrics[name] for result in results) for name in results[0].metrics}


def _total(values: Sequence[Any]) -> Any:
    """The sum, or None if a value is unknown: a part would look like a lower cost."""
    return None if None in values else sum(values)
