import json
import random
import sys

import numpy as np
import pytest

from tests import generated
from tests.scoring import store
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import load_language
from workbench.methods.document import Document, Resources
from workbench.methods.ranker.forest import Forest
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.prior import Prior
from workbench.methods.ranker.training import as_forest, boost, load_lightgbm
from workbench.reference.counts import open_starter

TEXT = (
    "Sea ice\n\nSea ice forms when ocean water freezes. The extent of sea ice changes with the "
    "seasons, and ice floes drift with the wind. A floe of ice may last for years."
)


def table(text, lang="en"):
    language = load_language(lang)
    resources = Resources(language, language.tokenizer, maybe_reference=open_starter(language))
    return Ranker().describe(Document(text, resources))


def quoted_documents(count):
    """The keyphrase is whichever word stands in quotes."""
    for number in range(count):
        word = random.Random(number).choice(generated.WORDS) + "q"
        text = f'{generated.text(number, 30)}, "{word}", {generated.text(number + 500, 30)}'
        yield GoldDocument(f"d{number}", "en", f"Title {number}", text, (word,))


def test_the_numpy_forest_scores_as_lightgbm_does():
    chance = np.random.default_rng(0)
    values = chance.normal(size=(1500, 8)).round(1).astype(np.float32)
    labels = values[:, 0] * values[:, 1] + chance.normal(size=1500) > 1
    booster = boost(values, "abcdefgh", np.split(labels, 50), seed=0)
    forest = Forest.from_json(json.loads(json.dumps(as_forest(booster).to_json())), 8)

    scores = forest.scores(values.T)
    assert np.ptp(scores - booster.predict(values, raw_score=True)) < 1e-3 < np.ptp(scores)
    assert forest.contributions(values[7]).sum() == pytest.approx(scores[7])
    for rows in 1, 8, 9, 32, 33, 64, 65, 999, 1025:  # around the sizes of its blocks
        assert np.array_equal(forest.scores(values[:rows].T), scores[:rows])


@pytest.mark.parametrize("seed", range(5))
def test_two_forests_add_up(seed):
    chance = np.random.default_rng(seed)
    values = chance.normal(size=(600, 4)).astype(np.float32)
    labels = np.split(values[:, 0] * values[:, 1] + chance.normal(size=600) > 1, 20)
    one, other = (
        as_forest(boost(values, "abcd", labels, seed, settings=settings))
        for settings in (
            {"num_iterations": int(trees), "max_depth": int(depth)}
            for trees, depth in chance.integers(1, 8, (2, 2))
        )
    )
    both = Forest.from_json((one + other + Forest(())).to_json(), 4)
    assert both.scores(values.T) == pytest.approx(one.scores(values.T) + other.scores(values.T))


def test_some_features_by_hand():
    found = table(TEXT)
    features = found.features([t.lower() for t in found.phrases.texts].index("sea ice"))
    # 33 words. It starts at words 0, 2 and 12, and only the first fills a run between stop words.
    expected = {
        "count.times": 3,
        "position.first": 0,
        "position.last": 12 / 33,
        "title.inside": 1,
        "length.words": 2,
        "boundaries.whole": 1 / 3,
        "nesting.of_rarest_word": 3 / 3,
        "nesting.of_commonest_word": 3 / 5,
    }
    assert {name: features[name] for name in expected} == pytest.approx(expected)


def test_in_a_new_language_long_words_speak_against_long_phrases():
    prior = Prior(langs=("sv",), several_words=0.5)

    def gains(text, lang, share=0.5):
        return sorted(set(prior.parts(table(text, lang), np.array([share]))["length"]))

    assert gains("ice cap", "en") == [0, 0.3]
    assert gains("mannerjäätikön sulaminen", "fi") == [-2.1, 0]
    assert gains("smältande inlandsis", "sv") == [0]
    # A style moves the odds from 1 to 1 to 1 to 9.
    assert gains("smältande inlandsis", "sv", 0.1) == pytest.approx([-np.log(9), 0])


def test_the_default_needs_no_setup_and_its_explanation_adds_up():
    found = Workbench().extract(TEXT, "en", top=30, explain=True)
    assert found[0].text.lower() == "sea ice"
    assert len({"ice floes", "floe of ice"} & {keyphrase.text for keyphrase in found}) == 1
    for keyphrase in found:
        assert sum(keyphrase.features.values()) == pytest.approx(keyphrase.score, abs=1e-3)


def test_it_learns_what_the_gold_rewards(home):
    store(home, list(quoted_documents(60)))
    learned, plain = Workbench().evaluate(methods="ranker,firstphrases", k=1, jobs=1).results
    assert learned.metrics["P@1"] > 0.9 and plain.metrics["P@1"] == 0


def test_a_given_model_is_not_scored_on_what_it_has_seen(cli, home):
    documents = list(quoted_documents(43))
    store(home, documents[:40], "first")
    folder = cli("train", "-m", "ranker", "--name", "mine", "-j", 1).out.split("Stored in ")[1]
    same_title = GoldDocument("x", "en", "title 1", "Another revision.", ("revision",))
    same_text = GoldDocument("y", "en", "", documents[2].text.upper(), ("a",))
    store(home, [*documents[40:], same_title, same_text], "second")

    for given in ("mine", folder.strip()):
        found = Workbench().evaluate("second", methods=f"ranker:model={given}", k=1, jobs=1)
        assert (found.results[0].documents, found.results[0].metrics["P@1"]) == (3, 1)
        assert any("2 documents were in the training data" in notice for notice in found.notices)
    with pytest.raises(WorkbenchError, match="trained on them"):
        Workbench().evaluate("first", methods="ranker:model=mine")


def test_the_shipped_model_knows_its_training_documents(cli, real_data):
    cli("gold", "import", real_data / "benchmarks" / "inspec", "-l", "en", "--name", "inspec")
    options = ("evaluate", "-m", "ranker:model=shipped", "--format", "json", "-j", 1)
    assert "trained on them" in cli(*options, "--split", "dev", status=2).err
    (result,) = json.loads(cli(*options).out)["results"]
    # The best peer's figure on this split, which pke's SingleRank gives.
    assert result["metrics"]["F1@10"] > 0.345 and result["documents"] >= 490


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 9}'])
def test_a_file_that_is_no_model_is_refused(tmp_path, content):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(WorkbenchError, match=r"not a model|newer workbench"):
        Workbench().extract(TEXT, "en", f"ranker:model={tmp_path / 'model.json'}")


def test_without_lightgbm_only_training_fails(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    store(home, list(quoted_documents(5)))
    assert Workbench().extract(TEXT, "en")
    with pytest.raises(WorkbenchError, match="pip install lightgbm"):
        Workbench().train(methods="ranker", jobs=1)


def test_a_lightgbm_that_lacks_openmp_names_it(monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    with pytest.raises(WorkbenchError, match="brew install libomp"):
        load_lightgbm()


@pytest.mark.parametrize(
    ("lang", "text", "count"),
    [
        ("fi", "Berliini. Berliinin.", 1),
        ("en", "Webserver. Web-server.", 1),
        ("en", "Niger. Nigeria.", 2),
    ],
)
def test_near_duplicates_take_one_place(lang, text, count):
    assert len(Workbench().extract(text, lang)) == count
