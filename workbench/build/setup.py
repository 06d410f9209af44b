"""From nothing to a reference, an index and a gold set: download what is missing, and build it."""

import gzip
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO

from rich.filesize import decimal

from workbench.build.each_language import check_placeholders, filled_in, for_each_language
from workbench.build.gold import store_gold
from workbench.build.index import build_index
from workbench.build.reference import build_reference
from workbench.errors import MissingError, WorkbenchError, announce, notice, unknown
from workbench.goldset.from_files import PARTIAL
from workbench.goldset.reciprocal import Selection
from workbench.index.layout import import_xapian
from workbench.io.streams import check_files, decompressed
from workbench.language import Language
from workbench.net.download import LIST_OF_PARTS, Download, file_name
from workbench.net.web import check_url, user_agent
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers
from workbench.wiki.head import copy_head
from workbench.wiki.site import Site
from workbench.workspace import Workspace

# The disk space that a part takes while it is built, for each byte of its compressed source.
_SPACE = {"reference": 20, "index": 9, "gold": 0.3}
_BYTES_AN_ARTICLE = 6000  # compressed, at the start of a dump
_EXAMPLE = "https://example.org/fi.txt.gz"


@dataclass(frozen=True)
class SetupOptions:
    parts: Sequence[str]
    europarl_url: str | None
    dump_urls: Sequence[str]
    articles: int | None
    gold_name: str
    selection: Selection
    contact: str | None
    force: bool
    workers: Workers


def set_up(
    workspace: Workspace, languages: list[Language], options: SetupOptions, dry_run: bool
) -> None:
    """With no parts named, it builds all."""
    for part in options.parts:
        if part not in _SPACE:
            raise unknown("part", part, _SPACE)
    check_placeholders(languages, {"--dump-url": list(options.dump_urls)})

    def set_up_one(language: Language) -> None:
        job = Setup(workspace, language, replace(options, parts=options.parts or list(_SPACE)))
        for line in job.plan() if dry_run else chain(job.plan(), job.run()):
            announce(line)

    for_each_language(languages, set_up_one)


@dataclass(frozen=True)
class _Local:
    """A file that the user has already. It answers as a finished Download does."""

    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    bytes_here = size

    def fetch(self) -> Path:
        return self.path

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return self.path.open("rb")


