"""Make each method's run: from the store where it can, and else by ranking, or training first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from workbench.errors import notice, some_of
from workbench.evaluation.learning import learning_of
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import depth
from workbench.evaluation.plan import Plan, run_signature, store_identity
from workbench.evaluation.results import Run
from workbench.evaluation.splits import FOLDS, IF_SUBJECTS, Fold, needs_cross_validation
from workbench.goldset.model import TRAIN, GoldDocument, GoldKeys
from workbench.methods.base import THIS_SET
from workbench.methods.ranker.method import Ranker
from workbench.methods.supervised import Learner, Supervised, TextLearner
from workbench.runs.calling import Caller, Described, Predict, few_to_check, total_failure
from workbench.runs.opening import OpenMethod
from workbench.runs.store import Prediction, RunStore, document_key, hashed
from workbench.runs.train import Training, told_failures, told_limit, train
from workbench.runtime.workers import Workers
from workbench.store.package import package_fingerprint
from workbench.store.slots import hash_json

MOST_UNRANKED = 6_000_000  # characters of the scored texts whose features may wait for a model


@dataclass(eq=False)
class _Part:
    """The documents that one method ranks with one model: a fold's, or all if it does not learn."""

    plan: Plan
    opened: OpenMethod
    fold: Fold
    documents: Sequence[GoldDocument]  # as the methods see them
    store: RunStore | None = None
    predictions: dict[str, Prediction] = field(default_factory=dict)
    failed_training: dict[str, str] = field(default_factory=dict)
    past_limit: int = 0

    @property
    def unanswered(self) -> list[GoldDocument]:
        return [document for document in self.documents if document.id not in self.predictions]


def make_runs(root: Path, plans: Sequence[Plan], caller: Caller) -> list[list[Run]]:
    """For each plan, a run of each of its methods. `root` is the folder of the stored runs."""
    code = package_fingerprint()
    rows = {
        (plan, opened): _parts(plan, opened.connected(caller), code, root)
        for plan in plans
        for opened in plan.systems
    }
    parts = [part for row in rows.values() for part in row]
    if not caller.fresh:
        for part in parts:
            _read_store(part)
        _check_stored(list(rows.values()), caller)
    elif caller.mode == "send":
        _discard_stored(parts, caller)
    _complete(parts, caller)
    _refuse_total_failures(parts)
    return [[_run(rows[plan, opened], code) for opened in plan.systems] for plan in plans]


def _parts(plan: Plan, opened: OpenMethod, code: str, root: Path) -> list[_Part]:
    reuse, parts = opened.method.execution.reuse, []
    is_stored = reuse == "after a check" or (reuse == "always" and code)
    for fold in plan.folds if opened.method.learns else [Fold((), plan.scored.documents)]:
        if documents := [d for d in fold.test if plan.only is None or d.id in plan.only]:
            identity = store_identity(plan, opened, code, fold)
            store = RunStore.of(root, identity) if is_stored else None
            seen = list(map(plan.experiment.view, documents))
            parts.append(_Part(plan, opened, fold, seen, store))
    return parts


def _read_store(part: _Part) -> None:
    """A list that is too short for today's cut-offs is passed over."""
    matcher, cutoffs = part.plan.scored.matcher, part.plan.experiment.k
    if limit := part.store and part.store.record("limit"):
        part.past_limit = limit["documents"]
    documents = {document_key(d, part.opened.method): d for d in part.documents}
    for key, prediction in part.store.read(documents) if part.store else ():
        document = documents[key]
        needed = 0 if prediction.complete else depth(cutoffs, len(GoldKeys(document, matcher)))
        if not needed or len(distinct_phrases(prediction.phrases, matcher, needed)) == needed:
            part.predictions.setdefault(document.id, prediction)


def _check_stored(rows: Sequence[Sequence[_Part]], caller: Caller) -> None:
    """A user's method must repeat a few of its stored answers, or it runs anew on every set."""
    by_label: dict[str, list[_Part]] = defaultdict(list)
    changed = set()
    for row in (row for row in rows if row[0].opened.method.execution.reuse == "after a check"):
        by_label[row[0].opened.label] += row
        part = max(row, key=lambda part: len(part.predictions))
        few = few_to_check([d for d in part.documents if d.id in part.predictions])
        _complete([probe := _Part(part.plan, part.opened, part.fold, few)], caller)
        _refuse_total_failures([probe])
        kept = part.opened.method.execution.depth
        for name, now in probe.predictions.items():
            if not now.error and now.phrases[:kept] != part.predictions[name].phrases[:kept]:
                changed.add(part.opened.label)
    for label, parts in by_label.items():
        if label in changed:
            notice(f"{label} gives other answers than those stored for its version, and runs anew.")
            _discard_stored(parts, caller)
        elif count := sum(len(part.predictions) for part in parts if part.plan.only is None):
            notice(
                f"Stored answers are used: {count:,} of {label}. To make them anew, change its "
                "version, or give --fresh (fresh=True)."
            )


