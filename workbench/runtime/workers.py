"""Run tasks on several cores, on threads or on a Dask cluster.

Results come in order, and never depend on the workers. Those of a cluster need the same workbench,
and the same paths.
"""

import atexit
import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Generic, Self, TypeVar

from workbench.errors import WorkbenchError, extra, import_optional, notice
from workbench.options import Options, option
from workbench.version import VERSION

T = TypeVar("T")
R = TypeVar("R")

_WORKER_ENVIRONMENT = {
    # The processes use all cores already.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # loky would take a model that is loaded, or an index that is mapped, for a leak.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}
_SAFE = "PYTHONSAFEPATH"
_MOST_ON_WINDOWS = 60

Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]
_SECONDS_TO_WAIT = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 2**25


@dataclass(frozen=True)
class Workers(Options):
    """Where tasks run: on a Dask `scheduler`, else in `jobs` processes, by default one a core.

    The processes start when they are first needed, and end with this object. Each is a new Python
    that does not run the caller's script.
    """

    jobs: int | None = option(
        None, "Use N processes. Default: all cores.", "N", flags=("--jobs", "-j")
    )
    scheduler: str | None = option(None, "Run the tasks on this Dask cluster.", "ADDRESS")
    _executors: list[Any] = field(default_factory=list, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise WorkbenchError(f"The number of jobs must be 1 or more, not {self.jobs}.")

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.jobs, self.scheduler)

    @property
    def count(self) -> int:
        if self.scheduler:
            return max(int(sum(_client(self.scheduler).nthreads().values())), 1)
        if self.jobs:
            return self.jobs
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return min(os.cpu_count() or 1, _MOST_ON_WINDOWS)

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
        """Like `map`, reading only a few items ahead. Task, items and results must pickle."""
        items = iter(items)
        head = list(islice(items, 2))
        # A single task is not worth starting workers for.
        if not self.scheduler and (self.count == 1 or len(head) < 2):
            yield from map(task, chain(head, items))
            return
        ahead = 2 * self.count
        with _on_cluster(self.scheduler) if self.scheduler else self._pool() as submit:
            pending: deque[Future[R]] = deque()
            for item in chain(head, items):
                pending.append(submit(task, item))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def end(self) -> None:
        """End the processes now, and so close the files that they have open."""
        while self._executors:
            self._executors.pop().shutdown(kill_workers=True)

    @contextmanager
    def _pool(self) -> Iterator[Submit]:
        if not self._executors:
            self._executors.append(_started_executor(self.count))
        try:
            yield self._executors[0].submit
        except BaseException as error:
            # Tasks that write into a build must end before its folder is removed.
            self.end()
            if not isinstance(error, BrokenExecutor):
                raise
            raise WorkbenchError(
                "A worker process died, perhaps for lack of memory. Try again with fewer --jobs."
            ) from error


@dataclass(frozen=True, kw_only=True)
class Threads(Workers):
    """Threads of this process, for tasks that wait on a server.

    After an error or Ctrl-C they call `stop`, and wait for the tasks that are under way.
    """

    stop: Callable[[], object]

    @contextmanager
    def _pool(self) -> Iterator[Submit]:
        waiting: SimpleQueue[Any] = SimpleQueue()
        is_stopped = False

        def work() -> None:
            for future, task, item in iter(waiting.get, None):
                try:
                    future.set_result(None if is_stopped else task(item))
                except BaseException as error:
                    future.set_exception(error)

        def submit(task: Callable[[Any], Any], item: Any) -> Future[Any]:
            future: Future[Any] = Future()
            waiting.put((future, task, item))
            return future

        def wait() -> None:
            for _ in threads:
                waiting.put(None)
            while not sys.is_finalizing() and (busy := [t for t in threads if t.is_alive()]):
                busy[0].join(0.2)  # an endless wait could miss a Ctrl-C that comes as it begins

        # Unlike an executor's threads, these don't hold up the exit after a second Ctrl-C.
        threads = [threading.Thread(target=work, daemon=True) for _ in range(self.count)]
        for thread in threads:
            thread.start()
        # Not in a `finally`, which would still wait if the second Ctrl-C came during the notice.
        try:
            yield submit
        except BaseException as error:
            is_stopped = True
            self.stop()
            if isinstance(error, KeyboardInterrupt):
                notice("Waiting to keep the answers that are under way. Ctrl-C again drops them.")
            wait()
            raise
        wait()


def _started_executor(count: int) -> Any:
    from loky import ProcessPoolExecutor

    start, was_set = partial(_start_worker, os.getpid(), gc.get_threshold()), _SAFE in os.environ
    # Else a user's random.py in the current folder would stand in for Python's in a new process.
    os.environ.setdefault(_SAFE, "1")
    try:
        executor = ProcessPoolExecutor(count, initializer=start, env=_WORKER_ENVIRONMENT)
        executor.submit(int)  # which starts the processes
    finally:
        if not was_set:
            os.environ.pop(_SAFE, None)
    return executor


def _start_worker(parent: int, thresholds: tuple[int, int, int]) -> None:
    # Ctrl-C reaches the parent too, which then ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.pop(_SAFE, None)
    gc.set_threshold(*thresholds)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """The workers of a killed command would wait for ever."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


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


@cache
def _client(address: str) -> Any:
    dask = import_optional("distributed", "--scheduler needs Dask.", extra("cluster"))
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_WAIT, set_as_default=False)
        atexit.register(client.close)
        client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
    except (OSError, ValueError) as error:
        raise WorkbenchError(
            f"No Dask scheduler with a worker answers at {address} ({error}). "
            "Start them with `dask scheduler` and `dask worker`, or leave out --scheduler."
        ) from error
    return client


@contextmanager
def _on_cluster(address: str) -> Iterator[Submit]:
    client = _client(address)
    from distributed import KilledWorker

    executor = client.get_executor(pure=False)
    try:
        # As bytes, since Dask would search every list and tuple in them for tasks of its own.
        yield lambda task, item: executor.submit(_run, VERSION, pickle.dumps((task, item)))
    except (KilledWorker, CancelledError) as error:
        raise WorkbenchError(
            f"The cluster at {address} lost a task ({error}). Check its logs, then run again."
        ) from error
    finally:
        # Tasks that write into a build must end before its folder is removed.
        executor.shutdown()


def _run(version: str, pickled: bytes) -> Any:
    if version != VERSION:
        raise WorkbenchError(f"A worker has workbench {VERSION}. Install {version} on all of them.")
    _keep_freed_memory()
    task, item = pickle.loads(pickled)
    return task(item)


@cache
def _keep_freed_memory() -> None:
    """Dask has glibc give every freed array back to the system, which doubles our time."""
    if sys.platform == "linux" and "MALLOC_TRIM_THRESHOLD_" in os.environ:
        import ctypes

        with suppress(AttributeError):  # another C library
            for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
                ctypes.CDLL(None).mallopt(setting, _KEPT_BYTES)
