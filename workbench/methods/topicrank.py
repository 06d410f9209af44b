"""TopicRank: PageRank over topics, each of which is represented by its first candidate.

Bougouin, Boudin and Daille (2013), "TopicRank: Graph-Based Topic Ranking for Keyphrase Extraction".
An edge weighs Σ 1 / |p − q| over the places of two topics' candidates, and the damping is 0.85. The
paper's candidates are the longest runs of nouns and adjectives, as with `candidates=pos`.
"""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Floats
from workbench.methods.base import Ranking
from workbench.methods.candidates import ranked_by
from workbench.methods.document import Document
from workbench.methods.topic_graph import TopicMethod, pagerank


@dataclass(frozen=True)
class TopicRank(TopicMethod):
    name = "topicrank"
    summary = "The first phrase of each topic, by the topics' PageRank (Bougouin et al. 2013)"

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        graph = self.graph(document)

        def received(sent: Floats) -> Floats:
            return np.asarray(np.bincount(graph.topics, graph.received(sent[graph.topics])))

        scores = pagerank(received, received(np.ones(len(graph.leaders))))
        leaders = graph.phrases.select(graph.leaders)
        counts = np.bincount(graph.topics, graph.phrases.counts)
        ranking = ranked_by(leaders, scores, explain, topic_phrases=graph.sizes, topic_count=counts)
        return replace(ranking, candidates=lambda: graph.phrases.texts)
