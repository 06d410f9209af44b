import json
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.goldset.benchmark import Benchmark
from workbench.goldset.store import open_gold
from workbench.io.source import Source
from workbench.language import load_language
from workbench.workspace import Workspace


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def imported(cli, tmp_path, home):
    """Write the files into a folder and import it. Gives the set, or the error if `status` is 2."""

    def run(files, *options, status=0):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content.encode())
        arguments = ("gold", "import", tmp_path / "in", "-l", "en", "--name", "set", *options)
        outcome = cli(*arguments, status=status)
        return outcome.err if status else open_gold(Workspace(home).gold_slot("en", "set"))

    return run


def summary(gold):
    return [
        (document.id, document.split, document.text, document.keyphrases)
        for document in gold.documents
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines({"id": 7, "text": "Ice\n\nIt melts.", "keywords": ["sea ice", "fjord"]})),
        ("a.json", '[{"ID": 7.0, "Text": "Ice\\n\\nIt melts.", "Keywords": "sea ice|fjord"}]'),
        ("a.csv", "Doc ID,Title,Abstract,Key words\n7,Ice,It melts., sea ice ; fjord;\n"),
        ("a.csv", "id,title,body,keyphrases\n7,Ice,It melts.,\"['sea ice', 'fjord']\"\n"),
        ("a.csv", "id,title,body,keyphrases\n7,Ice,It melts.,['sea ice' 'fjord']\n"),
        ("a.csv", 'id;title;abstract;keywords\n7;Ice;It melts.;"sea ice\nfjord"\n'),
        ("a.tsv", "id\ttitle\tabstract\tkeywords\n7\tIce\tIt melts.\tsea ice, fjord\n"),
    ],
)
def test_records_and_tables_give_the_same_set(imported, name, content):
    assert summary(imported({name: content})) == [
        ("7", "", "Ice\n\nIt melts.", ("sea ice", "fjord"))
    ]


def test_columns_and_separator_can_be_named(imported):
    table = {"a.csv": "Nr,Name,Summary,Subjects\n7,Ice,It melts.,sea ice / fjord\n"}
    assert "Row 1 has: 'Nr', 'Name', 'Summary', 'Subjects'" in imported(table, status=2)
    columns = ("--id-column", "nr", "--text-columns", "summary,Name", "--keyphrase-column")
    gold = imported(table, *columns, "subjects", "--separator", "/")
    assert summary(gold) == [("7", "", "It melts.\n\nIce", ("sea ice", "fjord"))]


def test_a_comma_stays_in_a_phrase_among_semicolons(imported):
    gold = imported({"a.tsv": "text\tkeywords\na\tParis, Texas\nb\toak; elm\n"})
    assert [document.keyphrases for document in gold.documents] == [
        ("Paris, Texas",),
        ("oak", "elm"),
    ]


def test_splits_come_from_records_files_or_folders(imported):
    def record(name, **more):
        return lines({"id": name, "text": "oak", "keyphrases": ["oak"]} | more)

    files = {
        "kp_training.jsonl": record("a"),
        "latest.jsonl": record("b"),
        "test.jsonl": record("c") + record("d", split="Train"),
        "validation/part1.jsonl": record("e"),
    }
    assert [document.split for document in imported(files).documents] == [
        "train",
        "",
        "test",
        "train",
        "dev",
    ]


def test_hulth(imported):
    files = {
        "Test/2.abstr": "Sea ice in\n\tfjords\r\nIt melts in\n\tspring\r\n",
        "Test/2.uncontr": "sea\n\tice; fjords\r\n",
        "Test/2.contr": "glaciology\r\n",
    }
    gold = imported(files)
    assert summary(gold) == [
        ("2", "test", "Sea ice in fjords\n\nIt melts in spring", ("sea ice", "fjords"))
    ]
    assert gold.documents[0].abstract == "It melts in spring"
    controlled = imported(files, "--keyphrase-column", "contr", "--force")
    assert controlled.documents[0].keyphrases == ("glaciology",)


def test_semeval_has_stems_and_variants(imported):
    files = {
        "test/C-1.txt.final": "Databases in C++\n",
        "gold/test.author.stem.final": "C-1 : databas\n",
        "gold/test.combined.stem.final": "C-1 : databas,c++,qualiti of ice+ice qualiti\nC-2 : a\n",
    }
    (document,) = imported(files).documents
    assert (document.id, document.split, document.stemmed) == ("C-1", "test", True)
    assert document.keyphrase_variants == (
        ("databas",),
        ("c++",),
        ("qualiti of ice", "ice qualiti"),
    )


