"""stored-format-1/ was written by the first release. Every later one must open it as it is."""

import json
import shutil
from pathlib import Path

import pytest

from workbench import Workbench

STORED = Path(__file__).with_name("stored-format-1")
# The workspace was built from the English demo wiki. This is of the same kind, but new to it.
TEXT = "A glacier is slow ice. The glacier ends in the ocean, and the ocean melts the glacier."


@pytest.fixture
def bench(home):
    shutil.copytree(STORED, home)
    return Workbench(home)


def test_all_of_it_opens(bench, cli, home):
    found = json.loads(cli("languages", "-l", "en,xx", "--format", "json").out)
    assert "damaged" not in json.dumps(found)
    assert len(cli("gold", "export", "demo", "-l", "en").out.splitlines()) == 10
    assert len(bench.evaluate("demo", "en", jobs=1).results) == 6
    assert bench.score(home / "evaluation").results[0].documents == 10


@pytest.mark.parametrize(
    ("lang", "method", "tokenizer"),
    [
        ("en", "likey", "word"),
        ("en", "tfidf", "sentencepiece"),
        ("en", "indoc+qpp", "word"),
        ("en", "kea", "word"),
        ("en", "ranker", "word"),
        ("xx", "tfidf+p", "word"),
    ],
)
def test_it_ranks_as_the_release_that_stored_it(bench, lang, method, tokenizer):
    """A change detector: other tests show that the formulas are right."""
    then = json.loads((STORED / "scores.json").read_text())[f"{lang} {method} {tokenizer}"]
    now = bench.extract(TEXT, lang, method, tokenizer=tokenizer)
    assert then and {keyphrase.text: keyphrase.score for keyphrase in now} == pytest.approx(
        then, abs=1e-3
    )


def test_gold_list_measures_its_sets_as_evaluate_does(bench):
    (listed,) = bench.gold_sets("en")
    (result,) = bench.evaluate("demo", "en", "likey", jobs=1).to_json()["results"]

    assert listed["gold_present"] == pytest.approx(result["gold_present"])
    assert listed["gold_size"] == pytest.approx(result["gold_size"])


def test_its_index_works_beside_a_new_reference(bench, tmp_path):
    (tmp_path / "corpus.txt").write_text(f"{TEXT}\n" * 50)
    bench.build_reference(tmp_path / "corpus.txt", "en", force=True, jobs=1)

    (result,) = bench.evaluate("demo", "en", "ranker+qpp", jobs=1).results

    assert result.documents == 10 and result.metrics["P@10"] > 0


def test_its_reference_keeps_the_rules_that_it_was_built_with(bench):
    text = "The gla-\ncier melts. The gla-\ncier grows."

    def words(reference):
        return {
            keyphrase.text for keyphrase in bench.extract(text, "en", "tfidf", reference=reference)
        }

    assert "cier" in words("default") and "glacier" in words("starter")
