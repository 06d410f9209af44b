"""What sets of real size need: training that keeps little, and quick tests and pages."""

import gc
import json
from pathlib import Path

import pytest

from tests import generated
from workbench import Workbench
from workbench.evaluation import runner
from workbench.methods import kea
from workbench.methods.candidates import FeatureTable
from workbench.methods.ranker import lexicon, training
from workbench.render import page
from workbench.runs import train


@pytest.fixture
def bench():
    records = [
        {
            "id": str(number),
            "text": text,
            "keyphrases": [w for w in text.split() if len(w) == 5][:4],
        }
        for number, text in enumerate(generated.texts(60))
    ]
    Workbench().import_gold(records, "en", "set")
    return Workbench()


def trained(bench, method, name):
    (facts,) = bench.train("set", "en", method, name=name, jobs=1)
    return json.loads(next(Path(facts["folder"]).glob("*/model.json")).read_text())


@pytest.mark.parametrize("method", ["ranker", "kea"])
def test_no_table_outlives_its_task(bench, monkeypatch, method):
    alive, finish = [], train._check_learnable

    def counting(fitting):
        gc.collect()
        alive.append(sum(isinstance(thing, FeatureTable) for thing in gc.get_objects()) - before)
        return finish(fitting)

    gc.collect()
    before = sum(isinstance(thing, FeatureTable) for thing in gc.get_objects())
    monkeypatch.setattr(train, "_check_learnable", counting)
    bench.train("set", "en", method, jobs=1)

    assert alive == [0]


def test_documents_beyond_the_trees_still_make_the_lexicon(bench, monkeypatch):
    whole = trained(bench, "ranker", "whole")
    monkeypatch.setattr(training, "MOST_ROWS", 1000)
    monkeypatch.setattr(lexicon, "_SUMMED_AT_ONCE", 1000)

    bounded = trained(bench, "ranker", "bounded")

    assert (bounded["lexicon"], bounded["seen"]) == (whole["lexicon"], whole["seen"])
    assert bounded["trees"] != whole["trees"]


def test_a_large_kea_forgets_only_the_phrases_of_one_document(bench, monkeypatch):
    whole = trained(bench, "kea", "whole")
    monkeypatch.setattr(kea, "_COUNTED_AT_ONCE", 500)
    assert trained(bench, "kea", "piecemeal") == whole

    monkeypatch.setattr(kea, "MOST_PHRASES", 100)
    kept = trained(bench, "kea", "bounded")["frequencies"]

    assert kept == [pair for pair in whole["frequencies"] if pair[1] > 1] != whole["frequencies"]


def test_features_that_could_not_wait_are_made_again(bench, monkeypatch):
    def phrases():
        report = bench.evaluate("set", methods="kea", fresh=True, jobs=1)
        return list(report.per_document()["keyphrases"])

    kept = phrases()
    monkeypatch.setattr(runner, "MOST_UNRANKED", 5000)

    assert phrases() == kept
    assert all(kept)


def test_a_large_page_has_a_sample_of_the_documents_and_says_so(bench, monkeypatch):
    report = bench.evaluate("set", methods="likey", jobs=1)
    assert "random sample" not in report.to_html()
    monkeypatch.setattr(page, "MOST_DOCUMENTS", 7)

    html = report.to_html()

    assert "a random sample: 7 of the 60 documents" in html
    assert html.count('"runs":') == 7


def test_a_small_set_beside_a_large_one_is_shown_whole(bench, monkeypatch):
    records = [{"text": f"Ice melts {n}.", "keyphrases": ["ice"]} for n in "abc"]
    bench.import_gold(records, "en", "small")
    monkeypatch.setattr(page, "MOST_DOCUMENTS", 10)

    html = bench.evaluate(["set", "small"], methods="likey", jobs=1).to_html()

    assert "a random sample: 10 of the 63 documents" in html
    assert all(f'"Ice melts {n}."' in html for n in "abc")
