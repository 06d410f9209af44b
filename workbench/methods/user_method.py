"""A user's function or class as a method: it takes a text, and returns phrases, the best first.

It is given as an object, as `my_module:function`, or as another package's entry point.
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

from workbench.errors import MethodError, WorkbenchError, notice
from workbench.methods.base import UNKNOWN, Execution, Keyphrase, LearnedFrom, Parallel, Ranking
from workbench.methods.candidates import located_keyphrases
from workbench.methods.document import Document, Resources
from workbench.methods.supervised import TextLearner, TrainingTexts
from workbench.options import check_table

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

Function: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Function)

REQUIRED = "(required)"  # in place of a default

_DECLARED = "__workbench_plugin__"
_COUNT = Annotated[int, Meta(ge=1, le=100_000)]
# A signature must be able to hold it.
_VERSION = Annotated[str, Meta(pattern=r"^[\w.+-]{1,40}\Z", description='a short text, like "2"')]
_SETTINGS = {
    "batch_size": _COUNT | None,
    "parallel": Parallel | None,
    "threads": _COUNT,
    "version": _VERSION | None,
    "learned_from": LearnedFrom,
}
_BY_KEYWORD = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_DEPTH = 1000  # its whole list has been paid for
_OTHER_FIT = "If its `fit` is not for training on keyphrases, rename that."
_HOW_TO_FIT = f"Check its options, and fit(self, texts, keyphrases), which gets lists. {_OTHER_FIT}"
_OWN_FILES = "files"  # the folder that a class saves its model in

# The instances of users' classes in this process, by label and model, each with its method's token.
_INSTANCES: dict[tuple[str, Path | None], tuple[str, Function]] = {}
_LOADING = threading.Lock()


def plugin(
    *,
    batch_size: int | None = None,
    parallel: Parallel | None = None,
    threads: int = 4,
    version: str | None = None,
    learned_from: LearnedFrom = "unknown",
) -> Callable[[F], F]:
    """Say how a function or class is to be run as a method.

    With `batch_size`, it is called with a list of up to so many texts, and returns the phrases
    of each. `parallel` is "processes" (all cores), "serial" (the caller's process alone) or
    "threads" (up to `threads` calls at once, for a method that waits on a server). With a
    `version`, its answers are stored: change it whenever they may change. `learned_from` tells
    reports whose gold it was trained or tuned on: "nothing", "other sets" or "this set".
    """
    given = {"batch_size": batch_size, "parallel": parallel, "threads": threads, "version": version}
    settings = check_table(given | {"learned_from": learned_from}, _SETTINGS)

    def mark(target: F) -> F:
        setattr(target, _DECLARED, settings)
        return target

    return mark


class _Inspected:
    """What a user's function or class tells about itself."""

    def __init__(self, target: Any) -> None:
        self.is_class = isinstance(target, type) and "__call__" in dir(target)
        self.has_fit = self.is_class and hasattr(target, "fit")
        inner = getattr(target, "func", target)  # that of a partial
        self.declared = getattr(target, _DECLARED, None) or getattr(inner, _DECLARED, {})
        every = _parameters(target)
        self.takes_any_option = any(p.kind is p.VAR_KEYWORD for p in every)
        own = every if self.is_class else [p for p in every[1:] if p.name != "lang"]
        self.parameters = {p.name: p for p in own if p.kind in _BY_KEYWORD}
        # Whether `model=` names a stored model. The class's own parameter goes first.
        self.takes_model = self.has_fit and "model" not in self.parameters
        pairs = self.parameters.items()
        self.defaults = {n: REQUIRED if p.default is p.empty else p.default for n, p in pairs}
        self.defaults |= {"model": ""} if self.takes_model else {}
        # Anything else does not pickle, or would drag a model along to every worker.
        module = getattr(target, "__module__", "__main__")
        found = getattr(sys.modules.get(module), getattr(target, "__name__", ""), None)
        self.is_importable = module != "__main__" and found is target


@dataclass(frozen=True)
class UserMethod(TextLearner):
    """Its options are the function's further parameters, or those of the class's constructor."""

    _target: Any = field(hash=False)
    _name: str
    _given: Mapping[str, Any] = field(default_factory=dict, hash=False)
    _is_named: bool = False  # whether `_name` finds it again
    _package: str = ""  # of a plug-in, with its version
    _folder: str = ""  # where its module is, if not on Python's path
    # A class that learns has the instance that `fit` made, or the folder that one was saved in.
    _trained: Any = field(default=None, hash=False, repr=False)
    _saved: Path | None = None
    # The same in all copies that workers get, which therefore share one instance of a class.
    _token: str = field(default_factory=lambda: os.urandom(8).hex(), compare=False)

    @classmethod
    def of(cls, target: Function, name: str = "") -> Self:
        inner = getattr(target, "func", target)  # that of a partial
        return cls(target, name or getattr(inner, "__name__", type(inner).__name__).strip("<>"))

    def __reduce__(self) -> tuple[Function, tuple[object, ...]]:
        parts = {declared.name: getattr(self, declared.name) for declared in fields(self)}
        return _unpickle, (self._folder, pickle.dumps(parts))

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._name

    @property
    def summary(self) -> str:  # type: ignore[override]
        return (inspect.getdoc(self._target) or "A Python function").splitlines()[0]

    @cached_property
    def execution(self) -> Execution:  # type: ignore[override]
        about = self._about
        # A worker imports the module anew, without what the caller's program has set in it.
        usual: Parallel = "processes" if self._is_named else "serial"
        parallel: Parallel = about.declared.get("parallel") or usual
        is_trained_here = about.has_fit and not self._saved
        if parallel == "processes" and (is_trained_here or not about.is_importable):
            parallel = "serial"
        # No version tells of the state of an object, or of a partial's arguments.
        is_stateless = self._is_named or about.is_class or inspect.isfunction(self._target)
        return Execution(
            parallel,
            about.declared.get("threads", 1),
            about.declared.get("batch_size") or 1,
            depth=_DEPTH,
            reuse="after a check" if self.version and is_stateless else "never",
        )

    @property
    def version(self) -> str:
        return "+".join(filter(None, (self._package, self._about.declared.get("version"))))

    @property
    def learned_from(self) -> LearnedFrom:
        declared: LearnedFrom = self._about.declared.get("learned_from", UNKNOWN)
        return declared

    @property
    def caveats(self) -> tuple[str, ...]:
        if self._about.is_class or not hasattr(self._target, "fit"):
            return ()
        return (
            "Scored as it was given, and not trained here: {methods}. Give its class to have `fit` "
            "called on other documents than the scored ones.",
        )

    @property
    def specification(self) -> str | None:
        if self._is_named:
            return self.label
        if not self._about.is_importable:
            return None
        place = f"{self._target.__module__}:{self._target.__name__}"
        return place + self.label.removeprefix(self.name)

    @property
    def options(self) -> dict[str, Any]:
        return self._about.defaults | dict(self._given)

    @property
    def changed_options(self) -> dict[str, Any]:
        defaults = self._about.defaults
        return {n: v for n, v in self._given.items() if repr(v) != repr(defaults.get(n, REQUIRED))}

    def _option_type(self, name: str) -> Any:
        if name == "model" and self._about.takes_model:
            return str
        if not (parameter := self._about.parameters.get(name)):
            return Any if self._about.takes_any_option else None
        if parameter.annotation is not parameter.empty and type(parameter.annotation) is not str:
            return parameter.annotation
        # An int as the default does not rule out 0.5.
        by_default = {int: int | float, float: float, bool: bool, str: str}
        return by_default.get(type(parameter.default), Any)

    def _replaced(self, options: Mapping[str, Any]) -> Self:
        return replace(self, _given=dict(sorted({**self._given, **options}.items())))

    def check(self, language: object) -> tuple[str, ...]:
        for name, value in self.options.items():
            # A stored model brings the options that it was trained with.
            if value is REQUIRED and self._is_named and not self._about.has_fit:
                raise WorkbenchError(
                    f"The method {self.name} needs the option {name}: -m {self.label}:{name}=…"
                )
        return ()

    def load(self, resources: Resources) -> None:
        self._function  # noqa: B018

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        function, texts = self._function, [document.text for document in documents]
        if self._takes_lang:
            function = partial(function, lang=documents[0].resources.language.code)
        try:
            is_batched = self._about.declared.get("batch_size")
            results = list(function(texts) if is_batched else map(function, texts))
            if len(results) != len(texts):
                raise ValueError(f"it returned {len(results)} lists for {len(texts)} texts")
            lists = [_with_scores(_in_order(result)) for result in results]
        except (Exception, SystemExit) as error:
            raise MethodError(f"{type(error).__name__}: {error}") from error
        return [
            Ranking(located_keyphrases(found, document), texts=[text for text, _ in found])
            for found, document in zip(lists, documents, strict=True)
        ]

    @property
    def learns(self) -> bool:
        return self._about.has_fit and not self.given_model

    @property
    def given_model(self) -> str:
        return str(self._given.get("model", "")) if self._about.takes_model else ""

    @property
    def model_kind(self) -> str:
        """The same whether it was given as an object or by a name."""
        module = getattr(self._target, "__module__", "")
        return f"{module}.{getattr(self._target, '__name__', self.name)}"

    @property
    def model_options(self) -> dict[str, Any]:
        return super().model_options if self._about.takes_model else self.options

    def fit(self, sets: Sequence[TrainingTexts]) -> Self:
        documents = [document for _, part in sets for document in part]
        if any(document.stemmed for document in documents):
            notice(f"The gold comes stemmed, so {self.label} learns from stems.")
        texts = [document.text for document in documents]
        with _explained(f"The method {self.label} cannot be trained", _HOW_TO_FIT):
            instance = self._target(**self._arguments)
            instance.fit(texts, [list(document.keyphrases) for document in documents])
        return replace(self, _trained=instance)

    def check_storable(self) -> None:
        can_store = hasattr(self._target, "save") and hasattr(self._target, "load")
        if self._about.has_fit and not can_store:
            raise WorkbenchError(
                f"{self.label} learns, but its model cannot be stored, so only evaluate can run "
                "it. Give its class the methods save(self, folder) and load(self, folder). "
                f"{_OTHER_FIT}"
            )

    def save_model(self, folder: Path) -> dict[str, Any]:
        (folder / _OWN_FILES).mkdir()
        with _explained(f"The model of {self.label} cannot be saved", "Check its save(folder)."):
            self._trained.save(folder / _OWN_FILES)
        return {}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        return replace(self, _saved=folder / _OWN_FILES)

    @cached_property
    def _function(self) -> Function:
        if not self._about.is_class:
            return partial(self._target, **self._given) if self._given else self._target
        if self._trained is not None:
            return self._trained  # type: ignore[no-any-return]
        with _LOADING:
            if _INSTANCES.get(key := (self.label, self._saved), (None,))[0] != self._token:
                with _explained(f"The method {self.label} cannot be loaded", "Check its options."):
                    _INSTANCES[key] = self._token, self._instance()
            return _INSTANCES[key][1]

    def _instance(self) -> Any:
        """`load` may fill the instance, or be a class method that returns one."""
        load = inspect.getattr_static(self._target, "load", None)
        if self._saved and isinstance(load, classmethod | staticmethod):
            return self._target.load(self._saved)
        instance = self._target(**self._arguments)
        loaded = instance.load(self._saved) if self._saved else None
        return loaded if isinstance(loaded, self._target) else instance

    @property
    def _arguments(self) -> dict[str, Any]:
        return {name: value for name, value in self._given.items() if name in self.model_options}

    @cached_property
    def _about(self) -> _Inspected:
        return _Inspected(self._target)

    @cached_property
    def _takes_lang(self) -> bool:
        names = [parameter.name for parameter in _parameters(self._function)]
        return "lang" in names and "lang" not in getattr(self._function, "keywords", ())


def load_plugin(entry: "EntryPoint") -> UserMethod:
    package = entry.dist.name if entry.dist else entry.module
    fault = f"The plug-in {entry.name} ({entry.value}) cannot be loaded"
    with _explained(fault, f"Repair or uninstall {package}."):
        version = f"{package}@{entry.dist.version}" if entry.dist else ""
        return _named(entry.load(), entry.name.lower(), _package=version)


def import_method(place: str, attribute: str) -> UserMethod:
    """From a module on Python's path or in the current folder, or from a path that ends in .py."""
    file = Path(place if place.endswith(".py") else f"{place}.py").expanduser().absolute()
    name, folder = (file.stem, file.parent) if place.endswith(".py") else (place, Path.cwd())
    cure = "Check the module, and run the command in its folder."
    with _explained(f"The method {place}:{attribute} cannot be loaded", cure):
        _add_to_path(str(folder))
        module = import_module(name)
        if file.is_file() and not file.samefile(module.__file__ or folder):
            raise ImportError(f"Python has another module called {name}, so rename {file.name}")
        found = attrgetter(attribute)(module)
        return _named(found, f"{place}:{attribute}", _folder=str(folder))


def _named(found: Any, name: str, **origin: Any) -> UserMethod:
    if not callable(found) or (isinstance(found, type) and "__call__" not in dir(found)):
        raise TypeError("it is neither a function nor a class with a __call__ method")
    return UserMethod(found, name, _is_named=True, **origin)


def _add_to_path(folder: str) -> None:
    # At the end, so that a stray file there cannot stand in for a library.
    if folder and folder not in sys.path:
        sys.path.append(folder)


def _unpickle(folder: str, pickled: bytes) -> UserMethod:
    _add_to_path(folder)
    return UserMethod(**pickle.loads(pickled))


@contextmanager
def _explained(fault: str, cure: str) -> Iterator[None]:
    """Turn whatever the user's code raises into an error that says what failed."""
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}".rstrip(".")
        raise WorkbenchError(f"{fault}: {cause}. {cure}") from error


def _parameters(function: Function) -> list[inspect.Parameter]:
    # An annotation may name what is not imported, and a function written in C has no signature.
    for evaluated in (True, False):
        with suppress(Exception):
            return list(inspect.signature(function, eval_str=evaluated).parameters.values())
    return []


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
