"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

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


def split_list(value: str | None) -> list[str]:
    return [part.strip() for part in (value or "").split(",") if part.strip()]
