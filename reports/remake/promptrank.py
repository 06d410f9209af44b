"""Our methods beside PromptRank's published figures, for reports/papers.md."""

import os
import subprocess
import sys
from pathlib import Path

from workbench import Report, Workbench

OPTIONS = {"experiment": "promptrank-table", "jobs": int(os.environ.get("JOBS", "1"))}
PROMPTRANK, UNSEEN = "promptrank:candidates=pos", "ranker without these sets"
TABLES = Path("reports/tables")


def with_sets_left_out(table: Report) -> Report:
    """The shipped ranker has learned from these three sets. This is its recipe without them."""
    command = [
        sys.executable,
        "-m",
        "scripts.ranker_model",
        "inspec,semeval2010,krapivin-abstracts",
    ]
    model = subprocess.check_output(command, text=True).strip()
    unseen = Workbench().evaluate(methods={UNSEEN: f"ranker:model={model}"}, **OPTIONS)
    both = {"unseen": unseen, "table": table}
    return Workbench().score(both, methods=[UNSEEN, PROMPTRANK], baseline=PROMPTRANK)


if __name__ == "__main__":
    table = Workbench().evaluate(**OPTIONS)
    (TABLES / "promptrank-table.md").write_text(table.to_markdown())
    (TABLES / "promptrank-table.tex").write_text(table.to_latex())
    (TABLES / "promptrank-left-out.md").write_text(with_sets_left_out(table).to_markdown())
