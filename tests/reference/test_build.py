import gzip

import numpy as np
import pytest

from tests import generated
from workbench import Workbench
from workbench.build.resources import store_reference
from workbench.language import language_folders, load_language
from workbench.reference import build
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace


def test_spilling_and_merging_change_nothing(home, monkeypatch):
    def counts(name, jobs):
        corpus, english = generated.texts(100), load_language("en")
        return store_reference(
            Workspace(home), english, corpus, "", name=name, workers=Workers(jobs)
        )

    whole = counts("whole", 1)
    for limit in ("BATCH_CHARACTERS", "RUN_WORDS", "MERGE_ENTRIES"):
        monkeypatch.setattr(build, limit, 3000)
    assert counts("parts", 2).hash == whole.hash
    assert whole.words == sum(len(text.split()) for text in generated.texts(100))


def test_a_tokenised_corpus_counts_like_the_raw_one(cli, home, tmp_path):
    (tmp_path / "raw.txt").write_text("L'eau de l'Union, c'est 2,5 litres.\n", encoding="utf-8")
    tokenised = "<SPEAKER ID=1>\nL ' eau de l ' Union , c ' est 2,5 litres .\n"
    (tmp_path / "cut.gz").write_bytes(gzip.compress(tokenised.encode()))
    cli("reference", "build", tmp_path / "raw.txt", "-l", "fr", "--name", "raw")
    cli("reference", "build", tmp_path / "cut.gz", "-l", "fr", "--name", "cut")
    raw, cut = (Workspace(home).reference(load_language("fr"), name=n) for n in ("raw", "cut"))
    assert raw.words == 9
    assert all(np.array_equal(raw.columns[name], cut.columns[name]) for name in raw.columns)


def test_a_built_reference_replaces_the_starter(cli, tmp_path):
    def rank():
        return Workbench().extract("moss, moss", "en", "likey", explain=True)[0].features

    assert rank()["reference_rank"] > 100
    (tmp_path / "corpus.txt").write_text("moss")
    cli("reference", "build", tmp_path / "corpus.txt", "-l", "en")
    assert rank()["reference_rank"] == 1


@pytest.mark.parametrize("kind", ["reference", "index"])
@pytest.mark.parametrize(("content", "cause"), [(None, "does not exist"), ("", "Give ")])
def test_bad_input_stores_nothing(cli, home, tmp_path, kind, content, cause):
    if content is not None:
        (tmp_path / "in").write_text(content)
    assert cause in cli(kind, "build", tmp_path / "in", "-l", "en", status=2).err
    assert not home.exists()


@pytest.mark.parametrize("code", language_folders())
def test_each_starter_is_small_and_fits_its_language(home, code):
    language = load_language(code)
    assert (language.folder / "starter.npz").stat().st_size < 1_000_000
    assert Workspace(home).reference(language).tokenizer == language.tokenizer
