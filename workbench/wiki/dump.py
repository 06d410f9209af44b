"""MediaWiki's XML exports, of any schema version, as a stream of pages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO
from xml.parsers import expat

from workbench.errors import WorkbenchError
from workbench.wiki.page import MAX_LENGTH, Page
from workbench.wiki.site import Place, Site, tidy_title

_CHUNK = 2**18
_FIELDS = {
    "siteinfo": {"sitename", "case"},
    "namespaces": {"namespace"},
    "page": {"title", "ns", "id"},
    "revision": {"id", "timestamp", "model", "text"},
}


def read_dump(stream: IO[bytes], path: Path, site: Site) -> Iterator[Page]:
    """The articles and their redirects, each in its newest revision."""
    reader = _Reader(path, site)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.buffer_size = _CHUNK
    parser.StartDoctypeDeclHandler = reader.refuse_doctype
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.characters
    try:
        chunk = stream.read(_CHUNK).lstrip()
        while chunk:
            parser.Parse(chunk)
            yield from reader.take_pages()
            chunk = stream.read(_CHUNK)
        parser.Parse(b"", True)
        yield from reader.take_pages()
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise WorkbenchError(
            f"{path} is damaged or cut short ({error}). Get a whole copy of the export."
        ) from error


class _Reader:
    def __init__(self, path: Path, site: Site) -> None:
        self._path, self._site = path, site
        self._pages: list[Page] = []
        self._open: list[str] = []
        self._fields: dict[str, dict[str, str]] = {parent: {} for parent in _FIELDS}
        self._newest: dict[str, str] = {}
        self._namespaces: list[tuple[int, str]] = []
        self._attributes: dict[str, str] = {}
        self._text: list[str] | None = None
        self._length = 0

    def take_pages(self) -> list[Page]:
        pages, self._pages = self._pages, []
        return pages

    def refuse_doctype(self, *declaration: object) -> None:
        """Only a DOCTYPE can define entities, which could fill the memory or read other files."""
        raise self._not_an_export("it has a DOCTYPE")

    def _not_an_export(self, sign: str) -> WorkbenchError:
        return WorkbenchError(
            f"{self._path} is not a MediaWiki export: {sign}. "
            "Give a pages-articles dump, or a file from Special:Export."
        )

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if not self._open:
            if name != "mediawiki":
                raise self._not_an_export(f"it begins with <{name}>")
        elif name in _FIELDS.get(self._open[-1], ()):
            self._text, self._length, self._attributes = [], 0, attributes
        elif name == "redirect":
            self._fields["page"]["redirect"] = attributes.get("title", "")
        self._open.append(name)

    def characters(self, text: str) -> None:
        if self._text is not None and self._length <= MAX_LENGTH:
            self._text.append(text)
            self._length += len(text)

    def end(self, tag: str) -> None:
        name = self._open.pop()
        if self._text is not None:
            text, self._text = "".join(self._text), None
            if name == "namespace":
                self._namespaces.append((int(self._attributes["key"]), text))
            elif "deleted" not in self._attributes:
                self._fields[self._open[-1]][name] = text
        elif name == "revision":
            revision, self._fields[name] = self._fields[name], {}
            is_newer = revision.get("timestamp", "") >= self._newest.get("timestamp", "")
            if is_newer and "text" in revision:
                self._newest = revision
        elif name == "page":
            self._add_page(self._fields[name], self._newest)
            self._fields[name], self._newest = {}, {}
        elif name == "siteinfo":
            self._site = replace(
                self._site,
                name=self._fields[name].get("sitename", ""),
                namespaces=tuple(self._namespaces),
                capitalises=self._fields[name].get("case") != "case-sensitive",
            )

    def _add_page(self, page: dict[str, str], revision: dict[str, str]) -> None:
        title = tidy_title(page.get("title", ""))
        # Before schema 0.6, only the title tells the namespace.
        if "ns" in page:
            is_article = int(page["ns"]) == 0
        else:
            is_article = self._site.place(title) is Place.ARTICLE
        if title and is_article and revision and revision.get("model", "wikitext") == "wikitext":
            ids = [int(each["id"]) if each.get("id") else None for each in (page, revision)]
            self._pages.append(
                Page(self._site, title, revision["text"], ids[0], ids[1], page.get("redirect"))
            )
