import math
from importlib.metadata import EntryPoint

import numpy as np
import pytest
import yake

from tests import generated
from tests.scoring import store_gold
from workbench import Workbench, WorkbenchError
from workbench.language import load_language
from workbench.methods import registry
from workbench.reference.counts import open_starter


def scores(text, method, top=100):
    return {
        keyphrase.text: keyphrase.score
        for keyphrase in Workbench().extract(text, "en", method, top)
    }


def test_firstphrases_takes_the_runs_in_order():
    found = scores("The sea ice and the wind. Wind of winter, sea ice.", "firstphrases")
    assert list(found) == ["sea ice", "wind", "winter"]


def test_singlerank_agrees_with_a_solved_linear_system():
    words = [word.strip(".,") for word in generated.text(3, 60).split()]
    nodes = sorted(set(words) - {"the", "of", "and"})
    weights = np.zeros((len(nodes), len(nodes)))
    for i, one in enumerate(words):
        for other in words[i + 1 : i + 10]:
            if one != other and one in nodes and other in nodes:
                weights[nodes.index(one), nodes.index(other)] += 1
    weights += weights.T
    ranks = np.linalg.solve(
        np.eye(len(nodes)) - 0.85 * weights / weights.sum(0), [0.15] * len(nodes)
    )

    found = scores(generated.text(3, 60), "singlerank")
    assert len(found) > 10
    for phrase, score in found.items():
        assert score == pytest.approx(sum(ranks[nodes.index(w)] for w in phrase.split()), abs=1e-5)


def test_kpminer_by_hand():
    # No word is in the reference. Of 3 + 3 + 4 occurrences 3 are compound: B = 10 / (3 × 2.3).
    found = scores("Balax gorux. Balax gorux. Balax gorux. Gorux.", "kpminer")
    idf = math.log2(open_starter(load_language("en")).blocks + 1)
    # The single words then lose the occurrences inside the pair.
    expected = {"Balax gorux": 3 * idf * 10 / 6.9, "gorux": idf, "Balax": 0}
    assert found == pytest.approx(expected)


def test_rake_by_hand():
    # Degree over frequency: sea 2/1, ice (2 + 1)/2, wind 1/1.
    assert scores("Sea ice and the wind of ice.", "rake") == {"Sea ice": 3.5, "ice": 1.5, "wind": 1}


def test_the_yake_adapter_gives_yakes_own_list():
    text = generated.text(1)
    theirs = yake.KeywordExtractor(lan="en", n=3, top=80).extract_keywords(text)
    assert list(scores(text, "yake", 80).items()) == [(phrase, -score) for phrase, score in theirs]


def longest_words(text):
    return sorted(text.replace(".", "").split(), key=len, reverse=True)


def test_a_function_is_a_method(home):
    assert Workbench().extract("An icy fjord.", "en", longest_words, 1)[0].spans == ((7, 12),)
    store_gold(home, {"a": ["moraine", "ice"], "b": ["sea", "dune"]})
    found = Workbench().evaluate(methods={"mine": lambda text: ["ice", "fjord"]}, k=2, jobs=2)
    assert [(result.method, result.metrics["P@2"]) for result in found.results] == [("mine", 0.25)]


@pytest.mark.parametrize("result", ["ice", None, [("a", 1), ("b", 2), ("c", 0)], [3]])
def test_a_function_that_returns_no_ranking_is_refused(result):
    with pytest.raises(WorkbenchError, match="lambda"):
        Workbench().extract("ice", "en", lambda text: result)


def test_a_plugin_is_found_by_its_entry_point_and_a_broken_one_is_named(cli, tmp_path, monkeypatch):
    about = tmp_path / "mine-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: mine\nVersion: 1\n")
    entries = [
        EntryPoint("longest", f"{__name__}:longest_words", registry.GROUP),
        EntryPoint("broken", "absent_module:f", registry.GROUP),
    ]
    lines = [f"[{registry.GROUP}]", *(f"{entry.name} = {entry.value}" for entry in entries)]
    (about / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path)

    assert list(scores("An icy fjord.", "longest")) == ["fjord", "icy", "An"]
    assert "uninstall mine" in " ".join(cli("methods").out.split())