def _discard_stored(parts: Sequence[_Part], caller: Caller) -> None:
    """All at once, so that an interrupted evaluation cannot go on with the old answers."""
    for part in parts:
        part.predictions = {}
        if part.store:
            part.store.forget()
    asking = [part for part in parts if part.opened.method.execution.on_server]
    caller.mode = "discard"
    _complete([replace(part, predictions={}) for part in asking], caller)
    caller.mode = "send"


def _complete(parts: Sequence[_Part], caller: Caller) -> None:
    """The methods of one set that run in the same way go together, and share each text's tokens."""
    groups: dict[object, list[_Part]] = defaultdict(list)
    # A server is asked first, so that a wrong key shows before the other methods' hours of work.
    for part in sorted(parts, key=lambda part: not part.opened.method.execution.on_server):
        method, way = part.opened.method, part.opened.method.execution
        # A user's models may be large, so only one is held at a time.
        is_alone = way.parallel == "threads" or (method.learns and isinstance(method, TextLearner))
        if part.unanswered:
            groups[part if is_alone else (part.plan, way.parallel)].append(part)
    for group in groups.values():
        plan = group[0].plan
        operation = Predict(plan.scored.matcher, partial(depth, plan.experiment.k))
        ready, described = _trained(plan, group, caller)
        with Caller(caller.replies, Workers(1)) as here:
            for part, features in described.items():
                _predict({part: ready[part]}, replace(operation, described=features), here)
        _predict(ready, operation, caller)


def _predict(ready: dict[_Part, OpenMethod], operation: Predict, caller: Caller) -> None:
    """For the unanswered documents. If the operation brings features, for those that have some."""
    parts = {replace(opened, store=part.store): part for part, opened in ready.items()}
    wanted: dict[str, tuple[GoldDocument, list[OpenMethod]]] = {}
    for opened, part in parts.items():
        for document in part.unanswered:
            if not operation.described or document.id in operation.described:
                wanted.setdefault(document.id, (document, []))[1].append(opened)
        if part.store and wanted:
            part.store.prepare()
    activity = f"Ranking {part.plan.scored.set_name}"
    for opened, document, prediction in caller.call(operation, list(wanted.values()), activity):
        parts[opened].predictions[document.id] = prediction


def _trained(
    plan: Plan, parts: Sequence[_Part], caller: Caller
) -> tuple[dict[_Part, OpenMethod], dict[_Part, dict[str, Described]]]:
    """Each part's method with its model, and the features of those of its documents that have some.

    Features take a hundred times the room of their text. Those that are not kept are made again.
    """
    ready, trainings = {part: part.opened for part in parts}, {}
    for part in (part for part in parts if part.opened.method.learns):
        method, store = part.opened.method, None if caller.fresh else part.store
        model = store.record("model") if store else None
        if isinstance(method, Supervised) and store and model is not None:
            ready[part] = replace(part.opened, method=method.load_model(model, store.folder))
        else:
            ids = list(map(set, part.fold.training_ids))
            trainings[part] = Training(part.opened, ids, plan.scored.gold.documents)
    waiting = {(part.opened.label, d.id): part for part in trainings for d in part.unanswered}
    described: dict[_Part, dict[str, Described]] = defaultdict(dict)
    characters: Counter[str] = Counter()

    def keep(label: str, document: GoldDocument, found: Described) -> None:
        if (part := waiting.get((label, document.id))) and characters[label] < MOST_UNRANKED:
            described[part][document.id] = found
            characters[label] += len(document.text)

    sources = [
        replace(plan.training_source(sample), on_features=keep if sample is plan.scored else None)
        for sample in (plan.training if trainings else ())
    ]
    train(list(trainings.values()), sources, caller)
    for part, training in trainings.items():
        ready[part], part.failed_training = training.opened, training.failures
        if training.failures:  # so this is not the model that the store's key stands for
            part.store = None
        part.past_limit = training.past_limit
        if part.store and part.past_limit:
            part.store.add_record("limit", {"documents": part.past_limit})
        # In cross-validation a new sample means new folds, so their models would serve no more.
        if part.store and len(plan.folds) == 1 and isinstance(training.opened.method, Supervised):
            part.store.add_record("model", training.opened.method.save_model(part.store.folder))
    return ready, described


def _refuse_total_failures(parts: Sequence[_Part]) -> None:
    """A row of zeros would say nothing about the method."""
    errors: dict[str, list[str]] = defaultdict(list)
    for part in parts:
        errors[part.opened.label] += (found.error for found in part.predictions.values())
    for label, found in errors.items():
        if found and all(found):
            raise total_failure(label, found[0])


