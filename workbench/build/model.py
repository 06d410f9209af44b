"""Fit supervised methods on a gold set, and store the models that `extract` then uses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from workbench.errors import WorkbenchError, announce, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import System, choose_gold, open_systems
from workbench.evaluation.runner import Fitting, perform_all
from workbench.evaluation.splits import Sample, training_sample
from workbench.evaluation.tasks import Task
from workbench.extraction.models import SHIPPED, model_slot, save_examples, save_model
from workbench.methods.base import Method
from workbench.methods.llm.examples import choose_examples
from workbench.methods.llm.method import Llm
from workbench.methods.registry import choose_methods
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT, Workspace


def train(
    workspace: Workspace, experiment: Experiment, name: str, force: bool, workers: Workers
) -> list[dict[str, Any]]:
    """On the set's train split if it has one, else on all of it. Returns facts on each model."""
    learners = _learners(experiment)
    if name == SHIPPED:
        raise WorkbenchError(
            f"'{SHIPPED}' names the model that comes with the workbench. Use another."
        )
    if len(experiment.gold) > 1:
        raise WorkbenchError("A model is trained on one gold set. Name one with --gold.")
    if any(isinstance(each, Llm) for each in learners.values()):
        return _store_examples(workspace, experiment, learners, name, force)
    plans = []
    for language, gold in choose_gold(workspace, experiment.gold, experiment.langs):
        sample = training_sample(language, gold, experiment, experiment.split)
        systems = open_systems(workspace, experiment, learners, language)
        slots = [model_slot(workspace, each.method, each.resources, name) for each in systems]
        if len({slot.folder for slot in slots}) < len(slots):
            raise WorkbenchError(
                "Two of these methods differ only in their options, and would be stored in the "
                "same place. Train them one at a time, each with a --name of its own."
            )
        for slot in slots:
            slot.check_free(force)
        plans.append((replace(sample, documents=sample.documents[: experiment.limit]), systems))

    # Nothing is stored until all are fitted, so that an error leaves the workspace as it was.
    fitted = [
        (
            sample,
            system,
            each.model(),
            {"candidates": each.candidates, "keyphrases": each.keyphrases},
        )
        for sample, systems in plans
        for system, each in _fittings(sample, systems, workers).items()
    ]
    trained = []
    for sample, system, model, counts in fitted:
        gold, count = sample.gold, len(sample.documents)
        slot = model_slot(workspace, model, system.resources, name)
        origin = {"gold": gold.name, "hash": gold.hash, "split": sample.split, "documents": count}
        origin["seed"] = experiment.seed
        save_model(slot, model, system.resources, sample.documents, origin, force)
        announce(
            f"Trained {system.label} for {gold.lang} on {count:,} documents of '{gold.name}': "
            f"{counts['keyphrases']:,} of {counts['candidates']:,} candidates are gold.\n"
            f"Stored in {slot.folder}"
        )
        if name == DEFAULT and model.with_shipped_model():
            notice(
                f"For {gold.lang}, extract now uses this model in place of the shipped one. "
                "To go back, give --model shipped, or delete the model's folder."
            )
        facts = {"lang": gold.lang, "method": system.label, "gold": gold.name, "documents": count}
        trained.append(facts | counts | {"folder": str(slot.folder)})
    return trained


def _store_examples(
    workspace: Workspace,
    experiment: Experiment,
    learners: Mapping[str, Method],
    name: str,
    force: bool,
) -> list[dict[str, Any]]:
    """To train `llm` is to choose its examples. That takes no server."""
    llm, *others = learners.values()
    if others or not isinstance(llm, Llm):
        raise WorkbenchError("Store the examples of llm by a command of their own.")
    chosen = []
    for language, gold in choose_gold(workspace, experiment.gold, experiment.langs):
        sample = training_sample(language, gold, experiment, experiment.split)
        slot = workspace.model_slot(gold.lang, llm.name, name=name)
        slot.check_free(force)
        documents = sample.documents[: experiment.limit]
        chosen.append((sample, slot, choose_examples(llm.examples, [(language, documents)])))
    stored = []
    for sample, slot, examples in chosen:
        gold, count = sample.gold, len(examples)
        origin = {"gold": gold.name, "hash": gold.hash, "split": sample.split, "documents": count}
        save_examples(slot, examples, origin | {"seed": experiment.seed}, force)
        announce(
            f"Chose {count:,} documents of '{gold.name}' as the examples of llm for {gold.lang}.\n"
            f"Stored, with their texts, in {slot.folder}"
        )
        facts = {"lang": gold.lang, "method": llm.label, "gold": gold.name, "documents": count}
        stored.append(facts | {"folder": str(slot.folder)})
    return stored


def _learners(experiment: Experiment) -> dict[str, Method]:
    learners = {method.label: method for method in choose_methods(experiment.methods).values()}
    for label, method in learners.items():
        if isinstance(method, Llm) and not method.learns:
            raise WorkbenchError("To train llm is to store examples. Say how many: llm:examples=3")
        if not method.learns:
            raise WorkbenchError(
                f"{label} needs no training. Use it as it is: "
                f"workbench extract FILE -l CODE -m {label}"
            )
        if method.sees_gold:
            raise WorkbenchError(f"{label} reads the answers, so extract could not use it.")
    if not learners:
        raise WorkbenchError("Name a method to train, as in -m indoc+qpp.")
    return learners


def _fittings(sample: Sample, systems: Sequence[System], workers: Workers) -> dict[System, Fitting]:
    by_label = {system.label: system for system in systems}
    task = Task([(each, frozenset(by_label)) for each in sample.documents], systems, sample.matcher)
    if any(system.method.parallel != "processes" for system in systems):
        workers = Workers(1)
    fittings = {system: Fitting(system, len(sample.documents)) for system in systems}
    for _, outputs in perform_all([task], workers, f"Training {sample.gold.lang}"):
        for label, by_id in outputs.items():
            for name, (prediction, example) in by_id.items():
                if example is None:
                    raise WorkbenchError(f"{label} failed on '{name}': {prediction.error}")
                fittings[by_label[label]].add(example)
    return fittings
