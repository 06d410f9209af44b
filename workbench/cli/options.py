"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from workbench.options import Declared, option

if TYPE_CHECKING:
    from workbench.api import Workbench

Command = Callable[..., None]
Bench: TypeAlias = "Workbench"


def lang_flag(help: str, metavar: str = "CODE") -> Any:
    return typer.Option("--lang", "-l", metavar=metavar, help=help)


_HOME = "Use this folder as the workspace. Default: WORKBENCH_HOME, else your data folder."
Home = Annotated[Path | None, typer.Option("--home", metavar="DIR", help=_HOME)]
Lang = Annotated[str, lang_flag("The language's code, such as fi.")]
ESTIMATE = option(False, "Only tell the requests, tokens and cost that llm would take.")


def with_flags(*groups: Declared, **helps: str) -> Callable[[Command], Command]:
    """Give a command the workbench of `--home` as its first argument, and these options as flags.

    Those that are typed arrive in its `**options` as text, which their `Options` class checks.
    `helps` replaces an option's own help.
    """

    def decorate(command: Command) -> Command:
        _, *written = inspect.signature(command).parameters.values()
        own = {p.name: p for p in written if p.kind is not p.VAR_KEYWORD}
        declared = {n: field for group in groups for n, field in group.items() if n not in own}
        flags = [_keyword(name, _flag(field, helps.get(name))) for name, field in declared.items()]
        parameters = [*own.values(), *flags, _keyword("home", Home)]

        @wraps(command)
        def run(home: Path | None, **given: Any) -> None:
            from workbench.api import Workbench

            for name, field in declared.items():
                if (value := given.pop(name)) is not None:
                    given[name] = not field.default if isinstance(value, bool) else value
            command(Workbench(home), **given)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _keyword(name: str, kind: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def _flag(field: Field[Any], help: str | None) -> object:
    """A switch turns its option from the default, as --no-filler does."""
    about, default = field.metadata, field.default
    kind = bool if isinstance(default, bool) else list[str] if about["repeats"] else str
    text = help or about["help"]
    if default not in (None, (), "") and kind is str and "Default" not in text:
        text += f" Default: {default}."
    spellings = about["flags"] or (f"--{field.name.replace('_', '-')}",)
    flag = typer.Option(*spellings, metavar=None if kind is bool else about["metavar"], help=text)
    return Annotated[kind | None, flag]
