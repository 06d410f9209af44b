"""What a method is, and the ranked keyphrases that it gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, ClassVar, Final, Literal, Self, TypeAlias, get_type_hints

from msgspec import Meta

from workbench.errors import WorkbenchError, unknown
from workbench.language import SETTINGS, Language
from workbench.methods.document import Document, Need, Resources
from workbench.options import parse_value
from workbench.text.phrases import Phrases
from workbench.text.tagging import load_tagger, tagger_version

Parallel: TypeAlias = Literal["processes", "serial", "threads"]
TokenCounts: TypeAlias = tuple[int, int]  # that a language model read, and that it wrote
Price: TypeAlias = tuple[float, float]  # of a million tokens read, and of a million written

# Whose gold a method was trained or tuned on, seen from the set that it is scored on.
LearnedFrom: TypeAlias = Literal["nothing", "other sets", "this set", "unknown"]
NOTHING: Final = "nothing"
OTHER_SETS: Final = "other sets"
THIS_SET: Final = "this set"
UNKNOWN: Final = "unknown"

USUAL_TOP = 10
LARGEST_OPTION = 999_999_999
# Types of options. A plain int or float may be anything from 0.
OneOrMore: TypeAlias = Annotated[int, Meta(ge=1, le=LARGEST_OPTION)]
Positive: TypeAlias = Annotated[float, Meta(gt=0, le=LARGEST_OPTION)]
PhraseLength: TypeAlias = Annotated[int, Meta(ge=1, le=10)]


@dataclass(frozen=True, slots=True)
class Keyphrase:
    """A higher score is better. Spans count code points of the original text."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...] = ()
    features: Mapping[str, float | None] | None = field(default=None, hash=False)
    base_form: str | None = None
    tag: str | None = None  # its concept's one spelling: a known tag's, or that of a collection
    term_id: str | None = None  # in a vocabulary. A term without an id is its own


@dataclass(slots=True, eq=False)
class Ranking:
    """A method's keyphrases for one document, best first. They are made as they are read."""

    keyphrases: Iterator[Keyphrase]
    candidates: Callable[[], Sequence[str]] | None = None  # all that it chose from, if known
    texts: Sequence[str] | None = None  # the keyphrases without their spans, if that is cheaper
    # A server's reply may hold no list, and is paid for all the same.
    error: str = ""
    tokens: TokenCounts | None = None
    remarks: tuple[str, ...] = ()  # for the user: sentences without their full stop

    def phrases(self) -> Iterator[str]:
        if self.texts is None:
            return (keyphrase.text for keyphrase in self.keyphrases)
        return iter(self.texts)


class BatchRanking(ABC):
    """The rankings of a batch of documents, whose first keyphrases are made in one pass."""

    def __init__(self, phrases: Phrases) -> None:
        self._phrases = phrases

    @abstractmethod
    def _tops(self, count: int) -> list[list[Keyphrase]]:
        """Each document's first keyphrases."""

    @abstractmethod
    def _later(self, document: int, count: int) -> Iterator[Keyphrase]:
        """The document's keyphrases that follow `_tops(count)`."""

    def separately(self, top: int = USUAL_TOP) -> list[Ranking]:
        return [
            Ranking(
                chain(first, self._later(number, top)) if len(first) == top else iter(first),
                partial(self._candidates, number),
            )
            for number, first in enumerate(self._tops(top))
        ]

    def _candidates(self, document: int) -> list[str]:
        return self._phrases.texts[slice(*self._phrases.documents.pairs[document])]


@dataclass(frozen=True)
class Execution:
    """How a method is to be run."""

    parallel: Parallel = "processes"
    threads: int = 1  # the calls at once, if `parallel` is "threads"
    batch_size: int = 1  # the most documents that `rank` gets
    batch_characters: int = 0  # or, if not 0, about how much text it gets
    depth: int = 100  # a run keeps so many phrases, or more if a cut-off needs them
    # Whether its stored answers serve again. No hash of code can vouch for a user's method.
    reuse: Literal["always", "after a check", "never"] = "always"
    on_server: bool = False  # it takes tokens, in place of CPU time
    price: Price | None = None


