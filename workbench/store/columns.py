"""Arrays on disk: raw little-endian files, appended to in pieces and mapped into memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def append_columns(folder: Path, layout: Mapping[str, str], **arrays: ArrayLike) -> None:
    """Append each array to its column. `layout` gives each column's NumPy type."""
    for name, values in arrays.items():
        with (folder / f"{name}.bin").open("ab") as file:
            file.write(np.ascontiguousarray(values, layout[name]).data)


def map_file(path: Path, kind: DTypeLike) -> NDArray[Any]:
    """The file as an array, read-only, and shared by all processes that map it."""
    # A plain view, since slicing the memmap subclass is slow. An empty file can't be mapped.
    return np.asarray(np.memmap(path, kind, "r")) if path.stat().st_size else np.zeros(0, kind)


def map_columns(folder: Path, layout: Mapping[str, str]) -> dict[str, NDArray[Any]]:
    return {name: map_file(folder / f"{name}.bin", kind) for name, kind in layout.items()}


def read_columns(folder: Path, layout: Mapping[str, str], part: slice) -> dict[str, NDArray[Any]]:
    """A copy of one part, so that no file stays open and no more than that stays in memory."""
    return {name: column[part].copy() for name, column in map_columns(folder, layout).items()}
