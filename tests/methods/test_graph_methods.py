"""TopicRank, MultipartiteRank and PositionRank, against plain code and sums done by hand."""

from fractions import Fraction
from itertools import combinations, product
from math import exp
from statistics import mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import generated
from workbench import Workbench, WorkbenchError

# Neither stop words nor changed by the stemmer.
WORDS = ["oak", "elm", "ash", "fir", "yew", "birch", "larch", "rowan", "beech"]
RUNS = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(" ".join), min_size=1, max_size=25
)


def extract(text, method):
    return Workbench().extract(text, "en", method, 10**6, explain=True)


def scores(text, method):
    return {keyphrase.text: keyphrase.score for keyphrase in extract(text, method)}


def places_of(runs):
    """In the text `" and ".join(runs)`."""
    places, place = {}, 0
    for run in runs:
        places.setdefault(run, []).append(place)
        place += len(run.split()) + 1
    return places


def plain_topics(phrases):
    def similarity(pair):
        sets = product(*([set(phrase.split()) for phrase in topics[n]] for n in pair))
        return mean(Fraction(len(a & b), len(a | b)) for a, b in sets)

    topics = [[phrase] for phrase in phrases]
    while len(topics) > 1:
        first, second = best = max(combinations(range(len(topics)), 2), key=similarity)
        if similarity(best) < Fraction(1, 4):
            break
        topics[first] += topics.pop(second)
    return topics


def nearness(places, some, others):
    pairs = (pair for a, b in product(some, others) for pair in product(places[a], places[b]))
    return sum(1 / abs(p - q) for p, q in pairs)


def solved(nodes, weight, bias=None):
    """PageRank as a linear system. `weight(i, j)` is that of the edge from i to j."""
    into = np.array([[weight(i, j) for i in nodes] for j in nodes], float)
    moves = into / np.maximum(into.sum(axis=0), 1e-99)
    bias = np.ones(len(nodes)) if bias is None else bias
    return np.linalg.solve(np.eye(len(nodes)) - 0.85 * moves, 0.15 * bias)


def test_topicrank_by_hand():
    # "sea ice" and "ice" are one topic, at 0 and 4; wind is at 2, and rain at 5. The weights are
    # 1/2 + 1/2 for ice and wind, 1/5 + 1 for ice and rain, and 1/3 for wind and rain.
    found = extract("Sea ice, wind and ice, rain.", "topicrank")

    ice, rain, wind = (keyphrase.score for keyphrase in found)
    assert [keyphrase.text for keyphrase in found] == ["Sea ice", "rain", "wind"]
    assert found[0].features == {"topic_phrases": 2, "topic_count": 2}
    assert ice == pytest.approx(0.15 + 0.85 * (wind * 3 / 4 + rain * 18 / 23), abs=1e-5)
    assert wind == pytest.approx(0.15 + 0.85 * (ice * 5 / 11 + rain * 5 / 23), abs=1e-5)
    assert ice + rain + wind == pytest.approx(3, abs=1e-5)


def test_multipartiterank_by_hand():
    # Wind is two words from either ice, and gets all that they send: w = .15 + .85 (3 − w).
    wind = 2.7 / 1.85
    # Its edge to the topic's first phrase, at position 1, weighs 1 + 1.1e times the other.
    share = 1 / (2 + 1.1 * exp(1))
    expected = {"wind": wind, "ice": 0.15 + 0.85 * wind * share}
    expected["Sea ice"] = 0.15 + 0.85 * wind * (1 - share)

    assert scores("Sea ice, wind and ice.", "multipartiterank") == pytest.approx(expected, abs=1e-5)


@settings(max_examples=40)
@given(RUNS)
def test_both_topic_methods_agree_with_plain_code(runs):
    text, places = " and ".join(runs), places_of(runs)
    topics = plain_topics(places)
    topic_of = {phrase: topic for topic in topics for phrase in topic}

    def promoted(i, j):
        first, *others = topic_of[j]
        if i in topic_of[j]:
            return 0
        boost = 1.1 * exp(1 / (places[j][0] + 1)) if j == first else 0
        return nearness(places, [i], [j]) + boost * nearness(places, [i], others)

    of_topics = solved(topics, lambda i, j: 0 if i is j else nearness(places, i, j))
    expected = {topic[0]: score for topic, score in zip(topics, of_topics, strict=True)}
    assert scores(text, "topicrank") == pytest.approx(expected, abs=1e-5)
    expected = dict(zip(places, solved(list(places), promoted), strict=True))
    assert scores(text, "multipartiterank") == pytest.approx(expected, abs=1e-5)


def test_a_very_frequent_phrase_weighs_as_in_plain_code():
    runs = ["oak"] * 150 + ["elm", "oak", "ash"]
    places = places_of(runs)

    expected = solved(list(places), lambda i, j: 0 if i == j else nearness(places, [i], [j]))

    found = scores(" and ".join(runs), "topicrank")
    assert [found[phrase] for phrase in places] == pytest.approx(expected, abs=1e-5)


def test_a_quarter_of_the_stems_makes_one_topic():
    text = "oak elm, elm ash fir"
    assert list(scores(text, "topicrank")) == ["oak elm"]
    assert len(scores(text, "topicrank:overlap=0.26")) == 2


@pytest.mark.parametrize("method", ["topicrank", "multipartiterank"])
def test_equal_scores_go_to_the_earlier_phrase(method):
    assert list(scores("yew, oak, elm, ash", method)) == ["oak", "elm", "yew", "ash"]


@pytest.mark.parametrize("window", [2, 10])
def test_positionrank_agrees_with_a_solved_linear_system(window):
    text = generated.text(3, 60)
    places = {}
    for place, word in enumerate(text.split(), 1):
        if word.strip(".,") not in ("the", "of", "and"):
            places.setdefault(word.strip(".,"), []).append(place)
    bias = np.array([sum(1 / place for place in own) for own in places.values()])

    def weight(i, j):
        return sum(abs(p - q) < window for p, q in product(places[i], places[j])) if i != j else 0

    ranks = dict(zip(places, solved(list(places), weight, bias / bias.mean()), strict=True))

    found = scores(text, f"positionrank:window={window}")
    assert max(len(phrase.split()) for phrase in found) == 3
    expected = {phrase: sum(map(ranks.get, phrase.split())) for phrase in found}
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", ["topicrank:overlap=0", "positionrank:window=1"])
def test_a_setting_without_sense_is_refused(method):
    with pytest.raises(WorkbenchError, match=method.partition("=")[0]):
        extract("oak", method)
