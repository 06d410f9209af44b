"""The graph methods beside pke's runs on the same documents: for reports/graph-methods.md.

Needs spaCy's en_core_web_sm, and its fr, pt and fi_core_news_md.
"""

import csv
import os
from pathlib import Path

from workbench import Workbench

METHODS = ["multipartiterank", "singlerank", "topicrank", "positionrank"]
TAGGED = ":candidates=pos"
METRIC = "F1@10"
PEER_RUNS = Path(os.environ["DATA"]) / "peer-runs"


def compare(gold: str) -> list[list[object]]:
    bench, jobs = Workbench(), int(os.environ.get("JOBS", "1"))
    runs = [path for name in METHODS for path in (PEER_RUNS / gold).glob(f"pke-{name}.*")]
    methods = [*METHODS, *(name + TAGGED for name in METHODS)]
    limit = None if gold == "inspec" else 200  # pke publishes figures for the whole of Inspec
    report = bench.evaluate(gold, None, methods, runs=runs, k=10, limit=limit, jobs=jobs)
    results = {result.method: result for result in report.results}
    scores = {name: round(100 * result.metrics[METRIC], 2) for name, result in results.items()}
    rows: list[list[object]] = []
    for name in METHODS:
        tagged, theirs = results[name + TAGGED], scores.get(f"pke-{name}")
        gap = None if theirs is None else round(scores[name + TAGGED] - theirs, 2)
        figures = [scores[name], scores[name + TAGGED], theirs, gap]
        rows.append([gold, tagged.documents, name, *figures, tagged.signature])
    return rows


def positionrank_without_pieces() -> list[object]:
    """On Inspec, without the candidates that it cuts from a run of over three words."""
    bench, run = Workbench(), {}
    for document in bench.gold("inspec", "en").documents:
        if document.split == "test":
            whole, ranked = (
                bench.extract(document.text, "en", name + TAGGED, top=1000)
                for name in ("firstphrases", "positionrank")
            )
            spans = {span for keyphrase in whole for span in keyphrase.spans}
            run[document.id] = [
                keyphrase.text for keyphrase in ranked if spans.intersection(keyphrase.spans)
            ]
    (result,) = bench.score({"positionrank without pieces": run}, "inspec", k=10).results
    score = round(100 * result.metrics[METRIC], 2)
    return ["inspec", result.documents, result.method, None, score, None, None, result.signature]


def main() -> None:
    # pke's MultipartiteRank was too slow for the sets of full papers.
    sets = sorted(path.parent.name for path in PEER_RUNS.glob("*/pke-multipartiterank.*"))
    columns = [f"{METRIC} {text}" for text in ("without tags", "with tags", "pke")]
    rows = [["gold", "documents", "method", *columns, "gap", "signature with tags"]]
    rows += [row for gold in sets for row in compare(gold)]
    rows.append(positionrank_without_pieces())
    with Path("reports/tables/graph-methods.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main()
