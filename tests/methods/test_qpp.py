import sqlite3
from contextlib import closing
from math import log, sqrt

import numpy as np
import pytest

from tests import generated
from tests.plain_qpp import PlainCollection, runs
from workbench.build.resources import store_index
from workbench.index import build, cache, retrieval, search
from workbench.methods.document import Document, Need
from workbench.methods.qpp.bayes import Bins, mdl_cuts
from workbench.methods.qpp.features import QPP
from workbench.methods.registry import parse_method
from workbench.runtime.workers import Workers
from workbench.wiki.page import Article
from workbench.workspace import Workspace

TEXTS = generated.texts(90)
# Stop words make an article long enough to be indexed, and weigh nothing.
PADDING = " the" * 60


@pytest.fixture
def describe(home):
    """Index the texts, and return a function from a text to its features by phrase."""

    def build_index(texts):
        workspace = Workspace(home)
        language = workspace.language("en")
        articles = [Article(f"Page {n}", text, page_id=n) for n, text in enumerate(texts)]
        store_index(workspace, language, articles, "test", force=True, workers=Workers(1))

        def features(text, method="indoc+qpp", seed=0, **known):
            resources = workspace.resources(language, Need.INDEX, seed=seed)
            table = parse_method(method).describe(Document(text, resources, **known))
            return {phrase: table.features(n) for n, phrase in enumerate(table.phrases.texts)}

        features.tokenizer = language.tokenizer
        return features

    return build_index


def test_a_shortlist_has_the_most_promising_candidates_with_the_same_features(describe):
    features = describe([f"{text}{PADDING}" for text in ("fjord ice", "ice", "ice sand", "sand")])
    text = "The ice fjord, and the sand. The ice. Unknown."

    every, listed = features(text), features(text, "indoc+qpp:shortlist=2")

    # sand: 1.25 ln 2 / ln 10 = 0.38; ice fjord: 1.25 ln 4 / 2 / ln 6 = 0.48;
    # ice: 1.5 ln(4/3) / ln 6 = 0.24; fjord: 0.25 ln 4 / ln 7 = 0.18; Unknown: 0.
    assert listed == {phrase: every[phrase] for phrase in ("sand", "ice fjord")}


@pytest.mark.parametrize(
    ("text", "excluded", "method"),
    [
        (generated.text(1000, 90) + " unheard of words", (), "indoc+qpp"),
        (TEXTS[7], (7,), "indoc+qpp"),
        (generated.text(1001, 25), (), "indoc+qpp:candidates=all"),
    ],
    ids=["new", "indexed", "exhaustive"],
)
def test_seven_features_agree_with_the_plain_code(describe, monkeypatch, text, excluded, method):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 9_000)
    monkeypatch.setattr(build, "FAN_IN", 3)
    monkeypatch.setattr(build, "WORDS_AT_ONCE", 3_000)
    monkeypatch.setattr(build, "COMMON_ARTICLES", 15)
    features = describe(TEXTS)
    plain = PlainCollection(features.tokenizer, TEXTS)
    document = runs(features.tokenizer, text)
    found = features(text, method)
    assert len(found) > 40
    for phrase, values in found.items():
        (stems,) = runs(features.tokenizer, phrase)
        expected = plain.features(stems, document, excluded)
        assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("phrase", [generated.WORDS[0], generated.WORDS[100]])
def test_the_random_features_agree_with_the_plain_code_in_the_mean(describe, phrase):
    features = describe(TEXTS)
    plain = PlainCollection(features.tokenizer, TEXTS)
    bags = [plain.bags[n] for n in plain.retrieve([phrase])[1]]
    random = np.random.default_rng(0)
    slow = [plain.random_features(bags, random) for _ in range(200)]
    fast = [features(phrase, seed=seed)[phrase] for seed in range(200)]
    for name in ("cox_lewis", "doc_perturb"):
        ours, theirs = (np.array([row[name] for row in side]) for side in (fast, slow))
        error = sqrt((ours.var() + theirs.var()) / 200)
        assert 0 < error < 0.02 * theirs.mean()
        assert ours.mean() == pytest.approx(theirs.mean(), abs=4 * error)


def test_the_worked_example_of_the_cosines(describe):
    # Both words have the idf ln 3, and "hub" has none, so d0 = (1, 0) and D = {(3, 0), (0, 1)}.
    features = describe(
        ["ant ant ant hub the hub" + PADDING, "bee hub the hub" + PADDING, "hub" + PADDING]
    )
    found = features("ant, hub the hub")["hub the hub"]
    assert found["avg_cos"] == pytest.approx(0.5)
    assert found["cos_centroid"] == pytest.approx(3 / sqrt(10))
    assert found["inter_sim"] == pytest.approx(0)


def test_the_worked_example_of_smoothing(describe):
    # D is one article of ten words in a collection of 100, and shares none with the rest. So each
    # has 0.6 × 0.1 + 0.4 × 0.01 = 0.064, and the clarity is 10 × 0.064 × log2(6.4) = 1.714.
    features = describe([" ".join(generated.WORDS[:10]) + PADDING, "moss " * 90])
    assert features(generated.WORDS[0])[generated.WORDS[0]]["clarity"] == pytest.approx(1.714, 1e-3)


