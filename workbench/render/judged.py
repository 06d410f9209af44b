"""The report of judgments: the verdict as blocks, and as records for JSON, CSV and pandas."""

from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import figure
from workbench.evaluation.pooling import MARGIN, MOST_DOCUMENTS, Interval, PoolResult, PoolScores
from workbench.evaluation.statistics import ALPHA
from workbench.render import blocks, grids, sentences
from workbench.render.blocks import Bars, Block, Caption, Cell, Grid, Medium, Paragraph
from workbench.render.exports import Exportable, json_values

_POINTS = round(100 * MARGIN)


class JudgedReport(PoolScores, Exportable):
    """What `verdict` returns. Print it, or show it in a notebook."""

    @property
    def title(self) -> str:
        documents = "1 document" if self.documents == 1 else f"{self.documents:,} documents"
        return f"Judgments '{self.name}' ({self.lang}), on {documents}"

    @property
    def sentence(self) -> str:
        if not self.judged:
            return "No document counts yet, so there is no verdict."
        if len(self.methods) == 1:
            return f"{self.leader} is the only method, so nothing is compared."
        tests = [test for test in self.comparisons if test.method == self.leader]
        ahead, level, undecided = (
            sentences.listed([test.rival for test in tests if test.outcome == outcome])
            for outcome in ("ahead", "level", "open")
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

    def blocks(self, medium: Medium, details: bool = False, errors: bool = False) -> list[Block]:
        answer = Paragraph(self.sentence, "answer")
        rest = self._methods_table() if self.judged else []
        rest += self._pairs_table() if self.comparisons else []
        rest += [blocks.Notes(self._notes), Paragraph(self.signature, "signature")]
        if medium == "terminal":
            return [answer, blocks.Heading(self.title), *rest]
        chart = [self._chart()] if self.judged else []
        return [answer, *chart, *[blocks.Heading("Details")] * (medium == "page"), *rest]

    def to_json(self, per_document: bool = False) -> dict[str, Any]:
        """As JSON values, in the form of `judge --format json`."""
        about = ("signature", "name", "lang", "top", "documents", "remaining")
        record = {name: getattr(self, name) for name in about}
        record["verdict"] = {
            "text": self.sentence,
            "decided": self.is_decided,
            "leader": self.leader,
            "documents_needed": self.documents_needed,
        }
        record |= {n: getattr(self, n) for n in ("results", "comparisons", "agreement", "notices")}
        return json_values(record | ({"per_document": self._rows(True)} if per_document else {}))

    def _rows(self, per_document: bool) -> list[dict[str, Any]]:
        if not per_document:
            return list(map(self._row, self.results))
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

    def _row(self, result: PoolResult) -> dict[str, Any]:
        row: dict[str, Any] = {"lang": self.lang, "name": self.name, "method": result.method}
        row |= {"documents": self.documents, "top": self.top}
        for name in ("precision", "recall"):
            low, high = getattr(result, f"{name}_interval") or (None, None)
            row |= {name: getattr(result, name), f"{name} low": low, f"{name} high": high}
        row |= {name: getattr(result, name) for name in ("returned", "cpu_seconds", "failures")}
        pair = (self.leader, result.method)
        test = next((test for test in self.comparisons if (test.method, test.rival) == pair), None)
        row |= {"behind leader": test and test.difference, "p": test and test.p}
        row |= {"verdict": self.sentence, "signature": self.signature}
        return row | {"learned_from": result.learned_from}

    @property
    def _notes(self) -> list[str]:
        notes = []
        if found := self.agreement:
            kappa = "" if found.kappa is None else f" (Cohen's kappa {found.kappa:.2f})"
            notes.append(
                f"{found.judges} judges agree on {found.share:.0%} of the {found.phrases:,} "
                f"phrases that two of them judged{kappa}. A phrase counts by the share that found "
                "it good."
            )
        if self.judged and self.documents_needed > self.remaining:
            notes.append(
                f"Documents left in the sample: {self.remaining:,}, which may be too few. If there "
                "are more, give the files again with a larger --limit. Or choose by speed."
            )
        return [*notes, *self.notices]

    def _chart(self) -> Bars:
        if not self.judged:
            raise WorkbenchError("There is nothing to draw yet. Judge a document first.")
        rows, labels = self.results, [row.method for row in self.results]
        precisions = [grids.figure_cell("P", row.precision, row.precision_interval) for row in rows]
        recalls = [grids.figure_cell("R", row.recall, row.recall_interval) for row in rows]
        columns = {f"P@{self.top}": precisions, "Pool recall": recalls}
        units = {name: grids.with_unit(name) for name in columns}
        learned = {row.method: row.learned_from for row in rows}
        return Bars([Grid("", labels, columns)], units, blocks.colours(labels), learned, top=1)

    def _methods_table(self) -> list[Block]:
        rows, top = self.results, self.top
        columns = {
            f"P@{top}": [Cell(figure("P", row.precision)) for row in rows],
            grids.INTERVAL: grids.column((row.precision_interval for row in rows), _ends),
            "Pool recall": [Cell(figure("R", row.recall)) for row in rows],
            "Returned": [Cell(f"{row.returned:.1f}") for row in rows],
        }
        legend = (
            f"In percent, the mean over documents. P@{top}: good phrases divided by {top}, even if "
            "fewer are returned. Pool recall: the share of all good phrases, added ones too, that "
            "the method found. Intervals hold whenever you stop, from ten documents on."
        )
        if any(row.cpu_seconds is not None for row in rows):
            columns[grids.CPU] = [grids.cpu_cell(row.cpu_seconds, self.documents) for row in rows]
            legend += f" {grids.CPU}: for a document, without loading."
        if any(row.failures for row in rows):
            columns[grids.FAILED] = [Cell(f"{row.failures:,}") for row in rows]
        columns[grids.LEARNED] = [Cell(row.learned_from) for row in rows]
        legend += f" {sentences.LEARNED}"
        text, labels = f"{self.title}. {self.sentence}", [row.method for row in rows]
        caption = Caption(text, [f"{self.name} method"], [legend, *self._notes])
        return [Grid("Method", labels, columns, caption=caption), Paragraph(legend, "legend")]

    def _pairs_table(self) -> list[Block]:
        tests = self.comparisons
        columns = {
            "Diff.": [Cell(grids.difference("P", test.difference)) for test in tests],
            grids.INTERVAL: [Cell(_ends(test.interval)) for test in tests],
            "p": [Cell(grids.p_value(test.p)) for test in tests],
            "Outcome": [Cell(test.outcome) for test in tests],
        }
        legend = (
            f"The first method's P@{self.top} minus the second's. Ahead: p < {ALPHA} in a paired "
            "sequential t-test, Holm-corrected, which assumes roughly normal leads. "
            f"Level: the interval lies within {_POINTS} points, after 60 documents or more."
        )
        labels = [f"{test.method} vs {test.rival}" for test in tests]
        caption = Caption("Paired tests.", [f"{self.name} pair"], [legend])
        return [Grid("Pair", labels, columns, caption=caption), Paragraph(legend, "legend")]


def rough_count(documents: int) -> str:
    """A forecast in words, rounded up so that it does not pass for more than it is."""
    if documents >= MOST_DOCUMENTS:
        return f"over {MOST_DOCUMENTS:,}"
    step = 5 if documents <= 100 else 50
    return f"about {-(-documents // step) * step:,}"


def _ends(interval: Interval) -> str:
    return " to ".join(figure("P", end) for end in interval)
