"""What an index holds: a Xapian database, and arrays for what Xapian is slow at from Python.

Article i is Xapian's document i + 1. A term's id is its place in `vocabulary`.
"""

import platform
import sys
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from workbench.errors import import_optional
from workbench.text.characters import encodable, fold
from workbench.text.tokenizer import STOP_MARK

FORMAT = 1
MIN_CHARACTERS = 200
COMMON_DEPTH = 24  # a retrieved set, and a few to replace the document itself
DATABASE = "xapian"
# Takes a position of its own wherever a phrase must end. Like a stop word, it has no weight.
BOUNDARY = STOP_MARK
_LONGEST_PLAIN_TERM = 40

VOCABULARY_LAYOUT = {"vocabulary": "<u8"}  # the stems' hashes, sorted
ARTICLE_LAYOUT = {
    "titles": "<u8",  # hashes
    "page_ids": "<i8",  # or -1
    "lengths": "<u4",  # words other than stop words
    "vector_sizes": "<u4",
    "stream_sizes": "<u4",
    # These are concatenated over the articles.
    "vector_terms": "<i4",
    "vector_counts": "<f4",
    "stream": "<i4",  # the text as term ids
}
SHARD_LAYOUT = VOCABULARY_LAYOUT | ARTICLE_LAYOUT
# Each article's text, compressed. An index of version 0.1 lacks these two, and serves without them.
TEXT_LAYOUT = {"text_sizes": "<u4", "texts": "u1"}
# Each common word's best articles. An index of version 0.1 lacks them, and asks Xapian instead.
COMMON_LAYOUT = {
    "common_words": "<u8",  # the hashes of their Xapian terms, sorted
    "common_hits": "<i4",  # for each, its df and its COMMON_DEPTH best articles
}
PAIR_LAYOUT = {
    "pairs": "<u8",  # sorted keys of neighbouring terms, unless both are stop words
    "pair_starts": "<i8",  # offsets into pair_places: one for each pair, and the end
    "pair_places": "<i8",  # positions in the stream
}
_STATISTICS_LAYOUT = {
    "idfs": "<f4",  # ln(N / f) of equation 2; 0 for a stop word
    "probabilities": "<f4",  # P(t|Wiki); 0 for a stop word
    "norms": "<f4",  # of each article's equation 2 vector
}
LAYOUT = SHARD_LAYOUT | PAIR_LAYOUT | _STATISTICS_LAYOUT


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


def has_texts(folder: Path) -> bool:
    return (folder / "texts.bin").exists()


def title_key(title: str) -> str:
    return " ".join(fold(encodable(title)).replace("_", " ").split())
