"""No method sees a list of keywords that its document prints, and prose stays."""

import json
import unicodedata

import pytest

from tests.scoring import store, write_run
from workbench import Workbench
from workbench.goldset.keyword_lists import without_lists
from workbench.goldset.model import GoldDocument
from workbench.goldset.store import publish_gold, write_documents
from workbench.language import load_language
from workbench.text.matching import Matcher
from workbench.workspace import Workspace

GOLD = ("sea ice", "fjord", "polar bears")
ABSTRACT = "Ice in the north"
BODY = "However, the sea ice melts in spring, and the fjord opens."


def cut(text, gold=GOLD, matcher=None, **more):
    document = GoldDocument("a", "en", "", text, tuple(gold), **more)
    return without_lists(document, matcher or Matcher("porter")).text


@pytest.mark.parametrize(
    "printed",
    [
        "Keywords: sea ice, fjord, polar bears",
        "KEY WORDS: Sea ice; Fjords; Polar bear.",
        "MeSH terms: sea ice, fjord",
        "Descriptores: sea ice; fjord",
        "keywords : sea ice , fjord , polar bears .",
        "Index Terms—Sea ice, fjord, polar bears.",
        "Index Terms-Sea ice, fjord, polar bears.",
        "Key words and phrases. sea ice, fjord, polar bears.",
        "Keywords Sea ice · Fjord · Polar bears",
        "Keywords sea ice fjord polar bears",
        "**Keywords:** sea ice, fjord, polar bears",
        "<b>Keywords</b>: sea ice | fjord | polar bears",
        "(Author keywords: sea ice, fjord, polar bears)",
        "Keywords (3 to 5): sea ice – fjord – polar bears",
        "Keywords: Sea ice. Fjord. Polar bears.",
        "Keywords: sea\nice, fjord,\npolar bears",
        "Keywords: Fjord, Sea\nIce, Polar Bears",
        "Keywords: sea ice, fjord, St. Lawrence, polar bears",
        "Keywords: E. coli, sea ice, fjord",
        "Keywords: climate, remote sensing",
        "Keywords: fjord",
        "Keywords\nsea ice, fjord, polar bears",
        "## Keywords\n\nSea ice; Fjord; Polar bears",
        "Keywords:\nSea ice\nClimate\nFjord\nPolar bears",
        "Keywords:\r\nSea ice\r\nFjord\r\nPolar bears",
        "Keywords:\n\nSea ice\n\nFjord\n\nPolar bears",
        "Keywords:\n- sea ice\n- fjord\n- polar bears\n- climate",
        "Keywords:\n1. sea ice\n2. fjord\n3. polar bears",
        "Keywords: sea ice, fjord\nMots-clés : banquise, ours polaires",
    ],
)
@pytest.mark.parametrize("before", [" ", "\n", "\n\n"])
def test_each_layout_is_cut_at_the_end_and_before_the_body(printed, before):
    assert cut(f"{ABSTRACT}.{before}{printed}") == f"{ABSTRACT}."
    for after in ("\n", "\n\n"):
        assert cut(f"{ABSTRACT}.{before}{printed}{after}{BODY}") == f"{ABSTRACT}.\n\n{BODY}"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (f"It melts. Keywords: sea ice, fjord. {BODY}", f"It melts.\n\n{BODY}"),
        ("It melts Keywords: sea ice; fjord", "It melts"),
        (f"Keywords: sea ice, fjord\n{BODY}", BODY),
        ("Ice\nIt melts. Keywords: ice, sea ice, fjord, polar bears", "Ice\nIt melts."),
        ("it melts keywords: sea ice, fjord", "it melts"),
        (
            "It melts.\nKeywords: sea ice, fjord\nPolar Ice\nIt is.",
            "It melts.\n\nPolar Ice\nIt is.",
        ),
        ("A.\nKeywords: fjord\nIce melts fast.\nThe end.", "A.\n\nIce melts fast.\nThe end."),
        ("A.\nKeywords: a law of the sea and of its bed, sea ice, fjord", "A."),
        ("It melts.\nSea ice; fjord; polar bears", "It melts."),
        (
            "It melts. Keywords: sea ice; fjord 1 Introduction The north is warmer than it was.",
            "It melts.\n\n1 Introduction The north is warmer than it was.",
        ),
        (
            "A.\nKeywords: sea ice, fjord\n1. Introduction\nIce melts.",
            "A.\n\n1. Introduction\nIce melts.",
        ),
    ],
)
def test_only_the_list_goes(text, left):
    assert cut(text) == left


