import json
import subprocess
import sys

import numpy as np
import pytest

from workbench import Workbench, WorkbenchError
from workbench.methods.neural.embedrank import marginal_relevance
from workbench.methods.neural.encoder import load_encoder, model_files

TEXT = (
    "Sea ice forms when ocean water freezes. The extent of sea ice changes with the seasons, and "
    "ice floes drift with the wind. The secretary bought a stapler."
)
RAILWAYS = "The locomotive pulled the freight train along the railway to the station. "
FOOTBALL = "The striker scored a goal, and the football team won the cup final. "


@pytest.fixture(scope="module")
def model(encoder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(model_files(encoder).folder))


def pairs(text, method, lang="en", top=10):
    return [
        (keyphrase.text, keyphrase.score)
        for keyphrase in Workbench().extract(text, lang, method, top=top)
    ]


@pytest.mark.parametrize("text", [TEXT, RAILWAYS * 12 + TEXT])
@pytest.mark.parametrize("words, diversity", [(1, 0), (3, 0), (2, 0.6)])
def test_with_its_own_candidates_keybert_is_the_package(model, text, words, diversity):
    from keybert import KeyBERT

    expected = KeyBERT(model).extract_keywords(
        text, keyphrase_ngram_range=(1, words), top_n=10, use_mmr=diversity > 0, diversity=diversity
    )
    method = f"keybert:candidates=own:max_words={words}:diversity={diversity}"
    assert pairs(text, method) == expected


@pytest.mark.parametrize("method", ["keybert", "embedrank"])
def test_a_score_is_the_cosine_to_the_text(model, method):
    found = Workbench().extract(TEXT, "en", method, top=50)

    vectors = model.encode(
        [TEXT, *(keyphrase.text for keyphrase in found)], normalize_embeddings=True
    )
    assert [keyphrase.score for keyphrase in found] == pytest.approx(
        vectors[1:] @ vectors[0], abs=2e-4
    )
    assert [keyphrase.score for keyphrase in found] == sorted(
        (keyphrase.score for keyphrase in found), reverse=True
    )
    assert {"sea ice", "wind", "stapler"} <= {keyphrase.text.lower() for keyphrase in found}
    assert all(
        TEXT[slice(*keyphrase.spans[0])].lower() == keyphrase.text.lower() for keyphrase in found
    )


@pytest.mark.parametrize("method", ["keybert", "embedrank"])
def test_the_end_of_a_long_text_counts(encoder, method):
    text = RAILWAYS * 10 + FOOTBALL * 60
    assert pairs(text, method)[0][0] in FOOTBALL
    assert pairs(text, "keybert:candidates=own:max_words=1")[0][0] in RAILWAYS


def test_the_package_is_said_to_read_only_the_opening(encoder, cli, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    outcome = cli("extract", tmp_path / "text.txt", "-l", "en", "-m", "keybert:candidates=own")
    assert "only with a text's opening" in " ".join(outcome.err.split())


def test_no_window_is_longer_than_the_model_reads(encoder, model):
    text = "".join(f"Jäätikkö{number}sulaa 冰川融化🙂{number} " for number in range(300))
    parts = [part for part, _ in load_encoder(encoder)._windows(text)]
    assert "".join(parts).strip() == text.strip()
    assert max(len(model.tokenizer(part)["input_ids"]) for part in parts) <= model.max_seq_length


def test_embedrank_with_diversity_by_hand():
    vectors = np.array([[1, 0], [1, 0], [0, 1]], float)
    # Standardised, the cosines are 0.5 + (0.866, 0.535, -1.401). Rows 1 and 2 are like row 0 by
    # 0.5 + (1, -1), and like each other by 0.5 - 1 as a share of row 1's column.
    cosines = np.array([0.9, 0.8, 0.215])
    assert [row for row, _ in marginal_relevance(cosines, vectors, 0.1)] == [0, 1, 2]
    (first, second, third) = marginal_relevance(cosines, vectors, 0.5)
    assert (first[0], second[0], third[0]) == (0, 2, 1)
    assert second[1] == pytest.approx(0.5 * (0.5 - 1.401) - 0.5 * (0.5 - 1), abs=2e-3)
    assert third[1] == pytest.approx(0.5 * (0.5 + 0.535) - 0.5 * (0.5 + 1), abs=2e-3)


def test_a_phrase_is_encoded_once_for_a_collection(encoder, monkeypatch):
    shared, encoded = load_encoder(encoder, "embedrank"), []
    shared._phrases.clear()
    encode = shared._encode
    monkeypatch.setattr(
        shared, "_encode", lambda *given: encoded.extend(given[0]) or encode(*given)
    )

    texts = [f"The locomotive is old. It has {count} wheels." for count in range(70)]
    together = list(Workbench().extract_many(texts, "en", "embedrank"))

    assert encoded.count("locomotive") == 1
    assert [(keyphrase.text, keyphrase.score) for keyphrase in together[69]] == pairs(
        texts[69], "embedrank"
    )


@pytest.mark.parametrize(
    "lang, text, expected",
    [
        (
            "fi",
            "Ostin kynän. " + "Jalkapallo on peli, ja jalkapallo on urheilua. " * 3,
            "jalkapallo",
        ),
        ("el", "Έχω μολύβι. " + "Το ποδόσφαιρο είναι άθλημα με μπάλα. " * 3, "ποδόσφαιρο"),
    ],
)
def test_other_languages(encoder, lang, text, expected):
    phrases = [phrase.lower() for phrase, _ in pairs(text, "keybert", lang)]

    assert expected in phrases[:3]
    assert phrases[0] not in text.partition(".")[0]  # the pen has nothing to do with the rest


def test_the_signature_has_the_revision(encoder, home, cli):
    from tests.scoring import store_gold

    store_gold(home, {"a": ["sea ice", "ocean"], "b": ["railway"]})
    report = cli("evaluate", "-m", "embedrank", "--format", "json").out
    assert model_files(encoder).folder.name[:12] in json.dumps(json.loads(report))


def test_a_folder_serves_as_the_name_does(encoder, tmp_path):
    folder = model_files(encoder).folder
    assert pairs(TEXT, f"embedrank:model={folder}") == pairs(TEXT, "embedrank")
    with pytest.raises(WorkbenchError, match="holds no encoder"):
        pairs(TEXT, f"embedrank:model={tmp_path}")
    with pytest.raises(WorkbenchError, match="no folder"):
        pairs(TEXT, f"embedrank:model={tmp_path / 'missing'}")


@pytest.mark.parametrize("method", ["keybert", "embedrank", "ranker+neural", "promptrank"])
def test_without_the_extra_its_name_is_given(monkeypatch, method):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(WorkbenchError, match=r"\[neural\]"):
        pairs(TEXT, method)


def test_other_methods_and_the_list_of_methods_import_no_torch():
    program = (
        "import sys, workbench; from workbench.methods.registry import BUILT_IN, describe_method;"
        "workbench.Workbench().extract('Sea ice melts.', 'en'); [*map(describe_method, BUILT_IN)];"
        "print({'torch', 'openai', 'transformers', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
