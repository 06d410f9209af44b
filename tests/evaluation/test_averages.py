"""--average micro and means: figures by hand, and statistics against SciPy's."""

import json

import numpy as np
import pytest
from scipy import stats

from tests.scoring import document, store, store_gold, write_run
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument

GOLD = {"a": ["oak"], "b": ["elm", "ash", "yew", "fir", "pine", "box", "bay"]}
# In the top three: one hit of one gold phrase with two returned, and two of seven with three.
LISTS = {"a": ["oak", "rye"], "b": ["elm", "oat", "ash"]}


@pytest.fixture
def scored(home, tmp_path):
    store_gold(home, GOLD)
    run = write_run(tmp_path / "mine.jsonl", LISTS)
    return lambda **options: Workbench().score(run, k=3, **options)


@pytest.mark.parametrize(
    ("average", "precision", "expected"),
    [
        ("macro", "k", (1 / 2, 9 / 14, (2 / 4 + 4 / 10) / 2)),
        ("micro", "k", (3 / 6, 3 / 8, 6 / 14)),
        ("micro", "returned", (3 / 5, 3 / 8, 6 / 13)),
        ("means", "k", (1 / 2, 9 / 14, 9 / 16)),
        ("means", "returned", (7 / 12, 9 / 14, 63 / 103)),
    ],
)
def test_each_average_by_hand(scored, average, precision, expected):
    (result,) = scored(average=average, precision=precision).results

    assert [result.metrics[f"{name}@3"] for name in ("P", "R", "F1")] == pytest.approx(expected)
    # These have no counts to sum.
    assert result.metrics["KeyPerDoc@3"] == 1.5
    assert result.metrics["MAP@3"] == pytest.approx((1 + (1 + 2 / 3) / 7) / 2)
    assert (f"|average:{average}|" in result.signature) == (average != "macro")


def test_the_report_names_its_average_and_documents_keep_their_own_values(scored):
    report = scored(average="micro", metrics="F1@3,MAP@3")

    text = " ".join(report.to_text().split())
    assert "(micro average)" in text and "MAP: the mean over documents." in text
    assert sorted(report.per_document()["F1@3"]) == pytest.approx([4 / 10, 2 / 4])


@pytest.mark.parametrize(("average", "expected"), [("micro", 4 / 7), ("means", 3 / 5)])
def test_present_gold_skips_documents_without_any(home, tmp_path, average, expected):
    texts = {"a": "oak rye", "b": "elm ash oat", "c": "nothing"}
    gold = {"a": ("oak", "fig"), "b": ("elm", "ash"), "c": ("yew",)}
    store(home, [GoldDocument(name, "en", "", texts[name], gold[name]) for name in gold])
    run = write_run(tmp_path / "mine.jsonl", {"a": ["oak"], "b": ["oat", "elm"], "c": ["yew"]})

    (result,) = Workbench().score(run, metrics="F1present@2", average=average).results

    # One hit each in two places, of one and of two: 2 × 2 / (4 + 3); or P = 1/2 and R = 3/4.
    assert result.metrics["F1present@2"] == pytest.approx(expected)


def test_a_saved_evaluation_takes_another_average_and_reruns_with_it(scored, tmp_path):
    scored().save(tmp_path / "macro")

    micro = Workbench().score(tmp_path / "macro", average="micro")
    micro.save(tmp_path / "micro")

    for report in (
        micro,
        Workbench().score(tmp_path / "micro"),
        Workbench().evaluate(experiment=tmp_path / "micro"),
    ):
        assert report.results[0].metrics["F1@3"] == pytest.approx(6 / 14)
        assert "average:micro" in report.signature


