"""The tables of an evaluation's scores, with each figure as the text that all formats show."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, product, starmap
from typing import Any, TypeAlias

from workbench.evaluation.metrics import NONE, cutoff_of, figure, is_count, mean
from workbench.evaluation.published import Published
from workbench.evaluation.results import Scores, Section, closest
from workbench.evaluation.statistics import Figures
from workbench.methods.base import THIS_SET, UNKNOWN
from workbench.methods.llm.costs import money
from workbench.render.blocks import BETTER, WORSE, Bars, Cell, Grid, colours

CPU, FAILED, UNJUDGED = "CPU ms", "Failed", "Unjudged"
TOKENS_IN, COST, INTERVAL = "Tokens in", "Cost", "95% interval"
LEARNED = "Learned from"
FLOOR, _MEAN = "popular (floor)", "Mean"
_OtherRow: TypeAlias = dict[tuple[str, str], Mapping[str, float | None]]  # by language and set
_percent, _tenths, _whole = "{:.0%}".format, "{:.1f}".format, "{:,.0f}".format


def section_title(report: Scores, section: Section) -> str:
    name = section.gold if report.has_several_sets else section.language_name
    return f"{name} ({section.lang})"


def document_title(identifier: str, title: str) -> str:
    return ": ".join(dict.fromkeys(filter(None, (identifier, title))))


def section_number(report: Scores, section: Section) -> int:
    return [one is section for one in report.sections].index(True)


def anchor(report: Scores, section: Section, part: str = "scores") -> str:
    return f"{part}-{section_number(report, section)}"


def answer_grid(report: Scores, with_links: bool) -> Grid:
    """For each section: the method to take, its lead over the next, and whether that is sure."""
    metric, rows = report.experiment.headline, []
    for section in report.sections:
        found = section.verdicts[metric]
        best = max(section.results, key=lambda result: result.rounded(metric))
        second, lead = next(iter(found.leads.items()), (NONE, None))
        is_sure = all(test.significant for test in found.leads.values())
        sure = "yes" if is_sure else "tie" if found.tied else "no"
        row = {
            "Take": Cell(found.leader or NONE),
            metric: Cell(figure(metric, best.metrics[metric])),
            "Next": Cell(second),
            "Lead": Cell(difference(metric, lead.difference) if lead else NONE),
            "Significant": Cell(sure if lead else NONE),
            "Documents": Cell(sample_size(section, section.documents_in(metric))),
        }
        errors = Cell("errors", link=anchor(report, section, "errors"))
        rows.append(row | {"": errors} if with_links else row)
    grid = _by_section(report, {name: [row[name] for row in rows] for name in rows[0]})
    return grid._replace(of_words=("Take", "Next", "Significant"), spare=("Documents", "Next"))


def languages_grid(report: Scores) -> Grid:
    """Precision and recall, or the chosen metrics: a row for each section, under each method."""
    columns, heads, names = {}, {}, report.experiment.charted
    across = {name: sets_grid(report, [name], with_mean=True) for name in names}
    labels = [title for title in across[names[0]].columns if title != LEARNED]
    for (row, method), name in product(enumerate(across[names[0]].labels), names):
        if method != FLOOR:
            columns[f"{method} {name}"] = [across[name].columns[at][row] for at in labels]
            heads[f"{method} {name}"] = method, name
    links = [anchor(report, section) for section in report.sections]
    return Grid("", labels, columns, not report.experiment.baseline, heads=heads, links=links)


def _by_section(report: Scores, columns: dict[str, list[Cell]]) -> Grid:
    titles = [section_title(report, section) for section in report.sections]
    links = [anchor(report, section) for section in report.sections]
    title = "Gold set" if report.has_several_sets else "Language"
    return Grid(title, titles, _filled(columns), links=links)


def data_grid(report: Scores) -> Grid:
    """The sizes of the gold sets, and of the references and indexes that were used."""
    sections, firsts = report.sections, [section.results[0] for section in report.sections]

    def used(kind: str, told: Callable[[Any], str]) -> Iterable[str | None]:
        """A stored model may bring its own. The first tokenizer's size stands for all."""
        for section in sections:
            by_name: dict[str, Any] = {}
            for facts in filter(None, (r.run.resources.get(kind) for r in section.results)):
                by_name.setdefault(facts["name"], facts)
            yield ", ".join(map(told, by_name.values())) or None

    columns = {
        "Documents": column(sections, lambda section: sample_size(section, len(section.ids))),
        "Gold each": column((first.gold_size for first in firsts), _tenths),
        "In text": column((first.gold_present for first in firsts), _percent),
        "Reference": column(used("reference", lambda r: f"{r['name']} {_short(r['words'])}"), str),
        "Index": column(used("index", lambda index: f"{index['articles']:,}"), str),
    }
    return _by_section(report, columns)


def sample_size(section: Section, size: int) -> str:
    is_sample = section.available > len(section.documents)
    return f"{size:,} of {section.available:,}" if is_sample else f"{size:,}"


