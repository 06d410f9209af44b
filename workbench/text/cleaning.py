"""Undo what copying, exporting and typesetting do to a text, before it is cut into words.

Most texts need none of it, so each step first looks for a character that it cannot do without.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from html.entities import html5
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from workbench.arrays import Ints
from workbench.text.characters import APOSTROPHES, LETTER, marks_for

Edit: TypeAlias = tuple[int, int, str]  # a start, an end, and what replaces the text between

IsStop: TypeAlias = Callable[[str], bool]

BOUNDARY = " | "
# Tags that may stand inside a phrase, or a word, in HTML and in publishers' XML.
INLINE_TAGS = frozenset(
    "a abbr acronym b bdi bdo big bold cite code del dfn em emphasis font i inf ins italic kbd "  # noqa: SIM905
    "mark monospace named-content nobr q s samp sc scp small span strike strong styled-content "
    "sub sup time tt u underline var wbr".split()
)
_PARAGRAPH_TAG = re.compile("p|div|li|h[1-6r]|tr|title|sec|abstract|blockquote|pre")
_NEVER_CLOSED = frozenset(("br", "p", "hr", "li", "img", "wbr"))

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\(B)")
# Without its semicolon, an entity counts only if it is no word too, as in "cut&copy".
_ENTITY = re.compile(
    r"""&(?:amp;)*(\#\d{1,7};|\#[xX][\da-fA-F]{1,6};|[a-zA-Z][a-zA-Z\d]{1,30};
        |nbsp|szlig|[a-zA-Z](?:acute|grave|uml|circ|tilde|cedil)
        |(?:amp|[lg]t|quot|\#\d{2,5})(?![\w=]))""",
    re.VERBOSE,
)
_TAG = re.compile(
    r"""<(?P<closes>/?)(?:[a-zA-Z]++:)?(?P<name>[a-zA-Z][\w-]*+)
        (?P<attributes>\s++[\w:-]++\s?=[^<>]{0,2000}+)?\s*+(?P<empty>/?)>""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"<!--[^<>]*-->|<!\[CDATA\[|\]\]>")

# An address ends before a quotation mark, and before Chinese or Japanese, which need no space.
_PATH = r"[^\s<>\"|«»“”\u2e80-\U0003ffff]*(?<![.,;:!?)\]'’])"
_NAME = r"(?:(?=[\0-\u2e7f])\w)"  # the range of the others would take longer to compile
_HOST = rf"(?:{_NAME}|-){{1,63}}+(?:\.(?:{_NAME}|-){{1,63}}+){{1,9}}+"
# Without `net` and `io`, which end the names of programs too.
_DOMAINS = "com|org|edu|gov|info|eu|uk|de|dk|es|fi|fr|gr|it|nl|pt|se|br|ch|at|be"
_ADDRESS_HINT = re.compile(rf"\.(?:(?<=[wW]{{3}}\.)|(?:{_DOMAINS})\b|[a-z]{{2,6}}/|\d{{4,5}}/)")
# Left for `re` to compile on first use, since its wide ranges would slow every start.
_ADDRESS = rf"""(?x)(?<![a-zA-Z\d.+-])(?:
    (?:[a-zA-Z][a-zA-Z+]{{1,15}}+://
      | (?i:doi:?\ ?)?10\.\d{{4,5}}/(?=[\w.()-]{{4}})
      | (?i:www)\.{_NAME}){_PATH}
    | (?:mailto:)?(?:{_NAME}|[.+%-]){{1,64}}+@{_HOST}
    | (?:[a-z\d-]{{2,63}}+\.){{1,5}}
      (?:(?:{_DOMAINS}|net|io)/{_PATH}|(?:{_DOMAINS})(?![\w-]|\.\w))
)"""

_LINE_END = r"[ \t]*+(?:\r\n|[\n\r])[ \t]*+"
_SOFT_LINE_END = re.compile(rf"\u00ad{_LINE_END}(?=\w)")
# The line may end a page, whose number then follows.
_HYPHEN_AT_LINE_END = re.compile(
    r"[-\u2010](?<=\w.)[ \t]*+[\n\r\f](?:[\n\r \t]*+\d{1,4}[\n\r \t]*+\f)?\s*+(?=(\w++(-?)))"
)
_ONE_LINE_END = re.compile(f".{_LINE_END}")
_WORD = re.compile(r"\w+(?:[-\u2010]\w+)*")
_LONGEST_WORD = 60
_STEM_LETTERS = 4  # of a compound's second part, which may be inflected
_APOSTROPHE = re.compile(f"[{APOSTROPHES}](?:(?<= .)|(?<= n.)|(?= ))")
_LOOSE_CLITIC = re.compile(rf"({LETTER}++ ?n?) ?([{APOSTROPHES}]) ?({LETTER}{{1,2}}+)\b")
_NO_SPACE = re.compile(rf"\.(?=([^\W\d_a-z]{LETTER}*+)(?![\w(]|\.\w+\.?[(\w]*\())(?<=\w\.)")
_SHORTEST_SENTENCE_END = 3
# Every step of `clean` needs one of these. A pattern that begins with one character is the fastest.
_SIGNS = [
    (sign[0], re.compile(re.escape(sign[0]) + sign[1:]))
    for sign in (
        *("\x1b", "&", "<", "\u00ad", "@", "://"),
        r".(?:[^\W\d]|(?<=[wW]\.)|\d{4,5}/)",
        *(rf"{hyphen}[ \t]*+[\n\r\f]" for hyphen in "-\u2010"),
        *(rf"{mark}(?:(?<= .)|(?<= n.)|(?= ))" for mark in APOSTROPHES),
    )
]
_BEYOND_LATIN = re.compile("[^\0-\u02ff]++")


@dataclass(slots=True, eq=False)  # not frozen, which would take five times as long to make
class Edited:
    """A text with some stretches replaced, which can still point into the original."""

    original: str
    text: str
    # For each round of edits, their old starts, old ends, new starts and new ends.
    rounds: tuple[Ints, ...] = ()

    @classmethod
    def of(cls, text: str) -> "Edited":
        return cls(text, text)

    def with_edits(self, edits: Iterable[Edit]) -> "Edited":
        """The edits come in the text's order, and do not overlap."""
        pieces: list[str] = []
        places = [(0, 0, 0, 0)]
        for start, end, new in edits:
            if new != self.text[start:end]:
                _, done, _, length = places[-1]
                pieces += self.text[done:start], new
                length += start - done
                places.append((start, end, length, length + len(new)))
        if not pieces:
            return self
        text = "".join(pieces) + self.text[places[-1][1] :]
        return Edited(self.original, text, (*self.rounds, np.array(places).T))

    def sub(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> "Edited":
        return self.with_edits((*found.span(), new(found)) for found in pattern.finditer(self.text))

    def source_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Where these spans are in the original. One that touches a replacement has all of it."""
        for old_starts, old_ends, new_starts, new_ends in reversed(self.rounds):
            edit = new_starts.searchsorted(starts, "right") - 1
            past = starts - new_ends[edit]
            starts = np.where(past < 0, old_starts[edit], old_ends[edit] + past)
            edit = np.maximum(new_starts.searchsorted(ends) - 1, 0)
            ends = old_ends[edit] + np.maximum(ends - new_ends[edit], 0)
            starts = np.minimum(starts, ends)  # an empty span may lie on both sides of a deletion
        return starts, ends


def clean(text: str, is_stop: IsStop) -> Edited:
    edited = Edited.of(text)
    if "\x1b" in text:
        edited = edited.sub(_ESCAPE_CODE, lambda _: "")
    # Before the tags, which exports often escape.
    if "&" in text:
        edited = edited.sub(_ENTITY, _character)
    if "<" in edited.text:
        edited = _without_tags(edited).sub(_COMMENT, lambda _: " ")
    if not (edited.text.isascii() or unicodedata.is_normalized("NFC", edited.text)):
        edited = _composed(edited)
    if "\u00ad" in edited.text:
        edited = edited.sub(_SOFT_LINE_END, lambda _: "")
    if "@" in edited.text or "://" in edited.text or _ADDRESS_HINT.search(edited.text):
        edited = edited.sub(re.compile(_ADDRESS), lambda _: BOUNDARY)
    if _HYPHEN_AT_LINE_END.search(edited.text):
        edited = _dehyphenated(edited, is_stop)
    if any(map(edited.text.__contains__, APOSTROPHES)):
        edited = edited.with_edits(_joined_contractions(edited.text, is_stop))
    return edited.with_edits(_missing_spaces(edited.text, is_stop))


def suspect_places(text: str) -> list[int]:
    """The places where cleaning may be needed. A stretch without any of them is clean."""
    signs = (pattern.finditer(text) for first, pattern in _SIGNS if first in text)
    places = [found.start() for matches in signs for found in matches]
    if not (text.isascii() or unicodedata.is_normalized("NFC", text)):
        places += [found.start() for found in _BEYOND_LATIN.finditer(text)]
    return places


def _character(entity: re.Match[str]) -> str:
    if entity[1][0] == "#" or entity[1] in html5:
        return html.unescape(f"&{entity[1]}")
    return entity[0].replace("amp;", "")


def _without_tags(edited: Edited) -> Edited:
    """The text without tags. A tag is closed or has attributes, so `List<String>` stays."""
    closed = _NEVER_CLOSED | {t["name"].lower() for t in _TAG.finditer(edited.text) if t["closes"]}

    def replacement(tag: re.Match[str]) -> str:
        name = tag["name"].lower()
        if not (name in closed or tag["attributes"] or tag["empty"]):
            return tag[0]
        if name in INLINE_TAGS:
            return ""
        return "\n\n" if _PARAGRAPH_TAG.fullmatch(name) else BOUNDARY

    return edited.sub(_TAG, replacement)


def _composed(edited: Edited) -> Edited:
    # A letter with its marks, a Hangul syllable, or a letter that NFC may replace by itself.
    letters = re.compile(f"(?s).[{marks_for(edited.text)}\u1160-\u11ff]{{1,30}}+|[^\0-\u02ff]")
    return edited.sub(letters, lambda letter: unicodedata.normalize("NFC", letter[0]))


def _word_before(text: str, end: int) -> str:
    start = end
    while start > max(0, end - _LONGEST_WORD) and text[start - 1].isalnum():
        start -= 1
    return text[start:end]


def _dehyphenated(edited: Edited, is_stop: IsStop) -> Edited:
    """Tells a typesetter's hyphen from a word's own, by how the rest of the text spells it."""
    text = edited.text
    unbroken = _WORD.findall(_HYPHEN_AT_LINE_END.sub("__", text))
    words = {word.replace("\u2010", "-") for word in unbroken}
    folded = set(map(str.casefold, words))
    hyphenated = (word.split("-") for word in folded if "-" in word)
    compounds = {(a, b[:_STEM_LETTERS]) for parts in hyphenated for a, b in pairwise(parts)}

    def mended(line_end: re.Match[str]) -> str:
        left, right = _word_before(text, line_end.start()), line_end[1].rstrip("-")
        joined = (left + right).casefold()
        if (left.casefold(), right.casefold()[:_STEM_LETTERS]) in compounds:
            return "-"
        if joined in folded or is_stop(joined):
            return ""
        start = line_end.start() - len(left)
        is_in_sentence = text.endswith(" ", 0, start) and right.islower()
        if not (_ONE_LINE_END.fullmatch(line_end[0]) or "\f" in line_end[0] or is_in_sentence):
            return line_end[0]  # the paragraph ends here, and not just a page
        is_chained = bool(line_end[2]) or text.endswith("-", 0, start)
        if is_stop(right) and not is_chained:
            return line_end[0]  # as in "pre- and post-war"
        is_one_word = joined.isalpha() and (
            (left + right).isupper() or (right.islower() and not left.isupper())
        )
        are_two_words = left.casefold() in folded and right in words
        return "" if is_one_word and not (are_two_words or is_chained) else "-"

    return edited.sub(_HYPHEN_AT_LINE_END, mended)


def _joined_contractions(text: str, is_stop: IsStop) -> Iterator[Edit]:
    """The edits that join `didn 't` and `did n't`, if the stop list has the contraction."""
    done = 0
    for mark in _APOSTROPHE.finditer(text):
        before = text[max(0, mark.start() - 2) : mark.start()]
        end = mark.start() - (2 if before == " n" else before.endswith(" "))
        start = end - len(_word_before(text, end))
        found = _LOOSE_CLITIC.match(text, start) if start >= done else None
        if found and is_stop(joined := found[0].replace(" ", "")):
            done = found.end()
            yield start, done, joined


def _missing_spaces(text: str, is_stop: IsStop) -> Iterator[Edit]:
    """The edits that part a sentence from one that it runs into, but not `React.Component`."""
    for dot in _NO_SPACE.finditer(text):
        left, right = _word_before(text, dot.start()), dot[1]
        if len(left) < _SHORTEST_SENTENCE_END or not right.istitle():
            continue
        is_path = text.endswith(".", 0, dot.start() - len(left))
        if is_stop(right) or (len(right) > 1 and left == left.lower() and not is_path):
            yield dot.end(), dot.end(), " "
