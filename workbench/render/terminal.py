"""A report in the terminal. It reads the same without colour, and fits 80 columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rich.console import Console
from rich.text import Text

from workbench.evaluation.metrics import cutoff_of
from workbench.evaluation.scores import Scores
from workbench.render import grids, legends
from workbench.render.layout import (
    Rows,
    bar_lines,
    grid_lines,
    heading,
    label_width,
    page_width,
    paragraph,
    print_lines,
)
from workbench.render.safety import one_line

# With more sections than this, they become the columns of a few tables.
_MOST_IN_FULL = 3


def print_scores(report: Scores, console: Console, details: bool = False) -> None:
    in_full = details or len(report.sections) <= _MOST_IN_FULL
    page = _Page(report, page_width(console), in_full, console.options.ascii_only)
    print_lines(page.lines(), console)


@dataclass(frozen=True)
class _Page:
    report: Scores
    width: int
    in_full: bool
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
            yield from self._tables([grids.overall_grid(report)])
            yield from self._bars([("Overall", report.overall)])
        if paper := report.experiment.published:
            beside = grids.published_grid(report, paper)
            yield from self._opening(legends.BESIDE_THE_PAPER, legends.published(paper))
            yield from grid_lines(
                beside, label_width([beside.title, *beside.labels], self.width), self.width
            )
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
        cutoff = cutoff_of(report.experiment.headline)
        yield from self._opening(f"Precision and recall at {cutoff}")
        yield from self._bars(
            [(grids.section_title(report, each), each.results) for each in report.sections]
        )

    def _side_by_side(self, star: str) -> Iterator[Text]:
        report, experiment = self.report, self.report.experiment
        more = "--details shows every column in full, with intervals."
        yield from self._opening("Scores", f"{legends.scores(report, star)} {more}")
        names = experiment.metrics or (experiment.headline,)
        yield from self._tables(grids.metric_grid(report, name) for name in names)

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