def test_the_worked_example_of_equation_one(describe, home):
    describe(["moss " * 100, "moss " * 200, "the " * 60])
    index = Workspace(home).resources(Workspace(home).language("en"), Need.INDEX).index
    assert index.bm25(np.array([3, 3]), np.array([0, 1])) == pytest.approx([1.8, 9 / 6.5])


def test_features_are_missing_without_enough_articles(describe):
    found = describe(["ant bee" + PADDING, "bee cow" + PADDING])("ant, bee, yak")
    missing = {word: [n for n, v in found[word].items() if v is None] for word in found}
    assert missing == {
        "yak": list(QPP),
        "ant": ["inter_sim", "cox_lewis", "doc_perturb"],
        "bee": [],
    }


OWN = generated.text(500, 200) + " zebrafish"


@pytest.mark.parametrize(
    ("text", "known"),
    [
        (OWN, {}),
        ("A later revision. " + OWN[200:], {}),
        ("zebrafish", {"title": "page_3"}),
        ("zebrafish", {"page_id": 3}),
    ],
    ids=["text", "revision", "title", "page id"],
)
def test_a_document_never_retrieves_itself(describe, text, known):
    features = describe([*TEXTS[:3], OWN, *TEXTS[3:30]])
    assert features("zebrafish")["zebrafish"]["avg_cos"] > 0
    found = features(text, **known)["zebrafish"]
    assert found["avg_cos"] is None
    words = len(features.tokenizer.tokenize(text))
    assert found["tfidf"] == pytest.approx(log(32 / 1) / words)


def test_random_sampling_follows_the_seed(describe):
    features, word = describe(TEXTS), generated.WORDS[0]
    drawn = [features(word, "qpp:sampling=random", seed)[word]["clarity"] for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_very_common_phrase_is_ranked_among_xapians_best_matches(describe, monkeypatch):
    features, text = describe(TEXTS), generated.text(1000)
    exact = features(text, "qpp")
    monkeypatch.setattr(retrieval, "PAIR_PLACES", 0)
    assert describe(TEXTS)(text, "qpp") == exact
    monkeypatch.setattr(retrieval, "EXACT_UP_TO", 3)
    assert describe(TEXTS)(text, "qpp") == exact


def test_the_common_words_of_the_build_spare_xapian_and_change_no_value(describe, monkeypatch):
    texts, text = [f"{text} Åland" for text in TEXTS], f"Åland. {TEXTS[7]}"
    expected = describe(texts)(text, page_id=7)
    monkeypatch.setattr(build, "COMMON_ARTICLES", 1)
    features = describe(texts)
    monkeypatch.delattr(search.Searcher, "best_matches")

    assert features(text, page_id=7) == expected


def test_the_cache_changes_no_value(describe, home):
    cold = describe(TEXTS)(TEXTS[7])
    features = describe(TEXTS)
    # These fill it with sets that hold the document, and with another seed's draws.
    features(TEXTS[12])
    features(TEXTS[7], seed=1)
    assert features(TEXTS[7]) == cold == features(TEXTS[7])
    (stored,) = home.rglob(cache.FILE)
    stored.write_bytes(b"damaged" * 1000)
    assert features(TEXTS[7]) == cold


@pytest.mark.parametrize("damage", ["substr(row, 5)", "zeroblob(length(row))", "'text'", "NULL"])
def test_a_damaged_row_of_the_cache_is_computed_again(describe, home, damage):
    features = describe(TEXTS)
    cold = features(TEXTS[7])
    (stored,) = home.rglob(cache.FILE)
    with closing(sqlite3.connect(stored)) as database, database:
        for (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
            assert database.execute(f"UPDATE {table} SET row = {damage} WHERE key % 2").rowcount

    assert features(TEXTS[7]) == cold


def test_flipped_bytes_in_the_cache_change_no_value(describe, home):
    features = describe(TEXTS)
    cold = features(TEXTS[7])
    (stored,) = home.rglob(cache.FILE)
    whole = np.fromfile(stored, np.uint8)
    for seed in range(20):
        damaged = whole.copy()
        damaged[np.random.default_rng(seed).integers(len(whole), size=20)] ^= 0xFF
        damaged.tofile(stored)
        assert features(TEXTS[7]) == cold


def test_the_worked_example_of_naive_bayes():
    values = np.array([0.0] * 3 + [1.0] * 7 + [0.0] * 40 + [1.0] * 50)
    bins = Bins.learn(values, np.arange(100) < 10, [0.5])
    expected = [-0.360, 0.115, log((1 / 13) / (1 / 93))]
    assert bins.score(np.array([0, 1, np.nan])) == pytest.approx(expected, abs=1e-3)


def test_mdl_cuts_where_the_classes_change_and_never_in_noise():
    values = np.arange(90.0)
    assert mdl_cuts(values, (values >= 30) & (values < 60)) == [29.5, 59.5]
    assert mdl_cuts(values, values % 2 == 0) == []
    # A pure cut of a, b, b, b gains 0.811 bits, above (log2 3 + log2 7 − 2 × 0.811) / 4 = 0.692.
    assert mdl_cuts(values[:4], values[:4] < 1) == [0.5]
    # The best cut of a, b, b, a gains 0.311, below (log2 3 + log2 7 − 2 + 2 × 0.918) / 4 = 1.057.
    assert mdl_cuts(values[:4], np.array([True, False, False, True])) == []
