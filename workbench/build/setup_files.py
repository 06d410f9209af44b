"""The files that `setup` builds from: where they are, in which order, and the head of a dump."""

import gzip
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, TypeAlias

from workbench.errors import DamagedError, UnreachableError, WorkbenchError, notice
from workbench.io.files import check_files, decompressed
from workbench.net.download import LIST_OF_PARTS, Download, file_name
from workbench.net.web import check_url, without_credentials
from workbench.runtime.progress import progress_bar
from workbench.wiki.dump import copy_head
from workbench.wiki.site import Site

_EXAMPLE = "https://example.org/fi.txt.gz"
_MONTHS_BACK = 3  # an export is listed only once it is complete
_FIRST_PAGE = re.compile(r"(?<![a-z])p(\d+)(?:p\d+|r(\d+))")


@dataclass(frozen=True)
class LocalFile:
    """A file that the user has already. It has the members of a finished Download."""

    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    bytes_here = size

    def fetch(self) -> Path:
        return self.path

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return self.path.open("rb")


SetupFile: TypeAlias = Download | LocalFile


@dataclass
class FileFinder:
    """Finds the files behind addresses. With `anew`, a newer export wins over one here."""

    shelf: Path
    agent: str
    anew: bool
    lists: list[Download] = field(default_factory=list)  # of the exports that were chosen

    def files(self, places: Sequence[str], older: str = "") -> list[SetupFile]:
        """The files, a dump's parts by their first page id. `older` serves if no export does."""
        files = [file for place in places for file in self._at(place, older)]
        pages = [_FIRST_PAGE.search(file.path.name) for file in files]
        keys = [(int(page[1]), int(page[2] or 0)) for page in pages if page]
        if len(keys) < len(files):
            return files
        return [files[n] for n in sorted(range(len(files)), key=keys.__getitem__)]

    def _at(self, place: str, older: str) -> list[SetupFile]:
        if "://" not in place:
            check_files([Path(place)])
            return [LocalFile(Path(place))]
        check_url(place, _EXAMPLE)
        if file_name(place) != LIST_OF_PARTS:
            return [self._download(place)]
        old = self._download(older) if older else None
        addresses = dict.fromkeys(place.replace("{month}", month) for month in _months())
        lists = list(map(self._download, addresses))
        begun = [listing for listing in lists if listing.bytes_here]
        if not self.anew and (here := self._parts(begun) or self._begun(old)):
            return here
        try:
            found = self._parts(lists, anew=True)
        except UnreachableError as error:
            if not (here := self._parts(begun) or self._begun(old)):
                raise
            notice(f"Whether there is a newer dump cannot be told. {error}")
            return here
        missing = f"{without_credentials(place)} is missing, or lists no files"
        if not (found or old):
            raise WorkbenchError(f"{missing}. Check the address.")
        if not found:
            notice(f"{missing}, so the older kind of dump is used.")
        return found or self._at(older, "")

    def _parts(self, lists: Sequence[Download], anew: bool = False) -> list[SetupFile]:
        """The parts that the first usable list names."""
        for listing in lists:
            urls = listing.listed(anew)
            if urls := [url for url in urls if ".xml" in file_name(url)] or urls:
                self.lists.append(listing)
                return list(map(self._download, urls))
        return []

    def _begun(self, download: Download | None) -> list[SetupFile]:
        return [download] if download and download.bytes_here else []

    def _download(self, url: str) -> Download:
        return Download(url, self.shelf, self.agent)


def _months() -> Iterator[str]:
    day = datetime.now(UTC).date().replace(day=1)
    for _ in range(_MONTHS_BACK):
        yield day.isoformat()
        day = (day - timedelta(days=1)).replace(day=1)


def dump_head(
    files: Sequence[SetupFile], articles: int, site: Site, folder: Path
) -> list[Path] | None:
    """Files in `folder` with the dump's first articles, or None if it has no more than those."""
    shutil.rmtree(folder, ignore_errors=True)
    paths: list[Path] = []
    left = articles
    with progress_bar("Reading the start of the dump", None) as advance:

        def copy(file: SetupFile, target: Path) -> int:
            with file.open() as packed:
                target.parent.mkdir(parents=True, exist_ok=True)
                # With no time in it, the same head always has the same checksum.
                with gzip.GzipFile(target, "wb", compresslevel=1, mtime=0) as out:
                    dump = decompressed(packed, file.path, advance)
                    return copy_head(dump, file.path, site, left, out)

        for number, file in enumerate(files):
            if left <= 0:
                return paths
            paths.append(folder / str(number) / f"first-{articles}-of-{file.path.name}.gz")
            was_here = file.bytes_here
            try:
                left -= copy(file, paths[-1])
            except DamagedError:  # part of a file has no checksum that could have told
                if isinstance(file, LocalFile) or not was_here:
                    raise
                file.discard("is damaged in the copy here")
                left -= copy(file, paths[-1])
    return paths if left < 0 else None
