"""What an input format is, and the file that its reader is given."""

import io
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from workbench.errors import extra, import_optional
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.files import (
    Advance,
    OnError,
    RawRecord,
    inner_suffix,
    lines_of,
    name_of,
    open_bytes,
    stop,
)

T = TypeVar("T")
RawRecords: TypeAlias = Iterator[RawRecord]
NeededColumns: TypeAlias = Sequence[Sequence[str]]  # for each column needed, the names it may have

_PACKAGES = {"docx": "python-docx", "yaml": "PyYAML"}
_BLOCK = 2**20
_OPENING_LINES = 10
_OPENING_CHARACTERS = 10_000  # of each line


@dataclass
class InputFile:
    """A file, and what its reader needs to know. It is read only once, so it may be a pipe."""

    path: Path
    code_page: str | None = None
    columns: NeededColumns = ()
    cure: str = "Add a header row."  # ends the message if a table lacks the columns
    advance: Advance = None
    on_error: OnError = stop
    markup: str | None = None  # as the user named it

    def __post_init__(self) -> None:
        self.name, self.suffix = name_of(self.path), inner_suffix(self.path)
        # A column that the user named has one name. Any other has all the usual ones.
        self.named_columns = [names[0] for names in self.columns if len(names) == 1]

    def needs(self, library: str, kind: str, extra_name: str = "formats") -> Any:
        """The library that reads this kind of file."""
        cause = f"{self.name} is {kind}, which needs {_PACKAGES.get(library, library)}."
        return import_optional(library, cause, extra(extra_name))

    @cached_property
    def stream(self) -> io.BufferedReader:
        """The bytes, decompressed. The file stays open for as long as this object lives."""
        weakref.finalize(self, (stack := ExitStack()).close)
        return stack.enter_context(open_bytes(self.path, self.advance))

    @cached_property
    def first_bytes(self) -> bytes:
        """A few thousand, which must be asked for before any line."""
        return self.stream.peek()

    def content(self, limit: limits.Limit = limits.FILE) -> bytes:
        content = io.BytesIO()
        while block := self.stream.read(_BLOCK):
            limit.check(content.tell() + content.write(block), self.name)
        return content.getvalue()

    @cached_property
    def _unread(self) -> Iterator[str]:
        return lines_of(self.stream, self.code_page, self.name)

    @cached_property
    def _head(self) -> list[str]:
        return list(islice(self._unread, _OPENING_LINES))

    @cached_property
    def first_lines(self) -> list[str]:
        """The first few lines, without the blank ones. Raises if the file is not text."""
        return [line for line in self._head if line.strip()]

    @cached_property
    def opening(self) -> str:
        """The first lines as one text, with long ones cut short."""
        return "\n".join(line[:_OPENING_CHARACTERS].rstrip("\r\n") for line in self.first_lines)

    @cached_property
    def lines(self) -> Iterator[str]:
        """All lines, from the first."""
        return chain(self._head, self._unread)


@dataclass(frozen=True)
class InputFormat(Generic[T]):
    """A file is in this format if it has one of the `suffixes`, or if `recognises` is true."""

    read: Callable[[InputFile], T]
    suffixes: tuple[str, ...] = ()
    recognises: Callable[[InputFile], object] = lambda file: False

    def fits(self, file: InputFile) -> bool:
        return file.suffix in self.suffixes or bool(self.recognises(file))


class RecordFormat(InputFormat[RawRecords]):
    """A format whose file holds records, as a table or a bibliography does."""


class DocumentFormat(InputFormat[Text]):
    """A format whose file is one document, as a web page is."""
