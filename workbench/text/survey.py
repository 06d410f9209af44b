"""Infer a language's spacing, letters and function words from a corpus."""

import re
from collections import Counter

import numpy as np

from workbench.arrays import Ints, distinct
from workbench.text.tokens import Tokens
from workbench.text.words import Break

_MIN_SPACED_SHARE = 0.3
_LETTER = r"[^\W\d_]"
_HEBREW_LETTER = re.compile("[\u05d0-\u05ea]")
# Geresh, gershayim and maqaf, and the quotation mark that is typed for gershayim.
_HEBREW_JOINERS = '"\u05f3\u05f4\u05be'
_MIN_LETTER_SHARE = 1e-4

_STOP_CANDIDATES = 200
_TYPES_PER_CANDIDATE = 15
_BLOCK_WORDS = 500
_MIN_DISPERSION = 0.8
_MAX_CAPITALISED_SHARE = 0.3
_LONGEST_STOP_WORD = 6
_MAX_LENGTH_TO_MEAN = 1.3


def has_spaces(tokens: Tokens) -> bool:
    """Whether the language separates its words with spaces."""
    return bool((tokens.breaks == Break.NONE).mean() >= _MIN_SPACED_SHARE)


def joiners(text: str) -> str:
    """The word-internal punctuation of this text, beyond that of every language."""
    hebrew = 4 * len(_HEBREW_LETTER.findall(text)) > len(text)
    inner_dots = len(re.findall(f"{_LETTER}·{_LETTER}", text))
    found = _HEBREW_JOINERS if hebrew else ""
    if 2 * inner_dots > text.count("·"):
        found += "·"
    return found


def small_letters(text: str) -> str:
    """The text's lower-case letters beyond a to z, without the rare ones of foreign names."""
    return "".join(
        letter
        for letter, count in sorted(Counter(text).items())
        if letter.islower() and not letter.isascii() and count >= _MIN_LETTER_SHARE * len(text)
    )


def function_words(tokens: Tokens) -> list[str]:
    """Frequent words that are short, evenly dispersed and not names. The most frequent first.

    A topic's word comes in bursts, so it is in fewer blocks than chance would put it in.
    """
    numbers: dict[str, int] = {}
    words = np.array([numbers.setdefault(form, len(numbers)) for form in tokens.forms])
    words, forms = words[tokens.types], list(numbers)
    counts = np.bincount(words)
    blocks = np.arange(len(words)) // _BLOCK_WORDS
    total = int(blocks[-1]) + 1
    block_counts = np.bincount(distinct(blocks * len(forms) + words) % len(forms))
    dispersion = block_counts / (total * -np.expm1(-counts / total))
    lengths = np.array([len(form) for form in forms])
    longest = min(_LONGEST_STOP_WORD, round(_MAX_LENGTH_TO_MEAN * float(lengths[words].mean())))
    qualifies = (dispersion >= _MIN_DISPERSION) & (lengths <= longest)
    qualifies &= _capitals(tokens, words) < _MAX_CAPITALISED_SHARE * counts
    qualifies[words[tokens.is_number]] = False
    frequent = (-counts).argsort(kind="stable")
    frequent = frequent[: min(_STOP_CANDIDATES, len(forms) // _TYPES_PER_CANDIDATE)]
    return [
        forms[word] for word in frequent[qualifies[frequent]].tolist() if "#" not in forms[word]
    ]


def _capitals(tokens: Tokens, words: Ints) -> Ints:
    """How often each word has a capital in mid-sentence."""
    firsts = map(tokens.text.__getitem__, tokens.starts.tolist())
    capital = np.fromiter(map(str.isupper, firsts), np.bool_, len(tokens))
    return np.bincount(words[capital & (tokens.breaks == Break.NONE)], minlength=words.max() + 1)
