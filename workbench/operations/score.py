"""Score run files, or a saved evaluation again."""

from inspect import signature
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import Cutoffs
from workbench.evaluation.overview import Evaluation
from workbench.evaluation.saved import holds_evaluation, load_evaluation
from workbench.io.streams import check_files
from workbench.operations.evaluate import evaluate
from workbench.operations.runs import Runs, name_runs
from workbench.operations.selection import Names, split_names
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace


def score(
    workspace: Workspace,
    runs: Runs,
    *,
    baseline: str | None = None,
    k: Cutoffs | None = None,
    metrics: Names = None,
    **options: Any,
) -> Evaluation:
    """`options` are those of `evaluate`. A saved evaluation takes none, and needs no workspace."""
    patterns = name_runs(runs)
    if not patterns:
        raise WorkbenchError("Name a run file, or a folder from evaluate --save.")
    check_files([Path(path).expanduser() for path in patterns.values() if "{" not in path])
    saved = [path for path in map(Path, patterns.values()) if holds_evaluation(path)]
    if not saved:
        options |= {"baseline": baseline, "k": k, "metrics": metrics}
        return evaluate(workspace, methods=(), runs=patterns, workers=Workers(1), **options)
    defaults = signature(evaluate).parameters
    if len(patterns) > 1 or any(value != defaults[name].default for name, value in options.items()):
        raise WorkbenchError(
            f"{saved[0]} is a saved evaluation, with its own gold, documents and matching. "
            "Give it alone. Only --k, --metrics, --baseline and the output can be changed."
        )
    return load_evaluation(saved[0], k, split_names(metrics), baseline)
