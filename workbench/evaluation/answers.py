"""One document's gold in matching form, and how a list of phrases meets it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher


@dataclass(frozen=True, slots=True)
class Outcome:
    """What one list of phrases achieved on one document. Every metric follows from this."""

    gold: int
    present: int  # gold entries that occur in the text
    returned: int  # distinct phrases, as far as the list was read
    hits: tuple[int, ...]  # their ranks, from 1
    present_hits: tuple[int, ...]  # the same, without entries that the text lacks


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

    def accepts(self, phrase: str) -> bool:
        return self.matcher.key(phrase) in self.entries

    def judge(self, phrases: Iterable[str], depth: int) -> Outcome:
        """Read `phrases`, best first, until `depth` distinct ones have been seen."""
        seen: set[str] = set()
        ranks: dict[int, int] = {}
        for key in map(self.matcher.key, phrases):
            seen.add(key)
            if key in self.entries:
                ranks.setdefault(self.entries[key], len(seen))
            if len(seen) == depth:
                break
        in_text = tuple(rank for entry, rank in ranks.items() if self.present[entry])
        return Outcome(len(self), sum(self.present), len(seen), tuple(ranks.values()), in_text)


def gold_entries(document: GoldDocument, matcher: Matcher) -> list[set[str]]:
    """The accepted keys of each gold entry. Entries that share a key are one."""
    variants = document.keyphrase_variants or [()] * len(document.keyphrases)
    entries: list[set[str]] = []
    for phrase, forms in zip(document.keyphrases, variants, strict=True):
        keys = {matcher.key(form, document.stemmed) for form in (phrase, *forms)} - {""}
        if keys:
            keys = keys.union(*(entry for entry in entries if not keys.isdisjoint(entry)))
            entries = [entry for entry in entries if keys.isdisjoint(entry)] + [keys]
    return entries
