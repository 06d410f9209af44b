"""No abstract goes unread, and no file's syntax is taken for prose."""

import json

import pyarrow
import pyarrow.parquet
import pytest

from workbench import Workbench, WorkbenchError
from workbench.io.formats import read_records
from workbench.io.formats.base import InputFile
from workbench.io.records import Fields

HUNT = "They hunt field voles."
OWLS = {"title": "Owls", "abstract": HUNT, "keywords": ["voles"]}
XML = '<?xml version="1.0"?>\n'


@pytest.fixture
def read(tmp_path):
    """The texts of a file, which are the same to `extract` and to `gold import`."""

    def texts(name, content=None, **options):
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        Workbench().import_gold(tmp_path / name, "en", "t", force=True, **options)
        found = Workbench().read_texts(tmp_path / name, "en", on_error=pytest.fail, **options)
        documents = Workbench().gold("t", "en").documents
        assert [(t.id, t.text) for t in found] == [(d.id, d.text) for d in documents]
        return [document.text for document in documents]

    return texts


@pytest.mark.parametrize(
    "name", ["Abstract Text", "paperAbstract", "dc.description.abstract[en]", "Summary", "Résumé"]
)
def test_an_abstract_is_read_under_any_plain_name(read, name):
    header = f"Item Title,Abstract URL,Abstract keywords,{name},Author Keywords"
    rows = f"Mills,http://a.test/1,,,rye\nOwls,http://a.test/2,field voles,{HUNT},voles"
    assert read("a.csv", f"{header}\n{rows}") == ["Mills", f"Owls\n\n{HUNT}"]


def test_of_two_abstracts_the_user_chooses(read):
    table = f"title,abstract_en,abstract_de,keywords\nOwls,{HUNT},Sie jagen.,voles\n"
    with pytest.raises(WorkbenchError, match=r"single abstract.*abstract_en, abstract_de"):
        read("a.csv", table)
    assert read("a.csv", text_columns="abstract_en") == [HUNT]


def test_openalex_has_inverted_abstracts_and_keywords_as_objects(read):
    work = {"title": "Owls", "keywords": [{"id": "k1", "display_name": "Voles", "score": 0.8}]}
    indexes = {"voles": [1, 3], "Field": [0], "eat": [2]}, None
    works = [work | {"abstract_inverted_index": index} for index in indexes]
    texts = read("a.json", json.dumps({"results": works}))
    assert texts == [
        "Owls\n\nField voles eat voles",
        "Owls",
    ]
    assert Workbench().gold("t", "en").documents[0].keyphrases == ("Voles",)


