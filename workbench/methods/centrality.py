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
    owners = linked_documents.owners
    places = tokens + window * owners
    low, high = places.searchsorted(places - window, "right"), places.searchsorted(places + window)
    # How often a token's own word is in its window. Row s has the tokens s places further on.
    later = np.minimum(np.arange(len(tokens)) + np.arange(1, window)[:, None], len(tokens))
    is_same = (later < high) & (nodes.take(later, mode="clip") == nodes)
    itself = np.add.reduce(is_same) + np.bincount(later[is_same], minlength=len(tokens)) + 1.0
    degrees = np.bincount(nodes, high - low - itself, size)[nodes]
    shares = np.divide(1, degrees, out=np.zeros(len(nodes)), where=degrees > 0)
    scores, low, high = np.ones(size), low + owners, high + owners
    for _ in range(rounds):
        sent = scores[nodes] * shares
        sums = linked_documents.running_sums(sent)
        received = np.bincount(nodes, sums[high] - sums[low] - itself * sent, size)
        scores = (1 - DAMPING) * bias + DAMPING * received
    return scores[words]
