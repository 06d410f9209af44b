"""Methods by name, and the text that users write for one: `likey:xi=50:postprocess=false`."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from workbench.errors import WorkbenchError, unknown
from workbench.methods.base import Method

MethodLike: TypeAlias = str | Method | Callable[..., Any]

# Imported on first use, so that one method doesn't pay for another's libraries.
BUILT_IN = {
    "likey": "likey:Likey",
    "tfidf": "tfidf:TfIdf",
    "tfidf+p": "tfidf:PostprocessedTfIdf",
    "indoc": "qpp.method:InDoc",
    "qpp": "qpp.method:Qpp",
    "indoc+qpp": "qpp.method:InDocQpp",
    "ranker": "ranker.method:Ranker",
    "ranker+qpp": "ranker.method:RankerQpp",
    "kea": "kea:Kea",
    "firstphrases": "firstphrases:FirstPhrases",
    "kpminer": "kpminer:KpMiner",
    "singlerank": "singlerank:SingleRank",
    "yake": "peers:Yake",
    "rake": "peers:Rake",
}
DEFAULT_METHOD = "ranker"
PAPER_METHODS = ("likey", "tfidf", "tfidf+p", "indoc", "qpp", "indoc+qpp")
# The colon of a path such as C:\models parts no options.
_SEPARATOR = re.compile(r":(?![\\/])")


def method_names() -> list[str]:
    """A plug-in cannot take the name of a built-in method."""
    from workbench.methods.plugins import installed

    return list({**BUILT_IN, **installed()})


def as_method(given: MethodLike, name: str = "") -> Method:
    """From a name with options, a method or its class, or a function, which `name` can name."""
    if isinstance(given, str):
        return parse_method(given)
    if isinstance(given, Method):
        return given
    if isinstance(given, type) and issubclass(given, Method):
        return given()
    if not callable(given):
        raise WorkbenchError(
            f"A method is a name, a Method or a function, not a {type(given).__name__}."
        )
    from workbench.methods.function import FunctionMethod

    return FunctionMethod.of(given, name)


def parse_method(spec: str) -> Method:
    name, *settings = (part.strip() for part in _SEPARATOR.split(spec))
    method = _with_defaults(name.lower())
    options: dict[str, Any] = {}
    for setting in settings:
        option, _, value = (part.strip() for part in setting.partition("="))
        if option not in method.options:
            raise unknown(f"option of {method.name}", option, method.options or ["(it has none)"])
        kind = get_type_hints(type(method))[option]
        options[option] = _parse_value(f"{method.name}:{option}", value, kind)
    return replace(method, **options) if options else method


def _with_defaults(name: str) -> Method:
    if name in BUILT_IN:
        module, attribute = BUILT_IN[name].split(":")
        method: Method = getattr(import_module(f"workbench.methods.{module}"), attribute)()
        return method
    from workbench.methods.plugins import installed, load_plugin

    if entry := installed().get(name):
        return load_plugin(entry)
    raise unknown("method", name, method_names())


def _parse_value(option: str, value: str, kind: object) -> object:
    if kind is bool or get_origin(kind) is Literal:
        choices = {"true": True, "false": False} if kind is bool else {c: c for c in get_args(kind)}
        if value.lower() not in choices:
            raise unknown(f"value of {option}", value, choices)
        return choices[value.lower()]
    if kind is int or kind is float:
        try:
            number = int(value) if kind is int else float(value)
        except ValueError:
            number = -1
        if not 0 <= number < 10**9:
            wanted = "a whole number" if kind is int else "a number"
            raise WorkbenchError(f"{option} must be {wanted} from 0 to a billion, not '{value}'.")
        return number
    return value
