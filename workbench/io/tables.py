"""Tables as people save them: CSV, TSV and XLSX, with any title or notes above the header."""

import csv
import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.files import inner_suffix, read_lines
from workbench.io.jsonlines import Report, stop
from workbench.io.streams import Advance, name_of

Row: TypeAlias = tuple[int, list[str]]  # the line or row where it begins, and its cells
Wanted: TypeAlias = Sequence[Sequence[str]]  # for each column needed, the names it may have

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES)
_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_HEADER_ROWS = 50
_LONGEST_HEADER = 10_000
_WEB_OF_SCIENCE = "PT\t"  # begins its header. It never quotes a cell.
_QUOTE_HINT = 'Put "quotes" around a cell with a delimiter or a line break, and keep empty cells.'


class NoHeaderError(WorkbenchError):
    """No row of a table names the columns that are needed."""


def is_table(path: Path) -> bool:
    return inner_suffix(path) in TABLE_SUFFIXES


def is_header(line: str, names: Collection[str]) -> bool:
    """Whether a file's first line heads a table with one of these columns, and is no prose."""
    for delimiter in "\t,;":
        cells = [cell.strip('"\r\n') for cell in line[:_LONGEST_HEADER].split(delimiter)]
        is_prose = delimiter != "\t" and f"{delimiter} " in line
        if len(cells) > 1 and not is_prose and any(column_key(cell) in names for cell in cells):
            return True
    return False


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name, normalised so that `Doc ID`, `doc-id` and `doc_id` are equal."""
    return "_".join(re.split(r"[\s_-]+", unicodedata.normalize("NFC", name).casefold().strip()))


def read_table(
    path: Path,
    wanted: Wanted,
    code_page: str | None = None,
    advance: Advance = None,
    report: Report = stop,
    cure: str = "Add a header row.",
    lines: Iterator[str] | None = None,
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place in the file, and its cells by their columns' names.

    The header is the first row with all `wanted` columns. If there is none, `cure` ends the error
    message. `lines` are the file's, if it is open already.
    """
    if inner_suffix(path) in WORKBOOK_SUFFIXES:
        unit, rows = "row", _workbook_rows(path, wanted, advance)
    else:
        unit, rows = "line", _text_rows(path, wanted, lines or read_lines(path, code_page, advance))
    filled = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(filled, _HEADER_ROWS))
    start = _find_header(head, wanted)
    if start is None:
        raise _no_header(path, wanted, head, cure)
    written = [name.strip() for name in head[start][1]]
    header = list(map(column_key, written))
    names = set(chain(*wanted, ["id"])).intersection(header)
    for name in sorted(names):
        if header.count(name) > 1:
            raise WorkbenchError(f"{name_of(path)} has two columns named '{name}'. Rename one.")
    min_cells = max(map(header.index, names), default=0) + 1
    for number, cells in chain(head[start + 1 :], filled):
        place = f"{name_of(path)}, {unit} {number}"
        if unit == "line" and (len(cells) < min_cells or any(map(str.strip, cells[len(header) :]))):
            cause = f"does not have the header's {len(header)} cells, but {len(cells)}"
            report(WorkbenchError(f"{place} {cause}. {_QUOTE_HINT}"))
        elif cells != head[start][1]:  # tables joined end to end repeat their header
            yield place, dict(zip(written, chain(cells, [""] * len(header)), strict=False))


def _find_header(rows: Sequence[Row], wanted: Wanted) -> int | None:
    """The index of the first row with all `wanted` columns, or None.

    A row of one cell is the last choice, since it may be a title such as "Abstracts".
    """
    found = []
    for index, (_, cells) in enumerate(rows):
        names = {column_key(cell) for cell in cells if cell.strip()}
        if all(not names.isdisjoint(choices) for choices in wanted):
            found.append((len(names) == 1, index))
    return min(found)[1] if found else None


def _no_header(path: Path, wanted: Wanted, head: Sequence[Row], cure: str) -> WorkbenchError:
    if not head:
        return WorkbenchError(
            f"{name_of(path)} is empty. Give a table with a header and some rows."
        )
    number, cells = max(head[:10], key=lambda row: sum(map(bool, row[1])))
    lacking = (choices for choices in wanted if set(choices).isdisjoint(map(column_key, cells)))
    needed = " and ".join(f"'{next(iter(choices))}'" for choices in lacking)
    seen = ", ".join(f"'{cell[:30]}'" for cell in cells[:20])
    cause = f"has no header with {needed}. Row {number} has: {seen}"
    return NoHeaderError(f"{name_of(path)} {cause}.\n{cure}")


