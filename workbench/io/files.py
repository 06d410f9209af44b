"""The one place where a user's file, plain or compressed, becomes lines or JSON records."""

import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from charset_normalizer import from_bytes

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.streams import (
    STANDARD_INPUT,
    Advance,
    check_files,
    name_of,
    open_bytes,
    refuse_binary,
    refuse_broken_unicode,
)

# A place for messages, such as "a.jsonl, line 3", and the fields that are written there.
RawRecord: TypeAlias = tuple[str, dict[str, Any]]
# Gets the error of a bad record. If it returns, the reader goes on with the next record.
OnError: TypeAlias = Callable[[WorkbenchError], None]

_COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz"}
_SYSTEM_FILES = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.I | re.S)
_SAMPLE_BYTES = 4 * 2**20
_UNICODE = ["utf_8", "utf_16", "utf_32"]
# Allows a typed tab inside a string, and the NaN that Python writes for an empty cell.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_LIST_OR_INDENTED = re.compile(r"\s*+(\[\s*+(\{|$)|\{\s*+$)")
_NOT_SPACE = re.compile(r"\S")


def stop(error: WorkbenchError) -> NoReturn:
    """The `OnError` of a reader that must not go on past a bad record."""
    raise error


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _COMPRESSED_SUFFIXES else path


def inner_suffix(path: Path) -> str:
    """The suffix that tells the format: `.jsonl` for `a.JSONL.xz`."""
    return uncompressed(path).suffix.lower()


def expand_folders(paths: list[Path]) -> list[Path]:
    """The paths, with each folder replaced by its visible files in order of name."""
    return list(map(Path, expanded_names(paths)))


def expanded_names(paths: list[Path]) -> list[str]:
    """The files of `expand_folders` as strings, which is much faster for a large folder."""
    check_files(paths)
    files = []
    for path in paths:
        is_folder = path != STANDARD_INPUT and path.is_dir()
        if not (inside := list(_files_in(str(path))) if is_folder else [str(path)]):
            raise WorkbenchError(f"The folder {path} holds no files. Check the path.")
        files += inside
    return files


def _files_in(folder: str) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: os.path.normcase(entry.name))
        for entry in (entry for entry in entries if not _SYSTEM_FILES.fullmatch(entry.name)):
            path = entry.name if folder == os.curdir else entry.path
            if entry.is_dir(follow_symlinks=False):
                yield from _files_in(path)
            elif Path(path).is_file() if entry.is_symlink() else entry.is_file():
                yield path
    except OSError as error:
        cause = f"Cannot read {error.filename}: {error.strerror}"
        raise WorkbenchError(f"{cause}. Check the folder.") from error


def total_bytes(paths: list[Path]) -> int:
    check_files(paths)
    return sum(path.stat().st_size for path in paths if path != STANDARD_INPUT)


def read_lines(path: Path, code_page: str | None = None, advance: Advance = None) -> Iterator[str]:
    """The file's lines, with their ends. `code_page` is the language's Windows encoding."""
    name = name_of(path)
    with open_bytes(path, advance) as unpacked:
        stream = io.BufferedReader(unpacked, _SAMPLE_BYTES)
        head = stream.peek()
        refuse_binary(head, name)
        encoding = _encoding(head, code_page, name)
        text = io.TextIOWrapper(stream, encoding, newline="")
        number = 1
        try:
            while line := text.readline(limits.LINE_CHARACTERS + 1):
                if len(line) > limits.LINE_CHARACTERS:
                    limits.check_line(len(line), f"{name}, line {number}")
                yield line.removeprefix("\ufeff")  # files joined end to end keep their marks
                number += 1
        except UnicodeDecodeError as error:
            number += error.object.count(b"\n", 0, error.start)
            raise WorkbenchError(
                f"{name}, near line {number}, is not {encoding.upper().replace('_', '-')}. "
                "Save the whole file as UTF-8."
            ) from error


def _encoding(head: bytes, code_page: str | None, name: str) -> str:
    """The encoding of a file that begins with `head`: Unicode, or else the language's code page."""
    if len(head) == _SAMPLE_BYTES:  # Cut between characters, whichever encoding it has.
        ends = (end for end in range(len(head), 0, -4) if head[end - 2 : end].isascii())
        head = head[: next(ends, 0)]
    allowed = [*_UNICODE, code_page] if code_page else _UNICODE
    # With no chunk to rate, all that counts is whether the bytes decode. The library's ratings
    # take some valid UTF-8 for the code page, and refuse short texts that are in the code page.
    match = from_bytes(
        head, steps=1, chunk_size=0, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if match is None:
        raise WorkbenchError(f"{name} is not valid Unicode text. Save it as UTF-8.")
    if match.encoding not in _UNICODE:
        refuse_broken_unicode(head, match.encoding, name)
        notice(f"{name} is not UTF-8, and is read as {code_page}.")
    return match.encoding


def read_text(path: Path, code_page: str | None = None) -> str:
    return join_document(read_lines(path, code_page), name_of(path))


def join_document(lines: Iterable[str], place: str) -> str:
    text, size = io.StringIO(newline=""), 0
    for line in lines:
        limits.check_document(size := size + text.write(line), place)
    return text.getvalue()


def read_json_lines(
    path: Path, code_page: str | None = None, advance: Advance = None
) -> Iterator[RawRecord]:
    return json_records(read_lines(path, code_page, advance), name_of(path))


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


def in_one_piece(lines: Iterable[str], name: str, kind: str, cure: str) -> str:
    """The whole text, for a format that cannot be read a line at a time."""
    buffer, size = io.StringIO(newline=""), 0
    for line in lines:
        if (size := size + buffer.write(line)) > limits.LINE_CHARACTERS:
            raise WorkbenchError(
                f"{name} is past the limit of {limits.LINE_CHARACTERS:,} characters for {kind} "
                f"that is read in one piece. {cure}"
            )
    return buffer.getvalue()


def _whole_file(lines: Iterable[str], name: str) -> Iterator[RawRecord]:
    text, end, number = in_one_piece(lines, name, "JSON", "Write one JSON object a line."), 0, 0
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
