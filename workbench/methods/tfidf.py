"""tf·idf, over the reference cut into N blocks of 100 sentences.

    score = count × ln((N + 1) / (blocks that hold the phrase + 1))

On n-grams it is the Likey paper's baseline. With `candidates=pos` it is the usual one, as in pke
(Boudin 2016): whole noun phrases, also those that occur once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np

from workbench.arrays import Floats, Ints, ngram_table
from workbench.errors import WorkbenchError
from workbench.methods.base import Ranking
from workbench.methods.candidates import eligible_words, longest_runs
from workbench.methods.counting import CountingMethod
from workbench.methods.document import Document
from workbench.reference.counts import MAX_WORDS, Frequencies, Reference
from workbench.text.phrases import Phrases

_USUAL_MIN_COUNT = {"ngrams": 2, "pos": 1}


@dataclass(frozen=True)
class TfIdf(CountingMethod):
    name = "tfidf"
    summary = "Count times inverse frequency in the reference's blocks"

    postprocess: bool = False
    candidates: Literal["ngrams", "pos"] = "ngrams"

    def _replaced(self, options: Mapping[str, Any]) -> Self:
        usual = _USUAL_MIN_COUNT[options.get("candidates", self.candidates)]
        method = replace(self, **{"min_count": usual, **self.changed_options, **options})
        if method.postprocess and method.candidates == "pos":
            raise WorkbenchError("Only n-grams are post-processed. Use tfidf:candidates=pos")
        return method

    @property
    def changed_options(self) -> dict[str, Any]:
        changed = super().changed_options | {"min_count": self.min_count}
        if self.min_count == _USUAL_MIN_COUNT[self.candidates]:
            del changed["min_count"]
        return changed

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        if self.candidates == "ngrams":
            return super().rank(documents, top, explain)
        return [self._rank_one(document, explain) for document in documents]

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        tokens = document.tokens(self.needs)
        phrases = longest_runs(tokens, eligible_words(document, "pos", self.needs), MAX_WORDS)
        kept = phrases.counts >= self.min_count
        if tokens.tokenizer.spaced:  # as in pke, since a formula's x and ij are tagged as nouns
            sizes = tokens.ends - tokens.starts
            kept &= ~phrases.any_word(sizes == 1)
            kept &= (phrases.lengths > 1) | ~phrases.any_word(sizes == 2)
        # The reference knows a phrase by its keys, not by its stems.
        keys = ngram_table(tokens.key_hashes, MAX_WORDS)[phrases.lengths - 1, phrases.firsts]
        phrases = replace(phrases, hashes=keys).select(kept)
        return self._ordered(phrases, document.resources.reference, explain).separately()[0]

    def weigh(
        self, phrases: Phrases, known: Frequencies, reference: Reference
    ) -> tuple[Floats, dict[str, Ints]]:
        idf = np.log((reference.blocks + 1) / (known.blocks + 1))
        return idf * phrases.counts, {"reference_blocks": known.blocks}


@dataclass(frozen=True)
class PostprocessedTfIdf(TfIdf):
    name = "tfidf+p"
    summary = "tfidf with Likey's post-processing"

    postprocess: bool = True
