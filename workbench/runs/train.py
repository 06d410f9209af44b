"""Train methods: a model for each fold of an evaluation, or the one that `train` stores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.methods.supervised import Supervised, TextLearner, TrainingPart
from workbench.runs.calling import Caller, Describe, Described, total_failure
from workbench.runs.opening import OpenMethod
from workbench.text.matching import Matcher


@dataclass(frozen=True, eq=False)
class TrainingSource:
    """The documents of a gold set that any of the models may learn from, in their order."""

    language: Language
    matcher: Matcher
    documents: Sequence[GoldDocument]
    methods: Mapping[str, OpenMethod]  # by label, the learners as opened for this language
    is_link_gold: bool = False
    # Gets each document's features too, after the method's label.
    on_features: Callable[[str, GoldDocument, Described], None] | None = None


@dataclass(eq=False)
class Training:
    """One model. `train` gives `opened` the trained method, and fills in the counts."""

    opened: OpenMethod
    ids: Sequence[set[str]]  # of its documents in each source
    scored: Sequence[GoldDocument]  # the whole set, which nothing that it starts from may know
    documents: list[GoldDocument] = field(default_factory=list)  # those that it learned from
    failures: dict[str, str] = field(default_factory=dict)  # by id, the error on each of the rest
    past_limit: int = 0  # those of the documents that came when its classifier was full
    candidates: int = 0
    keyphrases: int = 0


def train(trainings: Sequence[Training], sources: Sequence[TrainingSource], caller: Caller) -> None:
    """A document's features are computed once for all the models of a method, and not kept."""
    trainers = {}
    for training in trainings:
        method, seed = training.opened.method, training.opened.resources.seed
        parts = [
            TrainingPart(
                source.methods[training.opened.label].resources,
                [document for document in source.documents if document.id in ids],
                source.is_link_gold,
            )
            for source, ids in zip(sources, training.ids, strict=True)
        ]
        if isinstance(method, Supervised):
            expected = sum(map(len, training.ids))
            method = method.unaware_of(training.scored, expected).after_reading(parts, seed)
            trainers[training] = method.trainer(expected, seed)
        elif isinstance(method, TextLearner):
            sets = [(p.resources.language, p.documents[: method.most_documents]) for p in parts]
            training.opened = replace(training.opened, method=method.fit(sets))
            training.documents = [document for _, documents in sets for document in documents]

    # A function, so that the last document's features are freed before the models are fitted.
    def add_examples(number: int, source: TrainingSource) -> None:
        takers = {d.id: [t for t in trainers if d.id in t.ids[number]] for d in source.documents}
        wanted = [
            (document, [*{source.methods[t.opened.label]: None for t in takers[document.id]}])
            for document in source.documents
        ]
        activity = f"Training {source.language.code}"
        for opened, document, found in caller.call(Describe(source.matcher), wanted, activity):
            for training in (t for t in takers[document.id] if t.opened.label == opened.label):
                if isinstance(found, Described):
                    training.past_limit += trainers[training].is_full()
                    example = replace(found.example, is_link_gold=source.is_link_gold)
                    trainers[training].add(replace(example, document=document))
                    training.documents.append(document)
                    training.candidates += len(found.example.labels)
                    training.keyphrases += int(found.example.labels.sum())
                else:
                    training.failures[document.id] = found.error
            if source.on_features and isinstance(found, Described):
                source.on_features(opened.label, document, found)

    for number, source in enumerate(sources):
        add_examples(number, source)
    for training in list(trainers):
        _check_learnable(training)
        training.opened = replace(training.opened, method=trainers.pop(training).finish())


def _check_learnable(training: Training) -> None:
    label, lang = training.opened.label, training.opened.resources.language.code
    if not training.documents:
        raise total_failure(label, next(iter(training.failures.values())))
    method = training.opened.method
    if not (training.keyphrases or (isinstance(method, Supervised) and method.learns_absent_gold)):
        raise WorkbenchError(
            f"{label} has nothing to learn from in {lang}: none of its candidates in the "
            f"{len(training.documents)} training documents is a gold phrase. "
            "Use more documents, options that keep more candidates, or a gold set whose "
            "phrases occur in its texts."
        )


def told_failures(label: str, failures: Mapping[str, str]) -> str:
    name, error = min(failures.items())
    return (
        f"{label} failed on {len(failures):,} of its training documents, and was trained without "
        f"them. On '{name}': {error}"
    )


def told_limit(label: str, past_limit: int) -> str:
    return (
        f"{label} reached its limit of candidates, so its classifier did not learn from the last "
        f"{past_limit:,} training documents."
    )
