"""Runs and their figures: on each gold set in each language, and over them all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from operator import eq
from statistics import fmean
from typing import Any

from workbench.arrays import Floats
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import Matches, figure, mean
from workbench.evaluation.statistics import Figures, Verdict, compare, floor_at, kendall_tau
from workbench.goldset.model import GoldDocument
from workbench.methods.base import NOTHING, OTHER_SETS, THIS_SET, UNKNOWN, LearnedFrom, Price
from workbench.runs.store import Prediction
from workbench.store.slots import hash_json
from workbench.text.characters import direction
from workbench.text.matching import Matcher
from workbench.version import VERSION

_MISSING = Prediction()
_MOST_NAMES = 3
_SUMS = ("documents", "failures", "cpu_seconds", "input_tokens", "output_tokens", "cost")


@dataclass(frozen=True)
class Extractor:
    """The one that ranked a fold's documents or, without a `fold`, all."""

    method: str
    commands: tuple[str, ...]
    fold: int | None = None


@dataclass(frozen=True)
class Learning:
    """Whose gold a row has learned from, and the extractors that give it again."""

    source: LearnedFrom = UNKNOWN
    documents: int | None = None  # that it was trained on here. With folds, the most of any
    extractors: tuple[Extractor, ...] = ()

    @property
    def distinct_extractors(self) -> list[Extractor]:
        """The first fold's for each setting of the method."""
        firsts: dict[str, Extractor] = {}
        return [one for one in self.extractors if firsts.setdefault(one.method, one) is one]


def closest(sources: Iterable[LearnedFrom]) -> LearnedFrom:
    """The one that a reader of a mean over several sets must reckon with."""
    return min(sources, key=(THIS_SET, UNKNOWN, OTHER_SETS, NOTHING).index)


@dataclass(frozen=True)
class Run:
    name: str
    predictions: Mapping[str, Prediction] = field(repr=False)  # by document id
    signature: dict[str, str]  # the documents, and what made the phrases
    # That made it. Its `methods` hold this run's alone, or none if no name would find that again.
    experiment: Experiment = field(repr=False)
    resources: dict[str, Any] = field(default_factory=dict)  # its tokenizer, reference and index
    # A report joins those that runs share, and puts the runs' names in place of "{methods}".
    notices: Sequence[str] = ()
    version: str = VERSION
    tuning: dict[str, Any] | None = None  # which values of its options were tried and chosen
    price: Price | None = None
    learning: Learning = field(default_factory=Learning)

    def prediction(self, identifier: str) -> Prediction:
        """An empty one if the run lacks the document."""
        return self.predictions.get(identifier, _MISSING)


@dataclass(frozen=True, kw_only=True)
class Result(Figures):
    """One method on one gold set in one language."""

    lang: str
    gold: str
    run: Run = field(repr=False)
    experiment: Experiment = field(repr=False)  # the run's, with this report's cut-offs and average
    # These follow the order of the section's documents.
    matches: tuple[Matches, ...] = field(repr=False)
    by_document: dict[str, list[float | None]] = field(repr=False)
    terms: Floats = field(repr=False, compare=False)
    # Means over documents. The last two are None for a tool that doesn't tell its candidates.
    gold_size: float
    gold_present: float  # the share in the text: the highest recall that extraction can reach
    candidates: float | None
    gold_in_candidates: float | None  # the highest recall that any order of them could reach
    encoder: str = field(repr=False)  # with its revision, if a metric needs one

    @property
    def training_documents(self) -> int | None:
        return self.run.learning.documents

    @property
    def extractors(self) -> tuple[Extractor, ...]:
        return self.run.learning.extractors

    @property
    def options(self) -> dict[str, str]:
        """The fields that end its signature."""
        more = {"encoder": self.encoder, "version": self.run.version}
        return self.experiment.signature_fields() | more

    @property
    def signature(self) -> str:
        return format_signature(self.run.signature | self.options)


@dataclass(frozen=True)
class Section:
    """The documents of one gold set in one language, the runs on them, and later their results."""

    lang: str
    language_name: str
    gold: str
    matcher: Matcher
    documents: tuple[GoldDocument, ...] = field(repr=False)  # as the methods saw them
    available: int  # the documents that they were sampled from
    provenance: dict[str, Any] = field(repr=False)
    # A report gives the runs' own notices between these two.
    notices_on_documents: Sequence[str]
    notices_on_gold: Sequence[str]
    citation: str = ""
    # The lists of `popular`, as lines, each with the ids of the documents that it is given to.
    popular: dict[str, list[str]] = field(default_factory=dict, repr=False)
    runs: Sequence[Run] = field(default=(), repr=False)
    results: tuple[Result, ...] = ()
    floor: Result | None = field(default=None, repr=False)  # of those lists, unless they are a row
    verdicts: dict[str, Verdict] = field(default_factory=dict, repr=False)  # by metric

    def documents_in(self, metric: str) -> int:
        """The number of documents for which the metric is defined."""
        return sum(value is not None for value in self.results[0].by_document[metric])

    def under_floor(self, metric: str) -> list[str]:
        """The methods that do worse than the commonest gold, which needs no reading of a text."""
        floor = floor_at(self.floor.metrics if self.floor else {}, metric)
        return [result.method for result in self.results if result.rounded(metric) < floor]

    @cached_property
    def direction(self) -> str:
        return direction(document.text for document in self.documents[:20])

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(document.id for document in self.documents)

    @property
    def notices(self) -> list[str]:
        concerned: dict[str, list[str]] = {}
        for run in self.runs:
            for text in run.notices:
                concerned.setdefault(text, []).append(run.name)
        on_runs = []
        for text, names in concerned.items():
            who = "all methods" if len(names) == len(self.runs) > _MOST_NAMES else ", ".join(names)
            on_runs.append(text.replace("{methods}", who, 1))  # a later one is only quoted
        shares = {result.method: result.unjudged or 0 for result in self.results}
        if named := [f"{name} {share:.0%}" for name, share in shares.items() if share >= 0.005]:
            on_runs.append(
                f"Unjudged or skipped phrases: {', '.join(named)}. They count as wrong, so the set "
                "is biased against a method that was not in its pool. If you have the judgments, "
                f"add it: workbench judge -l {self.lang} --name {self.gold} -m METHOD"
            )
        return [*self.notices_on_documents, *on_runs, *self.notices_on_gold]


