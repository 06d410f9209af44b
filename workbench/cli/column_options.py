"""Options that name the columns of a table, or the fields of JSON records."""

from typing import Annotated

import typer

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
