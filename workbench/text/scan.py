"""Find the words of spaced text with arrays, which is faster than `word_pattern` alone.

Most words are a plain run of letters and digits. Only a run that is followed by something that
could continue it (a hyphen, an apostrophe, a colon) is left to the pattern, which remains the
definition of a word.
"""

import re
import sys
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from workbench.arrays import Bools, Ints, distinct, ranges
from workbench.text.characters import APOSTROPHES, HYPHENS, INVISIBLE_CHARACTERS
from workbench.text.words import Segmentation, classify_gaps, intern

_UNSEEN, _OTHER, _SPACE, _JOINER, _COLON, _SIGN, _APOSTROPHE, _MARK, _LETTER = range(9)
# By the classes of the two characters after a run: whether the word may go on.
_NEEDS_PATTERN = np.zeros((_LETTER + 1, _LETTER + 1), np.bool_)
_NEEDS_PATTERN[[_SIGN, _APOSTROPHE]] = True
_NEEDS_PATTERN[[_JOINER, _COLON], _LETTER] = True
_NEEDS_PATTERN[_SPACE, [_COLON, _APOSTROPHE]] = True
_CODEC = ("utf-32-le", "surrogatepass")
_BLANK = ord(" ")
_BEFORE_A_SPACE = classify_gaps([f"{chr(code)} " for code in range(128)])  # most gaps are such


def scan(text: str, joiners: str, pattern_for: Callable[[str], re.Pattern[str]]) -> Segmentation:
    """The same words as `pattern_for(text)` finds. The text must have no underscores."""
    padded = np.frombuffer(f" {text}  ".encode(*_CODEC), "<u4")
    classes = _classes(padded, joiners)
    has_marks = not text.isascii() and _drop_stray_marks(classes)
    inside = classes >= _MARK
    edges = (inside[1:] != inside[:-1]).nonzero()[0]
    starts, ends = edges[::2].copy(), edges[1::2].copy()
    words = _runs(padded, inside, text.isascii())
    ambiguous = _NEEDS_PATTERN[classes[1:].take(ends), classes[2:].take(ends)].nonzero()[0]
    if len(ambiguous):
        pattern = pattern_for(text if has_marks else "")
        gap_starts, kept = _extend_runs(text, pattern, ambiguous, words, starts, ends)
        spellings, types = intern(words)
        starts, ends, gap_starts, types = starts[kept], ends[kept], gap_starts[kept], types[kept]
    else:
        gap_starts = ends
        spellings, types = intern(words)
    return Segmentation(
        starts, ends, _breaks(text, padded[1:], gap_starts[:-1], starts), types, spellings
    )


def _runs(codes: Ints, inside: Bools, is_ascii: bool) -> list[str]:
    """The runs of `inside` characters, found by turning all others into spaces and splitting."""
    blanked = ((codes.astype(np.uint8) if is_ascii else codes) - _BLANK) * inside + _BLANK
    return str(blanked.data, "ascii" if is_ascii else _CODEC[0]).split()


def _extend_runs(
    text: str, pattern: re.Pattern[str], runs: Ints, words: list[str], starts: Ints, ends: Ints
) -> tuple[Ints, Ints]:
    """Extend these runs to whole words with the pattern, changing `words` and `ends` in place.

    Returns where the gap after each run starts, and the runs that still begin a word.
    """
    gap_starts = ends.copy()
    done = 0
    for run, start in zip(runs.tolist(), starts[runs].tolist(), strict=True):
        if start >= done and (found := pattern.match(text, start)):
            words[run] = found[1]
            ends[run] = found.end(1)
            gap_starts[run] = done = found.end()
    kept = np.ones(len(starts), np.bool_)
    kept[1:] = starts[1:] >= np.maximum.accumulate(gap_starts[:-1])
    for run in (~kept).nonzero()[0].tolist():
        words[run] = words[run - 1]  # so that it adds no spelling of its own
    return gap_starts, kept.nonzero()[0]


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
