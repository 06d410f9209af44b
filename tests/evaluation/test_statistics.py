import numpy as np
import pytest
from scipy import stats

from workbench.evaluation import statistics
from workbench.evaluation.statistics import baselines, holm, kendall_tau


def terms(sets):
    """Of plain means."""
    return [np.stack([values, values * 0 + 1], -1) for values in sets]


def paired_tests(differences, groups, names, seed):
    pairs = {row: (terms(sets), terms([0 * x for x in sets])) for row, sets in differences.items()}
    return statistics.paired_tests(pairs, groups, names, seed)


def p_values(differences, seed):
    count, width = differences.shape
    tests = paired_tests({"a": [differences]}, [np.arange(count)], range(width), seed)
    return np.array([test.p for test in tests["a"].values()])


def intervals(values, seed):
    return statistics.intervals([terms([values])], [np.arange(len(values))], seed)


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


def parallel_trials(seed, languages=5, topics=60, count=1_000):
    """No true difference, but a topic that suits one system does so in every language."""
    random = np.random.default_rng(seed)
    shared = random.normal(0, 0.1, (topics, count))
    sizes = range(topics, topics - 4 * languages, -4)  # some languages lack some topics
    return [shared[:size] + random.normal(0, 0.05, (size, count)) for size in sizes]


def rejected(sets, groups):
    names = list(map(str, range(sets[0].shape[1])))
    return np.mean(
        [test.p < 0.05 for test in paired_tests({"a": sets}, groups, names, 0)["a"].values()]
    )


def test_the_overall_test_rejects_a_true_null_in_five_percent_of_trials_with_parallel_documents():
    sets = parallel_trials(3)
    together = [np.arange(len(scores)) for scores in sets]
    apart = [numbers + 100 * place for place, numbers in enumerate(together)]

    # The standard error over 1,000 trials is 0.7 points.
    assert 0.035 < rejected(sets, together) < 0.065
    assert rejected(sets, apart) > 0.25


def test_the_overall_interval_covers_the_true_mean_with_parallel_documents():
    sets = parallel_trials(4)

    low, high = statistics.intervals(
        [terms(sets)], [np.arange(len(scores)) for scores in sets], 0
    ).T

    assert 0.92 < np.mean((low < 0) & (high > 0)) < 0.97


def test_each_set_counts_the_same_whatever_its_size():
    small, large = np.array([[0.4], [0.2]]), np.array([[-0.1], [-0.1], [-0.1], [np.nan]])

    (found,) = paired_tests({"a": [small, large]}, [np.arange(2), np.arange(2, 6)], ["m"], 0)[
        "a"
    ].values()

    # In 120ths, the documents add 24, 12, -4, -4 and -4. Of the 16 sums with +24, the eight with
    # +12 reach 24, and so does 24 - 12 + 4 + 4 + 4.
    assert (found.difference, found.p) == pytest.approx((0.1, 9 / 16))


def test_the_documents_needed_by_hand():
    values = np.tile([[0.22], [-0.18]], (10, 1))

    (found,) = paired_tests({"a": [values]}, [np.arange(20)], ["m"], 0)["a"].values()

    # The mean is 0.02 and the variance 0.04 × 20/19. (1.960 + 0.842)² × 0.0421 / 0.02² = 826.2.
    assert found.documents_needed == 827


def test_with_the_documents_needed_four_of_five_trials_are_significant():
    random = np.random.default_rng(5)
    pilot = random.normal(0, 0.1, (40, 1))
    pilot = (pilot - pilot.mean()) / pilot.std(ddof=1) * 0.1 + 0.02

    size = paired_tests({"a": [pilot]}, [np.arange(40)], ["m"], 0)["a"]["m"].documents_needed

    assert 0.75 < rejected([random.normal(0.02, 0.1, (size, 1_000))], [np.arange(size)]) < 0.85


def test_even_documents_that_all_agree_must_be_six():
    found = paired_tests({"a": [np.full((3, 1), 0.5)]}, [np.arange(3)], ["m"], 0)["a"]["m"]

    # 2 / 2⁵ = 0.0625, and 2 / 2⁶ = 0.031.
    assert (found.p, found.documents_needed) == (0.25, 6)


@pytest.mark.parametrize("count", [2, 13, 14, 75])
def test_p_values_and_intervals_are_scipys(count):
    values = np.random.default_rng(count).integers(-3, 5, count) / 8

    def size(sample, axis):
        return abs(sample.sum(axis))

    options = {"permutation_type": "samples", "alternative": "greater", "rng": 3}
    expected = stats.permutation_test((values,), size, **options).pvalue
    ends = stats.bootstrap((values,), np.mean, n_resamples=2000, method="percentile", rng=3)

    assert p_values(values[:, None], 3) == pytest.approx([expected])
    (found,) = intervals(values[:, None], 3)
    assert tuple(found) == pytest.approx(ends.confidence_interval)
