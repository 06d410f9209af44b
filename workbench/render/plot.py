"""A chart for a paper, like Figure 1 of the Likey paper: a panel for each metric."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, missing_extra
from workbench.evaluation.comparison import Figures
from workbench.evaluation.metrics import is_count
from workbench.evaluation.pooling import PoolScores
from workbench.evaluation.scores import Scores
from workbench.render.grids import with_unit
from workbench.render.safety import one_line
from workbench.store.slots import check_writable, replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Without the time of its making, the same report gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
    ".png": {},
}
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
# Okabe and Ito's colours, which readers with colour blindness can tell apart, and four more.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#777777"),
    *("#332288", "#882255", "#999933", "#88ccbb"),
)


def colours(report: Scores) -> dict[str, str]:
    """Each method's colour, the same in every chart."""
    return dict(zip(report.methods, cycle(_COLOURS)))


def check_plot(path: Path, force: bool) -> None:
    if path.suffix.lower() not in _METADATA:
        raise WorkbenchError(f"Cannot draw {path}. End its name in {', '.join(_METADATA)}.")
    if not path.parent.is_dir():
        raise WorkbenchError(f"The folder {path.parent} does not exist. Make it first.")
    if path.exists() and not force:
        raise WorkbenchError(f"{path} exists already. Replace it with --force.")
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder. Name a file for the plot.")
    check_writable(path.parent)
    _check_library()


def _check_library() -> None:
    if not find_spec("matplotlib"):
        raise missing_extra("A plot needs matplotlib.", "plot")


def plot_scores(report: Scores, path: str | os.PathLike[str] | None) -> "Figure":
    names, labels = report.experiment.charted, list(map(one_line, report.methods))
    width = min(max(4.5, 1 + 0.13 * len(report.sections) * (len(labels) + 1)), 11)
    columns = max(1, min(int(width * 12 / (max(map(len, labels)) + 6)), len(labels)))
    size = width, 2.3 * len(names) + 0.3 + 0.2 * len(labels) / columns
    with _drawing(size, path, report.signature) as figure:
        from matplotlib.patches import Patch

        for number, name in enumerate(names, 1):
            _draw(figure.add_subplot(len(names), 1, number), report, name)
        keys = [Patch(color=colour) for colour in colours(report).values()]
        figure.legend(keys, labels, loc="outside upper center", ncols=columns, frameon=False)
        figure.supxlabel("Lines are 95% intervals.", fontsize="small")
    return figure


def plot_pool(report: PoolScores, path: str | os.PathLike[str] | None) -> "Figure":
    rows = report.results
    with _drawing((6.5, 1.1 + 0.3 * len(rows)), path, report.signature) as figure:
        if not report.documents:
            raise WorkbenchError("There is nothing to draw yet. Judge a document first.")
        left, right = figure.subplots(1, 2, sharey=True)
        for place, (row, colour) in enumerate(zip(rows, cycle(_COLOURS))):
            for axes, value, ends in (
                (left, row.precision, row.precision_interval),
                (right, row.recall, row.recall_interval),
            ):
                axes.barh(place, 100 * (value or 0), 0.7, color=colour)
                if ends:
                    axes.hlines(place, 100 * ends[0], 100 * ends[1], "black", linewidth=0.7)
        left.set_yticks(range(len(rows)), [one_line(row.method) for row in rows])
        left.invert_yaxis()
        left.set(xlabel=f"P@{report.top} (%)", xlim=(0, 100))
        right.set(xlabel="Recall within the pool (%)", xlim=(0, 100))
        figure.supxlabel("Lines are 95% intervals, valid at any stop.", fontsize="small")
    return figure


@contextmanager
def _drawing(
    size: tuple[float, float], file: str | os.PathLike[str] | None, title: str
) -> Iterator["Figure"]:
    """An empty figure. Once it is drawn, it is saved if there is a file."""
    if path := None if file is None else Path(file).expanduser():
        check_plot(path, force=True)
    _check_library()
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(_STYLE):
        yield (figure := Figure(size, layout="constrained"))
        if path:
            _save(figure, path, title)


def _save(figure: "Figure", path: Path, title: str) -> None:
    suffix = path.suffix.lower()
    metadata = {"Title": one_line(title), **_METADATA[suffix]}
    try:
        with replacing(path) as aside:
            figure.savefig(aside, format=suffix[1:], dpi=200, metadata=metadata)
    except OSError as error:
        raise WorkbenchError(f"Cannot write {path}: {error.strerror}.") from error


def _draw(axes: "Axes", report: Scores, name: str) -> None:
    methods, paints = report.methods, colours(report)
    step, factor = _GROUP_WIDTH / len(methods), 1 if is_count(name) else 100
    groups: dict[str, Sequence[Figures]] = {
        report.short_name(s).replace(":", "\n"): s.results for s in report.sections
    }
    if report.has_overall:
        groups["Mean"] = report.overall
    for place, rows in enumerate(groups.values()):
        for row in rows:
            centre = place - _GROUP_WIDTH / 2 + (methods.index(row.method) + 0.5) * step
            height = factor * (row.metrics[name] or 0)
            axes.bar(centre, height, 0.9 * step, color=paints[row.method])
            if bounds := row.intervals.get(name):
                axes.vlines(centre, factor * bounds[0], factor * bounds[1], "black", linewidth=0.7)
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set_ylabel(with_unit(name))
    axes.set_ylim(bottom=0)
    axes.set_axisbelow(True)
    axes.grid(axis="y", linewidth=0.4, color="0.85")
