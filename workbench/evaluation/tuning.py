"""Choose the values of a method's options on other documents than those that it is scored on.

The choice is made on the dev split, else on the train split, else for each fold on the other
folds. A method that learns is trained without the documents that the choice is made on, too. A
user's method that came trained may know the train split, which then takes no part.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation import matching, runner, semantic, splits, statistics
from workbench.evaluation.experiment import MOST_COMBINATIONS, Experiment
from workbench.evaluation.metrics import depth, semantic_cutoffs
from workbench.evaluation.plan import Plan
from workbench.evaluation.results import Learning, Run
from workbench.evaluation.splits import FOLDS, Fold, Sample
from workbench.goldset.model import ALL, DEV, GoldKeys
from workbench.methods.base import THIS_SET, UNKNOWN, Method, format_options
from workbench.methods.registry import as_method
from workbench.methods.supervised import Learner
from workbench.methods.user_method import UserMethod
from workbench.runs.calling import Caller
from workbench.runs.opening import OpenMethod
from workbench.runs.store import hashed
from workbench.store.slots import hash_json

_FOLDS = "folds"


@dataclass(frozen=True)
class Search:
    """A method, and its variants: one for each combination of the values to try."""

    method: Method
    options: tuple[str, ...]
    variants: tuple[Method, ...]

    @property
    def stand_in(self) -> Method:
        """The variant to plan with, until one is chosen. If any learns, the plan needs folds."""
        return max(self.variants, key=lambda variant: variant.learns)

    def values(self, variant: Method) -> dict[str, Any]:
        """As JSON values."""
        found = ((name, variant.options[name]) for name in self.options)
        return {n: v if isinstance(v, int | float | None) else str(v) for n, v in found}


def make_searches(experiment: Experiment, methods: Mapping[str, Method]) -> dict[str, Search]:
    """By row. A name is a row's or, failing that, a method's, which may not be in the table yet."""
    searches = {}
    for name, grid in (experiment.tune or {}).items():
        named = [row for row, method in methods.items() if method.name.lower() == name.lower()]
        rows = [name] if name in methods else named
        for row in rows or [name]:
            searches[row] = _search(methods[row] if rows else as_method(name), grid)
    return searches


def _search(method: Method, grid: Mapping[str, Sequence[object]]) -> Search:
    if prod(map(len, grid.values())) > MOST_COMBINATIONS:
        raise WorkbenchError(
            f"Tuning {method.label} would try more than {MOST_COMBINATIONS} combinations. "
            "List fewer values."
        )
    if fixed := sorted(grid.keys() & method.changed_options):
        raise WorkbenchError(
            f"{method.label} fixes {fixed[0]}, which is to be tuned too. Leave it out of one."
        )
    settings = (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))
    variants = {variant.label: variant for variant in map(method.with_options, settings)}.values()
    if len(variants) < 2:
        raise WorkbenchError(f"Tuning {method.label} needs two values or more to choose from.")
    learners = [variant for variant in variants if isinstance(variant, Learner)]
    if any(learner.given_model for learner in learners):
        raise WorkbenchError("A stored model keeps its options, so it cannot be tuned.")
    if len({learner.sees_gold for learner in learners}) > 1:
        raise WorkbenchError("absent_gold cannot be tuned: it reads the answers, and would win.")
    return Search(method, tuple(grid), tuple(variants))


class Tuning:
    """One row's search on one gold set. The constructor checks it, and does no other work."""

    def __init__(self, plan: Plan, system: OpenMethod, search: Search) -> None:
        self._plan, self._system, self._search = plan, system, search
        scored, experiment, method = plan.scored, plan.experiment, system.method
        for variant in search.variants:
            variant.check(scored.language)
        has_dev = DEV in scored.gold.splits and scored.split not in (DEV, ALL)
        source = splits.own_training_sample(scored, experiment)
        may_know = isinstance(method, UserMethod) and method.learned_from in (THIS_SET, UNKNOWN)
        self._avoids_train = may_know and not (has_dev or method.learns or source is scored)
        source = scored if self._avoids_train else source
        if has_dev:
            source = splits.training_sample(scored.language, scored.gold, experiment, DEV)
        self._source = _FOLDS if source is scored else source.split
        count = FOLDS if source is scored or (method.learns and len(plan.folds) > 1) else 1
        tests = splits.divide(scored.documents, experiment.seed, count)
        # Here a fold's `train` is what the choice for its `test` is made on.
        self._folds = list(splits.hold_out(scored, tests, [source], experiment.train_limit))
        if not all(fold.train[0] for fold in self._folds):
            raise WorkbenchError(
                f"Cannot tune {system.label} on '{scored.gold.name}' for {scored.gold.lang}: no "
                "documents are left that differ from the scored ones. Use more, or a dev split."
            )
        trial = self.plan_for({variant.label: variant for variant in search.variants})
        if method.learns:
            self.trials = [_nested(trial, source, fold) for fold in self._folds]
        else:  # a document's phrases serve every fold
            documents = {gold.id: gold for fold in self._folds for gold in fold.train[0]}
            sample = replace(source, documents=tuple(documents.values()))
            self.trials = [Plan(experiment, sample, trial.systems)]

    def run(self, root: Path, caller: Caller) -> Run:
        """Each scored document is ranked only by the variant that was chosen for it."""
        variants, label = self._search.variants, self._system.label
        tried = runner.make_runs(root, self.trials, caller)
        scores = [
            [self._score(run, fold) for run in tried[number % len(tried)]]
            for number, fold in enumerate(self._folds)
        ]
        chosen = [row.index(max(row)) for row in scores]
        ids: dict[int, set[str]] = {}
        for number, fold in zip(chosen, self._folds, strict=True):
            ids.setdefault(number, set()).update(document.id for document in fold.test)
        plans = [replace(self.plan_for({label: variants[n]}), only=ids[n]) for n in ids]
        parts = [run for (run,) in runner.make_runs(root, plans, caller)]
        return self._joined(parts, [run for runs in tried for run in runs], scores, chosen)

    def plan_for(self, methods: Mapping[str, Method]) -> Plan:
        """The plan with these methods, by label, in place of all its systems."""

        def renewed(systems: Sequence[OpenMethod]) -> tuple[OpenMethod, ...]:
            return tuple(
                replace(system, label=label, method=method)
                for system in systems
                if system.label == self._system.label
                for label, method in methods.items()
            )

        plan = self._plan
        trainers = {name: renewed(systems) for name, systems in plan.trainers.items()}
        return replace(plan, systems=renewed(plan.systems), trainers=trainers)

    def _score(self, run: Run, fold: Fold) -> float:
        experiment, matcher = self._plan.experiment, self._plan.scored.matcher
        golds = [GoldKeys(experiment.view(document), matcher) for document in fold.train[0]]
        lists = [run.predictions[gold.document.id].phrases for gold in golds]
        matches = [
            matching.match(gold, phrases, depth(experiment.k, len(gold)))
            for gold, phrases in zip(golds, lists, strict=True)
        ]
        if cutoffs := semantic_cutoffs([experiment.headline]):
            rows = [(g, [p], [m]) for g, p, m in zip(golds, lists, matches, strict=True)]
            matches = [graded for (graded,) in semantic.with_similarities(rows, cutoffs)]
        *_, figures = statistics.measure(matches, experiment)
        return round(figures[experiment.headline] or 0, statistics.DECIMALS)

    def _joined(
        self, parts: list[Run], tried: list[Run], scores: list[list[float]], chosen: list[int]
    ) -> Run:
        search, first, metric = self._search, parts[0], self._plan.experiment.headline
        values = list(map(search.values, search.variants))
        choices = [
            {"chosen": values[number], "documents": len(fold.train[0]), "scores": row}
            for fold, number, row in zip(self._folds, chosen, scores, strict=True)
        ]
        digest = hash_json([metric, chosen, [run.signature for run in (*parts, *tried)]])
        signature = {name: value for run in parts for name, value in run.signature.items()}
        signature["method"] = ",".join(run.signature["method"] for run in parts)
        signature["tuned"] = hashed(f"{'+'.join(search.options)}/{self._source}", digest)
        notices = [self._told(chosen), *(text for run in parts for text in run.notices)]
        if failed := sum(bool(found.error) for run in tried for found in run.predictions.values()):
            notices.append(f"While {first.name} was tuned, {failed:,} answers failed and scored 0.")
        specification = search.method.specification
        methods = {self._system.name: specification} if specification else ()
        return replace(
            first,
            predictions={name: found for run in parts for name, found in run.predictions.items()},
            signature=signature,
            experiment=replace(first.experiment, methods=methods),
            notices=tuple(dict.fromkeys(notices)),
            tuning={"metric": metric, "on": self._source, "tried": values, "choices": choices},
            learning=self._learning(parts, chosen),
        )

    def _learning(self, parts: list[Run], chosen: list[int]) -> Learning:
        """Each fold has the extractor of its own choice."""
        runs, extractors = dict(zip(dict.fromkeys(chosen), parts, strict=True)), []
        for fold, choice in zip(self._folds, chosen, strict=True):
            number = splits.fold_number(fold.test[0], self._plan.experiment.seed)
            own = [one for one in runs[choice].learning.extractors if one.fold in (None, number)]
            extractors += [replace(one, fold=number) for one in own] if len(chosen) > 1 else own
        sizes = filter(None, (run.learning.documents for run in parts))
        return Learning(THIS_SET, max(sizes, default=None), tuple(extractors))

    def _told(self, chosen: list[int]) -> str:
        search, counts = self._search, Counter(chosen).most_common()
        names = [":".join(format_options(search.values(one))) for one in search.variants]
        picks = ", ".join(f"{names[number]} in {count}" for number, count in counts)
        result = f"{picks} of {len(chosen)} folds" if len(chosen) > 1 else names[chosen[0]]
        place = "for each fold on the other folds"
        if self._avoids_train:
            place += " (it may have learned from the train split, and there is no dev split)"
        if self._source != _FOLDS:
            place = f"on the {self._source} split ({len(self._folds[0].train[0]):,} documents)"
        metric, average = self._plan.experiment.headline, self._plan.experiment.average
        metric += "" if average == "macro" else f" (--average {average})"
        return (
            f"{self._system.label} was tuned {place}, by {metric}, among "
            f"{len(search.variants)} settings. Chosen: {result}."
        )


def _nested(plan: Plan, source: Sample, fold: Fold) -> Plan:
    """An evaluation that uses only what the model for `fold.test` may learn from."""
    scored = replace(source, documents=fold.train[0])
    outer = next(other for other in plan.folds if fold.test[0] in other.test)
    training = tuple(
        scored
        if (sample.set_name, sample.split) == (source.set_name, source.split)
        else replace(sample, documents=documents)
        for sample, documents in zip(plan.training, outer.train, strict=True)
    )
    folds = splits.make_folds(scored, training, plan.experiment)
    return replace(plan, scored=scored, training=training, folds=folds)
