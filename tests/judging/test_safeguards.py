"""Judgments outlast trainings, kills and damage, and never flatter a model."""

import shutil

import pytest

from tests.judging.conftest import judge_next, record, run_of
from workbench import Workbench, WorkbenchError

RECORDS = list(map(record, range(30)))


@pytest.fixture
def bench():
    return Workbench()


@pytest.fixture
def trained(bench, files):
    """The ids that were judged before the training. Some have no good phrase, the last two too."""
    judging, sheets = bench.judge(files[0], "en", "firstphrases", top=3), []
    for count in (5, 4):
        sheets += judge_next(judging, count) + judge_next(judging, 2, lambda phrase: False)
    bench.train("mine", "en", "ranker")
    return {sheet.id for sheet in sheets}


def figures(judging):
    rows = judging.verdict().to_json(per_document=True)["per_document"]
    return {(row["id"], row["method"]): row["precision"] for row in rows}


@pytest.mark.parametrize("as_run", [False, True])
def test_only_what_was_judged_after_the_training_counts(bench, trained, files, cli, as_run):
    later = {sheet.id for sheet in judge_next(bench.judge(), 2, lambda phrase: False)}
    run = files[0].with_name("own.jsonl")
    run.write_text(cli("extract", files[0], "-l", "en", "--format", "jsonl").out, "utf-8")

    judging = bench.judge(runs=run) if as_run else bench.judge(methods="ranker:model=default")
    while judging.sheet():
        judge_next(judging)

    counted = {identifier for identifier, _ in figures(judging)}
    assert (len(trained), counted) == (13, {r["id"] for r in RECORDS} - trained)
    assert later < counted
    assert "was trained on 13 of the sample's" in " ".join(judging.verdict().notices)


def test_a_copy_of_the_workspace_sets_no_later_document_aside(bench, trained, home, tmp_path):
    judge_next(bench.judge(), 3)
    shutil.copytree(home, tmp_path / "copy", copy_function=shutil.copyfile)

    verdict = Workbench(tmp_path / "copy").judge(methods="ranker:model=default").verdict()

    assert "was trained on 13 of the sample's" in " ".join(verdict.notices)


def test_a_model_of_other_judgments_sets_nothing_aside(bench, trained):
    texts = [{"id": "a", "text": "Dunes move with the wind."}]
    judge_next(bench.judge(texts, "en", "firstphrases", name="other"))

    judging = bench.judge(methods="ranker", name="other")
    judge_next(judging, bool(judging.sheet()))

    assert judging.verdict().documents == 1


@pytest.mark.parametrize("method", ["ranker", "ranker:model=default", "kea"])
def test_the_pool_keeps_the_model_that_joined(bench, trained, home, tmp_path, method):
    kind = method.partition(":")[0]
    bench.train("mine", "en", kind, force=True)
    judge_next(judging := bench.judge(methods=method), 4)
    before, coming = figures(judging), judging.sheet()

    bench.train("mine", "en", kind, force=True)

    for again in bench.judge(), bench.judge(methods=method):
        assert (again.sheet(), figures(again)) == (coming, before)
    assert "keeps the model that it joined with" in " ".join(again.verdict().notices)

    # Also in a copy of the workspace, whose files are all younger, and which lacks the models.
    shutil.copytree(home, tmp_path / "copy", copy_function=shutil.copyfile)
    shutil.rmtree(tmp_path / "copy" / "models")
    judge_next(copy := Workbench(tmp_path / "copy").judge())
    assert (copy.verdict().documents, len(before)) == (5, 2 * 4)


def test_the_shipped_model_that_stood_in_for_the_default_one_stays(bench, files):
    judge_next(judging := bench.judge(files[0], "en", "ranker:model=default"), 8)
    before = figures(judging)

    bench.train("mine", "en", "ranker")

    assert figures(bench.judge(methods="ranker:model=default")) == before != {}


def test_zeroed_bytes_anywhere_are_harmless_or_named(bench, files, home):
    judge_next(judging := bench.judge(files, "en"), 11)
    path = home / "judgments" / "en" / "mine" / "judgments.sqlite"
    whole, before, named = path.read_bytes(), figures(judging), 0

    for start in range(0, len(whole), 512):
        path.write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        try:
            assert figures(bench.judge()) == before
        except WorkbenchError as error:
            named += 1
            assert "are damaged" in str(error)

    assert named > 20


def test_damaged_judgments_leave_their_gold_set_alone(bench, files, home, caplog):
    judge_next(bench.judge(files, "en"), 3)
    (home / "judgments" / "en" / "mine" / "judgments.sqlite").write_bytes(b"damage" * 999)

    assert len(bench.gold("mine").documents) == 3
    assert "are damaged" in caplog.text


@pytest.mark.parametrize("done", [0, 3])
def test_the_gold_catches_up_after_a_kill(bench, files, monkeypatch, done):
    judge_next(judging := bench.judge(files, "en"), done)
    assert judging.sheet()
    with monkeypatch.context() as patch:
        patch.setattr("workbench.judging.results.write_documents", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            judge_next(judging)

    assert bench.evaluate("mine", methods="firstphrases").results[0].documents == done + 1


@pytest.mark.parametrize("file", ["manifest.json", "*/documents.jsonl"])
@pytest.mark.parametrize("command", ["gold export mine -l en", "gold list", "train -m kea"])
def test_a_truncated_gold_set_is_made_anew(bench, files, home, cli, file, command):
    judge_next(bench.judge(files, "en"), 6)
    before = cli(*command.split())
    shutil.rmtree(home / "models", ignore_errors=True)
    (path,) = (home / "gold" / "en" / "mine").glob(file)
    path.write_bytes(path.read_bytes()[:100])

    assert cli(*command.split()) == before


def test_evaluating_in_a_read_only_workspace_is_silent(bench, files, read_only, caplog):
    judge_next(bench.judge(files, "en"), 3)
    caplog.clear()

    with read_only():
        assert (len(bench.gold("mine").documents), caplog.text) == (3, "")


@pytest.mark.parametrize(
    ("lang", "bare", "joined"),
    [
        ("it", "illuminazione", "l’illuminazione"),
        ("fr", "eau douce", "D'eau douce"),
        ("en", "Newton", "Newton's"),
    ],
)
def test_a_phrase_with_a_clitic_is_asked_about_once(bench, lang, bare, joined):
    runs = {"bare": {"1": [bare]}, "joined": {"1": [joined]}, "both": {"1": [joined, bare]}}
    judging = bench.judge([{"id": "1", "text": f"{joined}."}], lang, runs=runs, top=2)

    assert judging.sheet().phrases == (bare,)
    judging.answer("1", good=[bare])
    assert set(figures(judging).values()) == {1 / 2}
    assert bench.evaluate("mine", runs=runs, methods=[], k=1).results[1].metrics["P@1"] == 1


def test_a_phrase_counts_once_however_many_judge_it(bench):
    bench.judge(RECORDS, "en", runs={"a": run_of(RECORDS, ["{}", "survey", "doing"])})
    for name in "abc":
        judge_next(bench.judge(judge=name), 2)

    assert bench.judge().verdict().agreement.phrases == 2 * 3


def test_the_same_command_goes_on_when_the_model_of_its_run_is_replaced(bench, trained, files, cli):
    run = files[0].with_name("own.jsonl")
    run.write_text(cli("extract", files[0], "-l", "en", "--format", "jsonl").out, "utf-8")
    judge_next(judging := bench.judge(runs=run), 3)
    before = figures(judging)

    bench.train("mine", "en", "ranker", force=True)

    assert figures(bench.judge(runs=run)) == before != {}
