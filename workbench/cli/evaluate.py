"""The commands that score methods on gold sets. Their flags are the fields of `Experiment`."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.options import (
    Estimate,
    Force,
    Home,
    Jobs,
    Scheduler,
    bench,
    with_flags,
)
from workbench.errors import WorkbenchError, notice, unknown
from workbench.evaluation.experiment import (
    EVALUATE_OPTIONS,
    INSPECT_OPTIONS,
    SCORE_OPTIONS,
)
from workbench.render.listings import estimate_summary

if TYPE_CHECKING:
    from workbench.render.report import Report

_TABLE = "table"
_EXPORTS: dict[str, Callable[..., str]] = {
    "json": lambda report, **more: (
        json.dumps(report.to_json(**more), indent=2, allow_nan=False) + "\n"
    ),
    "csv": lambda report, **more: report.to_csv(**more),
    "markdown": lambda report, **more: report.to_markdown(**more),
    "latex": lambda report: report.to_latex(),
    "html": lambda report, **more: report.to_html(),  # it always has the errors
}
# The formats that can hold each addition to a report.
_ADDITIONS = {"errors": (_TABLE, "json", "markdown", "html"), "per_document": ("csv", "json")}

Format = Annotated[
    str,
    typer.Option("--format", metavar="FORMAT", help="table, json, csv, markdown, latex or html."),
]
Details = Annotated[
    bool, typer.Option("--details", help="Show each language's tables, however many there are.")
]
Errors = Annotated[
    bool, typer.Option("--errors", help="Add why gold is missed, and where two methods differ.")
]
PerDocument = Annotated[
    bool, typer.Option("--per-document", help="Write each document's scores, as CSV or JSON.")
]
Plot = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Draw a chart: .svg, .pdf or .png.")
]
Save = Annotated[
    Path | None,
    typer.Option(
        "--save", metavar="DIR", help="Keep gold and runs for score, with an experiment file."
    ),
]


@with_flags(EVALUATE_OPTIONS)
def evaluate(
    experiment: Annotated[
        str | None,
        typer.Option(
            "--experiment",
            metavar="FILE",
            help="Take the options from a TOML file, or from a paper's experiment such as "
            "likey-table1 or qpp-table3. Options given here win.",
        ),
    ] = None,
    *,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Discard these methods' stored answers, and run anew.")
    ] = False,
    dry_run: Estimate = False,
    output: Format = _TABLE,
    details: Details = False,
    errors: Errors = False,
    per_document: PerDocument = False,
    plot: Plot = None,
    save: Save = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
    **options: Any,
) -> None:
    """Compare extractors against gold sets, language by language.

    With no -l, in every language that has the set. Methods that learn are trained on its train
    split and scored on its test split, or else cross-validated in five folds. Answers are stored as
    they are made, so a rerun does only what is new.

    \b
    Examples:
      workbench evaluate --demo
      workbench evaluate -l en,pt --gold wiki -m likey,indoc+qpp --limit 100
      workbench evaluate --gold inspec -m ranker,likey --tune likey:xi=50,100,200 --errors
      workbench evaluate --gold inspec -m ranker,llm:model=llama3:8b --dry-run
      workbench evaluate --experiment likey-table1 --gold wiki
      workbench evaluate --gold wiki --run 'mine=runs/{lang}.jsonl' -m likey --baseline likey
    """
    deliver = _delivery(
        output, details, plot, save, force, errors=errors, per_document=per_document
    )
    if dry_run:
        found = bench(home).estimate_evaluation(experiment=experiment, fresh=fresh, **options)
        print(json.dumps(found, indent=2) if output == "json" else estimate_summary(found))
        return
    report = bench(home).evaluate(
        experiment=experiment, fresh=fresh, jobs=jobs, scheduler=scheduler, **options
    )
    deliver(report)


@with_flags(
    SCORE_OPTIONS,
    methods="Show only these rows, with commas.",
    gold="Gold sets, with commas. Default: all that are saved, or the only one there is.",
)
def score(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...",
            help="Folders from --save, and JSON Lines or tables with id and keyphrases. "
            "Each as PATH or NAME=PATH.",
        ),
    ],
    *,
    output: Format = _TABLE,
    details: Details = False,
    errors: Errors = False,
    per_document: PerDocument = False,
    plot: Plot = None,
    save: Save = None,
    force: Force = False,
    home: Home = None,
    **options: Any,
) -> None:
    """Make one report from saved evaluations and any tool's output.

    A path may hold {lang} and {gold}. A document that a run lacks scores 0.

    \b
    Examples:
      workbench score yake.jsonl mine.csv -l en --gold inspec --baseline yake
      workbench score monday/ tuesday/ mine.jsonl -l en -m likey,ranker,mine
      workbench score saved-evaluation/ --format latex
    """
    deliver = _delivery(
        output, details, plot, save, force, errors=errors, per_document=per_document
    )
    deliver(bench(home).score(runs, **options))


@with_flags(
    INSPECT_OPTIONS,
    methods="With commas. Default: likey.",
    gold="The gold set. Default: the only one there is.",
    langs="The language.",
)
def inspect(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The document's id.")],
    *,
    k: Annotated[str, typer.Option("--k", metavar="K", help="The cut-off, N or M.")] = "10",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
    **options: Any,
) -> None:
    """Show one document's hits and wrong phrases, and the cause of each miss.

    A method that learns is first trained as in evaluate, never on this document. Give the same
    --limit and --seed to get the same model.

    \b
    Example:
      workbench inspect Volcano -l en --gold wiki -m likey,tfidf+p --k 15
    """
    from rich.console import Console

    from workbench.render.inspection import print_inspection

    found = bench(home).inspect(identifier, k=k, jobs=jobs, scheduler=scheduler, **options)
    print_inspection(found, Console(highlight=False))


def _delivery(
    output: str, details: bool, plot: Path | None, save: Path | None, force: bool, **additions: bool
) -> Callable[["Report"], None]:
    """What writes the report. It is checked now, before the hours that an evaluation may take."""
    from workbench.evaluation.saved import check_folder
    from workbench.render.plot import check_plot

    if output not in (choices := (_TABLE, *_EXPORTS)):
        raise unknown("format", output, choices)
    asked = {name: True for name, is_asked in additions.items() if is_asked}
    if "per_document" in asked and output == _TABLE:
        output = "csv"
    for name in asked:
        if output not in _ADDITIONS[name]:
            raise WorkbenchError(
                f"--{name.replace('_', '-')} has no place in {output}. "
                f"Choose a --format from: {', '.join(_ADDITIONS[name])}."
            )
    if plot:
        check_plot(plot, force)
    if save:
        check_folder(save, force)

    def deliver(report: "Report") -> None:
        # A closed pipe must not cost the files, nor a full disk the report.
        try:
            if save:
                report.save(save, force)
            if plot:
                report.plot(plot)
        finally:
            _print(report, output, details, asked)

    return deliver


def _print(report: "Report", output: str, details: bool, additions: dict[str, bool]) -> None:
    if output == _TABLE:
        from rich.console import Console

        from workbench.render.terminal import print_scores

        print_scores(report, Console(highlight=False), details, **additions)
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(_EXPORTS[output](report, **additions).encode())
    # Nobody reads the notices inside a file that goes to a program.
    for text in report.notices:
        notice(text)
