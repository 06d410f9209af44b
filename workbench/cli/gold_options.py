"""Options of the commands that run methods on a gold set."""

from typing import Annotated

import typer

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
