"""The candidates of the baselines that their papers give noun phrases."""

from typing import Literal

import numpy as np

from workbench.arrays import Bools, ranges
from workbench.methods.candidates import candidates_of
from workbench.methods.document import Document, Need
from workbench.text.candidates import MAX_WORDS
from workbench.text.phrases import Phrases, ngram_hashes
from workbench.text.tokens import Break, Tokens, room_before_breaks

Runs = Literal["runs", "pos"]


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


def longest_runs(tokens: Tokens, eligible: Bools) -> Phrases:
    """Each whole run of eligible words. A long one is cut into pieces, from its end."""
    begins = run_breaks(tokens, eligible)
    begins |= room_before_breaks(begins.view(np.uint8)) % MAX_WORDS == 0
    room = room_before_breaks(begins.view(np.uint8))
    places, lengths, hashes = ngram_hashes(room, tokens.stem_hashes, MAX_WORDS)
    whole = (begins & eligible)[places] & (lengths == room[places])
    return Phrases.group(tokens, places[whole], lengths[whole], hashes[whole])
