"""Kea: naive Bayes over first position and tf·idf, as the QPP paper's baseline.

Frank, Paynter, Witten, Gutwin and Nevill-Manning (1999), "Domain-specific keyphrase extraction".

    tfidf = count / words × ln((N + 1) / (df + 1))

N and df count the training documents, other than the one at hand. Candidates have up to three
words and no stop word at either end, and occur twice unless the document is short. Our choices:
what counts as short, and the classifier and tie-breaks of `indoc`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from workbench.methods.base import Example, FeatureTable, Ranking
from workbench.methods.document import Document
from workbench.methods.qpp.bayes import NaiveBayes
from workbench.methods.qpp.features import IN_DOCUMENT
from workbench.methods.qpp.method import BayesMethod
from workbench.text.candidates import content_ngrams

_MAX_WORDS = 3


@dataclass(frozen=True)
class Kea(BayesMethod):
    name = "kea"
    summary = "Naive Bayes over first position and the training set's tf·idf (Frank et al. 1999)"

    short: int = 500  # with fewer words, one occurrence makes a candidate
    _documents: int = field(default=0, repr=False, kw_only=True)
    _frequencies: Mapping[int, int] = field(
        default_factory=dict, repr=False, hash=False, kw_only=True
    )

    def describe(self, document: Document) -> FeatureTable:
        """Without the idf, which differs from fold to fold."""
        tokens = document.tokens(self.needs)
        phrases = content_ngrams(tokens, _MAX_WORDS, 1 if len(tokens) < self.short else 2)
        values = np.column_stack([phrases.firsts, phrases.counts]) / max(len(tokens), 1)
        return FeatureTable(phrases, ("first_position", "tf"), values)

    def fit(self, examples: Sequence[Example], seed: int = 0) -> Self:
        frequencies: Counter[int] = Counter()
        for example in examples:
            # One occurrence counts here, though it makes no candidate.
            tokens = example.table.phrases.tokens
            frequencies.update(content_ngrams(tokens, _MAX_WORDS).hashes.tolist())
        counted = replace(self, _documents=len(examples), _frequencies=frequencies)
        weighted = [replace(each, table=counted._with_idf(each.table, own=1)) for each in examples]
        return replace(counted, _model=NaiveBayes.learn(weighted))

    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking:
        return super().rank_table(self._with_idf(table), explain)

    def dump_model(self) -> dict[str, Any]:
        frequencies = sorted(self._frequencies.items())
        return super().dump_model() | {"documents": self._documents, "frequencies": frequencies}

    def with_model(self, model: dict[str, Any]) -> Self:
        return replace(
            super().with_model(model),
            _documents=int(model["documents"]),
            _frequencies={int(phrase): int(count) for phrase, count in model["frequencies"]},
        )

    def _with_idf(self, table: FeatureTable, own: int = 0) -> FeatureTable:
        """`own` is 1 for a training document, which must not count itself."""
        found = np.array([self._frequencies.get(each, 0) for each in table.phrases.hashes.tolist()])
        idf = np.log((self._documents - own + 1) / (found - own + 1))
        positions, frequencies = table.values.T
        values = np.column_stack([positions, frequencies * idf])
        return FeatureTable(table.phrases, IN_DOCUMENT, values)
