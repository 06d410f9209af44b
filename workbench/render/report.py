"""A report: an evaluation's scores, and every form in which they can be written."""

import io
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.errors import missing_extra
from workbench.evaluation.comparison import Verdict
from workbench.evaluation.error_analysis import analyse_errors
from workbench.evaluation.results import Result
from workbench.evaluation.saved import save_evaluation
from workbench.evaluation.scores import Scores
from workbench.render import plot, verdicts
from workbench.render.latex import latex
from workbench.render.markdown import markdown
from workbench.render.safety import csv_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

_MAY_BE_MISSING = ("not_in_text", "input_tokens", "output_tokens", "cost", "unjudged")


@dataclass(frozen=True, repr=False)
class Report(Scores):
    """What `evaluate` and `score` return. Print it, or show it in a notebook."""

    def to_frame(self) -> "DataFrame":
        """A row for each result, and a column for each metric: the table of `to_csv`."""
        return self._frame([self._row(result) for result in self.results])

    def per_document(self) -> "DataFrame":
        """A row for each document and method, with its metrics and the method's phrases."""
        return self._frame(self._document_rows())

    def errors(self) -> list[dict[str, Any]]:
        """For each gold set, as JSON values: where the methods go wrong, and where two differ."""
        return [analyse_errors(section, self.experiment).to_json() for section in self.sections]

    def to_text(
        self, details: bool = False, width: int = 80, colour: bool = False, errors: bool = False
    ) -> str:
        """As in the terminal. With `details`, every set has its own tables."""
        from rich.console import Console

        from workbench.render.terminal import print_scores

        text = io.StringIO()
        console = Console(file=text, width=width, force_terminal=colour, force_jupyter=False)
        print_scores(self, console, details, errors)
        return text.getvalue()

    def to_json(self, errors: bool = False, per_document: bool = False) -> dict[str, Any]:
        """As JSON values, in the form of `evaluate --format json`."""
        found = super().to_json() | {"verdicts": list(self._verdict_rows())}
        if errors:
            found["errors"] = self.errors()
        if per_document:
            found["per_document"] = self._document_rows()
        return found

    def to_csv(self, per_document: bool = False) -> str:
        """A row for each result, or for each document and method."""
        rows = [self._row(result) for result in self.results]
        if per_document:
            rows = [
                row | {"keyphrases": "; ".join(row["keyphrases"])} for row in self._document_rows()
            ]
        return csv_lines([list(rows[0]), *(list(row.values()) for row in rows)])

    def to_markdown(self, errors: bool = False) -> str:
        return markdown(self, errors)

    def to_latex(self) -> str:
        """A table for each chosen metric, or else for the headline one. It needs booktabs."""
        return latex(self)

    def to_html(self) -> str:
        """One self-contained page, with charts and the documents' phrases."""
        from workbench.render.page import page

        return page(self)

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """The chosen metrics, or else P and R. A `path` ends in .svg, .pdf or .png."""
        return plot.plot(self, None if path is None else Path(path).expanduser())

    def save(self, folder: str | os.PathLike[str], force: bool = False) -> None:
        """Keep the gold and the runs for `score`, with the experiment file that reruns them."""
        save_evaluation(self, Path(folder).expanduser(), force)

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def _repr_html_(self) -> str:
        from workbench.render.page import notebook_tables

        return notebook_tables(self)

    def _row(self, result: Result) -> dict[str, object]:
        record = result.to_json()
        row = {name: record[name] for name in ("lang", "gold", "method", "tokenizer", "documents")}
        row |= result.metrics
        sizes = ("returned", "candidates", "gold_size", "gold_present", "gold_in_candidates")
        row |= {name: record[name] for name in (*sizes, "baseline")}
        for name in self.experiment.columns:
            row[f"{name} low"], row[f"{name} high"] = result.intervals.get(name, (None, None))
            if self.experiment.baseline:
                compared = result.comparisons.get(name)
                row[f"{name} p"] = compared and compared.p
        last = ("signature", "cpu_seconds", "failures", *_MAY_BE_MISSING)
        return row | {name: record[name] for name in last}

    def _document_rows(self) -> list[dict[str, Any]]:
        rows = []
        for section in self.sections:
            for result in section.results:
                metrics = result.per_document()
                about = {"lang": result.lang, "gold": result.gold, "method": result.method}
                for row, (name, found) in enumerate(
                    zip(section.ids, result.predictions, strict=True)
                ):
                    rows.append(
                        about
                        | {"id": name}
                        | {metric: values[row] for metric, values in metrics.items()}
                        | {"keyphrases": found.phrases, "cpu_seconds": found.cpu_seconds}
                        | {"error": found.error or None}
                    )
        return rows

    def _verdict_rows(self) -> Iterator[dict[str, Any]]:
        tables: list[tuple[str | None, str | None, dict[str, Verdict]]] = [
            (each.lang, each.gold, each.verdicts) for each in self.sections
        ]
        for lang, gold, by_metric in [*tables, (None, None, self.overall_verdicts)]:
            for verdict in by_metric.values():
                yield {
                    "lang": lang,
                    "gold": gold,
                    "metric": verdict.metric,
                    "leader": verdict.leader,
                    "rival": verdict.rival,
                    "comparison": verdict.comparison and asdict(verdict.comparison),
                    "text": verdicts.sentence(verdict),
                }

    def _frame(self, rows: list[dict[str, Any]]) -> "DataFrame":
        # A column of numbers stays one, though all its values are missing.
        numbers = [
            name for name in rows[0] if "@" in name or name in ("cpu_seconds", *_MAY_BE_MISSING)
        ]
        return as_frame(rows).astype(dict.fromkeys(numbers, float))


def as_frame(rows: list[dict[str, Any]]) -> "DataFrame":
    try:
        import pandas
    except ImportError as error:
        raise missing_extra("A DataFrame needs pandas.", "pandas") from error
    return pandas.DataFrame(rows)
