"""How like a text each training document is: the cosine of their tf·idf vectors.

A vector has hashes of stems and of their beginnings, in no order, and none that only one document
has. So the texts cannot be read from a model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from workbench.arrays import (
    Floats,
    HashIndex,
    Ints,
    Segments,
    decoded,
    encoded,
    hash_strings,
    ratio,
)
from workbench.text.tokens import Tokens

_BEGINNING = 5  # letters. They join compounds, and the forms that a stemmer leaves apart
_OPENING_WORDS, _OPENING_WEIGHT = 20, 3  # about a title
_MOST_WORDS = 200  # of a vector
# The commonest words tell little, and take most of the time. They are left out until a text meets
# only so many entries: for each training document, or in all if that is more.
_ENTRIES_A_DOCUMENT, _ENTRIES = 5, 50_000
_STEPS = 255  # a weight is stored in one byte
_TEXTS_AT_ONCE = 16
_HASHES = 2**32
_LAYOUT = {"data": "u1", "indices": "<i4", "indptr": "<i4"}


def word_counts(tokens: Tokens) -> csr_array:
    """A row for each document, and a column for each hash."""
    places = (~(tokens.is_stop | tokens.is_number)).nonzero()[0]
    beginnings = hash_strings([f"{stem[:_BEGINNING]}-" for stem in tokens.stems])
    by_type = np.array((tokens.vocabulary.stem_hashes, beginnings)) % _HASHES
    hashes = by_type.take(tokens.types.take(places), 1).T.ravel().view(np.int64)
    weights = np.where(tokens.positions.take(places) < _OPENING_WORDS, _OPENING_WEIGHT, 1)
    bounds = 2 * places.searchsorted(tokens.documents.bounds)
    shape = len(tokens.documents), _HASHES
    counts = csr_array((weights.repeat(2).astype(np.float32), hashes, bounds), shape)
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True, eq=False)
class SimilarDocuments:
    words: HashIndex
    idf: Floats
    postings: csr_array  # a row for each word, and a column for each document

    @classmethod
    def of(cls, counts: Sequence[csr_array]) -> Self:
        """From the training documents' `word_counts`, batch by batch."""
        size = sum(batch.shape[0] for batch in counts)
        hashes = np.concatenate([batch.indices.astype(np.uint32) for batch in counts])
        words, documents = np.unique(hashes, return_counts=True)
        ascending = np.sort(documents)
        is_too_slow = (ascending**2).cumsum() / size > max(_ENTRIES_A_DOCUMENT * size, _ENTRIES)
        kept = (documents > 1) & (documents < ascending[is_too_slow].min(initial=size + 1))
        idf = (np.log((1 + size) / (1 + documents[kept])) + 1).astype(np.float32)
        empty = cls(HashIndex(words[kept]), idf, csr_array((len(idf), 0)))
        postings = vstack(list(map(empty._vectors, counts))).T.tocsr()
        postings.data = np.rint(postings.data * _STEPS).astype(np.uint8)
        return cls(empty.words, idf, postings)

    def cosines(self, counts: csr_array) -> Floats:
        """A row for each text, and a column for each training document."""
        vectors = self._vectors(counts)
        cosines = np.empty((counts.shape[0], self.postings.shape[1]), np.float32)
        for start, end in pairwise((*range(0, len(cosines), _TEXTS_AT_ONCE), len(cosines))):
            # Twice as fast as a sparse product, which keeps track of its few zeros.
            bounds = vectors.indptr[start : end + 1]
            own = slice(bounds[0], bounds[-1])
            found = self.postings[vectors.indices[own]]
            products = found.data * (vectors.data[own] / _STEPS).repeat(np.diff(found.indptr))
            by_text = products, found.indices, found.indptr.take(bounds - bounds[0])
            csr_array(by_text, cosines[start:end].shape).toarray(out=cosines[start:end])
        return cosines

    def _vectors(self, counts: csr_array) -> csr_array:
        words = self.words.find(counts.indices.astype(np.uint32))
        known = (words >= 0).nonzero()[0]
        words, texts = words.take(known), Segments(known.searchsorted(counts.indptr))
        weights = (1 + np.log(counts.data.take(known))) * self.idf.take(words)
        kept = (texts.ranks(weights[None])[0] <= _MOST_WORDS).nonzero()[0]
        weights, texts = weights.take(kept), Segments(kept.searchsorted(texts.bounds))
        weights = ratio(weights, texts.spread(np.sqrt(texts.sums(weights**2)))).astype(np.float32)
        columns = weights, words.take(kept).astype(np.int32), texts.bounds.astype(np.int32)
        return csr_array(columns, (len(texts), len(self.idf)))

    def to_json(self) -> dict[str, Any]:
        words, idf = encoded(self.words.table, "<u4"), encoded(self.idf, "<f4")
        return {"words": words, "idf": idf, "postings": matrix_to_json(self.postings)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        words, idf = decoded(stored["words"], "<u4"), decoded(stored["idf"], "<f4")
        postings = matrix_from_json(stored["postings"])
        if not len(words) == len(idf) == postings.shape[0]:
            raise ValueError("its index of similar documents is cut short")
        return cls(HashIndex(words), idf, postings)


def matrix_to_json(matrix: csr_array) -> dict[str, Any]:
    arrays = {name: encoded(getattr(matrix, name), kind) for name, kind in _LAYOUT.items()}
    return arrays | {"shape": list(map(int, matrix.shape))}


def matrix_from_json(stored: dict[str, Any]) -> csr_array:
    arrays: list[Ints] = [decoded(stored[name], kind).copy() for name, kind in _LAYOUT.items()]
    matrix = csr_array(tuple(arrays), tuple(stored["shape"]))
    matrix.check_format(full_check=True)  # SciPy's loops trust the indices
    return matrix
