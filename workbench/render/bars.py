"""Precision and recall by language and method, like Figure 1 of the Likey paper."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from rich.text import Text

from workbench.evaluation.overview import Overall
from workbench.evaluation.results import Result
from workbench.render.cells import figure
from workbench.render.layout import labelled

Rows = Sequence[Result] | Sequence[Overall]

_COLOURS = ("cyan", "yellow", "magenta", "blue", "red", "green")
_EIGHTHS = " ▏▎▍▌▋▊▉"
_FIGURE_WIDTH = 7


def bar_lines(
    blocks: Sequence[tuple[str, Rows]], names: Sequence[str], room: int, width: int, plain: bool
) -> Iterator[Text]:
    """A metric's bars start at 0 and have one scale in all blocks. `plain` ones are ASCII."""
    every = [row for _, rows in blocks for row in rows]
    tops = {name: max(row.metrics[name] or 0 for row in every) or 1 for name in names}
    colours = dict(zip(dict.fromkeys(row.method for row in every), cycle(_COLOURS)))
    longest = (width - room) // len(names) - _FIGURE_WIDTH - 1
    header = "".join(name.rjust(_FIGURE_WIDTH) + " " * (longest + 1) for name in names)
    for title, rows in blocks:
        yield from labelled(title, room, Text(header), "bold")
        for row in rows:
            line = Text()
            for name in names:
                bar = _bar((row.metrics[name] or 0) / tops[name] * longest, plain)
                line.append(f"{figure(name, row.metrics[name]):>{_FIGURE_WIDTH}} ")
                line.append(bar.ljust(longest), colours[row.method])
            yield from labelled(row.method, room, line)
        yield Text()


def _bar(length: float, plain: bool) -> str:
    if plain:
        return "#" * round(length)
    whole, eighths = divmod(round(length * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()
