"""SingleRank: PageRank over the words, and a phrase scores the sum of its words.

Wan and Xiao (2008), "Single Document Keyphrase Extraction Using Neighborhood Knowledge". An edge
weighs as often as its words occur within a window of 10, and the damping is 0.85. The paper keeps
nouns and adjectives, as `candidates=pos` does. Without a tagger, all content words are kept.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from workbench.methods.base import LARGEST_OPTION, Method, Ranking
from workbench.methods.candidates import Runs, eligible_words, longest_runs, ranked_by, summed
from workbench.methods.centrality import DIGITS, centrality
from workbench.methods.document import Document

ROUNDS = 100  # leave an error of at most 0.85 ** 100


@dataclass(frozen=True)
class SingleRank(Method):
    name = "singlerank"
    summary = "Summed PageRank of the words in a co-occurrence graph (Wan and Xiao 2008)"

    candidates: Runs = "runs"
    window: Annotated[int, Meta(ge=2, le=LARGEST_OPTION)] = 10

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        tokens, eligible = document.tokens(self.needs), eligible_words(document, self.candidates)
        phrases = longest_runs(tokens, eligible)
        words = np.unique(tokens.stem_hashes, return_inverse=True)[1]
        sums = summed(phrases, centrality(words, eligible, self.window, ROUNDS))
        features = {"words": phrases.lengths, "mean_pagerank": sums / phrases.lengths}
        return ranked_by(phrases, sums.round(DIGITS), explain, **features)
