"""Methods that other packages register. Each is imported only when it is asked for."""

from importlib.metadata import EntryPoint, entry_points

from workbench.errors import WorkbenchError
from workbench.methods.base import Method
from workbench.methods.function import FunctionMethod

GROUP = "keyphrase_workbench.methods"


def installed() -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in sorted(entry_points(group=GROUP), key=str)}


def load_plugin(entry: EntryPoint) -> Method:
    """An entry names a subclass of Method, or a function."""
    try:
        return _as_method(entry.load(), entry.name.lower())
    except (Exception, SystemExit) as error:
        package = entry.dist.name if entry.dist else entry.module
        raise WorkbenchError(
            f"The plug-in {entry.name} ({entry.value}) cannot be loaded: {type(error).__name__}: "
            f"{error}. Repair or uninstall the package {package}."
        ) from error


def _as_method(found: object, name: str) -> Method:
    if isinstance(found, type) and issubclass(found, Method):
        if found.name != name:
            raise ValueError(f"its class must have the name '{name}', not '{found.name}'")
        return found()
    if isinstance(found, type) or not callable(found):
        raise TypeError("it is neither a subclass of Method nor a function")
    return FunctionMethod.of(found, name)
