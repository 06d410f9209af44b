"""Tables as people save them, such as CSV and TSV, with any title or notes above the header."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TypeAlias

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.formats.base import InputFile, NeededColumns, RawRecords, RecordFormat
from workbench.io.records import TEXTS, column_key

TableRow: TypeAlias = tuple[int, list[str]]  # the line or row where it begins, and its cells

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
HEADER_ROWS = 50
_LONGEST_HEADER = 10_000
_WEB_OF_SCIENCE = "PT\t"  # begins its header. It never quotes a cell.
_QUOTE_HINT = 'Put "quotes" around a cell with a delimiter or a line break, and keep empty cells.'


class NoHeaderError(WorkbenchError):
    """No row of a table names the columns that are needed."""


def table_records(file: InputFile, rows: Iterator[TableRow], unit: str) -> RawRecords:
    """The rows below the header, which is the first row with all the needed columns.

    `unit` is what the rows' numbers count: "line" or "row".
    """
    filled = (row for row in rows if any(map(str.strip, row[1])))
    head = list(islice(filled, HEADER_ROWS))
    start = find_header(head, file.columns)
    if start is None:
        raise _no_header(file, head)
    written = [name.strip() for name in head[start][1]]
    header = list(map(column_key, written))
    names = set(chain(*file.columns, ["id"])).intersection(header)
    for name in sorted(names):
        if header.count(name) > 1:
            raise WorkbenchError(f"{file.name} has two columns named '{name}'. Rename one.")
    min_cells = max(map(header.index, names), default=0) + 1
    for number, cells in chain(head[start + 1 :], filled):
        place = f"{file.name}, {unit} {number}"
        if unit == "line" and (len(cells) < min_cells or any(map(str.strip, cells[len(header) :]))):
            cause = f"does not have the header's {len(header)} cells, but {len(cells)}"
            file.on_error(WorkbenchError(f"{place} {cause}. {_QUOTE_HINT}"))
        elif cells != head[start][1]:  # tables joined end to end repeat their header
            yield place, dict(zip(written, chain(cells, [""] * len(header)), strict=False))


def find_header(rows: Sequence[TableRow], columns: NeededColumns) -> int | None:
    """The index of the first row with all the `columns`, or None.

    A row of one cell is the last choice, since it may be a title such as "Abstracts".
    """
    found = []
    for index, (_, cells) in enumerate(rows):
        names = {column_key(cell) for cell in cells if cell.strip()}
        if all(not names.isdisjoint(choices) for choices in columns):
            found.append((len(names) == 1, index))
    return min(found)[1] if found else None


def _no_header(file: InputFile, head: Sequence[TableRow]) -> WorkbenchError:
    if not head:
        return WorkbenchError(f"{file.name} is empty. Give a table with a header and some rows.")
    number, cells = max(head[:10], key=lambda row: sum(map(bool, row[1])))
    lacking = (names for names in file.columns if set(names).isdisjoint(map(column_key, cells)))
    needed = " and ".join(f"'{names[0]}'" for names in lacking)
    seen = ", ".join(f"'{cell[:30]}'" for cell in cells[:20])
    cause = f"has no header with {needed}. Row {number} has: {seen}"
    return NoHeaderError(f"{file.name} {cause}.\n{file.cure}")


def _read(file: InputFile) -> RawRecords:
    return table_records(file, rows(file), "line")


def rows(file: InputFile) -> Iterator[TableRow]:
    csv.field_size_limit(limits.LINE.characters)
    head = list(islice(file.lines, HEADER_ROWS))
    lines = chain(head, file.lines)
    if "".join(head).lstrip().startswith(_WEB_OF_SCIENCE):
        return enumerate(map(at_tabs, lines), 1)
    delimiter, width = _choose_delimiter(head, file.columns)
    return _parse_rows(lines, delimiter, width, file.name)


def at_tabs(line: str) -> list[str]:
    return line.rstrip("\r\n").split("\t")


def _choose_delimiter(head: list[str], columns: NeededColumns) -> tuple[str, int]:
    """The delimiter that gives the widest header, and that width. One column is never split."""
    fits = []
    for delimiter in _NO_DELIMITER + _DELIMITERS:
        cut = (
            next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in head
        )
        rows = list(enumerate(cut))
        start = find_header(rows, columns)
        width = len(rows[start or 0][1]) if rows else 0
        fits.append((start is not None, width, delimiter))
    _, width, delimiter = max(fits, key=lambda fit: fit[:2])
    return delimiter, width


def _parse_rows(lines: Iterator[str], delimiter: str, width: int, name: str) -> Iterator[TableRow]:
    taken: list[str] = []  # the lines of the current row, of which the first has this number
    number = 1
    put_back: deque[str] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while (line := put_back.popleft() if put_back else next(lines, None)) is not None:
            size = len(line) + (size if taken else 0)
            taken.append(line)
            limits.LINE.check(size, f"{name}, the row from line {number},")
            yield line

    def is_whole_row(line: str) -> bool:
        """Many programs write tab-separated text with no quoting, and some end a row with a tab."""
        cells = at_tabs(line)
        return delimiter == "\t" and len(cells) >= width and not any(cells[width:])

    def first_line_alone() -> list[str]:
        put_back.extendleft(reversed(taken[1:]))
        del taken[1:]
        return at_tabs(taken[0])

    new_reader = partial(csv.reader, delimiter=delimiter, skipinitialspace=True, strict=True)
    reader = new_reader(feed())
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if not is_whole_row(taken[0]):
                raise WorkbenchError(
                    f"{name}, line {number} has a cell whose quotes do not match "
                    f'({error}). Close the cell, and write a quote inside it as "".'
                ) from error
            cells = first_line_alone()
        if cells is None:
            return
        # Two stray quotes may pair up, and swallow the cells and rows between them.
        is_merged = len(cells) < width or (len(taken) > 1 and width > 2)
        if is_merged and all(map(is_whole_row, taken)):
            cells = first_line_alone()
        yield number, cells
        number += len(taken)
        taken.clear()
        if put_back:  # the reader may have come to the file's end
            reader = new_reader(feed())


def _has_header(file: InputFile) -> bool:
    """Whether the first line heads a table with a column of texts, and is no prose."""
    if len(file.first_lines) < 2:
        return False
    line = file.first_lines[0]
    for delimiter in "\t,;":
        cells = [cell.strip('"\r\n') for cell in line[:_LONGEST_HEADER].split(delimiter)]
        is_prose = delimiter != "\t" and f"{delimiter} " in line
        if len(cells) > 1 and not is_prose and any(column_key(cell) in TEXTS for cell in cells):
            return True
    return False


FORMAT = RecordFormat(_read, (".csv", ".tsv", ".tab"))
UNNAMED = RecordFormat(_read, recognises=_has_header)  # the weakest sign, so it is tried last
