"""The words of one text, or of several at once, as arrays."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Protocol

import numpy as np

from workbench.arrays import Array, Bools, Hashes, Ints, Segments, as_bools, hash_strings, lazy
from workbench.text.characters import NUMBER
from workbench.text.cleaning import Edited
from workbench.text.words import Break

(_NUMBER_HASH,) = hash_strings(["<NUM>"])
_ENDING_LETTERS = 3  # stored lexicons depend on this
_SENTENCE = np.array(Break.SENTENCE, np.uint8)
# Between the texts of a batch. It ends a paragraph, but no line, and no rule looks across it.
SEPARATOR = "\f\f"


def room_before_breaks(breaks: Ints) -> Ints:
    """The length of the longest phrase that can start at each token."""
    edges = np.concatenate((breaks.nonzero()[0], (len(breaks),)))
    room: Ints = edges[1:].repeat(edges[1:] - edges[:-1]) - np.arange(len(breaks))
    return room


class WordRules(Hashable, Protocol):
    """What tokens need of the `Tokenizer` that made them."""

    @property
    def spaced(self) -> bool: ...
    @property
    def elisions(self) -> tuple[str, ...]: ...
    @property
    def stopwords(self) -> tuple[str, ...]: ...
    @property
    def stop_keys(self) -> frozenset[str]: ...
    def stems(self, keys: list[str], forms: list[str]) -> list[str]: ...
    def tokenize(self, text: str) -> "Tokens": ...


@dataclass(eq=False)
class Vocabulary:
    """A text's distinct spellings. Each list and array has an entry for each, so keys may repeat.

    `forms` are the keys before a tokenizer conflates inflected words. Numbers and stop words go by
    them.
    """

    tokenizer: WordRules
    spellings: list[str]
    forms: list[str]
    keys: list[str]

    def __len__(self) -> int:
        return len(self.keys)

    def select(self, places: list[int]) -> "Vocabulary":
        lists = self.spellings, self.forms, self.keys
        return Vocabulary(self.tokenizer, *[list(map(own.__getitem__, places)) for own in lists])

    def extended(self, other: "Vocabulary") -> "Vocabulary":
        lists = self.spellings + other.spellings, self.forms + other.forms, self.keys + other.keys
        vars(whole := Vocabulary(self.tokenizer, *lists))["stems"] = self.stems + other.stems
        return whole

    @lazy
    def is_number(self) -> Bools:
        numbers = set(filter(NUMBER.fullmatch, filterfalse(str.isalpha, self.forms)))
        return as_bools(map(numbers.__contains__, self.forms))

    @lazy
    def is_elided(self) -> Bools:
        """Words like l' and dell', which never begin or end a keyphrase."""
        if not self.tokenizer.elisions:
            return np.zeros(len(self), np.bool_)
        return as_bools([form[-1] == "'" for form in self.forms])

    @lazy
    def is_stop(self) -> Bools:
        return as_bools(map(self.tokenizer.stop_keys.__contains__, self.forms)) | self.is_elided

    @lazy
    def is_capitalised(self) -> Bools:
        return as_bools([spelling[0].isupper() for spelling in self.spellings])

    @lazy
    def is_upper(self) -> Bools:
        return as_bools(map(str.isupper, self.spellings))

    @lazy
    def form_hashes(self) -> Hashes:
        return hash_strings(self.forms)

    @lazy
    def key_hashes(self) -> Hashes:
        """What a reference counts: the keys, with all numbers as one."""
        hashes = self.form_hashes if self.keys == self.forms else hash_strings(self.keys)
        return np.where(self.is_number, _NUMBER_HASH, hashes)

    @lazy
    def stems(self) -> list[str]:
        """See `Tokenizer.stems`."""
        return self.tokenizer.stems(self.keys, self.forms)

    @lazy
    def stem_hashes(self) -> Hashes:
        return hash_strings(self.stems)

    @lazy
    def ending_hashes(self) -> Hashes:
        return hash_strings([f"-{form[-_ENDING_LETTERS:]}" for form in self.forms])


@dataclass(frozen=True, eq=False)
class Batch:
    """Where several texts stand in the one that joins them."""

    starts: Ints  # in characters, and where one more would start
    edited: Mapping[int, Edited]  # by number, those that cleaning has changed


def _by_token(name: str) -> lazy[Array]:
    """A vocabulary's array as a property of `Tokens`, with an entry for each token."""
    return lazy(lambda tokens: getattr(tokens.vocabulary, name)[tokens.types], name)


@dataclass(eq=False)
class Tokens:
    """Token i is text[starts[i]:ends[i]], and its key is keys[types[i]]. The text is cleaned."""

    vocabulary: Vocabulary
    source: Edited
    starts: Ints
    ends: Ints
    breaks: Ints
    types: Ints
    batch: Batch | None = None
    # The types as the tokenizer gave them, if some have been changed since.
    first_types: Ints | None = field(default=None, repr=False)

    is_number = _by_token("is_number")
    is_elided = _by_token("is_elided")
    is_stop = _by_token("is_stop")
    is_capitalised = _by_token("is_capitalised")
    is_upper = _by_token("is_upper")
    form_hashes = _by_token("form_hashes")
    key_hashes = _by_token("key_hashes")
    stem_hashes = _by_token("stem_hashes")

    def __post_init__(self) -> None:
        self.text, self.tokenizer = self.source.text, self.vocabulary.tokenizer
        self.keys, self.forms = self.vocabulary.keys, self.vocabulary.forms

    def __len__(self) -> int:
        return len(self.types)

    @property
    def stems(self) -> list[str]:
        return self.vocabulary.stems

    @lazy
    def text_starts(self) -> Ints:
        """Where each document starts in `text`, and where one more would."""
        return self.batch.starts if self.batch else np.array((0, len(self.text) + len(SEPARATOR)))

    @lazy
    def documents(self) -> Segments:
        if not self.batch:
            return Segments.single(len(self))
        return Segments(self.starts.searchsorted(self.batch.starts))

    @lazy
    def positions(self) -> Ints:
        """Each token's place in its own document."""
        places = np.arange(len(self))
        return places - self.documents.spread(self.documents.bounds[:-1]) if self.batch else places

    def spans(self, firsts: Ints, lasts: Ints) -> tuple[tuple[int, int], ...]:
        """Where these ranges of tokens, ordered by document, are in the callers' texts."""
        starts, ends = self.starts[firsts], self.ends[lasts]
        if self.batch:
            owners = self.documents.owners.take(firsts)
            shifts = self.batch.starts.take(owners)
            starts, ends = starts - shifts, ends - shifts
            for number, edited in self.batch.edited.items():
                own = slice(*owners.searchsorted((number, number + 1)).tolist())
                starts[own], ends[own] = edited.source_spans(starts[own], ends[own])
        else:
            starts, ends = self.source.source_spans(starts, ends)
        return tuple(zip(starts.tolist(), ends.tolist(), strict=True))

    def spelling(self, token: int) -> str:
        return self.text[self.starts[token] : self.ends[token]]

    @lazy
    def is_joined(self) -> Bools:
        """Whether nothing but space separates each token from the one before it."""
        return np.logical_not(self.breaks)

    @lazy
    def opens_sentence(self) -> Bools:
        return self.breaks >= _SENTENCE

    @lazy
    def room(self) -> Ints:
        """The length of the longest phrase that can start at each token."""
        return room_before_breaks(self.breaks)
