"""Excel workbooks: the first visible sheet that has the needed columns."""

import io
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.io.formats.base import InputFile, RecordFormat
from workbench.io.formats.tables import HEADER_ROWS, TableRow, find_header, table_records
from workbench.io.limits import check_zip

_MAX_ROWS = 2**20  # Excel's own limit


def rows(file: InputFile) -> Iterator[TableRow]:
    from openpyxl import load_workbook

    content = file.content()
    try:
        with warnings.catch_warnings(action="ignore"):  # about dropped styles
            check_zip(content, file.name)
            # With defusedxml installed, openpyxl refuses XML entities.
            book = load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
        with closing(book):
            yield from _fitting_sheet(book, file)
    except (WorkbenchError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its parts raise
        raise WorkbenchError(
            f"{file.name} is not a whole Excel workbook, or has a password "
            f"({type(error).__name__}). Save it again as .xlsx or .csv."
        ) from error


def _fitting_sheet(book: Any, file: InputFile) -> Iterator[TableRow]:
    visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
    sheets = {sheet.title: _sheet_rows(sheet) for sheet in visible}
    heads = {name: list(islice(rows, HEADER_ROWS)) for name, rows in sheets.items()}
    fitting = [name for name in heads if find_header(heads[name], file.columns) is not None]
    if len(fitting) > 1:
        notice(f"{file.name}: only the sheet '{fitting[0]}' is read, not {', '.join(fitting[1:])}.")
    for name in (fitting or list(sheets))[:1]:
        yield from chain(heads[name], sheets[name])


def _sheet_rows(sheet: Any) -> Iterator[TableRow]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs record them wrongly
    for number, values in enumerate(islice(sheet.values, _MAX_ROWS), 1):
        yield number, [unescape(_as_text(value)) for value in values]


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


FORMAT = RecordFormat(lambda file: table_records(file, rows(file), "row"), (".xlsx", ".xlsm"))
