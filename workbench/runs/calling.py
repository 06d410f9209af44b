"""Call methods on texts: in batches, each in its own way of running, with one rule for failures.

If a method raises an error on a batch, its texts are tried one by one. A text that fails alone gets
a Prediction with the error, and the others go on. Only an error that is no fault of a text, such as
a damaged index or a wrong key, ends the command.
"""

import time
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

from workbench.arrays import collector_paused
from workbench.errors import MethodError, WorkbenchError
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.methods.base import USUAL_TOP, Connections, Execution, Method, Ranking
from workbench.methods.document import Document, SharedWork
from workbench.methods.supervised import Example, Learner, Supervised
from workbench.runs.opening import OpenMethod
from workbench.runs.store import Prediction, as_lines, document_key, pack
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Shared, Threads, Workers, batches
from workbench.text.matching import Matcher

T = TypeVar("T")
R = TypeVar("R")
# Some texts, and for each method the places of those that it is to take.
_Task: TypeAlias = tuple[list[T], list[tuple[Shared[OpenMethod], list[int]]]]

_CHARACTERS_OF_OVERHEAD = 200  # what a text costs besides its characters
# Every task carries its methods, models and all, so long jobs get larger tasks.
_SMALLEST_TASK, _LARGEST_TASK = 20_000, 150_000
_TASKS_A_WORKER = 50
_LONGEST_ERROR = 300

_Ranked = tuple[Ranking, Iterator[str]]  # with its phrases, of which the first are made
_CHECKED_ANSWERS = 3


def text_size(text: Any) -> int:
    return len(text.text) + _CHARACTERS_OF_OVERHEAD


class Operation(ABC, Generic[T, R]):
    """What a command wants of a method for each of its texts. It runs in the workers."""

    @abstractmethod
    def document(self, text: T, opened: OpenMethod, work: SharedWork) -> Document: ...

    @abstractmethod
    def results(self, opened: OpenMethod, texts: list[T], documents: list[Document]) -> list[R]:
        """One for each text of a batch."""


class Caller(Connections):
    """One command's workers and connections. Use it in a `with`."""

    def __init__(self, replies: Path, workers: Workers, fresh: bool = False) -> None:
        super().__init__(replies, fresh)
        self.workers = workers

    def stream(
        self,
        operation: Operation[T, R],
        texts: Iterable[T],
        methods_for: Callable[[T], Iterable[OpenMethod]],
        execution: Execution,
        task_size: int = _LARGEST_TASK,
    ) -> Generator[tuple[T, dict[OpenMethod, R | Prediction]], None, None]:
        """Each text with its methods' results: lazily, in order, and with few texts in memory."""
        sent: deque[tuple[list[T], dict[OpenMethod, list[int]]]] = deque()
        workers = self.workers if execution.parallel == "processes" else Workers(1)
        if execution.parallel == "threads":
            workers, task_size = Threads(execution.threads, stop=self.stop), 0

        def tasks() -> Iterator[_Task[T]]:
            for part in batches(texts, text_size, task_size, execution.batch_size):
                places: dict[OpenMethod, list[int]] = defaultdict(list)
                for place, text in enumerate(part):
                    for opened in methods_for(text):
                        places[opened].append(place)
                sent.append((part, places))
                yield part, [(opened.shared, own) for opened, own in places.items()]

        with closing(workers.map(partial(_perform, operation), tasks())) as outputs:
            for output in outputs:
                part, places = sent.popleft()
                found: list[dict[OpenMethod, R | Prediction]] = [{} for _ in part]
                for (opened, own), results in zip(places.items(), output, strict=True):
                    for place, result in zip(own, results, strict=True):
                        found[place][opened] = result
                yield from zip(part, found, strict=True)

    def call(
        self,
        operation: Operation[T, R],
        wanted: Sequence[tuple[T, Sequence[OpenMethod]]],
        activity: str,
    ) -> Iterator[tuple[OpenMethod, T, R | Prediction]]:
        """As `stream`, for texts that are at hand, and methods that all run in the same way."""
        methods = {id(text): own for text, own in wanted}
        ways = [opened.method.execution for opened in set().union(*methods.values())]
        if not ways:
            return
        execution = max(ways, key=lambda way: way.batch_size)
        texts = [text for text, own in wanted if own]
        total = sum(map(text_size, texts))
        share = total // (_TASKS_A_WORKER * self.workers.count)
        size = min(max(share, _SMALLEST_TASK), _LARGEST_TASK)
        found = self.stream(operation, texts, lambda text: methods[id(text)], execution, size)
        with progress_bar(activity, total) as advance, closing(found):
            for text, results in found:
                advance(text_size(text))
                yield from ((opened, text, result) for opened, result in results.items())


def _perform(operation: Operation[T, R], task: _Task[T]) -> list[list[R | Prediction]]:
    # Methods that rank many short texts at once would spend a third of their time on collections.
    in_bulk = all(shared.value.method.execution.batch_characters for shared, _ in task[1])
    with collector_paused() if in_bulk else nullcontext():
        return _outputs(operation, task)


def _outputs(operation: Operation[T, R], task: _Task[T]) -> list[list[R | Prediction]]:
    texts, methods = task
    # Methods with the same resources share a text's tokens and features.
    works: dict[bytes, list[SharedWork]] = defaultdict(lambda: [SharedWork() for _ in texts])
    outputs: list[list[R | Prediction]] = []
    sizes = list(map(text_size, texts))
    for shared, places in methods:
        opened, way = shared.value, shared.value.method.execution
        opened.method.load(opened.resources)
        work = works[opened.resources.key]
        outputs.append([])
        for batch in batches(places, sizes.__getitem__, way.batch_characters, way.batch_size):
            documents = [operation.document(texts[place], opened, work[place]) for place in batch]
            outputs[-1] += _attempt(operation, opened, [texts[place] for place in batch], documents)
    return outputs


