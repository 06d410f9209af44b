"""The parts of wikitext that enclose others: comments, tags, tables and templates.

Every pass here and in `page.py` takes linear time, whatever the page holds.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import count

from workbench.wiki.site import Site, name_key, tidy_title, without_qualifier

# Placeholders that last until the prose is finished. XML cannot hold these characters.
BOUNDARY = "\x01"  # something was left out, and no phrase may cross the place
SEPARATOR = "\x02"  # shows nothing, but keeps its neighbours from forming markup

_LITERAL = "nowiki"
_CODE = "pre|math|chem|ce|syntaxhighlight|source|score|hiero|timeline|graph|templatedata"
_MAPS = "mapframe|maplink|inputbox|categorytree|includeonly|templatestyles"
_UNPARSED = re.compile(rf"<(?:!--|({_LITERAL}|{_CODE}|{_MAPS})(?=[\s/>])[^<>]*+>)", re.IGNORECASE)
_ASIDES = re.compile(
    r"<(ref|references|gallery|imagemap|indicator)(?=[\s/>])[^<>]*+>", re.IGNORECASE
)
_ESCAPES = {ord(mark): f"&#{ord(mark)};" for mark in "[]{}<>|'=*:!_"}
_TABLE_EDGE = re.compile(
    rf"\n[ \t:{BOUNDARY}]*+(?:(?P<open>\{{\|)|\|\}}|(?P<heading>==)"
    rf"|(?P<template>(?<={BOUNDARY})|(?<={BOUNDARY} ))(?=\n\s*+[^|!{BOUNDARY}]))"
    r"|<(?:(?P<tag>table)|/table)\b[^<>]*+>",
    re.IGNORECASE,
)

MAX_DEPTH = 40
_MAX_INLINE_LENGTH = 3000

_BRACES = re.compile(r"\{\{(?:(?P<plain>[^{}]++)\}\}|\{*+)|\}\}++")
_NAME = re.compile(r"[^|:]{0,80}")
_PLACEHOLDER = re.compile(r"( ?)\{([^{}]+)\}")
_CONDITION = re.compile(r"\{(!?)([^{}?]+)\?((?:[^{}]|\{[^{}]*\})*)\}")
_BAR_OUTSIDE_LINKS = re.compile(r"\|(?![^\[]*\]\])")
# A name, if any, and a value. A link hides its bars, and may hold other links, as a caption does.
_WHOLE_LINK = r"\[\[(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+\]\]"
_ARGUMENT = re.compile(rf"\|([^=|\[<]*+=)?((?:{_WHOLE_LINK}|[^|])*+)")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*")
_NUMBER = re.compile(r"[-−+]?[\d.,]*\d[\d.,/+e-]*")
# MediaWiki's own, and those that have the same name on most wikis.
_COMMON = {
    **dict.fromkeys(("formatnum", "lc", "uc", "lcfirst", "ucfirst"), "{1}"),
    **dict.fromkeys(("nbsp", "thinsp", "space", "spaces"), " "),
    **dict.fromkeys(("snd", "snds", "spnd", "spaced ndash"), " – "),
    **{"'": "'", "=": "&#61;", "ndash": "–", "mdash": "—", "shy": "", "wbr": "", "okina": "ʻ"},
    # Footnotes, which part no words, as <ref> does not.
    **dict.fromkeys(("sfn", "sfnp", "efn", "refn", "ref", "ref label", "rp"), ""),
}
# Around a template that stands inside a sentence. One right after its last word is mostly a note.
_WORD_BEFORE = re.compile(r"[\w\]'’] ?\Z")
_WORD_AFTER = re.compile(r" ?['\[]*+\w")
_NO_PROSE = tuple("|!*#")  # the starts of a table's rows, and of list items


class BrokenPageError(Exception):
    """A page's markup is unclosed, huge or nested too deeply to be read."""


def without_unparsed(wikitext: str) -> str:
    """The wikitext without comments, formulas and code, and with `nowiki` made harmless."""

    def replacement(name: str, content: str) -> str:
        return SEPARATOR + content.translate(_ESCAPES) + SEPARATOR if name == _LITERAL else BOUNDARY

    return _replace_elements(wikitext, _UNPARSED, replacement)


