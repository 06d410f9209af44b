"""A peer that is at a disadvantage in a language says so."""

import pytest
import yake

from tests import generated
from tests.scoring import store_gold
from workbench import Workbench

DANISH = "Gletsjeren er en stor masse af is, som bevæger sig ned gennem dalen."


def test_yakes_tiny_danish_stop_list_is_told_with_the_cure(cli, home):
    store_gold(home, {"a": ["gletsjer"], "b": ["moræne"]}, "da")
    size = len(yake.KeywordExtractor(lan="da").stopword_set)

    outcome = cli("evaluate", "-m", "yake", "-j", 1)

    said = " ".join((outcome.err + outcome.out).split())
    assert said.count(f"stop list for Danish has only {size} words") == 1
    assert "-m yake:stopwords=workbench" in " ".join(outcome.out.split())


@pytest.mark.parametrize(
    ("lang", "method", "notices"),
    [("da", "yake", 1), ("da", "yake:stopwords=workbench", 0), ("en", "yake", 0)],
)
def test_only_an_unfair_setting_gets_a_notice(caplog, lang, method, notices):
    assert Workbench().extract(DANISH, lang, method)
    assert caplog.text.count("YAKE's own stop list") == notices


@pytest.mark.parametrize("method", ["yake", "yake:stopwords=workbench"])
def test_a_script_that_yake_cannot_cut_is_told(caplog, tmp_path, method):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(map(generated.unspaced, range(100))), "utf-8")
    Workbench().add_language("zh", corpus, jobs=1)
    text = generated.unspaced(1000)

    found = Workbench().extract(text, "zh", method)

    assert "YAKE cannot cut" in caplog.text and "-m rake" in caplog.text
    # As the notice says, it cuts no clause.
    clauses = {clause for keyphrase in found for clause in keyphrase.text.split("。")}
    assert clauses and clauses <= set(text.split("。"))
