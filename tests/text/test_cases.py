"""Small texts that break similar tools."""

import os
import re
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.language import language_folders, load_language


def counts(lang, text):
    found = Workbench().extract(text, lang, "tfidf:min_count=1", top=999)
    return {keyphrase.text: len(keyphrase.spans) for keyphrase in found}


@pytest.mark.parametrize(
    ("text", "longer"),
    [
        (
            "Bees need clover. Honey sells.",
            {"Bees need", "need clover", "Bees need clover", "Honey sells"},
        ),
        ("Tides\n\nMoon phases", {"Moon phases"}),
        ("Moon\r\nphases\r\n\r\nTides", {"Moon phases"}),
        ("copper wire -- glass beads;. tin cups", {"copper wire", "glass beads", "tin cups"}),
    ],
)
def test_no_phrase_crosses_a_boundary(text, longer):
    assert {phrase for phrase in counts("en", text) if " " in phrase} == longer


def test_every_phrase_is_a_stretch_of_the_text():
    text = "Batteries of the lighthouses failed."
    found = counts("en", text)
    assert len(found) == 5 + 4 + 3 + 2
    assert all(f" {phrase} " in f" {text[:-1]} " for phrase in found)


@pytest.mark.parametrize(
    ("lang", "text", "words"),
    [
        ("en", "Carbon-14 dates half-timbered barns.", "Carbon-14 dates half-timbered barns"),
        ("de", "2,5 Liter", "2,5 Liter"),
        ("en", "Our R&D uses Node.js", "Our R&D uses Node.js"),
        ("en", "C++ C# C.", "C++ C# C"),
        ("en", "Mozart's operas", "Mozart operas"),
        ("fi", "EU:n laki", "EU laki"),
        ("de", "Obst z. B. Äpfel", "Obst z B Äpfel"),
    ],
)
def test_words_of_one_run(lang, text, words):
    tokens = load_language(lang).tokenizer.tokenize(text)
    assert [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)] == words.split()
    assert not tokens.breaks[1:].any()


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "C++, C# and C.", {"C++": 1, "C#": 1, "C": 1}),
        ("it", "Il ciclo dell'acqua. L’acqua evapora.", {"acqua": 2, "dell": 0, "dell'": 0}),
        ("fi", "Ja\u0308rvi on syvä. Järvi jäätyy.", {"Järvi": 2}),
        ("el", "ΣΕΙΣΜΟΣ. Ο σεισμός τελείωσε.", {"ΣΕΙΣΜΟΣ": 2, "σεισμόσ": 0}),
        ("de", "İzmir: Straße, STRASSE, Hafen", {"Straße": 2, "STRASSE": 0}),
        ("en", "sea\u00a0ice, sea ice", {"sea ice": 2}),
        ("de", "Wasser\u00adkraft, Wasserkraft", {"Wasserkraft": 2}),
    ],
)
def test_spellings_of_one_word(lang, text, expected):
    found = counts(lang, text)
    assert {phrase: found.get(phrase, 0) for phrase in expected} == expected


def test_spans_count_code_points_of_the_original():
    found = Workbench().extract("İzmir: Straße, STRASSE, Hafen", "de", "likey:min_count=1")
    assert {keyphrase.text: keyphrase.spans for keyphrase in found}["Hafen"] == ((24, 29),)


@pytest.mark.parametrize(("text", "size"), [("", 0), ("of the and", 6), ("basalt", 1), ("?!", 0)])
def test_next_to_no_text(text, size):
    assert len(counts("en", text)) == size


@pytest.mark.parametrize("sentence", ["Rivers carry silt. ", "Rivers carry silt "])
def test_a_long_repetitive_text(sentence):
    assert counts("en", sentence * 100_000)["Rivers carry silt"] == 100_000


def test_the_hash_seed_changes_nothing():
    command = [sys.executable, "-m", "workbench", "extract", "-l", "en", "--format", "jsonl"]
    first, second = (
        subprocess.check_output(
            command,
            input=b"oak, elm, ash, fir, yew. " * 2,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    )
    assert first == second
    assert b"yew" in first


def test_language_codes():
    assert [load_language(code).code for code in ("DE", "pt-BR")] == ["de", "pt"]
    with pytest.raises(WorkbenchError, match="da, de, el, en, es, fi, fr, it, nl, pt, sv"):
        load_language("ge")


TOKENIZERS = [load_language(code).tokenizer for code in language_folders()]


@given(st.sampled_from(TOKENIZERS), st.text() | st.text("lséÄ'’:n.-, \n\u00adΣά1"))
def test_spans_cut_out_their_tokens_in_any_normal_form(tokenizer, text):
    assume(not re.search("[-\u00ad] *\n", text))  # a word that is broken over lines is mended

    def keys(form):
        tokens = tokenizer.tokenize(form)
        found = [tokens.keys[kind] for kind in tokens.types]
        spans = tokens.spans(*[np.arange(len(tokens))] * 2)
        assert tokenizer.keys([form[a:b] for a, b in spans]) == found
        return found

    assert keys(unicodedata.normalize("NFC", text)) == keys(unicodedata.normalize("NFD", text))
