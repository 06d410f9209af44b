"""A report as LaTeX tables, for the booktabs package."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.evaluation.scores import Scores, Section
from workbench.render import grids, legends
from workbench.render.grids import Cell, Grid
from workbench.render.safety import one_line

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


def latex(report: Scores) -> str:
    comments = [r"Needs \usepackage{booktabs}", report.signature, *report.notices]
    lines = [f"% {one_line(text)}" for text in comments]
    legend = legends.scores(report)
    sections = [_with_costs(report, section) for section in report.sections]
    if grids.has_overall(report):
        lines += _table([grids.metric_grid(report, report.experiment.headline)], legend)
        caption = f"{grids.overall_title(report)}. {legends.overall(report)}"
        lines += _table([grids.overall_grid(report)], caption)
    for part in _pages(sections):
        lines += _table(part, " ".join([legend, *legends.costs(report)]))
    if paper := report.experiment.published:
        lines += _table([grids.published_grid(report, paper)], legends.published(paper))
    return "\n".join(lines) + "\n"


def _with_costs(report: Scores, section: Section) -> Grid:
    """All sections get the same columns, since they stand in one table."""
    grid, costs = grids.score_grid(report, section), grids.cost_columns(section.results)
    empty = [Cell(grids.NONE)] * len(grid.labels)
    columns = {name: costs.get(name, empty) for name in grids.cost_columns(report.results)}
    return replace(grid, columns=grid.columns | columns)


def _pages(sections: list[Grid], rows_a_page: int = 36) -> Iterator[list[Grid]]:
    """A float cannot break across pages."""
    count = max(rows_a_page // (len(sections[0].labels) + 1), 1)
    return (sections[start : start + count] for start in range(0, len(sections), count))


def _table(parts: Sequence[Grid], caption: str) -> Iterator[str]:
    yield from ("", r"\begin{table}", r"\centering")
    yield rf"\begin{{tabular}}{{l{'r' * len(parts[0].columns)}}}"
    for number, grid in enumerate(parts):
        yield r"\midrule" if number else r"\toprule"
        yield _row(list(map(_escape, [grid.title, *grid.columns])))
        yield r"\midrule"
        yield from (_row([_escape(label), *map(_cell, cells)]) for label, cells in grid.rows)
    yield from (r"\bottomrule", r"\end{tabular}", rf"\caption{{{_escape(caption)}}}")
    yield r"\end{table}"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{cell.text}}}" if cell.highest else _escape(cell.text)
    return text + (rf"\rlap{{$^{{{cell.verdict}}}$}}" if cell.verdict else "")


def _escape(text: str) -> str:
    return one_line(text).translate(_ESCAPES)
