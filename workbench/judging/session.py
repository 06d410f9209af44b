"""What a judge can do, on the page or from Python."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling import Mark
from workbench.judging.pooler import Pooler
from workbench.judging.pools import Pool, begun_pools
from workbench.judging.results import keep_gold_current, make_verdict
from workbench.judging.store import BY_JUDGE, Ending, Step, Store
from workbench.render.judged import JudgedReport
from workbench.runtime.progress import track

LONGEST_PHRASE = 200
_USUAL_SECONDS = 45  # for a document, until the judge's own pace is known
_LONGEST_PAUSE = 60  # seconds between two steps that count as work
_RECENT_DOCUMENTS = 10


class StaleError(WorkbenchError):
    """The judge has done something elsewhere since this view was made."""


@dataclass(frozen=True)
class Answer:
    """`were` and `ended` are what the judge believes to be stored."""

    document: int
    marks: dict[str, Mark] = field(default_factory=dict)
    ending: Ending = ""
    were: dict[str, Mark | None] = field(default_factory=dict)
    ended: Ending | None = None


@dataclass(frozen=True)
class Progress:
    done: int  # documents, by this judge
    reopened: int  # those of them that have new phrases
    left: int  # of the sample
    behind: int  # those of them that count already, by another judge's marks
    seconds_each: float


class Session:
    """It keeps no judgment in memory, so any number of threads and processes may share a store."""

    def __init__(self, store: Store) -> None:
        self.store, self.pooler = store, Pooler(store)

    def catch_up(self) -> None:
        """Open the methods, and give new or changed ones their lists for the judged documents."""
        self.pooler.open_all()
        judged = [pool.number for pool in begun_pools(self.store) if pool.finished]
        for number in track(judged, "Pooling", len(judged)):
            self.pooler.fill(number)
        keep_gold_current(self.store)

    def pool(self, number: int) -> Pool:
        self.store.document(number)  # raises if there is none
        self.pooler.fill(number)
        return Pool(self.store, number)

    def awaiting(self, judge: str) -> Iterator[Pool]:
        """The pools left for this judge, in the sample's order. Each is filled when reached."""
        past = {pool.number for pool in begun_pools(self.store) if not pool.awaits(judge)}
        for number in range(self.store.size()):
            if number not in past and (pool := self.pool(number)).awaits(judge):
                yield pool

    def record(self, judge: str, answer: Answer) -> None:
        """Store it as a step, unless it changes nothing."""
        marks = {" ".join(phrase.split()): mark for phrase, mark in answer.marks.items()}
        with self.store.transaction(writes=True):
            pool = Pool(self.store, answer.document)
            work, key = pool.work_of(judge), pool.matcher.key
            is_stale = any(work.marks.get(key(text)) != mark for text, mark in answer.were.items())
            if is_stale or answer.ended not in (None, work.ending):
                raise StaleError("You have judged this in another tab, so nothing was changed.")
            for text in marks:
                if not key(text):
                    raise WorkbenchError(f"A phrase with no letters or digits: {text[:40]!r}.")
                if len(text) > LONGEST_PHRASE and key(text) not in pool.spellings:
                    raise WorkbenchError(f"A phrase may have up to {LONGEST_PHRASE} characters.")
            unjudged = pool.spellings.keys() - work.marks.keys() - set(map(key, marks))
            if answer.ending == "finish" and unjudged:
                raise StaleError(f"Phrases that are still to be judged: {len(unjudged)}.")
            if answer.ending or any(work.marks.get(key(text)) != marks[text] for text in marks):
                self.store.add_step(Step(judge, pool.number, marks, answer.ending, time.time()))
        if answer.ending or pool.finished:
            keep_gold_current(self.store)

    def undo(self, judge: str, expected: int | None = None) -> Step | None:
        """Take back and return the judge's last step. If `expected`, it must have that number."""
        with self.store.transaction(writes=True):
            if not (step := self.store.last_step(judge)):
                return None
            if expected not in (None, step.number):
                raise StaleError("You have judged more in another tab, so nothing was undone.")
            self.store.undo(step)
            # A document comes back, however often it was skipped.
            own = self.store.steps(f"document = ? AND {BY_JUDGE}", step.document, judge)
            endings = [earlier for earlier in own if earlier.ending]
            while endings and endings[-1].ending == step.ending == "skip":
                self.store.undo(endings.pop())
        keep_gold_current(self.store)
        return step

    def verdict(self) -> JudgedReport:
        """It runs no method: one whose answers vary would undo the verdict that is being read."""
        with self.store.transaction():
            return make_verdict(self.store, self.pooler.closed())

    def progress(self, judge: str) -> Progress:
        store, pools = self.store, begun_pools(self.store)
        done = [pool for pool in pools if pool.work_of(judge).ending == "finish"]
        reopened = sum(pool.awaits(judge) for pool in done)
        past = store.left_out() | {pool.number for pool in pools if not pool.awaits(judge)}
        behind = sum(pool.awaits(judge) and pool.counts for pool in pools)
        pace = _seconds_a_document(store.steps(BY_JUDGE, judge))
        return Progress(len(done), reopened, store.size() - len(past), behind, pace)


def _seconds_a_document(steps: list[Step]) -> float:
    durations, spent = [], 0.0
    for earlier, step in pairwise(steps):
        spent += min(max(step.time - earlier.time, 0), _LONGEST_PAUSE)
        if step.ending:
            durations += [spent] if step.ending == "finish" else []
            spent = 0
    return median(durations[-_RECENT_DOCUMENTS:] or [_USUAL_SECONDS])
