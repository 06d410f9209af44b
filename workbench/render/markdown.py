"""A report as Markdown, with tables as GitHub reads them."""

import re
from collections.abc import Iterator

from workbench.evaluation.scores import Scores
from workbench.render import grids, legends
from workbench.render.grids import Cell, Grid
from workbench.render.safety import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def markdown(report: Scores) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def table(grid: Grid) -> str:
    rows = [
        list(map(escape, [grid.title, *grid.columns])),
        [":--", *["--:"] * len(grid.columns)],
        *([escape(label), *map(_cell, cells)] for label, cells in grid.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _blocks(report: Scores) -> Iterator[str]:
    yield table(grids.data_grid(report))
    yield escape(legends.data(report))
    for section in report.sections:
        yield table(grids.joined_grid(report, section))
    yield escape(legends.joined(report))
    if grids.has_overall(report):
        yield table(grids.metric_grid(report, report.experiment.headline))
        yield table(grids.overall_grid(report))
        yield escape(f"{grids.overall_title(report)}. {legends.overall(report)}")
    if paper := report.experiment.published:
        yield table(grids.published_grid(report, paper))
        yield escape(legends.published(paper))
    if report.notices:
        yield "\n".join(f"- {escape(text)}" for text in report.notices)
    yield f"Signature: `{one_line(report.signature).replace('`', chr(39))}`"


def _cell(cell: Cell) -> str:
    return (f"**{cell.text}**" if cell.highest else escape(cell.text)) + cell.verdict
