"""The sheets of an Excel workbook, as rows of text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from workbench.errors import WorkbenchError
from workbench.io.limits import check_expansion
from workbench.io.streams import Advance, open_bytes

Rows = Iterator[tuple[int, list[str]]]

_MAX_ROWS = 2**20  # Excel's own limit


@contextmanager
def open_sheets(path: Path, advance: Advance = None) -> Iterator[dict[str, Rows]]:
    """The visible sheets, by name."""
    with open_bytes(path, advance) as stream:
        content = stream.read()
    with _reading(path), warnings.catch_warnings(action="ignore"):  # about dropped styles
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_expansion(len(content), sum(member.file_size for member in members), str(path))
        # With defusedxml installed, openpyxl refuses XML entities.
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    with closing(book):
        visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
        yield {sheet.title: _rows(sheet, path) for sheet in visible}


def _rows(sheet: Any, path: Path) -> Rows:
    with _reading(path):
        sheet.reset_dimensions()  # some programs record them wrongly
        for number, values in enumerate(islice(sheet.values, _MAX_ROWS), 1):
            yield number, list(map(_as_text, values))


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(unescape(str(value)))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (WorkbenchError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its parts raise
        raise WorkbenchError(
            f"{path} is not a whole Excel workbook, or has a password ({type(error).__name__}). "
            "Save it again as .xlsx or .csv."
        ) from error
