"""The features of a retrieved set D that do not depend on the document."""

import threading
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import accumulate, pairwise
from weakref import ref

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.arrays import Floats, Hashes, Ints, extend_hashes, hash_strings, ratio
from workbench.index.cache import cached
from workbench.index.search import Index

# A term's values stand side by side, since on a large index the wait for memory is the main cost.
_IDF, _PROBABILITY, _TERM_COLUMNS = 1, 2, 4  # column 0 is a slot for scratch work

LAMBDA = 0.6
NOISE_LEVELS = np.array([0.1, 1.0, 10.0, 100.0])
NOISE_DRAWS = 10
_CENTRED_LOGS = np.log10(NOISE_LEVELS) - np.log10(NOISE_LEVELS).mean()
_SLOPE_WEIGHTS = _CENTRED_LOGS / (_CENTRED_LOGS**2).sum()
# Keeps the cosine matrix positive definite despite identical articles and float32 rounding.
_JITTER = 1e-4
_SETS_AT_ONCE = 128


class SetVectors:
    """The term vectors of one retrieved set, in the form in which their products cost least.

    Two in three of a set's terms are in only one of its articles. They add to no product of two
    articles, so only the shared terms get columns in a dense matrix. An entry is one term of one
    article, and article i has the entries `parts[i]`.
    """

    def __init__(self, index: Index, articles: Ints) -> None:
        table = _term_table(ref(index), threading.get_ident())
        slots = table.view(np.int32).ravel()
        terms, self.counts, sizes = index.vectors(articles)
        self.parts = [slice(*bounds) for bounds in pairwise(accumulate(sizes.tolist(), initial=0))]

        # Finds the distinct terms without a sort: only one entry of each term stays in its slot.
        entries, places = np.arange(len(terms), dtype=np.int32), terms * _TERM_COLUMNS
        slots[places] = entries
        kept = slots.take(places)
        is_shared = np.zeros(len(terms), np.bool_)
        is_shared[kept.compress(kept != entries).astype(np.intp)] = True
        (firsts,) = is_shared.nonzero()
        numbers = np.zeros(len(terms), np.intp)
        numbers[firsts] = np.arange(1, len(firsts) + 1)
        self.columns = numbers.take(kept)  # of each entry, or 0 if no other article has its term

        # The counts, by article and column. Column 0 is empty.
        self.shared = np.zeros((len(self.parts), len(firsts) + 1), np.float32)
        for row, part in zip(self.shared, self.parts, strict=True):
            row[self.columns[part]] = self.counts[part]
        self.shared[:, 0] = 0
        of_columns = np.zeros((_TERM_COLUMNS, len(firsts) + 1), np.float32)
        of_columns[:, 1:] = table.take(terms.take(firsts), 0).T
        self.idfs, self.probabilities = of_columns[_IDF], of_columns[_PROBABILITY]
        (self.alone,) = (self.columns == 0).nonzero()  # the entries without a column
        of_alone = table.take(terms.take(self.alone), 0).T.copy()
        self.alone_idfs, self.alone_probabilities = of_alone[_IDF], of_alone[_PROBABILITY]


@lru_cache(maxsize=2)
def _term_table(weak_index: ref[Index], thread: int) -> Floats:
    """A row for each term. Its slot is scratch space, so each thread needs its own."""
    index = weak_index()  # or this cache would keep the index's files open
    assert index is not None
    table = np.zeros((len(index.idfs), _TERM_COLUMNS), np.float32)
    table[:, _IDF], table[:, _PROBABILITY] = index.idfs, index.probabilities
    return table


@dataclass(frozen=True)
class Cohesion:
    """A value for each set, or NaN where it has too few articles."""

    inter_sim: Floats
    cox_lewis: Floats
    doc_perturb: Floats
    clarity: Floats
    # What the features that do depend on the document need:
    sum_norm: Floats  # the length of the sum of D's vectors
    mass: Floats  # the sum of P(t|w, D) over the words of D


_COLUMNS = len(fields(Cohesion))


def measure_cohesion(index: Index, sets: Ints, phrases: Hashes, seed: int) -> Cohesion:
    """The features of the sets that `retrieve` gave. The phrases' hashes seed the draws."""
    filled = (sets[:, -1] >= 0).nonzero()[0]
    keys = extend_hashes(phrases[filled], hash_strings([str(seed)]))
    for articles in sets[filled].T.astype(np.uint64):
        keys = extend_hashes(keys, articles)
    result = np.full((len(sets), _COLUMNS), np.nan)
    # Single precision also drops the last digits, which depend on what else was in the batch.
    result[filled] = cached(
        index.stored.data,
        "cohesion",
        keys,
        np.dtype(("<f4", _COLUMNS)),
        lambda rows: _measure(index, sets[filled[rows]], phrases[filled[rows]].tolist(), seed),
    )
    return Cohesion(*result.T)


