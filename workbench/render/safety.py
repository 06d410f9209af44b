"""Users' text stays text, wherever it is shown."""

import json
import re

# Controls other than tab and newline, overrides of writing direction, and lone surrogates.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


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
