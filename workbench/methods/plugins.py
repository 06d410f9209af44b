"""Find a user's method by its name: `my_module:function`, or another package's entry point."""

import sys
from functools import lru_cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.methods.base import Method
from workbench.methods.user_method import UserMethod, add_to_path, explained

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "keyphrase_workbench.methods"


def installed() -> "dict[str, EntryPoint]":
    """The plug-ins by name. They are looked for anew when a folder on Python's path changes."""
    folders = filter(Path.exists, map(Path, sys.path))
    return _entry_points(tuple((folder, folder.stat().st_mtime_ns) for folder in folders))


@lru_cache(1)
def _entry_points(state_of_path: object) -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry.name.lower(): entry for entry in sorted(entry_points(group=GROUP), key=str)}


def load_plugin(entry: "EntryPoint") -> Method:
    package = entry.dist.name if entry.dist else entry.module
    fault = f"The plug-in {entry.name} ({entry.value}) cannot be loaded"
    with explained(fault, f"Repair or uninstall {package}."):
        version = f"{package}@{entry.dist.version}" if entry.dist else ""
        return _named(entry.load(), entry.name.lower(), _package=version)


def import_method(place: str, attribute: str) -> Method:
    """From a module on Python's path or in the current folder, or from a path that ends in .py."""
    file = Path(place if place.endswith(".py") else f"{place}.py").expanduser().absolute()
    name, folder = (file.stem, file.parent) if place.endswith(".py") else (place, Path.cwd())
    cure = "Check the module, and run the command in its folder."
    with explained(f"The method {place}:{attribute} cannot be loaded", cure):
        add_to_path(str(folder))
        module = import_module(name)
        if file.is_file() and not file.samefile(module.__file__ or folder):
            raise ImportError(f"Python has another module called {name}, so rename {file.name}")
        found = attrgetter(attribute)(module)
        return _named(found, f"{place}:{attribute}", _folder=str(folder))


def _named(found: Any, name: str, **origin: Any) -> UserMethod:
    if not callable(found) or (isinstance(found, type) and "__call__" not in dir(found)):
        raise TypeError("it is neither a function nor a class with a __call__ method")
    return UserMethod(found, name, _is_named=True, **origin)
