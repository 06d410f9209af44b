"""Users' text stays text, in a terminal or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable

# Page breaks and the marks of a writing direction, which a text may well have.
_HARMLESS = dict.fromkeys(b"\x0b\x0c\x85", "\n")
_HARMLESS |= dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), "\u2060")
_OPENING = 400  # characters
# Controls other than tab and newline, overrides of writing direction, and lone surrogates.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def printable(text: str) -> str:
    """Text of the same length, with a stand-in for each control character."""
    return _CONTROLS.sub(lambda found: _HARMLESS.get(ord(found[0]), "\ufffd"), text)


def printable_json(value: object, allow_nan: bool = True) -> str:
    """JSON that is readable, unless only escapes keep control characters from a terminal."""
    line = json.dumps(value, ensure_ascii=False, allow_nan=allow_nan)
    return json.dumps(value) if _CONTROLS.search(line) else line


def one_line(text: str) -> str:
    """Printable text without line breaks, as for a cell of a table."""
    return printable(" ".join(text.split()))


def shorten(text: str) -> str:
    """A document's opening, on one line."""
    text = one_line(text[: 10 * _OPENING])
    return f"{text[:_OPENING]} ..." if len(text) > _OPENING else text


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """The value for a cell that a spreadsheet won't take for a formula. A list holds phrases."""
    if not isinstance(value, (str, list)):
        return value
    text = one_line(value if isinstance(value, str) else "; ".join(value))
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
