"""A worker's task: take a few documents through several methods, and store what they return."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice
from operator import attrgetter

from workbench.arrays import Bools
from workbench.errors import MethodError, WorkbenchError
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import Cutoff, depth
from workbench.evaluation.plan import System
from workbench.evaluation.run import Prediction, RunStore, as_lines, pack
from workbench.evaluation.signature import document_key
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import GoldDocument
from workbench.methods.base import CHARACTERS_OF_OVERHEAD, Method, Ranking
from workbench.methods.document import Document, Resources
from workbench.methods.qpp.generation import DocumentWithGold
from workbench.methods.supervised import Example, Supervised
from workbench.runtime.workers import Workers, batches
from workbench.text.matching import Matcher

# A method that learns gives labelled features, and a prediction that has no phrases yet.
Output = tuple[Prediction, Example | None]
# A document as the methods see it, with the labels of the systems that still need it.
Job = tuple[GoldDocument, frozenset[str]]
Inputs = Sequence[tuple[GoldKeys, Document]]

# CPU time is that of the top ten, as `extract` gives them, however deep a list is then read.
_TIMED_PHRASES = 10
# Every task carries its methods, models and all, so long jobs get larger tasks.
_CHARACTERS_A_TASK = (20_000, 200_000)
_TASKS_A_WORKER = 50
_LONGEST_ERROR = 300


@dataclass(frozen=True)
class Task:
    jobs: Sequence[Job]
    systems: Sequence[System]
    matcher: Matcher
    cutoffs: Sequence[Cutoff] = ()
    stores: Mapping[str, RunStore] = field(default_factory=dict)  # by label

    @property
    def size(self) -> int:
        return sum(map(_size, self.jobs))

    def divided(self, total_size: int, workers: Workers) -> list["Task"]:
        least, most = _CHARACTERS_A_TASK
        limit = min(max(total_size // (_TASKS_A_WORKER * workers.count), least), most)
        batch_size = max((system.method.batch_size for system in self.systems), default=1)
        parts = batches(self.jobs, _size, 0 if workers.in_threads else limit, batch_size)
        return [replace(self, jobs=part) for part in parts]


def _size(job: Job) -> int:
    return len(job[0].text)


def perform(task: Task) -> dict[str, dict[str, Output]]:
    """By system's label, then by document id."""
    golds = [(GoldKeys(document, task.matcher), labels) for document, labels in task.jobs]
    # Systems with the same resources share a Document, and so its tokens and features.
    document_of = cache(_document)
    outputs: dict[str, dict[str, Output]] = {}
    for system in task.systems:
        method, store = system.method, task.stores.get(system.label)
        wanted = (gold for gold, labels in golds if system.label in labels)
        for batch in method.batches(wanted, attrgetter("document.text")):
            method.load(system.resources)
            inputs = [(gold, document_of(gold, system.resources)) for gold in batch]
            if method.sees_gold:
                inputs = [(gold, _with_absent_gold(document, gold)) for gold, document in inputs]
            for gold, output in zip(batch, _attempt(method, inputs, task.cutoffs), strict=True):
                outputs.setdefault(system.label, {})[gold.document.id] = output
                if store:
                    store.add(document_key(gold.document, method), output[0])
    return outputs


def rank_example(
    model: Supervised, output: Output, gold: GoldKeys, cutoffs: Sequence[Cutoff]
) -> Prediction:
    """The prediction for a document whose features were computed before the model was fitted."""
    described, example = output
    if example is None:
        return described
    try:
        started = time.process_time()
        phrases = _with_top_made(model.rank_table(example.table))
        seconds = (described.cpu_seconds or 0) + time.process_time() - started
        return _with_phrases(replace(described, cpu_seconds=seconds), phrases, model, gold, cutoffs)
    except Exception as error:
        return failure_of(error)


