"""What a judge can do: `Session` serves the page, and `Judging` the Python API."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from workbench.errors import WorkbenchError, notice
from workbench.evaluation.pooling import Mark
from workbench.judging.pooler import Pooler
from workbench.judging.pools import Pool, PooledPhrase, begun_pools, read_pool
from workbench.judging.results import keep_gold_current, make_verdict
from workbench.judging.store import Ending, Records, SampledText, Step, Store
from workbench.language import Language
from workbench.render.judged import JudgedReport
from workbench.runtime.progress import track
from workbench.workspace import Workspace

LONGEST_PHRASE = 200
_USUAL_SECONDS = 45  # for a document, until the judge's own pace is known
_LONGEST_PAUSE = 60  # seconds between two steps that count as work
_RECENT_DOCUMENTS = 10


class StaleError(WorkbenchError):
    """The judge has done something elsewhere since this view was made."""


@dataclass(frozen=True)
class Progress:
    done: int  # documents, by this judge
    left: int  # of the sample
    seconds_each: float


class Session:
    """It keeps no judgment in memory, so any number of threads and processes may share a store."""

    def __init__(self, workspace: Workspace, language: Language, store: Store) -> None:
        self.language, self.store = language, store
        self.pooler = Pooler(workspace, language, store)
        self.matcher = language.matcher()
        self.gold_slot = workspace.gold_slot(language.code, store.name)

    def catch_up(self) -> None:
        """Open the methods, and give new or changed ones their lists for the judged documents."""
        self.pooler.open_all()
        with self.store.reading() as records:
            judged = [n for n, pool in begun_pools(records, self.matcher).items() if pool.finished]
        for number in track(judged, "Pooling", len(judged)):
            self.pooler.fill(number)
        self.refresh_gold()

    def refresh_gold(self) -> None:
        with self.store.writing() as records:
            keep_gold_current(records, self.language, self.gold_slot)

    def pool(self, number: int) -> Pool:
        self._check(number)
        self.pooler.fill(number)
        with self.store.reading() as records:
            return read_pool(records, number, self.matcher)

    def awaiting(self, judge: str) -> Iterator[Pool]:
        """The pools left for this judge, in the sample's order. Each is filled when reached."""
        with self.store.reading() as records:
            begun, size = begun_pools(records, self.matcher), records.size()
        for number in range(size):
            may_await = number not in begun or begun[number].awaits(judge)
            if may_await and (pool := self.pool(number)).awaits(judge):
                yield pool

    def shown(self, pool: Pool, judge: str) -> tuple[SampledText, list[PooledPhrase]]:
        """The pool's document, and its phrases as this judge sees them."""
        with self.store.reading() as records:
            document, seed = records.document(pool.number), records.settings().seed
        return document, pool.shown_to(judge, document.text, seed)

    def record(
        self,
        judge: str,
        number: int,
        marks: Mapping[str, Mark],
        ending: Ending = "",
        were: Mapping[str, Mark | None] | None = None,
        ended: Ending | None = None,
    ) -> None:
        """Store a step on disk. `were` and `ended` are what the judge believes to be stored."""
        self._check(number)
        marks = {" ".join(phrase.split()): mark for phrase, mark in marks.items()}
        with self.store.writing() as records:
            pool = read_pool(records, number, self.matcher)
            work = pool.work_of(judge)
            current, believed = work.marks, (were or {}).items()
            is_stale = any(current.get(self.matcher.key(text)) != mark for text, mark in believed)
            if is_stale or ended not in (None, work.ending):
                raise StaleError("You have judged this in another tab, so nothing was changed.")
            for phrase in marks:
                self._check_phrase(phrase, pool)
            unjudged = pool.spellings.keys() - current.keys() - set(map(self.matcher.key, marks))
            if ending == "finish" and unjudged:
                raise StaleError(f"Phrases that are still to be judged: {len(unjudged)}.")
            records.add_step(Step(judge, number, dict(marks), ending, time.time()))
        if ending or pool.finished:
            self.refresh_gold()

    def undo(self, judge: str, expected: int | None = None) -> Step | None:
        """Take back and return the judge's last step. If `expected`, it must have that number."""
        with self.store.writing() as records:
            step = records.last_step(judge)
            if step and expected not in (None, step.number):
                raise StaleError("You have judged more in another tab, so nothing was undone.")
            if step:
                records.undo(step)
        self.refresh_gold()
        return step

    def verdict(self) -> JudgedReport:
        with self.store.reading() as records:
            return make_verdict(records, self.language, self.store.name)

    def progress(self, judge: str) -> Progress:
        with self.store.reading() as records:
            pools, size = begun_pools(records, self.matcher).values(), records.size()
            unfit = map(records.unfit, records.settings().methods)
            past = {pool.number for pool in pools if not pool.awaits(judge)}.union(*unfit)
            pace = _seconds_a_document(records, judge)
        done = sum(pool.is_complete(pool.work_of(judge)) for pool in pools)
        return Progress(done, size - len(past), pace)

    def _check(self, number: int) -> None:
        with self.store.reading() as records:
            if not 0 <= number < records.size():
                raise WorkbenchError(f"The sample has no document {number}.")

    def _check_phrase(self, phrase: str, pool: Pool) -> None:
        if not (key := self.matcher.key(phrase)):
            raise WorkbenchError(f"{phrase[:40]!r} has no letters or digits, so it is no phrase.")
        if len(phrase) > LONGEST_PHRASE and key not in pool.spellings:
            raise WorkbenchError(f"A phrase may have up to {LONGEST_PHRASE} characters.")


