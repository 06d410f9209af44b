"""The one place where a user's file, plain or compressed, becomes lines or JSON records."""

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import IO, Any, NoReturn, TypeAlias

from charset_normalizer import from_bytes
from charset_normalizer.constant import IANA_SUPPORTED
from charset_normalizer.utils import any_specified_encoding, iana_name

from workbench.errors import DamagedError, WorkbenchError, notice
from workbench.io import limits
from workbench.store.slots import hash_file

Advance: TypeAlias = Callable[[float], None] | None

STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_SAVE_AS_TEXT = "Save its text as a .txt file"
_BINARY_FORMATS = [
    (rb"\s*%PDF-\d", "a PDF file", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*word/", "a Word file", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*xl/", "an Excel workbook", "Tables are read from .xlsx, .csv and .tsv files"),
    (rb"PK\x03\x04.*opendocument", "an OpenDocument file", f"{_SAVE_AS_TEXT}, or a table as .csv"),
    (
        rb"PK\x03\x04",
        "a ZIP archive or an Office file",
        "Unpack it, or save its text as a .txt file",
    ),
    (rb"\xd0\xcf\x11\xe0", "an old or encrypted Office file", "Save it as .docx, .xlsx or .eml"),
    (rb"\{\\rtf", "a rich text (RTF) file", _SAVE_AS_TEXT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "Give a text file"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar *\0", "an archive", "Unpack it first"),
    (rb"\d{5}[a-z]{3}[ a]{2}22\d{5}", "a MARC file", "Export the records as RIS or CSV"),
    (rb"PAR1\x15", "a Parquet file", "Name the file itself, where records are taken"),
]
_HEAD = 2**16
# Control characters other than white space and ESC. A text copied from a PDF has a few of them.
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_CONTROLS = 5
_MAX_CONTROL_SHARE = 0.04
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_STRAYS_FOR_A_LETTER = 10
_BAD_BYTES = "{}, near line {}, is not {}. Save the whole file as UTF-8."

# A place for messages, such as "a.jsonl, line 3", and the fields that are written there.
RawRecord: TypeAlias = tuple[str, dict[str, Any]]
# Gets the error of a bad record. If it returns, the reader goes on with the next record.
OnError: TypeAlias = Callable[[WorkbenchError], None]
_COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz"}
_SYSTEM_FILES = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.I | re.S)
_GOLD_ONLY = re.compile(
    r"(?i)(.*\.(key|(un)?contr|ann)(\.[gx]z|\.bz2)?|(annotation|visual|tools|kb_\w+).conf)$"
)
_SAMPLE_BYTES = 4 * 2**20
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_AS_IN_BROWSERS = {"ascii": "", "latin_1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
# Allows a typed tab inside a string, and the NaN that Python writes for an empty cell.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_LIST_OR_INDENTED = re.compile(r"\s*+(\[\s*+(\{|$)|\{\s*+$)")
_NOT_SPACE = re.compile(r"\S")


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
    try:
        check_files([path])
        opened = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
    except OSError as error:
        fix = "Name a file in it" if isinstance(error, IsADirectoryError) else "Check the file"
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}. {fix}.") from error
    with opened as source:
        yield decompressed(source, path, advance)


def is_compressed(path: Path) -> bool:
    """By the file's first bytes, as `decompressed` decides it."""
    with path.open("rb") as stream:
        return stream.peek().startswith(tuple(_DECOMPRESSORS))


def decompressed(source: IO[bytes], path: Path, advance: Advance = None) -> io.BufferedReader:
    name = name_of(path)
    packed = _CountingReader(source, name, advance)
    stream: io.BufferedReader = io.BufferedReader(packed)
    for magic, decompress in _DECOMPRESSORS.items():
        if stream.peek(len(magic)).startswith(magic):
            return io.BufferedReader(_CountingReader(decompress(stream), name, packed=packed))
    return stream


@dataclass(eq=False)
class _CountingReader(io.RawIOBase):
    """Counts the bytes read, and names the file when reading it fails."""

    source: Any
    label: str
    advance: Advance = None
    packed: "_CountingReader | None" = None  # of the compressed bytes that `source` unpacks
    bytes_read: int = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self.source.readinto(buffer)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise DamagedError(
                f"{self.label} is damaged or cut short ({error}). Get a whole copy of it."
            ) from error
        self.bytes_read += size
        if self.packed:
            limits.check_expansion(self.packed.bytes_read, self.bytes_read, self.label)
        if self.advance:
            self.advance(size)
        return size


