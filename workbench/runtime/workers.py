"""Run tasks on several cores. Results come in order and never depend on the workers."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from workbench.errors import WorkbenchError
from workbench.runtime.cluster import Submit, cluster_threads, on_cluster

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    """Where tasks run: on a Dask `scheduler`, else in `jobs` processes, by default one a core."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise WorkbenchError(f"The number of jobs must be 1 or more, not {self.jobs}.")

    @property
    def count(self) -> int:
        if self.scheduler:
            return cluster_threads(self.scheduler)
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Like `map`, reading only a few items ahead. Task, items and results must pickle."""
        items = iter(items)
        head = list(islice(items, 2))
        # A single task is not worth starting workers for.
        if not self.scheduler and (self.count == 1 or len(head) < 2):
            yield from map(task, chain(head, items))
            return
        ahead = 2 * self.count
        with on_cluster(self.scheduler) if self.scheduler else _on_processes(self.count) as submit:
            pending: deque[Future[R]] = deque()
            for item in chain(head, items):
                pending.append(submit(task, item))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


@contextmanager
def _on_processes(count: int) -> Iterator[Submit]:
    from concurrent.futures import ProcessPoolExecutor

    executor = ProcessPoolExecutor(count, initializer=_start_worker)
    try:
        yield executor.submit
    except BrokenExecutor as error:
        raise WorkbenchError(
            "A worker process died, perhaps for lack of memory. Try again with fewer --jobs. "
            'In a Python script, put the call under `if __name__ == "__main__":`.'
        ) from error
    finally:
        executor.shutdown(cancel_futures=True)


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    # The first is for the libraries that are loaded already, the second for those to come.
    threadpool_limits(1)
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # Ctrl-C then ends a worker at once, and without a traceback of its own.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed command would wait for ever, and keep its locks."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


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
