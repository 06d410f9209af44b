"""Tables, bars and paragraphs as lines for a terminal. Nothing here is read as markup."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, product
from textwrap import wrap

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workbench.evaluation.results import Result
from workbench.evaluation.scores import Overall
from workbench.render.grids import HIGHEST, Cell, Grid, figure
from workbench.render.safety import one_line, printable
from workbench.runtime.workers import chunks

Rows = Sequence[Result] | Sequence[Overall]

_PAGE_WIDTHS = (48, 100)
_LABEL_SHARE = 0.55  # of the page. A longer label is folded
_COLOURS = ("cyan", "yellow", "magenta", "blue", "red", "green")
_EIGHTHS = " ▏▎▍▌▋▊▉"
_FIGURE_WIDTH = 7
_BARS_A_ROW = 2


def page_width(console: Console) -> int:
    narrowest, widest = _PAGE_WIDTHS
    return max(min(console.width, widest), narrowest)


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


def label_width(labels: Iterable[str], width: int) -> int:
    return min(max(map(cell_len, labels), default=0), int(_LABEL_SHARE * width))


def grid_lines(grid: Grid, room: int, width: int, stars: bool = False) -> Iterator[Text]:
    """`room` is the width of the labels. Columns that don't fit go into a further table."""
    part: list[list[Text]] = []
    for name, cells in grid.columns.items():
        column = [Text(f" {one_line(name)} "), *(_cell(cell, stars) for cell in cells)]
        if part and room + sum(max(map(len, each)) for each in (*part, column)) > width:
            yield from _table([grid.title, *grid.labels], part, room)
            part = []
        part.append(column)
    yield from _table([grid.title, *grid.labels], part, room)


def bar_lines(
    blocks: Sequence[tuple[str, Rows]], names: Sequence[str], room: int, width: int, plain: bool
) -> Iterator[Text]:
    """Each metric has a scale of its own, from 0, for all blocks. `plain` ones are ASCII."""
    every = [row for _, rows in blocks for row in rows]
    tops = {name: max(row.metrics[name] or 0 for row in every) or 1 for name in names}
    colours = dict(zip(dict.fromkeys(row.method for row in every), cycle(_COLOURS)))
    longest = max((width - room) // min(len(names), _BARS_A_ROW) - _FIGURE_WIDTH - 1, 1)

    def cell(row: Result | Overall, name: str) -> Text:
        bar = _bar((row.metrics[name] or 0) / tops[name] * longest, plain).ljust(longest)
        number = f"{figure(name, row.metrics[name]):>{_FIGURE_WIDTH}} "
        return Text.assemble(number, (bar, colours[row.method]))

    for part, (title, rows) in product(chunks(names, _BARS_A_ROW), blocks):
        columns = [
            [Text(f"  {name}".rjust(_FIGURE_WIDTH)), *(cell(row, name) for row in rows)]
            for name in part
        ]
        yield from _table([title, *(row.method for row in rows)], columns, room, flush_right=False)


def side_by_side(
    headers: Sequence[str], rows: Iterable[Sequence[Text]], width: int, numbered: bool = False
) -> Iterator[Text]:
    """Columns of equal width, in which long texts are folded."""
    table = Table(box=None, padding=(0, 1, 0, 0), header_style="bold", expand=True)
    if numbered:
        table.add_column(width=4, justify="right")
    indent = "" if numbered else "  "  # past the mark of a hit
    for header in headers:
        table.add_column(Text(f"{indent}{one_line(header)}"), ratio=1, overflow="fold")
    for number, row in enumerate(rows, 1):
        table.add_row(*([f"{number} "] if numbered else []), *row)
    return _rendered(table, width)


def _cell(cell: Cell, stars: bool) -> Text:
    """With a space before it, and a place for its mark after it."""
    mark = cell.verdict or (HIGHEST if cell.highest and stars else " ")
    return Text(f" {one_line(cell.text)}{mark}", "bold green" if cell.highest else "")


def _table(
    labels: Sequence[str], columns: Sequence[list[Text]], room: int, flush_right: bool = True
) -> Iterator[Text]:
    """The first row is the header. An empty line follows."""
    widths = [max(text.cell_len for text in column) for column in columns]
    for column, size in zip(columns, widths, strict=True):
        for text in column if flush_right else ():
            text.pad_left(size - text.cell_len)  # rich's own alignment drops the place of the mark
    table = Table(box=None, padding=0, header_style="bold")
    table.add_column(Text(one_line(labels[0])), width=room, overflow="fold")
    for column, size in zip(columns, widths, strict=True):
        table.add_column(column[0], width=size, no_wrap=True)
    for row, label in enumerate(labels[1:], 1):
        table.add_row(Text(one_line(label)), *(column[row] for column in columns))
    yield from _rendered(table, room + sum(widths))
    yield Text()


def _rendered(table: Table, width: int) -> Iterator[Text]:
    for line in Console(file=io.StringIO(), width=width).render_lines(table, pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in line))


def _bar(length: float, plain: bool) -> str:
    if plain:
        return "#" * round(length)
    whole, eighths = divmod(round(length * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
