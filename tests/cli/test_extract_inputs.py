import io
import json
import lzma
import re
import sys
import unicodedata
from collections import Counter
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from workbench import Workbench
from workbench.extraction import detection, language_check
from workbench.extraction.language_check import LanguageCheck
from workbench.language import language_folders
from workbench.runtime.workers import Workers
from workbench.wiki.sources import read_articles
from workbench.workspace import Workspace

TEXT = "Die Moräne wächst.\nDie Moräne hält große\nSeen.\n\nGroße Seen, große Seen."


@pytest.fixture
def extract(cli):
    """Each document's phrases by its id, and the messages."""

    def run(*arguments, status=0):
        options = ("-l", "de", "-m", "tfidf", "--format", "jsonl", "--jobs", 1)
        outcome = cli("extract", *arguments, *options, status=status)
        records = map(json.loads, outcome.out.splitlines())
        found = {r["id"]: [(p["text"], p["score"]) for p in r["keyphrases"]] for r in records}
        return found, outcome.err

    return run


def test_a_folder_of_one_text_saved_in_many_ways(extract, tmp_path):
    ways = [
        *map(TEXT.encode, ["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        *(TEXT.replace("\n", end).encode() for end in ("\r\n", "\r", " \n")),
        TEXT.replace(" ", "\xa0").encode(),
        unicodedata.normalize("NFD", TEXT).encode(),
    ]
    for number, content in enumerate(ways):
        (tmp_path / f"{number}.txt").write_bytes(content)
    clean, *others = extract(tmp_path)[0].values()
    assert "Moräne" in dict(clean)
    assert others == [clean] * 8


def test_other_files_in_a_folder_are_named_and_the_rest_is_done(extract, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 stream stream")
    (tmp_path / "b.xml").write_text('<?xml version="1.0"?><p>Eis</p>')
    (tmp_path / "c.csv").write_text("id,text\n1,Eis, Schnee\n2,Eis\n")
    (tmp_path / "d.jsonl").write_text("")
    found, messages = extract(tmp_path, status=2)
    assert list(found) == ["2"]
    for cause in (
        "a.pdf is a damaged PDF",
        "b.xml is XML",
        "c.csv, line 2",
        "d.jsonl holds no doc",
    ):
        assert cause in messages


def test_a_workbook_with_named_columns(extract, tmp_path):
    book = Workbook()
    for row in ["Nr", "Titel", "Inhalt"], [7, "Schnee", "Schnee"]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    found, _ = extract(tmp_path / "a.xlsx", "--id-column", "nr", "--text-columns", "titel,inhalt")
    assert list(dict(found["7"])) == ["Schnee"]


@pytest.mark.parametrize(
    ("content", "options", "name"),
    [
        (b"[1] Eis, Eis", [], "-"),
        (b'{"id": 7, "text": "Eis, Eis"}', [], "7"),
        (b"id;inhalt\n7;Eis, Eis", ["--text-columns", "inhalt"], "7"),
    ],
)
def test_a_pipe_is_told_by_its_content(extract, monkeypatch, content, options, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert "Eis" in dict(extract(*options)[0][name])


@pytest.mark.parametrize("options", [["--highlight"], ["--format", "csv"], ["--format", "jsonl"]])
def test_control_characters_never_reach_the_terminal(cli, tmp_path, options):
    hostile = "\x1b]0;oak\x07 elm\x9b2J elm\u202e"
    records = [{"id": hostile, "text": hostile}, {hostile: 1}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    outcome = cli("extract", tmp_path / "a.jsonl", "-l", "en", "-m", "tfidf", *options, status=2)
    assert "elm" in outcome.out
    assert not set("\x1b\x07\x9b\u202e") & set(outcome.out + outcome.err)


def test_a_text_in_another_language_gets_one_warning(extract, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text("The ice of the fjord is thin, and it melts with the sun.")
    assert extract(tmp_path)[1].count("looks like English, not German. If it is, use -l en") == 1


@pytest.mark.parametrize("code", language_folders())
def test_only_the_wrong_language_is_doubted(home, code):
    workspace = Workspace(home)
    own, other = workspace.language(code), workspace.language("fi" if code == "en" else "en")
    demo = files("workbench.gold") / "demo" / f"{code}.xml"
    for article in read_articles([demo], own, Workers(1)):
        assert LanguageCheck(workspace, own).doubt(article.text) is None
    assert own.name in LanguageCheck(workspace, other).doubt(article.text)


def test_ordinary_texts_do_not_load_the_detector(home, monkeypatch, real_data):
    monkeypatch.delattr(detection, "_identifier")
    with lzma.open(real_data / "benchmarks" / "abeja-ja" / "test.jsonl.xz", "rt") as file:
        japanese = [json.loads(line)["text"] for line in file]
    (home.parent / "ja.txt").write_text("\n".join(japanese[:30]), "utf-8")
    Workbench().add_language("ja", home.parent / "ja.txt", jobs=1)
    workspace = Workspace(home)
    check = LanguageCheck(workspace, workspace.language("ja"))
    assert not any(map(check.doubt, japanese))

    for language in map(workspace.language, language_folders()):
        demo = files("workbench.gold") / "demo" / f"{language.code}.xml"
        texts = [article.text for article in read_articles([demo], language, Workers(1))]
        assert not any(map(LanguageCheck(workspace, language).doubt, texts))


def test_the_check_serves_a_language_that_the_detector_does_not_know(home):
    folder = home / "langs" / "tok"
    folder.mkdir(parents=True)
    (folder / "language.toml").write_text('name = "Toki Pona"')
    (folder / "stopwords.txt").write_text("li e la pi mi sina ona ni")
    check = LanguageCheck(Workspace(home), Workspace(home).language("tok"))

    assert check.doubt("jan li moku e kili. mi pali e tomo pi telo nasa la ona li pona.") is None
    assert check.doubt("The ice of the fjord is thin, and it melts with the sun.").name == "English"


def test_the_warning_names_a_language_that_the_workbench_lacks(home):
    norwegian = "Det er ikke lett å si hva som skjer med isen, men vi vet at den har blitt mindre."
    doubt = LanguageCheck(Workspace(home), Workspace(home).language("en")).doubt(norwegian)
    assert doubt.message.startswith("looks like the language 'no', not English. Check -l")
    assert doubt.message.endswith("workbench languages add no")


@given(st.text(st.sampled_from("aÄä\u0308’' -_1²\xa0\nßİ。") | st.characters()))
def test_the_language_check_counts_the_runs_of_letters(text):
    plain = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text.lower()))

    assert Counter(language_check._words(text)) == Counter(plain)
