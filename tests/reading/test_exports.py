"""Benchmarks, bibliographies and runs, in the layouts that other programs write."""

import gzip
import json
import sys

import pyarrow
import pyarrow.parquet
import pytest

from tests.scoring import read_run
from workbench import Workbench, WorkbenchError
from workbench.io import limits

ICE = "Sea ice melts and polar bears move north."
PEAT = "Peat bogs store carbon."
GOLD = [("sea ice", "polar bears"), ("peat bogs", "carbon")]
TEXTS = [f"Spring\n\n{ICE}", f"Bogs\n\n{PEAT}"]
RIS = f"""Provider: a library

TY  - JOUR
TI  - Spring
AB  - Sea ice melts and
polar bears move north.
KW  - sea ice
polar bears
ER  -

TY  - CONF
T1  - Bogs
N2  - {PEAT}
KW  - peat bogs; carbon
ER  -"""
EXPORTS = {
    "zotero.csv": '"Key","Title","Abstract Note","Manual Tags","Automatic Tags"\n'
    f'"K1","Spring","{ICE}","sea ice; polar bears","x"\n"K2","Bogs","{PEAT}","peat bogs;carbon",',
    "ieee.csv": '"Document Title",Abstract,"Author Keywords","IEEE Terms"\n'
    f"Spring,{ICE},sea ice;polar bears,x\nBogs,{PEAT},peat bogs;carbon,y\n",
    "savedrecs.txt": f"PT\tTI\tDE\tID\tAB\tUT\nJ\tSpring\tsea ice; polar bears\t\t{ICE}\tWOS:1\t\n"
    f"J\tBogs\tpeat bogs; carbon\t\t{PEAT}\tWOS:2\t\n",
    "tagged.txt": "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Doe, J\n   Roe, R\n"
    f"TI Spring\nDE sea ice; polar\n   bears\nID ARCTIC\nAB {ICE}\nUT WOS:1\nER\n\n"
    f"PT J\nTI Bogs\nDE peat bogs; carbon\nAB {PEAT}\nUT WOS:2\nER\n\nEF",
    "refs.ris": RIS,
    "endnote.txt": RIS.replace("  -", " -"),
    "refs.bib": '% A comment\n@string{b = "Bogs"}\n@Article{a,\n  Title = {{Spring}},\n'
    f"  abstract = {{{ICE}}},\n  keywords = {{sea ice, polar\n    bears}}\n}}\n"
    f'@book{{b, title = b, abstract = "{PEAT}", keywords = {{peat bogs,carbon}}, year = 2020}}',
    "scopus.txt": f"@ARTICLE{{a,\ntitle={{Spring}},abstract={{{ICE}}},keywords={{x}},\n"
    f"author_keywords={{sea ice; polar bears}}}}\n@ARTICLE{{a,\ntitle={{Bogs}},\n"
    f"abstract={{{PEAT}}},author_keywords={{peat bogs}},author_keywords={{carbon}}}}",
    "unicode.txt": f"title\tabstract\tkeywords\nSpring\t{ICE}\tsea ice|polar bears\n"
    f"Bogs\t{PEAT}\tpeat bogs|carbon\n",
}
CORENLP = "<root><document><sentences>{}</sentences></document></root>"


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def sentence(*words):
    """Each word is given with its offset."""
    tokens = (
        f"<token><word>{word}</word><lemma>x</lemma><CharacterOffsetBegin>{start}"
        f"</CharacterOffsetBegin><CharacterOffsetEnd>{end}</CharacterOffsetEnd></token>"
        for word, start, end in words
    )
    return f"<sentence><tokens>{''.join(tokens)}</tokens></sentence>"


@pytest.fixture
def imported(home):
    def documents(source, lang="en", **options):
        Workbench().import_gold(source, lang, "t", force=True, **options)
        return Workbench().gold("t", lang).documents

    return documents


