"""Warn, once a run, of a text that is plainly in another language than the one chosen."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.language import STOP_LIST, Language, read_stop_list
from workbench.workspace import Workspace

T = TypeVar("T")

_WORD = re.compile(r"[^\W\d_]+")
_CHARACTERS = 3000
# Shares of function words. Prose in the language has 25 to 60%, and in a close relative up to 35%.
_SURELY_OWN = 0.38
_FEWEST_OF_OTHER = 0.15
_NEXT_TO_NONE = 0.01
_FEWEST_WORDS = 4
_THEIRS_FOR_EACH_OWN = 4  # distinct function words that only one of the two languages has
_WORDS_TO_TELL_NONE = 50
_SAMPLES = 9


class LanguageCheck:
    def __init__(self, workspace: Workspace, language: Language) -> None:
        self._workspace, self._language = workspace, language
        self._own = _function_words(language.tokenizer.stopwords)

    def warn_once(self, texts: Iterable[Text]) -> Iterator[Text]:
        """Pass the texts on, with a notice for the first that is in another language."""
        texts = iter(texts)
        for text in texts:
            if doubt := self.doubt(text.text):
                name = f" '{text.id[:200]}'" if text.id not in ("", "-") else ""
                notice(f"The text{name} {doubt}")
            yield text
            if doubt:
                break
        yield from texts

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
        if len(words) < _FEWEST_WORDS or not self._own or own >= _SURELY_OWN * len(words):
            return None
        name = self._language.name
        if self._others:
            code, theirs = max(self._others.items(), key=lambda each: _count(words, each[1]))
            only_theirs = len(set(words) & theirs - self._own)
            only_own = len(set(words) & self._own - theirs)
            is_plain = only_theirs >= max(_FEWEST_WORDS, _THEIRS_FOR_EACH_OWN * only_own)
            if is_plain and _count(words, theirs) >= max(own, _FEWEST_OF_OTHER * len(words)):
                return f"looks like {self._name_of(code)}, not {name}. If it is, use -l {code}."
        if len(set(words)) >= _WORDS_TO_TELL_NONE and own < _NEXT_TO_NONE * len(words):
            return f"has next to no function words of {name}. Check the language (-l)."
        return None

    @cached_property
    def _others(self) -> dict[str, frozenset[str]]:
        """The other languages' function words, by code."""
        others = {}
        for code, folder in self._workspace.language_folders().items():
            with suppress(WorkbenchError):  # a fault in another language is no concern of this run
                if code != self._language.code:
                    others[code] = _function_words(read_stop_list(folder / STOP_LIST, None))
        return others

    def _name_of(self, code: str) -> str:
        with suppress(WorkbenchError):
            return self._workspace.language(code).name
        return code


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text.lower()))


def _function_words(stopwords: Iterable[str]) -> frozenset[str]:
    return frozenset(_words(" ".join(stopwords)))


def _count(words: Iterable[str], among: frozenset[str]) -> int:
    return sum(map(among.__contains__, words))
