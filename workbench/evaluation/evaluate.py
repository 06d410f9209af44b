"""Carry out an experiment: plan it, make the runs, and score them. Or only estimate its cost."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation import metrics, outside_runs, runner, scoring, semantic, splits
from workbench.evaluation.diagnostics import Inspection, review
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.outside_runs import OutsideRun, clean_id, name_runs, open_run, read_runs
from workbench.evaluation.plan import (
    Plan,
    choose_gold,
    make_plan,
    open_systems,
    sample_signature,
    with_training,
)
from workbench.evaluation.results import Run, Scores, Section
from workbench.evaluation.statistics import baselines, check_baseline
from workbench.evaluation.tuning import Search, Tuning, make_searches
from workbench.goldset.model import ALL, GoldDocument, GoldKeys, GoldSet
from workbench.methods.base import Method
from workbench.methods.document import Need
from workbench.methods.popular import Popular
from workbench.methods.registry import PAPER_METHODS, choose_methods
from workbench.options import split_names
from workbench.runs.calling import Caller
from workbench.runs.store import as_lines
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace

_INSPECTED_METHOD = "likey"
_WHOLE_WIKI = 100_000  # articles. The Wikipedia of every built-in language has more
# The floor trains on so many. In a larger set, the search for copies would take half of the time.
_FLOOR_DOCUMENTS = 2_000


def evaluate(
    workspace: Workspace, experiment: Experiment, workers: Workers, fresh: bool = False
) -> Scores:
    report, plans, searches = _prepare(workspace, experiment)
    for section in report.sections if metrics.semantic_cutoffs(experiment.metrics) else ():
        semantic.checked_encoder(section.gold, section.documents)
    with Caller(workspace.replies, workers, fresh) as caller:
        made = _runs(workspace.runs, plans, searches, caller)
    sections = []
    for plan, own, section in zip(plans, made, report.sections, strict=True):
        section = replace(section, runs=[*own, *section.runs], popular=_popular_lists(plan))
        section = scoring.score_runs(section, report.experiment, workers)
        advice = scoring.advice(section, plan.scored.language, experiment.columns)
        notices = *advice, *_on_shared_source(plan), *section.notices_on_gold
        sections.append(replace(section, notices_on_gold=notices))
    return replace(report, sections=tuple(sections))


def _prepare(
    workspace: Workspace, experiment: Experiment
) -> tuple[Scores, list[Plan], dict[str, Search]]:
    """Check all sets before the first is run, which may take hours.

    Returns the report with only other tools' runs, each section's plan, and the tuned rows.
    With no methods named, it takes those of the two papers that the workspace can serve.
    """
    sources, asked = name_runs(experiment.runs), choose_methods(experiment.methods)
    searches = make_searches(experiment, asked)
    asked |= {name: search.stand_in for name, search in searches.items()}
    required = bool(asked) or (experiment.methods is not None and bool(sources))
    methods = asked if required else choose_methods(PAPER_METHODS)
    if methods and experiment.baseline not in (*sources, *split_names(experiment.tokenizer)):
        experiment, methods = _with_baseline(experiment, methods, searches)
    # Each run names its own method. None says that they were the default ones.
    experiment = replace(experiment, methods=() if required else None, runs=None)
    sets = {(g.lang, g.name): (language, g) for language, g in choose_gold(workspace, experiment)}
    outside_runs.check_patterns(sources, list(sets))
    read = {place: read_runs(workspace, sources, *place, experiment.separator) for place in sets}
    for insist in False, True:  # the second only if all rows of all sets would be left out
        planned = partial(make_plan, workspace, experiment, methods, insist=insist)
        plans = [planned(*pair, required or insist, read[at]) for at, pair in sets.items()]
        if filled := [plan for plan in plans if plan.systems or sources.keys() - plan.withheld]:
            break
    for plan in plans:
        labels = [*(system.label for system in plan.systems), *plan.withheld, *sources]
        check_baseline(labels, experiment.baseline)
    if not filled:
        scored, label = plans[0].scored, next(iter(plans[0].withheld))
        raise splits.nothing_left(scored.gold, scored.split, splits.all_seen(label))
    sections, labels = [], []
    for plan in filled:
        section = _section(plan, read[plan.scored.gold.lang, plan.scored.gold.name])
        notices = *section.notices_on_gold, *_left_out(plan, methods)
        sections.append(replace(section, notices_on_gold=notices))
        labels += [*(system.label for system in plan.systems), *(run.name for run in section.runs)]
    if not baselines(labels, experiment.baseline):
        experiment = replace(experiment, baseline=None)
    empty = [plan for plan in plans if plan not in filled]
    closing = tuple(f"{p.scored.set_name}: {why}" for p in empty for why in p.withheld.values())
    rows = tuple((p.scored.gold.lang, p.scored.gold.name, row) for p in plans for row in p.withheld)
    return Scores(experiment, tuple(sections), closing, rows), filled, searches


def inspect_document(
    workspace: Workspace, identifier: str, experiment: Experiment, workers: Workers
) -> Inspection:
    """One document, under the same rules and with the same model as in an evaluation."""
    sets = choose_gold(workspace, experiment)
    sources = name_runs(experiment.runs)
    if len(experiment.k) > 1 or len(sets) > 1:
        raise WorkbenchError(
            "Inspect takes one language, one gold set and one --k. Name them with -l and --gold."
        )
    ((language, gold_set),), (cutoff,) = sets, experiment.k
    document = _find(gold_set, identifier)
    if not len(GoldKeys(document, language.matcher(experiment.match))):
        raise WorkbenchError(f"'{document.id}' has no gold phrases. Choose another document.")
    if experiment.field == "abstract" and not document.abstract:
        raise WorkbenchError(f"'{document.id}' has no separate abstract. Leave out --field.")
    if splits.scored_split(gold_set, experiment) not in (ALL, document.split):
        experiment = replace(experiment, split=document.split or ALL)
    experiment = replace(experiment, k=(metrics.M,))
    methods = choose_methods(experiment.methods or (() if sources else _INSPECTED_METHOD))
    sample = splits.scored_sample(language, gold_set, experiment)
    if document not in sample.documents:
        sample = replace(sample, documents=(*sample.documents, document))
    systems = open_systems(workspace, experiment, methods, language)
    plan = with_training(workspace, Plan(experiment, sample, systems, only={document.id}))
    read = read_runs(workspace, sources, gold_set.lang, gold_set.name, experiment.separator)
    section = _section(plan, read)
    with Caller(workspace.replies, workers) as caller:
        (runs,) = runner.make_runs(workspace.runs, [plan], caller)
    runs += (replace(run, notices=()) for run in section.runs)
    gold = GoldKeys(experiment.view(document), section.matcher)
    section = replace(section, documents=(gold.document,), runs=runs)
    matches = scoring.match_runs(section, runs, experiment)
    results = tuple(map(partial(scoring.result_of, section, experiment), runs, matches))
    k = metrics.places(cutoff, len(gold))
    reviews = {result.method: review(gold, result, 0, k, metrics.WHOLE_LIST) for result in results}
    notices = replace(section, results=results, notices_on_documents=(), notices_on_gold=()).notices
    makers = {system.label: system for system in systems} | read
    for run in runs:
        if document.id not in run.predictions:
            notices.append(f"{run.name} is missing this document.")
        if makers[run.name].has_seen(document.title, document.text):
            notices.append(f"{run.name} was trained on this document, so it may know the answers.")
    return Inspection(gold.document, len(gold), k, reviews, notices)


def _with_baseline(
    experiment: Experiment, methods: dict[str, Method], tuned: Container[str]
) -> tuple[Experiment, dict[str, Method]]:
    """A baseline that names a method joins the table if it isn't there."""
    if experiment.baseline and experiment.baseline not in methods:
        with suppress(WorkbenchError, ValueError):
            (method,) = choose_methods(experiment.baseline).values()
            same = (name for name in methods if methods[name] == method and name not in tuned)
            name = next(same, method.label)
            joined = methods if name in methods else {name: method, **methods}
            return replace(experiment, baseline=name), joined
    return experiment, methods


