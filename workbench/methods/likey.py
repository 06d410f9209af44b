"""Likey: prefer phrases that rank higher in a document than in the language.

Paukkeri, Nieminen, Pöllä and Honkela (2008), equations 1 and 2:

    ratio = rank in the document / rank in the reference, or / (max_rank + 1) if it lacks the phrase

Ranks are dense, among phrases of equal length. The lowest ratio is the best, so the score is its
negative.
"""

from dataclasses import dataclass

from workbench.arrays import Floats, Ints
from workbench.methods.counting import CountingMethod
from workbench.reference.counts import MAX_WORDS, Frequencies, Reference, count_levels, dense_ranks
from workbench.text.phrases import Phrases


@dataclass(frozen=True)
class Likey(CountingMethod):
    name = "likey"
    summary = "Rank in the document over rank in the reference (Paukkeri et al. 2008)"

    def weigh(
        self, phrases: Phrases, known: Frequencies, reference: Reference
    ) -> tuple[Floats, dict[str, Ints]]:
        groups = phrases.lengths + (MAX_WORDS + 1) * phrases.documents.owners
        ranks = dense_ranks(count_levels(groups, phrases.counts), groups, phrases.counts)
        return -ranks / known.ranks, {"document_rank": ranks, "reference_rank": known.ranks}
