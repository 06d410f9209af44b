"""A gold set: documents and their keyphrases as raw strings, with no tokenizer's work."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Self

from workbench.store.slots import hash_json

TRAIN, TEST, ALL = "train", "test", "all"


@dataclass(frozen=True)
class GoldDocument:
    id: str
    lang: str
    title: str
    text: str  # all that an extractor gets
    keyphrases: tuple[str, ...]
    # Empty, or an entry for each keyphrase: its accepted forms; the words that link to it.
    keyphrase_variants: tuple[tuple[str, ...], ...] = ()
    link_texts: tuple[tuple[str, ...], ...] = ()
    stemmed: bool = False
    abstract: str = ""
    split: str = ""  # "train", "dev", "test" or none
    topic: str = ""  # the same in every language
    page_id: int | None = None
    revision_id: int | None = None

    def with_link_texts(self) -> Self:
        """Its link texts become accepted forms of their keyphrases."""
        if not self.link_texts:
            return self
        pairs = zip_longest(self.keyphrase_variants, self.link_texts, fillvalue=())
        return replace(self, keyphrase_variants=tuple(a + b for a, b in pairs))

    def draw(self, purpose: str, seed: int) -> int:
        """A random number that depends on no other document, and is a topic's in every language."""
        return int(hash_json([purpose, seed, self.topic or self.id]), 16)


@dataclass(frozen=True)
class GoldSet:
    lang: str
    name: str
    documents: tuple[GoldDocument, ...] = field(repr=False)
    hash: str  # of the documents alone
    provenance: dict[str, Any] = field(default_factory=dict, hash=False)
    notices: tuple[str, ...] = ()  # what every report on this set must say

    @property
    def splits(self) -> list[str]:
        return sorted({document.split for document in self.documents} - {""})


def in_sample_order(documents: Iterable[GoldDocument], seed: int) -> tuple[GoldDocument, ...]:
    """A sample of any size is the start of this order."""
    return tuple(sorted(documents, key=lambda each: (each.draw("sample", seed), each.id)))
