"""Which documents of a gold set are scored, and which a method may learn from for each of them."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from workbench.errors import WorkbenchError, some_of, unknown
from workbench.evaluation.experiment import Experiment
from workbench.goldset import model
from workbench.goldset.model import ALL, TRAIN, GoldDocument, GoldKeys, GoldSet, in_sample_order
from workbench.goldset.versions import first_versions, long_title
from workbench.language import Language
from workbench.text.characters import fold
from workbench.text.copies import ShingleIndex, Shingles, boilerplate, shingles, without
from workbench.text.matching import Matcher

Documents = tuple[GoldDocument, ...]
# A document among those of several sets: the set's name, and the id.
DocumentKey = tuple[str, str]

FOLDS = 5
IF_SUBJECTS = "If the field `topic` holds subjects, rename it and import the set again."
_NO_GOLD = "has keyphrases. Use another set or --split."
_SHARE_OF_WORDS = 0.5
_BOILERPLATE_DOCUMENTS = 200  # so that a small sample is enough to tell boilerplate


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
    # Kept out of `train`: copies of test documents, and documents with the topic of one.
    copies: frozenset[DocumentKey] = frozenset()
    of_topic: frozenset[DocumentKey] = frozenset()

    @property
    def training_ids(self) -> list[list[str]]:
        return [[document.id for document in part] for part in self.train]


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
    return experiment.split or model.usual_split({document.split for document in gold.documents})


def scored_sample(
    language: Language,
    gold: GoldSet,
    experiment: Experiment,
    seen: Mapping[str, Container[str]] | None = None,
) -> Sample:
    """`seen` has, by method, the ids that its model was trained on. They are left out for all."""
    matcher, split = matcher_for(language, gold, experiment), scored_split(gold, experiment)
    documents, notices = in_split(gold, split), []

    def keep(is_kept: Callable[[GoldDocument], object], one: str, many: str, none: str) -> None:
        """The messages are for one document left out, for many, and for none remaining."""
        nonlocal documents
        before, documents = len(documents), list(filter(is_kept, documents))
        if not documents:
            raise nothing_left(gold, split, none)
        if (count := before - len(documents)) == 1:
            notices.append(f"1 document {one} and is left out.")
        elif count:
            notices.append(f"{count:,} documents {many} and are left out.")

    keep(lambda gold: len(GoldKeys(gold, matcher)), "has no gold", "have no gold", _NO_GOLD)
    if experiment.field == "abstract":
        none = "has a separate abstract. Leave out --field."
        keep(lambda gold: gold.abstract, "has no abstract", "have no abstract", none)
    for label, ids in (seen or {}).items():
        cause, is_new = f"in the training data of {label}", lambda gold, ids=ids: gold.id not in ids
        keep(is_new, f"was {cause}", f"were {cause}", all_seen(label))
    if found := sorted(model.subjects(gold.documents)):
        notices.append(
            f"Many documents share a `topic` ({some_of(found)}), so it is read as a subject, and "
            "does not mark them as versions of one work."
        )
    drawn = in_sample_order(documents, experiment.seed)[: experiment.limit]
    return Sample(language, gold, matcher, split, drawn, len(documents), tuple(notices))


def training_sample(
    language: Language, gold: GoldSet, experiment: Experiment, split: str | None = None
) -> Sample:
    """By default from the train split if there is one, else from all."""
    matcher = matcher_for(language, gold, experiment)
    split = split or (TRAIN if TRAIN in gold.splits else ALL)
    documents = [doc for doc in in_split(gold, split) if len(GoldKeys(doc, matcher))]
    if not documents:
        raise nothing_left(gold, split, _NO_GOLD)
    if experiment.field == "abstract":
        documents = [document for document in documents if document.abstract] or documents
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
    return [doc for doc in model.without_subjects(gold.documents) if split in (ALL, doc.split)]


def all_seen(label: str) -> str:
    return (
        f"is new to {label}: its model was trained on them, so a score would mean nothing. "
        "Use another set, or evaluate the method without a stored model, which trains it afresh."
    )


def nothing_left(gold: GoldSet, split: str, cure: str) -> WorkbenchError:
    return WorkbenchError(
        f"No document of the gold set '{gold.name}' for {gold.lang} (split: {split}) {cure}"
    )


def fold_number(document: GoldDocument, seed: int) -> int:
    return document.draw("fold", seed) % FOLDS


def folds_without_copies(documents: Sequence[GoldDocument], seed: int) -> dict[str, int]:
    """Each id's fold, for a tool that leaves nothing out: all versions of a text share one."""
    firsts = zip(documents, first_versions(documents), strict=True)
    return {document.id: fold_number(documents[first], seed) for document, first in firsts}


def needs_cross_validation(scored: Sample, training: Sequence[Sample]) -> bool:
    """Whether the scored documents, or their translations, are also those to learn from."""
    works = Works(scored, scored.documents)
    others = (sample for sample in training if sample.set_name != scored.set_name)
    return scored in training or any(
        works.has_parallel(sample, document) for sample in others for document in sample.documents
    )


