"""Each common word's best articles, found once when the index is built.

To rank a word's articles, Xapian reads its whole posting list. On a large index, that would keep
the first documents waiting.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.arrays import Ints, find_sorted, hash_strings
from workbench.store.columns import append_columns, map_columns

if TYPE_CHECKING:
    from workbench.index.search import Searcher

FEWEST_ARTICLES = 300
DEPTH = 24  # a retrieved set, and a few to replace the document itself
_LAYOUT = {
    "common_words": "<u8",  # the hashes of their Xapian terms, sorted
    "common_hits": "<i4",  # for each, its df and its best articles
}


def write_common_words(folder: Path, searcher: "Searcher") -> None:
    terms = searcher.terms_in_at_least(FEWEST_ARTICLES)
    hits = np.full((len(terms), 1 + DEPTH), -1)
    for row, term in zip(hits, terms, strict=True):
        found, row[0] = searcher.best_matches([term], DEPTH)
        row[1 : 1 + len(found)] = found
    hashes = hash_strings(terms)
    order = hashes.argsort()
    append_columns(folder, _LAYOUT, common_words=hashes[order], common_hits=hits[order].ravel())


class CommonWords:
    """An index of version 0.1 has none, and leaves all words to Xapian."""

    def __init__(self, folder: Path) -> None:
        columns = {name: np.zeros(0, kind) for name, kind in _LAYOUT.items()}
        if (folder / "common_words.bin").exists():
            columns = map_columns(folder, _LAYOUT)
        self._hashes = columns["common_words"]
        self._hits = columns["common_hits"].reshape(len(self._hashes), 1 + DEPTH)

    def hits(self, terms: list[str]) -> tuple[Ints, Ints]:
        """Which of these terms are common, and a row for each of those."""
        places = find_sorted(self._hashes, hash_strings(terms))
        (known,) = (places >= 0).nonzero()
        return known, self._hits[places[known]]
