"""The words of one text, or of several at once, as arrays."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol, Self, TypeVar

import numpy as np

from workbench.arrays import Bools, Hashes, Ints, Segments, as_bools, hash_strings
from workbench.text.characters import NUMBER
from workbench.text.cleaning import Edited
from workbench.text.words import intern

T = TypeVar("T", Bools, Hashes)

(_NUMBER_HASH,) = hash_strings(["<NUM>"])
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


@dataclass(frozen=True, eq=False)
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

    def extended(self, other: Self) -> Self:
        """A vocabulary with the other's entries after these. Computed arrays are kept."""
        whole = replace(self)
        for name, own in list(vars(self).items())[1:]:
            added = getattr(other, name)
            vars(whole)[name] = own + added if type(own) is list else np.concatenate((own, added))
        return whole

    @cached_property
    def is_alphabetic(self) -> Bools:
        return as_bools(map(str.isalpha, self.forms))

    @cached_property
    def is_number(self) -> Bools:
        flags = ~self.is_alphabetic
        others = flags.nonzero()[0]
        flags[others] = [bool(NUMBER.fullmatch(self.forms[row])) for row in others.tolist()]
        return flags

    @cached_property
    def is_elided(self) -> Bools:
        """Words like l' and dell', which never begin or end a keyphrase."""
        if not self.tokenizer.elisions:
            return np.zeros(len(self), np.bool_)
        return as_bools([form[-1] == "'" for form in self.forms])

    @cached_property
    def is_stop(self) -> Bools:
        return as_bools(map(self.tokenizer.stop_keys.__contains__, self.forms)) | self.is_elided

    @cached_property
    def is_capitalised(self) -> Bools:
        return as_bools([spelling[0].isupper() for spelling in self.spellings])

    @cached_property
    def is_upper(self) -> Bools:
        return as_bools(map(str.isupper, self.spellings))

    @cached_property
    def form_hashes(self) -> Hashes:
        return hash_strings(self.forms)

    @cached_property
    def key_hashes(self) -> Hashes:
        """What a reference counts: the keys, with all numbers as one."""
        hashes = self.form_hashes if self.keys == self.forms else hash_strings(self.keys)
        return np.where(self.is_number, _NUMBER_HASH, hashes)

    @cached_property
    def stems(self) -> list[str]:
        """See `Tokenizer.stems`."""
        return self.tokenizer.stems(self.keys, self.forms)

    @cached_property
    def stem_hashes(self) -> Hashes:
        return hash_strings(self.stems)


@dataclass(frozen=True, eq=False)
class Batch:
    """Where several texts stand in the one that joins them."""

    starts: Ints  # in characters, and where one more would start
    edited: Mapping[int, Edited]  # by number, those that cleaning has changed


def _by_token(by_spelling: Callable[[Vocabulary], T]) -> cached_property[T]:
    """A vocabulary's array as a property of `Tokens`, with an entry for each token."""
    return cached_property(lambda tokens: by_spelling(tokens.vocabulary).take(tokens.types))


@dataclass(frozen=True, eq=False)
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

    is_number = _by_token(lambda vocabulary: vocabulary.is_number)
    is_elided = _by_token(lambda vocabulary: vocabulary.is_elided)
    is_stop = _by_token(lambda vocabulary: vocabulary.is_stop)
    is_capitalised = _by_token(lambda vocabulary: vocabulary.is_capitalised)
    is_upper = _by_token(lambda vocabulary: vocabulary.is_upper)
    form_hashes = _by_token(lambda vocabulary: vocabulary.form_hashes)
    key_hashes = _by_token(lambda vocabulary: vocabulary.key_hashes)
    stem_hashes = _by_token(lambda vocabulary: vocabulary.stem_hashes)

    def __len__(self) -> int:
        return len(self.types)

    @property
    def tokenizer(self) -> WordRules:
        return self.vocabulary.tokenizer

    @property
    def text(self) -> str:
        return self.source.text

    @property
    def keys(self) -> list[str]:
        return self.vocabulary.keys

    @property
    def forms(self) -> list[str]:
        return self.vocabulary.forms

    @property
    def stems(self) -> list[str]:
        return self.vocabulary.stems

    @cached_property
    def text_starts(self) -> Ints:
        """Where each document starts in `text`, and where one more would."""
        return self.batch.starts if self.batch else np.array((0, len(self.text) + len(SEPARATOR)))

    @cached_property
    def documents(self) -> Segments:
        if not self.batch:
            return Segments.single(len(self))
        return Segments(self.starts.searchsorted(self.batch.starts))

    @cached_property
    def positions(self) -> Ints:
        """Each token's place in its own document."""
        return np.arange(len(self)) - self.documents.spread(self.documents.bounds[:-1])

    def first_alike(self, by_type: list[str]) -> Ints:
        """For each token, the first of its document whose type has the same string."""
        strings, numbers = intern(by_type)
        return self.documents.first_alike(numbers.take(self.types), len(strings))

    def spans(self, firsts: Ints, lasts: Ints) -> tuple[tuple[int, int], ...]:
        """Where these ranges of tokens, ordered by document, are in the callers' texts."""
        starts, ends = self.starts.take(firsts), self.ends.take(lasts)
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

    @cached_property
    def is_joined(self) -> Bools:
        """Whether nothing but space separates each token from the one before it."""
        return np.asarray(self.breaks == 0)

    @cached_property
    def room(self) -> Ints:
        """The length of the longest phrase that can start at each token."""
        return room_before_breaks(self.breaks)
