"""PageRank over the words of a text, linked where they stand near each other."""

import numpy as np

from workbench.arrays import Bools, Floats, Ints, Segments

DAMPING = 0.85
DIGITS = 6  # of a score, so that rounding errors break no ties


def centrality(
    words: Ints,
    linked: Bools,
    window: int,
    rounds: int,
    bias: Floats | float = 1.0,
    documents: Segments | None = None,
) -> Floats:
    """A score for each token's word. Words are numbered from 0, and only `linked` tokens count.

    An edge's weight is how often two different words stand fewer than `window` tokens apart.
    The walk restarts at each word in proportion to its `bias`. No two documents share a word.
    """
    documents = documents or Segments.single(len(words))
    tokens = linked.nonzero()[0]
    nodes, size = words[tokens], len(words) and int(words[words.argmax()]) + 1
    linked_documents = Segments(tokens.searchsorted(documents.bounds))
    owners, reach = linked_documents.owners, np.array(window - 1)
    places = tokens + reach * owners

    def windows(ordered: Ints) -> tuple[Ints, Ints]:
        return ordered.searchsorted(ordered - reach), ordered.searchsorted(ordered + reach, "right")

    low, high = windows(places)
    # How often a token's own word is in its window.
    by_word, itself = (nodes << 32) + places, np.empty(len(tokens))
    order = by_word.argsort()
    first, last = windows(by_word[order])
    itself[order] = last - first
    degrees = np.bincount(nodes, high - low - itself, size).astype(np.float64, copy=False)
    degrees[np.logical_not(degrees)] = np.inf  # a word without edges sends nothing
    shares, low, high = np.reciprocal(degrees)[nodes], low + owners, high + owners
    scores, restart = np.ones(size), np.asarray((1 - DAMPING) * bias)
    for _ in range(rounds):
        sent = scores[nodes] * shares
        sums = linked_documents.running_sums(sent)
        received = np.bincount(nodes, sums[high] - sums[low] - itself * sent, size)
        scores = restart + DAMPING * received
    return scores[words]
