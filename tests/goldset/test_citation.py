import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from tests.goldset.test_from_files import dump
from tests.scoring import store_gold
from workbench import Workbench

PAGES = {"Oak": "By an [[elm]].", "Elm": "By an [[oak]] and an [[ash]].", "Ash": "By an [[elm]]."}
PAPERS = [
    {"id": "a", "text": "Ferns like shade.\n\nKeywords: fern, shade", "tags": ["fern", "shade"]},
    {"id": "b", "text": "Moss grows slowly.", "tags": ["moss"]},
]


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path


def checksum(path):
    return sha256(path.read_bytes()).hexdigest()[:16]


@pytest.fixture
def abroad(tmp_path):
    """Imports records in another workspace, under other names, and returns the set's line."""

    def line(records, lang="en"):
        bench, path = Workbench(tmp_path / "abroad"), write_lines(tmp_path / "sent.jsonl", records)
        told = bench.import_gold(path, lang, "theirs", force=True)["citation"]
        assert told == bench.gold("theirs", lang).citation == bench.gold_sets(lang)[0]["citation"]
        return told

    return line


@pytest.fixture
def wiki(tmp_path, home):
    path = dump(tmp_path / "enwiki-20230501-pages.xml", PAGES)
    Workbench().build_gold("en", "trees", path, min_links=1, limit=3, seed=4, lead=True)
    return path


def test_the_line_of_a_set_from_links(wiki, cli, abroad):
    gold = Workbench().gold("trees", "en")
    assert gold.citation == (
        f"Gold from enwiki-20230501-pages.xml, SHA-256 {checksum(wiki)}, as of 2023-05-01; "
        "clean rules with own titles, --lead, --limit 3, --min-links 1, --seed 4; "
        f"3 documents, language en; content hash {gold.hash}"
    )
    assert f"en trees: {gold.citation}\n" in cli("gold", "list").out
    options = "--min-links", 1, "--limit", 3, "--seed", 4, "--lead", "--from", wiki
    assert gold.citation in cli("gold", "build", "-l", "en", "--name", "again", *options).out
    exported = cli("gold", "export", "trees", "-l", "en", "--folds").out
    assert abroad(map(json.loads, exported.splitlines())) == gold.citation


@pytest.mark.parametrize(
    "change",
    [
        lambda records: records[:2],
        lambda records: [records[0] | {"text": "By a fir."}, *records[1:]],
        lambda records: [records[0] | {"keyphrases": ["Ash", "Fir"]}, *records[1:]],
        lambda records: [*records, {"id": "Fir", "text": "A fir.", "keyphrases": ["Fir"]}],
    ],
)
def test_an_edited_export_loses_the_line_for_good(wiki, tmp_path, abroad, change):
    line = abroad(change(list(Workbench().export_gold("trees", "en"))))
    assert line.startswith("Gold from an edited or partial copy of enwiki-20230501-pages.xml")
    assert Workbench().gold("trees", "en").hash not in line
    assert abroad(list(Workbench(tmp_path / "abroad").export_gold("theirs", "en"))) == line


@pytest.mark.parametrize("keep", [False, True])
def test_an_imported_set_keeps_its_line_with_or_without_its_lists(tmp_path, home, abroad, keep):
    path, bench = write_lines(tmp_path / "papers.jsonl", PAPERS), Workbench()
    line = bench.import_gold(path, "en", "papers", keyphrase_column="tags")["citation"]
    assert line.startswith(
        f"Gold from papers.jsonl, SHA-256 {checksum(path)}; --keyphrase-column tags; "
        "2 documents, language en; content hash "
    )
    records = list(bench.export_gold("papers", "en", keep_keyword_lists=keep))
    assert ("Keywords" in records[0]["text"]) == keep
    assert abroad(records) == line


def test_a_folder_has_the_checksum_of_its_files_sorted_checksums(tmp_path, home):
    (folder := tmp_path / "theses").mkdir()
    contents = {"a.txt": b"Moss grows slowly.", "a.key": b"moss"}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    lines = sorted(f"{sha256(content).hexdigest()}\n" for content in contents.values())
    joint = sha256("".join(lines).encode()).hexdigest()[:16]
    line = Workbench().import_gold(folder, "en", "x")["citation"]
    assert line.startswith(f"Gold from theses, SHA-256 {joint}; 1 document, language en; ")


def test_an_export_is_never_taken_for_stems(home, abroad):
    # Each "univers" is in its text only as a stem, which in a fresh import would mark the set.
    record = {"text": "Universities teach.", "keyphrases": ["univers"], "provenance": {"wiki": "W"}}
    Workbench().import_gold([record | {"id": n} for n in range(9)], "en", "x")
    assert not any(document.stemmed for document in Workbench().gold("x", "en").documents)


@pytest.mark.parametrize(("release", "rules"), [("0.2.0", "clean"), ("format-1", "plain")])
def test_an_older_set_tells_what_it_knows(home, abroad, release, rules):
    shutil.copytree(Path(__file__).parents[1] / f"stored-{release}" / "gold", home / "gold")
    gold = Workbench().gold("demo", "en")
    assert gold.citation == (
        f"Gold from Demo wiki (model-written), en.xml; {rules} rules without own titles, "
        f"--min-links 2; 10 documents, language en; content hash {gold.hash}"
    )
    assert abroad(Workbench().export_gold("demo", "en")) == gold.citation


@pytest.mark.parametrize("name", ["es/countries-2012", "sv/early-articles-2011"])
def test_real_articles_keep_their_line(real_data, home, abroad, name):
    path, lang = real_data / "wikipedia" / f"{name}.jsonl.xz", name[:2]
    (gold,) = Workbench().build_gold(lang, "x", path, limit=40, jobs=1)
    assert any("partial: 96%" in text for text in gold["notices"]) == (lang == "es")
    assert abroad(Workbench().export_gold("x", lang), lang) == gold["citation"]


def test_reports_quote_the_line_also_from_a_saved_evaluation(home, tmp_path):
    store_gold(home, {"a": ["fern"], "b": ["moss"]})
    line = Workbench().gold("set", "en").citation
    Workbench().evaluate(methods="firstphrases").save(tmp_path / "saved")

    report = Workbench().score(tmp_path / "saved")

    assert report.to_json()["results"][0]["citation"] == line
    for text in report.to_markdown(), report.to_latex(), report.to_html(), report.to_text(True):
        assert line in " ".join(text.split())