def _score_grid(report: Scores, title: str, section: Section | None, names: Iterable[str]) -> Grid:
    """The metrics of a section or, without one, their means. The other rows follow the methods'."""
    rows, sections = (section.results, [section]) if section else (report.overall, report.sections)
    others = other_rows(report, sections, report.experiment.columns)
    columns = {
        name: [*_scores(rows, name), *(_mean_cell(row, sections, name) for row in others.values())]
        for name in names
    }
    labels = [*(row.method for row in rows), *others]
    return Grid(title, labels, columns, not report.experiment.baseline)


def bars(report: Scores, titles: Mapping[str, Section | None], names: Iterable[str] = ()) -> Bars:
    """The chart of these sections, by default of P and R. None stands for the mean of all."""
    units = {name: with_unit(name) for name in names or report.experiment.charted}
    tables = [_score_grid(report, title, section, units) for title, section in titles.items()]
    labels = list(dict.fromkeys(chain(report.methods, *(grid.labels for grid in tables))))
    learned = {label: learned_from(report, label) for label in labels}
    return Bars(tables, units, colours(labels), learned)


def learned_from(report: Scores, method: str) -> str:
    """Over all sections. If they differ, it says in how many of them this holds."""
    sources = [result.learned_from for result in report.results_of(method)]
    if not sources:
        return THIS_SET if method == FLOOR else UNKNOWN
    count = sources.count(source := closest(sources))
    return source if count == len(sources) else f"{source} in {count} of {len(sources)}"


def score_tables(report: Scores, section: Section | None, is_narrow: bool) -> list[Grid]:
    """The scores of a section or, without one, their means. If `is_narrow`, details stand apart."""
    rows: Sequence[Figures] = section.results if section else report.overall
    title = section_title(report, section) if section else "Overall"
    name = report.experiment.headline
    scores = _score_grid(report, title, section, report.experiment.columns)
    tests, prefix = [row.comparisons.get(name) for row in rows], "" if is_narrow else f"{name} "
    details = {
        prefix + INTERVAL: [Cell("-".join(cell.interval) or NONE) for cell in _scores(rows, name)],
        f"{prefix}Diff.": column(tests, lambda test: difference(name, test.difference)),
        f"{prefix}p": column(tests, lambda test: p_value(test.p)),
    }
    returned = {"Returned": column((row.returned for row in rows), _tenths)}
    learned = [Cell(learned_from(report, label)) for label in scores.labels]
    if section:
        more = {LEARNED: [*(Cell(row.learned_from) for row in rows), *learned[len(rows) :]]}
        details |= returned
        details["Candidates"] = column((row.candidates for row in section.results), _whole)
        details["Ceiling"] = column((row.gold_in_candidates for row in section.results), _percent)
        name += f" in {report.short_name(section)}" if len(report.sections) > 1 else ""
    else:
        wins = column((row.wins for row in report.overall), str)
        more = returned | {"Wins": wins, LEARNED: learned}
    details = _filled(details) | absence_column(rows) | cost_columns(rows)
    for head, cells in (more if is_narrow else more | details).items():
        scores.columns[head] = cells + [Cell(NONE)] * (len(scores.labels) - len(cells))
    return [scores, Grid(name, scores.labels[: len(rows)], details)] if is_narrow else [scores]


def sets_grid(report: Scores, names: Sequence[str], with_mean: bool = False) -> Grid:
    """One metric, at one cut-off or several, in all sections: the table that papers print."""
    by_gold = len(names) > 1 and len({section.lang for section in report.sections}) == 1
    tables: dict[str, tuple[Sequence[Figures], Sequence[Section]]] = {
        one.gold if by_gold else report.short_name(one): (one.results, [one])
        for one in report.sections
    }
    if with_mean and report.has_overall:
        tables[_MEAN] = report.overall, report.sections
    others, columns, heads = other_rows(report, report.sections, names), {}, {}
    for (title, (rows, sections)), name in product(tables.items(), names):
        key = f"{title} {name}" if len(names) > 1 else title
        cells = dict(zip((row.method for row in rows), _scores(rows, name), strict=True))
        columns[key] = [cells.get(method, Cell(NONE)) for method in report.methods]
        columns[key] += (_mean_cell(row, sections, name) for row in others.values())
        heads[key] = title, f"@{cutoff_of(name)}"
    labels, stars = [*report.methods, *others], not report.experiment.baseline
    if len(names) > 1:
        return Grid(names[0].partition("@")[0], labels, columns, stars, heads=heads)
    columns[LEARNED] = [Cell(learned_from(report, label)) for label in labels]
    return Grid(names[0], labels, columns, stars)


def other_rows(
    report: Scores, sections: Sequence[Section], names: Iterable[str]
) -> dict[str, _OtherRow]:
    """Rows that take no part in the comparison: a paper's, and the floor if it beats a method."""
    rows: dict[str, _OtherRow] = defaultdict(dict)
    published = report.experiment.published
    has_floor = any(starmap(Section.under_floor, product(report.sections, names)))
    for section in sections:
        name = report.published_name(section)
        for method, metrics in published.sets[name].items() if published and name else ():
            rows[f"{method} (published)"][section.lang, section.gold] = metrics
    for floor in (section.floor for section in sections if section.floor and has_floor):
        rows[FLOOR][floor.lang, floor.gold] = floor.metrics
    return rows


