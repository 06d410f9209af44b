"""What any report consists of: blocks, which a format lays out."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, Literal, NamedTuple, TypeAlias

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
    labels: Sequence[str] = ()  # if given, a terminal lines up the tables below to fit all of these
    anchor: str = ""  # for a page's links. One that has it is a part of the heading before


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
    link: str = ""  # an anchor in a page


class Caption(NamedTuple):
    text: str
    labels: Sequence[str]  # for cross-references
    notes: Sequence[str] = ()
    header_rows: int = 0  # rows that belong to the table's header


class Grid(NamedTuple):
    """A table. `title` heads the column of `labels`."""

    title: str
    labels: list[str]
    columns: dict[str, list[Cell]]
    stars: bool = False  # whether a terminal marks the highest figures with HIGHEST
    caption: Caption | None = None
    # If the header has two rows: by a column's name, its group's title and its own.
    heads: Mapping[str, tuple[str, str]] = {}
    links: Sequence[str] = ()  # of the labels
    of_words: Sequence[str] = ()  # the columns that are no figures, and stand at the left
    spare: Sequence[str] = ()  # columns that a terminal drops in turn, to need no second table

    @property
    def groups(self) -> list[tuple[str, list[str]]]:
        """Each title with its columns. A column in no group stands alone, under no title."""
        groups: list[tuple[str, list[str]]] = []
        for name in self.columns:
            title = self.heads[name][0] if name in self.heads else ""
            if not (title and groups and groups[-1][0] == title):
                groups.append((title, []))
            groups[-1][1].append(name)
        return groups

    def head(self, name: str) -> str:
        return self.heads[name][1] if name in self.heads else name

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
    learned: Mapping[str, str] = {}  # by label, what it learned from
    top: float | None = None  # where the scale ends, if that is fixed


class PhraseLists(NamedTuple):
    """Methods' phrases for one document, side by side."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str]]]  # for each rank and method: a phrase and its status
    remark: str
    opening: str  # of its text
    link: str


class Embedded(NamedTuple):
    """A part that only a web page can show: its template, and the values to fill that with."""

    template: str
    content: Any


Block: TypeAlias = Heading | Paragraph | Notes | Grid | Bars | PhraseLists | Embedded


def colours(methods: Sequence[str]) -> dict[str, str]:
    """Each method's colour, the same in every chart."""
    return dict(zip(methods, cycle(_COLOURS)))
