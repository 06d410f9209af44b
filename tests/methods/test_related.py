"""`related`, on a real index of a few short articles."""

import json
import shutil
from math import log
from pathlib import Path

import pytest

from tests import generated
from tests.plain_qpp import PlainCollection, runs
from tests.scoring import store
from workbench import Workbench, WorkbenchError
from workbench.build.resources import store_index
from workbench.goldset.model import GoldDocument
from workbench.index import build
from workbench.methods.document import Document, Need
from workbench.methods.qpp.features import QPP
from workbench.methods.registry import parse_method
from workbench.runtime.workers import Workers
from workbench.wiki.page import Article
from workbench.workspace import Workspace

# Stop words make an article long enough to be indexed, and weigh nothing.
PADDING = ". " + "the " * 60
ICE = [
    "Glacier, glacier. Sea ice, Sea ice, sea ice. Moraine, fjord",
    "Glacier. Sea ice, moraine, moraines, moraine",
    "Desert, desert. Dune, dune, ice",
    "Forest",
]


def index(home, texts, titles=None):
    workspace = Workspace(home)
    articles = [
        Article(titles[n] if titles else f"Page {n}", text + PADDING, page_id=n)
        for n, text in enumerate(texts)
    ]
    language = workspace.language("en")
    return store_index(workspace, language, articles, "test", force=True, workers=Workers(1))


def describe(home, text, method="related", **known):
    workspace = Workspace(home)
    resources = workspace.resources(workspace.language("en"), Need.INDEX)
    table = parse_method(method).describe(Document(text, resources, **known))
    return {phrase: table.features(n) for n, phrase in enumerate(table.phrases.texts)}


def added(home, text, method="related", **known):
    found = describe(home, text, method, **known)
    supports = {phrase: keyphrase["support"] for phrase, keyphrase in found.items()}
    return {phrase: support for phrase, support in supports.items() if support is not None}


def test_support_by_hand(home):
    index(home, ICE)

    # Two of the four articles have "glacier". Both have "sea" and "moraine", and three have "ice".
    # The text has "glacier" itself, "fjord" occurs once, and the desert is not near.
    sea, ice = log(4 / 2), log(4 / 3)
    expected = {"Sea ice": 2 * (sea + ice), "Sea": 2 * sea, "moraine": 2 * sea, "ice": 2 * ice}
    assert added(home, "A glacier.") == pytest.approx(expected, abs=1e-5)


def test_the_options_bound_the_articles_and_the_phrases(home):
    index(home, ICE)

    assert list(added(home, "A glacier.", "related:phrases=1")) == ["Sea ice"]
    # The first article has the word twice, and "moraine" only once.
    assert set(added(home, "A glacier.", "related:articles=1")) == {"Sea ice", "Sea", "ice"}
    assert added(home, "A glacier.", "related:articles=999999999") == added(home, "A glacier.")


@pytest.mark.parametrize("option", ["articles", "phrases"])
def test_a_setting_without_sense_is_refused(option):
    with pytest.raises(WorkbenchError, match="a whole number from 1"):
        parse_method(f"related:{option}=0")


def test_another_form_of_a_phrase_in_the_text_is_not_added(home):
    index(home, ICE)
    assert set(added(home, "Glaciers, MORAINES and seas.")) == {"Sea ice", "ice"}


def test_all_candidates_have_the_features_of_the_plain_code(home, monkeypatch):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 9_000)
    texts, text = generated.texts(40), generated.text(1000, 30)
    tokenizer = index(home, texts).tokenizer
    plain = PlainCollection(tokenizer, [text + PADDING for text in texts])

    found = describe(home, text)

    assert len(found) == len(describe(home, text, "qpp")) + 50
    for phrase, values in found.items():
        (stems,) = runs(tokenizer, phrase)
        expected = plain.features(stems, runs(tokenizer, text), ())
        for name in expected.keys() & QPP:
            assert values[name] == pytest.approx(expected[name], abs=1e-4)