def _attempt(
    operation: Operation[T, R], opened: OpenMethod, texts: list[T], documents: list[Document]
) -> Sequence[R | Prediction]:
    try:
        return operation.results(opened, texts, documents)
    except (WorkbenchError, MemoryError):
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, MethodError) else f"{type(error).__name__}: {error}"
    if len(texts) == 1:
        return [Prediction(error=cause[:_LONGEST_ERROR])]
    pairs = zip(texts, documents, strict=True)
    return [_attempt(operation, opened, [text], [document])[0] for text, document in pairs]


def total_failure(label: str, error: str) -> WorkbenchError:
    return WorkbenchError(f"The method {label} failed on every document. On the first: {error}")


@dataclass(frozen=True)
class Described:
    """A document's labelled features, and the time that they took."""

    example: Example
    cpu_seconds: float


@dataclass(frozen=True)
class _OnGold(Operation[GoldDocument, R]):
    matcher: Matcher

    def document(self, text: GoldDocument, opened: OpenMethod, work: SharedWork) -> Document:
        given = text.text, opened.resources, text.title, text.page_id, work
        if not (isinstance(opened.method, Learner) and opened.method.sees_gold):
            return Document(*given)
        if text.stemmed:
            raise WorkbenchError(
                "absent_gold=true needs gold as it was written, and this comes stemmed. "
                "Use another set."
            )
        gold = GoldKeys(text, self.matcher)
        absent = (name for entry, name in gold.spellings().items() if not gold.present[entry])
        return Document(*given, tuple(absent))


@dataclass(frozen=True)
class Describe(_OnGold[Described]):
    def results(
        self, opened: OpenMethod, texts: list[GoldDocument], documents: list[Document]
    ) -> list[Described]:
        method = opened.method
        assert isinstance(method, Supervised)
        tables, times = _timed(method, documents, lambda: list(map(method.describe, documents)))
        described = []
        for text, table, seconds in zip(texts, tables, times, strict=True):
            # On a copy, or thousands of cached spellings would stay with the table.
            phrases = replace(table.phrases).texts
            labels = GoldKeys(text, self.matcher).look_up(phrases) >= 0
            described.append(Described(Example(table, labels), seconds))
        return described


@dataclass(frozen=True)
class Predict(_OnGold[Prediction]):
    depth: Callable[[int], int]  # the distinct phrases that are needed, by the gold's size
    # By id, features that were computed for training. They are then all that is ranked.
    described: Mapping[str, Described] = field(default_factory=dict)

    def results(
        self, opened: OpenMethod, texts: list[GoldDocument], documents: list[Document]
    ) -> list[Prediction]:
        method = opened.method

        def rank() -> list[_Ranked]:
            if self.described and isinstance(method, Supervised):
                rankings = [method.rank_table(self.described[t.id].example.table) for t in texts]
            else:
                rankings = method.rank(documents, USUAL_TOP, explain=False)
            return [(ranking, _with_top_made(ranking)) for ranking in rankings]

        ranked, times = _timed(method, documents, rank)
        predictions = list(map(partial(self._prediction, method), texts, ranked, times))
        if opened.store:
            for text, prediction in zip(texts, predictions, strict=True):
                opened.store.add(document_key(text, method), prediction)
        return predictions

    def _prediction(
        self, method: Method, text: GoldDocument, ranked: _Ranked, seconds: float
    ) -> Prediction:
        """Repeats are kept, since another matching rule may tell them apart."""
        (ranking, phrases), read, keys = ranked, [], set()
        wanted = max(method.execution.depth, self.depth(len(GoldKeys(text, self.matcher))))
        for phrase in () if ranking.error else phrases:
            read.append(phrase)
            keys.add(self.matcher.key(phrase))
            if len(keys) == wanted:
                break
        if earlier := self.described.get(text.id):
            seconds += earlier.cpu_seconds
        candidates = pack(ranking.candidates()) if ranking.candidates else None
        cpu_seconds = None if method.execution.on_server else seconds
        about = ranking.error, candidates, ranking.tokens, ranking.remarks
        return Prediction(as_lines(read), len(keys) < wanted, cpu_seconds, *about)


def few_to_check(stored: list[R]) -> list[R]:
    """Those of its stored answers that a user's method must repeat before the rest are used."""
    return stored[:: max(len(stored) // _CHECKED_ANSWERS, 1)][:_CHECKED_ANSWERS]


def _with_top_made(ranking: Ranking) -> Iterator[str]:
    """CPU time is that of the top ten, as `extract` gives them, however deep a list is read."""
    phrases = ranking.phrases()
    return chain(list(islice(phrases, USUAL_TOP)), phrases)


def _timed(
    method: Method, documents: list[Document], work: Callable[[], R]
) -> tuple[R, list[float]]:
    """The batch's time is shared out by the texts' lengths. Shared work is charged in full."""
    clock = time.thread_time if method.execution.parallel == "threads" else time.process_time
    for document in documents:
        document.work.start()
    started, result = clock(), work()
    sizes = list(map(text_size, documents))
    rate = (clock() - started) / sum(sizes)
    pairs = zip(sizes, documents, strict=True)
    return result, [rate * size + document.work.seconds_saved() for size, document in pairs]
