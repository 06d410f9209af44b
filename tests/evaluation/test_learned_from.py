"""A row says what it learned from, and its commands give that very extractor."""

import csv
import io
import json
import lzma
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests import generated
from tests.scoring import store, write_run
from workbench import Workbench, plugin
from workbench.evaluation.splits import fold_number
from workbench.goldset.model import GoldDocument
from workbench.methods.qpp import bayes

TESTS = Path(__file__).parents[1]
TAGGER = """
import json

class Tags:
    def __init__(self, most: int = 100):
        self.most, self.tags = most, []
    def fit(self, texts, keyphrases):
        self.tags = [f"{tag} {len(text)}" for text, tags in zip(texts, keyphrases) for tag in tags]
    def __call__(self, text):
        return self.tags[: self.most]
    def save(self, folder):
        (folder / "tags.json").write_text(json.dumps(self.tags))
    def load(self, folder):
        self.tags = json.loads((folder / "tags.json").read_text())
"""


def paper(number, split="", lang="en"):
    text = generated.text(number)
    words = [word for word in text.replace(".", " ").replace(",", " ").split() if len(word) > 3]
    gold = tuple(dict.fromkeys(words[:9:2]))
    return GoldDocument(f"d{number}", lang, "", text, gold, abstract=text[:300], split=split)


@pytest.fixture
def sets(home):
    test = [paper(n, "test") for n in range(20, 28)]
    copy = replace(test[0], id="copy", split="train")  # which a plain `train` would learn from
    store(home, [*(paper(n, "train") for n in range(20)), copy, *test], "split")
    store(home, [paper(n) for n in range(100, 120)], "whole")
    store(home, [paper(n, lang="de") for n in range(200, 210)], "fremd", "de")


def learned(report):
    return {result.method: result.learned_from for result in report.results}


@pytest.mark.parametrize(
    "options",
    [
        "--gold split -m ranker",
        "--gold split -m ranker:lexicon=false --train-limit 12 --limit 5 --seed 3",
        "--gold split -m kea --field abstract --match exact --tokenizer stem",
        "--gold split -m mine:Tags --train-on whole,de:fremd --train-limit 3",
        "--gold split -m mine:Tags --split train --limit 9",
        "--gold split --tune kea:short=10,500",
        "--gold whole -m kea --limit 12 --seed 1",
        "--gold whole -m mine:Tags,kea:model=few",
        "--gold whole --tune mine:Tags:most=1,2 --train-on split",
        "--gold whole --tune likey:min_count=1,2:xi=1,100 --k 1",
    ],
)
def test_the_commands_of_a_row_give_its_phrases(sets, cli, module, tmp_path, options):
    module(TAGGER)
    cli("train", "--gold", "whole", "-m", "kea", "--limit", 4, "--name", "few", "-j", 1)
    given = options.split()
    out = cli("evaluate", *given, "-j", 1, "--format", "json", "--per-document").out
    report, seed = json.loads(out), int(given[-1]) if "--seed" in given else 0
    row = report["results"][0]
    lists = {
        r["id"]: r["keyphrases"] for r in report["per_document"] if r["method"] == row["method"]
    }
    documents = [d for d in Workbench().gold(row["gold"]).documents if d.id in lists]

    found = {}
    for extractor in row["extractors"]:
        own = [d for d in documents if extractor["fold"] in (None, fold_number(d, seed))]
        texts = ({"id": d.id, "text": d.abstract if "abstract" in given else d.text} for d in own)
        (tmp_path / "FILE").write_text("".join(json.dumps(text) + "\n" for text in texts))
        *trainings, extraction = (shlex.split(line)[1:] for line in extractor["commands"])
        for training in trainings:
            cli(*training, "-j", 1, "--force")  # folds that chose alike may share a model
        for line in cli(*extraction, "--format", "jsonl", "-j", 1).out.splitlines():
            record = json.loads(line)
            found[record["id"]] = [phrase["text"] for phrase in record["keyphrases"]]

    assert found == {name: phrases[:10] for name, phrases in lists.items()}
    assert any(found.values())


def test_without_a_fold_the_model_learns_from_the_whole_sample(sets, cli):
    (model,) = Workbench().train("whole", "en", "kea", limit=12, as_evaluated=True, jobs=1)
    assert model["documents"] == 12
    assert (
        "--as-evaluated" in cli("train", "--gold", "whole", "-m", "kea", "--fold", 0, status=2).err
    )
    given = "--gold", "split", "-m", "kea", "--as-evaluated", "--fold", 0
    assert "no fold 0" in cli("train", *given, status=2).err


def test_each_kind_of_row(sets, home, tmp_path):
    bench = Workbench()
    bench.train("split", "en", "kea", name="here", limit=1, seed=1, jobs=1)
    bench.train("whole", "en", "kea", name="there", jobs=1)
    store(home, bench.gold("split").documents[1:], "renamed")
    methods = {
        "plain": "firstphrases",
        "tuned": "likey",
        "trained": "kea",
        "shipped": "ranker:model=shipped",
        "here": "kea:model=here",
        "there": "kea:model=there",
        "function": lambda text: text.split(),
        "declared": plugin(learned_from="nothing")(lambda text: text.split()),
    }
    run = write_run(tmp_path / "run.jsonl", {"d20": ["oak"]})

    report = bench.evaluate("renamed", "en", methods, runs=run, tune="tuned:xi=1,9", jobs=1)

    assert learned(report) == {
        **dict.fromkeys(["plain", "declared"], "nothing"),
        **dict.fromkeys(["tuned", "trained", "here"], "this set"),
        **dict.fromkeys(["shipped", "there"], "other sets"),
        **dict.fromkeys(["function", "run"], "unknown"),
    }
    for source, expected in (
        ("whole", "other sets"),
        ("de:fremd", "other sets"),
        ("split", "this set"),
    ):
        report = bench.evaluate("renamed", "en", "kea", train_on=source, jobs=1)
        assert learned(report) == {"kea": expected}


