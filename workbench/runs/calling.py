"""Call methods on texts: in batches, each in its own way of running, with one rule for failures.

If a method raises an error on a batch, its texts are tried one by one. A text that fails alone gets
a Prediction with the error, and the others go on. Only an error that is no fault of a text, such as
a damaged index or a wrong key, ends the command.
"""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Generic, TypeAlias, TypeVar

from workbench.errors import MethodError, WorkbenchError
from workbench.methods.base import Connections, Execution
from workbench.methods.document import Document, SharedWork
from workbench.runs.opening import OpenMethod
from workbench.runs.store import Prediction
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Shared, Threads, Workers, batches

T = TypeVar("T")
R = TypeVar("R")
# Some texts, and for each method the places of those that it is to take.
_Task: TypeAlias = tuple[list[T], list[tuple[Shared[OpenMethod], list[int]]]]

CHARACTERS_OF_OVERHEAD = 200  # what a text costs besides its characters
# Every task carries its methods, models and all, so long jobs get larger tasks.
_SMALLEST_TASK, _LARGEST_TASK = 20_000, 150_000
_TASKS_A_WORKER = 50
_LONGEST_ERROR = 300


class Operation(ABC, Generic[T, R]):
    """What a command wants of a method for each of its texts. It runs in the workers."""

    @abstractmethod
    def size(self, text: T) -> int:
        """The text's length, and CHARACTERS_OF_OVERHEAD."""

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
            for part in batches(texts, operation.size, task_size, execution.batch_size):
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
        total = sum(map(operation.size, texts))
        share = total // (_TASKS_A_WORKER * self.workers.count)
        size = min(max(share, _SMALLEST_TASK), _LARGEST_TASK)
        found = self.stream(operation, texts, lambda text: methods[id(text)], execution, size)
        with progress_bar(activity, total) as advance, closing(found):
            for text, results in found:
                advance(operation.size(text))
                yield from ((opened, text, result) for opened, result in results.items())


def _perform(operation: Operation[T, R], task: _Task[T]) -> list[list[R | Prediction]]:
    texts, methods = task
    # Methods with the same resources share a text's tokens and features.
    works: dict[bytes, list[SharedWork]] = defaultdict(lambda: [SharedWork() for _ in texts])
    outputs: list[list[R | Prediction]] = []
    for shared, places in methods:
        opened, way = shared.value, shared.value.method.execution
        opened.method.load(opened.resources)
        work = works[opened.resources.key]
        outputs.append([])
        sizes = list(map(operation.size, texts))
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
