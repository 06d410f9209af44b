"""What the training documents say of a known tag for a text. A name is `family.detail`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    Segments,
    find_sorted,
    offsets,
    ranges,
    ratio,
)
from workbench.methods.tags.known import KnownTags

FAMILIES = ("known_tag", "tag_in_text", "similar_documents")
STRENGTH = "known_tag.strength"  # a plain ranking of the tags, without trees

_NEIGHBOURS = 30
_LEAST_COSINE = 1e-6
_FROM_NEIGHBOURS = 20  # tags for a text, and those that tie with the last
_USUAL_COSINE = 0.03  # of two documents with the same tag
_TEXT = 2**32  # a pair of a text and a number is text * _TEXT + number


def paired(texts: Ints, numbers: Ints) -> Ints:
    return texts.astype(np.int64) * _TEXT + numbers


def unpaired(pairs: Ints, count: int) -> tuple[Segments, Ints]:
    """Where each of so many texts is among the sorted pairs, and their numbers."""
    return Segments(pairs.searchsorted(np.arange(count + 1) * _TEXT)), pairs % _TEXT


def _rows(matrix: csr_array, rows: Ints) -> tuple[Segments, Ints]:
    """The columns that are set in these rows, end to end."""
    starts = matrix.indptr.take(rows)
    sizes = matrix.indptr.take(rows + 1) - starts
    return Segments(offsets(sizes)), matrix.indices.take(ranges(starts, sizes))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A batch of texts beside the training documents."""

    known: KnownTags
    words: csr_array  # the texts' `word_counts`
    cosines: Floats

    @classmethod
    def of(cls, words: csr_array, known: KnownTags) -> Self:
        cosines = known.similar.cosines(words) if known.similar else np.zeros((words.shape[0], 0))
        cosines[:, known.hidden] = 0
        return cls(known, words, cosines)

    def most_voted(self, is_wanted: Bools) -> Ints:
        """The pairs of a text and one of its neighbours' commonest tags."""
        pairs, shares, _ = self._votes
        texts, tags = unpaired(pairs, len(self.cosines))
        shares = shares * is_wanted.take(tags)
        return pairs.compress((texts.ranks(shares[None])[0] <= _FROM_NEIGHBOURS) & (shares > 0))

    @cached_property
    def _votes(self) -> tuple[Ints, Array, Ints]:
        """Pairs of a text and a tag, their share of the neighbours' votes, and their voters."""
        cosines, size = self.cosines, max(self.cosines.shape[1], 1)
        least = np.partition(cosines, -_NEIGHBOURS)[:, [-_NEIGHBOURS]] if size > _NEIGHBOURS else 0
        texts, nearest = divmod(np.flatnonzero(cosines >= np.maximum(least, _LEAST_COSINE)), size)
        weights = cosines[texts, nearest].astype(np.float64) ** 2
        weights /= np.bincount(texts, weights).take(texts)
        voters, tags = _rows(self.known.tagged, nearest)
        pairs, which = np.unique(paired(texts.take(voters.owners), tags), return_inverse=True)
        return pairs, np.bincount(which, weights.take(voters.owners)), np.bincount(which)

    def features(self, pairs: Ints, times: Ints, first_words: Ints) -> Iterator[tuple[str, Array]]:
        """For pairs of a text and a tag, which it holds so many `times`."""
        known, (texts, tags) = self.known, unpaired(pairs, len(self.cosines))
        uses, (found, right) = known.uses.take(tags), known.in_texts.take(tags, 1)
        yield "known_tag.uses", uses
        yield "known_tag.listed", known.is_listed.take(tags)
        yield "known_tag.present", (right + 0.5) / (uses + 1)

        precision = (right + 0.1) / (found + 1)
        expected = precision * (times > 0)
        yield "tag_in_text.times", times
        yield "tag_in_text.early", (times > 0) / (first_words + 1)
        yield "tag_in_text.found", found
        yield "tag_in_text.precision", precision
        yield "tag_in_text.expected", expected
        names, words = _rows(known.words, tags)
        held = paired(Segments(self.words.indptr).owners, self.words.indices)
        is_held = find_sorted(held, paired(texts.owners.take(names.owners), words)) >= 0
        yield "tag_in_text.words", names.means(is_held * 1.0)

        voted = find_sorted(self._votes[0], pairs)
        shares, voters = (np.append(column, 0).take(voted) for column in self._votes[1:])
        yield STRENGTH, expected + shares
        yield "similar_documents.votes", shares
        yield "similar_documents.count", voters

        with_tag, documents = _rows(known.documents, tags)
        cells = documents + (texts.owners * self.cosines.shape[1]).repeat(with_tag.sizes)
        cosines = self.cosines.take(cells)
        total = with_tag.sums(cosines)
        # About the cosine with the mean vector of the tag's documents, which is not kept.
        centroid = ratio(total, np.sqrt(uses * (1 + (uses - 1) * _USUAL_COSINE)))
        usual = self.cosines.sum(1).take(texts.owners) / max(np.count_nonzero(~known.hidden), 1)
        yield "similar_documents.nearest", with_tag.reduce(np.maximum, cosines)
        yield "similar_documents.mean", ratio(total, uses)
        yield "similar_documents.centroid", centroid
        yield "similar_documents.centroid_of_highest", texts.of_highest(centroid)
        yield "similar_documents.lift", (total - uses * usual) / np.sqrt(uses + 1)

        # How often it was given together with the text's other likely tags.
        for name, likely in ("with_found", expected), ("with_likely", expected + shares):
            weights = (likely / (uses + 3)).repeat(with_tag.sizes) * ~known.hidden.take(documents)
            together = np.bincount(cells, weights).take(cells) - weights
            yield f"known_tag.{name}", with_tag.sums(together)
