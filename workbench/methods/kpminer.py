"""KP-Miner: tf·idf over frequent early phrases, with a boost for compound ones.

El-Beltagy and Rafea (2009), "KP-Miner: A keyphrase extraction system for English and Arabic
documents":

    weight = count × idf × B,    B = min(candidates / (compound candidates × alpha), sigma)

A candidate holds no stop word, occurs `lasf` times, and first occurs in the first `cutoff` words.
A compound phrase gets B, and the idf of a phrase seen in one document. Among the best, a phrase
then loses the occurrences that belong to a longer one.

Our choices: the reference's blocks are the documents, the best are ten, B counts occurrences, and
`lasf` is lowered for a short text until there are ten candidates.
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Bools, Floats, Ints, ranges
from workbench.methods.base import Method, OneOrMore, Positive, Ranking
from workbench.methods.candidates import content_words, ranked_by, run_breaks
from workbench.methods.document import Document, Need
from workbench.reference.counts import Reference
from workbench.text.phrases import Phrases, ngram_hashes
from workbench.text.tokens import Tokens, room_before_breaks

_MAX_WORDS = 5
_BEST = 10


@dataclass(frozen=True)
class KpMiner(Method):
    name = "kpminer"
    summary = "tf·idf of frequent early phrases, boosting long ones (El-Beltagy and Rafea 2009)"
    needs = Need.REFERENCE

    lasf: OneOrMore = 3
    cutoff: OneOrMore = 400
    alpha: Positive = 2.3
    sigma: Positive = 3.0

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        phrases = self._candidates(document.tokens(self.needs))
        compound = phrases.lengths > 1
        boost = phrases.counts.sum() / (max(phrases.counts[compound].sum(), 1) * self.alpha)
        boosts = np.where(compound, min(boost, self.sigma), 1.0)
        idf = _idf(phrases, compound, document.resources.reference)
        counts = _refined_counts(phrases, phrases.counts * idf * boosts)
        scores = counts * idf * boosts
        return ranked_by(phrases, scores, explain, refined_count=counts, idf=idf, boost=boosts)

    def _candidates(self, tokens: Tokens) -> Phrases:
        content = content_words(tokens)
        room = room_before_breaks(run_breaks(tokens, content).view(np.uint8))
        places, lengths, hashes = ngram_hashes(room, tokens.stem_hashes, _MAX_WORDS)
        kept = content[places]
        phrases = Phrases.group(tokens, places[kept], lengths[kept], hashes[kept])
        early = phrases.firsts < self.cutoff
        highest = np.sort(phrases.counts[early])[-_BEST:]
        return phrases.select(early & (phrases.counts >= highest.min(initial=self.lasf)))


def _idf(phrases: Phrases, compound: Bools, reference: Reference) -> Floats:
    words = phrases.tokens.key_hashes[phrases.firsts]
    blocks = reference.look_up(words, np.ones(len(words), np.int64)).blocks
    # The text itself counts as one more document.
    return np.asarray(np.log2((reference.blocks + 1) / (np.where(compound, 0, blocks) + 1)))


def _refined_counts(phrases: Phrases, weights: Floats) -> Ints:
    counts = phrases.counts.copy()
    best = np.lexsort((phrases.firsts, -weights))[:_BEST]
    for row in best.tolist():
        length = phrases.lengths[row]
        longer = phrases.select(best[phrases.lengths[best] > length])
        starts_inside = ranges(longer.places, (longer.lengths - length + 1).repeat(longer.counts))
        counts[row] -= np.isin(phrases.occurrences(row), starts_inside).sum()
    return counts
