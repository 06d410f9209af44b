"""YAKE gets a fair setting in every language, and a notice says what it was given."""

import pytest
import yake

from tests import generated
from workbench import Workbench, WorkbenchError
from workbench.language import load_language

DANISH = "Gletsjeren er en stor masse af is, som bevæger sig ned gennem dalen."
CZECH = "Ledovec je velká masa ledu, která se pomalu pohybuje údolím, ačkoli bude jaro."


def phrases(text, lang, method="yake"):
    return [found.text for found in Workbench().extract(text, lang, method)]


def theirs(text, **settings):
    return [
        phrase for phrase, _ in yake.KeywordExtractor(top=10, **settings).extract_keywords(text)
    ]


def add_language(code, lines, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(lines), "utf-8")
    Workbench().add_language(code, tmp_path / "corpus.txt", jobs=1)


def test_a_poor_stop_list_gives_way_to_the_workbenchs(caplog):
    ours = set(load_language("da").tokenizer.stopwords)

    assert phrases(DANISH, "da") == theirs(DANISH, stopwords=ours) != theirs(DANISH, lan="da")
    assert phrases(DANISH, "da", "yake:stopwords=yake-only") == theirs(DANISH, lan="da")
    assert phrases(DANISH, "sv") == theirs(DANISH, lan="sv")
    assert caplog.messages == ["In Danish, YAKE is given the workbench's stop list."]


@pytest.mark.parametrize(("code", "its_own"), [("cs", "cz"), ("nb", "no")])
def test_a_list_is_found_under_yakes_name_for_it(tmp_path, code, its_own):
    add_language(code, generated.texts(50), tmp_path)
    assert phrases(CZECH, code) == theirs(CZECH, lan=its_own)


@pytest.mark.parametrize("code", ["eu", "br"])
def test_a_language_that_yake_lacks_runs(tmp_path, code):
    add_language(code, generated.texts(50), tmp_path)
    text = generated.text(99)

    assert phrases(text, code) == phrases(text, code, "yake:stopwords=workbench") != []
    with pytest.raises(WorkbenchError, match="no stop list"):
        phrases(text, code, "yake:stopwords=yake-only")


def test_in_a_script_without_spaces_yake_ranks_words_and_not_clauses(caplog, tmp_path):
    add_language("zh", map(generated.unspaced, range(100)), tmp_path)
    text = generated.unspaced(1000)

    found = Workbench().extract(text, "zh", "yake")

    assert len(found) == 10 and "YAKE is given the workbench's words" in caplog.text
    for phrase in found:
        assert len(phrase.text) <= 6 and "的" not in (phrase.text[0], phrase.text[-1])
        assert {text[start:end] for start, end in phrase.spans} == {phrase.text}
