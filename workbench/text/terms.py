"""Punctuation that is part of a term or a name, and so is no boundary."""

import re

from workbench.text.cleaning import IsStop
from workbench.text.tokens import Tokens
from workbench.text.words import Break

# A letter that looks like a dot. It stands in for the dot of .NET while the text is cut.
LEADING_DOT = "\ua78f"
_LETTER = r"[^\W\d_]"
_CAPITAL = r"[^\W\d_a-z]"  # or a letter beyond ASCII, which needs a second look
_SLASH = re.compile(r"/(?<=[A-Z\d]/)(?=[A-Z][A-Z\d]{0,5}+\b)")
_ACRONYM_BEFORE = re.compile(r"(?<!\w)[A-Z][A-Z\d]{0,5}$")
_DASH = re.compile(rf"–(?<={_LETTER}–)(?=({_LETTER}++))")
_WORD_BEFORE = re.compile(rf"{_LETTER}++$")
_DOTTED_NAME = re.compile(r"\.(?=[A-Z]{2,}+\b|Net\b)(?<![^\s(\"“/-]\.)")
_INITIAL = re.compile(rf"\.(?<={_CAPITAL}\.)(?<![\w'’-]..)(?=[^\S\n]*+\s?[^\S\n]*+{_LETTER})")
_REACH, _NEAR = 30, 2_000  # characters


def with_terms_joined(text: str, is_stop: IsStop) -> str:
    """A text of the same length, in which TCP/IP, Bose–Einstein and .NET are one word each."""

    def before(pattern: re.Pattern[str], sign: re.Match[str]) -> str:
        found = pattern.search(sign.string, max(0, sign.start() - _REACH), sign.start())
        return found[0] if found else ""

    def dash(sign: re.Match[str]) -> str:
        left = before(_WORD_BEFORE, sign)
        return "-" if left and not (is_stop(left) or is_stop(sign[1])) else sign[0]

    if "/" in text:
        text = _SLASH.sub(lambda sign: "-" if before(_ACRONYM_BEFORE, sign) else "/", text)
    if "–" in text:
        text = _DASH.sub(dash, text)
    return _DOTTED_NAME.sub(LEADING_DOT, text)


def unbreak_initials(tokens: Tokens) -> None:
    """Remove the breaks after the initials of E. coli and John F. Kennedy, in place."""
    if not (dots := [dot.start() for dot in _INITIAL.finditer(tokens.text)]):
        return
    for initial, dot in zip(tokens.ends.searchsorted(dots).tolist(), dots, strict=True):
        is_followed = initial + 1 < len(tokens) and tokens.ends[initial] == dot
        if is_followed and tokens.spelling(initial).isupper() and _goes_on(tokens, initial):
            tokens.breaks[initial + 1] = Break.NONE


def _goes_on(tokens: Tokens, initial: int) -> bool:
    """Whether the next word belongs to the name. In "vitamin A. Lack of it…", it does not."""
    following = tokens.spelling(initial + 1)
    if tokens.breaks[initial + 1] == Break.PARAGRAPH:
        return False
    if len(following) == 1 and tokens.text.startswith(".", tokens.ends[initial + 1]):
        return following.isupper()
    if _is_stop(tokens, initial + 1):
        return False
    if not following[0].isupper():
        return True
    if tokens.breaks[initial] > Break.NONE:
        # The letter that opens a paragraph may number it.
        return tokens.breaks[initial] < Break.PARAGRAPH or len(tokens.spelling(initial)) > 1
    previous = tokens.spelling(initial - 1)
    if _is_stop(tokens, initial - 1):
        return True
    return previous[0].isupper() and not _is_label(tokens, initial)


def _is_label(tokens: Tokens, letter: int) -> bool:
    """Whether the letter and the word before it also stand without a dot, as Vitamin C does."""
    start, end = int(tokens.starts[letter - 1]), int(tokens.ends[letter])
    following = tokens.text_starts.searchsorted(start, "right")
    first, last = tokens.text_starts[following - 1 : following + 1].tolist()
    near = tokens.text[max(first, start - _NEAR) : min(last, end + _NEAR)]
    return any(tokens.text[start:end] + after in near for after in " ,")


def _is_stop(tokens: Tokens, token: int) -> bool:
    """As `Tokens.is_stop`, which would look at every word."""
    form, tokenizer = tokens.forms[tokens.types[token]], tokens.tokenizer
    return form in tokenizer.stop_keys or (form[-1] == "'" and bool(tokenizer.elisions))
