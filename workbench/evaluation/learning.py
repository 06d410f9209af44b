"""What a row has learned from, and the commands that give its extractor again."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import as_written
from workbench.evaluation.plan import Plan
from workbench.evaluation.results import Extractor, Learning
from workbench.evaluation.splits import Fold, fold_number
from workbench.goldset.model import GoldSet
from workbench.methods.base import OTHER_SETS, THIS_SET, UNKNOWN, LearnedFrom
from workbench.methods.ranker.model import SHIPPED_SOURCES, is_held_out
from workbench.methods.registry import BUILT_IN, as_method
from workbench.methods.supervised import Learner
from workbench.runs.opening import OpenMethod
from workbench.store.slots import hash_json

T = TypeVar("T")

_MOST_CHECKED = 2_000  # documents of a set
# Unrelated sets share a few documents or titles. So many, or this share, are no chance.
_MANY, _CLEAR_SHARE = 20, 0.05
_FEWEST = 2  # since in a small set, one common title such as "Moon" is already that share
_OF_EXTRACT = ("tokenizer", "reference", "index", "seed")


def learning_of(plan: Plan, opened: OpenMethod, folds: Sequence[Fold]) -> Learning:
    """Of the row that ranks these folds."""
    extractors = tuple(filter(None, (_extractor(plan, opened, fold) for fold in folds)))
    if not opened.method.learns:
        return Learning(_source_of_given(opened, plan.scored.gold), None, extractors)
    texts = {document.text for document in plan.scored.gold.documents}
    # Under another name or in a larger set, it is still this one.
    parts = (part for fold in plan.folds for part in fold.train)
    is_own = any(_is_many(lambda document: document.text in texts, part) for part in parts)
    assert isinstance(opened.method, Learner)
    most = max(sum(map(len, fold.train)) for fold in plan.folds)
    count = min(most, opened.method.most_documents or most)
    return Learning(THIS_SET if is_own else OTHER_SETS, count, extractors)


def _source_of_given(opened: OpenMethod, gold: GoldSet) -> LearnedFrom:
    if not (model := opened.model):
        return opened.learned_from
    details = model.stored.details if model.stored else model.find_hashes() or {}
    trained_on, texts = details.get("trained_on", {}), [one.text for one in gold.documents]
    if (
        trained_on.get("hash") == gold.hash
        or _is_test_split(model.method.shipped_sources, texts)
        or _is_many(
            lambda document: opened.has_seen(document.title, document.text),
            gold.documents,
            trained_on.get("documents", _MANY),
        )
    ):
        return THIS_SET
    return opened.learned_from


def source_by_name(
    method: str, texts: Sequence[str], recorded: LearnedFrom | None = None
) -> LearnedFrom:
    """Of a stored row on these texts, by its `-m` and by what was recorded, if anything."""
    model = re.search(":model=([^:]+)", method)
    if model and _is_test_split(SHIPPED_SOURCES.get(model[1], ()), texts):
        return THIS_SET
    name = method.partition(":")[0]
    if recorded or name not in BUILT_IN:
        return recorded or UNKNOWN
    has_model = ":model=" in method and isinstance(as_method(name), Learner)
    return UNKNOWN if has_model else as_method(name).learned_from


def _is_test_split(sources: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether they belong to a set whose other splits are among these data of a shipped model."""
    return bool(sources) and _is_many(partial(is_held_out, sources), texts)


def _is_many(is_known: Callable[[T], object], documents: Sequence[T], most: int = _MANY) -> bool:
    """`most` documents can be known at all."""
    checked = documents[:: len(documents) // _MOST_CHECKED + 1]
    by_share = max(int(_CLEAR_SHARE * len(checked)), _FEWEST)
    needed = max(min(_MANY, most, len(checked), by_share), 1)
    return len(list(islice(filter(is_known, checked), needed))) == needed


def _extractor(plan: Plan, opened: OpenMethod, fold: Fold) -> Extractor | None:
    """None if no command can give it."""
    method, gold = opened.method, plan.scored.gold
    experiment = replace(plan.experiment, tokenizer=opened.resources.tokenizer_name, tune=None)
    sees_gold = isinstance(method, Learner) and method.sees_gold
    if not (named := method.specification) or experiment.demo or sees_gold:
        return None
    used = {n: v for n, v in experiment.changed("methods", "documents").items() if n in _OF_EXTRACT}
    extract = f"workbench extract FILE -l {gold.lang} -m {shlex.quote(named)}{_flags(used)}"
    if not method.learns:
        return Extractor(named, (extract,))
    assert isinstance(method, Learner)
    try:
        method.check_storable()
    except WorkbenchError:
        return None
    options = {"gold": gold.name, **experiment.changed("documents", "matching", "methods")}
    methods = shlex.quote(",".join((named, *plan.narrowed_by)))
    number = fold_number(fold.test[0], experiment.seed) if len(plan.folds) > 1 else None
    name = f"{gold.name[:80]}-{hash_json([methods, options, number])[:4]}"
    options |= {"as_evaluated": True, "fold": number, "name": name}
    train = f"workbench train -l {gold.lang} -m {methods}{_flags(options)}"
    return Extractor(named, (train, f"{extract} --model {name}"), number)


def _flags(options: Mapping[str, object]) -> str:
    return "".join(
        f" --{name.replace('_', '-')}"
        + ("" if value is True else f" {shlex.quote(as_written(value))}")
        for name, value in options.items()
        if value is not None
    )
