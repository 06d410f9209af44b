import json
import lzma
import shutil
from pathlib import Path

import pytest

from tests.scoring import Parrot, document, store, store_gold, without_times, write_run
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import choose_gold, make_plan
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher

SAVED_IN_FORMAT_1 = Path(__file__).parents[1] / "evaluation" / "saved-format-1"


@pytest.fixture
def score(cli, home, tmp_path):
    def invoke(gold, lists, *options):
        store_gold(home, gold)
        run = write_run(tmp_path / "mine.jsonl", lists)
        return json.loads(cli("score", run, "--format", "json", *options).out)

    return invoke


def metrics(report):
    return report["results"][0]["metrics"]


def test_stemmed_gold_is_not_stemmed_again(cli, home, tmp_path):
    store(home, [GoldDocument("a", "en", "", "databases", ("databas",), stemmed=True)])
    run = write_run(tmp_path / "mine.jsonl", {"a": ["databases"]})

    assert metrics(json.loads(cli("score", run, "--format", "json").out))["R@10"] == 1


def test_a_short_list_is_divided_by_k(score):
    found = metrics(score({"a": ["fern", "moss", "ivy"]}, {"a": ["fern", "moss"]}))

    assert (found["P@10"], found["R@10"]) == pytest.approx((0.2, 2 / 3))


def test_a_repeat_is_one_hit(score):
    assert metrics(score({"a": ["reef"]}, {"a": ["reef", "Reef", "sand"]}))["KeyPerDoc@10"] == 1


def test_a_document_without_gold_is_not_in_the_mean(score):
    report = score({"a": ["oak"], "b": ["elm"], "c": []}, {"a": ["oak"], "b": [], "c": ["ash"]})

    assert (report["results"][0]["documents"], metrics(report)["R@10"]) == (2, 0.5)
    assert report["notices"] == ["1 document has no gold and is left out."]


def test_a_missing_document_scores_0_and_strange_ids_are_named(score):
    report = score({"a": ["oak"], "b": ["elm"]}, {"a": ["oak"], "z": ["elm"]})

    assert (report["results"][0]["documents"], metrics(report)["R@10"]) == (2, 0.5)
    assert "mine is missing 1 of the 2 documents (b)" in report["notices"][0]
    assert "mine has 1 unknown id (z)" in report["notices"][1]


@pytest.fixture
def three_runs(home, tmp_path):
    """Of eight documents, the runs a, b and c get 8, 7 and 0 right in en, and 8, 0 and 7 in fi."""
    for lang, rights in (("en", (8, 7, 0)), ("fi", (8, 0, 7))):
        store_gold(home, {str(n): [f"w{n}"] for n in range(8)}, lang)
        for name, right in zip("abc", rights, strict=True):
            lists = {str(n): [f"w{n}" if n < right else "x"] for n in range(8)}
            write_run(tmp_path / name / f"{lang}.jsonl", lists)
    return [tmp_path / name / "{lang}.jsonl" for name in "abc"]


