"""What all parts of the API share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError
from workbench.workspace import Workspace

Place: TypeAlias = str | os.PathLike[str]
Places: TypeAlias = Place | Iterable[Place]
# The answer of a job that builds or lists things: plain JSON values.
Facts: TypeAlias = dict[str, Any]


class InWorkspace:
    def __init__(self, home: Place | None = None) -> None:
        self._workspace = Workspace.locate(home)

    @property
    def home(self) -> Path:
        return self._workspace.home

    def __repr__(self) -> str:
        return f"Workbench({str(self.home)!r})"


def as_paths(given: Places | None) -> list[Path]:
    places = [given] if isinstance(given, str | os.PathLike) else given
    try:
        return [Path(place).expanduser() for place in (() if places is None else places)]
    except TypeError as error:
        raise WorkbenchError(f"Give a path or a list of paths, not {given!r:.60}.") from error
