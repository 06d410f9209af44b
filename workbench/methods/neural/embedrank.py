"""EmbedRank: noun phrases, by the cosine of their vector and the text's.

Bennani-Smires, Musat, Hossmann, Baeriswyl and Jaggi (2018), "Simple Unsupervised Keyphrase
Extraction using Sentence Embeddings". With `diversity`, it is their EmbedRank++, which takes next
the phrase with the highest

    (1 - diversity) × likeness to the text - diversity × likeness to the nearest phrase taken

Each likeness is a cosine, scaled to 0..1 over the candidates and then standardised around 0.5.
The paper has diversity 0.5, `candidates=pos`, and Sent2Vec's or Doc2Vec's vectors of the nouns and
adjectives. Ours are a sentence encoder's, of the whole text.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats
from workbench.methods.document import Document
from workbench.methods.neural import embedding
from workbench.text.phrases import Phrases

_DECIMALS = 4  # the last bits of a vector depend on its batch


@dataclass(frozen=True)
class EmbedRank(embedding.EmbeddingMethod):
    name = "embedrank"
    summary = "Noun phrases nearest to the text's vector (Bennani-Smires et al. 2018); neural extra"

    candidates: embedding.CandidateKind = "nouns"

    def _candidates(self, document: Document) -> Phrases:
        return embedding.phrases_of(document, self.candidates)

    def _choose(
        self, names: list[str], vectors: Floats, text: Floats
    ) -> Iterator[tuple[int, float]]:
        cosines = (vectors @ text).astype(np.float64).round(_DECIMALS)
        order = np.argsort(-cosines, kind="stable")
        if not self.diversity or len(order) < 2:
            return zip(order.tolist(), cosines[order].tolist(), strict=True)
        order = order[: embedding.MOST_TO_DIVERSIFY]
        chosen = marginal_relevance(cosines[order], vectors[order], self.diversity)
        return ((int(order[row]), round(score, _DECIMALS)) for row, score in chosen)


def marginal_relevance(
    cosines: Floats, vectors: Floats, diversity: float
) -> Iterator[tuple[int, float]]:
    """Rows and their scores, which never rise. The first is the nearest to the text."""
    relevance = (1 - diversity) * _standardised(cosines[:, None])[:, 0]
    between: Floats = (vectors @ vectors.T).astype(np.float64).round(_DECIMALS)
    np.fill_diagonal(between, np.nan)
    between = _standardised(between)
    nearest, row = np.full(len(cosines), np.nanmin(between)), int(cosines.argmax())
    for _ in cosines:
        yield row, float(relevance[row] - diversity * nearest[row])
        relevance[row], nearest = -np.inf, np.fmax(nearest, between[:, row])
        row = int((relevance - diversity * nearest).argmax())


def _standardised(values: Floats) -> Floats:
    """Each column. Scaling it to 0..1 first, as the paper does, would change nothing."""
    spread = np.nanstd(values, 0)
    return np.asarray(0.5 + (values - np.nanmean(values, 0)) / np.where(spread > 0, spread, 1))
