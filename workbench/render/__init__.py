"""Results for the terminal and for files. No arithmetic.

A report is a list of blocks (`blocks.py`): `outline.py` lists those of scores, and `judged.py`
those of a verdict. A format is one function that writes a report, and a line in `FORMATS`.
"""

from importlib import import_module
from typing import Any, NamedTuple

TERMINAL = "table"


class ReportFormat(NamedTuple):
    writer: str  # as MODULE.FUNCTION in this package. It is imported late, so that --help is quick
    suffix: str  # of a file, if the judging page offers one
    additions: tuple[str, ...] = ()  # the switches that add to a report, and that it can hold

    def write(self, report: object, **options: Any) -> str:
        module, function = self.writer.split(".")
        return str(getattr(import_module(f"{__name__}.{module}"), function)(report, **options))


FORMATS = {
    TERMINAL: ReportFormat("terminal.write", "", ("errors",)),
    "json": ReportFormat("exports.write_json", "json", ("errors", "per_document")),
    "csv": ReportFormat("exports.write_csv", "csv", ("per_document",)),
    "markdown": ReportFormat("markdown.write", "md", ("errors",)),
    "latex": ReportFormat("latex.write", "tex"),
    "html": ReportFormat("html.write", "html", ("errors",)),
}
