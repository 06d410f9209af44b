"""One set of judgments on disk: a SQLite file, whose rows hold JSON.

Steps and lists are only ever added. Each write is a transaction that is on disk when it ends, so a
kill loses nothing, and several processes may judge at once.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec

from workbench.errors import WorkbenchError
from workbench.evaluation.pooling import Mark
from workbench.methods.base import LearnedFrom
from workbench.options import ResourceNames
from workbench.runs.models import slot_at
from workbench.store.slots import Slot

T = TypeVar("T")
Ending: TypeAlias = Literal["", "finish", "skip"]

FORMAT = 1
_STORED_AS = {"methods": "contestants", "resources": "choice"}  # fields of the settings
_SECONDS_TO_WAIT = 60
_TABLES = (
    "settings (record TEXT NOT NULL)",
    "documents (number INTEGER PRIMARY KEY, record TEXT NOT NULL)",
    "lists (document INTEGER, version TEXT, record TEXT NOT NULL, PRIMARY KEY (document, version))",
    "steps (number INTEGER PRIMARY KEY, document INTEGER, undone INTEGER, record TEXT NOT NULL)",
)


@dataclass(frozen=True)
class JoinedModel:
    """The model that a method had when it joined the pool."""

    hash: str = ""  # or "shipped"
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


class Records:
    """What is stored, within one transaction. Documents are numbered from 0, in judging order."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    @property
    def format(self) -> int:
        """0 until it has been created."""
        return int(self._execute("PRAGMA user_version").fetchone()[0])

    def check(self) -> None:
        """SQLite reads past some damage in silence, and would give fewer rows."""
        if (found := self._execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(found.splitlines()[-1])
        for table in ("settings", "documents", "lists", "steps"):
            query = f"SELECT 1 FROM {table} WHERE json_valid(record) IS NOT 1"
            if self.format and self._execute(query).fetchone():
                raise sqlite3.DatabaseError(f"one of the {table} cannot be read")

    def create(self, settings: Settings) -> None:
        for table in _TABLES:
            self._execute(f"CREATE TABLE {table}")
        self._execute("CREATE INDEX steps_by_document ON steps (document)")
        self._execute("INSERT INTO settings VALUES (?)", [_encoded(settings)])
        self._execute(f"PRAGMA user_version = {FORMAT}")

    def settings(self) -> Settings:
        return _decoded(self._execute("SELECT record FROM settings").fetchone()[0], Settings)

    def set_settings(self, settings: Settings) -> None:
        self._execute("UPDATE settings SET record = ?", [_encoded(settings)])

    def size(self) -> int:
        return int(self._execute("SELECT count(*) FROM documents").fetchone()[0])

    def document(self, number: int) -> SampledText:
        row = self._execute("SELECT record FROM documents WHERE number = ?", [number]).fetchone()
        return _decoded(row[0], SampledText)

    def documents(self) -> list[SampledText]:
        return list(map(self.document, range(self.size())))

    def add_documents(self, documents: Iterable[SampledText]) -> None:
        for row in enumerate(map(_encoded, documents), self.size()):
            self._execute("INSERT INTO documents VALUES (?, ?)", row)

    def lists(self, document: int, methods: Sequence[PooledMethod]) -> dict[str, TopList]:
        """By name, of those that have one."""
        query = "SELECT version, record FROM lists WHERE document = ?"
        rows = dict(self._execute(query, [document]))
        stored = (method for method in methods if method.version in rows)
        return {method.name: _decoded(rows[method.version], TopList) for method in stored}

    def listed(self, pooled: PooledMethod) -> set[int]:
        """The documents for which it has a list."""
        query = "SELECT document FROM lists WHERE version = ?"
        return {number for (number,) in self._execute(query, [pooled.version])}

    def trained(self, pooled: PooledMethod) -> set[int]:
        """The documents that its model is so far known to have learned from."""
        query = "SELECT document FROM lists WHERE version = ? AND record LIKE ?"
        rows = self._execute(query, [pooled.version, '%"trained_on": true%'])
        return {number for (number,) in rows}

    def lacked(self, pooled: PooledMethod) -> set[int]:
        """The documents that a run has no list for."""
        return set(range(self.size())) - self.listed(pooled) if pooled.is_run else set()

    def left_out(self) -> set[int]:
        """The documents that are unfair to one method, and so count for none."""
        methods = self.settings().methods
        return set().union(*map(self.trained, methods), *map(self.lacked, methods))

    def add_list(self, document: int, version: str, found: TopList) -> None:
        """Only a failure is replaced: a judge may be looking at any other list."""
        self._execute(
            "INSERT INTO lists VALUES (?, ?, ?) ON CONFLICT (document, version) DO UPDATE "
            """SET record = excluded.record WHERE record NOT LIKE '%"error": ""%'""",
            [document, version, _encoded(found)],
        )

    def steps(self, document: int | None = None) -> list[Step]:
        """In order, without the undone."""
        where = "" if document is None else f"AND document = {document:d}"
        query = f"SELECT number, record FROM steps WHERE NOT undone {where} ORDER BY number"
        return [_decoded(record, Step, number=number) for number, record in self._execute(query)]

    def documents_of(self, judge: str) -> list[int]:
        """The document of each of this judge's steps, in order."""
        where = "NOT undone AND json_extract(record, '$.judge') = ?"
        rows = self._execute(f"SELECT document FROM steps WHERE {where} ORDER BY number", [judge])
        return [number for (number,) in rows]

    def last_step(self, judge: str) -> Step | None:
        steps = (step for last in self.documents_of(judge)[-1:] for step in self.steps(last)[::-1])
        return next((step for step in steps if step.judge == judge), None)

    def judges(self) -> list[str]:
        return sorted({step.judge for step in self.steps()})

    def add_step(self, step: Step) -> None:
        self._execute("INSERT INTO steps VALUES (NULL, ?, 0, ?)", [step.document, _encoded(step)])

    def undo(self, step: Step) -> None:
        self._execute("UPDATE steps SET undone = 1 WHERE number = ?", [step.number])


@dataclass(frozen=True)
class Store:
    path: Path

    @property
    def name(self) -> str:
        return self.path.parent.name

    def model_slot(self, model: JoinedModel) -> Slot:
        """The place of the pool's own copy."""
        return slot_at(self.path.parent / "models" / model.hash)

    def exists(self) -> bool:
        """Raises if it is damaged."""
        if not self.path.exists():
            return False
        with self.reading() as records:
            records.check()
            return records.format > 0

    def reading(self) -> AbstractContextManager[Records]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Records]:
        """Other writers wait until it ends."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Records]:
        try:
            connection = sqlite3.connect(self.path, _SECONDS_TO_WAIT, isolation_level=None)
            with closing(connection):
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute(begin)
                if (records := Records(connection)).format > FORMAT:
                    raise WorkbenchError(
                        f"{self.path} was stored by a newer workbench. Upgrade the workbench."
                    )
                yield records
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            raise WorkbenchError(
                f"Cannot use the judgments in {self.path}: {error}. Nothing stored was changed. "
                "Check the folder, its rights and the free space."
            ) from error
        except sqlite3.DatabaseError as error:
            raise WorkbenchError(
                f"The judgments in {self.path} are damaged ({error}). Restore a copy of that "
                "file, or use another --name."
            ) from error


def _encoded(record: Any) -> str:
    return json.dumps({_STORED_AS.get(name, name): v for name, v in asdict(record).items()})


def _decoded(text: str, kind: type[T], **more: object) -> T:
    try:
        stored = json.loads(text)
        more |= {name: stored[key] for name, key in _STORED_AS.items() if key in stored}
        return msgspec.convert(stored | more, kind)
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise sqlite3.DatabaseError(f"a row cannot be read: {error}") from error
