"""Remake the ranker's two shipped models: python -m scripts.ranker_model

With arguments, it leaves those alone. For each, it trains by the same recipe without the sets and
languages that the argument names, as in `inspec` or `fr,dhd-de`, and prints the path of that model.
With `closed` among the names, the recipe is that of the open model. The workspace must hold the
gold sets that reports/remake/prepare.sh builds.
"""

import json
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from scripts.general_ranker import TrainingSet, learn
from workbench.errors import WorkbenchError
from workbench.goldset.model import TEST, GoldDocument, GoldKeys
from workbench.language import Language
from workbench.methods.document import Document, Resources
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.model import CLOSED, OPEN, OPENING, SHIPPED_FOLDER, SHIPPED_SOURCES
from workbench.methods.ranker.prior import Taste
from workbench.methods.ranker.training import TrainingDocument
from workbench.methods.supervised import document_fingerprints
from workbench.reference.build import build_counts
from workbench.reference.counts import FORMAT, Reference, open_reference, open_starter
from workbench.runs.models import with_training_record
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.slots import hash_json, replacing
from workbench.text.copies import ShingleIndex, boilerplate, shingles, sketch
from workbench.workspace import Workspace

WIKIPEDIA = "wiki-plain"
SEED = 0
# So many documents at most, which keeps the files small. Wikipedia's are of each language.
_MOST = {WIKIPEDIA: 100, "stackexchange-en": 3_000, "mst-pt": 600}
_SMALL_REFERENCE = 150_000  # characters
_REFERENCE_PROBABILITIES = (0.7, 0.15, 0.15)  # the starter, the set's own texts, a few of them
_UNFORMATTED_SHARE, _ADDED_LANGUAGE_SHARE = 0.1, 0.15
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
        return documents[: _MOST.get(self.name)]


class _AddedLanguage(Language):
    """As one that a user adds: without word classes or lists of filler."""

    def data_file(self, name: str) -> None:
        return None


def _sources(*names: str) -> tuple[GoldSource, ...]:
    return tuple(GoldSource(_LANGS.get(name, name[-2:]), name) for name in names)


_LANGS = {
    **dict.fromkeys(("inspec", "semeval2010", "krapivin-abstracts"), "en"),
    **{"termith-eval": "fr", "110-pt-bn-kp": "pt"},
}
SOURCES = {
    # Their licences allow commercial use, and none is a standard benchmark. NOTICE credits each.
    # LibreOffice's help would qualify, but it compares the languages.
    OPEN: (
        *_sources("papyrus-en", "papyrus-fr", "termith-eval", "csl-zh"),
        *_sources("stackexchange-en", "cooking-en", "linuxbog-da"),
        *(GoldSource(lang, WIKIPEDIA) for lang in ("en", "pt", "sv", "es", "de")),
    ),
    # Not krapivin, whose papers are the test split of krapivin-abstracts.
    CLOSED: _sources(
        *("inspec", "semeval2010", "krapivin-abstracts", "kp20k-en", "sodertorn-en", "dhd-de"),
        *("taln-archives-fr", "wikinews-fr", "110-pt-bn-kp", "mst-pt", "ng-ru", "siena-it"),
        *("kirjastonhoitaja-fi", "datanalytics-es", "dotkarl-nl", "attefall-sv"),
    ),
}
# Chosen on documents that no report scores. The open sets have few long terms, so the open model
# needs more of a push towards them.
_TASTE = Taste(
    styles=(0.1, 0.35, 0.55),
    baseline=(0.8, 0.8, 0.7),
    two_words=(-0.6, 0, 0.6),
    more_words=(-0.5, 0, 0.9),
    name=(0, 0, -0.4),
    stop_word=(0, -0.2, -0.4),
    grammar=(1.2, 1, 0.7),
    probabilities=(0.1, 0.5, 1.0),
    losses=(4, 1.8, 0),
    repeats=0.2,
    furthest_behind=3.2,
)
_OPEN_TASTE = replace(
    _TASTE,
    styles=(0.1, 0.22, 0.55),
    baseline=(0.8, 0.7, 0.6),
    two_words=(-0.8, 0, 1.2),
    more_words=(-0.5, 0, 1.6),
    grammar=(1.3, 1.05, 0.75),
    probabilities=(0.1, 0.5, 0.9),
    losses=(4, 2.5, 0),
)


def training_set(
    workspace: Workspace, source: GoldSource, documents: Sequence[GoldDocument]
) -> TrainingSet:
    negatives = int(np.clip(7_000 / len(documents), *_NEGATIVES_RANGE))
    usable = list(_training_documents(workspace, source, documents, negatives))
    seen = [
        fingerprint
        for document in documents
        for fingerprint in document_fingerprints(source.lang, document.title, document.text)
    ]
    return TrainingSet(usable, seen, negatives, source.name == WIKIPEDIA)


def _training_documents(
    workspace: Workspace, source: GoldSource, documents: Sequence[GoldDocument], negatives: int
) -> Iterator[TrainingDocument]:
    """The documents that have a gold candidate, varied to resemble users' texts.

    Some get another reference, some lose their capitals and paragraph breaks, and some their
    word classes.
    """
    language, random = workspace.language(source.lang), np.random.default_rng(SEED)
    added = _AddedLanguage(*(getattr(language, field.name) for field in fields(language)))
    usual = open_starter(language) or workspace.reference(language)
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
                yield TrainingDocument(table, labels, negatives, random)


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


def write_sketches(workspace: Workspace, kind: str) -> None:
    """By these hashes a report knows the training documents, and their sets' test splits."""
    seen = [document.text for source in SOURCES[kind] for document in source.documents(workspace)]
    tests = [
        shingles(document.text[:OPENING])
        for gold in (workspace.gold(source.lang, source.name) for source in SOURCES[kind])
        for document in gold.documents
        if document.split == TEST and len(gold.splits) > 1
    ]
    held_out = ShingleIndex.of(tests, boilerplate(tests), sampled=True)
    for name, index in ("sketch", sketch(seen)), ("held-out", held_out):
        with replacing(SHIPPED_FOLDER / f"{kind}-{name}.npz") as path, path.open("wb") as file:
            index.save_coarsely(file)


def kept_sources(left_out: Collection[str]) -> list[GoldSource]:
    return [
        source
        for kind, sources in SOURCES.items()
        for source in sources
        if not {kind, source.lang, source.name}.intersection(left_out)
    ]


def remake(workspace: Workspace, exclusions: Sequence[str]) -> None:
    @cache
    def set_of(source: GoldSource) -> TrainingSet:
        return training_set(workspace, source, source.documents(workspace))

    def train(left_out: Collection[str]) -> dict[str, Any]:
        sets = list(map(set_of, kept_sources(left_out)))
        return learn(workspace, sets, _OPEN_TASTE if CLOSED in left_out else _TASTE, SEED).to_json()

    if not exclusions:
        for name, kinds in SHIPPED_SOURCES.items():
            print(write_json(SHIPPED_FOLDER / f"{name}.json", train(SOURCES.keys() - kinds)))
        for kind in SOURCES:
            write_sketches(workspace, kind)
    for left_out in (names.split(",") for names in exclusions):
        seen = [one for source in kept_sources(left_out) for one in source.documents(workspace)]
        details = {"method": Ranker.name, "options": {}, "built_with": {}}
        content = with_training_record(train(left_out), details, seen)
        print(write_json(workspace.home / f"ranker-{hash_json(content)}.json", content), flush=True)


if __name__ == "__main__":
    try:
        remake(Workspace.locate(), sys.argv[1:])
    except WorkbenchError as error:
        sys.exit(str(error))