class Connections(ExitStack):
    """One command's sessions with servers, by the label of their method. They end with it."""

    def __init__(self, replies: Path, fresh: bool = False) -> None:
        super().__init__()
        self.replies = replies  # the folder that keeps them
        self.fresh = fresh  # whether to pass over those of earlier commands
        # What becomes of a request. Only "send" reaches the server.
        self.mode: Literal["send", "estimate", "discard"] = "send"
        self.sessions: dict[str, Any] = {}

    def stop(self) -> None:
        for session in self.sessions.values():
            session.stop()

    def estimates(self) -> list[dict[str, Any]]:
        """After a dry run, each session's requests, tokens and cost."""
        if not self.sessions:  # a user's method may call a server too, so "none" could be untrue
            raise WorkbenchError(
                "A dry run tells what the method llm would ask. Add -m llm:model=NAME"
            )
        return [session.estimate() for session in self.sessions.values()]


@dataclass(frozen=True)
class Method:
    """A small immutable object. Its fields are its options, unless they start with `_`."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    needs: ClassVar[Need] = Need.NOTHING
    execution: ClassVar[Execution] = Execution()

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        """A ranking for each document, which must not depend on the other documents.

        All have the same resources. The caller expects to read the first `top` keyphrases.
        """
        return [self._rank_one(document, explain) for document in documents]

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        """All that a method needs to have, unless it ranks a whole batch at once."""
        raise NotImplementedError

    def check(self, language: Language) -> tuple[str, ...]:
        """Raises if it cannot serve this language. Returns notices on what holds it back there."""
        if uses_tagger(self):
            tagger_signature(language)
        return ()

    def connect(self, connections: Connections) -> Self:
        """The method, ready for one command. Only one that asks a server needs this."""
        return self

    def load(self, resources: Resources) -> None:
        """Load what is heavy, unless this process has it already. CPU times leave this out."""
        if uses_tagger(self):
            load_tagger(resources.language.pos.model)
        if Need.INDEX in self.needs:
            resources.index.searcher()

    @property
    def learns(self) -> bool:
        """Whether it is a `Learner` that must be trained, since its options name no model."""
        return False

    @property
    def learned_from(self) -> LearnedFrom:
        """Apart from any training or stored model. Nobody can tell what a server's has read."""
        return UNKNOWN if self.execution.on_server else NOTHING

    @property
    def version(self) -> str:
        """What besides the workbench's code could change its results: a model, a library."""
        return ""

    @property
    def caveats(self) -> tuple[str, ...]:
        """What a reader of its scores must know. "{methods}" stands for the rows' names."""
        return ()

    @property
    def options(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    @property
    def changed_options(self) -> dict[str, Any]:
        defaults = {declared.name: declared.default for declared in fields(self)}
        return {name: value for name, value in self.options.items() if value != defaults[name]}

    def with_options(self, given: Mapping[str, object]) -> Self:
        """With these options changed too. Each value is read as if it had been typed."""
        options = {}
        for name, value in given.items():
            if (kind := self._option_type(name)) is None:
                raise unknown(f"option of {self.name}", name, self.options or ["(it has none)"])
            options[name] = parse_value(f"{self.name}:{name}", str(value), kind)
        return self._replaced(options) if options else self

    def _option_type(self, name: str) -> Any:
        """None if it has no such option."""
        hints = get_type_hints(type(self), include_extras=True)
        kind = hints[name] if name in self.options else None
        return Annotated[kind, Meta(ge=0, le=LARGEST_OPTION)] if kind in (int, float) else kind

    def _replaced(self, options: Mapping[str, Any]) -> Self:
        return replace(self, **options)

    @property
    def label(self) -> str:
        """As a user would type it: the name, and the options that are not the defaults."""
        return self.written_with(self.changed_options)

    def written_with(self, options: Mapping[str, Any]) -> str:
        return ":".join([self.name, *format_options(options)])

    @property
    def specification(self) -> str | None:
        """What to give `-m` to get this method again, if anything does."""
        return self.label


def format_options(options: Mapping[str, Any]) -> list[str]:
    return [
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in options.items()
    ]


def uses_tagger(method: object) -> bool:
    return getattr(method, "candidates", None) == "pos"


def tagger_signature(language: Language) -> str:
    """What `candidates=pos` depends on. Raises if the language cannot be tagged."""
    if not language.pos.model:
        raise WorkbenchError(
            f"candidates=pos needs a tagger, and {language.folder / SETTINGS} names none. "
            'Add model = "NAME" under [pos], with the name of a spaCy model.'
        )
    # Signatures keep | for themselves.
    pattern = language.pos.pattern.replace("|", "/")
    return f"{language.pos.model}@{tagger_version(language.pos.model)} {pattern}"
