"""The one place where a user's file, plain or compressed, becomes lines or JSON records."""

import bz2
import gzip
import io
import json
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

from workbench.errors import WorkbenchError

STANDARD_INPUT = Path("-")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
_COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz"}


def inner_suffix(path: Path) -> str:
    """The suffix that tells the format: `.jsonl` for `a.JSONL.xz`."""
    if path.suffix.lower() in _COMPRESSED_SUFFIXES:
        path = path.with_suffix("")
    return path.suffix.lower()


def check_files(paths: list[Path]) -> None:
    """Fail now, not an hour into a build, if one of the files is missing."""
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise WorkbenchError(f"{path} does not exist. Check the path.")


def expand_folders(paths: list[Path]) -> list[Path]:
    """Put each folder's files in its place, in order of name and without the hidden ones."""
    check_files(paths)
    files = []
    for path in paths:
        inside = [path]
        if path.is_dir():
            inside = sorted(
                file
                for file in path.rglob("*")
                if file.is_file() and not any(p[0] == "." for p in file.relative_to(path).parts)
            )
        if not inside:
            raise WorkbenchError(f"The folder {path} holds no files. Check the path.")
        files += inside
    return files


@contextmanager
def open_bytes(
    path: Path, advance: Callable[[float], None] | None = None
) -> Iterator[io.BufferedReader]:
    """The file's content, decompressed. `advance` hears how many bytes were read from disk."""
    check_files([path])
    with ExitStack() as stack:
        try:
            source = (
                sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
            )
        except OSError as error:
            raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error
        stream: io.BufferedReader = io.BufferedReader(_Watched(source, path, advance))
        for magic, decompress in _DECOMPRESSORS.items():
            if stream.peek(len(magic)).startswith(magic):
                stream = io.BufferedReader(_Watched(decompress(stream), path, None))
                break
        yield stream


class _Watched(io.RawIOBase):
    """Counts the bytes that pass, and names the file when reading it fails."""

    def __init__(
        self, source: IO[bytes], path: Path, advance: Callable[[float], None] | None
    ) -> None:
        self._source, self._path, self._advance = cast(io.BufferedReader, source), path, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._source.readinto(buffer)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise WorkbenchError(
                f"{self._path} is damaged or cut short ({error}). Get a whole copy of it."
            ) from error
        if self._advance:
            self._advance(size)
        return size


def total_bytes(paths: list[Path]) -> int:
    check_files(paths)
    return sum(path.stat().st_size for path in paths if path != STANDARD_INPUT)


def read_lines(
    path: Path, code_page: str | None = None, advance: Callable[[float], None] | None = None
) -> Iterator[str]:
    """The file's lines, with their ends. `code_page` is the language's Windows encoding."""
    with open_bytes(path, advance) as stream:
        try:
            yield from io.TextIOWrapper(stream, encoding="utf-8-sig", newline="")
        except UnicodeDecodeError as error:
            raise WorkbenchError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_text(path: Path, code_page: str | None = None) -> str:
    return "".join(read_lines(path, code_page))


def read_json_lines(
    path: Path, code_page: str | None = None, advance: Callable[[float], None] | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record, after its place ("a.jsonl, line 3") for use in messages."""
    for number, line in enumerate(read_lines(path, code_page, advance), 1):
        if line.strip():
            place = f"{path}, line {number}"
            yield place, parse_record(line, place)


def parse_record(line: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise WorkbenchError(
            f"{place} is not valid JSON ({getattr(error, 'msg', 'too deep or too long')}). "
            "Write one JSON object a line."
        ) from error
    if not isinstance(record, dict):
        raise WorkbenchError(f"{place} is not a JSON object. Write one {{…}} a line.")
    return record
