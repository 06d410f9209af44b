"""The figures of each method on one gold set in one language."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from workbench.evaluation.comparison import Statistics, Verdict
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import Matches
from workbench.evaluation.metrics import mean, per_document, places
from workbench.evaluation.run import Run
from workbench.evaluation.statistics import Comparison
from workbench.goldset.model import GoldDocument
from workbench.methods.base import TokenCounts as Tokens
from workbench.methods.llm.costs import cost, total
from workbench.runs.store import Prediction
from workbench.text.matching import Matcher

_MOST_NAMES = 3


@dataclass(frozen=True)
class Result:
    """One method on one gold set in one language. Metrics go by names like "P@60"."""

    lang: str
    gold: str
    method: str
    run: Run = field(repr=False)
    experiment: Experiment = field(repr=False)  # the run's, with this report's cut-offs
    # Both in the order of its section's documents. A missing prediction is an empty one.
    predictions: tuple[Prediction, ...] = field(repr=False)
    matches: tuple[Matches, ...] = field(repr=False)
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    baseline: str | None = None
    comparisons: dict[str, Comparison] = field(default_factory=dict, repr=False)
    encoder: str = field(default="", repr=False)  # with its revision, if a metric needs one

    @property
    def documents(self) -> int:
        return len(self.matches)

    @property
    def options(self) -> dict[str, str]:
        """The end of its signature."""
        more = {"encoder": self.encoder, "version": self.run.version}
        return self.experiment.signature_fields() | more

    @property
    def signature(self) -> str:
        return format_signature(self.run.signature | self.options)

    def with_statistics(self, found: Statistics) -> "Result":
        """It keeps the figures that have been computed."""
        completed = replace(
            self,
            intervals=found.intervals[self.method],
            baseline=found.baselines.get(self.method),
            comparisons=found.comparisons.get(self.method, {}),
        )
        vars(completed)["_per_document"] = self._per_document
        return completed

    def per_document(self) -> dict[str, list[float | None]]:
        return self._per_document

    @cached_property
    def _per_document(self) -> dict[str, list[float | None]]:
        return per_document(self.matches, self.experiment.k, self.experiment.precision)

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Means over documents."""
        return {name: mean(values) for name, values in self.per_document().items()}

    @property
    def failures(self) -> int:
        return sum(bool(each.error) for each in self.predictions)

    @property
    def cpu_seconds(self) -> float | None:
        """For all documents, with each failed one counted as an average one. None if unknown."""
        average = mean(each.cpu_seconds for each in self.predictions)
        return None if average is None else average * self.documents

    @property
    def tokens(self) -> Tokens | None:
        """Those of all its replies, whenever they were paid for. None if unknown."""
        return total(each.tokens for each in self.predictions)

    @property
    def input_tokens(self) -> int | None:
        return self.tokens and self.tokens[0]

    @property
    def output_tokens(self) -> int | None:
        return self.tokens and self.tokens[1]

    @property
    def cost(self) -> float | None:
        return cost(self.tokens, self.run.price)

    @cached_property
    def not_in_text(self) -> float | None:
        """The share of the `returned` phrases that their text lacks. None if there are none."""
        return mean(each.not_in_text for each in self.matches)

    @cached_property
    def unjudged(self) -> float | None:
        """The share of its phrases at the headline's cut-off. None unless the gold was pooled."""
        return mean(each.unjudged for each in self.matches)

    @cached_property
    def returned(self) -> float:
        """Phrases a document, of the places at the largest cut-off."""
        cutoff = self.experiment.longest
        return fmean(min(each.returned, places(cutoff, each.gold)) for each in self.matches)

    @property
    def gold_size(self) -> float:
        return fmean(each.gold for each in self.matches)

    @property
    def gold_present(self) -> float:
        """The share of gold that is in the text: the highest recall that extraction can reach."""
        return fmean(each.present / each.gold for each in self.matches)

    @property
    def candidates(self) -> float | None:
        """A document's mean. None for a tool that doesn't tell its candidates."""
        return mean(each.coverage[0] for each in self.matches if each.coverage)

    @property
    def gold_in_candidates(self) -> float | None:
        """The highest recall that any order of the method's candidates could reach."""
        return mean(len(each.coverage[1]) / each.gold for each in self.matches if each.coverage)

    def to_json(self) -> dict[str, Any]:
        return {
            "lang": self.lang,
            "gold": self.gold,
            "method": self.method,
            "tokenizer": self.run.resources.get("tokenizer"),
            "documents": self.documents,
            "failures": self.failures,
            "metrics": self.metrics,
            "intervals": {name: list(bounds) for name, bounds in self.intervals.items()},
            "baseline": self.baseline,
            "comparisons": {name: asdict(each) for name, each in self.comparisons.items()},
            "returned": self.returned,
            "candidates": self.candidates,
            "gold_size": self.gold_size,
            "gold_present": self.gold_present,
            "gold_in_candidates": self.gold_in_candidates,
            "not_in_text": self.not_in_text,
            "unjudged": self.unjudged,
            "cpu_seconds": self.cpu_seconds,
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cost": self.cost,
            "reference": self.run.resources.get("reference"),
            "index": self.run.resources.get("index"),
            "tuning": self.run.tuning,
            "signature": self.signature,
        }


@dataclass(frozen=True)
class Section:
    """The documents of one gold set in one language, and once they are scored, the results."""

    lang: str
    language_name: str
    gold: str
    matcher: Matcher
    documents: tuple[GoldDocument, ...] = field(repr=False)  # as the methods saw them
    available: int  # the documents that they were sampled from
    provenance: dict[str, Any] = field(repr=False)
    # A report gives the runs' own notices between these two.
    notices_on_documents: tuple[str, ...]
    notices_on_gold: tuple[str, ...]
    results: tuple[Result, ...] = ()
    verdicts: dict[str, Verdict] = field(default_factory=dict, repr=False)  # by metric

    def documents_in(self, metric: str) -> int:
        """How many the metric is defined for."""
        return sum(value is not None for value in self.results[0].per_document()[metric])

    @cached_property
    def ids(self) -> tuple[str, ...]:
        return tuple(document.id for document in self.documents)

    @property
    def notices(self) -> list[str]:
        concerned: dict[str, list[str]] = {}
        for result in self.results:
            for text in result.run.notices:
                concerned.setdefault(text, []).append(result.method)
        on_runs = (
            text.replace(
                "{methods}",
                "all methods"
                if len(names) == len(self.results) > _MOST_NAMES
                else ", ".join(names),
                1,  # a later one is part of a quoted error or reply
            )
            for text, names in concerned.items()
        )
        return [*self.notices_on_documents, *on_runs, *self._on_unjudged(), *self.notices_on_gold]

    def _on_unjudged(self) -> Iterator[str]:
        shares = {each.method: each.unjudged or 0 for each in self.results}
        if named := [f"{name} {share:.0%}" for name, share in shares.items() if share >= 0.005]:
            yield (
                f"Unjudged or skipped phrases: {', '.join(named)}. They count as wrong, so the set "
                "is biased against a method that was not in its pool. If you have the judgments, "
                "add it: "
                f"workbench judge -l {self.lang} --name {self.gold} -m METHOD"
            )


def format_signature(fields: Mapping[str, str]) -> str:
    return "|".join(f"{name}:{value}" for name, value in fields.items() if value)
