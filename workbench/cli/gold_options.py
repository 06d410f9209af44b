"""Options of the commands that run methods on a gold set."""

from pathlib import Path
from typing import Annotated

import typer

Gold = Annotated[
    str | None,
    typer.Option("--gold", metavar="NAME", help="The gold set. Default: the only one there is."),
]
Golds = Annotated[
    list[str] | None,
    typer.Option(
        "--gold", metavar="NAMES", help="Gold sets, with commas. Default: the only one there is."
    ),
]
Split = Annotated[
    str | None,
    typer.Option("--split", metavar="NAME", help="The split to use: train, dev, test or all."),
]
Limit = Annotated[
    int | None,
    typer.Option("--limit", min=1, metavar="N", help="Use a seeded sample of N documents."),
]
Runs = Annotated[
    list[str] | None,
    typer.Option(
        "--run",
        metavar="NAME=FILE",
        help="Another tool's output. The path may hold {lang} and {gold}. Can be repeated.",
    ),
]
Separator = Annotated[
    str | None,
    typer.Option("--separator", metavar="MARK", help="What parts a run's phrases within one cell."),
]
Cutoffs = Annotated[
    str | None,
    typer.Option(
        "--k", metavar="LIST", help="Cut-offs. N is a document's gold size. Default: 10,60,N."
    ),
]
Metrics = Annotated[
    str | None,
    typer.Option(
        "--metrics",
        metavar="LIST",
        help="The columns to show, such as F1@10,MAP@10: of P, R, F1, Rpresent, KeyPerDoc, MAP "
        "and nDCG. The first decides wins and charts.",
    ),
]
Match = Annotated[
    str, typer.Option("--match", metavar="RULE", help="How phrases match: stem, exact or lemma.")
]
Precision = Annotated[
    str,
    typer.Option("--precision", metavar="RULE", help="Divide the hits by k, or by those returned."),
]
LinkTexts = Annotated[
    bool, typer.Option("--link-texts", help="Accept a link's words as well as its title.")
]
Field = Annotated[
    str, typer.Option("--field", metavar="NAME", help="What methods read: text or abstract.")
]
TrainOn = Annotated[
    list[str] | None,
    typer.Option(
        "--train-on",
        metavar="NAMES",
        help="Train on other sets or languages, with commas: NAME, CODE or CODE:NAME.",
    ),
]
TrainLimit = Annotated[
    int | None,
    typer.Option("--train-limit", min=1, metavar="N", help="Train on N documents a set at most."),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        "--baseline", metavar="NAME", help="Test all against this method, run or tokenizer."
    ),
]
Format = Annotated[
    str,
    typer.Option("--format", metavar="FORMAT", help="table, json, csv, markdown, latex or html."),
]
Details = Annotated[
    bool, typer.Option("--details", help="Show each language's tables, however many there are.")
]
Plot = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw a chart: .svg, .pdf or .png.")
]
Save = Annotated[
    Path | None,
    typer.Option("--save", metavar="DIR", help="Keep gold, runs and settings, for: score DIR."),
]
