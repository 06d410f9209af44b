"""The commands that compare methods: on gold sets, or by a judge."""

import json
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import typer
from msgspec import Meta

from workbench.cli.options import ESTIMATE, Bench, with_flags
from workbench.errors import LOG, MissingError, WorkbenchError, extra, notice, unknown
from workbench.evaluation import experiment
from workbench.evaluation.experiment import RunOptions
from workbench.evaluation.metrics import parse_limits
from workbench.judging.options import JUDGE_OPTIONS
from workbench.options import Options, option
from workbench.render import FORMATS, TERMINAL
from workbench.render.listings import estimate_summary
from workbench.runtime.workers import Workers

if TYPE_CHECKING:
    from workbench.render.judged import JudgedReport
    from workbench.render.report import Report

_RUNS = "Each is PATH or NAME=PATH: a folder from --save, or records with id and keyphrases."
_Runs = Annotated[list[str], typer.Argument(metavar="RUN...", help=_RUNS)]
_DOCUMENTS = "The documents and run files, needed only the first time. - is standard input."
_Documents = Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=_DOCUMENTS)]
_Id = Annotated[str, typer.Argument(metavar="ID", help="The document's id.")]
_ONLY_WRITE = ("format", "per_document", "plot")  # with any of these, no page is served


@dataclass(frozen=True)
class OutputOptions(Options):
    """How a command writes its report, be it of scores or of judgments."""

    format: str = option(TERMINAL, f"Write the report as one of {', '.join(FORMATS)}.", "FORMAT")
    details: bool = option(False, "Show every table and chart, for each language.")
    errors: bool = option(False, "Show why gold is missed, and where two methods differ.")
    per_document: bool = option(False, "Write each document's scores, as CSV or JSON.")
    plot: Path | None = option(None, "Draw a chart as .svg, .pdf or .png.", "FILE", parse=Path)
    save: Path | None = option(
        None, "Save the gold, runs and experiment in this folder, for score.", "DIR", parse=Path
    )
    force: bool = option(False, "Replace what exists already.")
    fail_under: Any = option(
        (), "Exit with status 1 if any row is below this figure.", "F1@10=0.2", repeats=True
    )
    dry_run: bool = ESTIMATE

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Remove these from a command's options, and check them before the hours it may take."""
        from workbench.evaluation.saved import check_folder
        from workbench.render.plot import check_plot

        output = super().taken_from(options)
        if output.format not in FORMATS:
            raise unknown("format", output.format, FORMATS)
        if output.per_document and output.format == TERMINAL:
            output = replace(output, format="csv")
        for addition in output._additions:
            able = [name for name, form in FORMATS.items() if addition in form.additions]
            if output.format not in able:
                raise WorkbenchError(
                    f"--{addition.replace('_', '-')} has no place in {output.format}. "
                    f"Choose a --format from: {', '.join(able)}."
                )
        if output.fail_under and parse_limits(output.fail_under) and output.dry_run:
            raise WorkbenchError("A dry run has no figures for --fail-under. Leave out either.")
        if output.plot:
            check_plot(output.plot, output.force)
        if output.save:
            check_folder(output.save, output.force)
        return output

    def write(self, report: "Report | JudgedReport") -> None:
        # A closed pipe must not cost the files, nor a full disk the report.
        try:
            if self.save and hasattr(report, "save"):
                report.save(self.save, self.force)
            if self.plot:
                report.plot(self.plot)
        finally:
            self._print(report)
        if faults := self.fail_under and hasattr(report, "below") and report.below(self.fail_under):
            LOG.error("%s", "\n  ".join(["--fail-under is not met:", *faults]))
            raise typer.Exit(1)

    def _print(self, report: "Report | JudgedReport") -> None:
        if self.format == TERMINAL:
            from workbench.render.terminal import print_report

            print_report(report, details=self.details, errors=self.errors)
            return
        sys.stdout.flush()
        sys.stdout.buffer.write(FORMATS[self.format].write(report, **self._additions).encode())
        # Nobody reads the notices inside a file that goes to a program.
        for text in report.notices:
            notice(text)

    @property
    def _additions(self) -> dict[str, bool]:
        return {name: True for name in ("errors", "per_document") if getattr(self, name)}


