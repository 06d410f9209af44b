"""A user's function or class as a method: it takes a text, and returns phrases with the best first.

It comes as an object, as `my_module:function`, or from another package's entry point.
"""

import inspect
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from importlib import import_module
from itertools import pairwise
from math import isfinite
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, SupportsFloat, TypeAlias, TypeVar

from msgspec import Meta

from workbench.errors import MethodError, WorkbenchError
from workbench.methods.base import Keyphrase, Method, Parallel, Ranking
from workbench.methods.document import Document, Resources
from workbench.methods.locating import Locator
from workbench.options import check_table
from workbench.store.fingerprint import PLUGIN_SETTINGS, fingerprint
from workbench.store.integrity import checksum

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)

GROUP = "keyphrase_workbench.methods"
REQUIRED = "(required)"  # in place of a default

_COUNT = Annotated[int, Meta(ge=1, le=100_000)]
_SETTINGS = {"batch_size": _COUNT | None, "parallel": Parallel, "threads": _COUNT}
_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)

# The instances of plug-in classes in this process, by label, each with its method's token.
_INSTANCES: dict[str, tuple[str, Function]] = {}
_LOADING = threading.Lock()


def plugin(
    *, batch_size: int | None = None, parallel: Parallel = "processes", threads: int = 4
) -> Callable[[F], F]:
    """Say how a function or class is to be run as a method.

    With `batch_size`, it is called with a list of up to so many texts, and returns the phrases
    of each. `parallel` is "processes" (all cores), "serial" (the caller's process alone) or
    "threads" (up to `threads` calls at once, for a method that waits on a server).
    """
    given = {"batch_size": batch_size, "parallel": parallel, "threads": threads}
    settings = check_table(given, _SETTINGS)

    def mark(target: F) -> F:
        setattr(target, PLUGIN_SETTINGS, settings)
        return target

    return mark


