"""From nothing to a reference, an index and a gold set: download what is missing, and build it."""

import gzip
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any, TypeAlias

from rich.filesize import decimal

from workbench.build import each_language, live, resources
from workbench.build.gold import PARTIAL, store_gold, tell_stored
from workbench.build.options import GoldOptions, ReferenceOptions, SetupOptions
from workbench.errors import (
    DamagedError,
    MissingError,
    UnreachableError,
    WorkbenchError,
    announce,
    notice,
    unknown,
)
from workbench.goldset import store as gold_store
from workbench.goldset.selection import ArticleChoice
from workbench.index import layout
from workbench.io.files import check_files, decompressed
from workbench.language import Language
from workbench.net.download import LIST_OF_PARTS, Download, file_name
from workbench.net.web import check_url, without_credentials
from workbench.reference import counts
from workbench.runtime.progress import progress_bar
from workbench.store.slots import check_writable
from workbench.wiki.dump import copy_head
from workbench.wiki.site import Site
from workbench.wiki.titles import read_topics
from workbench.workspace import Workspace

REFERENCE, INDEX, GOLD = "reference", "index", "gold"
_FORMATS = {REFERENCE: counts.FORMAT, INDEX: layout.FORMAT, GOLD: gold_store.FORMAT}
# The disk space that a part takes while it is built, for each byte of its compressed source.
_SPACE = {REFERENCE: 20, INDEX: 9, GOLD: 0.3}
_BYTES_AN_ARTICLE = 15_000  # compressed, at the start of a dump
_LIVE_ARTICLES = 2_000
_TOPICS = "common"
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
        old_begun: list[SetupFile] = [old] if old and old.bytes_here else []
        if not self.anew and (here := self._parts(begun) or old_begun):
            return here
        try:
            found = self._parts(lists, anew=True)
        except UnreachableError as error:
            if not (here := self._parts(begun) or old_begun):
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


def _live_parts(options: SetupOptions) -> set[str]:
    """The parts that come from the live wiki, and not from a dump."""
    if options.live:
        return {GOLD} if options.dump_url else {GOLD, INDEX}
    # A dump that the user names may be of another wiki than the language's.
    knows_wiki = options.wiki.api or (options.wiki.known_contact and not options.dump_url)
    return {GOLD} if options.articles and knows_wiki else set()


def set_up(workspace: Workspace, languages: list[Language], options: SetupOptions) -> None:
    """Build the parts that are named, or else all. With `live`, a starter reference is enough."""
    for part in options.only:
        if part not in _SPACE:
            raise unknown("part", part, _SPACE)
    wiki, live_parts = options.wiki, _live_parts(options)
    if not live_parts and (options.topics or wiki.api or wiki.refresh):
        raise WorkbenchError("--topics, --api and --refresh are for the live wiki. Add --live.")
    each_language.check_placeholders(languages, "--dump-url", *options.dump_url)
    check_writable(workspace.home)
    uses_wiki = live_parts.intersection(options.only or _SPACE)
    wikis = live.Wikis(workspace, languages if uses_wiki else [], wiki)
    if uses_wiki:
        topics = read_topics(options.topics or _TOPICS, workspace.language)
        options = replace(options, topics=topics)
    jobs = {language.code: Setup(workspace, language, options, wikis) for language in languages}
    requests, errors = [], {}
    for code, job in jobs.items():
        try:
            if count := job.requests():
                requests.append(count)
                live.tell_cost(code, count, wiki)
        except UnreachableError:
            raise
        except WorkbenchError as error:  # for the language's own turn to report
            errors[code] = error
    if len(requests) > 1:
        live.tell_cost("In all", sum(requests), wiki)

    def set_up_language(language: Language) -> None:
        if wiki.dry_run and language.code in errors:
            raise errors[language.code]
        jobs[language.code].run()

    each_language.for_each_language(languages, set_up_language)


