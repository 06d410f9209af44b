"""A dry run: what an evaluation would ask of language models. Nothing is sent or discarded."""

from itertools import chain
from typing import Any

from workbench.evaluation.asking import Questions
from workbench.evaluation.evaluate import prepare
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import Plan, System
from workbench.evaluation.tuning import Tuning
from workbench.methods.llm.method import Llm, nothing_to_estimate
from workbench.workspace import Workspace


def estimate(workspace: Workspace, experiment: Experiment, fresh: bool) -> list[dict[str, Any]]:
    """For each method that asks a server, over all sets. A tuned one has a row for each setting."""
    ready = prepare(workspace, experiment)
    asked: dict[str, list[Questions]] = {}

    def questions(plan: Plan, system: System) -> Questions:
        assert isinstance(system.method, Llm)
        return Questions(plan, system.method.connected(workspace.replies))

    def add(new: Questions) -> None:
        asked.setdefault(new.llm.label, []).append(new)

    def size(one: Questions) -> int:
        return int(one.llm.estimate(one.requests(), fresh)["input_tokens"])

    for plan in ready.plans:
        for system in (each for each in plan.systems if isinstance(each.method, Llm)):
            if system.name not in ready.searches:
                add(questions(plan, system))
                continue
            trials, finals = Tuning(plan, system, ready.searches[system.name]).plans()
            for trial in trials:
                for variant in trial.systems:
                    add(questions(trial, variant))
            # Which setting wins is not known yet, so the dearest stands for it.
            add(max((questions(each, each.systems[0]) for each in finals), key=size))
    if not asked:
        raise nothing_to_estimate()
    return [
        row[0].llm.estimate(chain.from_iterable(each.requests() for each in row), fresh)
        for row in asked.values()
    ]
