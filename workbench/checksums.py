"""Checksums as servers publish them: in a list beside the files."""

import hashlib
import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from workbench.progress import progress_bar
from workbench.web import Server

LIST_OF_PARTS = "SHA256SUMS"

_LONGEST_LIST = 2**23
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}
_SUM = re.compile(r"^([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32}) [ *]?(\S.*)$", re.MULTILINE)
_DUMP_RUN = re.compile(r"^\w+-(?:latest|\d{8})-")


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
