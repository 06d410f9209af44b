import json
from math import log

import numpy as np
import pytest

from workbench.methods.document import Document
from workbench.methods.kea import Kea
from workbench.methods.supervised import Example
from workbench.workspace import Workspace


@pytest.fixture
def read(home):
    workspace = Workspace(home)
    resources = workspace.resources(workspace.language("en"), Kea.needs)
    return lambda text: Document(text, resources)


def fitted(method, read, texts, gold):
    tables = [method.describe(read(text)) for text in texts]
    trainer = method.trainer(len(tables), 0)
    for table in tables:
        trainer.add(Example(table, np.isin(table.phrases.texts, gold)))
    return trainer.finish()


def test_candidates_have_three_words_at_most_and_no_stop_word_at_an_end(read):
    found = Kea().describe(read("The bay of old pines")).phrases.texts

    assert sorted(found) == ["bay", "bay of old", "old", "old pines", "pines"]


@pytest.mark.parametrize(("short", "expected"), [(4, ["elm", "oak"]), (3, ["oak"])])
def test_one_occurrence_is_enough_only_in_a_short_document(read, short, expected):
    assert sorted(Kea(short).describe(read("oak, elm, oak")).phrases.texts) == expected


def test_df_counts_training_documents_also_where_the_phrase_is_no_candidate(read):
    texts = ["oak, oak, elm", "oaks, ash, ash", "fir, fir"]
    model = fitted(Kea(short=0), read, texts, ["oak"])
    stored = Kea(short=0).load_model(json.loads(json.dumps(model.save_model(None))), None)

    for method in (model, stored):
        found = method.rank([read("yew, oak, oak, yew, yew")], 10, explain=True)[0].keyphrases

        # Of N = 3 documents, two hold oak and none holds yew.
        assert {keyphrase.text: keyphrase.features for keyphrase in found} == {
            "oak": pytest.approx({"first_position": 1 / 5, "tfidf": 2 / 5 * log(4 / 3)}),
            "yew": pytest.approx({"first_position": 0, "tfidf": 3 / 5 * log(4 / 1)}),
        }


def test_a_training_document_does_not_count_itself(read):
    texts = [f"common, rare{n}" if n % 2 else f"rare{n}, common" for n in range(20)]

    model = fitted(Kea(), read, texts, [f"rare{n}" for n in range(20)])

    # Among the 19 others, common has tf·idf ln(20/20) / 2 and a rare word ln(20/1) / 2.
    assert model.save_model(None)["bins"][1]["cuts"] == pytest.approx([log(20) / 4])
    assert next(model.rank([read("common, novel")], 10, False)[0].keyphrases).text == "novel"
