"""A gold set: documents and their keyphrases as raw strings, with no tokenizer's work."""

from dataclasses import dataclass, field
from typing import Any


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


@dataclass(frozen=True)
class GoldSet:
    lang: str
    name: str
    documents: tuple[GoldDocument, ...]
    hash: str  # of the documents alone
    provenance: dict[str, Any] = field(default_factory=dict, hash=False)
    notices: tuple[str, ...] = ()  # what every report on this set must say
