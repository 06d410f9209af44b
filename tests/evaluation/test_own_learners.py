"""A user's class with `fit` is trained like a built-in method, and stored by its own `save`."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from tests.scoring import document, store
from workbench import Workbench, WorkbenchError

MEMORY = """
    import json

    class Memory:
        "Returns the words that were gold at least `least` times."

        def __init__(self, least: int = 1):
            self.least, self.known = least, []

        def fit(self, texts, keyphrases):
            with open("calls.txt", "a") as file:
                print(json.dumps(dict(zip(texts, keyphrases))), file=file)
            self.known += [phrase for gold in keyphrases for phrase in gold]

        def __call__(self, text):
            return [word for word in text.split() if self.known.count(word) >= self.least]

    class Stored(Memory):
        def save(self, folder):
            (folder / "known.json").write_text(json.dumps(self.known))

        def load(self, folder):
            self.known = json.loads((folder / "known.json").read_text())

    class Made(Stored):
        @classmethod
        def load(cls, folder):
            made = cls()
            made.known = json.loads((folder / "known.json").read_text())
            return made

    class Named(Stored):
        def __init__(self, model):
            super().__init__()

    class Broken(Memory):
        def fit(self, texts):
            pass
"""


@pytest.fixture(autouse=True)
def memory(module):
    module(MEMORY)


def precision(method="mine:Memory", **options):
    return Workbench().evaluate(methods=method, k=1, **options).results[0].metrics["P@1"]


def split_set(home, name="set"):
    """Two of the four test documents have a word that is gold in training."""
    words = ["oak", "oak", "elm", "oak", "elm", "ash", "yew"]
    splits = ["train"] * 3 + ["test"] * 4
    pairs = enumerate(zip(words, splits, strict=True))
    store(home, [document(n, word, split=split) for n, (word, split) in pairs], name)


def test_it_is_trained_on_the_train_split(home, calls):
    split_set(home)

    report = Workbench().evaluate(methods="mine:Memory", k=1)

    assert report.results[0].metrics["P@1"] == 0.5
    (given,) = map(json.loads, calls())
    assert given == {"filler0 oak": ["oak"], "filler1 oak": ["oak"], "filler2 elm": ["elm"]}
    assert "Trained on the train split (3 documents): mine:Memory." in report.notices


def test_each_fold_gets_a_new_instance_that_has_not_seen_it(home, calls, cli):
    store(home, [document(n) for n in range(30)])
    records = list(
        map(json.loads, cli("gold", "export", "set", "-l", "en", "--folds").out.splitlines())
    )

    assert precision() == 0

    expected = [{r["text"] for r in records if r["fold"] != fold} for fold in range(5)]
    assert [set(json.loads(line)) for line in calls()] == expected


def test_it_trains_on_another_set_without_the_copies_of_scored_documents(home):
    scored = [document(0, "oak"), document(1, "elm")]
    store(home, scored)
    store(home, [replace(scored[0], id="copy"), document(7, "elm")], "other")

    assert precision(gold="set", train_on="other") == 0.5


def test_it_is_tuned_on_the_dev_split(home):
    texts = {"train": ["oak", "oak", "elm"], "dev": ["elm oak"], "test": ["elm oak", "ash"]}
    pairs = enumerate((split, text) for split in texts for text in texts[split])
    gold = [(document(n, text, split=split), text.split()[-1]) for n, (split, text) in pairs]
    store(home, [replace(given, keyphrases=(word,)) for given, word in gold])

    (row,) = Workbench().evaluate(methods="mine:Memory", k=1, tune="mine:Memory:least=1,2").results

    assert row.run.tuning["choices"] == [{"chosen": {"least": 2}, "documents": 1, "scores": [0, 1]}]
    assert row.metrics["P@1"] == 0.5


def test_with_a_version_a_rerun_trains_only_one_fold(home, module, calls):
    module(f"{MEMORY}\n    from workbench import plugin\n    plugin(version='1')(Memory)")
    store(home, [document(n, "oak") for n in range(30)])

    assert (precision(), len(calls()), precision(), len(calls())) == (1, 5, 1, 1)


@pytest.mark.parametrize("method", ["mine:Stored", "mine:Made", "mine:Named:model=big"])
def test_train_stores_it_for_extract_and_judge(home, cli, method):
    split_set(home)
    with pytest.raises(WorkbenchError, match=f"workbench train -l en -m {method} "):
        Workbench().extract("ash oak", "en", method)

    cli("train", "-m", method)

    assert [phrase.text for phrase in Workbench().extract("ash oak", "en", method)] == ["oak"]
    stored = (path for path in home.glob("models/**/[!.]*.*") if "langs" not in path.parts)
    names = sorted(path.name for path in stored if path.is_file())
    assert names == ["known.json", "manifest.json", "model.json"]
    texts = [{"id": "seen", "text": "filler0 oak"}, {"id": "new", "text": "elm and yew"}]
    judging = Workbench().judge(texts, "en", method)
    sheet = judging.sheet()
    judging.answer(sheet.id, good=sheet.phrases)
    assert (sheet.id, sheet.phrases, judging.sheet()) == ("new", ("elm",), None)
    assert Workbench().status("en")[0]["problems"] == []


def test_a_stored_model_keeps_its_options_and_is_never_scored_on_its_own_documents(home):
    split_set(home)
    Workbench().train(methods="mine:Stored:least=2", name="strict")

    report = Workbench().evaluate(methods="mine:Stored:model=strict", split="all", k=1)

    assert (report.results[0].documents, report.results[0].metrics["P@1"]) == (4, 0.25)
    with pytest.raises(
        WorkbenchError, match="trained as mine:Stored:least=2, not mine:Stored:least=1"
    ):
        Workbench().extract("oak", "en", "mine:Stored:least=1", model="strict")


def test_a_retrained_model_is_used_at_once_also_by_workers(home):
    def extracted():
        texts = [f"oak elm {'and so on ' * 2000}"] * 20
        return {
            p.text
            for found in Workbench().extract_many(texts, "en", "mine:Stored", jobs=2)
            for p in found
        }

    found = []
    for word in ("oak", "elm"):
        store(home, [document(0, word)])
        Workbench().train(methods="mine:Stored", force=True)
        found += [extracted(), Workbench().extract("oak elm", "en", "mine:Stored")[0].text]

    assert found == [{"oak"}, "oak", {"elm"}, "elm"]


def test_one_that_cannot_be_saved_is_refused_before_it_is_trained(home, cli, calls):
    split_set(home)
    Path("text.txt").write_text("oak")

    for command in ("train",), ("extract", "text.txt", "-l", "en"):
        assert "save(self, folder)" in cli(*command, "-m", "mine:Memory", status=2).err
    assert calls() == [] and not (home / "models").exists()


def test_a_fault_in_fit_names_the_method_and_the_call(home):
    split_set(home)

    with pytest.raises(
        WorkbenchError, match=r"mine:Broken cannot be trained: TypeError.*keyphrases"
    ):
        precision("mine:Broken")


def test_an_object_is_used_as_it_is_and_the_report_says_so(home):
    split_set(home)
    Workbench().evaluate(methods="mine:Memory")
    from mine import Memory

    trained = Memory()
    trained.fit(["a yew"], [["yew"]])
    report = Workbench().evaluate(methods={"object": trained, "class": Memory}, k=1)

    assert [row.metrics["P@1"] for row in report.results] == [0.25, 0.5]
    assert any(text.startswith("Scored as it was given") for text in report.notices)
