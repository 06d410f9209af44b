"""The nine features of Ercan and Cicekli's Table 1, for all of a document's candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2
from typing import TypeVar

import numpy as np
from scipy import sparse

from workbench.arrays import Floats, Ints, offsets, ratio
from workbench.index.retrieval import Retrieved, Sampling, find_itself, retrieve
from workbench.index.search import Index
from workbench.methods.candidates import content_words, run_breaks
from workbench.methods.document import Document, Need
from workbench.methods.qpp.cohesion import LAMBDA, Cohesion, measure_cohesion
from workbench.text.phrases import Phrases

T = TypeVar("T")

IN_DOCUMENT = ("first_position", "tfidf")
QPP = (
    "cos_centroid",
    "avg_cos",
    "inter_sim",
    "cox_lewis",
    "doc_perturb",
    "clarity",
    "kl_from_document",
)
_CLOSENESS = ("cos_centroid", "avg_cos", "kl_from_document")

_ARTICLES_AT_ONCE = 50  # their entries then stay in the processor's cache
_SETS_AT_ONCE = 1_000


def itself_in_index(document: Document) -> Ints:
    index, tokens = document.resources.index, document.tokens(Need.INDEX)
    return document.once(
        ("itself", tokens), lambda: find_itself(index, tokens, document.title, document.page_id)
    )


@dataclass(frozen=True, eq=False)
class IndexFeatures:
    """The features of some candidates. Each group is computed when it is first asked for."""

    document: Document
    phrases: Phrases
    sampling: Sampling = "ranked"

    def columns(self, names: tuple[str, ...]) -> Floats:
        steps = {name: self._in_document if name in IN_DOCUMENT else self._qpp for name in names}
        return np.column_stack([self._once(steps[name])[name] for name in names])

    @property
    def retrieved(self) -> Retrieved:
        return self._once(self._retrieve)

    def _once(self, compute: Callable[[], T]) -> T:
        """The result of `compute`, shared by all methods that have these candidates."""
        return self.document.once((compute.__name__, self.phrases, self.sampling), compute)

    def _retrieve(self) -> Retrieved:
        resources, itself = self.document.resources, itself_in_index(self.document)
        return retrieve(resources.index, self.phrases, itself, self.sampling, resources.seed)

    def _in_document(self) -> dict[str, Floats]:
        words = max(len(self.phrases.tokens), 1)
        articles = self.document.resources.index.articles
        idf = np.log((articles + 1) / (self.retrieved.frequencies + 1))
        return {
            "first_position": self.phrases.firsts / words,
            "tfidf": self.phrases.counts / words * idf,
        }

    def _qpp(self) -> dict[str, Floats]:
        index, seed = self.document.resources.index, self.document.resources.seed
        tokens, sets = self.document.tokens(Need.INDEX), self.retrieved.sets
        cohesion = measure_cohesion(index, sets, self.phrases.hashes, seed)
        content = ~tokens.is_stop
        _, firsts, counts = np.unique(tokens.stem_hashes[content], True, return_counts=True)
        terms = index.term_ids(tokens)[content][firsts]
        closeness = _measure_closeness(index, terms, counts, sets, cohesion)
        return dict(zip(_CLOSENESS, closeness, strict=True)) | vars(cohesion)


def _measure_closeness(
    index: Index, terms: Ints, counts: Ints, sets: Ints, cohesion: Cohesion
) -> tuple[Floats, Floats, Floats]:
    """The features of _CLOSENESS, which compare each retrieved set with the document d0.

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


def most_promising(phrases: Phrases, index: Index, count: int) -> Phrases:
    """The candidates that are most worth a search of the index, judged without one.

        promise = (whole + count / 4) × idf / words / ln(first position + 5)

    `whole` counts the occurrences with no content word right beside them. `idf` is that of the
    rarest word, and 0 for a word that the index lacks. Ties go to the earlier, then the shorter.
    """
    if len(phrases) <= count:
        return phrases
    tokens, content = phrases.tokens, content_words(phrases.tokens)
    terms = index.term_ids(tokens)
    idfs = np.where(content & (terms >= 0), index.idfs[terms], 0)
    words = np.minimum(phrases.firsts + np.arange(phrases.lengths.max())[:, None], phrases.lasts)
    begins = np.append(run_breaks(tokens, content), True)
    whole = np.add.reduceat(begins[phrases.places] & begins[phrases.ends + 1], phrases.bounds[:-1])
    promise = (whole + phrases.counts / 4) * idfs[words].max(0)
    promise /= phrases.lengths * np.log(phrases.firsts + 5)
    return phrases.select(np.sort(np.lexsort((phrases.lengths, phrases.firsts, -promise))[:count]))
