"""Real PDF files and web pages against pdftotext and a browser. For reports/documents.md."""

import csv
import gzip
import logging
import os
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from selenium import webdriver

from workbench import Workbench, WorkbenchError

TABLE = Path("reports/tables/documents.csv")
UNPACKED = Path(os.environ["WORKBENCH_HOME"]) / "debian"
PACKAGES = """
    aptitude-doc-en aptitude-doc-fr debian-edu-doc-de debian-edu-doc-en debian-edu-doc-fr debian-faq
    debian-faq-de debian-faq-fr debian-history debian-policy debian-reference-de debian-reference-en
    debian-reference-fr debmake-doc developers-reference developers-reference-de
    developers-reference-fr git-doc maint-guide maint-guide-de maint-guide-fr packaging-tutorial
    python3.11-doc r-doc-pdf texlive-lang-french texlive-lang-german
""".split()  # noqa: SIM905
LANGUAGES, FILES, WORDS = ("en", "de", "fr"), 20, range(300, 200_000)
BODY = """
    const all = document.body.innerText;
    document.querySelectorAll("pre, nav, footer, [role=navigation], .navheader, .navfooter")
        .forEach(element => element.remove());
    return [document.body.innerText, all];
"""


def unpack() -> None:
    UNPACKED.mkdir(parents=True, exist_ok=True)
    for package in PACKAGES:
        if not (UNPACKED / package).exists():
            subprocess.run(["apt-get", "download", "-qq", package], cwd=UNPACKED, check=True)
            (deb,) = UNPACKED.glob(f"{package}_*.deb")
            subprocess.run(["dpkg", "-x", deb, UNPACKED / package], check=True)


@cache
def browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["headless", "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def peers_texts(path: Path) -> tuple[str, str]:
    """The body's text, and all the text. pdftotext cannot tell the two apart."""
    if path.suffix == ".html":
        browser().get(path.absolute().as_uri())
        return browser().execute_script(BODY)
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    text = subprocess.run(["pdftotext", "-", "-"], input=content, capture_output=True).stdout
    return text.decode(errors="replace"), text.decode(errors="replace")


def words(text: str) -> Counter[str]:
    """A word that a line's end has cut is joined, as pdftotext joins it."""
    joined = re.sub(r"-\n|\u00ad", "", unicodedata.normalize("NFKC", text))
    return Counter(re.findall(r"[^\W\d_]{2,}", joined.casefold()))


def drawn(pattern: str) -> list[Path]:
    """A file of each package in turn, in the order of their names' hashes."""
    placed = []
    for package in PACKAGES:
        paths = [path for path in (UNPACKED / package).rglob(pattern) if not path.is_symlink()]
        paths.sort(key=lambda path: sha256(path.name.encode()).digest())
        placed += enumerate(paths)
    return [path for _, path in sorted(placed)]


def rows(kind: str, pattern: str) -> list[list[object]]:
    bench, table, counts = Workbench(), [], Counter()
    for path in drawn(pattern):
        if counts.total() == FILES * len(LANGUAGES):
            break
        (body, whole), lang = peers_texts(path), ""
        with suppress(WorkbenchError):
            lang = bench.detect_language(body)
        if lang not in LANGUAGES or counts[lang] == FILES or len(body.split()) not in WORDS:
            continue
        counts[lang] += 1
        text = next(bench.read_texts(path, lang), None)
        ours = words(text.prose.text if text else "")
        body, whole = words(body), words(whole)
        shares = [(ours & theirs).total() / theirs.total() for theirs in (body, whole)]
        shares.append((ours - whole).total() / max(ours.total(), 1))
        phrases = "; ".join(phrase.text for phrase in bench.extract(text or "", lang, top=5))
        name = f"{path.relative_to(UNPACKED).parts[0]}/{path.name}"
        table.append(
            [kind, lang, name, body.total(), *(round(100 * s, 1) for s in shares), phrases]
        )
    return sorted(table)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    unpack()
    table = rows("pdf", "*.pdf*") + rows("page", "*.html")
    browser().quit()
    with TABLE.open("w", newline="") as file:
        header = "kind lang file words kept_of_body kept_of_all not_in_peers top_phrases".split()  # noqa: SIM905
        csv.writer(file, lineterminator="\n").writerows([header, *table])
