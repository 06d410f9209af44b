"""Keyphrases that are marked in their text: by a tag for each word, or by offsets."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cells import join_tokens

is_tag = re.compile(r"O|[BIESLUM](?:[-_]\S+)?").fullmatch


def tagged_phrases(words_and_tags: Iterable[tuple[str, str]]) -> list[str]:
    """The phrases of a sentence, in any of the schemes IOB1, IOB2, BIOES and BILOU."""
    phrases: list[list[str]] = []
    before = "O"
    for word, tag in words_and_tags:
        if tag[0] in "IMEL" and before[0] in "BIM" and tag[2:] in ("", before[2:]):
            phrases[-1].append(word)
        elif tag != "O":
            phrases.append([word])
        before = tag
    return list(map(join_tokens, phrases))


def is_span(item: object) -> bool:
    if isinstance(item, list):
        return len(item) in (2, 3) and type(item[0]) is type(item[1]) is int
    return isinstance(item, dict) and ("start" in item or "start_offset" in item)


def marked_phrases(spans: list[Any], text: str, place: str, spaced: bool) -> list[str]:
    """The phrases of spans such as [0, 9, "KEY"] and {"start": 0, "end": 9, "text": …}."""
    if all(isinstance(span, dict) and isinstance(span.get("text"), str) for span in spans):
        phrases = _quoted(spans, text, place)
    else:
        phrases = _at_offsets([_offsets(span, place) for span in spans], text, place, spaced)
    return list(dict.fromkeys(" ".join(phrase.split()) for phrase in phrases))


def _offsets(span: object, place: str) -> tuple[int, int]:
    start = end = None
    if isinstance(span, dict):
        start, end = (span.get(f"{name}_offset", span.get(name)) for name in ("start", "end"))
    elif isinstance(span, list) and len(span) > 1:
        start, end = span[:2]
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end):
        raise WorkbenchError(f'{place} has a span that is not valid. Write: [0, 9, "KEY"]')
    limits.SPAN.check(end - start, f"{place} has a span that")
    return start, end


def _quoted(spans: list[dict[str, Any]], text: str, place: str) -> list[str]:
    """What a span quotes is what its annotator saw, however the tool counted."""

    def squeezed(words: str) -> str:  # Label Studio writes a line end as a backslash and n
        return re.sub(r"\s+|\\n", "", unicodedata.normalize("NFC", words))

    text, found = squeezed(text), 0
    spans = sorted(spans, key=lambda span: span["start"] if type(span.get("start")) is int else 0)
    for span in spans:
        quote = squeezed("".join(span["text"].split()[: 1 if span.get("has_gaps") else None]))
        if (found := text.find(quote, found)) < 0 and (found := text.find(quote)) < 0:
            cause = f"{place} marks {span['text'][:60]!r}, which is not in its text"
            raise WorkbenchError(f"{cause}. Give the text that was annotated.")
    return [span["text"].replace("\\n", " ") for span in spans]


def _at_offsets(spans: list[tuple[int, int]], text: str, place: str, spaced: bool) -> list[str]:
    """Tools count an emoji as one or two, and so a CRLF or an accent. Only one way may fit."""
    ways = {text, text.replace("\r\n", "\n"), unicodedata.normalize("NFC", text)}
    ways |= {re.sub("[\U00010000-\U0010ffff]", "\\g<0>\0", way) for way in ways}
    readings: dict[tuple[str, ...], int] = {}  # the phrases, and the most bad edges that one has
    for way in (way for way in ways if len(way) >= max(end for _, end in spans)):
        phrases = tuple(way[start:end].replace("\0", "") for start, end in sorted(spans))
        worst = max(_bad_edges(way, start, end) for start, end in spans)
        readings[phrases] = min(worst, readings.get(phrases, worst))
    # A span may leave out a word's ending, but one that is shifted is bad at both edges.
    ends_are_inclusive = len(spans) > 1 and all(
        _bad_edges(text, start, end) > _bad_edges(text, start, end + 1) for start, end in spans
    )
    allowed = 0 if len(readings) > 1 or ends_are_inclusive else 1 if spaced else 2
    if len(fitting := [phrases for phrases in readings if readings[phrases] <= allowed]) != 1:
        seen = max((_bad_edges(text, *span), text[slice(*span)][:60]) for span in spans)[1]
        cause = f"{place} has offsets that do not clearly fit its text: one gives {seen!r}"
        raise WorkbenchError(f'{cause}. Mend them, or give each span its "text".')
    return list(fitting[0])


def _bad_edges(text: str, start: int, end: int) -> int:
    """How many of the two edges cut a word. Beside a cut, any other sign at an edge counts too."""

    def is_letter(at: int) -> bool:
        return 0 <= at < len(text) and unicodedata.category(text[at])[0] in "LMN"

    edges = (start, start - 1), (end - 1, end)
    if any(is_letter(inner) and is_letter(outer) for inner, outer in edges):
        return sum(not is_letter(inner) or is_letter(outer) for inner, outer in edges)
    return int(any(text[inner : inner + 1].isspace() for inner, _ in edges))
