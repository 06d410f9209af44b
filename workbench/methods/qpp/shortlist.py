"""The candidates that are most worth a search of the index, judged without one.

    promise = (whole + count / 4) × idf / words / ln(first position + 5)

`whole` counts the occurrences with no content word right beside them. `idf` is that of the phrase's
rarest word, and 0 for a word that the index lacks.
"""

import numpy as np

from workbench.index.search import Index
from workbench.methods.candidates import content_words, run_breaks
from workbench.text.phrases import Phrases


def most_promising(phrases: Phrases, index: Index, count: int) -> Phrases:
    """Ties go to the earlier phrase, then to the shorter."""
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
