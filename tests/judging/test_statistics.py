from math import exp, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.metrics import cohen_kappa_score

from workbench.evaluation.pooling import JudgedDocument, Shares, decide
from workbench.render.judged import JudgedReport

TENTHS = st.integers(-10, 10).map(lambda tenths: tenths / 10)
# Their squared deviations sum to more than the least, 3/10.
LEADS = [
    [0.3, 0.1, 0.5, 0, 0.2, 0.4, -0.1, 0.6, 0.2, 0.3],
    [-0.4, 0.1, -0.2, 0, -0.3, -0.1] * 3,
    [0.2, 0, -0.1, 0.1] * 15,
]


def integrated_evidence(values, mean):
    """The density of t, mixed over effect sizes from N(0, 1/2), divided by that at no effect."""
    t, count = stats.ttest_1samp(values, mean).statistic, len(values)

    def density(effect):
        return stats.nct.pdf(t, count - 1, effect * sqrt(count)) * exp(-(effect**2)) / sqrt(np.pi)

    effect = t / sqrt(count)
    return integrate.quad(density, effect - 2.5, effect + 2.5)[0] / stats.t.pdf(t, count - 1)


def sample(values, phrases=10):
    return Shares.of(np.array(values, float), phrases)


def outcomes(leads, phrases=10):
    """After each document."""
    return (decide([sample(leads[: at + 1], phrases)])[0][1] for at in range(len(leads)))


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


@pytest.mark.parametrize("leads", LEADS)
def test_p_is_one_over_the_mixed_likelihood_ratio(leads):
    assert sample(leads).p_value() == pytest.approx(1 / integrated_evidence(leads, 0), rel=1e-4)


@pytest.mark.parametrize("leads", LEADS)
def test_an_interval_ends_where_the_evidence_is_twenty(leads):
    for end in sample(leads).interval(-1):
        assert integrated_evidence(leads, end) == pytest.approx(20, rel=1e-4)


@given(st.lists(TENTHS, min_size=1, max_size=80), st.integers(1, 50))
def test_the_interval_has_width_and_agrees_with_the_test(leads, phrases):
    found = sample(leads, phrases)
    low, high = found.interval(-1)

    assert -1 <= low <= found.mean <= high <= 1
    assert high - low > 0.005
    assert (found.p_value() < 0.05) == (not low <= 0 <= high)
    assert sample([-lead for lead in leads], phrases).p_value() == pytest.approx(found.p_value())


@pytest.mark.parametrize(
    ("leads", "chances", "phrases"),
    [
        ([-1, 1], [0.5, 0.5], 1),
        ([-0.2, 0, 0.2], [0.3, 0.4, 0.3], 10),
        ([-0.1, 0, 0.1], [0.05, 0.9, 0.05], 10),
        ([-0.3, 0, 0.1], [0.15, 0.4, 0.45], 10),
    ],
)
def test_equal_methods_are_rarely_called_ahead_at_any_look(leads, chances, phrases):
    trials = np.random.default_rng(0).choice(leads, (300, 80), p=chances)

    assert np.mean(["ahead" in outcomes(trial, phrases) for trial in trials]) <= 0.05


def test_a_lead_at_the_margin_is_rarely_called_level():
    trials = np.random.default_rng(0).choice([-0.1, 0, 0.2], (200, 120), p=[0.1, 0.6, 0.3])
    level = [any(sample(row[:count]).is_level() for count in range(1, 121)) for row in trials]

    assert np.mean(level) <= 0.05


@pytest.mark.parametrize("precision", [0.02, 0.5, 0.97])
def test_intervals_hold_at_every_look_also_near_the_ends(precision):
    def always_holds(trial):
        intervals = (sample(trial[:count]).interval(0) for count in range(1, 61))
        return all(low <= precision <= high for low, high in intervals)

    trials = np.random.default_rng(0).binomial(10, precision, (300, 60)) / 10

    assert np.mean(list(map(always_holds, trials))) >= 0.95


def test_nine_documents_show_nothing():
    found = report({"a": [10] * 9, "b": [0] * 9})

    (test,) = found.comparisons
    assert (test.p, test.outcome, test.interval, test.documents_needed) == (1, "open", (-1, 1), 1)
    assert {(row.precision_interval, row.recall_interval) for row in found.results} == {
        ((0, 1), (0, 1))
    }
    assert report({"a": [10] * 10, "b": [0] * 10}).sentence == "a is ahead of b."


def test_one_method_has_intervals_and_no_verdict():
    found = report({"a": [5] * 10})

    # r = 1/6, so E = 20 where the ratio is 2400^(1/10) = 2.178: at n d² = 1.849 Q. Q is 3/10 for
    # precision, and 3/5 for recall, which is a share of five good phrases.
    (row,) = found.results
    assert row.precision_interval == pytest.approx((0.5 - 0.2355, 0.5 + 0.2355), abs=1e-4)
    assert row.recall_interval == pytest.approx((1 - 0.3331, 1), abs=1e-4)
    assert (found.comparisons, found.documents_needed, found.is_decided) == ([], 0, False)


def test_without_a_good_phrase_precision_has_an_interval_and_recall_none():
    (row,) = report({"a": [0] * 10}).results

    assert row.precision_interval == pytest.approx((0, 0.2355), abs=1e-4)
    assert (row.recall, row.recall_interval) == (None, None)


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
    # A lead of 0.1 on every document, so Q = 0.3. At 20, E = √(1/11) · (0.5 / 0.3182)^10 = 27.7.
    # At 19, E = √(2/21) · (0.49 / 0.3181)^9.5 = 18.7.
    early, last, first = (report({"b": [4] * n, "a": [5] * n}) for n in (6, 19, 20))

    assert (early.documents_needed, last.documents_needed, first.documents_needed) == (14, 1, 0)
    assert [1 / found.comparisons[0].p for found in (last, first)] == pytest.approx(
        [18.7, 27.7], abs=0.05
    )
    assert early.sentence == "No verdict yet: about 15 more documents are needed to tell a from b."
    assert (first.sentence, first.is_decided) == ("a is ahead of b.", True)


def test_the_forecast_keeps_the_spread():
    leads = [0.3, -0.2, 0.1, 0, 0.2, -0.1]
    total = 6 + report({"a": [8, 3, 6, 5, 7, 4], "b": [5] * 6}).documents_needed

    def evidence(count):
        shape = stats.zscore(np.arange(count), ddof=1)
        return integrated_evidence(np.mean(leads) + np.std(leads, ddof=1) * shape, 0)

    assert evidence(total - 1) < 20 < evidence(total)


def test_three_methods_are_corrected_for_three_pairs():
    found = report({"a": [9] * 10, "b": [7] * 10, "c": [1] * 10})

    # r = 1/6 and Q = 0.3. n d² is 6.4 for a and c, and 3.6 for b and c.
    a_b, a_c, b_c = found.comparisons
    assert a_c.p == pytest.approx(3 * sqrt(6) / (6.7 / (0.3 + 6.4 / 6)) ** 5)
    assert b_c.p == pytest.approx(2 * sqrt(6) / (3.9 / (0.3 + 3.6 / 6)) ** 5)
    assert (a_b.difference, a_b.outcome) == (pytest.approx(0.2), "open")
    assert found.sentence.startswith("a is ahead of c; about ")


def test_equal_methods_end_level_after_sixty_documents():
    early, found = (report({"a": [5] * n, "b": [5] * n, "c": [1] * n}) for n in (59, 60))

    assert (early.comparisons[0].outcome, early.documents_needed) == ("open", 1)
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
