"""A report in the terminal. It reads the same without colour, and fits 80 columns.

No text is read as rich's markup.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, cycle, product
from math import ceil
from textwrap import wrap

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workbench.evaluation.diagnostics import Inspection
from workbench.evaluation.metrics import WHOLE_LIST
from workbench.render import blocks
from workbench.render.blocks import Cell, Grid
from workbench.render.exports import Exportable
from workbench.render.grids import document_title
from workbench.render.safety import one_line, printable, shorten
from workbench.runtime.workers import chunks

_NARROWEST_PAGE, _WIDEST_PAGE = 48, 100
_LABEL_SHARE = 0.55  # of the page. A longer label is folded
_COLOURS = ("cyan", "yellow", "magenta", "blue", "red", "green")
_EIGHTHS = " ▏▎▍▌▋▊▉"
_FIGURE_WIDTH = 7
_BARS_A_ROW = 2
_STYLES = {"hit": "bold green", "repeat": "yellow", "wrong": ""}
_MARKS = {"hit": "+ ", "repeat": "= ", "wrong": "  "}


def write(report: Exportable, width: int = 80, colour: bool = False, **shown: bool) -> str:
    text = io.StringIO()
    console = Console(file=text, width=width, force_terminal=colour, force_jupyter=False)
    print_report(report, console, **shown)
    return text.getvalue()


def print_report(report: Exportable, console: Console | None = None, **shown: bool) -> None:
    """Print it, by default on standard output. `shown` are `details` and `errors`."""
    console = console or Console(highlight=False)
    outline = report.blocks("terminal", **shown)
    _print(_lines(outline, _width(console), console.options.ascii_only), console)


def print_inspection(inspection: Inspection) -> None:
    """Print one document's hits and wrong phrases, and each miss with its cause."""
    console = Console(highlight=False)
    _print(_inspection(inspection, _width(console)), console)


def _width(console: Console) -> int:
    return max(min(console.width, _WIDEST_PAGE), _NARROWEST_PAGE)


def _print(lines: Iterable[Text], console: Console) -> None:
    for line in lines:
        line.rstrip()
        console.print(line, soft_wrap=True)


def _lines(outline: Iterable[blocks.Block], width: int, ascii_only: bool) -> list[Text]:
    """An empty line follows each block, unless its legend does."""
    lines: list[Text] = []
    aligned: Sequence[str] = ()
    for block in outline:
        match block:
            case blocks.Heading(title, aligned):
                lines.append(_heading(title))
            case blocks.Paragraph(text, "signature"):  # on one line, to be copied
                lines[-1:] = Text(one_line(f"Signature: {text}"), "dim"), Text()
            case blocks.Paragraph(text, "legend"):
                lines[-1:] = *_paragraph(one_line(text), width, "dim"), Text()
            case blocks.Paragraph(text, role):
                lines += *_paragraph(one_line(text), width, "bold" * (role == "answer")), Text()
            case blocks.Notes(texts, title) if texts:
                lines.append(Text(title, "bold") if title else _heading("Notes"))
                lines += *_bullets(texts, width), Text()
            case Grid(title, labels):
                lines += _grid(block, _room([*aligned, title, *labels], width), width)
            case blocks.Bars(grids):
                lines += _bars(grids, _room(aligned, width), width, ascii_only)
            case blocks.PhraseLists(title, headers, rows, remark):
                lines += _paragraph(one_line(title), width, "underline")
                lines += side_by_side(headers, map(_marked, rows), width)
                lines += *_paragraph(one_line(remark), width, "dim"), Text()
    return lines[:-1]


def _inspection(inspection: Inspection, width: int) -> Iterator[Text]:
    """A phrase comes last, so that no script's width or direction upsets a column."""
    document = inspection.document
    among = "in all" if inspection.k == WHOLE_LIST else f"in the top {inspection.k}"
    yield _heading(document_title(document.id, document.title))
    yield from _paragraph(shorten(document.text), width, "dim")
    for label, review in inspection.reviews.items():
        yield Text()
        yield _heading(f"{label}: {review.hits} of {inspection.gold} gold phrases {among}")
        for rank, (phrase, status) in enumerate(review.phrases, 1):
            yield Text(f"{rank:>4}  {status:<6}  {one_line(phrase)}", _STYLES[status])
        if not review.phrases:
            yield Text("      (no keyphrases)")
        if review.misses:
            yield Text("  Missed", "bold")
        room = max((len(cause) for _, cause in review.misses), default=0)
        for phrase, cause in review.misses:
            yield Text(f"      {cause:<{room}}  {one_line(phrase)}")
    if inspection.notices:
        yield from (Text(), *_bullets(inspection.notices, width))


def _marked(phrases: Iterable[tuple[str, str]]) -> list[Text]:
    return [Text(_MARKS[status] + one_line(text), _STYLES[status]) for text, status in phrases]


