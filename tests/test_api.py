import json
import pickle
import shutil
import subprocess
import sys
from importlib.resources import files
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tests import generated
from tests.scoring import store_gold, write_run
from workbench import Keyphrase, Workbench, WorkbenchError
from workbench.sklearn import KeyphraseVectorizer
from workbench.workspace import Workspace


def test_extract_many_is_lazy_and_goes_on_after_a_bad_text(caplog):
    texts = (None if n == 1 else f"word{n}" for n in count())
    found = Workbench().extract_many(texts, "en", "firstphrases", jobs=2)
    assert [[keyphrase.text for keyphrase in one] for one in islice(found, 3)] == [
        ["word0"],
        [],
        ["word2"],
    ]
    assert "Text 1 (from 0)" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"), [(b"ice", "str"), ("a" * 10**7 + "a", "limit")], ids=["bytes", "long"]
)
def test_extract_refuses_what_is_no_document(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Workbench().extract(text, "en")


def test_a_run_scores_the_same_alone_and_beside_a_method(home, tmp_path):
    store_gold(home, {"a": ["fern", "moss", "ivy"]})
    run = write_run(tmp_path / "mine.jsonl", {"a": ["fern", "moss"]})
    (alone,) = Workbench().score(run, k=10).results
    first, beside = Workbench().evaluate(methods="firstphrases", runs=run, k=10).results
    assert (alone.metrics["P@10"], first.metrics["P@10"]) == (0.2, 0.3)
    assert alone.signature == beside.signature


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not [name for name in ("scipy", "xapian", "numpy", "lightgbm") if name in imports]


WIKI = files("workbench.gold") / "demo" / "en.xml"
RECORDS = [
    {"id": 1, "text": "Fern and moss.", "keyphrases": ["fern", "moss"]},
    {"id": 2, "text": "Ivy and oak.", "keyphrases": ["oak"]},
]
FRAME = pd.DataFrame(RECORDS)


@pytest.mark.parametrize(
    "records",
    [
        RECORDS,
        lambda: iter(RECORDS),
        FRAME,
        FRAME.set_index("id"),
        FRAME.assign(id=[1.0, 2.0], title=np.nan, page_id=pd.NA),
        FRAME.assign(keyphrases=[np.array(["fern", "moss"]), np.array(["oak"])]),
        FRAME.assign(keyphrases=[{"moss", "fern"}, ("oak",)]),
        FRAME.assign(keyphrases=["fern; moss", "oak"]).rename(columns={"keyphrases": "Keywords"}),
        FRAME.drop(columns="id").set_axis([1, 2]),
    ],
)
def test_gold_from_memory_is_that_from_a_file(records, tmp_path):
    bench = Workbench()
    FRAME.to_json(tmp_path / "a.jsonl", orient="records", lines=True)

    filed = bench.import_gold(tmp_path / "a.jsonl", lang="en", name="filed")
    given = bench.import_gold(records() if callable(records) else records, lang="en", name="mine")

    assert [(d.id, d.text, d.keyphrases) for d in bench.gold("mine", "en").documents] == [
        ("1", "Fern and moss.", ("fern", "moss")),
        ("2", "Ivy and oak.", ("oak",)),
    ]
    assert (given["documents"], given["hash"]) == (2, filed["hash"])


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "no document with keyphrases in the records"),
        (RECORDS[0], "a DataFrame or a list of dicts, not a dict"),
        ([("Fern.", ["fern"])], "row 0 is a tuple"),
        (FRAME.drop(columns="keyphrases"), "row 0 has no keyphrases"),
        (FRAME.assign(text=["Fern.", None]), "row 1 has no text"),
        (FRAME.assign(id=7), "row 1 has the id '7'"),
    ],
)
def test_bad_gold_in_memory(records, message, home):
    with pytest.raises(WorkbenchError, match=message):
        Workbench().import_gold(records, "en", "mine")
    assert not home.exists()


