"""One document of a gold set, under the same rules as in an evaluation."""

from dataclasses import replace
from difflib import get_close_matches

from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Answers, gold_entries
from workbench.evaluation.metrics import Cutoff, Cutoffs, parse_cutoffs, places
from workbench.evaluation.review import Inspection, review
from workbench.evaluation.runs import clean_id
from workbench.evaluation.samples import ALL, scored_sample, scored_split
from workbench.evaluation.settings import ABSTRACT, Settings
from workbench.evaluation.summary import training_notices, upper_bounds
from workbench.evaluation.trial import Trial, run_trials
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.operations.plan import Planner
from workbench.operations.runs import Runs, name_runs, open_runs
from workbench.operations.selection import Methods, Names, choose_gold, choose_methods, split_names
from workbench.runtime.workers import Workers
from workbench.text.matching import Matcher
from workbench.workspace import Choice, Workspace

_METHOD = "likey"
_WHOLE_LIST = 10**9


def inspect_document(
    workspace: Workspace,
    identifier: str,
    gold: str | None,
    lang: str | None,
    methods: Methods,
    settings: Settings,
    *,
    k: Cutoffs = 10,
    runs: Runs = None,
    train_on: Names = None,
    choice: Choice = Choice(),
    workers: Workers = Workers(),
) -> Inspection:
    cutoffs, sets, patterns = parse_cutoffs(k), choose_gold(workspace, gold, lang), name_runs(runs)
    if len(cutoffs) > 1 or len(sets) > 1:
        raise WorkbenchError(
            "Inspect takes one language, one gold set and one --k. Name them with -l and --gold."
        )
    ((language, gold_set),) = sets
    document = _find(gold_set, identifier)
    matcher = settings.matcher(language, gold_set)
    _check(document, matcher, settings)
    if scored_split(gold_set, settings) not in (ALL, document.split):
        settings = replace(settings, split=document.split or ALL)
    settings = replace(settings, cutoffs=(_WHOLE_LIST,))
    chosen = choose_methods(methods) or choose_methods(() if patterns else _METHOD)
    planner = Planner(workspace, chosen, settings, choice, split_names(train_on))
    sample = scored_sample(gold_set, matcher, settings)
    if document not in sample.documents:
        sample = replace(sample, documents=(*sample.documents, document))
    systems, (found,) = planner.systems(language, chosen), open_runs(patterns, sets)
    whole = planner.with_training(
        Trial(language, gold_set, settings, matcher, sample, systems, found)
    )
    return _inspection(whole, document, cutoffs[0], workers)


def _inspection(
    whole: Trial, document: GoldDocument, cutoff: Cutoff, workers: Workers
) -> Inspection:
    (outcomes,) = run_trials([_narrowed(whole, document)], workers)
    seen = whole.settings.view(document)
    answers = Answers.of(seen, whole.matcher)
    k = places(cutoff, len(answers))
    reviews = {
        label: review(seen, answers, outcome, k, _WHOLE_LIST)
        for label, (outcome,) in outcomes.items()
    }
    notices = [*training_notices(whole), *upper_bounds(whole), *_warnings(whole, document)]
    return Inspection(seen, len(answers), k, reviews, notices)


def _check(document: GoldDocument, matcher: Matcher, settings: Settings) -> None:
    if not gold_entries(document, matcher):
        raise WorkbenchError(f"'{document.id}' has no gold phrases. Choose another document.")
    if settings.field == ABSTRACT and not document.abstract:
        raise WorkbenchError(f"'{document.id}' has no separate abstract. Leave out --field.")


def _find(gold: GoldSet, identifier: str) -> GoldDocument:
    documents = {clean_id(document.id): document for document in gold.documents}
    if clean_id(identifier) in documents:
        return documents[clean_id(identifier)]
    similar = get_close_matches(identifier, documents) or list(documents)[:3]
    raise WorkbenchError(
        f"The gold set '{gold.name}' for {gold.lang} has no document '{identifier}'. "
        f"It has, for example: {', '.join(similar)}."
    )


def _narrowed(trial: Trial, document: GoldDocument) -> Trial:
    """Only this document is scored, by the model of its own fold."""
    folds = tuple(replace(fold, test=(document,)) for fold in trial.folds if document in fold.test)
    return replace(trial, sample=replace(trial.sample, documents=(document,)), folds=folds)


def _warnings(trial: Trial, document: GoldDocument) -> list[str]:
    lacking = [run.name for run in trial.runs if clean_id(document.id) not in run.lists]
    return [f"{name} is missing this document." for name in lacking] + [
        f"{system.label} was trained on this document, so it may know the answers."
        for system in trial.systems
        if system.method.has_seen(trial.gold.lang, document.title, document.text)
    ]
