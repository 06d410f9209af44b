"""The commonest gold phrases of the training documents, whatever the text says.

It is a floor: an extractor that scores less has shown nothing on that gold. A phrase's score is the
share of the training documents that have it as gold. Ties go to the one that was met first.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from workbench.goldset.model import GoldKeys
from workbench.methods.base import Execution, Ranking
from workbench.methods.candidates import located_keyphrases
from workbench.methods.document import Document
from workbench.methods.supervised import TextLearner, TrainingTexts

_MOST_PHRASES = 100


@dataclass(frozen=True)
class Popular(TextLearner):
    name = "popular"
    summary = "The commonest gold of the training documents, for every text: a floor"
    execution = Execution("serial")

    _shares: tuple[tuple[str, float], ...] = field(default=(), repr=False, kw_only=True)

    @property
    def phrases(self) -> list[str]:
        return [phrase for phrase, _ in self._shares]

    def fit(self, sets: Sequence[TrainingTexts]) -> Self:
        """Forms with one stem count together, under their commonest spelling."""
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for language, documents in sets:
            matcher = language.matcher()
            for document in documents:
                for phrase in GoldKeys(document, matcher).spellings().values():
                    spellings[matcher.key(phrase, document.stemmed)][phrase] += 1
        best = sorted(spellings.values(), key=Counter.total, reverse=True)[:_MOST_PHRASES]
        count = sum(len(documents) for _, documents in sets)
        shares = ((forms.most_common(1)[0][0], forms.total() / count) for forms in best)
        return replace(self, _shares=tuple(shares))

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        return Ranking(located_keyphrases(self._shares, document), texts=self.phrases)

    def save_model(self, folder: Path) -> dict[str, Any]:
        return {"shares": self._shares}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        return replace(self, _shares=tuple((str(p), float(share)) for p, share in model["shares"]))
