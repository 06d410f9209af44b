"""Hashes of code, so that an edited method is never given the answers of its earlier version.

The workbench's own code is hashed from its files. A user's is hashed from the live objects, since a
notebook has no files: its bytecode, and every function, class and value that it names. Installed
libraries count by their versions. What the code reads while it runs is not seen.
"""

import dis
import pickle
import site
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from xxhash import xxh3_64

from workbench.store.shipped import PACKAGE
from workbench.version import IMPORTED_AT

PLUGIN_SETTINGS = "__workbench_plugin__"
# Attributes that change no answer, or that repeat what is hashed elsewhere.
_IGNORED = {
    PLUGIN_SETTINGS,
    "__annotate_func__",
    "__annotations_cache__",
    "__dataclass_fields__",
    "__dataclass_params__",
    "__firstlineno__",
    "__slotnames__",
    "_abc_impl",
}
_DYNAMIC_LOOKUPS = {"eval", "exec", "globals", "__import__"}
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_MEMOIZED = type(lru_cache(len))


class NoFingerprintError(Exception):
    """The code holds or does something that cannot be hashed. The message says what."""


def source_hash(*parts: str) -> str:
    """Of these folders and files of the package, whatever their line ends."""
    digest = xxh3_64()
    for path in _source_files(*parts):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def package_fingerprint() -> str:
    if any(IMPORTED_AT < path.stat().st_mtime <= time.time() for path in _source_files(".")):
        raise NoFingerprintError("the workbench was changed after Python had imported it")
    return source_hash(".")


def _source_files(*parts: str) -> list[Path]:
    places = [PACKAGE / part for part in parts]
    files = (path for each in places for path in (each.rglob("*.py") if each.is_dir() else [each]))
    return sorted(files, key=Path.as_posix)


def fingerprint(value: object, workbench_state: Callable[[], str], own_package: str = "") -> str:
    """`workbench_state` stands for all that code may get from the workbench, if it uses that.

    `own_package` is hashed like a user's code even if it is installed.
    """
    try:
        return _Hasher(cache(workbench_state), own_package).hash(value)
    except NoFingerprintError:
        raise
    except RecursionError as error:
        raise NoFingerprintError("it holds an object that refers to itself") from error
    except Exception as error:  # an object's own pickling code may raise anything
        raise NoFingerprintError(f"{type(error).__name__}: {error}") from error


