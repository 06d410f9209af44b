import csv
import io
import json
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from tests.scoring import read_run
from workbench.errors import WorkbenchError

WORD = st.text("abcäöé", min_size=1, max_size=6)
PHRASES = st.lists(st.lists(WORD, min_size=1, max_size=3).map(" ".join), max_size=4).map(tuple)
RUNS = st.dictionaries(st.integers(0, 999).map(str), PHRASES, min_size=1, max_size=4)


def records(run, identifier=str, phrases=list):
    rows = ({"id": identifier(id), "keyphrases": phrases(listed)} for id, listed in run.items())
    return "run.jsonl", "\n\n".join(json.dumps(row, ensure_ascii=False) for row in rows)


def table(name, delimiter, rows):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return name, text.getvalue()


def wide(run, join):
    return [["My run"], ["ID", "Keywords"], *([id, join(listed)] for id, listed in run.items())]


def long(run):
    rows = [[id, n, p] for id, listed in run.items() for n, p in enumerate(listed or [""], 1)]
    return [["id", "rank", "keyphrase"], *sorted(rows, key=lambda row: row[2])]


WAYS = [
    records,
    lambda run: records(run, identifier=int),
    lambda run: records(run, identifier=float, phrases="; ".join),
    lambda run: records(run, phrases=lambda listed: [{"text": p, "score": 1} for p in listed]),
    lambda run: records(run, phrases=lambda listed: [[p, n / 9] for n, p in enumerate(listed)]),
    lambda run: ("run.json", json.dumps([{"id": i, "keyphrases": p} for i, p in run.items()])),
    lambda run: table("run.csv", ",", wide(run, ";".join)),
    lambda run: table("run.csv", ";", wide(run, " | ".join)),
    lambda run: table("run.txt", "\t", wide(run, lambda listed: str(list(listed)))),
    lambda run: table("run.csv", ",", long(run)),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@given(
    RUNS.filter(lambda run: any(run.values())),
    st.sampled_from(WAYS),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["NFC", "NFD"]),
)
def test_a_run_is_the_same_however_it_is_saved(folder, run, way, encoding, newline, form):
    name, text = way(run)
    (folder / name).write_text(unicodedata.normalize(form, text), encoding, newline=newline)

    assert read_run(folder / name) == run


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=8),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["text", "x"]), inner),
    max_leaves=5,
)


@given(st.lists(st.fixed_dictionaries({"id": JSON, "keyphrases": JSON}, optional={"rank": JSON})))
def test_any_records_are_read_or_refused(folder, rows):
    (folder / "any.jsonl").write_text("\n".join(map(json.dumps, rows)))

    with suppress(WorkbenchError):
        lists = read_run(folder / "any.jsonl")
        assert all(isinstance(p, str) and p for phrases in lists.values() for p in phrases)


def test_a_workbook_with_numeric_ids(tmp_path):
    book = Workbook()
    for row in (["id", "keyphrases"], [7, "Paris, Texas; film"], [8.0, None]):
        book.active.append(row)
    book.save(tmp_path / "run.xlsx")

    assert read_run(tmp_path / "run.xlsx") == {"7": ("Paris, Texas", "film"), "8": ()}


def test_a_row_a_phrase_needs_no_rank_and_is_never_cut(tmp_path):
    (tmp_path / "run.tsv").write_text("id\tkeyword\n1\tParis, Texas\n1\tfilm\n")

    assert read_run(tmp_path / "run.tsv") == {"1": ("Paris, Texas", "film")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no documents"),
        ('{"keyphrases": []}', "line 1 has no id"),
        ('{"id": 1, "text": "oak"}', "line 1 has no keyphrases"),
        ('{"id": 1, "keyphrases": {"oak": "tree"}}', "no order"),
        ('{"id": 1, "keyphrases": [0.2]}', "0.2 is not a keyphrase"),
        ('{"id": 1, "keyphrases": ["a"]}\n{"id": "1", "keyphrases": ["b"]}', "line 2 gives the id"),
        ('{"id": 1, "keyphrase": "a", "rank": "top"}', "no usable rank"),
    ],
)
def test_bad_input(tmp_path, content, message):
    (tmp_path / "run.jsonl").write_text(content)

    with pytest.raises(WorkbenchError, match=message):
        read_run(tmp_path / "run.jsonl")
