"""Articles from users' files: JSON Lines or XML exports, told apart by their content."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias, TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.files import STANDARD_INPUT, inner_suffix, open_bytes, read_json_lines, total_bytes
from workbench.language import Language
from workbench.parallel import Workers, batches
from workbench.progress import progress_bar
from workbench.wiki.article import Article
from workbench.wiki.dump import read_dump
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Page
from workbench.wiki.records import Record, parse_article
from workbench.wiki.site import Site

Entry: TypeAlias = Page | Record
R = TypeVar("R")

_TASK_SIZE = 2**20
_ENTRY_OVERHEAD = 200
_BYTE_ORDER_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"


def read_articles(paths: list[Path], language: Language, workers: Workers) -> Iterator[Article]:
    """The articles that have text, in file order."""
    entries = read_entries(paths, language, "Reading articles")
    skipped: list[str] = []
    found = False
    for article in to_articles((e for e in entries if e.redirect is None), paths, workers, skipped):
        if article.text.strip():
            found = True
            yield article
    if skipped:
        notice(skipped_message(skipped))
    if not found:
        raise WorkbenchError(
            f"No article in {', '.join(map(str, paths))} has any text. "
            "Give a pages-articles dump, or JSON Lines with a title and a text in each record."
        )


def read_entries(paths: list[Path], language: Language, activity: str) -> Iterator[Entry]:
    """All articles and redirects, with their wikitext still unread."""
    site = Site(language.code, language.wikipedia)
    with progress_bar(activity, total_bytes(paths)) as advance:
        for path in paths:
            if _is_xml(path):
                with open_bytes(path, advance) as stream:
                    yield from read_dump(stream, path, site)
                continue
            place = ""
            for place, record in read_json_lines(path, language.code_page, advance):
                yield parse_article(record, place, site)
            if not place:
                raise WorkbenchError(f"{path} is empty. Give a file that holds articles.")


def _is_xml(path: Path) -> bool:
    if path == STANDARD_INPUT or path.is_fifo():  # a look at a pipe would use up its start
        return inner_suffix(path) == ".xml"
    with open_bytes(path) as stream:
        return stream.read(1024).lstrip(_BYTE_ORDER_MARKS_AND_SPACE).startswith(b"<")


def map_entries(
    task: Callable[[list[Entry]], R], entries: Iterable[Entry], paths: list[Path], workers: Workers
) -> Iterator[R]:
    """Run a task on batches of entries. Only wikitext is worth sending to other processes."""
    groups = batches(entries, lambda entry: entry.size + _ENTRY_OVERHEAD, _TASK_SIZE)
    return workers.map(task, groups) if any(map(_is_xml, paths)) else map(task, groups)


def to_articles(
    entries: Iterable[Entry], paths: list[Path], workers: Workers, skipped: list[str]
) -> Iterator[Article]:
    """Each entry's article. The titles of broken pages are added to `skipped`."""
    for articles, broken in map_entries(_convert, entries, paths, workers):
        skipped += broken
        yield from articles


def _convert(entries: list[Entry]) -> tuple[list[Article], list[str]]:
    articles, broken = [], []
    for entry in entries:
        try:
            articles.append(entry.article())
        except BrokenPageError:
            broken.append(entry.title)
    return articles, broken


def some_of(titles: list[str]) -> str:
    return ", ".join(f"'{title}'" for title in titles[:5]) + ", …" * (len(titles) > 5)


def skipped_message(titles: list[str]) -> str:
    return f"Pages skipped for broken or oversized markup: {len(titles):,} ({some_of(titles)})."
