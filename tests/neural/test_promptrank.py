import json
import shutil

import pytest

from tests.conftest import require
from workbench import Workbench, WorkbenchError
from workbench.language import load_language
from workbench.methods.neural import promptrank
from workbench.methods.neural.encoder import model_files
from workbench.methods.registry import parse_method

TEXT = (
    "Sea ice forms when ocean water freezes. The extent of sea ice changes with the seasons, and "
    "Arctic ice floes drift with the wind. The secretary bought a stapler."
)


def extract(model, text=TEXT, options="", **more):
    return Workbench().extract(text, "en", f"promptrank:model={model}{options}", top=999, **more)


def plain_scores(folder, text, phrases):
    """By the formula, with a whole forward pass for each phrase."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    network = AutoModelForSeq2SeqLM.from_pretrained(folder)
    book = tokenizer(f'Book:"{text}"', truncation=True, max_length=512, return_tensors="pt")
    words, scores = len(text.split()), {}
    for phrase in phrases:
        sentence = f"This book mainly talks about {phrase.text.lower()} ."
        pieces = tokenizer.tokenize(sentence)
        ids = [network.config.decoder_start_token_id, *tokenizer.convert_tokens_to_ids(pieces[1:])]
        with torch.no_grad():
            chances = network(**book, decoder_input_ids=torch.tensor([ids])).logits[0].softmax(1)
        scored = range(pieces.index("▁about"), len(pieces) - 1)
        total = sum(chances[place - 1, ids[place]].log().item() for place in scored)
        position = len(text[: phrase.spans[0][0]].split())
        scores[phrase.text] = total / len(scored) ** 0.6 * (position / words + 1.2e8 / words**3)
    return scores


@pytest.mark.parametrize(
    ("text", "candidates"),
    [(TEXT, "nouns"), (TEXT, "ngrams"), (TEXT + " Thermohaline circulation." * 120, "nouns")],
    ids=["nouns", "ngrams", "over 512 tokens"],
)
def test_scores_are_those_of_a_whole_pass_for_each_phrase(t5, monkeypatch, text, candidates):
    monkeypatch.setattr(promptrank, "_PHRASES_AT_ONCE", 3)

    found = extract(t5, text, f":candidates={candidates}")

    expected = plain_scores(model_files(t5).folder, text, found)
    assert {"seasons", "stapler"} <= expected.keys()
    assert {phrase.text: phrase.score for phrase in found} == pytest.approx(expected, rel=1e-4)
    assert [phrase.text for phrase in found] == sorted(expected, key=expected.get, reverse=True)


def test_an_encoder_decoder_of_another_kind(t5, tmp_path):
    import torch
    from transformers import AutoTokenizer, BartConfig, BartForConditionalGeneration

    torch.manual_seed(0)
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 2, "init_std": 0.5}
    BartForConditionalGeneration(BartConfig(vocab_size=32_128, **sizes)).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(model_files(t5).folder).save_pretrained(tmp_path)

    found = extract(tmp_path)

    expected = plain_scores(tmp_path, TEXT, found)
    assert len(found) > 5
    assert {phrase.text: phrase.score for phrase in found} == pytest.approx(expected, rel=1e-4)


def test_a_text_is_encoded_once_and_so_are_its_keys_for_the_decoder(t5):
    _, network = promptrank._load(model_files(t5))
    parts = network.encoder, network.decoder.block[0].layer[1].EncDecAttention.k
    calls = []

    with (
        parts[0].register_forward_hook(lambda *_: calls.append("text")),
        parts[1].register_forward_hook(lambda *_: calls.append("keys")),
    ):
        found = extract(t5, options=":candidates=ngrams")

    assert len(found) > promptrank._PHRASES_AT_ONCE
    assert calls == ["text", "keys"]


def test_with_a_tagger_the_candidates_are_the_longest_runs(t5, tagger):
    text = "We study the large relational database management system, and a valley is deep."

    found = extract(t5, text, ":candidates=pos")

    expected = {"large relational database management system", "valley"}
    assert {phrase.text for phrase in found} == expected


def test_a_text_counts_as_its_first_512_words_and_a_note_says_so(t5, cli, tmp_path):
    opening = "Glaciers carve the valleys. " * 128
    (path := tmp_path / "long.txt").write_text(f"{opening}Volcanoes melt the glaciers. " * 3)

    whole, cut = extract(t5, path.read_text()), extract(t5, opening.strip())

    assert [(phrase.text, phrase.score) for phrase in whole] == [(p.text, p.score) for p in cut]
    assert max(end for phrase in whole for _, end in phrase.spans) > 2 * len(opening)
    told = cli("extract", path, "-l", "en", "-m", f"promptrank:model={t5}").err
    assert "Only the first 512 words" in told


def test_the_explanation_has_both_factors(t5):
    (phrase,) = (phrase for phrase in extract(t5, explain=True) if phrase.text == "seasons")

    # Fifteen of the 29 words stand before it.
    assert phrase.features["position_penalty"] == pytest.approx(15 / 29 + 1.2e8 / 29**3, abs=1e-3)
    product = phrase.features["log_likelihood"] * phrase.features["position_penalty"]
    assert phrase.score == pytest.approx(product)
    assert [TEXT[start:end] for start, end in phrase.spans] == ["seasons"]


def test_other_texts_and_workers_change_nothing(t5):
    texts = [TEXT, "", "The striker scored a \ud800 goal."]

    together = Workbench().extract_many(texts, "en", f"promptrank:model={t5}", top=999, jobs=2)

    assert list(together) == [extract(t5, text) for text in texts]


def test_the_default_model_is_only_for_english(t5, monkeypatch):
    monkeypatch.setattr(promptrank, "DEFAULT_MODEL", t5)
    default, own = (
        parse_method(f"promptrank:model={name}") for name in (t5, model_files(t5).folder)
    )
    english, finnish = load_language("en"), load_language("fi")

    assert "reads only English" in default.check(finnish)[0]
    assert default.check(english) == own.check(finnish) == ()
    assert default.version == f"{t5}@{model_files(t5).folder.name[:12]}"


def test_the_default_model_is_refused_for_a_script_that_it_cannot_read(t5, monkeypatch):
    monkeypatch.setattr(promptrank, "DEFAULT_MODEL", t5)
    method = parse_method(f"promptrank:model={t5}")

    with pytest.raises(WorkbenchError, match="cannot read the script of Greek"):
        method.check(load_language("el"))
    latin = ["da", "de", "es", "fi", "fr", "it", "nl", "pt", "sv"]
    assert all(method.check(load_language(code)) for code in latin)


def test_a_model_without_a_decoder_is_refused(t5, encoder, tmp_path):
    from transformers import T5EncoderModel

    with pytest.raises(WorkbenchError, match="needs an encoder-decoder"):
        extract(encoder)
    # These settings promise a decoder, whose weights the library would draw at random.
    T5EncoderModel.from_pretrained(model_files(t5).folder).save_pretrained(tmp_path)
    for name in "config.json", "tokenizer.json":
        shutil.copyfile(model_files(t5).folder / name, tmp_path / name)
    with pytest.raises(WorkbenchError, match="lacks weights"):
        extract(tmp_path)


def test_no_code_of_a_model_runs(tmp_path):
    require("transformers")
    settings = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "model.safetensors").touch()

    with pytest.raises(WorkbenchError, match="custom code"):
        extract(tmp_path)
    assert not (tmp_path / "ran").exists()
