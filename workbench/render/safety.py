"""Users' text stays text, in a terminal or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence

# Controls other than tab and newline, overrides of writing direction, and lone surrogates.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Text for a terminal, with a visible stand-in for each control character."""
    return _CONTROLS.sub("\ufffd", text)


def printable_json(value: object, allow_nan: bool = True) -> str:
    """Readable, unless only escapes can keep control characters from a terminal."""
    line = json.dumps(value, ensure_ascii=False, allow_nan=allow_nan)
    return json.dumps(value) if _CONTROLS.search(line) else line


def one_line(text: str) -> str:
    """For a cell of a table."""
    return printable(" ".join(text.split()))


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
