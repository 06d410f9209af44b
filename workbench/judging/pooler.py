"""The methods and runs that fill the pools, and their lists for each document."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import starmap

from workbench.errors import WorkbenchError, notice
from workbench.evaluation import matching, metrics
from workbench.evaluation.outside_runs import OutsideRun, clean_id
from workbench.goldset.model import GoldDocument
from workbench.judging.store import JoinedModel, PooledMethod, SampledText, Settings, Store, TopList
from workbench.methods.base import OTHER_SETS, Method
from workbench.methods.ranker.model import SHIPPED_SOURCES
from workbench.methods.registry import parse_method
from workbench.methods.supervised import Supervised
from workbench.options import DEFAULT
from workbench.runs.calling import Caller, Predict, few_to_check
from workbench.runs.models import ModelRecord, slot_at
from workbench.runs.opening import OpenMethod, open_methods
from workbench.runtime.workers import Workers
from workbench.store import package, slots

_WARM_UP = SampledText("", "Loading is not timed, so this text is ranked first. It is short.")
_LEARNED = TopList(trained_on=True)
_MOST_AHEAD = 16  # documents in a batch, for which the judge waits


class Pooler:
    """Makes the lists that a document lacks, shortly before it is shown."""

    def __init__(self, store: Store) -> None:
        self._store, self._caller = store, Caller(store.workspace.replies, Workers(1))
        self._opened: dict[tuple[str, str], OpenMethod] = {}  # by name and version
        self._tried: set[tuple[int, str]] = set()
        self._lock = threading.Lock()

    def open(self, settings: Settings, name: str, given: Method) -> PooledMethod:
        """A method that learns joins with the model that `extract` would use now, and keeps it.

        Otherwise a later training would replace its lists, and undo the verdict.
        """
        earlier = settings.known.get(name, PooledMethod(name, ""))
        if given.learns and (tied := str(earlier.specification)).startswith(f"{given.name}:model="):
            given = parse_method(tied) if isinstance(given, Supervised) else given
        joined = earlier.model if earlier.specification == given.specification else JoinedModel()
        opened = self._open_with(joined, settings, name, given).connected(self._caller)
        opened.method.load(opened.resources)
        identity = slots.hash_json(opened.identity(package.package_fingerprint()))
        if opened.method.execution.reuse == "always":  # any other call may cost money
            self._top_lists(opened, [_WARM_UP], settings.top)
        version = self._version(opened, identity, earlier, settings.top)
        self._opened[name, version] = opened
        if (model := opened.model) and (model.hash or model.name) != joined.hash:
            joined = JoinedModel(model.hash or model.name, str(model.path or ""), model.trained_at)
        if model and isinstance(given, Supervised) and given.learns:
            given = given.with_options({"model": model.name})
        pooled = PooledMethod(name, version, given.specification, caveats=opened.notices())
        return replace(pooled, identity=identity, learned_from=opened.learned_from, model=joined)

    def _open_with(
        self, joined: JoinedModel, settings: Settings, name: str, method: Method
    ) -> OpenMethod:
        store, model = self._store, joined.hash if joined.hash in SHIPPED_SOURCES else DEFAULT
        if (copy := store.model_slot(joined.hash)).exists():
            model = str(copy.folder)
        if model != DEFAULT and not method.learns:
            method, model = method.with_options({"model": model}), DEFAULT
        chosen = {name: method}, settings.resources, settings.seed, model
        return open_methods(store.workspace, store.language, *chosen)[0]

    def enrol(self, opened: Iterable[PooledMethod], runs: Mapping[str, OutsideRun]) -> None:
        """Call it within a write. One with a known name takes that one's place."""
        store = self._store
        settings, begun = store.settings(), set(store.begun())
        methods = {method.name: method for method in settings.methods}
        for method in (*opened, *starmap(self._store_run, runs.items())):
            earlier = settings.known.get(method.name, replace(method, is_late=bool(begun)))
            was_away = earlier in settings.dropped and not begun <= store.listed(earlier)
            methods[method.name] = replace(method, is_late=earlier.is_late or was_away)
            if earlier.version != method.version and begun:
                notice(f"{method.name} has changed. You will be asked about any new phrases.")
            if not method.is_run and (model := self._opened[method.name, method.version].model):
                self._take_in(model, method.model.trained_at, method.version)
        dropped = tuple(method for method in settings.dropped if method.name not in methods)
        store.set_settings(replace(settings, methods=(*methods.values(),), dropped=dropped))

    def _store_run(self, name: str, run: OutsideRun) -> PooledMethod:
        """Its lists for the whole sample, so that the file is not needed again."""
        hashes, top = [model.hash for model in run.models], self._store.settings().top
        version = slots.hash_json([run.lists, hashes] if hashes else run.lists)
        for model in run.models:
            self._take_in(model, model.trained_at, version)
        for number, document in enumerate(self._store.documents()):
            if run.has_seen(document.title, document.text):
                self._store.add_list(number, version, _LEARNED)
            elif (phrases := run.lists.get(clean_id(document.id))) is not None:
                self._store.add_list(number, version, TopList(self._top(phrases, top)))
        return PooledMethod(name, version, is_run=True, learned_from=OTHER_SETS if hashes else None)

    def _take_in(self, model: ModelRecord, time: float, version: str) -> None:
        """Keep a copy. If it learned from the judgments, none from before that `time` may count.

        Training passes over the documents without a good phrase, and those alone would be left.
        """
        store, lang = self._store, self._store.language.code
        if model.path and model.path.is_dir() and not store.model_slot(model.hash).exists():
            slot_at(model.path).copy_to(store.model_slot(model.hash))
        steps = [step for step in store.steps() if step.time < time]
        finished = {s.document: s.time for s in reversed(steps) if s.ending == "finish"}
        texts = {number: store.document(number) for number in finished}
        seen = [
            finished[n] for n, one in texts.items() if model.has_seen(lang, one.title, one.text)
        ]
        # A copied model seems younger. It would have learned from any later document with gold.
        with_gold = {s.document for s in steps if "good" in s.marks.values()} & finished.keys()
        time = min([time, *(finished[n] for n in with_gold if finished[n] > max(seen, default=0))])
        for number in (number for number in finished if seen and finished[number] < time):
            store.add_list(number, version, _LEARNED)

    def open_all(self) -> None:
        """Those that can be found by name. One that has changed is enrolled anew."""
        if opened := list(map(self._reopen, self.closed())):
            with self._store.transaction(writes=True):
                self.enrol(opened, {})

    def closed(self) -> list[PooledMethod]:
        """The methods that a name finds, and that this process has not opened."""
        named = (pooled for pooled in self._store.settings().methods if pooled.specification)
        return [pooled for pooled in named if (pooled.name, pooled.version) not in self._opened]

    def fill(self, number: int) -> None:
        """A method that takes batches gets the following documents too."""
        store, settings = self._store, self._store.settings()
        for pooled in filter(partial(self._lacks, number), settings.methods):
            with self._lock:
                # Another process may have enrolled it.
                key = name, version = pooled.name, pooled.version
                if key not in self._opened and self._reopen(pooled).version != version:
                    raise WorkbenchError(f"{name} has changed meanwhile. Run the command again.")
                opened = self._opened[key]
                batch = range(number, store.size())[: opened.method.execution.batch_size]
                numbers = [n for n in batch[:_MOST_AHEAD] if self._lacks(n, pooled)]
                lists = self._top_lists(opened, list(map(store.document, numbers)), settings.top)
                self._tried |= {(n, version) for n in numbers}
                with store.transaction(writes=True):
                    for n, found in zip(numbers, lists, strict=True):
                        store.add_list(n, version, found)

    def _version(self, opened: OpenMethod, identity: str, earlier: PooledMethod, top: int) -> str:
        """The version that its lists are stored under. It stays while the method repeats them."""
        if not earlier.version or earlier.is_run:
            return slots.hash_json([identity, opened.name])
        store, way = self._store, opened.method.execution
        numbers = sorted(store.listed(earlier) - store.trained(earlier))
        if earlier.identity == identity and (way.reuse == "always" or way.on_server):
            return earlier.version
        if earlier.identity == identity and way.reuse == "after a check":
            numbers = few_to_check(numbers)
        lists, changed = self._top_lists(opened, list(map(store.document, numbers)), top), []
        for number, now in zip(numbers, lists, strict=True):
            then = replace(store.top_list(number, earlier) or now, cpu_seconds=now.cpu_seconds)
            changed += [now.phrases] if now != then and not (then.error or now.error) else []
        return slots.hash_json([identity, earlier.version, changed]) if changed else earlier.version

    def _top_lists(self, opened: OpenMethod, texts: list[SampledText], top: int) -> list[TopList]:
        language = self._store.language
        documents = [GoldDocument(lang=language.code, keyphrases=(), **vars(t)) for t in texts]
        seen = {d for d in documents if opened.has_seen(d.title, d.text)}
        lists = dict.fromkeys(documents, _LEARNED)
        wanted = [(d, [opened]) for d in documents if opened.has_shipped_model or d not in seen]
        operation = Predict(language.matcher(), partial(metrics.depth, [top]))
        for _, document, found in self._caller.call(operation, wanted, ""):
            about = found.cpu_seconds, found.error, False, document in seen
            lists[document] = TopList(self._top(found.phrases, top), *about)
        return list(lists.values())

    def _top(self, phrases: Iterable[str], top: int) -> tuple[str, ...]:
        """A phrase without letters or digits takes its place, but nobody is asked about it."""
        found = matching.distinct_phrases(phrases, self._store.language.matcher(), top)
        return tuple(" ".join(phrase.split()) for key, phrase in found.items() if key)

    def _lacks(self, number: int, pooled: PooledMethod) -> bool:
        """A failure is tried again once in each process."""
        if not (found := self._store.top_list(number, pooled)):
            return not pooled.is_run
        is_open = (pooled.name, pooled.version) in self._opened
        return bool(found.error) and is_open and (number, pooled.version) not in self._tried

    def _reopen(self, pooled: PooledMethod) -> PooledMethod:
        name, cure = pooled.name, f"To go on without it, give --drop {pooled.name}"
        if not pooled.specification:
            raise WorkbenchError(f"Only Python can give {name}. Pass it to judge again. {cure}")
        try:
            return self.open(self._store.settings(), name, parse_method(pooled.specification))
        except WorkbenchError as error:
            raise WorkbenchError(f"{error}\n{cure}") from error
