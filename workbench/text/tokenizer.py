"""A tokenizer configuration: all that decides which words and keys a text has."""

import re
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import count
from typing import Any, Self

import numpy as np

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.storage import hash_json
from workbench.text.characters import APOSTROPHES, HYPHENS, fold, marks_for, strip_accents
from workbench.text.stemming import stem_words
from workbench.text.tokens import Break, Tokens
from workbench.text.words import abbreviation_pattern, classify_gap, word_pattern

# Stored references and indexes record this. A change to how words are cut needs a new number,
# and the old rules must stay available for what was stored with them.
RULES = 1
STOP_MARK = "_"

_PLAIN_MARKS = [(mark, "'") for mark in APOSTROPHES[1:]] + [(mark, "-") for mark in HYPHENS[1:]]


@dataclass(frozen=True)
class Tokenizer:
    stemmer: str | None = None
    stopwords: tuple[str, ...] = ()
    elisions: tuple[str, ...] = ()
    possessives: tuple[str, ...] = ()
    colon_endings: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    strip_accents: bool = False
    rules: int = RULES

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> Self:
        if settings["rules"] > RULES:
            raise WorkbenchError(
                "This was stored with the tokenizer of a newer workbench. Upgrade the workbench."
            )
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in settings.items()
        }
        return cls(**fields)

    @cached_property
    def fingerprint(self) -> str:
        return hash_json(self.to_json())

    def gives_same_keys(self, other: "Tokenizer") -> bool:
        unrelated = {"stopwords": None, "stemmer": None}
        return self.to_json() | unrelated == other.to_json() | unrelated

    @cached_property
    def stop_keys(self) -> frozenset[str]:
        return frozenset(self.keys(list(self.stopwords)))

    def keys(self, words: list[str]) -> list[str]:
        if not words:
            return []
        # One long string is much faster to fold than many short ones.
        joined = "\n".join(words).replace(" ", "")
        for mark, plain in _PLAIN_MARKS:
            joined = joined.replace(mark, plain)
        joined = fold(joined)
        return (strip_accents(joined) if self.strip_accents else joined).split("\n")

    def stems(self, keys: list[str]) -> list[str]:
        """A stop word is marked, not stemmed, so that "use" (Porter: "us") is not taken for one."""
        stop_keys = self.stop_keys
        return [
            key + STOP_MARK if key in stop_keys or key[-1] == "'" else stem
            for key, stem in zip(keys, stem_words(self.stemmer, keys), strict=True)
        ]

    def tokenize(self, text: str) -> Tokens:
        pattern = word_pattern(marks_for(text), self.elisions, self.possessives, self.colon_endings)
        # Gap, word, dropped ending, gap, …, gap.
        parts = pattern.split(text.replace("_", "|").replace("ʼ", "'"))
        edges = np.fromiter(map(len, parts), np.int64, len(parts)).cumsum()
        starts, ends = edges[0:-1:3], edges[1::3]
        spellings, types = _intern(parts[1::3])
        gaps, gap_types = _intern(parts[0:-1:3])
        breaks = np.fromiter(map(classify_gap, gaps), np.uint8, len(gaps))[gap_types]
        breaks[:1] = Break.PARAGRAPH
        tokens = Tokens(self, text, starts, ends, breaks, types, self.keys(spellings))
        if self.abbreviations:
            self._bridge_abbreviations(tokens)
        return tokens

    @cached_property
    def _abbreviation_openings(self) -> frozenset[str]:
        """The key of an abbreviation's first token, with its inner spaces or without."""
        return frozenset(
            self.keys(
                [
                    opening
                    for listed in self.abbreviations
                    for opening in (re.split(r"[.\s]", listed)[0], listed.rstrip("."))
                ]
            )
        )

    def _bridge_abbreviations(self, tokens: Tokens) -> None:
        """The dots of an abbreviation are no boundary."""
        openings = tokens.per_token(map(self._abbreviation_openings.__contains__, tokens.keys))
        for first in openings.nonzero()[0].tolist():
            match = abbreviation_pattern(self.abbreviations).match(
                tokens.text, int(tokens.starts[first])
            )
            if match:
                after = int(tokens.starts.searchsorted(match.end()))
                tokens.breaks[first + 1 : after] = Break.NONE
                if after < len(tokens):
                    gap = tokens.text[match.end() : tokens.starts[after]]
                    tokens.breaks[after] = classify_gap(gap)


def _intern(strings: list[str]) -> tuple[list[str], Ints]:
    """The distinct strings in order of appearance, and each string's place among them."""
    first_places: dict[str, int] = {}
    firsts = np.fromiter(map(first_places.setdefault, strings, count()), np.int64, len(strings))
    numbers = (firsts == np.arange(len(strings))).cumsum() - 1
    return list(first_places), numbers[firsts]
