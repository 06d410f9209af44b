import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest

from tests.judging.conftest import is_good, judge_next, record, run_of, write_lines
from workbench import Workbench, WorkbenchError

RECORDS = list(map(record, range(30)))


@pytest.fixture
def bench():
    return Workbench()


@pytest.fixture
def judging(bench, files):
    return bench.judge(files, "en", top=4)


def precisions(judging):
    return {result.method: result.precision for result in judging.verdict().results}


def order(judging):
    ids = []
    while sheet := judging.sheet():
        ids.append(sheet.id)
        judging.skip(sheet.id)
    return ids


def test_duplicates_are_merged_and_the_verdict_is_by_hand(judging):
    sheet = judging.sheet()
    good = [phrase for phrase in sheet.phrases if is_good(phrase)]
    judging.answer(sheet.id, [*good, "snow geese"], set(sheet.phrases) - set(good))

    assert len(sheet.phrases) == 5  # survey and Surveys are one
    assert "However" in sheet.phrases  # as in the text, whatever case a tool gave it
    sharp, blunt = judging.verdict().results
    assert (sharp.method, sharp.precision, sharp.recall) == ("sharp", 3 / 4, 3 / 4)
    assert (blunt.precision, blunt.recall, blunt.returned) == (1 / 4, 1 / 4, 3)


def test_the_order_of_phrases_tells_nothing(bench, files):
    first, second = files[1:]
    one = bench.judge(files[0], "en", runs={"a": first, "b": second}, name="one")
    other = bench.judge(files[0], "en", runs={"a": second, "b": first}, name="other")

    sheets = judge_next(one, 20)

    assert sheets == judge_next(other, 20)
    assert {sheet.phrases.index("doing") for sheet in sheets} == {0, 1, 2, 3, 4}


def test_the_sample_is_seeded_and_can_grow(bench, files, tmp_path):
    def drawn(name, source=files[0], **options):
        return order(bench.judge(source, "en", "firstphrases", name=name, **options))

    small, backwards = drawn("a", limit=5), write_lines(tmp_path / "b.jsonl", RECORDS[::-1])

    assert small == drawn("b", backwards, limit=5) == drawn("c", pd.DataFrame(RECORDS), limit=5)
    assert small != drawn("d", limit=5, seed=1)
    assert small + drawn("a", limit=12) == drawn("e", limit=12)


def test_a_large_folder_gives_the_sample_that_reading_it_all_would(bench, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for given in RECORDS:
        (folder / f"{given['id']}.txt").write_text(given["text"], "utf-8")

    few, every = (
        order(bench.judge(folder, "en", "firstphrases", name=f"n{limit}", limit=limit))
        for limit in (3, 30)
    )

    assert (few, len(every)) == (every[:3], 30)


def test_copies_blanks_and_other_languages_are_left_out(bench, caplog):
    records = [
        {"id": "a", "text": "Glaciers melt."},
        {"id": "a", "text": "<html><p>Dunes <b>move</b>.</p></html>"},
        {"id": "b", "text": "Glaciers melt. "},
        {"id": "c", "text": " "},
        {"id": "d", "text": "Gletsjers smelten.", "lang": "nl"},
        {"id": "e", "text": 5},
    ]

    sheets = judge_next(judging := bench.judge(records, "en", "firstphrases"), 2)

    assert sorted(sheet.text.strip() for sheet in sheets) == ["Dunes move.", "Glaciers melt."]
    assert judging.sheet() is None
    assert "1 in nl" in caplog.text
    assert "row 5 has no text" in caplog.text


def test_a_later_method_asks_only_for_its_new_phrases(bench, judging):
    first, _ = judge_next(judging, 2)

    judging = bench.judge(methods={"late": lambda text: ["surveys", "snow geese"]})

    assert (judging.sheet().id, judging.sheet().phrases) == (first.id, ("snow geese",))
    assert judging.verdict().documents == 0
    judging.answer(first.id, good=["snow geese"])
    assert precisions(judging) == {"sharp": 3 / 4, "late": 2 / 4, "blunt": 1 / 4}
    assert any("late joined later" in notice for notice in judging.verdict().notices)

    without = bench.judge(drop="late")
    assert (without.verdict().documents, list(precisions(without))) == (2, ["sharp", "blunt"])


def test_two_judges_get_the_same_documents_and_their_agreement(bench, judging):
    other = bench.judge(judge="other")

    sheets = judge_next(judging, 2)
    assert judge_next(other, 2, lambda phrase: is_good(phrase) or phrase == "doing") == sheets

    # They agree on 4 of 5. By chance: 0.6 * 0.8 + 0.4 * 0.2 = 0.56, so κ = 0.24 / 0.44.
    agreement = judging.verdict().agreement
    assert (agreement.share, agreement.kappa) == pytest.approx((0.8, 6 / 11))
    assert precisions(judging) == {"sharp": 3 / 4, "blunt": 1.5 / 4}
    other.undo()
    assert precisions(judging)["blunt"] == (1.5 + 1) / 8


def test_judges_at_work_at_once_lose_nothing(bench, judging):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: judge_next(bench.judge(judge=name), 5), "abcd"))

    assert list(judging.verdict().per_document()["judges"]) == [4] * 10
    assert bench.gold("mine", "en").provenance["judges"] == 4


