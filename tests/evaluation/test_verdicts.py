"""The mean over sets has an interval and a test, and each table a sentence."""

import json
from dataclasses import replace

import pytest

from tests.scoring import document, store, write_run
from workbench import Workbench
from workbench.render import sentences


def run(right, ids):
    """It is right on the documents with these numbers."""
    return {name: [f"word{n}" if n in right else "wrong"] for n, name in enumerate(ids)}


@pytest.mark.parametrize(
    ("rights", "baseline", "sentence"),
    [
        (
            {"a": range(8), "b": range(1), "c": ()},
            None,
            # Holm's correction: 2 / 2⁸ × 2 for c, and 2 / 2⁷ for b.
            "a has the highest F1@1, significantly above every other method "
            "(+70.0 on b, p = 0.016).",
        ),
        (
            {"a": range(8), "b": range(7), "c": ()},
            "c",
            "a has the highest F1@1, significantly above the baseline c (+80.0, p = 0.016). "
            # They differ on one document.
            "As far as these documents tell, it is level with b (+10.0, p = 1.000).",
        ),
        (
            {"a": range(3), "b": range(1)},
            "a",
            # The variance is 0.2 × 0.8 × 10/9, and 2.80² × 0.178 / 0.2² = 34.9.
            "a has the highest F1@1, but its lead on b (+20.0) is not significant (p = 0.500): "
            "a lead of that size needs about 35 documents, not 10.",
        ),
        ({"a": [1], "b": [2]}, None, "a and b share the highest F1@1."),
        ({"a": [1]}, None, "a is the only method in this table, so nothing is compared."),
    ],
)
def test_the_sentence_in_every_format(home, rights, baseline, sentence):
    store(home, [document(n) for n in range(10)])
    runs = {name: run(right, [f"d{n}" for n in range(10)]) for name, right in rights.items()}

    report = Workbench().score(runs, k=1, baseline=baseline)

    assert report.to_json()["verdicts"][0]["text"] == sentence
    for text in report.to_text(), report.to_markdown(), report.to_html(), report.to_latex():
        assert sentence in " ".join(text.split())


@pytest.mark.parametrize(
    ("langs", "naming", "p"),
    [
        # Three works, however often they are translated: 2 of the 2³ ways to flip their signs.
        ("de fi sv", lambda lang, n: {"id": f"{lang}{n}", "topic": f"Q{n}"}, 2 / 8),
        ("de fi sv", lambda lang, n: {"id": f"text/page{'abc'[n]}"}, 2 / 8),
        ("de fi sv", lambda lang, n: {"id": str(n)}, 2 / 8),
        ("de fi sv", lambda lang, n: {"id": f"{lang}{n}"}, 2 / 512),
        ("de fi sv", lambda lang, n: {"id": str(n), "topic": f"{lang}{n}"}, 2 / 512),
        ("en en en", lambda lang, n: {"id": str(n), "title": f"Paper {n}"}, 2 / 8),
        ("en en en", lambda lang, n: {"id": str(n)}, 2 / 512),
    ],
)
def test_parallel_documents_are_one_in_the_overall_test(cli, home, tmp_path, langs, naming, p):
    for number, lang in enumerate(langs.split()):
        texts = [replace(document(n), text=f"set{number} word{n}", lang=lang) for n in range(3)]
        documents = [replace(document, **naming(lang, n)) for n, document in enumerate(texts)]
        store(home, documents, f"set{number}", lang)
        for name, right in ("a", range(3)), ("b", ()):
            write_run(tmp_path / name / f"set{number}.jsonl", run(right, [d.id for d in documents]))
    runs = [tmp_path / name / "{gold}.jsonl" for name in "ab"]

    options = ("--gold", "set0,set1,set2", "--k", 1, "--baseline", "b", "--format", "json")
    found = json.loads(cli("score", *runs, *options).out)

    better, baseline = found["overall"]
    assert (better["comparisons"]["F1@1"]["p"], baseline["comparisons"]) == (p, {})
    assert (better["intervals"]["F1@1"], better["baseline"]) == ([1, 1], "b")
    assert found["verdicts"][-1]["comparison"] == better["comparisons"]["F1@1"]


def test_a_metric_without_any_gold_gets_no_winner(home):
    store(home, [document(n) for n in range(3)])

    report = Workbench().evaluate(methods="likey,firstphrases", metrics="Rabsent@5", jobs=1)

    assert report.results[0].metrics["Rabsent@5"] is None
    for text in report.to_text(errors=True), report.to_html(), report.to_latex():
        assert "No document has the gold that Rabsent@5 needs." in text


def scored_in_two_languages(home, **rights):
    """Each run's right answers of four, in English and, if they are given, in Finnish."""
    reports = []
    for place, lang in enumerate(("en", "fi")):
        store(home, [replace(document(n), lang=lang) for n in range(4)], lang=lang)
        ids = [f"d{n}" for n in range(4)]
        runs = {n: run(range(counts[place]), ids) for n, counts in rights.items() if counts[place:]}
        reports.append(Workbench().score(runs, langs=lang, k=1))
    return Workbench().score(reports, baseline=next(iter(rights)))


def test_a_method_that_is_missing_in_one_language_still_denies_others_the_win(home):
    report = scored_in_two_languages(home, best=[4], a=[2, 1], b=[1, 3])

    assert [(result.method, result.wins) for result in report.overall] == [("a", 0), ("b", 1)]
    text = " ".join(report.to_text().split())
    assert "In the mean without best, which did not run on every set, b has the highest" in text
    assert "Nothing is tested against best in fi, nor in the mean." in report.notices


def test_all_rows_of_a_tie_are_named(home):
    report = scored_in_two_languages(home, low=[0, 0], a=[3, 3], b=[3, 3], c=[3, 3])

    assert {verdict["text"] for verdict in report.to_json()["verdicts"]} == {
        "a, b and c share the highest F1@1."
    }


def test_the_count_of_languages_mentions_the_leaders_ties(home):
    report = scored_in_two_languages(home, a=[1, 3], b=[2, 3])

    text = sentences.verdict_across_sections(report, "F1@1")
    assert "b has the highest F1@1 in 1 of the 2 languages" in text
    assert "It ties for the highest in 1 more." in text


def test_a_metric_that_skips_documents_tells_how_many_remain(home):
    absent = replace(document(2), keyphrases=("word2", "elsewhere"))
    store(home, [document(0), document(1), absent])

    report = Workbench().evaluate(methods="firstphrases", metrics="Rabsent@5", jobs=1)

    assert "Documents with the gold that Rabsent@5 needs: 1." in report.notices
    assert r"Documents & 1 " in report.to_latex()
