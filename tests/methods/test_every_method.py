"""The text rules, for each built-in method."""

import math
import os
import re
import subprocess
import sys
import unicodedata
from importlib.resources import files

import pytest

from workbench import Workbench
from workbench.build.resources import build_index
from workbench.methods.registry import BUILT_IN, parse_method
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace

# YAKE cuts its own words, a language model writes its own, and popular reads no text.
METHODS = [name for name in BUILT_IN if name not in ("yake", "llm", "popular")]
WITH_ENCODER = ("keybert", "embedrank", "ranker+neural", "promptrank")
SHIPPED = ("ranker", "ranker+neural")
LANGS = ("en", "de", "it", "fi", "el")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    home = tmp_path_factory.mktemp("trained")
    for lang in LANGS:
        paths = [files("workbench.gold") / "demo" / f"{lang}.xml"]
        Workbench(home).build_gold(lang, "demo", paths, min_links=2, jobs=1)
        build_index(Workspace(home), lang, paths, workers=Workers(1))
    learners = [name for name in METHODS if name not in SHIPPED and parse_method(name).learns]
    Workbench(home).train("demo", None, learners, jobs=1)
    return home


@pytest.fixture(params=METHODS)
def extract(request, trained):
    method = request.param
    if method == "promptrank":
        method += f":model={request.getfixturevalue('t5')}"
    elif method in WITH_ENCODER:
        request.getfixturevalue("encoder")

    def run(lang, text, times=3):
        text = "\n\n".join([text] * times)
        found = Workbench(trained).extract(text, lang, method, top=200)
        if request.param == "related":  # the phrases without spans come from other articles
            found = [keyphrase for keyphrase in found if keyphrase.spans]
        for keyphrase in found:
            assert math.isfinite(keyphrase.score)
            stretches = (unicodedata.normalize("NFC", text[a:b]) for a, b in keyphrase.spans)
            assert keyphrase.text in [" ".join(stretch.split()) for stretch in stretches]
        return found

    run.has_encoder = request.param in WITH_ENCODER
    return run


def words(found):
    return {word for keyphrase in found for word in keyphrase.text.split()}


def test_no_phrase_crosses_punctuation(extract):
    text = "Bees need clover. Honey sells well.\n\nTides\n\nMoon phases"
    found = extract("en", f"{text}\n\ncopper wire -- glass beads;. tin cups")
    assert found
    crossing = "clover Honey|Tides Moon|wire glass|beads tin|[-;.]"
    assert not [keyphrase.text for keyphrase in found if re.search(crossing, keyphrase.text)]


@pytest.mark.parametrize(
    ("lang", "text", "wanted"),
    [
        ("en", "Batteries of the lighthouses failed.", {"Batteries"}),
        ("en", "Carbon-14. Half-life tables.", {"Carbon-14", "Half-life"}),
        ("en", "Our R&D, C++ and C#.", {"R&D", "C++", "C#"}),
    ],
)
def test_words_stay_whole(extract, lang, text, wanted):
    assert wanted <= words(extract(lang, text)) <= set(re.findall(r"[^\s.,]+", text))


@pytest.mark.parametrize(
    ("lang", "text", "spellings"),
    [
        ("it", "Il ciclo, dell'acqua. L’acqua, evapora.", {"acqua"}),
        ("fi", "Ja\u0308rvi on syvä. Järvi, jäätyy.", {"Ja\u0308rvi", "Järvi"}),
        ("el", "ΣΕΙΣΜΟΣ. Ο σεισμός, τελείωσε.", {"ΣΕΙΣΜΟΣ", "σεισμός"}),
        ("de", "İzmir: Straße, STRASSE, Hafen", {"Straße", "STRASSE"}),
        ("en", "sea\u00a0ice, sea ice", {"sea ice"}),
        ("de", "Wasser\u00adkraft, Wasserkraft", {"Wasserkraft"}),
    ],
)
def test_spellings_of_one_word_are_one_phrase(extract, lang, text, spellings):
    found = extract(lang, text)
    assert [len(keyphrase.spans) for keyphrase in found if keyphrase.text in spellings] == [6]
    assert "dell" not in words(found)


@pytest.mark.parametrize("text", ["", "of the and", "basalt", "?!"])
def test_next_to_no_text(extract, text):
    assert words(extract("en", text, times=1)) <= set(text.split())


@pytest.mark.parametrize("sentence", ["Rivers carry silt. ", "Rivers carry silt "])
def test_a_long_repetitive_text(extract, sentence):
    repeats = 100 if extract.has_encoder else 20_000  # a few of an encoder's windows
    assert words(extract("en", sentence * repeats, times=1)) <= {"Rivers", "carry", "silt"}


def test_the_hash_seed_changes_nothing(trained):
    # Loading the encoder in two more processes would take longer than all other tests here.
    names = [name for name in (*METHODS, "yake") if name not in WITH_ENCODER]
    script = (
        "from workbench import Workbench\n"
        f"for name in {names}:\n"
        f"    print(Workbench({str(trained)!r}).extract('oak, elm, ash, fir, yew', 'en', name))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and first.count(b"oak") >= len(names) - 3
