"""A model's folder gives the same phrases anywhere, and can be guarded in a user's CI."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files
from itertools import cycle, islice, repeat
from pathlib import Path

import pandas as pd
import pytest

from tests.scoring import store_gold, write_run
from workbench import Workbench, WorkbenchError
from workbench.sklearn import KeyphraseVectorizer

DEMO = files("workbench.gold") / "demo"
WIKI = DEMO / "en.xml"
TEXT = "The glacier carves a valley, and the ice of the glacier melts into the ocean."
GERMAN = "Der Gletscher formt das Tal, und das Eis des Gletschers schmilzt."


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """The trainer's workspace. The usual one stays empty."""
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text(TEXT)
    bench = Workbench(tmp_path / "trainer")
    bench.build_gold("en", "set", WIKI, min_links=2, jobs=1)
    return bench


def shipped(bench, method="ranker", **options):
    """Trains a model, and copies it to ./my-model."""
    (facts,) = bench.train(methods=method, name="mine", jobs=1, **options)
    return shutil.copytree(facts["folder"], Path("my-model"))


def scored(outcome):
    return [(found["text"], found["score"]) for found in json.loads(outcome.out)["keyphrases"]]


def pairs(keyphrases):
    return [(keyphrase.text, keyphrase.score) for keyphrase in keyphrases]


@pytest.mark.parametrize(
    ("method", "tokenizer", "has_reference"),
    [("ranker", "word", True), ("ranker", "word", False), ("ranker", "stem", True),
     ("kea:short=5", "word", False), ("popular", "word", False)],
)  # fmt: skip
def test_a_copy_works_in_an_empty_workspace(bench, cli, home, method, tokenizer, has_reference):
    if has_reference:
        bench.build_reference(WIKI, "en", tokenizer=tokenizer, jobs=1)
    model = shipped(bench, method, tokenizer=tokenizer)
    expected = bench.extract(TEXT, "en", method, model="mine", tokenizer=tokenizer)
    shutil.rmtree(bench.home)
    next(model.glob("*/.gitattributes")).unlink()

    for given in "./my-model", "my-model", next(model.glob("*/model.json")):
        found = cli("extract", "text.txt", "-l", "en", "--model", given, "--format", "jsonl")
        assert (scored(found), found.err) == (pairs(expected), "")
    assert Workbench().extract(TEXT, "en", model=model) == expected != []
    assert not home.exists()


def test_the_workspace_s_reference_and_language_and_the_workers_change_nothing(bench, home):
    bench.build_reference(WIKI, "en", jobs=1)
    model = shipped(bench)
    texts = [document.text for document in bench.gold().documents] * 40
    expected = list(bench.extract_many(texts, "en", model="mine", jobs=1))
    shutil.rmtree(bench.home)
    shutil.copytree(files("workbench.langs") / "en", home / "langs" / "en")
    (home / "langs/en/stopwords.txt").write_text("glacier")
    (home / "langs/en/inflections.toml").write_text("")
    Workbench().build_reference(DEMO / "de.xml", "en", jobs=1)

    assert sum(map(len, texts)) > 150_000  # several tasks
    assert list(Workbench().extract_many(texts, "en", model=model, jobs=2)) == expected


def test_a_copy_is_evaluated_as_the_original(bench):
    bench.build_reference(WIKI, "en", jobs=1)
    shipped(bench, limit=5)
    (expected,) = bench.evaluate(methods="ranker:model=mine", jobs=1).results
    Workbench().build_gold("en", "set", WIKI, min_links=2, jobs=1)

    copy, likey = Workbench().evaluate(methods="ranker:model=./my-model,likey", jobs=1).results

    assert copy.metrics == expected.metrics
    assert "reference:default@" in copy.signature and "reference:starter@" in likey.signature


def test_it_survives_git_on_windows_and_a_read_only_place(bench, home, read_only):
    bench.build_reference(WIKI, "en", jobs=1)
    shipped(bench)
    git = "git -c user.name=a -c user.email=a@example.org -c core.autocrlf=true"
    for command in "init -q", "add .", "commit -qm model", f"clone -q . {home / 'model'}":
        subprocess.run(shlex.split(f"{git} {command}"), cwd="my-model", check=True)

    with read_only():
        found = Workbench().extract(TEXT, "en", model=home / "model")

    assert found == bench.extract(TEXT, "en", model="mine")


