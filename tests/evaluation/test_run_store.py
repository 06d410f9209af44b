"""Runs are stored as they are made, and served only to the code that made them."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import generated
from tests.scoring import Parrot, document, store, without_times
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.methods.likey import Likey
from workbench.runs.store import Prediction, RunStore, as_lines, pack, unpack
from workbench.store.package import PACKAGE

CHECKED = 3  # stored answers that a rerun makes again
# Each text is "fillerN wordN", and its gold "wordN".
LAST_WORD = """
    import os
    from workbench import plugin

    @plugin(version="1")
    def last(text):
        with open("calls.txt", "a") as file:
            print(text, file=file)
        if os.path.exists("fault.txt") and len(open("calls.txt").readlines()) == 25:
            fault = open("fault.txt").read()
            if fault == "kill":
                os.kill(os.getpid(), 9)
            raise KeyboardInterrupt if fault == "interrupt" else ValueError("no luck")
        return text.split()[::-1]
"""


@pytest.fixture
def evaluate(home):
    store(home, [document(n) for n in range(30)])

    def invoke(methods="mine:last", **options):
        return Workbench().evaluate("set", "en", methods, **{"k": 1, "jobs": 1} | options)

    return invoke


def precision(report):
    return report.results[0].metrics["P@1"]


def test_a_failure_is_counted_and_only_it_is_tried_again(evaluate, module, calls, caplog):
    module(LAST_WORD)
    Path("fault.txt").write_text("error")

    first = evaluate()
    failed = calls()[24]
    second = evaluate()

    assert (first.results[0].failures, precision(first)) == (1, 29 / 30)
    assert "failed on 1 of the 30 documents" in first.notices[0]
    assert "ValueError: no luck" in caplog.text
    assert "Failed" in first.to_text() and "Failed" not in second.to_text()
    assert first.per_document()["error"].count() == 1
    assert calls()[CHECKED:] == [failed]
    assert (second.results[0].failures, precision(second), second.notices) == (0, 1, [])
    assert first.signature != second.signature


@pytest.mark.parametrize(("fault", "status"), [("interrupt", 130), ("kill", -9)])
def test_an_interrupted_evaluation_goes_on_where_it_stopped(evaluate, module, calls, fault, status):
    module(LAST_WORD)
    Path("fault.txt").write_text(fault)
    command = [sys.executable, "-m", "workbench", "evaluate", "-m", "mine:last", "-j", "1"]

    assert subprocess.run(command).returncode == status
    before = calls()

    assert precision(evaluate()) == 1
    after = calls()
    assert (len(before), len(after), after[CHECKED]) == (25, CHECKED + 6, before[24])


def test_a_method_that_always_fails_is_an_error_and_costs_the_others_nothing(
    evaluate, module, calls
):
    module(LAST_WORD)

    with pytest.raises(WorkbenchError, match=r"broken failed on every document.*ZeroDivisionError"):
        evaluate({"last": "mine:last", "broken": lambda text: 1 / 0})
    calls()

    assert precision(evaluate()) == 1
    assert len(calls()) == CHECKED


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"metrics": "nDCG@500"},
        {"match": "exact"},
        {"seed": 5, "limit": 9},
        {"precision": "returned", "link_texts": True},
        {"methods": {"renamed": "mine:last", "likey": "likey"}},
    ],
)
def test_only_what_is_new_is_computed(evaluate, module, calls, change):
    module(LAST_WORD)
    evaluate()
    assert len(calls()) == 30

    assert precision(evaluate(**change)) == 1
    assert len(calls()) == CHECKED


def test_a_larger_sample_and_an_edited_text_cost_only_themselves(evaluate, module, calls, home):
    module(LAST_WORD)
    evaluate(limit=10)
    evaluate()
    assert len(calls()) == 30 + CHECKED

    store(home, [replace(document(0), text="word0 filler0"), *map(document, range(1, 30))])

    assert precision(evaluate()) == 29 / 30
    assert calls()[CHECKED:] == ["word0 filler0"]


def test_fresh_makes_the_answers_anew(evaluate, module, calls, caplog):
    module(LAST_WORD)
    evaluate()
    evaluate()
    assert "Stored answers are used: 30 of mine:last" in caplog.text

    evaluate(fresh=True)

    assert len(calls()) == 60 + CHECKED


class EditableInstall:
    """A copy of the package, run in processes of its own."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(PACKAGE, folder / "workbench", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copytree(PACKAGE.parent / "langs" / "en", folder / "langs" / "en")

    def edit(self, file, old, new):
        source = self.folder / "workbench" / file
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new))

    def run(self, command):
        arguments = [sys.executable, "-B", "-m", "workbench", *command.split()]
        return json.loads(subprocess.check_output(arguments, cwd=self.folder))


def test_an_edit_of_the_workbench_itself_counts(tmp_path, home):
    store(home, [GoldDocument("a", "en", "", "Oak and elm.", ("oak",))])
    install, command = EditableInstall(tmp_path), "evaluate -m firstphrases --k 1 --format json"

    before = install.run(command)
    install.edit("methods/firstphrases.py", "-phrases.firsts", "phrases.firsts")

    found = [report["results"][0]["metrics"]["P@1"] for report in (before, install.run(command))]
    assert found == [1, 0]


def test_an_edited_constant_of_the_ranker_changes_its_signature(tmp_path, home):
    store(home, [GoldDocument("a", "en", "", "Oak and elm.", ("oak",))])
    install, command = EditableInstall(tmp_path), "evaluate -m ranker:model=shipped --format json"

    before, again = install.run(command), install.run(command)
    install.edit("methods/ranker/prior.py", "(0.15, 0.3)", "(0.5, 0.3)")

    assert before["signature"] == again["signature"] != install.run(command)["signature"]