def phrases(documents):
    return [document.keyphrases for document in documents]


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")]
)
def test_an_export_gives_the_same_to_every_command(save, imported, name, end, encoding):
    path = save(name, EXPORTS[name].replace("\n", end).encode(encoding))
    documents = imported(path)
    assert [document.text for document in documents] == TEXTS and phrases(documents) == GOLD
    assert [document.title for document in documents] == ["Spring", "Bogs"]
    texts = Workbench().read_texts(path, "en", on_error=pytest.fail)
    assert [(document.id, document.text) for document in texts] == [
        (d.id, d.text) for d in documents
    ]
    # 1 + 8 and 1 + 4 words.
    assert Workbench().build_reference(path, "en", jobs=1)["words"] == 14


def test_the_columns_that_were_read_are_named_and_so_is_unread_prose(save, cli):
    said = cli("extract", save("zotero.csv", EXPORTS["zotero.csv"]), "-l", "en").err
    assert "read from 'Title' and 'Abstract Note'" in said
    table = save("a.csv", f"Title,Remarks\nSpring,{ICE * 5}\n")
    assert "To add 'Remarks', give --text-columns" in cli("extract", table, "-l", "en").err
    assert not cli("extract", table, "-l", "en", "--text-columns", "title,remarks").err


@pytest.mark.parametrize(
    "text", ["Title, abstract, and more\nfollow.", "TY is a name.\n@home {a, b}", "text\nand more"]
)
def test_prose_that_resembles_records_is_one_document(save, home, text):
    assert [document.text for document in Workbench().read_texts(save("a.txt", text), "en")] == [
        text
    ]


@pytest.mark.parametrize("header", ["PT\tTI\tAB\tDE\tUT", "type\ttitle\tabstract\tkeywords\tid"])
@pytest.mark.parametrize("last", ['12" grass.', 'grass of 12"'])
def test_stray_quotes_in_unquoted_cells_swallow_nothing(save, imported, header, last):
    rows = [['"Thin ice" in spring', ICE], ['"Peat bogs: a review', PEAT], ["Dunes", last]]
    body = "".join(f"J\t{title}\t{text}\ta; b\t{n}\t\n" for n, (title, text) in enumerate(rows))
    documents = imported(save("a.txt", f"{header}\n{body}"))
    assert [[document.title, document.abstract] for document in documents] == rows


def test_latex_becomes_text_and_bare_signs_lose_nothing(save, imported):
    abstract = r"Up 50% in R&D, from $5 to $10 a day: CO$_2$ in \emph{Malm\"{o}} \& Gen{\`e}ve"
    path = save("a.bib", f'@misc{{a, abstract = {{{abstract}}}, keywords = {{Malm{{\\"o}}}}}}')
    [document] = imported(path)
    assert document.text == "Up 50% in R&D, from $5 to $10 a day: CO_2 in Malmö & Genève"
    assert document.keyphrases == ("Malmö",)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ris", RIS.removesuffix("ER  -"), "line 11 begins an entry that has no end"),
        ("a.ris", RIS.replace("ER  -\n", ""), "line 3 begins an entry that has no end"),
        ("a.bib", "@misc{a, title = {A},\n@misc{b, title={B}, keywords={c}}", "line 1 begins"),
        ("a.bib", "@misc{a, title = " + "{" * 200 + "}" * 200 + "}", "limit of 100 levels"),
        ("a.bib", "@misc{a, title = {" + "\\a " * 40_000 + "}}", "limit of 100,000"),
        ("a.txt", "%0 Journal Article\n%T Spring\n", "EndNote.* as RIS"),
        ("a.parquet", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.csv", "text,keywords\na,\"['b', 'c]\"\n", "line 2 has a list that cannot be read"),
        ("a.csv", 'text,keywords\na,"[' + "'b'," * 300_000 + ']"', "limit of 1,000,000"),
        ("a.json", '{"text": "a", "subjects": [{"uri": "u"}]}', "a subject with no label"),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_whole_is_refused(save, imported, name, content, cause):
    with pytest.raises(WorkbenchError, match=cause):
        imported(save(name, content))


