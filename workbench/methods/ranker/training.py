"""From labelled documents to a model. LightGBM grows the trees, and nothing else needs it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import compress
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from workbench.arrays import Bools, Floats, Ints
from workbench.errors import MissingError, WorkbenchError
from workbench.methods.ranker.features import DECREASING, INCREASING
from workbench.methods.ranker.forest import MAX_LEAVES, Forest, Level
from workbench.methods.ranker.lexicon import Lexicon, LexiconBuilder, Lookups, RoleCounts
from workbench.methods.ranker.model import Model, input_names, inputs
from workbench.methods.ranker.prior import BASELINE_FEATURE, Prior
from workbench.methods.ranker.table import Table
from workbench.methods.supervised import document_fingerprints

MOST_ROWS = 1_000_000  # sampled candidates that the trees learn from
_NEGATIVES_IN_ALL = 60_000
_NEGATIVES_RANGE = (20, 300)  # for one document
_FOLDS = 5
_NO_LEXICON_SHARE = 0.25
_SAMPLING_POWER = 0.8
_ROWS_OF_A_DOCUMENT = 5_000  # at most. LightGBM takes no more than 10,000

SETTINGS: dict[str, Any] = {
    "objective": "lambdarank",
    "lambdarank_truncation_level": 30,
    "num_iterations": 300,
    "learning_rate": 0.06,
    "num_leaves": MAX_LEAVES,
    "max_depth": 8,
    "min_data_in_leaf": 20,
    "lambda_l2": 10,
    "feature_fraction": 0.25,
    "max_bin": 31,
    "bin_construct_sample_cnt": 50_000,
    "use_missing": False,
    "metric": "none",
    "verbosity": -1,
    # With these, the same data always give the same trees.
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
}
# Random thresholds keep the trees from learning each document by heart.
_FOR_FEW_DOCUMENTS = {"num_iterations": 150, "extra_trees": True}
_DECIMALS = 5
_NO_GOLD = "The ranker has nothing to learn from: no candidate is a gold phrase."


class TrainingDocument:
    """A document's gold candidates, and a sample of the others as negatives. It keeps no text."""

    def __init__(self, table: Table, labels: Bools, negatives: int, random: Generator) -> None:
        rows = sampled_rows(table, labels, negatives, random)
        self.lang, self.names, self.register = table.lang, _shared(table.names), table.register
        self.values, self.labels = table.values[rows], labels[rows]
        self.lookups = Lookups(table.phrases.select(rows), table.lang)
        self.role_counts = RoleCounts(table, labels)


@cache
def _shared(names: tuple[str, ...]) -> tuple[str, ...]:
    """One copy of the names for all documents. A table from a worker brings a copy of its own."""
    return names


def sampled_rows(table: Table, labels: Bools, negatives: int, random: Generator) -> Ints:
    """The gold, the top `negatives` by the baseline, and lower ranks with falling probability."""
    ranks = np.exp(table.values[:, table.names.index(BASELINE_FEATURE)])
    kept = labels | (random.random(len(labels)) < (negatives / ranks) ** _SAMPLING_POWER)
    return random.permutation(kept.nonzero()[0])[:_ROWS_OF_A_DOCUMENT]


def sampling_bias(baseline: Floats, negatives: int) -> Floats:
    """How much `sampled_rows` raises the log-odds of gold, at each value of the baseline."""
    return np.asarray(_SAMPLING_POWER * np.maximum(baseline - np.log(negatives), 0))


