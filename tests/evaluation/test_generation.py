import json
from dataclasses import replace

import numpy as np
import pytest

from tests.scoring import store
from workbench import Workbench
from workbench.build.resources import build_index
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.methods.document import Document, Need
from workbench.methods.qpp.method import Qpp
from workbench.runtime.workers import Workers

WITH_GOLD = "qpp:absent_gold=true"
GOLD = [
    GoldDocument(f"d{n}", "en", "", f"Glaciers carve valley{n}.", ("glacier", "sand dunes"))
    for n in range(10)
]


@pytest.fixture
def workspace(home, tmp_path):
    texts = {"Ice": "Glaciers carve rock. " * 20, "Desert": "Sand dunes drift. " * 20}
    records = ({"title": title, "text": text, "links": []} for title, text in texts.items())
    (articles := tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, records)))
    workspace = store(home, GOLD)
    build_index(workspace, "en", [articles], workers=Workers(1))
    return workspace


def test_added_phrases_are_whole_and_stay_out_of_the_document(workspace):
    resources = workspace.resources(workspace.language("en"), Need.INDEX)
    text, absent = "Glaciers carve.", ("sand dunes", "Sand dune", "?", "glacier")

    plain = Qpp().describe(Document(text, resources))
    joined = Qpp(absent_gold=True).describe(Document(text, resources, absent_gold=absent))

    rows = {name: row for row, name in enumerate(joined.phrases.texts)}
    assert sorted(rows) == ["Glaciers", "Glaciers carve", "carve", "sand dunes"]
    own = [rows[name] for name in plain.phrases.texts]
    np.testing.assert_array_equal(joined.values[own], plain.values)
    # Its one article, Desert, shares no word with the text.
    assert joined.features(rows["sand dunes"])["cos_centroid"] == 0


def test_only_the_row_that_asks_gets_absent_gold_and_it_is_called_an_upper_bound(workspace):
    found = Workbench().evaluate(methods=[WITH_GOLD, "qpp"], k=10, jobs=1)

    assert [result.metrics["R@10"] for result in found.results] == [1, 0.5]
    assert any(WITH_GOLD in text and "upper bound" in text for text in found.notices)


def test_it_is_refused_where_it_would_mislead(workspace, home):
    resources = workspace.resources(workspace.language("en"), Need.INDEX)
    with pytest.raises(WorkbenchError, match="only in evaluate"):
        Qpp(absent_gold=True).describe(Document("Ice", resources))
    with pytest.raises(WorkbenchError, match="reads the answers"):
        Workbench().train(methods=WITH_GOLD)
    store(home, [replace(document, stemmed=True) for document in GOLD])
    with pytest.raises(WorkbenchError, match="comes stemmed"):
        Workbench().evaluate(methods=WITH_GOLD, jobs=1)
