"""An evaluation's tables, as text that is not yet laid out. All formats show these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.evaluation.overview import Evaluation, Overall
from workbench.evaluation.published import Published
from workbench.evaluation.results import Result, Section
from workbench.render.cells import NONE, difference, figure, p_value, short_number

HIGHEST, BETTER, WORSE = "*", "+", "-"
_OF_HEADLINE = ("95% interval", "Diff.", "p")


@dataclass(frozen=True)
class Cell:
    text: str
    highest: bool = False
    verdict: str = ""  # BETTER or WORSE than the baseline, if significantly so


@dataclass(frozen=True)
class Grid:
    """`title` heads the column of `labels`."""

    title: str
    labels: list[str]
    columns: dict[str, list[Cell]]

    @property
    def rows(self) -> list[tuple[str, list[Cell]]]:
        return [
            (label, [cells[row] for cells in self.columns.values()])
            for row, label in enumerate(self.labels)
        ]


def section_title(evaluation: Evaluation, section: Section) -> str:
    name = section.gold if evaluation.has_several_sets else section.language_name
    return f"{name} ({section.lang})"


def overall_title(evaluation: Evaluation) -> str:
    kind = "sets" if evaluation.has_several_sets else "languages"
    return f"Mean of {len(evaluation.sections)} {kind}"


def has_overall(evaluation: Evaluation) -> bool:
    return len(evaluation.sections) > 1 and bool(evaluation.overall)


def data_grid(evaluation: Evaluation) -> Grid:
    rows = list(map(_data, evaluation.sections))
    columns = {name: [Cell(row[name]) for row in rows] for name in rows[0]}
    titles = [section_title(evaluation, section) for section in evaluation.sections]
    return Grid("Gold set" if evaluation.has_several_sets else "Language", titles, _used(columns))


def score_grid(evaluation: Evaluation, section: Section) -> Grid:
    results = section.results
    columns = {name: _scores(results, name) for name in evaluation.settings.columns}
    return Grid(section_title(evaluation, section), [each.method for each in results], columns)


def detail_grid(evaluation: Evaluation, section: Section) -> Grid:
    """How sure the headline metric is, and what the methods had to choose from."""
    name = evaluation.settings.headline
    rows = [_details(result, name) for result in section.results]
    columns = {header: [Cell(row[header]) for row in rows] for header in rows[0]}
    return Grid(name, [result.method for result in section.results], _used(columns))


def joined_grid(evaluation: Evaluation, section: Section) -> Grid:
    """Scores and details in one table, where there is room."""
    scores, details = score_grid(evaluation, section), detail_grid(evaluation, section)
    columns = {
        f"{details.title} {name}" if name in _OF_HEADLINE else name: cells
        for name, cells in details.columns.items()
    }
    return Grid(scores.title, scores.labels, scores.columns | columns)


def metric_grid(evaluation: Evaluation, name: str) -> Grid:
    """One metric in all sections."""
    columns = {}
    for section in evaluation.sections:
        methods = [result.method for result in section.results]
        cells = dict(zip(methods, _scores(section.results, name), strict=True))
        column = [cells.get(method, Cell(NONE)) for method in evaluation.methods]
        columns[evaluation.short_name(section)] = column
    return Grid(name, evaluation.methods, columns)


def overall_grid(evaluation: Evaluation) -> Grid:
    rows = evaluation.overall
    columns = {name: _scores(rows, name) for name in evaluation.settings.columns}
    columns["Returned"] = [Cell(f"{row.returned:.1f}") for row in rows]
    columns["Wins"] = [Cell(str(row.wins)) for row in rows]
    return Grid("Overall", [row.method for row in rows], columns)


def published_grid(evaluation: Evaluation, published: Published) -> Grid:
    """Each of a paper's rows, under ours."""
    rows: dict[str, Mapping[str, float | None]] = {}
    for each in published.figures:
        label = f"{each.method} ({each.lang})" if each.lang else each.method
        rows |= {f"{label}: here": evaluation.beside(each), f"{label}: paper": each.metrics}
    names = dict.fromkeys(name for each in published.figures for name in each.metrics)
    columns = {name: [Cell(figure(name, row.get(name))) for row in rows.values()] for name in names}
    return Grid("Method", list(rows), columns)


def _data(section: Section) -> dict[str, str]:
    first, origins = section.results[0], [result.origin for result in section.results]
    sampled = f" of {section.available:,}" * (section.available > first.documents)
    # One size stands for all tokenizers: the first one's.
    reference = next((each.reference for each in origins if each.reference), None)
    index = next((each.index for each in origins if each.index), None)
    return {
        "Documents": f"{first.documents:,}{sampled}",
        "Gold each": f"{first.gold_size:.1f}",
        "In text": f"{first.gold_present:.0%}",
        "Reference": f"{reference.name} {short_number(reference.words)}" if reference else NONE,
        "Index": f"{index.articles:,}" if index else NONE,
    }


def _details(result: Result, name: str) -> dict[str, str]:
    bounds, compared = result.intervals.get(name), result.comparisons.get(name)
    candidates, reachable = result.candidates, result.gold_in_candidates
    return {
        "95% interval": "-".join(figure(name, each) for each in bounds) if bounds else NONE,
        "Diff.": difference(name, compared.difference) if compared else NONE,
        "p": p_value(compared.p) if compared else NONE,
        "Returned": f"{result.returned:.1f}",
        "Candidates": NONE if candidates is None else f"{candidates:,.0f}",
        "Ceiling": NONE if reachable is None else f"{reachable:.0%}",
    }


def _used(columns: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
    return {name: cells for name, cells in columns.items() if set(cells) != {Cell(NONE)}}


def _scores(rows: Sequence[Result | Overall], name: str) -> list[Cell]:
    """Figures that are printed alike are marked alike, unless that is all of them."""
    texts = [figure(name, row.metrics[name]) for row in rows]
    distinct = set(texts) - {NONE}
    highest = max(distinct, key=float) if len(distinct) > 1 else None
    return [
        Cell(text, text == highest, _verdict(row, name))
        for text, row in zip(texts, rows, strict=True)
    ]


def _verdict(row: Result | Overall, name: str) -> str:
    compared = row.comparisons.get(name) if isinstance(row, Result) else None
    if not compared or not compared.significant:
        return ""
    return BETTER if compared.difference > 0 else WORSE
