"""An evaluation in the terminal. It reads the same without colour, and fits 80 columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from rich.console import Console
from rich.text import Text

from workbench.evaluation.metrics import cutoff_of
from workbench.evaluation.overview import Evaluation
from workbench.render import grids, legends
from workbench.render.bars import Rows, bar_lines
from workbench.render.layout import (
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


def print_evaluation(evaluation: Evaluation, console: Console, details: bool = False) -> None:
    in_full = details or len(evaluation.sections) <= _MOST_IN_FULL
    page = _Page(evaluation, page_width(console), in_full, console.options.ascii_only)
    print_lines(page.lines(), console)


@dataclass(frozen=True)
class _Page:
    evaluation: Evaluation
    width: int
    in_full: bool
    ascii_only: bool

    def lines(self) -> Iterator[Text]:
        """From the details to the sum: the end is what stays on the screen."""
        evaluation, data = self.evaluation, grids.data_grid(self.evaluation)
        names = ", ".join(dict.fromkeys(section.gold for section in evaluation.sections))
        title = "Gold sets" if evaluation.has_several_sets else f"Gold set: {names}"
        yield from self._opening(title, legends.data(evaluation))
        yield from grid_lines(data, label_width([data.title, *data.labels]), self.width)
        star = "" if evaluation.baseline else f"{grids.HIGHEST} marks the highest."
        yield from self._in_full(star) if self.in_full else self._side_by_side(star)
        if grids.has_overall(evaluation):
            yield from self._opening(grids.overall_title(evaluation), legends.overall(evaluation))
            yield from self._tables([grids.overall_grid(evaluation)])
            yield from self._bars([("Overall", evaluation.overall)])
        if paper := evaluation.published:
            beside = grids.published_grid(evaluation, paper)
            yield from self._opening(legends.BESIDE_THE_PAPER, legends.published(paper))
            yield from grid_lines(beside, label_width([beside.title, *beside.labels]), self.width)
        if evaluation.notices:
            yield heading("Notes")
            for text in evaluation.notices:
                yield from paragraph(text, self.width, bullet="- ")
            yield Text()
        # On one line, to be copied.
        yield Text(one_line(f"Signature: {evaluation.signature}"), "dim")

    def _in_full(self, star: str) -> Iterator[Text]:
        evaluation = self.evaluation
        legend = f"{legends.scores(evaluation, star)} {legends.details(evaluation)}"
        yield from self._opening("Scores", legend)
        for section in evaluation.sections:
            makers = (grids.score_grid, grids.detail_grid)
            yield from self._tables(make(evaluation, section) for make in makers)
        cutoff = cutoff_of(evaluation.settings.headline)
        yield from self._opening(f"Precision and recall at {cutoff}")
        yield from self._bars(
            [(grids.section_title(evaluation, each), each.results) for each in evaluation.sections]
        )

    def _side_by_side(self, star: str) -> Iterator[Text]:
        evaluation, settings = self.evaluation, self.evaluation.settings
        more = "--details shows every column in full, with intervals."
        yield from self._opening("Scores", f"{legends.scores(evaluation, star)} {more}")
        names = settings.metrics or (settings.headline,)
        yield from self._tables(grids.metric_grid(evaluation, name) for name in names)

    @cached_property
    def _room(self) -> int:
        evaluation = self.evaluation
        titles = [grids.section_title(evaluation, section) for section in evaluation.sections]
        names = ["Overall", evaluation.settings.headline, *evaluation.settings.metrics]
        return label_width([*evaluation.methods, *names, *titles * self.in_full])

    def _opening(self, title: str, legend: str = "") -> Iterator[Text]:
        yield heading(title)
        yield from paragraph(legend, self.width, "dim")
        yield Text()

    def _tables(self, tables: Iterable[grids.Grid]) -> Iterator[Text]:
        for grid in tables:
            yield from grid_lines(grid, self._room, self.width, not self.evaluation.baseline)

    def _bars(self, blocks: list[tuple[str, Rows]]) -> Iterator[Text]:
        names = self.evaluation.settings.charted
        return bar_lines(blocks, names, self._room, self.width, self.ascii_only)
