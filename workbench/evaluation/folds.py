"""Which documents a supervised method may learn from, for each one that it is scored on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.evaluation.samples import (
    ALL,
    TRAIN,
    Documents,
    Sample,
    draw,
    splits,
    training_sample,
)
from workbench.evaluation.settings import Settings
from workbench.evaluation.twins import HeldOut
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.text.matching import Matcher

FOLDS = 5


@dataclass(frozen=True)
class Lessons:
    """Documents of one gold set that may be learned from."""

    gold: GoldSet
    matcher: Matcher
    sample: Sample
    is_scored_set: bool = False

    @classmethod
    def own(cls, gold: GoldSet, matcher: Matcher, settings: Settings, scored: Sample) -> Self:
        """The train split, if there is one apart from the scored documents; else those."""
        if TRAIN in splits(gold) and scored.split not in (TRAIN, ALL):
            scored = training_sample(gold, matcher, settings)
        return cls(gold, matcher, scored, is_scored_set=True)

    def without(self, held_out: HeldOut) -> Iterator[GoldDocument]:
        gives_away = held_out.has_copy if self.is_scored_set else held_out.has_twin
        return filterfalse(gives_away, self.sample.documents)


@dataclass(frozen=True)
class Fold:
    train: tuple[Documents, ...]  # from each of the lessons
    test: Documents
    twins: int  # documents of other sets that were kept out of `train`


def fold_number(document: GoldDocument, seed: int) -> int:
    return draw("fold", document, seed) % FOLDS


def with_fold(record: dict[str, Any], seed: int) -> dict[str, Any]:
    """An exported gold record, with the number of its fold."""
    document = GoldDocument(record["id"], "", "", "", (), topic=record.get("topic", ""))
    return record | {"fold": fold_number(document, seed)}


def crosses(lessons: Sequence[Lessons], scored: Sample) -> bool:
    """Whether the scored documents, or their topics, are also those to learn from."""
    topics = {document.topic for document in scored.documents} - {""}
    return any(
        each.sample is scored
        if each.is_scored_set
        else not topics.isdisjoint(document.topic for document in each.sample.documents)
        for each in lessons
    )


def make_folds(
    gold: GoldSet, scored: Sample, lessons: Sequence[Lessons], settings: Settings
) -> tuple[Fold, ...]:
    """Each scored document is in the test part of exactly one."""
    own = all(each.is_scored_set for each in lessons)
    if own and crosses(lessons, scored) and len(scored.documents) < FOLDS:
        raise WorkbenchError(
            f"Cross-validation in {FOLDS} folds needs at least {FOLDS} documents, but the gold "
            f"set '{gold.name}' for {gold.lang} gives {len(scored.documents)}. "
            + ("Raise --limit" if scored.available >= FOLDS else "Build a larger gold set")
            + ", or choose methods that need no training, such as -m likey,tfidf+p."
        )
    tests: dict[int, list[GoldDocument]] = {}
    count = FOLDS if crosses(lessons, scored) else 1
    for document in scored.documents:
        tests.setdefault(fold_number(document, settings.seed) % count, []).append(document)
    folds = tuple(_fold(lessons, test, settings) for _, test in sorted(tests.items()))
    if not all(any(fold.train) for fold in folds):
        cause = "too few of its documents differ in topic and text. Use more or another --seed."
        if not own:
            cause = "the training documents are the scored ones. Name another set in --train-on."
        raise WorkbenchError(
            f"The gold set '{gold.name}' for {gold.lang} leaves a fold nothing to train on: {cause}"
        )
    return folds


def _fold(lessons: Sequence[Lessons], test: list[GoldDocument], settings: Settings) -> Fold:
    held_out = HeldOut(test)
    allowed = [list(each.without(held_out)) for each in lessons]
    twins = sum(
        len(each.sample.documents) - len(kept)
        for each, kept in zip(lessons, allowed, strict=True)
        if not each.is_scored_set
    )
    return Fold(tuple(tuple(kept[: settings.train_limit]) for kept in allowed), tuple(test), twins)
