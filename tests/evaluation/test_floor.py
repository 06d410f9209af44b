"""Gold that can be guessed: the method popular, the floor, and rankers on link gold."""

import json
import random
import shutil

import pytest

from tests.scoring import store, write_run
from workbench import Workbench
from workbench.evaluation import evaluate
from workbench.goldset.model import GoldDocument

TRAINING = [("Oaks", "elm"), ("oak", "ash"), ("oak", "Oaks", "ash"), ("yew",)]


@pytest.fixture
def trees(home):
    """Both test documents have the commonest phrase, and one of their own."""
    train = [
        GoldDocument(f"t{n}", "en", "", f"text{n}", gold, split="train")
        for n, gold in enumerate(TRAINING)
    ]
    test = [GoldDocument(x, "en", "", f"An oak, {x}.", ("oak", x), split="test") for x in "pq"]
    store(home, train + test)


@pytest.fixture
def runs(trees, tmp_path):
    lists = {"weak": {"p": ["p", "x"], "q": ["y"]}, "strong": {x: [x, "oak"] for x in "pq"}}
    return [write_run(tmp_path / f"{name}.jsonl", lists[name]) for name in lists]


def test_popular_counts_documents_by_stem_and_ignores_the_text(trees):
    Workbench().train("set", "en", "popular")

    found = Workbench().extract("Ash and moss.", "en", "popular")

    expected = [("oak", 3 / 4), ("ash", 2 / 4), ("elm", 1 / 4), ("yew", 1 / 4)]
    assert sorted(((k.text, k.score) for k in found), key=lambda k: (-k[1], k[0])) == expected
    assert [keyphrase.spans for keyphrase in found[:2]] == [(), ((0, 3),)]


@pytest.mark.parametrize("large", [10, 2000])
def test_popular_never_counts_the_document_that_it_is_scored_on(home, monkeypatch, large):
    monkeypatch.setattr(evaluate, "_FLOOR_DOCUMENTS", large)
    store(home, [GoldDocument(f"d{n}", "en", "", f"text{n}", (f"w{n}",)) for n in range(20)])

    report = Workbench().evaluate(methods="popular,firstphrases", metrics="R@60")

    assert report.results[0].metrics["R@60"] == 0
    assert (
        Workbench().evaluate(methods="firstphrases").to_json()["floors"][0]["metrics"]["R@60"] == 0
    )


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "html"])
def test_every_format_shows_the_floor_if_it_beats_a_row(runs, form):
    def shown(*chosen):
        return getattr(Workbench().score(chosen, metrics="P@2"), f"to_{form}")()

    # The floor has oak in both documents, 2 of 4 places; weak has one hit.
    assert "popular (floor)" in shown(*runs) and "50.0" in shown(*runs)
    assert "beats weak in en (P@2 50.0)" in " ".join(shown(*runs).split())
    assert "popular" not in shown(runs[1])


def test_the_floor_is_populars_figure_and_changes_no_row(runs):
    report = Workbench().evaluate(methods=[], runs=runs, baseline="strong")
    with_row = Workbench().evaluate(methods="popular", runs=runs)

    assert [result.method for result in report.results] == ["weak", "strong"]
    assert report.to_json()["floors"][0]["metrics"] == with_row.results[0].metrics
    assert "floor" not in with_row.to_text()


def test_a_saved_evaluation_has_the_floor_of_what_is_shown(runs, tmp_path):
    Workbench().score(runs, metrics="P@2").save(tmp_path / "saved")

    other_cutoff = Workbench().score(tmp_path / "saved", metrics="P@4")
    other_rows = Workbench().score(tmp_path / "saved", methods="strong")

    assert "beats weak in en (P@4 25.0)" in other_cutoff.notices[0]
    assert "floor" not in other_rows.to_text()


@pytest.fixture
def wiki(tmp_path):
    """Five hubs link back and forth with all 60 articles. Nothing in a text tells them apart."""
    draw = random.Random(0)
    words = ["".join(draw.choices("bdfgklmnprstv", k=6)) + "o" for _ in range(40)]
    hubs, titles = [word.title() for word in words[:5]], [f"Page {n}" for n in range(60)]
    records = [
        {"title": title, "text": ". ".join(draw.sample(words, 40)) + ".", "links": hubs}
        for title in titles
    ]
    records += [{"title": hub, "text": "", "links": titles} for hub in hubs]
    (path := tmp_path / "wiki.jsonl").write_text("\n".join(map(json.dumps, records)))
    Workbench().build_gold("en", "wiki", path, min_words=0, jobs=1)
    return path


def test_by_default_a_ranker_learns_no_titles_even_after_an_export(wiki, cli, tmp_path):
    (exported := tmp_path / "copy.jsonl").write_text(cli("gold", "export", "wiki", "-l", "en").out)
    Workbench().import_gold(exported, "en", "copy")
    methods = "ranker,ranker:lexicon=false,ranker:lexicon=always"

    for gold in "wiki", "copy":
        report = Workbench().evaluate(gold, "en", methods, metrics="P@5", jobs=1)

        default, without, always = report.results
        assert default.by_document == without.by_document
        assert always.metrics["P@5"] > 0.9 > default.metrics["P@5"] + 0.1
        assert "link gold, where they are the wiki's titles: ranker." in " ".join(report.notices)


def test_a_report_says_if_the_index_is_the_golds_own_small_file(wiki, tmp_path):
    texts = wiki.read_text()
    for name, text in {"same": f"{texts}\n", "other": texts.replace("Page", "Leaf")}.items():
        (path := tmp_path / f"{name}.jsonl").write_text(text)
        Workbench().build_index(path, "en", name=name, jobs=1)

    def is_told(index, method):
        report = Workbench().evaluate(methods=method, index=index, limit=10, jobs=1)
        return "from one small file" in " ".join(report.notices)

    assert is_told("same", "indoc")
    assert not is_told("other", "indoc") and not is_told("same", "likey")


def test_the_verdict_says_if_the_floor_beats_its_leader(runs):
    alone, beside = (Workbench().score(chosen, metrics="P@2") for chosen in (runs[0], runs))

    assert "the floor, which reads no text, is higher" in alone.to_json()["verdicts"][0]["text"]
    assert "floor" not in beside.to_json()["verdicts"][0]["text"]


def test_over_several_sets_the_verdicts_and_the_chart_have_the_floor(runs, home):
    store(home, Workbench().gold("set", "en").documents, "twin")
    for name in "set", "twin":
        shutil.copy(runs[0], runs[0].with_stem(name))
    report = Workbench().score(
        {"weak": runs[0].with_stem("{gold}")}, gold="set,twin", metrics="P@2,P@1"
    )

    text = " ".join(report.to_text().split())
    assert "But the floor, which reads no text" in text
    assert [bar.get_height() for bar in report.plot().axes[0].patches] == [25, 50] * 3


def test_at_the_cut_off_m_there_is_no_floor(runs):
    assert "floor" not in Workbench().score(runs, metrics="R@M").to_text()
