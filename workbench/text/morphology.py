"""Stems, from Snowball, and lemmas, from simplemma."""

import re
import threading
from functools import cache, lru_cache
from typing import Any

from workbench.errors import WorkbenchError, extra, import_optional
from workbench.text.characters import fold

try:
    from Stemmer import Stemmer, algorithms, version

    STEMMER_VERSION: str = version()
except ImportError:
    # The same algorithms in pure Python, for a Python that PyStemmer has no wheel for.
    from importlib import metadata

    from snowballstemmer import algorithms
    from snowballstemmer import stemmer as Stemmer

    STEMMER_VERSION = metadata.version("snowballstemmer")

_CODES_AND_NAMES = """
    ar arabic ca catalan cs czech da danish de german el greek en english eo esperanto es spanish
    et estonian eu basque fa persian fi finnish fr french ga irish hi hindi hu hungarian hy armenian
    id indonesian it italian lt lithuanian nb norwegian ne nepali nl dutch nn norwegian no norwegian
    pl polish pt portuguese ro romanian ru russian sr serbian st sesotho sv swedish ta tamil
    tr turkish yi yiddish
""".split()  # noqa: SIM905
SNOWBALL_NAMES = dict(zip(_CODES_AND_NAMES[::2], _CODES_AND_NAMES[1::2], strict=True))
STEMMERS: list[str] = list(algorithms())
_local = threading.local()

_ONE_WORD = re.compile(r"[^\s_]+")
_LONGEST_WORD = 60
_CACHED_WORDS = 200_000


def stem_words(algorithm: str | None, words: list[str]) -> list[str]:
    """Stem case-folded words. One that would be stemmed to nothing stays as it is."""
    if algorithm is None:
        return words
    # A stemmer keeps state, so each thread has its own.
    stemmers = vars(_local)
    if algorithm not in stemmers:
        stemmers[algorithm] = Stemmer(algorithm)
        stemmers[algorithm].maxCacheSize = 0  # callers pass each word once
    stems = stemmers[algorithm].stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


@cache
def _simplemma() -> Any:
    cause = "Lemmas need simplemma, which is not installed."
    return import_optional("simplemma", cause, extra("lemma"))


def has_lemmas(dictionary: str) -> bool:
    try:
        return bool(lemmatizer_version(dictionary))
    except WorkbenchError:
        return False


def lemmatizer_version(dictionary: str) -> str:
    """simplemma's version. Raises unless it is installed and has this dictionary."""
    version: str = _simplemma().__version__
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if dictionary not in SUPPORTED_LANGUAGES:
        raise WorkbenchError(
            f"simplemma has no lemmas for '{dictionary}'. Use stems, or set `lemmatizer` in the "
            f"language's language.toml to one of: {', '.join(sorted(SUPPORTED_LANGUAGES))}."
        )
    return version


@lru_cache(maxsize=_CACHED_WORDS)
def lemma(dictionary: str, word: str) -> str:
    """The lemma of a case-folded word, case-folded."""
    if len(word) > _LONGEST_WORD:
        return word
    # Twice, because a lemma may itself have another lemma, and both must give the same result.
    return _look_up(dictionary, _look_up(dictionary, word))


def _look_up(dictionary: str, word: str) -> str:
    # Case folding took away the final sigma and the sharp s, which the dictionaries have.
    spelling = word[:-1] + "ς" if word.endswith("σ") else word
    if "ss" in word and _simplemma().is_known(word.replace("ss", "ß"), dictionary):
        spelling = word.replace("ss", "ß")
    # The word's case is lost, so the shorter lemma wins: Spiel over spielen, alt over Alter.
    casings = [cased for cased in (spelling.capitalize(), spelling) if fold(cased) == word]
    lemmas = [fold(_simplemma().lemmatize(cased, dictionary)) for cased in casings]
    found = min(lemmas, key=len, default=word)
    return found if _ONE_WORD.fullmatch(found) else word


def dictionary_form(dictionary: str, word: str) -> str:
    """The lemma of a word as written, whose capital may tell a noun from a verb."""
    found = _simplemma().lemmatize(word, dictionary) if len(word) <= _LONGEST_WORD else word
    return found if _ONE_WORD.fullmatch(found) and not found.endswith(".") else word


def is_in_dictionary(dictionary: str, word: str) -> bool:
    return bool(word) and bool(_simplemma().is_known(word, dictionary))