def _seconds_a_document(records: Records, judge: str) -> float:
    steps = [step for step in records.steps() if step.judge == judge]
    durations, spent = [], 0.0
    for earlier, step in pairwise(steps):
        spent += min(max(step.time - earlier.time, 0), _LONGEST_PAUSE)
        if step.ending:
            durations += [spent] if step.ending == "finish" else []
            spent = 0
    return median(durations[-_RECENT_DOCUMENTS:] or [_USUAL_SECONDS])


@dataclass(frozen=True)
class Sheet:
    """A document, and those of its pooled phrases that are still to be judged."""

    id: str
    text: str
    phrases: tuple[str, ...]


class Judging:
    """What `Workbench.judge` returns. Every answer is on disk when its call returns."""

    def __init__(self, session: Session, judge: str) -> None:
        self._session, self._judge = session, judge

    def serve(
        self, port: int = 0, browser: bool = True, on_ready: Callable[[str], object] = print
    ) -> None:
        """Serve the page until Ctrl-C. `on_ready` gets its address. Port 0 is any free one."""
        from workbench.judging.server import serve

        progress = self._ready.progress(self._judge)
        if progress.done:
            notice(
                f"Going on with '{self._session.store.name}'. Documents judged: {progress.done:,}."
            )
        serve(self._ready, self._judge, port, browser, on_ready)

    def sheet(self) -> Sheet | None:
        """The next document that awaits this judge, or None if none does."""
        if not (pool := next(self._ready.awaiting(self._judge), None)):
            return None
        document, shown = self._session.shown(pool, self._judge)
        unjudged = tuple(phrase.text for phrase in shown if not phrase.mark)
        return Sheet(document.id, document.text, unjudged)

    def answer(
        self, id: str, good: Iterable[str] = (), bad: Iterable[str] = (), skip: Iterable[str] = ()
    ) -> None:
        """Judge all of a sheet's phrases. A good one that is not on the sheet is added."""
        given: dict[Mark, Iterable[str]] = {"good": good, "bad": bad, "skip": skip}
        marks: dict[str, Mark] = {}
        by_key: dict[str, Mark] = {}
        for mark, phrases in given.items():
            for phrase in [phrases] if isinstance(phrases, str) else phrases:
                if not isinstance(phrase, str):
                    raise WorkbenchError(f"A phrase must be a str, not {phrase!r:.80}.")
                if by_key.setdefault(self._session.matcher.key(phrase), mark) != mark:
                    raise WorkbenchError(f"{phrase!r:.80} has two marks. Give it one.")
                marks[phrase] = mark
        number = self._ready.pool(self._number(id)).number
        self._session.record(self._judge, number, marks, "finish")

    def skip(self, id: str) -> None:
        """Leave a document out."""
        self._session.record(self._judge, self._number(id), {}, "skip")

    def undo(self) -> None:
        """Take back this judge's last answer."""
        self._session.undo(self._judge)

    def verdict(self) -> JudgedReport:
        """The verdict on the documents that any judge has finished so far."""
        return self._session.verdict()

    def __repr__(self) -> str:
        name, lang = self._session.store.name, self._session.language.code
        return f"<Judging {name!r} ({lang}) by {self._judge}>"

    @cached_property
    def _ready(self) -> Session:
        self._session.catch_up()
        return self._session

    def _number(self, identifier: str) -> int:
        if (number := self._numbers.get(str(identifier))) is None:
            raise WorkbenchError(f"The sample has no document {identifier!r:.80}.")
        return number

    @cached_property
    def _numbers(self) -> dict[str, int]:
        with self._session.store.reading() as records:
            return {document.id: number for number, document in enumerate(records.documents())}
