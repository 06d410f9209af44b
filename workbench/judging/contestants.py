"""The methods and runs that fill the pools, and their lists for each document."""

import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from workbench.errors import WorkbenchError, notice
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.outside_runs import clean_id
from workbench.evaluation.plan import System
from workbench.evaluation.signature import resource_signature
from workbench.evaluation.tasks import failure_of
from workbench.extraction.models import (
    SHIPPED,
    model_slot,
    open_resources,
    ready_to_rank,
)
from workbench.judging.store import Contestant, Records, SampledText, Settings, Store, TopList
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.document import Document, Resources
from workbench.methods.llm.method import Llm
from workbench.methods.registry import parse_method
from workbench.methods.supervised import Supervised
from workbench.runtime.workers import Shared
from workbench.store.fingerprint import NoFingerprintError
from workbench.store.slots import hash_json
from workbench.text.matching import Matcher
from workbench.version import VERSION
from workbench.workspace import DEFAULT, Workspace

_WARM_UP = "Loading is not timed, so this text is ranked first. This text is short."


@dataclass(frozen=True)
class OpenMethod:
    contestant: Contestant
    method: Method
    resources: Resources

    def top_list(self, text: SampledText, top: int) -> TopList:
        method, language = self.method, self.resources.language
        has_seen = method.has_seen(language.code, text.title, text.text)
        if has_seen and method.options.get("model") != SHIPPED:
            return TopList(trained_on=True)
        clock = time.thread_time if method.parallel == "threads" else time.process_time
        document, started = Document(text.text, self.resources, text.title, text.page_id), clock()
        try:
            (ranking,) = method.rank_batch([document])
            phrases = _top(ranking.phrases(), language.matcher(), top)
        except Exception as error:
            return TopList(error=failure_of(error).error)
        return TopList(phrases, clock() - started, seen_by_shipped=has_seen)


def open_method(
    workspace: Workspace, language: Language, settings: Settings, name: str, given: Method
) -> OpenMethod:
    """A method that learns is tied to the model that `extract` would use now.

    Otherwise a model trained on these judgments would later take the shipped one's place.
    """
    resources = open_resources(workspace, language, [given], settings.choice, settings.seed)
    method = ready_to_rank(workspace, given, resources, DEFAULT)
    if isinstance(given, Supervised) and given.learns:
        is_own = model_slot(workspace, given, resources, DEFAULT).exists()
        given = replace(given, model=DEFAULT if is_own else SHIPPED)
        method = ready_to_rank(workspace, given, resources, DEFAULT)
    if isinstance(method, Llm):
        method = method.connected(workspace.replies)
    method.load(resources)
    if method.is_built_in and not isinstance(method, Llm):  # any other call may cost money
        next(method.rank(Document(_WARM_UP, resources)).phrases(), None)
    code = VERSION
    if not method.is_built_in:
        with suppress(NoFingerprintError):
            code = method.fingerprint(workspace.state)
    consulted = resource_signature(System(name, name, Shared(method), resources))
    examples = repr(method.shown) if isinstance(method, Llm) else ""
    version = hash_json([method.label, method.version, code, consulted, examples])
    caveats = (*method.handicaps(language), *(f"{name} {each}" for each in method.caveats))
    return OpenMethod(
        Contestant(name, version, given.specification, caveats=caveats), method, resources
    )


def store_run(
    records: Records, name: str, lists: Mapping[str, Sequence[str]], matcher: Matcher
) -> Contestant:
    """Its lists for the whole sample, so that the file is not needed again."""
    version, top = hash_json(dict(lists)), records.settings().top
    for number, document in enumerate(records.documents()):
        if (phrases := lists.get(clean_id(document.id))) is not None:
            records.add_list(number, version, TopList(_top(phrases, matcher, top)))
    return Contestant(name, version, is_run=True)