class Setup:
    """One language's setup. `plan` and `run` yield what to tell the user."""

    def __init__(self, workspace: Workspace, language: Language, options: SetupOptions) -> None:
        self._workspace, self._language, self._options = workspace, language, options
        self._shelf = workspace.downloads
        code = language.code
        self._slots = {
            "reference": workspace.reference_slot(code),
            "index": workspace.index_slot(code),
            "gold": workspace.gold_slot(code, options.gold_name),
        }
        self._kept = [p for p in options.parts if self._slots[p].exists() and not options.force]
        self._missing = [p for p in options.parts if p not in self._kept and self._can_build(p)]
        self._corpus: list[Download | _Local] = []
        self._dump: list[Download | _Local] = []
        if "reference" in self._missing:
            urls = [options.europarl_url or language.europarl.url]
            self._corpus = self._sources(urls, "--europarl-url", "a corpus")
        if {"index", "gold"} & set(self._missing):
            urls = list(options.dump_urls) or [language.wikipedia.dump_url]
            self._dump = self._sources(urls, "--dump-url", "a dump")

    def _can_build(self, part: str) -> bool:
        try:
            if part == "index":
                import_xapian()
        except MissingError as error:
            if len(self._options.parts) == 1:
                raise
            notice(f"The index is left out. {error}")
            return False
        return True

    def _sources(self, places: Sequence[str], flag: str, what: str) -> list[Download | _Local]:
        if not all(places):
            raise WorkbenchError(
                f"The language {self._language.code} has no address for {what}. Give an address "
                f"or a file as {flag}, or leave that part out with --only."
            )
        agent = user_agent(self._options.contact)
        sources: list[Download | _Local] = []
        for place in (filled_in(each, self._language) for each in places):
            if "://" not in place:
                check_files([Path(place)])
                sources.append(_Local(Path(place)))
                continue
            check_url(place, _EXAMPLE)
            download = Download(place, self._shelf, agent)
            if file_name(place) == LIST_OF_PARTS:
                sources += [Download(url, self._shelf, agent) for url in download.parts()]
            else:
                sources.append(download)
        return sources

    def plan(self) -> Iterator[str]:
        """Sizes and disk space. Raises if the downloads cannot fit."""
        for part in self._kept:
            yield f"The {self._slots[part].label} is there already. --force would rebuild it."
        if not self._missing:
            return
        for source in (*self._corpus, *self._dump):
            if isinstance(source, Download):
                size = decimal(source.size) if source.size else "size unknown"
                here = f", {decimal(source.bytes_here)} of it here" if source.bytes_here else ""
                yield f"Download: {source.url} ({size}{here})"
        corpus, dump = (sum(s.size or 0 for s in group) for group in (self._corpus, self._dump))
        if self._options.articles and dump > self._options.articles * _BYTES_AN_ARTICLE:
            dump = self._options.articles * _BYTES_AN_ARTICLE
            yield f"Of the dump, only the first {decimal(dump)} or so are needed."
        to_fetch = sum(
            max(0, size - sum(source.bytes_here for source in group))
            for size, group in ((corpus, self._corpus), (dump, self._dump))
        )
        to_build = sum(_SPACE[p] * (corpus if p == "reference" else dump) for p in self._missing)
        home = self._workspace.home
        free = shutil.disk_usage(next(p for p in (home, *home.parents) if p.exists())).free
        yield (
            f"Disk space: {decimal(to_fetch)} to download and about {decimal(round(to_build))} to "
            f"build; {decimal(free)} free in {home}"
        )
        cure = "Free some, use another --home, or take part of the dump with --articles N."
        if to_fetch > free:
            raise WorkbenchError(f"There is too little disk space for the downloads. {cure}")
        if to_fetch + to_build > free:
            notice(f"The disk space may run out. {cure}")

    def run(self) -> Iterator[str]:
        workspace, options, language = self._workspace, self._options, self._language
        code, force, workers = language.code, options.force, options.workers
        if "reference" in self._missing:
            paths = [source.fetch() for source in self._corpus]
            reference = build_reference(workspace, code, paths, force=force, workers=workers)
            yield f"Stored the {self._slots['reference'].label}: {reference.words:,} words."
        if not self._dump:
            return
        paths, notices = self._head(options.articles) if options.articles else self._whole()
        if "index" in self._missing:
            index = build_index(workspace, code, paths, force=force, workers=workers)
            yield f"Stored the {self._slots['index'].label}: {index.articles:,} articles."
        if "gold" in self._missing:
            name, selection = options.gold_name, options.selection
            gold = store_gold(
                workspace, language, name, paths, selection, None, notices, force, workers
            )
            yield f"Stored the {self._slots['gold'].label}: {gold.documents:,} documents."
            for each in gold.notices:
                notice(each)

    def _whole(self) -> tuple[list[Path], list[str]]:
        return [source.fetch() for source in self._dump], []

    def _head(self, articles: int) -> tuple[list[Path], list[str]]:
        """Files with the dump's first articles, and what reports on their gold must say."""
        site = Site(self._language.code, self._language.wikipedia)
        folder = self._shelf / f"first-{self._language.code}"
        shutil.rmtree(folder, ignore_errors=True)
        paths: list[Path] = []
        left = articles
        with progress_bar("Reading the start of the dump", None) as advance:
            for number, source in enumerate(self._dump):
                if not left:
                    break
                paths.append(folder / str(number) / f"first-{articles}-of-{source.path.name}.gz")
                with source.open() as packed:
                    paths[-1].parent.mkdir(parents=True)
                    dump = decompressed(packed, source.path, advance)
                    with gzip.open(paths[-1], "wb", compresslevel=1) as out:
                        left -= copy_head(dump, source.path, site, left, out)
                if left < 0:
                    break
            else:
                return self._whole()
        return paths, [
            f"This gold set is partial: it comes from the first {articles:,} articles of a dump. "
            f"{PARTIAL}"
        ]
