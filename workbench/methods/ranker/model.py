"""A trained ranker, and its stored form."""

import json
from collections.abc import Callable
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
from workbench.methods.ranker.prior import Prior
from workbench.methods.ranker.style import LengthGuess
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.words import UNKNOWN
from workbench.methods.supervised import document_fingerprints
from workbench.store.slots import hash_json
from workbench.text.copies import ShingleIndex, coarse, shingles

# Stored models depend on what each feature's name means. A changed feature needs a new name.
# Format 2 has other candidates, and features of grammar. Format 3 parts words that share a stem.
FORMAT = 3
SHIPPED_FILE = Path(__file__).with_name("shipped.json")
# In a file of its own, which only an evaluation reads.
SHIPPED_SKETCH_FILE = Path(__file__).with_name("shipped-sketch.npz")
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
    is_shipped: bool = False

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[object, ...]]:
        """Pickle no caches, and not the shipped model, which each worker has already."""
        if self.is_shipped:
            return shipped_model, ()
        return Model, tuple(getattr(self, field.name) for field in fields(self))

    def inputs(self, table: Table) -> Floats:
        """A row for each of `names`."""
        available = input_names(table.names)
        if available != self.names and (lacking := [n for n in self.names if n not in available]):
            raise WorkbenchError(
                f"The model needs the feature {lacking[0]}, which this method lacks. "
                "It was trained as another method, or by a newer workbench."
            )
        shares = self.lengths.several_words(table.register) if self.lengths else None
        share = 0 if shares is None else table.phrases.documents.spread(shares)
        lookups = Lookups.of(table.phrases, table.lang)
        values = inputs(table.values, self.lexicon, lookups, False, share)
        if available == self.names:
            return values
        return values.take(list(map(available.index, self.names)), 0)

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        if not self._fingerprints.isdisjoint(document_fingerprints(lang, title, text)):
            return True
        return self.is_shipped and len(_shipped_sketch().copies(coarse(shingles(text)))) > 0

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
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        if stored["format"] > FORMAT:
            raise WorkbenchError("This model is from a newer workbench. Upgrade the workbench.")
        names = tuple(map(str, stored["features"]))
        forest = Forest.from_json(stored["trees"], len(names))
        known, prior = Lexicon.from_json(stored["lexicon"]), msgspec.convert(stored["prior"], Prior)
        lengths = msgspec.convert(stored.get("lengths"), LengthGuess | None)
        return cls(names, forest, known, prior, str(stored["seen"]), int(stored["format"]), lengths)


@cache
def shipped_model() -> Model:
    return replace(Model.from_json(json.loads(SHIPPED_FILE.read_bytes())), is_shipped=True)


@cache
def _shipped_sketch() -> ShingleIndex:
    return ShingleIndex.load_coarse(SHIPPED_SKETCH_FILE)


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
