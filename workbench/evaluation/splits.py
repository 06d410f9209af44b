"""Which documents of a gold set are scored, and which a method may learn from for each of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import GoldKeys
from workbench.goldset.model import ALL, TEST, TRAIN, GoldDocument, GoldSet, in_sample_order
from workbench.language import Language
from workbench.methods.base import Method
from workbench.text.characters import fold
from workbench.text.matching import Matcher

Documents = tuple[GoldDocument, ...]

FOLDS = 5
_NO_GOLD = "has keyphrases. Use another set or --split."
_SHARE_OF_WORDS = 0.5


@dataclass(frozen=True, eq=False)
class Sample:
    """The documents to use from one split of a gold set, with the rule that matches its gold."""

    language: Language
    gold: GoldSet
    matcher: Matcher
    split: str
    documents: Documents
    available: int  # before the limit
    notices: tuple[str, ...] = ()  # on the documents that are left out

    @property
    def set_name(self) -> str:
        return f"{self.gold.lang}/{self.gold.name}"


@dataclass(frozen=True, eq=False)
class Fold:
    train: tuple[Documents, ...]  # from each training sample
    test: Documents
    duplicates: int = 0  # documents of other sets that were kept out of `train`


def matcher_for(language: Language, gold: GoldSet, experiment: Experiment) -> Matcher:
    matcher = language.matcher(experiment.match)
    stems = matcher.stemmer and experiment.match == "stem"
    if not stems and any(document.stemmed for document in gold.documents):
        raise WorkbenchError(
            f"The gold set '{gold.name}' for {gold.lang} comes stemmed, so unstemmed phrases "
            "would miss it. Use --match stem, in a language that names a stemmer."
        )
    return matcher


def scored_split(gold: GoldSet, experiment: Experiment) -> str:
    return experiment.split or (TEST if {TRAIN, TEST} <= set(gold.splits) else ALL)


def scored_sample(
    language: Language, gold: GoldSet, experiment: Experiment, methods: Sequence[Method] = ()
) -> Sample:
    """What one of the `methods` was trained on is left out for all."""
    matcher, split = matcher_for(language, gold, experiment), scored_split(gold, experiment)
    documents, notices = in_split(gold, split), []

    def keep(is_kept: Callable[[GoldDocument], object], one: str, many: str, none: str) -> None:
        """The messages are for one document left out, for many, and for none remaining."""
        nonlocal documents
        before, documents = len(documents), list(filter(is_kept, documents))
        if not documents:
            raise _nothing_left(gold, split, none)
        if (count := before - len(documents)) == 1:
            notices.append(f"1 document {one} and is left out.")
        elif count:
            notices.append(f"{count:,} documents {many} and are left out.")

    keep(lambda each: len(GoldKeys(each, matcher)), "has no gold", "have no gold", _NO_GOLD)
    if experiment.field == "abstract":
        none = "has a separate abstract. Leave out --field."
        keep(lambda each: each.abstract, "has no abstract", "have no abstract", none)
    for method in methods:
        cause = f"in the training data of {method.label}"
        none = (
            f"is new to {method.label}: its model was trained on them, so a score would mean "
            f"nothing. Use another set, or -m {method.name} to train it afresh."
        )
        keep(_is_new_to(method, gold.lang), f"was {cause}", f"were {cause}", none)
    drawn = in_sample_order(documents, experiment.seed)[: experiment.limit]
    return Sample(language, gold, matcher, split, drawn, len(documents), tuple(notices))


def training_sample(
    language: Language, gold: GoldSet, experiment: Experiment, split: str | None = None
) -> Sample:
    """By default from the train split if there is one, else from all."""
    matcher = matcher_for(language, gold, experiment)
    split = split or (TRAIN if TRAIN in gold.splits else ALL)
    documents = [each for each in in_split(gold, split) if len(GoldKeys(each, matcher))]
    if not documents:
        raise _nothing_left(gold, split, _NO_GOLD)
    if experiment.field == "abstract":
        documents = [each for each in documents if each.abstract] or documents
    drawn = in_sample_order(documents, experiment.seed)
    return Sample(language, gold, matcher, split, drawn, len(drawn))


def own_training_sample(scored: Sample, experiment: Experiment) -> Sample:
    """The set's train split, if it has one apart from the scored documents; else those."""
    if TRAIN in scored.gold.splits and scored.split not in (TRAIN, ALL):
        return training_sample(scored.language, scored.gold, experiment)
    return scored


