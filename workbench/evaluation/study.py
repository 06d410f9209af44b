"""A worker's job: take a gold document through all methods at once."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Bools
from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Answers, Outcome
from workbench.evaluation.metrics import Cutoff, depth
from workbench.goldset.model import GoldDocument
from workbench.methods.base import Example, Method, Ranking, Supervised
from workbench.methods.document import Document, Resources
from workbench.parallel import Workers, batches
from workbench.progress import progress_bar
from workbench.text.matching import Matcher
from workbench.text.phrases import Phrases

_CHARACTERS_A_TASK = 20_000


@dataclass(frozen=True, eq=False)
class System:
    """A row of the table: a method, with all that it may consult."""

    label: str
    method: Method
    resources: Resources


@dataclass(frozen=True)
class Assignment:
    """Documents, and the systems to run on each."""

    documents: Sequence[GoldDocument]
    systems: Sequence[System]
    matcher: Matcher
    cutoffs: tuple[Cutoff, ...]


@dataclass(frozen=True)
class Study:
    """By system's label: an outcome or, where a model must be fitted first, labelled features."""

    id: str
    answers: Answers
    outcomes: dict[str, Outcome]
    examples: dict[str, Example]


def study_all(
    assignments: Sequence[Assignment], workers: Workers, description: str
) -> Generator[Study, None, None]:
    """A study of each document, in order, from one pool of workers and under one progress bar."""
    tasks = [
        replace(assignment, documents=batch)
        for assignment in assignments
        for batch in batches(assignment.documents, _size, _CHARACTERS_A_TASK)
    ]
    sizes = [sum(map(_size, task.documents)) for task in tasks]
    with progress_bar(description, sum(sizes)) as advance:
        for studies, size in zip(workers.map(_study_batch, tasks), sizes, strict=True):
            advance(size)
            yield from studies


def judge(ranking: Ranking, answers: Answers, cutoffs: Iterable[Cutoff]) -> Outcome:
    texts = (keyphrase.text for keyphrase in ranking.keyphrases)
    return answers.judge(texts, depth(cutoffs, len(answers)))


def fit(system: System, studies: Iterable[Study]) -> Supervised:
    assert isinstance(system.method, Supervised)
    examples = [study.examples[system.label] for study in studies]
    if not any(example.labels.any() for example in examples):
        raise WorkbenchError(
            f"{system.label} has nothing to learn from in {system.resources.language.code}: none "
            f"of its candidates in the {len(examples)} training documents is a gold phrase. "
            "Use more documents, or a gold set whose phrases occur in its texts."
        )
    return system.method.fit(examples, system.resources.seed)


def _size(document: GoldDocument) -> int:
    return len(document.text)


def _study_batch(task: Assignment) -> list[Study]:
    return [_study(document, task) for document in task.documents]


def _study(gold: GoldDocument, task: Assignment) -> Study:
    study = Study(gold.id, Answers.of(gold, task.matcher), {}, {})
    documents = {
        system.resources: Document(gold.text, system.resources, gold.title, gold.page_id)
        for system in task.systems
    }
    labels: dict[Phrases, Bools] = {}
    for system in task.systems:
        method, document = system.method, documents[system.resources]
        if isinstance(method, Supervised):
            table = method.describe(document)
            if table.phrases not in labels:
                labels[table.phrases] = _labels(table.phrases, study.answers)
            study.examples[system.label] = Example(table, labels[table.phrases])
        else:
            study.outcomes[system.label] = judge(method.rank(document), study.answers, task.cutoffs)
    return study


def _labels(phrases: Phrases, answers: Answers) -> Bools:
    # On a copy, or thousands of cached spellings would stay with every table until the last fold.
    texts = replace(phrases).texts
    return np.fromiter(map(answers.accepts, texts), np.bool_, len(texts))
