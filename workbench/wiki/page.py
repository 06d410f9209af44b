"""An article's prose and links: from a page of wikitext, or ready-made in JSON Lines."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from msgspec import Meta, Struct, ValidationError, convert

from workbench.errors import WorkbenchError
from workbench.wiki import markup
from workbench.wiki.site import (
    TOPIC_WIKI,
    LinkKind,
    Site,
    decode_entities,
    name_key,
    normal_title,
    tidy_title,
)

# MediaWiki itself saves no more than 2 MiB.
MAX_LENGTH = 2**21
_NOT_IN_TITLES = re.compile(f"[{{}}<>{markup.BOUNDARY}{markup.SEPARATOR}]")
_HEADING = re.compile(r"^=[^\n]*=[ \t\r]*+$", re.MULTILINE)
_TOPIC_LINK = re.compile(rf"\[\[ *+(?i:{TOPIC_WIKI}) *+:([^\[\]|\n]++)\]\]")
# A link that holds no other: its target and its label.
_LINK = re.compile(
    r"\[\[([^\[\]|\n]*+)"
    r"(?:\|((?:[^\[\]]++|\[[^\[\]]*+\](?=\]\])|\[(?!\[)|\](?!\]))*+))?\]\]"
)
_OMISSION = "…"
_LINK_DEPTH = 4
_MAX_STRAY_BRACKETS = 20
_EXTERNAL_LINK = re.compile(r"\[(?:(?i:https?|ftps?):)?//[^\s\[\]]*+ *+([^\[\]\n]*+)\]")
_URL = re.compile(r"https?://[^\s<>]*+")
_STRAY_FILE = re.compile(r"\[\[([^\[\]|\n:]*+:)[^\n]*+")
_STRAY_BRACKETS = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?|\]\]")
_QUOTES = re.compile("''+")
_BEHAVIOUR_SWITCH = re.compile(r"__[^\W_a-z]++(?:_[^\W_a-z]++)*+__")
_INLINE_TAGS = (
    "abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|noinclude|nowiki|onlyinclude"
    "|q|rb|rp|rt|ruby|s|samp|section|small|span|strike|strong|sub|sup|time|tt|u|var|wbr"
)
_BLOCK_TAGS = (
    "blockquote|br|caption|center|dd|div|dl|dt|gallery|h[1-6]|hr|li|math|ol|p|poem|pre|ref"
    "|references|table|tbody|td|th|tr|ul"
)
_TAG = re.compile(rf"</?(?:({_INLINE_TAGS})|{_BLOCK_TAGS})\b[^<>]*+>", re.IGNORECASE)
_GAP = re.compile(rf"{markup.BOUNDARY}[ {markup.BOUNDARY}]*+")
_PUNCTUATION = ".,;:!?()[]–—" + _OMISSION
_EMPTY_BRACKETS = re.compile(r"\([ ,;:]*+\) ?")
_OPENING_PUNCTUATION = re.compile(r"\([ ,;]++")
_SPACED_PUNCTUATION = re.compile(r" (?=[,.)](?: |$))")
_NEEDLESS_MARKS = re.compile(rf" {_OMISSION} (?=[,.;:]|$)|[,;](?=\))")
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    links: tuple[str, ...] = ()
    anchors: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    page_id: int | None = None
    revision_id: int | None = None
    topic: str = ""  # its English title, where known
    dropped_templates: tuple[str, ...] = ()  # those inside a sentence, whose words are lost


@dataclass(frozen=True)
class JsonArticle:
    """An article from JSON Lines, with the same interface as a Page."""

    site: Site
    title: str
    content: Article
    core: bool = False
    lead: str | None = None
    redirect: None = None
    is_disambiguation: bool = False
    timestamp: str = ""

    @property
    def size(self) -> int:
        return len(self.content.text)

    def links(self) -> tuple[str, ...]:
        return self.content.links

    def article(self, lead: bool = False) -> Article:
        if lead and self.lead is None and self.content.text:
            raise WorkbenchError(
                f"--lead needs each article's opening, and '{self.title[:80]}' has no \"lead\". "
                "Add that field, or give a dump."
            )
        return replace(self.content, text=self.lead or "") if lead else self.content


class _ArticleRecord(Struct):
    title: Annotated[str, Meta(pattern=r"[^\s_]")]
    text: str
    lead: str | None = None
    links: list[str] | None = None
    anchors: dict[str, tuple[str, ...]] | None = None
    core: bool | int | None = None
    page_id: int | None = None
    revision_id: int | None = None


def parse_article(record: dict[str, Any], place: str, site: Site) -> JsonArticle:
    try:
        given = convert(record, _ArticleRecord)
    except (ValidationError, UnicodeError) as error:
        raise WorkbenchError(
            f'{place}: {error}. An article is {{"title": "…", "text": "…", "links": ["…"]}}.'
        ) from error
    title = tidy_title(given.title)
    links = tuple(dict.fromkeys(map(normal_title, given.links or ())))
    anchors = {normal_title(target): texts for target, texts in (given.anchors or {}).items()}
    topic = title if site.lang == TOPIC_WIKI else ""
    article = Article(title, given.text, links, anchors, given.page_id, given.revision_id, topic)
    return JsonArticle(site, title, article, bool(given.core), given.lead)


@dataclass(frozen=True)
class Page:
    site: Site
    title: str
    wikitext: str
    page_id: int | None = None
    revision_id: int | None = None
    declared_redirect: str | None = None
    timestamp: str = ""  # of the revision, like 2008-03-31T23:59:59Z

    @property
    def size(self) -> int:
        return len(self.wikitext)

    @property
    def redirect(self) -> str | None:
        """None unless this is a redirect; then its target, or "" if that is no article."""
        written = self.site.redirect.match(self.wikitext)
        target = self.declared_redirect or (written and written[1])
        return self.site.article_title(target) if target else None

    @property
    def is_disambiguation(self) -> bool:
        found = self.site.disambiguation.search
        return bool(found(self.wikitext) and found(markup.without_unparsed(self.wikitext)))

    def links(self) -> tuple[str, ...]:
        """The titles of the articles that the wikitext links to. Much quicker than `article`."""
        return self._titles(markup.without_unparsed(self.wikitext))

    def article(self, lead: bool = False) -> Article:
        """The prose and the links. Raises BrokenPageError if the markup cannot be parsed.

        With `lead`, the prose and the link texts are only those before the first heading.
        """
        if self.size > MAX_LENGTH:
            raise markup.BrokenPageError("it is too long")
        wikitext = shown = markup.without_unparsed(self.wikitext)
        if lead and (heading := _HEADING.search(wikitext)):
            shown = wikitext[: heading.start()]
        dropped: list[str] = []
        text = _prose(shown.replace("{{PAGENAME}}", self.title), self.site, dropped)
        labels: dict[str, dict[str, None]] = {}
        for title, link in self._links(shown):
            trail = self.site.link_trail.match(link.string, link.end())
            label = (link[2] or link[1].lstrip(": ")) + (trail[0] if trail else "")
            labels.setdefault(title, {})[_label_text(label, self.site)] = None
        anchors = {title: tuple(filter(None, texts)) for title, texts in labels.items()}
        links = self._titles(wikitext, None if lead else anchors)
        about = self.page_id, self.revision_id, self._topic(wikitext), tuple(dropped)
        return Article(self.title, text, links, anchors, *about)

    def _titles(self, wikitext: str, linked: Iterable[str] | None = None) -> tuple[str, ...]:
        """The titles in [[links]], unless `linked` gives them, and in templates like {{Main}}."""
        linked = (title for title, _ in self._links(wikitext)) if linked is None else linked
        named = filter(None, map(self._title, self._named(wikitext)))
        return tuple(dict.fromkeys([*linked, *named]))

    def _links(self, wikitext: str) -> Iterator[tuple[str, re.Match[str]]]:
        if self.site.link_writing_template.search(wikitext):
            with suppress(markup.BrokenPageError):
                wikitext += "\n" + markup.expand_templates(
                    markup.without_asides(wikitext), self.site
                )
        for link in _LINK.finditer(wikitext.replace("{{!}}", "|")):
            if title := self._title(link[1]):
                yield title, link

    def _named(self, wikitext: str) -> Iterator[str]:
        # A label follows {{!}}, and is cut off as a section's name is.
        for call in self.site.link_template.finditer(wikitext.replace("{{!}}", "#")):
            arguments = _LINK.sub(markup.BOUNDARY, call[1]).split("|")
            for argument in arguments if call[2] == "}" else arguments[:-1]:
                name, equals, value = argument.partition("=")
                if not equals or name.strip().isdecimal():
                    yield value if equals else argument

    def _title(self, target: str) -> str:
        title = self.site.article_title(target)
        return "" if title == self.title or _NOT_IN_TITLES.search(title) else title

    def _topic(self, wikitext: str) -> str:
        if self.site.lang == TOPIC_WIKI:
            return self.title
        link = _TOPIC_LINK.search(wikitext)
        return normal_title(decode_entities(link[1])) if link else ""


def _prose(wikitext: str, site: Site, dropped: list[str] | None = None) -> str:
    """The prose of wikitext from `without_unparsed`. A heading or list item is a paragraph.

    The names of unlisted templates that stood inside a sentence are added to `dropped`.
    """
    text = markup.without_tables(
        markup.expand_templates(markup.without_asides(wikitext), site, dropped)
    )
    paragraphs = map(_clean_up, _paragraphs(_strip_inline(text, site), site))
    return "\n\n".join(filter(_WORD.search, paragraphs))


def _label_text(label: str, site: Site) -> str:
    """The words that a link's label shows."""
    if re.search(rf"[{{<&'{markup.BOUNDARY}{markup.SEPARATOR}]", label):
        try:
            return _clean_up(
                _strip_inline(markup.expand_templates(markup.without_asides(label), site), site)
            )
        except markup.BrokenPageError:
            return ""
    return " ".join(label.split())


