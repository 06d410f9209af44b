"""What a method is: candidates, a score for each, and the best of them in order."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import chain, pairwise, repeat
from math import isnan
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    Self,
    TypeAlias,
    TypeVar,
    get_type_hints,
)

import numpy as np
from msgspec import Meta
from xxhash import xxh3_64_hexdigest

from workbench.arrays import Bools, Floats, Ints, offsets, ranges
from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.methods.candidates import tagger_signature
from workbench.methods.document import Document, Need, Resources
from workbench.runtime.memory import collector_paused
from workbench.runtime.workers import Workers, batches
from workbench.store.fingerprint import fingerprint
from workbench.text.characters import fold
from workbench.text.copies import ShingleIndex, shingles
from workbench.text.phrases import Phrases
from workbench.text.tagging import load_tagger

T = TypeVar("T")
Parallel: TypeAlias = Literal["processes", "serial", "threads"]

# So many of each document's keyphrases are made for a whole batch at once, and more on demand.
USUAL_TOP, _MORE_AT_ONCE = 10, 50
CHARACTERS_OF_OVERHEAD = 200  # what a document costs besides its text
_LARGEST_OPTION = 999_999_999
_FINGERPRINT_DIGITS = 12


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """A higher score is better. Spans count code points of the original text."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...] = ()
    features: Mapping[str, float | None] | None = field(default=None, hash=False)
    base_form: str | None = None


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


@dataclass(slots=True, eq=False)
class Ranking:
    """A method's keyphrases, best first. They are made as they are read: take few."""

    keyphrases: Iterator[Keyphrase]
    candidates: Callable[[], Sequence[str]] | None = None  # all that it chose from, if known
    texts: Sequence[str] | None = None  # the keyphrases without their spans, if that is cheaper

    def phrases(self) -> Iterator[str]:
        return (each.text for each in self.keyphrases) if self.texts is None else iter(self.texts)


class Rankings(ABC):
    """Those of all documents of a batch, whose keyphrases are best made together."""

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases

    @abstractmethod
    def tops(self, count: int) -> list[list[Keyphrase]]:
        """Each document's first keyphrases. Call it only once."""

    @abstractmethod
    def _later(self, document: int) -> Iterator[Keyphrase]:
        """Those that follow `tops(USUAL_TOP)`."""

    def separately(self) -> list[Ranking]:
        return [
            Ranking(chain(top, self._later(number)), partial(self._candidates, number))
            for number, top in enumerate(self.tops(USUAL_TOP))
        ]

    def _candidates(self, document: int) -> list[str]:
        return self._phrases.texts[slice(*self._phrases.documents.pairs[document])]


class ByScore(Rankings):
    """The rows of a table in an order that `best_first` has given, perhaps thinned."""

    def __init__(self, table: FeatureTable, scores: Floats, order: Ints, explain: bool) -> None:
        super().__init__(table.phrases)
        self._table, self._scores, self._order, self._explain = table, scores, order, explain
        documents = table.phrases.documents
        self._sizes = np.bincount(documents.owners.take(order), minlength=len(documents))
        self._bounds = offsets(self._sizes)

    def tops(self, count: int) -> list[list[Keyphrase]]:
        sizes = np.minimum(self._sizes, min(count, len(self._order)))
        made = self._made(self._order.take(ranges(self._bounds[:-1], sizes)))
        return [made[start:end] for start, end in pairwise(offsets(sizes).tolist())]

    def _later(self, document: int) -> Iterator[Keyphrase]:
        rows = self._order[self._bounds[document] : self._bounds[document + 1]]
        for start in range(USUAL_TOP, len(rows), _MORE_AT_ONCE):
            yield from self._made(rows[start : start + _MORE_AT_ONCE])

    def _made(self, rows: Ints) -> list[Keyphrase]:
        features = list(map(self._table.features, rows.tolist())) if self._explain else None
        return keyphrases(self._phrases, rows, self._scores.take(rows).tolist(), features)


def ranking(table: FeatureTable, scores: Floats, explain: bool) -> Ranking:
    """Of a single document."""
    return ByScore(table, scores, best_first(table.phrases, scores), explain).separately()[0]


def best_first(phrases: Phrases, scores: Floats) -> Ints:
    """The rows by document, then by score. Ties: higher count, then longer, then earlier."""
    keys = (phrases.firsts, -phrases.lengths, -phrases.counts, -scores)
    return np.lexsort((*keys, phrases.documents.owners) if phrases.tokens.batch else keys)


@collector_paused()
def keyphrases(
    phrases: Phrases,
    rows: Ints,
    scores: Sequence[float],
    features: Sequence[Mapping[str, float | None]] | None,
) -> list[Keyphrase]:
    texts, spans = phrases.written(rows)
    # Filling the slots column by column takes a third of the time of the frozen class's __init__.
    made = list(map(object.__new__, repeat(Keyphrase, len(texts))))
    columns = (texts, scores, spans, features or repeat(None), repeat(None))
    for name, values in zip(Keyphrase.__slots__, columns, strict=True):
        deque(map(getattr(Keyphrase, name).__set__, made, values), maxlen=0)
    return made