@pytest.mark.parametrize("tokenizer", [None, "sentencepiece"])
def test_a_model_brings_an_added_language(bench, cli, tokenizer):
    bench.add_language("xx", WIKI, tokenizer=tokenizer, jobs=1)
    records = [record | {"lang": "xx"} for record in bench.export_gold("set", "en")]
    bench.import_gold(records, "xx", "added")
    model = shipped(bench, gold="added", tokenizer=tokenizer)
    expected = bench.extract(TEXT, "xx", model="mine", tokenizer=tokenizer)
    shutil.rmtree(bench.home)

    for flags in ("--model", model), ("-m", "ranker:model=./my-model"):
        found = cli("extract", "text.txt", "-l", "xx", *flags, "--format", "jsonl")
        assert scored(found) == pairs(expected) != []
    assert list(Workbench().extract_many([TEXT], ["xx"], model=model)) == [expected]
    assert KeyphraseVectorizer("xx", model=model).fit_transform([TEXT]).sum() > 0
    assert "xx" not in Workbench().languages()


def test_what_a_model_lacks_is_named(bench, cli):
    bench.build_reference(WIKI, "en", jobs=1)
    bench.build_index(WIKI, "en", jobs=1)
    shutil.copy(next(shipped(bench).glob("*/model.json")), "lone.json")
    (with_index,) = bench.train(methods="qpp", jobs=1)

    def error(model):
        return cli("extract", "text.txt", "-l", "en", "--model", model, status=2).err

    assert "Give the whole folder that `train` named" in error("lone.json")
    assert "No model carries its index. Copy `indexes`" in error(with_index["folder"])
    next(Path("my-model").glob("*/reference/counts.bin")).unlink()
    assert "reference/counts.bin is missing" in error("./my-model")
    assert "does not exist" in error("./other")

    shutil.copytree(bench.home / "indexes", Workbench().home / "indexes")
    cli("extract", "text.txt", "-l", "en", "--model", with_index["folder"])


def test_a_name_tells_the_method_if_only_one_has_it(bench):
    bench.train(methods="kea", name="mine", jobs=1)
    assert bench.extract(TEXT, "en", model="mine") == bench.extract(TEXT, "en", "kea:model=mine")

    bench.train(methods="popular", name="mine", jobs=1)
    with pytest.raises(WorkbenchError, match="trained as kea and as popular"):
        bench.extract(TEXT, "en", model="mine")

    bench.train(methods="ranker", name="mine", jobs=1)
    assert bench.extract(TEXT, "en", model="mine") == bench.extract(TEXT, "en", "ranker:model=mine")


def test_a_model_never_makes_us_import_a_module(bench):
    Path("colleague.py").write_text(
        "open('imported', 'w').close()\n"
        "class Tagger:\n"
        "    def fit(self, texts, keyphrases): ...\n"
        "    def save(self, folder): (folder / 'tag').write_text('ice')\n"
        "    def load(self, folder): self.tag = (folder / 'tag').read_text()\n"
        "    def __call__(self, text): return [self.tag]\n"
    )

    def run(*words):
        command = [sys.executable, "-m", "workbench", *words]
        return subprocess.run(command, capture_output=True, text=True)

    told = run("train", "-m", "colleague:Tagger", "--home", bench.home).stdout
    words = shlex.split(told.split("Use it: workbench ")[1].splitlines()[0])
    assert words[:6] == ["extract", "FILE", "-l", "en", "-m", "colleague:Tagger"]
    Path("imported").unlink()

    refused = run("extract", "text.txt", "-l", "en", *words[6:])
    assert refused.returncode == 2 and "Name its method with -m" in refused.stderr
    assert not Path("imported").exists()
    assert "ice" in run("extract", "text.txt", *words[2:]).stdout


