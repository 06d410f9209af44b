"""One document's gold in matching form, and which of a list of phrases hit it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.arrays import Ints
from workbench.goldset.model import GoldDocument
from workbench.text.characters import marks_for
from workbench.text.matching import Matcher

Span = tuple[int, int]
# How many candidates a method chose from, and the gold entries among them.
Coverage = tuple[int, tuple[int, ...]]


class Matches(NamedTuple):
    """How one list of phrases meets one document's gold. Every metric follows from this."""

    gold: int
    present: int  # gold entries that occur in the text
    returned: int  # distinct phrases, as far as the list was read
    hits: tuple[int, ...]  # their ranks, from 1
    present_hits: tuple[int, ...]  # the same, without entries that the text lacks
    coverage: Coverage | None = None

    def top(self, k: int) -> "Matches":
        hits, in_text = (each[: bisect_right(each, k)] for each in (self.hits, self.present_hits))
        return Matches(self.gold, self.present, min(self.returned, k), hits, in_text)


class GoldKeys:
    """A document's gold entries, numbered from 0. Keyphrases that share a form are one entry."""

    def __init__(self, document: GoldDocument, matcher: Matcher) -> None:
        self.document, self.matcher = document, matcher
        groups: list[set[str]] = []
        for forms in self._accepted_forms():
            if keys := {matcher.key(form, document.stemmed) for form in forms} - {""}:
                keys = keys.union(*(group for group in groups if not keys.isdisjoint(group)))
                groups = [group for group in groups if keys.isdisjoint(group)] + [keys]
        self._count = len(groups)
        self.entries = {key: entry for entry, keys in enumerate(groups) for key in sorted(keys)}

    def __len__(self) -> int:
        return self._count

    @cached_property
    def present(self) -> tuple[bool, ...]:
        """Whether each entry occurs in the text."""
        flags = self.matcher.present(self.entries, self.document.text)
        found = {entry for entry, flag in zip(self.entries.values(), flags, strict=True) if flag}
        return tuple(entry in found for entry in range(len(self)))

    def spellings(self) -> dict[int, str]:
        """Each entry's first spelling."""
        names: dict[int, str] = {}
        for forms in self._accepted_forms():
            for form in forms:
                entry = self.entries.get(self.matcher.key(form, self.document.stemmed))
                if entry is not None:
                    names.setdefault(entry, form)
        return names

    def look_up(self, phrases: Sequence[str]) -> Ints:
        """Each phrase's gold entry, or -1."""
        found = (self.entries.get(key, -1) for key in map(self.matcher.key, phrases))
        return np.fromiter(found, np.int64, len(phrases))

    def coverage(self, candidates: Sequence[str]) -> Coverage:
        entries = self.look_up(candidates)
        return len(candidates), tuple(sorted(set(entries[entries >= 0].tolist())))

    def match(
        self, phrases: Iterable[str], depth: int, coverage: Coverage | None = None
    ) -> Matches:
        """Read `phrases`, best first, until `depth` distinct ones have been seen."""
        keys = distinct_phrases(phrases, self.matcher, depth)
        ranks: dict[int, int] = {}
        for rank, key in enumerate(keys, 1):
            if key in self.entries:
                ranks.setdefault(self.entries[key], rank)
        hits = tuple(ranks.values())
        in_text = tuple(rank for entry, rank in ranks.items() if self.present[entry])
        return Matches(len(self), sum(self.present), len(keys), hits, in_text, coverage)

    def _accepted_forms(self) -> list[tuple[str, ...]]:
        phrases = self.document.keyphrases
        variants = self.document.keyphrase_variants or [()] * len(phrases)
        return [(phrase, *forms) for phrase, forms in zip(phrases, variants, strict=True)]


def distinct_phrases(phrases: Iterable[str], matcher: Matcher, depth: int) -> dict[str, str]:
    """The first `depth` phrases that differ under the matching rule, by their keys."""
    seen: dict[str, str] = {}
    for phrase in phrases:
        seen.setdefault(matcher.key(phrase), phrase)
        if len(seen) == depth:
            break
    return seen


def locate(keys: Iterable[str], text: str, matcher: Matcher) -> dict[str, list[Span]]:
    """Where the matching rule finds each key in a text. Runs and gold come without spans."""
    found: dict[str, list[Span]] = {key: [] for key in keys}
    beginnings = {key[:end] for key in found for end in range(1, len(key) + 1)}
    marks = f"{marks_for(text)}\u00ad"
    unit = rf"\w[\w{marks}]*" if matcher.spaced else rf"\w[{marks}]*"
    units = [(key, m.span()) for m in re.finditer(unit, text) if (key := matcher.key(m[0]))]
    for first, (key, (start, end)) in enumerate(units):
        for following in range(first + 1, len(units) + 1):
            if key not in beginnings:
                break
            if key in found:
                found[key].append((start, end))
            if following < len(units):
                word, (_, end) = units[following]
                key += f" {word}" if matcher.spaced else word
    return found
