"""A Dask cluster as an executor. Its workers need the same workbench, and the same paths."""

import atexit
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from workbench.errors import WorkbenchError, missing_extra
from workbench.version import VERSION

Submit = Callable[[Callable[[Any], Any], Any], Future[Any]]

_SECONDS_TO_WAIT = 10
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 2**25


@cache
def _client(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise missing_extra("--scheduler needs Dask.", "cluster") from error
    try:
        connect: Any = distributed.Client
        client = connect(address, timeout=_SECONDS_TO_WAIT, set_as_default=False)
        atexit.register(client.close)
        client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
    except (OSError, ValueError) as error:
        raise WorkbenchError(
            f"No Dask scheduler with a worker answers at {address} ({error}). "
            "Start them with `dask scheduler` and `dask worker`, or leave out --scheduler."
        ) from error
    return client


def cluster_threads(address: str) -> int:
    return max(int(sum(_client(address).nthreads().values())), 1)


@contextmanager
def on_cluster(address: str) -> Iterator[Submit]:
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
            for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
                ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)
