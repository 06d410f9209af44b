from dataclasses import dataclass, replace

import numpy as np
import pytest

from workbench.errors import MissingError, WorkbenchError
from workbench.evaluation.folds import fold_number
from workbench.goldset.model import GoldDocument
from workbench.goldset.store import save_gold
from workbench.methods.base import FeatureTable, Supervised, ranking
from workbench.operations.evaluate import evaluate
from workbench.parallel import Workers
from workbench.text.phrases import ngrams
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Parrot(Supervised):
    """Puts the keyphrases that it was taught first, and else keeps the text's order."""

    name = "parrot"
    summary = ""
    _taught: tuple = ()

    def describe(self, document):
        tokens = document.tokens(self.needs)
        phrases = ngrams(tokens, tokens.key_hashes, 1)
        return FeatureTable(phrases, (), np.zeros((len(phrases), 0)))

    def fit(self, examples, seed=0):
        taught = (e.table.phrases.texts[row] for e in examples for row in e.labels.nonzero()[0])
        return replace(self, _taught=tuple(taught))

    def rank_table(self, table, explain=False):
        return ranking(table, np.isin(table.phrases.texts, self._taught) * 1.0, explain)

    def dump_model(self):
        return {"taught": self._taught}

    def with_model(self, model):
        return replace(self, _taught=model["taught"])


def document(number, word=None, **more):
    word = word or f"word{number}"
    return GoldDocument(f"d{number}", "en", "", f"filler{number} {word}", (word,), **more)


@pytest.fixture
def run(home):
    def invoke(documents, methods=(Parrot(),), **options):
        workspace = Workspace(home)
        save_gold(workspace.gold_slot("en", "set"), documents, "porter", force=True)
        return evaluate(
            workspace, "set", "en", methods, **{"k": 1, "workers": Workers(1)} | options
        )

    return invoke


def precision(evaluation):
    return evaluation.results[0].metrics["P@1"]


def test_no_fold_sees_its_own_test_documents(run):
    assert precision(run([document(n) for n in range(20)])) == 0


def test_a_fold_learns_from_the_other_folds(run):
    assert precision(run([document(n, "shared") for n in range(20)])) == 1


def test_a_copy_under_another_id_is_not_trained_on(run):
    documents = [document(n) for n in range(20)]

    assert precision(run(documents + [replace(d, id=f"copy {d.id}") for d in documents])) == 0


def test_a_topic_has_one_fold_whatever_its_id():
    folds = [{fold_number(document(n, topic=f"Q{t}"), 0) for n in range(5)} for t in range(50)]

    assert {len(each) for each in folds} == {1}
    assert set().union(*folds) == {0, 1, 2, 3, 4}


def test_a_train_split_teaches_and_only_the_test_split_is_scored(run):
    tests = [document(1, "oak", split="test"), document(2, "elm", split="test")]

    found = run([document(0, "oak", split="train"), document(3, "elm", split="dev"), *tests])

    assert (sorted(found.sections[0].ids), precision(found)) == (["d1", "d2"], 0.5)


def test_a_document_without_gold_is_left_out_and_counted(run):
    documents = [
        GoldDocument(id, "en", "", "Basalt. Basalt.", gold)
        for id, gold in [("hit", ("basalt",)), ("miss", ("chalk",)), ("none", ())]
    ]

    found = run(documents, "likey")

    assert (found.results[0].documents, precision(found)) == (2, 0.5)
    assert "1 document has no gold and is left out." in found.notices


def test_the_sample_follows_the_seed_and_not_the_order(run):
    documents = [document(n) for n in range(30)]

    def sample(given, seed):
        return run(given, "likey", limit=5, seed=seed).sections[0].ids

    assert sample(documents, 0) == sample(documents[::-1], 0) != sample(documents, 1)


def test_whatever_can_change_a_figure_changes_the_signature(run):
    documents = [document(n) for n in range(6)]
    changes = [{}, {}, {"k": 2}, {"match": "exact"}, {"limit": 3}, {"seed": 1}]

    found = [run(documents, "likey", **change) for change in changes]
    found += [run(documents, "likey:xi=50"), run(documents[1:], "likey")]

    assert found[0].signature == found[1].signature
    assert len({each.signature for each in found}) == len(found) - 1


def test_without_an_index_the_default_methods_are_those_that_can_run(run, caplog):
    found = run([document(0)], None)

    assert [result.method for result in found.results] == ["likey", "tfidf", "tfidf+p"]
    assert "workbench index build" in caplog.text
    with pytest.raises(MissingError, match="workbench index build"):
        run([document(0)], "qpp")


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([document(n) for n in range(4)], {}, "at least 5 documents"),
        ([document(n, topic="Q1") for n in range(9)], {}, "nothing to train on"),
        ([replace(document(n), keyphrases=("x",)) for n in range(9)], {}, "nothing to learn"),
        ([replace(document(0), keyphrases=("?",))], {}, "No document"),
        ([document(0, stemmed=True)], {"match": "exact"}, "comes stemmed"),
        ([document(0)], {"split": "test"}, "Choose from: all"),
    ],
)
def test_bad_input(run, documents, options, message):
    with pytest.raises(WorkbenchError, match=message):
        run(documents, **options)