@dataclass(frozen=True)
class FunctionMethod(Method):
    """Its options are the function's further parameters, or those of the class's constructor."""

    depth = 1000  # its whole list has been paid for
    reads_text_only = True

    _target: Function
    _name: str
    _given: Mapping[str, Any] = field(default_factory=dict, hash=False)
    _is_named: bool = False  # whether `_name` finds it again
    _version: str = ""
    _folder: str = ""  # where its module is, if not on Python's path
    # The same in all copies that workers get, which therefore share one instance of a class.
    _token: str = field(default_factory=lambda: os.urandom(8).hex(), compare=False)

    @classmethod
    def of(cls, target: Function, name: str = "") -> Self:
        inner = getattr(target, "func", target)  # that of a partial
        return cls(target, name or getattr(inner, "__name__", type(inner).__name__).strip("<>"))

    def __reduce__(self) -> tuple[Function, tuple[object, ...]]:
        parts = [getattr(self, each.name) for each in fields(self)]
        return _unpickle, (self._folder, pickle.dumps(parts))

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._name

    @property
    def summary(self) -> str:  # type: ignore[override]
        return (inspect.getdoc(self._target) or "A Python function").splitlines()[0]

    @property
    def version(self) -> str:
        return self._version

    @property
    def is_built_in(self) -> bool:
        return False

    @property
    def is_outdated(self) -> bool:
        place, _, attribute = self._name.rpartition(":")
        module = sys.modules.get(Path(place).stem if place.endswith(".py") else place)
        with suppress(AttributeError):
            return bool(self._folder) and attrgetter(attribute)(module) != self._target
        return True

    @property
    def specification(self) -> str | None:
        if self._is_named:
            return self.label
        return f"{self._target.__module__}:{self._target.__name__}" if self._importable else None

    @property
    def options(self) -> dict[str, Any]:
        return self._defaults | dict(self._given)

    def option_type(self, name: str) -> Any:
        if name not in self._parameters:
            kinds = (each.kind for each in _parameters(self._target))
            return Any if inspect.Parameter.VAR_KEYWORD in kinds else None
        parameter = self._parameters[name]
        if parameter.annotation is not parameter.empty and type(parameter.annotation) is not str:
            return parameter.annotation
        # An int as the default does not rule out 0.5.
        by_default = {int: int | float, float: float, bool: bool, str: str}
        return by_default.get(type(parameter.default), Any)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, _given=dict(sorted(options.items())))

    @property
    def batch_size(self) -> int:  # type: ignore[override]
        return int(self._settings.get("batch_size") or 1)

    @property
    def threads(self) -> int:  # type: ignore[override]
        return int(self._settings.get("threads", 1))

    @property
    def parallel(self) -> Parallel:
        wanted: Parallel = self._settings.get("parallel", "processes")
        return "serial" if wanted == "processes" and not self._importable else wanted

    def fingerprint(self, workbench_state: Callable[[], str]) -> str:
        module = getattr(self._target, "__module__", "") if self._is_named else ""
        covered = self._target, self.changed_options, self._version, self._file_checksums()
        return fingerprint(covered, workbench_state, module.partition(".")[0])

    def check(self, language: object) -> None:
        for name, value in self.options.items():
            if value is REQUIRED and self._is_named:
                raise WorkbenchError(
                    f"The method {self.name} needs the option {name}: -m {self.label}:{name}=…"
                )

    def load(self, resources: Resources) -> None:
        self._function  # noqa: B018

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        return self.rank_batch([document], explain)[0]

    def rank_batch(self, documents: Sequence[Document], explain: bool = False) -> list[Ranking]:
        function, texts = self._function, [document.text for document in documents]
        if self._takes_lang:
            function = partial(function, lang=documents[0].resources.language.code)
        try:
            is_batched = self._settings.get("batch_size")
            results = list(function(texts) if is_batched else map(function, texts))
            if len(results) != len(texts):
                raise ValueError(f"it returned {len(results)} lists for {len(texts)} texts")
            lists = [_with_scores(_in_order(result)) for result in results]
        except (Exception, SystemExit) as error:
            raise MethodError(self.name, texts[0], f"{type(error).__name__}: {error}") from error
        return [
            Ranking(_located(found, document), texts=[text for text, _ in found])
            for found, document in zip(lists, documents, strict=True)
        ]

    @cached_property
    def _function(self) -> Function:
        if not self._is_class:
            return partial(self._target, **self._given) if self._given else self._target
        with _LOADING:
            if _INSTANCES.get(self.label, (None,))[0] != self._token:
                with _loading(f"The method {self.label}", "Check its options."):
                    _INSTANCES[self.label] = self._token, self._target(**self._given)
            return _INSTANCES[self.label][1]

    @property
    def _is_class(self) -> bool:
        return isinstance(self._target, type) and "__call__" in dir(self._target)

    @cached_property
    def _takes_lang(self) -> bool:
        names = [each.name for each in _parameters(self._function)]
        return "lang" in names and "lang" not in getattr(self._function, "keywords", ())

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        if self._is_class:
            found = _parameters(self._target)
        else:
            found = [each for each in _parameters(self._target)[1:] if each.name != "lang"]
        return {each.name: each for each in found if each.kind in _BY_KEYWORD}

    @property
    def _defaults(self) -> dict[str, Any]:
        return {
            n: REQUIRED if p.default is p.empty else p.default for n, p in self._parameters.items()
        }

    @property
    def changed_options(self) -> dict[str, Any]:
        defaults = self._defaults
        return {n: v for n, v in self._given.items() if repr(v) != repr(defaults.get(n, REQUIRED))}

    @cached_property
    def _settings(self) -> Mapping[str, Any]:
        inner = getattr(self._target, "func", self._target)
        return getattr(self._target, PLUGIN_SETTINGS, None) or getattr(inner, PLUGIN_SETTINGS, {})

    @property
    def _importable(self) -> bool:
        """Anything else does not pickle, or would drag a model along to every worker."""
        module = getattr(self._target, "__module__", "__main__")
        found = getattr(sys.modules.get(module), getattr(self._target, "__name__", ""), None)
        return module != "__main__" and found is self._target

    def _file_checksums(self) -> list[tuple[str, str]]:
        """Of the files that its options name, such as a model, and of those in a named folder."""
        values = [*self._given.values(), *getattr(self._target, "keywords", {}).values()]
        names = (str(value) for value in values if isinstance(value, str | Path))
        found = []
        for path in (Path(name).expanduser() for name in names if name.strip("./\\~ ")):
            with suppress(OSError, ValueError):  # a text that is no path
                files = sorted(path.iterdir()) if path.is_dir() else [path]
                found += [(file.name, checksum(file)) for file in files if file.is_file()]
        return found


