"""A dry run: what an evaluation would ask of language models. Nothing is sent or discarded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from workbench.evaluation.evaluate import prepare
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import Plan
from workbench.evaluation.runner import make_runs
from workbench.evaluation.tuning import Tuning
from workbench.runs.calling import Caller
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace


def estimate(workspace: Workspace, experiment: Experiment, fresh: bool) -> list[dict[str, Any]]:
    """For each method that asks a server, over all sets. A tuned one has a row for each setting."""

    def estimated(plans: Sequence[Plan]) -> list[dict[str, Any]]:
        with Caller(workspace.replies, Workers(1), fresh) as caller:
            caller.mode = "estimate"
            make_runs(workspace.runs, plans, caller)
            return caller.estimates()

    ready, asking = prepare(workspace, experiment), []
    for plan in ready.plans:
        for opened in (opened for opened in plan.systems if opened.method.execution.on_server):
            if opened.name in ready.searches:
                trials, finals = Tuning(plan, opened, ready.searches[opened.name]).plans()
                # Which setting wins is not known yet, so the dearest stands for it.
                asking += [*trials, max(finals, key=lambda p: estimated([p])[0]["input_tokens"])]
            else:
                asking.append(replace(plan, systems=(opened,)))
    return estimated(asking)
