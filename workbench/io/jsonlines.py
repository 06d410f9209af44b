"""JSON records: JSON Lines, or in a small file a list of objects or indented objects."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NoReturn, TypeAlias

from workbench.errors import WorkbenchError
from workbench.io import limits

Placed: TypeAlias = tuple[str, dict[str, Any]]  # a place such as "a.jsonl, line 3", and its record
Report: TypeAlias = Callable[[WorkbenchError], None]

RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")
# Allows a typed tab inside a string, and the NaN that Python writes for an empty cell.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None)
_LIST_OR_INDENTED = re.compile(r"\s*+(\[\s*+(\{|$)|\{\s*+$)")
_NOT_SPACE = re.compile(r"\S")


def stop(error: WorkbenchError) -> NoReturn:
    """The `Report` for a reader that must not go on past a bad record."""
    raise error


def json_records(lines: Iterator[str], name: str, report: Report = stop) -> Iterator[Placed]:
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
            yield place, parse_record(line, place)
        except WorkbenchError as error:
            report(error)


def parse_record(line: str, place: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise _invalid(error, place) from error
    if line.count("[") + line.count("{") > limits.NESTING:
        limits.check_nesting(value, place)
    return _as_record(value, place)


def in_one_piece(lines: Iterable[str], name: str, kind: str, cure: str) -> str:
    buffer, size = io.StringIO(newline=""), 0
    for line in lines:
        if (size := size + buffer.write(line)) > limits.LINE_CHARACTERS:
            raise WorkbenchError(
                f"{name} is past the limit of {limits.LINE_CHARACTERS:,} characters for {kind} "
                f"that is read in one piece. {cure}"
            )
    return buffer.getvalue()


def _whole_file(lines: Iterable[str], name: str) -> Iterator[Placed]:
    text, end, number = in_one_piece(lines, name, "JSON", "Write one JSON object a line."), 0, 0
    while start := _NOT_SPACE.search(text, end):
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise _invalid(error, f"{name}, line {getattr(error, 'lineno', 1)}") from error
        limits.check_nesting(value, name)
        for each in value if isinstance(value, list) else [value]:
            place = f"{name}, record {(number := number + 1)}"
            yield place, _as_record(each, place)


def _invalid(error: Exception, place: str) -> WorkbenchError:
    if isinstance(error, RecursionError):
        return limits.too_deep(place)
    cause = getattr(error, "msg", "a number is too long")
    return WorkbenchError(f"{place} is not valid JSON ({cause}). Write one JSON object a line.")


def _as_record(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise WorkbenchError(f"{place} is not a JSON object. Write one {{…}} a line.")
    return value
