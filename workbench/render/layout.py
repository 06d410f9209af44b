"""Tables and paragraphs as lines for a terminal. Nothing here is read as markup."""

from collections.abc import Iterable, Iterator
from textwrap import wrap

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from workbench.render.grids import HIGHEST, Cell, Grid
from workbench.render.safety import one_line, printable

WIDEST_LABEL = 24
_WIDEST_PAGE = 100


def page_width(console: Console) -> int:
    return max(min(console.width, _WIDEST_PAGE), 2 * WIDEST_LABEL)


def print_lines(lines: Iterable[Text], console: Console) -> None:
    for line in lines:
        line.rstrip()
        console.print(line, soft_wrap=True)


def heading(title: str) -> Text:
    return Text(one_line(title), "bold underline")


def paragraph(text: str, width: int, style: str = "", bullet: str = "") -> Iterator[Text]:
    """An indented line is a command, and stays whole to be copied."""
    indent = " " * len(bullet)
    for number, line in enumerate(printable(text).splitlines()):
        first = indent if number else bullet
        parts = wrap(
            line, width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )
        yield from (Text(part, style) for part in ([first + line] if line[:1] == " " else parts))


def label_width(labels: Iterable[str]) -> int:
    return max((size for size in map(cell_len, labels) if size <= WIDEST_LABEL), default=0)


def labelled(label: str, room: int, rest: Text, style: str = "") -> Iterator[Text]:
    """A label that is too long gets a line of its own."""
    label = one_line(label)
    if cell_len(label) > room:
        yield Text(label, style)
        label = ""
    yield Text.assemble(label + " " * (room - cell_len(label)), rest, style=style)


def grid_lines(grid: Grid, room: int, width: int, stars: bool = False) -> Iterator[Text]:
    """In as many parts as it takes, each followed by an empty line."""
    columns = [_column(name, cells, stars) for name, cells in grid.columns.items()]
    for part in _parts(columns, width - room):
        for row, label in enumerate([grid.title, *grid.labels]):
            cells = Text.assemble(*(column[row] for column in part))
            yield from labelled(label, room, cells, "" if row else "bold")
        yield Text()


def _column(name: str, cells: list[Cell], stars: bool) -> list[Text]:
    """The header and the cells, each with a space before it and a place for its mark after it."""
    texts = [one_line(name), *(cell.text for cell in cells)]
    size = max(map(cell_len, texts)) + 1
    padded = [" " * (size - cell_len(text)) + text for text in texts]
    return [Text(f"{padded[0]} ")] + [
        Text(
            text + (cell.verdict or (HIGHEST if cell.highest and stars else " ")),
            "bold green" if cell.highest else "",
        )
        for text, cell in zip(padded[1:], cells, strict=True)
    ]


def _parts(columns: list[list[Text]], room: int) -> Iterator[list[list[Text]]]:
    part: list[list[Text]] = []
    for column in columns:
        if part and sum(each[0].cell_len for each in (*part, column)) > room:
            yield part
            part = []
        part.append(column)
    yield part