def without_asides(wikitext: str) -> str:
    """The wikitext without footnotes, galleries and the like. A <ref> leaves no boundary."""
    return _replace_elements(
        wikitext, _ASIDES, lambda name, _: SEPARATOR if name == "ref" else BOUNDARY
    )


@cache
def _end_tag(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{name}\s*+>", re.IGNORECASE)


def _replace_elements(
    text: str, start_tag: re.Pattern[str], replacement: Callable[[str, str], str]
) -> str:
    pieces = []
    never_closed = set()
    done = 0
    while start := start_tag.search(text, done):
        pieces.append(text[done : start.start()])
        done = start.end()
        if start[1] is None:
            comment_end = text.find("-->", done)
            done = len(text) if comment_end < 0 else comment_end + len("-->")
            # A comment on a line of its own takes the line with it.
            if pieces[-1].endswith("\n") and text.startswith("\n", done):
                done += 1
            continue
        name, content = start[1].lower(), ""
        if not start[0].endswith("/>") and name not in never_closed:
            if end := _end_tag(name).search(text, done):
                content, done = text[done : end.start()], end.end()
            else:
                never_closed.add(name)
        pieces.append(replacement(name, content))
    return "".join(pieces) + text[done:]


def without_tables(wikitext: str) -> str:
    """The wikitext without tables.

    A table that is never closed, since a template would close it, ends at the first template that
    has a line of its own and no row after it, or else at the next heading.
    """
    text = "\n" + wikitext
    spans: list[tuple[int, int]] = []
    open_tables: list[int] = []
    ends: list[int] = []  # where a table that is never closed may end
    for edge in _TABLE_EDGE.finditer(text):
        if edge["open"] or edge["tag"]:
            open_tables.append(edge.start())
        elif edge["heading"] or edge["template"] is not None:
            ends.append(edge.start())
        elif open_tables:
            spans.append((open_tables.pop(), edge.end()))
    ends.append(len(text))
    for start in reversed(open_tables):
        while len(ends) > 1 and ends[-2] > start:
            ends.pop()
        spans.append((start, ends[-1]))
    pieces = []
    done = 0
    for start, end in sorted(spans):
        pieces.append(text[done:start])
        done = max(done, end)
    return "\n\n".join([*pieces, text[done:]])


def expand_templates(wikitext: str, site: Site, dropped: list[str] | None = None) -> str:
    """Templates that the language lists keep their words, and any other leaves a boundary.

    The names of unlisted templates that stood inside a sentence are added to `dropped`.
    """
    pieces: list[str] = []
    opened: list[tuple[int, int]] = []  # where its content starts, and how many braces are open
    done = line = start = 0
    for braces in _BRACES.finditer(wikitext):
        pieces.append(wikitext[done : braces.start()])
        if not opened:
            start = braces.start()
            line = wikitext.rfind("\n", done, start) + 1 or line
        done = braces.end()
        if braces["plain"]:
            pieces.append(_expand(braces["plain"], site))
        elif braces[0][0] == "{":
            opened.append((len(pieces), len(braces[0])))
            if len(opened) > MAX_DEPTH or len(braces[0]) > MAX_DEPTH:
                raise BrokenPageError("its templates are nested too deeply")
        else:
            _close(len(braces[0]), opened, pieces, site)
        if dropped is not None and not opened and not wikitext.startswith(_NO_PROSE, line):
            dropped += _if_dropped_in_sentence(wikitext, start, done, site)
    if opened:
        raise BrokenPageError("a template is never closed")
    return "".join(pieces) + wikitext[done:]


def _if_dropped_in_sentence(wikitext: str, start: int, end: int, site: Site) -> Iterator[str]:
    before = _WORD_BEFORE.search(wikitext, max(start - 2, 0), start)
    if before and (before[0].endswith(" ") or _WORD_AFTER.match(wikitext, end, end + 8)):
        name = tidy_title(_NAME.findall(wikitext[start + 2 : min(end - 2, start + 82)])[0])
        if name and "{" not in name and not name.startswith("#") and _pattern(name, site) is None:
            yield name[0].upper() + name[1:]


def _close(braces: int, opened: list[tuple[int, int]], pieces: list[str], site: Site) -> None:
    """Match a run of closing braces with the open ones, and expand the templates that end."""
    while braces >= 2 and opened:
        start, unclosed = opened.pop()
        used = min(braces, unclosed, 3)  # three make a parameter, which an article never shows
        pieces[start:] = [_expand("".join(pieces[start:]), site) if used == 2 else BOUNDARY]
        braces -= used
        if unclosed - used >= 2:
            opened.append((start, unclosed - used))
    if braces:
        pieces.append(BOUNDARY)


def _expand(call: str, site: Site) -> str:
    """What `{{call}}` shows. The templates inside it have been replaced already."""
    if len(call) > _MAX_INLINE_LENGTH:
        return BOUNDARY
    written = _NAME.findall(call[:80])[0]
    pattern = _pattern(written, site)
    arguments, months = call[len(written) + 1 :], site.settings.months
    return BOUNDARY if pattern is None else _fill(pattern, written, arguments, months)


def _pattern(written: str, site: Site) -> str | None:
    name = name_key(written)
    pattern = site.templates.get(name, _COMMON.get(name))
    if pattern is None and "-" in name:
        pattern = site.templates.get(name.partition("-")[0] + "-*")
    for expression, words in site.template_families if pattern is None else ():
        title = tidy_title(written)
        if expression.fullmatch(title) or expression.fullmatch(title[:1].swapcase() + title[1:]):
            return words
    return pattern


@lru_cache(maxsize=4096)
def _fill(pattern: str, name: str, arguments: str, months: tuple[str, ...]) -> str:
    # A plain apostrophe would join the marks of bold and italics beside it.
    pattern = _BAR_OUTSIDE_LINKS.sub(BOUNDARY, pattern).replace("'", "&#39;")
    if not _PLACEHOLDER.search(pattern):
        return pattern
    values = _arguments(arguments)
    numbered = [values[key] for key in sorted(filter(str.isdecimal, values), key=int)]
    titles = (value for value in numbered if value and not _LANGUAGE_CODE.fullmatch(value))
    values = {"page": without_qualifier(next(titles, "")), "measure": _measure(numbered)} | values
    values = _date(numbered, months) | values
    values |= {"0": tidy_title(name), "all": " ".join(numbered), "last": "".join(numbered[-1:])}

    def if_given(condition: re.Match[str]) -> str:
        """`{a?words}` is the words if a is given, and `{!a?words}` if it is not."""
        return condition[3] if bool(values.get(condition[2])) != bool(condition[1]) else ""

    def first_given(placeholder: re.Match[str]) -> str:
        """`{a/b}` is a, else b, else a boundary. `{a/}` is a, else nothing."""
        space, keys = placeholder[1], placeholder[2].split("/")
        value = next(filter(None, map(values.get, keys)), BOUNDARY if keys[-1] else "")
        return value and space + value

    while _CONDITION.search(pattern):  # the inner ones go first
        pattern = _CONDITION.sub(if_given, pattern)
    return _PLACEHOLDER.sub(first_given, pattern)


def _date(arguments: list[str], months: tuple[str, ...]) -> dict[str, str]:
    """The day, month and year in `1620|1|2` or in `2|1|1620`."""
    first, month, last = (part.lstrip("0") for part in [*arguments, "", "", ""][:3])
    day, year = (last, first) if len(first) > 2 else (first, last)
    names = {str(number): name for number, name in enumerate(months, 1)}
    return {"day": day, "month": names.get(month, month), "year": year}


def _measure(arguments: list[str]) -> str:
    """Each number with the word after it: `5|to|7|km|mi` gives "5 to 7 km"."""
    words = arguments[:2]
    for number, word in zip(arguments[2::2], arguments[3::2], strict=False):
        if not _NUMBER.fullmatch(number) or not word or _NUMBER.fullmatch(word):
            break
        words += [number, word]
    return " ".join(words).replace("(-)", "")


def _arguments(written: str) -> dict[str, str]:
    """By name, or by number from 1."""
    numbers = map(str, count(1))
    arguments = _ARGUMENT.findall(f"|{written}")
    return {name[:-1].strip() if name else next(numbers): text.strip() for name, text in arguments}
