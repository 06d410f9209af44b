"""Make each method's run: from the store where it can, and else by ranking, or training first."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from workbench.errors import WorkbenchError, notice, some_of
from workbench.evaluation.asking import Questions
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import depth
from workbench.evaluation.plan import Plan, System
from workbench.evaluation.run import UNKNOWN_CODE, Prediction, Run, RunStore, hashed
from workbench.evaluation.signature import (
    code_fingerprints,
    document_key,
    resource_facts,
    run_signature,
    store_identity,
)
from workbench.evaluation.splits import (
    FOLDS,
    IF_SUBJECTS,
    Fold,
    Place,
    Sample,
    needs_cross_validation,
)
from workbench.evaluation.tasks import Output, Task, perform, rank_example
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import TRAIN, GoldDocument
from workbench.methods.llm.method import Llm
from workbench.methods.supervised import Example, Supervised
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers
from workbench.store.slots import hash_json
from workbench.workspace import Workspace

MOST_UNRANKED = 6_000_000  # characters of the scored texts whose features may wait for a model


def make_runs(
    workspace: Workspace,
    plans: Sequence[Plan],
    workers: Workers,
    fresh: bool = False,
    tell_reuse: bool = True,
) -> list[list[Run]]:
    """For each plan, a run of each system. With `fresh`, their stored runs are discarded first."""
    methods = [system.method for plan in plans for system in plan.systems]
    with code_fingerprints(workspace, methods) as codes:
        builders = [
            [
                RunBuilder(plan, each, codes[id(each.method)], workspace.runs)
                for each in plan.systems
            ]
            for plan in plans
        ]
        every = [builder for row in builders for builder in row]
        # First, so that a wrong key shows before the other methods' hours of work.
        questions = _ask_models(workspace, every, fresh)
        for builder in every if fresh else ():
            builder.forget()
        for builder in every:
            builder.read_store()
        if tell_reuse:
            _tell_reuse(every)
        # Those that use all cores go first, and share one pool and each document's tokens.
        pools = {b: b.system.method.workers(workers) for b in every if b not in questions}
        for pool in dict.fromkeys([workers, *pools.values()]):
            rows = [[each for each in row if pools.get(each) == pool] for row in builders]
            _run_in(pool, [row for row in rows if row])
            # Once more for the documents whose features were not kept until a model was fitted.
            learners = ([each for each in row if each.system.method.learns] for row in rows)
            _run_in(pool, [row for row in learners if row])
    _refuse_total_failures(every)
    return [
        [questions[each].completed(each.run()) if each in questions else each.run() for each in row]
        for row in builders
    ]


def perform_all(
    tasks: Sequence[Task], workers: Workers, description: str
) -> Iterator[tuple[int, dict[str, dict[str, Output]]]]:
    """The tasks' outputs in order, piece by piece, each after the number of its task."""
    total = sum(task.size for task in tasks)
    parts = [(n, part) for n, task in enumerate(tasks) for part in task.divided(total, workers)]
    if not parts:
        return
    outputs = workers.map(perform, (part for _, part in parts))
    with progress_bar(description, total) as advance, closing(outputs):
        for output, (number, part) in zip(outputs, parts, strict=True):
            advance(part.size)
            yield number, output


class Fitting:
    """One model in the making. Its training documents are not kept."""

    def __init__(self, system: System, expected: int) -> None:
        assert isinstance(system.method, Supervised)
        self._system = system
        self._trainer = system.method.trainer(expected, system.resources.seed)
        self.documents = self.candidates = self.keyphrases = 0

    def add(self, example: Example) -> None:
        self.documents += 1
        self.candidates += len(example.labels)
        self.keyphrases += int(example.labels.sum())
        self._trainer.add(example)

    def model(self) -> Supervised:
        if not self.keyphrases:
            raise WorkbenchError(
                f"{self._system.label} has nothing to learn from in "
                f"{self._system.resources.language.code}: none of its candidates in the "
                f"{self.documents} training documents is a gold phrase. "
                "Use more documents, options that keep more candidates, or a gold set whose "
                "phrases occur in its texts."
            )
        return self._trainer.finish()


