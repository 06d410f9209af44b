"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.options import Declared

if TYPE_CHECKING:
    from workbench.api import Workbench

Command = Callable[..., None]

Home = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        help="The workspace. Default: WORKBENCH_HOME, else your data folder.",
    ),
]
Lang = Annotated[str, typer.Option("--lang", "-l", metavar="CODE", help="The language.")]
Langs = Annotated[
    str | None,
    typer.Option("--lang", "-l", metavar="CODES", help="Languages, separated by commas, or all."),
]
Name = Annotated[str, typer.Option("--name", metavar="NAME", help="The name to store it under.")]
SeveralLangs = Annotated[
    str, typer.Option("--lang", "-l", metavar="CODES", help="Languages, with commas, or all.")
]
Estimate = Annotated[
    bool, typer.Option("--dry-run", help="Only tell llm's requests, tokens and cost. Send nothing.")
]
Corpus = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="What extract reads, tokenised text, Wikipedia dumps or folders. Plain or compressed.",
    ),
]


def bench(home: Path | None) -> "Workbench":
    from workbench.api import Workbench

    return Workbench(home)


def with_flags(*groups: Declared, **helps: str) -> Callable[[Command], Command]:
    """Give a command these options as flags. Those that are typed arrive in its `**options`.

    They arrive as text, which their `Options` class checks. `helps` replaces an option's own help.
    """

    def decorate(command: Command) -> Command:
        written = inspect.signature(command).parameters
        *own, _ = written.values()
        declared = {n: field for group in groups for n, field in group.items() if n not in written}
        flags = [_flag(field, helps.get(name)) for name, field in declared.items()]
        keywords = [parameter for parameter in own if parameter.kind is parameter.KEYWORD_ONLY]
        parameters = [*own[: len(own) - len(keywords)], *flags, *keywords]

        @wraps(command)
        def run(**given: Any) -> None:
            for name, field in declared.items():
                if (value := given.pop(name)) is not None:
                    given[name] = not field.default if isinstance(value, bool) else value
            command(**given)

        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _flag(field: Field[Any], help: str | None) -> inspect.Parameter:
    """A switch turns its option from the default, as --no-filler does."""
    about, default = field.metadata, field.default
    kind = bool if isinstance(default, bool) else list[str] if about["repeats"] else str
    text = help or about["help"]
    if default not in (None, (), "") and kind is str and "Default" not in text:
        text += f" Default: {default}."
    spellings = about["flags"] or (f"--{field.name.replace('_', '-')}",)
    option = typer.Option(*spellings, metavar=None if kind is bool else about["metavar"], help=text)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
