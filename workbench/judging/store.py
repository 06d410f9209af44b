"""One set of judgments on disk: a SQLite file, whose rows hold JSON.

Steps and lists are only ever added. Each write is a transaction that is on disk when it ends, so a
kill loses nothing, and several processes may judge at once.
"""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling import Mark
from workbench.language import Language
from workbench.methods.base import LearnedFrom
from workbench.options import ResourceNames
from workbench.runs.models import slot_at
from workbench.store.slots import Slot
from workbench.workspace import Workspace

T = TypeVar("T")
Ending: TypeAlias = Literal["", "finish", "skip"]

FORMAT = 1
_STORED_AS = {"methods": "contestants", "resources": "choice"}  # fields of the settings
_READ_AS = {key: name for name, key in _STORED_AS.items()}
_SECONDS_TO_WAIT = 60
_TABLES = {
    "settings": "record TEXT NOT NULL",
    "documents": "number INTEGER PRIMARY KEY, record TEXT NOT NULL",
    "lists": "document INTEGER, version TEXT, record TEXT NOT NULL, PRIMARY KEY(document, version)",
    "steps": "number INTEGER PRIMARY KEY, document INTEGER, undone INTEGER, record TEXT NOT NULL",
}
_DOCUMENTS, _STEPS = "SELECT record FROM documents", "FROM steps WHERE NOT undone"
BY_JUDGE = "json_extract(record, '$.judge') = ?"


@dataclass(frozen=True)
class JoinedModel:
    """The model that a method had when it joined the pool."""

    hash: str = ""  # or a shipped one's name
    origin: str = ""  # the folder that the pool's copy was made from
    trained_at: float = 0


@dataclass(frozen=True)
class PooledMethod:
    """A method or a run in the pool. Its lists are stored under its `version`."""

    name: str
    version: str
    specification: str | None = None  # what `-m` finds it by, if anything does
    is_run: bool = False
    is_late: bool = False  # whether it joined after judging had begun
    caveats: tuple[str, ...] = ()
    identity: str = ""  # a hash of what its lists were last known to depend on
    learned_from: LearnedFrom | None = None  # apart from the sample. An earlier release stored none
    model: JoinedModel = JoinedModel()


@dataclass(frozen=True)
class Settings:
    id: str
    seed: int
    top: int
    resources: ResourceNames
    sources: dict[str, int]  # the files' paths and sizes
    reading: dict[str, str]  # the options by which they were read
    limit: int
    notices: tuple[str, ...] = ()
    methods: tuple[PooledMethod, ...] = ()
    dropped: tuple[PooledMethod, ...] = ()
    clitics: str = ""  # a pattern for what is no part of a phrase, like the l' of l'acqua

    @property
    def known(self) -> dict[str, PooledMethod]:
        """The methods by name, with the dropped ones."""
        return {method.name: method for method in (*self.methods, *self.dropped)}


@dataclass(frozen=True)
class SampledText:
    id: str
    text: str  # without markup
    title: str = ""
    page_id: int | None = None


@dataclass(frozen=True)
class TopList:
    """A method's best distinct phrases for one document."""

    phrases: tuple[str, ...] = ()
    cpu_seconds: float | None = None
    error: str = ""
    trained_on: bool = False  # whether the user's own model learned from this document
    seen_by_shipped: bool = False  # whether a shipped one did


@dataclass(frozen=True)
class Step:
    """One action of a judge. A good phrase that is in no list has been added."""

    judge: str
    document: int
    marks: dict[str, Mark] = field(default_factory=dict)
    ending: Ending = ""
    time: float = 0
    number: int = 0  # given by the store


