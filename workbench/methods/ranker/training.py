"""From labelled documents to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.errors import WorkbenchError
from workbench.methods.ranker.boosting import as_forest, boost
from workbench.methods.ranker.lexicon import Lexicon, LexiconBuilder, RoleCounts
from workbench.methods.ranker.model import Model, input_names, inputs
from workbench.methods.ranker.prior import BASELINE_FEATURE, Prior
from workbench.methods.ranker.register import LengthGuess
from workbench.methods.ranker.table import Table

_FOLDS = 5
_NO_LEXICON_SHARE = 0.25
_SETS_TO_GUESS_LENGTHS = 5
_MAX_ROWS = 5_000  # of a document. LightGBM takes no more than 10,000


@dataclass(frozen=True, eq=False)
class TrainingDocument:
    """A document's gold candidates, and a sample of the others as negatives."""

    table: Table
    labels: Bools
    role_counts: RoleCounts

    @classmethod
    def of(cls, table: Table, labels: Bools, negatives: int, random: np.random.Generator) -> Self:
        rows = sampled_rows(table, labels, negatives, random)
        role_counts = RoleCounts.of(table.phrases.select(labels), table.lang)
        return cls(table.select(rows), labels[rows], role_counts)


def sampled_rows(table: Table, labels: Bools, negatives: int, random: np.random.Generator) -> Ints:
    """The gold, the top `negatives` by the baseline, and lower ranks with falling probability."""
    ranks = np.exp(table.values[:, table.names.index(BASELINE_FEATURE)])
    kept = labels | (random.random(len(labels)) < (negatives / ranks) ** 0.8)
    return random.permutation(kept.nonzero()[0])[:_MAX_ROWS]


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training documents from one gold set."""

    documents: Sequence[TrainingDocument]
    # Includes training documents with no gold candidate, so that evaluation skips them too.
    fingerprints: Sequence[str]
    weight: float = 1.0  # of each document
    links: bool = False  # whether the gold is an encyclopedia's links, which the lexicon ignores

    @property
    def several_words(self) -> float:
        """The share of a document's keyphrases that have several words, as a mean."""
        shares = [(e.table.phrases.lengths[e.labels] > 1).mean() for e in self.documents]
        return float(np.mean(shares or 0))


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

    guesses_lengths = sum(not each.links for each in sets) >= _SETS_TO_GUESS_LENGTHS
    shares = np.repeat([each.several_words if guesses_lengths else 0.0 for each in sets], counts)
    parts = zip(documents, lexicons, links, shares, strict=True)
    values = np.concatenate(
        [inputs(e.table, known, link, share).T for e, known, link, share in parts]
    )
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
    model = Model(names, forest, builder.build(in_lexicon), prior, seen)
    if not guesses_lengths:
        return model
    registers = [each.table.register for each in documents]
    equal_sets = ~links / np.repeat(counts, counts)
    return replace(model, lengths=LengthGuess.fit(registers, shares, equal_sets))


def _lexicons(
    builder: LexiconBuilder, in_lexicon: Bools, set_ids: np.ndarray, random: np.random.Generator
) -> Iterator[Lexicon]:
    """A lexicon for each training document, built without that document's gold.

    It is that of the other sets, if there are any, so that the trees trust it only as far as it
    holds in a new field. Some documents get an empty one, as in a new language.
    """
    parts = set_ids if set_ids.any() else random.integers(_FOLDS, size=len(set_ids))
    without = {part: builder.build(in_lexicon & (parts != part)) for part in set(parts.tolist())}
    for part, draw in zip(parts.tolist(), random.random(len(parts)), strict=True):
        yield Lexicon.empty() if draw < _NO_LEXICON_SHARE else without[part]
