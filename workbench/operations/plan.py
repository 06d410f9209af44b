"""Check and prepare all that one gold set in one language needs, before anything is run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from workbench.errors import MissingError, WorkbenchError, notice
from workbench.evaluation.folds import Lessons, make_folds
from workbench.evaluation.runs import Run
from workbench.evaluation.samples import scored_sample, training_sample
from workbench.evaluation.settings import Settings
from workbench.evaluation.study import System
from workbench.evaluation.trial import Teaching, Trial
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.document import Need
from workbench.operations.selection import Names, choose_teachers, open_systems, split_names
from workbench.workspace import DEFAULT, WORD, Choice, Workspace


@dataclass(frozen=True)
class Planner:
    workspace: Workspace
    methods: Mapping[str, Method]  # by the names of their rows
    settings: Settings
    choice: Choice  # its tokenizer may be a list with commas
    train_on: Names = None
    required: bool = True  # else methods that can't run are left out, with a notice

    def plan(self, language: Language, gold: GoldSet, runs: tuple[Run, ...] = ()) -> Trial:
        matcher = self.settings.matcher(language, gold)
        systems = self.systems(language, self._servable(language))
        methods = [system.method for system in systems]
        sample = scored_sample(gold, matcher, self.settings, methods)
        trial = Trial(language, gold, self.settings, matcher, sample, systems, runs)
        try:
            return self.with_training(trial)
        except WorkbenchError as error:
            others = tuple(system for system in systems if not system.method.learns)
            if self.required or self.train_on or not others:
                raise
            _say_left_out((system.method for system in trial.learners), error)
            return replace(trial, systems=others)

    def systems(self, language: Language, methods: Mapping[str, Method]) -> tuple[System, ...]:
        """With several tokenizers, a method's rows stand together: likey@word, likey@stem."""
        choices = self._choices
        rows = [
            open_systems(
                self.workspace,
                language,
                methods,
                choice,
                self.settings.seed,
                f"@{choice.tokenizer}" * (len(choices) > 1),
            )
            for choice in choices
        ]
        return tuple(system for variants in zip(*rows, strict=True) for system in variants)

    def with_training(self, trial: Trial) -> Trial:
        if not trial.learners:
            if self.train_on:
                raise WorkbenchError(
                    "--train-on has no effect, since none of these methods learns. "
                    "Leave it out, or add one that does, such as -m ranker."
                )
            return trial
        teachers = choose_teachers(self.workspace, self.train_on, trial.gold)
        teachings = tuple(
            self._teaching(trial, *teacher)
            for teacher in teachers or [(trial.language, trial.gold)]
        )
        lessons = [teaching.lessons for teaching in teachings]
        folds = make_folds(trial.gold, trial.sample, lessons, self.settings)
        return replace(trial, teachings=teachings, folds=folds)

    def left_out(self, trial: Trial) -> list[str]:
        """A notice for the report, if the trial lacks some of the methods."""
        ran = {system.method.label for system in trial.systems}
        labels = ", ".join(name for name, each in self.methods.items() if each.label not in ran)
        text = f"Could not be run: {labels}. Ask for them with -m to see why."
        return [text] if labels and not self.required else []

    @property
    def _choices(self) -> list[Choice]:
        names = split_names(self.choice.tokenizer) or [WORD]
        return [replace(self.choice, tokenizer=name) for name in names]

    def _teaching(self, trial: Trial, language: Language, gold: GoldSet) -> Teaching:
        if (gold.lang, gold.name) == (trial.gold.lang, trial.gold.name):
            lessons = Lessons.own(gold, trial.matcher, self.settings, trial.sample)
            return Teaching(lessons, trial.learners)
        matcher = self.settings.matcher(language, gold)
        lessons = Lessons(gold, matcher, training_sample(gold, matcher, self.settings))
        labels = {system.method.label for system in trial.learners}
        methods = {name: each for name, each in self.methods.items() if each.label in labels}
        return Teaching(lessons, self.systems(language, methods))

    def _servable(self, language: Language) -> Mapping[str, Method]:
        methods = self.methods
        if self.required:
            return methods
        # One that was asked for by name is more likely mistyped than not yet built.
        names = {Need.REFERENCE: self.choice.reference, Need.INDEX: self.choice.index}
        named = [need for need, name in names.items() if name != DEFAULT]
        for needs in dict.fromkeys(method.needs for method in methods.values()):
            try:
                for choice in self._choices:
                    self.workspace.resources(language, needs, choice)
            except MissingError as error:
                others = {name: each for name, each in methods.items() if each.needs != needs}
                if not others or any(need in needs for need in named):
                    raise
                _say_left_out((each for each in methods.values() if each.needs == needs), error)
                methods = others
        return methods


def _say_left_out(methods: Iterable[Method], error: WorkbenchError) -> None:
    notice(f"Leaving out {', '.join(dict.fromkeys(method.label for method in methods))}. {error}")
