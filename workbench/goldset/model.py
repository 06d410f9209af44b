"""A gold set: documents with their keyphrases as raw strings, and those in matching form."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count, zip_longest
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.store.slots import hash_json
from workbench.text.matching import Matcher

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
    citation: str = ""  # one line for a paper to quote

    @property
    def is_from_links(self) -> bool:
        """Whether it, or a part of it, was built from a wiki's links. An export keeps that."""
        return '"min_links":' in json.dumps(self.provenance)  # a setting of every such build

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
    """The split that is scored, unless another is asked for. "" stands for documents in none."""
    return TEST if TEST in splits and len(splits) > 1 else ALL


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


class GoldKeys:
    """A document's gold entries, numbered from 0.

    Keyphrases that share a form are one entry. A link text is no such form: "the king" may link to
    two kings, and is then accepted for either.
    """

    def __init__(self, document: GoldDocument, matcher: Matcher) -> None:
        self.document, self.matcher = document, matcher
        if not (document.keyphrase_variants or document.link_texts or document.stemmed):
            # The usual case, made quick. A repeated phrase takes the place of its last mention.
            backwards = dict.fromkeys(filter(None, matcher.keys(reversed(document.keyphrases))))
            self.entries = {key: [entry] for entry, key in enumerate(reversed(backwards))}
            self._count = len(backwards)
            return
        keyed = [(self._keys(own), self._keys(linked)) for own, linked in self._accepted_forms()]
        groups: list[set[str]] = []
        for keys in filter(None, (own for own, _ in keyed)):
            keys = keys.union(*(group for group in groups if not keys.isdisjoint(group)))
            groups = [group for group in groups if keys.isdisjoint(group)] + [keys]
        self._count = len(groups)
        self.entries = {key: [entry] for entry, keys in enumerate(groups) for key in sorted(keys)}
        for own, linked in keyed:
            for key in sorted(linked) if own else ():
                entry, accepting = self.entries[min(own)][0], self.entries.setdefault(key, [])
                if entry not in accepting:
                    accepting.append(entry)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def present(self) -> tuple[bool, ...]:
        """Whether each entry occurs in the text."""
        found = self.accepting(filter(self.is_in_text, self.entries))
        return tuple(map(found.__contains__, range(len(self))))

    @cached_property
    def is_in_text(self) -> Callable[[str], bool]:
        return self.matcher.finder(self.document.text)

    @cached_property
    def rejected(self) -> set[str] | None:
        """The keys of the phrases that were judged bad. None unless the gold was pooled."""
        phrases = self.document.rejected
        return None if phrases is None else self._keys(phrases)

    def accepting(self, keys: Iterable[str]) -> set[int]:
        """The entries that accept one of the keys."""
        return {entry for key in keys if key in self.entries for entry in self.entries[key]}

    def spellings(self) -> dict[int, str]:
        """Each entry's first spelling."""
        names: dict[int, str] = {}
        for own, _ in self._accepted_forms():
            for form in own:
                if key := self.matcher.key(form, self.document.stemmed):
                    names.setdefault(self.entries[key][0], form)
        return names

    def look_up(self, phrases: Sequence[str]) -> Ints:
        """Each phrase's gold entry, or -1."""
        found = (self.entries.get(key, (-1,))[0] for key in self.matcher.keys(phrases))
        return np.fromiter(found, np.int64, len(phrases))

    def hits(self, keys: Sequence[str]) -> dict[int, int]:
        """The rank, from 1, at which each entry is hit. A key hits one entry at most."""
        ranks: dict[int, int] = {}
        for rank in compress(count(1), map(self.entries.__contains__, keys)):
            if (first := self.entries[keys[rank - 1]][0]) not in ranks:
                ranks[first] = rank
            else:
                self._place(keys, ranks, rank, set())
        return ranks

    def _place(
        self, keys: Sequence[str], ranks: dict[int, int], rank: int, tried: set[int]
    ) -> bool:
        """A shared link text moves to another of its entries, if that makes room."""
        for entry in sorted(self.entries[keys[rank - 1]], key=ranks.__contains__):
            if entry not in tried:
                tried.add(entry)
                if entry not in ranks or self._place(keys, ranks, ranks[entry], tried):
                    ranks[entry] = rank
                    return True
        return False

    def _keys(self, forms: Iterable[str]) -> set[str]:
        return {self.matcher.key(form, self.document.stemmed) for form in forms} - {""}

    def _accepted_forms(self) -> Iterator[tuple[list[str], list[str]]]:
        """For each keyphrase: its own forms, and those that are only its link texts."""
        document = self.document
        nothing = [()] * len(document.keyphrases)
        variants = document.keyphrase_variants or nothing
        link_texts = document.link_texts or nothing
        for phrase, forms, linked in zip(document.keyphrases, variants, link_texts, strict=True):
            own = [phrase, *(form for form in forms if form not in linked)]
            yield own, [form for form in forms if form in linked]
