"""The README's picture: the terminal report on Wikipedia gold, from its scores on."""

import io
import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

from workbench import Workbench

bench = Workbench()
report = bench.score(bench.home / "evaluations" / "wikipedia")
lines = Text.from_ansi(report.to_text(colour=True)).split()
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
