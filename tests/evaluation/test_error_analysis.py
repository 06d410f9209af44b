import csv
import io
import json

import pytest

from tests.scoring import store
from workbench import Workbench
from workbench.goldset.model import GoldDocument

DOCUMENTS = {
    "ice": ("Sea ice melts. Sea ice drifts. Water water rises.", ("sea ice", "water", "climate")),
    "sand": ("Wind moves the sand of the sea.", ("sand", "wind", "sand of the sea")),
}
RUNS = {
    "a": {"ice": ["sea ice", "Seas", "water"], "sand": ["sea", "wind", "sand"]},
    "b": {"ice": ["water", "climate"]},
}


@pytest.fixture
def report(home):
    store(home, [GoldDocument(name, "en", "", *rest) for name, rest in DOCUMENTS.items()])
    return Workbench().score(RUNS, k=2)


def pairs(recalls):
    return {
        name: (recall["hits"], recall["gold"]) for name, recall in recalls.items() if recall["gold"]
    }


def test_misses_and_recall_by_hand(report):
    (found,) = report.errors()
    a, b = found["methods"]

    assert (found["gold_phrases"], a["hits"], b["hits"]) == (6, 2, 2)
    assert {cause: count for cause, count in a["misses"].items() if count} == {
        "not in the text": 1,  # climate
        "ranked too low": 2,  # water, sand
        "not returned": 1,
    }
    assert (b["misses"]["not returned"], b["misses"]["no answer"]) == (1, 3)
    assert pairs(a["by_length"]) == {"1 word": (1, 4), "2 words": (1, 1), "4+ words": (0, 1)}
    assert pairs(b["by_frequency"]) == {"never": (1, 1), "once": (0, 3), "twice": (1, 2)}
    assert a["wrong"] in ([{"phrase": text, "documents": 2}] for text in ("sea", "Seas"))


def test_the_documents_where_each_is_ahead(report):
    (found,) = report.errors()

    assert found["ahead"] == {"a": 1, "b": 1}
    first, second = found["examples"]
    assert (first["id"], first["ahead"], first["scores"]) == ("sand", "a", {"a": 0.4, "b": 0})
    assert second["phrases"] == {
        "a": {"sea ice": "hit", "Seas": "wrong"},
        "b": {"water": "hit", "climate": "hit"},
    }


def test_a_method_with_candidates_tells_which_gold_it_never_considered(home):
    text, gold = (
        "Basalt cools. Basalt cracks. Lava flows. Lava glows.",
        ("cracks", "lava", "basalt"),
    )
    store(home, [GoldDocument("a", "en", "", text, gold)])

    (found,) = Workbench().evaluate(methods="likey", k=1, jobs=1).errors()[0]["methods"]

    # Likey skips what occurs once, and there is one place for the two others.
    assert (
        found["hits"],
        found["misses"]["not a candidate"],
        found["misses"]["ranked too low"],
    ) == (1, 1, 1)


def test_the_commands_show_it(cli, report, tmp_path):
    report.save(tmp_path / "saved")
    score = ("score", tmp_path / "saved", "--errors")

    lines = [line.split() for line in cli(*score).out.splitlines()]

    assert ["a", "33.3", "16.7", "33.3", "16.7", "0.0"] in lines
    assert ["+", "sea", "ice", "+", "water"] in lines
    assert json.loads(cli(*score, "--format", "json").out)["errors"] == report.errors()
    assert "| 1 | **sea ice** | **water** |" in cli(*score, "--format", "markdown").out
    assert "has no place in latex" in cli(*score, "--format", "latex", status=2).err


def test_each_documents_scores_are_exported(cli, report, tmp_path):
    report.save(tmp_path / "saved")
    score = ("score", tmp_path / "saved", "--per-document")

    rows = list(csv.DictReader(io.StringIO(cli(*score).out)))
    records = json.loads(cli(*score, "--format", "json").out)["per_document"]

    expected = {("a", "ice"): 0.5, ("a", "sand"): 0.5, ("b", "ice"): 1, ("b", "sand"): 0}
    for found in rows, records:
        assert {
            (result["method"], result["id"]): float(result["P@2"]) for result in found
        } == expected
    assert "water; climate" in [row["keyphrases"] for row in rows]