def in_split(gold: GoldSet, split: str) -> list[GoldDocument]:
    if split not in (choices := [*gold.splits, ALL]):
        raise unknown(f"split of '{gold.name}' for {gold.lang}:", split, choices)
    return [document for document in gold.documents if split in (ALL, document.split)]


def _is_new_to(method: Method, lang: str) -> Callable[[GoldDocument], bool]:
    return lambda document: not method.has_seen(lang, document.title, document.text)


def _nothing_left(gold: GoldSet, split: str, cure: str) -> WorkbenchError:
    return WorkbenchError(
        f"No document of the gold set '{gold.name}' for {gold.lang} (split: {split}) {cure}"
    )


def fold_number(document: GoldDocument, seed: int) -> int:
    return document.draw("fold", seed) % FOLDS


def needs_cross_validation(scored: Sample, training: Sequence[Sample]) -> bool:
    """Whether the scored documents, or their topics, are also those to learn from."""
    topics = {document.topic for document in scored.documents} - {""}
    others = (sample for sample in training if sample.set_name != scored.set_name)
    return scored in training or any(
        document.topic in topics for sample in others for document in sample.documents
    )


def make_folds(
    scored: Sample, training: Sequence[Sample], experiment: Experiment
) -> tuple[Fold, ...]:
    """Each scored document is in the test part of exactly one."""
    gold, count = scored.gold, FOLDS if needs_cross_validation(scored, training) else 1
    is_own = all(sample.set_name == scored.set_name for sample in training)
    if is_own and len(scored.documents) < count:
        raise WorkbenchError(
            f"Cross-validation in {FOLDS} folds needs at least {FOLDS} documents, but the gold "
            f"set '{gold.name}' for {gold.lang} gives {len(scored.documents)}. "
            + ("Raise --limit" if scored.available >= FOLDS else "Build a larger gold set")
            + ", or choose methods that need no training, such as -m likey,tfidf+p."
        )
    tests: dict[int, list[GoldDocument]] = {}
    for document in scored.documents:
        tests.setdefault(fold_number(document, experiment.seed) % count, []).append(document)
    folds = tuple(_fold(scored, training, tests[number], experiment) for number in sorted(tests))
    if not all(any(each.train) for each in folds):
        cause = "too few of its documents differ in topic and text. Use more or another --seed."
        if not is_own:
            cause = "the training documents are the scored ones. Name another set in --train-on."
        raise WorkbenchError(
            f"The gold set '{gold.name}' for {gold.lang} leaves a fold nothing to train on: {cause}"
        )
    return folds


def _fold(
    scored: Sample, training: Sequence[Sample], test: list[GoldDocument], experiment: Experiment
) -> Fold:
    held_out, train, duplicates = HeldOut(test), [], 0
    for sample in training:
        is_own = sample.set_name == scored.set_name
        leaks = held_out.has_same_text if is_own else held_out.has_same_work
        kept = tuple(filterfalse(leaks, sample.documents))
        duplicates += 0 if is_own else len(sample.documents) - len(kept)
        train.append(kept[: experiment.train_limit])
    return Fold(tuple(train), tuple(test), duplicates)


class HeldOut:
    """The documents that a model will be scored on, to be recognised among training documents."""

    def __init__(self, documents: Iterable[GoldDocument]) -> None:
        self._by_id = {document.id: document for document in documents}
        self._texts = {text for each in self._by_id.values() for text in _texts(each)}
        self._topics = {each.topic for each in self._by_id.values()} - {""}

    def has_same_text(self, document: GoldDocument) -> bool:
        """Within one set only the text counts, so that a benchmark's splits stay as published."""
        return _normalised(document.text) in self._texts

    def has_same_work(self, document: GoldDocument) -> bool:
        """Another set may hold the same work as an abstract, a revision or a translation."""
        namesake = self._by_id.get(document.id)
        return (
            document.topic in self._topics
            or not self._texts.isdisjoint(_texts(document))
            # Unrelated sets share ids like "1", so an id alone proves nothing.
            or (namesake is not None and _share_words(namesake.text, document.text))
        )


def _texts(document: GoldDocument) -> Iterator[str]:
    return filter(None, map(_normalised, (document.text, document.abstract, document.title)))


def _normalised(text: str) -> str:
    return " ".join(fold(text).split())


def _share_words(one: str, other: str) -> bool:
    fewer, more = sorted((set(fold(text).split()) for text in (one, other)), key=len)
    return len(fewer & more) > _SHARE_OF_WORDS * len(fewer)
