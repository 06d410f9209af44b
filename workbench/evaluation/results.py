"""What was found on one gold set in one language: plain values, from which reports are rendered."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from workbench.evaluation.answers import Outcome
from workbench.evaluation.metrics import mean, mean_metrics, places
from workbench.evaluation.samples import Documents
from workbench.evaluation.settings import Settings
from workbench.evaluation.signature import signature
from workbench.evaluation.significance import ALPHA
from workbench.text.matching import Matcher


@dataclass(frozen=True)
class Source:
    """A reference or an index that was consulted."""

    name: str
    hash: str
    words: int
    articles: int | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Origin:
    """Where a result's phrases came from. `fields` begin its signature."""

    fields: dict[str, str]
    tokenizer: str | None = None
    reference: Source | None = None
    index: Source | None = None


@dataclass(frozen=True)
class Comparison:
    """One metric against the baseline's."""

    difference: float
    p: float  # Holm-corrected
    p_uncorrected: float

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


@dataclass(frozen=True)
class Result:
    """One method on one gold set in one language. Metrics go by names like "P@60"."""

    lang: str
    gold: str
    method: str
    origin: Origin = field(repr=False)
    settings: Settings = field(repr=False)
    outcomes: tuple[Outcome, ...] = field(repr=False)  # in the order of its section's documents
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    baseline: str | None = None
    comparisons: dict[str, Comparison] = field(default_factory=dict, repr=False)

    @property
    def documents(self) -> int:
        return len(self.outcomes)

    @property
    def signature(self) -> str:
        return signature(self.origin.fields, self.settings)

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Means over documents."""
        return mean_metrics(self.outcomes, self.settings.cutoffs, self.settings.precision)

    @property
    def returned(self) -> float:
        """Phrases a document, of the places at the largest cut-off."""
        cutoff = self.settings.longest
        return fmean(min(each.returned, places(cutoff, each.gold)) for each in self.outcomes)

    @property
    def gold_size(self) -> float:
        return fmean(outcome.gold for outcome in self.outcomes)

    @property
    def gold_present(self) -> float:
        """The share of gold that is in the text: the highest recall that extraction can reach."""
        return fmean(outcome.present / outcome.gold for outcome in self.outcomes)

    @property
    def candidates(self) -> float | None:
        """A document's mean. None for a tool that doesn't tell its candidates."""
        return mean(each.pool.size for each in self.outcomes if each.pool)

    @property
    def gold_in_candidates(self) -> float | None:
        """The highest recall that any order of the method's candidates could reach."""
        return mean(len(each.pool.gold) / each.gold for each in self.outcomes if each.pool)

    def to_json(self) -> dict[str, Any]:
        origin = self.origin
        return {
            "lang": self.lang,
            "gold": self.gold,
            "method": self.method,
            "tokenizer": origin.tokenizer,
            "documents": self.documents,
            "metrics": self.metrics,
            "intervals": {name: list(bounds) for name, bounds in self.intervals.items()},
            "baseline": self.baseline,
            "comparisons": {name: asdict(each) for name, each in self.comparisons.items()},
            "returned": self.returned,
            "candidates": self.candidates,
            "gold_size": self.gold_size,
            "gold_present": self.gold_present,
            "gold_in_candidates": self.gold_in_candidates,
            "reference": origin.reference and origin.reference.to_json(),
            "index": origin.index and origin.index.to_json(),
            "signature": self.signature,
        }


@dataclass(frozen=True)
class Section:
    """The results on one gold set in one language, all on the same documents."""

    lang: str
    language_name: str
    gold: str
    matcher: Matcher
    documents: Documents = field(repr=False)  # as the methods saw them
    available: int  # the documents that they were sampled from
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(document.id for document in self.documents)