def test_tests_wins_and_agreement_by_hand(cli, three_runs):
    arguments = ("score", *three_runs, "--k", 1, "--baseline", "a")

    report = json.loads(cli(*arguments, "--format", "json").out)

    a, b, c = (result["comparisons"].get("F1@1") for result in report["results"][:3])
    assert a is None and (b["difference"], b["p"], b["p_uncorrected"]) == (-1 / 8, 1, 1)
    # Two of 256 ways to flip the signs are as extreme, and Holm doubles the lesser of two.
    assert c == {"difference": -1, "p": 4 / 256, "p_uncorrected": 2 / 256, "documents_needed": None}
    assert [(result["metrics"]["F1@1"], result["wins"]) for result in report["overall"]] == [
        (1, 2),
        (7 / 16, 0),
        (7 / 16, 0),
    ]
    assert report["agreement"]["tau"] == pytest.approx(1 / 3)
    rows = [line.split() for line in cli(*arguments).out.splitlines()]
    assert ["c", "0.0-", "0.0-", "0.0-", "unknown"] in rows
    assert ["b", "87.5", "87.5", "87.5", "unknown"] in rows


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_the_output_of_extract_scores_as_the_method_does(cli, home, tmp_path, form):
    texts = {"=a": "Oak, oak, elm, elm, elm.", "b": "Ash, ash.", "c": "Fir.", "d": "Oak, oak."}
    store(home, [GoldDocument(id, "en", "", text, ("oak", "fir")) for id, text in texts.items()])
    (gold := tmp_path / "gold.jsonl").write_text(cli("gold", "export", "set", "-l", "en").out)
    run = tmp_path / f"en.{form}"
    run.write_text(cli("extract", gold, "-l", "en", "-m", "likey", "--format", form, "-j", 1).out)

    options = ("--run", f"mine={tmp_path}/{{lang}}.{form}", "--k", "1,2", "--format", "json")
    report = json.loads(cli("evaluate", "-m", "likey", *options).out)

    likey, mine = report["results"]
    assert (mine["method"], mine["metrics"]["R@2"], mine["documents"]) == ("mine", 0.25, 4)
    assert mine["metrics"] == likey["metrics"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a/en.jsonl", "cannot be the run for all of en:set, fi:set"),
        ("a/sv.jsonl", "does not exist"),
        ("a -l en", "is a folder"),
        ("x=a/en.jsonl x=b/en.jsonl -l en", "Two runs are both called 'x'"),
        ("a/en.jsonl -l en --baseline likey", "Unknown baseline"),
        ("other.jsonl -l en", "has ids like 'a.txt', and the set '0'"),
        ("a/en.jsonl -l en --plot chart.jpg", ".svg, .pdf, .png"),
        ("a/en.jsonl -l en --save other.jsonl", "is a file"),
        ("a/en.jsonl -l en --save home/gold/en/set --force", "of something else"),
    ],
)
def test_bad_input(cli, three_runs, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_run(tmp_path / "other.jsonl", {"a.txt": ["oak"]})

    assert message in cli("score", *arguments.split(), status=2).err


def test_a_saved_evaluation_gives_the_same_reports_without_its_workspace(cli, home, tmp_path):
    saved = tmp_path / "saved"
    arguments = ("evaluate", "--demo", "-l", "en,el", "-m", "likey,indoc", "--baseline", "likey")
    arguments += ("--link-texts", "-j", 1, "--save", saved)

    table = cli(*arguments).out
    assert "--force" in cli(*arguments, status=2).err
    assert cli("score", saved).out == table
    report = cli(*arguments, "--force", "--format", "json").out
    moved = saved.rename(tmp_path / "moved")

    assert cli("score", moved, "--format", "json").out == report
    for k in 5, 100:
        options = ("--k", k, "--format", "json", "--force")
        again, anew = cli("score", moved, *options).out, cli(*arguments, *options).out
        assert without_times(again) == without_times(anew)
    assert "keeps its --match stem" in cli("score", moved, "--match", "exact", status=2).err
    assert not home.exists()


def test_the_first_saved_format_stays_readable_and_edits_are_noticed(cli, tmp_path):
    saved = shutil.copytree(SAVED_IN_FORMAT_1, tmp_path / "saved")
    (run,) = saved.glob("*/*/1-mine.jsonl")

    before = json.loads(cli("score", saved, "--format", "json").out)
    run.write_text(run.read_text().replace("sand", "moss"))

    # Gold fern and moss, and the run fern, sand.
    assert (metrics(before)["R@10"], before["notices"]) == (0.5, [])
    assert "1-mine.jsonl has been changed" in cli("score", saved, status=2).err


def test_a_library_that_matches_otherwise_is_noticed(cli, monkeypatch):
    before = json.loads(cli("score", SAVED_IN_FORMAT_1, "--format", "json").out)
    monkeypatch.setattr(Matcher, "key", lambda self, phrase, stemmed=False: "same")

    after = json.loads(cli("score", SAVED_IN_FORMAT_1, "--format", "json").out)

    assert "other versions" in after["notices"][0]
    assert before["signature"] != after["signature"]


def test_exported_folds_are_those_of_cross_validation(cli, home):
    workspace = store(home, [document(n, topic=f"Q{n // 2}") for n in range(30)])
    (scored,) = choose_gold(workspace, Experiment(("set",), ("en",)))
    plan = make_plan(workspace, Experiment(seed=3), {"parrot": Parrot()}, *scored, required=True)

    lines = cli("gold", "export", "set", "-l", "en", "--folds", "--seed", 3).out.splitlines()

    records = list(map(json.loads, lines))
    exported = [{record["id"] for record in records if record["fold"] == n} for n in range(5)]
    assert exported == [{document.id for document in fold.test} for fold in plan.folds]


def test_the_peers_published_scores_are_reproduced(cli, real_data):
    published = json.loads((real_data / "peer-runs" / "results.json").read_text())
    gaps = {}
    for name, peers in published.items():
        test = real_data / "benchmarks" / name / "test.jsonl.xz"
        with lzma.open(test) as file:
            lang = json.loads(file.readline())["lang"]
        cli("gold", "import", test, "-l", lang, "--name", name)
        runs = sorted((real_data / "peer-runs" / name).iterdir())
        report = cli("score", *runs, "--gold", name, "--k", 10, "--format", "json").out
        for result in json.loads(report)["results"]:
            expected = peers[result["method"]]
            assert result["documents"] == expected["documents"]
            gaps[name, result["method"]] = 100 * result["metrics"]["F1@10"] - expected["F1@10"]

    assert len(gaps) == 88
    assert max(map(abs, gaps.values())) < 0.3
