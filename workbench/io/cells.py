"""Split a cell or string that holds several keyphrases."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress

from workbench.errors import WorkbenchError, notice

_SEPARATORS = (";", "|", "\n", "\t", "·", "；")
_COMMA = ","
_NAMES = {"\\n": "\n", "newline": "\n", "\\t": "\t", "tab": "\t"}
_LIST_LITERAL = re.compile(r"""\[\s*(\[?\s*["'].{0,100000})?\]""", re.DOTALL)
_LONGEST_USUAL_PHRASE = 6


def named_separator(given: str) -> str:
    if not given:
        raise WorkbenchError("The --separator is empty. Give one, such as ';'.")
    return _NAMES.get(given, given)


def choose_separator(cells: Sequence[str], name: str) -> str:
    """One separator for the whole file, so that "Paris, Texas" stays whole among semicolons."""
    cells = [cell.strip() for cell in cells if cell.strip() and _as_list(cell) is None]
    best = max(_SEPARATORS, key=lambda separator: sum(separator in cell for cell in cells))
    with_best = sum(best in cell for cell in cells)
    with_commas = [cell for cell in cells if _COMMA in cell and best not in cell]
    if with_best and len(with_commas) > with_best:
        raise WorkbenchError(
            f"{name} has keyphrases separated by {best!r}, but more with only commas, such as "
            f"{with_commas[0][:80]!r}. Say which with --separator."
        )
    if with_commas and not with_best:
        notice(f"{name}: keyphrases are cut at commas. If that is wrong, give --separator.")
        return _COMMA
    is_long = sum(len(cell.split()) for cell in cells) > _LONGEST_USUAL_PHRASE * len(cells)
    if uncut := with_commas or (cells if is_long and not with_best else []):
        notice(
            f"{name}: {uncut[0][:80]!r} is read as one keyphrase. "
            "If it is several, separate them all in one way, and name it with --separator."
        )
    return best


def split_cell(cell: str, separator: str) -> list[object]:
    literal = _as_list(cell)
    return (
        [" ".join(part.split()) for part in cell.split(separator)] if literal is None else literal
    )


def _as_list(cell: str) -> list[object] | None:
    """A list as JSON or Python writes it, which is how pandas saves one in a table."""
    if _LIST_LITERAL.fullmatch(cell := cell.strip()):
        for parse in (json.loads, ast.literal_eval):
            with (
                suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
                warnings.catch_warnings(action="ignore"),
            ):
                # NumPy writes no commas, and Python would glue such strings together.
                return list(parse(re.sub(r"""(?<=['"])\s+(?=['"]\w)""", ", ", cell)))
    return None
