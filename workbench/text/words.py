"""Where words begin and end, and what the gaps between them mean."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import count
from typing import TypeAlias

import numpy as np

from workbench.arrays import Hashes, Ints, distinct, ranges, sort_in_groups
from workbench.text.characters import APOSTROPHES, HYPHENS, INVISIBLE, INVISIBLE_CHARACTERS, Memo

_NEWLINE = re.compile("\r\n|[\n\r\x85\u2028]")
# The Greek question mark is absent: NFC makes it a semicolon, and both forms must cut alike.
_SENTENCE_END = re.compile(r"[.!?…]\S{0,4}\s|[。！？।؟]")

# The classes of characters that `scan` tells apart.
_UNSEEN, _OTHER, _SPACE, _JOINER, _COLON, _SIGN, _APOSTROPHE, _MARK, _LETTER = range(9)
# By the classes of the two characters after a run: whether the word may go on.
_NEEDS_PATTERN = np.zeros((_LETTER + 1, _LETTER + 1), np.bool_)
_NEEDS_PATTERN[[_SIGN, _APOSTROPHE]] = True
_NEEDS_PATTERN[[_JOINER, _COLON], _LETTER] = True
_NEEDS_PATTERN[_SPACE, [_COLON, _APOSTROPHE]] = True
_CODEC = ("utf-32-le", "surrogatepass")
_BASE = np.uint64(0xD1342543DE82EF95)
_USUAL_CHARACTERS = 200_000  # more than a batch has
_BLANK = ord(" ")

# A text's words as in `Tokens`: their starts, ends, breaks and types, and each type's spelling.
Segmentation: TypeAlias = tuple[Ints, Ints, Ints, Ints, list[str]]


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
    return edges[0:-1:3], edges[1::3], classify_gaps(parts[0:-1:3]), types, spellings


def intern(strings: list[str]) -> tuple[list[str], Ints]:
    """The distinct strings in order of appearance, and each string's place among them."""
    places: dict[str, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(places.__getitem__, strings), np.int64, len(strings))
    return list(places), numbers


def _longest_first(words: Iterable[str]) -> list[str]:
    """The words, both composed and decomposed, in the order for a pattern's alternatives."""
    forms = {unicodedata.normalize(form, word) for word in words for form in ("NFC", "NFD")}
    return sorted(forms, key=lambda form: (-len(form), form))


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, _longest_first(words)))


def clitic_pattern(possessives: Sequence[str], colon_endings: Sequence[str], end: str) -> str:
    """A pattern for the endings that follow a sign, as in `Newton's` and `EU:n`."""
    signs = {f"[{APOSTROPHES}]| [{APOSTROPHES}] ?": possessives, ":| : ": colon_endings}
    endings = (f"(?:{sign})(?i:{_any_of(words)}){end}" for sign, words in signs.items() if words)
    return "|".join(endings) or "(?!)"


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
    apostrophe = f"[{APOSTROPHES}]"
    ending = clitic_pattern(possessives, colon_endings, end)
    joining = f"{HYPHENS}&.{re.escape(joiners)}"
    joiner = rf"(?:[{joining}]|,(?<=\d,)(?=\d)|(?!{ending}){apostrophe})"
    # The look-ahead spares most words the slower alternatives after it.
    rest = rf"(?=[{joining},+#{APOSTROPHES}])(?:{joiner}\w{inner}*+)*+(?:(?<!\d)(?:\+\+|#){end})?"
    word = rf"\w{inner}*+(?:{rest})?"
    if elisions:
        elided = rf"(?=\w++{inner}*+ ?{apostrophe})(?i:{_any_of(elisions)})"
        word = rf"{elided}(?:{apostrophe}(?= ?\w)| {apostrophe}(?= \w))|{word}"
    return re.compile(rf"({word})({ending}|)" if possessives or colon_endings else rf"({word})()")


