"""Inputs that would give a plausible wrong figure if the defaults were careless."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests import generated
from tests.scoring import document, store, store_gold, write_run
from workbench import Workbench, WorkbenchError, plugin
from workbench.evaluation.matching import locate
from workbench.goldset.model import GoldDocument
from workbench.language import load_language

TESTS = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("splits", "scored"),
    [("dev test", 1), ("train dev test", 1), ("- test", 1), ("test test", 2), ("train dev", 2)],
)
def test_the_test_split_is_scored_whenever_there_is_one(home, splits, scored):
    documents = [document(n, split=name.strip("-")) for n, name in enumerate(splits.split())]
    store(home, [replace(d, lang="sv") for d in documents], lang="sv")

    (section,) = Workbench().evaluate(methods="firstphrases", jobs=1).sections

    assert set(section.ids) == {d.id for d in documents[-scored:]}
    assert Workbench().gold_sets()[0]["split"] == ("test" if scored == 1 else "all")


@pytest.mark.parametrize(
    ("declared", "on", "score"), [("unknown", "folds", 1), ("nothing", "train", 0)]
)
def test_a_function_is_not_tuned_on_a_split_that_it_may_know(home, declared, on, score):
    store(home, [document(n, split="train" if n < 10 else "test") for n in range(20)])
    learned = {f"word{n}" for n in range(10)}

    @plugin(learned_from=declared)
    def mine(text, by_heart=True):
        return [word for word in text.split()[1:] if word in learned or not by_heart]

    report = Workbench().evaluate(methods=mine, tune="mine:by_heart=true,false", k=1)

    (result,) = report.results
    assert (result.run.tuning["on"], result.metrics["F1@1"]) == (on, score)
    assert ("may have learned from the train split" in "".join(report.notices)) == (on == "folds")


@pytest.mark.parametrize("lang", ["en", "de", "fi", "el"])
@pytest.mark.parametrize("mode", ["stem", "exact", "lemma"])
def test_names_that_differ_in_a_sign_are_different_terms(lang, mode):
    matcher = load_language(lang).matcher(mode)
    names = [
        "C",
        "C++",
        "C#",
        "F",
        "F#",
        "A",
        "A*",
        "B tree",
        "B+ tree",
        ".NET",
        "net",
        "Notepad++",
    ]
    assert len(set(matcher.keys(names))) == len(names)
    for same in [
        ("C++", "c++", "(C++)", "C++.", "c + +", "C＋＋"),
        ("C#", "c #", "C♯", "*C#*"),
        ("C++-Compiler", "C++ compiler"),
        ("B+-tree", "B+ tree"),
        ("C++11", "C++ 11"),
        ("DFT+U", "DFT U", "DFT + U"),
        ("#metoo", "metoo", "*metoo*"),
    ]:
        assert len({*matcher.keys(same), *map(matcher.key, same)}) == 1, same


@pytest.mark.parametrize("stemmed", [False, True])
def test_c_is_no_hit_for_its_kin(home, stemmed):
    gold = ("c++", "c#", "web servic") if stemmed else ("C++", "C#", "web service")
    store(home, [GoldDocument("a", "en", "", "C, C++ and Web-Services.", gold, stemmed=stemmed)])
    runs = {"c": {"a": ["C"]}, "all": {"a": ["C", "C#", "C++", "Web-Services"]}}

    wrong, right = Workbench().score(runs).results

    assert (wrong.metrics["R@10"], right.metrics["R@10"], right.metrics["P@10"]) == (0, 1, 0.3)
    assert (right.gold_size, right.gold_present) == (3, pytest.approx(2 / 3))


def test_a_page_marks_each_name_in_its_own_place():
    matcher = load_language("en").matcher()
    keys = matcher.keys(["C", "C++", ".NET"])
    assert list(locate(keys, "C++, C, .NET", matcher).values()) == [[(5, 6)], [(0, 3)], [(8, 12)]]


def test_an_evaluation_saved_with_the_old_rule_is_corrected_and_says_so(
    home, tmp_path, monkeypatch
):
    from workbench.text import matching

    store_gold(home, {"a": ["C++", "C#"]})
    with monkeypatch.context() as old:
        real = matching._Keyer.keys
        old.setattr(matching._Keyer, "keys", lambda self, texts: real(self, [t[:1] for t in texts]))
        old.setattr(matching, "_keyer", matching._Keyer)
        report = Workbench().score({"mine": {"a": ["C"]}})
        report.save(tmp_path / "saved")
    again = Workbench().score(tmp_path / "saved")

    assert [found.results[0].metrics["R@10"] for found in (report, again)] == [1, 0]
    assert "the rule of matching has been corrected" in again.notices[-1]


def test_a_saved_experiment_says_which_input_differs(home, tmp_path):
    def rerun():
        notices = Workbench().evaluate(experiment=tmp_path / "copy.toml", jobs=1).notices
        return [text.partition(" differs")[0] for text in notices if " differs" in text]

    store(home, [document(n) for n in range(3)])
    store(home, [document(n) for n in range(10, 19)], "more")
    Workbench().evaluate("set", "en", "kea,likey", train_on="more", jobs=1).save(tmp_path / "saved")
    shutil.copy(tmp_path / "saved" / "experiment.toml", tmp_path / "copy.toml")
    assert rerun() == []
    store(home, [document(n, "oak") for n in range(3)])
    assert rerun() == ["The gold set en/set"]
    store(home, [document(n) for n in range(10, 18)], "more")
    (tmp_path / "corpus.txt").write_text(generated.text(1))
    Workbench().build_reference(tmp_path / "corpus.txt", "en", jobs=1)
    assert sorted(rerun()) == [
        "The gold set en/more",
        "The gold set en/set",
        "The reference en/word",
    ]


def test_so_does_an_experiment_that_an_earlier_release_saved(home):
    store(home, [document(n) for n in range(3)], "demo")
    saved = TESTS / "stored-0.2.0" / "evaluation"
    report = Workbench().evaluate(methods="firstphrases", experiment=saved, runs=[], jobs=1)
    assert "The gold set en/demo differs" in report.notices[-1]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "oak elm", "a.key": "gold one\ngold two", "lost.key": "gold"},
        {"docsutf8/a.txt": "oak elm", "keys/a.key": "gold", "language.txt": "english"},
        {"a.txt": "oak elm", "a.tsv": "<urn:p1>\tgold"},
        {"1.abstr": "oak\nelm", "1.uncontr": "gold; more", "1.contr": "gold"},
        {"test/C-1.txt.final": "oak elm", "test.combined.final": "C-1 : gold,more"},
        {"test_src.txt": "oak <eos> elm", "test_trg.txt": "gold;more"},
        {"a.txt": "oak", "a.key": "gold", "b.jsonl": '{"text": "elm", "keyphrases": ["gold"]}'},
    ],
)
def test_a_reference_counts_only_the_texts_of_a_benchmark(tmp_path, files):
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content)
    assert Workbench().build_reference(tmp_path / "in", "nl", jobs=1)["words"] == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,keyphrases\na,\nb, \n"),
        ("a.csv", "id,keywords\na,[]\nb,[]\n"),
        ("a.csv", "id,rank,keyphrase\na,1,\nb,1,\n"),
        ("a.jsonl", '{"id": "a", "keyphrases": []}\n{"id": "b", "keyphrases": null}\n'),
        ("a.jsonl", '{"id": "a", "keyphrases": [""]}\n'),
    ],
)
def test_a_run_without_any_phrase_is_an_error(cli, home, tmp_path, name, content):
    store_gold(home, {"a": ["Eiche"], "b": ["Ulme"]}, "de")
    (tmp_path / name).write_text(content)
    assert "no keyphrase for any document" in cli("score", tmp_path / name, status=2).err


def test_a_run_with_no_phrase_for_the_scored_split_is_an_error(home, tmp_path):
    store(home, [document(0, split="dev"), document(1, split="test")])
    with pytest.raises(WorkbenchError, match="none of the scored documents"):
        Workbench().score(write_run(tmp_path / "dev.jsonl", {"d0": ["word0"]}))


def test_equal_inputs_give_equal_signatures_in_any_workspace(tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(generated.texts(9)))
    records = [{"text": text, "keyphrases": text.split()[:5]} for text in generated.texts(9)]
    signatures = set()
    for jobs in (1, 2):
        bench = Workbench(tmp_path / f"home{jobs}")
        bench.build_reference(tmp_path / "corpus.txt", "en", jobs=jobs)
        bench.import_gold(records, "en", "set")
        signatures.add(bench.evaluate(methods="likey,kea", jobs=jobs).signature)
    assert len(signatures) == 1


def variant(work, number):
    text = f"{generated.text(work, 80)} {generated.text(1000 + 20 * work + number, 25)}"
    return GoldDocument(f"{work}-{number}", "en", "", text, tuple(text.split()[:6]))


def test_a_model_of_many_variants_of_each_text_knows_a_further_one(home):
    store(home, [variant(work, number) for work in range(3) for number in range(12)], "variants")
    store(home, [variant(work, 15) for work in range(6)])
    Workbench().train("variants", "en", "kea", jobs=1)

    report = Workbench().evaluate("set", "en", "kea:model=default", jobs=1)

    assert sorted(report.sections[0].ids) == ["3-15", "4-15", "5-15"]


def test_exported_folds_keep_near_copies_together(cli, home):
    store(home, [variant(work, number) for work in range(12) for number in range(3)])

    lines = cli("gold", "export", "set", "-l", "en", "--folds").out.splitlines()

    folds = {(record["id"].split("-")[0], record["fold"]) for record in map(json.loads, lines)}
    assert len(folds) == 12 and len({fold for _, fold in folds}) > 2


def test_gold_that_is_plainly_stemmed_is_not_stemmed_again():
    # Porter makes "databas" of "databases", but "databa" of "databas".
    records = [{"id": n, "text": "Databases grow.", "keyphrases": ["databas"]} for n in range(5)]
    Workbench().import_gold(records, "en", "set")

    report = Workbench().score({"mine": {n: ["databases"] for n in range(5)}})

    assert report.results[0].metrics["R@10"] == 1
