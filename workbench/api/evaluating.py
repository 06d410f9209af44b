"""The jobs that run methods on gold sets. Their keywords are the fields of `Experiment`."""

from typing import TYPE_CHECKING, Any

from workbench.api.base import Facts, InWorkspace, Place, takes
from workbench.errors import notice_in_report
from workbench.evaluation.experiment import (
    EVALUATE_OPTIONS,
    INSPECT_OPTIONS,
    SCORE_OPTIONS,
    TRAIN_OPTIONS,
    Experiment,
)
from workbench.methods.registry import Methods
from workbench.options import Names
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT

if TYPE_CHECKING:
    from workbench.evaluation.diagnostics import Inspection
    from workbench.evaluation.scores import Scores
    from workbench.render.report import Report


class Evaluating(InWorkspace):
    @takes(EVALUATE_OPTIONS, Workers.declared())
    def evaluate(
        self,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = None,
        *,
        experiment: Place | None = None,
        fresh: bool = False,
        **options: Any,
    ) -> "Report":
        """Score methods, and other tools' runs, against stored gold sets.

        `experiment` is a TOML file with more options. Answers are stored as they are made, and a
        later call uses them unless it is `fresh`.
        """
        from workbench.evaluation.evaluate import evaluate
        from workbench.evaluation.experiment_file import build_experiment

        workers = Workers.of({name: options.pop(name, None) for name in Workers.declared()})
        given = options | {"gold": gold, "langs": langs, "methods": methods}
        chosen = build_experiment(experiment, given)
        if chosen.demo:
            from workbench.build.demo import evaluate_demo

            return _report(evaluate_demo(self._workspace, chosen, workers, fresh))
        return _report(evaluate(self._workspace, chosen, workers, fresh))

    @takes(EVALUATE_OPTIONS)
    def estimate_evaluation(
        self,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = None,
        *,
        experiment: Place | None = None,
        fresh: bool = False,
        **options: Any,
    ) -> list[Facts]:
        """The requests, tokens and cost that `evaluate` would take for `llm`. Nothing is sent."""
        from workbench.evaluation.estimate import estimate
        from workbench.evaluation.experiment_file import build_experiment

        given = options | {"gold": gold, "langs": langs, "methods": methods}
        if (chosen := build_experiment(experiment, given)).demo:
            from workbench.build.demo import demo_workspace

            with demo_workspace(self._workspace, chosen) as (workspace, on_demo):
                return estimate(workspace, on_demo, fresh)
        return estimate(self._workspace, chosen, fresh)

    @takes(SCORE_OPTIONS)
    def score(self, runs: Any, gold: Names = None, langs: Names = None, **options: Any) -> "Report":
        """One report from runs, saved evaluations and reports.

        `gold`, `langs` and `methods` pick from them.
        """
        from workbench.evaluation.merge import score

        return _report(
            score(self._workspace, options | {"runs": runs, "gold": gold, "langs": langs})
        )

    @takes(INSPECT_OPTIONS, Workers.declared())
    def inspect(
        self,
        id: str,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = None,
        *,
        k: int | str = 10,
        **options: Any,
    ) -> "Inspection":
        """One document's hits and wrong phrases, and the cause of each miss."""
        from workbench.evaluation.evaluate import inspect_document

        given = options | {"gold": gold, "langs": langs, "methods": methods, "k": k}
        chosen, workers = Experiment.among(given), Workers.among(given)
        found = inspect_document(self._workspace, str(id), chosen, workers)
        for text in found.notices:
            notice_in_report(text)
        return found

    @takes(TRAIN_OPTIONS, Workers.declared())
    def train(
        self,
        gold: str | None = None,
        langs: Names = None,
        methods: Methods = "indoc+qpp",
        *,
        name: str = DEFAULT,
        force: bool = False,
        **options: Any,
    ) -> list[Facts]:
        """Store the models that `extract`, and a method's option `model`, then use."""
        from workbench.build.model import store_models

        given = options | {"gold": gold, "langs": langs, "methods": methods}
        chosen, workers = Experiment.among(given), Workers.among(given)
        return store_models(self._workspace, chosen, name, force, workers)


def _report(scores: "Scores") -> "Report":
    from workbench.render.report import Report

    for text in scores.notices:
        notice_in_report(text)
    return Report(scores.experiment, scores.sections, scores.closing_notices)