def _refuse_binary(head: bytes, name: str) -> None:
    head = head[:_HEAD]
    for signature, kind, fix in _BINARY_FORMATS:
        if re.match(signature, head, re.DOTALL):
            raise WorkbenchError(f"{name} is {kind}, not text. {fix}.")
    allowed = _STRAY_CONTROLS + _MAX_CONTROL_SHARE * len(head)
    if not head.startswith(_UTF16_MARKS) and len(_CONTROLS.findall(head)) > allowed:
        raise WorkbenchError(
            f"{name} is a binary file, or UTF-16 without a byte-order mark. Give UTF-8 text."
        )


def _refuse_broken_unicode(head: bytes, code_page: str, name: str) -> None:
    """Unicode with a few bad bytes decodes in a code page too, but "ä" then comes out as "Ã¤".

    Text in a code page holds a UTF-8 sequence only by chance, as in `ß“`. Such sequences are
    fewer than its other bytes above ASCII, and hardly ever spell a character of that code page.
    """
    text = head.decode(errors="replace")
    strays = text.count("\ufffd")
    sequences = len(text) - len(text.encode("ascii", "ignore")) - strays
    of_code_page = sum(map(text.count, bytes(range(128, 256)).decode(code_page, "ignore")))
    is_marked = head.startswith((codecs.BOM_UTF8, *_UTF16_MARKS))
    if is_marked or sequences > strays or of_code_page * _STRAYS_FOR_A_LETTER >= strays:
        raise _not_unicode(head, name)


def _not_unicode(head: bytes, name: str) -> WorkbenchError:
    encoding = "UTF-16" if head.startswith(_UTF16_MARKS) else "UTF-8"
    line = head.decode(encoding, "replace").partition("\ufffd")[0].count("\n") + 1
    return WorkbenchError(_BAD_BYTES.format(name, line, encoding))


def stop(error: WorkbenchError) -> NoReturn:
    """The `OnError` of a reader that must not go on past a bad record."""
    raise error


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path


def inner_suffix(path: Path) -> str:
    """The suffix that tells the format: `.jsonl` for `a.JSONL.xz`."""
    return uncompressed(path).suffix.lower()


def is_gold_only(name: str) -> bool:
    """Whether the file holds no text: a benchmark's gold, or brat's annotations and settings."""
    return bool(_GOLD_ONLY.match(name))


def expand_folders(paths: list[Path], with_gold: bool = False) -> list[Path]:
    """The paths, with each folder replaced by its visible files in order of name."""
    return list(map(Path, expanded_names(paths, with_gold)))


def expanded_names(paths: list[Path], with_gold: bool = False) -> list[str]:
    """The files of `expand_folders` as strings, which is much faster for a large folder."""
    check_files(paths)
    files = []
    for path in paths:
        is_folder = path != STANDARD_INPUT and path.is_dir()
        if not (inside := list(_files_in(str(path), with_gold)) if is_folder else [str(path)]):
            raise WorkbenchError(f"The folder {path} holds no files. Check the path.")
        files += inside
    return files


def _files_in(folder: str, with_gold: bool) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: os.path.normcase(entry.name))
        for entry in (entry for entry in entries if not _SYSTEM_FILES.fullmatch(entry.name)):
            path = entry.name if folder == os.curdir else entry.path
            if entry.is_dir(follow_symlinks=False):
                yield from _files_in(path, with_gold)
            elif not with_gold and is_gold_only(entry.name):
                continue
            elif Path(path).is_file() if entry.is_symlink() else entry.is_file():
                yield path
    except OSError as error:
        cause = f"Cannot read {error.filename}: {error.strerror}"
        raise WorkbenchError(f"{cause}. Check the folder.") from error


def total_bytes(paths: list[Path]) -> int:
    check_files(paths)
    return sum(path.stat().st_size for path in paths if path != STANDARD_INPUT)


