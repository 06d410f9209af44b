"""The commands that score methods on gold sets. Their flags are the fields of `Experiment`."""

import inspect as introspection
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from workbench.cli.options import (
    Force,
    Home,
    Jobs,
    Scheduler,
    bench,
)
from workbench.errors import notice, unknown
from workbench.evaluation.experiment import (
    EVALUATE_OPTIONS,
    INSPECT_OPTIONS,
    OPTIONS,
    SCORE_OPTIONS,
)

if TYPE_CHECKING:
    from workbench.render.report import Report

F = TypeVar("F", bound=Callable[..., None])

_TABLE = "table"
_EXPORTS: dict[str, Callable[["Report"], str]] = {
    "json": lambda report: json.dumps(report.to_json(), indent=2, allow_nan=False) + "\n",
    "csv": lambda report: report.to_csv(),
    "markdown": lambda report: report.to_markdown(),
    "latex": lambda report: report.to_latex(),
    "html": lambda report: report.to_html(),
}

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
    typer.Option(
        "--save", metavar="DIR", help="Keep gold and runs for score, with an experiment file."
    ),
]


def _with_flags(names: Sequence[str], **helps: str) -> Callable[[F], F]:
    """Give a command these options as flags, after its arguments. One not typed arrives as None."""

    def decorate(command: F) -> F:
        *own, _ = introspection.signature(command).parameters.values()
        flags = [
            _flag(name, helps.get(name)) for name in names if name not in command.__annotations__
        ]
        keywords = [each for each in own if each.kind is each.KEYWORD_ONLY]
        parameters = [*(each for each in own if each not in keywords), *flags, *keywords]
        command.__signature__ = introspection.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def _flag(name: str, help: str | None) -> introspection.Parameter:
    """Values arrive as text, and `Experiment` checks them."""
    about, default = OPTIONS[name].metadata, OPTIONS[name].default
    kind = bool if isinstance(default, bool) else list[str] if about["repeats"] else str
    text = help or about["help"]
    if default not in (None, ()) and kind is str and "Default" not in text:
        text += f" Default: {default}."
    spellings = about["flags"] or (f"--{name.replace('_', '-')}",)
    option = typer.Option(*spellings, metavar=None if kind is bool else about["metavar"], help=text)
    keyword = introspection.Parameter.KEYWORD_ONLY
    return introspection.Parameter(
        name, keyword, default=None, annotation=Annotated[kind | None, option]
    )


@_with_flags(EVALUATE_OPTIONS)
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
    output: Format = _TABLE,
    details: Details = False,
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
      workbench evaluate --experiment likey-table1 --gold wiki
      workbench evaluate --gold wiki --run 'mine=runs/{lang}.jsonl' -m likey --baseline likey
    """
    _check_outputs(output, plot, save, force)
    report = bench(home).evaluate(
        experiment=experiment, fresh=fresh, jobs=jobs, scheduler=scheduler, **options
    )
    _deliver(report, output, details, plot, save, force)


@_with_flags(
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
    _check_outputs(output, plot, save, force)
    _deliver(bench(home).score(runs, **options), output, details, plot, save, force)


@_with_flags(
    INSPECT_OPTIONS,
    methods="With commas. Default: likey.",
    gold="The gold set. Default: the only one there is.",
    langs="The language.",
)
def inspect(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The document's id.")],
    *,
    k: Annotated[str, typer.Option("--k", metavar="K", help="The cut-off, or N.")] = "10",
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


def _check_outputs(output: str, plot: Path | None, save: Path | None, force: bool) -> None:
    """Before the hours that an evaluation may take."""
    from workbench.evaluation.saved import check_folder
    from workbench.render.plot import check_plot

    if output not in (choices := (_TABLE, *_EXPORTS)):
        raise unknown("format", output, choices)
    if plot:
        check_plot(plot, force)
    if save:
        check_folder(save, force)


def _deliver(
    report: "Report", output: str, details: bool, plot: Path | None, save: Path | None, force: bool
) -> None:
    # A closed pipe must not cost the files, nor a full disk the report.
    try:
        if save:
            report.save(save, force)
        if plot:
            report.plot(plot)
    finally:
        _print(report, output, details)


def _print(report: "Report", output: str, details: bool) -> None:
    if output == _TABLE:
        from rich.console import Console

        from workbench.render.terminal import print_scores

        print_scores(report, Console(highlight=False), details)
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(_EXPORTS[output](report).encode())
    # Nobody reads the notices inside a file that goes to a program.
    for text in report.notices:
        notice(text)