def test_titles_change_nothing(home):
    index(home, ICE)
    before = describe(home, "A glacier.")
    index(home, ICE, ["Sea ice", "Iceberg", "Iceberg", "Glacier"])
    assert describe(home, "A glacier.") == before


LEAD = generated.text(500, 60)
SECRET = ". Zebrafish, zebrafish"


@pytest.mark.parametrize(
    ("text", "known"),
    [
        (LEAD, {}),
        ("A later revision. " + LEAD[60:], {}),
        (LEAD[:30], {"title": "page_0"}),
        (LEAD[:30], {"page_id": 0}),
    ],
    ids=["excerpt", "revision", "title", "page id"],
)
def test_nothing_comes_from_the_article_itself(home, text, known):
    index(home, [LEAD + SECRET, *generated.texts(8)])
    everything = "related:phrases=9999"

    assert "Zebrafish" in added(home, LEAD[:30], everything)
    found = added(home, text, everything, **known)
    assert found and "Zebrafish" not in found


def test_a_copy_far_down_the_hits_gives_its_place_to_another_article(home):
    words = generated.WORDS[:20]
    # These have the text's words in another order. Length puts the last two behind them.
    nearer = [" ".join(reversed(words))] * 12
    copy = " ".join(words) + SECRET + ", moss" * 100
    last = f"{words[0]}. Walrus, walrus" + ", moss" * 200
    index(home, [*nearer, copy, last, "Forest"])

    found = added(home, " ".join(words), "related:articles=13:phrases=9999")

    assert "Walrus" in found and "Zebrafish" not in found


@pytest.fixture
def topics(home):
    """Ten topics of three articles each, and a gold text of each that lacks the topic's name."""
    names, clues = generated.WORDS[:10], generated.WORDS[10:20]
    pairs = list(zip(names, clues, strict=True))
    index(home, [f"{clue}, {name}, {name}, moss, moss" for name, clue in pairs for _ in range(3)])
    gold = [GoldDocument(clue, "en", "", f"{clue} and rain", (name,)) for name, clue in pairs]
    store(home, gold)
    return pairs


def test_an_evaluation_credits_the_absent_gold_that_it_finds(topics):
    (result,) = Workbench().evaluate("set", "en", "related", metrics="Rabsent@1", jobs=2).results

    # "moss" is proposed too, but all articles have it, so it has no support.
    assert (result.documents, result.metrics["Rabsent@1"]) == (10, 1)


def test_an_absent_phrase_is_extracted_without_spans(topics, cli, tmp_path):
    name, clue = topics[0]
    path = tmp_path / "text.md"
    path.write_text(f"**{clue}** in spring")
    cli("train", "--gold", "set", "-m", "related", "-j", 1)
    extract = ("extract", path, "-l", "en", "-m", "related", "--explain", "--base-forms")

    found = json.loads(cli(*extract, "--format", "jsonl").out)["keyphrases"]

    spans = {keyphrase["text"]: keyphrase["spans"] for keyphrase in found}
    assert (found[0]["text"], spans[name], spans[clue]) == (name, [], [[2, 7]])
    # Three articles hold it, of thirty.
    assert found[0]["features"]["support"] == pytest.approx(3 * log(10), abs=1e-3)
    for output in ("table", "html"):
        assert name in cli(*extract, "--highlight", "--format", output).out


def test_an_index_of_the_first_release_fails_for_related_alone(home, cli):
    shutil.copytree(Path(__file__).parents[1] / "stored-format-1", home)
    evaluate = ("evaluate", "--gold", "demo", "-l", "en", "-j", 1, "-m")

    assert "qpp" in cli(*evaluate, "qpp").out
    error = " ".join(cli(*evaluate, "related", status=2).err.split())
    assert error.count("lacks the articles' texts") == 1
    assert "workbench index build" in error and "--force" in error
