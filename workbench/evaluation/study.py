"""A worker's job: take a gold document through all methods at once."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Answers, Outcome, Pool, gold_names
from workbench.evaluation.metrics import depth
from workbench.evaluation.settings import Settings
from workbench.goldset.model import GoldDocument
from workbench.methods.base import Example, Method, Ranking, Supervised
from workbench.methods.document import Document, Resources
from workbench.methods.qpp.generation import DocumentWithGold
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers, batches
from workbench.text.matching import Matcher
from workbench.text.phrases import Phrases

# Every task carries the systems, models and all, so long jobs get larger tasks.
_CHARACTERS_A_TASK = (20_000, 200_000)
_TASKS_A_WORKER = 50


@dataclass(frozen=True, eq=False)
class System:
    """A row of the table: a method, with all that it may consult."""

    label: str
    method: Method
    resources: Resources

    @property
    def sees_gold(self) -> bool:
        """Whether the gold that a text lacks joins its candidates."""
        return bool(self.method.options.get("absent_gold"))


@dataclass(frozen=True)
class Assignment:
    """Documents, and the systems to run on each."""

    documents: Sequence[GoldDocument]
    systems: Sequence[System]
    matcher: Matcher
    settings: Settings


@dataclass(frozen=True)
class Study:
    """By system's label: an outcome or, where a model must be fitted first, labelled features."""

    id: str
    answers: Answers
    outcomes: dict[str, Outcome]
    examples: dict[str, Example]
    pools: dict[str, Pool]

    def judge(self, label: str, ranking: Ranking, settings: Settings) -> None:
        texts = (keyphrase.text for keyphrase in ranking.keyphrases)
        needed = depth(settings.cutoffs, len(self.answers))
        self.outcomes[label] = self.answers.judge(texts, needed, self.pools.get(label))


def study_all(
    assignments: Sequence[Assignment], workers: Workers, description: str
) -> Generator[Study, None, None]:
    """A study of each document, in order, from one pool of workers and under one progress bar."""
    total = sum(_size(document) for each in assignments for document in each.documents)
    least, most = _CHARACTERS_A_TASK
    limit = min(max(total // (_TASKS_A_WORKER * workers.count), least), most)
    tasks = [
        replace(assignment, documents=batch)
        for assignment in assignments
        for batch in batches(assignment.documents, _size, limit)
    ]
    if not all(system.method.portable for each in assignments for system in each.systems):
        workers = Workers(1)
    with progress_bar(description, total) as advance:
        for studies, task in zip(workers.map(_study_batch, tasks), tasks, strict=True):
            advance(sum(map(_size, task.documents)))
            yield from studies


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
    return [_study(task.settings.view(document), task) for document in task.documents]


def _with_gold(document: Document, gold: GoldDocument, answers: Answers) -> Document:
    if gold.stemmed:
        raise WorkbenchError(
            "absent_gold=true needs gold as it was written, and this comes stemmed. "
            "Use another set."
        )
    names = gold_names(gold, answers).items()
    absent = tuple(name for entry, name in names if not answers.present[entry])
    return DocumentWithGold(**vars(document), absent=absent)


def _study(gold: GoldDocument, task: Assignment) -> Study:
    study = Study(gold.id, Answers.of(gold, task.matcher), {}, {}, {})
    documents = {
        system.resources: Document(gold.text, system.resources, gold.title, gold.page_id)
        for system in task.systems
    }

    @cache
    def entries_of(phrases: Phrases) -> Ints:
        # On a copy, or thousands of cached spellings would stay with a table until the last fold.
        return study.answers.look_up(replace(phrases).texts)

    for system in task.systems:
        method, document = system.method, documents[system.resources]
        if system.sees_gold:
            document = _with_gold(document, gold, study.answers)
        if method.learns:
            assert isinstance(method, Supervised)
            table = method.describe(document)
            study.examples[system.label] = Example(table, entries_of(table.phrases) >= 0)
            study.pools[system.label] = Pool.of(entries_of(table.phrases))
        else:
            ranking = method.rank(document)
            if ranking.candidates:
                study.pools[system.label] = Pool.of(study.answers.look_up(ranking.candidates()))
            study.judge(system.label, ranking, task.settings)
    return study
