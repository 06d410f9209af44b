"""A run: one method's or tool's ranked phrases for some documents, and what made them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.evaluation.experiment import Experiment
from workbench.methods.base import Price
from workbench.runs.store import Prediction
from workbench.version import VERSION


@dataclass(frozen=True)
class Run:
    name: str
    predictions: Mapping[str, Prediction] = field(repr=False)  # by document id
    signature: dict[str, str]  # the documents, and what made the phrases
    # That made it. Its `methods` hold this run's alone, or none if no name would find that again.
    experiment: Experiment = field(repr=False)
    resources: dict[str, Any] = field(default_factory=dict)  # its tokenizer, reference and index
    # A report joins those that runs share, and puts the runs' names in place of "{methods}".
    notices: tuple[str, ...] = ()
    version: str = VERSION
    tuning: dict[str, Any] | None = None  # which values of its options were tried and chosen
    price: Price | None = None
