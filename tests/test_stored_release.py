"""stored-0.2.0/ was written by that release. Every later one must open it as it is.

Its expected.json holds what that release answered, so these tests detect change. Others show that
the formulas are right.
"""

import json
import shutil
from pathlib import Path

import pytest

from workbench import Workbench

STORED = Path(__file__).with_name("stored-0.2.0")
EXPECTED = json.loads((STORED / "expected.json").read_text())
TEXT = "A glacier is slow ice. The glacier ends in the ocean, and the ocean melts the glacier."
# The replies are stored under this address. No request is sent to it.
SERVER = "http://127.0.0.1:18765/v1"
LLMS = "llm:model=toy:price=1/2,llm:model=toy:examples=1"


@pytest.fixture
def bench(home, monkeypatch):
    def refuse(*arguments):
        pytest.fail("a stored reply was not found")

    monkeypatch.setenv("OPENAI_BASE_URL", SERVER)
    monkeypatch.setattr("workbench.methods.llm.server.Server.ask", refuse)
    shutil.copytree(STORED, home)
    return Workbench(home)


def figures(report):
    return {
        row.method: {
            "F1@5": row.metrics["F1@5"],
            "input_tokens": row.input_tokens,
            "cost": row.cost,
        }
        for row in report.results
    }


def test_nothing_in_it_is_damaged(bench):
    assert [language["problems"] for language in bench.status("en,xx")] == [[], []]
    assert [(gold["name"], gold["documents"]) for gold in bench.gold_sets()] == [
        ("demo", 10),
        ("mine", 3),
    ]


@pytest.mark.parametrize("case", EXPECTED["phrases"])
def test_its_models_languages_and_replies_give_the_same_phrases(bench, case):
    found = bench.extract(TEXT, *case.split())

    assert {phrase.text: phrase.score for phrase in found} == pytest.approx(
        EXPECTED["phrases"][case], abs=1e-3
    )


def test_its_saved_evaluation_scores_and_reruns_to_the_same_figures(bench, home):
    assert figures(bench.score(home / "evaluation")) == EXPECTED["evaluation"]
    assert figures(bench.evaluate(experiment=home / "evaluation", jobs=1)) == EXPECTED["evaluation"]


def test_an_evaluation_finds_all_its_replies(bench):
    estimates = bench.estimate_evaluation("demo", "en", LLMS)

    assert [(row["requests"], row["stored"]) for row in estimates] == [(0, 10), (0, 10)]


def test_its_judgments_keep_their_verdict_and_their_gold(bench):
    judging = bench.judge(name="mine")
    verdict = judging.verdict().to_json()

    precision = {row["method"]: row["precision"] for row in verdict["results"]}
    assert precision == pytest.approx(EXPECTED["judgments"]["precision"])
    assert verdict["agreement"] == pytest.approx(EXPECTED["judgments"]["agreement"])
    assert verdict["documents"] == EXPECTED["judgments"]["documents"]
    gold = {document.id: list(document.keyphrases) for document in bench.gold("mine").documents}
    assert gold == EXPECTED["judged gold"]


def test_its_judging_goes_on(bench):
    judging = bench.judge(name="mine", drop="llm:model=toy")

    sheet = judging.sheet()
    judging.answer(sheet.id, good=sheet.phrases)

    assert judging.verdict().documents == EXPECTED["judgments"]["documents"] + 1
