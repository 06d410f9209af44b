"""Dictionary forms, from simplemma."""

import re
from functools import cache, lru_cache
from types import ModuleType

from workbench.errors import MissingError, WorkbenchError
from workbench.text.characters import fold

_ONE_WORD = re.compile(r"[^\s_]+")
_LONGEST_WORD = 60
_CACHED_WORDS = 200_000


@cache
def _simplemma() -> ModuleType:
    try:
        import simplemma
    except ImportError as error:
        raise MissingError(
            "Lemmas need simplemma, which is not installed.", 'pip install ".[lemma]"'
        ) from error
    return simplemma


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
    casings = [each for each in (spelling.capitalize(), spelling) if fold(each) == word]
    lemmas = [fold(_simplemma().lemmatize(each, dictionary)) for each in casings]
    found = min(lemmas, key=len, default=word)
    return found if _ONE_WORD.fullmatch(found) else word


def dictionary_form(dictionary: str, word: str) -> str:
    """The lemma of a word as written, whose capital may tell a noun from a verb."""
    found = _simplemma().lemmatize(word, dictionary) if len(word) <= _LONGEST_WORD else word
    return found if _ONE_WORD.fullmatch(found) else word


def is_in_dictionary(dictionary: str, word: str) -> bool:
    return bool(word) and bool(_simplemma().is_known(word, dictionary))
