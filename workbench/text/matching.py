"""When two phrases count as the same. No tokenizer is involved, so that any can be judged."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from workbench.errors import unknown
from workbench.text.characters import APOSTROPHES, fold, marks_for
from workbench.text.lemmas import lemma, lemmatizer_version
from workbench.text.stemming import STEMMER_VERSION, stem_words

MODES = ("stem", "exact", "lemma")
# `\w` takes these for letters: the underscore, and one of the apostrophes.
_NOT_LETTERS = re.compile(f"[_{APOSTROPHES}]")
_CACHED_WORDS = 200_000


@dataclass(frozen=True)
class Matcher:
    """Case-fold, cut into runs of letters, marks and digits, and stem or lemmatise each run."""

    stemmer: str | None
    mode: str = "stem"
    spaced: bool = True
    lemmatizer: str = ""

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise unknown("way of matching", self.mode, MODES)
        if self.mode == "lemma":
            lemmatizer_version(self.lemmatizer)

    @property
    def version(self) -> str:
        """The stemmer or lemmatizer and its version, for a score's signature."""
        if self.mode == "lemma":
            return f"simplemma-{self.lemmatizer}@{lemmatizer_version(self.lemmatizer)}"
        return f"{self.stemmer}@{STEMMER_VERSION}" if self.stemmer else "none"

    def key(self, phrase: str, stemmed: bool = False) -> str:
        """A string that is equal for phrases that match. A `stemmed` one is not stemmed again."""
        space = " " if self.spaced else ""
        word_key = _word_keys(
            "exact" if stemmed else self.mode, self.stemmer, self.lemmatizer, space
        )
        return space.join(filter(None, map(word_key, phrase.split())))

    def counts(self, keys: Iterable[str], text: str) -> list[int]:
        """How often each key occurs in the text."""
        # Each word gets spaces of its own, so that a repeat can follow at once.
        edge = " " if self.spaced else ""
        whole, *wanted = (
            f"{edge}{each.replace(' ', '  ')}{edge}" for each in (self.key(text), *keys)
        )
        return list(map(whole.count, wanted))

    def present(self, keys: Iterable[str], text: str) -> list[bool]:
        """Whether each key occurs in the text: as whole words, if the script has spaces."""
        edge = " " if self.spaced else ""
        whole = f"{edge}{self.key(text)}{edge}"
        return [bool(key) and f"{edge}{key}{edge}" in whole for key in keys]


@cache
def _word_keys(mode: str, stemmer: str | None, lemmatizer: str, space: str) -> Callable[[str], str]:
    @lru_cache(maxsize=_CACHED_WORDS)
    def word_key(word: str) -> str:
        folded = _NOT_LETTERS.sub(" ", fold(word))
        runs = _run_pattern(marks_for(folded)).findall(folded)
        if mode == "lemma":
            return space.join(lemma(lemmatizer, run) for run in runs)
        return space.join(stem_words(stemmer if mode == "stem" else None, runs))

    return word_key


@cache
def _run_pattern(marks: str) -> re.Pattern[str]:
    return re.compile(rf"\w[\w{marks}]*")
