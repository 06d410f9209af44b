"""A report's tables, as text that is not yet laid out. All formats show these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.evaluation.metrics import is_count
from workbench.evaluation.published import Published
from workbench.evaluation.results import Result, Section
from workbench.evaluation.scores import Overall, Scores
from workbench.goldset.model import GoldDocument
from workbench.methods.llm.costs import money

HIGHEST, BETTER, WORSE = "*", "+", "-"
NONE = "."
CPU, FAILED, NOT_IN_TEXT, UNJUDGED = "CPU ms", "Failed", "Not in text", "Unjudged"
TOKENS_IN, TOKENS_OUT, COST = "Tokens in", "Tokens out", "Cost"
_OF_HEADLINE = ("95% interval", "Diff.", "p")


@dataclass(frozen=True)
class Cell:
    text: str
    highest: bool = False
    verdict: str = ""  # BETTER or WORSE than the baseline, if significantly so
    interval: tuple[str, ...] = ()  # its two ends, if it has one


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


def section_title(report: Scores, section: Section) -> str:
    name = section.gold if report.has_several_sets else section.language_name
    return f"{name} ({section.lang})"


def document_title(document: GoldDocument) -> str:
    return ": ".join(dict.fromkeys(filter(None, (document.id, document.title))))


def overall_title(report: Scores) -> str:
    kind = "sets" if report.has_several_sets else "languages"
    return f"Mean of {len(report.sections)} {kind}"


def has_overall(report: Scores) -> bool:
    return len(report.sections) > 1 and bool(report.overall)


def data_grid(report: Scores) -> Grid:
    columns = _as_columns(list(map(_data, report.sections)))
    titles = [section_title(report, section) for section in report.sections]
    return Grid("Gold set" if report.has_several_sets else "Language", titles, columns)


def score_grid(report: Scores, section: Section) -> Grid:
    results = section.results
    columns = {name: _scores(results, name) for name in report.experiment.columns}
    return Grid(section_title(report, section), [each.method for each in results], columns)


def detail_grid(report: Scores, section: Section) -> Grid:
    """How sure the headline metric is, and what the methods had to choose from."""
    name = report.experiment.headline
    columns = _as_columns([_certainty(each, name) | _choice(each) for each in section.results])
    labels = [result.method for result in section.results]
    return Grid(name, labels, columns | _absence(section.results) | cost_columns(section.results))


def joined_grid(report: Scores, section: Section) -> Grid:
    """Scores and details in one table, where there is room."""
    return _joined(score_grid(report, section), detail_grid(report, section))


def _joined(scores: Grid, details: Grid) -> Grid:
    columns = {
        f"{details.title} {name}" if name in _OF_HEADLINE else name: cells
        for name, cells in details.columns.items()
    }
    return Grid(scores.title, scores.labels, scores.columns | columns)


def metric_grid(report: Scores, name: str) -> Grid:
    """One metric in all sections."""
    columns = {}
    for section in report.sections:
        methods = [result.method for result in section.results]
        cells = dict(zip(methods, _scores(section.results, name), strict=True))
        column = [cells.get(method, Cell(NONE)) for method in report.methods]
        columns[report.short_name(section)] = column
    return Grid(name, report.methods, columns)


def overall_grid(report: Scores) -> Grid:
    rows = report.overall
    columns = {name: _scores(rows, name) for name in report.experiment.columns}
    columns["Returned"] = [Cell(f"{row.returned:.1f}") for row in rows]
    columns["Wins"] = [Cell(str(row.wins)) for row in rows]
    return Grid("Overall", [row.method for row in rows], columns)


def overall_detail_grid(report: Scores) -> Grid:
    name, rows = report.experiment.headline, report.overall
    columns = _as_columns([_certainty(row, name) for row in rows])
    return Grid(name, [row.method for row in rows], columns | _absence(rows) | cost_columns(rows))


def joined_overall_grid(report: Scores) -> Grid:
    return _joined(overall_grid(report), overall_detail_grid(report))


def paper_grid(report: Scores, name: str) -> Grid:
    """One metric in all sections and overall, under their numbers of documents."""
    grid = metric_grid(report, name)
    sizes = [section.documents_in(name) for section in report.sections]
    columns = {
        title: [Cell(f"{size:,}"), *cells]
        for (title, cells), size in zip(grid.columns.items(), sizes, strict=True)
    }

    def add(title: str, first: str, cells: list[Cell]) -> None:
        by_method = dict(zip((row.method for row in report.overall), cells, strict=True))
        columns[title] = [Cell(first), *(by_method.get(each, Cell(NONE)) for each in grid.labels)]

    if has_overall(report):
        add("Mean", f"{sum(sizes):,}", _scores(report.overall, name))
    for title, cells in cost_columns(report.overall).items():
        add(title, "", cells)
    return Grid(name, ["Documents", *grid.labels], columns)


def published_grid(report: Scores, published: Published) -> Grid:
    """Each of a paper's rows, under ours."""
    rows: dict[str, Mapping[str, float | None]] = {}
    for each in published.figures:
        method, lang = each["method"], each["lang"]
        label = f"{method} ({lang})" if lang else method
        rows[f"{label}: here"] = report.mean_metrics(method, lang)
        rows[f"{label}: paper"] = each["metrics"]
    names = dict.fromkeys(name for each in published.figures for name in each["metrics"])
    columns = {name: [Cell(figure(name, row.get(name))) for row in rows.values()] for name in names}
    return Grid("Method", list(rows), columns)


