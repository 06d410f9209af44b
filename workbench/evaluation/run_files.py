"""Run files as people save them: JSON records or a table, with a row a document or a phrase."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.io.cells import choose_separator, named_separator, split_cell
from workbench.io.records import IDS, KEYPHRASES, as_id, keyed, read_records
from workbench.io.streams import name_of

_SINGLE = ("keyphrase", "keyword", "key_word", "phrase")
_COLUMNS = (*KEYPHRASES, "phrases", "phrase", "predictions")
_FORM = 'Write {"id": "…", "keyphrases": ["best", "next", …]}, or a table with these two columns.'
# What keeps a spreadsheet from reading a cell as a formula.
_GUARD = re.compile("^'(?=[=+@-])")


class _Row(NamedTuple):
    place: str
    id: str
    column: str
    value: Any
    rank: Any


def read_run(
    path: Path, code_page: str | None = None, separator: str | None = None
) -> dict[str, tuple[str, ...]]:
    """Each id's phrases in the file's order. Scores don't reorder them: low ones may be best."""
    rows = list(_rows(path, code_page))
    if not rows:
        raise WorkbenchError(f"{name_of(path)} has no documents. {_FORM}")
    if _has_a_row_a_phrase(rows):
        return _gathered(rows)
    cells = [row.value for row in rows if isinstance(row.value, str)]
    mark = choose_separator(cells, name_of(path)) if separator is None else separator
    lists: dict[str, tuple[str, ...]] = {}
    for row in rows:
        phrases = _phrases(row, named_separator(mark))
        if lists.setdefault(row.id, phrases) != phrases:
            raise WorkbenchError(
                f"{row.place} gives the id '{row.id[:80]}' a second list of keyphrases. Keep one "
                "list for each document, and one tool in each file."
            )
    return lists


def _rows(path: Path, code_page: str | None) -> Iterator[_Row]:
    for place, record, _ in keyed(read_records(path, [IDS, _COLUMNS], _FORM, code_page), path):
        identifier = as_id(next((record[name] for name in IDS if name in record), None))
        column = next((name for name in _COLUMNS if name in record), None)
        if not identifier or not column:
            raise WorkbenchError(f"{place} has no {'keyphrases' if identifier else 'id'}. {_FORM}")
        yield _Row(place, _GUARD.sub("", identifier), column, record[column], record.get("rank"))


def _has_a_row_a_phrase(rows: Sequence[_Row]) -> bool:
    if any(isinstance(row.value, list) for row in rows):
        return False
    repeats = len({row.id for row in rows}) < len(rows)
    return any(row.rank for row in rows) or (repeats and rows[0].column in _SINGLE)


def _gathered(rows: Sequence[_Row]) -> dict[str, tuple[str, ...]]:
    lists: dict[str, list[str]] = {row.id: [] for row in rows}
    filled = [row for row in rows if _text(row.value, row.place)]
    # By rank, since a spreadsheet may have been sorted by something else.
    for row in sorted(filled, key=_rank) if any(row.rank for row in filled) else filled:
        lists[row.id].append(_text(row.value, row.place))
    return {name: tuple(phrases) for name, phrases in lists.items()}


def _rank(row: _Row) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if isfinite(rank := float(row.rank)):
            return rank
    raise WorkbenchError(f"{row.place} has no usable rank. Number a document's phrases from 1.")


def _phrases(row: _Row, separator: str) -> tuple[str, ...]:
    value = split_cell(row.value, separator) if isinstance(row.value, str) else row.value
    if isinstance(value, dict):
        raise WorkbenchError(f"{row.place}: the keyphrases have no order. {_FORM}")
    entries = value if isinstance(value, list) else [value]
    return tuple(filter(None, (_text(entry, row.place) for entry in entries)))


def _text(entry: object, place: str) -> str:
    """From a string, an object with its text, or a pair of phrase and score in either order."""
    if isinstance(entry, dict):
        entry = next((entry[name] for name in ("text", *_SINGLE) if name in entry), entry)
    elif isinstance(entry, list | tuple):
        strings = [each for each in entry if isinstance(each, str)]
        entry = strings[0] if len(strings) == 1 else entry
    if entry is not None and type(entry) not in (str, int):
        raise WorkbenchError(f"{place}: {str(entry)[:60]} is not a keyphrase. {_FORM}")
    return "" if entry is None else unicodedata.normalize("NFC", " ".join(str(entry).split()))
