"""The tables compile, fit the page, and print what the report says."""

import shutil
import subprocess

import pytest

from tests.conftest import skip_or_fail
from tests.scoring import store_gold, write_run
from workbench import Workbench
from workbench.workspace import Workspace

GREEK = "Λέξεις-κλειδιά"
MARKUP = ["<script>", "=1+1", "[bold]", "50%_x&y", "a|*b*", "$x$#^~", r"\input{x}", "--k"]
PREAMBLES = {
    "pdflatex": r"\usepackage[T1]{fontenc}\usepackage{lmodern}",
    "xelatex": r"\usepackage{fontspec}\setmainfont{DejaVu Serif}[Scale=0.85]",
}


@pytest.fixture
def typeset(tmp_path):
    def invoke(tables, engine):
        if not (shutil.which(engine) and shutil.which("pdftotext")):
            skip_or_fail(f"{engine} and pdftotext are not on PATH")
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass{{article}}\usepackage{{booktabs}}{PREAMBLES[engine]}"
            f"\n\\begin{{document}}\n{tables}\n\\end{{document}}\n",
            "utf-8",
        )
        command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "paper.log").read_text("utf-8", "replace")
        assert done.returncode == 0, log
        assert not any(fault in log for fault in ("Missing character", "Overfull", "too large"))
        text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path)
        return [line.split() for line in text.decode().splitlines() if line.strip()]

    return invoke


def test_greek_labels_are_printed_with_intervals_counts_and_notices(typeset, awkward):
    report = Workbench().score({GREEK: awkward[0], "Άλλο": awkward[1]}, metrics="P@10")
    tables = report.to_latex()

    lines = typeset(tables, "xelatex")

    assert tables.count(r"\begin{table}") == 1 and r"\label{tab:set-p-10}" in tables
    assert "XeLaTeX" in tables
    # Two hits and one, of ten places.
    assert [GREEK, "15.0", "10.0–20.0", "unknown"] in lines and ["Documents", "2"] in lines
    assert "Άλλο is missing 1 of the 2 documents" in " ".join(word for row in lines for word in row)


def test_markup_in_names_stays_text(typeset, awkward):
    runs = dict.fromkeys(MARKUP, awkward[0])
    tables = Workbench().score(runs, metrics="P@10", baseline="[bold]").to_latex()

    lines = typeset(tables, "pdflatex")

    assert [row[0] for row in lines if row[1:2] == ["15.0"]] == MARKUP
    assert "XeLaTeX" not in tables


@pytest.mark.parametrize(("methods", "floats"), [(6, 1), (14, 2)])
@pytest.mark.parametrize("name", ["run", "indoc+qpp:candidates=pos:sampling=random:n="])
def test_eleven_languages_fit_the_page(typeset, home, tmp_path, methods, floats, name):
    for code in Workspace(home).language_codes():
        store_gold(home, {key: [f"w{n}" for n in range(20)] for key in "ab"}, code)
        for size in range(1, methods + 1):
            lists = {"a": [f"w{n}" for n in range(size)], "b": ["w1", "w2"]}
            write_run(tmp_path / code / f"{size}.jsonl", lists)
    runs = {f"{name}{n}": tmp_path / "{lang}" / f"{n}.jsonl" for n in range(1, methods + 1)}
    tables = Workbench().score(runs, metrics="P@20", baseline=f"{name}1").to_latex()

    lines = typeset(tables, "pdflatex")

    assert name != "run" or tables.count(r"\begin{table}") == floats
    assert sum(row.count("unknown") for row in lines) >= methods
    # The third run has three hits and two, in every language and in the mean.
    assert sum(row.count("12.5") for row in lines) == 12


def test_each_chosen_metric_has_a_table_of_its_own(awkward):
    tables = Workbench().score(awkward, metrics="F1@5,F1@M").to_latex()

    assert [part.split("}")[0] for part in tables.split(r"\label{")[1:]] == [
        "tab:set-f1-5",
        "tab:set-f1-m",
    ]
