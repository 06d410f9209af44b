"""Methods that learn: from their candidates' features, or from whole texts and their gold."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

from xxhash import xxh3_64_hexdigest

from workbench.arrays import Bools
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.methods.base import Method, Ranking
from workbench.methods.candidates import FeatureTable
from workbench.methods.document import Document, Resources
from workbench.text.characters import fold

T = TypeVar("T")
TrainingTexts: TypeAlias = tuple[Language, Sequence[GoldDocument]]  # from one gold set

_FINGERPRINT_DIGITS = 12


def document_fingerprints(lang: str, title: str, text: str) -> list[str]:
    """Hashes of the text, and of the language and title, whatever their case and spacing."""
    known_by = [text, f"{lang} {title}"] if title.strip() else [text]
    plain = (" ".join(fold(part).split()).encode(errors="replace") for part in known_by)
    return [xxh3_64_hexdigest(part)[:_FINGERPRINT_DIGITS] for part in plain]


@dataclass(frozen=True)
class Learner(Method, ABC):
    """A method that may need a model. One that is trained is a new object, which holds it."""

    training_options: ClassVar[tuple[str, ...]] = ()  # those that a trained model has no use for
    lists_training_documents: ClassVar[bool] = False  # whether its model has their fingerprints

    # The options that were typed, even with their defaults. A stored model must agree with them.
    _typed: tuple[str, ...] = field(default=(), repr=False, compare=False, kw_only=True)

    @abstractmethod
    def save_model(self, folder: Path) -> dict[str, Any]:
        """The model as JSON values. Any files that belong to it go into the folder."""

    @abstractmethod
    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        """A new object that holds what `save_model` stored."""

    def check_storable(self) -> None:
        """Raises, before any training, if a model of it could not be saved and loaded."""

    def with_shipped_model(self, name: str) -> Self | None:
        """A new object that holds the model "shipped" or "open", if the method comes with it."""
        return None

    def with_options(self, given: Mapping[str, object]) -> Self:
        return replace(super().with_options(given), _typed=tuple(sorted({*self._typed, *given})))

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        """Whether its model lists this among its training documents."""
        return False

    @property
    def learns(self) -> bool:
        return not self.given_model

    @property
    def shipped_sources(self) -> tuple[str, ...]:
        """Which of the shipped models' data its model has learned from."""
        return ()

    @property
    def typed_options(self) -> dict[str, Any]:
        options = self.options if self._typed else {}
        return {name: value for name, value in options.items() if name in self._typed}

    @property
    def model_options(self) -> dict[str, Any]:
        """The options that are stored with a model, and hold whenever it is used."""
        return {name: value for name, value in self.options.items() if name != "model"}

    @property
    def model_kind(self) -> str:
        """The name that its models are stored under."""
        return self.name

    @property
    def given_model(self) -> str:
        """The trained model that its options name: a shipped or stored one's name, or a path."""
        return ""

    @property
    def most_documents(self) -> int | None:
        """How many training documents it takes, if only a few."""
        return None

    @property
    def sees_gold(self) -> bool:
        """Whether the gold that a text lacks joins its candidates."""
        return False


@dataclass(frozen=True)
class TextLearner(Learner):
    @abstractmethod
    def fit(self, sets: Sequence[TrainingTexts]) -> Self:
        """A new object that has learned from these documents."""


@dataclass(frozen=True, eq=False)
class Example:
    """A training document: which of its candidates are keyphrases."""

    table: FeatureTable
    labels: Bools
    is_link_gold: bool = False
    document: GoldDocument | None = None
    fold: int | None = None  # if the method has put the versions of a text into one


class TrainingPart(NamedTuple):
    """The documents that a model learns from in one gold set."""

    resources: Resources
    documents: Sequence[GoldDocument]
    is_link_gold: bool


@dataclass(frozen=True)
class Trainer(Generic[T]):
    """Takes the training documents one by one, and keeps only what its method learns from."""

    add: Callable[[Example], None]
    finish: Callable[[], T]  # a new method object that holds the model
    is_full: Callable[[], bool] = lambda: False  # whether its classifier takes no more documents


@dataclass(frozen=True)
class Supervised(Learner):
    """Features are computed once by `describe`; each fold then only fits and ranks."""

    model_type: ClassVar[Any]  # the class of its model, which has `to_json` and `from_json`
    learns_absent_gold: ClassVar[bool] = False  # whether gold that is no candidate teaches it too

    model: str = field(default="", kw_only=True)
    _model: Any = field(default=None, repr=False, kw_only=True)

    @abstractmethod
    def describe(self, document: Document) -> FeatureTable: ...

    def unaware_of(self, documents: Sequence[GoldDocument], expected: int) -> Self:
        """The method, set to start from no model that knows these. It will get `expected` ones."""
        return self

    def after_reading(self, parts: Sequence[TrainingPart], seed: int) -> Self:
        """The method, with what it must know of all its training documents before its `trainer`."""
        return self

    @abstractmethod
    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        """A trainer for about so many documents."""

    @abstractmethod
    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking: ...

    def save_model(self, folder: Path) -> dict[str, Any]:
        return dict(self._model.to_json())

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        return replace(self, _model=self.model_type.from_json(model))

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        return self.rank_table(self.describe(document), explain)

    @property
    def given_model(self) -> str:
        return self.model
