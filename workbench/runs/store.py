"""A method's predictions, and the store that keeps them as they are made.

    runs/<key>/manifest.json   what the key is a hash of
    runs/<key>/<writer>.lines  a line a document: its key, a checksum, and its prediction as JSON
    runs/<key>/model.line      the model in that form, if one serves all documents
    runs/<key>/limit.line      how many training documents came past the method's limit, if any

Each process appends to a file of its own. So none needs a lock, and a kill can only cut a last
line short, which then fails its checksum.
"""

import json
import os
import shutil
import threading
import zlib
from base64 import b64decode, b64encode
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from xxhash import xxh3_64_hexdigest

from workbench.errors import WorkbenchError, notice
from workbench.goldset.model import GoldDocument
from workbench.methods.base import Keyphrase, Method, TokenCounts
from workbench.methods.supervised import Learner
from workbench.store.slots import MANIFEST, check_writable, hash_json, replacing
from workbench.version import VERSION

FORMAT = 1
_STORED = ("lines", "complete", "cpu_seconds")  # of a prediction, with its candidates
_HASH_DIGITS = 8
_WRITING = threading.Lock()


@dataclass(slots=True)  # not frozen, which would take five times as long to make
class Prediction:
    """What a method returned for one document, or why it failed."""

    lines: str = ""  # a phrase a line, best first: one string takes a fifth of the memory of many
    complete: bool = True  # whether the method's list ends here
    cpu_seconds: float | None = None
    error: str = ""
    # What it chose from, if known: from `pack`, or in a saved evaluation only their coverage.
    candidates: bytes | tuple[int, tuple[int, ...]] | None = None
    tokens: TokenCounts | None = None
    remarks: tuple[str, ...] = ()  # of its Ranking
    keyphrases: list[Keyphrase] | None = None  # for `extract`, in place of the lines

    @property
    def phrases(self) -> list[str]:
        return self.lines.split("\n")[:-1]


def as_lines(phrases: Iterable[str]) -> str:
    return "".join([f"{' '.join(phrase.split())}\n" for phrase in phrases])


def pack(candidates: Iterable[str]) -> bytes:
    """Candidates hold no line breaks."""
    return zlib.compress("\n".join([*candidates, ""]).encode(errors="surrogatepass"), 1)


def unpack(candidates: bytes) -> list[str]:
    return zlib.decompress(candidates).decode(errors="surrogatepass").split("\n")[:-1]


def hashed(name: object, digest: str) -> str:
    """A value of a signature."""
    return f"{name}@{digest[:_HASH_DIGITS]}"


def document_key(document: GoldDocument, method: Method) -> str:
    """A hash of what the method is given."""
    given: list[object] = [document.id, document.text, document.title, document.page_id]
    if isinstance(method, Learner) and method.sees_gold:
        given += [document.keyphrases, document.keyphrase_variants]
    return hash_json(given)


@dataclass(frozen=True)
class RunStore:
    """The stored predictions of one method. `identity` is all that they depend on but the text."""

    root: Path
    identity: dict[str, Any]
    key: str

    @classmethod
    def of(cls, root: Path, identity: dict[str, Any]) -> Self:
        return cls(root, identity, hash_json([FORMAT, identity]))

    @property
    def folder(self) -> Path:
        return self.root / self.key

    def read(self, keys: Container[str]) -> Iterator[tuple[str, Prediction]]:
        """A document may come more than once, with lists of different lengths."""
        for path in sorted(self.folder.glob("*.lines")):
            with suppress(OSError), path.open(encoding="ascii", errors="replace") as file:
                for line in file:
                    key = line.partition("\t")[0]
                    if key in keys and (record := _checked(line)) is not None:
                        packed = record.pop("candidates")
                        yield key, Prediction(**record, candidates=packed and b64decode(packed))

    def add(self, key: str, prediction: Prediction) -> None:
        """A failure is left out, so that it is tried again."""
        if not prediction.error:
            record = {name: getattr(prediction, name) for name in _STORED}
            packed = prediction.candidates
            record["candidates"] = b64encode(packed).decode() if isinstance(packed, bytes) else None
            self._write(_own_file(os.getpid()), "ab", _line(key, record))

    def record(self, name: str) -> dict[str, Any] | None:
        with suppress(OSError):
            return _checked((self.folder / f"{name}.line").read_text("ascii", "replace"))
        return None

    def add_record(self, name: str, record: dict[str, Any]) -> None:
        self._write(f"{name}.line", "wb", _line(self.key, record))

    def forget(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self) -> None:
        """Say so, in the caller's process, if the workers will not be able to store anything."""
        try:
            self._create()
            check_writable(self.folder)
        except (OSError, WorkbenchError) as error:
            _warn_once(self.root, getattr(error.__cause__ or error, "strerror", None))

    def _write(self, name: str, mode: str, line: str) -> None:
        """A full or read-only disk costs the stored run, but not the evaluation."""
        with _WRITING, suppress(OSError):
            self._create()
            with (self.folder / name).open(mode) as file:
                file.write(line.encode())

    def _create(self) -> None:
        if not (self.folder / MANIFEST).exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            about = {"kind": "run", "format": FORMAT, "version": VERSION, "details": self.identity}
            with replacing(self.folder / MANIFEST) as aside:
                aside.write_text(json.dumps(about, indent=1), "ascii")


def _line(key: str, value: dict[str, Any]) -> str:
    text = json.dumps(value)
    return f"{key}\t{_checksum(key, text)}\t{text}\n"


def _checked(line: str) -> dict[str, Any] | None:
    match line.rstrip("\n").split("\t"):
        case [key, checksum, text] if checksum == _checksum(key, text):
            return dict(json.loads(text))
    return None


def _checksum(key: str, text: str) -> str:
    return xxh3_64_hexdigest(f"{key}{text}".encode())


@cache
def _own_file(process: int) -> str:
    # A process id alone repeats across machines and restarts.
    return f"{process}-{os.urandom(4).hex()}.lines"


@cache
def _warn_once(root: Path, cause: str | None) -> None:
    notice(f"Cannot store runs in {root}: {cause}. The evaluation goes on, but is not kept.")