class _Hasher(pickle.Pickler):
    """Pickles into a hash, with code described by its content rather than its name."""

    def __init__(self, workbench_state: Callable[[], str], own_package: str) -> None:
        self._digest = xxh3_64()
        super().__init__(SimpleNamespace(write=self._digest.update), protocol=4)
        # Without the memo, equal values give equal bytes whether or not they are one object.
        self.fast = True
        self._workbench_state, self._own_package = workbench_state, own_package
        self._described: dict[int, tuple[int, object]] = {}

    def hash(self, value: object) -> str:
        self.dump(value)
        return self._digest.hexdigest()

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, FunctionType | type):
            if id(value) in self._described:
                return ["again", self._described[id(value)][0]]
            self._described[id(value)] = len(self._described), value
            return self._class(value) if isinstance(value, type) else self._function(value)
        if isinstance(value, ModuleType):
            return self._module(value.__name__)
        if isinstance(value, BuiltinFunctionType):
            return [
                value.__qualname__,
                self._module(value.__module__ or "builtins"),
                value.__self__,
            ]
        if type(value) in (set, frozenset):
            if all(type(each) is str for each in value):
                return ["set", sorted(value)]
            hashers = (_Hasher(self._workbench_state, self._own_package) for _ in value)
            return ["set", sorted(map(_Hasher.hash, hashers, value))]
        return _describe_plain(value)

    def _library(self, module: str) -> str | None:
        """The version of an installed library. None for a user's module."""
        package = module.partition(".")[0]
        if package == PACKAGE.name:
            return self._workbench_state()
        return None if package == self._own_package else _installed_version(package)

    def _module(self, name: str) -> list[object]:
        if library := self._library(name):
            return [name, library]
        file = getattr(sys.modules.get(name), "__file__", None)
        return [name, Path(file).read_bytes() if file else None]

    def _class(self, kind: type) -> list[object]:
        if library := self._library(kind.__module__):
            return [kind.__module__, kind.__qualname__, library]
        return [kind.__qualname__, kind.__bases__, _attributes(kind)]

    def _function(self, function: FunctionType) -> list[object]:
        # A library's decorator keeps the user's function in its closure.
        closure = dict(_closure(function))
        if library := self._library(function.__globals__.get("__name__", "__main__")):
            return [function.__qualname__, library, closure]
        codes = list(_with_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        values = closure | dict(self._globals_and_imports(function, codes))
        members = [list(self._members(value, names, ())) for value in values.values()]
        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, defaults, _attributes(function), values, members]

    def _globals_and_imports(
        self, function: FunctionType, codes: list[CodeType]
    ) -> Iterator[tuple[str, object]]:
        scope = function.__globals__
        for code in codes:
            steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
            for place, step in enumerate(steps):
                name, is_global = step.argval, step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
                if (is_global and name in _DYNAMIC_LOOKUPS) or name == "import_module":
                    raise NoFingerprintError(f"it calls {name}")
                if is_global and name in scope:
                    yield name, scope[name]
                elif step.opname == "IMPORT_NAME":
                    level, members = (each.argval for each in steps[place - 2 : place])
                    module = resolve_name("." * level + name, scope.get("__package__"))
                    yield f"import {module}", self._imported(module, members)

    def _imported(self, module: str, members: tuple[str, ...] | None) -> object:
        """A library is not imported, since that may take long."""
        if library := self._library(module):
            return library
        try:
            return __import__(module, fromlist=members or ())
        except ModuleNotFoundError:
            return "not installed"

    def _members(
        self, module: object, names: list[str], outer: tuple[object, ...]
    ) -> Iterator[tuple[str, object]]:
        """What code with these names may take from a user's module, and from its submodules."""
        if isinstance(module, ModuleType) and module not in outer:
            for name in () if self._library(module.__name__) else names:
                if name in vars(module):
                    yield name, vars(module)[name]
                    yield from self._members(vars(module)[name], names, (*outer, module))


def _describe_plain(value: Any) -> object:
    """For what pickle refuses, or would store by name alone. None for all else."""
    match value:
        case CodeType():
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            flow = value.co_code, value.co_exceptiontable, value.co_flags
            return [flow, arguments, value.co_consts, value.co_names, value.co_freevars]
        case property():
            return [value.fget, value.fset]
        case staticmethod() | classmethod():
            return [type(value).__name__, value.__func__]
        case cached_property():
            return [value.func]
        case MappingProxyType():
            return [dict(value)]
    if isinstance(value, _MEMOIZED):
        return [value.__wrapped__]
    return ["lock"] if isinstance(value, _LOCKS) else None


def _attributes(owner: object) -> dict[str, object]:
    return {
        name: value
        for name, value in vars(owner).items()
        if name not in _IGNORED
        and not isinstance(value, GetSetDescriptorType | MemberDescriptorType)
    }


def _closure(function: FunctionType) -> Iterator[tuple[str, object]]:
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            yield name, cell.cell_contents


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _installed_version(package: str) -> str | None:
    """None unless the package comes with Python or lies in site-packages: not if it is editable."""
    try:
        spec = None if package == "__main__" else find_spec(package)
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    if any(map(place.is_relative_to, sites)):
        return _distribution_versions(package) or None
    is_standard = spec.origin in ("built-in", "frozen") or place.is_relative_to(sys.base_prefix)
    if is_standard and package in sys.stdlib_module_names:
        return "python {}.{}".format(*sys.version_info)
    return None


def _distribution_versions(package: str) -> str:
    from importlib.metadata import PackageNotFoundError, version

    with suppress(PackageNotFoundError):
        return version(package)
    return " ".join(sorted(map(version, _distributions().get(package, ()))))


@cache
def _distributions() -> dict[str, list[str]]:
    from importlib.metadata import packages_distributions

    return dict(packages_distributions())
