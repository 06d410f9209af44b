"""Precision and recall by language and method, like Figure 1 of the Likey paper."""

from collections.abc import Sequence
from itertools import cycle

from rich.table import Table
from rich.text import Text

from workbench.evaluation.metrics import Cutoff
from workbench.evaluation.results import Overall, Result
from workbench.report.cells import percent, plain

Rows = Sequence[Result] | Sequence[Overall]

_COLOURS = ("cyan", "yellow", "magenta", "blue", "red", "green")
_EIGHTHS = " ▏▎▍▌▋▊▉"
_FIGURE_WIDTH = 7


def bar_chart(
    blocks: Sequence[tuple[str, Rows]],
    cutoff: Cutoff,
    label_width: int,
    width: int,
    ascii_only: bool,
) -> Table:
    """A metric's bars start at 0 and have one scale in all languages."""
    every = [row for _, rows in blocks for row in rows]
    names = (f"P@{cutoff}", f"R@{cutoff}")
    tops = {name: max(row.metrics[name] or 0 for row in every) or 1 for name in names}
    colours = dict(zip(dict.fromkeys(row.method for row in every), cycle(_COLOURS)))
    room = max((width - label_width) // len(names) - _FIGURE_WIDTH - 1, 1)
    table = Table.grid()
    table.add_column(width=label_width, overflow="fold")
    for _ in names:
        table.add_column(width=_FIGURE_WIDTH, justify="right")
        table.add_column(width=room + 1, no_wrap=True)
    for title, rows in blocks:
        if table.row_count:
            table.add_row()
        table.add_row(plain(title), names[0], "", names[1], style="bold")
        for row in rows:
            cells = [plain(row.method)]
            for name in names:
                bar = _bar((row.metrics[name] or 0) / tops[name] * room, ascii_only)
                cells += [Text(percent(row.metrics[name])), Text(f" {bar}", colours[row.method])]
            table.add_row(*cells)
    return table


def _bar(length: float, ascii_only: bool) -> str:
    if ascii_only:
        return "#" * round(length)
    whole, eighths = divmod(round(length * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
