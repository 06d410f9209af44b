from collections import Counter
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.build.resources import store_reference
from workbench.language import load_language
from workbench.methods.document import Document, Need
from workbench.methods.registry import parse_method
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace


def apart(**counts):
    return ", ".join(word for word, count in counts.items() for _ in range(count))


@pytest.fixture
def scores(home):
    def run(corpus, text, method):
        english = load_language("en")
        store_reference(Workspace(home), english, corpus, "test", force=True, workers=Workers(1))
        return [
            (keyphrase.text, keyphrase.score)
            for keyphrase in Workbench().extract(text, "en", method, 99)
        ]

    return run


def test_the_worked_example_of_likey(scores):
    reference = apart(the=50, of=30, cell=4, water=4, life=2)
    document = apart(the=6, cell=6, membrane=3, water=2, life=1)
    expected = [("cell", -1 / 3), ("membrane", -2 / 5), ("the", -1), ("water", -1)]
    assert scores([reference], document, "likey") == expected
    assert scores([reference], document, "likey:min_count=1") == [*expected, ("life", -1)]


def test_the_worked_example_of_tfidf(scores):
    # 99 blocks of 100 sentences, nine of which hold "cell", twice each.
    corpus = ["cell" if n < 900 and n % 50 == 0 else "other" for n in range(9900)]
    found = dict(scores(corpus, apart(cell=3, yak=1), "tfidf:min_count=1"))
    assert found == pytest.approx({"cell": 3 * log(10), "yak": log(100)})


NOUNS = "The old glacier carves a deep valley. A river fills the valley. Old glaciers feed rivers."


def test_the_usual_tfidf_scores_whole_noun_phrases(scores, tagger):
    # Nine blocks: four have "river", and one each has "old glacier" and "valley".
    phrases = ["river"] * 4 + ["old glacier", "valley"] + ["other"] * 3
    corpus = [phrase for phrase in phrases for _ in range(100)]

    found = scores(corpus, NOUNS, "tfidf:candidates=pos")

    # Plurals count with their singulars. Neither "glacier" nor the valley of "deep valley" counts.
    expected = {"old glacier": 2 * log(10 / 2), "deep valley": log(10), "valley": log(10 / 2)}
    assert dict(found) == pytest.approx(expected | {"river": 2 * log(10 / 5)})
    repeated = scores(corpus, NOUNS, "tfidf:candidates=pos:min_count=2")
    assert [phrase for phrase, _ in repeated] == ["old glacier", "river"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The CPU of a PC needs vitamin C and a PC fan.", {"CPU", "PC fan"}),
        ("", set()),
        ("Of", set()),
    ],
)
def test_the_usual_tfidf_drops_very_short_words(scores, tagger, text, expected):
    assert set(dict(scores(["the"], text, "tfidf:candidates=pos"))) == expected


def test_the_usual_tfidf_needs_no_reference_of_its_own_and_no_other_text(tagger):
    texts, method = [NOUNS, "", "A deep valley has a river."], "tfidf:candidates=pos"

    together = list(Workbench().extract_many(texts, "en", method, jobs=1))

    assert together == [Workbench().extract(text, "en", method) for text in texts]
    assert [phrase.spans for phrase in together[2]] == [((2, 13),), ((20, 25),)]


@pytest.mark.parametrize(
    ("typed", "label", "min_count"),
    [
        ("tfidf:candidates=pos", "tfidf:candidates=pos", 1),
        ("tfidf:candidates=pos:min_count=1", "tfidf:candidates=pos", 1),
        ("tfidf:candidates=pos:min_count=2", "tfidf:candidates=pos:min_count=2", 2),
        ("tfidf:min_count=3:candidates=pos", "tfidf:min_count=3:candidates=pos", 3),
        ("tfidf:candidates=ngrams", "tfidf", 2),
        ("tfidf+p:min_count=1", "tfidf+p:min_count=1", 1),
    ],
)
def test_each_kind_of_candidates_has_its_usual_min_count(typed, label, min_count):
    method = parse_method(typed)
    assert (method.label, method.min_count) == (label, min_count)
    assert parse_method(label) == method == method.with_options({"xi": 100})


@pytest.mark.parametrize("method", ["tfidf+p", "tfidf:postprocess=true"])
def test_noun_phrases_are_not_postprocessed(method):
    with pytest.raises(WorkbenchError, match="Only n-grams"):
        parse_method(f"{method}:candidates=pos")


def test_postprocessing_drops_common_words_in_phrases_and_parts_of_accepted_ones(scores):
    text = "the sea ice. the sea ice."
    assert [phrase for phrase, _ in scores(["the"], text, "tfidf+p")] == ["sea ice", "the"]
    assert len(scores(["the"], text, "tfidf")) == 6


def test_numbers_count_as_one_word_and_are_never_returned(scores):
    # <NUM> occurs three times and takes rank 1, so "cell" has rank 2 over max_rank + 1 = 2.
    assert scores(["the"], "1, 22, 3.5, cell, cell", "likey") == [("cell", -1)]


SENTENCES = st.lists(st.lists(st.sampled_from("wxyz"), min_size=1, max_size=7), min_size=1)


def plain_ranks(sentences):
    counts = Counter(
        tuple(words[i : i + n])
        for words in sentences
        for n in range(1, 5)
        for i in range(len(words) - n + 1)
    )
    levels = {n: {c for p, c in counts.items() if len(p) == n} for n in range(1, 5)}
    return counts, lambda phrase: 1 + sum(c > counts[phrase] for c in levels[len(phrase)])


@given(SENTENCES, SENTENCES)
def test_likey_agrees_with_plain_counting(tmp_path_factory, corpus, document):
    workspace, english = Workspace(tmp_path_factory.mktemp("home")), load_language("en")
    store_reference(workspace, english, map(" ".join, corpus), "test", workers=Workers(1))
    text = Document(
        "! ".join(map(" ".join, document)), workspace.resources(english, Need.REFERENCE)
    )
    found = parse_method("likey:postprocess=false").rank([text], 10, False)[0].keyphrases
    (counts, own), (_, known) = plain_ranks(document), plain_ranks(corpus)
    expected = {" ".join(p): -own(p) / known(p) for p, count in counts.items() if count > 1}
    assert {keyphrase.text: keyphrase.score for keyphrase in found} == pytest.approx(expected)
