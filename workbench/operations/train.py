"""Fit supervised methods on a gold set, and store the models that `extract` then uses."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.evaluation.samples import Sample, training_sample
from workbench.evaluation.settings import Settings
from workbench.evaluation.study import Assignment, System, fit, study_all
from workbench.extraction.models import SHIPPED, model_slot_for, save_model
from workbench.goldset.model import GoldSet
from workbench.methods.base import Supervised
from workbench.operations.selection import (
    Methods,
    Names,
    choose_gold,
    choose_methods,
    open_systems,
    split_names,
)
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT, Choice, Workspace


@dataclass(frozen=True)
class Trained:
    lang: str
    method: str
    gold: str
    documents: int
    candidates: int
    keyphrases: int  # the candidates that are gold
    folder: Path


def train(
    workspace: Workspace,
    gold: str | None = None,
    langs: Names = None,
    methods: Methods = "indoc+qpp",
    *,
    name: str = DEFAULT,
    force: bool = False,
    split: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    choice: Choice | None = None,
    workers: Workers | None = None,
) -> list[Trained]:
    """On the set's train split if it has one, else on all of it."""
    settings = Settings(limit=limit, seed=seed)
    learners = _learners(methods)
    if name == SHIPPED:
        raise WorkbenchError(
            f"'{SHIPPED}' names the model that comes with the workbench. Use another."
        )
    if len(split_names(gold)) > 1:
        raise WorkbenchError("A model is trained on one gold set. Name one with --gold.")
    plans: list[tuple[GoldSet, Sample, Assignment]] = []
    for language, gold_set in choose_gold(workspace, gold, langs):
        matcher = settings.matcher(language, gold_set)
        sample = training_sample(gold_set, matcher, settings, split)
        sample = replace(sample, documents=sample.documents[:limit])
        systems = open_systems(workspace, language, learners, choice, seed)
        resources = systems[0].resources
        slots = [model_slot_for(workspace, each, resources, name) for each in learners.values()]
        if len({slot.folder for slot in slots}) < len(slots):
            raise WorkbenchError(
                "Two of these methods differ only in their options, and would be stored in the "
                "same place. Train them one at a time, each with a --name of its own."
            )
        for slot in slots:
            slot.check_free(force)
        plans.append((gold_set, sample, Assignment(sample.documents, systems, matcher, settings)))

    # Nothing is stored until all are fitted, so that an error leaves the workspace as it was.
    fitted: list[tuple[GoldSet, Sample, System, Supervised, int, int]] = []
    for gold_set, sample, assignment in plans:
        studies = list(study_all([assignment], workers or Workers(), f"Training {gold_set.lang}"))
        for system in assignment.systems:
            labels = [study.examples[system.label].labels for study in studies]
            counts = sum(map(len, labels)), sum(int(each.sum()) for each in labels)
            fitted.append((gold_set, sample, system, fit(system, studies), *counts))

    trained = []
    for gold_set, sample, system, model, candidates, keyphrases in fitted:
        count = len(sample.documents)
        origin = {
            "gold": gold_set.name,
            "hash": gold_set.hash,
            "split": sample.split,
            "documents": count,
            "seed": seed,
        }
        save_model(workspace, model, system.resources, name=name, force=force, trained_on=origin)
        folder = model_slot_for(workspace, model, system.resources, name).folder
        if name == DEFAULT and model.with_shipped_model():
            notice(
                f"For {gold_set.lang}, extract now uses this model in place of the shipped one. "
                "To go back, give --model shipped, or delete the model's folder."
            )
        trained.append(
            Trained(
                gold_set.lang, system.label, gold_set.name, count, candidates, keyphrases, folder
            )
        )
    return trained


def _learners(methods: Methods) -> dict[str, Supervised]:
    learners = {}
    for method in choose_methods(methods).values():
        if not (method.learns and isinstance(method, Supervised)):
            raise WorkbenchError(
                f"{method.label} needs no training. Use it as it is: "
                f"workbench extract FILE -l CODE -m {method.label}"
            )
        if method.options.get("absent_gold"):
            raise WorkbenchError(f"{method.label} reads the answers, so extract could not use it.")
        learners[method.label] = method
    if not learners:
        raise WorkbenchError("Name a method to train, as in -m indoc+qpp.")
    return learners