@pytest.mark.parametrize(
    ("lang", "heading", "gold"),
    [
        ("da", "Nøgleord:", "havis, isbjørne"),
        ("da", "Emneord:", "havis, isbjørne"),
        ("de", "Schlüsselwörter:", "Meereis, Eisbären"),
        ("de", "Schlagworte:", "Meereis, Eisbären"),
        ("de", "Schluesselwoerter", "Meereis, Eisbären"),
        ("el", "Λέξεις-κλειδιά:", "θαλάσσιος πάγος, αρκούδες"),
        ("el", "ΛΕΞΕΙΣ ΚΛΕΙΔΙΑ:", "θαλάσσιος πάγος, αρκούδες"),
        ("es", "Palabras clave:", "hielo marino, osos polares"),
        ("fi", "Avainsanat:", "merijää, jääkarhut"),
        ("fi", "Asiasanat (YSO):", "merijää, jääkarhut"),
        ("fr", "Mots-clés\u00a0:", "banquise, ours polaires"),
        ("fr", "MOTS CLEFS / KEYWORDS :", "banquise, ours polaires"),
        ("it", "Parole chiave:", "banchisa, orsi polari"),
        ("nl", "Trefwoorden:", "zee-ijs, ijsberen"),
        ("pt", "Palavras-chave:", "gelo marinho, ursos polares"),
        ("sv", "Nyckelord:", "havsis, isbjörnar"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_each_languages_heading_is_known(lang, heading, gold, form):
    text = unicodedata.normalize(form, f"Arktis. {heading} {gold}\nArktis 2020")
    assert cut(text, gold.split(", "), load_language(lang).matcher()) == "Arktis.\n\nArktis 2020"


def test_a_script_without_spaces_and_stemmed_gold():
    unspaced = Matcher(None, spaced=False)
    assert cut("海冰融化。关键词：海冰；北极熊", ["海冰", "北极熊"], unspaced) == "海冰融化。"
    text = "It grows Keywords: databases, queries"
    assert cut(text, ["databas", "queri"], stemmed=True) == "It grows"


@pytest.mark.parametrize(
    "text",
    [
        "We chose good\nkeywords. Sea ice was one.",
        "Keyword-based search finds sea ice in a fjord.",
        "Keywords such as sea ice, fjord and polar bears help readers.",
        "Keywords are short, useful, and cheap.",
        "We searched for these keywords: sea ice, fjord and polar bears.",
        "Keywords: what they are, and why they matter",
        "Keywords: the sea ice is hard to describe in so few words as these.",
        "Keywords\nEnter the words that you want to use to index your document, such as fjord.",
        "Keyword Fjord Sea Ice",
        "Sea ice, fjord, polar bears\n\nA title may name them all.",
        "Our trip\nWe saw whales, sea ice, fjord, polar bears.",
        "It has three parts.\nWe saw sea ice, fjord, polar bears, and then we went home.",
        "Das ist wichtig (Stichwort: Klimawandel und seine Folgen). Mots clés et descripteurs.",
    ],
)
def test_prose_stays(text):
    assert cut(text) == text


@pytest.mark.parametrize("heading", ["Keyword", "Schlüsselwort"])
def test_the_heading_of_a_tables_column_stays(heading):
    text = f"{BODY}\n\n{heading}\n\nFjord\n\nType\n\nValue\n\n11\n\n{BODY}"
    assert cut(text) == text


@pytest.mark.parametrize(
    "line",
    ["Tags: {}", "\\keywords{{{}}}", "| Keywords | {} |", "**Filed under:** {}", "Ämnen: {}"],
)
@pytest.mark.parametrize("gold", [GOLD, GOLD[:2]])
def test_a_line_of_the_gold_is_cut_under_any_label(line, gold):
    assert cut(f"{BODY}\n{line.format(', '.join(gold))}", gold) == BODY


def test_judged_texts_stay_as_the_judge_saw_them():
    text = "It melts. Keywords: sea ice, fjord"
    assert cut(text, rejected=()) == text


def printing(number, split):
    prose = f"Paper{number} is on thing{number}."
    text = f"{prose}\nKeywords: alpha{number}; beta{number}"
    gold = (f"alpha{number}", f"beta{number}")
    return GoldDocument(f"d{number}", "en", "", text, gold, abstract=text, split=split)


@pytest.fixture
def published(home):
    """As release 0.2.0 stored it, with its notice."""
    documents = [printing(n, ("train", "dev", "test")[n % 3]) for n in range(9)]
    told = "9 of 9 documents print their own keyword list (d0, d1, d2, …), which makes extraction "
    with Workspace(home).gold_slot("en", "set").build(force=False) as draft:
        figures = write_documents(draft, documents, Matcher("porter"))
        publish_gold(draft, figures, {}, [f"{told}look easier than it is."])
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("field", ["text", "abstract"])
def test_no_job_shows_a_list_to_a_method(published, field):
    seen = []

    class Spy:
        def __init__(self, depth: int = 1):
            pass

        def fit(self, texts, keyphrases):
            seen.extend(texts)

        def __call__(self, text):
            seen.append(text)
            return text.split()

        save = load = lambda self, folder: None

    bench = Workbench()
    report = bench.evaluate(methods=Spy, tune={"Spy": {"depth": [1, 2]}}, field=field, jobs=1)
    bench.inspect("d2", methods=Spy, field=field)
    bench.train(methods=Spy, field=field)
    seen += [document.text for document in bench.gold().documents]
    seen += [record[field] for record in bench.export_gold("set", "en")]

    assert set(seen) == {f"Paper{n} is on thing{n}." for n in range(9)}
    assert (report.results[0].metrics["R@10"], bench.gold_sets()[0]["gold_present"]) == (0, 0)
    (told,) = [text for text in report.notices if "keyword list" in text]
    assert "is cut from 9 of 9 documents" in told
    assert all(path.read_bytes() == content for path, content in published.items())


def test_an_option_keeps_the_set_as_published(published, cli, tmp_path):
    given = "-m", "firstphrases", "--format", "json", "-j", 1
    kept = cli("evaluate", *given, "--keep-keyword-lists", "--save", tmp_path / "saved").out
    again = cli("evaluate", "--experiment", tmp_path / "saved", "--format", "json").out
    without = cli("evaluate", *given).out

    kept, again, without = map(json.loads, (kept, again, without))
    assert [found["results"][0]["metrics"]["R@10"] for found in (kept, again, without)] == [1, 1, 0]
    assert "keep-keyword-lists:yes" in kept["signature"] == again["signature"]
    assert "9 of 9 documents print their own keyword list" in "".join(kept["notices"])
    assert "Keywords" in cli("gold", "export", "set", "-l", "en", "--keep-keyword-lists").out
    assert "Keywords" in Workbench().gold(keep_keyword_lists=True).documents[0].text


def test_a_run_file_may_have_seen_the_lists(home, tmp_path):
    store(home, [printing(1, "")])
    report = Workbench().score(write_run(tmp_path / "mine.jsonl", {"d1": ["alpha1"]}))
    assert "mine may have seen the keyword lists" in "".join(report.notices)
