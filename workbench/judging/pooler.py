"""The methods and runs that fill the pools, and their lists for each document."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workbench.errors import WorkbenchError, notice
from workbench.evaluation import matching, metrics, outside_runs
from workbench.goldset.model import GoldDocument
from workbench.judging.store import PooledMethod, Records, SampledText, Settings, Store, TopList
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.registry import parse_method
from workbench.methods.supervised import Supervised
from workbench.options import DEFAULT
from workbench.runs.calling import Caller, Predict, few_to_check
from workbench.runs.opening import OpenMethod, open_methods
from workbench.runtime.workers import Workers
from workbench.store import package, slots
from workbench.text.matching import Matcher
from workbench.workspace import Workspace

_WARM_UP = SampledText("", "Loading is not timed, so this text is ranked first. It is short.")
_MOST_AHEAD = 16  # documents in a batch, for which the judge waits


def store_run(
    records: Records, name: str, lists: Mapping[str, Sequence[str]], matcher: Matcher
) -> PooledMethod:
    """Its lists for the whole sample, so that the file is not needed again."""
    version, top = slots.hash_json(dict(lists)), records.settings().top
    for number, document in enumerate(records.documents()):
        if (phrases := lists.get(outside_runs.clean_id(document.id))) is not None:
            records.add_list(number, version, TopList(_top(phrases, matcher, top)))
    return PooledMethod(name, version, is_run=True)


def enrol(records: Records, joining: Iterable[PooledMethod]) -> None:
    """One with a known name takes that one's place."""
    settings, begun = records.settings(), {step.document for step in records.steps()}
    methods = {method.name: method for method in settings.methods}
    dropped = {method.name: method for method in settings.dropped}
    for method in joining:
        if earlier := methods.get(method.name):
            is_late = earlier.is_late
        elif earlier := dropped.pop(method.name, None):
            is_late = earlier.is_late or not begun <= records.listed(earlier)
        else:
            is_late = bool(begun)
        if earlier and earlier.version != method.version and begun:
            notice(f"{method.name} has changed. You will be asked about any phrases that are new.")
        methods[method.name] = replace(method, is_late=is_late)
    changed = replace(settings, methods=(*methods.values(),), dropped=(*dropped.values(),))
    if changed != settings:
        records.set_settings(changed)


class Pooler:
    """Makes the lists that a document lacks, shortly before it is shown."""

    def __init__(self, workspace: Workspace, language: Language, store: Store) -> None:
        self._workspace, self._language, self._store = workspace, language, store
        self._caller = Caller(workspace.replies, Workers(1))
        self._opened: dict[tuple[str, str], OpenMethod] = {}  # by name and version
        self._tried: set[tuple[int, str]] = set()
        self._lock = threading.Lock()

    def open(self, settings: Settings, name: str, given: Method) -> PooledMethod:
        """A method that learns is tied to the model that `extract` would use now.

        Otherwise a model trained on these judgments would later take the shipped one's place.
        """
        chosen = {name: given}, settings.resources, settings.seed, DEFAULT
        (opened,) = open_methods(self._workspace, self._language, *chosen)
        if isinstance(given, Supervised) and given.learns and opened.model:
            return self.open(settings, name, given.with_options({"model": opened.model.name}))
        opened = opened.connected(self._caller)
        opened.method.load(opened.resources)
        identity = slots.hash_json(opened.identity(package.package_fingerprint()))
        if opened.method.execution.reuse == "always":  # any other call may cost money
            self._top_lists(opened, [_WARM_UP], settings.top)
        version = self._version(opened, identity, settings)
        self._opened[name, version] = opened
        pooled = PooledMethod(name, version, given.specification, caveats=opened.notices())
        return replace(pooled, identity=identity, learned_from=opened.learned_from)

    def open_all(self) -> None:
        """Those that can be found by name. One that has changed is enrolled anew."""
        with self._store.reading() as records:
            settings = records.settings()
        if opened := [self._reopen(pooled, settings) for pooled in self.closed(settings)]:
            with self._store.writing() as records:
                enrol(records, opened)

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
                lists = self._top_lists(opened, texts, settings.top)
                self._tried |= {(n, pooled.version) for n in numbers}
                with self._store.writing() as records:
                    for n, found in zip(numbers, lists, strict=True):
                        records.add_list(n, pooled.version, found)

    def _version(self, opened: OpenMethod, identity: str, settings: Settings) -> str:
        """The version that its lists are stored under. It stays while the method repeats them."""
        earlier = {m.name: m for m in (*settings.dropped, *settings.methods)}.get(opened.name)
        if not earlier or earlier.is_run:
            return slots.hash_json([identity, opened.name])
        with self._store.reading() as records:
            numbers, way = sorted(records.listed(earlier)), opened.method.execution
            if earlier.identity == identity and (way.reuse == "always" or way.on_server):
                numbers = []
            elif earlier.identity == identity and way.reuse == "after a check":
                numbers = few_to_check(numbers)
            texts = list(map(records.document, numbers))
            stored = [records.lists(number, [earlier])[earlier.name] for number in numbers]
        pairs = zip(stored, self._top_lists(opened, texts, settings.top), strict=True)
        changed = [
            now.phrases
            for then, now in pairs
            if not (then.error or now.error) and replace(now, cpu_seconds=then.cpu_seconds) != then
        ]
        return slots.hash_json([identity, earlier.version, changed]) if changed else earlier.version

    def _top_lists(self, opened: OpenMethod, texts: list[SampledText], top: int) -> list[TopList]:
        matcher, lang = self._language.matcher(), self._language.code
        documents = [GoldDocument(lang=lang, keyphrases=(), **vars(text)) for text in texts]
        seen = {d for d in documents if opened.has_seen(d.title, d.text)}
        lists = dict.fromkeys(documents, TopList(trained_on=True))
        wanted = [(d, [opened]) for d in documents if opened.has_shipped_model or d not in seen]
        operation = Predict(matcher, partial(metrics.depth, [top]))
        for _, document, found in self._caller.call(operation, wanted, ""):
            about = found.cpu_seconds, found.error, False, document in seen
            lists[document] = TopList(_top(found.phrases, matcher, top), *about)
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


def _top(phrases: Iterable[str], matcher: Matcher, top: int) -> tuple[str, ...]:
    """A phrase without letters or digits takes its place, but nobody is asked about it."""
    found = matching.distinct_phrases(phrases, matcher, top)
    return tuple(" ".join(phrase.split()) for key, phrase in found.items() if key)
