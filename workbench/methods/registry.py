"""Methods by name, and the text that users write for one: `likey:xi=50:postprocess=false`."""

from dataclasses import fields
from importlib import import_module
from typing import Literal, get_args, get_origin, get_type_hints

from workbench.errors import WorkbenchError, unknown
from workbench.methods.base import Method

# Imported on first use, so that one method doesn't pay for another's libraries.
_BUILT_IN = {
    "likey": "likey:Likey",
    "tfidf": "tfidf:TfIdf",
    "tfidf+p": "tfidf:PostprocessedTfIdf",
    "indoc": "qpp.method:InDoc",
    "qpp": "qpp.method:Qpp",
    "indoc+qpp": "qpp.method:InDocQpp",
}
DEFAULT_METHOD = "likey"
PAPER_METHODS = ("likey", "tfidf", "tfidf+p", "indoc", "qpp", "indoc+qpp")


def method_names() -> list[str]:
    return list(_BUILT_IN)


def method_class(name: str) -> type[Method]:
    if name not in _BUILT_IN:
        raise unknown("method", name, method_names())
    module, attribute = _BUILT_IN[name].split(":")
    found: type[Method] = getattr(import_module(f"workbench.methods.{module}"), attribute)
    return found


def parse_method(spec: str) -> Method:
    name, *settings = (part.strip() for part in spec.split(":"))
    kind = method_class(name.lower())
    hints = get_type_hints(kind)
    known = [each.name for each in fields(kind) if not each.name.startswith("_")]
    options = {}
    for setting in settings:
        option, _, value = (part.strip() for part in setting.partition("="))
        if option not in known:
            raise unknown(f"option of {kind.name}", option, known or ["(it has none)"])
        options[option] = _parse_value(f"{kind.name}:{option}", value, hints[option])
    return kind(**options)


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
