"""What Likey and tf·idf share: their n-grams, and the post-processing."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.methods.base import Execution, Method, Ranking
from workbench.methods.candidates import ByScore, FeatureTable, best_first
from workbench.methods.document import Document, Need, tokens_of
from workbench.reference.counts import MAX_WORDS, Frequencies, Reference
from workbench.text.phrases import Phrases, ngrams

# The parts that a phrase may have: where each starts, its words after the first, and its last word.
_PART_START, _PART_EXTRA = np.array(
    [(start, extra) for extra in range(MAX_WORDS - 1) for start in range(MAX_WORDS - extra)]
).T
_PART_REACH = _PART_START + _PART_EXTRA


@dataclass(frozen=True)
class CountingMethod(Method):
    needs = Need.REFERENCE
    execution = Execution(batch_characters=150_000)

    postprocess: bool = True
    xi: int = 100
    min_count: int = 2

    @abstractmethod
    def weigh(
        self, phrases: Phrases, known: Frequencies, reference: Reference
    ) -> tuple[Floats, dict[str, Ints]]:
        """The scores, and the figures that explain them."""

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        tokens = tokens_of(documents, self.needs)
        # Rarer phrases only take ranks below these, so leaving them out changes none.
        phrases = ngrams(tokens, tokens.key_hashes, MAX_WORDS, min_count=self.min_count)
        return self._ordered(phrases, documents[0].resources.reference, explain).separately(top)

    def _ordered(self, phrases: Phrases, reference: Reference, explain: bool) -> ByScore:
        known = reference.look_up(phrases.hashes, phrases.lengths)
        scores, figures = self.weigh(phrases, known, reference)
        kept = ~phrases.any_word(phrases.tokens.is_number)
        kept &= ~phrases.any_edge(phrases.tokens.is_elided)
        if self.postprocess:
            kept &= (phrases.lengths == 1) | ~phrases.any_word(self._common_words(phrases, known))
        values = np.array((phrases.counts, *figures.values()), np.float64).T[kept]
        table = FeatureTable(phrases.select(kept), ("count", *figures), values)
        scores = scores[kept]
        order = best_first(table.phrases, scores)
        order = without_parts(table.phrases, order) if self.postprocess else order
        return ByScore(table, scores, order, explain)

    def _common_words(self, phrases: Phrases, known: Frequencies) -> Bools:
        """The tokens that rank under xi. Every word of a candidate is itself among `phrases`."""
        common = (phrases.lengths == 1) & (known.counts > 0) & (known.ranks < self.xi)
        flags = np.zeros(len(phrases.tokens), np.bool_)
        flags[phrases.places[common.repeat(phrases.counts)]] = True
        return flags


def without_parts(phrases: Phrases, order: Ints) -> Ints:
    """The order without each phrase that is part of a better one.

    A phrase's parts are n-grams of the same document, so they occur wherever it does.
    """
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.arange(len(order))
    # By length and start, the phrase that stands there. One more takes the parts that are none.
    rows = np.full((MAX_WORDS, len(phrases.tokens)), len(order), np.int32)
    owners = np.arange(len(order)).repeat(phrases.counts)
    rows[(phrases.lengths - 1).repeat(phrases.counts), phrases.places] = owners
    wholes, parts = (phrases.lengths[:, None] > _PART_REACH).nonzero()
    found = rows[_PART_EXTRA.take(parts), phrases.firsts.take(wholes) + _PART_START.take(parts)]
    best = np.concatenate((ranks, (0,)))
    np.minimum.at(best, found, ranks.take(wholes))
    return order.compress((best[:-1] == ranks).take(order))
