"""Kea: naive Bayes over first position and tf·idf, as the QPP paper's baseline.

Frank, Paynter, Witten, Gutwin and Nevill-Manning (1999), "Domain-specific keyphrase extraction".

    tfidf = count / words × ln((N + 1) / (df + 1))

N and df count the training documents, other than the one at hand. Candidates have up to three
words and no stop word at either end, and occur twice unless the document is short. Our choices:
what counts as short, and the classifier and tie-breaks of `indoc`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats, Hashes, Ints, find_sorted
from workbench.methods.base import Ranking
from workbench.methods.candidates import FeatureTable
from workbench.methods.document import Document
from workbench.methods.qpp.bayes import NaiveBayes, Rows
from workbench.methods.qpp.features import IN_DOCUMENT
from workbench.methods.qpp.method import BayesMethod
from workbench.methods.supervised import Example, Trainer
from workbench.text.phrases import content_ngrams

_MAX_WORDS = 3
MOST_PHRASES = 2_000_000  # with more, a model forgets those of a single document
_COUNTED_AT_ONCE = 2_000_000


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

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        rows, frequencies = Rows(), _DocumentFrequencies()

        def add(example: Example) -> None:
            phrases = example.table.phrases
            rows.add(example.table.values, example.labels, phrases.hashes)
            # One occurrence counts here, though it makes no candidate.
            is_whole = len(phrases.tokens) < self.short
            frequencies.add(
                (phrases if is_whole else content_ngrams(phrases.tokens, _MAX_WORDS)).hashes
            )

        return Trainer(add, lambda: self._learned(rows, frequencies), rows.is_full)

    def _learned(self, rows: Rows, frequencies: "_DocumentFrequencies") -> Self:
        (values, labels, hashes), (phrases, counts) = rows.joined(), frequencies.totals()
        fewest = 1 if len(phrases) <= MOST_PHRASES else 2
        # A training document does not count itself, and meets the table as a new one will.
        others = counts.take(phrases.searchsorted(hashes)) - 1
        values[:, 1] *= _idf(frequencies.documents - 1, others * (others >= fewest))
        kept = counts >= fewest
        table = dict(zip(phrases[kept].tolist(), counts[kept].tolist(), strict=True))
        model = NaiveBayes.learn(values, labels)
        return replace(self, _documents=frequencies.documents, _frequencies=table, _model=model)

    def rank_table(self, table: FeatureTable, explain: bool = False) -> Ranking:
        found = np.array([self._frequencies.get(key, 0) for key in table.phrases.hashes.tolist()])
        positions, frequencies = table.values.T
        values = np.column_stack([positions, frequencies * _idf(self._documents, found)])
        return super().rank_table(FeatureTable(table.phrases, IN_DOCUMENT, values), explain)

    def save_model(self, folder: Path) -> dict[str, Any]:
        counts = {"documents": self._documents, "frequencies": sorted(self._frequencies.items())}
        return super().save_model(folder) | counts

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        return replace(
            super().load_model(model, folder),
            _documents=int(model["documents"]),
            _frequencies={int(phrase): int(count) for phrase, count in model["frequencies"]},
        )


def _idf(documents: int, holders: Ints) -> Floats:
    return np.log((documents + 1) / (holders + 1))


class _DocumentFrequencies:
    """In arrays, which take a tenth of a Counter's memory."""

    def __init__(self) -> None:
        self.documents = 0
        self._phrases: Hashes = np.zeros(0, np.uint64)
        self._counts: Ints = np.zeros(0, np.int32)
        self._waiting: list[Hashes] = []
        self._entries = 0

    def add(self, phrases: Hashes) -> None:
        self.documents += 1
        self._waiting.append(phrases)
        self._entries += len(phrases)
        if self._entries > _COUNTED_AT_ONCE:
            self.totals()

    def totals(self) -> tuple[Hashes, Ints]:
        """The phrases, sorted, and how many documents hold each."""
        if self._waiting:
            phrases, counts = np.unique(np.concatenate(self._waiting), return_counts=True)
            places = find_sorted(self._phrases, phrases)
            self._counts[places[places >= 0]] += counts[places >= 0].astype(np.int32)
            phrases, counts = phrases[places < 0], counts[places < 0]
            gaps = self._phrases.searchsorted(phrases)
            self._phrases = np.insert(self._phrases, gaps, phrases)
            self._counts = np.insert(self._counts, gaps, counts)
            self._waiting, self._entries = [], 0
        return self._phrases, self._counts
