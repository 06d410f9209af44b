"""An evaluation as one HTML page that needs no other file and no network."""

import json
from collections.abc import Iterator

from workbench.evaluation.overview import Evaluation
from workbench.render import charts, grids, legends
from workbench.render.drilldown import documents_json
from workbench.render.grids import Cell, Grid
from workbench.render.markup import asset, element, escape, page_end, page_start


def page(evaluation: Evaluation) -> str:
    names = ", ".join(dict.fromkeys(section.gold for section in evaluation.sections))
    script = asset("page.js")
    start = page_start(f"Keyphrase evaluation: {names}", script)
    return "\n".join([start, *_summary(evaluation), *_details(evaluation), page_end(script), ""])


def _summary(evaluation: Evaluation) -> Iterator[str]:
    yield _table(grids.data_grid(evaluation)) + _legend(legends.data(evaluation))
    if evaluation.notices:
        notes = (element("li", escape(text)) for text in evaluation.notices)
        yield element("ul", "".join(notes), class_="notes")
    if grids.has_overall(evaluation):
        yield element("h2", grids.overall_title(evaluation))
        yield _table(grids.overall_grid(evaluation)) + _legend(legends.overall(evaluation))
        yield _table(grids.metric_grid(evaluation, evaluation.settings.headline))
    if paper := evaluation.published:
        yield element("h2", legends.BESIDE_THE_PAPER)
        yield _table(grids.published_grid(evaluation, paper)) + _legend(legends.published(paper))
    yield element("h2", "Precision and recall")
    yield _legend("In percent. The thin lines are 95% bootstrap intervals.")
    yield charts.bar_charts(evaluation)
    yield element("h2", "Precision against recall")
    yield _legend("A line runs from the top phrase alone to the largest cut-off.")
    yield charts.key(evaluation) + charts.curve_charts(evaluation)


def _details(evaluation: Evaluation) -> Iterator[str]:
    yield element("h2", "Scores")
    scores = legends.scores(evaluation, "The highest is bold.")
    yield _legend(f"{scores} {legends.details(evaluation)}")
    yield from (_table(grids.joined_grid(evaluation, each)) for each in evaluation.sections)
    yield asset("documents.html")
    yield element("script", documents_json(evaluation), type="application/json", id="data")
    yield element("h2", "Signature") + element("pre", escape(evaluation.signature))
    # The page holds the texts, so it carries their credit.
    origins = {evaluation.short_name(each): each.provenance for each in evaluation.sections}
    if any(origins.values()):
        credit = element("pre", escape(json.dumps(origins, indent=1, ensure_ascii=False)))
        yield element("details", element("summary", "Where the texts come from") + credit)


def _legend(text: str) -> str:
    return element("p", escape(text), class_="legend")


def _table(grid: Grid) -> str:
    head = "".join(element("th", escape(name), scope="col") for name in [grid.title, *grid.columns])
    rows = (
        element("tr", element("th", escape(label), scope="row") + "".join(map(_cell, cells)))
        for label, cells in grid.rows
    )
    content = element("thead", element("tr", head)) + element("tbody", "".join(rows))
    return element("div", element("table", content), class_="scroll")


def _cell(cell: Cell) -> str:
    text = element("b", escape(cell.text)) if cell.highest else escape(cell.text)
    return element("td", text + (element("sup", cell.verdict) if cell.verdict else ""))
