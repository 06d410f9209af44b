"""Topics: candidates that share stems, clustered by average linkage (Bougouin et al. 2013).

Two candidates are as similar as the share of their stems that they have in common (Jaccard). The
most similar two clusters merge, while their mean similarity is at least the threshold. Ties go to
the clusters that occur first. A table of all pairs would not fit in memory for a book, so this
follows chains of nearest neighbours, and compares only candidates that share a stem.
"""

from math import lcm

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.text.phrases import MAX_WORDS, Phrases

# In these units every similarity is a whole number, so sums are exact, and ties are real.
_WHOLE = lcm(*range(1, 2 * MAX_WORDS))


def find_topics(phrases: Phrases, threshold: float) -> Ints:
    """Each phrase's topic, named by the row of its first phrase. Rows are in the text's order."""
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

    def merge(self, one: int, other: int) -> None:
        first, second = sorted((one, other))
        (rows, sums), (more_rows, more_sums) = self._links[first], self._links.pop(second)
        self._links[first] = np.append(rows, more_rows), np.append(sums, more_sums)
        self.topics[self._members[second]] = first
        self._members[first] += self._members[second]
        self._members[second] = []
        self._sizes[first] += self._sizes[second]

    def finish(self, cluster: int) -> None:
        """No merge of others can bring them nearer to it than the nearest is now."""
        del self._links[cluster]
        self.finished.add(cluster)