@with_flags(experiment.EVALUATE_OPTIONS, RunOptions.declared(), OutputOptions.declared())
def evaluate(workbench: Bench, **options: Any) -> None:
    """Compare extractors against gold sets, language by language.

    With no -l, in every language that has the set. Its test split is scored, if it has one.
    Methods that learn are trained on its train split, or else cross-validated in five folds.
    Answers are stored as they are made, so a rerun does only what is new.

    \b
    Examples:
      workbench evaluate --demo
      workbench evaluate -l en,pt --gold wiki -m likey,indoc+qpp --limit 100
      workbench evaluate --gold inspec -m ranker,likey --tune likey:xi=50,100,200 --errors
      workbench evaluate --gold inspec -m ranker,llm:model=llama3:8b --dry-run
      workbench evaluate --experiment likey-table1 --gold wiki
      workbench evaluate --gold wiki --run 'mine=runs/{lang}.jsonl' -m likey --baseline likey
    """
    output = OutputOptions.taken_from(options)
    if output.dry_run:
        found = workbench.estimate_evaluation(**options)
        print(json.dumps(found, indent=2) if output.format == "json" else estimate_summary(found))
    else:
        output.write(workbench.evaluate(**options))


@with_flags(
    experiment.SCORE_OPTIONS,
    OutputOptions.declared(without=["dry_run"]),
    methods="Show only these rows, with commas.",
    gold="Score on these gold sets. Default: all that are saved, or the only one there is.",
)
def score(workbench: Bench, runs: _Runs, **options: Any) -> None:
    """Make one report from saved evaluations and any tool's output.

    A path may hold {lang} and {gold}. A document that a run lacks scores 0.

    \b
    Examples:
      workbench score yake.jsonl mine.csv -l en --gold inspec --baseline yake
      workbench score monday/ tuesday/ mine.jsonl -l en -m likey,ranker,mine
      workbench score saved-evaluation/ --format latex
    """
    output = OutputOptions.taken_from(options)
    output.write(workbench.score(runs, **options))


@with_flags(
    experiment.INSPECT_OPTIONS,
    Workers.declared(),
    methods="Show these methods, with commas. Default: likey.",
    gold="The gold set that has the document. Default: the only one there is.",
    langs="The language's code, such as fi.",
    k="Show this many phrases: a number, N (as many as the gold) or M (all). Default: 10.",
)
def inspect(workbench: Bench, identifier: _Id, **options: Any) -> None:
    """Show one document's hits, and the cause of each miss.

    A method that learns is first trained as in evaluate, never on this document. Give the same
    --limit and --seed to get the same model.

    \b
    Example:
      workbench inspect Volcano -l en --gold wiki -m likey,tfidf+p --k 15
    """
    from workbench.render.terminal import print_inspection

    print_inspection(workbench.inspect(identifier, **options))


@dataclass(frozen=True)
class PageOptions(Options):
    verdict: bool = option(False, "Print the verdict so far, and serve no page.")
    port: Annotated[int, Meta(ge=0, le=65535)] = option(0, "Use this port. 0 is any free one.", "N")
    no_browser: bool = option(False, "Print the page's address, but don't open it.")


@with_flags(
    JUDGE_OPTIONS,
    PageOptions.declared(),
    OutputOptions.declared(*_ONLY_WRITE, "force"),
    format=f"Only write the verdict, as one of {', '.join(FORMATS)}.",
    per_document="Only write each document's scores.",
    plot="Only draw the verdict, as .svg, .pdf or .png.",
    force="Replace the plot's file.",
)
def judge(workbench: Bench, paths: _Documents = None, **options: Any) -> None:
    """Find the best extractor for your own unlabelled documents.

    A page in the browser shows a sample of them, with the methods' top phrases mixed. You call each
    good or bad, until one method is ahead. The same command goes on where you stopped, and the
    judgments are a gold set for evaluate and train.

    \b
    Examples:
      workbench judge --demo
      workbench judge tickets.csv -l nl -m ranker,yake,likey --name mine
      workbench judge -l nl --name mine -m keybert --run old=other-tool.jsonl
      workbench judge -l nl --name mine --verdict --format markdown
    """
    page = PageOptions.taken_from(options)
    serves = not page.verdict and options.keys().isdisjoint(_ONLY_WRITE)
    output = OutputOptions.taken_from(options)
    if serves and not find_spec("flask"):
        raise MissingError("The judging page needs Flask.", extra("judge"))
    judging = workbench.judge(paths, **options)
    if serves:
        judging.serve(page.port, not page.no_browser, lambda address: print(address, flush=True))
        print()
    output.write(judging.verdict())
    if serves:
        raise KeyboardInterrupt  # which alone ends the server
