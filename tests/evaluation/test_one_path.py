"""extract, evaluate and judge call a method in the same way."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests import generated
from tests.scoring import document, store
from workbench import Workbench, WorkbenchError

PICKY = """
    from workbench import plugin

    @plugin(batch_size=8)
    def last(texts):
        with open("calls.txt", "a") as file:
            print(len(texts), file=file)
        if any("bad" in text for text in texts):
            raise ValueError("a bad text")
        return [text.split()[-1:] for text in texts]
"""


def by_extract(cli, fails):
    done = cli(
        "extract",
        "texts.jsonl",
        "-l",
        "en",
        "-m",
        "mine:last",
        "--format",
        "jsonl",
        status=2 * fails,
    )
    assert (
        "The text 'd3' gets no phrases from mine:last: ValueError: a bad text" in done.err
    ) == fails
    return len(done.out.splitlines())


def by_evaluate(cli, fails):
    (row,) = Workbench().evaluate(methods="mine:last", k=1).results
    assert row.failures == fails
    return round(6 * row.metrics["P@1"])


def by_judge(cli, fails):
    judging = Workbench().judge("texts.jsonl", "en", "mine:last", top=1)
    while sheet := judging.sheet():
        judging.answer(sheet.id, good=sheet.phrases)
    (row,) = judging.verdict().results
    assert row.failures == fails
    return round(6 * row.precision)


@pytest.mark.parametrize("command", [by_extract, by_evaluate, by_judge])
@pytest.mark.parametrize(("fails", "batches"), [(False, "6"), (True, "6111111")])
def test_one_rule_for_batches_and_failures(command, fails, batches, cli, module, calls, home):
    module(PICKY)
    documents = [document(n, "bad" if fails and n == 3 else None) for n in range(6)]
    store(home, documents)
    Path("texts.jsonl").write_text(
        "\n".join(json.dumps({"id": d.id, "text": d.text}) for d in documents)
    )

    assert command(cli, fails) == 6 - fails
    assert "".join(calls()) == batches


def test_a_single_text_that_fails_raises(module):
    module(PICKY)

    with pytest.raises(WorkbenchError, match="ValueError: a bad text"):
        Workbench().extract("bad", "en", "mine:last")


def test_a_text_without_an_id_is_named_by_its_place(module, caplog):
    module(PICKY)

    list(Workbench().extract_many(["good", "good", "bad"], "en", "mine:last", jobs=1))

    assert "Text 2 (from 0) gets no phrases from mine:last" in caplog.text


FROM_FILE = """
    from pathlib import Path

    class Word:
        def __init__(self):
            self.word = Path("word.txt").read_text()

        def __call__(self, text):
            return [self.word]
"""


def test_a_class_is_made_once_for_each_workbench(module):
    module(FROM_FILE)
    Path("word.txt").write_text("oak")
    first = Workbench()
    first.extract("A text", "en", "mine:Word")
    Path("word.txt").write_text("elm")

    words = [bench.extract("A text", "en", "mine:Word")[0].text for bench in (first, Workbench())]

    assert words == ["oak", "elm"]


def test_a_verdict_and_its_signature_follow_a_users_data_file(module):
    module(FROM_FILE)

    def verdict_with(word):
        Path("word.txt").write_text(word)
        return Workbench().judge(lang="en", methods="mine:Word").verdict()

    Path("word.txt").write_text("oak")
    texts, run = [{"id": "a", "text": "The oak and the elm"}], {"other": {"a": ["elm"]}}
    Workbench().judge(texts, "en", "mine:Word", runs=run, top=1).answer("a", "oak", "elm")
    oak, elm, again = map(verdict_with, ["oak", "elm", "oak"])
    Path("word.txt").unlink()
    unchecked = Workbench().judge(lang="en").verdict()

    precisions = [
        next(row.precision for row in verdict.results if row.method == "mine:Word")
        for verdict in (oak, elm, again, unchecked)
    ]
    assert precisions == [1, 0, 1, 1]
    assert oak.signature == again.signature != elm.signature
    told = ["when it last ran" in " ".join(verdict.notices) for verdict in (again, unchecked)]
    assert told == [False, True]


def test_every_method_that_extract_is_given_counts(cli, tmp_path):
    (tmp_path / "text.txt").write_text("Oak, oak, elm.")
    command = ("extract", tmp_path / "text.txt", "-l", "en", "--format", "jsonl")

    repeated = cli(*command, "-m", "likey", "-m", "firstphrases").out

    assert [json.loads(line)["method"] for line in repeated.splitlines()] == [
        "likey",
        "firstphrases",
    ]
    assert repeated == cli(*command, "-m", "likey,firstphrases").out


@pytest.mark.parametrize("start", ["spawn", "forkserver"])
def test_a_script_needs_no_main_guard(tmp_path, start):
    (tmp_path / "texts.json").write_text(
        json.dumps([generated.text(150) + f" x{n}" for n in range(400)])
    )
    # A user's file may have the name of a module of Python's.
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "random.py").write_text("print('imported')")
    (tmp_path / "script.py").write_text(
        "import json, multiprocessing, workbench\n"
        f"multiprocessing.set_start_method('{start}')\n"
        "print('began')\n"
        "bench, texts = workbench.Workbench(), json.load(open('../texts.json'))\n"
        "many = list(bench.extract_many(texts, 'en', jobs=2))\n"
        "print(sum(map(bool, many)), many == list(bench.extract_many(texts, 'en', jobs=1)))\n"
    )

    command = [sys.executable, tmp_path / "script.py"]
    done = subprocess.run(command, cwd=tmp_path / "data", capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "began\n400 True\n")
    assert "Traceback" not in done.stderr
