"""A stored model's `extract` output is held to the rules that the model itself is."""

import csv
import json
import shutil

import pytest

from tests.judging.conftest import SUBJECTS, record, write_lines
from workbench import Workbench, WorkbenchError

RECORDS = [record(n) | {"keyphrases": [SUBJECTS[n % 10], "survey"]} for n in range(20)]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """With a model that learned from the first 12 documents of the set `all`."""
    monkeypatch.chdir(tmp_path)
    bench = Workbench()
    bench.import_gold(RECORDS[:12], "en", "part")
    bench.import_gold(write_lines(tmp_path / "texts.jsonl", RECORDS), "en", "all")
    bench.train("part", "en", "ranker")
    return bench


@pytest.fixture
def extract(bench, cli, tmp_path):
    def extracted(*options, form="jsonl", lang="en"):
        out = cli("extract", "texts.jsonl", "-l", lang, "--format", form, *options).out
        (path := tmp_path / f"own.{form}").write_text(out, "utf-8")
        return path

    return extracted


@pytest.mark.parametrize("form", ["jsonl", "csv"])
@pytest.mark.parametrize(("lang", "options"), [("en", ["--collection"]), ("auto", [])])
def test_seen_documents_count_for_no_row(bench, extract, form, lang, options):
    report = bench.evaluate("all", methods="likey", runs=extract(*options, form=form, lang=lang))

    assert [(row.method, row.documents) for row in report.results] == [("likey", 8), ("own", 8)]
    assert report.results[1].learned_from == "this set"
    assert "12 documents were in the training data of own" in " ".join(report.notices)


def test_it_scores_as_the_model_does(bench, extract):
    (run,), (model,) = (
        bench.evaluate("all", k=5, **given).results
        for given in ({"runs": extract(), "methods": []}, {"methods": "ranker:model=default"})
    )

    assert run.metrics["F1@5"] == model.metrics["F1@5"]


def test_on_its_own_gold_it_gets_no_figure(bench, extract):
    report = bench.evaluate("part", methods="likey", runs=extract())

    assert [(row.method, row.documents) for row in report.results] == [("likey", 12)]
    assert "own is left out: its model was trained on 12 of the 12" in " ".join(report.notices)
    with pytest.raises(WorkbenchError, match="is new to own"):
        bench.score(extract(), "part")
    with pytest.raises(WorkbenchError, match="was trained on documents that"):
        bench.score({"saved": bench.evaluate("all", methods="likey"), "own": extract()})
    told = bench.inspect("d0", "all", runs=extract()).notices
    assert "own was trained on this document, so it may know the answers." in told


def test_a_model_is_found_at_its_path_or_under_another_name(bench, extract, home, tmp_path):
    stored = home / "models" / "en" / "word" / "ranker" / "default"
    shutil.copytree(stored, tmp_path / "sent")
    shutil.copyfile(next(stored.glob("*/model.json")), tmp_path / "alone.json")
    run = extract()
    stored.rename(stored.with_name("renamed"))
    assert bench.score(run, "all").results[0].documents == 8

    shutil.rmtree(home / "models")
    for path in ("sent", "alone.json"):
        assert bench.score(extract("--model", path), "all").results[0].documents == 8


def test_the_run_of_a_model_that_is_gone_is_refused(bench, extract):
    run = extract()
    bench.train("all", "en", "ranker", force=True)

    with pytest.raises(WorkbenchError, match=r"made by the model default@\w+, which may have"):
        bench.score(run, "all")
    with pytest.raises(WorkbenchError, match="made by the model"):
        bench.judge("texts.jsonl", "en", runs=run)


def test_only_a_stored_model_is_named(extract):
    rows = list(csv.DictReader(extract("-m", "ranker,likey", form="csv").open()))
    assert {(row["method"], row["model"][:8]) for row in rows} == {
        ("ranker", "default@"),
        ("likey", ""),
    }
    for method in ("likey", "ranker:model=shipped"):
        assert list(json.loads(next(extract("-m", method).open()))) == ["id", "lang", "keyphrases"]
        assert next(extract("-m", method, form="csv").open()).endswith(",features\n")


def test_the_model_of_another_tool_means_nothing(bench):
    run = [{"id": r["id"], "model": "gpt@2024", "keyphrases": ["survey"]} for r in RECORDS]

    (row,) = bench.score(run, "all").results

    assert (row.documents, row.learned_from) == (20, "unknown")
