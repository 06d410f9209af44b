"""What all parts of the API share."""

import inspect
import os
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

from workbench.errors import WorkbenchError, notice
from workbench.options import Declared, unknown_setting
from workbench.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])
Place: TypeAlias = str | os.PathLike[str]
Places: TypeAlias = Place | Iterable[Place]


class InWorkspace:
    def __init__(self, home: Place | None = None) -> None:
        self._workspace = Workspace.locate(home)

    @property
    def home(self) -> Path:
        return self._workspace.home

    def _with_current_gold(self) -> Workspace:
        """A kill or damage may have left a judged gold set behind its judgments."""
        for lang, name in (workspace := self._workspace).judged():
            from workbench.judging.results import keep_gold_current
            from workbench.judging.store import Store

            try:
                if (store := Store(workspace, workspace.language(lang), name)).exists():
                    keep_gold_current(store)
            except WorkbenchError as error:  # the job may be about another set
                notice(str(error))
        return workspace

    def __repr__(self) -> str:
        return f"Workbench({str(self.home)!r})"


def as_paths(given: Places | None) -> list[Path]:
    places = [given] if isinstance(given, str | os.PathLike) else given
    try:
        return [Path(place).expanduser() for place in (() if places is None else places)]
    except TypeError as error:
        raise WorkbenchError(f"Give a path or a list of paths, not {given!r:.60}.") from error


def takes(*groups: Declared) -> Callable[[F], F]:
    """Show these options in place of a job's `**options`, and refuse any others."""

    def decorate(job: F) -> F:
        written = inspect.signature(job)
        *own, _ = written.parameters.values()
        defaults = {
            name: None if isinstance(field.default, tuple) else field.default
            for group in groups
            for name, field in group.items()
        }
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults.items()
            if name not in written.parameters
        ]
        signature = written.replace(parameters=[*own, *added])
        known = list(signature.parameters)[1:]

        @wraps(job)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            for name in keywords.keys() - known:
                raise unknown_setting(name, known, f"of {job.__name__}")
            return job(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return cast(F, checked)

    return decorate
