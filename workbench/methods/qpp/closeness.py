"""The features that compare a retrieved set D with the document d0, for all sets at once."""

from math import log2

import numpy as np
from scipy import sparse

from workbench.arrays import Floats, Ints, offsets, ratio
from workbench.index.search import Index
from workbench.methods.qpp.cohesion import LAMBDA, Cohesion

_ARTICLES_AT_ONCE = 50  # their entries then stay in the processor's cache
_SETS_AT_ONCE = 1_000


def measure_closeness(
    index: Index, terms: Ints, counts: Ints, sets: Ints, cohesion: Cohesion
) -> tuple[Floats, Floats, Floats]:
    """cos_centroid, avg_cos and kl_from_document.

    `terms` and `counts` are those of d0. A term is -1 if the index lacks it.
    """
    known = terms >= 0
    weights = counts * np.where(known, index.idfs[terms], np.log(index.articles))
    d0_norm = np.linalg.norm(weights)
    d0_model = counts[known] / counts.sum()
    terms, weights = terms[known], weights[known]

    sizes = np.count_nonzero(sets >= 0, axis=1)
    articles, places = np.unique(sets[sets >= 0], return_inverse=True)
    members = sparse.csr_array(
        (np.ones(len(places), np.float32), places, offsets(sizes)), (len(sets), len(articles))
    )
    shared = _shared_counts(index, articles, terms)
    dots = shared @ (weights * index.idfs[terms])
    cos_centroid = ratio(members @ dots, cohesion.sum_norm * d0_norm)  # equation 6
    cosines = ratio(dots, index.columns["norms"][articles] * d0_norm)
    avg_cos = ratio(members @ cosines, sizes)  # equation 4

    # Equation 12. Smoothed, d0's model is (1 − λ) P(t|Wiki) times a lift that is 1 outside d0's
    # words. So the divergence is the clarity, a constant, and a sum over d0's words alone.
    background = (1 - LAMBDA) * index.probabilities[terms].astype(np.float64)
    lifts = np.log2(1 + ratio(LAMBDA * d0_model, background))
    from_articles = LAMBDA * ratio(members @ ratio(shared @ lifts, index.lengths[articles]), sizes)
    from_background = np.zeros(len(sets))
    for start in range(0, len(sets), _SETS_AT_ONCE):
        in_set = members[start : start + _SETS_AT_ONCE] @ shared
        in_set.data[:] = 1
        from_background[start : start + _SETS_AT_ONCE] = in_set @ (background * lifts)
    divergence = (
        cohesion.clarity - log2(1 - LAMBDA) * cohesion.mass - from_articles - from_background
    )
    cos_centroid[sizes == 0] = avg_cos[sizes == 0] = np.nan
    return cos_centroid, avg_cos, divergence


def _shared_counts(index: Index, articles: Ints, terms: Ints) -> sparse.csr_array:
    """The articles' counts of d0's terms."""
    if not len(articles):
        return sparse.csr_array((0, len(terms)), dtype=np.float32)
    columns, is_wanted = np.empty(len(index.idfs), np.int32), np.zeros(len(index.idfs), np.bool_)
    columns[terms], is_wanted[terms] = np.arange(len(terms)), True
    found: list[tuple[Floats, Ints, Ints]] = []
    for start in range(0, len(articles), _ARTICLES_AT_ONCE):
        own_terms, counts, sizes = index.vectors(articles[start : start + _ARTICLES_AT_ONCE])
        (kept,) = is_wanted.take(own_terms).nonzero()
        sizes = np.diff(kept.searchsorted(offsets(sizes)))
        found.append((counts.take(kept), columns.take(own_terms.take(kept)), sizes))
    counts, places, sizes = map(np.concatenate, zip(*found, strict=True))
    return sparse.csr_array((counts, places, offsets(sizes)), (len(articles), len(terms)))
