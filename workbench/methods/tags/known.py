"""The tags that a model knows in one language, and how the training documents used them.

A text's likeness to a training document is the cosine of their tf·idf vectors. These have hashes of
stems and of their beginnings, in no order, and none that only one document has. So the texts cannot
be read from a model.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import msgspec
import numpy as np
from scipy.sparse import csr_array, vstack

from workbench.arrays import (
    Bools,
    Floats,
    HashIndex,
    Ints,
    Segments,
    decoded,
    distinct,
    encoded,
    hash_strings,
    offsets,
    ratio,
)
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.methods.tags.finder import TermFinder
from workbench.methods.tags.vocabulary import Term
from workbench.runtime.workers import batches
from workbench.text.characters import fold, tidy
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

_BATCH_CHARACTERS = 300_000
_BEGINNING = 5  # letters. They join compounds, and the forms that a stemmer leaves apart
_OPENING_WORDS, _OPENING_WEIGHT = 20, 3  # about a title
_MOST_WORDS = 200  # of a vector
# The commonest words tell little, and take most of the time. They are left out until a text meets
# only so many entries: for each training document, or in all if that is more.
_ENTRIES_A_DOCUMENT, _ENTRIES = 5, 50_000
_STEPS = 255  # a weight is stored in one byte
_TEXTS_AT_ONCE = 16
_HASHES = 2**32
_LAYOUT = {"data": "u1", "indices": "<i4", "indptr": "<i4"}


def word_counts(tokens: Tokens) -> csr_array:
    """A row for each document, and a column for each hash."""
    places = (~(tokens.is_stop | tokens.is_number)).nonzero()[0]
    beginnings = hash_strings([f"{stem[:_BEGINNING]}-" for stem in tokens.stems])
    by_type = np.array((tokens.vocabulary.stem_hashes, beginnings)) % _HASHES
    hashes = by_type.take(tokens.types.take(places), 1).T.ravel().view(np.int64)
    weights = np.where(tokens.positions.take(places) < _OPENING_WORDS, _OPENING_WEIGHT, 1)
    bounds = 2 * places.searchsorted(tokens.documents.bounds)
    shape = len(tokens.documents), _HASHES
    counts = csr_array((weights.repeat(2).astype(np.float32), hashes, bounds), shape)
    counts.sum_duplicates()
    return counts


@dataclass(frozen=True, eq=False)
class SimilarDocuments:
    words: HashIndex
    idf: Floats
    postings: csr_array  # a row for each word, and a column for each document

    @classmethod
    def of(cls, counts: Sequence[csr_array]) -> Self:
        """From the training documents' `word_counts`, batch by batch."""
        size = sum(batch.shape[0] for batch in counts)
        hashes = np.concatenate([batch.indices.astype(np.uint32) for batch in counts])
        words, documents = np.unique(hashes, return_counts=True)
        ascending = np.sort(documents)
        is_too_slow = (ascending**2).cumsum() / size > max(_ENTRIES_A_DOCUMENT * size, _ENTRIES)
        kept = (documents > 1) & (documents < ascending[is_too_slow].min(initial=size + 1))
        idf = (np.log((1 + size) / (1 + documents[kept])) + 1).astype(np.float32)
        empty = cls(HashIndex(words[kept]), idf, csr_array((len(idf), 0)))
        postings = vstack(list(map(empty._vectors, counts))).T.tocsr()
        postings.data = np.rint(postings.data * _STEPS).astype(np.uint8)
        return cls(empty.words, idf, postings)

    def cosines(self, counts: csr_array) -> Floats:
        """A row for each text, and a column for each training document."""
        vectors = self._vectors(counts)
        cosines = np.empty((counts.shape[0], self.postings.shape[1]), np.float32)
        for start, end in pairwise((*range(0, len(cosines), _TEXTS_AT_ONCE), len(cosines))):
            # Twice as fast as a sparse product, which keeps track of its few zeros.
            bounds = vectors.indptr[start : end + 1]
            own = slice(bounds[0], bounds[-1])
            found = self.postings[vectors.indices[own]]
            products = found.data * (vectors.data[own] / _STEPS).repeat(np.diff(found.indptr))
            by_text = products, found.indices, found.indptr.take(bounds - bounds[0])
            csr_array(by_text, cosines[start:end].shape).toarray(out=cosines[start:end])
        return cosines

    def _vectors(self, counts: csr_array) -> csr_array:
        words = self.words.find(counts.indices.astype(np.uint32))
        known = (words >= 0).nonzero()[0]
        words, texts = words.take(known), Segments(known.searchsorted(counts.indptr))
        weights = (1 + np.log(counts.data.take(known))) * self.idf.take(words)
        kept = (texts.ranks(weights[None])[0] <= _MOST_WORDS).nonzero()[0]
        weights, texts = weights.take(kept), Segments(kept.searchsorted(texts.bounds))
        weights = ratio(weights, texts.spread(np.sqrt(texts.sums(weights**2)))).astype(np.float32)
        columns = weights, words.take(kept).astype(np.int32), texts.bounds.astype(np.int32)
        return csr_array(columns, (len(texts), len(self.idf)))

    def to_json(self) -> dict[str, Any]:
        words, idf = encoded(self.words.table, "<u4"), encoded(self.idf, "<f4")
        return {"words": words, "idf": idf, "postings": _matrix_to_json(self.postings)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        words, idf = decoded(stored["words"], "<u4"), decoded(stored["idf"], "<f4")
        postings = _matrix_from_json(stored["postings"])
        if not len(words) == len(idf) == postings.shape[0]:
            raise ValueError("its index of similar documents is cut short")
        return cls(HashIndex(words), idf, postings)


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
            "tagged": _matrix_to_json(self.tagged),
            "in_texts": encoded(self.in_texts, "<i4"),
            "similar": self.similar and self.similar.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        terms = msgspec.convert(stored["terms"], tuple[Term, ...])
        tagged = _matrix_from_json(stored["tagged"])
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
    lengths: Ints  # of their names, in words
    is_listed: Bools  # whether the vocabulary has each tag
    documents: csr_array  # a row for each tag, with a 1 for each training document that has it
    hidden: Bools  # the training documents that are passed over

    @classmethod
    def of(cls, learned: LearnedTags, tokenizer: Tokenizer, language: Language) -> Self:
        names = [term.name for term in learned.terms]
        return cls(
            **vars(learned),
            finder=TermFinder(learned.terms, tokenizer, language),
            words=word_counts(tokenizer.tokenize_all(names or [""])),
            lengths=np.array([len(name.split()) for name in names]),
            is_listed=np.array([bool(term.id) for term in learned.terms], np.bool_),
            documents=learned.tagged.T.tocsr(),
            hidden=np.zeros(learned.tagged.shape[0], np.bool_),
        )

    @cached_property
    def uses(self) -> Ints:
        return _sums(self.tagged[~self.hidden])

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


def _matrix_to_json(matrix: csr_array) -> dict[str, Any]:
    arrays = {name: encoded(getattr(matrix, name), kind) for name, kind in _LAYOUT.items()}
    return arrays | {"shape": list(map(int, matrix.shape))}


def _matrix_from_json(stored: dict[str, Any]) -> csr_array:
    arrays: list[Ints] = [decoded(stored[name], kind).copy() for name, kind in _LAYOUT.items()]
    matrix = csr_array(tuple(arrays), tuple(stored["shape"]))
    matrix.check_format(full_check=True)  # SciPy's loops trust the indices
    return matrix
