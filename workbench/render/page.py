"""The parts of an evaluation's report that only a web page has: curves, and the documents."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import ceil
from typing import Any

import numpy as np
from markupsafe import Markup

from workbench.arrays import ratio
from workbench.evaluation.diagnostics import Disagreement, ErrorAnalysis, review
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import locate
from workbench.evaluation.metrics import WHOLE_LIST, Matches, cutoff_of, depth, places
from workbench.evaluation.results import Scores, Section
from workbench.goldset.model import GoldKeys
from workbench.render import grids
from workbench.render.blocks import Block, Embedded, Heading
from workbench.render.safety import printable

_MOST_POINTS = 100
# Past these, a page would be slow to write and to open, and shows a sample of the documents.
MOST_DOCUMENTS, MOST_CHARACTERS = 3_000, 20_000_000


def curves(section: Section) -> tuple[dict[str, list[tuple[float, float]]], float, float]:
    """Each method's points, and where the axes of recall and precision end."""
    lines = {}
    for result in section.results:
        last = min(places(result.experiment.longest, matches.gold) for matches in result.matches)
        lines[result.method] = curve(result.matches, min(last, _MOST_POINTS), result.experiment)
    recall, precision = (_round_up(max(axis)) for axis in zip(*chain(*lines.values()), strict=True))
    return lines, recall, precision


def link(scores: Scores, section: Section, example: Disagreement) -> str:
    """The address at which page.js shows this document, with both methods."""
    methods = [result.method for result in section.results]
    method, rival = map(methods.index, example.scores)
    number, row = grids.section_number(scores, section), section.ids.index(example.id)
    return f"documents?section={number}&method={method}&rival={rival}&list={row}"


def documents(scores: Scores, analyses: Iterable[ErrorAnalysis]) -> Iterator[Block]:
    """The documents with each method's phrases, as JSON for page.js. All examples are there."""
    sampled = zip(scores.sections, _documents_shown(scores.sections), analyses, strict=True)
    shown = [
        sorted({*range(count), *(section.ids.index(example.id) for example in errors.examples)})
        for section, count, errors in sampled
    ]
    sections = [
        {
            "title": printable(grids.section_title(scores, section)),
            "lang": printable(section.lang),
            "direction": section.direction,
            "methods": [printable(result.method) for result in section.results],
            "documents": {row: _document(scores, section, row) for row in rows},
        }
        for section, rows in zip(scores.sections, shown, strict=True)
    ]
    origins = {scores.short_name(section): section.provenance for section in scores.sections}
    text = json.dumps(sections, ensure_ascii=False, separators=(",", ":"))
    content = {
        "json": Markup(text.replace("<", "\\u003c")),  # so that no text can end its script element
        "shown": sum(map(len, shown)),
        "total": sum(len(section.documents) for section in scores.sections),
        "provenance": any(origins.values()) and json.dumps(origins, indent=1, ensure_ascii=False),
    }
    yield from (Heading("Documents"), Embedded("documents.html", content))


def _round_up(share: float) -> float:
    """The end of an axis, such that its four steps are whole percents."""
    step = 0.04 if share <= 0.2 else 0.2
    return max(ceil(share / step - 1e-9), 1) * step


def _documents_shown(sections: Sequence[Section]) -> list[int]:
    """How many documents of each section are shown, in their seeded order. The largest are cut."""
    lengths = [[len(document.text) for document in section.documents] for section in sections]

    def is_too_much(most: int) -> bool:
        shown = [length for section in lengths for length in section[:most]]
        return len(shown) > MOST_DOCUMENTS or sum(shown) > MOST_CHARACTERS

    most = max(bisect_left(range(MOST_DOCUMENTS + 1), True, key=is_too_much) - 1, 1)
    return [min(len(section), most) for section in lengths]


def _document(scores: Scores, section: Section, row: int) -> dict[str, Any]:
    """A phrase's last field is its place in `spans`, which count code points."""
    document, matcher, experiment = section.documents[row], section.matcher, scores.experiment
    gold = GoldKeys(document, matcher)
    k, read = places(cutoff_of(experiment.headline), len(gold)), depth(experiment.k, len(gold))
    keys: dict[str, int] = {}

    def entry(phrase: str, status: str, stemmed: bool = False) -> tuple[str, str, int]:
        return printable(phrase), status, keys.setdefault(matcher.key(phrase, stemmed), len(keys))

    reviews = (review(gold, result, row, k, read) for result in section.results)
    runs = [
        {
            "phrases": [entry(*phrase) for phrase in reviewed.phrases],
            "misses": [entry(*miss, document.stemmed) for miss in reviewed.misses],
        }
        for reviewed in reviews
    ]
    phrases = [entry[0] for run in runs for entries in run.values() for entry in entries]
    text = printable(document.text.replace("\r\n", "\n"))
    return {
        "name": printable(grids.document_title(document.id, document.title)),
        "text": text,
        "gold": len(gold),
        "k": None if k == WHOLE_LIST else k,
        "runs": runs,
        "spans": list(locate(keys, text, matcher, phrases).values()),
    }


def curve(
    documents: Sequence[Matches], last: int, experiment: Experiment
) -> list[tuple[float, float]]:
    """Average recall and precision at each k from 1 to `last`."""
    cutoffs = np.arange(1, last + 1)
    hits = np.zeros((len(documents), last))
    for row, matches in zip(hits, documents, strict=True):
        row[[rank - 1 for rank in matches.hits if rank <= last]] = 1
    hits = hits.cumsum(1)
    gold, returned = np.array([(m.gold, m.returned) for m in documents]).T[..., None]
    filled = np.minimum(returned, cutoffs) if experiment.precision == "returned" else cutoffs
    divisors = [np.broadcast_to(divisor, hits.shape) for divisor in (gold, filled)]
    if experiment.average == "micro":
        hits, *divisors = (counts.sum(0, keepdims=True) for counts in (hits, *divisors))
    return list(zip(*(ratio(hits, divisor).mean(0).tolist() for divisor in divisors), strict=True))