@pytest.mark.parametrize(("name", "package"), [("a.bib", "bibtexparser"), ("a.parquet", "pyarrow")])
def test_a_missing_library_is_named_with_its_extra(save, imported, monkeypatch, name, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(WorkbenchError, match=r"\[formats\]"):
        imported(save(name, "a"))


MIDAS = {
    "id": None,
    "document": ["Sea", "ice", "-LRB-", "pack", "ice", "-RRB-", "melts", "."],
    "extractive_keyphrases": ["sea ice", "ice -lrb- pack"],
    "abstractive_keyphrases": ["arctic climate"],
}


def parquet(records):
    stream = pyarrow.BufferOutputStream()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), stream, compression="zstd")
    return stream.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.jsonl", lines(MIDAS)),
        ("data/test-00000-of-00001.parquet", parquet([MIDAS])),
        ("test.parquet.gzip", parquet([MIDAS])),
        ("test.parquet.gz", gzip.compress(parquet([MIDAS]))),
        ("test.parquet", gzip.compress(parquet([MIDAS]))),
        ("test.csv", ",".join(MIDAS) + "\n1," + ",".join(f'"{v}"' for v in [*MIDAS.values()][1:])),
    ],
    ids=range(6),
)
def test_midas_has_tokens_and_two_lists(save, imported, name, content):
    [document] = imported(save(name, content))
    assert (document.text, document.split) == ("Sea ice ( pack ice ) melts .", "test")
    assert document.keyphrases == ("sea ice", "ice ( pack", "arctic climate")


def test_parquet_that_expands_past_the_limit_is_refused(save, imported, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 0)
    path = save("a.parquet", parquet([{"text": ICE * 100, "keyphrases": ["ice"]}] * 500))
    with pytest.raises(WorkbenchError, match="expands past the limit"):
        imported(path)


@pytest.mark.parametrize(
    ("written", "nested", "expected"),
    [
        ([["Sea", "ice"], ["north"], []], None, [("Sea ice",), ("north",)]),
        ([["sea ice", "pack ice"], ["north"]], None, [("sea ice", "pack ice"), ("north",)]),
        ([["bears", "ursids"], ["north"]], None, [("bears", "ursids"), ("north",)]),
        ([["arctic", "climate"]], "words", [("arctic climate",)]),
        ([["sea", "ice"]], "variants", [("sea", "ice")]),
    ],
)
def test_an_inner_list_holds_words_or_variants(imported, written, nested, expected):
    [document] = imported([{"text": ICE, "KeyPhrases": written}], nested=nested)
    assert list(document.keyphrase_variants or zip(document.keyphrases)) == expected


@pytest.mark.parametrize("written", [[["arctic", "climate"]], [["ice", "sea"]]])
def test_inner_lists_that_the_text_cannot_tell_are_asked_about(imported, written):
    with pytest.raises(WorkbenchError, match="--nested words or --nested variants"):
        imported([{"text": ICE, "keyphrases": written}])


def test_one2seq_markers_are_no_words_and_no_phrases(save, imported, tmp_path):
    source, target = "ice . <eos> it melts in <digit> days .", "ice;<digit> days;<peos>;arctic"
    save("set/valid_src.txt", f"{source}\nbogs .\n\n")
    save("set/valid_trg.txt", f"{target}\nbogs, peat;<peos>\n")
    by_line = imported(tmp_path / "set")
    [record] = imported(save("a.jsonl", lines({"src": source, "trg": target})))
    assert record.text == by_line[0].text == "ice .\n\nit melts in 0 days ."
    assert phrases([record, *by_line]) == [("ice", "0 days", "arctic")] * 2 + [("bogs, peat",)]
    assert by_line[0].split == "dev"
    save("set/valid_trg.txt", f"{target}\n")
    with pytest.raises(WorkbenchError, match=r"valid_src\.txt, line 2 has no partner"):
        imported(tmp_path / "set")


def test_ake_datasets(save, imported, tmp_path):
    title = sentence(("Sea", 0, 3), ("ice", 4, 7))
    body = sentence(("It", 8, 10), ("-LRB-", 11, 12), ("melts", 12, 17), ("-RRB-", 17, 18))
    save("set/test/C-1.xml", CORENLP.format(title + body))
    save("set/references/test.author.stem.json", lines({"C-1": [["melt"]]}))
    save("set/references/test.reader.stem.json", lines({"C-1": [["sea ic"]]}))
    save("set/references/test.reader.json", json.dumps({"C-1": [["sea", "ice"]]}, indent=4))
    [document] = imported(tmp_path / "set")
    assert (document.id, document.split, document.text) == ("C-1", "test", "Sea ice\n\nIt (melts)")
    assert (document.keyphrase_variants, document.stemmed) == ((("sea", "ice"),), False)
    [document] = imported(tmp_path / "set", keyphrase_column="author")
    assert (document.keyphrases, document.stemmed) == (("melt",), True)
    for xml, cause in ("<!DOCTYPE a []><a/>", "DOCTYPE"), ("<a>" * 200, "100 levels"):
        save("set/test/C-1.xml", xml)
        with pytest.raises(WorkbenchError, match=cause):
            imported(tmp_path / "set")