def describe_files(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """The name, size and SHA-256 of each file or folder, for a stored thing to record."""
    described = []
    for path in paths:
        files = expand_folders([path], with_gold=True)
        try:
            # A pipe can be read only once, so it has no checksum.
            sums = [] if is_pipe(path) else [hash_file(file, digits=None) for file in files]
        except OSError as error:
            raise WorkbenchError(f"Cannot read {error.filename}: {error.strerror}.") from error
        name, size = path.absolute().name, total_bytes(files)
        described.append({"name": name, "bytes": size, "sha256": joint_checksum(sums)})
    return described


def joint_checksum(sums: list[str]) -> str | None:
    """One file's SHA-256 as it is. For several, that of their sorted checksums, one a line."""
    lines = "".join(f"{checksum}\n" for checksum in sorted(sums))
    return sha256(lines.encode()).hexdigest() if len(sums) > 1 else lines.strip() or None


def is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or path.is_fifo()


def read_lines(path: Path, code_page: str | None = None) -> Iterator[str]:
    """The file's lines, with their ends. `code_page` is the language's Windows encoding."""
    with open_bytes(path) as stream:
        yield from lines_of(stream, code_page, name_of(path))


def lines_of(unpacked: io.BufferedReader, code_page: str | None, name: str) -> Iterator[str]:
    stream = io.BufferedReader(unpacked, _SAMPLE_BYTES)
    head = stream.peek()
    _refuse_binary(head, name)
    declared = any_specified_encoding(head) if head[:_HEAD].lstrip().startswith(b"<") else None
    encoding = _encoding(head, code_page, name, declared)
    text = io.TextIOWrapper(stream, encoding, newline="")
    number = 1
    try:
        while line := text.readline(limits.LINE.characters + 1):
            if len(line) > limits.LINE.characters:
                limits.LINE.check(len(line), f"{name}, line {number}")
            yield line.removeprefix("\ufeff")  # files joined end to end keep their marks
            number += 1
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start)
        shown = encoding.upper().replace("_", "-")
        raise WorkbenchError(_BAD_BYTES.format(name, number, shown)) from error


def decoded(content: bytes, code_page: str | None, name: str, declared: str | None = None) -> str:
    return content.decode(_encoding(content, code_page, name, declared), "replace")


def _encoding(head: bytes, code_page: str | None, name: str, declared: str | None) -> str:
    """Unicode, else the encoding that a page or a mail declares, else the language's code page."""
    if len(head) == _SAMPLE_BYTES:  # Cut between characters, whichever encoding it has.
        ends = (end for end in range(len(head), 0, -4) if head[end - 2 : end].isascii())
        head = head[: next(ends, 0)]
    declared = iana_name(declared or "ascii", strict=False)
    declared = _AS_IN_BROWSERS.get(declared, declared)
    other = declared if declared in IANA_SUPPORTED and "utf" not in declared else code_page
    allowed = [*_UNICODE, other] if other else _UNICODE
    # With no chunk to rate, all that counts is whether the bytes decode. The library's ratings
    # take some valid UTF-8 for the code page, and refuse short texts that are in the code page.
    match = from_bytes(
        head, steps=1, chunk_size=0, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if match is None:
        raise _not_unicode(head, name)
    if match.encoding not in _UNICODE:
        _refuse_broken_unicode(head, match.encoding, name)
        if other != declared:
            notice(f"{name} is not UTF-8, and is read as {code_page}.")
    return match.encoding


def read_text(path: Path, code_page: str | None = None) -> str:
    return limits.DOCUMENT.joined(read_lines(path, code_page), name_of(path))


def read_json_lines(
    path: Path, code_page: str | None = None, advance: Advance = None
) -> Iterator[RawRecord]:
    with open_bytes(path, advance) as stream:
        yield from json_records(lines_of(stream, code_page, name_of(path)), name_of(path))


def json_records(lines: Iterator[str], name: str, on_error: OnError = stop) -> Iterator[RawRecord]:
    """The records of JSON Lines or, in a small file, of a list of objects or indented objects."""
    is_first = True
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        if is_first and _LIST_OR_INDENTED.match(line):
            yield from _whole_file(chain(["\n" * (number - 1), line], lines), name)
            return
        is_first = False
        place = f"{name}, line {number}"
        try:
            yield place, _parse_record(line, place)
        except WorkbenchError as error:
            on_error(error)


def _parse_record(line: str, place: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise _invalid(error, place) from error
    if line.count("[") + line.count("{") > limits.NESTING:
        limits.check_nesting(value, place)
    return _as_record(value, place)


def _whole_file(lines: Iterable[str], name: str) -> Iterator[RawRecord]:
    text, end, number = limits.JSON.joined(lines, name), 0, 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise _invalid(error, f"{name}, line {getattr(error, 'lineno', 1)}") from error
        limits.check_nesting(value, name)
        for item in value if isinstance(value, list) else [value]:
            place = f"{name}, record {(number := number + 1)}"
            yield place, _as_record(item, place)


def _invalid(error: Exception, place: str) -> WorkbenchError:
    if isinstance(error, RecursionError):
        return limits.too_deep(place)
    cause = getattr(error, "msg", "a number is too long")
    return WorkbenchError(f"{place} is not valid JSON ({cause}). Write one JSON object a line.")


def _as_record(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise WorkbenchError(f"{place} is not a JSON object. Write one {{…}} a line.")
    return value
