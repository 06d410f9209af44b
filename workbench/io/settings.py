"""Settings from TOML files, flags and keywords, checked against their types by msgspec."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

import msgspec

from workbench.errors import WorkbenchError


def parse_toml(text: str, name: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        has_curly_quotes = re.search("= *\\[?[“”„‘’]", text)
        hint = ' Type straight quotes (") around a value.' if has_curly_quotes else ""
        raise WorkbenchError(f"{name} is not valid TOML: {error}.{hint}") from error


def check_value(name: str, value: object, kind: Any, from_text: bool = False) -> Any:
    """The value as that type. With `from_text`, "5" is a number and "true" is true."""
    try:
        return msgspec.convert(value, kind, strict=not from_text)
    except msgspec.ValidationError as error:
        from msgspec.inspect import type_info

        expected = _describe(type_info(kind))
        raise WorkbenchError(f"'{name}' must be {expected}, not {value!r:.60}.") from error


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
