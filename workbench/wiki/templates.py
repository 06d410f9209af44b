"""Templates: those that the language lists keep their words, and any other leaves a boundary."""

import re
from functools import lru_cache

import mwparserfromhell

from workbench.wiki.markup import BOUNDARY, BrokenPageError
from workbench.wiki.site import Site, name_key

MAX_DEPTH = 40
_MAX_INLINE_LENGTH = 3000

_BRACES = re.compile(r"\{\{(?:(?P<plain>[^{}]++)\}\}|\{*+)|\}\}++")
_NAME = re.compile(r"[^|:]{0,80}")
_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# MediaWiki's own, on every wiki.
_BUILT_IN = {"formatnum": "{1}", "lc": "{1}", "uc": "{1}", "lcfirst": "{1}", "ucfirst": "{1}"}


def expand_templates(wikitext: str, site: Site) -> str:
    pieces: list[str] = []
    opened: list[tuple[int, int]] = []  # where its content starts, and how many braces are open
    done = 0
    for braces in _BRACES.finditer(wikitext):
        pieces.append(wikitext[done : braces.start()])
        done = braces.end()
        if braces["plain"]:
            pieces.append(_expand(braces["plain"], site))
        elif braces[0][0] == "{":
            opened.append((len(pieces), len(braces[0])))
            if len(opened) > MAX_DEPTH or len(braces[0]) > MAX_DEPTH:
                raise BrokenPageError("its templates are nested too deeply")
        else:
            _close(len(braces[0]), opened, pieces, site)
    if opened:
        raise BrokenPageError("a template is never closed")
    return "".join(pieces) + wikitext[done:]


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
    name = name_key(written)
    pattern = site.templates.get(name, _BUILT_IN.get(name))
    if pattern is None and "-" in name:
        pattern = site.templates.get(name.partition("-")[0] + "-*")
    return BOUNDARY if pattern is None else _fill(pattern, call[len(written) + 1 :])


@lru_cache(maxsize=4096)
def _fill(pattern: str, arguments: str) -> str:
    values = _arguments(arguments)
    numbered = [values[name] for name in sorted(filter(str.isdecimal, values), key=int)]
    values |= {"all": " ".join(numbered), "last": "".join(numbered[-1:])}
    pattern = pattern.replace("|", BOUNDARY)
    if not _PLACEHOLDER.search(pattern):
        return pattern
    return _PLACEHOLDER.sub(lambda name: values.get(name[1]) or BOUNDARY, pattern)


def _arguments(text: str) -> dict[str, str]:
    if not re.search(r"[=\[<]", text):
        return {str(number): value.strip() for number, value in enumerate(text.split("|"), 1)}
    # The parser is quadratic in unclosed brackets and tags, of which real arguments have few.
    if text.count("[") + text.count("<") > MAX_DEPTH:
        return {}
    call = mwparserfromhell.parse("{{_|" + text + "}}", skip_style_tags=True)
    return {
        str(argument.name).strip(): str(argument.value).strip()
        for template in call.filter_templates(recursive=False)
        for argument in template.params
    }
