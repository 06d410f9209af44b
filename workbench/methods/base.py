"""What a method is: candidates, a score for each, and the best of them in order."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import isnan
from typing import Any, ClassVar, Self

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.language import Language
from workbench.methods.document import Document, Need
from workbench.text.phrases import Phrases


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """A higher score is better. Spans count code points of the original text."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...] = ()
    features: Mapping[str, float | None] | None = field(default=None, hash=False)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """A row for each candidate and a column for each name. NaN is a missing value."""

    phrases: Phrases
    names: tuple[str, ...]
    values: Floats

    def features(self, row: int) -> dict[str, float | None]:
        values = self.values[row].tolist()
        return {n: None if isnan(v) else v for n, v in zip(self.names, values, strict=True)}


@dataclass(frozen=True, eq=False)
class Example:
    """A training document: which of its candidates are keyphrases."""

    table: FeatureTable
    labels: Bools


@dataclass(frozen=True, eq=False)
class Ranking:
    """A method's keyphrases, best first. They are made as they are read: take few."""

    keyphrases: Iterator[Keyphrase]
    candidates: Callable[[], Sequence[str]] | None = None  # all that it chose from, if known


def ranking(
    table: FeatureTable,
    scores: Floats,
    explain: bool,
    keep: Callable[[Phrases, Iterable[int]], Iterable[int]] | None = None,
) -> Ranking:
    """Order by score. Ties: higher count, then longer, then earlier. `keep` thins the order."""
    phrases = table.phrases
    order: list[int] = np.lexsort(
        (phrases.firsts, -phrases.lengths, -phrases.counts, -scores)
    ).tolist()

    def keyphrases() -> Iterator[Keyphrase]:
        for row in keep(phrases, order) if keep else order:
            spans = phrases.spans(row)
            features = table.features(row) if explain else None
            yield Keyphrase(phrases.spelling(spans), float(scores[row]), spans, features)

    return Ranking(keyphrases(), lambda: phrases.texts)


@dataclass(frozen=True)
class Method(ABC):
    """A small immutable object. Its fields are its options, unless they start with `_`."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    needs: ClassVar[Need] = Need.NOTHING

    @abstractmethod
    def rank(self, document: Document, explain: bool = False) -> Ranking: ...

    def check(self, language: Language) -> None:  # noqa: B027
        """Raises, before any work is done, if it cannot serve this language."""

    @property
    def portable(self) -> bool:
        """Whether a worker process could import it. If not, it runs in the caller's."""
        kind = type(self)
        return kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__

    @property
    def learns(self) -> bool:
        """Whether an evaluation must fit it. One with a given model just ranks."""
        return False

    @property
    def version(self) -> str:
        """What else could change its results, for the signature: a model's hash, a library."""
        return ""

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        """Whether its given model was trained on this document, which must then not be scored."""
        return False

    @property
    def options(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    @property
    def label(self) -> str:
        """As a user would type it: the name, and the options that are not the defaults."""
        defaults = {each.name: each.default for each in fields(self)}
        changed = [
            f"{name}={str(value).lower() if isinstance(value, bool) else value}"
            for name, value in self.options.items()
            if value != defaults[name]
        ]
        return ":".join([self.name, *changed])


@dataclass(frozen=True)
class Supervised(Method):
    """Features are computed once by `describe`; each fold then only fits and ranks."""

    @property
    def learns(self) -> bool:
        return not self.given_model

    @property
    def given_model(self) -> str:
        """The trained model that its options name: "shipped", a stored one's name, or a path."""
        return ""

    def with_shipped_model(self) -> Self | None:
        """A new object that holds the model that comes with the method, if one does."""
        return None

    @abstractmethod
    def describe(self, document: Document) -> FeatureTable: ...

    @abstractmethod
    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        """A new object that holds the model."""

    @abstractmethod
    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking: ...

    @abstractmethod
    def dump_model(self) -> dict[str, Any]:
        """The fitted model as JSON values."""

    @abstractmethod
    def with_model(self, model: dict[str, Any]) -> Self:
        """A new object that holds what `dump_model` gave."""

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        return self.rank_table(self.describe(document), explain)
