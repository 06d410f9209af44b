"""Where words begin and end, and what the gaps between them mean."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from workbench.arrays import Ints
from workbench.text.characters import APOSTROPHES, HYPHENS, INVISIBLE, INVISIBLE_CHARACTERS

_APOSTROPHE = f"[{APOSTROPHES}]"
_NEWLINE = re.compile("\r\n|[\n\r\x85\u2028]")
# The Greek question mark is absent: NFC makes it a semicolon, and both forms must cut alike.
_SENTENCE_END = re.compile(r"[.!?…]\S{0,4}\s|[。！？।؟]")


class Segmentation(NamedTuple):
    """A text's words, as in `Tokens`, but with their spellings not yet normalised."""

    starts: Ints
    ends: Ints
    breaks: Ints
    types: Ints
    spellings: list[str]


class Break(IntEnum):
    """What stands before a token. A phrase crosses only NONE."""

    NONE = 0
    PUNCTUATION = 1
    SENTENCE = 2
    PARAGRAPH = 3


def cut_from_parts(parts: list[str]) -> Segmentation:
    """The words in the result of a word pattern's `split`: gap, word, dropped ending, …, gap."""
    edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
    spellings, types = intern(parts[1::3])
    return Segmentation(edges[0:-1:3], edges[1::3], classify_gaps(parts[0:-1:3]), types, spellings)


def joined_parts(splits: Iterable[list[str]]) -> list[str]:
    """The parts of consecutive texts, as those of one."""
    whole = [""]
    for gap, *rest in splits:
        whole[-1] += gap
        whole += rest
    return whole


def intern(strings: list[str]) -> tuple[list[str], Ints]:
    """The distinct strings in order of appearance, and each string's place among them."""
    places: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, strings), np.int64, len(strings))
    return list(places), numbers


def _any_of(words: Iterable[str]) -> str:
    forms = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    return "|".join(map(re.escape, sorted(forms, key=lambda form: (-len(form), form))))


@cache
def word_pattern(
    marks: str,
    elisions: tuple[str, ...],
    possessives: tuple[str, ...],
    colon_endings: tuple[str, ...],
    joiners: str = "",
) -> re.Pattern[str]:
    """A pattern whose group is a word. Text must have no underscores: `\\w` takes them.

    A clitic may stand apart, as in tokenised corpora: `Commission ' s`, `dell ' Unione`, `EU : n`.
    """
    inner = rf"[\w{marks}{INVISIBLE_CHARACTERS}]"
    end = rf"(?![\w{marks}])"
    endings = []
    if possessives:
        endings.append(rf"(?:{_APOSTROPHE}| {_APOSTROPHE} ?)(?i:{_any_of(possessives)}){end}")
    if colon_endings:
        endings.append(rf"(?::| : )(?i:{_any_of(colon_endings)}){end}")
    ending = "|".join(endings) or "(?!)"
    apostrophe = rf"(?!{ending}){_APOSTROPHE}"
    joining = f"{HYPHENS}&.{re.escape(joiners)}"
    joiner = rf"(?:[{joining}]|,(?<=\d,)(?=\d)|{apostrophe})"
    # The look-ahead spares most words the slower alternatives after it.
    rest = rf"(?=[{joining},+#{APOSTROPHES}])(?:{joiner}\w{inner}*+)*+(?:(?<!\d)(?:\+\+|#){end})?"
    word = rf"\w{inner}*+(?:{rest})?"
    if elisions:
        elided = rf"(?=\w++{inner}*+ ?{_APOSTROPHE})(?i:{_any_of(elisions)})"
        word = rf"{elided}(?:{_APOSTROPHE}(?= ?\w)| {_APOSTROPHE}(?= \w))|{word}"
    return re.compile(rf"({word})({ending}|)" if endings else rf"({word})()")


@cache
def abbreviation_pattern(abbreviations: tuple[str, ...]) -> re.Pattern[str]:
    """Matches an abbreviation as listed or capitalised, with or without its inner spaces."""
    forms = {
        unicodedata.normalize(form, written)
        for listed in abbreviations
        for written in (listed, listed[0].upper() + listed[1:])
        for form in ("NFC", "NFD")
    }
    patterns = (
        r"\s?".join(map(re.escape, re.findall(r"[^\s.]+|\.", form)))
        for form in sorted(forms, key=lambda form: (-len(form), form))
    )
    return re.compile("|".join(patterns))


def classify_gap(gap: str) -> int:
    """The Break that this text between two words stands for."""
    gap = _NEWLINE.sub("\n", INVISIBLE.sub("", gap))
    if "\u2029" in gap or "\f" in gap or re.search(r"\n[^\S\n]*+\n", gap):
        return Break.PARAGRAPH.value
    if not gap.strip():
        return Break.NONE.value
    return (Break.SENTENCE if _SENTENCE_END.search(gap) else Break.PUNCTUATION).value


class _GapCache(dict[str, int]):
    def __missing__(self, gap: str) -> int:
        kind = classify_gap(gap)
        if len(gap) < 16 and len(self) < 20_000:
            self[gap] = kind
        return kind


_GAP_CACHE = _GapCache()


def classify_gaps(gaps: list[str]) -> Ints:
    return np.frombuffer(bytearray(map(_GAP_CACHE.__getitem__, gaps)), np.uint8)
