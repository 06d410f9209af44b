"""The prose of an HTML or Markdown text, which can still point into the source."""

import html
import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.text.cleaning import BOUNDARY, INLINE_TAGS, Edit, Edited

if TYPE_CHECKING:
    from markdown_it.token import Token

HTML, MARKDOWN, PLAIN = "html", "markdown", "plain"

_PARAGRAPH = "\n\n"
_NOT_PROSE = frozenset(
    "script style template noscript svg math nav footer button select textarea pre".split()  # noqa: SIM905
)
# These always have an end tag, so one that is hidden cannot take the rest of the page along.
_CONTAINERS = frozenset("div section aside header span a ul ol form table dialog".split())  # noqa: SIM905
_ROLES_WITHOUT_PROSE = ("navigation", "menu", "menubar", "contentinfo")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_PAGE = re.compile(r"[\s\ufeff]*+(<\?xml[^>]*+>\s*+)?<(!doctype\s+)?html\b", re.IGNORECASE)
_ENTITY_OR_LINE_END = re.compile(r"&#?\w{1,32};?|[\r\n\f]\s*")
_LINE_END = re.compile(r"\r\n|[\r\n]")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\r?\n[\w-]+ ?[:=].*?\n\1[ \t]*(?=\r?\n|\Z)", re.DOTALL
)
_LINK_TARGET = re.compile(r"\](?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])?")
_TAG_NAME = re.compile(r"</?(\w*)")
# Python's parser reads on to the end of the text for each tag that is left open.
_MOST_OPEN_TAGS = 100


class _Prose:
    """Collects the edits that leave only the kept stretches of a source."""

    def __init__(self, source: str) -> None:
        self.source, self.done = source, 0
        self._edits: list[Edit] = []
        self._separator = ""

    def separate(self, separator: str) -> None:
        if self._separator != _PARAGRAPH:
            self._separator = separator or self._separator

    def keep(self, start: int, end: int, text: str | None = None) -> None:
        """`text` is what the stretch stands for, if not for itself."""
        self._edits.append((self.done, start, self._separator if self._edits else ""))
        if text is not None:
            self._edits.append((start, end, text))
        self.done, self._separator = end, ""

    def edited(self) -> Edited:
        return Edited.of(self.source).with_edits([*self._edits, (self.done, len(self.source), "")])


class _HtmlReader(HTMLParser):
    def __init__(self, prose: _Prose, start: int, end: int) -> None:
        super().__init__()
        self._prose, self._source = prose, prose.source[start:end]
        self._lines = [start, *(start + found.end() for found in re.finditer("\n", self._source))]
        self._end = end
        self._text_start: int | None = None
        self._skipped: list[str] = []  # the open element that holds no prose, once for each level

    def read(self) -> None:
        if self._source.count("<", self._source.rfind(">") + 1) > _MOST_OPEN_TAGS:
            raise WorkbenchError("has tags that never end. If it is no HTML, give --markup plain.")
        try:
            self.feed(self._source)
            self.close()
        except AssertionError as error:  # how the parser refuses a broken declaration
            raise WorkbenchError(f"is broken HTML ({error}). Give --markup plain.") from error
        self._end_text(self._end)

    def handle_data(self, data: str) -> None:
        if self._text_start is None and not self._skipped:
            self._text_start = self._place()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._tag(tag)
        if tag in self._skipped or (not self._skipped and _holds_no_prose(tag, dict(attrs))):
            self._skipped.append(tag)

    def handle_endtag(self, tag: str) -> None:
        self._tag(tag)
        if tag in self._skipped:
            self._skipped.pop()

    def handle_comment(self, data: str) -> None:
        self._end_text(self._place())

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    def _tag(self, tag: str) -> None:
        self._end_text(self._place())
        self._prose.separate("" if tag in INLINE_TAGS else "\n" if tag == "br" else _PARAGRAPH)

    def _place(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _end_text(self, end: int) -> None:
        prose, start, self._text_start = self._prose, self._text_start, None
        if start is None:
            return
        if prose.source[start:end].isspace():
            prose.separate(" ")
            return
        for found in _ENTITY_OR_LINE_END.finditer(prose.source, start, end):
            prose.keep(start, found.start())
            prose.keep(*found.span(), " " if found[0].isspace() else html.unescape(found[0]))
            start = found.end()
        prose.keep(start, end)


def _holds_no_prose(tag: str, attributes: dict[str, str | None]) -> bool:
    is_hidden = "hidden" in attributes or _NOT_DISPLAYED.search(attributes.get("style") or "")
    is_menu = attributes.get("role") in _ROLES_WITHOUT_PROSE
    return tag in _NOT_PROSE or (tag in _CONTAINERS and bool(is_hidden or is_menu))


def _read_html(prose: _Prose) -> None:
    _HtmlReader(prose, 0, len(prose.source)).read()


def _read_markdown(prose: _Prose) -> None:
    """The parser gives only the lines of a block, so its texts are looked up in them, in order."""
    from markdown_it import MarkdownIt

    source = prose.source
    body = front.end() if (front := _FRONT_MATTER.match(source)) else 0
    lines = [body, *(found.end() for found in _LINE_END.finditer(source, body)), len(source)]
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("text_join")
    for block in parser.parse(source[body:]):
        if block.map and block.type in ("inline", "html_block"):
            start, end = max(lines[block.map[0]], prose.done), lines[block.map[1]]
            prose.separate(_PARAGRAPH)
            if block.children is None:
                _HtmlReader(prose, start, end).read()
            else:
                _read_inline(prose, block.children, start, end)


def _read_inline(prose: _Prose, parts: list["Token"], place: int, end: int) -> None:
    for part in _with_captions(parts):
        if part.type in ("text", "code_inline", "text_special", "html_inline") and part.content:
            written = part.markup if part.type == "text_special" else part.content
            start = prose.source.find(written, place, end)
            # A text that the parser has rewritten is kept at the place reached, with no length.
            start, place = (place, place) if start < 0 else (start, start + len(written))
            if part.type != "html_inline":
                prose.keep(start, place, part.content)
            elif (name := _TAG_NAME.match(written)) and name[1].lower() not in INLINE_TAGS:
                prose.separate(BOUNDARY)
        elif part.type in ("softbreak", "hardbreak"):
            prose.separate("\n")
        elif part.type in ("link_close", "image") and part.markup != "autolink":
            target = _LINK_TARGET.search(prose.source, place, end)
            place = target.end() if target else place
            prose.separate(BOUNDARY if part.type == "image" else "")


def _with_captions(parts: list["Token"]) -> Iterator["Token"]:
    for part in parts:
        yield from part.children or ()
        yield part


_READERS: dict[str, Callable[[_Prose], None]] = {HTML: _read_html, MARKDOWN: _read_markdown}


def markup_by_opening(text: str) -> str:
    """HTML for a whole page, and else PLAIN: a text may well quote a tag or two."""
    return HTML if _PAGE.match(text) else PLAIN


def prose_of(source: str, markup: str) -> Edited:
    """The source's prose, without code blocks, scripts, menus, footers and the targets of links."""
    if markup == PLAIN:
        return Edited.of(source)
    prose = _Prose(source)
    _READERS[markup](prose)
    return prose.edited()