def format_signature(fields: Mapping[str, str]) -> str:
    return "|".join(f"{name}:{value}" for name, value in fields.items() if value)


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
    left_out: tuple[Sequence[str], ...] = ()  # the language, gold set and label of each such row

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

    def results_of(self, method: str) -> list[Result]:
        return [result for result in self.results if result.method == method]

    def mean_metrics(self, method: str, lang: str | None) -> dict[str, float | None]:
        """The means over the sections in that language, or all. Empty if one lacks the method."""
        count = sum(lang in (None, section.lang) for section in self.sections)
        results = [result for result in self.results_of(method) if lang in (None, result.lang)]
        return _mean_metrics(results) if results and len(results) == count else {}

    def published_name(self, section: Section) -> str | None:
        """The set's name among a paper's, if its figures hold for these documents and rules."""
        if not (paper := self.experiment.published) or paper.rules != self.experiment.rules:
            return None
        for name in f"{section.lang}:{section.gold}", section.gold:
            size = paper.documents.get(name, section.available)
            if name in paper.sets and size == len(section.ids):
                return name
        return None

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
        paper, shown = self.experiment.published, set(map(self.published_name, self.sections))
        if hidden := [name for name in (paper.sets if paper else ()) if name not in shown]:
            notices.append(
                f"The published figures for {', '.join(hidden)} are left out. They stand only "
                "beside that whole set, scored by the rules in the experiment's file."
            )
        return [*self._on_floor(), *notices, *self._on_skipped_documents(), *self.closing_notices]

    def _on_floor(self) -> Iterator[str]:
        shown = (*self.experiment.judged, *self.experiment.columns)
        places: dict[tuple[str, str], list[str]] = {}
        for section in self.sections:
            if section.floor and (metric := next(filter(section.under_floor, shown), None)):
                beaten = section.under_floor(metric)
                who = "all rows" if len(beaten) == len(section.results) > 1 else ", ".join(beaten)
                value = f"{metric} {figure(metric, section.floor.metrics[metric])}"
                places.setdefault((who, value), []).append(self.short_name(section))
        if told := [f"{who} {self._where(at)} ({value})" for (who, value), at in places.items()]:
            yield (
                "The floor, popular, gives every text the commonest gold of the training "
                f"documents. Without reading, it beats {'; '.join(told)}."
            )

    def _where(self, names: Sequence[str]) -> str:
        is_everywhere = len(names) == len(self.sections) > _MOST_NAMES
        return "everywhere" if is_everywhere else f"in {', '.join(names)}"

    def _on_skipped_documents(self) -> Iterator[str]:
        for name in self.experiment.metrics:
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
        return [row for row in map(self.results_of, self.methods) if len(row) == len(self.sections)]

    @cached_property
    def _overall_table(self) -> tuple[Sequence[Overall], dict[str, Verdict]]:
        if not (rows := list(map(self._overall_row, self._everywhere))):
            return [], {}
        if len(self.sections) == 1:
            return rows, self.sections[0].verdicts
        terms = [[result.terms for result in results] for results in self._everywhere]
        sets = [section.documents for section in self.sections]
        floors = [section.floor for section in self.sections if section.floor]
        floor = _mean_metrics(floors) if len(floors) == len(self.sections) else {}
        return compare(rows, terms, sets, self.experiment, self.results[0].experiment.seed, floor)

    def _overall_row(self, results: Sequence[Result]) -> Overall:
        """It has the first section's statistics, which stand unless there are more sections."""
        first, parts = results[0], {name: [getattr(r, name) for r in results] for name in _SUMS}
        # A sum is unknown if one of its parts is. The rest would look like a lower cost.
        sums: dict[str, Any] = {n: None if None in parts[n] else sum(parts[n]) for n in parts}
        highest = (max(map(self._headline, section.results)) for section in self.sections)
        return Overall(
            method=first.method,
            learned_from=closest(result.learned_from for result in results),
            metrics=_mean_metrics(results),
            returned=fmean(result.returned for result in results),
            not_in_text=mean(result.not_in_text for result in results),
            unjudged=mean(result.unjudged for result in results),
            wins=sum(map(eq, map(self._headline, results), highest)),
            **sums,
            intervals=first.intervals,
            baseline=first.baseline,
            comparisons=first.comparisons,
        )

    def _headline(self, result: Result) -> float:
        return result.rounded(self.experiment.headline)


def _mean_metrics(results: Sequence[Result]) -> dict[str, float | None]:
    return {name: mean(result.metrics[name] for result in results) for name in results[0].metrics}
