"""Run tasks on several cores. Results come in order and never depend on the workers."""

import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from workbench.errors import WorkbenchError
from workbench.options import Options, option
from workbench.runtime.cluster import Submit, cluster_threads, on_cluster

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_NOTICE_A_DEATH = 1


@dataclass(frozen=True)
class Workers(Options):
    """Where tasks run: on a Dask `scheduler`, else in `jobs` processes, by default one a core.

    With `in_threads`, the jobs are threads of this process.
    """

    jobs: int | None = option(None, "Processes. Default: all cores.", "N", flags=("--jobs", "-j"))
    scheduler: str | None = option(None, "Run the tasks on this Dask cluster.", "ADDRESS")
    in_threads: bool = False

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

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
        """Like `map`, reading only a few items ahead. Task, items and results must pickle."""
        items = iter(items)
        head = list(islice(items, 2))
        # A single task is not worth starting workers for.
        if not self.scheduler and (self.count == 1 or len(head) < 2):
            yield from map(task, chain(head, items))
            return
        ahead = 2 * self.count
        with self._pool() as submit:
            pending: deque[Future[R]] = deque()
            for item in chain(head, items):
                pending.append(submit(task, item))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _pool(self) -> AbstractContextManager[Submit]:
        if self.scheduler:
            return on_cluster(self.scheduler)
        return _on_threads(self.count) if self.in_threads else _on_processes(self.count)


class Shared(Generic[T]):
    """A value that goes with every task, such as a model, but is unpickled once in a worker."""

    def __init__(self, value: T) -> None:
        self.value = value

    def __reduce__(self) -> tuple[Callable[[bytes], "Shared[Any]"], tuple[bytes]]:
        return _unpickle_once, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.value)


@lru_cache(maxsize=32)
def _unpickle_once(pickled: bytes) -> Shared[Any]:
    return Shared(pickle.loads(pickled))


@contextmanager
def _on_threads(count: int) -> Iterator[Submit]:
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(count)
    try:
        yield executor.submit
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _on_processes(count: int) -> Iterator[Submit]:
    from concurrent.futures import ProcessPoolExecutor

    executor = ProcessPoolExecutor(count, initializer=_start_worker)
    threads: list[threading.Thread] = []

    def submit(task: Callable[[T], R], item: T) -> Future[R]:
        future = executor.submit(task, item)
        if not threads:  # not earlier, since a process with threads should not fork
            reader: Any = executor._executor_manager_thread
            parts = reader, executor._processes, executor._result_queue
            watcher = threading.Thread(target=_break_if_stuck, args=parts, daemon=True)
            watcher.start()
            threads.extend((reader, watcher))
        return future

    try:
        yield submit
    except BrokenExecutor as error:
        raise WorkbenchError(
            "A worker process died, perhaps for lack of memory. Try again with fewer --jobs. "
            'In a Python script, put the call under `if __name__ == "__main__":`.'
        ) from error
    finally:
        # With `wait`, the pool closes the pipe that the watcher may be closing at that moment.
        executor.shutdown(wait=False, cancel_futures=True)
        for thread in threads:
            thread.join()


def _break_if_stuck(reader: threading.Thread, workers: dict[int, Any], results: Any) -> None:
    """Python's pool waits for ever for the rest of a result whose worker died while sending it.

    Closing every writing end of the pipe ends that wait. The pool has no public way to do so.
    """
    while reader.is_alive():
        has_lost_one = any(each.exitcode for each in list(workers.values()))
        reader.join(_SECONDS_TO_NOTICE_A_DEATH)
        if has_lost_one and reader.is_alive():
            results._writer.close()
            for each in list(workers.values()):
                each.kill()
            return


def _start_worker() -> None:
    from threadpoolctl import threadpool_limits

    # The first is for the libraries that are loaded already, the second for those to come.
    threadpool_limits(1)
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
    # Ctrl-C then ends a worker at once, and without a traceback of its own.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as in a shell's background job
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed command would wait for ever, and keep its locks."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def batches(
    items: Iterable[T], size: Callable[[T], int], limit: int, multiple_of: int = 1
) -> Iterator[list[T]]:
    """Group items until their sizes reach the limit, so that a task is worth its overhead."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= limit and len(batch) % multiple_of == 0:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def chunks(items: Iterable[T], count: int) -> Iterator[list[T]]:
    return batches(items, lambda item: 1, count)
