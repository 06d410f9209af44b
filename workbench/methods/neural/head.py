"""A small network that scores a phrase from the encoder's states at its edges and beside them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.nn import functional

from workbench.arrays import Bools, Floats, decoded, encoded, ranges
from workbench.methods.neural.encoder import TokenStates
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.training import sampled_rows
from workbench.store.slots import hash_json

_WIDTH, _UNITS = 96, 128
_EPOCHS, _RATE, _DROPOUT, _DECAY = 4, 2e-3, 0.2, 0.05
_FEWEST_STEPS = 300
_DOCUMENTS_A_STEP = 8
_OCCURRENCES = 3  # of each phrase: the first ones
_VIEWS = 6  # its first and last token, their outer neighbours, its mean, and that by the text's
_FIGURES = 7
_NEGATIVES = 80
_DECIMALS = 3  # the last bits of a state depend on the processor


class HeadInputs(NamedTuple):
    """What the head reads of one document. The tokens are the encoder's."""

    states: torch.Tensor
    owners: torch.Tensor  # for each occurrence, its phrase
    firsts: torch.Tensor
    lasts: torch.Tensor
    figures: torch.Tensor  # a row for each phrase

    @classmethod
    def of(cls, table: Table, states: TokenStates) -> "HeadInputs":
        phrases, words = table.phrases, table.phrases.tokens
        counts = np.minimum(phrases.counts, _OCCURRENCES)
        chosen, owners = ranges(phrases.bounds[:-1], counts), np.arange(len(phrases)).repeat(counts)
        lasts = states.ends.searchsorted(words.ends[phrases.ends[chosen]])
        firsts = states.ends.searchsorted(words.starts[phrases.places[chosen]], "right")
        is_read = lasts < len(states.ends)
        figures = (
            np.log(phrases.counts),
            np.log1p(phrases.firsts) / 3,
            np.log(phrases.lengths),
            phrases.lengths > 1,
            table.column("title.inside"),
            np.full(len(phrases), np.log(len(words)) / 3 - 2),
            np.bincount(owners, is_read, len(phrases)) > 0,
        )
        places = (array[is_read] for array in (owners, np.minimum(firsts, lasts), lasts))
        arrays = (states.values, *places, np.array(figures, np.float32).T)
        return cls(*map(torch.from_numpy, arrays))


class TrainingText(NamedTuple):
    inputs: HeadInputs
    labels: Bools
    weight: float = 1.0

    @classmethod
    def of(
        cls, table: Table, states: TokenStates, labels: Bools, random: np.random.Generator
    ) -> "TrainingText":
        rows = sampled_rows(table, labels, _NEGATIVES, random)
        sample = replace(table, phrases=table.phrases.select(rows), values=table.values[rows])
        return cls(HeadInputs.of(sample, states), labels[rows])


@dataclass(frozen=True, eq=False)
class Head:
    weights: dict[str, torch.Tensor]
    encoder_sample: Floats

    def fits(self, encoder_sample: Floats) -> bool:
        return bool(np.allclose(self.encoder_sample, encoder_sample, 0.02, 0.02))

    def scores(self, table: Table, states: TokenStates) -> Floats:
        """The logarithm of each phrase's share of the text's keyphrases."""
        with torch.inference_mode():
            scores = _forward(self.weights, HeadInputs.of(table, states), 0).log_softmax(0)
        return np.asarray(scores.numpy(), np.float64).round(_DECIMALS)

    @classmethod
    def learn(cls, texts: Sequence[TrainingText], encoder_sample: Floats, seed: int) -> Self:
        """Train by the cross-entropy between a softmax over each text's phrases and its gold."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # so that the same data always give the same weights
        try:
            with torch.random.fork_rng([]):
                torch.manual_seed(seed % 2**63)
                weights = _train(texts, np.random.default_rng(seed))
        finally:
            torch.set_num_threads(threads)
        stored = {name: tensor.detach().half().float() for name, tensor in weights.items()}
        return cls(stored, encoder_sample)

    @cached_property
    def hash(self) -> str:
        return hash_json(self.to_json())

    def to_json(self) -> dict[str, Any]:
        weights = {name: encoded(tensor.numpy(), "<f2") for name, tensor in self.weights.items()}
        return weights | {"encoder_sample": self.encoder_sample.tolist()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        weights = {
            name: decoded(stored[name], "<f2").astype(np.float32).reshape(shape)
            for name, shape in _shapes(-1).items()
        }
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("its head is broken")
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        return cls(tensors, np.array(stored["encoder_sample"], np.float64))


def _shapes(inputs: int) -> dict[str, tuple[int, ...]]:
    return {
        "projection": (_WIDTH, inputs),
        "projection_bias": (_WIDTH,),
        "hidden": (_UNITS, _VIEWS * _WIDTH),
        "hidden_figures": (_UNITS, _FIGURES),
        "hidden_bias": (_UNITS,),
        "output": (_UNITS,),
        "output_figures": (_FIGURES,),
    }


def _forward(weights: dict[str, torch.Tensor], inputs: HeadInputs, dropout: float) -> torch.Tensor:
    states, owners, firsts, lasts, figures = inputs
    states = functional.layer_norm(states.float(), states.shape[1:])
    tokens = functional.linear(states, weights["projection"], weights["projection_bias"])
    tokens = functional.dropout(functional.gelu(tokens), dropout)
    padded = functional.pad(tokens, (0, 0, 1, 1))
    sums = padded.cumsum(0)
    lengths = (lasts - firsts + 1).unsqueeze(1)
    means = (sums.index_select(0, lasts + 1) - sums.index_select(0, firsts)) / lengths
    at_edges = torch.stack((firsts, firsts + 1, lasts + 1, lasts + 2), 1)
    edges = padded.index_select(0, at_edges.ravel())
    text = sums[-1] / max(len(tokens), 1)
    views = torch.cat((edges.reshape(len(owners), 4 * _WIDTH), means, means * text), 1)
    shares = 1 / torch.bincount(owners)[owners].unsqueeze(1)
    pooled = views.new_zeros(len(figures), _VIEWS * _WIDTH).index_add(0, owners, views * shares)
    units = functional.linear(pooled, weights["hidden"], weights["hidden_bias"])
    units = functional.gelu(units + functional.linear(figures, weights["hidden_figures"]))
    from_units = functional.dropout(units, dropout) @ weights["output"]
    return from_units + figures @ weights["output_figures"]


def _train(texts: Sequence[TrainingText], random: np.random.Generator) -> dict[str, torch.Tensor]:
    weights = {
        name: (torch.randn(shape) * 0.5 * shape[-1] ** -0.5).requires_grad_()
        for name, shape in _shapes(texts[0].inputs.states.shape[1]).items()
    }
    steps = max(_EPOCHS * len(texts) // _DOCUMENTS_A_STEP, _FEWEST_STEPS)
    optimizer = torch.optim.AdamW(weights.values(), _RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, _RATE, steps, pct_start=0.1)
    shares = np.array([text.weight for text in texts])
    for batch in random.choice(len(texts), (steps, _DOCUMENTS_A_STEP), p=shares / shares.sum()):
        for inputs, labels, _ in map(texts.__getitem__, batch):
            chances = _forward(weights, inputs, _DROPOUT).log_softmax(0)
            (-chances[torch.from_numpy(labels)].mean()).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return weights
