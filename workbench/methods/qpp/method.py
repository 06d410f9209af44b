"""Naive Bayes over three feature sets of Ercan and Cicekli (2012), Table 1.

The score is the log-odds Σ ln P(bin | keyphrase) / P(bin | other). The paper's equation 13 has
no denominator, and would favour common bins.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from workbench.arrays import ngram_table, offsets
from workbench.errors import WorkbenchError, unknown
from workbench.index.retrieval import Sampling
from workbench.methods.base import Ranking
from workbench.methods.candidates import Candidates, FeatureTable, candidates_of, ranking
from workbench.methods.document import Document, Need
from workbench.methods.qpp.bayes import NaiveBayes, Rows
from workbench.methods.qpp.features import IN_DOCUMENT, QPP, IndexFeatures, most_promising
from workbench.methods.supervised import Supervised, Trainer
from workbench.text.phrases import Phrases

_BREAK = "\n\n"


class BayesMethod(Supervised):
    """A method that ranks the rows of its own `describe` by naive Bayes."""

    model_type = NaiveBayes

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        rows = Rows()
        return Trainer(
            lambda example: rows.add(example.table.values, example.labels),
            lambda: replace(self, _model=NaiveBayes.learn(*rows.joined())),
            rows.is_full,
        )

    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking:
        return ranking(table, self._model.scores(table.values), explain)


@dataclass(frozen=True)
class InDocQpp(BayesMethod):
    name = "indoc+qpp"
    summary = "Naive Bayes over all nine features (Ercan and Cicekli 2012)"
    needs = Need.INDEX
    feature_set: ClassVar[tuple[str, ...]] = IN_DOCUMENT + QPP

    candidates: Candidates = "ngrams"
    sampling: Sampling = "ranked"
    only: str = ""
    without: str = ""
    shortlist: int = 0  # if not 0, only so many candidates go to the index

    def __post_init__(self) -> None:
        for feature in (self.only, self.without):
            if feature and feature not in self.feature_set:
                raise unknown(f"feature of {self.name}", feature, self.feature_set)
        if not self._names:
            raise WorkbenchError(f"{self.label} leaves no feature. Drop one of its options.")

    @property
    def _names(self) -> tuple[str, ...]:
        names = (self.only,) if self.only else self.feature_set
        return tuple(name for name in names if name != self.without)

    def _candidates(self, document: Document) -> Phrases:
        phrases = candidates_of(document, self.candidates, self.needs)
        if not self.shortlist:
            return phrases
        key, index = ("shortlist", phrases, self.shortlist), document.resources.index
        return document.once(key, lambda: most_promising(phrases, index, self.shortlist))

    def describe(self, document: Document) -> FeatureTable:
        phrases = self._candidates(document)
        features = IndexFeatures(document, phrases, self.sampling)
        return FeatureTable(phrases, self._names, features.columns(self._names))


@dataclass(frozen=True)
class InDoc(InDocQpp):
    name = "indoc"
    summary = "Naive Bayes over first position and tf·idf"
    feature_set = IN_DOCUMENT


@dataclass(frozen=True)
class Qpp(InDocQpp):
    name = "qpp"
    summary = "Naive Bayes over seven predictors of query performance"
    feature_set = QPP

    # Not for the other two: position and count would give the added phrases away.
    absent_gold: bool = False

    @property
    def sees_gold(self) -> bool:
        return self.absent_gold

    @property
    def caveats(self) -> tuple[str, ...]:
        upper_bound = (
            f"For '{self.label}', the gold phrases that a text lacks were added to the candidates, "
            "and no wrong ones were. That is an upper bound, which no real system can expect."
        )
        return (upper_bound,) if self.absent_gold else ()

    def _candidates(self, document: Document) -> Phrases:
        phrases = super()._candidates(document)
        if not self.absent_gold:
            return phrases
        if document.absent_gold is None:
            raise WorkbenchError(
                f"{self.label} reads the answers, and so runs only in evaluate. Use -m qpp."
            )
        return with_absent(phrases, document.absent_gold)


def with_absent(candidates: Phrases, absent: tuple[str, ...]) -> Phrases:
    """Phrases are stretches of a text, so the absent ones stand after a copy of the document's."""
    parts = [candidates.tokens.source.original, *absent]
    tokens = candidates.tokens.tokenizer.tokenize(_BREAK.join(parts))
    starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
    edges = np.searchsorted(starts, np.cumsum([len(part + _BREAK) for part in parts]))
    firsts, lengths = edges[:-1], np.diff(edges)
    firsts, lengths = firsts[lengths > 0], lengths[lengths > 0]
    table = ngram_table(tokens.stem_hashes, int(lengths.max(initial=1)))
    hashes = np.append(candidates.hashes, table[lengths - 1, firsts])
    joined = Phrases(
        tokens,
        hashes,
        np.append(candidates.lengths, lengths),
        offsets(np.append(candidates.counts, np.ones_like(firsts))),
        np.append(candidates.places, firsts),
    )
    return joined.select(np.unique(hashes, return_index=True)[1])
