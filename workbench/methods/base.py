"""What a method is, and the ranked keyphrases that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import chain
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, TypeVar, get_type_hints

from msgspec import Meta

from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.methods.candidates import tagger_signature
from workbench.methods.document import Document, Need, Resources
from workbench.runtime.workers import Workers, batches
from workbench.store.fingerprint import fingerprint
from workbench.text.phrases import Phrases
from workbench.text.tagging import load_tagger

T = TypeVar("T")
Parallel: TypeAlias = Literal["processes", "serial", "threads"]

# So many of each document's keyphrases are made for a whole batch at once, and more on demand.
USUAL_TOP = 10
CHARACTERS_OF_OVERHEAD = 200  # what a document costs besides its text
_LARGEST_OPTION = 999_999_999


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """A higher score is better. Spans count code points of the original text."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...] = ()
    features: Mapping[str, float | None] | None = field(default=None, hash=False)
    base_form: str | None = None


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
