"""What an evaluation found: plain values, from which every report is rendered."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from workbench.evaluation.answers import Outcome
from workbench.evaluation.metrics import mean, mean_metrics, mean_returned
from workbench.evaluation.settings import Settings
from workbench.evaluation.signature import table_signature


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
class Result:
    """One method on one gold set in one language."""

    lang: str
    gold: str
    method: str
    signature: str
    settings: Settings = field(repr=False)
    outcomes: tuple[Outcome, ...] = field(repr=False)  # in the order of its section's `ids`
    reference: Source | None = None
    index: Source | None = None

    @property
    def documents(self) -> int:
        return len(self.outcomes)

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Means over documents, by names like "P@60"."""
        return mean_metrics(self.outcomes, self.settings.cutoffs)

    @property
    def returned(self) -> float:
        """Phrases a document, of the places at the largest cut-off."""
        return mean_returned(self.outcomes, self.settings.longest)

    @property
    def gold_size(self) -> float:
        return fmean(outcome.gold for outcome in self.outcomes)

    @property
    def gold_present(self) -> float:
        """The share of gold that is in the text: the highest recall that extraction can reach."""
        return fmean(outcome.present / outcome.gold for outcome in self.outcomes)

    def to_json(self) -> dict[str, Any]:
        return {
            "lang": self.lang,
            "gold": self.gold,
            "method": self.method,
            "documents": self.documents,
            "metrics": self.metrics,
            "returned": self.returned,
            "gold_size": self.gold_size,
            "gold_present": self.gold_present,
            "reference": self.reference and self.reference.to_json(),
            "index": self.index and self.index.to_json(),
            "signature": self.signature,
        }


@dataclass(frozen=True)
class Section:
    """The results on one gold set in one language, all on the same documents."""

    lang: str
    language_name: str
    gold: str
    ids: tuple[str, ...] = field(repr=False)
    available: int  # the documents that `ids` were sampled from
    results: tuple[Result, ...]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Overall:
    """One method's means over all sections, each of which counts the same."""

    method: str
    metrics: dict[str, float | None]
    returned: float


@dataclass(frozen=True)
class Evaluation:
    settings: Settings
    sections: tuple[Section, ...]
    closing_notices: tuple[str, ...] = ()

    @property
    def results(self) -> list[Result]:
        return [result for section in self.sections for result in section.results]

    @property
    def overall(self) -> list[Overall]:
        """Only of methods that ran everywhere: means over different languages don't compare."""
        return [
            _overall(results)
            for results in self._by_method.values()
            if len(results) == len(self.sections)
        ]

    @property
    def notices(self) -> list[str]:
        """What a reader must know. A notice that several languages share is given once."""
        langs: dict[str, list[str]] = {}
        for section in self.sections:
            for text in section.notices:
                langs.setdefault(text, []).append(section.lang)
        notices = [
            text if len(codes) == len(self.sections) else f"{', '.join(codes)}: {text}"
            for text, codes in langs.items()
        ]
        return [*notices, *self.closing_notices]

    @property
    def signature(self) -> str:
        names = {
            "lang": [section.lang for section in self.sections],
            "gold": [section.gold for section in self.sections],
        }
        return table_signature(names, (result.signature for result in self.results), self.settings)

    def to_json(self) -> dict[str, Any]:
        """As JSON values, in the form of `evaluate --format json`."""
        return {
            "signature": self.signature,
            "results": [result.to_json() for result in self.results],
            "overall": [asdict(row) for row in self.overall],
            "notices": self.notices,
        }

    @property
    def _by_method(self) -> dict[str, list[Result]]:
        grouped: dict[str, list[Result]] = {}
        for result in self.results:
            grouped.setdefault(result.method, []).append(result)
        return grouped


def _overall(results: Sequence[Result]) -> Overall:
    metrics = {name: mean(each.metrics[name] for each in results) for name in results[0].metrics}
    return Overall(results[0].method, metrics, fmean(each.returned for each in results))
