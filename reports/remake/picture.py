"""The README's picture: the terminal report on LibreOffice's help, from its scores on."""

import io
import re
from pathlib import Path

from rich.console import Console
from rich.text import Text

from workbench import Workbench

WIDTH = 100

bench = Workbench()
report = bench.score(bench.home / "evaluations" / "help")
lines = Text.from_ansi(report.to_text(width=WIDTH, colour=True)).split(allow_blank=True)
plain = [*(line.plain for line in lines), ""]
start = next(place for place, line in enumerate(plain) if line.startswith("F1@10"))
bars = max(place for place, line in enumerate(plain) if line.startswith("Overall"))

console = Console(file=io.StringIO(), width=WIDTH, record=True)
for line in [*lines[start : plain.index("", start) + 1], *lines[bars : plain.index("", bars)]]:
    console.print(line)
picture = console.export_svg(title="workbench evaluate --gold help")
# Without the web fonts, which would be fetched from elsewhere.
Path("reports/tables/help.svg").write_text(re.sub(r"@font-face {.*?}", "", picture, flags=re.S))