@pytest.fixture
def run(home, tmp_path):
    """At k = 1, P is 1 and 0, and R is 1/2 and 0. So F1 is 2/3 and 0: its mean is 1/3."""
    store_gold(home, {"a": ["fern", "moss"], "b": ["ivy"]})
    return write_run(tmp_path / "mine.jsonl", {"a": ["fern"], "b": ["oak"]})


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("F1@1=0.33", ""),
        ("p@1=0.5,R@1=25%", ""),
        ("F1@1=0.34", "mine in en:set has F1@1 0.3333, which is below 0.34."),
        ("F1@1=0.34 --average micro", ""),  # 2 * 1 hit / (2 places + 3 gold) = 0.4
        ("F1@1=0.41 --average micro", "F1@1 0.4, which"),
        ("F1@1=0.1 --fail-under P@1=50.001%", "P@1 0.5, which is below 0.50001."),
        ("F1@10=0.083334", "F1@10 0.0833, which"),  # 2 / (10 + 2), and 0
        ("P@3=0.16667", "P@3 0.166666666667, which is below 0.16667."),
        ("KeyPerDoc@1=2", "KeyPerDoc@1 0.5, which is below 2"),
        ("Rabsent@5=0", "mine in en:set has no figure for Rabsent@5."),
    ],
)
def test_fail_under(cli, run, flags, told):
    limit, *others = flags.split()
    plain = cli("score", run, "--format", "json", *others[: 2 * ("--average" in others)])

    guarded = cli(
        "score", run, "--format", "json", "--fail-under", limit, *others, status=bool(told)
    )

    assert guarded.out == plain.out
    assert told in guarded.err


@pytest.mark.parametrize(
    "limit",
    ["", "F1@10", "F1=0.2", "F2@10=0.2", "F1@0=0.2", "F1@10=", "F1@10=nan", "F1@10=-1", "F1@10=20",
     "F1@10=0,2", "F1@10=120%", "F1@10>0.2"],
)  # fmt: skip
def test_a_bad_limit_is_refused_before_the_work(cli, run, home, limit):
    outcome = cli("evaluate", "-m", "likey", "--fail-under", limit, status=2)
    assert outcome.out == "" and not (home / "runs").exists()


def test_a_dry_run_cannot_pass(cli, run):
    flags = "--fail-under", "F1@10=0.2", "--dry-run"
    assert "no figures" in cli("evaluate", "-m", "likey", *flags, status=2).err


def test_a_row_that_is_left_out_fails_and_the_floor_does_not(bench, cli):
    bench.train(methods="kea", jobs=1)
    both = "evaluate", "-m", "kea:model=default,likey", "--home", bench.home, "-j", 1
    left_out = "kea:model=default is left out of en:set."

    assert left_out in cli(*both, "--fail-under", "F1@10=0", "--save", "saved", status=1).err
    assert left_out in cli("score", "saved", "--fail-under", "F1@10=0", status=1).err
    cli("score", "saved", "-m", "likey", "--fail-under", "F1@10=0")
    report = bench.evaluate(methods="likey", jobs=1)
    assert report.sections[0].floor and len(report.below("F1@10=1")) == 1


def test_a_metric_that_the_report_lacks_is_that_of_another_evaluation(bench):
    figure = bench.evaluate(methods="likey", k=5, jobs=1).results[0].metrics["F1@5"]
    report = bench.evaluate(methods="likey", baseline="tfidf", jobs=1)

    assert not any("likey" in told for told in report.below(f"F1@5={figure - 1e-9:.12f}"))
    assert any("likey" in told for told in report.below([f"F1@5={figure + 1e-9:.12f}"]))


def test_a_language_for_each_text(caplog):
    bench = Workbench()
    english, german = bench.extract(TEXT, "en"), bench.extract(GERMAN, "de")
    frame = pd.DataFrame(
        {
            "text": [TEXT, GERMAN, GERMAN, *[TEXT] * 4],
            "lang": ["en", "de-AT", "en", None, "", "qq", 1],
        },
        index=range(7, 0, -1),
    )

    found = list(bench.extract_many(frame.text, frame.lang, jobs=1))

    assert found == [english, german, bench.extract(GERMAN, "en"), [], [], [], []]
    assert all(f"Text {number} (from 0) is marked as" in caplog.text for number in range(3, 7))
    texts, langs = [TEXT, GERMAN], ["en", "de"]
    rows = bench.extract_side_by_side(iter(texts), iter(langs), "likey,ranker")
    assert [row["ranker"] for row in rows] == [english, german]
    assert len(bench.extract_collection(texts, langs).documents) == 2
    endless = bench.extract_many(cycle(texts), cycle(langs), jobs=1)
    assert list(islice(endless, 3)) == [english, german, english]


@pytest.mark.parametrize(
    "lang", [["en"], ["en"] * 3, iter(["en"]), repeat("en"), {"en", "de"}, None]
)
def test_the_languages_must_pair_with_the_texts(lang):
    with pytest.raises(WorkbenchError, match="one code for each text"):
        list(Workbench().extract_many([TEXT, TEXT], lang, jobs=1))
