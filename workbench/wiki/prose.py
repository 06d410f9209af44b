"""Wikitext to running prose, with each heading and list item as a paragraph of its own."""

import re
from collections.abc import Iterator

from workbench.wiki.markup import (
    BOUNDARY,
    SEPARATOR,
    BrokenPageError,
    without_asides,
    without_tables,
)
from workbench.wiki.site import LinkKind, Site, decode_entities, name_key
from workbench.wiki.templates import expand_templates

# A link that holds no other: its target and its label.
LINK = re.compile(
    r"\[\[([^\[\]|\n]*+)"
    r"(?:\|((?:[^\[\]]++|\[[^\[\]]*+\](?=\]\])|\[(?!\[)|\](?!\]))*+))?\]\]"
)
OMISSION = "…"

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
_GAP = re.compile(rf"{BOUNDARY}[ {BOUNDARY}]*+")
_PUNCTUATION = ".,;:!?()[]–—" + OMISSION
_EMPTY_BRACKETS = re.compile(r"\([ ,;:]*+\) ?")
_OPENING_PUNCTUATION = re.compile(r"\([ ,;]++")
_SPACED_PUNCTUATION = re.compile(r" (?=[,.)](?: |$))")
_NEEDLESS_MARKS = re.compile(rf" {OMISSION} (?=[,.;:]|$)|[,;](?=\))")
_WORD = re.compile(r"\w")


def prose(wikitext: str, site: Site, dropped: list[str] | None = None) -> str:
    """The text of wikitext that has been through `without_unparsed`.

    The names of unlisted templates that stood inside a sentence are added to `dropped`.
    """
    text = without_tables(expand_templates(without_asides(wikitext), site, dropped))
    paragraphs = map(_clean_up, _paragraphs(_strip_inline(text, site), site))
    return "\n\n".join(filter(_WORD.search, paragraphs))


def label_text(label: str, site: Site) -> str:
    """The words that a link's label shows."""
    if re.search(rf"[{{<&'{BOUNDARY}{SEPARATOR}]", label):
        try:
            return _clean_up(_strip_inline(expand_templates(without_asides(label), site), site))
        except BrokenPageError:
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
                return label or BOUNDARY
            if kind is not LinkKind.ARTICLE:
                return BOUNDARY
        return label or target

    def unclosed_link(link: re.Match[str]) -> str:
        return link[0] if site.link_kind(link[1]) is LinkKind.ARTICLE else BOUNDARY

    if "''" in text:
        text = "\n".join(
            _strip_emphasis(line) if "''" in line else line for line in text.split("\n")
        )
    for _ in range(_LINK_DEPTH):
        text = _EXTERNAL_LINK.sub(lambda link: link[1] or BOUNDARY, text)
        text, found = LINK.subn(link_text, text)
        if not found:
            break
    if text.count("[[") > _MAX_STRAY_BRACKETS:
        raise BrokenPageError("its links are never closed, or nested too deeply")
    text = _STRAY_BRACKETS.sub(BOUNDARY, _STRAY_FILE.sub(unclosed_link, text))
    text = _TAG.sub(lambda tag: "" if tag[1] else BOUNDARY, text)
    return _URL.sub(BOUNDARY, _BEHAVIOUR_SWITCH.sub("", text))


def _strip_emphasis(line: str) -> str:
    """Drop the marks of bold and italics, but not the apostrophe of `l'''eau''`."""
    runs = [len(run) for run in _QUOTES.findall(line)]
    italics = sum(run == 2 or run >= 5 for run in runs)
    if italics % 2 and sum(run >= 3 for run in runs) % 2:
        for elision in (r"(?<=\b\w)'''(?!')", r"(?<=[^\s'])'''(?!')"):
            line, found = re.subn(elision, f"'{SEPARATOR}", line, count=1)
            if found:
                break
    return _QUOTES.sub(lambda run: "'" if len(run[0]) == 4 else "", line)


def _paragraphs(text: str, site: Site) -> Iterator[str]:
    lines: list[str] = []
    closing_level = 0  # the heading level inside a closing section such as "References", else 0
    for written in [*text.split("\n"), ""]:
        line = written.strip(f" \t\r{BOUNDARY}")
        if line and line[0] not in "=*#:;|!" and not line.startswith("----"):
            if not closing_level:
                lines.append(written)
            continue
        if lines:
            yield " ".join(lines)
            lines = []
        line = line.rstrip(f" {SEPARATOR}")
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
    text = " ".join(decode_entities(paragraph.replace(SEPARATOR, "")).split())
    if BOUNDARY in text:
        first, *others = _GAP.split(text)
        pieces = [first.rstrip()]
        for piece in map(str.rstrip, filter(None, others)):
            # Where punctuation stands already, the gap needs no mark of its own.
            marked = pieces[-1][-1:] in _PUNCTUATION or piece[:1] in _PUNCTUATION
            pieces.append(piece if marked else f"{OMISSION} {piece}")
        text = _SPACED_PUNCTUATION.sub("", " ".join(pieces))
        text = _EMPTY_BRACKETS.sub(f"{OMISSION} ", _OPENING_PUNCTUATION.sub("(", text))
        text = _NEEDLESS_MARKS.sub("", text)
    return text.strip()
