"""A gold set: documents and their keyphrases as raw strings, with no tokenizer's work."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any, Self

from workbench.store.slots import hash_json

TRAIN, DEV, TEST, ALL = "train", "dev", "test", "all"
_NUMBERED = re.compile(r"\D{0,10}\d[\d\W_]*")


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
    topic: str = ""  # names the work, and so is the same in every language
    page_id: int | None = None
    revision_id: int | None = None
    rejected: tuple[str, ...] | None = None  # if the gold was pooled, the phrases judged bad

    def with_link_texts(self) -> Self:
        """Its link texts become accepted forms of their keyphrases."""
        if not self.link_texts:
            return self
        pairs = zip_longest(self.keyphrase_variants, self.link_texts, fillvalue=())
        return replace(self, keyphrase_variants=tuple(a + b for a, b in pairs))

    @property
    def is_numbered(self) -> bool:
        """Whether its id is like "1" or "doc-7", which unrelated sets share."""
        return bool(_NUMBERED.fullmatch(self.id))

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


def in_sample_order(documents: Collection[GoldDocument], seed: int) -> tuple[GoldDocument, ...]:
    """A sample of any size is the start of this order. Documents of one topic are drawn apart."""
    sizes = Counter(each.topic for each in documents)

    def place(document: GoldDocument) -> tuple[int, str]:
        is_shared = document.topic and sizes[document.topic] > 1
        drawn = replace(document, topic="") if is_shared else document
        return drawn.draw("sample", seed), document.id

    return tuple(sorted(documents, key=place))


def subjects(documents: Collection[GoldDocument]) -> set[str]:
    """The topics that so many of a set's documents share that they cannot name one work.

    That is over a twentieth of the set, though up to three may share one if it is not tiny.
    """
    most = max(len(documents) / 20, min(3, len(documents) // 5), 1)
    sizes = Counter(each.topic for each in documents)
    return {topic for topic, size in sizes.items() if topic and size > most}


def without_subjects(documents: Collection[GoldDocument]) -> tuple[GoldDocument, ...]:
    dropped = subjects(documents)
    return tuple(replace(each, topic="") if each.topic in dropped else each for each in documents)


def usual_split(splits: Collection[str]) -> str:
    """The one that is scored, unless another is asked for."""
    return TEST if TRAIN in splits and TEST in splits else ALL
