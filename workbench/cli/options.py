"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import Field
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from workbench.build import RATE as RATE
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
Force = Annotated[bool, typer.Option("--force", help="Replace what exists already.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Processes. Default: all cores."),
]
Scheduler = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Run the tasks on this Dask cluster."),
]
Seed = Annotated[
    int, typer.Option("--seed", min=0, metavar="S", help="Seeds samples, folds and random draws.")
]
TokenizerName = Annotated[
    str, typer.Option("--tokenizer", metavar="NAME", help="The tokenizer configuration.")
]
ReferenceName = Annotated[
    str, typer.Option("--reference", metavar="NAME", help="The reference to use.")
]
IndexName = Annotated[str, typer.Option("--index", metavar="NAME", help="The index to use.")]
IdColumn = Annotated[
    str | None, typer.Option("--id-column", metavar="NAME", help="The column of ids. Default: id.")
]
TextColumns = Annotated[
    str | None,
    typer.Option(
        "--text-columns",
        metavar="NAMES",
        help="The columns to join as the text. Default: text, else title,abstract,body.",
    ),
]
Markup = Annotated[
    Literal["html", "markdown", "plain"] | None,
    typer.Option(help="How the texts are written. Default: by a file's name or opening."),
]
SeveralLangs = Annotated[
    str, typer.Option("--lang", "-l", metavar="CODES", help="Languages, with commas, or all.")
]
Contact = Annotated[
    str | None,
    typer.Option(
        "--contact",
        metavar="MAIL",
        help="Your address, for the server's operators. Default: WORKBENCH_CONTACT.",
    ),
]
ApiUrl = Annotated[
    str | None,
    typer.Option("--api", metavar="URL", help="Any MediaWiki's api.php. It may hold {lang}."),
]
Rate = Annotated[int, typer.Option("--rate", min=1, metavar="N", help="Requests a minute.")]
Refresh = Annotated[bool, typer.Option("--refresh", help="Forget the wiki's cached replies.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only tell the requests and minutes that it would take.")
]
Estimate = Annotated[
    bool, typer.Option("--dry-run", help="Only tell llm's requests, tokens and cost. Send nothing.")
]
Topics = Annotated[
    str | None,
    typer.Option(
        "--topics",
        metavar="common|likey|FILE",
        help="English titles, found in each language by their links.",
    ),
]
Rules = Annotated[
    str,
    typer.Option(
        "--rules",
        metavar="clean|plain",
        help="plain keeps lists, months and series, and ignores links in {{Main}} and its kin.",
    ),
]
Lead = Annotated[
    bool, typer.Option("--lead", help="Take only each article's opening, and the gold in it.")
]
Gold = Annotated[
    str | None,
    typer.Option("--gold", metavar="NAME", help="The gold set. Default: the only one there is."),
]
Split = Annotated[
    str | None,
    typer.Option("--split", metavar="NAME", help="The split to use: train, dev, test or all."),
]
Limit = Annotated[
    int | None,
    typer.Option("--limit", min=1, metavar="N", help="Use a seeded sample of N documents."),
]
Corpus = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="What extract reads, tokenised text, Wikipedia dumps or folders. Plain or compressed.",
    ),
]
MinCount = Annotated[
    int, typer.Option(min=1, metavar="N", help="Save space: drop rarer phrases of 2-4 words.")
]
Wrapped = Annotated[
    bool, typer.Option("--wrapped", help="Sentences run on over the ends of lines.")
]
VocabSize = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=1_000_000,
        metavar="N",
        help="The most pieces. Default: 8,000, and 32,000 in a language without spaces.",
    ),
]
SampleSeed = Annotated[
    int, typer.Option(min=0, metavar="S", help="Seeds the sample of a large corpus.")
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
