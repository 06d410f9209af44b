"""A judge's work from Python."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling import Mark
from workbench.judging.session import Answer, Session
from workbench.render.judged import JudgedReport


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

        serve(self._ready, self._judge, port, browser, on_ready)

    def sheet(self) -> Sheet | None:
        """The next document that awaits this judge, or None if none does."""
        if not (pool := next(self._ready.awaiting(self._judge), None)):
            return None
        unjudged = tuple(phrase.text for phrase in pool.shown_to(self._judge) if not phrase.mark)
        return Sheet(pool.document.id, pool.document.text, unjudged)

    def answer(
        self, id: str, good: Iterable[str] = (), bad: Iterable[str] = (), skip: Iterable[str] = ()
    ) -> None:
        """Judge all of a sheet's phrases. A good one that is not on the sheet is added."""
        pool = self._ready.pool(self._number(id))
        given: dict[Mark, Iterable[str]] = {"good": good, "bad": bad, "skip": skip}
        marks: dict[str, Mark] = {}
        by_key: dict[str, Mark] = {}
        for mark, phrases in given.items():
            for phrase in [phrases] if isinstance(phrases, str) else phrases:
                if not isinstance(phrase, str):
                    raise WorkbenchError(f"A phrase must be a str, not {phrase!r:.80}.")
                if by_key.setdefault(pool.matcher.key(phrase), mark) != mark:
                    raise WorkbenchError(f"{phrase!r:.80} has two marks. Give it one.")
                marks[phrase] = mark
        self._session.record(self._judge, Answer(pool.number, marks, "finish"))

    def skip(self, id: str) -> None:
        """Leave a document out."""
        self._session.record(self._judge, Answer(self._number(id), ending="skip"))

    def undo(self) -> None:
        """Take back this judge's last answer."""
        self._session.undo(self._judge)

    def verdict(self) -> JudgedReport:
        """The verdict on the documents that any judge has finished so far."""
        return self._session.verdict()

    def __repr__(self) -> str:
        name, lang = self._session.store.name, self._session.store.language.code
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
        return {text.id: number for number, text in enumerate(self._session.store.documents())}