def cost_columns(rows: Sequence[Result | Overall]) -> dict[str, list[Cell]]:
    """CPU time, and where any row has them: tokens, their cost, failures and unjudged phrases."""
    times = (None if row.cpu_seconds is None else row.cpu_seconds / row.documents for row in rows)
    columns = _used({CPU: [Cell(milliseconds(each)) for each in times]})
    columns |= _as_columns(list(map(_usage, rows))) if rows else {}
    if any(row.failures for row in rows):
        columns[FAILED] = [Cell(f"{row.failures:,}") for row in rows]
    shares = [Cell(NONE if row.unjudged is None else f"{row.unjudged:.0%}") for row in rows]
    return columns | _used({UNJUDGED: shares})


def shows_absence(rows: Sequence[Result | Overall]) -> bool:
    """A column of zeros, as extractors give, would tell nothing."""
    return any(round(100 * (row.not_in_text or 0)) for row in rows)


def _absence(rows: Sequence[Result | Overall]) -> dict[str, list[Cell]]:
    cells = [Cell(NONE if row.not_in_text is None else f"{row.not_in_text:.0%}") for row in rows]
    return {NOT_IN_TEXT: cells} if shows_absence(rows) else {}


def _usage(row: Result | Overall) -> dict[str, str]:
    return {
        TOKENS_IN: NONE if row.input_tokens is None else short_number(row.input_tokens),
        TOKENS_OUT: NONE if row.output_tokens is None else short_number(row.output_tokens),
        COST: NONE if row.cost is None else money(row.cost),
    }


def milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return NONE
    return f"{1000 * seconds:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2}f}"


def _data(section: Section) -> dict[str, str]:
    first, used = section.results[0], [result.run.resources for result in section.results]
    sampled = f" of {section.available:,}" if section.available > first.documents else ""
    # One size stands for all tokenizers: the first one's.
    reference = next(filter(None, (each.get("reference") for each in used)), None)
    index = next(filter(None, (each.get("index") for each in used)), None)
    return {
        "Documents": f"{first.documents:,}{sampled}",
        "Gold each": f"{first.gold_size:.1f}",
        "In text": f"{first.gold_present:.0%}",
        "Reference": f"{reference['name']} {short_number(reference['words'])}"
        if reference
        else NONE,
        "Index": f"{index['articles']:,}" if index else NONE,
    }


def _certainty(row: Result | Overall, name: str) -> dict[str, str]:
    compared = row.comparisons.get(name)
    return {
        "95% interval": "-".join(_interval(row, name)) or NONE,
        "Diff.": difference(name, compared.difference) if compared else NONE,
        "p": p_value(compared.p) if compared else NONE,
    }


def _interval(row: Result | Overall, name: str) -> tuple[str, ...]:
    return tuple(figure(name, end) for end in row.intervals.get(name, ()))


def _choice(result: Result) -> dict[str, str]:
    candidates, reachable = result.candidates, result.gold_in_candidates
    return {
        "Returned": f"{result.returned:.1f}",
        "Candidates": NONE if candidates is None else f"{candidates:,.0f}",
        "Ceiling": NONE if reachable is None else f"{reachable:.0%}",
    }


def _as_columns(rows: Sequence[Mapping[str, str]]) -> dict[str, list[Cell]]:
    return _used({name: [Cell(row[name]) for row in rows] for name in rows[0]})


def _used(columns: dict[str, list[Cell]]) -> dict[str, list[Cell]]:
    return {name: cells for name, cells in columns.items() if set(cells) != {Cell(NONE)}}


def _scores(rows: Sequence[Result | Overall], name: str) -> list[Cell]:
    """Figures that are printed alike are marked alike, unless that is all of them."""
    texts = [figure(name, row.metrics[name]) for row in rows]
    distinct = set(texts) - {NONE}
    highest = max(distinct, key=float) if len(distinct) > 1 else None
    return [
        Cell(text, text == highest, _verdict(row, name), _interval(row, name))
        for text, row in zip(texts, rows, strict=True)
    ]


def _verdict(row: Result | Overall, name: str) -> str:
    compared = row.comparisons.get(name)
    if not compared or not compared.significant:
        return ""
    return BETTER if compared.difference > 0 else WORSE


def figure(metric: str, value: float | None) -> str:
    if value is None:
        return NONE
    return f"{value:.2f}" if is_count(metric) else f"{100 * value:.1f}"


def difference(metric: str, value: float) -> str:
    text = figure(metric, abs(value))
    return text if float(text) == 0 else f"{'-' if value < 0 else '+'}{text}"


def scale(metric: str) -> tuple[int, str]:
    """What a metric is multiplied by to be shown, and its name with that unit."""
    return (1, metric) if is_count(metric) else (100, f"{metric} (%)")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def short_number(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:,.1f}M"
    return f"{count / 1e3:.0f}k" if count >= 10_000 else f"{count:,}"
