"""A text on its way through the methods, and what they may consult."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from time import process_time
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.reference.counts import Reference
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

if TYPE_CHECKING:
    from workbench.index.search import Index

T = TypeVar("T")
_FACTS = ("name", "hash", "words")


class Need(Flag):
    NOTHING = 0
    REFERENCE = auto()
    INDEX = auto()


@dataclass(frozen=True, eq=False)
class Resources:
    """One language's tokenizer, reference and index. Cheap to pickle: stored things go by path."""

    language: Language
    tokenizer: Tokenizer
    tokenizer_name: str = "word"
    maybe_reference: Reference | None = None
    maybe_index: "Index | None" = None
    seed: int = 0
    model_tokenizer: Tokenizer | None = None  # if a stored model was trained with other settings
    # The same in a worker's copies. Methods with the same resources share their work on a text.
    key: bytes = field(default_factory=lambda: os.urandom(8), init=False, repr=False)

    @property
    def reference(self) -> Reference:
        assert self.maybe_reference, "a method must declare that it needs the reference"
        return self.maybe_reference

    @property
    def index(self) -> "Index":
        assert self.maybe_index, "a method must declare that it needs the index"
        return self.maybe_index

    def tokenizer_for(self, needs: Need) -> Tokenizer:
        """The one that the stored things were built with, whatever the language says today."""
        if self.model_tokenizer:
            return self.model_tokenizer
        if Need.INDEX in needs:
            tokenizer = self.index.tokenizer
            if Need.REFERENCE in needs and not tokenizer.gives_same_keys(self.reference.tokenizer):
                raise WorkbenchError(
                    f"The reference and the index for {self.language.code} were built with "
                    "different tokenizer settings. Rebuild the older one with --force."
                )
            return tokenizer
        return self.reference.tokenizer if Need.REFERENCE in needs else self.tokenizer

    def consulted(self, needs: Need) -> dict[str, dict[str, Any]]:
        """The names, hashes and sizes of the reference and the index, if they are needed."""
        found = {}
        if Need.REFERENCE in needs:
            found["reference"] = {n: getattr(self.reference, n) for n in _FACTS}
        if Need.INDEX in needs:
            found["index"] = {n: getattr(self.index, n) for n in (*_FACTS, "articles")}
        return found


class SharedWork:
    """The steps that several methods take on one document, each done once and charged to all."""

    __slots__ = ("_done", "_spent", "_used")

    def __init__(self) -> None:
        # By key, the result and the CPU seconds of each step that it took, itself included.
        self._done: dict[Hashable, tuple[Any, dict[Hashable, float]]] = {}
        self._used: dict[Hashable, float] = {}
        self._spent = 0.0

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._done:
            outer, self._used = self._used, {}
            started = process_time() - self._spent
            value = compute()
            seconds = process_time() - self._spent - started
            self._spent += seconds
            self._done[key] = value, self._used | {key: seconds}
            self._used = outer
        result: T = self._done[key][0]
        self._used |= self._done[key][1]
        return result

    def start(self) -> None:
        """Begin the account of the next method."""
        self._used, self._spent = {}, 0.0

    def seconds_saved(self) -> float:
        """The CPU time of the steps that this method has used, but that another had done."""
        return max(sum(self._used.values()) - self._spent, 0.0)


@dataclass(slots=True, eq=False)  # not frozen, which would take five times as long to make
class Document:
    """`title` and `page_id` serve to recognise the document itself in the index."""

    text: str
    resources: Resources
    title: str = ""
    page_id: int | None = None
    work: SharedWork = field(default_factory=SharedWork, repr=False)
    absent_gold: tuple[str, ...] | None = None  # only in an evaluation of qpp:absent_gold=true

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a piece of work between the methods that run on this document."""
        return self.work.once(key, compute)

    def tokens(self, needs: Need) -> Tokens:
        tokenizer = self.resources.tokenizer_for(needs)
        return self.once(tokenizer.fingerprint, lambda: tokenizer.tokenize(self.text))


def tokens_of(documents: Sequence[Document], needs: Need) -> Tokens:
    """The documents' tokens, end to end. Only a single document shares them with other methods."""
    if len(documents) == 1:
        return documents[0].tokens(needs)
    tokenizer = documents[0].resources.tokenizer_for(needs)
    return tokenizer.tokenize_all([document.text for document in documents])