def _mean_cell(row: _OtherRow, sections: Sequence[Section], name: str) -> Cell:
    values = [row.get((section.lang, section.gold), {}).get(name) for section in sections]
    return figure_cell(name, None if None in values else mean(values))


def paper_grid(report: Scores, name: str) -> Grid:
    """One metric in all sections and overall, under their numbers of documents."""
    grid, sizes = sets_grid(report, [name], True), [s.documents_in(name) for s in report.sections]
    for title, cells in cost_columns(report.overall).items():
        costs = dict(zip((row.method for row in report.overall), cells, strict=True))
        grid.columns[title] = [costs.get(label, Cell(NONE)) for label in grid.labels]
    grid.columns[LEARNED] = grid.columns.pop(LEARNED)  # after the figures
    heads = dict(zip(grid.columns, map(sample_size, report.sections, sizes), strict=False))
    heads[_MEAN] = f"{sum(sizes):,}"
    columns = {at: [Cell(heads.get(at, "")), *cells] for at, cells in grid.columns.items()}
    return Grid(name, ["Documents", *grid.labels], columns)


def published_grid(report: Scores, published: Published) -> Grid:
    """Each of a paper's rows, under ours."""
    rows: dict[str, Mapping[str, float | None]] = {}
    for theirs in published.figures:
        method, lang = theirs["method"], theirs["lang"]
        label = f"{method} ({lang})" if lang else method
        rows[f"{label}: here"] = report.mean_metrics(method, lang)
        rows[f"{label}: paper"] = theirs["metrics"]
    names = dict.fromkeys(name for theirs in published.figures for name in theirs["metrics"])
    columns = {name: [Cell(figure(name, row.get(name))) for row in rows.values()] for name in names}
    return Grid("Method", list(rows), columns)


def cost_columns(rows: Sequence[Figures]) -> dict[str, list[Cell]]:
    """Where any row has them: CPU time, tokens, their cost, failures and unjudged phrases."""
    columns = {
        CPU: [cpu_cell(row.cpu_seconds, row.documents) for row in rows],
        TOKENS_IN: column((row.input_tokens for row in rows), _short),
        "Tokens out": column((row.output_tokens for row in rows), _short),
        COST: column((row.cost for row in rows), money),
    }
    columns |= _filled({FAILED: column((row.failures for row in rows), _whole)}, "0")
    return _filled(columns | {UNJUDGED: column((row.unjudged for row in rows), _percent)})


def absence_column(rows: Sequence[Figures]) -> dict[str, list[Cell]]:
    """Nothing for a column of zeros, as extractors give."""
    return _filled({"Not in text": column((row.not_in_text for row in rows), _percent)}, "0%")


def column(values: Iterable[Any], written: Callable[[Any], str]) -> list[Cell]:
    return [Cell(NONE if value is None else written(value)) for value in values]


def _filled(columns: dict[str, list[Cell]], blank: str = NONE) -> dict[str, list[Cell]]:
    """The columns that hold more than NONE and `blank`."""
    blanks = {Cell(NONE), Cell(blank)}
    return {name: cells for name, cells in columns.items() if set(cells) - blanks}


def _scores(rows: Sequence[Figures], name: str) -> list[Cell]:
    """One metric's cells. Figures that are printed alike are marked alike, unless all are."""
    distinct = {figure(name, row.metrics[name]) for row in rows} - {NONE}
    highest = max(distinct, key=float) if len(distinct) > 1 else None
    cells = []
    for row in rows:
        cell = figure_cell(name, row.metrics[name], row.intervals.get(name))
        if (test := row.comparisons.get(name)) and test.significant:
            cell = cell._replace(verdict=BETTER if test.difference > 0 else WORSE)
        cells.append(cell._replace(highest=cell.text == highest))
    return cells


def figure_cell(name: str, value: float | None, ends: tuple[float, float] | None = None) -> Cell:
    interval, length = tuple(figure(name, end) for end in ends or ()), value or 0
    return Cell(figure(name, value), interval=interval, bar=(length, *(ends or (length, length))))


def cpu_cell(seconds: float | None, documents: int) -> Cell:
    """The milliseconds for one document."""
    if seconds is None:
        return Cell(NONE)
    each = seconds / documents
    return Cell(f"{1000 * each:,.{0 if each >= 0.1 else 1 if each >= 0.001 else 2}f}")


def difference(metric: str, value: float) -> str:
    text = figure(metric, abs(value))
    return text if float(text) == 0 else f"{'-' if value < 0 else '+'}{text}"


def with_unit(metric: str) -> str:
    return metric if is_count(metric) else f"{metric} (%)"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _short(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:,.1f}M"
    return f"{count / 1e3:.0f}k" if count >= 10_000 else f"{count:,}"