# Threads cost more than they gain on matrices this small, and may change the last digits.
@threadpool_limits.wrap(1)  # type: ignore[untyped-decorator]
def _measure(index: Index, sets: Ints, phrases: list[int], seed: int) -> Floats:
    result = np.empty((len(sets), _COLUMNS))
    sizes = np.count_nonzero(sets >= 0, axis=1)
    for size in np.unique(sizes).tolist():
        rows = (sizes == size).nonzero()[0]
        for batch in np.array_split(rows, len(rows) // _SETS_AT_ONCE + 1):
            draws = [
                (sets[row, -size:], np.random.default_rng([seed, phrases[row]])) for row in batch
            ]
            result[batch] = _measure_same_size(index, size, draws)
    return result


def _measure_same_size(
    index: Index, size: int, draws: list[tuple[Ints, np.random.Generator]]
) -> Floats:
    tests, diagonal = (size + 1) // 2, np.arange(size)
    grams = np.empty((len(draws), size, size))
    random_dots = np.empty((len(draws), tests, size))
    noise = np.empty((len(draws), size, size * NOISE_DRAWS), np.float32)
    result = np.full((len(draws), _COLUMNS), np.nan)
    inter_sim, cox_lewis, doc_perturb, clarity, sum_norm, mass = result.T

    for row, (articles, random) in enumerate(draws):
        vectors = SetVectors(index, articles)
        clarity[row], mass[row] = _clarity(vectors, index.lengths.take(articles))
        matrix = vectors.shared
        matrix *= vectors.idfs
        # BLAS takes longer for a matrix times its own transpose than for two halves.
        for half in slice(tests), slice(tests, None):
            grams[row, half] = matrix[half] @ matrix.T
        alone = np.zeros(len(vectors.counts), np.float32)  # the weights that have no column
        alone[vectors.alone] = vectors.counts.take(vectors.alone) * vectors.alone_idfs
        grams[row, diagonal, diagonal] += [alone[part] @ alone[part] for part in vectors.parts]
        if size > 1:
            random_dots[row] = _random_dots(random, tests, vectors, matrix, alone)
            random.standard_normal(dtype=np.float32, out=noise[row])

    sum_norm[:] = np.sqrt(grams.sum(axis=(1, 2)))
    if size > 1:
        norms = np.sqrt(grams.diagonal(axis1=1, axis2=2))
        cosines = ratio(grams, norms[:, :, None] * norms[:, None, :])
        others = cosines * (1 - np.eye(size))
        inter_sim[:] = others.sum(axis=(1, 2)) / (size * (size - 1))  # equation 5
        cox_lewis[:] = _cox_lewis(others, ratio(random_dots, norms[:, None, :]))
        doc_perturb[:] = _doc_perturb(cosines, norms, noise)
    return result


def _clarity(vectors: SetVectors, lengths: Ints) -> tuple[float, float]:
    """Equations 9 to 11, and the mass of the set's model."""
    shares = (LAMBDA / len(lengths) / np.maximum(lengths, 1)).astype(np.float32)
    ends = vectors.alone.searchsorted([0, *(part.stop for part in vectors.parts)])
    from_one = vectors.counts.take(vectors.alone) * shares.repeat(ends[1:] - ends[:-1])
    background = np.concatenate((vectors.probabilities[1:], vectors.alone_probabilities))
    model = np.concatenate(((shares @ vectors.shared)[1:], from_one)) + (1 - LAMBDA) * background
    return model @ np.log2(model / background), model.sum()


def _random_dots(
    random: np.random.Generator, count: int, vectors: SetVectors, matrix: Floats, alone: Floats
) -> Floats:
    """The articles' products with unit vectors of uniform weights on a random article's words.

    The paper draws up to D's largest weight, a scale that no cosine depends on.
    """
    chosen = (random.random(count) * len(vectors.parts)).astype(np.intp).tolist()
    # A word that every article of the index has gets no weight.
    has_weight = None
    if not (vectors.idfs[1:].all() and vectors.alone_idfs.all()):
        has_weight = (vectors.idfs.take(vectors.columns) > 0) | (alone > 0)
    drawn, own, squares = np.zeros((count, matrix.shape[1]), np.float32), [], []
    for row, article in zip(drawn, chosen, strict=True):
        part = vectors.parts[article]
        weights = random.random(part.stop - part.start, np.float32)
        if has_weight is not None:
            weights *= has_weight[part]
        row[vectors.columns[part]] = weights
        own.append(weights @ alone[part])
        squares.append(weights @ weights)
    dots = drawn @ matrix.T
    dots[np.arange(count), chosen] += own
    return np.asarray(dots / np.maximum(np.sqrt(squares), 1e-30)[:, None])


def _cox_lewis(others: Floats, random_cosines: Floats) -> Floats:
    """Equation 7, as a mean."""
    nearest = random_cosines.argmax(axis=2)
    to_neighbour = np.take_along_axis(others.max(axis=2), nearest, axis=1)
    return np.asarray(ratio(to_neighbour, random_cosines.max(axis=2)).mean(axis=1))


def _doc_perturb(cosines: Floats, norms: Floats, noise: Floats) -> Floats:
    """Equation 8 as the mean rank change, and its slope against log10 α.

    With u the unit vectors, article j overtakes i once α (n·u_j − n·u_i) > |d_i| (1 − cos_ij).
    The n·u are Gaussian, with the cosines as their covariance, so the noise n is never drawn.
    """
    sets, size = norms.shape
    factors = np.linalg.cholesky(cosines + _JITTER * np.eye(size)).astype(np.float32)
    dots = (factors @ noise).reshape(sets, size, size, NOISE_DRAWS)  # set, j, i, draw
    gains = dots - np.moveaxis(dots.diagonal(axis1=1, axis2=2), 2, 1)[:, None]
    leads = np.maximum(norms[:, None, :] * (1 - cosines), 1e-20).astype(np.float32)
    gains /= leads[..., None]
    gains = gains.reshape(sets, -1)
    overtakers = [np.count_nonzero(gains > 1 / level, axis=1) for level in NOISE_LEVELS.tolist()]
    return np.asarray(_SLOPE_WEIGHTS @ overtakers / (size * NOISE_DRAWS))