class RankerTraining:
    """Takes documents as they come. Past MOST_ROWS, they only add to the lexicon."""

    def __init__(self, expected: int, seed: int) -> None:
        self._seed, self._random = seed, default_rng(seed)
        self._negatives = int(np.clip(_NEGATIVES_IN_ALL / max(expected, 1), *_NEGATIVES_RANGE))
        # Each with whether the lexicon may learn from it, and its fold unless that is to be drawn.
        self._documents: list[tuple[TrainingDocument, bool, int | None]] = []
        self._rows, self._further = 0, LexiconBuilder()
        self._seen: list[str] = []

    def add(self, table: Table, labels: Bools, in_lexicon: bool, fold: int | None) -> None:
        self._seen += _fingerprints(table)
        if not labels.any():
            return
        if not self.is_full():
            document = TrainingDocument(table, labels, self._negatives, self._random)
            self._documents.append((document, in_lexicon, fold))
            self._rows += len(document.labels)
        elif in_lexicon:
            self._further.add(RoleCounts(table, labels))

    def is_full(self) -> bool:
        return self._rows >= MOST_ROWS

    def model(self) -> Model:
        if not self._documents:
            raise WorkbenchError(_NO_GOLD)
        documents, in_lexicon, given = zip(*self._documents, strict=True)
        random = default_rng(self._seed)
        drawn = zip(given, random.integers(_FOLDS, size=len(given)), strict=True)
        folds = np.array([fold if own is None else own % _FOLDS for own, fold in drawn])
        whole, known = lexicons(self._further, documents, np.array(in_lexicon), folds, random)
        names, labels = input_names(documents[0].names), [one.labels for one in documents]
        forest = as_forest(boost(list(map(Inputs, documents, known)), names, labels, self._seed))
        prior = prior_of([(one.lang, one.lookups.lengths[one.labels]) for one in documents])
        return Model(names, forest, whole, prior, joined_fingerprints(self._seen))


def trained_on(model: Model, examples: Sequence[tuple[Table, Bools]], seed: int) -> Model:
    """A model for any text, with the style of these few documents and more trees for the rest."""
    seen = model.seen.split() + [one for table, _ in examples for one in _fingerprints(table)]
    if not (examples := [(table, labels) for table, labels in examples if labels.any()]):
        raise WorkbenchError(_NO_GOLD)
    prior = prior_of([(table.lang, table.phrases.lengths[labels]) for table, labels in examples])
    model = replace(model, prior=prior, seen=joined_fingerprints(seen), lengths=None, shipped_as="")
    values, gold, scores, random = [], [], [], default_rng(seed)
    for table, labels in examples:
        rows = sampled_rows(table, labels, _NEGATIVES_RANGE[1], random)
        shares = model.shares(table, "auto")
        values.append(model.inputs(table, shares)[:, rows])
        terms = sum(model.terms(table, shares).values())
        terms += sampling_bias(table.column(BASELINE_FEATURE), _NEGATIVES_RANGE[1])
        scores.append(model.forest.scores(values[-1]) + terms[rows])
        gold.append(labels[rows])
    matrix, start = np.concatenate(values, 1).T, np.concatenate(scores)
    booster = boost(matrix, model.names, gold, seed, start=start, settings=_FOR_FEW_DOCUMENTS)
    return replace(model, forest=model.forest + as_forest(booster))


def prior_of(documents: Sequence[tuple[str, Ints]]) -> Prior:
    """From each document's language, and the lengths of its keyphrases."""
    share = np.mean([(lengths > 1).mean() for _, lengths in documents])
    return Prior(tuple(sorted({lang for lang, _ in documents})), round(float(share), 4))


def _fingerprints(table: Table) -> list[str]:
    return document_fingerprints(table.lang, table.title, table.phrases.tokens.source.original)


def joined_fingerprints(fingerprints: Iterable[str]) -> str:
    return " ".join(sorted(set(fingerprints)))


@dataclass(frozen=True, eq=False)
class Inputs:
    """A document's rows, made as LightGBM reads them. One matrix of all would double the memory."""

    document: TrainingDocument
    lexicon: Lexicon
    is_link: bool = False
    several_words: float = 0
    batch_size = _ROWS_OF_A_DOCUMENT

    def __len__(self) -> int:
        return len(self.document.labels)

    def __getitem__(self, rows: int | slice) -> Floats:
        return np.asarray(_matrix(self)[rows])


