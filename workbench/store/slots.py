"""Stored things: a manifest that names a folder of data, replaced in one atomic step.

    <folder>/manifest.json      kind, format version, content hash, files' sizes and sums, details
    <folder>/<content hash>.0/  the data

A build fills a scratch folder, renames it, and replaces the manifest last. A kill at any moment
leaves either the old thing or the new one, whole.
"""

import errno
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from workbench.errors import MissingError, WorkbenchError
from workbench.store.integrity import Hold, checksum, hold, remove_unless_held
from workbench.version import VERSION

MANIFEST = "manifest.json"
FOR_GIT = ".gitattributes"  # not in the manifest, since some ways of copying drop hidden files
_SCRATCH = ".building"
_LOCK = ".lock"
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DATA_FOLDER = re.compile(r"[0-9a-f]{16}\.\d+")


def hash_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def hash_file(path: Path, digits: int | None = 16) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:digits]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if all goes well."""
    aside = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield aside
        _flush(aside)
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, not after hours of work, if nothing can be stored at `path`. Leaves no trace."""
    folder = next(up for up in (path.absolute(), *path.absolute().parents) if up.exists())
    try:
        with TemporaryFile(dir=folder):
            pass
    except OSError as error:
        cure = "Free some space" if error.errno in _DISK_FULL else "Make it a writable folder"
        raise WorkbenchError(
            f"Cannot write in {folder}: {error.strerror}. {cure}, or choose another place."
        ) from error


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@dataclass(frozen=True)
class Stored:
    """A stored thing whose files are all there."""

    data: Path
    hash: str
    format: int
    details: dict[str, Any] = field(compare=False)
    slot: "Slot" = field(compare=False)
    held: Hold = field(default_factory=Hold, compare=False, repr=False)


