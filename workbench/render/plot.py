"""A chart for a paper, like Figure 1 of the Likey paper: a panel for each metric."""

import os
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

from workbench.errors import MissingError, WorkbenchError, extra
from workbench.evaluation.metrics import NONE, is_count
from workbench.render.blocks import Bars
from workbench.render.safety import one_line
from workbench.store.slots import check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Without the time of its making, the same report gives the same file.
_METADATA: dict[str, Any] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "workbench",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_GROUP_WIDTH = 0.8
_LETTERS_AN_INCH, _SHORTEST_LINE = 10, 10  # of a label under the bars


def check_plot(path: Path | None, force: bool) -> None:
    if not find_spec("matplotlib"):
        raise MissingError("A plot needs matplotlib.", extra("plot"))
    if not path:
        return
    if path.suffix.lower() not in _METADATA:
        raise WorkbenchError(f"Cannot draw {path}. End its name in {', '.join(_METADATA)}.")
    if not path.parent.is_dir():
        raise WorkbenchError(f"The folder {path.parent} does not exist. Make it first.")
    if path.exists() and not force:
        raise WorkbenchError(f"{path} exists already. Replace it with --force.")
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder. Name a file for the plot.")
    check_writable(path.parent)


def plot(chart: Bars, file: str | os.PathLike[str] | None, title: str) -> "Figure":
    """A panel for each metric, and a group of bars for each table. Saved if there is a file."""
    path = None if file is None else Path(file).expanduser()
    check_plot(path, force=True)
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    labels = [one_line(f"{name} ({chart.learned[name]})") for name in chart.colours]
    panels = len(chart.units)
    width = min(max(4.5, 1 + 0.13 * len(chart.grids) * (len(labels) + 1)), 11)
    columns = max(1, min(int(width * 12 / (max(map(len, labels)) + 6)), len(labels)))
    with style.context(_STYLE):
        size = width, 2.3 * panels + 0.5 + 0.2 * len(labels) / columns
        figure = Figure(size, layout="constrained")
        for number, metric in enumerate(chart.units, 1):
            _draw(figure.add_subplot(panels, 1, number), chart, metric, width)
        keys = [Patch(color=colour) for colour in chart.colours.values()]
        key = figure.legend(keys, labels, loc="outside upper center", ncols=columns, frameon=False)
        key.set_title("Method (what it learned from)")
        figure.supxlabel("Lines are 95% intervals.", fontsize="small")
        if path:
            suffix = path.suffix.lower()
            metadata = {"Title": one_line(title), **_METADATA[suffix]}
            try:
                with replacing(path) as aside:
                    figure.savefig(aside, format=suffix[1:], dpi=200, metadata=metadata)
            except OSError as error:
                raise WorkbenchError(f"Cannot write {path}: {error.strerror}.") from error
    return figure


def _draw(axes: "Axes", chart: Bars, metric: str, width: float) -> None:
    methods, factor = list(chart.colours), 1 if is_count(metric) else 100
    step = _GROUP_WIDTH / len(methods)
    for place, grid in enumerate(chart.grids):
        cells = dict(zip(grid.labels, grid.columns[metric], strict=True))
        for number, method in enumerate(methods):
            centre, cell = place - _GROUP_WIDTH / 2 + (number + 0.5) * step, cells.get(method)
            if not cell or cell.text == NONE:
                axes.text(centre, 0, " no figure", rotation=90, ha="center", va="bottom", size=7)
                continue
            value, low, high = (factor * figure for figure in cell.bar)
            axes.bar(centre, value, 0.9 * step, color=chart.colours[method])
            if cell.interval:
                axes.vlines(centre, low, high, "black", linewidth=0.7)
    room = int(width * _LETTERS_AN_INCH / len(chart.grids))
    lines = [grid.title.split("\n") for grid in chart.grids]
    is_crowded = room < min(_SHORTEST_LINE, max(map(len, chain(*lines))))
    room = 2 * _SHORTEST_LINE if is_crowded else room
    titles = ["\n".join(fill(line, room) for line in title) for title in lines]
    axes.set_xticks(range(len(titles)), titles, rotation=90 if is_crowded else 0)
    axes.set_xlim(-0.5, len(titles) - 0.5)
    axes.set(ylabel=chart.units[metric], ylim=(0, chart.top and factor * chart.top), axisbelow=True)
    axes.grid(axis="y", linewidth=0.4, color="0.85")
