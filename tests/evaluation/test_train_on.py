from dataclasses import replace

import pytest

from tests.scoring import Parrot, document, store
from workbench import Workbench
from workbench.errors import WorkbenchError

OTHER = document(99)


def run(home, train_on, gold="set", langs="en", **options):
    options |= {"k": 1, "train_on": train_on, "jobs": 1}
    return Workbench(home).evaluate(gold, langs, [Parrot()], **options)


def precisions(evaluation):
    return [result.metrics["P@1"] for result in evaluation.results]


@pytest.mark.parametrize(
    ("name", "lang", "train_on"),
    [
        ("more", "en", "more"),
        ("more", "fi", "more"),
        ("more", "fi", "fi:more"),
        ("set", "fi", "fi"),
    ],
)
def test_another_set_or_language_teaches(home, name, lang, train_on):
    store(home, [document(1, "oak"), document(2, "elm")])
    store(home, [document(3, "oak")], name, lang)

    found = run(home, train_on)

    assert precisions(found) == [0.5]
    assert f"train:{lang}/{name}@" in found.results[0].signature


def test_only_the_train_split_of_the_other_set_teaches(home):
    store(home, [document(1, "oak"), document(2, "elm")])
    store(home, [document(3, "oak", split="train"), document(4, "elm", split="test")], "more")

    assert precisions(run(home, "more")) == [0.5]


@pytest.mark.parametrize(
    ("likeness", "learned"),
    [
        ({}, 1),
        ({"id": "d1"}, 1),  # unrelated sets share ids
        ({"id": "d1", "text": "filler1 oak and more"}, 0),
        ({"text": "FILLER1\n oak"}, 0),
        ({"abstract": "filler1 oak"}, 0),
        ({"title": "on OAKS"}, 0),
        ({"topic": "Q1"}, 0),
    ],
)
def test_a_twin_in_a_sibling_set_is_not_trained_on(home, likeness, learned):
    store(home, [replace(document(1, "oak"), title="On oaks", topic="Q1")])
    store(home, [replace(document(2, "oak"), **likeness), OTHER], "more")

    found = run(home, "more")

    assert precisions(found) == [learned]
    assert any("kept from the model" in text for text in found.notices) == (not learned)


def test_languages_with_the_same_topics_are_cross_validated_by_topic(home):
    def topics(start):
        words = ["shared"] * 10 + [f"word{n}" for n in range(10)]
        return [document(start + n, word, topic=f"Q{n}") for n, word in enumerate(words)]

    store(home, topics(0))
    store(home, topics(100), lang="fi")

    # A topic's own word is only in its translation. In fi, the set falls back on its own folds.
    assert precisions(run(home, "fi", langs="en,fi")) == [0.5, 0.5]


def test_a_set_of_copies_leaves_nothing_to_train_on(home):
    store(home, [document(1)])
    store(home, [document(1)], "more")

    with pytest.raises(WorkbenchError, match="Name another set"):
        run(home, "more")


def test_the_training_limit_is_in_the_signature(home):
    store(home, [document(1, "oak"), document(2, "elm")])
    store(home, [document(3, "oak"), document(4, "elm")], "more")

    one, both = run(home, "more", train_limit=1), run(home, "more")

    assert precisions(one) + precisions(both) == [0.5, 1]
    assert one.signature != both.signature


def test_several_sets_are_scored_in_the_languages_that_have_them(home):
    store(home, [document(1, "oak")])
    store(home, [document(2, "elm")], "finnish", "fi")
    store(home, [document(3, "oak")], "more")

    found = run(home, "more", gold="set,finnish", langs=None)

    assert [(result.gold, result.lang) for result in found.results] == [
        ("set", "en"),
        ("finnish", "fi"),
    ]
    assert precisions(found) == [1, 0]
    with pytest.raises(WorkbenchError, match="no gold set 'set' or 'finnish' for sv"):
        run(home, "more", gold="set,finnish", langs="en,fi,sv")
