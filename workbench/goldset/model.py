"""A gold set: documents and their keyphrases as raw strings, with no tokenizer's work."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.store.slots import hash_json

TRAIN, DEV, TEST, ALL = "train", "dev", "test", "all"
# Each split, by the names that benchmarks give it.
_SPLITS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("dev", "devel", "development", "trial"), DEV),
    **dict.fromkeys(("val", "valid", "validate", "validation"), DEV),
    **dict.fromkeys(("test", "testing"), TEST),
}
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
        """The document, with its link texts as accepted forms of their keyphrases."""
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
    """The documents in a seeded order, whose start is the sample of any size.

    Documents that share a topic are drawn independently.
    """
    sizes = Counter(document.topic for document in documents)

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
    sizes = Counter(document.topic for document in documents)
    return {topic for topic, size in sizes.items() if topic and size > most}


def without_subjects(documents: Collection[GoldDocument]) -> tuple[GoldDocument, ...]:
    dropped = subjects(documents)
    return tuple(replace(doc, topic="") if doc.topic in dropped else doc for doc in documents)


def usual_split(splits: Collection[str]) -> str:
    """The split that is scored, unless another is asked for."""
    return TEST if TRAIN in splits and TEST in splits else ALL


def named_split(name: str, place: str) -> str:
    key = name.strip().lower()
    if key and key not in _SPLITS:
        raise WorkbenchError(f"{place} has the split {name[:30]!r}. Write train, dev or test.")
    return _SPLITS.get(key, "")


def split_of_file(path: Path) -> str:
    """The split that the file's name gives, as in kp20k_testing.json, else its folder's."""
    found = {_SPLITS[word] for word in re.findall("[a-z]+", path.name.lower()) if word in _SPLITS}
    return found.pop() if len(found) == 1 else split_of_folder(path.parent)


def split_of_folder(folder: Path) -> str:
    return _SPLITS.get(folder.absolute().name.lower(), "")
