"""The nine features of Ercan and Cicekli's Table 1, for all of a document's candidates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.index.itself import find_itself
from workbench.index.retrieval import Retrieved, Sampling, retrieve
from workbench.methods.document import Document, Need
from workbench.methods.qpp.closeness import measure_closeness
from workbench.methods.qpp.cohesion import measure_cohesion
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


def itself_in_index(document: Document) -> Ints:
    index, tokens = document.resources.index, document.tokens(Need.INDEX)
    return document.once(
        ("itself", tokens), lambda: find_itself(index, tokens, document.title, document.page_id)
    )


@dataclass(frozen=True, eq=False)
class IndexFeatures:
    """Each group of features is computed when it is first asked for."""

    document: Document
    phrases: Phrases
    sampling: Sampling = "ranked"

    def columns(self, names: tuple[str, ...]) -> Floats:
        groups = (
            self._once(self._in_document if name in IN_DOCUMENT else self._qpp) for name in names
        )
        return np.column_stack([group[name] for group, name in zip(groups, names, strict=True)])

    @property
    def retrieved(self) -> Retrieved:
        return self._once(self._retrieve)

    def _once(self, compute: Callable[[], T]) -> T:
        """Shared by all methods that have these candidates."""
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
        cos_centroid, avg_cos, divergence = measure_closeness(index, terms, counts, sets, cohesion)
        return {
            "cos_centroid": cos_centroid,
            "avg_cos": avg_cos,
            "inter_sim": cohesion.inter_sim,
            "cox_lewis": cohesion.cox_lewis,
            "doc_perturb": cohesion.doc_perturb,
            "clarity": cohesion.clarity,
            "kl_from_document": divergence,
        }
