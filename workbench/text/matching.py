"""When two phrases count as the same. No tokenizer is involved, so that any can be judged."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from workbench.errors import unknown
from workbench.text.characters import APOSTROPHES, fold, marks_for
from workbench.text.lemmas import lemma, lemmatizer_version
from workbench.text.stemming import STEMMER_VERSION, stem_words

MODES = ("stem", "exact", "lemma")
# `\w` takes these for letters: the underscore, and one of the apostrophes.
_NOT_LETTERS = re.compile(f"[_{APOSTROPHES}]")
# Few phrases come again in another document, and a small table stays in the processor's cache.
_WORDS_REMEMBERED, _PHRASES_REMEMBERED, _LONGEST_REMEMBERED = 300_000, 20_000, 100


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
        return _keys(self.stemmer, "exact" if stemmed else self.mode, self.spaced, self.lemmatizer)[
            phrase
        ]

    def keys(self, phrases: Iterable[str]) -> Iterator[str]:
        """Lazily, and faster than one by one."""
        return map(
            _keys(self.stemmer, self.mode, self.spaced, self.lemmatizer).__getitem__, phrases
        )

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
        return list(map(self.finder(text), keys))

    def finder(self, text: str) -> Callable[[str], bool]:
        """Tells whether a key is `present` in this text."""
        edge = " " if self.spaced else ""
        whole = f"{edge}{self.key(text)}{edge}"
        return lambda key: key != "" and f"{edge}{key}{edge}" in whole


class _Memo(dict[str, str]):
    """Of short strings. It is twice as fast as `lru_cache`, and begins anew when it is full."""

    def __init__(self, compute: Callable[[str], str], size: int) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, text: str) -> str:
        found = self._compute(text)
        if len(self) >= self._size:
            self.clear()
        if len(text) < _LONGEST_REMEMBERED:
            self[text] = found
        return found


@cache
def _keys(stemmer: str | None, mode: str, spaced: bool, lemmatizer: str) -> Mapping[str, str]:
    space, stemmer = " " if spaced else "", stemmer if mode == "stem" else None

    def word_key(word: str) -> str:
        if word.isascii() and word.isalnum():
            runs = [word.lower()]
        else:
            folded = _NOT_LETTERS.sub(" ", fold(word))
            runs = _run_pattern(marks_for(folded)).findall(folded)
        if mode == "lemma":
            return space.join(lemma(lemmatizer, run) for run in runs)
        return space.join(stem_words(stemmer, runs))

    of_word = _Memo(word_key, _WORDS_REMEMBERED).__getitem__

    def phrase_key(phrase: str) -> str:
        if phrase.isalpha():
            return of_word(phrase)
        return space.join(filter(None, map(of_word, phrase.split())))

    return _Memo(phrase_key, _PHRASES_REMEMBERED)


@cache
def _run_pattern(marks: str) -> re.Pattern[str]:
    return re.compile(rf"\w[\w{marks}]*")
