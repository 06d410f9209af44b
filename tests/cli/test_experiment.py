import json

import pytest

from tests.scoring import store_gold, write_run
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.experiment_file import read_experiment, shipped_experiments
from workbench.methods.registry import choose_methods

EXPERIMENT = """
gold = "set"
k = [1, 2]
seed = 7
baseline = "first"
methods = { first = "firstphrases" }
runs = { mine = "runs/{lang}.jsonl" }

[published]
source = "<b>Somebody</b> 50%_x"
figures.mine = { "p@2" = 0.125 }
languages.fi.mine = { "P@2" = 0.375 }
languages.sv.mine = { "P@2" = 0.625 }
"""


@pytest.fixture
def experiment(home, tmp_path):
    """The run has 1 hit in 2 places in English, and 2 in Finnish."""
    for lang, phrases in {"en": ["oak", "sand"], "fi": ["oak", "elm"]}.items():
        store_gold(home, {"a": ["oak", "elm"]}, lang)
        write_run(tmp_path / "runs" / f"{lang}.jsonl", {"a": phrases})
    (tmp_path / "mine.toml").write_text(EXPERIMENT, "utf-8-sig", newline="\r\n")
    return tmp_path / "mine.toml"


def report(cli, *arguments):
    return json.loads(cli("evaluate", *arguments, "-j", 1, "--format", "json").out)


def test_a_file_gives_what_its_options_give(cli, experiment, tmp_path):
    options = ("--gold", "set", "--k", "1,2", "--seed", 7, "-m", "firstphrases")

    filed = report(cli, "--experiment", experiment)["results"]
    typed = report(cli, *options, "--run", f"mine={tmp_path}/runs/{{lang}}.jsonl")["results"]

    assert [(result["method"], result["baseline"]) for result in filed[:2]] == [
        ("first", None),
        ("mine", "first"),
    ]
    for field in ("signature", "metrics"):
        assert [result[field] for result in filed] == [result[field] for result in typed]


def test_typed_options_win_also_with_their_default_value(cli, experiment):
    found = report(cli, "--experiment", experiment, "--seed", 0, "-l", "fi", "-m", "likey")

    assert [result["method"] for result in found["results"]] == ["likey", "mine"]
    assert "lang:fi|" in found["signature"]
    assert "|k:1,2|limit:none|seed:0|" in found["signature"]


def test_published_figures_stand_beside_ours_also_after_saving(cli, experiment, tmp_path):
    table = cli("evaluate", "--experiment", experiment, "-j", 1, "--save", tmp_path / "kept").out

    rows = dict(line.rsplit(None, 1) for line in table.splitlines() if ": here" in line)
    assert rows == {"mine: here": "75.0", "mine (fi): here": "100.0", "mine (sv): here": "."}
    assert cli("score", tmp_path / "kept").out == table
    for form, source in {
        "table": "<b>Somebody</b> 50%_x",
        "markdown": r"\<b\>Somebody\</b\> 50%\_x",
        "latex": r"50\%\_x",
        "html": "&lt;b&gt;Somebody",
    }.items():
        text = cli("score", tmp_path / "kept", "--format", form).out
        assert all(part in text for part in (source, "12.5", "37.5", "62.5"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gold = set", "not valid TOML"),
        ('method = "likey"', "Unknown setting 'method'"),
        ('limit = "ten"', "'limit' must be a whole number"),
        ("seed = true", "'seed' must be a whole number"),
        ("methods = [1]", "'methods' must be a list"),
        ("k = 2.5", "Cannot use 2.5 as cut-offs"),
        ("limit = 0", "'limit' must be a whole number from 1"),
        ("[published]", "needs source"),
        ('published.figures.a = { "P@5" = 14.7 }', "a fraction for percent"),
        ('published.figures.a = { "P@5" = nan }', "a fraction for percent"),
        ("published.figures.a = { P = 0.1 }", "with its cut-off"),
        ("published.languages.en = 3", "'en' must be a [table]"),
        ('gold = "other"\ndata = "Ask Ada."', "needs the gold set 'other'. Ask Ada."),
    ],
)
def test_bad_files(cli, experiment, content, message):
    experiment.write_text(content)

    assert message in cli("evaluate", "--experiment", experiment, status=2).err


def test_an_unknown_name_lists_the_shipped_experiments(cli):
    assert "qpp-table3" in cli("evaluate", "--experiment", "table9", status=2).err


@pytest.mark.parametrize("name", shipped_experiments())
def test_a_shipped_experiment_measures_all_that_its_paper_published(name):
    experiment = Experiment.of(read_experiment(name))

    rows = choose_methods(experiment.methods)

    assert experiment.baseline in rows
    assert experiment.published.sets.keys() <= set(experiment.gold)
    for row in experiment.published.figures:
        assert row["method"] in rows
        assert {metric.partition("@")[2] for metric in row["metrics"]} <= set(
            map(str, experiment.k)
        )


def test_a_shipped_experiment_runs_on_the_demo(cli):
    table = cli("evaluate", "--demo", "-l", "en", "--experiment", "likey-table1", "-j", 1).out

    assert ["tfidf+p:", "paper", "13.4", "23.4", "16.2"] in map(str.split, table.splitlines())
