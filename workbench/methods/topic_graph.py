"""The graph of TopicRank and MultipartiteRank: candidates of different topics, linked by nearness.

An edge weighs Σ 1 / |p − q| over the places of its two candidates. The graph is complete, and so is
never stored: what all nodes send along their edges is one convolution of the text with
1 / distance, less what would stay within a topic.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft, sparse

from workbench.arrays import Floats, Ints, offsets, ranges, ratio
from workbench.errors import WorkbenchError
from workbench.methods.base import Method
from workbench.methods.candidates import Runs, eligible_words, longest_runs
from workbench.methods.centrality import DAMPING, DIGITS
from workbench.methods.document import Document
from workbench.methods.topics import find_topics
from workbench.text.phrases import Phrases

_MOST_ROUNDS = 200
_TOLERANCE = 1e-10


class TopicGraph:
    def __init__(self, phrases: Phrases, overlap: float) -> None:
        self.phrases = phrases = phrases.select(phrases.firsts.argsort())
        # The row of each topic's first candidate, and each candidate's topic.
        self.leaders, self.topics = np.unique(find_topics(phrases, overlap), return_inverse=True)
        self.sizes = np.bincount(self.topics)
        self._rows = np.arange(len(phrases)).repeat(phrases.counts)  # of each occurrence
        self._period = fft.next_fast_len(2 * len(phrases.tokens) + 1, real=True)
        steps = np.arange(self._period)
        self._kernel = fft.rfft(_reciprocal(np.minimum(steps, self._period - steps)))
        self._within_topics = self._weights_within_topics() if len(self.leaders) > 1 else None

    def received(self, sent: Floats) -> Floats:
        """For each candidate, the sum over its edges of the weight × what the other end sends."""
        if self._within_topics is None:
            return np.zeros(len(sent))
        places = self.phrases.places
        from_all = np.bincount(self._rows, self._convolved(places, sent[self._rows])[places])
        return np.asarray(from_all - self._within_topics @ sent)

    def _convolved(self, places: Ints, values: Floats) -> Floats:
        text = np.bincount(places, values, self._period)
        return np.asarray(fft.irfft(fft.rfft(text) * self._kernel, self._period))

    def _weights_within_topics(self) -> sparse.csr_array:
        phrases, columns, weights = self.phrases, {}, {}
        for members in np.split(self.topics.argsort(kind="stable"), self.sizes.cumsum()[:-1]):
            counts = phrases.counts[members]
            places = phrases.places[ranges(phrases.bounds[members], counts)]
            starts = offsets(counts)[:-1]
            for row in members.tolist():
                columns[row] = members
                weights[row] = np.add.reduceat(self._pull(phrases.occurrences(row), places), starts)
        rows = range(len(phrases))
        arrays = (np.concatenate([each[row] for row in rows]) for each in (weights, columns))
        return sparse.csr_array((*arrays, offsets(self.sizes[self.topics])))

    def _pull(self, sources: Ints, targets: Ints) -> Floats:
        """Σ 1 / distance from the sources, at each target, in whichever way is faster."""
        if len(sources) * len(targets) > 8 * self._period:
            return self._convolved(sources, np.ones(len(sources)))[targets]
        return np.asarray(_reciprocal(np.abs(sources[:, None] - targets)).sum(axis=0))


def _reciprocal(distances: Ints) -> Floats:
    return ratio(np.ones(1), distances)


def pagerank(received: Callable[[Floats], Floats], out_weights: Floats) -> Floats:
    """Scores with a mean of 1. `received` multiplies what each node sends by the edges' weights."""
    scores = np.ones(len(out_weights))
    for _ in range(_MOST_ROUNDS):
        before, scores = scores, 1 - DAMPING + DAMPING * received(ratio(scores, out_weights))
        if np.abs(scores - before).max(initial=0) < _TOLERANCE:
            break
    return scores.round(DIGITS)


@dataclass(frozen=True)
class TopicMethod(Method):
    candidates: Runs = "runs"
    overlap: float = 0.25  # the least mean similarity at which two topics merge

    def __post_init__(self) -> None:
        if not 0 < self.overlap <= 1:
            raise WorkbenchError(f"{self.name}:overlap must be above 0, and at most 1.")

    def graph(self, document: Document) -> TopicGraph:
        tokens, eligible = document.tokens(self.needs), eligible_words(document, self.candidates)
        return document.once(
            ("topic graph", tokens, self.candidates, self.overlap),
            lambda: TopicGraph(longest_runs(tokens, eligible), self.overlap),
        )