@cache
def abbreviation_pattern(abbreviations: tuple[str, ...]) -> re.Pattern[str]:
    """Matches an abbreviation as listed or capitalised, with or without its inner spaces."""
    capitalised = (listed[0].upper() + listed[1:] for listed in abbreviations)
    patterns = (
        r"\s?".join(map(re.escape, re.findall(r"[^\s.]+|\.", form)))
        for form in _longest_first((*abbreviations, *capitalised))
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


_GAP_CACHE = Memo(classify_gap, size=20_000, longest=16)


def classify_gaps(gaps: list[str]) -> Ints:
    return np.frombuffer(bytearray(map(_GAP_CACHE.__getitem__, gaps)), np.uint8)


_BEFORE_A_SPACE = classify_gaps([f"{chr(code)} " for code in range(128)])  # most gaps are such


def scan(text: str, joiners: str, pattern_for: Callable[[str], re.Pattern[str]]) -> Segmentation:
    """The words that `pattern_for(text)` would find, faster. The text must have no underscores.

    Most words are a plain run of letters and digits, which arrays find. Only a run that is followed
    by something that could continue it (a hyphen, an apostrophe, a colon) is left to the pattern.
    """
    padded = np.frombuffer(f" {text}  ".encode(*_CODEC), "<u4")
    classes = _classes(padded, joiners)
    has_marks = not text.isascii() and _drop_stray_marks(classes)
    inside = classes >= _MARK
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    starts, ends = edges[::2].copy(), edges[1::2].copy()
    gap_starts = ends
    ambiguous = _NEEDS_PATTERN[classes[1:].take(ends), classes[2:].take(ends)].nonzero()[0]
    if len(ambiguous):
        pattern = pattern_for(text if has_marks else "")
        starts, ends, gap_starts = _extend_runs(text, pattern, ambiguous, starts, ends)
    spellings, types = _spellings(text, padded, starts, ends)
    breaks = _breaks(text, padded[1:], gap_starts[:-1], starts)
    return starts, ends, breaks, types, spellings


def _extend_runs(
    text: str, pattern: re.Pattern[str], runs: Ints, starts: Ints, ends: Ints
) -> tuple[Ints, Ints, Ints]:
    """The words' starts and ends, and the gaps' starts, once the pattern has read these runs."""
    gap_starts, done = ends.copy(), 0
    word_ends, match_ends = ends.data, gap_starts.data
    for run, start in zip(runs.tolist(), starts[runs].tolist(), strict=True):
        if start >= done and (found := pattern.match(text, start)):
            word_ends[run] = found.end(1)
            match_ends[run] = done = found.end()
    begins_word = np.ones(len(starts), np.bool_)
    begins_word[1:] = starts[1:] >= np.maximum.accumulate(gap_starts[:-1])
    return starts[begins_word], ends[begins_word], gap_starts[begins_word]


def _spellings(text: str, padded: Ints, starts: Ints, ends: Ints) -> tuple[list[str], Ints]:
    """As `intern` on the words, but only the first of each spelling becomes a string.

    Words are told apart by a 64-bit polynomial hash, from running sums over the whole text.
    """
    powers = _powers(max(len(padded), _USUAL_CHARACTERS))[: len(padded)]
    sums = padded * powers
    sums.cumsum(out=sums)
    hashes = (sums.take(ends) - sums.take(starts)) * powers.take(len(padded) - 1 - starts)
    order, groups = sort_in_groups(hashes)
    firsts = order.take(groups)
    is_first = np.zeros(len(starts), np.bool_)
    is_first[firsts] = True
    types = np.empty(len(starts), np.int64)
    types[order] = (is_first.cumsum().take(firsts) - 1).repeat(np.diff(groups, append=len(order)))
    places = zip(starts[is_first].tolist(), ends[is_first].tolist(), strict=True)
    return [text[start:end] for start, end in places], types


@lru_cache(maxsize=1)
def _powers(count: int) -> Hashes:
    return np.full(count, _BASE).cumprod()


def _breaks(text: str, codes: Ints, gap_starts: Ints, starts: Ints) -> Ints:
    """The Break before each word. That of the first word is left to the caller."""
    gap_ends, breaks = starts[1:], np.zeros(len(starts), np.uint8)
    firsts, sizes = codes.take(gap_starts), gap_ends - gap_starts
    rows = ((sizes != 1) | (firsts != _BLANK)).nonzero()[0]
    firsts, ends = firsts.take(rows), gap_ends.take(rows)
    breaks[1:][rows] = _BEFORE_A_SPACE.take(firsts, mode="clip")
    is_known = (sizes.take(rows) == 2) & (codes.take(ends - 1) == _BLANK) & (firsts < 128)
    rows = rows[~is_known]
    places = zip(gap_starts[rows].tolist(), gap_ends[rows].tolist(), strict=True)
    breaks[1:][rows] = classify_gaps([text[start:end] for start, end in places])
    return breaks


def _drop_stray_marks(classes: Ints) -> bool:
    """A mark that follows no letter is part of no word. Returns whether there are any marks."""
    marks = (classes == _MARK).nonzero()[0]
    if not len(marks):
        return False
    firsts, lasts = (marks[classes.take(marks + side) != _MARK] for side in (-1, 1))
    stray = classes.take(firsts - 1) != _LETTER
    classes[ranges(firsts[stray], (lasts - firsts + 1)[stray])] = _OTHER
    return True


def _classes(codes: Ints, joiners: str) -> Ints:
    table = _class_table(joiners)
    classes = table.take(codes)
    if np.count_nonzero(classes) < len(classes):
        unseen = distinct(codes[classes == _UNSEEN])
        table[unseen] = [_class_of(chr(code), joiners) for code in unseen.tolist()]
        classes = table.take(codes)
    return classes


@lru_cache(maxsize=16)
def _class_table(joiners: str) -> Ints:
    """Each character's class, filled in as the characters are met."""
    return np.zeros(sys.maxunicode + 1, np.uint8)


def _class_of(character: str, joiners: str) -> int:
    if character.isalnum():
        return _LETTER
    if unicodedata.category(character)[0] == "M":
        return _MARK
    groups = {
        " ": _SPACE,
        APOSTROPHES: _APOSTROPHE,
        f"+#{INVISIBLE_CHARACTERS}": _SIGN,
        ":": _COLON,
        f"{HYPHENS}&.,{joiners}": _JOINER,
    }
    return next((kind for group, kind in groups.items() if character in group), _OTHER)