def _heading(title: str) -> Text:
    return Text(one_line(title), "bold underline")


def _bullets(texts: Iterable[str], width: int) -> list[Text]:
    return [line for text in texts for line in _paragraph(text, width, bullet="- ")]


def _paragraph(text: str, width: int, style: str = "", bullet: str = "") -> Iterator[Text]:
    """An indented line is a command, and stays whole to be copied."""
    indent = " " * len(bullet)
    for number, line in enumerate(printable(text).splitlines()):
        first = indent if number else bullet
        parts = wrap(
            line, width, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )
        yield from (Text(part, style) for part in ([first + line] if line[:1] == " " else parts))


def _room(labels: Iterable[str], width: int) -> int:
    """The width of the column of labels."""
    return min(max(map(cell_len, labels), default=0), int(_LABEL_SHARE * width))


def _grid(grid: Grid, room: int, width: int) -> Iterator[Text]:
    """Columns that don't fit go into a further table."""

    def marked(cell: Cell) -> Text:
        mark = cell.verdict or (blocks.HIGHEST if cell.highest and grid.stars else " ")
        return Text(f" {one_line(cell.text)}{mark}", "bold green" if cell.highest else "")

    def column(name: str, least: int) -> list[Text]:
        texts = [Text(f" {one_line(grid.head(name))} "), *map(marked, grid.columns[name])]
        size = max(least, *(text.cell_len for text in texts))
        for text in texts:  # rich's own alignment drops the place of the mark
            (text.pad_right if name in grid.of_words else text.pad_left)(size - text.cell_len)
        return texts

    for spare in grid.spare:
        if room + _size(column(name, 0) for name in grid.columns) > width:
            grid = grid._replace(columns={n: c for n, c in grid.columns.items() if n != spare})
    parts: list[tuple[str, list[list[Text]]]] = []  # each with its line of the groups' titles
    for title, names in grid.groups:
        columns = [column(name, ceil((cell_len(title) + 2) / len(names))) for name in names]
        for group in [columns] if room + _size(columns) <= width else chunks(columns, 1):
            fits = parts and room + _size([*parts[-1][1], *group]) <= width
            titles, earlier = parts.pop() if fits else ("", [])
            parts.append((titles + one_line(title).center(_size(group)), [*earlier, *group]))
    for titles, columns in parts:
        yield from [Text(" " * room + titles, "bold")] if grid.heads else ()
        yield from _table(grid, columns, room)


def _size(columns: Iterable[list[Text]]) -> int:
    return sum(column[0].cell_len for column in columns)


def _bars(grids: Sequence[Grid], room: int, width: int, ascii_only: bool) -> Iterator[Text]:
    """Each metric has one scale, from 0, for all the tables."""
    names = list(grids[0].columns)
    tops = {n: max(cell.bar[0] for grid in grids for cell in grid.columns[n]) or 1 for n in names}
    colours = dict(zip(dict.fromkeys(chain(*(grid.labels for grid in grids))), cycle(_COLOURS)))
    longest = max((width - room) // min(len(names), _BARS_A_ROW) - _FIGURE_WIDTH - 1, 1)

    def column(grid: Grid, name: str) -> Iterator[Text]:
        yield Text(f"  {name}".rjust(_FIGURE_WIDTH))
        for label, cell in zip(grid.labels, grid.columns[name], strict=True):
            length = cell.bar[0] / tops[name] * longest
            whole, eighths = divmod(round(length * 8), 8)
            bar = "#" * round(length) if ascii_only else ("█" * whole + _EIGHTHS[eighths]).rstrip()
            number = f"{cell.text:>{_FIGURE_WIDTH}} "
            yield Text.assemble(number, (bar.ljust(longest), colours[label]))

    for part, grid in product(chunks(names, _BARS_A_ROW), grids):
        yield from _table(grid, [list(column(grid, name)) for name in part], room)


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


def _table(grid: Grid, columns: Sequence[list[Text]], room: int) -> Iterator[Text]:
    """The grid's labels beside these columns, which begin with their headers, and an empty line."""
    widths = [max(text.cell_len for text in column) for column in columns]
    table = Table(box=None, padding=0, header_style="bold")
    table.add_column(Text(one_line(grid.title)), width=room, overflow="fold")
    for column, size in zip(columns, widths, strict=True):
        table.add_column(column[0], width=size, no_wrap=True)
    for row, label in enumerate(grid.labels, 1):
        table.add_row(Text(one_line(label)), *(column[row] for column in columns))
    yield from (*_rendered(table, room + sum(widths)), Text())


def _rendered(table: Table, width: int) -> Iterator[Text]:
    for line in Console(file=io.StringIO(), width=width).render_lines(table, pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in line))