@pytest.mark.parametrize(
    "reply",
    [
        {"meta": {"count": 1}, "results": [OWLS]},
        {"status": "ok", "message": {"facets": {}, "items": [OWLS | {"title": ["Owls"]}]}},
        {"status": "ok", "message": OWLS | {"reference": [{"article-title": "Mills"}]}},
        {"hits": {"total": 1, "hits": [{"_id": "a", "_source": OWLS}]}},
        {"data": [{"id": "a", "attributes": OWLS}], "included": [{"title": "Mills"}]},
        {"resultList": {"result": [OWLS]}},
        {"title": "A feed", "description": "Of birds", "items": [OWLS]},
        OWLS | {"results": [{"title": "Mills"}]},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_the_records_in_a_reply_are_found(read, reply, indent):
    assert read("a.json", json.dumps(reply, indent=indent)) == [f"Owls\n\n{HUNT}"]


def test_crossref_may_have_an_empty_list_of_titles(read):
    assert read("a.json", json.dumps([OWLS | {"title": []}])) == [HUNT]


def test_several_lists_are_named_and_sections_are_no_documents(read):
    with pytest.raises(WorkbenchError, match="several lists of records: train, test"):
        read("a.json", json.dumps({"train": [OWLS], "test": [OWLS]}))
    with pytest.raises(WorkbenchError, match="has no keyphrases"):
        read("a.json", json.dumps({"id": 1, "sections": [OWLS]}))


@pytest.mark.parametrize("end", ["ER  - ", "ER"])
def test_a_wrapped_word_ends_no_ris_entry_and_no_false_advice_is_given(read, caplog, end):
    long = "and so on " * 20
    entry = f"TY  - JOUR\nAB  - Seen in the\nER\nER - or {long}\nAD  - {long}\nKW  - a\n{end}\n"
    assert read("a.ris", entry * 2) == [f"Seen in the ER ER - or {long.strip()}"] * 2
    assert "--text-columns" not in caplog.text


def test_a_bibtex_entry_does_not_get_the_fields_of_all_others(tmp_path):
    entries = (f"@misc{{k{n}, title = {{Owls}}, own{n} = {{x}}}}\n" for n in range(50))
    (path := tmp_path / "a.bib").write_text("".join(entries))
    records = read_records(InputFile(path, columns=Fields().columns()))
    assert {len(record) for record in records} == {3}  # its key, title and own field


@pytest.mark.parametrize("kind", [pyarrow.date32(), pyarrow.timestamp("ms")])
def test_an_impossible_date_in_parquet_matters_only_if_it_is_used(read, tmp_path, kind):
    dates = pyarrow.array([2**30 if kind == pyarrow.date32() else 2**60], kind)
    table = pyarrow.Table.from_pylist([OWLS]).append_column("seen", dates)
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert read("a.parquet") == [f"Owls\n\n{HUNT}"]
    with pytest.raises(WorkbenchError, match="no usable seen"):
        read("a.parquet", id_column="seen")


STRUCTURED = {
    "JATS XML": XML + '<!DOCTYPE article PUBLIC "a" "b">\n<article a="b">\n<front></front>',
    "PubMed's XML": XML + "<PubmedArticleSet><PubmedArticle>",
    "TEI XML": '<TEI xmlns="http://a.test"><text>Owls</text></TEI>',
    "an RSS or Atom feed": XML + "<rss><description><![CDATA[<html>Owls]]></description>",
    "an SVG image": "<!-- Drawn -->\n<svg><text>Owls</text></svg>",
    "XML": XML + "<birds><bird>Owls</bird></birds>",
    "RDF": "@prefix skos: <http://a.test/> .\n",
    "EndNote's tagged text": "%0 Journal Article\n%T Owls\n",
    "MARC": "=LDR  00000nam a2200000 a 4500\n=245  10$aOwls\n",
    "CoNLL-U": "# text = Owls\n1\tOwls\towl\tNOUN\t_\t_\t0\troot\t_\t_\n",
    "a Jupyter notebook": json.dumps({"cells": [{"source": ["Owls"]}], "nbformat": 4}, indent=1),
    "YAML": "name: owls\nsites:\n  - barn: old\n    size: 3\n",
    "TOML or INI": '# Birds\n[owls]\nname = "barn"\n',
    "LaTeX": "% A paper\n\\documentclass{article}\n",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,000\nOwls hunt.\n",
    "iCalendar or vCard": "BEGIN:VCARD\nFN:Ann\n",
    "PostScript": "%!PS-Adobe-3.0\n",
}


@pytest.mark.parametrize("kind", STRUCTURED)
def test_a_structured_file_is_named_even_as_txt(cli, tmp_path, kind):
    (tmp_path / "in").mkdir()
    (path := tmp_path / "in/a.txt").write_text(STRUCTURED[kind].replace("\n", "\r\n"), "utf-16")
    importing = ["gold", "import", "--name", "t"]
    for command in ["extract", path], [*importing, path], [*importing, path.parent]:
        assert f"a.txt is {kind}, which is not read" in cli(*command, "-l", "en", status=2).err


def test_a_suffix_names_a_file_too_unless_the_user_insists(cli, tmp_path):
    (path := tmp_path / "a.tex").write_text("Barn owls hunt.")
    assert "is LaTeX" in cli("extract", path, "-l", "en", status=2).err
    assert "owls" in cli("extract", path, "-l", "en", "--markup", "plain").out


@pytest.mark.parametrize(
    "text",
    [
        "Vitamin B\nVitamin E\nPlan B\n",
        "Berliner S-Bahn\nprivate E-Mail\n",
        "O Captain\nAnd I\nsaid so\n",
        "ann: hello\nben: hi there\nann: owls?\nben: yes\n",
        "to buy:\n  - flour\n  - sugar\n  - rye\n",
        "[Music]\nWelcome back.\n",
        "1\nIt was night.\n",
        "%0 of owls hunt by day.\n",
        "<3 owls\n",
        "<article><p>Owls hunt.</p></article>",
        "PMID- 12 is the paper.\nRead it.\n",
        "@base camp we met <3\n",
        "---\ntitle: Owls\n---\nThey hunt.\n",
        XML + '<!DOCTYPE html>\n<html xmlns="http://www.w3.org/1999/xhtml"><p>Owls</p></html>',
    ],
)
def test_prose_is_never_refused(tmp_path, text):
    (path := tmp_path / "a.txt").write_text(text)
    found = Workbench().read_texts(path, "en", on_error=pytest.fail)
    assert [document.text for document in found] == [text]


@pytest.mark.parametrize("row", ["{};{}", '"{}","{}"', "{}\t{}"])
def test_tagged_words_under_a_title_are_not_prose(cli, tmp_path, row):
    pairs = [("Barn", "B-KEY"), ("owls", "I-KEY"), ("hunt", "O"), ("voles", "B-KEY"), (".", "O")]
    (tmp_path / "a.txt").write_text("\n".join(["My labels", *(row.format(*p) for p in pairs)]))
    assert (
        "is BIO in another layout" in cli("extract", tmp_path / "a.txt", "-l", "en", status=2).err
    )
