"""Fit supervised methods on a gold set, and store the models that `extract` then uses."""

from collections.abc import Sequence
from dataclasses import replace
from shlex import quote
from typing import Any

from workbench.build.options import TrainOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import Plan, choose_gold, make_plan, open_systems
from workbench.evaluation.splits import Fold, Sample, fold_number, hold_out, training_sample
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.methods.ranker.model import SHIPPED, SHIPPED_SOURCES
from workbench.methods.registry import choose_methods
from workbench.methods.supervised import Learner, Supervised
from workbench.options import DEFAULT
from workbench.runs.calling import Caller
from workbench.runs.models import LoadedModel, model_slot, save_model
from workbench.runs.train import Training, told_failures, told_limit, train
from workbench.runtime.workers import Workers
from workbench.store.slots import Slot
from workbench.workspace import Workspace


def store_models(
    workspace: Workspace, experiment: Experiment, options: TrainOptions
) -> list[dict[str, Any]]:
    """On the set's train split if it has one, else on all of it. Returns facts on each model."""
    learners, name, force = _learners(experiment, options), options.name, options.force
    if name in SHIPPED_SOURCES:
        raise WorkbenchError(f"'{name}' names a model that comes with the workbench. Use another.")
    if len(experiment.gold) > 1:
        raise WorkbenchError("A model is trained on one gold set. Name one with --gold.")
    plans: list[tuple[Plan, dict[Training, Slot]]] = []
    for language, gold in choose_gold(workspace, experiment):
        plan = _plan(workspace, experiment, options, language, gold)
        ids = list(map(set, plan.folds[0].training_ids))
        slots = {
            Training(system, ids, gold.documents): model_slot(
                workspace, learners[system.name], system.resources, name
            )
            for system in plan.learners
        }
        if len({slot.folder for slot in slots.values()}) < len(slots):
            raise WorkbenchError(
                "Two of these methods differ only in their options, and would be stored in the "
                "same place. Train them one at a time, each with a --name of its own."
            )
        for slot in slots.values():
            slot.check_free(force)
        plans.append((plan, slots))

    # Nothing is stored until all are trained, so that an error leaves the workspace as it was.
    is_parallel = all(method.execution.parallel == "processes" for method in learners.values())
    with Caller(workspace.replies, options.workers if is_parallel else Workers(1)) as caller:
        for plan, slots in plans:
            train(list(slots), list(map(plan.training_source, plan.training)), caller)
    return [
        _store(training, plan.training, slot, force)
        for plan, slots in plans
        for training, slot in slots.items()
    ]


def _plan(
    workspace: Workspace,
    experiment: Experiment,
    options: TrainOptions,
    language: Language,
    gold: GoldSet,
) -> Plan:
    """Its one fold has the documents to learn from."""
    methods = {method.label: method for method in choose_methods(experiment.methods).values()}
    if not options.as_evaluated:
        if experiment.train_on or experiment.train_limit or options.fold is not None:
            raise WorkbenchError("--train-on, --train-limit and --fold go with --as-evaluated.")
        sample = training_sample(language, gold, experiment, experiment.split)
        systems = open_systems(workspace, experiment, methods, language)
        fold = Fold((sample.documents[: experiment.limit],), ())
        return Plan(experiment, sample, systems, (sample,), folds=(fold,))
    plan = make_plan(workspace, experiment, methods, language, gold, required=True)
    if options.fold is None:
        whole = hold_out(plan.scored, [()], plan.training, experiment.train_limit)
        return plan if len(plan.folds) == 1 else replace(plan, folds=tuple(whole))
    folds = {fold_number(fold.test[0], experiment.seed): fold for fold in plan.folds}
    if len(folds) == 1 or options.fold not in folds:
        raise WorkbenchError(f"This evaluation has no fold {options.fold}. Leave out --fold.")
    return replace(plan, folds=(folds[options.fold],))


def _store(
    training: Training, samples: Sequence[Sample], slot: Slot, force: bool
) -> dict[str, Any]:
    opened, first, count = training.opened, samples[0], len(training.documents)
    lang, names = opened.resources.language.code, "+".join(sample.gold.name for sample in samples)
    model, folder = opened.method, str(slot.folder)
    assert isinstance(model, Learner)
    origin = {"gold": names, "hash": first.gold.hash, "split": first.split, "documents": count}
    origin["seed"] = opened.resources.seed
    with slot.build(force) as draft:
        save_model(draft, LoadedModel(model, opened.resources), training.documents, origin)
    counts = {"candidates": training.candidates, "keyphrases": training.keyphrases}
    # Tags that a text lacks are no candidates, so the count would miss most of their gold.
    is_counted = isinstance(model, Supervised) and not model.learns_absent_gold
    found = f": {training.keyphrases:,} of {training.candidates:,} candidates are gold"
    method = model.name if isinstance(model, Supervised) else model.specification or "MODULE:CLASS"
    announce(
        f"Trained {opened.label} for {lang} on {count:,} documents of '{names}'"
        f"{found if is_counted else ''}.\n"
        f"Use it: workbench extract FILE -l {lang} -m {quote(method)} --model {quote(folder)}\n"
        "To ship it, copy its whole folder, and give the copy's path as --model.\n"
        f"Stored{', with their texts,' if model.most_documents else ''} in {slot.folder}"
    )
    if model.shipped_sources:
        announce("With so few documents it started from the open model, which NOTICE credits.")
    if training.failures:
        notice(told_failures(opened.label, training.failures))
    if training.past_limit:
        notice(told_limit(opened.label, training.past_limit))
    if slot.folder.name == DEFAULT and model.with_shipped_model(SHIPPED):
        notice(
            f"For {lang}, extract now uses this model in place of the shipped one. "
            "To go back, give --model shipped, or delete the model's folder."
        )
    facts = {"lang": lang, "method": opened.label, "gold": names, "documents": count}
    return facts | (counts if training.candidates else {}) | {"folder": folder}


def _learners(experiment: Experiment, options: TrainOptions) -> dict[str, Learner]:
    learners = {}
    for method in choose_methods(experiment.methods).values():
        if options.as_evaluated and isinstance(method, Learner) and method.given_model:
            continue  # as in the evaluation, it only keeps its own training documents out
        if isinstance(method, Learner):
            method.check_storable()
        if not (isinstance(method, Learner) and method.learns):
            raise WorkbenchError(
                f"{method.label} needs no training. Use it as it is: "
                f"workbench extract FILE -l CODE -m {method.label}"
            )
        if method.sees_gold:
            raise WorkbenchError(f"{method.label} reads the answers, so extract could not use it.")
        learners[method.label] = method
    if not learners:
        raise WorkbenchError("Name a method to train, as in -m indoc+qpp.")
    return learners
