"""The forms in which an evaluation is written to standard output."""

import json
from collections.abc import Callable

from rich.console import Console

from workbench.errors import notice, unknown
from workbench.evaluation.results import Evaluation
from workbench.report.terminal import print_evaluation


def _table(evaluation: Evaluation) -> None:
    print_evaluation(evaluation, Console(highlight=False))


def _json(evaluation: Evaluation) -> None:
    print(json.dumps(evaluation.to_json(), indent=2, allow_nan=False))
    # Nobody reads the notices inside a file that goes to a program.
    for text in evaluation.notices:
        notice(text)


FORMATS: dict[str, Callable[[Evaluation], None]] = {"table": _table, "json": _json}


def writer(name: str) -> Callable[[Evaluation], None]:
    if name not in FORMATS:
        raise unknown("format", name, FORMATS)
    return FORMATS[name]
