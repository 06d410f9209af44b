"""The ranker's table, with known tags among its rows: those in the text, and similar documents'."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Bools, Ints, distinct
from workbench.methods.ranker.features import DECREASING
from workbench.methods.ranker.prior import BASELINE_FEATURE
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.words import UNKNOWN
from workbench.methods.tags.features import STRENGTH, Neighbours, paired, unpaired
from workbench.methods.tags.known import KnownTags
from workbench.methods.tags.similar import word_counts
from workbench.text.phrases import Phrases, Spans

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
    neighbours = Neighbours.of(word_counts(tokens), known)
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
        ranks = np.log(texts.ranks(added[STRENGTH][None])[0] + _RANKS_BEHIND)
        of_baseline = of_text[table.names.index(BASELINE_FEATURE)]
        of_baseline[tag_rows] = np.minimum(of_baseline.take(tag_rows), ranks)
    columns = np.zeros((4, len(order)), np.int64)
    columns[0], columns[1] = -1, borrowed
    columns[:, tag_rows] = tags, own, starts, ends
    names = (*table.names, *added)
    return TagTable(
        **vars(replace(table, phrases=phrases.select(borrowed), names=names, values=values.T)),
        known=known,
        tags=columns[0],
        candidates=columns[1],
        occurrences=columns[2:],
        spans=tokens.spans(firsts, lasts),
    )


def _candidates_at(phrases: Phrases, firsts: Ints, lasts: Ints) -> Ints:
    """For each range of tokens, the candidate that has just those, or -1."""
    longest, numbers = phrases.lengths.max(), np.arange(len(phrases)).repeat(phrases.counts)
    by_place = np.full((longest + 1, len(phrases.tokens)), -1, np.int32)
    by_place[phrases.ends - phrases.places, phrases.places] = numbers
    return np.asarray(by_place[np.minimum(lasts - firsts, longest), firsts])
