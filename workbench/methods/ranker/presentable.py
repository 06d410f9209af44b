"""Phrases that match gold now and then, but that nobody would show a customer."""

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.words import UNKNOWN

# What a phrase loses, by its probability of being a noun phrase.
_PROBABILITIES, _LOSSES = (0.1, 0.5, 0.9), (4.0, 2.5, 0.0)
_CUT_NAME, _CUT_PHRASE = 1.5, 0.2
_LABEL = 0.5  # a gain: gold has few names like Windows 11, and the trees underrate them
_FILLER = {"filler.generic": 1.5, "filler.greeting": 5.0, "filler.date": 1.0}
# Past these, a phrase is filler.
_LOWEST_PROBABILITY, _FEWEST_TIMES_WHOLE, _FURTHEST_BEHIND = 0.6, 0.3, 2.5


def losses(table: Table) -> dict[str, Floats]:
    """By family of features. A phrase that the text repeats loses less."""
    grammar = np.interp(_or_one(table, "grammar.noun_phrase"), _PROBABILITIES, _LOSSES)
    filler = sum(loss * table.column(name) for name, loss in _FILLER.items())
    repeats, is_cut = np.sqrt(table.phrases.counts), table.column("grammar.cuts_name") == 1
    cuts = _CUT_NAME * is_cut + _CUT_PHRASE * (1 - _or_one(table, "grammar.whole"))
    cuts -= _LABEL * table.column("grammar.label")
    return {"grammar": grammar / repeats + cuts, "filler": filler / repeats}


def is_worth_showing(table: Table, scores: Floats) -> Bools:
    """Whole noun phrases that are neither generic nor far behind the best."""
    flaws = ("filler.generic", "filler.greeting", "grammar.cuts_name")
    is_flawed = np.any([table.column(name) == 1 for name in flaws], 0)
    # From the second best, since a short text's one repeated phrase is far ahead of all others.
    documents = table.phrases.documents
    near_top = np.where(documents.ranks(scores[None])[0] <= 2, scores, np.inf)
    second, best = documents.reduce(np.minimum, near_top), documents.reduce(np.maximum, scores)
    is_near = scores >= documents.spread(second) - _FURTHEST_BEHIND
    is_likely = _or_one(table, "grammar.noun_phrase") >= _LOWEST_PROBABILITY
    is_whole = _or_one(table, "grammar.whole") * table.phrases.counts >= _FEWEST_TIMES_WHOLE
    return np.asarray(
        is_near & is_likely & (is_whole | (scores == documents.spread(best))) & ~is_flawed
    )


def _or_one(table: Table, name: str) -> Floats:
    """Without word classes, every phrase gets the benefit of the doubt."""
    probability = table.column(name)
    return np.where(probability == UNKNOWN, 1, probability)
