"""Results that depend only on the index, kept beside it for all documents and later runs."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from workbench.arrays import Hashes, Ints
from workbench.store.package import source_hash

# Named after the code that fills it, so that edited code gets no old results.
FILE = f"cache-{source_hash('index', 'methods/qpp', 'text', 'arrays.py')}.sqlite"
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
    # A damaged file may also fail as a text that cannot be decoded, or as a size beyond memory.
    faults = (sqlite3.Error, ValueError, MemoryError)
    with suppress(*faults), closing(_connect(folder, table)) as database:
        for start in range(0, len(signed), _KEYS_A_QUERY):
            asked = signed[start : start + _KEYS_A_QUERY]
            marks = ",".join("?" * len(asked))
            query = f"SELECT key, row, checksum FROM {table} WHERE key IN ({marks})"
            for key, content, checksum in database.execute(query, asked):
                if type(content) is bytes and checksum == xxh32_intdigest(content, key):
                    rows[key] = content
    missing = [place for place, key in enumerate(signed) if len(rows.get(key, b"")) != row.itemsize]
    if missing:
        computed = compute(np.array(missing)).astype(row.base)
        new = {signed[place]: computed[number].tobytes() for number, place in enumerate(missing)}
        rows |= new
        records = ((key, content, xxh32_intdigest(content, key)) for key, content in new.items())
        with suppress(*faults), closing(_connect(folder, table)) as database, database:
            database.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)", records)
    return np.frombuffer(b"".join(map(rows.__getitem__, signed)), row)


def _connect(folder: Path, table: str) -> sqlite3.Connection:
    database = sqlite3.connect(folder / FILE)
    database.execute(f"PRAGMA max_page_count = {_MAX_PAGES}")
    columns = "key INTEGER PRIMARY KEY, row BLOB, checksum INTEGER"
    database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
    return database
