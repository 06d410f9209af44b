"""Results and keyphrases as CSV, in which no text can become a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from workbench.render.safety import one_line

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
