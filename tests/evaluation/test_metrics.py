from bisect import bisect
from itertools import count
from random import Random

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import distinct_phrases, match
from workbench.evaluation.metrics import WHOLE_LIST, mean, parse_cutoffs, per_document
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.render.page import curve
from workbench.text.matching import Matcher


def answers(gold, text="", **more):
    return GoldKeys(GoldDocument("a", "en", "", text, tuple(gold), **more), Matcher("porter"))


def mean_metrics(*arguments):
    return {name: mean(values) for name, values in per_document(*arguments).items()}


def score(gold, run, k, **more):
    return mean_metrics([match(answers(gold, **more), run, 100)], [k, "N"])


def test_the_worked_example():
    gold = ["cell membrane", "bacteria", "archaea", "mitosis"]
    run = ["Cell membranes", "cell membrane", "water", "bacteria"]

    found = score(gold, run, 5, text="Bacteria and archaea have cell membranes.")

    names = ["P@5", "R@5", "F1@5", "Rpresent@5", "KeyPerDoc@5", "P@N", "R@N"]
    assert [found[name] for name in names] == pytest.approx([0.4, 0.5, 4 / 9, 2 / 3, 2, 0.5, 0.5])


def test_stemmed_gold_is_hit():
    assert score(["databas"], ["databases"], 1, stemmed=True)["P@1"] == 1


def test_a_short_list_earns_nothing_for_being_short():
    found = score(["fern", "moss", "ivy"], ["fern", "moss"], 10)

    assert (found["P@10"], found["R@10"]) == pytest.approx((0.2, 2 / 3))


def test_a_repeat_is_one_hit_and_takes_no_place():
    assert match(answers(["reef"]), ["reef", "Reef", "sand"], 10).hits == (1,)
    assert match(answers(["sand"]), ["reef", "Reef", "sand"], 2).hits == (2,)


def test_entries_that_share_a_variant_are_one_and_its_second_form_takes_a_place():
    variants = (("auto",), ("van",), ("auto", "van"), ())
    gold = answers(["car", "truck", "vehicle", "road"], keyphrase_variants=variants)

    outcome = match(gold, ["car", "truck", "road"], 10)

    assert (outcome.gold, outcome.hits) == (2, (1, 3))


def test_a_hit_that_the_text_lacks_does_not_raise_the_recall_of_present_gold():
    assert score(["oak", "elm"], ["oak", "elm"], 2, text="An oak.")["Rpresent@2"] == 1
    assert score(["oak"], ["oak"], 2, text="An elm.")["Rpresent@2"] is None


def test_f1_is_taken_per_document():
    outcomes = [match(answers(gold), ["oak"], 1) for gold in (["oak"], ["oak", "elm", "ash"])]

    # The mean of 1 and 1/2. The F1 of the means, 1 and 2/3, would be 0.8.
    assert mean_metrics(outcomes, [1])["F1@1"] == pytest.approx(0.75)


def test_a_list_is_read_no_deeper_than_needed():
    numbers = count()

    distinct_phrases(map(str, numbers), Matcher("porter"), 3)

    assert next(numbers) == 3


LETTERS = st.sampled_from("bcdfghjk")


@given(st.sets(LETTERS, min_size=1), st.lists(LETTERS), st.integers(1, 10))
def test_metrics_agree_with_set_arithmetic(gold, run, k):
    hits = len(gold & set(list(dict.fromkeys(run))[:k]))
    p, r = hits / k, hits / len(gold)

    found = score(sorted(gold), run, k)

    expected = [p, r, 2 * p * r / (p + r) if hits else 0]
    assert [found[f"{name}@{k}"] for name in ("P", "R", "F1")] == pytest.approx(expected)
    assert found["P@N"] == found["R@N"] == found["F1@N"]


def test_cutoffs_are_sorted_and_distinct():
    assert parse_cutoffs("n, 60,5,60") == (5, 60, "N")


@pytest.mark.parametrize("given", ["", "0", "-1", "2.5", "ten", "9" * 5000])
def test_bad_cutoffs(given):
    with pytest.raises(WorkbenchError, match="--k 10,60,N"):
        parse_cutoffs(given)


def test_precision_of_the_returned_phrases():
    outcomes = [match(answers(["fern", "moss", "ivy"]), run, 10) for run in (["fern", "oak"], [])]

    found = mean_metrics(outcomes, [10], "returned")

    # The means of 1/2 and 0, and of 2 / (2 + 3) and 0.
    assert (found["P@10"], found["F1@10"]) == pytest.approx((0.25, 0.2))


