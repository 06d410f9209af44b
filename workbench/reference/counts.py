"""A reference: how often each 1- to 4-gram occurs in a corpus, and in how many of its blocks."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Hashes, HashIndex, Ints, distinct, find_sorted, lazy, take_found
from workbench.language import Language
from workbench.store.columns import append_columns, map_columns
from workbench.store.slots import Slot, Stored, hash_file
from workbench.text.tokenizer import Tokenizer

FORMAT = 1
MAX_WORDS = 4
LAYOUT = {"entries": "<u8", "counts": "<u4", "blocks": "<u4", "levels": "<i8"}
STARTER, WORDFREQ = "starter", "wordfreq"
_LENGTH_BITS = np.uint64(MAX_WORDS - 1)
_HASH_BITS = np.array(~_LENGTH_BITS)
_COUNT_BITS = 40
_MOST_TO_INDEX = 250_000  # entries. A larger reference is mapped, and read only where it is asked


def entry_keys(hashes: Hashes, lengths: Ints | int) -> Hashes:
    """An n-gram's hash, with its length in the two lowest bits."""
    return np.asarray(hashes & _HASH_BITS | np.asarray(lengths - 1, np.uint64))


def entry_lengths(entries: Ints) -> Ints:
    return (entries & _LENGTH_BITS).view(np.int64) + 1


@dataclass(eq=False)
class Frequencies:
    """Each phrase's count, blocks and rank: 0, 0 and max_rank + 1 if the reference lacks it."""

    columns: Mapping[str, NDArray[Any]]
    places: Ints
    lengths: Ints | int

    @lazy
    def counts(self) -> Ints:
        return take_found(self.columns["counts"], self.places)

    @lazy
    def blocks(self) -> Ints:
        return take_found(self.columns["blocks"], self.places)

    @lazy
    def ranks(self) -> Ints:
        return dense_ranks(self.columns["levels"], np.asarray(self.lengths), self.counts)


class Reference:
    def __init__(self, source: Stored | Path) -> None:
        """From a stored reference, the folder of a model's copy, or the file of a starter."""
        self._source = source
        if isinstance(source, Stored):
            self.name, self.hash, details = source.slot.folder.name, source.hash, source.details
            self.columns = map_columns(source.data, LAYOUT)
        elif source.is_dir():
            details = json.loads(source.with_suffix(".json").read_bytes())
            self.name, self.hash = details["name"], details["hash"]
            self.columns = map_columns(source, LAYOUT)
        else:
            self.name, self.hash = STARTER, hash_file(source)
            details = json.loads(source.with_suffix(".json").read_bytes())
            with np.load(source, allow_pickle=False) as packed:
                self.columns = {name: packed[name] for name in LAYOUT}
        self.tokenizer = Tokenizer.from_json(details["tokenizer"])
        self.words, self.blocks = int(details["words"]), int(details["blocks"])
        self.caveat = str(details.get("caveat", ""))  # if it was not counted in real text

    def __reduce__(self) -> tuple[Callable[..., "Reference"], tuple[object, ...]]:
        return open_source, (self._source,)

    def copy_to(self, folder: Path) -> None:
        """For a model to carry. A stored one's files are linked where the file system can."""
        folder.mkdir()
        for name, column in self.columns.items():
            if isinstance(self._source, Stored):
                with suppress(OSError):
                    (folder / f"{name}.bin").hardlink_to(self._source.data / f"{name}.bin")
                    continue
            append_columns(folder, LAYOUT, **{name: column})
        details = {key: getattr(self, key) for key in ("name", "hash", "words", "blocks", "caveat")}
        details["tokenizer"] = self.tokenizer.to_json()
        folder.with_suffix(".json").write_text(json.dumps(details), encoding="utf-8")

    def look_up(self, hashes: Hashes, lengths: Ints | int) -> Frequencies:
        entries, keys = self.columns["entries"], entry_keys(hashes, lengths)
        if len(entries) <= _MOST_TO_INDEX:
            return Frequencies(self.columns, self._index.find(keys), lengths)
        order, places = keys.argsort(None), np.empty(keys.shape, np.int64)
        places.put(order, find_sorted(entries, keys.take(order)))  # faster than in any other order
        return Frequencies(self.columns, places, lengths)

    @lazy
    def _index(self) -> HashIndex:
        return HashIndex(self.columns["entries"])


def open_reference(slot: Slot) -> Reference:
    with slot.reading():
        return open_source(slot.open(FORMAT))


@lru_cache(maxsize=64)
def open_source(source: Stored | Path) -> Reference:
    return Reference(source)


def open_starter(language: Language) -> Reference | None:
    """The small reference that ships with a language, if it has one."""
    path = language.data_file(f"{STARTER}.npz")
    return open_source(path) if path else None


def count_levels(lengths: Ints, counts: Ints) -> Ints:
    """The distinct pairs of length and count, packed and sorted: all that ranks depend on."""
    return distinct(lengths.astype(np.int64) << _COUNT_BITS | counts)


def dense_ranks(levels: Ints, lengths: Ints, counts: Ints) -> Ints:
    """One more than the number of higher counts. So a count of 0 gets max_rank + 1."""
    floor = lengths.astype(np.int64) << _COUNT_BITS
    ceiling = floor + (1 << _COUNT_BITS)
    return levels.searchsorted(ceiling) - levels.searchsorted(floor | counts, "right") + 1
