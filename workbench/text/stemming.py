"""Snowball stems."""

import threading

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
_local = threading.local()


def algorithm_names() -> list[str]:
    return list(algorithms())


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