def test_tuning_chooses_by_the_average_that_is_shown(home, module):
    few = [document(n, split="dev") for n in range(2)]
    many = GoldDocument("many", "en", "", "text", tuple(f"w{n}" for n in range(8)), split="dev")
    store(home, [*few, many, document(9, split="test")])
    module("""
        def pick(text, big: bool = False):
            return [f"w{n}" for n in range(8)] if big else ["word0", "word1"]
    """)

    def chosen(average):
        options = {"tune": {"mine:pick": {"big": ["false", "true"]}}, "metrics": "R@10"}
        report = Workbench().evaluate(methods="mine:pick", average=average, jobs=1, **options)
        return report.results[0].run.tuning["choices"][0]["scores"]

    assert chosen("macro") == pytest.approx([2 / 3, 1 / 3])
    assert chosen("micro") == pytest.approx([2 / 10, 8 / 10])


def f1(average, hits, gold, axis=-1):
    if average == "micro":
        return 2 * hits.sum(axis) / (10 + gold).sum(axis)
    precision, recall = (hits / 10).mean(axis), (hits / gold).mean(axis)
    return 2 * precision * recall / (precision + recall)


def two_runs(home, tmp_path, count, lang="en"):
    """Random sizes of gold, and each run's hits in ten places."""
    random = np.random.default_rng([count, len(lang)])
    gold = random.integers(1, 30, count)
    hits = {name: random.binomial(np.minimum(gold, 10), p) for name, p in (("a", 0.4), ("b", 0.48))}
    store_gold(home, {f"d{n}": [f"w{i}" for i in range(size)] for n, size in enumerate(gold)}, lang)
    for name, row in hits.items():
        lists = {f"d{n}": ["no", *(f"w{i}" for i in range(size))] for n, size in enumerate(row)}
        write_run(tmp_path / lang / f"{name}.jsonl", {n: p[::-1] for n, p in lists.items()})
    return gold, hits["a"], hits["b"]


def compared(cli, tmp_path, average):
    runs = [str(tmp_path / "{lang}" / f"{name}.jsonl") for name in "ab"]
    options = "--metrics", "F1@10", "--baseline", "a", "--average", average, "--format", "json"
    return json.loads(cli("score", *runs, *options).out)


@pytest.mark.parametrize("average", ["micro", "means"])
@pytest.mark.parametrize(("count", "tolerance"), [(9, 1e-9), (120, 0.015)])
def test_the_test_and_the_interval_are_scipys(home, tmp_path, cli, average, count, tolerance):
    gold, a, b = two_runs(home, tmp_path, count)

    row = compared(cli, tmp_path, average)["results"][1]

    test = stats.permutation_test(
        (b, a),
        lambda x, y: f1(average, x, gold) - f1(average, y, gold),
        permutation_type="samples",
        rng=0,
    )
    assert row["comparisons"]["F1@10"]["difference"] == pytest.approx(test.statistic)
    assert row["comparisons"]["F1@10"]["p"] == pytest.approx(test.pvalue, abs=tolerance)
    drawn = stats.bootstrap(
        (b, gold), lambda *data: f1(average, *data), paired=True, method="percentile", rng=0
    )
    low, high = drawn.confidence_interval
    assert row["intervals"]["F1@10"] == pytest.approx([low, high], abs=0.05 * (high - low))


def test_the_mean_of_sets_is_that_of_their_micro_averages(home, tmp_path, cli):
    sets = [two_runs(home, tmp_path, *size) for size in ((8, "en"), (60, "fi"))]

    row = compared(cli, tmp_path, "micro")["overall"][1]

    first, second = np.mean([[f1("micro", x, gold) for x in both] for gold, *both in sets], 0)
    assert row["metrics"]["F1@10"] == pytest.approx(second)
    assert row["comparisons"]["F1@10"]["difference"] == pytest.approx(second - first)
    assert row["intervals"]["F1@10"][0] < second < row["intervals"]["F1@10"][1]


def test_saved_evaluations_with_different_averages_need_a_choice(scored, tmp_path):
    saved = {average: tmp_path / average for average in ("macro", "micro")}
    for average, folder in saved.items():
        scored(average=average).save(folder)

    with pytest.raises(WorkbenchError, match="Choose one with --average"):
        Workbench().score(saved)
    assert Workbench().score(saved, average="means").results[0].metrics["F1@3"] == pytest.approx(
        9 / 16
    )
