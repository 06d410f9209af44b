"""Our scorer against an independent one, on other tools' runs: for reports/README.md."""

import csv
import json
import os
from pathlib import Path

from workbench import Workbench

folder = Path(os.environ["DATA"]) / "peer-runs"
rows = [["gold", "tool", "documents", "F1@10 here", "F1@10 there", "gap"]]
for gold, tools in json.loads((folder / "results.json").read_text()).items():
    runs = sorted((folder / gold).iterdir())
    for result in Workbench().score(runs, gold, k=10).results:
        here, there = round(100 * result.metrics["F1@10"], 2), tools[result.method]["F1@10"]
        rows.append([gold, result.method, result.documents, here, there, round(here - there, 2)])
with Path("reports/tables/peer-scores.csv").open("w", newline="") as file:
    csv.writer(file, lineterminator="\n").writerows(rows)
