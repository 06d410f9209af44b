"""Reference corpora as they are distributed."""

import re
from collections.abc import Iterable, Iterator

# Europarl's own markup, each on a line of its own and never closed.
_TAG_LINE = re.compile(r"\s*<(?:CHAPTER|SPEAKER|P)\b[^\n]*>\s*")
# It marks a translated speech with its source language: "(DE)", or tokenised "( DE )".
_LANGUAGE_MARK = re.compile(r"\( ?[A-Z]{2} ?\)")


def passages(lines: Iterable[str], wrapped: bool = False) -> Iterator[str]:
    """Stretches of text that each begin a sentence: the lines, or if `wrapped` the paragraphs."""
    paragraph: list[str] = []
    for line in lines:
        prose = "" if _TAG_LINE.fullmatch(line) else _LANGUAGE_MARK.sub("()", line).strip()
        if prose:
            paragraph.append(prose)
        if paragraph and not (wrapped and prose):
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)
