"""Large files from the web: resumed after any interruption, and checked where a sum is published.

A file is `NAME.part` until it is whole and checked. `.version` beside it tells which state of the
server's file the part is of, since "latest" changes.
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
from workbench.net.web import PASSING_ERRORS, BusyError, Server, public
from workbench.runtime.progress import progress_bar
from workbench.store.slots import hash_json

_CHUNK = 2**16
LIST_OF_PARTS = "SHA256SUMS"
_LONGEST_LIST = 2**23
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}
_SUM = re.compile(r"^([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}) [ *]?(\S.*)$", re.MULTILINE)
_DUMP_RUN = re.compile(r"^\w+-(?:latest|\d{8})-")


@dataclass(frozen=True)
class _Remote:
    size: int | None
    version: str  # its ETag or date, if the server gives one


class Download:
    """The file at `url`, which is kept in a folder of its own under `shelf`."""

    def __init__(self, url: str, shelf: Path, agent: str) -> None:
        self.url, self._url = public(url), url
        # An address must not choose where the file goes.
        plain = re.sub(r"[^\w.-]", "_", file_name(url), flags=re.ASCII)[-100:].lstrip(".") or "file"
        self.path = shelf / hash_json(self.url) / plain
        self._part = self.path.with_name(f"{plain}.part")
        self._server = Server(url, agent)
        self._server.session.headers["Accept-Encoding"] = "identity"

    @property
    def size(self) -> int | None:
        return self.path.stat().st_size if self.path.exists() else self._remote.size

    @property
    def bytes_here(self) -> int:
        return next((p.stat().st_size for p in (self.path, self._part) if p.exists()), 0)

    def parts(self) -> list[str]:
        """The addresses that a list of checksums names, as Wikimedia's split exports have."""
        urls = list(listed_sums(self._server, self._url))
        if not urls:
            raise WorkbenchError(f"{self.url} is missing, or lists no files. Check the address.")
        return urls

    def fetch(self) -> Path:
        if not self.path.exists():
            with self._part_file() as file:
                # Asked first, since the sum of "latest" may be another by the end.
                expected = published_sum(self._server, self._url)
                with progress_bar(f"Downloading {self.path.name}", self.size) as advance:
                    advance(file.tell())
                    for chunk in self._new_chunks(file):
                        advance(len(chunk))
            self._check(expected)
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
            yield io.BufferedReader(_Chunks(chunks))

    @cached_property
    def _remote(self) -> _Remote:
        def ask() -> _Remote:
            response = self._server.request("HEAD", self._url)
            if response.status_code in (403, 405, 501):  # of a server that only knows GET
                response = self._server.request("GET", self._url)
            with response:
                self._check_status(response)
                length = response.headers.get("Content-Length", "")
                return _Remote(
                    int(length) or None if length.isdecimal() else None, _version(response)
                )

        return self._server.retried(ask)

    @contextmanager
    def _part_file(self) -> Iterator[io.BufferedWriter]:
        from filelock import FileLock, Timeout

        state = f"{self._remote.size} {self._remote.version}"
        noted = self.path.with_name(".version")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path.with_name(".lock"), timeout=0):
                if self._part.exists() and not (
                    noted.exists() and noted.read_text("utf-8") == state
                ):
                    notice(f"{self.url} has changed, so its download starts again.")
                    self._part.unlink()
                noted.write_text(state, "utf-8")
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
        """Only attempts that bring nothing new count towards giving up."""
        self._server.forget_failures()
        while file.tell() != self._remote.size:
            try:
                for chunk in self._chunks_from(file.tell()):
                    self._write(file, chunk)
                    self._server.forget_failures()
                    yield chunk
                if self._remote.size is None:
                    return
                if file.tell() < self._remote.size:
                    raise BusyError("the reply was cut short")
            except PASSING_ERRORS as error:
                self._server.wait_after(error)

    def _write(self, file: io.BufferedWriter, chunk: bytes) -> None:
        if self._remote.size and file.tell() + len(chunk) > self._remote.size:
            raise self._changed()
        try:
            file.write(chunk)
            file.flush()
        except OSError as error:
            raise WorkbenchError(
                f"Cannot write {self._part}: {error.strerror}. Free some space, then run again."
            ) from error

    def _chunks_from(self, start: int) -> Iterator[bytes]:
        wanted = {"Range": f"bytes={start}-"} if start and self._remote.size else {}
        with self._server.request("GET", self._url, wanted) as response:
            self._check_status(response)
            if _version(response) not in ("", self._remote.version) and self._remote.version:
                raise self._changed()
            # A server that knows no ranges begins again.
            sent_from = re.match(r"bytes (\d+)-", response.headers.get("Content-Range", ""))
            known = start - (int(sent_from[1]) if sent_from else 0)
            if known < 0:
                raise BusyError("it sends the wrong part of the file")
            while chunk := response.raw.read1(_CHUNK, decode_content=False):
                if chunk[known:]:
                    yield chunk[known:]
                known = max(0, known - len(chunk))

    def _changed(self) -> WorkbenchError:
        return WorkbenchError(f"{self.url} changed during the download. Run the command again.")

    def _check(self, expected: str | None) -> None:
        if expected is None:
            notice(f"No checksum is published for {self.path.name}, so none was compared.")
            return
        if not has_sum(self._part, expected):
            aside = self._part.replace(self.path.with_name(f"rejected-{self.path.name}"))
            raise WorkbenchError(
                f"{self.url} does not have its published checksum, and was set "
                f"aside as {aside}. Run the command again to download it anew. If it is the "
                "checksum that is out of date, give that file in place of the address."
            )

    def _check_status(self, response: requests.Response) -> None:
        is_page = response.headers.get("Content-Type", "").startswith("text/html")
        if not response.ok or is_page:
            answer = "a web page, not a file" if response.ok else f"HTTP {response.status_code}"
            hint = " The server may want a --contact." * (response.status_code == 403)
            raise WorkbenchError(
                f"{self.url} answers with {answer}.{hint} If the file has moved, give its new "
                "address with --europarl-url or --dump-url."
            )