def test_the_gold_set_remembers_its_pool(bench, judging, files, cli, tmp_path):
    judge_next(judging, 6)
    outsider = write_lines(
        tmp_path / "new.jsonl", run_of(RECORDS, ["{}", "doing", "geese", "rain"])
    )
    (tmp_path / "export.jsonl").write_text(cli("gold", "export", "mine", "-l", "en").out, "utf-8")
    bench.import_gold(tmp_path / "export.jsonl", "en", "copy")

    for name in ("mine", "copy"):
        report = bench.evaluate(name, runs=[*files[1:], outsider], methods=[], k=4)
        found = [(result.metrics["P@4"], result.unjudged) for result in report.results]
        assert found == [(3 / 4, 0), (1 / 4, 0), (1 / 4, 2 / 4)]
    assert "Unjudged or skipped phrases: new 50%." in " ".join(report.notices)
    assert "Unjudged" in report.to_text()
    report.save(tmp_path / "saved")
    assert bench.score(tmp_path / "saved").results[2].unjudged == 2 / 4
    assert "judged from the top 4 of sharp, blunt" in cli("gold", "list").out


def test_undoing_all_leaves_no_gold(bench, judging):
    (sheet,) = judge_next(judging)
    judging.undo()

    assert (bench.gold_sets(), judging.sheet()) == ([], sheet)


def test_another_gold_set_is_never_replaced(bench, judging, files, caplog):
    own = [{"id": "1", "text": "Ice melts.", "keyphrases": ["ice"]}]
    for name in ("mine", "taken"):
        bench.import_gold(own, "en", name)

    judge_next(judging)

    assert [document.id for document in bench.gold("mine", "en").documents] == ["1"]
    assert "is left as it is" in caplog.text
    with pytest.raises(WorkbenchError, match="would replace the gold set 'taken'"):
        bench.judge(files, "en", name="taken")


def test_a_model_trained_on_the_judgments_is_not_scored_on_them(bench, files):
    judging = bench.judge(files[0], "en", "ranker,firstphrases")
    judged = {sheet.id for sheet in judge_next(judging, 12)}
    before = precisions(judging)
    bench.train("mine", "en", "ranker")

    assert precisions(bench.judge(files[0], "en", "ranker,firstphrases")) == before

    bench.judge(drop="ranker")
    back = bench.judge(methods="ranker")
    assert (precisions(back), back.verdict().notices) == (before, ())

    again = bench.judge(methods="ranker:model=default")
    assert again.verdict().documents == 0
    assert "was trained on 12 of the sample's documents" in " ".join(again.verdict().notices)
    assert judged.isdisjoint(order(again))


def test_a_failure_scores_zero_and_is_tried_again(bench, files, tmp_path):
    def flaky(text):
        return [(tmp_path / "answer.txt").read_text()]

    judging = bench.judge(files, "en", {"flaky": flaky}, top=4)
    judge_next(judging)
    assert (precisions(judging)["flaky"], judging.verdict().results[-1].failures) == (0, 1)

    (tmp_path / "answer.txt").write_text("survey")
    assert precisions(bench.judge(methods={"flaky": flaky}))["flaky"] == 1 / 4
    with pytest.raises(WorkbenchError, match="--drop flaky"):
        bench.judge().sheet()


def test_only_documents_that_every_run_has_are_drawn(bench, files, tmp_path):
    part = write_lines(tmp_path / "part.jsonl", run_of(RECORDS[:3], ["survey"]))

    assert sorted(order(bench.judge([*files, part], "en"))) == ["d0", "d1", "d2"]


def test_documents_that_a_later_run_lacks_do_not_remain(bench, judging, tmp_path):
    part = write_lines(tmp_path / "part.jsonl", run_of(RECORDS[:3], ["survey"]))

    verdict = bench.judge(runs=part).verdict()

    assert verdict.remaining == 3
    assert "part lacks 27 of the sample's documents" in verdict.notices[0]


def test_a_sample_grows_only_with_its_runs(bench, files):
    bench.judge(files, "en", limit=3)

    with pytest.raises(WorkbenchError, match="give these runs again too: sharp, blunt"):
        bench.judge(files[0], limit=9)
    assert bench.judge(files, limit=9).verdict().remaining == 9