def test_every_format_says_it(sets, tmp_path):
    bench = Workbench()
    bench.train("split", "en", "kea", name="own", jobs=1)
    methods = {"a": "firstphrases", "b": "kea", "c": "kea:model=own"}
    bench.evaluate("split,whole", "en", methods, limit=5, jobs=1).save(tmp_path / "saved")

    report = bench.score(tmp_path / "saved")

    expected = ["nothing", "this set", "this set", "nothing", "this set", "other sets"]
    record, rows = report.to_json(), list(csv.DictReader(io.StringIO(report.to_csv())))
    for found in record["results"], rows, report.to_frame().to_dict("records"):
        assert [row["learned_from"] for row in found] == expected
        # The stored model knows a copy of one of the eight test documents.
        assert [int(row["available"]) for row in found] == [7] * 3 + [20] * 3
    assert [row["learned_from"] for row in record["overall"]] == expected[:3]
    train = record["results"][1]["extractors"][0]["commands"][0]
    assert rows[1]["commands"].startswith(f"{train} && workbench extract FILE -l en -m kea")
    for text in report.to_text(), report.to_markdown(), report.to_html(), report.to_latex():
        assert all(
            part in text for part in ("Learned from", "this set in 1 of 2", "5 of 20", train)
        )
    legend = [text.get_text() for text in report.plot().legends[0].get_texts()]
    assert legend[:3] == ["a (nothing)", "b (this set)", "c (this set in 1 of 2)"]


def test_a_sample_tells_how_many_documents_trained_a_model(sets):
    report = Workbench().evaluate("whole", "en", "kea", limit=10, jobs=1)

    folds = [fold_number(document, 0) for document in report.sections[0].documents]
    sizes = [10 - folds.count(fold) for fold in folds]
    assert report.results[0].training_documents == max(sizes)
    assert f"Each trained on {min(sizes)} to {max(sizes)} documents." in report.notices[0]


def test_documents_past_a_methods_limit_are_counted_also_from_the_store(sets, monkeypatch, caplog):
    monkeypatch.setattr(bayes, "MOST_ROWS", 1)  # so that the first document fills it
    for _ in range(2):
        report = Workbench().evaluate("split", "en", "kea", jobs=1)
        assert "did not learn from the last 19 training documents" in "".join(report.notices)
    Workbench().train("split", "en", "kea", jobs=1)
    assert "did not learn from the last 20 training documents" in caplog.text


@pytest.mark.parametrize(
    ("name", "lang", "shipped", "open_model"),
    [
        ("inspec", "en", "this set", "other sets"),
        ("semeval2010", "en", "this set", "other sets"),
        ("kirjastonhoitaja-fi", "fi", "this set", "other sets"),
        ("lohelp-de", "de", "other sets", "other sets"),
        ("papyrus-fr", "fr", "this set", "this set"),
    ],
)
def test_a_shipped_model_knows_a_test_split_by_its_texts(
    real_data, name, lang, shipped, open_model
):
    with lzma.open(real_data / "benchmarks" / name / "test.jsonl.xz") as file:
        records = [json.loads(next(file)) for _ in range(40)]
    bench = Workbench()
    bench.import_gold([{n: r[n] for n in ("text", "keyphrases")} for r in records], lang, "mine")

    report = bench.evaluate(methods="ranker:model=shipped,ranker:model=open", limit=2, jobs=1)

    assert learned(report) == {"ranker:model=shipped": shipped, "ranker:model=open": open_model}


def test_an_earlier_releases_rows_are_told_by_their_signatures(tmp_path):
    shutil.copytree(TESTS / "stored-0.2.0" / "evaluation", tmp_path / "saved")
    # A tuned method, a cross-validated one, a language model without and with examples, a run.
    expected = ["this set", "this set", "unknown", "this set", "unknown"]
    assert list(learned(Workbench().score(tmp_path / "saved")).values()) == expected


def test_a_verdict_says_it_too(sets):
    bench = Workbench()
    texts = [{"id": d.id, "text": d.text} for d in bench.gold("whole").documents[:3]]
    methods = {"a": "firstphrases", "b": "ranker", "c": lambda text: text.split()}
    judging = bench.judge(texts, "en", methods)
    sheet = judging.sheet()
    judging.answer(sheet.id, good=sheet.phrases[:1], bad=sheet.phrases[1:])

    verdict = judging.verdict()

    assert learned(verdict) == {"a": "nothing", "b": "other sets", "c": "unknown"}
    for text in verdict.to_text(), verdict.to_csv(), verdict.to_latex(), str(verdict.to_json()):
        assert "other sets" in text


def test_one_title_in_common_does_not_make_a_small_set_the_model_s_own():
    # The shipped model learned from Wikipedia's article of the same title as one of the demo's.
    report = Workbench().evaluate(demo=True, langs="en", methods="ranker:model=shipped")

    assert [(row.documents, row.learned_from) for row in report.results] == [(9, "other sets")]


def test_the_answer_names_a_row_that_is_left_out(home):
    bench = Workbench()
    store(home, [paper(number) for number in range(6)], "papers")
    bench.train("papers", "en", "kea", name="own")

    text = bench.evaluate("papers", methods="likey,kea:model=own").to_markdown()

    answer = "nothing is compared. Left out where its model knows the documents: kea:model=own."
    assert answer in text
