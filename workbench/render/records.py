"""An evaluation for programs: JSON, and CSV with a row for each result."""

import json

from workbench.evaluation.overview import Evaluation
from workbench.evaluation.results import Result
from workbench.render.spreadsheet import csv_lines


def as_json(evaluation: Evaluation) -> str:
    return json.dumps(evaluation.to_json(), indent=2, allow_nan=False) + "\n"


def as_csv(evaluation: Evaluation) -> str:
    rows = [_row(result, evaluation) for result in evaluation.results]
    return csv_lines([list(rows[0]), *(list(row.values()) for row in rows)])


def _row(result: Result, evaluation: Evaluation) -> dict[str, object]:
    record = result.to_json()
    row = {name: record[name] for name in ("lang", "gold", "method", "tokenizer", "documents")}
    row |= result.metrics
    sizes = ("returned", "candidates", "gold_size", "gold_present", "gold_in_candidates")
    row |= {name: record[name] for name in (*sizes, "baseline")}
    for name in evaluation.settings.columns:
        row[f"{name} low"], row[f"{name} high"] = result.intervals.get(name, (None, None))
        if evaluation.baseline:
            compared = result.comparisons.get(name)
            row[f"{name} p"] = compared and compared.p
    return row | {"signature": result.signature}