def enrol(records: Records, joining: Iterable[Contestant]) -> None:
    """One with a known name takes that one's place."""
    settings, begun = records.settings(), {step.document for step in records.steps()}
    contestants = {each.name: each for each in settings.contestants}
    dropped = {each.name: each for each in settings.dropped}
    for each in joining:
        if earlier := contestants.get(each.name):
            is_late = earlier.is_late
        elif earlier := dropped.pop(each.name, None):
            is_late = earlier.is_late or not begun <= records.listed(earlier)
        else:
            is_late = bool(begun)
        if earlier and earlier.version != each.version and begun:
            notice(f"{each.name} has changed. You will be asked about any phrases that are new.")
        contestants[each.name] = replace(each, is_late=is_late)
    changed = replace(settings, contestants=(*contestants.values(),), dropped=(*dropped.values(),))
    if changed != settings:
        records.set_settings(changed)


class Pooler:
    """Makes the lists that a document lacks, one document at a time."""

    def __init__(self, workspace: Workspace, language: Language, store: Store) -> None:
        self._workspace, self._language, self._store = workspace, language, store
        self._opened: dict[str, OpenMethod] = {}
        self._tried: set[tuple[int, str]] = set()
        self._lock = threading.Lock()

    def use(self, methods: Iterable[OpenMethod]) -> None:
        self._opened |= {each.contestant.name: each for each in methods}

    def open_all(self) -> None:
        """Those that can be found by name. One that has changed is enrolled anew."""
        with self._store.reading() as records:
            settings = records.settings()
        closed = (each for each in settings.contestants if each.name not in self._opened)
        if opened := [self._open(each, settings) for each in closed if each.specification]:
            self.use(opened)
            with self._store.writing() as records:
                enrol(records, (each.contestant for each in opened))

    def fill(self, number: int) -> None:
        """A failure is tried again once in each process."""
        if not self._lacking(number):
            return
        with self._lock:
            for contestant in self._lacking(number):
                with self._store.reading() as records:
                    settings, document = records.settings(), records.document(number)
                found = self._method(contestant, settings).top_list(document, settings.top)
                self._tried.add((number, contestant.version))
                with self._store.writing() as records:
                    records.add_list(number, contestant.version, found)

    def _lacking(self, number: int) -> list[Contestant]:
        with self._store.reading() as records:
            contestants = records.settings().contestants
            lists = records.lists(number, contestants)

        def is_lacking(contestant: Contestant) -> bool:
            if not (found := lists.get(contestant.name)):
                return not contestant.is_run
            may_retry = contestant.name in self._opened
            return (
                bool(found.error) and may_retry and (number, contestant.version) not in self._tried
            )

        return list(filter(is_lacking, contestants))

    def _method(self, contestant: Contestant, settings: Settings) -> OpenMethod:
        """Another process may have enrolled it."""
        opened = self._opened.get(contestant.name)
        if not opened or opened.contestant.version != contestant.version:
            self.use([opened := self._open(contestant, settings)])
        if opened.contestant.version != contestant.version:
            raise WorkbenchError(f"{contestant.name} has changed meanwhile. Run the command again.")
        return opened

    def _open(self, contestant: Contestant, settings: Settings) -> OpenMethod:
        cure = f"To go on without it, give --drop {contestant.name}"
        if not contestant.specification:
            raise WorkbenchError(
                f"{contestant.name} is a function that only Python can give. Pass it to judge "
                f"again. {cure}"
            )
        try:
            method = parse_method(contestant.specification)
            return open_method(self._workspace, self._language, settings, contestant.name, method)
        except WorkbenchError as error:
            raise WorkbenchError(f"{error}\n{cure}") from error


def _top(phrases: Iterable[str], matcher: Matcher, top: int) -> tuple[str, ...]:
    """A phrase without letters or digits takes its place, but nobody is asked about it."""
    found = distinct_phrases(phrases, matcher, top)
    return tuple(" ".join(phrase.split()) for key, phrase in found.items() if key)
