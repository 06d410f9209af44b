"""From a trial's outcomes to its section of the report, with what a reader must know about it."""

from collections.abc import Iterator, Mapping, Sequence

from workbench.evaluation.answers import Outcome
from workbench.evaluation.folds import ALL, FOLDS, has_training_split
from workbench.evaluation.results import Result, Section, Source
from workbench.evaluation.signature import result_signature
from workbench.evaluation.study import System
from workbench.evaluation.trial import Trial
from workbench.methods.document import Need

SMALL_INDEX = 10_000


def summarise(
    trial: Trial, outcomes: Mapping[str, tuple[Outcome, ...]], notices: Sequence[str] = ()
) -> Section:
    results = tuple(_result(trial, system, outcomes[system.label]) for system in trial.systems)
    return Section(
        trial.language.code,
        trial.language.name,
        trial.gold.name,
        tuple(document.id for document in trial.sample.documents),
        trial.sample.available,
        results,
        (*_notices(trial, results), *trial.gold.notices, *notices),
    )


def _result(trial: Trial, system: System, outcomes: tuple[Outcome, ...]) -> Result:
    reference = index = None
    if Need.REFERENCE in system.method.needs:
        counts = system.resources.reference
        reference = Source(counts.name, counts.hash, counts.words)
    if Need.INDEX in system.method.needs:
        search = system.resources.index
        index = Source(search.name, search.hash, search.words, search.articles)
    return Result(
        trial.language.code,
        trial.gold.name,
        system.label,
        result_signature(trial, system),
        trial.settings,
        outcomes,
        reference,
        index,
    )


def _notices(trial: Trial, results: Sequence[Result]) -> Iterator[str]:
    sample = trial.sample
    if sample.split != ALL:
        yield f"The scored documents are from the {sample.split} split."
    if sample.without_gold == 1:
        yield "1 document has no gold and is left out."
    elif sample.without_gold:
        yield f"{sample.without_gold:,} documents have no gold and are left out."
    if learners := ", ".join(system.label for system in trial.learners):
        if has_training_split(trial.gold, sample):
            count = len(trial.folds[0].train)
            yield f"Trained on the train split ({count:,} documents): {learners}."
        else:
            yield f"Cross-validated in {FOLDS} folds: {learners}."
    if trial.settings.match == "stem" and not trial.matcher.stemmer:
        yield "The language names no stemmer, so phrases are matched unstemmed."
    if any(each.index and (each.index.articles or 0) < SMALL_INDEX for each in results):
        yield (
            f"The index is small (under {SMALL_INDEX:,} articles). QPP judges a phrase by the "
            "articles that hold it, so with few of them its features can be useless, or do harm."
        )
