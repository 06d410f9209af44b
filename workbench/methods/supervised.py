"""A method that learns: how it is fitted, and what it knows of its model."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

from xxhash import xxh3_64_hexdigest

from workbench.arrays import Bools
from workbench.methods.base import Method, Ranking
from workbench.methods.document import Document
from workbench.methods.feature_table import FeatureTable
from workbench.text.characters import fold
from workbench.text.copies import ShingleIndex, shingles

T = TypeVar("T")

_FINGERPRINT_DIGITS = 12


@dataclass(frozen=True, eq=False)
class Example:
    """A training document: which of its candidates are keyphrases."""

    table: FeatureTable
    labels: Bools


def document_fingerprints(lang: str, title: str, text: str) -> list[str]:
    """Hashes of the text, and of the language and title, whatever their case and spacing."""
    known_by = [text, f"{lang} {title}"] if title.strip() else [text]
    plain = (" ".join(fold(each).split()).encode(errors="replace") for each in known_by)
    return [xxh3_64_hexdigest(each)[:_FINGERPRINT_DIGITS] for each in plain]


@dataclass(frozen=True)
class Trainer(Generic[T]):
    """Takes the training documents one by one, and keeps only what its method learns from."""

    add: Callable[[Example], None]
    finish: Callable[[], T]  # a new method object that holds the model


@dataclass(frozen=True)
class Supervised(Method):
    """Features are computed once by `describe`; each fold then only fits and ranks."""

    training_options: ClassVar[tuple[str, ...]] = ()  # those that a trained model has no use for
    lists_training_documents: ClassVar[bool] = False  # whether `dump_model` has fingerprints

    # A trained model to use as it is: "shipped", a stored one's name, or a path.
    model: str = field(default="", kw_only=True)
    # Of that model. The fingerprints and the sketch are of its training documents.
    _model_hash: str = field(default="", repr=False, kw_only=True)
    _fingerprints: frozenset[str] = field(default=frozenset(), repr=False, kw_only=True)
    _sketch: ShingleIndex | None = field(default=None, repr=False, compare=False, kw_only=True)
    _first_rules: bool = field(default=False, repr=False, kw_only=True)
    _caveats: tuple[str, ...] = field(default=(), repr=False, kw_only=True)
    # The options that were typed, even with their defaults. A stored model must agree with them.
    _typed: tuple[str, ...] = field(default=(), repr=False, compare=False, kw_only=True)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, **options, _typed=tuple(sorted({*self._typed, *options} - {"model"})))

    @property
    def typed_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.options.items() if name in self._typed}

    @property
    def learns(self) -> bool:
        return not self.model

    @property
    def version(self) -> str:
        return self._model_hash

    @property
    def caveats(self) -> tuple[str, ...]:
        return self._caveats

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        if not self._fingerprints.isdisjoint(document_fingerprints(lang, title, text)):
            return True
        return self._sketch is not None and len(self._sketch.copies(shingles(text))) > 0

    def with_shipped_model(self) -> Self | None:
        """A new object that holds the model that comes with the method, if one does."""
        return None

    @abstractmethod
    def describe(self, document: Document) -> FeatureTable: ...

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        """For about so many documents. A method has this of its own, or else `fit`."""
        examples: list[Example] = []
        return Trainer(examples.append, lambda: self.fit(examples, seed))

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        """A new object that holds the model."""
        trainer = self.trainer(len(examples), seed)
        for example in examples:
            trainer.add(example)
        return trainer.finish()

    @abstractmethod
    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking: ...

    @abstractmethod
    def dump_model(self) -> dict[str, Any]:
        """The fitted model as JSON values."""

    @abstractmethod
    def with_model(self, model: dict[str, Any]) -> Self:
        """A new object that holds what `dump_model` gave."""

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        if self._first_rules:
            document = replace(document, first_rules=True)
        return self.rank_table(self.describe(document), explain)