def _workbook_rows(path: Path, wanted: Wanted, advance: Advance) -> Iterator[Row]:
    from workbench.io.workbooks import open_sheets

    with open_sheets(path, advance) as sheets:
        heads = {name: list(islice(rows, _HEADER_ROWS)) for name, rows in sheets.items()}
        fitting = [name for name, head in heads.items() if _find_header(head, wanted) is not None]
        if len(fitting) > 1:
            notice(f"{path}: only the sheet '{fitting[0]}' is read, not {', '.join(fitting[1:])}.")
        for name in (fitting or list(sheets))[:1]:
            yield from chain(heads[name], sheets[name])


def _text_rows(path: Path, wanted: Wanted, lines: Iterator[str]) -> Iterator[Row]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    head = list(islice(lines, _HEADER_ROWS))
    if "".join(head).lstrip().startswith(_WEB_OF_SCIENCE):
        return enumerate((line.rstrip("\r\n").split("\t") for line in chain(head, lines)), 1)
    delimiter, width = _choose_delimiter(head, wanted)
    return _parse_rows(chain(head, lines), delimiter, width, path)


def _choose_delimiter(head: list[str], wanted: Wanted) -> tuple[str, int]:
    """The delimiter that gives the widest header, and that width. One column is never split."""
    fits = []
    for delimiter in _NO_DELIMITER + _DELIMITERS:
        cut = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in head
        )
        rows = list(enumerate(cut))
        start = _find_header(rows, wanted)
        width = len(rows[start or 0][1]) if rows else 0
        fits.append((start is not None, width, delimiter))
    _, width, delimiter = max(fits, key=lambda fit: fit[:2])
    return delimiter, width


def _parse_rows(lines: Iterable[str], delimiter: str, width: int, path: Path) -> Iterator[Row]:
    feed = _LineFeed(iter(lines), path)
    rows = csv.reader(feed, delimiter=delimiter, skipinitialspace=True, strict=True)

    def is_whole_row(line: str) -> bool:
        """Many programs write tab-separated text with no quoting, and some end a row with a tab."""
        cells = line.rstrip("\r\n").split("\t")
        return delimiter == "\t" and len(cells) >= width and not any(cells[width:])

    while True:
        feed.begin_row()
        try:
            cells = next(rows, None)
        except csv.Error as error:
            if not is_whole_row(feed.taken[0]):
                raise WorkbenchError(
                    f"{name_of(path)}, line {feed.number} has a cell whose quotes do not match "
                    f'({error}). Close the cell, and write a quote inside it as "".'
                ) from error
            cells = feed.keep_first().rstrip("\r\n").split("\t")
        if cells is None:
            return
        # Two stray quotes may pair up, and swallow the cells and rows between them.
        is_merged = len(cells) < width or (len(feed.taken) > 1 and width > 2)
        if is_merged and all(map(is_whole_row, feed.taken)):
            cells = feed.keep_first().rstrip("\r\n").split("\t")
        yield feed.number, cells


class _LineFeed:
    """Lines for the CSV reader, remembering those of the current row."""

    def __init__(self, lines: Iterator[str], path: Path) -> None:
        self._lines, self._name = lines, name_of(path)
        self._pushed_back: deque[str] = deque()
        self._size = 0
        self.taken: list[str] = []
        self.number = 1

    def begin_row(self) -> None:
        self.number += len(self.taken)
        self.taken, self._size = [], 0

    def keep_first(self) -> str:
        """The current row's first line. Its other lines are pushed back to be read again."""
        self._pushed_back.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        return self.taken[0]

    def __iter__(self) -> "_LineFeed":
        return self

    def __next__(self) -> str:
        line = self._pushed_back.popleft() if self._pushed_back else next(self._lines)
        self.taken.append(line)
        self._size += len(line)
        limits.check_line(self._size, f"{self._name}, the row from line {self.number},")
        return line
