"""Remake the ranker's shipped model: python -m scripts.ranker_model

With arguments, it leaves the shipped model alone. For each, it trains by the same recipe without
the sets and languages that the argument names, as in `inspec` or `fr,dhd-de`, and prints the path
of that model. The workspace must hold the gold sets that reports/remake/prepare.sh builds.
"""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.learning import HELD_OUT_FILE, OPENING
from workbench.goldset.model import TEST, GoldDocument, GoldKeys
from workbench.language import Language
from workbench.methods.document import Document, Resources
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.model import SHIPPED_FILE, SHIPPED_SKETCH_FILE
from workbench.methods.ranker.training import TrainingDocument, TrainingSet, learn
from workbench.methods.supervised import document_fingerprints
from workbench.reference.build import build_counts
from workbench.reference.counts import FORMAT, Reference, open_reference, open_starter
from workbench.runs.models import with_training_record
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.slots import replacing
from workbench.text.copies import ShingleIndex, boilerplate, shingles, sketch
from workbench.workspace import Workspace

WIKIPEDIA = "wiki-plain"
SEED = 0
_ARTICLES = 100  # of each language
_SMALL_REFERENCE = 150_000  # characters
_REFERENCE_PROBABILITIES = (0.7, 0.15, 0.15)  # the starter, the set's own texts, a few of them
_UNFORMATTED_SHARE, _ADDED_LANGUAGE_SHARE = 0.1, 0.15
_LINKS_WEIGHT = 0.25
_NEGATIVES_RANGE = (6, 50)  # for one document


@dataclass(frozen=True)
class GoldSource:
    lang: str
    name: str

    def documents(self, workspace: Workspace) -> list[GoldDocument]:
        """The documents to train on: all but the test split, unless that is the only split."""
        gold = workspace.gold(self.lang, self.name)
        has_one_split = len(gold.splits) < 2
        documents = [doc for doc in gold.documents if has_one_split or doc.split != TEST]
        # --limit draws from the other end of this order.
        documents.sort(key=lambda document: -document.draw("sample", SEED))
        return documents[:_ARTICLES] if self.name == WIKIPEDIA else documents


class _AddedLanguage(Language):
    """As one that a user adds: without word classes or lists of filler."""

    def data_file(self, name: str) -> None:
        return None


_OTHER_KINDS = (
    *("sodertorn-en", "cooking-en", "datanalytics-es", "siena-it", "dotkarl-nl", "linuxbog-da"),
    *("attefall-sv", "ng-ru", "csl-zh"),
)
# Not krapivin, whose papers are the test split of krapivin-abstracts. Not LibreOffice's help, which
# compares the languages.
SOURCES = (
    *(GoldSource("en", name) for name in ("inspec", "semeval2010", "krapivin-abstracts")),
    *(GoldSource("fr", name) for name in ("wikinews-fr", "termith-eval", "taln-archives-fr")),
    GoldSource("pt", "110-pt-bn-kp"),
    GoldSource("de", "dhd-de"),
    GoldSource("fi", "kirjastonhoitaja-fi"),
    *(GoldSource(name[-2:], name) for name in _OTHER_KINDS),
    *(GoldSource(lang, WIKIPEDIA) for lang in ("en", "pt", "sv", "es", "de")),
)


def training_set(
    workspace: Workspace, source: GoldSource, documents: Sequence[GoldDocument]
) -> TrainingSet:
    """The source's training set, whose total weight grows with the square root of its size."""
    usable = list(_training_documents(workspace, source, documents))
    links = source.name == WIKIPEDIA
    seen = [
        fingerprint
        for document in documents
        for fingerprint in document_fingerprints(source.lang, document.title, document.text)
    ]
    weight = len(usable) ** -0.5 * (_LINKS_WEIGHT if links else 1)
    return TrainingSet(usable, seen, weight, links)


