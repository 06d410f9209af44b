"""Results that depend only on the index, kept beside it for all documents and later runs."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Hashes, Ints
from workbench.store.fingerprint import source_hash

# Named after the code that fills it, so that edited code gets no old results.
FILE = f"cache-{source_hash('index', 'methods/qpp', 'text')}.sqlite"
_MAX_PAGES = 1_000_000  # 4 GB
_KEYS_A_QUERY = 900


def cached(
    folder: Path,
    table: str,
    keys: Hashes,
    row: np.dtype[Any],
    compute: Callable[[Ints], NDArray[Any]],
) -> NDArray[Any]:
    """A row for each key. `compute` gets the places of the keys that the cache lacks.

    A cache that is full, locked, damaged or read-only costs time, and changes no result.
    """
    signed: list[int] = keys.view(np.int64).tolist()
    rows: dict[int, bytes] = {}
    with suppress(sqlite3.Error), closing(_connect(folder, table)) as database:
        for start in range(0, len(signed), _KEYS_A_QUERY):
            asked = signed[start : start + _KEYS_A_QUERY]
            marks = ",".join("?" * len(asked))
            rows.update(database.execute(f"SELECT * FROM {table} WHERE key IN ({marks})", asked))
    missing = [place for place, key in enumerate(signed) if key not in rows]
    if missing:
        computed = compute(np.array(missing)).astype(row.base)
        new = {signed[place]: each.tobytes() for place, each in zip(missing, computed, strict=True)}
        rows |= new
        with suppress(sqlite3.Error), closing(_connect(folder, table)) as database, database:
            database.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", new.items())
    return np.frombuffer(b"".join(map(rows.__getitem__, signed)), row)


def _connect(folder: Path, table: str) -> sqlite3.Connection:
    database = sqlite3.connect(folder / FILE)
    database.execute(f"PRAGMA max_page_count = {_MAX_PAGES}")
    database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key INTEGER PRIMARY KEY, row BLOB)")
    return database
