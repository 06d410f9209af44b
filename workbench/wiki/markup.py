"""The parts of wikitext that enclose others: comments, tags and tables.

Every pass here and in the modules beside it takes linear time, whatever the page holds.
"""

import re
from collections.abc import Callable
from functools import cache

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
