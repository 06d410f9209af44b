"""A page of LibreOffice's help: the text that a reader sees, and its entries in the index."""

from dataclasses import dataclass
from html.parser import HTMLParser

from workbench.errors import WorkbenchError
from workbench.io import limits

_BODY = "DisplayArea"
_BLOCKS = {"p", "div", "li", "td", "th", "br", "h1", "h2", "h3", "h4", "h5", "h6"}
_NESTING_TAGS = {"div", "span", "pre", "script", "style"}  # which are always closed
# Tooltips, links to other pages, and program code.
_UNSEEN_CLASSES = {"avis", "relatedtopics", "bascode", "pycode"}


@dataclass(frozen=True)
class HelpPage:
    title: str
    paragraphs: tuple[str, ...]
    entries: dict[str, list[str]]  # by the id of their bookmark, which translations keep


def parse_page(html: str, place: str) -> HelpPage:
    if html.count("<") > html.count(">") + limits.NESTING:  # the parser is quadratic in these
        raise WorkbenchError(f"{place} is not valid HTML. Install LibreOffice's help again.")
    parser = _Parser(place)
    try:
        parser.feed(html)
        parser.close()
    except (AssertionError, ValueError) as error:  # how it refuses a bad declaration or number
        raise WorkbenchError(
            f"{place} is not valid HTML. Install LibreOffice's help again."
        ) from error
    paragraphs = (" ".join("".join(each).split()) for each in parser.blocks)
    title = " ".join("".join(parser.title).split())
    return HelpPage(title, tuple(filter(None, paragraphs)), parser.entries)


class _Parser(HTMLParser):
    def __init__(self, place: str) -> None:
        super().__init__()
        self.title: list[str] = []
        self.blocks: list[list[str]] = [[]]
        self.entries: dict[str, list[str]] = {}
        self._place, self._bookmark = place, ""
        self._is_seen: list[bool] = []  # for each element that is open in the body
        self._in_title = self._in_related = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._in_title = tag == "title"
        if tag == "a" and given.get("name", "").startswith("bm_"):
            self._bookmark = given["name"]
        elif tag == "meta" and given.get("itemprop") == "keywords":
            self.entries.setdefault(self._bookmark, []).append(given.get("content", ""))
        if tag in _BLOCKS:
            self.blocks.append([])
        # Older pages have no element around their links to related topics.
        if given.get("class") == "related" or tag in ("h1", "h2", "h3"):
            self._in_related = tag == "p"
        if tag in _NESTING_TAGS and (self._is_seen or given.get("id") == _BODY):
            # A script shows one case of a switch, as of "Ctrl" or "Command". We take the default.
            is_hidden = "hidden" in given and not given.get("id", "").startswith("default")
            is_unseen = not _UNSEEN_CLASSES.isdisjoint(given.get("class", "").split())
            self._is_seen.append(tag in ("div", "span") and not is_hidden and not is_unseen)
            if len(self._is_seen) > limits.NESTING:
                raise limits.too_deep(self._place)

    def handle_endtag(self, tag: str) -> None:
        self._in_title = False
        if tag in _BLOCKS:
            self.blocks.append([])
        if tag in _NESTING_TAGS and self._is_seen:
            self._is_seen.pop()

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.title.append(data)
        elif self._is_seen and all(self._is_seen) and not self._in_related:
            self.blocks[-1].append(data)
