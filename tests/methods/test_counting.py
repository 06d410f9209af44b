from collections import Counter
from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench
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
