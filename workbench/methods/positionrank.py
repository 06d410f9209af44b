"""PositionRank: SingleRank, with a random walk that restarts at early and frequent words.

Florescu and Caragea (2017), "PositionRank: An Unsupervised Approach to Keyphrase Extraction from
Scholarly Documents". A word's share of the restarts is Σ 1 / position, over its occurrences. The
paper's candidates are noun phrases of up to three words; a longer run is cut here, from its end.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import ratio
from workbench.methods.base import Ranking
from workbench.methods.candidates import eligible_words, longest_runs, ranked_by, summed
from workbench.methods.centrality import DIGITS, centrality
from workbench.methods.document import Document
from workbench.methods.singlerank import ROUNDS, SingleRank

_MAX_WORDS = 3


@dataclass(frozen=True)
class PositionRank(SingleRank):
    name = "positionrank"
    summary = "Summed PageRank of the words, biased to early ones (Florescu and Caragea 2017)"

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        tokens, eligible = document.tokens(self.needs), eligible_words(document, self.candidates)
        phrases = longest_runs(tokens, eligible, _MAX_WORDS)
        words = np.unique(tokens.stem_hashes, return_inverse=True)[1]
        earliness = np.asarray(np.bincount(words, eligible / np.arange(1, len(words) + 1)), float)
        # A mean of 1 over the graph's words, as in SingleRank.
        bias = ratio(earliness * np.count_nonzero(earliness), earliness.sum(keepdims=True))
        sums = summed(phrases, centrality(words, eligible, self.window, ROUNDS, bias))
        features = {"words": phrases.lengths, "mean_pagerank": sums / phrases.lengths}
        features["mean_bias"] = summed(phrases, bias[words]) / phrases.lengths
        return ranked_by(phrases, sums.round(DIGITS), explain, **features)