class Setup:
    """One language's setup."""

    def __init__(
        self, workspace: Workspace, language: Language, options: SetupOptions, wikis: live.Wikis
    ) -> None:
        self._workspace, self.language, self._options = workspace, language, options
        code, self._wikis = language.code, wikis
        self._slots = {
            REFERENCE: workspace.reference_slot(code),
            INDEX: workspace.index_slot(code),
            GOLD: workspace.gold_slot(code, options.name),
        }
        self._parts = options.only or list(_SPACE)
        if not (options.only or options.europarl_url):
            stand_in, no_corpus = workspace.stand_in(language), not language.europarl.url
            does_without = (stand_in or no_corpus) if options.live else (stand_in and no_corpus)
            self._parts = [INDEX, GOLD] if does_without else self._parts
        self._kept = [p for p in self._parts if self._slots[p].exists() and not options.force]
        self._missing = [p for p in self._parts if p not in self._kept and self._can_build(p)]
        self._from_files = [part for part in self._missing if part not in _live_parts(options)]
        self._live = set(self._missing).difference(self._from_files)
        self._selection = replace(options.selection, limit=options.limit)
        self._live_articles = (options.articles or _LIVE_ARTICLES) if INDEX in self._live else None
        self._finder = FileFinder(workspace.downloads, wikis.agent, options.force)
        self._corpus: list[SetupFile] = []
        self._dump: list[SetupFile] = []

    def _can_build(self, part: str) -> bool:
        try:
            if part == INDEX:
                layout.import_xapian()
        except MissingError as error:
            if len(self._parts) == 1:
                raise
            notice(f"The index for {self.language.code} is left out. {error}")
            return False
        return True

    def _live_gold(self) -> live.LiveGold:
        choice = ArticleChoice(self._options.topics)
        return live.LiveGold(self._wikis, self.language, choice, self._selection)

    def requests(self) -> int:
        """The number of requests to the live wiki. Those that this estimate makes are cached."""
        for_index = live.requests_for_index(self._live_articles) if self._live_articles else 0
        return for_index + (self._live_gold().estimate() if GOLD in self._live else 0)

    def run(self) -> None:
        """Tell the sizes, and build unless it is a dry run. Raises if a kept part is damaged."""
        options, language = self._options, self.language
        for part in self._kept:
            with suppress(WorkbenchError):
                slot = self._slots[part].open(_FORMATS[part]).slot
                announce(f"The {slot.label} is there already. --force would rebuild it.")
        for part in self._missing:
            check_writable(self._slots[part].folder)
        if REFERENCE in self._from_files:
            urls = [options.europarl_url or language.europarl.url]
            self._corpus = self._files(urls, "--europarl-url", "a corpus")
        if {INDEX, GOLD} & set(self._from_files):
            older = "" if options.dump_url else language.wikipedia.old_dump_url
            urls = list(options.dump_url) or [language.wikipedia.dump_url]
            self._dump = self._files(urls, "--dump-url", "a dump", older)
        if self._from_files:
            self._tell_sizes()
        if not options.wiki.dry_run:
            self._build()
        for part in self._kept:
            command = f"workbench setup -l {language.code} --only {part}"
            replace(self._slots[part], other_command=command).open(_FORMATS[part])

    def _files(
        self, places: Sequence[str], flag: str, what: str, older: str = ""
    ) -> list[SetupFile]:
        if not all(places):
            raise WorkbenchError(
                f"The language {self.language.code} has no address for {what}. Give an address "
                f"or a file as {flag}, or leave that part out with --only."
            )
        filled = [each_language.filled_in(place, self.language) for place in places]
        return self._finder.files(filled, older)

    def _tell_sizes(self) -> None:
        for file in (*self._corpus, *self._dump):
            if isinstance(file, Download):
                size = decimal(file.size) if file.size else "size unknown"
                here = f", {decimal(file.bytes_here)} of it here" if file.bytes_here else ""
                announce(f"Download: {file.url} ({size}{here})")
        corpus, dump = (sum(f.size or 0 for f in group) for group in (self._corpus, self._dump))
        if self._options.articles and dump > self._options.articles * _BYTES_AN_ARTICLE:
            dump = self._options.articles * _BYTES_AN_ARTICLE
            announce(f"Of the dump, only the first {decimal(dump)} or so are needed.")
        to_fetch = sum(
            max(0, size - sum(file.bytes_here for file in group))
            for size, group in ((corpus, self._corpus), (dump, self._dump))
        )
        to_build = sum(_SPACE[p] * (corpus if p == REFERENCE else dump) for p in self._from_files)
        home = self._workspace.home
        free = shutil.disk_usage(next(p for p in (home, *home.parents) if p.exists())).free
        announce(
            f"Disk space: {decimal(to_fetch)} to download and about {decimal(round(to_build))} to "
            f"build; {decimal(free)} free in {home}"
        )
        cure = "Free some, use another --home, or take part of the dump with --articles N."
        if to_fetch > free:
            raise WorkbenchError(f"There is too little disk space for the downloads. {cure}")
        if to_fetch + to_build > free:
            notice(f"The disk space may run out. {cure}")

    def _build(self) -> None:
        workspace, options, language = self._workspace, self._options, self.language
        storing: dict[str, Any] = {"force": options.force, "workers": options.workers}
        for file in (*self._finder.lists, *self._corpus, *self._dump) if options.force else ():
            if isinstance(file, Download):
                file.discard_if_outdated()
        for listing in self._finder.lists:  # so that a rerun goes on with the same export
            listing.fetch(verify=False)
        if self._corpus:
            paths, counting = [file.fetch() for file in self._corpus], ReferenceOptions(**storing)
            reference = resources.build_reference(workspace, language, paths, counting)
            announce(f"Stored the {self._slots[REFERENCE].label}: {reference.words:,} words.")
        paths, notices = self._dump_files()
        if INDEX in self._missing:
            given: dict[str, Any] = storing | {"wikis": self._wikis, "random": self._live_articles}
            index = resources.build_index(workspace, language.code, paths, **given)
            announce(f"Stored the {self._slots[INDEX].label}: {index.articles:,} articles.")
        if GOLD in self._live:
            tell_stored(self._live_gold().store(self._slots[GOLD], options.force))
        elif GOLD in self._missing:
            chosen = GoldOptions(selection=self._selection, notices=notices, **storing)
            tell_stored(store_gold(workspace, language, options.name, paths, chosen))

    def _dump_files(self) -> tuple[list[Path], tuple[str, ...]]:
        """The whole dump or its head, and what reports on its gold must say."""
        code, articles = self.language.code, self._options.articles
        if articles and self._dump:
            site, folder = Site(code, self.language.wikipedia), self._workspace.downloads
            if head := dump_head(self._dump, articles, site, folder / f"first-{code}"):
                cause = f"it comes from the first {articles:,} articles of a dump"
                return head, (f"This gold set is partial: {cause}. {PARTIAL}",)
        return [file.fetch() for file in self._dump], ()
