"""The kinds of candidates that a method's `candidates` option names."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from workbench.arrays import Bools, Floats, ranges
from workbench.errors import WorkbenchError
from workbench.language import SETTINGS, Language
from workbench.methods.document import Document, Need
from workbench.text.phrases import (
    MAX_WORDS,
    Phrases,
    all_ngrams,
    content_ngrams,
    ngram_hashes,
    tagged_runs,
)
from workbench.text.tagging import compile_pattern, tag, tagger_version
from workbench.text.tokens import Tokens, room_before_breaks
from workbench.text.words import Break

Candidates = Literal["ngrams", "pos", "all"]
Runs = Literal["runs", "pos"]


def uses_tagger(method: object) -> bool:
    return getattr(method, "candidates", None) == "pos"


def tagger_signature(language: Language) -> str:
    """What `candidates=pos` depends on. Raises if the language cannot be tagged."""
    if not language.pos.model:
        raise WorkbenchError(
            f"candidates=pos needs a tagger, and {language.folder / SETTINGS} names none. "
            'Add model = "NAME" under [pos], with the name of a spaCy model.'
        )
    # Signatures keep | for themselves.
    pattern = language.pos.pattern.replace("|", "/")
    return f"{language.pos.model}@{tagger_version(language.pos.model)} {pattern}"


def _noun_phrases(tokens: Tokens, language: Language) -> Phrases:
    tagger_signature(language)
    tags = tag(tokens, language.pos.model)
    return tagged_runs(tokens, tags, compile_pattern(language.pos.pattern))


_KINDS: dict[str, Callable[[Tokens, Language], Phrases]] = {
    "ngrams": lambda tokens, _: content_ngrams(tokens),
    "pos": _noun_phrases,
    "all": lambda tokens, _: all_ngrams(tokens),
}


def candidates_of(document: Document, kind: Candidates, needs: Need) -> Phrases:
    tokens, language = document.tokens(needs), document.resources.language
    return document.once(("candidates", kind, tokens), lambda: _KINDS[kind](tokens, language))


def content_words(tokens: Tokens) -> Bools:
    return ~(tokens.is_stop | tokens.is_number)


def eligible_words(document: Document, kind: Runs) -> Bools:
    """The content words or, with a tagger, the words of its noun phrases."""
    tokens = document.tokens(Need.NOTHING)
    if kind == "runs":
        return content_words(tokens)
    tagged = candidates_of(document, kind, Need.NOTHING)
    flags = np.zeros(len(tokens), np.bool_)
    flags[ranges(tagged.places, tagged.lengths.repeat(tagged.counts))] = True
    return flags & content_words(tokens)


def run_breaks(tokens: Tokens, eligible: Bools) -> Bools:
    """Where a run of eligible words begins. Any other word is a run by itself."""
    begins = (tokens.breaks > Break.NONE) | ~eligible
    begins[1:] |= ~eligible[:-1]
    return begins


def longest_runs(tokens: Tokens, eligible: Bools, max_words: int = MAX_WORDS) -> Phrases:
    """Each whole run of eligible words. A long one is cut into pieces, from its end."""
    begins = run_breaks(tokens, eligible)
    begins |= room_before_breaks(begins.view(np.uint8)) % max_words == 0
    room = room_before_breaks(begins.view(np.uint8))
    places, lengths, hashes = ngram_hashes(room, tokens.stem_hashes, max_words)
    whole = (begins & eligible)[places] & (lengths == room[places])
    return Phrases.group(tokens, places[whole], lengths[whole], hashes[whole])


def summed(phrases: Phrases, values: Floats) -> Floats:
    """For each phrase, the sum of a value that each token has, over its first occurrence."""
    before = np.append(0, values.cumsum(dtype=np.float64))
    return np.asarray(before[phrases.firsts + phrases.lengths] - before[phrases.firsts])
