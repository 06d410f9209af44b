"""One document's gold in matching form, and how a list of phrases meets it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Ints
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher


@dataclass(frozen=True, slots=True)
class Pool:
    """The candidates that a method chose from."""

    size: int
    gold: tuple[int, ...]  # the gold entries among them

    @classmethod
    def of(cls, entries: Ints) -> Self:
        """From `Answers.look_up`."""
        return cls(len(entries), tuple(sorted(set(entries[entries >= 0].tolist()))))


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one list of phrases achieved on one document. Every metric follows from this."""

    gold: int
    present: int  # gold entries that occur in the text
    returned: int  # distinct phrases, as far as the list was read
    hits: tuple[int, ...]  # their ranks, from 1
    present_hits: tuple[int, ...]  # the same, without entries that the text lacks
    lines: str  # the phrases: one string takes a fifth of the memory of many
    pool: Pool | None

    @property
    def phrases(self) -> list[str]:
        return self.lines.split("\n") if self.returned else []


@dataclass(frozen=True)
class Answers:
    """`entries` leads from each accepted key to its gold entry, and `present` has a flag each."""

    matcher: Matcher
    entries: Mapping[str, int]
    present: tuple[bool, ...]

    @classmethod
    def of(cls, document: GoldDocument, matcher: Matcher) -> Self:
        groups = gold_entries(document, matcher)
        entries = {key: entry for entry, keys in enumerate(groups) for key in sorted(keys)}
        flags = matcher.present(entries, document.text)
        found = {entry for entry, flag in zip(entries.values(), flags, strict=True) if flag}
        return cls(matcher, entries, tuple(entry in found for entry in range(len(groups))))

    def __len__(self) -> int:
        return len(self.present)

    def look_up(self, phrases: Sequence[str]) -> Ints:
        """Each phrase's gold entry, or -1."""
        found = (self.entries.get(key, -1) for key in map(self.matcher.key, phrases))
        return np.fromiter(found, np.int64, len(phrases))

    def judge(self, phrases: Iterable[str], depth: int, pool: Pool | None = None) -> Outcome:
        """Read `phrases`, best first, until `depth` distinct ones have been seen."""
        seen: dict[str, str] = {}
        ranks: dict[int, int] = {}
        for phrase in phrases:
            key = self.matcher.key(phrase)
            seen.setdefault(key, " ".join(phrase.split()))
            if key in self.entries:
                ranks.setdefault(self.entries[key], len(seen))
            if len(seen) == depth:
                break
        hits = tuple(ranks.values())
        in_text = tuple(rank for entry, rank in ranks.items() if self.present[entry])
        lines = "\n".join(seen.values())
        return Outcome(len(self), sum(self.present), len(seen), hits, in_text, lines, pool)


def accepted_forms(document: GoldDocument) -> list[tuple[str, ...]]:
    variants = document.keyphrase_variants or [()] * len(document.keyphrases)
    return [(phrase, *forms) for phrase, forms in zip(document.keyphrases, variants, strict=True)]


def gold_names(document: GoldDocument, answers: Answers) -> dict[int, str]:
    """Each gold entry's first spelling."""
    names: dict[int, str] = {}
    for forms in accepted_forms(document):
        for form in forms:
            entry = answers.entries.get(answers.matcher.key(form, document.stemmed))
            if entry is not None:
                names.setdefault(entry, form)
    return names


def gold_entries(document: GoldDocument, matcher: Matcher) -> list[set[str]]:
    """The accepted keys of each gold entry. Entries that share a key are one."""
    entries: list[set[str]] = []
    for forms in accepted_forms(document):
        keys = {matcher.key(form, document.stemmed) for form in forms} - {""}
        if keys:
            keys = keys.union(*(entry for entry in entries if not keys.isdisjoint(entry)))
            entries = [entry for entry in entries if keys.isdisjoint(entry)] + [keys]
    return entries
