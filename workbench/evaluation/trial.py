"""Run systems on gold sets, and train those that learn on what they are not scored on."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from workbench.evaluation.answers import Outcome
from workbench.evaluation.folds import Fold, Lessons
from workbench.evaluation.metrics import depth
from workbench.evaluation.runs import Run
from workbench.evaluation.samples import Sample
from workbench.evaluation.settings import Settings
from workbench.evaluation.study import Assignment, Study, System, fit, study_all
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.text.matching import Matcher

Outcomes = dict[str, tuple[Outcome, ...]]  # by label, in the order of the sample


@dataclass(frozen=True)
class Teaching:
    """One gold set to learn from, and the learners as they run in its language."""

    lessons: Lessons
    learners: tuple[System, ...]


@dataclass(frozen=True)
class Trial:
    """One gold set in one language, checked and ready to run."""

    language: Language
    gold: GoldSet
    settings: Settings
    matcher: Matcher
    sample: Sample
    systems: tuple[System, ...]
    runs: tuple[Run, ...] = ()
    # Only if a system learns:
    teachings: tuple[Teaching, ...] = ()
    folds: tuple[Fold, ...] = ()

    @property
    def learners(self) -> tuple[System, ...]:
        return tuple(system for system in self.systems if system.method.learns)

    def assignments(self) -> list[Assignment]:
        """The scored documents for all systems, then each teaching's others for the learners."""
        work = [Assignment(self.sample.documents, self.systems, self.matcher, self.settings)]
        for number, teaching in enumerate(self.teachings):
            lessons = teaching.lessons
            needed = {each.id: each for fold in self.folds for each in fold.train[number]}
            for document in self.sample.documents if lessons.is_scored_set else ():
                needed.pop(document.id, None)
            documents = list(needed.values())
            work.append(Assignment(documents, teaching.learners, lessons.matcher, self.settings))
        return work


def run_trials(trials: Sequence[Trial], workers: Workers) -> list[Outcomes]:
    work = [trial.assignments() for trial in trials]
    with closing(study_all([each for part in work for each in part], workers, "Scoring")) as stream:
        # Trial by trial, so that only one language's features are in memory.
        return [
            _outcomes(trial, *[_take(stream, assignment) for assignment in part])
            for trial, part in zip(trials, work, strict=True)
        ]


def _take(stream: Iterator[Study], assignment: Assignment) -> dict[str, Study]:
    return {study.id: study for study in islice(stream, len(assignment.documents))}


def _outcomes(trial: Trial, scored: dict[str, Study], *others: dict[str, Study]) -> Outcomes:
    taught = [
        studies | scored if teaching.lessons.is_scored_set else studies
        for teaching, studies in zip(trial.teachings, others, strict=True)
    ]
    for system in trial.learners:
        for fold in trial.folds:
            parts = zip(taught, fold.train, strict=True)
            model = fit(system, (studies[each.id] for studies, part in parts for each in part))
            for study in (scored[document.id] for document in fold.test):
                ranking = model.rank_table(study.examples[system.label].table)
                study.judge(system.label, ranking, trial.settings)
    outcomes = {
        system.label: tuple(study.outcomes[system.label] for study in scored.values())
        for system in trial.systems
    }
    for run in trial.runs:
        outcomes[run.name] = tuple(
            study.answers.judge(
                run.phrases_of(study.id), depth(trial.settings.cutoffs, len(study.answers))
            )
            for study in scored.values()
        )
    return outcomes
