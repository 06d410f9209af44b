"""The data from which the HTML page shows each document."""

import json
from typing import Any

from workbench.evaluation.answers import Answers
from workbench.evaluation.locate import locate
from workbench.evaluation.metrics import cutoff_of, depth, places
from workbench.evaluation.overview import Evaluation
from workbench.evaluation.results import Section
from workbench.evaluation.review import review
from workbench.render.grids import section_title
from workbench.render.safety import printable


def documents_json(evaluation: Evaluation) -> str:
    """Without "<", so that no text can end the script element that holds it."""
    sections = [
        {
            "title": printable(section_title(evaluation, section)),
            "lang": section.lang,
            "methods": [printable(result.method) for result in section.results],
            "documents": [_document(section, row) for row in range(len(section.documents))],
        }
        for section in evaluation.sections
    ]
    return json.dumps(sections, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _document(section: Section, row: int) -> dict[str, Any]:
    """A phrase's last field is its place in `spans`, which count code points."""
    document, matcher = section.documents[row], section.matcher
    settings, answers = section.results[0].settings, Answers.of(document, matcher)
    k = places(cutoff_of(settings.headline), len(answers))
    read = depth(settings.cutoffs, len(answers))
    keys: dict[str, int] = {}

    def entry(phrase: str, status: str, stemmed: bool = False) -> tuple[str, str, int]:
        return printable(phrase), status, keys.setdefault(matcher.key(phrase, stemmed), len(keys))

    reviews = (review(document, answers, each.outcomes[row], k, read) for each in section.results)
    runs = [
        {
            "phrases": [entry(*phrase) for phrase in each.phrases],
            "misses": [entry(miss.phrase, miss.cause, document.stemmed) for miss in each.misses],
        }
        for each in reviews
    ]
    text = printable(document.text.replace("\r\n", "\n"))
    return {
        "name": printable(": ".join(dict.fromkeys(filter(None, (document.id, document.title))))),
        "text": text,
        "gold": len(answers),
        "k": k,
        "runs": runs,
        "spans": list(locate(keys, text, matcher).values()),
    }
