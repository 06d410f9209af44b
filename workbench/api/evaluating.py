"""The jobs that compare methods: on gold sets, or by a judge on documents without gold."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from workbench.api.base import InWorkspace, takes
from workbench.build.options import TRAIN_OPTIONS, TrainOptions
from workbench.errors import notice_in_report
from workbench.evaluation import experiment
from workbench.evaluation.experiment import Experiment, RunOptions
from workbench.judging.options import JUDGE_OPTIONS, JudgeOptions, judge_key
from workbench.methods.registry import Methods
from workbench.options import Names
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.api.judging import Judging
    from workbench.evaluation.diagnostics import Inspection
    from workbench.evaluation.results import Scores
    from workbench.render.report import Report


class Evaluating(InWorkspace):
    @takes(experiment.EVALUATE_OPTIONS, RunOptions.declared())
    def evaluate(
        self, gold: Names = None, langs: Names = None, methods: Methods = None, **options: Any
    ) -> "Report":
        """Score methods, and other tools' runs, against stored gold sets.

        `experiment` is a TOML file with more options. Answers are stored as they are made, and a
        later call uses them unless it is `fresh`.
        """
        from workbench.build.demo import demo_notice
        from workbench.evaluation.evaluate import evaluate
        from workbench.evaluation.experiment_file import with_changes_told

        run = RunOptions.among(options)
        with self._experiment(run, gold=gold, langs=langs, methods=methods, **options) as ready:
            scores = evaluate(*ready, run.workers, run.fresh)
        if scores.experiment.demo:
            scores = replace(scores, closing_notices=(demo_notice(scores),))
        return _report(with_changes_told(scores))

    @takes(experiment.EVALUATE_OPTIONS, RunOptions.declared())
    def estimate_evaluation(
        self, gold: Names = None, langs: Names = None, methods: Methods = None, **options: Any
    ) -> list[dict[str, Any]]:
        """The requests, tokens and cost that `evaluate` would take for `llm`. Nothing is sent."""
        from workbench.evaluation.evaluate import estimate

        run = RunOptions.among(options)
        with self._experiment(run, gold=gold, langs=langs, methods=methods, **options) as ready:
            return estimate(*ready, run.fresh)

    def _experiment(
        self, run: RunOptions, **options: Any
    ) -> AbstractContextManager[tuple[Workspace, Experiment]]:
        """The experiment, and the workspace to carry it out in."""
        from workbench.build.demo import demo_workspace
        from workbench.evaluation.experiment_file import build_experiment

        given = {name: options.get(name) for name in experiment.EVALUATE_OPTIONS}
        chosen = self._with_current_gold(), build_experiment(run.experiment, given)
        return demo_workspace(*chosen, run.workers) if chosen[1].demo else nullcontext(chosen)

    @takes(experiment.SCORE_OPTIONS)
    def score(self, runs: Any, gold: Names = None, langs: Names = None, **options: Any) -> "Report":
        """One report from runs, saved evaluations and reports. The other arguments pick rows."""
        from workbench.evaluation.merge import score

        given = options | {"runs": runs, "gold": gold, "langs": langs}
        return _report(score(self._with_current_gold(), given))

    @takes(experiment.INSPECT_OPTIONS, Workers.declared())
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
        found = inspect_document(self._with_current_gold(), str(id), chosen, workers)
        for text in found.notices:
            notice_in_report(text)
        return found

    @takes(TRAIN_OPTIONS)
    def train(
        self,
        gold: Names = None,
        langs: Names = None,
        methods: Methods = "indoc+qpp",
        **options: Any,
    ) -> list[dict[str, Any]]:
        """Store the models that `extract`, and a method's option `model`, then use."""
        from workbench.build.model import store_models

        given = options | {"gold": gold, "langs": langs, "methods": methods}
        chosen = Experiment.among(given), TrainOptions.among(given)
        return store_models(self._with_current_gold(), *chosen)

    @takes(JUDGE_OPTIONS)
    def judge(
        self,
        documents: Any = None,
        lang: str | None = None,
        methods: Methods = None,
        **options: Any,
    ) -> "Judging":
        """Begin to judge the methods' phrases on a sample of the documents, or go on with that.

        `documents` are paths, dicts or a DataFrame, and are needed only to draw the sample. Methods
        and runs join those that the judgments have already.
        """
        from workbench.api.judging import Judging
        from workbench.judging.opening import open_session

        chosen = JudgeOptions.of(options | {"lang": lang, "methods": methods})
        judge = judge_key(chosen.judge)
        return Judging(open_session(self._workspace, documents, chosen), judge)


def _report(scores: "Scores") -> "Report":
    from workbench.render.report import Report

    for text in scores.notices:
        notice_in_report(text)
    return Report(scores.experiment, scores.sections, scores.closing_notices, scores.left_out)
