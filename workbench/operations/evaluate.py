"""Score methods against stored gold sets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.errors import MissingError, WorkbenchError, notice
from workbench.evaluation.folds import make_folds, scored_sample
from workbench.evaluation.metrics import DEFAULT_CUTOFFS, parse_cutoffs
from workbench.evaluation.results import Evaluation
from workbench.evaluation.settings import Settings
from workbench.evaluation.summary import summarise
from workbench.evaluation.trial import Trial, run_trials
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.document import Need
from workbench.methods.registry import PAPER_METHODS
from workbench.operations.selection import Methods, Names, choose_gold, choose_methods, open_systems
from workbench.parallel import Workers
from workbench.workspace import DEFAULT, Choice, Workspace


def evaluate(
    workspace: Workspace,
    gold: str | None = None,
    langs: Names = None,
    methods: Methods = None,
    *,
    k: str | int | Iterable[str | int] = DEFAULT_CUTOFFS,
    match: str = "stem",
    split: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    choice: Choice | None = None,
    workers: Workers | None = None,
) -> Evaluation:
    """Without `methods`, those of the two papers that the workspace can serve."""
    settings = Settings(parse_cutoffs(k), match, split, limit, seed)
    asked = choose_methods(methods)
    wanted = asked or choose_methods(PAPER_METHODS)
    # All languages are checked before the first is run, which may take hours.
    trials = [
        _plan(workspace, language, gold_set, wanted, settings, choice, required=bool(asked))
        for language, gold_set in choose_gold(workspace, gold, langs)
    ]
    outcomes = run_trials(trials, workers or Workers())
    sections = [
        summarise(trial, found, _left_out(trial, wanted))
        for trial, found in zip(trials, outcomes, strict=True)
    ]
    return Evaluation(settings, tuple(sections))


def _plan(
    workspace: Workspace,
    language: Language,
    gold: GoldSet,
    methods: Sequence[Method],
    settings: Settings,
    choice: Choice | None,
    required: bool,
) -> Trial:
    matcher = settings.matcher(language, gold)
    sample = scored_sample(gold, matcher, settings)
    if not required:
        methods = _servable(workspace, language, methods, choice or Choice())
    systems = open_systems(workspace, language, methods, choice, settings.seed)
    trial = Trial(language, gold, settings, matcher, sample, systems)
    if not trial.learners:
        return trial
    try:
        return replace(trial, folds=make_folds(gold, sample, matcher, settings.seed))
    except WorkbenchError as error:
        others = tuple(system for system in systems if system not in trial.learners)
        if required or not others:
            raise
        _say_left_out([system.method for system in trial.learners], error)
        return replace(trial, systems=others)


def _servable(
    workspace: Workspace, language: Language, methods: Sequence[Method], choice: Choice
) -> Sequence[Method]:
    # One that was asked for by name is more likely mistyped than not yet built.
    names = {Need.REFERENCE: choice.reference, Need.INDEX: choice.index}
    named = [need for need, name in names.items() if name != DEFAULT]
    for needs in dict.fromkeys(method.needs for method in methods):
        try:
            workspace.resources(language, needs, choice)
        except MissingError as error:
            others = [method for method in methods if method.needs != needs]
            if not others or any(need in needs for need in named):
                raise
            _say_left_out([method for method in methods if method not in others], error)
            methods = others
    return methods


def _say_left_out(methods: Iterable[Method], error: WorkbenchError) -> None:
    notice(f"Leaving out {', '.join(method.label for method in methods)}. {error}")


def _left_out(trial: Trial, wanted: Iterable[Method]) -> list[str]:
    ran = [system.method for system in trial.systems]
    labels = ", ".join(method.label for method in wanted if method not in ran)
    return [f"Could not be run: {labels}. Ask for them with -m to see why."] if labels else []