@dataclass(frozen=True)
class Slot:
    """The place of one stored thing, which may be empty."""

    folder: Path
    kind: str
    label: str  # for messages: "index 'default' for fi"
    command: str  # what builds it
    other_command: str = ""  # what may have built it instead

    def exists(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    @property
    def command_to_run(self) -> str:
        return f"{self.command} --force" if self.exists() else self.command

    def open(self, newest_format: int) -> Stored:
        if not self.exists():
            raise MissingError(f"There is no {self.label}.", self.command)
        with self.reading():
            while True:
                text = (self.folder / MANIFEST).read_bytes()
                try:
                    return self._opened(text, newest_format)
                except (WorkbenchError, FileNotFoundError):
                    if (self.folder / MANIFEST).read_bytes() == text:  # not rebuilt meanwhile
                        raise

    def _opened(self, text: bytes, newest_format: int) -> Stored:
        try:
            manifest = json.loads(text)
            if manifest["kind"] != self.kind:
                raise self.damaged(f"it holds a thing of the kind '{manifest['kind']}'")
            if manifest["format"] > newest_format:
                raise WorkbenchError(
                    f"The {self.label} was stored by a newer workbench ({manifest['version']}).\n"
                    f"Upgrade the workbench, or rebuild it: {self._rebuilding}"
                )
            if not _DATA_FOLDER.fullmatch(manifest["data"]):
                raise ValueError(manifest["data"])
            data = self.folder / manifest["data"]
            held = hold(data)
            sums = manifest.get("checksums", {})
            for name, size in manifest["files"].items():
                if not (data / name).is_file() or (data / name).stat().st_size != size:
                    raise self.damaged(f"{name} is missing or has the wrong size")
                if name in sums and checksum(data / name) != sums[name]:
                    raise self.damaged(f"{name} has been changed")
            details = manifest["details"]
            return Stored(data, manifest["hash"], manifest["format"], details, self, held)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise self.damaged(f"{MANIFEST} is not a manifest of the workbench") from error

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Wraps the loading of stored data, to name the thing if it is not what it should be."""
        try:
            yield
        except PermissionError as error:
            raise WorkbenchError(
                f"Cannot read the {self.label}: {error.filename}: {error.strerror}. "
                "Ask its owner for access."
            ) from error
        except (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise self.damaged(f"it cannot be read ({error!r})") from error

    def damaged(self, cause: str) -> WorkbenchError:
        return WorkbenchError(
            f"The {self.label} in {self.folder} is damaged: {cause}.\n"
            f"Rebuild it: {self._rebuilding}"
        )

    @property
    def _rebuilding(self) -> str:
        commands = filter(None, (self.command, self.other_command))
        return "\nor: ".join(f"{command} --force" for command in commands)

    def manifest(self) -> dict[str, Any]:
        """Unchecked, and empty if there is none or it cannot be read."""
        with suppress(OSError, ValueError, TypeError, RecursionError):
            return dict(json.loads((self.folder / MANIFEST).read_bytes()))
        return {}

    def copy_to(self, other: "Slot") -> None:
        """Store the same thing there too. Its files are linked where the file system can."""
        manifest = self.manifest()
        with other.build(force=False) as draft:
            for name in manifest["files"]:
                source, copy = self.folder / manifest["data"] / name, draft.folder / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                try:
                    copy.hardlink_to(source)
                except OSError:
                    shutil.copyfile(source, copy)
            shutil.rmtree(other.folder / manifest["data"], ignore_errors=True)  # left by a kill
            with replacing(other.folder / MANIFEST) as aside:
                shutil.copyfile(self.folder / MANIFEST, aside)
                draft.folder.rename(other.folder / manifest["data"])

    def current_data(self) -> Path | None:
        """The folder that the manifest names, if both are there."""
        name = str(self.manifest().get("data"))
        is_there = _DATA_FOLDER.fullmatch(name) and (self.folder / name).is_dir()
        return self.folder / name if is_there else None

    def superseded(self) -> list[Path]:
        """Data of earlier builds. None if the manifest is damaged, as any might then be wanted."""
        current = self.current_data()
        return [path for path in self._data_folders() if current and path != current]

    def drafts(self) -> list[Path]:
        """What interrupted builds have left."""
        manifests = sorted(self.folder.glob(f".{MANIFEST}.*"))
        unpublished = self._data_folders() if manifests and not self.exists() else []
        return [*self.folder.glob(_SCRATCH), *unpublished, *manifests]

    def _data_folders(self) -> list[Path]:
        return sorted(path for path in self.folder.iterdir() if _DATA_FOLDER.fullmatch(path.name))

    def check_free(self, force: bool) -> None:
        """Raises if a build could not be stored here."""
        if self.exists() and not force:
            raise WorkbenchError(
                f"The {self.label} exists already. Replace it with --force, or use another --name."
            )
        check_writable(self.folder)

    @contextmanager
    def build(self, force: bool, resumable: bool = False) -> Iterator["Draft"]:
        """Yield a draft to fill and publish. Bad input leaves the workspace as it was.

        What a failed build leaves in a resumable draft stays there, for the next build to reuse.
        """
        created = [folder for folder in (self.folder, *self.folder.parents) if not folder.exists()]
        scratch = self.folder / _SCRATCH
        keep = False
        try:
            with self.locked():
                self.check_free(force)
                if not resumable:
                    shutil.rmtree(scratch, ignore_errors=True)
                scratch.mkdir(exist_ok=True)
                try:
                    yield Draft(self, scratch)
                except BaseException:
                    keep = resumable and any(path.is_file() for path in scratch.rglob("*"))
                    raise
                finally:
                    if not keep:
                        shutil.rmtree(scratch, ignore_errors=True)
        except OSError as error:
            cure = "Free some space" if error.errno in _DISK_FULL else "Make the folder writable"
            raise WorkbenchError(
                f"Cannot store the {self.label} in {self.folder}: {error.strerror or error}.\n"
                f"Nothing stored was changed. {cure} or use another --home, then run again."
            ) from error
        finally:
            for folder in created:
                with suppress(OSError):
                    folder.rmdir()

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / _LOCK, timeout=0)
        try:
            lock.acquire()
        except Timeout as error:
            raise WorkbenchError(
                f"Another command is building the {self.label}. Wait until it has ended."
            ) from error
        try:
            yield
        finally:
            with suppress(OSError):
                (self.folder / _LOCK).unlink()
            lock.release()


@dataclass(frozen=True)
class Draft:
    """A build under way. What lies in `folder` when it is published is the stored data."""

    slot: Slot
    folder: Path

    def publish(
        self, format_version: int, details: dict[str, Any], content: object = None
    ) -> Stored:
        """Make the draft the stored thing. Its hash is that of `content`, else of its files."""
        files = {
            path.relative_to(self.folder).as_posix(): path
            for path in sorted(self.folder.rglob("*"))
            if path.is_file() and path.name != FOR_GIT
        }
        for path in files.values():
            _flush(path)
        digest = hash_json(content or {name: hash_file(path) for name, path in files.items()})
        sizes = {name: path.stat().st_size for name, path in files.items()}
        home = self.slot.folder
        # A rebuild of the same content gets a folder of its own, since the old one may be damaged.
        data = next(path for n in count() if not (path := home / f"{digest}.{n}").exists())
        manifest = {
            "kind": self.slot.kind,
            "format": format_version,
            "version": VERSION,
            "hash": digest,
            "data": data.name,
            "files": sizes,
            "checksums": {name: checksum(path) for name, path in files.items()},
            "details": details,
        }
        # Written first, so that a full disk strikes while the draft can still be thrown away.
        with replacing(home / MANIFEST) as aside:
            aside.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            self.folder.rename(data)
        for other in home.iterdir():
            if other != data and _DATA_FOLDER.fullmatch(other.name):
                remove_unless_held(other)
            elif other.name.startswith(f".{MANIFEST}."):  # left by a kill
                other.unlink()
        return self.slot.open(format_version)
