import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.language import load_language
from workbench.text.matching import Matcher

ENGLISH = Matcher("porter")


@pytest.mark.parametrize(
    ("phrase", "key"),
    [
        ("web-services", "web servic"),
        ("  Cell\u00a0\nMembranes ", "cell membran"),
        ("snake_case", "snake case"),
        ("l'eau L’eau lʼeau", "l eau l eau l eau"),
        ("hydro\u00adpower", "hydropow"),
        ("salt -- pepper", "salt pepper"),
        ("?!", ""),
    ],
)
def test_keys(phrase, key):
    assert ENGLISH.key(phrase) == key


def test_exact_matching_only_leaves_out_the_stemming():
    assert Matcher("porter", "exact").key("Web-Services") == "web services"


def test_what_comes_stemmed_is_not_stemmed_again():
    # Porter would go on from "databas" to "databa".
    assert ENGLISH.key("databas", stemmed=True) == ENGLISH.key("databases") == "databas"


def test_marks_stay_in_their_words():
    assert Matcher(None).key("हिन्दी भाषा") == "हिन्दी भाषा"


def test_presence_needs_whole_words_in_order():
    keys = [ENGLISH.key(text) for text in ("cell walls", "wall cell", "plan", "plant", "")]

    assert ENGLISH.present(keys, "Plants have a cell-wall.") == [True, False, False, True, False]


def test_spaces_are_ignored_in_an_unspaced_script():
    matcher = Matcher(None, spaced=False)

    assert matcher.key("東京 大学") == matcher.key("東京大学")
    assert matcher.present(["東京大学", "京都"], "私は東京大学に行く。") == [True, False]


def test_unknown_mode_lists_the_choices():
    with pytest.raises(WorkbenchError, match="stem, exact"):
        Matcher("porter", "fuzzy")


@given(st.text())
def test_composed_and_decomposed_text_match(text):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))

    assert ENGLISH.key(composed) == ENGLISH.key(decomposed)


@pytest.mark.parametrize(
    ("code", "inflected", "base"),
    [
        ("en", "Field mice", "field mouse"),
        ("de", "alte HÄUSER", "altes Haus"),
        ("de", "Spiele", "Spiel"),
        ("de", "STRASSEN", "Straße"),
        ("fi", "sodat", "sota"),
        ("el", "σεισμούς", "σεισμός"),
    ],
)
def test_lemmas_match_inflected_forms(code, inflected, base):
    language = load_language(code)
    by_lemma, exactly = language.matcher("lemma"), language.matcher("exact")

    assert by_lemma.key(inflected) == by_lemma.key(base)
    assert exactly.key(inflected) != exactly.key(base)


def test_lemmas_keep_apart_what_a_stemmer_confuses():
    by_lemma = load_language("en").matcher("lemma")

    assert ENGLISH.key("university") == ENGLISH.key("universe")
    assert by_lemma.key("universities") == "university" != by_lemma.key("universe")


def test_a_language_without_lemmas_is_refused():
    with pytest.raises(WorkbenchError, match="no lemmas for 'th'"):
        Matcher(None, "lemma", lemmatizer="th")


def test_keys_of_a_list_stay_apart_whatever_the_phrases_hold():
    phrases = ["Cats, dogs", "", "\0", "a \0 B", "--", "Über\nalles", "\ud800x"]

    assert ENGLISH.keys(phrases) == ["cat dog", "", "", "a b", "", "über all", "x"]
    assert ENGLISH.keys([]) == []