class RunBuilder:
    """One system's run on one gold set, as far as it has been made."""

    def __init__(self, plan: Plan, system: System, code: str, root: Path) -> None:
        self.plan, self.system, self._code = plan, system, code
        documents = plan.scored.documents
        folds = plan.folds if system.method.learns else (Fold((), documents),)
        if (only := plan.only) is not None:
            tests = (tuple(each for each in fold.test if each.id in only) for fold in folds)
            folds = tuple(
                replace(f, test=test) for f, test in zip(folds, tests, strict=True) if test
            )
        self._folds = folds
        self._stores = {
            fold: RunStore.of(root, store_identity(plan, system, code, fold))
            for fold in (() if code == UNKNOWN_CODE or isinstance(system.method, Llm) else folds)
        }
        self._scored = {d.id: (plan.experiment.view(d), fold) for fold in folds for d in fold.test}
        self.predictions: dict[str, Prediction] = {}
        # Of a method that learns: the folds' models, and what has come in before they were fitted.
        self._models: dict[Fold, Supervised] = {}
        self._unfitted: dict[
            Fold, tuple[Fitting, deque[Place]]
        ] = {}  # with what each awaits, in order
        self._uses: Counter[Place] = Counter()  # by the folds that have yet to take it
        self._arrived: dict[Place, Output] = {}  # before a fold's turn for it has come
        self._unranked: dict[str, Output] = {}
        self._unranked_characters = 0
        self._failed_training: dict[Place, str] = {}

    def forget(self) -> None:
        for store in self._stores.values():
            store.forget()

    def read_store(self) -> None:
        method = self.system.method
        for fold, store in self._stores.items():
            ids = {document_key(self._scored[d.id][0], method): d.id for d in fold.test}
            for key, prediction in store.read(ids):
                if ids[key] not in self.predictions and self._is_deep_enough(ids[key], prediction):
                    self.predictions[ids[key]] = prediction
        if isinstance(method, Supervised) and method.learns:
            for fold in self._folds:
                if all(document.id in self.predictions for document in fold.test):
                    continue
                if fold in self._stores and (stored := self._stores[fold].model()) is not None:
                    self._models[fold] = method.with_model(stored)
                else:
                    places = self._training_places(fold)
                    self._unfitted[fold] = Fitting(self.system, len(places)), deque(places)
                    self._uses.update(places)

    def needs(self, sample: Sample, document: GoldDocument) -> bool:
        place = sample.set_name, document.id
        return place in self._uses or self._is_unanswered(place)

    @property
    def worker_store(self) -> RunStore | None:
        """Where a worker is to store predictions. Those of a learner are made in this process."""
        return None if self.system.method.learns else next(iter(self._stores.values()), None)

    def take(self, place: Place, output: Output) -> None:
        if not self.system.method.learns:
            self.predictions[place[1]] = output[0]
        elif self._unfitted:
            self._keep_to_rank(place, output)
            if place in self._uses:
                self._arrived[place] = output
                self._feed_folds()
            if not self._uses:
                self._fit_folds()
        else:
            self._rank(place[1], output)

    def run(self) -> Run:
        plan, system = self.plan, self.system
        signature, notices = run_signature(plan, system, self._code), list(self._notices())
        failed = sorted(name for name, each in self.predictions.items() if each.error)
        if failed or self._failed_training:
            digest = hash_json([failed, sorted(self._failed_training)])
            signature["failed"] = hashed(len(failed), digest)
        specification = system.method.specification
        methods = {system.name: specification} if specification else ()
        experiment = replace(plan.experiment, methods=methods, runs=None)
        facts = resource_facts(system)
        return Run(system.label, self.predictions, signature, experiment, facts, tuple(notices))

    def _is_deep_enough(self, name: str, prediction: Prediction) -> bool:
        if prediction.complete:
            return True
        matcher = self.plan.scored.matcher
        needed = depth(self.plan.experiment.k, len(GoldKeys(self._scored[name][0], matcher)))
        return len(distinct_phrases(prediction.phrases, matcher, needed)) == needed

    def _is_unanswered(self, place: Place) -> bool:
        set_name, name = place
        is_scored = set_name == self.plan.scored.set_name and name in self._scored
        return is_scored and name not in self.predictions

    def _training_places(self, fold: Fold) -> list[Place]:
        parts = zip(self.plan.training, fold.train, strict=True)
        return [(sample.set_name, document.id) for sample, part in parts for document in part]

    def _keep_to_rank(self, place: Place, output: Output) -> None:
        """Features take a hundred times the room of their text. Those not kept are made again."""
        if self._is_unanswered(place) and self._unranked_characters < MOST_UNRANKED:
            self._unranked[place[1]] = output
            self._unranked_characters += len(self._scored[place[1]][0].text)

    def _feed_folds(self) -> None:
        for fitting, awaited in self._unfitted.values():
            while awaited and awaited[0] in self._arrived:
                prediction, example = self._arrived[place := awaited.popleft()]
                if example:
                    fitting.add(example)
                else:
                    self._failed_training[place] = prediction.error
                self._uses[place] -= 1
                if not self._uses[place]:
                    del self._uses[place], self._arrived[place]

    def _fit_folds(self) -> None:
        for fold in list(self._unfitted):
            fitting, _ = self._unfitted.pop(fold)
            errors = list(filter(None, map(self._failed_training.get, self._training_places(fold))))
            if not fitting.documents:
                raise _total_failure(self.system.label, errors[0])
            if errors:  # so this is not the model that the store's key stands for
                self._stores.pop(fold, None)
            self._models[fold] = fitting.model()
            # In cross-validation a new sample means new folds, so their models would serve no more.
            if fold in self._stores and len(self.plan.folds) == 1:
                self._stores[fold].add_model(self._models[fold].dump_model())
            for document in fold.test:
                if output := self._unranked.pop(document.id, None):
                    self._rank(document.id, output)

    def _rank(self, name: str, output: Output) -> None:
        document, fold = self._scored[name]
        gold = GoldKeys(document, self.plan.scored.matcher)
        prediction = rank_example(self._models[fold], output, gold, self.plan.experiment.k)
        self.predictions[name] = prediction
        if fold in self._stores:
            self._stores[fold].add(document_key(document, self.system.method), prediction)
        if len(self.predictions) == len(self._scored):
            self._models.clear()

    def _notices(self) -> Iterator[str]:
        method, label = self.system.method, self.system.label
        if isinstance(method, Supervised) and method.learns:
            yield from training_notices(self.plan)
        if method.sees_gold:
            yield (
                f"For '{label}', the gold phrases that a text lacks were added to the candidates, "
                "and no wrong ones were. That is an upper bound, which no real system can expect."
            )
        yield from method.handicaps(self.system.resources.language)
        yield from (f"{label} {caveat}" for caveat in method.caveats)
        if self._code == UNKNOWN_CODE:
            yield (
                "The signature does not cover the code of {methods}, which has no fingerprint. "
                "Other code can give other figures under the same signature."
            )
        if self._failed_training:
            (_, name), error = min(self._failed_training.items())
            yield (
                f"{label} failed on {len(self._failed_training):,} of its training documents, and "
                f"was trained without them. On '{name}': {error}"
            )


