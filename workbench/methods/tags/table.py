"""The ranker's table, with known tags among its rows: those in the text, and similar documents'.

Their features are what the training documents say of them. A name is `family.detail`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from workbench.arrays import (
    Array,
    Bools,
    Ints,
    Segments,
    distinct,
    find_sorted,
    offsets,
    ranges,
    ratio,
)
from workbench.methods.ranker.features import DECREASING
from workbench.methods.ranker.prior import BASELINE_FEATURE
from workbench.methods.ranker.spellings import UNKNOWN
from workbench.methods.ranker.table import Table
from workbench.methods.tags.known import KnownTags, word_counts
from workbench.text.phrases import Phrases, Spans

FAMILIES = ("known_tag", "tag_in_text", "similar_documents")
_STRENGTH = "known_tag.strength"  # a plain ranking of the tags, without trees

_NEIGHBOURS = 30
_LEAST_COSINE = 1e-6
_FROM_NEIGHBOURS = 20  # tags for a text, and those that tie with the last
_USUAL_COSINE = 0.03  # of two documents with the same tag
_TEXT = 2**32  # a pair of a text and a number is text * _TEXT + number
_RANKS_BEHIND = 4  # in the plain baseline, the strongest tag comes after so many phrases
_LAST = 1e6


@dataclass(frozen=True, eq=False)
class TagTable(Table):
    """A row that is no candidate borrows the phrase of its text's weakest one."""

    known: KnownTags
    tags: Ints  # each row's number among the known tags, or -1
    candidates: Ints  # and among the ranker's candidates, or -1
    occurrences: Ints  # two rows: where its tag's own begin and end in `spans`
    spans: Spans

    @property
    def is_tag(self) -> Bools:
        return self.tags >= 0

    @property
    def is_candidate(self) -> Bools:
        return self.candidates >= 0


def with_tags(table: Table, known: KnownTags, closed: bool, is_trained: bool = True) -> TagTable:
    """A candidate that is a known tag becomes that tag's row. If `closed`, no other row stays."""
    phrases, tokens = table.phrases, table.phrases.tokens

    # The tags to offer each text, as sorted pairs of the two.
    is_wanted = known.is_listed if closed and known.is_listed.any() else known.is_known
    terms, firsts, lasts = known.finder.find(tokens, is_wanted)
    found = paired(tokens.documents.owners.take(firsts), terms)
    neighbours = Neighbours(word_counts(tokens), known)
    pairs = distinct(np.concatenate((found, neighbours.most_voted(is_wanted))))
    has_candidates = phrases.documents.sizes > 0
    pairs = pairs[has_candidates.take(unpaired(pairs, len(has_candidates))[0].owners)]
    texts, tags = unpaired(pairs, len(phrases.documents))
    starts, ends = (found.searchsorted(pairs, side) for side in ("left", "right"))
    first_words = np.append(tokens.positions.take(firsts), 0).take(starts)
    added = dict(neighbours.features(pairs, ends - starts, first_words))

    # Of a tag's synonyms and spellings in the text, the strongest candidate stands for it.
    baseline, matched = table.column(BASELINE_FEATURE), _candidates_at(phrases, firsts, lasts)
    strongest = matched.take(np.lexsort((baseline.take(matched) + _LAST * (matched < 0), found)))
    own = np.where(ends > starts, np.append(strongest, -1).take(starts), -1)

    # A row for each pair, and for each candidate that is no tag, text by text.
    weakest = np.lexsort((baseline, phrases.documents.owners))[phrases.documents.bounds[1:] - 1]
    others = np.arange(0 if closed else len(phrases))
    others = others[~np.isin(others, matched, kind="table")]
    borrowed = np.concatenate((np.where(own < 0, weakest.take(texts.owners), own), others))
    order = phrases.documents.owners.take(borrowed).argsort(kind="stable")
    borrowed, tag_rows = borrowed.take(order), np.flatnonzero(order < len(pairs))

    values = np.zeros((len(table.names) + len(added), len(order)), np.float32)
    of_text, of_tags = np.split(values, [len(table.names)])
    table.values.T.take(borrowed, 1, of_text, "clip")
    of_tags[:, tag_rows] = list(added.values())
    if is_trained:
        missing = [[_LAST if name in DECREASING else UNKNOWN] for name in table.names]
        of_text[:, tag_rows[own < 0]] = missing
        # Training samples its rows by the baseline, so a likely tag must stand high in it.
        ranks = np.log(texts.ranks(added[_STRENGTH][None])[0] + _RANKS_BEHIND)
        of_baseline = of_text[table.names.index(BASELINE_FEATURE)]
        of_baseline[tag_rows] = np.minimum(of_baseline.take(tag_rows), ranks)
    columns = np.zeros((4, len(order)), np.int64)
    columns[0], columns[1] = -1, borrowed
    columns[:, tag_rows] = tags, own, starts, ends
    names, spans = (*table.names, *added), tokens.spans(firsts, lasts)
    table = replace(table, phrases=phrases.select(borrowed), names=names, values=values.T)
    by_row = {"tags": columns[0], "candidates": columns[1], "occurrences": columns[2:]}
    return TagTable(**vars(table), **by_row, known=known, spans=spans)


def _candidates_at(phrases: Phrases, firsts: Ints, lasts: Ints) -> Ints:
    """For each range of tokens, the candidate that has just those, or -1."""
    longest, numbers = phrases.lengths.max(), np.arange(len(phrases)).repeat(phrases.counts)
    by_place = np.full((longest + 1, len(phrases.tokens)), -1, np.int32)
    by_place[phrases.ends - phrases.places, phrases.places] = numbers
    return np.asarray(by_place[np.minimum(lasts - firsts, longest), firsts])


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


class Neighbours:
    """A batch of texts beside the training documents. `words` are the texts' `word_counts`."""

    def __init__(self, words: csr_array, known: KnownTags) -> None:
        cosines = known.similar.cosines(words) if known.similar else np.zeros((words.shape[0], 0))
        cosines[:, known.hidden] = 0
        self.known, self.words, self.cosines, size = known, words, cosines, max(cosines.shape[1], 1)
        least = np.partition(cosines, -_NEIGHBOURS)[:, [-_NEIGHBOURS]] if size > _NEIGHBOURS else 0
        texts, nearest = divmod(np.flatnonzero(cosines >= np.maximum(least, _LEAST_COSINE)), size)
        weights = cosines[texts, nearest].astype(np.float64) ** 2
        weights /= np.bincount(texts, weights).take(texts)
        voters, tags = _rows(known.tagged, nearest)
        # Pairs of a text and a tag, their share of the neighbours' votes, and their voters.
        self._voted, which = np.unique(paired(texts.take(voters.owners), tags), return_inverse=True)
        self._shares: Array = np.bincount(which, weights.take(voters.owners))
        self._voters = np.bincount(which)

    def most_voted(self, is_wanted: Bools) -> Ints:
        """The pairs of a text and one of its neighbours' commonest tags."""
        pairs, (texts, tags) = self._voted, unpaired(self._voted, len(self.cosines))
        shares = self._shares * is_wanted.take(tags)
        return pairs.compress((texts.ranks(shares[None])[0] <= _FROM_NEIGHBOURS) & (shares > 0))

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

        voted = find_sorted(self._voted, pairs)
        shares, voters = (np.append(own, 0).take(voted) for own in (self._shares, self._voters))
        yield _STRENGTH, expected + shares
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
