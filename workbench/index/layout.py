"""What an index holds: a Xapian database, and arrays for what Xapian is slow at from Python.

Article i is Xapian's document i + 1. A term's id is its place in `vocabulary`.
"""

import platform
import sys
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from workbench.arrays import Array, Hashes, Ints
from workbench.errors import import_optional
from workbench.store.columns import map_columns
from workbench.text.characters import encodable, fold
from workbench.text.tokenizer import STOP_MARK

FORMAT = 1
MIN_CHARACTERS = 200
COMMON_DEPTH = 24  # a retrieved set, and a few to replace the document itself
DATABASE = "xapian"
# Takes a position of its own wherever a phrase must end. Like a stop word, it has no weight.
BOUNDARY = STOP_MARK
_LONGEST_PLAIN_TERM = 40

# Odd, so that no two pairs get the same key. It spreads them evenly over the buckets of a build.
_MIXER = np.uint64(0x9E3779B97F4A7C15)

SHARD_LAYOUT = {
    "vocabulary": "<u8",  # the stems' hashes, sorted
    # These have an entry for each article.
    "titles": "<u8",  # hashes
    "page_ids": "<i8",  # or -1
    "lengths": "<u4",  # words other than stop words
    "vector_sizes": "<u4",
    "stream_sizes": "<u4",
    "text_sizes": "<u4",
    # These are concatenated over the articles.
    "vector_terms": "<i4",
    "vector_counts": "<f4",
    "stream": "<i4",  # the text as term ids
    "texts": "u1",  # compressed. An index of version 0.1 lacks them, and serves without them
}
LAYOUT = SHARD_LAYOUT | {
    "idfs": "<f4",  # ln(N / f) of equation 2; 0 for a stop word
    "probabilities": "<f4",  # P(t|Wiki); 0 for a stop word
    "norms": "<f4",  # of each article's equation 2 vector
    "pairs": "<u8",  # sorted keys of neighbouring terms, unless both are stop words
    "pair_starts": "<i8",  # offsets into pair_places: one for each pair, and the end
    "pair_places": "<i8",  # positions in the stream
    # Each common word's best articles. An index of version 0.1 lacks them, and asks Xapian instead.
    "common_words": "<u8",  # the hashes of their Xapian terms, sorted
    "common_hits": "<i4",  # for each, its df and its COMMON_DEPTH best articles
}


def map_arrays(folder: Path, *names: str) -> dict[str, Array]:
    """The named arrays, or all that the folder has."""
    found = names or [name for name in LAYOUT if (folder / f"{name}.bin").exists()]
    return map_columns(folder, {name: LAYOUT[name] for name in found})


def pair_keys(firsts: Ints, seconds: Ints) -> Hashes:
    joined: Hashes = firsts.astype(np.uint64) << np.uint64(32) | seconds.astype(np.uint64)
    return joined * _MIXER


def import_xapian() -> Any:
    where, command = _xapian_advice()
    cause = f"An index needs Xapian's Python bindings. {where}"
    return import_optional("xapian", f"{cause} All else works without them.", command)


def _xapian_advice() -> tuple[str, str]:
    """Where this machine gets the bindings, and with which command."""
    system, processor = platform.system(), platform.machine()
    if system == "Windows":
        return "There are none for Windows, so run the workbench in WSL.", "wsl --install"
    if system == "Darwin" and processor == "arm64":
        return (
            "Homebrew has them for its own Python: install the workbench in a venv that this "
            "Python makes with --system-site-packages.",
            "brew install xapian",
        )
    if system == "Darwin":
        return "conda-forge has them.", "conda install -c conda-forge python-xapian"
    if sys.version_info >= (3, 14):
        return "pip has them only up to Python 3.13.", "python3.13 -m venv .venv"
    return "pip has them for Linux.", "pip install xapian-bindings-binary==1.4.26"


def xapian_term(stem: str) -> str:
    """A form of the stem that Xapian's term generator takes as one word and leaves as it is."""
    bare = stem.removesuffix(STOP_MARK)
    if not bare or (bare.isascii() and bare.isalnum() and len(bare) <= _LONGEST_PLAIN_TERM):
        return stem
    return STOP_MARK + xxh3_64_hexdigest(stem.encode())


def title_key(title: str) -> str:
    return " ".join(fold(encodable(title)).replace("_", " ").split())
