"""Where in a text the matching rule finds phrases. Runs and gold come without spans."""

import re
from collections.abc import Iterable

from workbench.text.characters import marks_for
from workbench.text.matching import Matcher

Span = tuple[int, int]


def locate(keys: Iterable[str], text: str, matcher: Matcher) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {key: [] for key in keys}
    beginnings = {key[:end] for key in found for end in range(1, len(key) + 1)}
    marks = f"{marks_for(text)}\u00ad"
    unit = rf"\w[\w{marks}]*" if matcher.spaced else rf"\w[{marks}]*"
    units = [(key, m.span()) for m in re.finditer(unit, text) if (key := matcher.key(m[0]))]
    for first, (key, (start, end)) in enumerate(units):
        for following in range(first + 1, len(units) + 1):
            if key not in beginnings:
                break
            if key in found:
                found[key].append((start, end))
            if following < len(units):
                word, (_, end) = units[following]
                key += " " * matcher.spaced + word
    return found
