"""A user's file as bytes: opened, decompressed within the limit, and refused if it is not text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias, cast

from workbench.errors import DamagedError, WorkbenchError
from workbench.io.limits import check_expansion

Advance: TypeAlias = Callable[[float], None] | None

STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_SAVE_AS_TEXT = "Save its text as a .txt file"
_BINARY_FORMATS = [
    (rb"\s*%PDF-\d", "a PDF file", f"{_SAVE_AS_TEXT}, for instance with pdftotext"),
    (rb"PK\x03\x04.*word/", "a Word file", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*xl/", "an Excel workbook", "Tables are read from .xlsx, .csv and .tsv files"),
    (rb"PK\x03\x04.*opendocument", "an OpenDocument file", f"{_SAVE_AS_TEXT}, or a table as .csv"),
    (
        rb"PK\x03\x04",
        "a ZIP archive or an Office file",
        "Unpack it, or save its text as a .txt file",
    ),
    (rb"\xd0\xcf\x11\xe0", "an old Word or Excel file", f"{_SAVE_AS_TEXT}, or a table as .xlsx"),
    (rb"\{\\rtf", "a rich text (RTF) file", _SAVE_AS_TEXT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "Give a text file"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar *\0", "an archive", "Unpack it first"),
    (rb"PAR1\x15", "a Parquet file", "Name the file itself, where records are taken"),
]
_HEAD = 2**16
# Control characters other than white space and ESC. A text copied from a PDF has a few of them.
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_CONTROLS = 5
_MAX_CONTROL_SHARE = 0.04
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_STRAYS_FOR_A_LETTER = 10


def name_of(path: Path) -> str:
    return "Standard input" if path == STANDARD_INPUT else str(path)


def check_files(paths: list[Path]) -> None:
    """Fail now, not an hour into a build, if one of the files is missing."""
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise WorkbenchError(f"{path} does not exist. Check the path.")


@contextmanager
def open_bytes(path: Path, advance: Advance = None) -> Iterator[io.BufferedReader]:
    """The file's content, decompressed. `advance` is called with the bytes read from disk."""
    with ExitStack() as stack:
        try:
            check_files([path])
            source = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            )
        except OSError as error:
            fix = "Name a file in it" if isinstance(error, IsADirectoryError) else "Check the file"
            raise WorkbenchError(f"Cannot read {path}: {error.strerror}. {fix}.") from error
        yield decompressed(source, path, advance)


def decompressed(source: IO[bytes], path: Path, advance: Advance = None) -> io.BufferedReader:
    packed = _CountingReader(source, path, advance)
    stream: io.BufferedReader = io.BufferedReader(packed)
    for magic, decompress in _DECOMPRESSORS.items():
        if stream.peek(len(magic)).startswith(magic):
            return io.BufferedReader(_CountingReader(decompress(stream), path, packed=packed))
    return stream


class _CountingReader(io.RawIOBase):
    """Counts the bytes read, and names the file when reading it fails."""

    def __init__(
        self,
        source: IO[bytes],
        path: Path,
        advance: Advance = None,
        packed: "_CountingReader | None" = None,
    ) -> None:
        self._source, self._name = cast(io.BufferedReader, source), name_of(path)
        self._advance, self._packed = advance, packed
        self.bytes_read = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._source.readinto(buffer)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise DamagedError(
                f"{self._name} is damaged or cut short ({error}). Get a whole copy of it."
            ) from error
        self.bytes_read += size
        if self._packed:
            check_expansion(self._packed.bytes_read, self.bytes_read, self._name)
        if self._advance:
            self._advance(size)
        return size


def refuse_binary(head: bytes, name: str) -> None:
    head = head[:_HEAD]
    for signature, kind, fix in _BINARY_FORMATS:
        if re.match(signature, head, re.DOTALL):
            raise WorkbenchError(f"{name} is {kind}, not text. {fix}.")
    allowed = _STRAY_CONTROLS + _MAX_CONTROL_SHARE * len(head)
    if not head.startswith(_UTF16_MARKS) and len(_CONTROLS.findall(head)) > allowed:
        raise WorkbenchError(
            f"{name} is a binary file, or UTF-16 without a byte-order mark. Give UTF-8 text."
        )


def refuse_broken_unicode(head: bytes, code_page: str, name: str) -> None:
    """Unicode with a few bad bytes decodes in a code page too, but "ä" then comes out as "Ã¤".

    Text in a code page holds a UTF-8 sequence only by chance, as in `ß“`. Such sequences are
    fewer than its other bytes above ASCII, and hardly ever spell a character of that code page.
    """
    if head.startswith((codecs.BOM_UTF8, *_UTF16_MARKS)):
        raise WorkbenchError(f"{name} is not valid Unicode text. Save it as UTF-8.")
    text = head.decode(errors="replace")
    strays = text.count("\ufffd")
    sequences = len(text) - len(text.encode("ascii", "ignore")) - strays
    of_code_page = sum(map(text.count, bytes(range(128, 256)).decode(code_page, "ignore")))
    if sequences > strays or of_code_page * _STRAYS_FOR_A_LETTER >= strays:
        line = text.count("\n", 0, text.find("\ufffd")) + 1
        raise WorkbenchError(
            f"{name}, near line {line}, is not UTF-8, though other parts of it are. "
            "Save the whole file as UTF-8."
        )
