"""A new format is a reader and a line in the registry, and then serves every command."""

import pytest

from workbench import Workbench
from workbench.io.cells import split_cell
from workbench.io.documents import Text
from workbench.io.formats import FORMATS
from workbench.io.formats.base import DocumentFormat, RecordFormat


def read_toy(file):
    for number, line in enumerate(file.lines, 1):
        text, _, phrases = line.strip().removeprefix("~ ").partition(" => ")
        yield f"{file.name}, line {number}", {"text": text, "keyphrases": phrases.split("+")}


TOY = RecordFormat(read_toy, (".toy",), lambda file: file.opening.startswith("~ "))
BINARY = DocumentFormat(
    lambda file: Text(str(file.path), file.path.read_bytes().replace(b"\0", b"").decode()),
    recognises=lambda file: file.first_bytes.startswith(b"\0\0"),
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.io.formats.FORMATS", [BINARY, *FORMATS, TOY])
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def test_a_new_format_of_records_serves_extraction_gold_and_a_corpus(folder):
    (folder / "a.toy").write_text("Old oaks fall. => oaks+fall\nElms grow. => elms\n")
    bench = Workbench()

    texts = [(text.id, text.text) for text in bench.read_texts(folder, "en")]
    bench.import_gold(folder, "en", "toy")

    assert texts == [("a.toy:1", "Old oaks fall."), ("a.toy:2", "Elms grow.")]
    assert [doc.keyphrases for doc in bench.gold("toy").documents] == [("oaks", "fall"), ("elms",)]
    assert bench.build_reference(folder, "en", jobs=1)["words"] == 3 + 2


def test_a_new_format_may_be_known_by_its_opening(folder):
    (folder / "a.txt").write_text("~ Elms grow. => elms\n")
    assert [text.text for text in Workbench().read_texts(folder, "en")] == ["Elms grow."]


def test_a_new_binary_format_may_give_one_document(folder):
    (folder / "a.bin").write_bytes(bytes(20) + b"Old oaks fall.")
    bench = Workbench()

    (text,) = bench.read_texts(folder, "en")

    assert (text.id, text.text) == (str(folder / "a.bin"), "Old oaks fall.")
    assert bench.build_reference(folder, "en", jobs=1)["words"] == 3


@pytest.mark.parametrize("column", ["lang", "Language"])
def test_gold_and_judging_leave_out_the_same_foreign_records(column, caplog):
    rows = [
        {"id": "a", "text": "Old oaks fall.", "keyphrases": ["oaks"], column: "EN"},
        {"id": "b", "text": "Alte Eichen fallen.", "keyphrases": ["Eichen"], column: "de"},
    ]
    bench = Workbench()

    assert bench.import_gold(rows, "en", "set")["documents"] == 1
    assert bench.judge(rows, "en", "firstphrases").verdict().remaining == 1
    assert caplog.text.count("other languages are left out: 1 in de.") == 2


def test_texts_that_have_been_read_can_be_judged(tmp_path):
    (tmp_path / "a.txt").write_text("Old oaks fall.")
    bench = Workbench()
    texts = bench.read_texts(tmp_path / "a.txt", "en")
    assert bench.judge(texts, "en", "firstphrases").verdict().remaining == 1


@pytest.mark.parametrize("cell", ["""['a' "b' 'c"\n 'd']""", """['a', "b' 'c", 'd']"""])
def test_quotes_inside_a_printed_phrase_do_not_part_it(cell):
    assert split_cell(cell, ";", "here") == ["a", "b' 'c", "d"]
