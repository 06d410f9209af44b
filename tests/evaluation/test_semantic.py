"""SemP, SemR and SemF1, and the share of phrases that are not in the text."""

import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scoring import document, store, store_gold, write_run
from workbench import Workbench, WorkbenchError
from workbench.evaluation import semantic
from workbench.evaluation.matching import match
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher

# Unit vectors. With oak and sea as the axes, a phrase's cosines with them are its two numbers.
VECTORS = {
    "oak": (1, 0),
    "sea": (0, 1),
    "tree": (0.8, 0.6),
    "lake": (0.28, 0.96),
    "tax": (-0.6, -0.8),
    "oaks": (0.6, -0.8),
}


@pytest.fixture
def plane(monkeypatch):
    encoder = SimpleNamespace(phrases=lambda texts: np.array([VECTORS[each] for each in texts]))
    monkeypatch.setattr(semantic, "load_encoder", lambda *names: encoder)
    monkeypatch.setattr(semantic, "encoder_version", lambda name: "plane@1")


def metrics(phrases, names="SemP,SemR,SemF1", k=10):
    found = Workbench().score({"run": {"a": phrases}}, metrics=names, k=k).results[0].metrics
    return [found[f"{name}@{k}"] for name in names.split(",")]


@pytest.mark.parametrize(
    ("phrases", "k", "precision", "recall"),
    [
        (["Tree", "lake", "tax"], 10, (0.8 + 0.96 + 0) / 3, (0.8 + 0.96) / 2),
        (["tree", "lake", "tax"], 1, 0.8, (0.8 + 0.6) / 2),
        (["tree", "trees", "tax", "lake"], "N", 0.8 / 2, (0.8 + 0.6) / 2),  # a repeat is dropped
        (["oaks"], "M", 1, (1 + 0) / 2),  # a match is 1, whatever its cosine
        (["tax"], 10, 0, 0),
        ([], 10, 0, 0),
    ],
)
def test_figures_worked_out_by_hand(plane, home, phrases, k, precision, recall):
    store_gold(home, {"a": ["oak", "Sea"]})
    f1 = 2 / (1 / precision + 1 / recall) if precision else 0

    assert metrics(phrases, k=k) == pytest.approx([precision, recall, f1])


def test_an_entrys_nearest_form_stands_for_it(plane, home):
    store(home, [GoldDocument("a", "en", "", "Oak.", ("oak",), (("oak", "sea"),))])

    assert metrics(["lake"]) == pytest.approx([0.96] * 3)


WORDS = st.lists(st.sampled_from(["oak", "sea", "tree", "lake", "tax"]), unique=True)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(WORDS.filter(bool), WORDS.filter(bool), st.integers(1, 5))
def test_it_is_the_papers_formula(plane, gold, phrases, k):
    keys = GoldKeys(GoldDocument("a", "en", "", "", tuple(gold)), Matcher("porter"))

    ((found,),) = semantic.with_similarities([(keys, [phrases], [match(keys, phrases, k)])], [k])

    def credit(these, those):
        best = (max(0, *(np.dot(VECTORS[a], VECTORS[b]) for b in those)) for a in these)
        return sum(best) / len(these)

    assert found.semantic[k] == pytest.approx(
        (credit(phrases[:k], gold), credit(gold, phrases[:k]))
    )


def test_a_saved_evaluation_gets_them_only_on_request(plane, home, cli, tmp_path):
    store_gold(home, {name: ["oak"] for name in "abcdefg"})
    near, far = (
        write_run(tmp_path / f"{word}.jsonl", {name: [word] for name in "abcdefg"})
        for word in ("tree", "lake")
    )
    plain = cli("score", near, "--save", tmp_path / "saved", "--format", "json").out
    flags = ["--metrics", "SemF1@10", "--baseline", "lake"]

    out = cli("score", tmp_path / "saved", far, *flags, "--format", "json").out

    assert "Sem" not in plain and "encoder" not in plain
    report = json.loads(out)
    tree = report["results"][0]
    assert tree["intervals"]["SemF1@10"] == pytest.approx([0.8, 0.8])
    # All seven documents favour one run: two of the 128 ways to swap them are as extreme.
    compared = tree["comparisons"]["SemF1@10"]
    assert (compared["difference"], compared["p"]) == pytest.approx((0.8 - 0.28, 2 / 128))
    assert "|encoder:plane@1|" in tree["signature"] and "|encoder:plane@1|" in report["signature"]
    for output in ("table", "markdown", "latex", "html", "csv"):
        assert "SemF1@10" in cli("score", tmp_path / "saved", far, *flags, "--format", output).out


def test_tuning_chooses_by_them(plane, home):
    store(home, [document(n, "oak") for n in range(10)])

    def say(text, word=""):
        return [word]

    tune = {"say": {"word": ["lake", "tree"]}}
    (result,) = Workbench().evaluate(methods=say, tune=tune, metrics="SemF1@10").results

    assert result.metrics["SemF1@10"] == pytest.approx(0.8)


def test_what_cannot_be_scored_is_refused_before_a_method_runs(home, monkeypatch):
    texts = []
    store(home, [document(0, stemmed=True)], "stems")
    store(home, [document(0)], "words")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    for gold, message in ("stems", "comes stemmed"), ("words", r"\[neural\]"):
        with pytest.raises(WorkbenchError, match=message):
            Workbench().evaluate(gold, methods=lambda text: texts.append(text), metrics="SemR")

    assert texts == []


def test_the_real_encoder_gives_what_its_library_does(encoder, home):
    from sentence_transformers import SentenceTransformer

    from workbench.methods.neural.hub import model_files

    gold, phrases = ["Meereis", "Klimawandel"], ["globale Erwärmung", "Packeis", "Steuerrecht"]
    store_gold(home, {"a": gold}, "de")
    model = SentenceTransformer(str(model_files(encoder).folder))
    vectors = (model.encode([each.lower() for each in side]) for side in (phrases, gold))
    cosines = model.similarity(*vectors).clamp(min=0).numpy()

    expected = [cosines.max(axis=1).mean(), cosines.max(axis=0).mean()]
    assert metrics(phrases, "SemP,SemR") == pytest.approx(expected, abs=1e-4)


def test_the_share_of_phrases_that_are_not_in_the_text(home):
    store_gold(home, {"a": ["sea ice", "fjords"], "b": ["oak"], "c": ["elm"]})
    lists = {"a": ["Fjord", "ice", "fjords", "se", "Norway", "tax"], "b": ["oak"], "c": []}
    runs = {"writer": lists, "copier": {"a": ["sea"], "b": ["oak"], "c": []}}

    report = Workbench().score(runs, k=4)

    # Of a's top four distinct phrases, "se" and "Norway"; of b's, none. c has no share.
    assert [each["not_in_text"] for each in report.to_json()["results"]] == [0.25, 0]
    assert report.overall[0].not_in_text == report.to_frame()["not_in_text"][0] == 0.25
    assert "Not in text" in report.to_text(width=200)
    assert "Not in text" not in Workbench().score(runs, methods="copier").to_text(width=200)
