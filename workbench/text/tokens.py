"""A text cut into words, held as arrays."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Bools, Hashes, Ints
from workbench.text.characters import NUMBER, SILENT

if TYPE_CHECKING:
    from workbench.text.tokenizer import Tokenizer

NUMBER_KEY = "<NUM>"
_NUMBER_HASH = np.uint64(xxh3_64_intdigest(NUMBER_KEY.encode()))
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Break(IntEnum):
    """What stands before a token. A phrase crosses only NONE."""

    NONE = 0
    PUNCTUATION = 1
    SENTENCE = 2
    PARAGRAPH = 3


def as_bools(flags: Iterable[bool]) -> Bools:
    return np.frombuffer(bytearray(flags), np.bool_)  # faster than `fromiter`


def hash_strings(strings: Iterable[str]) -> Hashes:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, strings)), np.uint64)


def extend_hashes(phrases: Hashes, words: Hashes) -> Hashes:
    """The hashes of phrases with one more word. Stored references depend on this formula."""
    return (phrases ^ (phrases >> _HALF)) * _MIXER + words


def room_before_breaks(breaks: Ints) -> Ints:
    """The length of the longest phrase that can start at each token."""
    edges = np.concatenate((breaks.nonzero()[0], (len(breaks),)))
    room: Ints = edges[1:].repeat(edges[1:] - edges[:-1]) - np.arange(len(breaks))
    return room


@dataclass(frozen=True, eq=False)
class Tokens:
    """Token i is text[starts[i]:ends[i]], and its key is keys[types[i]].

    `keys` has an entry for each distinct spelling, so two entries may be equal. `forms` are the
    keys before a tokenizer conflates inflected words: they tell numbers and stop words.
    """

    tokenizer: "Tokenizer"
    text: str
    starts: Ints
    ends: Ints
    breaks: Ints
    types: Ints
    keys: list[str]
    forms: list[str]

    def __len__(self) -> int:
        return len(self.types)

    def per_token(self, flags: Iterable[bool]) -> Bools:
        """Spread one flag for each of `keys` over the tokens."""
        return as_bools(flags).take(self.types)

    @cached_property
    def is_number(self) -> Bools:
        flags = ~as_bools(map(str.isalpha, self.forms))
        others = flags.nonzero()[0]
        flags[others] = [bool(NUMBER.fullmatch(self.forms[each])) for each in others.tolist()]
        return flags.take(self.types)

    @cached_property
    def is_elided(self) -> Bools:
        """Words like l' and dell', which never begin or end a keyphrase."""
        if not self.tokenizer.elisions:
            return np.zeros(len(self), np.bool_)
        return self.per_token([form[-1] == "'" for form in self.forms])

    @cached_property
    def is_stop(self) -> Bools:
        stop_keys = self.tokenizer.stop_keys
        return self.per_token(map(stop_keys.__contains__, self.forms)) | self.is_elided

    @cached_property
    def key_hashes(self) -> Hashes:
        """What a reference counts: the keys, with all numbers as one."""
        hashes = hash_strings(self.keys).take(self.types)
        hashes[self.is_number] = _NUMBER_HASH
        return hashes

    @cached_property
    def stems(self) -> list[str]:
        """One for each of `keys`. See `Tokenizer.stems`."""
        return self.tokenizer.stems(self.keys, self.forms)

    @cached_property
    def stem_hashes(self) -> Hashes:
        return hash_strings(self.stems)[self.types]

    @cached_property
    def room(self) -> Ints:
        return room_before_breaks(self.breaks)


def tidy(stretch: str) -> str:
    """A stretch of text as users see it: composed, on one line, without soft hyphens."""
    if not stretch.isascii():
        stretch = unicodedata.normalize("NFC", SILENT.sub("", stretch))
    return " ".join(stretch.split())
