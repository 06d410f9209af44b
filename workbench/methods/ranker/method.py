"""The methods `ranker` and `ranker+qpp`. docs/ranker.md describes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import msgspec
import numpy as np

from workbench.arrays import Bools, Floats
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.methods.base import BatchRanking, Execution, Ranking
from workbench.methods.candidates import ByScore, FeatureTable
from workbench.methods.document import Document, Need, tokens_of
from workbench.methods.ranker.features import log_ranks
from workbench.methods.ranker.filler import only_greets
from workbench.methods.ranker.model import FORMAT, LINKS, OPEN, Model, is_held_out, shipped_model
from workbench.methods.ranker.prior import Style, is_worth_showing
from workbench.methods.ranker.table import Table, describe
from workbench.methods.ranker.variety import DECIMALS, Diversified, Penalties
from workbench.methods.supervised import Example, Supervised, Trainer, TrainingPart

_PENALTIES, _GENERAL_PENALTIES = Penalties(0.5), Penalties(0.3, 0.9)
_NO_REPEATS = _GENERAL_PENALTIES._replace(most_covered=0.49)
_TITLE_WORDS = 7
_FEW_DOCUMENTS = 30  # from more, a model that starts from nothing learns better
_MISSING = -1e6  # below any value, so that a tree can set it apart


@dataclass(frozen=True)
class Ranker(Supervised):
    name = "ranker"
    summary = "Boosted trees over language-neutral features, with a shipped model"
    needs = Need.REFERENCE
    execution = Execution(batch_characters=150_000)
    training_options = ("lexicon", "pretrained")
    lists_training_documents = True
    model_type = Model
    ranking_type: ClassVar[type[Diversified]] = Diversified
    has_shipped_features: ClassVar[bool] = True

    lexicon: bool | Literal["always"] = True  # whether to learn words; "always" from link gold too
    pretrained: bool = True  # whether training on few documents starts from the open model
    style: Style = "auto"
    _filler: bool = field(default=True, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        for name in self.training_options if self.model else ():
            if getattr(self, name) is not True:
                raise WorkbenchError(f"{name} is an option of training. Leave it out with model=.")

    @property
    def model_options(self) -> dict[str, Any]:
        """A model holds its style too, but that may be changed later."""
        return {name: value for name, value in super().model_options.items() if name != "style"}

    def save_model(self, folder: Path) -> dict[str, Any]:
        return super().save_model(folder) | {"style": self.style}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        style = self.style if "style" in self.typed_options else model.get("style", self.style)
        return replace(super().load_model(model, folder), style=msgspec.convert(style, Style))

    def _may_learn_words(self, gold: Example | TrainingPart) -> bool:
        """The words of link gold are a wiki's titles, and to know those is to know the answers."""
        return self.lexicon == "always" or not gold.is_link_gold

    @property
    def version(self) -> str:
        return self._model.hash[:12] if self.model else ""

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        return bool(self._model.has_seen(lang, title, text))

    @property
    def shipped_sources(self) -> tuple[str, ...]:
        return tuple(self._model.shipped_sources) if self._model else ()

    def describe(self, document: Document) -> Table:
        tokens, version = document.tokens(self.needs), self._model.format if self._model else FORMAT
        compute = partial(describe, tokens, document.resources, version, document.title)
        return document.once(("ranker", version, tokens), compute)

    def _starts_from_open(self, expected: int) -> bool:
        is_usual = self.pretrained and self.lexicon is True and self.has_shipped_features
        return is_usual and expected <= _FEW_DOCUMENTS

    def unaware_of(self, documents: Sequence[GoldDocument], expected: int) -> Self:
        def is_known(document: GoldDocument) -> bool:
            is_seen = shipped_model(OPEN).has_seen(document.lang, document.title, document.text)
            return is_seen or is_held_out((OPEN,), document.text)

        is_leak = self._starts_from_open(expected) and any(map(is_known, documents))
        return replace(self, pretrained=False) if is_leak else self

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        from workbench.methods.ranker.training import RankerTraining, trained_on

        if self._starts_from_open(expected):
            examples: list[tuple[Table, Bools]] = []
            return Trainer(
                lambda example: examples.append((_own(example.table), example.labels)),
                lambda: replace(self, _model=trained_on(shipped_model(OPEN), examples, seed)),
            )
        training = RankerTraining(expected, seed)

        def add(example: Example) -> None:
            in_lexicon = bool(self.lexicon) and self._may_learn_words(example)
            training.add(_own(example.table), example.labels, in_lexicon, example.fold)

        return Trainer(add, lambda: replace(self, _model=training.model()), training.is_full)

    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking:
        return self._rankings(_own(table), explain).separately()[0]

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        if len(documents) == 1:  # which alone shares work with other methods
            table = self.describe(documents[0])
        else:
            tokens = tokens_of(documents, self.needs)
            table = describe(tokens, documents[0].resources, self._model.format)
        return self._rankings(table, explain).separately(top)

    def with_shipped_model(self, name: str) -> Self | None:
        return replace(self, _model=shipped_model(name))

    def without_filler(self) -> Self:
        if self._model.format == 1:
            raise WorkbenchError(
                "This model is of version 0.1, and cannot tell filler from keyphrases. "
                "Train it again, or use --model shipped."
            )
        return replace(self, _filler=False)

    def _rankings(self, table: Table, explain: bool) -> BatchRanking:
        phrases, model = table.phrases, self._model
        if not len(phrases):
            return ByScore(table, np.zeros(0), np.zeros(0, np.int64), explain)
        shares = model.shares(table, self.style)
        values, prior = model.inputs(table, shares), model.terms(table, shares) | self._terms(table)
        scores = sum(prior.values(), model.forest.scores(values))
        penalties = _GENERAL_PENALTIES if model.taste else _PENALTIES
        is_shown = table.is_tag | ~only_greets(phrases, table.language, table.inflections)
        if not self._filler:
            is_shown &= is_worth_showing(table, scores, model.taste)
            penalties = _NO_REPEATS
        if model.format >= 3:
            penalties = penalties._replace(title_words=_TITLE_WORDS)
        rows = is_shown.nonzero()[0]

        def parts(row: int, loss: float) -> dict[str, float | None]:
            given = {family: float(part[row]) for family, part in prior.items()}
            return self._explained(values[:, row], given, loss)

        return self.ranking_type(table, scores, rows, penalties, parts if explain else None)

    def _terms(self, table: Table) -> dict[str, Floats]:
        """What the method adds to the model's scores, by family of features."""
        return {}

    def _explained(
        self, values: Floats, prior: dict[str, float], loss: float
    ) -> dict[str, float | None]:
        """What each family of features adds to the score."""
        model = self._model
        sums: dict[str, float] = {}
        for name, part in zip(model.names, model.forest.contributions(values), strict=True):
            family = "base" if name == LINKS else name.partition(".")[0]
            sums[family] = sums.get(family, prior.get(family, 0)) + float(part)
        sums |= {family: part for family, part in prior.items() if family not in sums}
        sums["overlap"] = 0 - loss
        return {family: round(part, DECIMALS) for family, part in sums.items()}


@dataclass(frozen=True)
class RankerQpp(Ranker):
    name = "ranker+qpp"
    summary = "ranker with the index's nine features too"
    needs = Need.REFERENCE | Need.INDEX
    execution = Execution()
    has_shipped_features = False

    def describe(self, document: Document) -> Table:
        """With what the index finds, also as ranks, since its scale varies by subject."""
        from workbench.methods.qpp.features import QPP, IndexFeatures

        table = super().describe(document)
        if not len(table.phrases):
            return table
        features = IndexFeatures(document, table.phrases)
        articles = features.retrieved.frequencies
        added = {"index.articles": np.log1p(articles)}
        names = ("tfidf", *QPP)
        for name, values in zip(names, features.columns(names).T, strict=True):
            added[f"index.{name}"] = np.nan_to_num(values, nan=_MISSING)
            added[f"index.{name}_rank"] = log_ranks(table.phrases, added[f"index.{name}"][None])[0]
        values = np.column_stack((table.values, *added.values())).astype(np.float32)
        return replace(table, names=(*table.names, *added), values=values)

    def with_shipped_model(self, name: str) -> None:
        return None


def _own(table: FeatureTable) -> Table:
    assert isinstance(table, Table), "a ranker takes the tables of its own `describe`"
    return table
