"""A report in the terminal. It reads the same without colour, and fits 80 columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rich.console import Console
from rich.text import Text

from workbench.evaluation.error_analysis import analyse_errors
from workbench.evaluation.results import Section
from workbench.evaluation.scores import Scores
from workbench.render import error_tables, grids, legends, verdicts
from workbench.render.inspection import STYLES
from workbench.render.layout import (
    Rows,
    bar_lines,
    grid_lines,
    heading,
    label_width,
    page_width,
    paragraph,
    print_lines,
    side_by_side,
)
from workbench.render.safety import one_line

# With more sections than this, they become the columns of a few tables.
_MOST_IN_FULL = 3


def print_scores(
    report: Scores, console: Console, details: bool = False, errors: bool = False
) -> None:
    in_full = details or len(report.sections) <= _MOST_IN_FULL
    page = _Page(report, page_width(console), in_full, errors, console.options.ascii_only)
    print_lines(page.lines(), console)


@dataclass(frozen=True)
class _Page:
    report: Scores
    width: int
    in_full: bool
    with_errors: bool
    ascii_only: bool

    def lines(self) -> Iterator[Text]:
        """From the details to the sum: the end is what stays on the screen."""
        report, data = self.report, grids.data_grid(self.report)
        names = ", ".join(dict.fromkeys(section.gold for section in report.sections))
        title = "Gold sets" if report.has_several_sets else f"Gold set: {names}"
        yield from self._opening(title, legends.data(report))
        yield from grid_lines(data, label_width([data.title, *data.labels], self.width), self.width)
        star = "" if report.experiment.baseline else f"{grids.HIGHEST} marks the highest."
        yield from self._in_full(star) if self.in_full else self._side_by_side(star)
        if grids.has_overall(report):
            yield from self._opening(grids.overall_title(report), legends.overall(report))
            yield from self._tables([grids.overall_grid(report), grids.overall_detail_grid(report)])
            yield from self._verdict(verdicts.overall(report, report.experiment.headline))
            yield from self._bars([("Overall", report.overall)])
        if paper := report.experiment.published:
            beside = grids.published_grid(report, paper)
            yield from self._opening(legends.BESIDE_THE_PAPER, legends.published(paper))
            yield from grid_lines(
                beside, label_width([beside.title, *beside.labels], self.width), self.width
            )
        for section in report.sections if self.with_errors else ():
            yield from self._errors(section)
        if report.notices:
            yield heading("Notes")
            for text in report.notices:
                yield from paragraph(text, self.width, bullet="- ")
            yield Text()
        # On one line, to be copied.
        yield Text(one_line(f"Signature: {report.signature}"), "dim")

    def _in_full(self, star: str) -> Iterator[Text]:
        report = self.report
        legend = f"{legends.scores(report, star)} {legends.details(report)}"
        yield from self._opening("Scores", legend)
        for section in report.sections:
            makers = (grids.score_grid, grids.detail_grid)
            yield from self._tables(make(report, section) for make in makers)
            yield from self._verdict(
                verdicts.sentence(section.verdicts[report.experiment.headline])
            )
        yield from self._opening(", ".join(report.experiment.charted))
        yield from self._bars(
            [(grids.section_title(report, each), each.results) for each in report.sections]
        )

    def _side_by_side(self, star: str) -> Iterator[Text]:
        report, experiment = self.report, self.report.experiment
        more = "--details shows every column in full, with intervals."
        yield from self._opening("Scores", f"{legends.scores(report, star)} {more}")
        for name in experiment.judged:
            yield from self._tables([grids.metric_grid(report, name)])
            yield from self._verdict(verdicts.across_sections(report, name))

    def _errors(self, section: Section) -> Iterator[Text]:
        found, width = analyse_errors(section, self.report.experiment), self.width
        title = f"{error_tables.TITLE}: {grids.section_title(self.report, section)}"
        yield from self._opening(title, error_tables.LEGEND)
        tables = error_tables.tables(found)
        room = label_width(
            [label for each in tables for label in (each.title, *each.labels)], width
        )
        for grid in tables:
            yield from grid_lines(grid, room, width)
        if wrong := error_tables.wrong_phrases(found):
            yield Text(error_tables.WRONG, "bold")
            for text in wrong:
                yield from paragraph(one_line(text), width, bullet="- ")
            yield Text()
        if found.examples:
            yield from self._verdict(f"{error_tables.contrast(found)} {error_tables.MARKS}")
        for example in found.examples:
            yield from paragraph(one_line(error_tables.example_title(example)), width, "underline")
            rows = (
                [
                    Text(error_tables.marked(one_line(text), kind), STYLES[kind])
                    for text, kind in row
                ]
                for row in error_tables.example_rows(example)
            )
            yield from side_by_side(error_tables.example_headers(found, example), rows, width)
            yield from paragraph(one_line(error_tables.missed_by_both(example)), width, "dim")
            yield Text()

    def _verdict(self, text: str) -> Iterator[Text]:
        yield from paragraph(one_line(text), self.width)
        yield Text()

    @cached_property
    def _room(self) -> int:
        report = self.report
        titles = [grids.section_title(report, section) for section in report.sections]
        names = ["Overall", report.experiment.headline, *report.experiment.metrics]
        return label_width([*report.methods, *names, *(titles if self.in_full else ())], self.width)

    def _opening(self, title: str, legend: str = "") -> Iterator[Text]:
        yield heading(title)
        yield from paragraph(legend, self.width, "dim")
        yield Text()

    def _tables(self, tables: Iterable[grids.Grid]) -> Iterator[Text]:
        for grid in tables:
            yield from grid_lines(grid, self._room, self.width, not self.report.experiment.baseline)

    def _bars(self, blocks: list[tuple[str, Rows]]) -> Iterator[Text]:
        names = self.report.experiment.charted
        return bar_lines(blocks, names, self._room, self.width, self.ascii_only)
