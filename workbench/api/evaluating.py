"""The jobs that run methods on gold sets. Their keywords are the fields of `Experiment`."""

from typing import TYPE_CHECKING, Any

from workbench.api.base import Facts, InWorkspace, Place, takes
from workbench.errors import notice_in_report
from workbench.evaluation.experiment import (
    EVALUATE_OPTIONS,
    INSPECT_OPTIONS,
    SCORE_OPTIONS,
    Experiment,
)
from workbench.methods.registry import Methods
from workbench.options import Names
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT, WORD

if TYPE_CHECKING:
    from workbench.evaluation.diagnostics import Inspection
    from workbench.evaluation.scores import Scores
    from workbench.render.report import Report


class Evaluating(InWorkspace):
    @takes(EVALUATE_OPTIONS)
    def evaluate(
        self,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = None,
        *,
        experiment: Place | None = None,
        fresh: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> "Report":
        """Score methods, and other tools' runs, against stored gold sets.

        `experiment` is a TOML file with more options. Answers are stored as they are made, and a
        later call uses them unless it is `fresh`.
        """
        from workbench.evaluation.evaluate import evaluate
        from workbench.evaluation.experiment_file import build_experiment

        given = options | {"gold": gold, "langs": langs, "methods": methods}
        chosen, workers = build_experiment(experiment, given), Workers(jobs, scheduler)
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

    @takes(INSPECT_OPTIONS)
    def inspect(
        self,
        id: str,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = None,
        *,
        k: int | str = 10,
        jobs: int | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> "Inspection":
        """One document's hits and wrong phrases, and the cause of each miss."""
        from workbench.evaluation.evaluate import inspect_document

        given = options | {"gold": gold, "langs": langs, "methods": methods, "k": k}
        workers = Workers(jobs, scheduler)
        found = inspect_document(self._workspace, str(id), Experiment.of(given), workers)
        for text in found.notices:
            notice_in_report(text)
        return found

    def train(
        self,
        gold: str | None = None,
        langs: Names = None,
        methods: Methods = "indoc+qpp",
        *,
        name: str = DEFAULT,
        force: bool = False,
        split: str | None = None,
        limit: int | None = None,
        seed: int = 0,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[Facts]:
        """Store the models that `extract`, and a method's option `model`, then use."""
        from workbench.build.model import train

        given: dict[str, Any] = {"gold": gold, "langs": langs, "methods": methods}
        given |= {"split": split, "limit": limit, "seed": seed}
        given |= {"tokenizer": tokenizer, "reference": reference, "index": index}
        return train(self._workspace, Experiment.of(given), name, force, Workers(jobs, scheduler))


def _report(scores: "Scores") -> "Report":
    from workbench.render.report import Report

    for text in scores.notices:
        notice_in_report(text)
    return Report(scores.experiment, scores.sections, scores.closing_notices)