@dataclass(frozen=True)
class Method(ABC):
    """A small immutable object. Its fields are its options, unless they start with `_`."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    needs: ClassVar[Need] = Need.NOTHING
    batch_size: ClassVar[int] = 1  # the most documents that `rank_batch` gets
    batch_characters: ClassVar[int] = 0  # or, if it has `rank_texts`, how much text
    threads: ClassVar[int] = 1  # the calls at once, if `parallel` is "threads"
    depth: ClassVar[int] = 100  # a run keeps so many phrases, or more if a cut-off needs them
    reads_text_only: ClassVar[bool] = False  # and so depends on no tokenizer and no seed

    @abstractmethod
    def rank(self, document: Document, explain: bool = False) -> Ranking: ...

    def rank_batch(self, documents: Sequence[Document], explain: bool = False) -> list[Ranking]:
        """A document's ranking must not depend on the others. All are in one language."""
        if not self.batch_characters or len(documents) < 2:  # one shares work with other methods
            return [self.rank(document, explain) for document in documents]
        texts = [document.text for document in documents]
        return self.rank_texts(texts, documents[0].resources, explain).separately()

    def rank_texts(self, texts: Sequence[str], resources: Resources, explain: bool) -> Rankings:
        """All in one pass of the arrays, for a method that sets `batch_characters`."""
        raise NotImplementedError

    def batches(self, items: Iterable[T], text_of: Callable[[T], str]) -> Iterator[list[T]]:
        """The items in groups for `rank_batch`."""

        def size(item: T) -> int:
            return len(text_of(item)) + CHARACTERS_OF_OVERHEAD

        return batches(items, size, self.batch_characters, self.batch_size)

    def without_filler(self) -> Self:
        """The same method, but its lists end where the phrases worth showing do."""
        raise WorkbenchError(
            f"{self.label} cannot tell filler from keyphrases. Use the ranker, or a smaller --top."
        )

    def check(self, language: Language) -> None:
        """Raises, before any work is done, if it cannot serve this language."""
        if self.uses_tagger:
            tagger_signature(language)

    def handicaps(self, language: Language) -> tuple[str, ...]:
        """Why its results with these options, in this language, are below what it can do."""
        return ()

    def load(self, resources: Resources) -> None:
        """Load what is heavy, unless this process has it already. CPU times leave this out."""
        if self.uses_tagger:
            load_tagger(resources.language.pos.model)
        if Need.INDEX in self.needs:
            resources.index.load()

    @property
    def parallel(self) -> Parallel:
        """A class that a worker process could not import runs in the caller's."""
        kind = type(self)
        is_importable = kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__
        return "processes" if is_importable else "serial"

    def workers(self, available: Workers) -> Workers:
        if self.parallel == "threads":
            return Workers(self.threads, in_threads=True)
        return available if self.parallel == "processes" else Workers(1)

    @property
    def uses_tagger(self) -> bool:
        return getattr(self, "candidates", None) == "pos"

    @property
    def sees_gold(self) -> bool:
        """Whether the gold that a text lacks joins its candidates."""
        return False

    @property
    def learns(self) -> bool:
        """Whether an evaluation must fit it. One with a given model just ranks."""
        return False

    @property
    def version(self) -> str:
        """What else could change its results, for the signature: a model's hash, a library."""
        return ""

    @property
    def is_built_in(self) -> bool:
        return type(self).__module__.startswith("workbench.")

    @property
    def is_outdated(self) -> bool:
        """Whether its name now finds other code, as after a module was reloaded."""
        return False

    def fingerprint(self, workbench_state: Callable[[], str]) -> str:
        """A hash of a user's method. Raises NoFingerprintError if there can be none."""
        return fingerprint(self, workbench_state)

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        """Whether its given model was trained on this document, or on a near-copy of it."""
        return False

    @property
    def caveats(self) -> tuple[str, ...]:
        """What could not be checked about its given model. Each sentence lacks its subject."""
        return ()

    @property
    def options(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def option_type(self, name: str) -> Any:
        """None if it has no such option."""
        kind = get_type_hints(type(self))[name] if name in self.options else None
        return Annotated[kind, Meta(ge=0, le=_LARGEST_OPTION)] if kind in (int, float) else kind

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, **options)

    @property
    def changed_options(self) -> dict[str, Any]:
        defaults = {each.name: each.default for each in fields(self)}
        return {name: value for name, value in self.options.items() if value != defaults[name]}

    @property
    def label(self) -> str:
        """As a user would type it: the name, and the options that are not the defaults."""
        return ":".join([self.name, *format_options(self.changed_options)])

    @property
    def specification(self) -> str | None:
        """What to give `-m` to get this method again, if anything does."""
        return self.label if self.is_built_in else None


def format_options(options: Mapping[str, Any]) -> list[str]:
    return [
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in options.items()
    ]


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
