"""Settings from TOML files, flags and keywords, checked against their types by msgspec."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec

from workbench.errors import WorkbenchError

Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Names: TypeAlias = str | Iterable[str] | None

_WORDS = {"true": True, "false": False, "none": None}


def parse_toml(text: str, name: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        has_curly_quotes = re.search("= *\\[?[“”„‘’]", text)
        hint = ' Type straight quotes (") around a value.' if has_curly_quotes else ""
        raise WorkbenchError(f"{name} is not valid TOML: {error}.{hint}") from error


def check_value(name: str, value: object, kind: Any, strict: bool = True) -> Any:
    """The value as that type. Unless `strict`, "5" serves for a number and 1 for true."""
    try:
        return msgspec.convert(value, kind, strict=strict)
    except msgspec.ValidationError as error:
        from msgspec.inspect import type_info

        expected = _describe(type_info(kind))
        raise WorkbenchError(f"'{name}' must be {expected}, not {value!r:.60}.") from error


def parse_value(name: str, text: str, kind: Any) -> Any:
    """Typed text as that type: the first of its readings that fits."""
    readings: list[object] = []
    for number in (int, float):
        with suppress(ValueError, OverflowError):
            if isfinite(value := number(text)):
                readings.append(value)
    if text.lower() in _WORDS:
        readings.append(_WORDS[text.lower()])
    try:
        for reading in (*readings, text, text.lower(), Path(text)):
            with suppress(msgspec.ValidationError):
                return msgspec.convert(reading, kind)
    except TypeError:  # a type that msgspec cannot check, such as `str | Path`
        return text
    return check_value(name, text, kind)


def split_names(given: Names) -> list[str]:
    """From "a,b" or ["a,b", "c"]: each once."""
    joined = given if isinstance(given, str) else ",".join(() if given is None else given)
    return list(dict.fromkeys(filter(None, map(str.strip, joined.split(",")))))


def check_table(table: Mapping[str, object], kinds: Mapping[str, Any]) -> dict[str, Any]:
    for name in table:
        if name not in kinds:
            raise unknown_setting(name, kinds)
    return {name: check_value(name, value, kinds[name]) for name, value in table.items()}


def unknown_setting(name: str, known: Iterable[str], place: str = "") -> WorkbenchError:
    known = list(known)
    close = get_close_matches(name.lower(), known, 1)
    cure = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(known)}."
    return WorkbenchError(f"Unknown setting '{name}'{f' {place}' if place else ''}. {cure}")


def _describe(kind: object) -> str:
    from msgspec import inspect as types

    match kind:
        case types.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case types.UnionType(types=members):
            return " or ".join(_describe(each) for each in members if each != types.NoneType())
        case types.LiteralType(values=choices):
            return f"one of {', '.join(map(str, choices))}"
        case types.IntType(ge=least, le=most) | types.FloatType(ge=least, le=most):
            number = "a whole number" if isinstance(kind, types.IntType) else "a number"
            lower = "" if least is None else f" from {least:,.0f}"
            upper = "" if most is None else f" to {most:,.0f}"
            return number + lower + upper
        case types.BoolType():
            return "true or false"
        case types.CollectionType():
            return 'a list such as ["a", "b"]'
        case types.DictType(value_type=types.StrType()):
            return "a [table] of texts in quotes"
        case types.DictType():
            return "a [table]"
    return "a text in quotes"
