"""Classes of characters and tools for strings, for tokenizing and for matching."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain
from typing import TypeVar

T = TypeVar("T")

APOSTROPHES = "'’ʼ´"
HYPHENS = "-\u2010\u2011"
LETTER = r"[^\W\d_]"  # as a pattern
# Soft hyphen, zero-width space, word joiner, byte order mark, and marks of writing direction.
_FORMATTING_CHARACTERS = "\u00ad\u200b\u2060\ufeff\u200e\u200f"
# Zero-width joiners shape Persian and Indic words: keys drop them, but users still see them.
INVISIBLE_CHARACTERS = _FORMATTING_CHARACTERS + "\u200c\u200d"

FORMATTING = re.compile(f"[{_FORMATTING_CHARACTERS}]")
INVISIBLE = re.compile(f"[{INVISIBLE_CHARACTERS}]")
NUMBER = re.compile(r"\d[\d.,-]*")
_OPENING = 500  # characters of a text that tell its direction

_LATIN_MARKS = range(0x300, 0x370)
_BEYOND_SIMPLE_SCRIPTS = re.compile("[^\0-\u0482\u1e00-\u20cf\u2100-\u2bff]")
_PLANES_WITH_MARKS = (range(0x300, 0x1F000), range(0xE0100, 0xE01F0))


def marks_for(text: str) -> str:
    """The body of a regex character class that covers all combining marks of the text.

    `re` has no class for marks, but is twice as fast as the `regex` package, which has one.
    Listing all marks is slow, so Latin, Greek and Cyrillic text gets just one fixed range.
    """
    if text.isascii() or not _BEYOND_SIMPLE_SCRIPTS.search(text):
        return f"{chr(_LATIN_MARKS[0])}-{chr(_LATIN_MARKS[-1])}"
    return _all_marks()


@cache
def _all_marks() -> str:
    codes = list(chain(*_PLANES_WITH_MARKS))
    categories = "".join(map(unicodedata.category, map(chr, codes)))  # of two letters each
    runs = (run.span() for run in re.finditer("M.(?:M.)*", categories))
    return "".join(f"{chr(codes[start // 2])}-{chr(codes[end // 2 - 1])}" for start, end in runs)


def fold(text: str) -> str:
    """NFC and case-folded, without invisible characters."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFD", INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", decomposed.casefold())


def strip_accents(text: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def encodable(text: str) -> str:
    """The text at the same length, but without lone surrogates, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def tidy(text: str) -> str:
    """The text as shown to users: in NFC, on one line, without soft hyphens and the like."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", FORMATTING.sub("", text))
    return " ".join(text.split())


def tidy_all(texts: list[str]) -> list[str]:
    """As `tidy`, for phrases that begin and end with a word. Most are tidy already."""
    joined = " ".join(texts)
    if joined.isprintable() and "  " not in joined and unicodedata.is_normalized("NFC", joined):
        return texts
    return [
        text if text.isascii() and text.isprintable() and "  " not in text else tidy(text)
        for text in texts
    ]


class Memo(dict[str, T]):
    """A function's results for short strings, twice as fast as `lru_cache`. Emptied when full."""

    def __init__(self, compute: Callable[[str], T], size: int, longest: int = 100) -> None:
        self._compute, self._size, self._longest = compute, size, longest

    def __missing__(self, text: str) -> T:
        found = self._compute(text)
        if len(self) >= self._size:
            self.clear()
        if len(text) < self._longest:
            self[text] = found
        return found


def direction(texts: Iterable[str]) -> str:
    """For HTML's `dir`. A browser goes by the first letter, but Arabic may quote Latin words."""
    classes = [unicodedata.bidirectional(letter) for text in texts for letter in text[:_OPENING]]
    return "rtl" if 2 * (classes.count("R") + classes.count("AL")) > classes.count("L") else "ltr"
