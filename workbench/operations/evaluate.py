"""Score methods, and other tools' runs, against stored gold sets."""

from collections.abc import Mapping
from contextlib import suppress

from workbench.errors import WorkbenchError
from workbench.evaluation.compare import baselines, with_statistics
from workbench.evaluation.metrics import Cutoffs
from workbench.evaluation.overview import Evaluation
from workbench.evaluation.settings import TEXT, Settings
from workbench.evaluation.summary import summarise
from workbench.evaluation.trial import Trial, run_trials
from workbench.methods.base import Method
from workbench.methods.registry import PAPER_METHODS
from workbench.operations.plan import Planner
from workbench.operations.runs import Runs, name_runs, open_runs
from workbench.operations.selection import Methods, Names, choose_gold, choose_methods, split_names
from workbench.runtime.workers import Workers
from workbench.workspace import Choice, Workspace


def evaluate(
    workspace: Workspace,
    gold: Names = None,
    langs: Names = None,
    methods: Methods = None,
    *,
    runs: Runs = None,
    separator: str | None = None,
    baseline: str | None = None,
    k: Cutoffs | None = None,
    metrics: Names = None,
    match: str = "stem",
    precision: str = "k",
    link_texts: bool = False,
    field: str = TEXT,
    split: str | None = None,
    limit: int | None = None,
    train_on: Names = None,
    train_limit: int | None = None,
    seed: int = 0,
    choice: Choice = Choice(),
    workers: Workers = Workers(),
) -> Evaluation:
    """`methods=None` takes those of the two papers that the workspace can serve.

    `choice.tokenizer` may name several, with commas.
    """
    settings = Settings(
        match=match,
        precision=precision,
        link_texts=link_texts,
        field=field,
        split=split,
        limit=limit,
        train_limit=train_limit,
        seed=seed,
    ).showing(k, split_names(metrics))
    patterns = name_runs(runs)
    asked = choose_methods(methods)
    required = bool(asked) or (methods is not None and bool(patterns))
    wanted = asked if required else choose_methods(PAPER_METHODS)
    if baseline and wanted and baseline not in (*wanted, *patterns, *split_names(choice.tokenizer)):
        baseline, wanted = _with_baseline(baseline, wanted)
    planner = Planner(workspace, wanted, settings, choice, split_names(train_on), required)
    sets = choose_gold(workspace, gold, langs)
    # All languages are checked before the first is run, which may take hours.
    trials = [
        planner.plan(language, gold_set, found)
        for (language, gold_set), found in zip(
            sets, open_runs(patterns, sets, separator), strict=True
        )
    ]
    for trial in trials:
        baselines(_labels(trial), baseline)
    sections = (
        with_statistics(summarise(trial, outcomes, planner.left_out(trial)), baseline)
        for trial, outcomes in zip(trials, run_trials(trials, workers), strict=True)
    )
    return Evaluation(settings, tuple(sections), baseline)


def _with_baseline(baseline: str, methods: Mapping[str, Method]) -> tuple[str, dict[str, Method]]:
    """A method joins the table if it isn't there. Any other name is checked against the rows."""
    with suppress(WorkbenchError, ValueError):
        (method,) = choose_methods(baseline).values()
        name = next((name for name, each in methods.items() if each == method), method.label)
        return name, dict(methods) if name in methods else {name: method, **methods}
    return baseline, dict(methods)


def _labels(trial: Trial) -> list[str]:
    labels = [system.label for system in trial.systems]
    for run in trial.runs:
        if run.name in labels:
            raise WorkbenchError(
                f"A run and a method are both called '{run.name}'. Name the run: --run NAME=FILE"
            )
    return labels + [run.name for run in trial.runs]
