"""Does Wikipedia gold order the methods as human gold does? For reports/gold-agreement.md."""

import os
from itertools import combinations
from pathlib import Path

import numpy as np

from workbench.evaluation.metrics import per_document
from workbench.evaluation.results import Section
from workbench.evaluation.saved import save_evaluation
from workbench.evaluation.significance import kendall_tau
from workbench.operations.evaluate import evaluate
from workbench.render.spreadsheet import csv_lines
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace

UNTRAINED = ["likey", "tfidf", "tfidf+p", "firstphrases", "kpminer", "singlerank", "yake", "rake"]
METHODS = [*UNTRAINED, "kea", "indoc", "qpp", "indoc+qpp"]
# The documents to score, and at most to train on.
SIZES = {
    "en": {"wiki": 60, "inspec": 200, "krapivin-abstracts": 200, "semeval2010": 30},
    "de": {"wiki": 50, "dhd-de": 120},
    "pt": {"wiki": 60, "110-pt-bn-kp": 110},
}
METRIC = "F1@10"
DRAWS = 1_000
TABLES = Path("reports/tables")


def measure(lang: str, gold: str, size: int) -> Section:
    workspace, workers = Workspace.locate(None), Workers(int(os.environ.get("JOBS", "1")))
    evaluation = evaluate(
        workspace, gold, lang, METHODS, k=10, limit=size, train_limit=size, workers=workers
    )
    save_evaluation(evaluation, workspace.home / "evaluations" / f"order-{lang}-{gold}", force=True)
    return evaluation.sections[0]


def agreement(one: Section, other: Section, count: int) -> list[float]:
    """τ of the first `count` methods, and its 95% interval by resampling both sets' documents."""
    tables = [
        np.array([per_document(each.outcomes, [10])[METRIC] for each in section.results[:count]]).T
        for section in (one, other)
    ]
    random = np.random.default_rng(0)
    drawn = [
        kendall_tau(*(random.choice(table, len(table)).mean(0) for table in tables))
        for _ in range(DRAWS)
    ]
    tau = kendall_tau(*(table.mean(0) for table in tables))
    return np.round([tau, *np.percentile(drawn, [2.5, 97.5])], 2).tolist()


def main() -> None:
    scores = [["lang", "gold", "documents", "method", METRIC, "signature"]]
    taus = [["lang", "one", "other", "methods", "tau", "low", "high"]]
    for lang, sizes in SIZES.items():
        sections = [measure(lang, gold, size) for gold, size in sizes.items()]
        for each in (result for section in sections for result in section.results):
            figure = round(100 * each.metrics[METRIC], 1)
            scores.append([lang, each.gold, each.documents, each.method, figure, each.signature])
        for one, other in combinations(sections, 2):
            for count in (len(METHODS), len(UNTRAINED)):
                taus.append([lang, one.gold, other.gold, count, *agreement(one, other, count)])
    (TABLES / "gold-agreement-scores.csv").write_text(csv_lines(scores))
    (TABLES / "gold-agreement.csv").write_text(csv_lines(taus))


if __name__ == "__main__":
    main()
