"""The spaCy component gives the phrases of `extract`, and spaCy can store and send them."""

import os
import subprocess
import sys
import tomllib
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import pytest

from tests.conftest import require
from workbench import Workbench, WorkbenchError

require("spacy")
import spacy  # noqa: E402
from spacy.tokens import Doc, DocBin  # noqa: E402

import workbench.spacy  # noqa: E402, F401

ROOT = Path(__file__).parents[1]
TEXTS = ["🧊 Sea  ice melts.\nSea ice returns in winter.", "", "A volcano erupts, and lava flows."]


def pipeline(code="en", **config):
    nlp = spacy.blank(code)
    nlp.add_pipe("keyphrases", config=config)
    return nlp


def test_it_gives_the_phrases_of_extract(tagger):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("keyphrases", config={"method": "likey", "top": 3})
    doc = nlp(TEXTS[0])

    assert doc._.keyphrases == Workbench().extract(TEXTS[0], "en", "likey", 3)
    spans = {phrase.text: phrase.spans for phrase in pipeline()(TEXTS[0])._.keyphrases}
    assert spans["Sea ice"] == ((2, 10), (18, 25))
    assert (nlp("")._.keyphrases, nlp.make_doc("Ice.")._.keyphrases) == ([], None)


def test_the_language_is_the_pipeline_s_unless_it_is_given():
    text = "Jäätikkö sulaa, ja jäätikön reuna vetäytyy."
    expected = Workbench().extract(text, "fi")

    assert pipeline("fi")(text)._.keyphrases == expected
    assert pipeline("xx", lang="fi")(text)._.keyphrases == expected
    with pytest.raises(WorkbenchError, match="Unknown language 'xx'"):
        pipeline("xx")(text)


def test_every_field_survives_serialisation():
    nlp = pipeline(options={"explain": True, "base_forms": True})
    doc = nlp(TEXTS[0])
    expected = Workbench().extract(TEXTS[0], "en", explain=True, base_forms=True)
    assert doc._.keyphrases == expected
    expected[0] = replace(expected[0], tag="Sea ice", term_id="p1")
    doc._.keyphrases = expected

    packed = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (unpacked,) = DocBin(store_user_data=True).from_bytes(packed).get_docs(nlp.vocab)

    assert Doc(nlp.vocab).from_bytes(doc.to_bytes())._.keyphrases == expected
    assert unpacked._.keyphrases == expected


@pytest.mark.parametrize("processes", [1, 2])
def test_pipe(processes):
    docs = pipeline().pipe(TEXTS * 3, batch_size=2, n_process=processes)
    assert [doc._.keyphrases for doc in docs] == [Workbench().extract(t, "en") for t in TEXTS] * 3


def test_a_saved_pipeline_loads_by_the_entry_point_alone(tmp_path):
    bench = Workbench(tmp_path / "trainer")
    bench.build_gold("en", "set", files("workbench.gold") / "demo/en.xml", min_links=2, jobs=1)
    (model,) = bench.train(methods="kea", jobs=1)
    pipeline(model=model["folder"], top=2).to_disk(tmp_path / "saved")
    points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    (about := tmp_path / "ours-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: ours\nVersion: 1\n")
    target = points["spacy_factories"]["keyphrases"]
    (about / "entry_points.txt").write_text(f"[spacy_factories]\nkeyphrases = {target}\n")
    script = f"""
import multiprocessing, sys, spacy
spacy.blank("en")
assert "workbench.spacy" in sys.modules and "workbench.api" not in sys.modules
assert not spacy.tokens.Doc.has_extension("keyphrases")
multiprocessing.set_start_method("spawn")
print([doc._.keyphrases for doc in spacy.load("saved").pipe({TEXTS!a}, n_process=2)])
"""
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT)])}

    out = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=env, timeout=200
    )

    assert out.decode().strip() == str([bench.extract(text, "en", "kea", 2) for text in TEXTS])
