"""From a trial's outcomes to its section of the report, with what a reader must know about it."""

from collections.abc import Iterator, Sequence

from workbench.evaluation.advice import advice
from workbench.evaluation.folds import FOLDS, crosses
from workbench.evaluation.identity import run_origin, system_origin
from workbench.evaluation.results import Result, Section
from workbench.evaluation.runs import Run, clean_id
from workbench.evaluation.samples import ALL, TRAIN
from workbench.evaluation.settings import ABSTRACT
from workbench.evaluation.trial import Outcomes, Trial

_EXAMPLES = 3


def summarise(trial: Trial, outcomes: Outcomes, notices: Sequence[str] = ()) -> Section:
    language, gold, settings = trial.language, trial.gold, trial.settings
    origins = {system.label: system_origin(trial, system) for system in trial.systems}
    origins |= {run.name: run_origin(trial, run) for run in trial.runs}
    results = tuple(
        Result(language.code, gold.name, label, origin, settings, outcomes[label])
        for label, origin in origins.items()
    )
    said = (
        *_on_documents(trial),
        *training_notices(trial),
        *upper_bounds(trial),
        *(text for run in trial.runs for text in _on_run(trial, run)),
        *advice(trial, results),
        *gold.notices,
        *notices,
    )
    return Section(
        language.code,
        language.name,
        gold.name,
        trial.matcher,
        tuple(map(settings.view, trial.sample.documents)),
        trial.sample.available,
        results,
        said,
        gold.provenance,
    )


def _on_documents(trial: Trial) -> Iterator[str]:
    sample, settings = trial.sample, trial.settings
    if sample.split != ALL:
        yield f"The scored documents are from the {sample.split} split."
    yield from sample.notices
    if settings.field == ABSTRACT:
        yield "The texts are the abstracts alone; the gold is that of the whole documents."
    if settings.link_texts:
        found = any(document.link_texts for document in sample.documents)
        yield "Link texts count as gold too." if found else "The set has no link texts to count."
    if settings.match == "stem" and not trial.matcher.stemmer:
        yield "The language names no stemmer, so phrases are matched unstemmed."


def training_notices(trial: Trial) -> Iterator[str]:
    if not trial.learners:
        return
    learners = ", ".join(system.label for system in trial.learners)
    if len(trial.learners) == len(trial.systems) > _EXAMPLES and not trial.runs:
        learners = "all methods"
    lessons = [teaching.lessons for teaching in trial.teachings]
    if crosses(lessons, trial.sample):
        yield f"Cross-validated in {FOLDS} folds: {learners}."
    for number, each in enumerate(lessons):
        if each.sample is trial.sample:
            continue
        used = {document.id: document for fold in trial.folds for document in fold.train[number]}
        source = f"'{each.gold.name}' for {each.gold.lang}"
        source = f"the {TRAIN} split" if each.is_scored_set else source
        yield f"Trained on {source} ({len(used):,} documents): {learners}."
        if trial.settings.field == ABSTRACT and not any(one.abstract for one in used.values()):
            yield f"There are no abstracts in {source}, so its whole texts were trained on."
    if twins := sum(fold.twins for fold in trial.folds):
        yield (
            f"Training documents kept from the model that is scored on the same text, title or "
            f"topic: {twins:,}."
        )


def upper_bounds(trial: Trial) -> Iterator[str]:
    if labels := ", ".join(f"'{each.label}'" for each in trial.systems if each.sees_gold):
        yield (
            f"For {labels}, the gold phrases that a text lacks were added to the candidates, and "
            "no wrong ones were. That is an upper bound, which no real system can expect."
        )


def _on_run(trial: Trial, run: Run) -> Iterator[str]:
    scored = trial.sample.documents
    if missing := [each.id for each in scored if clean_id(each.id) not in run.lists]:
        yield (
            f"{run.name} is missing {len(missing):,} of the {len(scored):,} documents "
            f"({_examples(missing)}). Each scores 0."
        )
    known = {clean_id(document.id) for document in trial.gold.documents}
    if strangers := [name for name in run.lists if name not in known]:
        yield (
            f"{run.name} has {len(strangers):,} unknown id{'s' * (len(strangers) > 1)} "
            f"({_examples(strangers)}), not in the gold set and not scored."
        )


def _examples(ids: Sequence[str]) -> str:
    return ", ".join(sorted(ids)[:_EXAMPLES]) + ", …" * (len(ids) > _EXAMPLES)
