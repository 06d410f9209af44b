"""The prose of a web page, from the tree that a browser would build."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

from justhtml import Element, JustHTML, Text

from workbench.errors import WorkbenchError
from workbench.text.cleaning import BOUNDARY, INLINE_TAGS, Edit, Edited

PARAGRAPH = "\n\n"
_SEPARATORS = ("", " ", "\n", BOUNDARY, PARAGRAPH)  # the weakest first

_NO_TEXT = {"script", "style", "template", "svg", "math", "iframe", "noembed", "rt", "rp"}
_FRAME = {"nav", "footer", "button", "select", "textarea"}
_FRAME_ROLES = ("navigation", "menu", "menubar", "contentinfo", "search")
_FRAME_NAME = re.compile(  # a class or an id
    r"(?i)nav(header|footer)|headerlink|sr-only|visually-hidden|skip-link|breadcrumbs?"
    r"|(site-)?footer|cookie[-_]?(banner|notice|consent|bar)\S*"
)
_QUOTED_MAIL = {"gmail_attr", "gmail_signature", "moz-cite-prefix", "moz-signature", "Signature"}
_MAIN_TEXT = ("main", "article", "h1")
_NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_LABEL_CLASS = re.compile(r"\b(tag|badge|chip|label|keyword|pill)\b")
_NOTE_MARK = re.compile(r"[\[(]?\d[\d,\s–-]{0,20}[\])]?")
_CODE_SIGN = re.compile(r"[{}=_$#<\\|\[\]/]|\w\(|;$", re.MULTILINE)
_SENTENCE_END = re.compile(r"\w[.!?](?!\S)|[。！？]")
_CHARACTERS_FOR_A_SIGN = 50
_PIECE = re.compile(
    r"&#?\w{1,40};?|<(?:/?(?P<tag>[a-zA-Z]\w*+)|[!?])[^<>]*+>|(?:[^&<\s\0]++(?: (?!\s))?)++|\s++|."
)
_SPACE = re.compile(r"\s++")
_LONG_REFERENCE = re.compile(r"&#[xX]?[\da-fA-F]{100}")
_FRAME_TAG = re.compile(rf"<(/?)({'|'.join(_FRAME)})[\s>]", re.IGNORECASE)
_ATTRIBUTE = r"""\s++(?!--)[^\s<>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?"""
# Each paragraph gets a copy of every open tag like <b> whose attributes differ: quadratic time.
_FORMATTING = re.compile(
    rf"<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?:{_ATTRIBUTE})++(?=\s*>)", re.I
)
# XHTML's <script/> is empty, but as HTML it would take the rest of the page.
_EMPTY = re.compile(r"\A\ufeff|<(?:script|style|title|iframe|textarea)\b[^<>]*+(?<=/)>", re.I)


@dataclass
class Prose:
    """Collects the stretches to keep of a `source`, in its order."""

    source: Edited
    done: int = 0
    words_left_out: int = 0
    _edits: list[Edit] = field(default_factory=list)
    _separator: str = ""

    def separate(self, separator: str) -> None:
        self._separator = _stronger(self._separator, separator)

    def keep(self, start: int, end: int, text: str) -> None:
        """`text` is what the stretch stands for."""
        separator = self._separator if self._edits else ""
        self._edits += (self.done, start, separator), (start, end, text)
        self.done, self._separator = end, ""

    def edited(self) -> Edited:
        return self.source.with_edits([*self._edits, (self.done, len(self.source.text), "")])


def _stronger(separator: str, other: str) -> str:
    return max(separator, other, key=_SEPARATORS.index)


class _Shown(NamedTuple):
    """A text node, with its place in the source and what parts it from the text before."""

    start: int
    text: str
    separator: str
    is_preformatted: bool


def read_html(source: str, /) -> Prose:
    prose = Prose(Edited.of(source))
    keep_html(prose, 0, len(source))
    return prose


def keep_html(prose: Prose, start: int, end: int) -> None:
    """Keep the prose of the HTML in this stretch of the source."""
    source = prose.source.text[start:end]
    if _LONG_REFERENCE.search(source):
        raise WorkbenchError("is damaged: a character's number has 100 digits or more")
    # Padded with spaces, so that places stay as they are.
    markup = _FORMATTING.sub(lambda tag: f"<{tag[1]}".ljust(len(tag[0])), source)
    markup = _EMPTY.sub(lambda tag: " " * len(tag[0]), markup)
    page = JustHTML(markup, sanitize=False, track_node_locations=True, scripting_enabled=False)
    # Text that is misplaced in a table comes before the table in the tree.
    shown = sorted(_Page(page.root, markup, prose).shown(), key=attrgetter("start"))
    for node, following in pairwise([*shown, _Shown(len(source), "", "", False)]):
        _keep_text(prose, node, _PIECE.finditer(markup, node.start, following.start), start)


def _keep_text(prose: Prose, node: _Shown, pieces: Iterator[re.Match[str]], offset: int) -> None:
    """Find the node's text among the source's `pieces`, which have entities and stray tags."""
    prose.separate(node.separator)
    done, end = 0, offset + node.start
    while done < len(node.text) and (piece := next(pieces, None)):
        shown = html.unescape(piece[0]) if piece[0][0] == "&" else piece[0]
        # The parser has changed the line ends, and may have moved some of the space.
        if shown.isspace() and (space := _SPACE.match(node.text, done)):
            shown = space[0]
        if node.text.startswith(shown, done):
            done, end = done + len(shown), offset + piece.end()
            if shown.isspace() and not node.is_preformatted:
                prose.separate(" ")
            elif not piece[0].startswith(("<!", "<?")):  # comments, which the parser passes on
                prose.keep(offset + piece.start(), end, shown)
        elif piece["tag"] and piece["tag"].lower() not in INLINE_TAGS:  # as <td> with no table
            prose.separate(PARAGRAPH)
    if done < len(node.text):
        prose.keep(end, end, node.text[done:])


class _Page:
    """Tells a page's prose from its frame, its code and what is hidden."""

    def __init__(self, root: Any, source: str, prose: Prose) -> None:
        self._root, self._prose = root, prose
        tags = Counter((end, name.lower()) for end, name in _FRAME_TAG.findall(source))
        self._unclosed = {name for name in _FRAME if tags["", name] > tags["/", name]}
        nodes = list(_descendants(root))
        self._with_main_text = _ancestors(node for node in nodes if node.name in _MAIN_TEXT)
        main = next((node for node in nodes if node.name == "main"), None)
        self._main = set(_descendants(main)) if main else set()
        self._with_paragraphs = _ancestors(filter(_is_paragraph, nodes))

    def shown(self) -> Iterator[_Shown]:
        separator = before = ""
        # A node and whether it is inside <pre>, or the separator after an element.
        waiting = [(child, False) for child in reversed(self._root.children)]
        while waiting:
            node, in_pre = waiting.pop()
            if isinstance(node, str):
                separator = _stronger(separator, node)
            elif isinstance(node, Text):
                text = node.data or ""
                edge = BOUNDARY if _is_note_mark(node, before) else ""
                yield _Shown(node.origin_offset or 0, text, _stronger(separator, edge), in_pre)
                separator, before = edge, text
            elif isinstance(node, Element):
                edge = _edge(node, waiting[-1][0] if waiting else None)
                waiting.append((edge, in_pre))
                if self._is_read(node, in_pre):
                    in_pre |= node.name == "pre"
                    waiting += [(child, in_pre) for child in reversed(node.children)]
                    separator = _stronger(separator, edge)

    def _is_read(self, element: Element, in_pre: bool) -> bool:
        name = element.name
        # The id of a section or a heading is its subject, which may well be "footer".
        identifier = _attribute(element, "id") if name == "div" else ""
        classes = [*_attribute(element, "class").split(), identifier]
        is_quoted = name == "blockquote" and (
            "gmail_quote" in classes or _attribute(element, "type") == "cite"
        )
        if name in _NO_TEXT or is_quoted or _QUOTED_MAIL.intersection(classes):
            return False
        if name in self._unclosed and element in self._with_paragraphs:
            return True  # it has swallowed the page
        is_frame = name in _FRAME or _attribute(element, "role") in _FRAME_ROLES
        is_beside = name in ("header", "aside") and self._main and element not in self._main
        if element not in self._with_main_text:
            is_frame |= bool(is_beside) or any(map(_FRAME_NAME.fullmatch, classes))
        is_code = name == "pre" and not in_pre and _is_code(element)
        if is_frame or is_code or self._is_hidden(element):
            self._prose.words_left_out += len(_text_of(element).split())
            return False
        return True

    def _is_hidden(self, element: Element) -> bool:
        """False for what a script or a click will show: React streams a page as `S:0`, `S:1`…"""
        is_hidden = element.name == "noscript" or "hidden" in element.attrs
        return bool(is_hidden or _NOT_DISPLAYED.search(_attribute(element, "style"))) and not (
            element.name in ("html", "body")
            or element in self._with_main_text
            or _attribute(element, "id").startswith("S:")
            or _attribute(element, "hidden") == "until-found"
            or _attribute(element, "role") == "tabpanel"
        )


def _attribute(element: Element, name: str) -> str:
    return element.attrs.get(name) or ""


def _descendants(root: Any, skipped: set[str] = _NO_TEXT) -> Iterator[Any]:
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += [child for child in reversed(node.children or ()) if child.name not in skipped]


def _is_paragraph(node: Any) -> bool:
    """Bare words in a <nav> count too, since a menu has them in links."""
    is_bare = isinstance(node, Text) and node.parent and node.parent.name in ("nav", "div")
    return node.name in (*_MAIN_TEXT, "p", "pre") or bool(is_bare and len(node.data.split()) > 1)


def _ancestors(nodes: Iterable[Any]) -> set[Element]:
    """These nodes, and all that hold one."""
    found: set[Element] = set()
    for node in nodes:
        while node is not None and node not in found:
            found.add(node)
            node = node.parent
    return found


def _text_of(element: Element) -> str:
    return " ".join(node.data or "" for node in _descendants(element) if isinstance(node, Text))


def _is_code(pre: Element) -> bool:
    """<pre> holds code, but also the mails of an archive, and laws and standards."""
    is_marked = any(child.name in ("code", "samp") for child in pre.children)
    return is_marked or not reads_as_prose(_text_of(pre))


def reads_as_prose(text: str) -> bool:
    has_signs = _CHARACTERS_FOR_A_SIGN * len(_CODE_SIGN.findall(text)) > len(text)
    return not has_signs and bool(_SENTENCE_END.search(text))


def _edge(element: Element, following: object) -> str:
    """What parts an element from its neighbours. A style sheet may part a row of tags or links."""
    if element.name == "br":
        return "\n"
    if element.name not in INLINE_TAGS and element.name not in ("ruby", "rb", "rt", "rp"):
        return PARAGRAPH
    targets = {_attribute(e, "href") for e in (element, following) if isinstance(e, Element)}
    is_label = len(targets - {""}) > 1 or _LABEL_CLASS.search(_attribute(element, "class"))
    return BOUNDARY if is_label else ""


def _is_note_mark(node: Any, before: str) -> bool:
    """True of the 1 in `hive<sup>1</sup>`, but not of the 2 in `km<sup>2</sup>`."""
    around = {node.parent.name, node.parent.parent and node.parent.parent.name}
    follows_word = len(before) > 2 and before[-3:].isalpha()
    is_raised = "sup" in around and (follows_word or "a" in around)
    is_marked = is_raised or (follows_word and "a" in around)
    return bool(is_marked and _NOTE_MARK.fullmatch(node.data))
