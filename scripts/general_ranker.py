"""Learn a ranker for any text from many gold sets, each of which has a style of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scripts.transfer_lexicon import with_other_languages
from workbench.arrays import Floats
from workbench.methods.ranker.lexicon import LexiconBuilder
from workbench.methods.ranker.model import Model, input_names
from workbench.methods.ranker.prior import BASELINE_FEATURE, LengthGuess, Taste
from workbench.methods.ranker.table import Register
from workbench.methods.ranker.training import (
    Inputs,
    TrainingDocument,
    as_forest,
    boost,
    joined_fingerprints,
    lexicons,
    prior_of,
    sampling_bias,
)
from workbench.workspace import Workspace

_SETTINGS = {"extra_trees": True, "lambdarank_norm": False, "learning_rate": 0.07}
_BASELINE_WEIGHT = 0.5  # the trees learn what to add to this
_LINKS_WEIGHT = 0.25
_FOR_TREES = 2_000  # documents of a set, at most. The lexicon learns from all
_TO_TEACH = 1_000  # documents in a language, from which its lexicon serves the others
_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training documents from one gold set."""

    documents: Sequence[TrainingDocument]
    # Includes training documents with no gold candidate, so that evaluation skips them too.
    fingerprints: Sequence[str]
    negatives: int  # as `sampled_rows` was given
    links: bool  # whether the gold is an encyclopedia's links, which the lexicon ignores


def learn(workspace: Workspace, sets: Sequence[TrainingSet], taste: Taste, seed: int) -> Model:
    """The trees are told each set's style. A set's weight grows with the root of its size."""
    documents = [document for gold in sets for document in gold.documents]
    counts = np.array([len(gold.documents) for gold in sets])
    owners, is_link = np.arange(len(sets)).repeat(counts), np.array([gold.links for gold in sets])
    by_people = ~is_link[owners]
    random = np.random.default_rng(seed)
    whole, known = lexicons(LexiconBuilder(), documents, by_people, owners, random)
    gold = [(one.lang, one.lookups.lengths[one.labels]) for one in documents]
    own_shares = np.array([(lengths > 1).mean() for _, lengths in gold])
    shares = np.bincount(owners, own_shares) / counts

    values, labels, starts, weights = [], [], [], []
    names = input_names(documents[0].names)
    set_weights = np.minimum(counts, _FOR_TREES) ** -0.5 * np.where(is_link, _LINKS_WEIGHT, 1)
    for number in np.concatenate([np.arange(count) < _FOR_TREES for count in counts]).nonzero()[0]:
        document, owner = documents[number], owners[number]
        values.append(Inputs(document, known[number], is_link[owner], shares[owner]))
        labels.append(document.labels)
        baseline = document.values[:, names.index(BASELINE_FEATURE)]
        starts.append(sampling_bias(baseline, sets[owner].negatives) - _BASELINE_WEIGHT * baseline)
        weights.append(np.full(len(baseline), set_weights[owner]))
    by_row = np.concatenate(weights)
    booster = boost(
        values, names, labels, seed, by_row / by_row.mean(), np.concatenate(starts), _SETTINGS
    )

    gold = [gold[number] for number in by_people.nonzero()[0]]
    sizes = Counter(lang for lang, _ in gold)
    teachers = [lang for lang, size in sizes.items() if size >= _TO_TEACH]
    lexicon = with_other_languages(workspace, whole, teachers)
    seen = joined_fingerprints(fingerprint for one in sets for fingerprint in one.fingerprints)
    registers = [document.register for document in documents]
    guess = fit_lengths(registers, own_shares, by_people / counts[owners])
    forest = as_forest(booster)
    return Model(names, forest, lexicon, prior_of(gold), seen, lengths=guess, taste=taste)


def fit_lengths(registers: Sequence[Register], shares: Floats, weights: Floats) -> LengthGuess:
    """From each document's share of keyphrases with several words."""
    figures = np.concatenate(registers, 1).T
    figures[:, 0] = 0  # long words mean long terms within a language, but short ones across them
    known = np.isfinite(figures).all(1) & (weights > 0)
    weights = weights[known] / weights[known].sum()
    centre = weights @ figures[known]
    weighted = (figures[known] - centre).T * weights
    covariance = weighted @ (figures[known] - centre)
    penalty = np.diag(_RIDGE * covariance.diagonal() + 1e-9)
    slopes = np.linalg.solve(covariance + penalty, weighted @ shares[known])
    constant = weights @ shares[known] - slopes @ centre
    return LengthGuess(tuple(np.append(slopes, constant).round(4).tolist()))
