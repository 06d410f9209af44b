"""The figures of each method on one gold set in one language."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from workbench.evaluation.comparison import Figures, Verdict
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import Matches
from workbench.evaluation.run import Run
from workbench.goldset.model import GoldDocument
from workbench.runs.store import Prediction
from workbench.text.matching import Matcher

_MOST_NAMES = 3


@dataclass(frozen=True, kw_only=True)
class Result(Figures):
    """One method on one gold set in one language."""

    lang: str
    gold: str
    run: Run = field(repr=False)
    experiment: Experiment = field(repr=False)  # the run's, with this report's cut-offs
    # These follow the order of the section's documents. A missing prediction is an empty one.
    predictions: tuple[Prediction, ...] = field(repr=False)
    matches: tuple[Matches, ...] = field(repr=False)
    by_document: dict[str, list[float | None]] = field(default_factory=dict, repr=False)
    # Means over documents. The last two are None for a tool that doesn't tell its candidates.
    gold_size: float
    gold_present: float  # the share in the text: the highest recall that extraction can reach
    candidates: float | None
    gold_in_candidates: float | None  # the highest recall that any order of them could reach
    encoder: str = field(default="", repr=False)  # with its revision, if a metric needs one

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
        """The number of documents for which the metric is defined."""
        return sum(value is not None for value in self.results[0].by_document[metric])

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
        shares = {result.method: result.unjudged or 0 for result in self.results}
        if named := [f"{name} {share:.0%}" for name, share in shares.items() if share >= 0.005]:
            yield (
                f"Unjudged or skipped phrases: {', '.join(named)}. They count as wrong, so the set "
                "is biased against a method that was not in its pool. If you have the judgments, "
                f"add it: workbench judge -l {self.lang} --name {self.gold} -m METHOD"
            )


def format_signature(fields: Mapping[str, str]) -> str:
    return "|".join(f"{name}:{value}" for name, value in fields.items() if value)
