"""The methods and runs that fill the pools, and their lists for each document."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from workbench.errors import WorkbenchError, notice
from workbench.evaluation import matching, metrics
from workbench.evaluation.outside_runs import OutsideRun, clean_id
from workbench.goldset.model import GoldDocument
from workbench.judging.pools import PoolMatcher
from workbench.judging.store import (
    JoinedModel,
    PooledMethod,
    Records,
    SampledText,
    Settings,
    Store,
    TopList,
)
from workbench.language import Language
from workbench.methods.base import OTHER_SETS, Method
from workbench.methods.registry import parse_method
from workbench.methods.supervised import Supervised
from workbench.options import DEFAULT
from workbench.runs.calling import Caller, Predict, few_to_check
from workbench.runs.models import SHIPPED, ModelRecord
from workbench.runs.opening import OpenMethod, open_methods
from workbench.runtime.workers import Workers
from workbench.store import package, slots
from workbench.workspace import Workspace

_WARM_UP = SampledText("", "Loading is not timed, so this text is ranked first. It is short.")
_MOST_AHEAD = 16  # documents in a batch, for which the judge waits


class Pooler:
    """Makes the lists that a document lacks, shortly before it is shown."""

    def __init__(self, workspace: Workspace, language: Language, store: Store) -> None:
        self._workspace, self._language, self._store = workspace, language, store
        self._caller = Caller(workspace.replies, Workers(1))
        self._opened: dict[tuple[str, str], OpenMethod] = {}  # by name and version
        self._tried: set[tuple[int, str]] = set()
        self._lock = threading.Lock()

    def open(self, settings: Settings, name: str, given: Method) -> PooledMethod:
        """A method that learns joins with the model that `extract` would use now, and keeps it.

        Otherwise a later training would replace its lists, and undo the verdict.
        """
        earlier = settings.known.get(name)
        if earlier and isinstance(given, Supervised) and given.learns:
            tied = earlier.specification or ""
            given = parse_method(tied) if tied.startswith(f"{given.name}:model=") else given
        is_same = earlier and earlier.specification == given.specification
        joined = earlier.model if earlier and is_same else JoinedModel()
        opened = self._open_with(joined, settings, name, given).connected(self._caller)
        opened.method.load(opened.resources)
        identity = slots.hash_json(opened.identity(package.package_fingerprint()))
        if opened.method.execution.reuse == "always":  # any other call may cost money
            self._top_lists(opened, [_WARM_UP], settings)
        version = self._version(opened, identity, settings)
        self._opened[name, version] = opened
        if (model := opened.model) and (model.hash or SHIPPED) != joined.hash:
            joined = JoinedModel(model.hash or SHIPPED, str(model.path or ""), model.trained_at)
        if model and isinstance(given, Supervised) and given.learns:
            given = given.with_options({"model": model.name})
        pooled = PooledMethod(name, version, given.specification, caveats=opened.notices())
        return replace(pooled, identity=identity, learned_from=opened.learned_from, model=joined)

    def _open_with(
        self, joined: JoinedModel, settings: Settings, name: str, method: Method
    ) -> OpenMethod:
        model = SHIPPED if joined.hash == SHIPPED else DEFAULT
        if (copy := self._store.model_slot(joined)).exists():
            model = str(copy.folder)
        if model != DEFAULT and not method.learns:
            method, model = method.with_options({"model": model}), DEFAULT
        chosen = {name: method}, settings.resources, settings.seed, model
        return open_methods(self._workspace, self._language, *chosen)[0]

    def enrol(
        self, records: Records, opened: Iterable[PooledMethod], runs: Mapping[str, OutsideRun]
    ) -> None:
        """One with a known name takes that one's place."""
        settings, begun = records.settings(), {step.document for step in records.steps()}
        methods = {method.name: method for method in settings.methods}
        for method in (*opened, *(self._store_run(records, *run) for run in runs.items())):
            earlier = settings.known.get(method.name)
            is_late = earlier.is_late if earlier else bool(begun)
            if earlier in settings.dropped:
                is_late |= not begun <= records.listed(earlier)
            if earlier and earlier.version != method.version and begun:
                notice(f"{method.name} has changed. You will be asked about any new phrases.")
            methods[method.name] = replace(method, is_late=is_late)
            if not method.is_run and (model := self._opened[method.name, method.version].model):
                self._set_aside(records, method.version, model, method.model.trained_at)
                if model.stored and not (copy := self._store.model_slot(method.model)).exists():
                    model.stored.slot.copy_to(copy)
        dropped = tuple(method for method in settings.dropped if method.name not in methods)
        if (
            changed := replace(settings, methods=(*methods.values(),), dropped=dropped)
        ) != settings:
            records.set_settings(changed)

    def _store_run(self, records: Records, name: str, run: OutsideRun) -> PooledMethod:
        """Its lists for the whole sample, so that the file is not needed again."""
        hashes, settings = [model.hash for model in run.models], records.settings()
        version = slots.hash_json([run.lists, hashes] if hashes else run.lists)
        for model in run.models:
            self._set_aside(records, version, model, model.trained_at)
        for number, document in enumerate(records.documents()):
            if run.has_seen(document.title, document.text):
                records.add_list(number, version, TopList(trained_on=True))
            elif (phrases := run.lists.get(clean_id(document.id))) is not None:
                records.add_list(number, version, TopList(self._top(phrases, settings)))
        return PooledMethod(name, version, is_run=True, learned_from=OTHER_SETS if hashes else None)

    def _set_aside(self, records: Records, version: str, model: ModelRecord, time: float) -> None:
        """If a model learned from the judgments, none that is older than it may count.

        Training passes over the documents without a good phrase, and those alone would be left.
        """
        older = {s.document for s in records.steps() if s.ending == "finish" and s.time < time}
        texts = map(records.document, older)
        if any(model.has_seen(self._language.code, text.title, text.text) for text in texts):
            for number in older:
                records.add_list(number, version, TopList(trained_on=True))

    def open_all(self) -> None:
        """Those that can be found by name. One that has changed is enrolled anew."""
        with self._store.reading() as records:
            settings = records.settings()
        if opened := [self._reopen(pooled, settings) for pooled in self.closed(settings)]:
            with self._store.writing() as records:
                self.enrol(records, opened, {})

    def closed(self, settings: Settings) -> list[PooledMethod]:
        """The methods that a name finds, and that this process has not opened."""
        named = (pooled for pooled in settings.methods if pooled.specification)
        return [pooled for pooled in named if (pooled.name, pooled.version) not in self._opened]

    def fill(self, number: int) -> None:
        """A method that takes batches gets the following documents too."""
        if not self._lacking(number):
            return
        with self._lock:
            for pooled in self._lacking(number):
                with self._store.reading() as records:
                    settings, size = records.settings(), records.size()
                opened = self._method(pooled, settings)
                end = min(number + min(opened.method.execution.batch_size, _MOST_AHEAD), size)
                numbers = [n for n in range(number, end) if pooled in self._lacking(n)]
                with self._store.reading() as records:
                    texts = list(map(records.document, numbers))
                lists = self._top_lists(opened, texts, settings)
                self._tried |= {(n, pooled.version) for n in numbers}
                with self._store.writing() as records:
                    for n, found in zip(numbers, lists, strict=True):
                        records.add_list(n, pooled.version, found)

    def _version(self, opened: OpenMethod, identity: str, settings: Settings) -> str:
        """The version that its lists are stored under. It stays while the method repeats them."""
        earlier = settings.known.get(opened.name)
        if not earlier or earlier.is_run:
            return slots.hash_json([identity, opened.name])
        with self._store.reading() as records:
            numbers, way = (
                sorted(records.listed(earlier) - records.trained(earlier)),
                opened.method.execution,
            )
            if earlier.identity == identity and (way.reuse == "always" or way.on_server):
                numbers = []
            elif earlier.identity == identity and way.reuse == "after a check":
                numbers = few_to_check(numbers)
            texts = list(map(records.document, numbers))
            stored = [records.lists(number, [earlier])[earlier.name] for number in numbers]
        pairs = zip(stored, self._top_lists(opened, texts, settings), strict=True)
        changed = [
            now.phrases
            for then, now in pairs
            if not (then.error or now.error) and replace(now, cpu_seconds=then.cpu_seconds) != then
        ]
        return slots.hash_json([identity, earlier.version, changed]) if changed else earlier.version

    def _top_lists(
        self, opened: OpenMethod, texts: list[SampledText], settings: Settings
    ) -> list[TopList]:
        matcher, lang = self._language.matcher(), self._language.code
        documents = [GoldDocument(lang=lang, keyphrases=(), **vars(text)) for text in texts]
        seen = {d for d in documents if opened.has_seen(d.title, d.text)}
        lists = dict.fromkeys(documents, TopList(trained_on=True))
        wanted = [(d, [opened]) for d in documents if opened.has_shipped_model or d not in seen]
        operation = Predict(matcher, partial(metrics.depth, [settings.top]))
        for _, document, found in self._caller.call(operation, wanted, ""):
            about = found.cpu_seconds, found.error, False, document in seen
            lists[document] = TopList(self._top(found.phrases, settings), *about)
        return list(lists.values())

    def _lacking(self, number: int) -> list[PooledMethod]:
        """A failure is tried again once in each process."""
        with self._store.reading() as records:
            methods = records.settings().methods
            lists = records.lists(number, methods)

        def is_lacking(pooled: PooledMethod) -> bool:
            if not (found := lists.get(pooled.name)):
                return not pooled.is_run
            is_open = (pooled.name, pooled.version) in self._opened
            return bool(found.error) and is_open and (number, pooled.version) not in self._tried

        return list(filter(is_lacking, methods))

    def _method(self, pooled: PooledMethod, settings: Settings) -> OpenMethod:
        """Another process may have enrolled it."""
        key = pooled.name, pooled.version
        if key not in self._opened and self._reopen(pooled, settings).version != key[1]:
            raise WorkbenchError(f"{pooled.name} has changed meanwhile. Run the command again.")
        return self._opened[key]

    def _reopen(self, pooled: PooledMethod, settings: Settings) -> PooledMethod:
        cure = f"To go on without it, give --drop {pooled.name}"
        if not pooled.specification:
            raise WorkbenchError(
                f"{pooled.name} is a function that only Python can give. Pass it to judge "
                f"again. {cure}"
            )
        try:
            return self.open(settings, pooled.name, parse_method(pooled.specification))
        except WorkbenchError as error:
            raise WorkbenchError(f"{error}\n{cure}") from error

    def _top(self, phrases: Iterable[str], settings: Settings) -> tuple[str, ...]:
        """A phrase without letters or digits takes its place, but nobody is asked about it."""
        matcher = PoolMatcher.of(self._language, settings)
        found = matching.distinct_phrases(phrases, matcher, settings.top)
        return tuple(" ".join(phrase.split()) for key, phrase in found.items() if key)
