"""Checksums of stored files, and the hold that keeps a reader's files through a rebuild."""

import os
import shutil
import sys
import weakref
from functools import lru_cache
from pathlib import Path

from xxhash import xxh3_64

# A larger file is sampled, so that an index of any size opens at once.
_PIECES = 512
_PIECE_BYTES = 2**16


def checksum(path: Path) -> str:
    status = path.stat()
    return _checksum(path, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=1024)
def _checksum(path: Path, size: int, changed: int) -> str:
    digest = xxh3_64()
    step = max(_PIECE_BYTES, size // _PIECES)
    with path.open("rb", buffering=0) as file:
        for start in (*range(0, size, step), max(0, size - _PIECE_BYTES)):
            file.seek(start)
            digest.update(file.read(_PIECE_BYTES))
    return digest.hexdigest()


class Hold:
    """While it lives, no other process removes the folder. A copy in a worker holds nothing."""

    def __init__(self, descriptor: int | None = None) -> None:
        self.release = weakref.finalize(self, _close, descriptor)

    def __reduce__(self) -> tuple[type["Hold"], tuple[()]]:
        return Hold, ()


_HOLDS: "weakref.WeakValueDictionary[Path, Hold]" = weakref.WeakValueDictionary()


def hold(folder: Path) -> Hold:
    held = _HOLDS.get(folder)
    if held is None or not held.release.alive:
        held = _HOLDS[folder] = Hold(_lock(folder, shared=True))
    return held


def is_held(folder: Path) -> bool:
    """Whether any process, this one too, still has the folder open."""
    try:
        _close(_lock(folder, shared=False))
    except BlockingIOError:
        return True
    return False


def remove_unless_held(folder: Path) -> None:
    """What another process still reads is left for a later build to remove."""
    if own := _HOLDS.get(folder):
        own.release()
    try:
        descriptor = _lock(folder, shared=False)
    except BlockingIOError:
        return
    shutil.rmtree(folder, ignore_errors=True)
    _close(descriptor)


def _lock(folder: Path, shared: bool) -> int | None:
    if sys.platform == "win32":  # where open files cannot be removed anyway
        return None
    import fcntl

    descriptor = None
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # the folder is gone, or its file system has no locks
        _close(descriptor)
        if isinstance(error, BlockingIOError):
            raise
        return None
    return descriptor


def _close(descriptor: int | None) -> None:
    if descriptor is not None:
        os.close(descriptor)
