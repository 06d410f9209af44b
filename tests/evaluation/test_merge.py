"""Comparisons that grow step by step, and the experiment file that reruns them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.scoring import document, store, without_times, write_run
from workbench import Workbench

FORMAT_1 = Path(__file__).parents[1] / "stored-format-1"
# Each text is "fillerN wordN", and its gold "wordN".
METHODS = """
    def first(text): return text.split()
    def last(text): return text.split()[::-1]
"""


@pytest.fixture
def report(cli, module, home):
    module(METHODS)
    for lang in ("en", "fi"):
        store(home, [document(n) for n in range(8)], lang=lang)
        write_run(Path(f"{lang}.jsonl"), {f"d{n}": [f"word{n % 4}"] for n in range(8)})

    def invoke(line):
        return without_times(cli(*line.split(), "--format", "json").out)

    return invoke


def rows(found):
    return [
        (result["lang"], result["method"], result["metrics"]["P@1"]) for result in found["results"]
    ]


def test_parts_merge_into_the_report_of_the_whole(report, home):
    whole = report(
        "evaluate -m mine:first,mine:last --run half={lang}.jsonl --k 1 --baseline mine:first"
    )
    report("evaluate -m mine:first --k 1 --save a")
    for lang in ("en", "fi"):
        report(f"evaluate -m mine:last -l {lang} --k 1 --save {lang}")
    shutil.rmtree(home)

    merged = report("score a en fi half={lang}.jsonl --baseline mine:first")

    assert merged == whole
    assert [share for *_, share in rows(merged)] == [0, 1, 0.5] * 2
    # Two of 256 ways to flip eight signs are as extreme.
    assert merged["results"][1]["comparisons"]["P@1"]["p_uncorrected"] == 2 / 256


def test_languages_sets_and_rows_are_picked(report, home):
    store(home, [document(0)], "other")
    report("evaluate --gold set,other -m mine:first,mine:last --k 1 --baseline mine:first --save a")

    picked = report("score a fi.jsonl -l FI -m fi,mine:last")

    assert rows(picked) == [("fi", "mine:last", 1), ("fi", "fi", 0.5)]
    assert [result["baseline"] for result in picked["results"]] == [None, None]
    assert rows(report("score a --gold other -m mine:last --baseline mine:first")) == [
        ("en", "mine:first", 0),
        ("en", "mine:last", 1),
    ]
    assert rows(report("score x=en.jsonl y=fi.jsonl -l en --gold set -m y --k 1")) == [
        ("en", "y", 0.5)
    ]


def test_a_repeated_row_is_one_and_an_edited_one_keeps_both(report, module):
    report("evaluate -l en -m mine:first,mine:last --k 1 --save old")
    module(METHODS.replace("text.split()\n", "text.split()[1:]\n"))
    report("evaluate -l en -m mine:first,mine:last --k 1,2 --save new")

    assert [row[1:] for row in rows(report("score old new"))] == [
        ("old/mine:first", 0),
        ("mine:last", 1),
        ("new/mine:first", 1),
    ]


def test_rows_that_differ_between_languages_are_told(report, module):
    versioned = "\n    from workbench import plugin\n    @plugin(version='{}')" + METHODS
    module(versioned.format(1))
    report("evaluate -l en -m mine:first,mine:last --k 1 --save a")
    module(versioned.format(2))
    report("evaluate -l fi -m mine:first --k 1 --save b")

    assert report("score a b")["notices"] == [
        "Not run on every set, and so not in the mean: mine:last.",
        "The rows of mine:first come from different code or options in different sets.",
    ]


@pytest.mark.parametrize(
    ("other", "picking", "message"),
    [
        ("--limit 4", "", "not scored on the same documents"),
        ("--match exact", "", "a was scored with --match stem and b with --match exact"),
        ("", "--limit 3", "keeps its --limit none"),
        ("", "-l sv", "Choose from: en, fi"),
        ("", "-m likey", "Choose from: mine:first, mine:last"),
        ("", "--baseline likey", "Unknown baseline"),
        ("", "en.jsonl", "cannot be the run for all of en:set, fi:set"),
    ],
)
def test_what_cannot_be_merged_is_named(cli, report, other, picking, message):
    report("evaluate -m mine:first --save a")
    report(f"evaluate -m mine:last {other} --save b")

    assert message in cli("score", "a", "b", *picking.split(), status=2).err


def test_a_row_is_added_to_an_evaluation_of_the_first_release(report, home):
    shutil.rmtree(home)
    shutil.copytree(FORMAT_1, home)
    then = report(f"score {home}/evaluation")
    report("evaluate -m mine:first --save new")

    merged = report(f"score {home}/evaluation new --save both")

    assert merged["results"][:2] == then["results"]
    assert "|version:0.1.0,0." in merged["signature"]
    assert report("score both") == merged
    again = report("evaluate --experiment both")
    assert {r["method"]: r["metrics"] for r in again["results"]} == {
        r["method"]: r["metrics"] for r in merged["results"]
    }


@pytest.mark.parametrize(
    "options",
    [
        "-m mine:last,likey:xi=5 --run half={lang}.jsonl --limit 6 --seed 2 --baseline tfidf",
        "-l fi,en -m kea --train-limit 5 --match exact --metrics MAP@3 --link-texts",
        "--demo -l fi --experiment likey-table1",
        "-m tfidf --precision returned",
    ],
)
def test_the_saved_experiment_gives_the_same_report(report, options):
    first = report(f"evaluate {options} -j 1 --save kept")
    Path("en.jsonl").unlink()
    Path("kept").rename("moved")

    assert report("evaluate --experiment moved/experiment.toml --fresh -j 1") == first


def test_a_function_without_a_name_is_rerun_from_its_answers(report):
    methods = {"mine": lambda text: text.split()[::-1], "first": "mine:first"}
    Workbench().evaluate(methods=methods, k=1).save("kept")

    again = report("evaluate --experiment kept -l en")

    assert rows(again) == [("en", "first", 0), ("en", "mine", 1)]
    assert "scored from their saved answers" in Path("kept/experiment.toml").read_text()


def test_a_users_experiment_file_is_never_overwritten(cli, report):
    report("evaluate -m mine:first --save kept")
    report("evaluate -m mine:last --save kept --force")
    path = Path("kept/experiment.toml")
    edited = path.read_text().replace("mine:last", "likey")
    path.write_text(edited)

    notes = cli("evaluate", "--experiment", "kept", "--save", "kept", "--force").err

    assert "likey" in edited and path.read_text() == edited
    assert "rerun-experiment.toml" in notes


def test_scoring_a_saved_evaluation_runs_none_of_its_methods(report, module):
    first = report("evaluate -m mine:last --save kept")
    module("raise SystemExit('imported')")

    assert report("score kept --save again") == first


def test_failures_stay_failures_when_saved(report):
    def fragile(text):
        return [] if "0" not in text else 1 / 0

    first = Workbench().evaluate(langs="en", methods=fragile)
    first.save("kept")

    assert Workbench().score("kept").to_json() == first.to_json()
    assert report("score kept")["results"][0]["failures"] == 1


@pytest.mark.parametrize(
    "options", ["--limit 3", "--split train --limit 2 --seed 4", "--split dev"]
)
def test_an_export_holds_the_documents_that_evaluate_scores(cli, home, options):
    splits = ("train", "dev", "test")
    store(home, [document(n, split=splits[n % 3]) for n in range(30)])

    lines = cli("gold", "export", "set", "-l", "en", *options.split()).out.splitlines()

    keywords = dict(zip(*[iter(options.replace("--", "").split())] * 2, strict=True))
    scored = Workbench().evaluate(methods="likey", jobs=1, **keywords).per_document()["id"]
    assert sorted(json.loads(line)["id"] for line in lines) == sorted(scored)
    assert len(lines) == int(keywords.get("limit", 10))
