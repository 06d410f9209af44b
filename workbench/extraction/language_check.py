"""Warn of texts that are plainly in another language than the one chosen."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple, TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.language import STOP_LIST, Language, read_stop_list
from workbench.workspace import Workspace

T = TypeVar("T")

_WORD = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS_ONLY = bytes(
    b if b > 127 or chr(b).isalpha() else ord(" ") for b in range(256)
).lower()
_CHARACTERS = 3000
# Shares of function words. Prose in the language has 25 to 60%, and in a close relative up to 35%.
_SURELY_OWN = 0.38
_FEWEST_OF_OTHER = 0.15
_NEXT_TO_NONE = 0.01
_FEWEST_WORDS = 4
_THEIRS_FOR_EACH_OWN = 4  # distinct function words that only one of the two languages has
_WORDS_TO_TELL_NONE = 50
_SAMPLES = 9


class Doubt(NamedTuple):
    name: str  # of the language that a text seems to be in
    message: str  # a sentence without its subject


class LanguageCheck:
    def __init__(self, workspace: Workspace, language: Language) -> None:
        self._workspace, self._language = workspace, language
        self._own = _function_words(language.tokenizer.stopwords)
        self._others: dict[str, set[str]] = {}  # the other languages' function words, by code
        for code, folder in workspace.language_folders().items():
            with suppress(WorkbenchError):  # a fault in another language is no concern of this run
                if code != language.code:
                    self._others[code] = _function_words(read_stop_list(folder / STOP_LIST, None))
        self._names: dict[str, str] = {}
        self._foreign = set().union(*self._others.values()) - self._own
        self._listed = self._own | self._foreign
        self._only_own = self._own.difference(*self._others.values())

    def count_foreign(self, texts: Iterable[Text]) -> Iterator[Text]:
        """Pass the texts on. The first in another language gets a notice, and the end a count."""
        doubts: Counter[Doubt] = Counter()
        total = 0
        for text in texts:
            total += 1
            if doubt := self.doubt(text.prose.text):
                if not doubts:
                    notice(f"{text.label} {doubt.message}")
                doubts[doubt] += 1
            yield text
        if doubts and total > 1:
            kinds = ", ".join(f"{count:,} {each.name}" for each, count in doubts.most_common())
            notice(
                f"Texts that do not look {self._language.name}: {doubts.total():,} of {total:,} "
                f"({kinds}). To take each in its own language, give -l auto."
            )

    def watch(
        self, items: Iterable[T], text_of: Callable[[T], str], tell: Callable[[str], object]
    ) -> Iterator[T]:
        """Pass a large source on. Any holds a few foreign texts, so most samples must agree."""
        doubts: Counter[Doubt | None] = Counter()
        sample = ""
        items = iter(items)
        for item in items:
            yield item
            if len(sample := f"{sample} {text_of(item)}") >= _CHARACTERS:
                doubts[self.doubt(sample)] += 1
                sample = ""
            if doubts.total() == _SAMPLES:
                break
        ((doubt, count),) = (doubts or Counter([self.doubt(sample)])).most_common(1)
        if doubt and 2 * count > doubts.total():
            tell(f"The source {doubt.message}")
        yield from items

    def doubt(self, text: str) -> Doubt | None:
        # The middle, since a paper may open with an abstract in another language.
        start = max(0, (len(text) - _CHARACTERS) // 2)
        listed = _words(text[start : start + _CHARACTERS])
        if self._is_beyond_doubt(listed):
            return None
        words = Counter(listed)
        total, own = words.total(), _count(words, self._own)
        if total < _FEWEST_WORDS or not self._own or own >= _SURELY_OWN * total:
            return None
        name = self._language.name
        # Most texts have too few of any other language's words to be worth comparing with each.
        if len(words.keys() & self._foreign) >= _FEWEST_WORDS:
            code, theirs = max(self._others.items(), key=lambda each: _count(words, each[1]))
            only_theirs = len((words.keys() & theirs) - self._own)
            only_own = len((words.keys() & self._own) - theirs)
            is_plain = only_theirs >= max(_FEWEST_WORDS, _THEIRS_FOR_EACH_OWN * only_own)
            if is_plain and _count(words, theirs) >= max(own, _FEWEST_OF_OTHER * total):
                other = self._name_of(code)
                return Doubt(other, f"looks like {other}, not {name}. If it is, use -l {code}.")
        if len(words) >= _WORDS_TO_TELL_NONE and own < _NEXT_TO_NONE * total:
            message = f"has next to no function words of {name}. Check the language (-l)."
            return Doubt("unknown", message)
        return None

    def _is_beyond_doubt(self, words: list[str]) -> bool:
        """A quick test that most texts pass, and none about which `doubt` would tell."""
        listed = self._listed.intersection(words)
        foreign = len(listed & self._foreign)
        if len(words) >= _WORDS_TO_TELL_NONE and len(listed) - foreign < _NEXT_TO_NONE * len(words):
            return False
        return foreign < _FEWEST_WORDS or (
            foreign < _THEIRS_FOR_EACH_OWN * len(listed & self._only_own)
        )

    def _name_of(self, code: str) -> str:
        if code not in self._names:
            self._names[code] = code
            with suppress(WorkbenchError):
                self._names[code] = self._workspace.language(code).name
        return self._names[code]


def _words(text: str) -> list[str]:
    """The runs of letters. The pattern is slow, so it gets only what is not ASCII."""
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS_ONLY).decode().split()
    lowered = unicodedata.normalize("NFC", text.lower())
    words = lowered.encode(errors="replace").translate(_ASCII_LETTERS_ONLY).decode().split()
    if mixed := list(filterfalse(str.isalpha, words)):
        return [*filter(str.isalpha, words), *_WORD.findall(" ".join(mixed))]
    return words


def _function_words(stopwords: Iterable[str]) -> set[str]:
    return set(_words(" ".join(stopwords)))


def _count(words: Counter[str], among: set[str]) -> int:
    return sum(map(words.__getitem__, among.intersection(words)))
