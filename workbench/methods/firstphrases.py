"""FirstPhrases: the candidates in the order in which they first occur.

The baseline of Gallina, Boudin and Daille (2020), "Large-Scale Evaluation of Keyphrase Extraction
Models". The score is minus the number of words before the phrase.
"""

from dataclasses import dataclass

from workbench.methods.base import Method, Ranking
from workbench.methods.candidates import Runs, eligible_words, longest_runs, ranked_by
from workbench.methods.document import Document


@dataclass(frozen=True)
class FirstPhrases(Method):
    name = "firstphrases"
    summary = "The first runs of content words in the text"

    candidates: Runs = "runs"

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        eligible = eligible_words(document, self.candidates)
        phrases = longest_runs(document.tokens(self.needs), eligible)
        return ranked_by(phrases, -phrases.firsts * 1.0, explain, first_word=phrases.firsts)
