"""A vocabulary's file as users save it, and its terms in texts. Nothing is trained here."""

import json
import random

import pytest
from openpyxl import Workbook

from workbench import Workbench, WorkbenchError
from workbench.language import load_language
from workbench.methods.tags.vocabulary import Term, read_vocabulary

FINNISH = load_language("fi")
PLAIN = [Term("jäätiköt", "jäätiköt"), Term("Paris, Texas", "Paris, Texas"), Term("name", "name")]
WITH_IDS = [Term("jäätiköt", "http://x/p1"), Term("term", "http://x/p2")]
FULL = [Term("jäätiköt", "7", ("ikijää", "jää, ikuinen")), Term("vuonot", "8")]
FILES = [
    ("list.txt", "jäätiköt\nParis, Texas\nname\n", PLAIN),
    ("list.txt", "# my terms\n\n jäätiköt \r\nParis,  Texas\r\nname\r\njäätiköt", PLAIN),
    ("list.csv", 'jäätiköt\n"Paris, Texas"\nname\n', PLAIN),
    ("list.csv", "Term\njäätiköt\nParis, Texas\nname\n", PLAIN),
    ("list.tsv", 'jäätiköt\t\n"Paris, Texas"\t\nname\t\n', PLAIN),
    ("line.txt", "jäätiköt, name", [PLAIN[0], PLAIN[2]]),
    ("annif.tsv", "<http://x/p1>\tjäätiköt\t55.4\n<http://x/p2>\tterm\n", WITH_IDS),
    (
        "annif.csv",
        "uri,label_en,label_fi\nhttp://x/p1,a,jäätiköt\nhttp://x/p2,b,term\nc,c,\n",
        WITH_IDS,
    ),
    ("a.csv", 'ID,Term,Synonyms\n7,jäätiköt,"ikijää; jää, ikuinen"\n8,vuonot,\n', FULL),
    ("a.csv", "Our list\nprefLabel;altLabel;id\njäätiköt;ikijää|jää, ikuinen;7\nvuonot;;8\n", FULL),
    ("annif.tsv", "<http://x/p1>;jäätiköt\n<http://x/p2>;term\n", WITH_IDS),
    ("a.txt", "URI,label\nhttp://x/p1,jäätiköt\nhttp://x/p2,term\n", WITH_IDS),
    ("a.txt", "7\tjäätiköt\n8\tvuonot\n7\tikijää\n7\tjää, ikuinen\n", FULL),
    (
        "a.jsonl",
        '{"id": 7, "term": "jäätiköt", "synonyms": ["ikijää", "jää, ikuinen"]}\n'
        '{"id": 8, "term": "vuonot"}\n',
        FULL,
    ),
    ("a.csv", 'Heading,Use for\nx,"a, 1,2-b"\n', [Term("x", "x", ("a", "1,2-b"))]),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("name", "content", "expected"), FILES)
def test_files_as_they_are_saved(tmp_path, name, content, expected, encoding):
    (path := tmp_path / name).write_bytes(content.encode(encoding))
    assert read_vocabulary(path, FINNISH) == expected


def test_a_workbook_needs_no_header(tmp_path):
    book = Workbook()
    for term in PLAIN:
        book.active.append([term.name])
    book.save(path := tmp_path / "terms.xlsx")
    assert read_vocabulary(path, FINNISH) == PLAIN


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\n", "holds no terms"),
        ("a.csv", "term,id\n", "holds no terms"),
        ("a.csv", "Begriff;Nummer\nEis;7\n", "no header"),
        ("a.csv", "uri,label_sv\nhttp://x/p1,is\n", "needs the column label_fi"),
        ("a.ttl", "@prefix skos: <http://x/> .\n", "RDF"),
        ("a.txt", "ice\n" + "word " * 300, "line 2 is longer than the limit"),
        ("a.csv", "term,synonyms\nice,rime,sleet\n", "line 2 does not have the header's 2 cells"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(WorkbenchError, match=cause):
        Workbench().extract("Jää sulaa.", "fi", f"ranker+tags:vocabulary={path}")


@pytest.fixture
def terms_in(tmp_path):
    """For each term that a closed vocabulary gives, its words in the text."""

    def run(text, terms, lang="en"):
        (path := tmp_path / "terms.txt").write_text("\n".join(["term\tsynonyms", *terms]))
        method = f"ranker+tags:vocabulary={path}:closed=true"
        found = Workbench().extract(text, lang, method, top=100)
        return {phrase.text: [text[a:b] for a, b in phrase.spans] for phrase in found}

    return run


@pytest.mark.parametrize(
    ("lang", "term", "written"),
    [
        ("en", "Neural Networks", "neural network"),
        ("en", "unit-testing", "unit testing"),
        ("en", "machine learning", "machine-learning"),
        ("en", "e-mail", "email"),
        ("en", "mice", "mouse"),
        ("en", "Mercury (planet)", "Mercury"),
        ("en", "Alzheimer's disease", "Alzheimer’s disease"),
        ("en", "The Hague", "the Hague"),
        ("en", "1984", "1984"),
        ("en", "World War, 1939-1945", "World War, 1939–1945"),
        ("en", "C++", "C++"),
        ("en", "VPN", "vpn"),
        ("en", "WHO", "WHO"),
        ("en", "law of the sea in time of war", "laws of the sea in time of war"),
        ("de", "Häuser", "Haus"),
        ("fi", "talvisota", "talvisodan"),
        ("fi", "sävellykset", "sävellys"),
        ("fr", "journaux", "journal"),
        ("nl", "tests", "test"),
        ("pt", "eleições", "eleição"),
    ],
)
def test_a_term_is_found_in_any_inflection(terms_in, lang, term, written):
    text = f"Robots ({written}), pianos; {written}, bananas."
    assert terms_in(text, [term, "zebras"], lang) == {term: [written, written]}


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("university", "The universe expands."),
        ("C++", "We write C and C# here."),
        ("IT", "The printer jams when it is cold."),
        ("ICE", "The ice melts."),
        ("linear", "A non-linear system."),
        ("data mining", "We have data. Mining goes on, with data, mining and more."),
        ("ice ice", "Melting ice"),
    ],
)
def test_other_words_are_no_term(terms_in, term, text):
    assert terms_in(text, [term, "zebra crossings"]) == {}


