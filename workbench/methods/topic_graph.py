"""The graph of TopicRank and MultipartiteRank: candidates of different topics, linked by nearness.

An edge weighs Σ 1 / |p − q| over the places of its two candidates. The graph is complete, and so is
never stored: what all nodes send along their edges is one convolution of the text with
1 / distance, less what would stay within a topic.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import lcm
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy import fft, sparse

from workbench.arrays import Floats, Ints, offsets, ranges, ratio
from workbench.methods.base import Method
from workbench.methods.candidates import Runs, eligible_words, longest_runs
from workbench.methods.centrality import DAMPING, DIGITS
from workbench.methods.document import Document
from workbench.text.phrases import MAX_WORDS, Phrases

_MOST_ROUNDS = 200
_TOLERANCE = 1e-10

# In these units every similarity is a whole number, so sums are exact, and ties are real.
_WHOLE = lcm(*range(1, 2 * MAX_WORDS))


class TopicGraph:
    def __init__(self, phrases: Phrases, overlap: float) -> None:
        self.phrases = phrases = phrases.select(phrases.firsts.argsort())
        # The row of each topic's first candidate, and each candidate's topic.
        self.leaders, self.topics = np.unique(_find_topics(phrases, overlap), return_inverse=True)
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
        arrays = (np.concatenate([by_row[row] for row in rows]) for by_row in (weights, columns))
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
    # The least mean similarity at which two topics merge.
    overlap: Annotated[float, Meta(gt=0, le=1)] = 0.25

    def graph(self, document: Document) -> TopicGraph:
        tokens, eligible = document.tokens(self.needs), eligible_words(document, self.candidates)
        return document.once(
            ("topic graph", tokens, self.candidates, self.overlap),
            lambda: TopicGraph(longest_runs(tokens, eligible), self.overlap),
        )


def _find_topics(phrases: Phrases, threshold: float) -> Ints:
    """Each phrase's topic, named by the row of its first phrase. Rows are in the text's order.

    Topics are clusters by average linkage (Bougouin et al. 2013). Two phrases are as similar as the
    share of their stems that they have in common (Jaccard). The most similar two clusters merge,
    while their mean similarity is at least the threshold. Ties go to the clusters that occur first.
    A table of all pairs would not fit in memory for a book, so this follows chains of nearest
    neighbours, and compares only phrases that share a stem.
    """
    clusters = _Clusters(phrases)
    for start in range(len(phrases)):
        chain: list[int] = []
        while chain or (clusters.topics[start] == start and start not in clusters.finished):
            chain = chain or [start]
            nearest = clusters.nearest(chain[-1], threshold)
            if nearest is None:
                clusters.finish(chain.pop())
            elif chain[-2:-1] == [nearest]:
                clusters.merge(chain.pop(), chain.pop())
            else:
                chain.append(nearest)
    return clusters.topics


class _Clusters:
    def __init__(self, phrases: Phrases) -> None:
        stems = phrases.tokens.stem_hashes.tolist()
        places = zip(phrases.firsts.tolist(), phrases.lengths.tolist(), strict=True)
        self._stems = [set(stems[first : first + length]) for first, length in places]
        self._stem_counts = np.array(list(map(len, self._stems)))
        holders: dict[int, list[int]] = {}
        for row, own in enumerate(self._stems):
            for stem in own:
                holders.setdefault(stem, []).append(row)
        self._holders = {stem: np.array(rows) for stem, rows in holders.items()}
        self._members = [[row] for row in range(len(phrases))]
        self._sizes = np.ones(len(phrases), np.int64)
        # Of the clusters under way: phrases that they share a stem with, and summed similarities.
        self._links: dict[int, tuple[Ints, Floats]] = {}
        self.topics = np.arange(len(phrases))
        self.finished: set[int] = set()

    def nearest(self, cluster: int, threshold: float) -> int | None:
        rows, similarities = self._links.get(cluster) or self._links_of_phrase(cluster)
        others, places = np.unique(self.topics[rows], return_inverse=True)
        sums = np.bincount(places, similarities) * (others != cluster)
        self._links[cluster] = others, sums
        means = sums / (self._sizes[others] * self._sizes[cluster] * _WHOLE)
        best = means.argmax()
        return int(others[best]) if means[best] >= threshold else None

    def _links_of_phrase(self, row: int) -> tuple[Ints, Floats]:
        holders = np.concatenate([self._holders[stem] for stem in self._stems[row]])
        rows, shared = np.unique(holders, return_counts=True)
        return rows, _WHOLE * shared / (self._stem_counts[rows] + self._stem_counts[row] - shared)

    def merge(self, cluster: int, other: int) -> None:
        first, second = sorted((cluster, other))
        (rows, sums), (more_rows, more_sums) = self._links[first], self._links.pop(second)
        self._links[first] = np.append(rows, more_rows), np.append(sums, more_sums)
        self.topics[self._members[second]] = first
        self._members[first] += self._members[second]
        self._members[second] = []
        self._sizes[first] += self._sizes[second]

    def finish(self, cluster: int) -> None:
        """Set aside a cluster that has none near enough. No merge of others can change that."""
        del self._links[cluster]
        self.finished.add(cluster)
