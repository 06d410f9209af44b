"""Small gold sets and runs, and a learner whose training shows in its answers."""

import json
from dataclasses import dataclass, replace

import numpy as np

from workbench.evaluation.outside_runs import read_runs
from workbench.goldset.model import GoldDocument
from workbench.goldset.store import publish_gold, write_documents
from workbench.methods.base import Execution
from workbench.methods.candidates import FeatureTable, ranking
from workbench.methods.supervised import Supervised, Trainer
from workbench.text.matching import Matcher
from workbench.text.phrases import ngrams
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Parrot(Supervised):
    """Puts the keyphrases that it was taught first, and else keeps the text's order."""

    name = "parrot"
    execution = Execution("serial")
    _taught: tuple = ()

    def describe(self, document):
        tokens = document.tokens(self.needs)
        phrases = ngrams(tokens, tokens.key_hashes, 1)
        return FeatureTable(phrases, (), np.zeros((len(phrases), 0)))

    def trainer(self, expected, seed):
        taught = []

        def add(example):
            taught.extend(example.table.phrases.texts[row] for row in example.labels.nonzero()[0])

        return Trainer(add, lambda: replace(self, _taught=tuple(taught)))

    def rank_table(self, table, explain=False):
        return ranking(table, np.isin(table.phrases.texts, self._taught) * 1.0, explain)

    def save_model(self, folder):
        return {"taught": self._taught}

    def load_model(self, model, folder):
        return replace(self, _taught=model["taught"])


def document(number, word=None, **more):
    word = word or f"word{number}"
    return GoldDocument(f"d{number}", "en", "", f"filler{number} {word}", (word,), **more)


def store(home, documents, name="set", lang="en", provenance=None):
    workspace = Workspace(home)
    with workspace.gold_slot(lang, name).build(force=True) as draft:
        publish_gold(draft, write_documents(draft, documents, Matcher("porter")), provenance or {})
    return workspace


def store_gold(home, gold, lang="en", name="set"):
    """From each id's phrases, which make up its text too."""
    documents = [GoldDocument(id, lang, "", ". ".join(p), tuple(p)) for id, p in gold.items()]
    return store(home, documents, name, lang)


def write_run(path, lists):
    path.parent.mkdir(exist_ok=True)
    records = ({"id": id, "keyphrases": phrases} for id, phrases in lists.items())
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def without_times(report):
    """A JSON report without the one field that differs from run to run."""
    found = json.loads(report)
    for row in (*found["results"], *found["overall"]):
        del row["cpu_seconds"]
    return found


def read_run(source):
    """Each id's phrases."""
    return read_runs(Workspace.locate(), {"run": source}, "en", "set")["run"].lists