def test_a_curve_has_recall_and_precision_at_each_k():
    outcome = match(answers(["oak", "elm"]), ["oak", "ash", "elm"], 3)

    assert curve([outcome], 3, Experiment()) == [(0.5, 1), (0.5, 0.5), (1, pytest.approx(2 / 3))]


@pytest.mark.parametrize("k", [1, 5, 10, 30])
def test_map_and_ndcg_agree_with_ir_measures(k):
    random, words = Random(k), [f"w{n}" for n in range(40)]
    gold = {str(n): random.sample(words, random.randint(1, 15)) for n in range(50)}
    runs = {name: random.sample(words, random.randint(1, 25)) for name in gold}
    measures = [ir_measures.AP @ k, ir_measures.nDCG @ k]

    found = mean_metrics([match(answers(gold[name]), runs[name], k) for name in gold], [k])

    expected = ir_measures.calc_aggregate(
        measures,
        {name: dict.fromkeys(phrases, 1) for name, phrases in gold.items()},
        {name: {p: -float(rank) for rank, p in enumerate(run)} for name, run in runs.items()},
    )
    assert [found[f"MAP@{k}"], found[f"nDCG@{k}"]] == pytest.approx([expected[m] for m in measures])


def test_at_m_precision_divides_by_all_that_was_returned():
    gold = answers(["fern", "moss", "ivy", "oak"])
    lists = [["fern", "Ferns", "sand", "moss"], []]

    found = per_document([match(gold, listed, WHOLE_LIST) for listed in lists], ["M"])

    # Three distinct phrases, of which two hit: F1 = 2 × 2 / (3 + 4).
    assert (found["P@M"], found["R@M"]) == ([2 / 3, 0], [0.5, 0])
    assert (found["F1@M"], found["nDCG@M"][1]) == ([4 / 7, 0], 0)


def test_present_and_absent_phrases_are_each_cut_at_k_and_scored_against_their_own_gold():
    gold = answers(["fern", "moss", "botany", "ecology", "forest"], "Ferns, moss and sand.")
    run = ["biology", "sand", "botany", "fern", "moss", "geology", "forest"]

    found = mean_metrics([match(gold, run, WHOLE_LIST)], [2, 5, "M"])

    # In the text: sand, FERN, MOSS, of two gold.
    # Not in it: biology, BOTANY, geology, FOREST, of three.
    assert [found[f"F1present@{k}"] for k in (2, 5, "M")] == [2 / 4, 4 / 7, 4 / 5]
    assert [found[f"F1absent@{k}"] for k in (2, 5, "M")] == [2 / 5, 4 / 8, 4 / 7]
    assert [found[f"Rabsent@{k}"] for k in (2, 5, "M")] == [1 / 3, 2 / 3, 2 / 3]


def test_a_document_without_absent_gold_is_skipped():
    found = per_document([match(answers(["oak"], "An oak."), ["elm", "oak"], WHOLE_LIST)], [1, "M"])

    assert (found["Rabsent@1"], found["F1absent@M"], found["F1present@1"]) == ([None], [None], [1])


def linked(gold, link_texts):
    document = GoldDocument("a", "en", "", "The king.", gold, link_texts=link_texts)
    return GoldKeys(document.with_link_texts(), Matcher("porter"))


@pytest.mark.parametrize(
    ("run", "hits"),
    [
        (["Henry", "Louis"], (1, 2)),
        (["the king"], (1,)),
        (["Henry", "the king"], (1, 2)),
        (["the king", "Henry"], (1, 2)),
        (["the king", "Louis", "Henry"], (1, 2)),
    ],
)
def test_a_link_text_of_two_targets_counts_for_either_and_merges_nothing(run, hits):
    found = match(linked(("Henry", "Louis"), (("the king",), ("the King",))), run, 10)

    assert (found.gold, found.present, found.hits) == (2, 2, hits)


TREES = st.sampled_from(["oak", "elm", "ash", "fir", "yew", "pine"])


@given(st.dictionaries(TREES, st.lists(TREES, max_size=3), min_size=1), st.lists(TREES))
def test_link_texts_keep_the_size_of_the_gold_and_lose_no_hit(links, run):
    plain = match(answers(links), run, 10)

    found = match(linked(tuple(links), tuple(map(tuple, links.values()))), run, 10)

    assert found.gold == plain.gold == len(links)
    assert all(bisect(found.hits, k) >= bisect(plain.hits, k) for k in range(1, 7))
