"""Remake the shipped head of ranker+neural: python -m scripts.neural_head

Arguments name the sets to leave out, as they do for scripts.ranker_model, and have it print each
head's path. The documents are among the shipped ranker's, which thus knows all that both have seen.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from scripts.ranker_model import SEED, WIKIPEDIA, GoldSource, kept_sources, write_json
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldKeys
from workbench.methods.document import Document, Resources
from workbench.methods.neural.encoder import DEFAULT_ENCODER, load_encoder
from workbench.methods.neural.head import Head, TrainingText
from workbench.methods.neural.joined import SHIPPED_FILE, EncodedTable, RankerNeural
from workbench.reference.counts import open_starter
from workbench.runtime.progress import track
from workbench.workspace import Workspace

_DOCUMENTS = 250  # of each set
_NOT_FOR_HEAD = (WIKIPEDIA, "papyrus-en", "papyrus-fr", "kp20k-en", "stackexchange-en", "mst-pt")


def training_texts(workspace: Workspace, source: GoldSource) -> Iterator[TrainingText]:
    language, random = workspace.language(source.lang), np.random.default_rng(SEED)
    reference = open_starter(language) or workspace.reference(language)
    resources = Resources(language, language.tokenizer, maybe_reference=reference)
    documents = source.documents(workspace)[:_DOCUMENTS]
    for gold in track(documents, f"Encoding {source.name}", len(documents)):
        table = RankerNeural().describe(Document(gold.text, resources, gold.title))
        labels = GoldKeys(gold, language.matcher()).look_up(replace(table.phrases).texts) >= 0
        if isinstance(table, EncodedTable) and labels.any():
            text = TrainingText.of(table, table.states, labels, random)
            yield text._replace(weight=len(documents) ** -0.5)


def remake(workspace: Workspace, exclusions: Sequence[str]) -> None:
    sources = kept_sources(_NOT_FOR_HEAD)
    sets = {source: list(training_texts(workspace, source)) for source in sources}
    for left_out in (set(names.split(",")) for names in exclusions or [""]):
        kept = (source for source in sets if left_out.isdisjoint((source.lang, source.name)))
        texts = [text for source in kept for text in sets[source]]
        head = Head.learn(texts, load_encoder(DEFAULT_ENCODER).sample, SEED)
        path = workspace.home / f"head-{head.hash}.json" if exclusions else SHIPPED_FILE
        print(write_json(path, head.to_json()))


if __name__ == "__main__":
    try:
        remake(Workspace.locate(), sys.argv[1:])
    except WorkbenchError as error:
        sys.exit(str(error))
