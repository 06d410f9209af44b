"""A report as LaTeX for a paper: its tables that have a caption. They need only booktabs."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, starmap

from workbench.render.blocks import Caption, Cell, Grid, Notes, Paragraph
from workbench.render.exports import Exportable
from workbench.render.grids import LEARNED
from workbench.render.safety import one_line
from workbench.runtime.workers import chunks

# In characters of a table's type: the width of the article class's text, and of its labels.
_PAGE, _LABELS = {r"\small": 72, r"\footnotesize": 79}, 26
_LINES_A_PAGE = 44
_BEYOND_LATIN = re.compile("[\u0250-\u1dff\u1f00-\u1fff\u2e80-\U0010ffff]")
_FONTS = (
    r"Some letters are not Latin: compile with XeLaTeX or LuaLaTeX, and choose a font that has "
    r"them, as in \usepackage{fontspec}\setmainfont{DejaVu Serif}"
)
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the \\ before it.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def write(report: Exportable) -> str:
    """The tables, under comments: what they need, other notes, and the signature."""
    lines: list[str] = []
    comments = []
    for block in report.blocks("paper"):
        if isinstance(block, Grid) and block.caption:
            lines += _floats(block, block.caption)
        elif isinstance(block, Notes) and block.title and block.texts:
            comments += [f"{block.title}:", *"\n".join(block.texts).splitlines()]
        elif isinstance(block, Notes):
            comments += (text for text in block.texts if rf"{_escape(text)}\par" not in lines)
        elif isinstance(block, Paragraph) and block.role == "signature":
            comments.append(block.text)
    fonts = [_FONTS] if any(map(_BEYOND_LATIN.search, lines)) else []
    comments = [r"Needs \usepackage{booktabs}", *fonts, *comments]
    return "\n".join([*(f"% {one_line(text)}" for text in comments), *lines]) + "\n"


def _floats(grid: Grid, caption: Caption) -> Iterator[str]:
    """The lines of one floating table, or of several if it would overrun a page."""
    labels = ["-".join(re.findall("[a-z0-9]+", label.lower())) for label in caption.labels]
    size = r"\footnotesize" if grid.heads else r"\small"
    room = _PAGE[size] - min(max(map(len, [grid.title, *grid.labels])), _LABELS)
    is_inline = sum(_width(grid, name, True) for name in grid.columns) <= room
    # Where intervals go under the figures, this column goes under short names, in every part.
    under: list[Cell] = []
    has_intervals = any(cell.interval for _, cells in grid.rows for cell in cells)
    if has_intervals and not is_inline and max(map(len, grid.labels)) <= _LABELS:
        under = grid.columns.pop(LEARNED, [])
    parts = list(_parts(grid, room, is_inline))
    height = 3 + sum(max(-(-len(name) // _LABELS), 1 if is_inline else 2) for name in grid.labels)
    pages = list(chunks(parts, max(_LINES_A_PAGE // height, 1)))
    for number, page in enumerate(pages, 1):
        yield from ("", r"\begin{table}", rf"\centering{size}\setlength{{\tabcolsep}}{{4pt}}")
        if number == 1:
            references = "".join(rf"\label{{tab:{label}}}" for label in labels)
            yield rf"\caption{{{_escape(caption.text)}}}{references}"
        else:
            yield rf"\caption{{Table~\ref{{tab:{labels[0]}}}, continued.}}"
        for part in page:
            yield r"\par\medskip"
            yield from _tabular(part, is_inline, caption.header_rows, under)
        if caption.notes and number == len(pages):
            yield r"\par\medskip\begin{minipage}{\linewidth}\footnotesize\raggedright"
            notes = [f"Under a name: what it {LEARNED.lower()}."] if under else []
            yield from (rf"{_escape(text)}\par" for text in (*notes, *caption.notes))
            yield r"\end{minipage}"
        yield r"\end{table}"


def _width(grid: Grid, name: str, is_inline: bool) -> float:
    """Intervals are in smaller type, beside their figures or under them."""
    pairs = ((len(cell.text), 0.9 * len("-".join(cell.interval))) for cell in grid.columns[name])
    widths = (
        figure + ends + 2 * bool(ends) if is_inline else max(figure, ends) for figure, ends in pairs
    )
    return max(len(grid.head(name)), *widths) + 2


def _parts(grid: Grid, room: int, is_inline: bool) -> Iterator[Grid]:
    """Groups of columns that don't fit go under the others, in parts of about one size."""
    groups = grid.groups

    def width(title: str, names: list[str]) -> float:
        return max(sum(_width(grid, name, is_inline) for name in names), len(title) + 2)

    if any(width(*group) > room for group in groups):
        groups = [(title, [name]) for title, names in groups for name in names]
    for count in range(1, len(groups) + 1):
        parts = list(chunks(groups, -(-len(groups) // count)))
        if all(sum(starmap(width, part)) <= room for part in parts):
            break
    for part in parts:
        columns = {name: grid.columns[name] for _, names in part for name in names}
        yield grid._replace(columns=columns)


def _tabular(grid: Grid, is_inline: bool, header_rows: int, under: list[Cell]) -> Iterator[str]:
    is_long = max(map(len, grid.labels)) > _LABELS
    first = f"p{{{_LABELS / 2}em}}" if is_long else "l"
    yield rf"\begin{{tabular}}{{{first}{('r' if grid.heads else 'c') * len(grid.columns)}}}"
    yield r"\toprule"
    if grid.heads:
        ends = accumulate((len(names) for _, names in grid.groups), initial=1)
        titles = (rf"\multicolumn{{{len(n)}}}{{c}}{{{_escape(title)}}}" for title, n in grid.groups)
        yield _row(["", *titles])
        yield "".join(rf"\cmidrule(lr){{{start + 1}-{end}}}" for start, end in pairwise(ends))
    yield _row(list(map(_escape, [grid.title, *map(grid.head, grid.columns)])))
    for number, (label, cells) in enumerate(grid.rows):
        if number == header_rows:
            yield r"\midrule"
        name = _escape(label)
        if is_long:
            name = r"\raggedright " + re.sub("[:/+=]", r"\g<0>\\allowbreak{}", name)
        learned = rf"{{\scriptsize {under[number].text}}}" if under else ""
        if is_inline or not any(cell.interval for cell in cells):
            yield _row([name, *map(_inline, cells)])
        elif is_long:  # a second row would start under the label's last line, far from its figures
            yield _row([name, *map(_stacked, cells)]) + "[1pt]"
        else:
            yield _row([name, *map(_figure, cells)]) + "[-2pt]"
            yield _row([learned, *(_interval(cell) for cell in cells)]) + "[1pt]"
    yield from (r"\bottomrule", r"\end{tabular}")


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _figure(cell: Cell) -> str:
    text = rf"\textbf{{{cell.text}}}" if cell.highest else _escape(cell.text)
    return text + (rf"\rlap{{$^{{{cell.verdict}}}$}}" if cell.verdict else "")


def _inline(cell: Cell) -> str:
    return rf"{_figure(cell)} \quad{_interval(cell)}" if cell.interval else _figure(cell)


def _stacked(cell: Cell) -> str:
    lines = rf"{_figure(cell)}\\[-2pt]{_interval(cell)}"
    return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{lines}\end{{tabular}}"


def _interval(cell: Cell) -> str:
    return rf"{{\scriptsize {'--'.join(cell.interval)}}}" if cell.interval else ""


def _escape(text: str) -> str:
    """Two hyphens stay two, as in a flag."""
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_ESCAPES))
