"""Which documents are scored, and which ones a supervised method may learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.answers import gold_entries
from workbench.evaluation.settings import Settings
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.storage import hash_json
from workbench.text.matching import Matcher

FOLDS = 5
TRAIN, TEST, ALL = "train", "test", "all"

Documents = tuple[GoldDocument, ...]


@dataclass(frozen=True)
class Sample:
    """The documents to use from one split of a gold set."""

    split: str
    documents: Documents
    available: int  # those with gold, before the limit
    without_gold: int


@dataclass(frozen=True)
class Fold:
    train: Documents
    test: Documents


def splits(gold: GoldSet) -> list[str]:
    return sorted({document.split for document in gold.documents} - {""})


def scored_sample(gold: GoldSet, matcher: Matcher, settings: Settings) -> Sample:
    default = TEST if {TRAIN, TEST} <= set(splits(gold)) else ALL
    return _sample(gold, matcher, settings.split or default, settings.limit, settings.seed)


def training_sample(gold: GoldSet, matcher: Matcher, settings: Settings) -> Sample:
    default = TRAIN if TRAIN in splits(gold) else ALL
    return _sample(gold, matcher, settings.split or default, settings.limit, settings.seed)


def has_training_split(gold: GoldSet, scored: Sample) -> bool:
    """Whether there is one apart from the scored documents."""
    return TRAIN in splits(gold) and scored.split not in (TRAIN, ALL)


def fold_number(document: GoldDocument, seed: int) -> int:
    """It depends on no other document, so a topic has the same fold in every language."""
    return _draw("fold", document, seed) % FOLDS


def make_folds(gold: GoldSet, scored: Sample, matcher: Matcher, seed: int) -> tuple[Fold, ...]:
    """Each scored document is in the test part of exactly one."""
    documents = scored.documents
    if has_training_split(gold, scored):
        folds = [_fold(_sample(gold, matcher, TRAIN, None, seed).documents, documents)]
    elif len(documents) < FOLDS:
        raise WorkbenchError(
            f"Cross-validation in {FOLDS} folds needs at least {FOLDS} documents, but the gold "
            f"set '{gold.name}' for {gold.lang} gives {len(documents)}. "
            + ("Raise --limit" if scored.available >= FOLDS else "Build a larger gold set")
            + ", or choose methods that need no training, such as -m likey,tfidf+p."
        )
    else:
        tests: dict[int, list[GoldDocument]] = {}
        for document in documents:
            tests.setdefault(fold_number(document, seed), []).append(document)
        folds = [_fold(documents, test) for _, test in sorted(tests.items())]
    if not all(fold.train for fold in folds):
        raise WorkbenchError(
            f"The gold set '{gold.name}' for {gold.lang} leaves a fold nothing to train on: too "
            "few of its documents differ in topic and text. Use more documents or another --seed."
        )
    return tuple(folds)


def _fold(pool: Iterable[GoldDocument], test: Sequence[GoldDocument]) -> Fold:
    # By text, since a copy under another id gives the answers away just as well.
    held_out = {document.text for document in test}
    return Fold(tuple(each for each in pool if each.text not in held_out), tuple(test))


def _sample(gold: GoldSet, matcher: Matcher, split: str, limit: int | None, seed: int) -> Sample:
    if split not in (choices := [*splits(gold), ALL]):
        raise unknown(f"split of '{gold.name}' for {gold.lang}:", split, choices)
    in_split = [document for document in gold.documents if split in (ALL, document.split)]
    usable = [document for document in in_split if gold_entries(document, matcher)]
    if not usable:
        raise WorkbenchError(
            f"No document of the gold set '{gold.name}' for {gold.lang} (split: {split}) has "
            "keyphrases. Use another set or --split."
        )
    drawn = sorted(usable, key=lambda document: (_draw("sample", document, seed), document.id))
    return Sample(split, tuple(drawn[:limit]), len(usable), len(in_split) - len(usable))


def _draw(purpose: str, document: GoldDocument, seed: int) -> int:
    return int(hash_json([purpose, seed, document.topic or document.id]), 16)
