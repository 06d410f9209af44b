"""The forms in which an evaluation is written to standard output."""

import sys
from collections.abc import Callable

from rich.console import Console

from workbench.errors import notice, unknown
from workbench.evaluation.overview import Evaluation
from workbench.render.latex import latex
from workbench.render.markdown import markdown
from workbench.render.page import page
from workbench.render.records import as_csv, as_json
from workbench.render.terminal import print_evaluation

TABLE = "table"
EXPORTS: dict[str, Callable[[Evaluation], str]] = {
    "json": as_json,
    "csv": as_csv,
    "markdown": markdown,
    "latex": latex,
    "html": page,
}


def check_format(name: str) -> None:
    if name not in (choices := (TABLE, *EXPORTS)):
        raise unknown("format", name, choices)


def export(evaluation: Evaluation, name: str) -> str:
    if name not in EXPORTS:
        raise unknown("format", name, EXPORTS)
    return EXPORTS[name](evaluation)


def write(evaluation: Evaluation, name: str, details: bool = False) -> None:
    if name == TABLE:
        print_evaluation(evaluation, Console(highlight=False), details)
        return
    sys.stdout.flush()
    sys.stdout.buffer.write(export(evaluation, name).encode())
    # Nobody reads the notices inside a file that goes to a program.
    for text in evaluation.notices:
        notice(text)
