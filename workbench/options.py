"""Options, declared once as a dataclass's fields, and checked against their types by msgspec.

The command line makes a flag of each field (`cli.options.with_flags`), and the Python API a keyword
(`api.base.takes`). A module that declares options must import nothing heavy, since `--help` does.
"""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from difflib import get_close_matches
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeAlias, get_type_hints

import msgspec

from workbench.errors import WorkbenchError

Declared: TypeAlias = Mapping[str, Field[Any]]
Count: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]
Seed: TypeAlias = Annotated[int, msgspec.Meta(ge=0)]
Names: TypeAlias = str | Iterable[str] | None

DEFAULT = "default"  # the name of a stored thing that was given none
_MEMBERS: dict[type, Declared] = {}
_WORDS = {"true": True, "false": False, "none": None}


def option(
    default: Any,
    help: str = "",
    metavar: str = "NAME",
    *,
    flags: tuple[str, ...] = (),
    repeats: bool = False,
    parse: Callable[[Any], Any] | None = None,
    **tags: object,
) -> Any:
    """A field of an `Options` class. Without `help`, it has no flag and no keyword.

    `parse` turns what a user gives into the field's type; else msgspec checks it against that type.
    """
    about = {"help": help, "metavar": metavar, "flags": flags, "repeats": repeats, "parse": parse}
    return field(default=default, metadata=about | tags)


class Options:
    """The base of a frozen dataclass whose fields are made by `option`.

    A field whose default is itself `Options` is a group, whose members are given in its place.
    """

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @classmethod
    def of(cls, given: Mapping[str, Any], strict: bool = False) -> Self:
        """Checked. None stands for the default. Unless `strict`, "5" serves for a number."""
        for name in given.keys() - _members(cls).keys():
            raise unknown_setting(name, _members(cls))
        values = {}
        for name, declared in cls.__dataclass_fields__.items():
            if isinstance(declared.default, Options):
                values[name] = declared.default.among(given)
            elif given.get(name) is not None:
                values[name] = _checked(cls, declared, given[name], strict)
        return cls(**values)

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        """From keywords that may hold other classes' options too."""
        return cls.of({name: given[name] for name in given.keys() & _members(cls).keys()})

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> Self:
        """As `among`, but these options are removed from the keywords."""
        return cls.of({name: given.pop(name, None) for name in _members(cls)})

    @classmethod
    def declared(cls, *names: str, without: Iterable[str] = ()) -> Declared:
        """The options that users can give, by default all."""
        offered = {name: f for name, f in _members(cls).items() if f.metadata.get("help")}
        return {name: offered[name] for name in names or offered if name not in without}


def _members(kind: Any) -> Declared:
    """Its fields by name, with the members of a group in place of the group."""
    if kind not in _MEMBERS:
        members: dict[str, Field[Any]] = {}
        for own in fields(kind):
            is_group = isinstance(own.default, Options)
            members |= _members(type(own.default)) if is_group else {own.name: own}
        _MEMBERS[kind] = members
    return _MEMBERS[kind]


@cache
def _types(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


@dataclass(frozen=True)
class ResourceNames(Options):
    """Which of a language's tokenizers, references and indexes to use."""

    tokenizer: str = option("word", "Cut words with this tokenizer: word, stem, lemma or your own.")
    reference: str = option(DEFAULT, "Use the reference of this name.")
    index: str = option(DEFAULT, "Use the index of this name.")


def _checked(kind: type, declared: Field[Any], value: Any, strict: bool) -> Any:
    name = declared.name
    if getattr(value, "shape", None) == ():  # one of NumPy's numbers
        value = value.item()
    if not (parse := declared.metadata.get("parse")):
        return check_value(name, value, _types(kind)[name], strict)
    try:
        return parse(value)
    except TypeError as error:
        cause = f'must be a list such as ["a", "b"], not {value!r:.60}'
        raise WorkbenchError(f"'{name}' {cause}.") from error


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


def split_names(given: Names) -> tuple[str, ...]:
    """From "a,b" or ["a,b", "c"]: each once."""
    joined = given if isinstance(given, str) else ",".join(() if given is None else given)
    return tuple(dict.fromkeys(filter(None, map(str.strip, joined.split(",")))))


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
            return " or ".join(_describe(kind) for kind in members if kind != types.NoneType())
        case types.LiteralType(values=choices):
            return f"one of {', '.join(map(str, choices))}"
        case types.IntType(ge=least, le=most) | types.FloatType(ge=least, le=most):
            number = "a whole number" if isinstance(kind, types.IntType) else "a number"
            lower = "" if least is None else f" from {least:,}"
            lower += "" if kind.gt is None else f" above {kind.gt:,}"
            upper = "" if most is None else f" {'to' if kind.gt is None else 'up to'} {most:,.0f}"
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
