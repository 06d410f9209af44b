"""The tables compile, fit the page, and print what the report says."""

import re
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


def test_the_cut_offs_of_a_metric_share_a_table_and_keep_their_labels(awkward):
    tables = Workbench().score(awkward, metrics="F1@5,P@5,F1@M").to_latex()

    floats = tables.split(r"\begin{table}")[1:]
    assert [re.findall(r"\\label\{(.*?)\}", text) for text in floats] == [
        ["tab:set-f1-5", "tab:set-f1-m"],
        ["tab:set-p-5"],
    ]


@pytest.fixture
def by_sets(home, tmp_path):
    """On set n, `mine` has n hits among five places and five more among ten."""

    def score(count, name="mine", published="", **more):
        for size in range(1, count + 1):
            store_gold(home, {key: [f"w{n}" for n in range(20)] for key in "ab"}, name=f"s{size}")
            phrases = [f"w{n}" if n < size or n >= 5 else f"x{n}" for n in range(10)]
            write_run(tmp_path / "mine" / f"s{size}.jsonl", dict.fromkeys("ab", phrases))
        (file := tmp_path / "table.toml").write_text(
            '[published]\nsource = "A paper"\nsets.s2.theirs = { "P@10" = 0.123 }\n' + published
        )
        gold = [f"s{size}" for size in range(1, count + 1)]
        options = {"runs": {name: tmp_path / "mine" / "{gold}.jsonl"}, "experiment": file}
        return Workbench().evaluate(gold, methods=[], metrics="P@5,P@10,P@20", **options, **more)

    return score


MINE = ["mine", "20.0", "60.0", "30.0", "40.0", "70.0", "35.0", "60.0", "80.0", "40.0"]
THEIRS = ["theirs", "(published)", *"....", "12.3", *"...."]


def test_sets_by_cut_offs_are_one_float_with_a_short_note(typeset, by_sets):
    tables = by_sets(3).to_latex()

    lines = typeset(tables, "pdflatex")

    assert tables.count(r"\begin{table}") == tables.count(r"\begin{tabular}") == 1
    start = lines.index(["s1", "s2", "s3"])
    assert lines[start + 1 : start + 4] == [["P", *["@5", "@10", "@20"] * 3], MINE, THEIRS]
    assert len(lines[start + 4 :]) <= 6 and "A paper" in tables


@pytest.mark.parametrize("name", ["mine", "indoc+qpp:candidates=pos:sampling=random"])
def test_more_sets_go_under_the_others_whole(typeset, by_sets, name):
    tables = by_sets(5, name).to_latex()

    lines = typeset(tables, "pdflatex")

    assert tables.count(r"\begin{table}") == 1
    heads = [row[1:] for row in lines if row[0] == "P"]
    assert sum(map(len, heads)) == 15 and all(row[::3] == ["@5"] * (len(row) // 3) for row in heads)


def test_the_other_formats_have_that_table_and_a_saved_one_keeps_it(by_sets, tmp_path):
    by_sets(3).save(tmp_path / "saved")
    report = Workbench().score(tmp_path / "saved")

    html = re.sub("<[^>]*>", " ", report.to_html())
    for text in report.to_text(), report.to_markdown().replace("|", " "), html:
        rows = [line.split() for line in text.splitlines()]
        assert MINE in rows and THEIRS in rows
    assert report.to_json()["published"]["sets"] == {"s2": {"theirs": {"P@10": 0.123}}}


@pytest.mark.parametrize(
    "change",
    [{"limit": 1}, {"average": "micro"}, {"match": "exact"}, {"published": "documents.s2 = 3"}],
)
def test_a_published_row_never_stands_beside_other_documents_or_rules(by_sets, change):
    report = by_sets(2, **change)

    assert "12.3" not in report.to_text() + report.to_latex()
    assert "The published figures for s2 are left out" in " ".join(report.notices)