def test_a_folder_is_not_read_again_in_silence_and_a_larger_limit_reads_it(bench, tmp_path, caplog):
    (folder := tmp_path / "docs").mkdir()
    (folder / "1.txt").write_text("Glaciers carve valleys.")
    bench.judge(folder, "en", "firstphrases")
    (folder / "2.txt").write_text("Volcanoes build islands.")

    assert bench.judge(folder, "en").verdict().remaining == 1
    assert "give a --limit above 500" in caplog.text
    assert bench.judge(folder, "en", limit=501).verdict().remaining == 2


def test_another_folder_of_the_same_name_is_refused(bench, tmp_path):
    for parent in "ab":
        (tmp_path / parent / "docs").mkdir(parents=True)
        (tmp_path / parent / "docs" / "1.txt").write_text(f"Glaciers of {parent}.")
    bench.judge(tmp_path / "a" / "docs", "en", "firstphrases")

    with pytest.raises(WorkbenchError, match="To begin anew"):
        bench.judge(tmp_path / "b" / "docs", "en")


def test_an_answer_must_be_whole_and_clear(judging):
    sheet = judging.sheet()

    for marks, cause in [
        ({"good": sheet.phrases[1:]}, "still to be judged: 1"),
        ({"good": sheet.phrases, "bad": ["surveys"]}, "two marks"),
        ({"good": [*sheet.phrases, None]}, "must be a str"),
        ({"good": [*sheet.phrases, "…"]}, "no letters"),
        ({"good": [*sheet.phrases, "long " * 50]}, "up to 200"),
    ]:
        with pytest.raises(WorkbenchError, match=cause):
            judging.answer(sheet.id, **marks)
    assert judging.sheet() == sheet


def test_the_verdict_in_every_format(judging, cli, tmp_path):
    judge_next(judging, 12)

    def written(*options):
        return cli("judge", *options).out

    found = json.loads(written("--format", "json"))
    assert found["verdict"] == {
        "text": "sharp is ahead of blunt.",
        "decided": True,
        "leader": "sharp",
        "documents_needed": 0,
    }
    assert (found["comparisons"][0]["difference"], found["remaining"]) == (0.5, 18)
    rows = list(csv.DictReader(written("--format", "csv").splitlines()))
    assert [(row["method"], row["precision"]) for row in rows] == [
        ("sharp", "0.75"),
        ("blunt", "0.25"),
    ]
    assert len(written("--per-document").splitlines()) == 1 + 2 * 12
    for form in ("table", "markdown", "latex", "html"):
        text = written("--format", form)
        assert all(part in text for part in ("sharp is ahead of blunt.", "75.0", "+50.0")), form
    written("--plot", tmp_path / "verdict.svg")
    assert "P@4" in (tmp_path / "verdict.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--seed", "1"], "were begun with --seed 0"),
        (["--limit", "600"], "name the documents' files again"),
        (["--limit", "10001"], "from 1 to 10,000"),
        (["other.txt"], "To begin anew, use another --name"),
        (["--text-columns", "title"], "begun without --text-columns"),
        (["--drop", "sharpe"], "Unknown method to drop"),
        (["--name", "typo"], "another --name: mine (en)"),
        (["--drop", "sharp,blunt"], "No method would be left"),
        (["--run", "strange.jsonl"], "No document's id is in every run"),
        (["-m", "nonsense"], "Unknown method"),
        (["--name", "typo", "-l", "en"], "There are no judgments 'typo'"),
        (["other.txt", "--name", "new", "-l", "en", "-m", "qpp"], "There is no index"),
        (["empty.txt", "--name", "new", "-l", "en"], "no text in English"),
        (["other.txt", "--name", "new"], "Name the documents' language"),
        (["other.txt", "--demo"], "brings its own texts"),
        (["--judge", "../x"], "cannot be a name"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(
    judging, cli, home, tmp_path, monkeypatch, options, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("Dunes move.")
    (tmp_path / "empty.txt").write_text("\n")
    write_lines(tmp_path / "strange.jsonl", [{"id": "x", "keyphrases": ["y"]}])
    judge_next(judging)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    assert cause in cli("judge", "--verdict", *options, status=2).err
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before


def test_a_damaged_or_newer_store_is_named(judging, cli, home):
    path = home / "judgments" / "en" / "mine" / "judgments.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    assert "a newer workbench" in cli("judge", "--verdict", status=2).err

    path.write_bytes(b"not a database" * 100)
    assert "are damaged" in cli("judge", "--verdict", status=2).err


@pytest.mark.parametrize("lang", ["en", "el"])
def test_the_demo_needs_no_files(bench, lang):
    judging = bench.judge(demo=True, lang=lang)
    judge_next(judging)

    assert len(judging.verdict().results) == 3
    assert "model-written" in " ".join(bench.gold("demo", lang).notices)
