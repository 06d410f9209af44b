"""Resumable downloads of large files, verified against the checksums published beside them.

A file is `NAME.part` until it is complete and verified. `.version` beside it records the remote
file's size and date, so that a download starts again if a file named "latest" has changed, and
`.checksum` the finished file's checksum.
"""

import hashlib
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import requests

from workbench.errors import WorkbenchError, notice
from workbench.net.web import (
    TRANSIENT_ERRORS,
    HttpClient,
    TransientError,
    refusal,
    without_credentials,
)
from workbench.runtime.progress import progress_bar
from workbench.store.slots import hash_json

LIST_OF_PARTS = "SHA256SUMS"

_CHUNK = 2**16
_MAX_LIST_BYTES = 2**23
_SHA256_DIGITS = 64
_ALGORITHMS = {32: "md5", 40: "sha1", _SHA256_DIGITS: "sha256"}  # by the length of the hex digest
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}) [ *]?(\S.*)$", re.MULTILINE)
_DUMP_PREFIX = re.compile(r"^\w+-(?:latest|\d{8})-")


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


@dataclass(frozen=True)
class _RemoteFile:
    size: int | None
    version: str  # its ETag or date, if the server gives one


class Download:
    """The file at `url`, which is kept in a folder of its own under `root`."""

    def __init__(self, url: str, root: Path, agent: str) -> None:
        self.url, self._url = without_credentials(url), url
        # Sanitised, so that no URL can put the file outside its folder.
        name = re.sub(r"[^\w.-]", "_", file_name(url), flags=re.ASCII)[-100:].lstrip(".") or "file"
        self.path = root / hash_json(self.url) / name
        self._part = self.path.with_name(f"{name}.part")
        self._version_file = self.path.with_name(".version")
        self._checksum_file = self.path.with_name(".checksum")
        self._http = HttpClient(url, agent)
        self._http.session.headers["Accept-Encoding"] = "identity"

    @property
    def size(self) -> int | None:
        return self.path.stat().st_size if self.path.exists() else self._remote.size

    @property
    def bytes_here(self) -> int:
        return next((p.stat().st_size for p in (self.path, self._part) if p.exists()), 0)

    def listed(self, anew: bool) -> list[str]:
        """The URLs in this list of checksums, or none if it is missing.

        Once it has been fetched, the copy here serves, unless it is asked for `anew`.
        """
        if self.path.exists() and not anew:
            return list(_checksums(self.path.read_bytes(), self._url))
        return list(_listed_checksums(self._http, self._url))

    def discard_if_outdated(self) -> None:
        """Remove the finished file if the server has another one now, or if it is damaged."""
        if not self.path.exists():
            return
        expected = _read(self._checksum_file)
        try:
            if _read(self._version_file) not in (None, self._state):
                self.discard("has changed")
                return
            expected = expected or _published_checksum(self._http, self._url)
            is_cut = self._remote.size not in (None, self.size)
        except WorkbenchError as error:
            notice(f"Whether {self.path.name} has changed cannot be told. {error}")
            is_cut = False
        if is_cut or (expected and _checksum(self.path, len(expected)) != expected):
            self.discard("is damaged in the copy here")

    def discard(self, cause: str) -> None:
        notice(f"{self.url} {cause}, so its download starts again.")
        for path in self.path, self._part, self._checksum_file:
            path.unlink(missing_ok=True)

    def fetch(self, verify: bool = True) -> Path:
        """Download what is missing, verify the file and return its path."""
        if not self.path.exists():
            with self._part_file() as file:
                # Fetched first, since the checksum of "latest" may change during the download.
                expected = _published_checksum(self._http, self._url) if verify else None
                with progress_bar(f"Downloading {self.path.name}", self.size) as advance:
                    advance(file.tell())
                    for chunk in self._new_chunks(file):
                        advance(len(chunk))
            if verify:
                self._checksum_file.write_text(self._verified(expected), "utf-8")
            self._part.replace(self.path)
        return self.path

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The file from its start. No more of it is downloaded than is read."""
        if self.path.exists():
            with self.path.open("rb") as whole:
                yield whole
            return
        with self._part_file() as file, closing(self._all_chunks(file)) as chunks:
            yield io.BufferedReader(_ChunkReader(chunks))

    @cached_property
    def _remote(self) -> _RemoteFile:
        def ask() -> _RemoteFile:
            response = self._http.request("HEAD", self._url)
            if response.status_code in (403, 405, 501):  # of a server that only knows GET
                response = self._http.request("GET", self._url)
            with response:
                self._check_status(response)
                length = response.headers.get("Content-Length", "")
                return _RemoteFile(
                    int(length) or None if length.isdecimal() else None, _version(response)
                )

        return self._http.with_retries(ask)

    @property
    def _state(self) -> str:
        return f"{self._remote.size} {self._remote.version}"

    @contextmanager
    def _part_file(self) -> Iterator[io.BufferedWriter]:
        """The partial file, locked and open for appending. Emptied if the remote has changed."""
        from filelock import FileLock, Timeout

        state = self._state
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path.with_name(".lock"), timeout=0):
                if self._part.exists() and _read(self._version_file) != state:
                    self.discard("has changed")
                self._version_file.write_text(state, "utf-8")
                with self._part.open("ab") as file:
                    yield file
        except Timeout as error:
            raise WorkbenchError(
                f"Another command is downloading {self.url}. Wait until it has ended."
            ) from error

    def _all_chunks(self, file: io.BufferedWriter) -> Generator[bytes, None, None]:
        with self._part.open("rb") as earlier:
            while chunk := earlier.read(_CHUNK):
                yield chunk
        yield from self._new_chunks(file)

    def _new_chunks(self, file: io.BufferedWriter) -> Iterator[bytes]:
        """Download, append and yield the rest. Any progress resets the count of failures."""
        self._http.reset_failures()
        while file.tell() != self._remote.size:
            try:
                for chunk in self._chunks_from(file.tell()):
                    self._write(file, chunk)
                    self._http.reset_failures()
                    yield chunk
                if self._remote.size is None:
                    return
                if file.tell() < self._remote.size:
                    raise TransientError("the reply was cut short")
            except TRANSIENT_ERRORS as error:
                self._http.wait_after(error)

    def _write(self, file: io.BufferedWriter, chunk: bytes) -> None:
        if self._remote.size and file.tell() + len(chunk) > self._remote.size:
            raise self._changed_error()
        try:
            file.write(chunk)
            file.flush()
        except OSError as error:
            raise WorkbenchError(
                f"Cannot write {self._part}: {error.strerror}. Free some space, then run again."
            ) from error

    def _chunks_from(self, start: int) -> Iterator[bytes]:
        headers = {"Range": f"bytes={start}-"} if start and self._remote.size else {}
        with self._http.request("GET", self._url, headers) as response:
            self._check_status(response)
            if _version(response) not in ("", self._remote.version) and self._remote.version:
                raise self._changed_error()
            # A server that ignores Range sends the file from its start.
            sent_from = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
            skip = start - (int(sent_from[1]) if sent_from else 0)
            if skip < 0:
                raise TransientError("it sends the wrong part of the file")
            while chunk := response.raw.read1(_CHUNK, decode_content=False):
                if chunk[skip:]:
                    yield chunk[skip:]
                skip = max(0, skip - len(chunk))

    def _changed_error(self) -> WorkbenchError:
        return WorkbenchError(f"{self.url} changed during the download. Run the command again.")

    def _verified(self, expected: str | None) -> str:
        """The checksum of the partial file, which is now complete."""
        if expected is None:
            notice(f"No checksum is published for {self.path.name}, so none was compared.")
            return _checksum(self._part, _SHA256_DIGITS)
        if _checksum(self._part, len(expected)) != expected:
            rejected = self._part.replace(self.path.with_name(f"rejected-{self.path.name}"))
            raise WorkbenchError(
                f"{self.url} does not have its published checksum, and was set "
                f"aside as {rejected}. Run the command again to download it anew. If it is the "
                "checksum that is out of date, give that file in place of the address."
            )
        return expected

    def _check_status(self, response: requests.Response) -> None:
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if response.status_code == 403:
            raise WorkbenchError(
                f"{self.url} refuses us (HTTP 403): {refusal(response)}\nIt may want a --contact."
            )
        if not response.ok or is_page:
            answer = "a web page, not a file" if response.ok else f"HTTP {response.status_code}"
            raise WorkbenchError(
                f"{self.url} answers with {answer}. If the file has moved, give its new "
                "address with --europarl-url or --dump-url."
            )


def _version(response: requests.Response) -> str:
    return response.headers.get("Last-Modified") or response.headers.get("ETag", "")


class _ChunkReader(io.RawIOBase):
    """An iterator of chunks as a readable stream."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._current.readinto(buffer)):
            self._current = io.BytesIO(next(self._chunks, b""))
        return size or self._current.readinto(buffer)