@pytest.mark.parametrize(
    "run",
    [
        {"1": ["moss", "ivy"], "2": ["oak"]},
        {1: [("moss", 0.9), ("ivy", 0.1)], np.int64(2): np.array(["oak"])},
        {"1": [Keyphrase("moss", 2), Keyphrase("ivy", 1)], "2": [Keyphrase("oak", 1)]},
        [{"id": 1, "keyphrases": ["moss", "ivy"]}, {"id": 2, "keyphrases": ["oak"]}],
        pd.DataFrame({"id": [1, 2], "keyphrases": [["moss", "ivy"], ["oak"]]}),
        pd.DataFrame({"id": [1, 2, 1], "keyphrase": ["ivy", "oak", "moss"], "rank": [2, 1, 1]}),
        pd.Series([["moss", "ivy"], ["oak"]], pd.Index([1, 2], name="id")),
        pd.Series({"1": ["moss", "ivy"], "2": ["oak"]}),
    ],
)
def test_a_run_from_memory_is_that_from_a_file(run, tmp_path):
    bench = Workbench()
    bench.import_gold(RECORDS, "en", "mine")
    path = write_run(tmp_path / "old.jsonl", {"1": ["moss", "ivy"], "2": ["oak"]})

    found = bench.score({"old": run}, k=1)

    assert found.results[0].metrics["R@1"] == 0.75
    assert found.to_json() == bench.score(path, k=1).to_json()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": {"1": ["moss"]}}, "a list without ids"),
        ({"runs": {"old": {"1": {"moss", "ivy"}}}}, "is not a keyphrase"),
        ({"runs": {"old": pd.Series([["moss"], ["oak"]])}}, "has no id"),
        ({"gold": FRAME}, "import_gold"),
        ({"limt": 5}, "Did you mean 'limit'"),
        ({"limit": 0.5}, "'limit' must be a whole number from 1"),
        ({"match": "stems"}, "one of exact, lemma, stem"),
    ],
)
def test_bad_keywords(options, message):
    Workbench().import_gold(RECORDS, "en", "mine")
    with pytest.raises(WorkbenchError, match=message):
        Workbench().evaluate(methods="likey", jobs=1, **options)


def test_a_report_as_frames_and_exports(cli, tmp_path):
    bench = Workbench()
    bench.import_gold(FRAME, "en", "mine")
    runs = {"<b>old": {"1": ["moss"], "2": ["ivy"]}}
    report = bench.evaluate(methods={"last": lambda text: text.split()[::-1]}, runs=runs, k=1)

    table, documents = report.to_frame(), report.per_document().set_index(["method", "id"])
    report.save(tmp_path / "saved")

    assert table[["method", "P@1", "R@1"]].to_numpy().tolist() == [
        ["last", 1, 0.75],
        ["<b>old", 0.5, 0.25],
    ]
    assert documents["R@1"].sort_index().tolist() == [0.5, 0, 0.5, 1]
    assert documents.loc[("last", "2"), "keyphrases"] == ["oak.", "and", "Ivy"]
    for form in ("csv", "markdown", "latex", "html"):
        assert (
            getattr(report, f"to_{form}")()
            == cli("score", tmp_path / "saved", "--format", form).out
        )
    assert f"{report}\n" == cli("score", tmp_path / "saved").out
    assert "&lt;b&gt;old" in report._repr_html_() and "<script" not in report._repr_html_()
    assert pickle.loads(pickle.dumps(report)).to_json() == report.to_json()
    both = bench.score([report, bench.evaluate(methods="firstphrases", k=1, jobs=1)])
    assert both.to_frame()["P@1"].tolist() == [1, 0.5, 0.5]


@pytest.mark.parametrize("texts", [FRAME, FRAME[["text"]], {"a": "Fern."}])
def test_a_table_is_no_list_of_texts(texts):
    with pytest.raises(WorkbenchError, match="`texts` is a"):
        Workbench().extract_many(texts, "en")


def test_python_gets_the_command_lines_warnings(caplog):
    english = "The ice of the fjord is thin, and it melts with the sun."
    bench = Workbench()

    bench.extract(english, "de")
    list(bench.extract_many(pd.Series([english] * 3), "de", jobs=1))
    assert caplog.text.count("looks like English") == 2

    bench.import_gold([*RECORDS, {"id": 3, "text": "Ash.", "keyphrases": []}], "en", "mine")
    bench.evaluate(methods="likey", jobs=1)
    assert "1 document has no gold" in caplog.text


