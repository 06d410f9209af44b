"""The prose of Markdown, as GitHub, Obsidian and the generators of sites write it."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from workbench.errors import WorkbenchError
from workbench.text.cleaning import BOUNDARY, INLINE_TAGS, Edit, Edited
from workbench.text.html_prose import PARAGRAPH, Prose, keep_html, reads_as_prose

_DEEPEST = 100  # a level of a list takes two
# Comments and empty lines may stand before the first key. Prose between two rules has no key.
FRONT_MATTER = re.compile(
    r"""\A\ufeff?\s*+(?P<fence>---|\+\+\+)[ \t]*+(?P<fields>\n(?:[ \t]*+(?:\#.*+)?\n)*+
        (?:[ \t]*+["']?[\w.-]++(?:\ [\w.-]++){0,3}["']?[ \t]*+[:=]|\[++[\w."-]++\]++\ *+\n)
        (?s:.*?))^(?:(?P=fence)|\.\.\.)[ \t]*+$""",
    re.MULTILINE | re.VERBOSE,
)
_TITLE = re.compile(r"""(?m)^title ?[:=] *+(["']?)([^\s>|].{0,500}?)\1 *$""")
# What a generator of sites expands before Markdown is parsed, and what has no plug-in.
_NOT_PROSE = re.compile(
    r"""\{%-?\s*+(highlight|comment)\b(?:(?!\{%-?\s*+\1)(?s:.))*?\{%-?\s*+end\1\s*+-?%\}
      | \{\{<\s*+highlight\b(?:(?!\{\{<)(?s:.))*+\{\{<\s*+/highlight\s*+>\}\}
      | \\begin\{(equation|align|gather|multline|eqnarray)\*?\}
        (?:(?!\\begin\{\2\*?\}|\n\n)(?s:.))*?\\end\{\2\*?\}
      | (?<=.)\[\^[^\[\]\s]++\]                    # a footnote's mark
      | \{\{[^{}]*+\}\} | \{%[^{}]*+(?<=%)\}       # shortcodes and Liquid
      | \{[:.\#][^{}\n]*+\}                        # attributes
      | !\[\[[^\[\]\n]*+\]\] | \[-?@[^\[\]\n]*+\]  # an embedded file, a citation
      | (?<=>)\ ?\[![\w-]++\][+-]?                 # a callout's kind
      | (?<=[-*+]\ )\[[ xX]\](?=\ )                # a task's box
      | ^[ \t]*+:::++\ ?[\w-]*+                    # a container's fence
      | %%[^%]*+%% | \ \^[\w-]++$                  # Obsidian's comments and ids
      | ^\[TOC\]$ | ^--8<--.*+ | (?<!\S):[a-z][\w-]*+:(?!\w)  # MkDocs' inserts, and emoji
      | ^import\ .*\ from\ ["'].*+                 # MDX""",
    re.MULTILINE | re.VERBOSE,
)
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]\n]*[|/])?([^\[\]|/#\n]*+)(?:#[^\[\]|/\n]*+)?\]\]")
_TAB = re.compile(r'^([ \t]*+)===[+!]? (?=")', re.MULTILINE)  # MkDocs indents it as an admonition
_LINK_TARGET = re.compile(r"\](?:\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])?")
_TAG_NAME = re.compile(r"</?(\w*)")


@cache
def _parser(with_tables: bool) -> MarkdownIt:
    parser = MarkdownIt(options_update={"maxNesting": _DEEPEST}).disable("text_join")
    parser.use(admon_plugin).use(deflist_plugin)
    # Its search for a footnote's mark takes quadratic time.
    parser.use(footnote_plugin, inline=False, move_to_end=False).disable("footnote_ref")
    # "$5 and $6" is no formula.
    strict = {"allow_space": False, "allow_digits": False, "allow_blank_lines": False}
    parser.use(dollarmath_plugin, double_inline=True, **strict)
    return parser.enable(["strikethrough", *["table"] * with_tables])


def read_markdown(written: str, /) -> Prose:
    """The parser gives only the lines of a block, so its texts are looked up in them, in order."""
    source = Edited.of(written).sub(re.compile(r"\r\n?"), lambda _: "\n")
    source = source.with_edits(_front_matter(source.text)).sub(_NOT_PROSE, lambda _: "")
    source = source.with_edits(_wiki_links(source.text)).sub(_TAB, lambda tab: f"{tab[1]}!!! tab ")
    prose, text = Prose(source), source.text
    lines = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    # The parser pads each row to its table's width. Unparsed, a table's bars still part its cells.
    most_cells = len(lines) * max(line.count("|") for line in text.split("\n"))
    blocks = _parser(most_cells <= 2 * len(text)).parse(text)
    for before, block in zip([None, *blocks], blocks, strict=False):
        if block.level >= _DEEPEST - 1:
            raise WorkbenchError(f"is nested past the limit of {_DEEPEST // 2 - 1} levels")
        if block.map and block.type == "code_block" and reads_as_prose(block.content):  # as in MDX
            start, end = max(lines[block.map[0]], prose.done), lines[block.map[1]]
            prose.separate(PARAGRAPH)
            prose.keep(start, end, text[start:end])
        elif block.type in ("fence", "code_block"):
            prose.words_left_out += len(block.content.split())
        elif block.map and block.type in ("inline", "html_block"):
            start, end = max(lines[block.map[0]], prose.done), lines[block.map[1]]
            is_title = before and before.type == "admonition_title_open"
            prose.separate(PARAGRAPH)
            if block.children is None:
                keep_html(prose, start, end)
            elif not is_title or '"' in text[start:end]:  # else it is "Note" or "Warning"
                _keep_inline(prose, block.children, start, max(end, lines[block.map[0] + 1]))
    return prose


def _front_matter(text: str) -> Iterator[Edit]:
    """The edits that leave only its title, unless the first heading repeats that."""
    if front := FRONT_MATTER.match(text):
        title, rest = _TITLE.search(front[0]), text[front.end() :].lstrip("\n# ")
        if title and rest.partition("\n")[0].strip() != title[2]:
            yield from [(0, title.start(2), "# "), (title.end(2), front.end(), "")]
        else:
            yield 0, front.end(), ""


def _wiki_links(text: str) -> Iterator[Edit]:
    """The edits that leave `clover` of `[[plants/trifolium|clover]]`."""
    for link in _WIKI_LINK.finditer(text):
        yield from [(link.start(), link.start(1), ""), (link.end(1), link.end(), "")]


def _keep_inline(prose: Prose, parts: list[Token], place: int, end: int) -> None:
    source = prose.source.text
    for part in (inner for outer in parts for inner in (*(outer.children or ()), outer)):
        if part.type in ("softbreak", "hardbreak"):
            prose.separate("\n")
        elif part.type in ("link_close", "image") and part.markup != "autolink":
            target = _LINK_TARGET.search(source, place, end)
            place = target.end() if target else place
            prose.separate(BOUNDARY if part.type == "image" else "")
        elif written := part.markup if part.type == "text_special" else part.content:
            start = source.find(written, place, end)
            # A text that the parser has rewritten is kept at the place reached, with no length.
            start, place = (place, place) if start < 0 else (start, start + len(written))
            tag = _TAG_NAME.match(written) if part.type == "html_inline" else None
            if part.type in ("text", "code_inline", "text_special"):
                prose.keep(start, place, part.content)
            elif not (tag and tag[1].lower() in INLINE_TAGS):  # a formula, or a block's tag
                prose.separate(BOUNDARY)
