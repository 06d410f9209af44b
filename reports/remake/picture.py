"""The README's picture: the terminal report on Wikipedia gold, from its scores on."""

import io
import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

from workbench import Workbench
from workbench.render.terminal import print_evaluation
from workbench.workspace import Workspace

report = io.StringIO()
evaluation = Workbench().score(Workspace.locate().home / "evaluations" / "wikipedia")
print_evaluation(evaluation, Console(file=report, width=80, force_terminal=True))
lines = Text.from_ansi(report.getvalue()).split()
plain = [line.plain for line in lines]
start = next(place for place, line in enumerate(plain) if line.startswith("P@60"))
bars = max(place for place, line in enumerate(plain) if line.startswith("Overall"))

console = Console(file=io.StringIO(), width=80, record=True)
for line in [*lines[start : plain.index("", start) + 1], *lines[bars : plain.index("", bars)]]:
    console.print(line)
picture = console.export_svg(title="workbench evaluate --gold wiki")
# Without the web fonts, which would be fetched from elsewhere.
Path("reports/tables/wikipedia.svg").write_text(
    re.sub(r"@font-face {.*?}", "", picture, flags=re.S)
)
