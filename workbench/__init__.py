"""Find out which keyphrase extractor works in your language."""

from importlib import import_module
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.version import VERSION as __version__

if TYPE_CHECKING:
    from workbench.api import Keyphrase, Workbench

__all__ = ["Keyphrase", "Workbench", "WorkbenchError", "__version__"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `workbench --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("workbench.api"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")