def test_extract_stays_open_until_what_it_uses_is_rebuilt(monkeypatch):
    bench, text = Workbench(), "The glacier ends in the ocean, and the ocean melts the glacier."
    bench.build_gold("en", "wiki", WIKI, min_links=2, jobs=1)
    shipped = bench.extract(text, "en")
    with monkeypatch.context() as patched:
        patched.setattr(Workspace, "language", None)
        assert Workbench().extract(text, "en") == shipped

    bench.train(methods="ranker", jobs=1)
    assert bench.extract(text, "en") != shipped

    before = bench.extract(text, "en", "tfidf")
    bench.build_reference(WIKI, "en", jobs=1)
    assert bench.extract(text, "en", "tfidf") != before


def test_candidates_and_stop_lists_are_public(cli, tmp_path):
    text = "Sea ice of the fjords melts. Fjord ice."
    (tmp_path / "a.txt").write_text(text)
    expected = [
        *("Sea", "Sea ice", "ice", "ice of the fjords", "fjords", "fjords melts", "melts"),
        "Fjord ice",
    ]

    assert Workbench().candidates(text, "en") == expected
    assert (
        json.loads(cli("candidates", tmp_path / "a.txt", "-l", "en").out)["candidates"] == expected
    )
    assert {"the", "of"} <= set(Workbench().stopwords("en"))
    assert cli("languages", "stopwords", "-l", "fi").out.split() == Workbench().stopwords("fi")


def test_the_building_jobs_return_what_they_stored(tmp_path):
    bench = Workbench()
    (tmp_path / "corpus.txt").write_text("\n".join(generated.texts(100)))

    (gold,) = bench.build_gold("en", "two", WIKI, titles=["Earth", "Sun"], min_links=1, jobs=1)
    (index,) = bench.build_index(WIKI, "en", jobs=1)
    added = bench.add_language("xx", tmp_path / "corpus.txt", name="Generated", jobs=1)
    (state,) = bench.setup("en", only="gold", dump_url=WIKI, min_links=2, jobs=1)

    assert (gold["documents"], added["name"]) == (2, "Generated")
    assert state["indexes"][0]["articles"] == index["articles"] == 10
    assert [gold_set["name"] for gold_set in bench.gold_sets()] == ["two", "wiki"]
    assert [record["id"] for record in bench.export_gold("two", "en")] == ["Earth", "Sun"]


def test_the_vectorizer_works_in_a_pipeline():
    texts = ["Glaciers and ice.", "A glacier and snow.", "Sand and dunes.", "A dune and wind."]
    pipeline = make_pipeline(
        KeyphraseVectorizer("en", "firstphrases", min_df=2), LogisticRegression()
    )

    fitted = pickle.loads(pickle.dumps(clone(pipeline).fit(pd.Series(texts), [0, 0, 1, 1])))

    assert fitted[0].get_feature_names_out().tolist() == ["Glaciers", "dunes"]
    assert fitted[0].transform(["Dunes, oak.", "Oak."]).toarray().tolist() == [[0, 1], [0, 0]]
    assert fitted.predict(["The dune.", "The glacier."]).tolist() == [1, 0]


def test_a_new_option_is_declared_in_one_place(tmp_path):
    """One line more in a copy of it gives a flag, a setting, a keyword and a signature."""
    root = Path(__file__).parents[1]
    for name in ("workbench", "langs/en"):
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    source = tmp_path / "workbench" / "evaluation" / "experiment.py"
    field = '    new_thing: int = _option(1, "counting", "Something new.")\n'
    source.write_text(source.read_text().replace("    _: KW_ONLY\n", f"    _: KW_ONLY\n{field}"))
    (tmp_path / "a.toml").write_text("new_thing = 2")
    Workbench().import_gold(RECORDS, "en", "mine")

    def output(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, text=True)

    for options in ("--new-thing 2 --save kept", "--experiment a.toml", "--experiment kept"):
        assert "|new-thing:2|" in output("-m", "workbench", "evaluate", *options.split())
    script = "from workbench import Workbench; print(Workbench().evaluate(new_thing=2).signature)"
    assert "|new-thing:2|" in output("-c", script)
