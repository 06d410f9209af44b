"""The order of a table that has tags, and their keyphrases in the user's spelling."""

from collections.abc import Mapping, Sequence
from heapq import merge

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.methods.base import Keyphrase
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.variety import DECIMALS, Diversified, Explain, Penalties
from workbench.methods.tags.features import FAMILIES
from workbench.methods.tags.table import TagTable


class TagRanking(Diversified):
    """Tags that are no candidates overlap with nothing, and join the others by their score."""

    def __init__(
        self, table: Table, scores: Floats, rows: Ints, penalties: Penalties, explain: Explain
    ) -> None:
        assert isinstance(table, TagTable)
        self._table, phrases = table, table.phrases
        is_candidate = table.is_candidate.take(rows)
        super().__init__(table, scores, rows[is_candidate], penalties, explain)
        apart = rows[~is_candidate]
        apart = apart.take(np.lexsort((-scores.take(apart), phrases.documents.owners.take(apart))))
        bounds = phrases.documents.owners.take(apart).searchsorted(np.arange(1, len(self._orders)))
        score_of = scores.data
        self._orders = [
            merge(order, ((row, 0.0) for row in own.data), key=lambda c: c[1] - score_of[c[0]])
            for order, own in zip(self._orders, np.split(apart, bounds), strict=True)
        ]

    def _made(self, rows: Sequence[int], losses: Sequence[float]) -> list[Keyphrase]:
        made, table = super()._made(rows, losses), self._table
        columns = (table.tags, table.is_candidate, *table.occurrences)
        about = zip(*(column.take(rows).tolist() for column in columns), strict=True)
        for place, (tag, is_candidate, start, end) in enumerate(about):
            if tag >= 0:
                (name, term_id, _), phrase = table.known.terms[tag], made[place]
                why = phrase.features if is_candidate else _without_text(phrase.features)
                spans = table.spans[start:end]
                made[place] = Keyphrase(name, phrase.score, spans, why, None, name, term_id or None)
        return made

    def _candidates(self, document: int) -> list[str]:
        tags = self._table.tags[slice(*self._phrases.documents.pairs[document])].tolist()
        pairs = zip(tags, super()._candidates(document), strict=True)
        return [text if tag < 0 else self._table.known.terms[tag].name for tag, text in pairs]


def _without_text(parts: Mapping[str, float | None] | None) -> dict[str, float | None] | None:
    """The text's features say nothing of a tag that is no candidate, so theirs are one part."""
    if parts is None:
        return None
    own = {family: part for family, part in parts.items() if family in FAMILIES}
    rest = sum(part or 0 for family, part in parts.items() if family not in FAMILIES)
    return own | {"base": round(rest, DECIMALS)}
