"""A report as HTML: one page with charts and the documents, or tables for a notebook."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from math import ceil
from typing import Any

from markupsafe import Markup

from workbench.evaluation.diagnostics import curve, review
from workbench.evaluation.error_analysis import analyse_errors
from workbench.evaluation.matching import locate
from workbench.evaluation.metrics import WHOLE_LIST, cutoff_of, depth, places
from workbench.evaluation.results import Result, Section
from workbench.evaluation.scores import Overall, Scores
from workbench.goldset.keys import GoldKeys
from workbench.render import error_tables, grids, legends, verdicts
from workbench.render.html import fill
from workbench.render.plot import colours
from workbench.render.safety import printable
from workbench.runtime.workers import chunks

_MOST_POINTS = 100
# Past these, a page would be slow to write and to open, and shows a sample of the documents.
MOST_DOCUMENTS, MOST_CHARACTERS = 3_000, 20_000_000
_HELPERS: dict[str, Any] = {
    "grids": grids,
    "legends": legends,
    "verdicts": verdicts,
    "error_tables": error_tables,
}


def page(scores: Scores) -> str:
    names = ", ".join(dict.fromkeys(section.gold for section in scores.sections))
    origins = {scores.short_name(each): each.provenance for each in scores.sections}
    charts: list[tuple[str, Sequence[Result | Overall]]] = [
        (grids.section_title(scores, section), section.results) for section in scores.sections
    ]
    if grids.has_overall(scores):
        charts.insert(0, (grids.overall_title(scores), scores.overall))
    shown = _documents_shown(scores.sections)
    pieces = fill(
        "report.html",
        "page.js",
        title=f"Keyphrase evaluation: {names}",
        scores=scores,
        **_HELPERS,
        colours=colours(scores),
        bounds=_bounds,
        bars=[
            (
                caption,
                rows,
                {name: max(_bounds(row, name)[1] for row in rows) or 1 for name in part},
            )
            for part in chunks(scores.experiment.charted, 2)
            for caption, rows in charts
        ],
        curves=list(map(_curves, scores.sections)),
        analyses=[analyse_errors(section, scores.experiment) for section in scores.sections],
        documents=_documents_json(scores, shown),
        shown=sum(shown),
        total=sum(len(each.documents) for each in scores.sections),
        provenance=any(origins.values()) and json.dumps(origins, indent=1, ensure_ascii=False),
    )
    return "".join(pieces)


def notebook_tables(scores: Scores) -> str:
    return "".join(fill("notebook.html", scores=scores, **_HELPERS))


def _bounds(row: Result | Overall, name: str) -> tuple[float, float]:
    value = row.metrics[name] or 0
    return row.intervals.get(name, (value, value))


def _curves(section: Section) -> tuple[dict[str, list[tuple[float, float]]], float, float]:
    """Each method's points, and where the axes of recall and of precision end."""
    lines = {result.method: _curve(result) for result in section.results}
    recalls, precisions = zip(*(point for line in lines.values() for point in line), strict=True)
    return lines, _round_up(max(recalls)), _round_up(max(precisions))


def _curve(result: Result) -> list[tuple[float, float]]:
    longest = result.experiment.longest
    last = min(places(longest, each.gold) for each in result.matches)
    return curve(result.matches, min(last, _MOST_POINTS), result.experiment.precision)


def _round_up(share: float) -> float:
    """So that the four steps of an axis are whole percents."""
    step = 0.04 if share <= 0.2 else 0.2
    return max(ceil(share / step - 1e-9), 1) * step


def _documents_shown(sections: Sequence[Section]) -> list[int]:
    """How many of each section's, which come in a seeded order. Only the largest are cut."""
    lengths = [[len(document.text) for document in each.documents] for each in sections]

    def is_too_much(most: int) -> bool:
        shown = [length for each in lengths for length in each[:most]]
        return len(shown) > MOST_DOCUMENTS or sum(shown) > MOST_CHARACTERS

    most = max(bisect_left(range(MOST_DOCUMENTS + 1), True, key=is_too_much) - 1, 1)
    return [min(len(each), most) for each in lengths]


def _documents_json(scores: Scores, shown: Sequence[int]) -> Markup:
    """Without "<", so that no text can end the script element that holds it."""
    sections = [
        {
            "title": printable(grids.section_title(scores, section)),
            "lang": printable(section.lang),
            "methods": [printable(result.method) for result in section.results],
            "documents": [_document(scores, section, row) for row in range(count)],
        }
        for section, count in zip(scores.sections, shown, strict=True)
    ]
    text = json.dumps(sections, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def _document(scores: Scores, section: Section, row: int) -> dict[str, Any]:
    """A phrase's last field is its place in `spans`, which count code points."""
    document, matcher, experiment = section.documents[row], section.matcher, scores.experiment
    gold = GoldKeys(document, matcher)
    k, read = places(cutoff_of(experiment.headline), len(gold)), depth(experiment.k, len(gold))
    keys: dict[str, int] = {}

    def entry(phrase: str, status: str, stemmed: bool = False) -> tuple[str, str, int]:
        return printable(phrase), status, keys.setdefault(matcher.key(phrase, stemmed), len(keys))

    reviews = (review(gold, r.predictions[row], r.matches[row], k, read) for r in section.results)
    runs = [
        {
            "phrases": [entry(*phrase) for phrase in each.phrases],
            "misses": [entry(*miss, document.stemmed) for miss in each.misses],
        }
        for each in reviews
    ]
    text = printable(document.text.replace("\r\n", "\n"))
    return {
        "name": printable(grids.document_title(document)),
        "text": text,
        "gold": len(gold),
        "k": None if k == WHOLE_LIST else k,
        "runs": runs,
        "spans": list(locate(keys, text, matcher).values()),
    }
