"""Run systems on gold sets, and cross-validate those that learn."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from workbench.evaluation.answers import Outcome
from workbench.evaluation.folds import Fold, Sample
from workbench.evaluation.settings import Settings
from workbench.evaluation.study import Assignment, Study, System, fit, judge, study_all
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.methods.base import Supervised
from workbench.parallel import Workers
from workbench.text.matching import Matcher


@dataclass(frozen=True)
class Trial:
    """One gold set in one language, checked and ready to run."""

    language: Language
    gold: GoldSet
    settings: Settings
    matcher: Matcher
    sample: Sample
    systems: tuple[System, ...]
    folds: tuple[Fold, ...] = ()  # only if a system learns

    @property
    def learners(self) -> list[System]:
        return [system for system in self.systems if isinstance(system.method, Supervised)]

    def assignments(self) -> list[Assignment]:
        """The scored documents for all systems, and any other training documents for learners."""
        scored = {document.id for document in self.sample.documents}
        others = {each.id: each for f in self.folds for each in f.train if each.id not in scored}
        return [
            Assignment(self.sample.documents, self.systems, self.matcher, self.settings.cutoffs),
            Assignment(list(others.values()), self.learners, self.matcher, self.settings.cutoffs),
        ]


def run_trials(trials: Sequence[Trial], workers: Workers) -> list[dict[str, tuple[Outcome, ...]]]:
    """For each trial and system's label, the outcomes in the order of the sample."""
    work = [trial.assignments() for trial in trials]
    results = []
    with closing(study_all([each for part in work for each in part], workers, "Scoring")) as stream:
        # Trial by trial, so that only one language's features are in memory.
        for trial, part in zip(trials, work, strict=True):
            studies = islice(stream, sum(len(assignment.documents) for assignment in part))
            results.append(_outcomes(trial, studies))
    return results


def _outcomes(trial: Trial, stream: Iterable[Study]) -> dict[str, tuple[Outcome, ...]]:
    studies = {study.id: study for study in stream}
    for system in trial.learners:
        for study, outcome in _held_out(system, trial, studies):
            study.outcomes[system.label] = outcome
    scored = [studies[document.id] for document in trial.sample.documents]
    return {
        system.label: tuple(study.outcomes[system.label] for study in scored)
        for system in trial.systems
    }


def _held_out(
    system: System, trial: Trial, studies: Mapping[str, Study]
) -> Iterator[tuple[Study, Outcome]]:
    for fold in trial.folds:
        model = fit(system, (studies[document.id] for document in fold.train))
        for document in fold.test:
            study = studies[document.id]
            ranking = model.rank_table(study.examples[system.label].table)
            yield study, judge(ranking, study.answers, trial.settings.cutoffs)
