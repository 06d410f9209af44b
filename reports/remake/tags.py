"""ranker+tags beside the trained ranker and the floor. For reports/tags.md."""

import csv
import os
from pathlib import Path

from workbench import Workbench

JOBS = int(os.environ.get("JOBS", "1"))
TABLE = Path("reports/tables/tags.csv")
# A catalogue needs its headings letter for letter.
MATCHING = {"kirjastonhoitaja-fi": "exact"}
SETS = [*MATCHING, "stackexchange-en", "mst-pt", "papyrus-fr", "inspec"]
METHODS = ["popular", "ranker", "ranker+tags"]
METRIC, FEW_DOCUMENTS = "F1@5", 100


def rows(name: str, limit: int | None) -> list[list[object]]:
    settings = {"match": MATCHING.get(name, "stem"), "metrics": METRIC, "baseline": "ranker"}
    report = Workbench().evaluate(name, methods=METHODS, train_limit=limit, jobs=JOBS, **settings)
    table = []
    for result in report.results:
        figures = (result.metrics[METRIC], *result.intervals[METRIC])
        test = result.comparisons.get(METRIC)
        table.append(
            [
                *(name, result.method, result.training_documents, result.documents),
                *(round(100 * figure, 1) for figure in figures),
                *(test and f"{test.p:.2g}", result.signature),
            ]
        )
    return table


if __name__ == "__main__":
    header = ["set", "method", "trained on", "scored", METRIC, "low", "high", "p", "signature"]
    table = [row for limit in (None, FEW_DOCUMENTS) for name in SETS for row in rows(name, limit)]
    with TABLE.open("w", newline="", encoding="utf-8") as output:
        csv.writer(output, lineterminator="\n").writerows([header, *table])