def _version(response: requests.Response) -> str:
    return response.headers.get("Last-Modified") or response.headers.get("ETag", "")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (size := self._current.readinto(buffer)):
            self._current = io.BytesIO(next(self._chunks, b""))
        return size or self._current.readinto(buffer)


def file_name(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2])


def listed_sums(server: Server, url: str) -> dict[str, str]:
    """By the file's address. Empty if there is no such list."""

    def ask() -> bytes:
        with server.request("GET", url) as response:
            return response.raw.read(_LONGEST_LIST, decode_content=True) if response.ok else b""

    text = server.retried(ask).decode(errors="replace")
    return {urljoin(url, f"./{name.strip()}"): digest for digest, name in _SUM.findall(text)}


def published_sum(server: Server, url: str) -> str | None:
    name = file_name(url)
    run = _DUMP_RUN.match(name)
    lists = [f"{run[0]}sha1sums.txt", f"{run[0]}md5sums.txt"] if run else []
    for listing in (*lists, LIST_OF_PARTS):
        for listed, digest in listed_sums(server, urljoin(url, f"./{listing}")).items():
            # The list of Wikimedia's "latest" names its files by their date.
            if _DUMP_RUN.sub("", file_name(listed)) == _DUMP_RUN.sub("", name):
                return digest
    return None


def has_sum(path: Path, expected: str) -> bool:
    digest = hashlib.new(_ALGORITHMS[len(expected)], usedforsecurity=False)
    with path.open("rb") as file, progress_bar("Checking", path.stat().st_size) as advance:
        while chunk := file.read(2**20):
            digest.update(chunk)
            advance(len(chunk))
    return digest.hexdigest() == expected
