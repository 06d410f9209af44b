"""`related`: the phrases of a text's nearest articles join its candidates, and QPP ranks them all.

Ercan and Cicekli (2012) leave this as future work, so the details are ours. A phrase that the text
lacks and its nearest articles have twice has a support: the number of those articles that hold it ×
the sum of its words' idf. Those with the most join. Titles and links are not read.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Floats, Ints, distinct, offsets
from workbench.index.retrieval import Sampling, nearest_others
from workbench.index.search import Index
from workbench.methods.base import OneOrMore
from workbench.methods.candidates import Candidates, FeatureTable, candidates_of, summed
from workbench.methods.centrality import DIGITS
from workbench.methods.document import Document, Need
from workbench.methods.qpp.features import QPP, IndexFeatures, itself_in_index
from workbench.methods.qpp.method import BayesMethod
from workbench.text.phrases import MAX_WORDS, Phrases, Spans, content_ngrams, ngram_hashes
from workbench.text.tokens import Tokens

_BREAK = "\n\n"
_MIN_COUNT = 2


@dataclass(frozen=True)
class Related(BayesMethod):
    name = "related"
    summary = "QPP over the text's phrases and those of its nearest articles, which it may lack"
    needs = Need.INDEX

    candidates: Candidates = "ngrams"
    sampling: Sampling = "ranked"
    articles: OneOrMore = 10
    phrases: OneOrMore = 50

    def describe(self, document: Document) -> FeatureTable:
        index, tokens = document.resources.index, document.tokens(self.needs)
        texts = index.texts(nearest_others(index, tokens, itself_in_index(document), self.articles))
        found = _absent_phrases(index.tokenizer.tokenize(_BREAK.join(texts)), tokens)
        support = _support(index, found, texts)
        # Ties go to the nearer article.
        best = np.lexsort((found.lengths, found.firsts, -support))[: self.phrases]
        own, added = candidates_of(document, self.candidates, self.needs), found.select(best)
        qpp = [IndexFeatures(document, part, self.sampling).columns(QPP) for part in (own, added)]
        # Missing is a bin of its own, so the classifier learns how rarely an added phrase is right.
        column = np.append(np.full(len(own), np.nan), support[best])
        values = np.column_stack((np.vstack(qpp), column))
        return FeatureTable(_PhrasesWithAbsent.join(own, added), (*QPP, "support"), values)


def _absent_phrases(articles: Tokens, text: Tokens) -> Phrases:
    found = content_ngrams(articles, min_count=_MIN_COUNT)
    _, _, in_text = ngram_hashes(text.room, text.stem_hashes, MAX_WORDS)
    return found.select(~np.isin(found.hashes, in_text))


def _support(index: Index, phrases: Phrases, texts: list[str]) -> Floats:
    """The phrases are those of the texts, joined."""
    tokens = phrases.tokens
    starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
    ends = np.cumsum([len(text + _BREAK) for text in texts])
    holders = ends.searchsorted(starts[phrases.places], "right")
    pairs = distinct(np.arange(len(phrases)).repeat(phrases.counts) << 32 | holders)
    terms = index.term_ids(tokens)
    idfs = summed(phrases, np.where(terms >= 0, index.idfs[terms], 0))
    return (np.bincount(pairs >> 32, minlength=len(phrases)) * idfs).round(DIGITS)


@dataclass(eq=False)
class _PhrasesWithAbsent(Phrases):
    """A text's phrases, and then some with no occurrence: they have no spans, and lose ties."""

    absent: tuple[str, ...]

    @classmethod
    def join(cls, own: Phrases, added: Phrases) -> Self:
        return cls(
            own.tokens,
            np.append(own.hashes, added.hashes),
            np.append(own.lengths, added.lengths),
            offsets(np.append(own.counts, np.zeros_like(added.counts))),
            own.places,
            tuple(added.texts),
        )

    @cached_property
    def _present(self) -> Phrases:
        return self.select(self.counts > 0)

    @cached_property
    def firsts(self) -> Ints:
        """The absent ones count as following the text, in their order."""
        return np.append(self._present.firsts, len(self.tokens) + np.arange(len(self.absent)))

    def written(self, rows: Ints) -> tuple[list[str], list[Spans]]:
        return [self.texts[row] for row in rows.tolist()], self.select(rows).all_spans()

    @cached_property
    def texts(self) -> list[str]:
        return [*self._present.texts, *self.absent]
