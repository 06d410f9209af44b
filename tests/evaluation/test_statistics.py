import numpy as np
import pytest

from workbench.evaluation.statistics import baselines, holm, intervals, kendall_tau, p_values


def trials(seed, gain=0.0, count=2_000, documents=80):
    """Differences of P@10 between two systems, on documents of varying difficulty."""
    random = np.random.default_rng(seed)
    ease = random.uniform(0.05, 0.5, (documents, count))
    gold = random.integers(3, 20, (documents, count))
    return 2 * (random.binomial(10, ease + gain) - random.binomial(10, ease)) / (10 + gold)


def test_a_true_null_is_rejected_in_about_five_percent_of_trials():
    # The standard error over 2,000 trials is 0.5 points.
    assert 0.035 < np.mean(p_values(trials(0), seed=0) < 0.05) < 0.065


def test_a_planted_difference_is_found():
    assert np.mean(p_values(trials(1, gain=0.1, count=200), seed=0) < 0.05) > 0.95


def test_few_documents_give_the_exact_p_value():
    differences = np.array([[0.1, 0.3, 0], [0.2, -0.1, 0], [0.3, -0.2, 0], [0.4, np.nan, 0]])

    # Of 16 ways to flip four signs, two reach a sum of ±1. The other columns sum to 0.
    assert p_values(differences, seed=0).tolist() == [2 / 16, 1, 1]


def test_holm_by_hand():
    raw = np.array([[0.04, 0.5], [0.01, 0.9], [0.03, 0.6]])

    # 3 × 0.01, 2 × 0.03, and 1 × 0.04 raised to the one before it.
    assert holm(raw) == pytest.approx(np.array([[0.06, 1], [0.03, 1], [0.06, 1]]))


def test_intervals_cover_the_true_mean_in_about_95_percent_of_trials():
    low, high = intervals(trials(2, count=1_000), seed=0).T

    assert 0.92 < np.mean((low < 0) & (high > 0)) < 0.97


def test_an_interval_skips_undefined_values_and_ignores_other_columns():
    values = np.array([[0.5, 0.1], [np.nan, 0.7], [0.5, 0.2], [0.5, 0.9]])

    both = intervals(values, seed=0)

    assert both[0].tolist() == [0.5, 0.5]
    assert both[1].tolist() == intervals(values[:, 1:], seed=0)[0].tolist()
    assert np.isnan(intervals(values[:1], seed=0)).all()


def test_kendalls_tau_by_hand():
    assert kendall_tau([1, 2, 3], [1, 3, 2]) == pytest.approx((2 - 1) / 3)
    assert kendall_tau([1, 2, 3], [2, 2, 2]) is None


@pytest.mark.parametrize(
    ("baseline", "pairs"),
    [
        ("word", {"a@stem": "a@word", "b@stem": "b@word"}),
        ("a", {"b@word": "a@word", "b@stem": "a@stem", "run": "a@word"}),
        ("b@stem", dict.fromkeys(["a@word", "a@stem", "b@word", "run"], "b@stem")),
    ],
)
def test_baselines_among_tokenizers(baseline, pairs):
    found = baselines(["a@word", "a@stem", "b@word", "b@stem", "run"], baseline)

    assert {row: other for row, other in found.items() if row != other} == pairs
