"""Any stored model can be evaluated, and never on what it was trained on."""

import json
import re
import shutil
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from tests.scoring import store
from workbench import Workbench, WorkbenchError

WIKI = files("workbench.gold") / "demo" / "en.xml"
FORMAT_1 = Path(__file__).parents[1] / "stored-format-1"


@pytest.fixture
def bench(home):
    """With six documents to train on, and four to test."""
    bench = Workbench()
    bench.build_gold("en", "set", WIKI, min_links=2, jobs=1)
    bench.build_index(WIKI, "en", jobs=1)
    documents = enumerate(bench.gold().documents)
    store(
        home, [replace(document, split="train" if n < 6 else "test") for n, document in documents]
    )
    return bench


@pytest.mark.parametrize(
    "method", ["kea:short=5", "indoc+qpp:without=clarity", "ranker:lexicon=false"]
)
def test_it_scores_as_one_trained_in_the_evaluation(bench, method):
    (facts,) = bench.train(methods=method, name="mine", jobs=1)
    (file,) = Path(facts["folder"]).glob("*/model.json")
    places = {"name": "mine", "folder": facts["folder"], "file": file}
    stored = {way: f"{method.partition(':')[0]}:model={place}" for way, place in places.items()}

    trained, *others = bench.evaluate(methods={"new": method} | stored, jobs=1).results
    everything = bench.evaluate(methods=stored["name"], split="all", jobs=1)

    assert trained.metrics["R@60"] > 0
    assert [result.metrics for result in others] == [trained.metrics] * 3
    assert everything.results[0].documents == 4
    assert everything.notices[0].startswith("6 documents were in the training data")


def test_a_retrained_model_gets_no_old_answers(bench):
    def signature():
        return bench.evaluate(methods="kea:model=default", jobs=1).results[0].signature

    bench.train(methods="kea", limit=2, jobs=1)
    before = signature()
    bench.train(methods="kea", force=True, jobs=1)

    assert signature() != before
    assert len(list(bench.home.glob("runs/*"))) == 2


def as_in_the_first_release(facts, path):
    content = json.loads(next(Path(facts["folder"]).glob("*/model.json")).read_text())
    del content["training"]
    path.write_text(json.dumps(content))
    return path


def test_a_model_that_does_not_fit_is_refused(bench, tmp_path):
    kea, ranker = bench.train(methods="kea,ranker", jobs=1)
    bare = as_in_the_first_release(kea, tmp_path / "kea.json")
    copied = shutil.copy(next(Path(ranker["folder"]).glob("*/model.json")), tmp_path / "mine.json")

    for method, message in {
        f"indoc:model={kea['folder']}": "was trained as kea, not indoc",
        "kea:model=default:short=7": "was trained as kea, not kea:short=7",
        f"kea:model={bare}": "does not say how its model was trained",
        f"indoc:model={copied}": "was trained as ranker.*, not indoc",
        "qpp:model=absent": "workbench train -l en -m qpp",
    }.items():
        with pytest.raises(WorkbenchError, match=message):
            bench.evaluate(methods=method, jobs=1)
        with pytest.raises(WorkbenchError, match=message):
            bench.extract("Ice melts.", "en", method)


def test_an_option_typed_with_its_default_is_held_against_the_model(bench):
    with pytest.raises(WorkbenchError, match="workbench train -l en -m kea:short=900 --gold"):
        bench.extract("Ice melts.", "en", "kea:short=900")
    bench.train(methods="kea:short=900", jobs=1)

    assert bench.extract("Ice melts.", "en", "kea") != []
    for method in ("kea:short=500", "kea:short=500:model=default"):
        with pytest.raises(WorkbenchError, match="trained as kea:short=900, not kea:short=500"):
            bench.extract("Ice melts.", "en", method)


def test_a_file_that_cannot_be_checked_says_so(bench, tmp_path, caplog):
    (ranker,) = bench.train(methods="ranker", jobs=1)
    method = f"ranker:model={as_in_the_first_release(ranker, tmp_path / 'old.json')}"

    bench.extract("Ice melts.", "en", method)
    assert "may have been trained with another reference" in caplog.text
    notices = " ".join(bench.evaluate(methods=method, jobs=1).notices)
    assert "another reference" in notices and "near-copies of them may have been scored" in notices


@pytest.mark.parametrize("method", ["kea", "ranker"])
@pytest.mark.parametrize("names_its_language", [True, False])
def test_a_model_from_another_language_is_refused_by_name(
    bench, tmp_path, method, names_its_language
):
    (facts,) = bench.train(methods=method, jobs=1)
    content = json.loads(next(Path(facts["folder"]).glob("*/model.json")).read_text())
    if not names_its_language:
        del content["training"]["lang"]
    (tmp_path / "mine.json").write_text(json.dumps(content))

    with pytest.raises(WorkbenchError, match=r"was trained for English \(en\), not German"):
        bench.extract("Das Eis schmilzt.", "de", method, model=str(tmp_path / "mine.json"))


TEXT = "The glacier carves a valley, and the ice of the glacier melts into the ocean."


def test_a_model_keeps_its_reference_through_every_rebuild(bench):
    def phrases(name, **options):
        return Workbench().extract(TEXT, "en", model=name, explain=True, **options)

    bench.train(methods="ranker", name="first", jobs=1)
    with_starter = phrases("first")
    bench.build_reference(WIKI, "en", name="own", jobs=1)
    bench.train(methods="ranker", name="second", reference="own", jobs=1)
    with_own = phrases("second", reference="own")

    for other, name in ("de", "default"), ("fi", "own"):
        bench.build_reference(WIKI.with_name(f"{other}.xml"), "en", name=name, force=True, jobs=1)
        bench.clean(force=True)
        assert (phrases("first"), phrases("second")) == (with_starter, with_own)

    assert phrases("second", reference="own") == with_own
    both = bench.evaluate(methods="ranker:model=second,likey", jobs=1)
    assert re.search(r"own \S+, default ", both.to_markdown())
    assert "ranker:model=second uses the reference of its training, 'own'." in both.notices
    with pytest.raises(WorkbenchError, match=r"another reference.*Leave out --reference"):
        phrases("second", reference="starter")


def test_a_model_keeps_its_stop_list(bench, home):
    bench.train(methods="kea", jobs=1)
    before = bench.extract(TEXT, "en", "kea")
    shutil.copytree(files("workbench.langs") / "en", home / "langs" / "en")
    (home / "langs" / "en" / "stopwords.txt").write_text("glacier")

    assert bench.extract(TEXT, "en", "kea") == before


@pytest.mark.parametrize("method", ["kea", "indoc+qpp"])
def test_a_model_of_the_first_release_is_checked_against_its_gold_set(home, method):
    shutil.copytree(FORMAT_1, home)
    store(home, Workbench().gold("demo", "en").documents, "copy")
    options = {"gold": "copy", "methods": f"{method}:model=default", "jobs": 1}

    with pytest.raises(WorkbenchError, match="its model was trained on them"):
        Workbench().evaluate(**options)
    shutil.rmtree(home / "gold" / "en" / "demo")

    notices = " ".join(Workbench().evaluate(**options).notices)
    assert "may have been trained on the scored documents" in notices