def _training_documents(
    workspace: Workspace, source: GoldSource, documents: Sequence[GoldDocument]
) -> Iterator[TrainingDocument]:
    """The documents that have a gold candidate, varied to resemble users' texts.

    Some get another reference, some lose their capitals and paragraph breaks, and some their
    word classes.
    """
    language, random = workspace.language(source.lang), np.random.default_rng(SEED)
    added = _AddedLanguage(*(getattr(language, field.name) for field in fields(language)))
    usual = open_starter(language) or workspace.reference(language)
    negatives = int(np.clip(7_000 / len(documents), *_NEGATIVES_RANGE))
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        references = [usual, *_own_references(language, documents, Path(scratch))]
        for gold in track(documents, f"Reading {source.lang} {source.name}", len(documents)):
            reference = references[random.choice(len(references), p=_REFERENCE_PROBABILITIES)]
            known = added if random.random() < _ADDED_LANGUAGE_SHARE else language
            resources = Resources(known, language.tokenizer, maybe_reference=reference)
            unformatted = random.random() < _UNFORMATTED_SHARE
            text = gold.text.lower().replace("\n\n", ". ") if unformatted else gold.text
            table = Ranker().describe(Document(text, resources, gold.title))
            labels = _gold_keys(source, gold, language).look_up(replace(table.phrases).texts) >= 0
            if labels.any():
                yield TrainingDocument.of(table, labels, negatives, random)


def _gold_keys(source: GoldSource, gold: GoldDocument, language: Language) -> GoldKeys:
    if source.name == WIKIPEDIA:  # an article's title is a keyphrase, though it is not a link
        phrases = (*gold.keyphrases, gold.title)
        gold = replace(gold, keyphrases=phrases, keyphrase_variants=(), link_texts=())
    return GoldKeys(gold, language.matcher())


def _own_references(
    language: Language, documents: Sequence[GoldDocument], scratch: Path
) -> Iterator[Reference]:
    """Two references built from the set's own texts: from all, and from the first few."""
    texts = [document.text for document in documents]
    few = np.cumsum([len(text) for text in texts]).searchsorted(_SMALL_REFERENCE) + 1
    for name, part in ("all", texts), ("few", texts[:few]):
        slot = Workspace(scratch).reference_slot(language.code, name=name)
        with slot.build(force=False) as draft:
            draft.publish(
                FORMAT, build_counts(part, language.tokenizer, draft.folder, 2, Workers(1))
            )
        yield open_reference(slot)


def write_json(path: Path, content: Mapping[str, object]) -> Path:
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content, separators=(",", ":")) + "\n", "utf-8")
    return path


def write_held_out(workspace: Workspace) -> None:
    """By these hashes a report knows the test split of a set that the model learned from."""
    texts = [
        document.text[:OPENING]
        for gold in (workspace.gold(source.lang, source.name) for source in SOURCES)
        for document in gold.documents
        if document.split == TEST and len(gold.splits) > 1
    ]
    hashes = list(map(shingles, texts))
    with replacing(HELD_OUT_FILE) as temporary, temporary.open("wb") as file:
        ShingleIndex.of(hashes, boilerplate(hashes), sampled=True).save_coarsely(file)


def remake(workspace: Workspace, exclusions: Sequence[str]) -> None:
    documents = {source: source.documents(workspace) for source in SOURCES}
    sets = {source: training_set(workspace, source, documents[source]) for source in SOURCES}

    @cache
    def train(sources: tuple[GoldSource, ...]) -> Path:
        model = learn([sets[source] for source in sources], SEED)
        seen = [document for source in sources for document in documents[source]]
        if exclusions:
            details = {"method": Ranker.name, "options": {}, "built_with": {}}
            content = with_training_record(model.to_json(), details, seen)
            return write_json(workspace.home / f"ranker-{model.hash}.json", content)
        with replacing(SHIPPED_SKETCH_FILE) as temporary, temporary.open("wb") as file:
            sketch([document.text for document in seen]).save_coarsely(file)
        write_held_out(workspace)
        return write_json(SHIPPED_FILE, model.to_json())

    for left_out in (set(names.split(",")) for names in exclusions or [""]):
        kept = (source for source in SOURCES if left_out.isdisjoint((source.lang, source.name)))
        print(train(tuple(kept)))


if __name__ == "__main__":
    try:
        remake(Workspace.locate(), sys.argv[1:])
    except WorkbenchError as error:
        sys.exit(str(error))
