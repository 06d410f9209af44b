"""No model is scored on a near-copy or a translation of what it learned from."""

import json
import lzma
from dataclasses import replace
from pathlib import Path

import pytest

from tests.scoring import Parrot, document, store
from tests.text.test_copies import DISGUISES, prose
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument


def paper(number, **more):
    """Its keyphrase can be learned only from this paper itself."""
    text = f"{prose(number, 40)} key{number} {prose(-number - 1, 80)}"
    return GoldDocument(f"p{number}", "en", "", text, (f"key{number}",), **more)


def copy_of(original, disguise="a notice after it", **more):
    text = DISGUISES[disguise](original.text)
    return replace(original, id=f"copy of {original.id}", text=text, **more)


def evaluate(gold="set", **options):
    return Workbench().evaluate(gold, "en", **{"methods": Parrot, "k": 1, "jobs": 1} | options)


def precision(report):
    return report.results[0].metrics["P@1"]


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("place", ["train split", "other folds", "other set"])
def test_a_near_copy_is_not_trained_on(home, place, disguise):
    split = {"train split": ("test", "train")}.get(place, ("", ""))
    scored = [paper(n, split=split[0]) for n in range(25)]
    training = [copy_of(document, disguise, split=split[1]) for document in scored]
    training += [paper(n, split=split[1]) for n in range(100, 110)]
    store(home, scored if place == "other set" else scored + training)
    store(home, training, "more")

    report = evaluate(train_on="more" if place == "other set" else None)

    assert precision(report) == 0
    (notice,) = [notice for notice in report.notices if "near-copies" in notice]
    assert place == "other folds" or ": 25 (copy of p0, " in notice


def test_other_documents_with_the_same_footer_are_trained_on(home):
    footer, splits = prose("licence", 200), ["test"] * 6 + ["train"] * 6
    texts = [(f"{prose(n, 30)} oak {footer}", split) for n, split in enumerate(splits)]
    store(home, [GoldDocument(text[:20], "en", "", text, ("oak",), split=s) for text, s in texts])

    report = evaluate(limit=1)

    assert precision(report) == 1
    assert "Trained on the train split (6 documents): parrot." in report.notices


@pytest.mark.parametrize(("name", "prefix"), [("set", ""), ("help-fi", "text/shared/page-")])
def test_one_page_in_another_language_is_not_trained_on(home, name, prefix):
    pages = [replace(paper(n), id=f"{prefix}{n}") for n in range(20)]
    store(home, pages)
    store(
        home, [replace(p, lang="fi", text=f"käännös {p.keyphrases[0]}") for p in pages], name, "fi"
    )

    assert precision(evaluate(train_on=f"fi:{name}")) == 0


@pytest.mark.parametrize("method", ["kea", "ranker"])
def test_a_given_model_knows_near_copies_however_it_is_named(home, tmp_path, method):
    store(home, [paper(n) for n in range(30)], "first")
    (facts,) = Workbench().train("first", methods=method, jobs=1)
    alone = tmp_path / "passed-on.json"
    alone.write_bytes(next(Path(facts["folder"]).glob("*/model.json")).read_bytes())
    copies = [copy_of(paper(n), disguise) for n, disguise in enumerate(DISGUISES)]
    store(home, copies + [paper(n) for n in range(100, 105)])

    for given in ("default", facts["folder"], alone):
        report = evaluate(methods=f"{method}:model={given}")

        assert sorted(report.sections[0].ids) == [f"p{n}" for n in range(100, 105)]
    assert "wörd" not in json.dumps(json.loads(alone.read_text()), ensure_ascii=False)


@pytest.fixture
def inspec(real_data):
    """Its documents as other distributions join them, under new ids and without titles."""

    def read(split, count, joint=". "):
        with lzma.open(real_data / "benchmarks" / "inspec" / f"{split}.jsonl.xz") as file:
            records = list(map(json.loads, file))[:count]
        texts = (
            (record["text"].replace("\n\n", joint), record["keyphrases"]) for record in records
        )
        return [
            GoldDocument(f"{split}{n}", "en", "", text, tuple(gold))
            for n, (text, gold) in enumerate(texts)
        ]

    return read


