"""Fit supervised methods on a gold set, and store the models that `extract` then uses."""

from typing import Any

from workbench.build.options import TrainOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import choose_gold, open_systems
from workbench.evaluation.splits import Sample, training_sample
from workbench.methods.registry import choose_methods
from workbench.methods.supervised import Learner
from workbench.options import DEFAULT
from workbench.runs.calling import Caller
from workbench.runs.models import SHIPPED, LoadedModel, model_slot, save_model
from workbench.runs.train import Training, TrainingSource, told_failures, train
from workbench.runtime.workers import Workers
from workbench.store.slots import Slot
from workbench.workspace import Workspace


def store_models(
    workspace: Workspace, experiment: Experiment, options: TrainOptions
) -> list[dict[str, Any]]:
    """On the set's train split if it has one, else on all of it. Returns facts on each model."""
    learners, name, force = _learners(experiment), options.name, options.force
    if name == SHIPPED:
        raise WorkbenchError(
            f"'{SHIPPED}' names the model that comes with the workbench. Use another."
        )
    if len(experiment.gold) > 1:
        raise WorkbenchError("A model is trained on one gold set. Name one with --gold.")
    plans: list[tuple[Sample, TrainingSource, dict[Training, Slot]]] = []
    for language, gold in choose_gold(workspace, experiment.gold, experiment.langs):
        sample = training_sample(language, gold, experiment, experiment.split)
        systems = {s.label: s for s in open_systems(workspace, experiment, learners, language)}
        documents = sample.documents[: experiment.limit]
        slots = {
            Training(system, [{document.id for document in documents}]): model_slot(
                workspace, learners[system.name], system.resources, name
            )
            for system in systems.values()
        }
        if len({slot.folder for slot in slots.values()}) < len(slots):
            raise WorkbenchError(
                "Two of these methods differ only in their options, and would be stored in the "
                "same place. Train them one at a time, each with a --name of its own."
            )
        for slot in slots.values():
            slot.check_free(force)
        plans.append((sample, TrainingSource(language, sample.matcher, documents, systems), slots))

    # Nothing is stored until all are trained, so that an error leaves the workspace as it was.
    is_parallel = all(method.execution.parallel == "processes" for method in learners.values())
    with Caller(workspace.replies, options.workers if is_parallel else Workers(1)) as caller:
        for _, source, slots in plans:
            train(list(slots), [source], caller)
    return [
        _store(training, sample, slot, force)
        for sample, _, slots in plans
        for training, slot in slots.items()
    ]


def _store(training: Training, sample: Sample, slot: Slot, force: bool) -> dict[str, Any]:
    opened, gold, count = training.opened, sample.gold, len(training.documents)
    model = opened.method
    assert isinstance(model, Learner)
    origin = {"gold": gold.name, "hash": gold.hash, "split": sample.split, "documents": count}
    origin["seed"] = opened.resources.seed
    with slot.build(force) as draft:
        save_model(draft, LoadedModel(model, opened.resources), training.documents, origin)
    counts = {"candidates": training.candidates, "keyphrases": training.keyphrases}
    found = f": {training.keyphrases:,} of {training.candidates:,} candidates are gold"
    announce(
        f"Trained {opened.label} for {gold.lang} on {count:,} documents of '{gold.name}'"
        f"{found if training.candidates else ''}.\n"
        f"Stored{', with their texts,' if model.most_documents else ''} in {slot.folder}"
    )
    if training.failures:
        notice(told_failures(opened.label, training.failures))
    if slot.folder.name == DEFAULT and model.with_shipped_model():
        notice(
            f"For {gold.lang}, extract now uses this model in place of the shipped one. "
            "To go back, give --model shipped, or delete the model's folder."
        )
    facts = {"lang": gold.lang, "method": opened.label, "gold": gold.name, "documents": count}
    return facts | (counts if training.candidates else {}) | {"folder": str(slot.folder)}


def _learners(experiment: Experiment) -> dict[str, Learner]:
    learners = {}
    for method in choose_methods(experiment.methods).values():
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