@pytest.mark.parametrize(
    "files",
    [
        {"docsutf8/a.txt-1.txt": "Ice\r\n", "keys/a.txt-1.key": "sea ice\nfjord", "lan.txt": "en"},
        {"a.txt-1.txt": "Ice", "a.txt-1.key": "sea ice\t3\r\n\r\nfjord\t1\r\n"},
        {"a.txt-1.txt": "Ice", "a.txt-1.tsv": "<urn:p1>\tsea ice\n<urn:p2>\tfjord\n"},
    ],
    ids=["liaad", "maui", "annif"],
)
def test_texts_with_gold_beside_them(imported, files):
    assert summary(imported(files)) == [("a.txt-1", "", "Ice", ("sea ice", "fjord"))]


OAK = {"id": 1, "text": "oak", "keyphrases": ["oak"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.jsonl": lines(OAK, OAK)}, "line 2 has the id '1', as"),
        ({"a.jsonl": lines(OAK | {"keyphrases": [{"a": 1}]})}, "keyphrases must be strings"),
        ({"a.jsonl": lines(OAK | {"keyphrases": []})}, "has keyphrases. Check their column"),
        ({"a.jsonl": lines(OAK | {"keyphrase_variants": [["a"], ["b"]]})}, "but 2 entries in"),
        ({"a.jsonl": lines(OAK | {"split": "fold 1"})}, "line 1 has the split 'fold 1'"),
        ({"a.jsonl": lines(OAK | {"lang": "fi"})}, "there are 1 in fi. Check -l"),
        ({"a.tsv": "text\tkeywords\na\tb, c\nd\te, f\ng\th; i\n"}, "Say which with --separator"),
        ({"a.txt": "oak"}, "no document with keyphrases"),
        ({"a.txt": "oak", "a.tsv": "<urn:p1>\n"}, "line 1 has a subject's URI but no label"),
        ({"C-1.txt.final": "oak"}, "No answer file has a line for"),
    ],
)
def test_a_bad_set_is_refused_and_nothing_is_stored(imported, home, files, message):
    assert message in imported(files, status=2)
    assert not home.exists()


def test_an_import_counts_the_printed_lists_and_stores_the_texts_whole(imported, caplog):
    record = {"id": "a", "text": "It melts.\nKeywords: sea ice", "keyphrases": ["sea ice"]}
    assert imported({"a.jsonl": lines(record)}).documents[0].text == record["text"]
    assert "keyword list is cut from 1 of 1 documents (a)" in caplog.text


def test_a_document_without_text_gets_a_warning(imported):
    gold = imported({"a.jsonl": lines(OAK, {"id": 2, "title": "Elm", "keyphrases": ["elm"]})})
    assert gold.notices == ("1 of 2 documents have no text, or only a title (2).",)


def test_stems_that_are_not_marked_get_a_warning(imported):
    # Porter makes "databas" of "databases", but "databa" of "databas".
    files = {"a.jsonl": lines({"text": "Databases grow.", "keyphrases": ["databas"]})}
    assert "import the set with --stemmed" in imported(files).notices[0]
    gold = imported(files, "--stemmed", "--force")
    assert gold.documents[0].stemmed and not gold.notices


def test_an_export_comes_back_as_the_same_set(imported, cli):
    first = imported({"test.jsonl": lines(OAK | {"keyphrases": [["oak", "oak tree"], "elm"]})})
    exported = cli("gold", "export", "set", "-l", "en").out
    assert imported({"test.jsonl": exported}, "--force") == first


def test_any_phrases_survive_a_list_or_a_cell(tmp_path):
    phrase = st.lists(st.text("abä,'\"[+", min_size=1), min_size=1, max_size=3).map(" ".join)

    @settings(max_examples=60)
    @given(st.lists(phrase, min_size=2), st.sampled_from([list, json.dumps, repr, "; ".join]))
    def check(phrases, write):
        (tmp_path / "a.jsonl").write_text(lines({"text": "a", "keywords": write(phrases)}))
        (document,) = Benchmark(Source([tmp_path / "a.jsonl"]), english).documents()
        assert list(document.keyphrases) == phrases

    english = load_language("en")
    check()


def forms(document):
    return set(document.keyphrase_variants or zip(document.keyphrases))


@pytest.mark.parametrize(
    ("layout", "lang", "name"),
    [
        ("hulth", "en", "inspec"),
        ("semeval2010", "en", "semeval2010"),
        ("liaad", "pt", "110-pt-bn-kp"),
        ("annif", "fi", "kirjastonhoitaja-fi"),
    ],
)
def test_published_files_agree_with_an_independent_conversion(real_data, layout, lang, name):
    folder, language = real_data / "benchmarks", load_language(lang)
    converted = {
        document.id: document
        for document in Benchmark(Source([folder / name]), language).documents()
    }
    native = list(Benchmark(Source([folder / "native-samples" / layout]), language).documents())
    assert len(native) == 5
    for document in native:
        other = converted[document.id]
        assert (forms(document), document.stemmed) == (forms(other), other.stemmed)
        assert normalize("NFC", document.text).split() == other.text.split()
