"""The forms in which a report can be had: laid out by a writer, or as records for programs."""

import json
from abc import ABC, abstractmethod
from dataclasses import asdict
from os import PathLike
from typing import TYPE_CHECKING, Any

from workbench.errors import extra, import_optional
from workbench.render import FORMATS, TERMINAL
from workbench.render.blocks import Bars, Block, Medium
from workbench.render.safety import csv_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Exportable(ABC):
    """The forms in which a report can be had, be it of scores or of judgments."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def blocks(self, medium: Medium, details: bool = False, errors: bool = False) -> list[Block]:
        """The report's outline, for a writer to lay out."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...

    @abstractmethod
    def _rows(self, per_document: bool) -> list[dict[str, Any]]: ...

    @abstractmethod
    def _chart(self) -> Bars: ...

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """The main metrics with their intervals. A `path` ends in .svg, .pdf or .png."""
        from workbench.render.plot import plot

        return plot(self._chart(), path, self.to_json()["signature"])

    def to_frame(self) -> "DataFrame":
        """A row for each result: the table of `to_csv`."""
        return self._frame(self._rows(per_document=False))

    def per_document(self) -> "DataFrame":
        """A row for each document and method."""
        return self._frame(self._rows(per_document=True))

    def to_csv(self, per_document: bool = False) -> str:
        """A row for each result, or for each document and method."""
        rows = self._rows(per_document)
        return csv_lines([*rows[:1], *(row.values() for row in rows)])

    def to_text(
        self, details: bool = False, width: int = 80, colour: bool = False, errors: bool = False
    ) -> str:
        """The terminal's report. With `details`, every set has its own tables."""
        write = FORMATS[TERMINAL].write
        return write(self, details=details, width=width, colour=colour, errors=errors)

    def to_markdown(self, errors: bool = False) -> str:
        return FORMATS["markdown"].write(self, errors=errors)

    def to_latex(self) -> str:
        """Tables for a paper. They need booktabs."""
        return FORMATS["latex"].write(self)

    def to_html(self) -> str:
        """One self-contained page, with charts."""
        return FORMATS["html"].write(self)

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        return FORMATS["html"].write(self, medium="notebook")

    def _frame(self, rows: list[dict[str, Any]]) -> "DataFrame":
        pandas = import_optional("pandas", "A DataFrame needs pandas.", extra("pandas"))
        return pandas.DataFrame(rows)


def write_json(report: Exportable, **additions: bool) -> str:
    return json.dumps(report.to_json(**additions), indent=2, allow_nan=False) + "\n"


def write_csv(report: Exportable, per_document: bool = False) -> str:
    return report.to_csv(per_document)


def json_values(record: dict[str, Any]) -> dict[str, Any]:
    """The record with dicts in place of dataclasses, and lists in place of tuples."""
    return dict(json.loads(json.dumps(record, default=asdict)))
