"""Which documents of a gold set are scored, and which are there to learn from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.answers import gold_entries
from workbench.evaluation.settings import ABSTRACT, Settings
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.methods.base import Method
from workbench.store.slots import hash_json
from workbench.text.matching import Matcher

TRAIN, TEST, ALL = "train", "test", "all"
_NO_GOLD = "has keyphrases. Use another set or --split."

Documents = tuple[GoldDocument, ...]


@dataclass(frozen=True)
class Sample:
    """The documents to use from one split of a gold set."""

    split: str
    documents: Documents
    available: int  # before the limit
    notices: tuple[str, ...] = ()  # on those that are left out


def splits(gold: GoldSet) -> list[str]:
    return sorted({document.split for document in gold.documents} - {""})


def scored_split(gold: GoldSet, settings: Settings) -> str:
    return settings.split or (TEST if {TRAIN, TEST} <= set(splits(gold)) else ALL)


def scored_sample(
    gold: GoldSet, matcher: Matcher, settings: Settings, methods: Sequence[Method] = ()
) -> Sample:
    """What one of the `methods` was trained on is left out for all."""
    split = scored_split(gold, settings)
    documents = _in_split(gold, split)
    notices = []
    for cause, cure, kept in _conditions(gold, matcher, settings, methods):
        before, documents = len(documents), list(filter(kept, documents))
        if not documents:
            raise _nothing_left(gold, split, cure)
        if (count := before - len(documents)) == 1:
            notices.append(f"1 document {cause[0]} and is left out.")
        elif count:
            notices.append(f"{count:,} documents {cause[1]} and are left out.")
    drawn = _drawn(documents, settings.limit, settings.seed)
    return Sample(split, drawn, len(documents), tuple(notices))


def training_sample(
    gold: GoldSet, matcher: Matcher, settings: Settings, split: str | None = None
) -> Sample:
    """By default from the train split if there is one, else from all."""
    split = split or (TRAIN if TRAIN in splits(gold) else ALL)
    documents = [each for each in _in_split(gold, split) if gold_entries(each, matcher)]
    if not documents:
        raise _nothing_left(gold, split, _NO_GOLD)
    if settings.field == ABSTRACT:
        documents = [each for each in documents if each.abstract] or documents
    return Sample(split, _drawn(documents, None, settings.seed), len(documents))


def draw(purpose: str, document: GoldDocument, seed: int) -> int:
    """It depends on no other document, and is the same for a topic in every language."""
    return int(hash_json([purpose, seed, document.topic or document.id]), 16)


def _conditions(
    gold: GoldSet, matcher: Matcher, settings: Settings, methods: Sequence[Method]
) -> Iterator[tuple[tuple[str, str], str, Callable[[GoldDocument], object]]]:
    """Why one and several documents are left out, what to say if all are, and the test."""
    yield ("has no gold", "have no gold"), _NO_GOLD, lambda each: gold_entries(each, matcher)
    if settings.field == ABSTRACT:
        cure = "has a separate abstract. Leave out --field."
        yield ("has no abstract", "have no abstract"), cure, lambda each: each.abstract
    for method in methods:
        cause = f"in the training data of {method.label}"
        cure = (
            f"is new to {method.label}: its model was trained on them, so a score would mean "
            f"nothing. Use another set, or -m {method.name} to train it afresh."
        )
        yield (f"was {cause}", f"were {cause}"), cure, partial(_is_new, method, gold.lang)


def _is_new(method: Method, lang: str, document: GoldDocument) -> bool:
    return not method.has_seen(lang, document.title, document.text)


def _in_split(gold: GoldSet, split: str) -> list[GoldDocument]:
    if split not in (choices := [*splits(gold), ALL]):
        raise unknown(f"split of '{gold.name}' for {gold.lang}:", split, choices)
    return [document for document in gold.documents if split in (ALL, document.split)]


def _nothing_left(gold: GoldSet, split: str, cure: str) -> WorkbenchError:
    return WorkbenchError(
        f"No document of the gold set '{gold.name}' for {gold.lang} (split: {split}) {cure}"
    )


def _drawn(documents: list[GoldDocument], limit: int | None, seed: int) -> Documents:
    return tuple(sorted(documents, key=lambda each: (draw("sample", each, seed), each.id))[:limit])
