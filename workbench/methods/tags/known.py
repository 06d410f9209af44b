"""The tags that a model knows in one language, and how the training documents used them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import msgspec
import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import Bools, Ints, decoded, distinct, encoded, offsets
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.methods.tags.finder import TermFinder
from workbench.methods.tags.similar import (
    SimilarDocuments,
    matrix_from_json,
    matrix_to_json,
    word_counts,
)
from workbench.methods.tags.vocabulary import Term
from workbench.runtime.workers import batches
from workbench.text.characters import fold, tidy
from workbench.text.tokenizer import Tokenizer

_BATCH_CHARACTERS = 300_000


@dataclass(frozen=True, eq=False)
class LearnedTags:
    """All that a model keeps of one language's tags."""

    terms: tuple[Term, ...]
    tagged: csr_array  # a row for each training document, with a 1 for each of its tags
    # Two rows: how many training texts hold each tag, and how many of those have it as gold.
    in_texts: Ints
    similar: SimilarDocuments | None = None

    def with_vocabulary(self, vocabulary: Sequence[Term], language: Language) -> Self:
        """In place of any that it had. A tag hands its counts to the term with its id or name."""
        if list(vocabulary) == [term for term in self.terms if term.id]:
            return self
        used = (_sums(self.tagged) + self.in_texts[0]).nonzero()[0]
        ids, old = _by_id(vocabulary), (self.terms[tag] for tag in used)
        names = (term.id if term.id in ids else term.name for term in old)
        terms, numbers = _as_terms(names, vocabulary, language)
        moves = _ones([[number] for number in numbers], len(terms))
        tagged = (self.tagged[:, used] @ moves).sign()
        return replace(self, terms=terms, tagged=tagged, in_texts=self.in_texts[:, used] @ moves)

    def to_json(self) -> dict[str, Any]:
        return {
            "terms": self.terms,
            "tagged": matrix_to_json(self.tagged),
            "in_texts": encoded(self.in_texts, "<i4"),
            "similar": self.similar and self.similar.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        terms = msgspec.convert(stored["terms"], tuple[Term, ...])
        tagged = matrix_from_json(stored["tagged"])
        similar = SimilarDocuments.from_json(stored["similar"]) if stored["similar"] else None
        if tagged.shape != (similar.postings.shape[1] if similar else 0, len(terms)):
            raise ValueError("its tags do not fit its training documents")
        in_texts = decoded(stored["in_texts"], "<i4").reshape(2, len(terms))
        return cls(terms, tagged, in_texts, similar)


NO_TAGS = LearnedTags((), csr_array((0, 0), dtype=np.uint8), np.zeros((2, 0), np.int64))


@dataclass(frozen=True, eq=False, kw_only=True)
class KnownTags(LearnedTags):
    """The tags, ready to be looked for in texts."""

    finder: TermFinder
    words: csr_array  # the `word_counts` of their names
    hidden: Bools  # the training documents that are passed over

    @classmethod
    def of(cls, learned: LearnedTags, tokenizer: Tokenizer, language: Language) -> Self:
        names = tokenizer.tokenize_all([term.name for term in learned.terms] or [""])
        return cls(
            **vars(learned),
            finder=TermFinder(learned.terms, tokenizer, language),
            words=word_counts(names),
            hidden=np.zeros(learned.tagged.shape[0], np.bool_),
        )

    @cached_property
    def documents(self) -> csr_array:
        """A row for each tag, with a 1 for each training document that has it."""
        return self.tagged.T.tocsr()

    @cached_property
    def uses(self) -> Ints:
        return _sums(self.tagged[~self.hidden])

    @cached_property
    def lengths(self) -> Ints:
        return np.array([len(term.name.split()) for term in self.terms])

    @cached_property
    def is_listed(self) -> Bools:
        """Whether the vocabulary has each tag."""
        return np.array([bool(term.id) for term in self.terms], np.bool_)

    @cached_property
    def is_known(self) -> Bools:
        return self.is_listed | (self.uses > 0)


def learn_tags(
    documents: Sequence[GoldDocument],
    folds: Ints,
    vocabulary: Sequence[Term],
    tokenizer: Tokenizer,
    language: Language,
) -> tuple[LearnedTags, dict[int, KnownTags]]:
    """What all the documents tell, and for each fold what the other folds tell."""
    gold = [list(filter(None, map(tidy, document.keyphrases))) for document in documents]
    names = [name for name, _ in Counter(name for own in gold for name in own).most_common()]
    terms, numbers = _as_terms(names, vocabulary, language)
    number_of = dict(zip(names, numbers, strict=True))
    tagged = _ones([sorted({number_of[name] for name in own}) for own in gold], len(terms))
    known = KnownTags.of(LearnedTags(terms, tagged, np.zeros(0, np.int64)), tokenizer, language)
    found: list[Ints] = []
    counts = []
    for texts in batches((document.text for document in documents), len, _BATCH_CHARACTERS):
        tags, firsts, _ = known.finder.find(tokens := tokenizer.tokenize_all(texts), known.is_known)
        bounds = tokens.documents.owners.take(firsts).searchsorted(np.arange(1, len(texts)))
        found += map(distinct, np.split(tags, bounds))
        counts.append(word_counts(tokens))
    similar, in_text = SimilarDocuments.of(counts), _ones(found, len(terms))
    right = in_text * tagged

    def without(hidden: Bools) -> KnownTags:
        in_texts = np.array((_sums(in_text[~hidden]), _sums(right[~hidden])))
        return replace(known, in_texts=in_texts, similar=similar, hidden=hidden)

    learned = LearnedTags(terms, tagged, without(known.hidden).in_texts, similar)
    return learned, {fold: without(folds == fold) for fold in set(folds.tolist())}


def _as_terms(
    names: Iterable[str], vocabulary: Sequence[Term], language: Language
) -> tuple[tuple[Term, ...], list[int]]:
    """The vocabulary's terms and then the other names, and each name's number among them.

    The inflections of a name are one term, spelled as the first. A vocabulary's stay apart.
    """
    if not (names := list(names)):
        return tuple(vocabulary), []
    terms, keys = list(vocabulary), language.word_matcher.keys
    # In a dict the later one stays, so a term's own name beats another's synonym.
    listed = [(name, number) for number, term in enumerate(terms) for name in term.synonyms]
    listed += [(term.name, number) for number, term in enumerate(terms)]
    exact = _by_id(terms) | {fold(name): number for name, number in listed} | dict(listed)
    by_key, numbers = dict(zip(keys(dict(listed)), dict(listed).values(), strict=True)), []
    for name, key in zip(names, keys(names), strict=True):
        if (number := exact.get(name.strip("<>"), exact.get(fold(name)))) is None:
            number = by_key.setdefault(key or name, len(terms))
        if number == len(terms):
            terms.append(Term(name))
        numbers.append(number)
    return tuple(terms), numbers


def _by_id(terms: Sequence[Term]) -> dict[str, int]:
    """Without plain numbers, which may count a file's rows, or be tags like 1984."""
    return {term.id: number for number, term in enumerate(terms) if not term.id.isdigit()}


def _ones(rows: Sequence[Sequence[int] | Ints], width: int) -> csr_array:
    """A matrix with a 1 in these columns of each row."""
    bounds = offsets(np.fromiter(map(len, rows), np.int64, len(rows)))
    columns = np.fromiter(chain.from_iterable(rows), np.int32, bounds[-1])
    return csr_array((np.ones(len(columns), np.uint8), columns, bounds), (len(rows), width))


def _sums(matrix: csr_array) -> Ints:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])
