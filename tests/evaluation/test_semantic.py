"""SemP, SemR and SemF1, and the share of phrases that are not in the text."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scoring import document, store, store_gold, write_run
from workbench import Workbench, WorkbenchError
from workbench.evaluation import semantic
from workbench.evaluation.matching import match
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.text.matching import Matcher

# The encoder puts the last at a negative cosine from "oak" and "sea".
FAR = "he was not elected in the spring of 1998"
PHRASES = ["oak", "sea", "tree", "lake", FAR]


@pytest.fixture(scope="module")
def cosine(encoder):
    """By pair of phrases, straight from the encoder's library."""
    from sentence_transformers import SentenceTransformer

    from workbench.methods.neural.encoder import model_files

    model, texts = SentenceTransformer(str(model_files(encoder).folder)), [*PHRASES, "oaks"]
    vectors = model.encode(texts)
    table = model.similarity(vectors, vectors).tolist()
    return {(a, b): table[i][j] for i, a in enumerate(texts) for j, b in enumerate(texts)}


def close_to(expected):
    return pytest.approx(expected, abs=1e-4)


def metrics(phrases, names="SemP,SemR,SemF1", k=10):
    found = Workbench().score({"run": {"a": phrases}}, metrics=names, k=k).results[0].metrics
    return [found[f"{name}@{k}"] for name in names.split(",")]


def test_figures_worked_out_by_hand(cosine, home):
    store_gold(home, {"a": ["oak", "Sea"]})
    tree, lake = cosine["tree", "oak"], cosine["lake", "sea"]  # each with its nearest gold
    both = tree + cosine["tree", "sea"]

    def with_f1(precision, recall):
        return close_to([precision, recall, 2 / (1 / precision + 1 / recall)])

    assert metrics(["Tree", "lake", FAR]) == with_f1((tree + lake + 0) / 3, (tree + lake) / 2)
    assert metrics(["tree", "lake", FAR], k=1) == with_f1(tree, both / 2)
    # A repeat is dropped before the cut.
    assert metrics(["tree", "trees", FAR, "lake"], k="N") == with_f1(tree / 2, both / 2)
    # A match is 1, whatever its cosine.
    assert metrics(["oaks"], k="M") == with_f1(1, (1 + cosine["oaks", "sea"]) / 2)
    assert metrics([FAR]) == [0, 0, 0]
    silent = Workbench().evaluate(methods=lambda text: [], metrics="SemP,SemR,SemF1", k=10)
    assert [silent.results[0].metrics[f"Sem{name}@10"] for name in ("P", "R", "F1")] == [0, 0, 0]


def test_an_entrys_nearest_form_stands_for_it(cosine, home):
    store(home, [GoldDocument("a", "en", "", "Oak.", ("oak",), (("oak", "sea"),))])

    assert metrics(["lake"]) == close_to([cosine["lake", "sea"]] * 3)


LISTS = st.lists(st.sampled_from(PHRASES), min_size=1, unique=True)


@given(LISTS, LISTS, st.integers(1, 5))
def test_it_is_the_papers_formula(cosine, gold, phrases, k):
    keys = GoldKeys(GoldDocument("a", "en", "", "", tuple(gold)), Matcher("porter"))

    ((found,),) = semantic.with_similarities([(keys, [phrases], [match(keys, phrases, k)])], [k])

    def credit(these, those):
        return sum(max(0, *(cosine[a, b] for b in those)) for a in these) / len(these)

    assert found.semantic[k] == close_to((credit(phrases[:k], gold), credit(gold, phrases[:k])))


def test_a_saved_evaluation_gets_them_only_on_request(cosine, encoder, home, cli, tmp_path):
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
    assert tree["intervals"]["SemF1@10"] == close_to([cosine["tree", "oak"]] * 2)
    # All seven documents favour one run: two of the 128 ways to swap them are as extreme.
    compared = tree["comparisons"]["SemF1@10"]
    lead = cosine["tree", "oak"] - cosine["lake", "oak"]
    assert (compared["difference"], compared["p"]) == close_to((lead, 2 / 128))
    assert all(f"|encoder:{encoder}@" in result["signature"] for result in (tree, report))
    for output in ("table", "markdown", "latex", "html", "csv"):
        assert "SemF1@10" in cli("score", tmp_path / "saved", far, *flags, "--format", output).out


def test_tuning_chooses_by_them(cosine, home):
    store(home, [document(n, "oak") for n in range(10)])

    def say(text, word=""):
        return [word]

    tune = {"say": {"word": ["lake", "tree"]}}
    (result,) = Workbench().evaluate(methods=say, tune=tune, metrics="SemF1@10").results

    assert result.metrics["SemF1@10"] == close_to(cosine["tree", "oak"])


def test_what_cannot_be_scored_is_refused_before_a_method_runs(home, monkeypatch):
    texts = []
    store(home, [document(0, stemmed=True)], "stems")
    store(home, [document(0)], "words")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    for gold, message in ("stems", "comes stemmed"), ("words", r"\[neural\]"):
        with pytest.raises(WorkbenchError, match=message):
            Workbench().evaluate(gold, methods=lambda text: texts.append(text), metrics="SemR")

    assert texts == []


def test_a_paraphrase_earns_credit_in_another_language_than_english(encoder, home):
    store_gold(home, {"a": ["Klimawandel"]}, "de")

    exact, near = metrics(["globale Erwärmung"], "F1,SemF1")
    (unrelated,) = metrics(["Steuerrecht"], "SemF1")

    assert exact == 0 and near > 0.5 > unrelated


def test_the_share_of_phrases_that_are_not_in_the_text(home):
    store_gold(home, {"a": ["sea ice", "fjords"], "b": ["oak"], "c": ["elm"]})
    lists = {"a": ["Fjord", "ice", "fjords", "se", "Norway", "tax"], "b": ["oak"], "c": []}
    runs = {"writer": lists, "copier": {"a": ["sea"], "b": ["oak"], "c": []}}

    report = Workbench().score(runs, k=4)

    # Of a's top four distinct phrases, "se" and "Norway"; of b's, none. c has no share.
    assert [result["not_in_text"] for result in report.to_json()["results"]] == [0.25, 0]
    assert report.overall[0].not_in_text == report.to_frame()["not_in_text"][0] == 0.25
    assert "Not in text" in report.to_text(width=200)
    assert "Not in text" not in Workbench().score(runs, methods="copier").to_text(width=200)
