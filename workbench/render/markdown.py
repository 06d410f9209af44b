"""A report as Markdown, with tables as GitHub reads them."""

import re
from collections.abc import Iterator

from workbench.evaluation.error_analysis import analyse_errors
from workbench.evaluation.results import Section
from workbench.evaluation.scores import Scores
from workbench.render import error_tables, grids, legends, verdicts
from workbench.render.grids import Cell, Grid
from workbench.render.safety import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def markdown(report: Scores, errors: bool = False) -> str:
    return "\n\n".join(filter(None, _blocks(report, errors))) + "\n"


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def table(grid: Grid) -> str:
    rows = [
        list(map(escape, [grid.title, *grid.columns])),
        [":--", *["--:"] * len(grid.columns)],
        *([escape(label), *map(_cell, cells)] for label, cells in grid.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def signature(text: str) -> str:
    return f"Signature: `{one_line(text).replace('`', chr(39))}`"


def _blocks(report: Scores, errors: bool) -> Iterator[str]:
    headline = report.experiment.headline
    yield table(grids.data_grid(report))
    yield escape(legends.data(report))
    for section in report.sections:
        yield table(grids.joined_grid(report, section))
        yield escape(verdicts.sentence(section.verdicts[headline]))
    yield escape(legends.joined(report))
    if grids.has_overall(report):
        yield table(grids.metric_grid(report, headline))
        yield escape(verdicts.across_sections(report, headline))
        yield table(grids.joined_overall_grid(report))
        yield escape(verdicts.overall(report, headline))
        yield escape(f"{grids.overall_title(report)}. {legends.overall(report)}")
    if paper := report.experiment.published:
        yield table(grids.published_grid(report, paper))
        yield escape(legends.published(paper))
    for section in report.sections if errors else ():
        yield from _errors(report, section)
    if report.notices:
        yield "\n".join(f"- {escape(text)}" for text in report.notices)
    yield signature(report.signature)


def _errors(report: Scores, section: Section) -> Iterator[str]:
    found, title = analyse_errors(section, report.experiment), grids.section_title(report, section)
    yield f"**{escape(f'{error_tables.TITLE}: {title}.')}** {escape(error_tables.LEGEND)}"
    yield from map(table, error_tables.tables(found))
    if wrong := error_tables.wrong_phrases(found):
        yield "\n".join([f"{error_tables.WRONG}:\n", *(f"- {escape(text)}" for text in wrong)])
    if found.examples:
        yield escape(f"{error_tables.contrast(found)} Hits are bold.")
    for example in found.examples:
        rows = error_tables.example_rows(example)
        columns = {
            header: [Cell(row[side][0], row[side][1] == "hit") for row in rows]
            for side, header in enumerate(error_tables.example_headers(found, example))
        }
        ranks = [str(rank) for rank in range(1, len(rows) + 1)]
        yield table(Grid(error_tables.example_title(example), ranks, columns))
        yield escape(error_tables.missed_by_both(example))


def _cell(cell: Cell) -> str:
    return (f"**{escape(cell.text)}**" if cell.highest else escape(cell.text)) + cell.verdict
