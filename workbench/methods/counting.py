"""What Likey and tf·idf share: their n-grams, and the post-processing."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.methods.base import FeatureTable, Method, Ranking, ranking
from workbench.methods.document import Document, Need
from workbench.reference.counts import MAX_WORDS, Frequencies, Reference
from workbench.text.phrases import Phrases, ngrams


@dataclass(frozen=True)
class CountingMethod(Method):
    needs = Need.REFERENCE

    postprocess: bool = True
    xi: int = 100
    min_count: int = 2

    @abstractmethod
    def weigh(
        self, phrases: Phrases, known: Frequencies, reference: Reference
    ) -> tuple[Floats, dict[str, Ints]]:
        """The scores, and the figures that explain them."""

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        reference = document.resources.reference
        phrases, known = document.once(("counted", self.min_count), lambda: self._count(document))
        scores, figures = self.weigh(phrases, known, reference)
        tokens = phrases.tokens
        kept = ~(phrases.any_word(tokens.is_number) | phrases.any_edge(tokens.is_elided))
        if self.postprocess:
            kept &= (phrases.lengths == 1) | ~phrases.any_word(self._common_words(phrases, known))
        values = np.column_stack((phrases.counts, *figures.values()))[kept].astype(np.float64)
        table = FeatureTable(phrases.select(kept), ("count", *figures), values)
        return ranking(table, scores[kept], explain, without_parts if self.postprocess else None)

    def _count(self, document: Document) -> tuple[Phrases, Frequencies]:
        tokens = document.tokens(self.needs)
        # Rarer phrases only take ranks below these, so leaving them out changes none.
        phrases = ngrams(tokens, tokens.key_hashes, MAX_WORDS, min_count=self.min_count)
        return phrases, document.resources.reference.look_up(phrases.hashes, phrases.lengths)

    def _common_words(self, phrases: Phrases, known: Frequencies) -> Bools:
        """The tokens that rank under xi. Every word of a candidate is itself among `phrases`."""
        common = (phrases.lengths == 1) & (known.counts > 0) & (known.ranks < self.xi)
        flags = np.zeros(len(phrases.tokens), np.bool_)
        flags[phrases.places[common.repeat(phrases.counts)]] = True
        return flags


def without_parts(phrases: Phrases, order: Iterable[int]) -> Iterator[int]:
    """Skip each phrase that is part of one already accepted."""
    parts: set[tuple[int, ...]] = set()
    for row in order:
        first, length = int(phrases.firsts[row]), int(phrases.lengths[row])
        words = tuple(phrases.tokens.key_hashes[first : first + length].tolist())
        if words not in parts:
            parts.update(words[a:b] for a in range(length) for b in range(a + 1, length + 1))
            yield row