def test_annifs_json(save, imported):
    subjects = [{"uri": "u", "label": "järvet"}, {"uri": "v", "labels": {"sv": "is", "fi": "jää"}}]
    record = {"text": "Järvi jäätyy.", "metadata": {"title": "Talvi"}, "subjects": subjects}
    [document] = imported(save("set/a.json", lines(record)).parent, "fi")
    assert (document.id, document.title, document.keyphrases) == ("a", "Talvi", ("järvet", "jää"))


def test_titles_that_serve_as_ids_are_numbered_where_they_repeat(imported):
    titles = ["Editorial", "Editorial (2)", "Editorial", "Editorial"]
    documents = imported([{"title": title, "abstract": ICE, "keyword": "ice"} for title in titles])
    assert [document.id for document in documents] == [
        *titles[:2],
        "Editorial (3)",
        "Editorial (4)",
    ]


def test_an_import_counts_the_rows_without_keyphrases(save, cli):
    table = save("a.csv", f"id,text,keywords\n1,{ICE},ice\n2,{PEAT},\n3,Dunes move., \n")
    said = cli("gold", "import", table, "-l", "en", "--name", "t").err
    assert "2 of 3 documents have no keyphrases (2, 3)" in said


def test_a_corpus_may_name_its_columns_or_have_no_header(save, home):
    path = save("a.csv", f"nimi,teksti\nSpring,{ICE}\n")
    assert Workbench().build_reference(path, "en", text_columns="teksti", jobs=1)["words"] == 8
    path = save("b.csv", f"{ICE}\n{PEAT}\n")
    assert Workbench().build_reference(path, "en", force=True, jobs=1)["words"] == 12


@pytest.mark.parametrize(
    "run",
    [
        "id,keywords\na,\"[('sea ice', 0.71), ('polar bears', 0.55)]\"",
        "id,keywords\na,\"[(4.0, 'sea ice'), (1e-05, 'polar bears')]\"",
        "id,keywords\na,\"[('sea ice', np.float64(0.01)), ('polar bears', np.float64(0.2))]\"",
        "id,keywords\na,\"{'polar bears': 0.55, 'sea ice': 0.71}\"",
        "id,keywords\na,\"('sea ice', 'polar bears')\"",
        "id,keywords\na,sea ice (0.71); polar bears (0.55)",
        lines({"id": "a", "predictions": "sea ice <peos> polar bears <eos>"}),
        lines({"id": "a", "predictions": "</s><s>sea ice ; <peos> ; polar bears</s><pad>"}),
        lines({"id": "a", "predictions": ["sea ice", "<peos>", "polar bears <eos>"]}),
        lines({"a": {"sea ice": 0.9, "polar bears": 0.5}}),
        json.dumps({"a": {"polar bears": 0.5, "sea ice": 0.9}}, indent=2),
        lines({"a": [["sea ice"], ["polar bears"]]}),
    ],
)
def test_scores_and_markers_in_a_run_are_no_phrases(save, run):
    assert read_run(save("run.txt", run)) == {"a": ("sea ice", "polar bears")}


