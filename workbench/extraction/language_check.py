"""The warning that `-l` may be wrong.

The detector's model takes a second to load, so it is asked only about texts whose function words
do not fit the chosen language.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.extraction.detection import Detector, middle
from workbench.io.documents import Text
from workbench.language import STOP_LIST, Language, command_to_add, read_stop_list, without_region
from workbench.text.pieces import in_unspaced_script
from workbench.workspace import Workspace

T = TypeVar("T")

_WORD = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS_ONLY = bytes(
    byte if byte > 127 or chr(byte).isalpha() else ord(" ") for byte in range(256)
).lower()
# Function words make up 25 to 60% of prose.
_LEAST_OWN_SHARE, _LEAST_FOREIGN_SHARE = 0.01, 0.15
_FEWEST_WORDS, _FEWEST_FOREIGN_WORDS = 50, 4  # distinct ones, for each of those shares to count
_FOREIGN_WORDS_FOR_EACH_OWN = 4  # distinct function words that only one of two languages has
_SAMPLES = 9  # of a large source
_CHARACTERS_TO_CHECK = 3_000


class Doubt(NamedTuple):
    name: str  # of the language that a text seems to be in
    message: str  # a sentence without its subject


class LanguageCheck:
    """Warns of texts that are plainly in another language than the chosen one."""

    def __init__(self, workspace: Workspace, language: Language) -> None:
        self._detector, self._language = Detector(workspace), language
        self._own = _function_words(language.tokenizer.stopwords)
        self._others: list[set[str]] = []  # the function words of each other language
        for code, folder in workspace.language_folders().items():
            with suppress(WorkbenchError):  # a fault in another language is no concern of this run
                if code != language.code:
                    self._others.append(_function_words(read_stop_list(folder / STOP_LIST, None)))
        self._listed = self._own.union(*self._others)
        self._only_own = self._own.difference(*self._others)

    def count_foreign(self, texts: Iterable[Text]) -> Iterator[Text]:
        """Pass the texts on. The first in another language gets a notice, and the end a count."""
        counts: Counter[str] = Counter()
        total = 0
        for text in texts:
            total += 1
            if doubt := self.doubt(text.prose.text):
                if not counts:
                    notice(f"{text.label} {doubt.message}")
                counts[doubt.name] += 1
            yield text
        if counts and total > 1:
            kinds = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
            notice(
                f"Texts that do not look {self._language.name}: {counts.total():,} of {total:,} "
                f"({kinds}). To take each in its own language, give -l auto."
            )

    def watch(
        self, items: Iterable[T], text_of: Callable[[T], str], tell: Callable[[str], object]
    ) -> Iterator[T]:
        """Pass a large source on. A few foreign texts are usual, so most samples must agree."""
        doubts: Counter[Doubt | None] = Counter()
        sample = ""
        items = iter(items)
        for item in items:
            yield item
            if len(sample := f"{sample} {text_of(item)}") >= _CHARACTERS_TO_CHECK:
                doubts[self.doubt(sample)] += 1
                sample = ""
            if doubts.total() == _SAMPLES:
                break
        ((doubt, count),) = (doubts or Counter([self.doubt(sample)])).most_common(1)
        if doubt and 2 * count > doubts.total():
            tell(f"The source {doubt.message}")
        yield from items

    def doubt(self, text: str) -> Doubt | None:
        if not self._own or self._fits(middle(text, _CHARACTERS_TO_CHECK)):
            return None
        code, own = self._detector.likeliest(text), self._language
        if without_region(code) in ("", own.base_code):
            return None
        if code in self._detector.languages:
            name = self._detector.languages[code].name
            return Doubt(name, f"looks like {name}, not {own.name}. If it is, use -l {code}.")
        name, cure = f"'{code}'", f"Check -l, or add it: {command_to_add(code)}"
        return Doubt(name, f"looks like the language {name}, not {own.name}. {cure}")

    def _fits(self, sample: str) -> bool:
        """False if it has next to none of the language's function words, or mostly another's."""
        words = _words(sample)
        listed = self._listed.intersection(words)
        foreign = listed - self._own
        if len(words) >= _FEWEST_WORDS and self._lacks_own(words, len(listed) - len(foreign)):
            # Without spaces, the runs of letters are whole clauses.
            return not self._language.tokenizer.spaced and in_unspaced_script(sample)
        # Most texts have too few foreign words to be worth comparing with each language.
        if len(foreign) < _FEWEST_FOREIGN_WORDS:
            return True
        own = listed - foreign
        return not _outnumbers(foreign, own & self._only_own) or not any(
            _outnumbers(foreign & other, own - other)
            and _count(words, other) >= max(_count(words, own), _LEAST_FOREIGN_SHARE * len(words))
            for other in self._others
        )

    def _lacks_own(self, words: list[str], distinct_own: int) -> bool:
        least = _LEAST_OWN_SHARE * len(words)
        is_scarce = distinct_own < least and _count(words, self._own) < least
        return is_scarce and len(set(words)) >= _FEWEST_WORDS


def _words(text: str) -> list[str]:
    """The lower-case runs of letters. The pattern is slow, so it gets only what is not ASCII."""
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS_ONLY).decode().split()
    lowered = unicodedata.normalize("NFC", text.lower())
    words = lowered.encode(errors="replace").translate(_ASCII_LETTERS_ONLY).decode().split()
    if mixed := list(filterfalse(str.isalpha, words)):
        return [*filter(str.isalpha, words), *_WORD.findall(" ".join(mixed))]
    return words


def _function_words(stopwords: Iterable[str]) -> set[str]:
    return set(_words(" ".join(stopwords)))


def _count(words: list[str], among: set[str]) -> int:
    return sum(map(among.__contains__, words))


def _outnumbers(foreign: set[str], own: set[str]) -> bool:
    return len(foreign) >= max(_FEWEST_FOREIGN_WORDS, _FOREIGN_WORDS_FOR_EACH_OWN * len(own))
