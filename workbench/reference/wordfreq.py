"""A corpus for a language that has none: wordfreq's words, in random order.

A phrase is then as frequent as chance makes it. Without any, tf·idf would take "of the" for rare.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Self

import numpy as np

from workbench.errors import WorkbenchError, extra, import_optional
from workbench.language import wordfreq_languages

_WORDS, _SENTENCE_WORDS = 500_000, 20  # as in a starter reference


@dataclass(frozen=True)
class WordList:
    """One language of langs/wordfreq.toml, which explains the fields."""

    word_list: str
    stop_list: str
    stopwords: str = ""
    content_words: str = ""
    respellings: Iterable[tuple[str, str]] = ()
    endings: str = ""

    @classmethod
    def of(cls, code: str, other_command: str) -> Self:
        if not (known := wordfreq_languages().get(code)):
            raise WorkbenchError(f"{code!r} cannot be made from wordfreq. Run: {other_command}")
        return cls(**{"word_list": code, "stop_list": code} | known.get("words", {}))

    def caveat(self) -> str:
        return (
            f"The reference is made of wordfreq {metadata.version('wordfreq')}'s word frequencies "
            f"for '{self.word_list}' (Speer 2022, CC BY-SA 4.0). It has no phrase counts: for "
            "Likey and tf·idf, a phrase is only as common as its words make it by chance."
        )

    def sentences(self) -> list[str]:
        shares = _library("wordfreq").get_frequency_dict(self.word_list, "small")
        words: list[str] = []
        for (word, share), other in zip(shares.items(), self._respelled(shares), strict=True):
            space = "" if re.fullmatch(self.endings, word) else " "
            words += sorted({space + word, space + other}) * round(share * _WORDS)
        np.random.RandomState(0).shuffle(words)  # the one generator that NumPy never changes
        starts = range(0, len(words), _SENTENCE_WORDS)
        return ["".join(words[start : start + _SENTENCE_WORDS]).strip() for start in starts]

    def stop_words(self, derive: Callable[[], list[str]]) -> list[str]:
        """Without stopwordsiso's phrases, whose words may be content words on their own."""
        listed = _library("stopwordsiso").stopwords(self.stop_list) or derive()
        words = [*filter(re.compile(r"[^\W\d_]\S*").fullmatch, listed), *self.stopwords.split()]
        return sorted({*words, *self._respelled(words)} - {*self.content_words.split()})

    def _respelled(self, words: Iterable[str]) -> list[str]:
        lines = "\n".join(words)
        for pattern, replacement in self.respellings:
            lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
        return lines.split("\n")


def _library(name: str) -> Any:
    return import_optional(name, f"A language without a corpus needs {name}.", extra("languages"))
