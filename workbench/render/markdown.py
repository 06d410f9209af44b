"""An evaluation as Markdown, with tables as GitHub reads them."""

import re
from collections.abc import Iterator

from workbench.evaluation.overview import Evaluation
from workbench.render import grids, legends
from workbench.render.grids import Cell, Grid
from workbench.render.safety import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def markdown(evaluation: Evaluation) -> str:
    return "\n\n".join(_blocks(evaluation)) + "\n"


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def table(grid: Grid) -> str:
    rows = [
        list(map(escape, [grid.title, *grid.columns])),
        [":--", *["--:"] * len(grid.columns)],
        *([escape(label), *map(_cell, cells)] for label, cells in grid.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _blocks(evaluation: Evaluation) -> Iterator[str]:
    yield table(grids.data_grid(evaluation))
    yield escape(legends.data(evaluation))
    for section in evaluation.sections:
        yield table(grids.joined_grid(evaluation, section))
    scores = legends.scores(evaluation, "The highest is bold.")
    yield escape(f"{scores} {legends.details(evaluation)}")
    if grids.has_overall(evaluation):
        yield table(grids.metric_grid(evaluation, evaluation.settings.headline))
        yield table(grids.overall_grid(evaluation))
        yield escape(f"{grids.overall_title(evaluation)}. {legends.overall(evaluation)}")
    if paper := evaluation.published:
        yield table(grids.published_grid(evaluation, paper))
        yield escape(legends.published(paper))
    if evaluation.notices:
        yield "\n".join(f"- {escape(text)}" for text in evaluation.notices)
    yield f"Signature: `{one_line(evaluation.signature).replace('`', chr(39))}`"


def _cell(cell: Cell) -> str:
    return (f"**{cell.text}**" if cell.highest else escape(cell.text)) + cell.verdict
