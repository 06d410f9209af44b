"""When two phrases count as the same. No tokenizer is involved, so that any can be judged."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from workbench.errors import unknown
from workbench.text.characters import APOSTROPHES, Memo, fold, marks_for
from workbench.text.morphology import STEMMER_VERSION, lemma, lemmatizer_version, stem_words

MODES = ("stem", "exact", "lemma")
# `\w` takes these for letters: the underscore, and one of the apostrophes.
_NOT_LETTERS = re.compile(f"[_{APOSTROPHES}]")
_BETWEEN = "\0"
# The end of a name such as C++, C#, B+ or A*. Between two words, as in DFT+U, a sign is none.
NAME_SIGN = r"[+＋]{2}|(?:[+＋#＃♯]|(?<=\b\w)\*)(?![^\W\u3040-\u9fff])"
_SIGNS = "+#*"
_AS_ASCII = str.maketrans("＋＃♯", "+##")
# Tokenized text has "c + +". And .NET is no net.
_LOOSE_SIGN = re.compile(r" (?<=\b[^\W\d] )(\+ ?\+|#)(?!\S| \d)")
DOT_NET = re.compile(r"\.(?<![\w.]\.)(?i:net)\b")
# Folds ASCII letters and blanks the punctuation, so that far fewer words need a key of their own.
_PLAIN_ASCII = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in _BETWEEN + _SIGNS else ord(" ")
    for byte in range(256)
).lower()
# Few phrases come again in another document, and a small table stays in the processor's cache.
_WORDS_REMEMBERED, _PHRASES_REMEMBERED = 300_000, 20_000


@dataclass(frozen=True)
class Matcher:
    """Case-fold, cut into runs of letters, marks and digits, and stem or lemmatise each run.

    A run that ends in a sign, as C++ does, is a name: it keeps the sign, and is not stemmed.
    """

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
        mode = "exact" if stemmed else self.mode
        return _keyer(self.stemmer, mode, self.spaced, self.lemmatizer).of_phrase[phrase]

    def keys(self, phrases: Iterable[str]) -> list[str]:
        """Each phrase's `key`, several times as fast as one by one."""
        return _keyer(self.stemmer, self.mode, self.spaced, self.lemmatizer).keys(list(phrases))

    def counts(self, keys: Iterable[str], text: str) -> list[int]:
        """How often each key occurs in the text."""
        # Each word gets spaces of its own, so that a repeat can follow at once.
        edge = " " if self.spaced else ""
        whole, *wanted = (edge + key.replace(" ", "  ") + edge for key in (self.key(text), *keys))
        return list(map(whole.count, wanted))

    def present(self, keys: Iterable[str], text: str) -> list[bool]:
        """Whether each key occurs in the text: as whole words, if the script has spaces."""
        return list(map(self.finder(text), keys))

    def finder(self, text: str) -> Callable[[str], bool]:
        """A function that tells whether a key is `present` in this text."""
        edge = " " if self.spaced else ""
        whole = f"{edge}{self.key(text)}{edge}"
        return lambda key: key != "" and f"{edge}{key}{edge}" in whole


class _Keyer:
    def __init__(self, stemmer: str | None, mode: str, spaced: bool, lemmatizer: str) -> None:
        self._stemmer = stemmer if mode == "stem" else None
        self._lemmatizer = lemmatizer if mode == "lemma" else None
        self._space = " " if spaced else ""
        self._of_word = Memo(self._word_key, _WORDS_REMEMBERED)
        self.of_phrase = Memo(lambda phrase: self.keys([phrase])[0], _PHRASES_REMEMBERED)

    def keys(self, phrases: list[str]) -> list[str]:
        """The phrases' keys, in one pass over all their words, with a sign between phrases."""
        joined = f" {_BETWEEN} ".join(phrases)
        if joined.count(_BETWEEN) >= len(phrases):
            return self.keys([text.replace(_BETWEEN, " ") for text in phrases]) if phrases else []
        if "+" in joined or "#" in joined:
            joined = _LOOSE_SIGN.sub(lambda sign: sign[1].replace(" ", ""), joined)
        plain = DOT_NET.sub("dotnet", joined).encode(errors="surrogatepass").translate(_PLAIN_ASCII)
        words = plain.decode(errors="surrogatepass").split()
        keys = self._space.join(filter(None, map(self._of_word.__getitem__, words)))
        return list(map(str.strip, keys.split(_BETWEEN)))

    def _word_key(self, word: str) -> str:
        if word == _BETWEEN:
            return word
        if word.isascii() and word.isalnum():
            return self._run_key(word)
        folded = _NOT_LETTERS.sub(" ", fold(word)).translate(_AS_ASCII)
        return self._space.join(map(self._run_key, _run_pattern(marks_for(folded)).findall(folded)))

    def _run_key(self, run: str) -> str:
        if run[-1] in _SIGNS:
            return run
        if self._lemmatizer is not None:
            return lemma(self._lemmatizer, run)
        return stem_words(self._stemmer, [run])[0]


_keyer = cache(_Keyer)


@cache
def _run_pattern(marks: str) -> re.Pattern[str]:
    return re.compile(rf"\w[\w{marks}]*(?:{NAME_SIGN})?")
