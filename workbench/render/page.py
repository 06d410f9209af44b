"""A report as HTML: one page with charts and every document, or tables for a notebook."""

import json
from math import ceil
from typing import Any

from markupsafe import Markup

from workbench.evaluation.diagnostics import review
from workbench.evaluation.matching import GoldKeys, locate
from workbench.evaluation.metrics import N, curve, cutoff_of, depth, places
from workbench.evaluation.scores import Result, Scores, Section
from workbench.render import grids, legends
from workbench.render.html import fill
from workbench.render.plot import colours
from workbench.render.safety import printable

_MOST_POINTS = 100


def page(scores: Scores) -> str:
    names = ", ".join(dict.fromkeys(section.gold for section in scores.sections))
    origins = {scores.short_name(each): each.provenance for each in scores.sections}
    curves = [{each.method: _curve(each) for each in one.results} for one in scores.sections]
    points = [point for lines in curves for line in lines.values() for point in line]
    pieces = fill(
        "report.html",
        "page.js",
        title=f"Keyphrase evaluation: {names}",
        scores=scores,
        grids=grids,
        legends=legends,
        colours=colours(scores),
        bounds=_bounds,
        # A metric's bars start at 0, and have one scale in all sections.
        bar_tops={
            name: max(_bounds(result, name)[1] for result in scores.results) or 1
            for name in scores.experiment.charted
        },
        curves=curves,
        recall_top=_round_up(max(recall for recall, _ in points)),
        precision_top=_round_up(max(precision for _, precision in points)),
        documents=_documents_json(scores),
        provenance=any(origins.values()) and json.dumps(origins, indent=1, ensure_ascii=False),
    )
    return "".join(pieces)


def notebook_tables(scores: Scores) -> str:
    return "".join(fill("notebook.html", scores=scores, grids=grids, legends=legends))


def _bounds(result: Result, name: str) -> tuple[float, float]:
    value = result.metrics[name] or 0
    return result.intervals.get(name, (value, value))


def _curve(result: Result) -> list[tuple[float, float]]:
    longest = result.experiment.longest
    last = min(each.gold for each in result.matches) if longest == N else longest
    return curve(result.matches, min(last, _MOST_POINTS), result.experiment.precision)


def _round_up(share: float) -> float:
    """So that the four steps of an axis are whole percents."""
    return max(ceil(share * 5 - 1e-9), 1) / 5


def _documents_json(scores: Scores) -> Markup:
    """Without "<", so that no text can end the script element that holds it."""
    sections = [
        {
            "title": printable(grids.section_title(scores, section)),
            "lang": printable(section.lang),
            "methods": [printable(result.method) for result in section.results],
            "documents": [_document(scores, section, row) for row in range(len(section.documents))],
        }
        for section in scores.sections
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
        "k": k,
        "runs": runs,
        "spans": list(locate(keys, text, matcher).values()),
    }