def _run(parts: Sequence[_Part], code: str) -> Run:
    plan, opened, method = parts[0].plan, parts[0].opened, parts[0].opened.method
    predictions = {name: found for part in parts for name, found in part.predictions.items()}
    signature = run_signature(plan, opened, code)
    if not signature["code"]:  # then only its answers tell that it is the same method
        lists = sorted((name, found.lines) for name, found in predictions.items())
        signature["answers"] = hash_json(lists)[:8]
    failed = sorted(name for name, found in predictions.items() if found.error)
    untrained = {name: error for part in parts for name, error in part.failed_training.items()}
    if failed or untrained:
        signature["failed"] = hashed(len(failed), hash_json([failed, sorted(untrained)]))
    notices = [*_training_notices(plan, opened), *method.caveats, *opened.notices()]
    remarks = Counter(text for found in predictions.values() for text in found.remarks)
    for text, count in remarks.items():
        notices.append(f"{opened.label}: {text} ({count:,} of {len(predictions):,} documents).")
    if method.execution.on_server and any(found.tokens is None for found in predictions.values()):
        notices += ["The server did not count all tokens of {methods}, so no sum or cost is given."]
    notices += [told_failures(opened.label, untrained)] if untrained else []
    if past_limit := max(part.past_limit for part in parts):
        notices.append(told_limit(opened.label, past_limit))
    methods = {opened.name: method.specification} if method.specification else ()
    experiment = replace(plan.experiment, methods=methods)
    learning = learning_of(plan, opened, [part.fold for part in parts])
    if opened.model and learning.source == THIS_SET:
        notices.append("Trained earlier on other documents of this set: {methods}.")
    if method.learns and not learning.extractors and not experiment.demo:
        notices.append("No command can store the model of {methods}.")
    facts = opened.resource_facts()
    if method.learns:
        facts["training"] = {sample.set_name: sample.gold.hash for sample in plan.training}
    about = signature, experiment, facts, tuple(notices)
    return Run(opened.label, predictions, *about, price=method.execution.price, learning=learning)


def _training_notices(plan: Plan, opened: OpenMethod) -> Iterator[str]:
    if not (isinstance(opened.method, Learner) and opened.method.learns):
        return
    if opened.method.most_documents:
        sources = (
            f"the other {FOLDS - 1} of {FOLDS} folds"
            if sample is plan.scored
            else f"'{sample.gold.name}' for {sample.gold.lang} (split: {sample.split})"
            for sample in plan.training
        )
        yield (
            f"Examples from {' and '.join(sources)}, none of them a near-copy of the text that "
            "is asked about: {methods}."
        )
        return
    has_links = any(sample.gold.is_from_links for sample in plan.training)
    if has_links and isinstance(opened.method, Ranker) and opened.method.lexicon is True:
        yield "No words were learned from link gold, where they are the wiki's titles: {methods}."
    if needs_cross_validation(plan.scored, plan.training):
        sizes = sorted({sum(map(len, fold.train)) for fold in plan.folds})
        size = " to ".join(dict.fromkeys((f"{sizes[0]:,}", f"{sizes[-1]:,}")))
        yield f"Cross-validated in {FOLDS} folds: {{methods}}. Each trained on {size} documents."
    for number, sample in enumerate(plan.training):
        if sample is plan.scored:
            continue
        used = {document.id: document for fold in plan.folds for document in fold.train[number]}
        source = f"'{sample.gold.name}' for {sample.gold.lang}"
        source = f"the {TRAIN} split" if sample.set_name == plan.scored.set_name else source
        most = max(len(fold.train[number]) for fold in plan.folds)
        count = f"{most:,} documents" if most == len(used) else f"up to {most:,} documents a fold"
        yield f"Trained on {source} ({count}): {{methods}}."
        if plan.experiment.field == "abstract" and not any(one.abstract for one in used.values()):
            yield f"There are no abstracts in {source}, so its whole texts were trained on."
    if copies := frozenset().union(*(fold.copies for fold in plan.folds)):
        names = some_of(name for _, name in sorted(copies))
        yield (
            "Training documents that are near-copies or other versions of a scored one, and were "
            f"kept from the model that scores it: {len(copies):,} ({names})."
        )
    if of_topic := frozenset().union(*(fold.of_topic for fold in plan.folds)):
        is_own = all(name == plan.scored.set_name for name, _ in of_topic)
        yield (
            "Training documents that have a scored one's topic, and were kept from the model that "
            f"scores it: {len(of_topic):,}.{f' {IF_SUBJECTS}' if is_own else ''}"
        )
