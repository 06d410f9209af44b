"""stored-0.3.0/ was written by that release, with what 0.2.0 could not store.

Only the path of the judgments' model was then made relative.

Its expected.json holds what that release answered, so these tests detect change. Others show that
the formulas are right.
"""

import json
import shutil
from pathlib import Path

import pytest

from workbench import Workbench

STORED = Path(__file__).with_name("stored-0.3.0")
EXPECTED = json.loads((STORED / "expected.json").read_text())
TEXT = "Owls nest in old woodland, and logging threatens the old woodland."


@pytest.fixture
def bench(home):
    shutil.copytree(STORED, home)
    return Workbench(home)


def test_its_gold_is_whole_and_is_cited_as_it_was(bench):
    assert bench.status("en")[0]["problems"] == []
    assert {gold["name"]: gold["citation"] for gold in bench.gold_sets()} == EXPECTED["citations"]


@pytest.mark.parametrize("name", EXPECTED["phrases"])
def test_its_models_give_the_same_phrases_there_and_in_an_empty_workspace(bench, tmp_path, name):
    (folder,) = STORED.glob(f"models/en/word/*/{name}")

    for workbench, model in (bench, name), (Workbench(tmp_path / "empty"), folder):
        found = workbench.extract(TEXT, "en", model=model, top=3)
        scores = {phrase.text: phrase.score for phrase in found}
        assert scores == pytest.approx(EXPECTED["phrases"][name], abs=1e-3)


def test_its_saved_evaluation_scores_and_reruns_to_the_same_figures(bench, home):
    saved = home / "evaluation"

    for report in bench.score(saved), bench.evaluate(experiment=saved, jobs=1):
        assert {row.method: row.metrics["F1@5"] for row in report.results} == EXPECTED["evaluation"]


def test_its_judgments_keep_their_figures(bench):
    results = bench.judge(name="tickets").verdict().to_json()["results"]

    precision = {row["method"]: row["precision"] for row in results}
    assert precision == pytest.approx(EXPECTED["precision"])