def _runs(
    root: Path, plans: Sequence[Plan], searches: Mapping[str, Search], caller: Caller
) -> list[list[Run]]:
    """For each plan, in the order of its systems."""
    for system in (system for plan in plans for system in plan.systems):
        system.connected(caller)  # so that a missing address shows before any tuning
    tunings = {
        system: Tuning(plan, system, searches[system.name])
        for plan in plans
        for system in plan.systems
        if system.name in searches
    }
    rest = [replace(p, systems=tuple(s for s in p.systems if s not in tunings)) for p in plans]
    runs = {system: tuning.run(root, caller) for system, tuning in tunings.items()}
    for plan, made in zip(rest, runner.make_runs(root, rest, caller), strict=True):
        runs |= zip(plan.systems, made, strict=True)
    return [[runs[system] for system in plan.systems] for plan in plans]


def _section(plan: Plan, outside: Mapping[str, OutsideRun]) -> Section:
    """The scored documents, with other tools' runs on them."""
    outside_runs.check_run_names(outside, (system.label for system in plan.systems))
    scored = plan.scored
    section = Section(
        scored.language.code,
        scored.language.name,
        scored.gold.name,
        scored.matcher,
        tuple(map(plan.experiment.view, scored.documents)),
        scored.available,
        scored.gold.provenance,
        tuple(_on_documents(plan)),
        scored.gold.notices,
        scored.gold.citation,
    )
    about = section, sample_signature(scored), plan.experiment, scored.gold
    runs = [open_run(name, outside[name], *about) for name in outside if name not in plan.withheld]
    return replace(section, runs=runs)