def test_an_edited_smoothing_weight_gets_no_cached_features(tmp_path, home):
    texts = generated.texts(30)
    articles = "".join(json.dumps({"title": text[:30], "text": text}) + "\n" for text in texts)
    (tmp_path / "articles.jsonl").write_text(articles)
    (tmp_path / "text.txt").write_text(generated.text(1000))
    store(home, [GoldDocument(str(n), "en", "", texts[n], (texts[n][:5],)) for n in range(5)])
    Workbench().build_index(tmp_path / "articles.jsonl", "en", jobs=1)
    Workbench().train("set", "en", "qpp", jobs=1)
    install = EditableInstall(tmp_path)

    def clarity():
        found = install.run("extract text.txt -l en -m qpp --explain --top 999 --format jsonl")
        return {
            keyphrase["text"]: keyphrase["features"]["clarity"] for keyphrase in found["keyphrases"]
        }

    before = clarity()
    install.edit("methods/qpp/cohesion.py", "LAMBDA = 0.6", "LAMBDA = 0.3")
    warm = clarity()
    for cache in home.rglob("cache-*.sqlite"):
        cache.unlink()

    assert before != warm == clarity()


def test_a_list_that_is_too_short_for_a_new_cutoff_is_made_again(home):
    words = [f"w{n}x" for n in range(150)]
    store(home, [GoldDocument("a", "en", "", ". ".join(words), (words[-1],))])

    Workbench().evaluate(methods="firstphrases", k=10).save(home / "saved")
    deeper = Workbench().evaluate(methods="firstphrases", k=150)

    assert deeper.results[0].metrics["R@150"] == 1
    with pytest.raises(WorkbenchError, match="only as deep as k = 100"):
        Workbench().score(home / "saved", k=150)


def test_a_built_in_method_is_served_from_the_store_with_all_its_figures(cli, home, monkeypatch):
    store(home, [GoldDocument("a", "en", "", "Oak, oak, ash, ash, elm.", ("oak", "elm"))])
    command = ("evaluate", "-m", "likey", "--format", "json", "-j", 1)
    first = cli(*command).out
    monkeypatch.setattr(Likey, "weigh", None)

    assert cli(*command).out == first
    assert json.loads(first)["results"][0]["gold_in_candidates"] == 0.5
    assert "failed on every document" in cli(*command, "--fresh", status=2).err


@dataclass(frozen=True)
class LoggingParrot(Parrot):
    def describe(self, document):
        with Path("calls.txt").open("a") as file:
            print(document.text, file=file)
        if Path("fault.txt").exists() and document.text == Path("fault.txt").read_text():
            raise ValueError("no luck")
        return super().describe(document)


def test_a_model_of_the_train_split_is_stored_for_further_documents(evaluate, module, calls, home):
    splits = ["train"] * 10 + ["test"] * 6
    store(home, [document(n, "shared", split=split) for n, split in enumerate(splits)])

    evaluate(LoggingParrot(), limit=2)
    assert len(calls()) == 12

    assert precision(evaluate(LoggingParrot())) == 1
    assert len(calls()) == 4


def test_other_training_documents_give_other_answers(evaluate, home):
    found = []
    for word in ("other", "shared"):
        store(home, [document(0, word, split="train"), document(1, "shared", split="test")])
        found.append(precision(evaluate(Parrot())))

    assert found == [0, 1]


def test_a_model_that_lacks_a_failed_document_is_told_and_not_kept(evaluate, module, home):
    words = ("other", "shared")
    training = [document(n, word, split="train") for n, word in enumerate(words)]
    store(home, [*training, document(2, "shared", split="test")])
    Path("fault.txt").write_text("filler1 shared")

    first = evaluate(LoggingParrot())
    Path("fault.txt").unlink()
    second = evaluate(LoggingParrot())

    assert (precision(first), precision(second)) == (0, 1)
    assert "failed on 1 of its training documents" in first.notices[-1]
    assert first.signature != second.signature


@pytest.mark.parametrize("method", ["kea", "ranker"])
def test_a_stored_model_answers_as_a_new_one_does(cli, real_data, method):
    cli("gold", "import", real_data / "benchmarks" / "inspec", "-l", "en", "--name", "inspec")
    command = ("evaluate", "-m", method, "--train-limit", 60, "--format", "json", "-j", 1)

    cli(*command, "--limit", 5)
    resumed, anew = (cli(*command, "--limit", 40, *more).out for more in ((), ("--fresh",)))

    assert without_times(resumed) == without_times(anew)


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b.replace(b"word7", b"wird7")])
def test_a_damaged_line_is_computed_again(evaluate, module, calls, home, damage):
    module(LAST_WORD)
    evaluate()
    (path,) = home.glob("runs/*/*.lines")
    path.write_bytes(damage(path.read_bytes()))
    calls()

    assert precision(evaluate()) == 1
    assert len(calls()) == CHECKED + 1


def test_a_workspace_that_cannot_store_runs_still_evaluates(evaluate, home, caplog):
    (home / "runs").write_text("a file of the user's")

    assert precision(evaluate("firstphrases")) == 0
    assert caplog.text.count("Cannot store runs") == 1


def test_any_phrases_come_back_from_the_store(tmp_path):
    phrases = st.lists(st.text(st.characters()).map(lambda text: " ".join(text.split())))

    @given(phrases, phrases)
    def check(ranked, candidates):
        kept = RunStore.of(tmp_path, {"name": os.urandom(8).hex()})
        kept.add("key", Prediction(as_lines(ranked), False, 0.5, candidates=pack(candidates)))

        ((_, found),) = kept.read({"key"})

        assert (found.phrases, unpack(found.candidates)) == (ranked, candidates)

    check()