def _strip_inline(text: str, site: Site) -> str:
    def link_text(link: re.Match[str]) -> str:
        target, label = link.groups()
        if ":" in target:
            target = target.strip()
            if target.startswith(":"):
                return label or target[1:].partition(":")[2] or target[1:]
            kind = site.link_kind(target)
            if kind is LinkKind.ELSEWHERE:
                return label or markup.BOUNDARY
            if kind is not LinkKind.ARTICLE:
                return markup.BOUNDARY
        return label or target

    def unclosed_link(link: re.Match[str]) -> str:
        return link[0] if site.link_kind(link[1]) is LinkKind.ARTICLE else markup.BOUNDARY

    if "''" in text:
        lines = text.split("\n")
        text = "\n".join(_strip_emphasis(line) if "''" in line else line for line in lines)
    for _ in range(_LINK_DEPTH):
        text = _EXTERNAL_LINK.sub(lambda link: link[1] or markup.BOUNDARY, text)
        text, found = _LINK.subn(link_text, text)
        if not found:
            break
    if text.count("[[") > _MAX_STRAY_BRACKETS:
        raise markup.BrokenPageError("its links are never closed, or nested too deeply")
    text = _STRAY_BRACKETS.sub(markup.BOUNDARY, _STRAY_FILE.sub(unclosed_link, text))
    text = _TAG.sub(lambda tag: "" if tag[1] else markup.BOUNDARY, text)
    return _URL.sub(markup.BOUNDARY, _BEHAVIOUR_SWITCH.sub("", text))


