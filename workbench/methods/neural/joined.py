"""The method `ranker+neural`, which joins the ranker with a head. docs/neural.md describes it."""

import json
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.methods.base import Execution
from workbench.methods.document import Document, Resources
from workbench.methods.neural.encoder import (
    DEFAULT_ENCODER,
    Encoder,
    TokenStates,
    encoder_version,
    load_encoder,
)
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.model import SHIPPED
from workbench.methods.ranker.table import Table
from workbench.methods.supervised import Example, Trainer

SHIPPED_FILE = Path(__file__).with_name("shipped-head.json")
_TOKENS_READ = 500
_HEAD_WEIGHT = 0.6
_MOST_TEXTS = 3_000  # that the head learns from


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedTable(Table):
    states: TokenStates


@dataclass(frozen=True)
class RankerNeural(Ranker):
    name = "ranker+neural"
    summary = "ranker, joined with a small network over an encoder's states; neural extra"
    execution = Execution("serial")  # Torch uses all cores, or the GPU, with one copy of the model

    encoder: str = DEFAULT_ENCODER
    _head: Any = field(default=None, repr=False, kw_only=True)  # a Head, whose module needs torch

    @property
    def version(self) -> str:
        head = self._head.hash[:12] if self._head and self.model else ""
        return "+".join(filter(None, (super().version, head, encoder_version(self.encoder))))

    def check(self, language: Language) -> tuple[str, ...]:
        encoder_version(self.encoder)
        return ()

    def load(self, resources: Resources) -> None:
        super().load(resources)
        _ = self._encoder

    def describe(self, document: Document) -> Table:
        table = super().describe(document)
        if not len(table.phrases):
            return table
        states = self._encoder.token_states(table.phrases.tokens.text, _TOKENS_READ)
        return EncodedTable(**vars(table), states=states)

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        from workbench.methods.neural.head import Head, TrainingText

        trees, random = super().trainer(expected, seed), np.random.default_rng(seed)
        texts: list[TrainingText] = []

        def add(example: Example) -> None:
            trees.add(example)
            table, labels = example.table, example.labels
            is_wanted = len(texts) < _MOST_TEXTS and self._may_learn_words(example)
            if isinstance(table, EncodedTable) and labels.any() and is_wanted:
                texts.append(TrainingText.of(table, table.states, labels, random))

        def finish() -> Any:
            if not texts:  # link gold, from which a head would learn the wiki's titles
                return trees.finish()._with_head(_shipped_head())
            return replace(trees.finish(), _head=Head.learn(texts, self._encoder.sample, seed))

        return Trainer(add, finish, trees.is_full)

    def save_model(self, folder: Path) -> dict[str, Any]:
        return super().save_model(folder) | {"head": self._head and self._head.to_json()}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        return super().load_model(model, folder)._with_head(model["head"])

    def with_shipped_model(self, name: str) -> Self | None:
        """The shipped head has learned from sets that a company may not use."""
        shipped = super().with_shipped_model(name) if name == SHIPPED else None
        return shipped and shipped._with_head(_shipped_head())

    def _with_head(self, stored: dict[str, Any]) -> Self:
        encoder = self._encoder  # first, since it says which extra is missing
        from workbench.methods.neural.head import Head

        head = Head.from_json(stored)
        if not head.fits(encoder.sample):
            raise WorkbenchError(
                f"This model of {self.name} was trained over another encoder than {self.encoder} "
                f"is now. Use that one, or train again, on other gold than links: "
                f"workbench train -m {self.label}"
            )
        return replace(self, _head=head)

    def _terms(self, table: Table) -> dict[str, Floats]:
        assert isinstance(table, EncodedTable)
        return {"neural": _HEAD_WEIGHT * self._head.scores(table, table.states)}

    @property
    def _encoder(self) -> Encoder:
        return load_encoder(self.encoder)


@cache
def _shipped_head() -> dict[str, Any]:
    return dict(json.loads(SHIPPED_FILE.read_bytes()))
