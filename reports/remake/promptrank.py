"""Our methods beside PromptRank's published figures, for reports/papers.md."""

import os
from pathlib import Path

from workbench import Workbench

if __name__ == "__main__":
    table = Workbench().evaluate(experiment="promptrank-table", jobs=int(os.environ.get("JOBS", 1)))
    Path("reports/tables/promptrank-table.md").write_text(table.to_markdown())
    Path("reports/tables/promptrank-table.tex").write_text(table.to_latex())
