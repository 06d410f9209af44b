"""The README's picture: the first screen of the report on LibreOffice's help."""

import os
import subprocess
from pathlib import Path

from workbench import Workbench

bench = Workbench()
page = bench.home / "report.html"
page.write_text(bench.score(bench.home / "evaluations" / "help").to_html(), "utf-8")
flags = ["--headless", "--disable-background-networking", "--hide-scrollbars"]
flags += ["--no-sandbox"] * (os.geteuid() == 0)
picture = ["--window-size=1240,580", f"--screenshot={Path('docs/report.png').absolute()}"]
subprocess.run(["chromium", *flags, *picture, page.as_uri()], check=True, capture_output=True)
