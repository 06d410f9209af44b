"""Snowball stems."""

import threading

import Stemmer

STEMMER_VERSION: str = Stemmer.version()
_local = threading.local()


def algorithms() -> list[str]:
    return list(Stemmer.algorithms())


def stem_words(algorithm: str | None, words: list[str]) -> list[str]:
    """Stem case-folded words. One that would be stemmed to nothing stays as it is."""
    if algorithm is None:
        return words
    # A stemmer keeps state, so each thread has its own.
    stemmers = vars(_local)
    if algorithm not in stemmers:
        stemmers[algorithm] = Stemmer.Stemmer(algorithm, 0)
    stems = stemmers[algorithm].stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]
