import random
import unicodedata
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import generated
from workbench.language import load_language
from workbench.text.pieces import pack_pieces
from workbench.text.survey import train_pieces
from workbench.text.tokenizer import Tokenizer
from workbench.text.words import cut_from_parts, scan

KINDS = ("word", "stem", "lemma", "sentencepiece", "unspaced")
AWKWARD = st.text("lséÄß'’:n.-,&+# \n\u00ad\u0301Σά1ﬁ½…山川海のがแม่น้ำकिाשלום한")


@cache
def tokenizer(kind, lang="fi"):
    language = load_language(lang)
    if kind in ("stem", "lemma"):
        return language.conflating(kind)
    if kind == "unspaced":
        model = train_pieces(generated.unspaced(0, 3000), Tokenizer(spaced=False), 200)
        return Tokenizer(spaced=False, pieces=pack_pieces(model))
    if kind == "sentencepiece":
        chance = random.Random(0)
        roots = ["".join(chance.choices("bdghjkmnoprtuvy", k=5)) for _ in range(1000)]
        words = [
            root + end
            for root in roots
            for end in chance.choices(("ssa", "lle", "sta", "ssa", "lle"))
        ]
        model = train_pieces(" ".join(words), language.tokenizer, 100)
        return replace(language.tokenizer, kind=kind, pieces=pack_pieces(model))
    return language.tokenizer


def keys(each, text):
    tokens = each.tokenize(text)
    return [tokens.keys[kind] for kind in tokens.types]


@pytest.mark.parametrize("kind", KINDS)
@given(st.text() | AWKWARD)
def test_spans_cut_out_their_tokens_and_normal_forms_agree(kind, text):
    each = tokenizer(kind)
    tokens = each.tokenize(text)
    assert (tokens.starts < tokens.ends).all() and (tokens.ends[:-1] <= tokens.starts[1:]).all()
    written = [text[start:end] for start, end in tokens.spans(*[np.arange(len(tokens))] * 2)]
    assert each.keys([word.replace("ʼ", "'") for word in written]) == keys(each, text)
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert keys(each, composed) == keys(each, decomposed)


@given(st.sampled_from(["en", "fi", "it"]), AWKWARD | st.text().map(lambda t: t.replace("_", "")))
def test_the_quick_scan_of_long_texts_cuts_as_the_pattern_does(lang, text):
    each, text = load_language(lang).tokenizer, text.replace("ʼ", "'")

    def plain(starts, ends, breaks, types, spellings):
        words = [spellings[kind] for kind in types]
        return starts.tolist(), ends.tolist(), breaks[1:].tolist(), words

    text = f"a {text}"
    expected = cut_from_parts(each.pattern_for(text).split(text))
    assert plain(*scan(text, each.joiners, each.pattern_for)) == plain(*expected)


@pytest.mark.parametrize(
    ("kind", "lang", "text"),
    [
        ("stem", "fi", "talossa talosta talolle"),
        ("lemma", "de", "Haus Häuser Häusern"),
        ("lemma", "en", "mouse mice"),
        ("sentencepiece", "fi", "kotu kotussa kotulle"),
    ],
)
def test_inflected_forms_share_a_key(kind, lang, text):
    assert len(set(keys(tokenizer(kind, lang), text))) == 1
    assert len(set(keys(tokenizer("word", lang), text))) == len(text.split())


@pytest.mark.parametrize("text", ["हिन्दी भाषा", "مَدْرَسَة كبيرة", "שָׁלוֹם עולם", "แม่น้ำ ภูเขา"])
def test_combining_marks_and_right_to_left_words_stay_whole(text):
    tokens = Tokenizer().tokenize(text)
    assert [text[a:b] for a, b in tokens.spans(*[np.arange(len(tokens))] * 2)] == text.split()


def test_unspaced_text_is_cut_into_its_words():
    # A frequent pair of words may become one piece, but no word is cut in two.
    pieces = keys(tokenizer("unspaced"), "".join(generated.HAN_WORDS) + "CO2")
    assert pieces.pop() == "co2" and len(pieces) > 30
    assert {len(piece) for piece in pieces} <= {2, 4}


def test_training_is_repeatable():
    assert tokenizer.__wrapped__("sentencepiece") == tokenizer("sentencepiece")
