"""Where each pair of neighbouring words occurs, so that a phrase costs only its rarest pair.

Xapian's phrase search visits every article that has the words anywhere, and cannot count the
phrase. It would take nearly all of the time on a large index.
"""

import shutil
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np

from workbench import arrays
from workbench.arrays import Hashes, Ints
from workbench.index.layout import LAYOUT, PAIR_LAYOUT
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers, batches
from workbench.store.columns import append_columns, map_columns, read_columns

WORDS_AT_ONCE = 4_000_000
_PLACES_AT_ONCE = 1_000_000
# Odd, so that no two pairs get the same key. It spreads them evenly over the buckets.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SORTED = "sorted"
_BUCKET_LAYOUT = {"pairs": "<u8", "pair_places": "<i8"}


def _keys(firsts: Ints, seconds: Ints) -> Hashes:
    joined: Hashes = firsts.astype(np.uint64) << np.uint64(32) | seconds.astype(np.uint64)
    return joined * _MIXER


def write_pairs(folder: Path, scratch: Path, boundary: int, workers: Workers) -> None:
    """Sort the stream's pairs in bounded memory: split them into buckets by key, and sort each."""
    columns = map_columns(folder, {name: LAYOUT[name] for name in ("stream", "probabilities")})
    is_stop = columns["probabilities"] == 0
    starts = range(0, len(columns["stream"]), WORDS_AT_ONCE)
    buckets = [scratch / str(number) for number in range(len(starts))]
    shutil.rmtree(scratch, ignore_errors=True)
    for bucket in buckets:
        bucket.mkdir(parents=True)
    for start in track(starts, "Finding word pairs", len(starts)):
        part = slice(start, start + WORDS_AT_ONCE + 1)
        words = read_columns(folder, {"stream": LAYOUT["stream"]}, part)["stream"]
        stops, inside = is_stop[words], words != boundary
        places = (inside[:-1] & inside[1:] & ~(stops[:-1] & stops[1:])).nonzero()[0]
        _distribute(_keys(words[places], words[places + 1]), places + start, buckets)
    written = 0
    for bucket in track(workers.map(_sort, buckets), "Sorting word pairs", len(buckets)):
        done = map_columns(bucket / _SORTED, PAIR_LAYOUT)
        append_columns(folder, LAYOUT, **done | {"pair_starts": done["pair_starts"] + written})
        written += len(done["pair_places"])
        del done  # Windows removes no file that is mapped
        shutil.rmtree(bucket)
    append_columns(folder, LAYOUT, pair_starts=[written])


def _distribute(keys: Hashes, places: Ints, buckets: list[Path]) -> None:
    numbers = ((keys >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32)).astype(np.uint16)
    order = numbers.argsort(kind="stable")
    bounds = numbers[order].searchsorted(np.arange(len(buckets) + 1))
    for bucket, (begin, end) in zip(buckets, pairwise(bounds), strict=True):
        rows = order[begin:end]
        append_columns(bucket, _BUCKET_LAYOUT, pairs=keys[rows], pair_places=places[rows])


def _sort(bucket: Path) -> Path:
    keys, places = map_columns(bucket, _BUCKET_LAYOUT).values()
    order, group_starts = arrays.sort_in_groups(keys)
    done = bucket / _SORTED
    # A task may run twice if its first worker was lost.
    shutil.rmtree(done, ignore_errors=True)
    done.mkdir()
    append_columns(
        done,
        LAYOUT,
        pairs=keys[order[group_starts]],
        pair_starts=group_starts,
        pair_places=places[order],
    )
    return bucket


class PairSearch:
    """Finds phrases of one length, each a row of term ids, from their rarest pairs."""

    def __init__(self, columns: Mapping[str, Ints], phrases: Ints) -> None:
        self._columns, self._phrases = columns, phrases
        found = arrays.find_sorted(columns["pairs"], _keys(phrases[:, :-1], phrases[:, 1:]).ravel())
        starts = arrays.take_found(columns["pair_starts"], found).reshape(len(phrases), -1)
        ends = arrays.take_found(columns["pair_starts"][1:], found).reshape(len(phrases), -1)
        is_stop = columns["probabilities"][phrases] == 0
        unlisted = is_stop[:, :-1] & is_stop[:, 1:]
        sizes = np.where(unlisted, np.iinfo(np.int64).max, ends - starts)
        self._anchors = sizes.argmin(axis=1)
        rows = np.arange(len(phrases))
        self._starts = starts[rows, self._anchors]
        self.sizes = sizes[rows, self._anchors]  # occurrences of each phrase's rarest pair

    def counts(self, rows: Ints, article_bounds: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
        """Batches of (row, article, count), for each article that holds one of these phrases."""
        stream = self._columns["stream"]
        for batch in map(np.array, batches(rows.tolist(), self.sizes.item, _PLACES_AT_ONCE)):
            phrase_rows = batch.repeat(self.sizes[batch])
            listed = arrays.ranges(self._starts[batch], self.sizes[batch])
            places = self._columns["pair_places"][listed] - self._anchors[phrase_rows]
            length = self._phrases.shape[1]
            for after_anchor in range(2, length):  # the words outside the pair, wrapping around
                steps = (self._anchors + after_anchor) % length
                wanted = self._phrases[np.arange(len(steps)), steps].take(phrase_rows)
                at = places + steps.take(phrase_rows)
                (same,) = (stream.take(at, mode="clip") == wanted).nonzero()
                same = same[(at.take(same) >= 0) & (at.take(same) < len(stream))]
                phrase_rows, places = phrase_rows.take(same), places.take(same)
            articles = article_bounds.searchsorted(places, "right") - 1
            group_starts = arrays.run_starts(phrase_rows << 32 | articles)
            counts = np.diff(group_starts, append=len(phrase_rows))
            yield phrase_rows[group_starts], articles[group_starts], counts
