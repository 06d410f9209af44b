"""The verdict on judged documents, and every form in which it can be written."""

import io
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from workbench.evaluation.pooling import MARGIN, MOST_DOCUMENTS, Interval, PoolResult, PoolScores
from workbench.evaluation.statistics import ALPHA
from workbench.render import grids, latex, layout, markdown, plot
from workbench.render.grids import NONE, Cell, Grid
from workbench.render.html import fill
from workbench.render.report import as_frame
from workbench.render.safety import csv_lines, one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_POINTS = round(100 * MARGIN)


@dataclass(frozen=True, repr=False)
class JudgedReport(PoolScores):
    """What `verdict` returns. Print it, or show it in a notebook."""

    @property
    def sentence(self) -> str:
        if not self.judged:
            return "No document counts yet, so there is no verdict."
        if len(self.methods) == 1:
            return f"{self.leader} is the only method, so nothing is compared."
        ahead, level, undecided = (
            _listed(
                [e.rival for e in self.comparisons if (e.method, e.outcome) == (self.leader, kind)]
            )
            for kind in ("ahead", "level", "open")
        )
        known = [f"ahead of {ahead}"] if ahead else []
        known += [f"level with {level} (within {_POINTS} points)"] if level else []
        opening = f"{self.leader} is {', and '.join(known)}"
        if not undecided:
            return f"{opening}."
        needed = f"{rough_count(self.documents_needed)} more documents are needed"
        if known:
            return f"{opening}; {needed} to tell it from {undecided}."
        return f"No verdict yet: {needed} to tell {self.leader} from {undecided}."

    def to_json(self, per_document: bool = False) -> dict[str, Any]:
        """As JSON values, in the form of `judge --format json`."""
        about = ("signature", "name", "lang", "top", "documents", "remaining")
        found = {name: getattr(self, name) for name in about} | {
            "verdict": {
                "text": self.sentence,
                "decided": self.is_decided,
                "leader": self.leader,
                "documents_needed": self.documents_needed,
            },
            "results": list(map(asdict, self.results)),
            "comparisons": list(map(asdict, self.comparisons)),
            "agreement": self.agreement and asdict(self.agreement),
            "notices": self.notices,
        }
        found |= {"per_document": self._document_rows()} if per_document else {}
        return dict(json.loads(json.dumps(found)))  # with lists in place of tuples

    def to_frame(self) -> "DataFrame":
        """A row for each method: the table of `to_csv`."""
        return as_frame(list(map(self._row, self.results)))

    def per_document(self) -> "DataFrame":
        """A row for each document and method."""
        return as_frame(self._document_rows())

    def to_csv(self, per_document: bool = False) -> str:
        rows = self._document_rows() if per_document else list(map(self._row, self.results))
        return csv_lines([*map(list, rows[:1]), *(list(row.values()) for row in rows)])

    def to_text(self, width: int = 80, colour: bool = False) -> str:
        text = io.StringIO()
        console = Console(file=text, width=width, force_terminal=colour, force_jupyter=False)
        print_verdict(self, console)
        return text.getvalue()

    def to_markdown(self) -> str:
        blocks = [f"**{markdown.escape(self.sentence)}**"]
        for grid, legend in _tables(self):
            blocks += [markdown.table(grid), markdown.escape(legend)]
        blocks.append("\n".join(f"- {markdown.escape(text)}" for text in _notes(self)))
        return "\n\n".join(filter(None, [*blocks, markdown.signature(self.signature)])) + "\n"

    def to_latex(self) -> str:
        """The methods' table and that of the tests. They need booktabs."""
        captions = (f"{_title(self)}. {self.sentence}", "Paired tests.")
        lines: list[str] = []
        for (grid, legend), caption in zip(_tables(self), captions, strict=False):
            label = latex.label_of(self.name, grid.title)
            lines += latex.floats(grid, caption, label, [legend, *([] if lines else _notes(self))])
        return latex.with_comments(lines, self.signature)

    def to_html(self) -> str:
        """One self-contained page."""
        return "".join(fill("judged.html", title=_title(self), **_page_values(self)))

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Precision and recall with their intervals. A `path` ends in .svg, .pdf or .png."""
        return plot.plot_pool(self, None if path is None else Path(path).expanduser())

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        return "".join(fill("judged-tables.html", **_page_values(self)))

    def _row(self, result: PoolResult) -> dict[str, Any]:
        row: dict[str, Any] = {"lang": self.lang, "name": self.name, "method": result.method}
        row |= {"documents": self.documents, "top": self.top}
        for name in ("precision", "recall"):
            low, high = getattr(result, f"{name}_interval") or (None, None)
            row |= {name: getattr(result, name), f"{name} low": low, f"{name} high": high}
        row |= {name: getattr(result, name) for name in ("returned", "cpu_seconds", "failures")}
        pair = (self.leader, result.method)
        test = next((each for each in self.comparisons if (each.method, each.rival) == pair), None)
        row |= {"behind leader": test and test.difference, "p": test and test.p}
        return row | {"verdict": self.sentence, "signature": self.signature}

    def _document_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "id": document.id,
                "method": method,
                "precision": document.precision(method, self.top),
                "recall": document.recall(method),
                "judges": len(document.marks),
                "cpu_seconds": document.cpu_seconds.get(method),
            }
            for method in self.methods
            for document in self.judged
        ]


# By format: the file's suffix, and what writes it.
EXPORTS: dict[str, tuple[str, Callable[..., str]]] = {
    "json": ("json", lambda report, **more: json.dumps(report.to_json(**more), indent=2) + "\n"),
    "csv": ("csv", JudgedReport.to_csv),
    "markdown": ("md", JudgedReport.to_markdown),
    "latex": ("tex", JudgedReport.to_latex),
    "html": ("html", JudgedReport.to_html),
}


def rough_count(documents: int) -> str:
    """A forecast, rounded up so that it does not pass for more than it is."""
    if documents >= MOST_DOCUMENTS:
        return f"over {MOST_DOCUMENTS:,}"
    step = 5 if documents <= 100 else 50
    return f"about {-(-documents // step) * step:,}"


def print_verdict(report: JudgedReport, console: Console) -> None:
    layout.print_lines(_lines(report, layout.page_width(console)), console)


def _lines(report: JudgedReport, width: int) -> Iterator[Text]:
    yield from (layout.heading(_title(report)), Text())
    for grid, legend in _tables(report):
        yield from layout.grid_lines(
            grid, layout.label_width([grid.title, *grid.labels], width), width
        )
        yield from (*layout.paragraph(legend, width, "dim"), Text())
    if notes := _notes(report):
        yield layout.heading("Notes")
        for text in notes:
            yield from layout.paragraph(text, width, bullet="- ")
        yield Text()
    yield from (Text(one_line(f"Signature: {report.signature}"), "dim"), Text())
    yield from layout.paragraph(one_line(report.sentence), width, "bold")


def _title(report: JudgedReport) -> str:
    documents = "1 document" if report.documents == 1 else f"{report.documents:,} documents"
    return f"Judgments '{report.name}' ({report.lang}), on {documents}"


def _page_values(report: JudgedReport) -> dict[str, Any]:
    return {"report": report, "tables": _tables(report), "notices": _notes(report)}


def _notes(report: JudgedReport) -> list[str]:
    notes = []
    if found := report.agreement:
        kappa = "" if found.kappa is None else f" (Cohen's kappa {found.kappa:.2f})"
        notes.append(
            f"{found.judges} judges agree on {found.share:.0%} of the {found.phrases:,} phrases "
            f"that two of them judged{kappa}. A phrase counts by the share that found it good."
        )
    if report.judged and report.documents_needed > report.remaining:
        notes.append(
            f"Documents left in the sample: {report.remaining:,}, which may be too few. If there "
            "are more, give the files again with a larger --limit. Or choose by speed."
        )
    return [*notes, *report.notices]


def _tables(report: JudgedReport) -> list[tuple[Grid, str]]:
    """Each with its legend."""
    tables = [_methods_table(report)] if report.judged else []
    return tables + ([_pairs_table(report)] if report.comparisons else [])


def _methods_table(report: JudgedReport) -> tuple[Grid, str]:
    rows, top = report.results, report.top
    columns = {
        f"P@{top}": [Cell(grids.figure("P", row.precision)) for row in rows],
        "95% interval": [_ends(row.precision_interval) for row in rows],
        "Pool recall": [Cell(grids.figure("R", row.recall)) for row in rows],
        "Returned": [Cell(f"{row.returned:.1f}") for row in rows],
    }
    legend = (
        f"In percent, the mean over documents. P@{top}: good phrases divided by {top}, even if "
        "fewer are returned. Pool recall: the share of all good phrases, added ones too, that the "
        "method found. It falls as the pool grows. Intervals hold whenever you stop."
    )
    if any(row.cpu_seconds is not None for row in rows):
        each = (row.cpu_seconds and row.cpu_seconds / report.documents for row in rows)
        columns[grids.CPU] = [Cell(grids.milliseconds(seconds)) for seconds in each]
        legend += f" {grids.CPU}: for a document, without loading."
    if any(row.failures for row in rows):
        columns[grids.FAILED] = [Cell(f"{row.failures:,}") for row in rows]
    return Grid("Method", [row.method for row in rows], columns), legend


def _pairs_table(report: JudgedReport) -> tuple[Grid, str]:
    tests = report.comparisons
    columns = {
        "Diff.": [Cell(grids.difference("P", each.difference)) for each in tests],
        "95% interval": [_ends(each.interval) for each in tests],
        "p": [Cell(grids.p_value(each.p)) for each in tests],
        "Outcome": [Cell(each.outcome) for each in tests],
    }
    legend = (
        f"The first method's P@{report.top} minus the second's. Ahead: p < {ALPHA} in a paired "
        "betting test, which stays valid whenever you stop, Holm-corrected for all pairs. Level: "
        f"the interval, which is not corrected, lies within {_POINTS} points."
    )
    return Grid("Pair", [f"{each.method} vs {each.rival}" for each in tests], columns), legend


def _ends(interval: Interval | None) -> Cell:
    return Cell(" to ".join(grids.figure("P", end) for end in interval) if interval else NONE)


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
