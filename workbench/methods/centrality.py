"""PageRank over the words of a text, linked where they stand near each other."""

import numpy as np

from workbench.arrays import Bools, Floats, Ints, ratio

DAMPING = 0.85
DIGITS = 6  # of a score, so that rounding errors break no ties


def centrality(
    words: Ints, linked: Bools, window: int, rounds: int, bias: Floats | float = 1.0
) -> Floats:
    """A score for each token's word. Words are numbered from 0, and only `linked` tokens count.

    An edge's weight is how often two different words stand fewer than `window` tokens apart.
    The walk restarts at each word in proportion to its `bias`.
    """
    places = linked.nonzero()[0]
    nodes, size = words[places], int(words.max(initial=-1)) + 1
    low, high = places.searchsorted(places - window, "right"), places.searchsorted(places + window)
    # Sorted by word and then by place, a token's own repetitions in the window are its neighbours.
    keys = nodes * (len(words) + window) + places
    ordered = np.sort(keys)
    itself = ordered.searchsorted(keys + window) - ordered.searchsorted(keys - window, "right")
    degrees = np.bincount(nodes, high - low - itself, size)
    shares = ratio(np.ones(size), degrees)
    scores, sums = np.ones(size), np.zeros(len(places) + 1)
    for _ in range(rounds):
        sent = (scores * shares)[nodes]
        sent.cumsum(out=sums[1:])
        received = np.bincount(nodes, sums[high] - sums[low] - itself * sent, size)
        scores = (1 - DAMPING) * bias + DAMPING * received
    return scores[words]
