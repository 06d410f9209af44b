from dataclasses import replace
from importlib.util import find_spec

import pytest

from tests.conftest import skip_or_fail
from workbench.errors import WorkbenchError
from workbench.language import Pos, load_language
from workbench.methods.base import tagger_signature
from workbench.methods.candidates import candidates_of
from workbench.methods.document import Document, Need, Resources
from workbench.text.tagging import compile_pattern


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        (
            "en",
            "The old glacier carves a deep valley.",
            {"old glacier", "glacier", "deep valley", "valley"},
        ),
        ("en", "It is a rule-based system.", {"rule-based system", "system"}),
        ("de", "Der alte Gletscher formt ein Tal.", {"alte Gletscher", "Gletscher", "Tal"}),
    ],
)
def test_noun_phrases_and_their_parts(lang, text, expected):
    language = load_language(lang)
    if not find_spec(language.pos.model):
        skip_or_fail(f"needs the spaCy model {language.pos.model}")
    document = Document(text, Resources(language, language.tokenizer))
    assert set(candidates_of(document, "pos", Need.NOTHING).texts) == expected


def test_only_romance_patterns_let_an_adjective_follow():
    noun, adjective = (compile_pattern(tag).pattern for tag in ("NOUN", "ADJ"))
    tags = "".join(filter(str.isalnum, noun + adjective))
    codes = ["de", "en", "es", "fi", "fr", "it", "pt"]
    patterns = {code: compile_pattern(load_language(code).pos.pattern) for code in codes}
    assert [code for code in codes if patterns[code].fullmatch(tags)] == ["es", "fr", "it", "pt"]


def test_a_missing_model_gets_the_install_command():
    language = replace(load_language("en"), pos=Pos("xx_absent_sm"))
    with pytest.raises(WorkbenchError, match="spacy download xx_absent_sm"):
        tagger_signature(language)