class Store:
    """Documents are numbered from 0, in judging order.

    A call is a transaction of its own, unless the thread has opened one.
    """

    def __init__(self, workspace: Workspace, language: Language, name: str) -> None:
        self.workspace, self.language, self.name = workspace, language, name
        self.path, self._thread = workspace.judgments(language.code, name), threading.local()

    def exists(self) -> bool:
        """Raises if it is damaged. SQLite would read past some damage, and give fewer rows."""
        if not (self.path.exists() and self._column("PRAGMA user_version")[0]):
            return False
        broken = (f"SELECT 1 FROM {name} WHERE json_valid(record) IS NOT 1" for name in _TABLES)
        if self._column("PRAGMA integrity_check") != ["ok"] or any(map(self._column, broken)):
            raise self._damaged("parts cannot be read")
        return True

    def create(self, settings: Settings) -> None:
        for name, columns in _TABLES.items():
            self._column(f"CREATE TABLE {name} ({columns})")
        self._column("CREATE INDEX steps_by_document ON steps (document)")
        self._column("INSERT INTO settings VALUES (?)", _encoded(settings))
        self._column(f"PRAGMA user_version = {FORMAT}")

    def model_slot(self, digest: str) -> Slot:
        """The place of the pool's own copy of a model."""
        return slot_at(self.path.parent / "models" / digest)

    def settings(self) -> Settings:
        return self._records(Settings, "SELECT record FROM settings")[0]

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings():
            self._column("UPDATE settings SET record = ?", _encoded(settings))

    def size(self) -> int:
        return int(self._column("SELECT ifnull(max(number) + 1, 0) FROM documents")[0])

    def document(self, number: int) -> SampledText:
        if not 0 <= number < self.size():
            raise WorkbenchError(f"The sample has no document {number}.")
        return self._records(SampledText, f"{_DOCUMENTS} WHERE number = ?", number)[0]

    def documents(self) -> list[SampledText]:
        return self._records(SampledText, f"{_DOCUMENTS} ORDER BY number")

    def add_documents(self, documents: Iterable[SampledText]) -> None:
        """Another process may have drawn the same ones meanwhile."""
        known = {text.id for text in self.documents()}
        for row in enumerate((_encoded(d) for d in documents if d.id not in known), self.size()):
            self._column("INSERT INTO documents VALUES (?, ?)", *row)

    def top_list(self, document: int, pooled: PooledMethod) -> TopList | None:
        query = "SELECT record FROM lists WHERE document = ? AND version = ?"
        return next(iter(self._records(TopList, query, document, pooled.version)), None)

    def listed(self, pooled: PooledMethod, condition: str = "1") -> set[int]:
        """The documents for which it has a list."""
        query = f"SELECT document FROM lists WHERE version = ? AND {condition}"
        return set(self._column(query, pooled.version))

    def trained(self, pooled: PooledMethod) -> set[int]:
        """The documents that its model is so far known to have learned from."""
        return self.listed(pooled, "json_extract(record, '$.trained_on')")

    def lacked(self, pooled: PooledMethod) -> set[int]:
        return set(range(self.size())) - self.listed(pooled) if pooled.is_run else set()

    def left_out(self) -> set[int]:
        """The documents that are unfair to one method, and so count for none."""
        return set().union(*(self.trained(m) | self.lacked(m) for m in self.settings().methods))

    def add_list(self, document: int, version: str, found: TopList) -> None:
        """Only a failure is replaced: a judge may be looking at any other list."""
        query = """INSERT INTO lists VALUES (?, ?, ?) ON CONFLICT (document, version) DO UPDATE
            SET record = excluded.record WHERE json_extract(record, '$.error') != ''"""
        self._column(query, document, version, _encoded(found))

    def steps(self, condition: str = "1", *values: object) -> list[Step]:
        """In order, without the undone."""
        query = f"SELECT json_set(record, '$.number', number) {_STEPS} AND {condition}"
        return self._records(Step, f"{query} ORDER BY number", *values)

    def last_step(self, judge: str) -> Step | None:
        last = self.steps(f"number = (SELECT max(number) {_STEPS} AND {BY_JUDGE})", judge)
        return last[0] if last else None

    def begun(self, condition: str = "1", *values: object) -> list[int]:
        """The documents that have steps, in order."""
        query = f"SELECT DISTINCT document {_STEPS} AND {condition} ORDER BY 1"
        return self._column(query, *values)

    def judges(self) -> list[str]:
        return sorted({step.judge for step in self.steps()})

    def add_step(self, step: Step) -> None:
        self._column("INSERT INTO steps VALUES (NULL, ?, 0, ?)", step.document, _encoded(step))

    def undo(self, step: Step) -> None:
        self._column("UPDATE steps SET undone = 1 WHERE number = ?", step.number)

    @contextmanager
    def transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        """While one `writes`, other writers wait."""
        if connection := getattr(self._thread, "connection", None):
            yield connection
            return
        try:
            connection = sqlite3.connect(self.path, _SECONDS_TO_WAIT, isolation_level=None)
            with closing(connection):
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                    raise WorkbenchError(f"{self.path} is of a newer workbench. Upgrade this one.")
                self._thread.connection = connection
                yield connection
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise WorkbenchError(
                f"Cannot use the judgments in {self.path}: {error}. Nothing stored was changed. "
                "Check the folder, its rights and the free space."
            ) from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from error
        finally:
            self._thread.connection = None

    def _column(self, query: str, *values: object) -> list[Any]:
        """Runs the query, and returns the first value of each row."""
        with self.transaction() as connection:
            return [row[0] for row in connection.execute(query, values)]

    def _records(self, kind: type[T], query: str, *values: object) -> list[T]:
        try:
            rows = map(json.loads, self._column(query, *values))
            named = [{_READ_AS.get(key, key): v for key, v in row.items()} for row in rows]
            return [msgspec.convert(row, kind) for row in named]
        except (ValueError, TypeError, AttributeError, msgspec.ValidationError) as error:
            raise self._damaged(f"a row cannot be read: {error}") from error

    def _damaged(self, cause: object) -> WorkbenchError:
        cure = "Restore a copy of that file, or use another --name."
        return WorkbenchError(f"The judgments in {self.path} are damaged ({cause}). {cure}")


def _encoded(record: Any) -> str:
    return json.dumps({_STORED_AS.get(name, name): v for name, v in asdict(record).items()})