def _strip_emphasis(line: str) -> str:
    """Drop the marks of bold and italics, but not the apostrophe of `l'''eau''`."""
    runs = [len(run) for run in _QUOTES.findall(line)]
    italics = sum(run == 2 or run >= 5 for run in runs)
    if italics % 2 and sum(run >= 3 for run in runs) % 2:
        for elision in (r"(?<=\b\w)'''(?!')", r"(?<=[^\s'])'''(?!')"):
            line, found = re.subn(elision, f"'{markup.SEPARATOR}", line, count=1)
            if found:
                break
    return _QUOTES.sub(lambda run: "'" if len(run[0]) == 4 else "", line)


def _paragraphs(text: str, site: Site) -> Iterator[str]:
    lines: list[str] = []
    closing_level = 0  # the heading level inside a closing section such as "References", else 0
    for written in [*text.split("\n"), ""]:
        line = written.strip(f" \t\r{markup.BOUNDARY}")
        if line and line[0] not in "=*#:;|!" and not line.startswith("----"):
            if not closing_level:
                lines.append(written)
            continue
        if lines:
            yield " ".join(lines)
            lines = []
        line = line.rstrip(f" {markup.SEPARATOR}")
        if line.startswith("=") and line.endswith("="):
            level = min(len(line) - len(line.lstrip("=")), len(line) - len(line.rstrip("=")))
            line = line.strip("= ")
            if not closing_level or level <= closing_level:
                closes = name_key(_clean_up(line).rstrip(": ")) in site.closing_sections
                closing_level = level if closes else 0
        # A line that starts with | or ! is a row of a table that a template opened.
        if line and not closing_level and line[0] not in "|!":
            yield line.lstrip("*#:; ").removeprefix("----").lstrip("-")


def _clean_up(paragraph: str) -> str:
    """The paragraph with entities decoded, and each BOUNDARY turned into punctuation."""
    text = " ".join(decode_entities(paragraph.replace(markup.SEPARATOR, "")).split())
    if markup.BOUNDARY in text:
        first, *others = _GAP.split(text)
        pieces = [first.rstrip()]
        for piece in map(str.rstrip, filter(None, others)):
            # Where punctuation stands already, the gap needs no mark of its own.
            marked = pieces[-1][-1:] in _PUNCTUATION or piece[:1] in _PUNCTUATION
            pieces.append(piece if marked else f"{_OMISSION} {piece}")
        text = _SPACED_PUNCTUATION.sub("", " ".join(pieces))
        text = _EMPTY_BRACKETS.sub(f"{_OMISSION} ", _OPENING_PUNCTUATION.sub("(", text))
        text = _NEEDLESS_MARKS.sub("", text)
    return text.strip()