def _attempt(method: Method, inputs: Inputs, cutoffs: Sequence[Cutoff]) -> list[Output]:
    try:
        if isinstance(method, Supervised) and method.learns:
            return [_describe(method, *each) for each in inputs]
        return [(each, None) for each in _rank(method, inputs, cutoffs)]
    except Exception as error:
        failure = failure_of(error)
    if len(inputs) == 1:
        return [(failure, None)]
    # One at a time, so that only the documents at fault fail.
    return [output for each in inputs for output in _attempt(method, [each], cutoffs)]


def failure_of(error: Exception) -> Prediction:
    """Raises the errors that are no fault of one document, such as a damaged index."""
    if isinstance(error, MethodError):
        return Prediction(error=error.cause[:_LONGEST_ERROR])
    if isinstance(error, WorkbenchError | MemoryError):
        raise error
    return Prediction(error=f"{type(error).__name__}: {error}"[:_LONGEST_ERROR])


def _rank(method: Method, inputs: Inputs, cutoffs: Sequence[Cutoff]) -> Iterator[Prediction]:
    clock = time.thread_time if method.parallel == "threads" else time.process_time
    documents = [document for _, document in inputs]
    for document in documents:
        document.work.start()
    started = clock()
    rankings = method.rank_batch(documents)
    lists = list(map(_with_top_made, rankings))
    # The batch's time is shared out by the texts' lengths.
    rate = (clock() - started) / sum(len(each.text) + CHARACTERS_OF_OVERHEAD for each in documents)
    for (gold, document), ranking, phrases in zip(inputs, rankings, lists, strict=True):
        seconds = (
            rate * (len(document.text) + CHARACTERS_OF_OVERHEAD) + document.work.seconds_saved()
        )
        candidates = pack(ranking.candidates()) if ranking.candidates else None
        prediction = Prediction(cpu_seconds=seconds, candidates=candidates)
        yield _with_phrases(prediction, phrases, method, gold, cutoffs)


def _describe(method: Supervised, gold: GoldKeys, document: Document) -> Output:
    document.work.start()
    started = time.process_time()
    table = method.describe(document)
    seconds = time.process_time() - started + document.work.seconds_saved()

    def label() -> tuple[Bools, bytes]:
        # On a copy, or thousands of cached spellings would stay with the table until it is ranked.
        texts = replace(table.phrases).texts
        return gold.look_up(texts) >= 0, pack(texts)

    labels, candidates = document.once(("labels", table.phrases), label)
    return Prediction(cpu_seconds=seconds, candidates=candidates), Example(table, labels)


def _with_top_made(ranking: Ranking) -> Iterator[str]:
    """All its phrases, with the first few made already."""
    phrases = ranking.phrases()
    return chain(list(islice(phrases, _TIMED_PHRASES)), phrases)


def _with_phrases(
    prediction: Prediction,
    phrases: Iterator[str],
    method: Method,
    gold: GoldKeys,
    cutoffs: Sequence[Cutoff],
) -> Prediction:
    """Repeats are kept, since another matching rule may tell them apart."""
    wanted, read = max(method.depth, depth(cutoffs, len(gold))), []

    def recorded() -> Iterator[str]:
        for phrase in phrases:
            read.append(phrase)
            yield phrase

    complete = len(distinct_phrases(recorded(), gold.matcher, wanted)) < wanted
    return replace(prediction, lines=as_lines(read), complete=complete)


def _document(gold: GoldKeys, resources: Resources) -> Document:
    seen = gold.document
    return Document(seen.text, resources, seen.title, seen.page_id)


def _with_absent_gold(document: Document, gold: GoldKeys) -> Document:
    if gold.document.stemmed:
        raise WorkbenchError(
            "absent_gold=true needs gold as it was written, and this comes stemmed. "
            "Use another set."
        )
    absent = tuple(name for entry, name in gold.spellings().items() if not gold.present[entry])
    return DocumentWithGold(**vars(document), absent=absent)
