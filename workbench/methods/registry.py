"""Methods by name, and the text that users write for one: `likey:xi=50:postprocess=false`."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.methods.base import Method
from workbench.options import split_names

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

MethodLike: TypeAlias = str | Method | Callable[..., Any]
Methods: TypeAlias = MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike] | None

# Imported on first use, so that one method doesn't pay for another's libraries.
BUILT_IN = {
    "likey": "likey:Likey",
    "tfidf": "tfidf:TfIdf",
    "tfidf+p": "tfidf:PostprocessedTfIdf",
    "indoc": "qpp.method:InDoc",
    "qpp": "qpp.method:Qpp",
    "indoc+qpp": "qpp.method:InDocQpp",
    "related": "qpp.related:Related",
    "ranker": "ranker.method:Ranker",
    "ranker+tags": "tags.method:RankerTags",
    "ranker+qpp": "ranker.method:RankerQpp",
    "ranker+neural": "neural.joined:RankerNeural",
    "kea": "kea:Kea",
    "popular": "popular:Popular",
    "firstphrases": "firstphrases:FirstPhrases",
    "kpminer": "kpminer:KpMiner",
    "singlerank": "singlerank:SingleRank",
    "positionrank": "positionrank:PositionRank",
    "topicrank": "topicrank:TopicRank",
    "multipartiterank": "multipartiterank:MultipartiteRank",
    "keybert": "neural.keybert:KeyBert",
    "embedrank": "neural.embedrank:EmbedRank",
    "promptrank": "neural.promptrank:PromptRank",
    "yake": "peers:Yake",
    "rake": "peers:Rake",
    "llm": "llm.method:Llm",
}
GROUP = "keyphrase_workbench.methods"  # of the entry points that plug-ins declare
DEFAULT_METHOD = "ranker"
PAPER_METHODS = ("likey", "tfidf", "tfidf+p", "indoc", "qpp", "indoc+qpp")
# An option begins at a colon that a name and "=" follow. Any other colon belongs to a value.
_OPTION_START = re.compile(r":(?=\s*[\w-]+\s*=)")
_ATTRIBUTE = re.compile(r"[^\W\d][\w.]*")


def _installed() -> "dict[str, EntryPoint]":
    """The plug-ins by name. They are looked for anew when a folder on Python's path changes."""
    folders = filter(Path.exists, map(Path, sys.path))
    return _entry_points(tuple((folder, folder.stat().st_mtime_ns) for folder in folders))


@lru_cache(1)
def _entry_points(state_of_path: object) -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name.lower(): entry for entry in sorted(entry_points(group=GROUP), key=str)}


def method_names() -> list[str]:
    """A plug-in cannot take the name of a built-in method."""
    return list({**BUILT_IN, **_installed()})


def describe_method(name: str) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": name, "summary": "", "needs": [], "options": {}, "problem": ""}
    try:
        method = parse_method(name)
    except WorkbenchError as error:
        return facts | {"problem": str(error)}
    needs = [str(need.name).lower() for need in method.needs]
    needs += ["training"] if method.learns else []
    return facts | {"summary": method.summary, "needs": needs, "options": method.options}


def choose_methods(given: Methods) -> dict[str, Method]:
    """Each once, in order, by the name of its row: its label, unless a mapping names it."""
    if isinstance(given, Mapping):
        return {name: as_method(method, name) for name, method in given.items()}
    methods: dict[str, Method] = {}
    for item in [given] if isinstance(given, str | Method) or callable(given) else given or ():
        for method in map(as_method, split_names(item) if isinstance(item, str) else [item]):
            if methods.setdefault(method.label, method) != method:
                raise WorkbenchError(
                    f"Two different methods are both called '{method.label}'. "
                    "Name them in an experiment's [methods], or in a dict: methods={'one': …}"
                )
    return methods


def as_method(given: MethodLike, name: str = "") -> Method:
    """From a name with options, a method, or a user's function or class, which `name` names."""
    if isinstance(given, str):
        return parse_method(given)
    if isinstance(given, Method):
        return given
    if isinstance(given, type) and issubclass(given, Method):
        return given()
    if not callable(given):
        raise WorkbenchError(f"A method is a name or a function, not a {type(given).__name__}.")
    from workbench.methods.user_method import UserMethod

    return UserMethod.of(given, name)


def names_several(given: str) -> bool:
    return "," in given and bool(re.search(r",(?!\d)", given))  # 0,5 is no list


def parse_method(specification: str) -> Method:
    if specification in BUILT_IN:
        return _built_in(BUILT_IN[specification])
    name, settings = split_specification(specification)
    return _with_defaults(name).with_options(settings)


def split_specification(specification: str) -> tuple[str, dict[str, str]]:
    """The method's name, and its options as they were typed."""
    name, *settings = (part.strip() for part in _OPTION_START.split(specification))
    pairs = (setting.partition("=") for setting in settings)
    return name, {option.strip(): value.strip() for option, _, value in pairs}


@cache
def _built_in(place: str) -> Method:
    module, attribute = place.split(":")
    method: Method = getattr(import_module(f"workbench.methods.{module}"), attribute)()
    return method


def _with_defaults(name: str) -> Method:
    if name.lower() in BUILT_IN:
        return _built_in(BUILT_IN[name.lower()])
    from workbench.methods.user_method import import_method, load_plugin

    if entry := _installed().get(name.lower()):
        return load_plugin(entry)
    before, _, after = (part.strip() for part in name.rpartition(":"))
    if before.lower() in method_names():
        method = _with_defaults(before)
        if after not in method.options:
            raise unknown(f"option of {method.name}", after, method.options or ["(it has none)"])
        raise WorkbenchError(f"The option {after} needs a value: -m {before}:{after}=…")
    if before and _ATTRIBUTE.fullmatch(after):
        return import_method(before, after)
    choices = unknown("method", name, method_names())
    raise WorkbenchError(f"{choices} For your own, write MODULE:FUNCTION.")
