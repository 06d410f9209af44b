"""Keyphrases as they are written: several in a cell or string, or between a generator's markers."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.io import limits

_SEPARATORS = (";", "|", "\n", "\t", "·", "；", "<sep>", "[SEP]")
_COMMA = ","
_NAMES = {"\\n": "\n", "newline": "\n", "\\t": "\t", "tab": "\t"}
# A list, tuple or dict whose first item is a string, a pair of phrase and score, or a span.
_LITERAL = re.compile(
    r"""\[\s*\]|[\[({]\s*(?:[\[({]\s*(?:[-+.\de]+\s*,\s*){0,2})?["'].*[\])}]""", re.DOTALL
)
_NUMPY_SCALAR = re.compile(r"""\bnp\.(?:float\d+|int\d+|str_)\(('[^']*'|"[^"]*"|[-+.\de]+)\)""")
# A string in quotes, and the space after it if another string follows.
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)(\s++(?=['"]))?""", re.DOTALL)
_NUMBERED = re.compile(r"\(?([0-9]{1,4})[.):] (.+)")
_LONGEST_USUAL_PHRASE = 6
# The Penn Treebank's.
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_BRACKET = re.compile(r"-([lr][rsc]b)-", re.IGNORECASE)
# <peos> parts the present keyphrases from the absent ones.
_BOUNDARY = re.compile(r"<(?:p?eos|bos|sep|pad|null)>|\[SEP\]|\A(?:</s>)? ?<s>(?=.)|</s>")
_NUMBER = "<digit>"
_UNSPACED = "[\u0e00-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]"  # Thai to Japanese


def named_separator(given: str) -> str:
    if not given:
        raise WorkbenchError("The --separator is empty. Give one, such as ';'.")
    return _NAMES.get(given, given)


def choose_separator(cells: Sequence[str], name: str) -> str:
    """One separator for the whole file, so that "Paris, Texas" stays whole among semicolons."""
    cells = [cell.strip() for cell in cells if cell.strip() and _literal(cell) is None]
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
    parts = [part for cell in cells for part in split_at_markers(cell)]
    is_long = sum(len(part.split()) for part in parts) > _LONGEST_USUAL_PHRASE * len(parts)
    if uncut := with_commas or (cells if is_long and not with_best else []):
        notice(
            f"{name}: {uncut[0][:80]!r} is read as one keyphrase. "
            "If it is several, separate them all in one way, and name it with --separator."
        )
    return best


def split_cell(cell: str, separator: str, place: str) -> list[object] | dict[object, object]:
    """The cell's phrases, or the dict of phrases and scores that it holds."""
    if (written := _literal(cell)) is None:
        return list(without_numbering([" ".join(part.split()) for part in cell.split(separator)]))
    limits.LIST.check(len(written), place)
    value = _parse(written)
    if isinstance(value, list | tuple | set):
        items = sorted(value, key=str) if isinstance(value, set) else value
        return [list(item) if isinstance(item, tuple) else item for item in items]
    if isinstance(value, dict):
        return value
    if written.startswith("["):
        raise WorkbenchError(
            f"{place} has a list that cannot be read: {cell[:60]!r}. Put each phrase in quotes, "
            "or write them as a; b; c."
        )
    return [" ".join(part.split()) for part in cell.split(separator)]


def without_numbering(phrases: Sequence[str]) -> Sequence[str]:
    """The phrases without numbers as in "1. ice", "2. bears". A lone "1. FC Köln" stays."""
    if not _NUMBERED.fullmatch(next(filter(None, phrases), "")):
        return phrases
    found = [_NUMBERED.fullmatch(phrase) for phrase in phrases if phrase]
    numbers = [match and int(match[1]) for match in found]
    if len(found) < 2 or numbers != list(range(1, len(found) + 1)):
        return phrases
    return [match[2] for match in found if match]


def as_list(cell: object) -> list[Any] | None:
    """The list that the cell is, or that it holds whole, as a string."""
    if isinstance(cell, str) and (written := _literal(cell)):
        cell = _parse(written) if len(written) <= limits.LIST.characters else None
    return cell if isinstance(cell, list) else None


def _literal(cell: str) -> str | None:
    """The cell, if it looks like JSON or Python, which is how pandas saves a list in a table."""
    cell = _NUMPY_SCALAR.sub(r"\1", cell.strip()) if "np." in cell else cell.strip()
    return cell if _LITERAL.fullmatch(cell) else None


def _parse(literal: str) -> object:
    # NumPy writes no commas, and Python would glue such strings together.
    with_commas = _STRING.sub(lambda found: f"{found[1]}, " if found[2] else found[1], literal)
    for parse, text in (json.loads, literal), (ast.literal_eval, with_commas):
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return parse(text)
    return None


def join_tokens(tokens: Iterable[str]) -> str:
    text = " ".join(map(with_brackets, tokens))
    return text if text.isascii() else re.sub(f"(?<={_UNSPACED}) (?={_UNSPACED})", "", text)


def with_brackets(text: str) -> str:
    return _BRACKET.sub(lambda name: _BRACKETS[name[1].casefold()], text) if "-" in text else text


def may_have_markers(text: str) -> bool:
    """False only if `split_at_markers` would change no part of it."""
    return "<" in text or "[" in text or "b-" in text or "B-" in text


def has_markers(text: str) -> bool:
    return bool(_BOUNDARY.search(text))


def split_at_markers(text: str) -> list[str]:
    """The parts between markers. A masked number becomes 0, in texts, gold and runs alike."""
    return [part.strip() for part in _BOUNDARY.split(with_brackets(text).replace(_NUMBER, "0"))]


def without_markers(text: str) -> str:
    return "\n\n".join(filter(None, split_at_markers(text)))
