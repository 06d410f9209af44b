"""An evaluation as LaTeX tables, for the booktabs package."""

from collections.abc import Iterator, Sequence

from workbench.evaluation.overview import Evaluation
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


def latex(evaluation: Evaluation) -> str:
    comments = [r"Needs \usepackage{booktabs}", evaluation.signature, *evaluation.notices]
    lines = [f"% {one_line(text)}" for text in comments]
    legend = legends.scores(evaluation, "The highest is bold.")
    sections = [grids.score_grid(evaluation, section) for section in evaluation.sections]
    if grids.has_overall(evaluation):
        lines += _table([grids.metric_grid(evaluation, evaluation.settings.headline)], legend)
        caption = f"{grids.overall_title(evaluation)}. {legends.overall(evaluation)}"
        lines += _table([grids.overall_grid(evaluation)], caption)
    for part in _pages(sections):
        lines += _table(part, legend)
    if paper := evaluation.published:
        lines += _table([grids.published_grid(evaluation, paper)], legends.published(paper))
    return "\n".join(lines) + "\n"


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