def test_a_thesaurus_in_capitals_has_no_acronyms(terms_in):
    assert terms_in("The ice melts.", ["ICE", "ZEBRA CROSSINGS"]) == {"ICE": ["ice"]}


def test_synonyms_give_their_term_once(terms_in):
    text = "Cars are fast. A motor car is an automobile."
    found = terms_in(text, ["automobiles\tcar; motor cars"])
    assert found == {"automobiles": ["Cars", "motor car", "automobile"]}


def test_of_two_terms_with_one_word_the_one_that_is_spelled_so_wins(terms_in):
    assert list(terms_in("Close the window.", ["Windows", "window"])) == ["window"]
    assert set(terms_in("Mercury rises.", ["Mercury (planet)", "Mercury (god)"])) == {
        "Mercury (planet)",
        "Mercury (god)",
    }


def test_closed_gives_just_the_terms_that_a_plain_search_finds(terms_in):
    draw = random.Random(0)
    words = ["ice", "rock", "sand", "lava", "fjord", "moss", "fern", "salt"]
    for size in (3, 5, 7, 60) * 5:
        terms = {" ".join(draw.sample(words, draw.randint(1, 3))) for _ in range(40)}
        text = " ".join(draw.choice(words) + draw.choice(["", "", "", ","]) for _ in range(size))
        spaced = f" {text.replace(',', ' ,')} "
        assert set(terms_in(text, terms)) == {term for term in terms if f" {term} " in spaced}


def test_a_collection_lists_what_the_vocabulary_lacks(tmp_path, cli):
    (terms := tmp_path / "terms.txt").write_text("Glaciers\n")
    texts = ["The glacier feeds a fjord.", "Fjords are deep.", "Lava.", "Moss.", "Ferns.", "Salt."]
    method = f"ranker+tags:vocabulary={terms}"
    whole = Workbench().extract_collection(texts, "en", method, top=2)
    assert (whole.unlisted[0].text.lower()[:5], whole.unlisted[0].documents) == ("fjord", 2)
    assert whole.documents[0][0].tag == "Glaciers"
    assert "Glaciers" not in [phrase.text for phrase in whole.unlisted]


def test_an_edited_vocabulary_changes_the_figures(tmp_path):
    bench, terms = Workbench(), tmp_path / "terms.txt"
    bench.import_gold([{"text": "The glacier feeds a fjord.", "keyphrases": ["fjords"]}], "en", "a")
    method = f"ranker+tags:model=shipped:closed=true:vocabulary={terms}"
    seen = []
    for term in "glaciers", "fjords":
        terms.write_text(term)
        (result,) = bench.evaluate("a", methods=method, k=1, match="exact", jobs=1).results
        seen.append((result.metrics["F1@1"], json.dumps(result.signature)))
    assert [score for score, _ in seen] == [0, 1]
    assert seen[0][1] != seen[1][1]


def test_with_neither_model_nor_vocabulary_it_says_how_to_train():
    with pytest.raises(WorkbenchError, match=r"workbench train -l en -m ranker\+tags"):
        Workbench().extract("Ice melts.", "en", "ranker+tags")
