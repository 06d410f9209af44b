"""A corpus for a language that has none: wordfreq's words, in random order.

Each word is as frequent as in the language, and a phrase as frequent as chance makes it. So "of
the" is still common: if the reference lacked all phrases, tf·idf would take it for a rare one.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Self

import numpy as np

from workbench.errors import WorkbenchError, extra, import_optional
from workbench.language import wordfreq_languages

_WORDS, _SENTENCE_WORDS = 500_000, 20  # as in a starter reference


@dataclass(frozen=True)
class WordList:
    """One language of langs/wordfreq.toml, which explains the fields."""

    name: str
    word_list: str
    stop_list: str
    stopwords: str = ""
    content_words: str = ""
    elisions: Iterable[str] = ()
    respellings: Iterable[tuple[str, str]] = ()
    endings: str = "(?!)"

    @classmethod
    def of(cls, code: str, command: str) -> Self:
        """`command` is what to run with a corpus, if wordfreq lacks the language."""
        if code not in wordfreq_languages():
            raise WorkbenchError(f"The language {code} needs a corpus: {command}")
        return cls(**{"word_list": code, "stop_list": code} | wordfreq_languages()[code])

    @property
    def caveat(self) -> str:
        return (
            f"The reference is made of the word frequencies of wordfreq {version('wordfreq')}, "
            f"list '{self.word_list}' (Speer 2022, CC BY-SA 4.0). It has no phrase counts: for "
            "Likey and tf·idf, a phrase is as common as its words make it by chance."
        )

    def sentences(self) -> list[str]:
        shares = _library("wordfreq").get_frequency_dict(self.word_list, "small")
        words: list[str] = []
        for (word, share), other in zip(shares.items(), self._respelled(shares), strict=True):
            space = "" if re.fullmatch(self.endings, word) else " "
            words += sorted({space + word, space + other}) * round(share * _WORDS)
        # Unlike NumPy's newer generators, this one gives the same order in every version.
        np.random.RandomState(0).shuffle(words)
        starts = range(0, len(words), _SENTENCE_WORDS)
        return ["".join(words[start : start + _SENTENCE_WORDS]).strip() for start in starts]

    def listed_stop_words(self) -> list[str]:
        """Without the listed phrases, whose words may be content words on their own."""
        listed = _library("stopwordsiso").stopwords(self.stop_list)
        return [word for word in listed if re.fullmatch(r"[^\W\d_][^\s#,;]*", word)]

    def amended(self, stop_words: list[str]) -> list[str]:
        words = stop_words + self.stopwords.split()
        return sorted({*words, *self._respelled(words)} - {*self.content_words.split()})

    def _respelled(self, words: Iterable[str]) -> list[str]:
        lines = "\n".join(words)
        for pattern, replacement in self.respellings:
            lines = re.sub(pattern, replacement, lines, flags=re.MULTILINE)
        return lines.split("\n")


def _library(name: str) -> Any:
    cause = f"A language without a corpus needs {name}, which is not installed."
    return import_optional(name, cause, extra("languages"))