@lru_cache(maxsize=1)
def _matrix(of: Inputs) -> Floats:
    values, lookups = of.document.values, of.document.lookups
    return inputs(values, of.lexicon, lookups, of.is_link, of.several_words).T.astype(np.float64)


def lexicons(
    builder: LexiconBuilder,
    documents: Sequence[TrainingDocument],
    in_lexicon: Bools,
    parts: Ints,
    random: Generator,
) -> tuple[Lexicon, list[Lexicon]]:
    """The whole lexicon, and one for each training document that lacks the gold of its part.

    That is of the other sets, if there are any, so that the trees trust it only as far as it
    holds in a new field. Some documents get an empty one, as in a new language.
    """

    def build(chosen: Bools) -> Lexicon:
        return builder.build(document.role_counts for document in compress(documents, chosen))

    without = {part: build(in_lexicon & (parts != part)) for part in set(parts.tolist())}
    draws = zip(parts.tolist(), random.random(len(parts)) < _NO_LEXICON_SHARE, strict=True)
    return build(in_lexicon), [Lexicon.empty() if lacks else without[part] for part, lacks in draws]


def load_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except ModuleNotFoundError as error:
        raise MissingError(
            "Training a ranker needs LightGBM. Where it has no wheel, it needs a C++ compiler. "
            "All other methods work without it, and so does -m ranker:model=shipped.",
            "pip install lightgbm",
        ) from error
    except (ImportError, OSError) as error:
        raise WorkbenchError(
            f"Training a ranker needs LightGBM, which cannot be loaded: {error}\n"
            "It needs OpenMP: on a Mac run `brew install libomp`, on Debian or Ubuntu "
            "`apt install libgomp1`. All other methods work without it, and so does "
            "-m ranker:model=shipped."
        ) from error
    return lightgbm


def boost(
    values: Any,
    names: Sequence[str],
    labels: Sequence[Bools],
    seed: int,
    weights: Floats | None = None,
    start: Floats | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Any:
    """Train a Booster, whose scores add to `start`. `labels` are by document, the rest by row."""
    lightgbm = load_lightgbm()
    lightgbm.Sequence.register(Inputs)
    # It reads sequences before its settings, and would print warnings. This call quiets it.
    lightgbm.Dataset(np.zeros((1, 1)), params={"verbosity": -1}).construct()
    signs = [(name in INCREASING) - (name in DECREASING) for name in names]
    own = {"seed": seed % 2**31, "monotone_constraints": signs, **(settings or {})}
    rows = {"weight": weights, "group": list(map(len, labels)), "init_score": start}
    return lightgbm.train(SETTINGS | own, lightgbm.Dataset(values, np.concatenate(labels), **rows))


def as_forest(booster: Any) -> Forest:
    """The booster's trees as a Forest, whose scores differ from its own by a constant."""
    trees = booster.dump_model()["tree_info"]
    nodes = [tree["tree_structure"] for tree in trees if tree["num_leaves"] > 1]
    levels = []
    while parents := [place for place, node in enumerate(nodes) if "threshold" in node]:
        splits = [nodes[place] for place in parents]
        nodes = [split[side] for side in ("left_child", "right_child") for split in splits]
        gains = np.subtract(list(map(_value, nodes)), list(map(_value, splits * 2)))
        exact = np.array([split["threshold"] for split in splits])
        rounded = exact.astype(np.float32)
        # Features have 32 bits, so rounding a threshold down changes no comparison.
        thresholds = np.where(rounded > exact, np.nextafter(rounded, np.float32("-inf")), rounded)
        features = np.array([split["split_feature"] for split in splits])
        levels.append(Level(np.array(parents), features, thresholds, np.round(gains, _DECIMALS)))
    return Forest(levels)


def _value(node: dict[str, Any]) -> float:
    return float(node["internal_value" if "threshold" in node else "leaf_value"])
