"""MultipartiteRank: PageRank over the candidates, linked only if their topics differ.

Boudin (2018), "Unsupervised Keyphrase Extraction with Multipartite Graphs". Candidates, topics and
weights are TopicRank's. Then the edges into each topic's first candidate j grow:

    w(i → j) += α × exp(1 / p) × Σ w(i → k), over the other candidates k of j's topic

Our reading: p is the first position of j, the candidate that is promoted, counted from 1.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.methods.base import Ranking
from workbench.methods.candidates import ranked_by
from workbench.methods.document import Document
from workbench.methods.topic_graph import TopicMethod, pagerank


@dataclass(frozen=True)
class MultipartiteRank(TopicMethod):
    name = "multipartiterank"
    summary = "PageRank of the phrases, which favours the first of each topic (Boudin 2018)"

    alpha: float = 1.1

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        graph = self.graph(document)
        phrases, leaders = graph.phrases, graph.leaders[graph.topics]
        # The factor by which an edge into each candidate adds to the edge into its topic's first.
        boosts = self.alpha * np.exp(1 / (phrases.firsts[leaders] + 1))
        boosts[graph.leaders] = 0

        def received(sent: Floats) -> Floats:
            plain = graph.received(sent)
            return plain + np.bincount(leaders, boosts * plain, len(phrases))

        scores = pagerank(received, graph.received(1 + boosts))
        is_first = leaders == np.arange(len(phrases))
        topics = {"topic": graph.topics + 1, "topic_phrases": graph.sizes[graph.topics]}
        return ranked_by(phrases, scores, explain, **topics, first_of_topic=is_first)
