"""What any report consists of: blocks, which a format lays out, and records, for programs."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import cycle
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from workbench.errors import extra, import_optional
from workbench.render import FORMATS, TERMINAL
from workbench.render.safety import csv_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

# Where a report is read. A "document" is text and tables to put under the user's own headings, a
# "page" is a web page of its own, and a "paper" takes only the tables that have a caption.
Medium: TypeAlias = Literal["terminal", "document", "page", "notebook", "paper"]

HIGHEST, BETTER, WORSE = "*", "+", "-"
# Okabe and Ito's colours, which readers with colour blindness can tell apart, and four more.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777"),
    *("#332288", "#882255", "#999933", "#88ccbb"),
)


class Heading(NamedTuple):
    title: str
    legend: str = ""
    labels: Sequence[str] = ()  # if given, a terminal lines up the tables below to fit all of these


class Paragraph(NamedTuple):
    text: str
    role: Literal["answer", "verdict", "legend", "signature"]  # a verdict is on one table


class Notes(NamedTuple):
    texts: Sequence[str]
    title: str = ""  # a report's notices have none


class Cell(NamedTuple):
    text: str
    highest: bool = False
    verdict: str = ""  # BETTER or WORSE than the baseline, if significantly so
    interval: tuple[str, ...] = ()  # its two ends, if it has one
    bar: tuple[float, float, float] = (0, 0, 0)  # the value and those ends as numbers


class Caption(NamedTuple):
    text: str
    label: Sequence[str]  # the words of its cross-reference
    notes: Sequence[str] = ()
    header_rows: int = 0  # rows that belong to the table's header


class Grid(NamedTuple):
    """A table. `title` heads the column of `labels`."""

    title: str
    labels: list[str]
    columns: dict[str, list[Cell]]
    stars: bool = False  # whether a terminal marks the highest figures with HIGHEST
    caption: Caption | None = None

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        return [
            (label, [cells[row] for cells in self.columns.values()])
            for row, label in enumerate(self.labels)
        ]


class Bars(NamedTuple):
    """A bar chart of each table. The tables have the same metrics as columns."""

    grids: Sequence[Grid]
    units: Mapping[str, str]  # each metric's name with its unit
    colours: Mapping[str, str] = {}  # by label
    top: float | None = None  # where the scale ends, if that is fixed


class PhraseLists(NamedTuple):
    """Methods' phrases for one document, side by side."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str]]]  # for each rank and method: a phrase and its status
    remark: str


class Embedded(NamedTuple):
    """A part that only a web page can show: its template, and the values to fill that with."""

    template: str
    content: Any


Block: TypeAlias = Heading | Paragraph | Notes | Grid | Bars | PhraseLists | Embedded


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


def colours(methods: Sequence[str]) -> dict[str, str]:
    """Each method's colour, the same in every chart."""
    return dict(zip(methods, cycle(_COLOURS)))


def write_json(report: Exportable, **additions: bool) -> str:
    return json.dumps(report.to_json(**additions), indent=2, allow_nan=False) + "\n"


def write_csv(report: Exportable, per_document: bool = False) -> str:
    return report.to_csv(per_document)


def json_values(record: dict[str, Any]) -> dict[str, Any]:
    """The record with dicts in place of dataclasses, and lists in place of tuples."""
    return dict(json.loads(json.dumps(record, default=asdict)))
