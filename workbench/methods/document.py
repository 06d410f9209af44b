"""A text on its way through the methods, and what they may consult."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.reference.counts import Reference
from workbench.text.tokenizer import Tokenizer, Tokens

if TYPE_CHECKING:
    from workbench.index.search import Index

T = TypeVar("T")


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
        if Need.INDEX in needs:
            if Need.REFERENCE in needs and not self._fit_together:
                raise WorkbenchError(
                    f"The reference and the index for {self.language.code} were built with "
                    "different tokenizer settings. Rebuild the older one with --force."
                )
            return self.index.tokenizer
        return self.reference.tokenizer if Need.REFERENCE in needs else self.tokenizer

    @property
    def _fit_together(self) -> bool:
        return self.index.tokenizer.gives_same_keys(self.reference.tokenizer)


@dataclass(frozen=True, eq=False)
class Document:
    """`title` and `page_id` serve to recognise the document itself in the index."""

    text: str
    resources: Resources
    title: str = ""
    page_id: int | None = None
    _done: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share a piece of work between the methods that run on this document."""
        if key not in self._done:
            self._done[key] = compute()
        result: T = self._done[key]
        return result

    def tokens(self, needs: Need) -> Tokens:
        tokenizer = self.resources.tokenizer_for(needs)
        return self.once(tokenizer.fingerprint, lambda: tokenizer.tokenize(self.text))
