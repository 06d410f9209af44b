"""What a judge can do, on the page or from Python."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling import Mark
from workbench.judging.pooler import Pooler
from workbench.judging.pools import Pool, PooledPhrase, PoolMatcher, begun_pools, read_pool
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
    reopened: int  # those of them that have new phrases
    left: int  # of the sample
    behind: int  # those of them that count already, by another judge's marks
    seconds_each: float


class Session:
    """It keeps no judgment in memory, so any number of threads and processes may share a store."""

    def __init__(self, workspace: Workspace, language: Language, store: Store) -> None:
        self._workspace, self.language, self.store = workspace, language, store
        self.pooler = Pooler(workspace, language, store)

    @cached_property
    def matcher(self) -> PoolMatcher:
        with self.store.reading() as records:
            return PoolMatcher.of(self.language, records.settings())

    def catch_up(self) -> None:
        """Open the methods, and give new or changed ones their lists for the judged documents."""
        self.pooler.open_all()
        judged = [pool.number for pool in self._begun() if pool.finished]
        for number in track(judged, "Pooling", len(judged)):
            self.pooler.fill(number)
        self.refresh_gold()

    def refresh_gold(self) -> None:
        keep_gold_current(self._workspace, self.language.code, self.store.name)

    def pool(self, number: int) -> Pool:
        self._check(number)
        self.pooler.fill(number)
        with self.store.reading() as records:
            return read_pool(records, number, self.matcher)

    def awaiting(self, judge: str) -> Iterator[Pool]:
        """The pools left for this judge, in the sample's order. Each is filled when reached."""
        past = {pool.number for pool in self._begun() if not pool.awaits(judge)}
        for number in range(self._size()):
            if number not in past and (pool := self.pool(number)).awaits(judge):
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
            if ending or any(current.get(self.matcher.key(text)) != marks[text] for text in marks):
                records.add_step(Step(judge, number, marks, ending, time.time()))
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
            if step and step.ending == "skip":  # it comes back, however often it was skipped
                ends = [s for s in records.steps(step.document) if s.judge == judge and s.ending]
                while ends and ends[-1].ending == "skip":
                    records.undo(ends.pop())
        self.refresh_gold()
        return step

    def verdict(self) -> JudgedReport:
        """It runs no method: one whose answers vary would undo the verdict that is being read."""
        with self.store.reading() as records:
            closed = self.pooler.closed(records.settings())
            return make_verdict(records, self.language, self.store.name, closed)

    def progress(self, judge: str) -> Progress:
        pools = self._begun()
        done = [pool for pool in pools if pool.work_of(judge).ending == "finish"]
        reopened = sum(pool.awaits(judge) for pool in done)
        behind = sum(pool.awaits(judge) and pool.counts for pool in pools)
        with self.store.reading() as records:
            past = records.left_out() | {pool.number for pool in pools if not pool.awaits(judge)}
            pace = _seconds_a_document(records, judge)
        return Progress(len(done), reopened, self._size() - len(past), behind, pace)

    def _begun(self) -> list[Pool]:
        with self.store.reading() as records:
            return begun_pools(records, self.matcher)

    def _size(self) -> int:
        with self.store.reading() as records:
            return records.size()

    def _check(self, number: int) -> None:
        if not 0 <= number < self._size():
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
