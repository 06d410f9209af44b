"""Articles from users' files: JSON Lines or XML exports, told apart by their content."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, repeat
from pathlib import Path
from typing import TypeAlias, TypeVar

from workbench.errors import WorkbenchError, notice, some_of
from workbench.io import files
from workbench.language import SETTINGS, Language, shipped_folder
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers, batches
from workbench.wiki.dump import PAGE_END, DumpReader
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Article, JsonArticle, Page, parse_article
from workbench.wiki.site import Site
from workbench.wiki.unpack import CHUNK, unpack

Entry: TypeAlias = Page | JsonArticle
_Choice: TypeAlias = tuple["PageBatch", list[bool] | None]  # which entries to read. None: all
T = TypeVar("T")
R = TypeVar("R")

_ENTRY_OVERHEAD = 200
_ANY_XML = re.compile(rb"[\s\xef\xbb\xbf\xff\xfe]*+(?=<)")  # after any byte-order mark
_EXPORT = re.compile(_ANY_XML.pattern + rb"(<[?!].*?)?<(\w+:)?mediawiki\b", re.DOTALL)


@dataclass
class Losses:
    """What a build could not read."""

    skipped: list[str] = field(default_factory=list)  # the titles of broken pages
    templates: Counter[str] = field(default_factory=Counter)  # dropped inside a sentence

    def report(self, language: Language) -> None:
        report_titles("Pages skipped for broken or oversized markup", self.skipped)
        ranked = sorted(self.templates.items(), key=lambda item: (-item[1], item[0]))
        if commonest := ", ".join(f"{name} ({count:,})" for name, count in ranked[:10]):
            place = f"in {language.folder / SETTINGS}"
            if language.folder.parent == shipped_folder():
                place = f"in a copy of {language.folder} in your workspace's folder langs"
            notice(
                f"The templates most often dropped inside a sentence: {commonest}. To keep a "
                f"template's words, list it under [wikipedia.templates] {place}."
            )


@dataclass(frozen=True)
class PageBatch:
    """One task's part of a file: parsed entries, and whole pages of XML still to be parsed."""

    path: Path
    site: Site
    parsed: tuple[Entry, ...]
    xml: bytes = b""

    def entries(self) -> list[Entry]:
        document = b"<mediawiki>%b</mediawiki>" % self.xml
        return [*self.parsed, *DumpReader(self.path, self.site).feed(document, last=True)]


@dataclass(frozen=True)
class WikiFiles:
    """Files that can be read again and again, always in the same batches."""

    paths: list[Path]
    language: Language
    workers: Workers
    losses: Losses = field(default_factory=Losses)  # of all that `articles` has read

    def batches(self, activity: str) -> Iterator[PageBatch]:
        """All articles and redirects, with their wikitext still unread."""
        site = Site(self.language.code, self.language.wikipedia)
        with progress_bar(activity, files.total_bytes(self.paths)) as advance:
            for path in self.paths:
                if is_dump(path, _ANY_XML):  # the reader says what is wrong with other XML
                    yield from _dump_batches(unpack(path, self.workers, advance), path, site)
                elif files.inner_suffix(path) in (".csv", ".tsv", ".parquet"):
                    raise WorkbenchError(f"{path} is a table. Give a MediaWiki dump or JSON Lines.")
                else:
                    records = files.read_json_lines(path, self.language.code_page, advance)
                    entries = (parse_article(record, place, site) for place, record in records)
                    yield from _record_batches(entries, path, site)

    def map(self, task: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Map on the workers if there is wikitext to parse, else in this process."""
        has_wikitext = any(map(is_dump, self.paths))
        return self.workers.map(task, items) if has_wikitext else map(task, items)

    def articles(self, choices: Iterable[_Choice], lead: bool = False) -> Iterator[Article]:
        for articles, lost in self.map(partial(_convert, lead), choices):
            self.losses.skipped += lost.skipped
            self.losses.templates.update(lost.templates)
            yield from articles


def read_articles(paths: list[Path], language: Language, workers: Workers) -> Iterator[Article]:
    """The articles that have text, in file order."""
    source, article = WikiFiles(paths, language, workers), None
    for article in source.articles(zip(source.batches("Reading articles"), repeat(None))):
        yield article
    source.losses.report(language)
    if not article:
        raise WorkbenchError(
            f"No article in {', '.join(map(str, paths))} has any text. "
            "Give a pages-articles dump, or JSON Lines with a title and a text in each record."
        )


def is_dump(path: Path, opening: re.Pattern[bytes] = _EXPORT) -> bool:
    if files.is_pipe(path):  # a look at a pipe would use up its start
        return files.inner_suffix(path) == ".xml"
    with files.open_bytes(path) as stream:
        return bool(opening.match(stream.read(4096).replace(b"\0", b"")))


def _dump_batches(chunks: Iterable[bytes], path: Path, site: Site) -> Iterator[PageBatch]:
    """A batch for each chunk. Only pages that span chunks are parsed here, the rest by tasks."""
    reader = DumpReader(path, site)
    pages: list[Page] = []
    for chunk in chunks:
        head, page_end, rest = chunk.partition(PAGE_END)
        pages += reader.feed(head + page_end)
        middle, page_end, tail = rest.rpartition(PAGE_END)
        whole = b""
        # In a comment or in CDATA, `</page>` ends nothing.
        if reader.is_between_pages and b"<!" not in middle:
            whole, rest = middle + page_end, tail
        yield PageBatch(path, reader.site, tuple(pages), whole)
        pages = reader.feed(rest)
    if pages := pages + reader.feed(b"", last=True):
        yield PageBatch(path, reader.site, tuple(pages))


def _record_batches(records: Iterable[JsonArticle], path: Path, site: Site) -> Iterator[PageBatch]:
    group: list[JsonArticle] = []
    for group in batches(records, lambda record: record.size + _ENTRY_OVERHEAD, CHUNK):
        yield PageBatch(path, site, tuple(group))
    if not group:
        raise WorkbenchError(f"{path} is empty. Give a file that holds articles.")


def _convert(lead: bool, choice: _Choice) -> tuple[list[Article], Losses]:
    (batch, mask), losses = choice, Losses()
    entries = batch.entries()
    return list(readable(compress(entries, mask) if mask else entries, losses, lead)), losses


def readable(entries: Iterable[Entry], losses: Losses, lead: bool = False) -> Iterator[Article]:
    """The articles that have text."""
    for entry in entries:
        try:
            if entry.redirect is None and (article := entry.article(lead)).text.strip():
                losses.templates.update(article.dropped_templates)
                yield article
        except BrokenPageError:
            losses.skipped.append(entry.title)


def report_titles(cause: str, titles: list[str]) -> None:
    if titles:
        some = some_of((f"'{title[:80]}'" for title in titles), 10)
        notice(f"{cause}: {len(titles):,} ({some}).")
