"""Encoders other than the default. Each is a tiny one with random weights, but of the real kind."""

import json

import numpy as np
import pytest

from workbench import Workbench, WorkbenchError
from workbench.methods.neural.encoder import load_encoder

TEXT = "Sea ice forms in the ocean."
WORDS = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "query",
    "passage",
    ":",
    ".",
    "sea",
    "ice",
    "forms",
    "in",
    "the",
    "ocean",
]
VOCABULARY = {word: number for number, word in enumerate(WORDS)}


@pytest.fixture
def saved(encoder, tmp_path):
    """Saves a transformer under a name, and returns its folder and the model."""
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    def save(name, **options):
        set_seed(0)
        sizes = {"hidden_size": 12, "num_hidden_layers": 1, "max_position_embeddings": 24}
        BertModel(BertConfig(vocab_size=len(WORDS), **sizes)).save_pretrained(tmp_path / "bert")
        BertTokenizer(VOCABULARY).save_pretrained(tmp_path / "bert")
        model = SentenceTransformer(str(tmp_path / "bert"), **options)
        model.save(str(tmp_path / name), create_model_card=False)
        return tmp_path / name, model

    return save


def scores(method, text=TEXT):
    return {found.text.lower(): found.score for found in Workbench().extract(text, "en", method)}


@pytest.mark.parametrize("method", ["embedrank", "keybert"])
@pytest.mark.parametrize(
    ("name", "options", "for_phrase", "for_text"),
    [
        ("e5-small-v2", {}, "query: ", "query: "),
        ("my_multilingual-E5-base", {}, "query: ", "query: "),
        ("run-3e5-base5", {}, "", ""),
        ("own", {"prompts": {"query": "query: ", "passage": "passage: "}}, "query: ", "passage: "),
        ("own", {"prompts": {"any": "the: "}, "default_prompt_name": "any"}, "the: ", "the: "),
    ],
)
def test_a_model_gets_its_prompts(saved, method, name, options, for_phrase, for_text):
    folder, model = saved(name, **options)

    texts = [f"{for_phrase}ocean", for_text + TEXT]
    phrase, text = model.encode(texts, prompt="", normalize_embeddings=True)
    assert scores(f"{method}:model={folder}")["ocean"] == pytest.approx(phrase @ text, abs=2e-4)


def test_a_window_leaves_room_for_the_prompt(saved):
    folder, model = saved("e5-tiny")

    parts = [part for part, _ in load_encoder(str(folder))._windows("ice " * 21)]

    assert max(len(model.tokenizer(f"query: {part}")["input_ids"]) for part in parts) <= 24


@pytest.mark.parametrize("subfolder", ["", "0_StaticEmbedding"])
def test_a_static_model_reads_the_whole_text(encoder, tmp_path, subfolder):
    from safetensors.numpy import save_file
    from transformers import BertTokenizer

    (folder := tmp_path / "static" / subfolder).mkdir(parents=True)
    save_file({"embeddings": np.eye(len(WORDS), dtype=np.float32)}, folder / "model.safetensors")
    tokenizer = BertTokenizer(VOCABULARY).backend_tokenizer
    tokenizer.enable_truncation(4)
    tokenizer.save(str(folder / "tokenizer.json"))
    kind = "sentence_transformers.models.StaticEmbedding"
    modules = [{"idx": 0, "name": "0", "path": subfolder, "type": kind}]
    (tmp_path / "static" / "modules.json").write_text(json.dumps(modules))

    # Each of the text's seven tokens has an axis of its own.
    for method in "embedrank", "keybert", "keybert:candidates=own":
        found = scores(f"{method}:model={tmp_path / 'static'}")
        assert found["ocean"] == pytest.approx(7**-0.5, abs=1e-4)
    with pytest.raises(WorkbenchError, match="this one is static"):
        scores(f"ranker+neural:model=shipped:encoder={tmp_path / 'static'}")


@pytest.mark.parametrize(
    ("version", "kind", "message"),
    [
        ("6.0.0", "own.Pooling", "code of its own"),
        ("5.7.0", "own.Pooling", "code of its own"),
        ("5.7.0", "sentence_transformers.models.Router", "sentence-transformers 6"),
    ],
)
def test_no_code_of_a_model_runs(saved, monkeypatch, tmp_path, version, kind, message):
    folder, _ = saved("with-code")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    first, second = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([first, second | {"type": kind}]))
    monkeypatch.setattr("sentence_transformers.__version__", version)

    with pytest.raises(WorkbenchError, match=message):
        scores(f"embedrank:model={folder}")
    assert not (tmp_path / "ran").exists()
