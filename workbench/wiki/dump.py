"""MediaWiki's XML exports, of any schema version, as a stream of pages."""

from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import IO
from xml.parsers import expat

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.wiki.page import MAX_LENGTH, Page
from workbench.wiki.site import LinkKind, Site, tidy_title

PAGE_END = b"</page>"

_FIELDS = {
    "siteinfo": {"sitename", "base", "case"},
    "namespaces": {"namespace"},
    "page": {"title", "ns", "id"},
    "revision": {"id", "timestamp", "model", "text"},
}

_CHUNK = 2**16


class DumpReader:
    """An incremental parser that gives articles and redirects, each in its newest revision."""

    def __init__(self, path: Path, site: Site) -> None:
        self.site = site
        self._path = path
        self._pages: list[Page] = []
        self._open_tags: list[str] = []
        self._fields: dict[str, dict[str, str]] = {parent: {} for parent in _FIELDS}
        self._newest: dict[str, str] = {}
        self._namespaces: list[tuple[int, str]] = []
        self._attributes: dict[str, str] = {}
        self._text: list[str] | None = None
        self._length = self._fed = 0
        self._is_utf8 = True
        self._page_end = -1
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.buffer_size = 2**18
        parser.XmlDeclHandler = self._declare
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters

    def feed(self, data: bytes, last: bool = False) -> list[Page]:
        """Parse more of the export, and return the pages that this completes."""
        data = data if self._fed else data.lstrip()
        self._fed += len(data)
        try:
            self._parser.Parse(data, last)
        except (expat.ExpatError, ValueError, LookupError) as error:
            cause = str(error).partition(": line")[0]
            raise WorkbenchError(
                f"{self._path} is damaged or cut short ({cause}). Get a whole copy of the export."
            ) from error
        if self._bytes_since(self._parser.CurrentByteIndex) > limits.LINE.characters:
            raise self._not_an_export("a tag or a comment in it has no end")
        pages, self._pages = self._pages, []
        return pages

    @property
    def is_between_pages(self) -> bool:
        """Whether a page has just ended, so that another reader can take the next whole pages."""
        just_ended = self._bytes_since(self._page_end) == len(PAGE_END)
        return just_ended and self._is_utf8 and len(self._open_tags) == 1

    def _bytes_since(self, offset: int) -> int:
        # Expat's offsets have only 32 bits on Windows.
        return (self._fed - offset) % 2**32

    def _declare(self, version: str, encoding: str | None, standalone: int) -> None:
        self._is_utf8 = (encoding or "utf-8").lower() == "utf-8"

    def _refuse_doctype(self, *declaration: object) -> None:
        """Only a DOCTYPE can define entities, which could fill the memory or read other files."""
        raise self._not_an_export("it has a DOCTYPE")

    def _not_an_export(self, evidence: str) -> WorkbenchError:
        return WorkbenchError(
            f"{self._path} is not a MediaWiki export: {evidence}. "
            "Give a pages-articles dump, or a file from Special:Export."
        )

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if not self._open_tags:
            if name != "mediawiki":
                raise self._not_an_export(f"it begins with <{name}>")
        elif name in _FIELDS.get(self._open_tags[-1], ()):
            self._text, self._length, self._attributes = [], 0, attributes
        elif name == "redirect":
            self._fields["page"]["redirect"] = attributes.get("title", "")
        self._open_tags.append(name)
        if len(self._open_tags) > limits.NESTING:
            raise limits.too_deep(str(self._path))

    def _characters(self, text: str) -> None:
        if self._text is not None and self._length <= MAX_LENGTH:
            self._text.append(text)
            self._length += len(text)

    def _end(self, tag: str) -> None:
        name = self._open_tags.pop()
        if self._text is not None:
            text, self._text = "".join(self._text), None
            if name == "namespace":
                self._namespaces.append((int(self._attributes["key"]), text))
            elif "deleted" not in self._attributes:
                self._fields[self._open_tags[-1]][name] = text
        elif name == "revision":
            revision, self._fields[name] = self._fields[name], {}
            is_newer = revision.get("timestamp", "") >= self._newest.get("timestamp", "")
            if is_newer and "text" in revision:
                self._newest = revision
        elif name == "page":
            self._add_page(self._fields[name], self._newest)
            self._fields[name], self._newest = {}, {}
            self._page_end = self._parser.CurrentByteIndex
        elif name == "siteinfo":
            self.site = replace(
                self.site,
                name=self._fields[name].get("sitename", ""),
                main_page=self._fields[name].get("base", ""),
                namespaces=tuple(self._namespaces),
                capitalises=self._fields[name].get("case") != "case-sensitive",
            )

    def _add_page(self, page: dict[str, str], revision: dict[str, str]) -> None:
        title = tidy_title(page.get("title", ""))
        # Before schema 0.6, only the title tells the namespace.
        if "ns" in page:
            is_article = int(page["ns"]) == 0
        else:
            is_article = self.site.link_kind(title) is LinkKind.ARTICLE
        if title and is_article and revision and revision.get("model", "wikitext") == "wikitext":
            ids = [int(fields["id"]) if fields.get("id") else None for fields in (page, revision)]
            about = ids[0], ids[1], page.get("redirect"), revision.get("timestamp", "")
            self._pages.append(Page(self.site, title, revision["text"], *about))


def copy_head(dump: IO[bytes], path: Path, site: Site, articles: int, out: BufferedIOBase) -> int:
    """Copy the first `articles` articles, and the redirects among them.

    Returns how many articles were copied, plus one if the dump has more.
    """
    reader = DumpReader(path, site)
    count = 0
    for piece in _up_to_page_ends(dump, path):
        count += sum(page.redirect is None for page in reader.feed(piece))
        if count > articles:
            out.write(b"\n</mediawiki>\n")
            return articles + 1
        out.write(piece)
    reader.feed(b"", last=True)
    return count


def _up_to_page_ends(dump: IO[bytes], path: Path) -> Iterator[bytes]:
    rest = b""
    while chunk := dump.read(max(_CHUNK, len(rest))):
        *pages, rest = (rest + chunk).split(PAGE_END)
        yield from (page + PAGE_END for page in pages)
        limits.LINE.check(len(rest), f"A page of {path}")
    yield rest
