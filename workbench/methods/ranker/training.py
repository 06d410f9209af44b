"""From labelled documents to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.errors import WorkbenchError
from workbench.methods.ranker.boosting import as_forest, boost
from workbench.methods.ranker.lexicon import Lexicon, Lookups
from workbench.methods.ranker.model import Model, input_names, inputs
from workbench.methods.ranker.prior import BASELINE_FEATURE, Prior
from workbench.methods.ranker.register import LengthGuess, Register
from workbench.methods.ranker.role_counts import LexiconBuilder, RoleCounts, RoleTotals
from workbench.methods.ranker.table import Table
from workbench.methods.supervised import document_fingerprints

MOST_ROWS = 1_000_000  # sampled candidates that the trees learn from
_NEGATIVES_IN_ALL = 60_000
_NEGATIVES_RANGE = (20, 300)  # for one document
_FOLDS = 5
_NO_LEXICON_SHARE = 0.25
_SETS_TO_GUESS_LENGTHS = 5
_ROWS_OF_A_DOCUMENT = 5_000  # at most. LightGBM takes no more than 10,000


@dataclass(frozen=True, eq=False)
class TrainingDocument:
    """A document's gold candidates, and a sample of the others as negatives. It keeps no text."""

    lang: str
    names: tuple[str, ...]
    values: Floats
    labels: Bools
    lookups: Lookups
    register: Register
    role_counts: RoleCounts

    @classmethod
    def of(cls, table: Table, labels: Bools, negatives: int, random: np.random.Generator) -> Self:
        rows = sampled_rows(table, labels, negatives, random)
        return cls(
            table.lang,
            _shared(table.names),
            table.values[rows],
            labels[rows],
            Lookups.of(table.phrases.select(rows), table.lang),
            table.register,
            RoleCounts.of(table.phrases.select(labels), table.lang),
        )


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy for all documents. Those that come from a worker each bring their own."""
    return names


def sampled_rows(table: Table, labels: Bools, negatives: int, random: np.random.Generator) -> Ints:
    """The gold, the top `negatives` by the baseline, and lower ranks with falling probability."""
    ranks = np.exp(table.values[:, table.names.index(BASELINE_FEATURE)])
    kept = labels | (random.random(len(labels)) < (negatives / ranks) ** 0.8)
    return random.permutation(kept.nonzero()[0])[:_ROWS_OF_A_DOCUMENT]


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
        shares = [(e.lookups.lengths[e.labels] > 1).mean() for e in self.documents]
        return float(np.mean(shares or 0))


class RankerTraining:
    """Takes documents as they come. Past MOST_ROWS, they only add to the lexicon."""

    def __init__(self, expected: int, seed: int, with_lexicon: bool) -> None:
        self._seed, self._with_lexicon, self._random = (
            seed,
            with_lexicon,
            np.random.default_rng(seed),
        )
        self._negatives = int(np.clip(_NEGATIVES_IN_ALL / max(expected, 1), *_NEGATIVES_RANGE))
        self._documents: list[TrainingDocument] = []
        self._rows = 0
        self._further = RoleTotals()
        self._seen: list[str] = []

    def add(self, table: Table, labels: Bools) -> None:
        text = table.phrases.tokens.source.original
        self._seen += document_fingerprints(table.lang, table.title, text)
        if not labels.any():
            return
        if self._rows < MOST_ROWS:
            document = TrainingDocument.of(table, labels, self._negatives, self._random)
            self._documents.append(document)
            self._rows += len(document.labels)
        elif self._with_lexicon:
            self._further.add(RoleCounts.of(table.phrases.select(labels), table.lang), table.lang)

    def model(self) -> Model:
        sets = [TrainingSet(self._documents, self._seen)]
        return learn(sets, self._seed, self._with_lexicon, self._further)


def learn(
    sets: Sequence[TrainingSet],
    seed: int,
    with_lexicon: bool = True,
    further: RoleTotals | None = None,
) -> Model:
    documents = [document for each in sets for document in each.documents]
    if not documents:
        raise WorkbenchError("The ranker has nothing to learn from: no candidate is a gold phrase.")
    counts = [len(each.documents) for each in sets]
    links = np.repeat([each.links for each in sets], counts)
    role_counts = [each.role_counts for each in documents]
    builder = LexiconBuilder(
        role_counts, [each.lang for each in documents], further or RoleTotals()
    )
    in_lexicon = ~links & with_lexicon
    set_ids = np.arange(len(sets)).repeat(counts)
    lexicons = _lexicons(builder, in_lexicon, set_ids, np.random.default_rng(seed))

    guesses_lengths = sum(not each.links for each in sets) >= _SETS_TO_GUESS_LENGTHS
    shares = np.repeat([each.several_words if guesses_lengths else 0.0 for each in sets], counts)
    labels = np.concatenate([each.labels for each in documents])
    sizes = np.array([len(each.labels) for each in documents])
    weights: Floats = np.repeat([each.weight for each in sets], counts).repeat(sizes)
    names = input_names(documents[0].names)
    values = np.empty((len(labels), len(names)), np.float32)
    parts = np.split(values, sizes.cumsum()[:-1])
    for part, each, known, link, share in zip(
        parts, documents, lexicons, links, shares, strict=True
    ):
        part[:] = inputs(each.values, known, each.lookups, link, share).T
    forest = as_forest(boost(values, names, labels, weights / weights.mean(), sizes, seed))

    langs = {each.lang for each, link in zip(documents, links, strict=True) if not link}
    gold_counts = np.repeat([each.labels.sum() for each in documents], sizes)
    multiword = np.concatenate([each.lookups.lengths > 1 for each in documents])
    share = round(float(np.average(multiword[labels], weights=(weights / gold_counts)[labels])), 4)
    prior = Prior(tuple(sorted(langs)), share)
    seen = " ".join(sorted({fingerprint for each in sets for fingerprint in each.fingerprints}))
    model = Model(names, forest, builder.build(in_lexicon), prior, seen)
    if not guesses_lengths:
        return model
    registers = [each.register for each in documents]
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