def _popular_lists(plan: Plan) -> dict[str, list[str]]:
    """For the floor: what `popular` learns from the scored set. Empty if that is too small."""
    scored, experiment = plan.scored, replace(plan.experiment, train_limit=_FLOOR_DOCUMENTS)
    lists: dict[str, list[str]] = defaultdict(list)
    with suppress(WorkbenchError):
        source = splits.own_training_sample(scored, experiment)
        is_large = len(scored.documents) > _FLOOR_DOCUMENTS
        folds = splits.plain_folds if is_large else splits.make_folds
        for fold in folds(scored, [source], experiment):
            phrases = Popular().fit([(scored.language, fold.train[0])]).phrases
            lists[as_lines(phrases)] += (document.id for document in fold.test)
    return dict(lists)


def _on_documents(plan: Plan) -> Iterator[str]:
    scored, experiment = plan.scored, plan.experiment
    if scored.split != ALL:
        yield f"The scored documents are from the {scored.split} split."
    yield from scored.notices
    if experiment.field == "abstract":
        yield "The texts are the abstracts alone; the gold is that of the whole documents."
    if experiment.link_texts:
        found = any(document.link_texts for document in scored.documents)
        yield "Link texts count as gold too." if found else "The set has no link texts to count."
    if experiment.match == "stem" and not scored.matcher.stemmer:
        yield "The language names no stemmer, so phrases are matched unstemmed."


def _on_shared_source(plan: Plan) -> Iterator[str]:
    titles = [document.title for document in plan.scored.documents]
    indexes = {one.resources.index for one in plan.systems if Need.INDEX in one.method.needs}
    if plan.scored.gold.is_from_links and any(
        index.articles < _WHOLE_WIKI and index.titled(titles).sum() > len(titles) / 2
        for index in indexes
    ):
        yield (
            "The index and the gold come from one small file or part of a wiki. Few phrases but "
            "the gold have articles there, which flatters the methods that search."
        )


def _left_out(plan: Plan, methods: Mapping[str, Method]) -> Iterator[str]:
    yield from plan.withheld.values()
    ran = {system.name for system in plan.systems}
    ran |= {name for label in plan.withheld for name in (label, label.rpartition("@")[0])}
    if names := ", ".join(name for name in methods if name not in ran):
        yield f"Could not be run: {names}. Ask for them with -m to see why."


def _find(gold: GoldSet, identifier: str) -> GoldDocument:
    documents = {clean_id(document.id): document for document in splits.in_split(gold, ALL)}
    if clean_id(identifier) in documents:
        return documents[clean_id(identifier)]
    similar = get_close_matches(identifier, documents) or list(documents)[:3]
    raise WorkbenchError(
        f"The gold set '{gold.name}' for {gold.lang} has no document '{identifier}'. "
        f"It has, for example: {', '.join(similar)}."
    )


def estimate(workspace: Workspace, experiment: Experiment, fresh: bool) -> list[dict[str, Any]]:
    """For each method that asks a server, over all sets. A tuned one has a row for each setting."""

    def estimated(plans: Sequence[Plan]) -> list[dict[str, Any]]:
        with Caller(workspace.replies, Workers(1), fresh) as caller:
            caller.mode = "estimate"
            runner.make_runs(workspace.runs, plans, caller)
            return caller.estimates()

    (_, plans, searches), asking = _prepare(workspace, experiment), []
    for plan in plans:
        for opened in (opened for opened in plan.systems if opened.method.execution.on_server):
            if search := searches.get(opened.name):
                tuning = Tuning(plan, opened, search)
                # Which setting wins is not known yet, so the dearest stands for it.
                finals = (tuning.plan_for({opened.label: one}) for one in search.variants)
                dearest = max(finals, key=lambda final: estimated([final])[0]["input_tokens"])
                asking += [*tuning.trials, dearest]
            else:
                asking.append(replace(plan, systems=(opened,)))
    return estimated(asking)
