from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from workbench.evaluation.pooling import JudgedDocument, decide, interval, p_value
from workbench.render.judged import JudgedReport

STAKES = {0.98: 0.5, 0.7: 0.2, 0.4: 0.15, 0.2: 0.1, 0.1: 0.05}
VALUES = st.lists(st.integers(0, 10).map(lambda tenths: tenths / 10), min_size=1, max_size=40)


def plain_wealth(values, mean):
    return sum(
        weight / 2 * prod(1 + stake * (value - mean) / room for value in values)
        for stake, weight in STAKES.items()
        for room in (mean, mean - 1)
    )


def report(hits, top=10, remaining=1000):
    """`hits` gives each method's good phrases on each document. No two methods share a phrase."""
    documents = []
    for number, counts in enumerate(zip(*hits.values(), strict=True)):
        lists = {name: [f"{name}{rank}" for rank in range(top)] for name in hits}
        marks = {
            key: "good" if rank < count else "bad"
            for keys, count in zip(lists.values(), counts, strict=True)
            for rank, key in enumerate(keys)
        }
        documents.append(JudgedDocument(str(number), lists, [marks]))
    return JudgedReport("mine", "en", top, tuple(hits), tuple(documents), remaining)


@given(VALUES, st.floats(0.01, 0.99))
def test_p_is_one_over_the_wealth(values, mean):
    expected = min(1, 1 / plain_wealth(values, mean))
    assert p_value(np.array(values), mean) == pytest.approx(expected)


@given(VALUES)
def test_an_interval_ends_where_the_wealth_is_twenty(values):
    low, high = interval(np.array(values), 0.05)

    assert 0 <= low <= np.mean(values) <= high <= 1
    for end in (low, high):
        assert not 0.001 < end < 0.999 or plain_wealth(values, end) == pytest.approx(20, rel=0.01)


@pytest.mark.parametrize(
    ("leads", "chances"),
    [([-1, 1], [0.5, 0.5]), ([-0.2, 0, 0.2], [0.3, 0.4, 0.3]), ([0.1, -0.9], [0.9, 0.1])],
)
def test_stopping_at_the_first_verdict_is_rarely_wrong(leads, chances):
    def is_ever_ahead(trial):
        return any(decide([trial[:count]])[0][1] == "ahead" for count in range(1, 81))

    trials = np.random.default_rng(0).choice(leads, (300, 80), p=chances)

    assert np.mean(list(map(is_ever_ahead, trials))) <= 0.05


def test_precision_and_recall_by_hand():
    lists = {"a": ["ice", "sea", "odd", "the"], "b": ["ice"]}
    marks = {"ice": "good", "sea": "good", "odd": "skip", "the": "bad", "added": "good"}
    document = JudgedDocument("1", lists, [marks])

    # a: 2 of its 3 judged phrases are good, and it fills 4 of 5 places. b: 1 of 5 places.
    assert document.precision("a", 5) == pytest.approx(2 / 3 * 4 / 5)
    assert document.precision("b", 5) == pytest.approx(1 / 5)
    assert (document.recall("a"), document.recall("b")) == pytest.approx((2 / 3, 1 / 3))
    assert not JudgedDocument("1", lists, [marks | {"ice": "skip"}]).is_comparable


def test_the_forecast_is_when_the_verdict_comes():
    # Each document multiplies the stakes by 1 + 0.3 s. The wealth passes 20 at the 17th.
    assert plain_wealth([0.65] * 16, 0.5) < 20 < plain_wealth([0.65] * 17, 0.5)

    early, last, first = (report({"b": [2] * n, "a": [5] * n}) for n in (6, 16, 17))

    assert (early.documents_needed, last.documents_needed, first.documents_needed) == (11, 1, 0)
    assert early.sentence == "No verdict yet: about 15 more documents are needed to tell a from b."
    assert (first.sentence, first.is_decided) == ("a is ahead of b.", True)


def test_three_methods_are_corrected_for_three_pairs():
    found = report({"a": [9] * 12, "b": [8] * 12, "c": [1] * 12})

    a_b, a_c, b_c = found.comparisons
    assert a_c.p == pytest.approx(3 / plain_wealth([0.9] * 12, 0.5))
    assert b_c.p == pytest.approx(2 / plain_wealth([0.85] * 12, 0.5))
    assert (a_b.difference, a_b.outcome) == (pytest.approx(0.1), "open")
    assert found.sentence.startswith("a is ahead of c; about ")


def test_equal_methods_end_level():
    found = report({"a": [5] * 100, "b": [5] * 100, "c": [1] * 100})

    assert found.sentence == "a is ahead of c, and level with b (within 5 points)."
    assert -0.05 < found.comparisons[0].interval[0] < 0 < found.comparisons[0].interval[1] < 0.05


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=30))
def test_kappa_is_scikit_learns(votes):
    votes = [(True, False), *votes]
    keys = list(map(str, range(len(votes))))
    judges = [
        {key: "good" if vote else "bad" for key, vote in zip(keys, side, strict=True)}
        for side in zip(*votes, strict=True)
    ]
    document = JudgedDocument("1", {"a": keys}, judges)

    found = JudgedReport("mine", "en", 40, ("a",), (document,), 0).agreement

    assert found.kappa == pytest.approx(cohen_kappa_score(*zip(*votes, strict=True)))
    assert found.share == pytest.approx(np.mean([one == other for one, other in votes]))