def divide(documents: Iterable[GoldDocument], seed: int, count: int = FOLDS) -> list[Documents]:
    """Into folds, of which the empty ones are left out."""
    parts: dict[int, list[GoldDocument]] = {}
    for document in documents:
        parts.setdefault(fold_number(document, seed) % count, []).append(document)
    return [tuple(parts[number]) for number in sorted(parts)]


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
    tests = divide(scored.documents, experiment.seed, count)
    folds = tuple(hold_out(scored, tests, training, experiment.train_limit))
    if not all(any(part.train) for part in folds):
        cause = "too few of its documents differ in topic and text. Use more or another --seed."
        if not is_own:
            cause = "the training documents are the scored ones. Name another set in --train-on."
        if any(part.of_topic for part in folds if not any(part.train)):
            cause = f"the training documents have the topics of scored ones. {IF_SUBJECTS}"
        raise WorkbenchError(
            f"The gold set '{gold.name}' for {gold.lang} leaves a fold nothing to train on: {cause}"
        )
    return folds


def plain_folds(
    scored: Sample, training: Sequence[Sample], experiment: Experiment
) -> Iterator[Fold]:
    """The folds of `make_folds` within one set, but with no search for copies."""
    for test in divide(scored.documents, experiment.seed, FOLDS if scored in training else 1):
        ids = {document.id for document in test}
        rest = (document for document in training[0].documents if document.id not in ids)
        yield Fold((tuple(islice(rest, experiment.train_limit)),), test)


def hold_out(
    scored: Sample, tests: Iterable[Documents], training: Sequence[Sample], limit: int | None
) -> Iterator[Fold]:
    """For each test part of the scored documents, what a model may learn from."""
    shingles_of = cache(shingles)

    def boilerplate_of(sample: Sample, documents: Iterable[GoldDocument]) -> Shingles:
        more = in_split(sample.gold, sample.split)[:_BOILERPLATE_DOCUMENTS]
        return boilerplate([shingles_of(text) for text in {d.text for d in (*documents, *more)}])

    def is_copy(document: GoldDocument, index: ShingleIndex, sample: Sample) -> bool:
        """Also without its own set's boilerplate, which may outweigh a short excerpt."""
        whole = shingles_of(document.text)
        own = without(whole, footers[sample])
        return bool(index.copies(whole).size or (len(own) < len(whole) and index.copies(own).size))

    ignored = boilerplate_of(scored, scored.documents)
    footers = {sample: boilerplate_of(sample, ()) for sample in training}
    for test in tests:
        index = ShingleIndex.of([shingles_of(document.text) for document in test], ignored)
        works, train, copies, of_topic = Works(scored, test), [], set(), set()
        for sample in training:
            kept: list[GoldDocument] = []
            for document in sample.documents:
                if len(kept) == limit:
                    break
                if sample.set_name == scored.set_name and document.id in works.by_id:
                    continue
                if document.topic in works.topics:
                    of_topic.add((sample.set_name, document.id))
                elif works.has_version(sample, document) or is_copy(document, index, sample):
                    copies.add((sample.set_name, document.id))
                else:
                    kept.append(document)
            train.append(tuple(kept))
        yield Fold(tuple(train), test, frozenset(copies), frozenset(of_topic))


class Works:
    """Some documents of the scored set, to be recognised by other signs than their wording."""

    def __init__(self, scored: Sample, documents: Iterable[GoldDocument]) -> None:
        self._scored = scored
        self.by_id = {document.id: document for document in documents}
        self.topics = {document.topic for document in self.by_id.values()} - {""}

    def has_parallel(self, sample: Sample, document: GoldDocument) -> bool:
        """By its topic or, without one, by its id in another language."""
        namesake, scored = self.by_id.get(document.id), self._scored.gold
        if document.topic in self.topics:
            return True
        if not namesake or (namesake.topic and document.topic) or sample.gold.lang == scored.lang:
            return False
        return sample.gold.name == scored.name or not document.is_numbered

    def has_version(self, sample: Sample, document: GoldDocument) -> bool:
        """Another set may hold the same work as an abstract, a revision or a translation."""
        if sample.set_name == self._scored.set_name:
            return long_title(document) in self._texts
        if self.has_parallel(sample, document) or not self._texts.isdisjoint(_texts(document)):
            return True
        if not (namesake := self.by_id.get(document.id)):
            return False
        # Unrelated sets share ids like "1", so an id alone proves nothing.
        fewer, more = sorted((set(fold(one.text).split()) for one in (namesake, document)), key=len)
        return len(fewer & more) > _SHARE_OF_WORDS * len(fewer)

    @cached_property
    def _texts(self) -> set[str]:
        return {text for document in self.by_id.values() for text in _texts(document)}


def _texts(document: GoldDocument) -> Iterator[str]:
    texts = (document.text, document.abstract, document.title)
    return filter(None, (" ".join(fold(text).split()) for text in texts))