def _published_checksum(http: HttpClient, url: str) -> str | None:
    """The file's checksum, from the first list in its remote folder that has it."""
    name = file_name(url)
    prefix = _DUMP_PREFIX.match(name)
    lists = [f"{prefix[0]}sha1sums.txt", f"{prefix[0]}md5sums.txt"] if prefix else []
    for listing in (*lists, LIST_OF_PARTS):
        for listed, digest in _listed_checksums(http, urljoin(url, f"./{listing}")).items():
            # The list of Wikimedia's "latest" names its files by their date.
            if _DUMP_PREFIX.sub("", file_name(listed)) == _DUMP_PREFIX.sub("", name):
                return digest
    return None


def _listed_checksums(http: HttpClient, url: str) -> dict[str, str]:
    """The checksums in the list at `url`, by each file's URL. Empty if there is no such list."""

    def ask() -> bytes:
        with http.request("GET", url) as response:
            return response.raw.read(_MAX_LIST_BYTES, decode_content=True) if response.ok else b""

    return _checksums(http.with_retries(ask), url)


def _checksums(listing: bytes, url: str) -> dict[str, str]:
    lines = _CHECKSUM_LINE.findall(listing.decode(errors="replace"))
    return {urljoin(url, f"./{name.strip()}"): digest for digest, name in lines}


def _checksum(path: Path, digits: int) -> str:
    digest = hashlib.new(_ALGORITHMS[digits], usedforsecurity=False)
    with path.open("rb") as file, progress_bar("Checking", path.stat().st_size) as advance:
        while chunk := file.read(2**20):
            digest.update(chunk)
            advance(len(chunk))
    return digest.hexdigest()


def _read(path: Path) -> str | None:
    return path.read_text("utf-8") if path.exists() else None