def test_scores_that_only_rise_may_be_best_when_low(save):
    run = {"a": {f"phrase {number}": number / 100 for number in range(11)}}
    with pytest.raises(WorkbenchError, match="lowest scores first"):
        read_run(save("run.json", lines(run)))


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"We use \texttt{FastIce}, \textsf{R} and \mbox{BERT}.", "We use FastIce, R and BERT."),
        (r"\underline{a} \textup{b} \mathtt{c} \own{d} {\bf e} \fbox{f}", "a b c d e f"),
        (r"p {\textless} 0.05 {\textbar} n {\textgreater} 3", "p < 0.05 | n > 3"),
        (r"See \href{https://x.org/a_b}{our site}\cite[p. 3]{doe}.", "See our site."),
        (r"\textcolor{red}{Ice} in \LaTeX{}", "Ice in LaTeX"),
    ],
)
def test_latex_keeps_the_words_that_a_reader_sees(save, imported, latex, text):
    path = save("a.bib", f"@misc{{a, abstract = {{{latex}}}, keywords = {{ice}}}}")
    assert imported(path)[0].text == text


def test_bibtex_joins_strings_skips_comments_and_takes_each_entrys_separator(save, imported):
    library = """@string{ice = {sea ice}}
    @misc{a, abstract = "Loss of " # ice # { in } # 2020, keywords = ice # ", {Bears, Polar}"}
    % @misc{old, abstract = {Gone}, keywords = {gone}}
    @misc{b,
      % keywords = {old},
      keywords = {Paris, Texas; peat}, month = 3 May,
      abstract = {Peat}
      % note = {x},
    }"""
    documents = imported(save("a.bib", library))
    assert [document.text for document in documents] == ["Loss of sea ice in 2020", "Peat"]
    assert phrases(documents) == [("sea ice", "Bears, Polar"), ("Paris, Texas", "peat")]


def test_a_missing_comma_does_not_put_the_gold_into_the_text(save, imported):
    with pytest.raises(WorkbenchError, match=r"field 'abstract' runs on with 'keywords.*comma"):
        imported(save("a.bib", "@misc{a,\n abstract = {Dunes}\n keywords = {grass}\n}"))


def test_strings_that_double_each_other_are_refused(save, imported):
    doubled = "".join(f"@string{{s{n + 1} = s{n} # s{n}}}\n" for n in range(60))
    with pytest.raises(WorkbenchError, match="names written out, is longer than the limit"):
        imported(save("a.bib", "@string{s0 = {ice}}\n" + doubled))


def test_a_numbered_list_loses_its_numbers_but_a_name_keeps_its_own(save):
    run = 'id,keywords\na,"1. sea ice\n2. polar bears"\nb,"1. FC Köln\nBonn"\nc,1. FC Köln\n'
    assert read_run(save("a.csv", run)) == {
        "a": ("sea ice", "polar bears"),
        "b": ("1. FC Köln", "Bonn"),
        "c": ("1. FC Köln",),
    }
    assert read_run(save("a.json", '{"a": ["1) ice", "2) peat"]}')) == {"a": ("ice", "peat")}


def test_extract_reads_one2seq_sources_as_the_import_does(save, imported):
    source = save("set/test_src.txt", "ice . <eos> it melts in <digit> d\npeat <eos> bogs\n")
    save("set/test_trg.txt", "ice\npeat\n")
    texts = [(document.id, document.text) for document in Workbench().read_texts(source, "en")]
    assert [text for _, text in texts] == ["ice .\n\nit melts in 0 d", "peat\n\nbogs"]
    assert texts == [(document.id, document.text) for document in imported(source.parent)]


def test_midas_long_documents_are_read_by_section(save, imported):
    record = {"id": "1", "sec_text": [["Sea", "ice"], ["It", "melts"]]}
    record |= {"extractive_keyphrases": ["sea ice"], "abstractive_keyphrases": []}
    assert imported(save("a.jsonl", lines(record)))[0].text == "Sea ice\n\nIt melts"


def test_of_a_web_page_only_the_prose_is_a_corpus(save, home):
    page = save("a.txt", "<!DOCTYPE html><html><nav>Home</nav><p class=lead>Old oaks fall")
    assert Workbench().build_reference(page, "en", jobs=1)["words"] == 3


def test_a_blank_line_does_not_shift_the_ids_of_one2seq_sources(save, imported):
    source = save("set/test_src.txt", "ice <eos> melts\n\npeat <eos> bogs\n")
    save("set/test_trg.txt", "ice\n\npeat\n")
    ids = ["test_src.txt:1", "test_src.txt:3"]
    assert [document.id for document in imported(source.parent)] == ids
    assert [document.id for document in Workbench().read_texts(source, "en")] == ids
