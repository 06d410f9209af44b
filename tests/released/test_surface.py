"""What a release offered, every later one must offer. Never edit a release's JSON file."""

import json
from pathlib import Path

import pytest

import workbench
from tests.released import surface
from tests.scoring import document, store, store_gold, write_run
from workbench import Workbench

RELEASES = sorted(Path(__file__).parent.glob("*.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_text("utf-8"))


def test_every_name_can_be_imported(released):
    assert [name for name in released["names"] if not hasattr(workbench, name)] == []


def test_every_command_line_still_parses(released):
    today = surface.commands()
    for command, parameters in released["commands"].items():
        for name, then in parameters.items():
            now = today[command][name]
            assert now["takes_value"] == then["takes_value"], (command, name)
            assert now["repeats"] >= then["repeats"], (command, name)
        required = {name for name, parameter in today[command].items() if parameter["required"]}
        assert required <= {name for name, parameter in parameters.items() if parameter["required"]}


def test_every_python_call_still_binds(released):
    today = surface.signatures()
    for method, parameters in released["signatures"].items():
        for name, then in parameters.items():
            now = today[method][name]
            assert then["place"] in (None, now["place"]), (method, name)
            defaults = {parameter["default"].replace("()", "None") for parameter in (then, now)}
            assert then["default"] == "required" or len(defaults) == 1, (method, name)
        required = {
            name for name, parameter in today[method].items() if parameter["default"] == "required"
        }
        assert required <= parameters.keys()


def test_every_method_keeps_its_options_and_their_defaults(released):
    today = surface.method_options()
    for method, options in released["methods"].items():
        assert options.items() <= today[method].items()


def test_every_output_keeps_its_fields_and_a_table_their_order(released, tmp_path):
    today = surface.output_fields(tmp_path)
    for output, fields in released["outputs"].items():
        assert set(fields) <= set(today[output]), output
        if output.endswith("csv"):
            assert today[output][: len(fields)] == fields


def test_the_objects_that_the_manual_shows_keep_their_attributes(home, tmp_path):
    store_gold(home, {"a": ["fern", "moss"], "b": ["ivy"]})
    run = write_run(tmp_path / "mine.jsonl", {"a": ["fern"], "b": []})

    (phrase,) = Workbench().extract("Fern.", "en", "firstphrases", explain=True)
    report = Workbench().evaluate("set", "en", "firstphrases", runs=run, k=1, baseline="mine")
    first, mine = report.results

    assert (phrase.text, phrase.score, phrase.spans) == ("Fern", 0, ((0, 4),))
    assert phrase.features == {"first_word": 0}
    assert (mine.lang, mine.gold, mine.method, mine.documents) == ("en", "set", "mine", 2)
    assert (first.metrics["P@1"], first.intervals["P@1"]) == (1, (1, 1))
    assert (first.comparisons["P@1"].difference, first.comparisons["P@1"].p) == (0.5, 1)
    assert (report.to_json()["signature"], report.notices) == (report.signature, [])
    assert first.signature.startswith("lang:en|gold:set@")


EVERY_SETTING = """
gold = "set"
langs = ["en"]
methods = ["kea"]
runs = ["mine.csv"]
separator = "/"
baseline = "kea"
k = [1, "N"]
metrics = ["P@1"]
match = "exact"
precision = "returned"
link_texts = true
field = "text"
split = "all"
limit = 1
train_on = ["more"]
train_limit = 5
seed = 3
tokenizer = ["word"]
reference = "default"
index = "default"
data = "Import the set."
published = { source = "A paper", note = "Its table.", figures.kea = { "P@1" = 0.5 } }
"""


def test_an_experiment_file_with_every_setting_runs(cli, home, tmp_path):
    store(home, [document(0, "oak")])
    store(home, [document(n) for n in range(1, 9)], "more")
    (tmp_path / "mine.csv").write_text("id,keyphrases\nd0,oak/elm\n")
    (tmp_path / "all.toml").write_text(EVERY_SETTING)

    out = cli("evaluate", "--experiment", tmp_path / "all.toml", "--format", "json").out

    kea, mine = json.loads(out)["results"]
    assert (kea["method"], mine["baseline"], mine["metrics"]["P@1"]) == ("kea", "kea", 1)
    assert "|link-texts:yes|match:exact|precision:returned|k:1,N|limit:1|seed:3|" in out
