"""Run tasks on several cores. Results come in order and never depend on the workers."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from workbench.errors import WorkbenchError

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    """Where tasks run: `jobs` processes, or one a core if it is None."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise WorkbenchError(f"The number of jobs must be 1 or more, not {self.jobs}.")

    @property
    def count(self) -> int:
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, reading only a few items ahead. Task, items and results must pickle."""
        items = iter(items)
        head = list(islice(items, 2)) if self.count > 1 else []
        if len(head) < 2:
            yield from map(task, chain(head, items))
            return
        with self._executor() as executor:
            pending: deque[Future[R]] = deque()
            for item in chain(head, items):
                pending.append(executor.submit(task, item))
                if len(pending) > 2 * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def _executor(self) -> Iterator[Executor]:
        from concurrent.futures import ProcessPoolExecutor

        executor = ProcessPoolExecutor(self.count, initializer=_start_worker)
        try:
            yield executor
        except BrokenExecutor as error:
            raise WorkbenchError(
                "A worker process died, perhaps for lack of memory. Try again with fewer --jobs."
            ) from error
        finally:
            executor.shutdown(cancel_futures=True)


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    # Ctrl-C then ends a worker at once, and without a traceback of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def batches(items: Iterable[T], size: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Group items until their sizes reach the limit, so that a task is worth its overhead."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
