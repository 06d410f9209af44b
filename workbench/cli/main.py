"""The `workbench` command. Commands import the library when they run, so that --help is quick."""

import logging
import os
import sys
from typing import Annotated

import typer

from workbench.cli import (
    evaluate,
    extract,
    gold,
    index,
    inspect,
    languages,
    methods,
    reference,
    score,
    setup,
    tokenizer,
    train,
)
from workbench.cli.options import Home
from workbench.errors import LOG, WorkbenchError
from workbench.progress import SHOW_PROGRESS
from workbench.report.safety import printable
from workbench.version import VERSION

app = typer.Typer(
    help="Find out which keyphrase extractor works in your language.",
    epilog="Start with: workbench evaluate --demo",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(evaluate.evaluate)
app.command()(extract.extract)
app.command()(score.score)
app.command()(inspect.inspect)
app.command()(train.train)
app.command()(setup.setup)
app.add_typer(gold.app, name="gold")
app.add_typer(reference.app, name="reference")
app.add_typer(index.app, name="index")
app.add_typer(tokenizer.app, name="tokenizer")
app.add_typer(languages.app, name="languages")
app.command()(methods.methods)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"workbench {VERSION}")
        raise typer.Exit


@app.callback()
def _common(
    home: Home = None,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    if home:
        os.environ["WORKBENCH_HOME"] = str(home)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        kind = "Error" if record.levelno >= logging.ERROR else "Note"
        print(f"{kind}: {printable(record.getMessage())}", file=sys.stderr)


def run(arguments: list[str] | None = None) -> None:
    # The work is spread over processes, and its matrices are too small for threads to pay.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    LOG.handlers = [_Notices()]
    SHOW_PROGRESS.set(True)
    try:
        app(arguments, prog_name="workbench")
    except WorkbenchError as error:
        LOG.error("%s", error)
        sys.exit(2)
