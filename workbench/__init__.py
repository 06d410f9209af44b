"""Find out which keyphrase extractor works in your language."""

from importlib import import_module
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.version import VERSION as __version__

if TYPE_CHECKING:
    from workbench.api import Workbench
    from workbench.methods.base import Keyphrase
    from workbench.methods.user_method import plugin
    from workbench.render.report import Report

__all__ = ["Keyphrase", "Report", "Workbench", "WorkbenchError", "__version__", "plugin"]

# Loaded on first use, so that `workbench --help` does not wait for NumPy.
_MODULES = {
    "Keyphrase": "methods.base",
    "Report": "render.report",
    "Workbench": "api",
    "plugin": "methods.user_method",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(import_module(f"workbench.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")
