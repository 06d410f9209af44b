"""From nothing to a reference, an index and a gold set: download what is missing, and build it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.filesize import decimal

from workbench.build import each_language, resources
from workbench.build.gold import read_topics, store_gold, tell_stored
from workbench.build.options import GoldOptions, LiveOptions, ReferenceOptions, SetupOptions
from workbench.build.setup_files import FileFinder, SetupFile, dump_head
from workbench.errors import (
    MissingError,
    UnreachableError,
    WorkbenchError,
    announce,
    notice,
    unknown,
)
from workbench.goldset import store as gold_store
from workbench.goldset.from_files import PARTIAL
from workbench.goldset.from_live import LiveGold
from workbench.goldset.selection import ArticleChoice
from workbench.index import layout
from workbench.language import Language
from workbench.net.download import Download
from workbench.net.web import user_agent
from workbench.reference import counts
from workbench.store.slots import check_writable
from workbench.wiki.api import Wikis
from workbench.wiki.site import Site
from workbench.workspace import Workspace

REFERENCE, INDEX, GOLD = "reference", "index", "gold"
_FORMATS = {REFERENCE: counts.FORMAT, INDEX: layout.FORMAT, GOLD: gold_store.FORMAT}
# The disk space that a part takes while it is built, for each byte of its compressed source.
_SPACE = {REFERENCE: 20, INDEX: 9, GOLD: 0.3}
_BYTES_AN_ARTICLE = 15_000  # compressed, at the start of a dump
_LIVE_ARTICLES = 2_000
_TOPICS = "common"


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
    live, live_parts = options.wiki, _live_parts(options)
    if not live_parts and (options.topics or live.api or live.refresh):
        raise WorkbenchError("--topics, --api and --refresh are for the live wiki. Add --live.")
    each_language.check_placeholders(languages, "--dump-url", *options.dump_url)
    check_writable(workspace.home)
    uses_wiki = live_parts.intersection(options.only or _SPACE)
    wikis = each_language.open_wikis(workspace, languages, live) if uses_wiki else None
    jobs = {language.code: Setup(workspace, language, options, wikis) for language in languages}
    errors = _tell_minutes(jobs, live) if wikis else {}

    def set_up_language(language: Language) -> None:
        job = jobs[language.code]
        if live.dry_run and language.code in errors:
            raise errors[language.code]
        job.plan()
        if not live.dry_run:
            job.run()
        job.check_kept()

    each_language.for_each_language(languages, set_up_language)


def _tell_minutes(jobs: dict[str, "Setup"], live: LiveOptions) -> dict[str, WorkbenchError]:
    """Returns the error of each language whose estimate failed, for its own turn to report."""
    costs, errors = [], {}
    for code, job in jobs.items():
        try:
            if requests := job.requests():
                costs.append(each_language.tell_cost(code, requests, live)["requests"])
        except UnreachableError:
            raise
        except WorkbenchError as error:
            errors[code] = error
    if len(costs) > 1:
        each_language.tell_cost("In all", sum(costs), live)
    return errors


class Setup:
    """One language's setup."""

    def __init__(
        self, workspace: Workspace, language: Language, options: SetupOptions, wikis: Wikis | None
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
        self._topics = read_topics(workspace, options.topics or _TOPICS) if wikis else ()
        self._selection = replace(options.selection, limit=options.limit)
        agent = user_agent(options.wiki.known_contact)
        self._finder = FileFinder(workspace.downloads, agent, options.force)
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

    def _is_live(self, part: str) -> bool:
        return part in self._missing and part not in self._from_files

    def _live_gold(self, wikis: Wikis) -> LiveGold:
        load = self._workspace.language
        return LiveGold(wikis, self.language, ArticleChoice(self._topics), self._selection, load)

    def requests(self) -> int:
        """The number of requests to the live wiki. Those that this estimate makes are cached."""
        assert self._wikis
        options, before, to_come = self._options, self._wikis.requests, 0
        if self._is_live(GOLD):
            to_come += self._live_gold(self._wikis).estimate()
        if self._is_live(INDEX):
            to_come += resources.requests_for_index(options.articles or _LIVE_ARTICLES)
        return self._wikis.requests - before + to_come

    def check_kept(self) -> None:
        """Raises if a part that was left as it is turns out to be damaged."""
        for part in self._kept:
            command = f"workbench setup -l {self.language.code} --only {part}"
            replace(self._slots[part], other_command=command).open(_FORMATS[part])

    def plan(self) -> None:
        """Finds the files, and tells their sizes and the disk space. Raises if they cannot fit."""
        for part in self._kept:
            with suppress(WorkbenchError):
                slot = self._slots[part].open(_FORMATS[part]).slot
                announce(f"The {slot.label} is there already. --force would rebuild it.")
        for part in self._missing:
            check_writable(self._slots[part].folder)
        if self._from_files:
            self._find_files()
            self._tell_sizes()

    def _find_files(self) -> None:
        options, language = self._options, self.language
        if REFERENCE in self._from_files:
            urls = [options.europarl_url or language.europarl.url]
            self._corpus = self._files(urls, "--europarl-url", "a corpus")
        if {INDEX, GOLD} & set(self._from_files):
            own = language.wikipedia
            older = "" if options.dump_url else own.old_dump_url
            urls = list(options.dump_url) or [own.dump_url]
            self._dump = self._files(urls, "--dump-url", "a dump", older)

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

    def run(self) -> None:
        workspace, options, language = self._workspace, self._options, self.language
        storing: dict[str, Any] = {"force": options.force, "workers": options.workers}
        for file in (*self._finder.lists, *self._corpus, *self._dump) if options.force else ():
            if isinstance(file, Download):
                file.discard_if_outdated()
        for listing in self._finder.lists:  # so that a rerun goes on with the same export
            listing.fetch(verify=False)
        if self._corpus:
            paths = [file.fetch() for file in self._corpus]
            reference = resources.build_reference(
                workspace, language, paths, ReferenceOptions(**storing)
            )
            announce(f"Stored the {self._slots[REFERENCE].label}: {reference.words:,} words.")
        paths, notices = self._dump_files()
        if INDEX in self._missing:
            if self._wikis and self._is_live(INDEX):
                api, count = self._wikis.api(language), options.articles or _LIVE_ARTICLES
                index = resources.build_live_index(workspace, language, api, count, **storing)
            else:
                index = resources.build_index(workspace, language.code, paths, **storing)
            announce(f"Stored the {self._slots[INDEX].label}: {index.articles:,} articles.")
        if GOLD in self._missing:
            if self._wikis and self._is_live(GOLD):
                gold = self._live_gold(self._wikis).store(self._slots[GOLD], options.force)
            else:
                chosen = GoldOptions(selection=self._selection, notices=notices, **storing)
                gold = store_gold(workspace, language, options.name, paths, chosen)
            tell_stored(gold)

    def _dump_files(self) -> tuple[list[Path], tuple[str, ...]]:
        """The whole dump or its head, and what reports on its gold must say."""
        code, articles = self.language.code, self._options.articles
        if articles and self._dump:
            site, folder = Site(code, self.language.wikipedia), self._workspace.downloads
            if head := dump_head(self._dump, articles, site, folder / f"first-{code}"):
                cause = f"it comes from the first {articles:,} articles of a dump"
                return head, (f"This gold set is partial: {cause}. {PARTIAL}",)
        return [file.fetch() for file in self._dump], ()
