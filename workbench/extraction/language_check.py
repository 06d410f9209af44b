"""Warn, once a run, of a text that is plainly in another language than the one chosen."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.language import Language
from workbench.workspace import Workspace

T = TypeVar("T")

_WORD = re.compile(r"[^\W\d_]+")
_CHARACTERS = 3000
# Shares of function words. Prose in the language has 25 to 60%, and in a close relative up to 35%.
_SURELY_OWN = 0.38
_FEWEST_OF_OTHER = 0.15
_NEXT_TO_NONE = 0.01
_FEWEST_SIGNS = 4
_SIGNS_A_COUNTERSIGN = 4
_WORDS_TO_TELL_NONE = 50
_SAMPLES = 9


class LanguageCheck:
    def __init__(self, workspace: Workspace, language: Language) -> None:
        self._workspace, self._language = workspace, language
        self._own = _function_words(language)
        self._warned = False

    def see(self, text: str, name: str = "") -> None:
        if not self._warned and (doubt := self.doubt(text)):
            self._warned = True
            which = f"The text '{name[:200]}'" if name not in ("", "-") else "The text"
            notice(f"{which} {doubt}")

    def passed(self, text: Text) -> Text:
        self.see(text.text, text.id)
        return text

    def watch(
        self, items: Iterable[T], text_of: Callable[[T], str], tell: Callable[[str], object]
    ) -> Iterator[T]:
        """Pass a large source on. Any holds a few foreign texts, so most samples must agree."""
        doubts: Counter[str | None] = Counter()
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
            tell(f"The source {doubt}")
        yield from items

    def doubt(self, text: str) -> str | None:
        # The middle, since a paper may open with an abstract in another language.
        start = max(0, (len(text) - _CHARACTERS) // 2)
        words = _words(text[start : start + _CHARACTERS])
        own = _count(words, self._own)
        if len(words) < _FEWEST_SIGNS or not self._own or own >= _SURELY_OWN * len(words):
            return None
        name = self._language.name
        if self._others:
            other, theirs = max(self._others, key=lambda each: _count(words, each[1]))
            signs = len(set(words) & theirs - self._own)
            countersigns = len(set(words) & self._own - theirs)
            is_plain = signs >= max(_FEWEST_SIGNS, _SIGNS_A_COUNTERSIGN * countersigns)
            if is_plain and _count(words, theirs) >= max(own, _FEWEST_OF_OTHER * len(words)):
                return f"looks like {other.name}, not {name}. If it is, use -l {other.code}."
        if len(set(words)) >= _WORDS_TO_TELL_NONE and own < _NEXT_TO_NONE * len(words):
            return f"has next to no function words of {name}. Check the language (-l)."
        return None

    @cached_property
    def _others(self) -> list[tuple[Language, frozenset[str]]]:
        others = []
        for code in self._workspace.language_codes():
            try:
                language = self._workspace.language(code)
            except WorkbenchError:
                continue  # a fault in another language is no concern of this run
            if code != self._language.code:
                others.append((language, _function_words(language)))
        return others


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text.lower()))


def _function_words(language: Language) -> frozenset[str]:
    return frozenset(_words(" ".join(language.tokenizer.stopwords)))


def _count(words: Iterable[str], among: frozenset[str]) -> int:
    return sum(map(among.__contains__, words))
