"""A trained ranker, and its stored form."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.methods.ranker import lexicon
from workbench.methods.ranker.forest import Forest
from workbench.methods.ranker.lexicon import Lexicon, Lookups
from workbench.methods.ranker.prior import LengthGuess, Prior, Style, Taste, in_style
from workbench.methods.ranker.spellings import UNKNOWN
from workbench.methods.ranker.table import Table
from workbench.methods.supervised import document_fingerprints
from workbench.store.slots import hash_json
from workbench.text.copies import ShingleIndex, coarse, shingles

# Stored models depend on what each feature's name means. A changed feature needs a new name.
# Format 2 has other candidates, and features of grammar. Format 3 parts words that share a stem.
FORMAT = 3
SHIPPED, OPEN, CLOSED = "shipped", "open", "closed"
# What each shipped model learned from: the sets that a company may use, and the others.
SHIPPED_SOURCES = {SHIPPED: (OPEN, CLOSED), OPEN: (OPEN,)}
OPENING = 2_000  # characters of a test document, by which a shipped model knows its set
SHIPPED_FOLDER = Path(__file__).with_name("shipped")
# 1 in training for the links of an encyclopedia, whose taste is thus kept apart; else always 0.
LINKS = "source.links"
SEVERAL_WORDS = "length.expected"  # the share of such keyphrases in the text's kind of gold


@dataclass(frozen=True, eq=False)
class Model:
    names: tuple[str, ...]
    forest: Forest
    lexicon: Lexicon
    prior: Prior
    seen: str  # the fingerprints of its training documents, with spaces between
    format: int = FORMAT
    lengths: LengthGuess | None = None  # only a model of many gold sets needs one
    taste: Taste | None = None  # of such a model, and of one that started from it
    shipped_as: str = ""

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[object, ...]]:
        """Pickle no caches, and not a shipped model, which each worker has already."""
        if self.shipped_as:
            return shipped_model, (self.shipped_as,)
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    def shares(self, table: Table, style: Style) -> Floats:
        """For each document, the share of keyphrases with several words to aim at."""
        register = table.register
        if self.lengths:
            return in_style(style, self.lengths.several_words(register), register)
        return in_style(style, np.full(len(register.letters), self.prior.several_words), register)

    def terms(self, table: Table, shares: Floats) -> dict[str, Floats]:
        """What is added to the trees' scores, by family of features."""
        return (self.taste or self.prior).parts(table, shares)

    def inputs(self, table: Table, shares: Floats) -> Floats:
        """A row for each of `names`."""
        available = input_names(table.names)
        if available != self.names and (lacking := [n for n in self.names if n not in available]):
            raise WorkbenchError(
                f"The model needs the feature {lacking[0]}, which this method lacks. "
                "It was trained as another method, or by a newer workbench."
            )
        share = table.phrases.documents.spread(shares) if self.taste else 0
        lookups = Lookups(table.phrases, table.lang)
        values = inputs(table.values, self.lexicon, lookups, False, share)
        if available == self.names:
            return values
        return values.take(list(map(available.index, self.names)), 0)

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        if not self._fingerprints.isdisjoint(document_fingerprints(lang, title, text)):
            return True
        return _is_in_sketch(self.shipped_sources, "sketch", text)

    @property
    def shipped_sources(self) -> tuple[str, ...]:
        """What it learned from as a shipped model, or by starting from the open one."""
        started_from_open = self.taste and not self.lengths
        return SHIPPED_SOURCES.get(OPEN if started_from_open else self.shipped_as, ())

    @cached_property
    def _fingerprints(self) -> frozenset[str]:
        return frozenset(self.seen.split())

    @cached_property
    def hash(self) -> str:
        return hash_json(self.to_json())

    def to_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "features": list(self.names),
            "trees": self.forest.to_json(),
            "lexicon": self.lexicon.to_json(),
            "prior": asdict(self.prior),
            "seen": self.seen,
            **({"lengths": asdict(self.lengths)} if self.lengths else {}),
            **({"taste": asdict(self.taste)} if self.taste else {}),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if stored["format"] > FORMAT:
            raise WorkbenchError("This model is from a newer workbench. Upgrade the workbench.")
        names = tuple(map(str, stored["features"]))
        forest = Forest.from_json(stored["trees"], len(names))
        known, prior = Lexicon.from_json(stored["lexicon"]), msgspec.convert(stored["prior"], Prior)
        lengths = msgspec.convert(stored.get("lengths"), LengthGuess | None)
        taste = msgspec.convert(stored.get("taste", {} if lengths else None), Taste | None)
        seen, version = str(stored["seen"]), int(stored["format"])
        return cls(names, forest, known, prior, seen, version, lengths, taste)


@cache
def shipped_model(name: str) -> Model:
    stored = json.loads((SHIPPED_FOLDER / f"{name}.json").read_bytes())
    return replace(Model.from_json(stored), shipped_as=name)


def is_held_out(sources: Sequence[str], text: str) -> bool:
    """Whether it is a test document of one of these sources' sets."""
    return _is_in_sketch(sources, "held-out", text[:OPENING])


def _is_in_sketch(sources: Sequence[str], kind: str, text: str) -> bool:
    """Whether it is a near-copy of a document of these sources. Extraction reads no sketch."""
    hashes = coarse(shingles(text if sources else ""))
    return any(len(_sketch(f"{source}-{kind}.npz").copies(hashes)) for source in sources)


@cache
def _sketch(name: str) -> ShingleIndex:
    return ShingleIndex.load_coarse(SHIPPED_FOLDER / name)


def input_names(features: tuple[str, ...]) -> tuple[str, ...]:
    return (*features, *lexicon.NAMES, LINKS, SEVERAL_WORDS)


def inputs(
    values: Floats, known: Lexicon, lookups: Lookups, links: bool, several_words: Floats | float
) -> Floats:
    """A row for each of `input_names`. `values` are a table's."""
    source = np.empty((2, len(values)), np.float32)
    source[0], source[1] = links, several_words
    words = known.columns(lookups)
    words[:, values[:, 0] == UNKNOWN] = 0  # a tag that is no candidate has no words in the text
    return np.concatenate((values.T, words, source))
