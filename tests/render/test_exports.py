import csv
import io
import json
import re
from importlib.util import find_spec
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.conftest import skip_or_fail
from tests.scoring import store_gold, write_run
from workbench import Workbench
from workbench.io.documents import Text
from workbench.methods.base import Keyphrase
from workbench.render.blocks import Bars, Cell, Grid, colours
from workbench.render.keyphrases import Layout, render
from workbench.render.plot import plot
from workbench.workspace import Workspace

NAMES = ["<script>", "=1+1", "[bold]", "50%_x", "a|*b*", "_$x$"]


@pytest.fixture
def evaluation(home, awkward):
    return Workbench(home).score(dict.fromkeys(NAMES, awkward[0]), baseline="[bold]")


def test_names_stay_text_in_the_terminal(evaluation):
    assert set(NAMES) <= {line.split(" ")[0] for line in evaluation.to_text().splitlines()}


def test_phrases_stay_text_in_inspect(cli, awkward):
    name = json.loads(awkward[0].read_text().splitlines()[0])["id"]

    shown = cli("inspect", name, "-l", "en", "--run", awkward[0]).out

    assert "hit     [bold]\n" in shown
    assert "\x1b" not in shown


def test_names_stay_text_in_markdown(evaluation):
    html = MarkdownIt("commonmark").enable("table").render(evaluation.to_markdown())

    scores = ElementTree.fromstring(f"<body>{html}</body>").findall("table")[1]
    assert [row[0].text for row in scores.find("tbody")] == NAMES
    # Two hits and one, of ten places.
    assert scores.find("tbody")[0][1].text == "15.0"


def test_no_cell_of_the_csv_is_a_formula(evaluation):
    rows = list(csv.DictReader(io.StringIO(evaluation.to_csv())))

    assert [row["method"] for row in rows] == [NAMES[0], "'=1+1", *NAMES[2:]]
    assert (float(rows[0]["P@10"]), rows[0]["P@10 p"]) == (pytest.approx(0.15), "1.0")


def test_plots(evaluation, tmp_path, cli, awkward):
    if not find_spec("matplotlib"):
        skip_or_fail("the plot extra is not installed")
    evaluation.plot(tmp_path / "a.svg")
    evaluation.plot(tmp_path / "a.PDF")
    cli("score", *awkward, "--plot", tmp_path / "a.png")

    texts = {
        element.text for element in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")
    }
    assert {*(f"{name} (unknown)" for name in NAMES), "P@10 (%)", "R@10 (%)"} <= texts
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "--force" in cli("score", *awkward, "--plot", tmp_path / "a.png", status=2).err


def test_each_chosen_metric_is_charted_on_its_own_scale(home, awkward):
    report = Workbench().score(awkward, metrics="nDCG@10,KeyPerDoc@10,P@10")

    panels = report.plot().axes

    assert [panel.get_ylabel() for panel in panels] == ["nDCG@10 (%)", "KeyPerDoc@10", "P@10 (%)"]
    # Hits: two and one; then one and none.
    assert [bar.get_height() for bar in panels[1].patches] == [1.5, 0.5]
    assert panels[1].get_ylim()[1] < 3 < panels[2].get_ylim()[1] < 25
    bars = report.to_text(details=True).split("nDCG@10, KeyPerDoc@10, P@10\n")[1]
    assert "nDCG@10" in bars and "R@10" not in bars


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "P: hits divided by k, even if fewer are returned."),
        ({"precision": "returned"}, "P: hits divided by the phrases returned."),
        ({"metrics": "F1@M"}, "Precision in F1: hits divided by the phrases returned."),
    ],
)
def test_the_legend_says_what_precision_divides_by(awkward, options, words):
    assert words in " ".join(Workbench().score(awkward, **options).to_text().split())


@pytest.mark.parametrize("details", [False, True])
def test_eleven_languages_by_eight_methods_fit_80_columns(home, tmp_path, details):
    codes = Workspace(home).language_codes()
    for code in codes:
        store_gold(home, {"a": [f"w{n}" for n in range(8)]}, code)
        for size in range(1, 9):
            write_run(tmp_path / code / f"{size}.jsonl", {"a": [f"w{n}" for n in range(size)]})
    names = [*"abcdef", "likey:postprocess=false", "indoc+qpp:candidates=pos:sampling=random"]
    runs = {name: tmp_path / "{lang}" / f"{n}.jsonl" for n, name in enumerate(names, 1)}

    *lines, signature = Workbench(home).score(runs).to_text(details).splitlines()

    assert signature.startswith("Signature: lang:da,de,")
    assert max(map(len, lines)) <= 80
    assert all(line == line.rstrip() for line in lines)
    # The third run has P@10 = 3/10 and R@10 = 3/8, in every language and overall.
    assert sum(bool(re.match(r"\w+ .* 30\.0 +37\.5", line)) for line in lines) > len(codes)


def test_the_demo_opens_with_its_answer_and_fits_one_screen(cli):
    lines = cli("evaluate", "--demo", "--jobs", 1).out.splitlines()

    assert lines[0].startswith("In the mean, ") and sum(-(-len(x) // 80) or 1 for x in lines) < 50
    finnish = [line.split() for line in lines if line.startswith(("Finnish", "fi "))]
    assert [len(row) for row in finnish] == [8, 1 + 6 * 2]


def test_the_answer_gives_the_lead_over_the_next_whatever_the_baseline(home):
    store_gold(home, {f"d{n}": ["ice"] for n in range(10)})
    rights = {"low": 0, "best": 10, "next": 8}
    runs = {m: {f"d{n}": ["ice" if n < r else "x"] for n in range(10)} for m, r in rights.items()}

    row = Workbench().score(runs, k=1, baseline="low").to_markdown().splitlines()[4]

    # Two documents differ, so p is at least 2 / 2².
    assert row == "| English (en) | best | 100.0 | next | +20.0 | no | 10 |"


def test_a_plot_names_a_missing_figure_and_keeps_long_labels_apart():
    names = [f"en\nproceedings-of-the-{word}-conference" for word in ("first", "second", "third")]
    tables = [Grid(name, ["a"], {"P@10": [Cell("50.0", bar=(0.5, 0.5, 0.5))]}) for name in names]
    chart = Bars(tables, {"P@10": "P@10"}, colours(["a", "b"]), dict.fromkeys("ab", "nothing"))

    (figure := plot(chart, None, "")).draw_without_rendering()

    assert [text.get_text() for text in figure.axes[0].texts] == [" no figure"] * 3
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert not any(left.overlaps(right) for left, right in pairwise(boxes))


PHRASES = [Keyphrase("=sea", 2, ((4, 8),)), Keyphrase("sea ice", 1, ((5, 12),))]
FOUND = [
    (Text(id="-a", text="<b> =sea ice\r\n\x1b[2J", lang="en"), PHRASES),
    (Text(id="none", text="", lang="en"), []),
]
COMPARED = [(text, {"": phrases}) for text, phrases in FOUND]


def test_a_mark_is_one_whole_phrase_and_the_rest_stays_text():
    table, html = ("".join(render(COMPARED, Layout(form, True))) for form in ("table", "html"))

    assert "a higher score is better" in table
    assert "<b> [[=sea]] ice\n\ufffd[2J" in table
    assert '&lt;b&gt; <mark class="found" title="Rank 1">=sea</mark> ice' in html


def test_keyphrases_as_csv():
    assert "".join(render(COMPARED, Layout("csv"))).splitlines() == [
        "id,rank,keyphrase,score,count,features",
        "'-a,1,'=sea,2,1,",
        "'-a,2,sea ice,1,1,",
        "none,,,,,",
    ]
