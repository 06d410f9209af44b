"""The `workbench` command. Commands import the library when they run, so that --help is quick."""

import gc
import io
import logging
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated, NoReturn

import typer

from workbench.cli import build, evaluate, extract
from workbench.cli.options import Home
from workbench.errors import IN_REPORT, LOG, WorkbenchError
from workbench.render.safety import printable
from workbench.runtime.progress import SHOW_PROGRESS
from workbench.version import VERSION

_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_NOTES_TO_REMEMBER = 20  # so that a note which holds for every language is printed once

app = typer.Typer(
    help="Find out which keyphrase extractor works in your language.",
    epilog="Example, and the place to start: workbench evaluate --demo",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(evaluate.evaluate)
app.command()(evaluate.judge)
app.command()(extract.extract)
app.command()(evaluate.score)
app.command()(evaluate.inspect)
app.command()(build.train)
app.command()(build.setup)
app.command()(build.clean)
app.add_typer(build.gold_app, name="gold")
app.add_typer(build.reference_app, name="reference")
app.add_typer(build.index_app, name="index")
app.add_typer(build.tokenizer_app, name="tokenizer")
app.add_typer(build.languages_app, name="languages")
app.command()(extract.methods)
app.command()(extract.candidates)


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


class _Printer(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._recent_notes: deque[str] = deque(maxlen=_NOTES_TO_REMEMBER)

    def emit(self, record: logging.LogRecord) -> None:
        text = printable(record.getMessage())
        if record.levelno <= logging.INFO:
            print(text, flush=True)
        elif record.levelno >= logging.ERROR:
            print(f"Error: {text}", file=sys.stderr)
        elif not hasattr(record, IN_REPORT) and text not in self._recent_notes:
            self._recent_notes.append(text)
            print(f"Note: {text}", file=sys.stderr)


@contextmanager
def _printing_the_log() -> Iterator[None]:
    printer, level = _Printer(), LOG.level
    LOG.addHandler(printer)
    LOG.setLevel(logging.INFO)
    try:
        yield
    finally:
        LOG.removeHandler(printer)
        LOG.setLevel(level)


@_printing_the_log()
def run(arguments: list[str] | None = None) -> None:
    # The work is spread over processes, and its matrices are too small for threads to pay.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A large set is millions of small objects, which Python would search for cycles too often.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    SHOW_PROGRESS.set(True)
    _accept_any_text()
    try:
        try:
            app(arguments, prog_name="workbench")
        finally:
            sys.stdout.flush()  # here, where a failure can still be told plainly
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except WorkbenchError as error:
        _fail(str(error))
    except MemoryError:
        _fail(
            "The memory ran out. Try fewer --jobs, or fewer documents: evaluate scores those of "
            "--limit and trains on those of --train-limit, and train takes --limit."
        )
    except OSError as error:
        if not error.filename:
            _drop_output()
        where = error.filename or "Cannot write"
        _fail(f"{where}: {error.strerror or error}. Check the path, its rights and the free space.")


def _accept_any_text() -> None:
    """Files and pipes get UTF-8 in any locale. A terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _drop_output() -> None:
    """Else Python tries once more to write it as it exits, and complains."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> NoReturn:
    LOG.error("%s", message)
    sys.exit(2)