@pytest.mark.parametrize("joint", [". ", " . ", " [SEP] ", " Abstract: "])
def test_the_shipped_model_knows_its_documents_however_they_are_joined(home, inspec, joint):
    store(home, inspec("train", 1_000, joint))

    with pytest.raises(WorkbenchError, match="its model was trained on them"):
        evaluate(methods="ranker:model=shipped")


def test_where_the_shipped_model_knows_a_set_only_its_row_is_left_out(home, inspec):
    store(home, inspec("train", 30) + inspec("test", 10), "known")
    store(home, inspec("train", 2) + inspec("test", 18), "new")
    shipped = "ranker:model=shipped"

    report = evaluate("known,new", methods=[shipped, "likey"], baseline=shipped)
    known = evaluate("known", methods=[shipped, "likey"], baseline=shipped)
    alone = evaluate("known,new", methods=shipped)

    rows = [(result.gold, result.method, result.documents) for result in report.results]
    assert rows == [("known", "likey", 40), ("new", shipped, 18), ("new", "likey", 18)]
    assert [result.method for result in report.overall] == ["likey"]
    told = f"{shipped} is left out: its model was trained on 30 of the 40 documents"
    assert all(told in " ".join(evaluation.notices) for evaluation in (report, known, alone))
    assert [result.gold for result in alone.results] == ["new"]
    assert "baseline" not in known.to_text()
    assert all([report.to_text(), report.to_html(), report.to_latex(), report.to_markdown()])
    # With no other row, nobody's sample shrinks.
    assert evaluate("known", methods=shipped).results[0].documents == 10


@pytest.mark.parametrize("subjects", [1, 2, 7, 40])
def test_a_topic_column_of_subjects_skews_no_sample_and_breaks_no_folds(home, subjects):
    store(home, [document(n, "shared", topic=f"subject {n % subjects}") for n in range(400)])

    report = evaluate(limit=100)

    drawn = [int(name[1:]) % subjects for name in report.sections[0].ids]
    assert len(set(drawn)) >= 0.8 * subjects
    assert max(map(drawn.count, drawn)) <= 100 / subjects + 12
    assert precision(report) == 1
    assert ("read as a subject" in " ".join(report.notices)) == (subjects < 20)


def test_exported_folds_are_those_of_the_evaluation_when_topics_are_subjects(home):
    store(home, [document(n, topic="news") for n in range(50)])

    records = list(Workbench().export_gold("set", "en", folds=True))

    assert {record["fold"] for record in records} == {0, 1, 2, 3, 4}
    assert {record["topic"] for record in records} == {"news"}


@pytest.mark.parametrize("source", [None, "more"])
def test_an_excerpt_under_a_long_licence_is_not_trained_on(home, source):
    scored = [paper(n, split="test") for n in range(25)]
    excerpts = [
        replace(
            document,
            id=f"cut {document.id}",
            split="train",
            text=f"{excerpt} {prose('licence', 60)}",
        )
        for document in [*scored, paper(100)]
        for excerpt in [" ".join(document.text.split()[20:60])]
    ]
    store(home, scored if source else scored + excerpts)
    store(home, excerpts, "more")

    assert precision(evaluate(train_on=source)) == 0


@pytest.mark.parametrize(("title", "expected"), [("On the study of paper {}", 0), ("No. {}", 1)])
def test_a_long_title_marks_a_rewritten_copy(home, title, expected):
    scored = [replace(paper(n, split="test"), title=title.format(n)) for n in range(10)]
    rewritten = [
        replace(document, id=f"r{n}", split="train", text=f"{prose(500 + n)} key{n}")
        for n, document in enumerate(scored)
    ]
    store(home, [*scored, *rewritten, paper(100, split="train")])

    assert precision(evaluate()) == expected


def test_a_topic_of_many_subjects_is_named_as_the_cause(home):
    documents = [
        paper(n, topic=f"s{n % 25}", split="test" if n < 25 else "train") for n in range(75)
    ]
    store(home, documents)
    store(home, [*documents, paper(100, split="train")], "other")

    with pytest.raises(WorkbenchError, match="`topic` holds subjects"):
        evaluate()
    assert any(": 50. If the field `topic`" in notice for notice in evaluate("other").notices)
