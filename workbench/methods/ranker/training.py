"""From labelled documents to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.errors import WorkbenchError
from workbench.methods.ranker.boosting import as_forest, boost
from workbench.methods.ranker.lexicon import Lexicon, LexiconBuilder, RoleCounts
from workbench.methods.ranker.model import Model, input_names, inputs
from workbench.methods.ranker.prior import BASELINE_FEATURE, Prior
from workbench.methods.ranker.table import Table

_FOLDS = 5
_NO_LEXICON_SHARE = 0.25
_MAX_ROWS = 5_000  # of a document. LightGBM takes no more than 10,000


@dataclass(frozen=True, eq=False)
class TrainingDocument:
    """A document's gold candidates, and a sample of the others as negatives."""

    table: Table
    labels: Bools
    role_counts: RoleCounts

    @classmethod
    def of(cls, table: Table, labels: Bools, negatives: int, random: np.random.Generator) -> Self:
        """Keep the top `negatives` by the baseline, and lower ranks with falling probability."""
        ranks = np.exp(table.values[:, table.names.index(BASELINE_FEATURE)])
        kept = labels | (random.random(len(labels)) < (negatives / ranks) ** 0.8)
        rows = random.permutation(kept.nonzero()[0])[:_MAX_ROWS]
        role_counts = RoleCounts.of(table.phrases.select(labels), table.lang)
        return cls(table.select(rows), labels[rows], role_counts)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training documents from one gold set."""

    documents: Sequence[TrainingDocument]
    # Includes training documents with no gold candidate, so that evaluation skips them too.
    fingerprints: Sequence[str]
    weight: float = 1.0  # of each document
    links: bool = False  # whether the gold is an encyclopedia's links, which the lexicon ignores


def learn(sets: Sequence[TrainingSet], seed: int, with_lexicon: bool = True) -> Model:
    documents = [document for each in sets for document in each.documents]
    if not documents:
        raise WorkbenchError("The ranker has nothing to learn from: no candidate is a gold phrase.")
    counts = [len(each.documents) for each in sets]
    links = np.repeat([each.links for each in sets], counts)
    role_counts = [each.role_counts for each in documents]
    builder = LexiconBuilder(role_counts, [each.table.lang for each in documents])
    in_lexicon = ~links & with_lexicon
    set_ids = np.arange(len(sets)).repeat(counts)
    lexicons = _lexicons(builder, in_lexicon, set_ids, np.random.default_rng(seed))

    parts = zip(documents, lexicons, links, strict=True)
    values = np.concatenate([inputs(each.table, lexicon, link).T for each, lexicon, link in parts])
    labels = np.concatenate([each.labels for each in documents])
    sizes = np.array([len(each.labels) for each in documents])
    weights: Floats = np.repeat([each.weight for each in sets], counts).repeat(sizes)
    names = input_names(documents[0].table)
    forest = as_forest(boost(values, names, labels, weights / weights.mean(), sizes, seed))

    langs = {each.table.lang for each, link in zip(documents, links, strict=True) if not link}
    gold_counts = np.repeat([each.labels.sum() for each in documents], sizes)
    multiword = np.concatenate([each.table.phrases.lengths > 1 for each in documents])
    share = round(float(np.average(multiword[labels], weights=(weights / gold_counts)[labels])), 4)
    prior = Prior(tuple(sorted(langs)), share)
    seen = " ".join(sorted({fingerprint for each in sets for fingerprint in each.fingerprints}))
    return Model(names, forest, builder.build(in_lexicon), prior, seen)


def _lexicons(
    builder: LexiconBuilder, in_lexicon: Bools, set_ids: np.ndarray, random: np.random.Generator
) -> Iterator[Lexicon]:
    """A lexicon for each training document, built without that document's gold.

    Some get an empty one and some that of the other sets, to imitate a new language or field.
    """
    folds = random.integers(_FOLDS, size=len(set_ids))
    by_fold = [builder.build(in_lexicon & (folds != fold)) for fold in range(_FOLDS)]
    by_set = {each: builder.build(in_lexicon & (set_ids != each)) for each in set(set_ids)}
    for fold, set_id, draw in zip(folds, set_ids, random.random(len(folds)), strict=True):
        if draw < _NO_LEXICON_SHARE:
            yield Lexicon.empty()
        else:
            yield by_set[set_id] if draw < 0.65 and len(by_set) > 1 else by_fold[fold]