def installed() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name.lower(): entry for entry in sorted(entry_points(group=GROUP), key=str)}


def load_plugin(entry: "EntryPoint") -> Method:
    package = entry.dist.name if entry.dist else entry.module
    with _loading(f"The plug-in {entry.name} ({entry.value})", f"Repair or uninstall {package}."):
        found, name = entry.load(), entry.name.lower()
        if isinstance(found, type) and issubclass(found, Method):
            if found.name != name:
                raise ValueError(f"its class must have the name '{name}', not '{found.name}'")
            return found()
        version = f"{package}@{entry.dist.version}" if entry.dist else ""
        return _named(found, name, _version=version)


def import_method(place: str, attribute: str) -> Method:
    """From a module on Python's path or in the current folder, or from a path that ends in .py."""
    file = Path(place if place.endswith(".py") else f"{place}.py").expanduser().absolute()
    name, folder = (file.stem, file.parent) if place.endswith(".py") else (place, Path.cwd())
    cure = "Check the module, and run the command in its folder."
    with _loading(f"The method {place}:{attribute}", cure):
        _add_to_path(str(folder))
        module = import_module(name)
        if file.is_file() and not file.samefile(module.__file__ or folder):
            raise ImportError(f"Python has another module called {name}, so rename {file.name}")
        found = attrgetter(attribute)(module)
        return _named(found, f"{place}:{attribute}", _folder=str(folder))


def _named(found: Any, name: str, **origin: Any) -> FunctionMethod:
    if not callable(found) or (isinstance(found, type) and "__call__" not in dir(found)):
        raise TypeError("it is neither a function nor a class with a __call__ method")
    return FunctionMethod(found, name, _is_named=True, **origin)


def _add_to_path(folder: str) -> None:
    # At the end, so that a stray file there cannot stand in for a library.
    if folder and folder not in sys.path:
        sys.path.append(folder)


def _unpickle(folder: str, pickled: bytes) -> FunctionMethod:
    _add_to_path(folder)
    return FunctionMethod(*pickle.loads(pickled))


@contextmanager
def _loading(what: str, cure: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}".rstrip(".")
        raise WorkbenchError(f"{what} cannot be loaded: {cause}. {cure}") from error


def _parameters(function: Function) -> list[inspect.Parameter]:
    # An annotation may name what is not imported, and a function written in C has no signature.
    for evaluated in (True, False):
        with suppress(Exception):
            return list(inspect.signature(function, eval_str=evaluated).parameters.values())
    return []


def _located(found: list[tuple[str, float]], document: Document) -> Iterator[Keyphrase]:
    locator = Locator(document.tokens(FunctionMethod.needs))
    yield from (Keyphrase(text, score, locator.spans(text)) for text, score in found)


def _in_order(result: object) -> list[object]:
    if isinstance(result, Mapping):
        return [*sorted(result.items(), key=itemgetter(1), reverse=True)]
    if isinstance(result, str | bytes | Set) or not isinstance(result, Iterable):
        raise TypeError(f"it must return a list of phrases, not a {type(result).__name__}")
    return list(result)


def _with_scores(items: list[object]) -> list[tuple[str, float]]:
    """The order is the ranking. Scores that rise along it, as YAKE's do, are negated."""
    pairs = [_pair(item, place) for place, item in enumerate(items, 1)]
    steps = [after - before for (_, before), (_, after) in pairwise(pairs)]
    if all(step <= 0 for step in steps):
        return pairs
    if all(step >= 0 for step in steps):
        return [(text, -score) for text, score in pairs]
    raise ValueError("its scores both rise and fall. Sort the phrases, with the best first")


def _pair(item: object, place: int) -> tuple[str, float]:
    match item:
        case str():
            return str(item), 1 / place
        case Keyphrase(text, score) | (str() as text, SupportsFloat() as score) if isfinite(score):
            return str(text), float(score)
    raise TypeError(f"{item!r:.60} is neither a phrase nor a pair of a phrase and a finite score")