def training_notices(plan: Plan) -> Iterator[str]:
    if needs_cross_validation(plan.scored, plan.training):
        yield f"Cross-validated in {FOLDS} folds: {{methods}}."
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


def _ask_models(
    workspace: Workspace, builders: Sequence[RunBuilder], fresh: bool
) -> dict[RunBuilder, Questions]:
    """Give the builders of `llm` their predictions. One session serves a method on all sets."""
    methods = {b: method for b in builders if isinstance(method := b.system.method, Llm)}
    connected = {method: method.connected(workspace.replies) for method in methods.values()}
    questions = {b: Questions(b.plan, connected[method]) for b, method in methods.items()}
    for each in questions.values() if fresh else ():
        each.forget()
    try:
        for builder, each in questions.items():
            builder.predictions = each.ask()
    finally:
        for llm in connected.values():
            if bill := llm.session.bill(llm.prices):
                notice(f"{llm.label}: {bill}")
    return questions


def _run_in(workers: Workers, builders_by_plan: Iterable[Sequence[RunBuilder]]) -> None:
    """Plan after plan, so that only one's features are in memory."""
    tasks, receivers = [], []
    for builders in builders_by_plan:
        plan, by_label = builders[0].plan, {each.system.label: each for each in builders}
        # Training documents come first, so that the others can be ranked and stored as they come.
        for sample in [*(each for each in plan.training if each is not plan.scored), plan.scored]:
            tasks.append(_task(plan, sample, by_label))
            receivers.append((sample.set_name, by_label))
    for number, outputs in perform_all(tasks, workers, "Ranking"):
        set_name, by_label = receivers[number]
        for label, by_id in outputs.items():
            for name, output in by_id.items():
                by_label[label].take((set_name, name), output)


def _task(plan: Plan, sample: Sample, builders: Mapping[str, RunBuilder]) -> Task:
    jobs = []
    for document in sample.documents:
        labels = frozenset(label for label, b in builders.items() if b.needs(sample, document))
        if labels:
            jobs.append((plan.experiment.view(document), labels))
    needed = frozenset().union(*(labels for _, labels in jobs))
    systems = [system for system in plan.systems_for(sample) if system.label in needed]
    stores = {label: store for label, each in builders.items() if (store := each.worker_store)}
    return Task(jobs, systems, sample.matcher, plan.experiment.k, stores)


def _tell_reuse(builders: Sequence[RunBuilder]) -> None:
    """Only of users' methods, which may read files or servers that no fingerprint covers."""
    counts: dict[str, int] = {}
    for each in builders:
        if each.predictions and not each.system.method.is_built_in:
            counts[each.system.label] = counts.get(each.system.label, 0) + len(each.predictions)
    if counts:
        reused = ", ".join(f"{count:,} of {label}" for label, count in counts.items())
        notice(f"Stored answers are used: {reused}. To make them anew, give --fresh (fresh=True).")


def _refuse_total_failures(builders: Sequence[RunBuilder]) -> None:
    """A row of zeros would say nothing about the method."""
    errors: dict[str, list[str]] = {}
    for each in builders:
        errors.setdefault(each.system.label, []).extend(p.error for p in each.predictions.values())
    for label, found in errors.items():
        if all(found):
            raise _total_failure(label, found[0])


def _total_failure(label: str, error: str) -> WorkbenchError:
    return WorkbenchError(f"The method {label} failed on every document. On the first: {error}")
