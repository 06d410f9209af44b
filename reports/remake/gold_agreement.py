"""Does Wikipedia gold order the methods as human gold does? For reports/papers.md."""

import csv
import os
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.stats import kendalltau

from workbench import Report, Workbench

UNTRAINED = ["likey", "tfidf", "tfidf+p", "firstphrases", "kpminer", "singlerank", "yake", "rake"]
METHODS = [*UNTRAINED, "kea", "indoc", "qpp", "indoc+qpp"]
# The documents to score, and at most to train on.
SIZES = {
    "en": {"wiki": 60, "inspec": 200, "krapivin-abstracts": 200, "semeval2010": 30},
    "de": {"wiki": 50, "dhd-de": 120},
    "fr": {"wiki": 40, "wikinews-fr": 100, "taln-archives-fr": 200},
    "pt": {"wiki": 60, "110-pt-bn-kp": 110},
}
METRIC = "F1@10"
DRAWS = 1_000
TABLES = Path("reports/tables")


def measure(lang: str, gold: str, size: int) -> Report:
    bench, jobs = Workbench(), int(os.environ.get("JOBS", "1"))
    report = bench.evaluate(gold, lang, METHODS, k=10, limit=size, train_limit=size, jobs=jobs)
    report.save(bench.home / "evaluations" / f"order-{lang}-{gold}", force=True)
    return report


def by_document(report: Report, count: int) -> np.ndarray:
    """A row for each document, and a column for each of the first `count` methods."""
    scores = report.per_document()
    return np.array([scores[scores["method"] == name][METRIC] for name in METHODS[:count]]).T


def agreement(one: Report, other: Report, count: int) -> list[float]:
    """τ of the first `count` methods, and its 95% interval by resampling both sets' documents."""
    tables, random = (
        [by_document(evaluation, count) for evaluation in (one, other)],
        np.random.default_rng(0),
    )
    drawn = [
        kendalltau(*(random.choice(table, len(table)).mean(0) for table in tables)).statistic
        for _ in range(DRAWS)
    ]
    tau = kendalltau(*(table.mean(0) for table in tables)).statistic
    return np.round([tau, *np.percentile(drawn, [2.5, 97.5])], 2).tolist()


def write(name: str, rows: list[list[object]]) -> None:
    with (TABLES / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    scores = [["lang", "gold", "documents", "method", METRIC, "signature"]]
    taus = [["lang", "one", "other", "methods", "tau", "low", "high"]]
    for lang, sizes in SIZES.items():
        reports = {gold: measure(lang, gold, size) for gold, size in sizes.items()}
        for row in (result for report in reports.values() for result in report.results):
            figure = round(100 * row.metrics[METRIC], 1)
            scores.append([lang, row.gold, row.documents, row.method, figure, row.signature])
        for one, other in combinations(reports, 2):
            for count in (len(METHODS), len(UNTRAINED)):
                figures = agreement(reports[one], reports[other], count)
                taus.append([lang, one, other, count, *figures])
    write("gold-agreement-scores.csv", scores)
    write("gold-agreement.csv", taus)


if __name__ == "__main__":
    main()
