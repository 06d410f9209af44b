"""What the ranker knows of a word from its spelling alone. It is remembered for later texts."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, repeat
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from workbench.arrays import Array, Bools, as_bools, hash_strings
from workbench.language import WORD_CLASSES, Filler, Language
from workbench.methods.ranker import words
from workbench.methods.ranker.filler import filler_flags
from workbench.reference.counts import Reference
from workbench.text.inflections import Inflections
from workbench.text.tokens import Tokens, Vocabulary, WordRules
from workbench.text.word_classes import WordClasses, load_word_classes

_Facts: TypeAlias = tuple[str, bytes]  # a spelling's stem, and its record

# Properties of a `Vocabulary` that are remembered too.
_FLAGS = ("is_number", "is_elided", "is_stop", "is_capitalised", "is_upper")
_HASHES = ("key_hashes", "stem_hashes", "ending_hashes")
_KINDS_OF_GROUP = hash_strings(("stem", "family", "ending", "kin"))  # added, to keep them apart
_MOST_ENTRIES, _MOST_SOURCES = 60_000, 32  # in all. An entry takes about 600 bytes
_LONGEST_REMEMBERED = 60  # characters
_NOTHING: _Facts = ("", b"")
_REMEMBERED: "dict[Sources, dict[str, _Facts]]" = {}


class Spellings(NamedTuple):
    """The facts of each entry of a vocabulary."""

    stems: list[str]
    records: Array  # see `_layout`

    def extended(self, other: "Spellings") -> "Spellings":
        return Spellings(self.stems + other.stems, np.concatenate((self.records, other.records)))

    def by_token(self, field: str, tokens: Tokens) -> Array:
        """The field of the records, with a column for each token."""
        return self.records[field].T.take(tokens.types, 1)

    def fill_in(self, tokens: Tokens) -> Bools:
        """Spare the tokens the work of their lazy properties. Returns the flags that are left."""
        flags, hashes = self.by_token("flags", tokens), self.records["hashes"].T.copy()
        vars(tokens.vocabulary).update(zip(_HASHES, hashes, strict=False), stems=self.stems)
        vars(tokens).update(zip(_FLAGS, flags, strict=False))
        return flags[len(_FLAGS) :]


class Sources(NamedTuple):
    """All that the facts of a spelling depend on."""

    tokenizer: WordRules
    filler: Filler
    inflections: Inflections
    classes: WordClasses | None
    reference: Reference | None  # without one, the figures are 0
    is_promoted: bool = False  # whether they are stop words that a text uses as names

    @classmethod
    def of(
        cls,
        tokens: Tokens,
        language: Language,
        inflections: Inflections,
        reference: Reference | None,
    ) -> Self:
        path = language.data_file(WORD_CLASSES)
        classes = load_word_classes(path) if path else None
        return cls(tokens.tokenizer, language.filler, inflections, classes, reference)

    def look_up(self, vocabulary: Vocabulary) -> Spellings:
        """Threads need no lock, since facts never change and each is read only once."""
        known, spellings = _REMEMBERED.setdefault(self, {}), vocabulary.spellings
        found = list(map(known.get, spellings, repeat(_NOTHING)))
        if new := [place for place, facts in enumerate(found) if facts is _NOTHING]:
            for place, facts in zip(new, self._work_out(vocabulary.select(new)), strict=True):
                found[place] = facts
                if len(spellings[place]) <= _LONGEST_REMEMBERED:
                    known[spellings[place]] = facts
            sizes = list(map(len, list(_REMEMBERED.values())))
            if sum(sizes) > _MOST_ENTRIES or len(sizes) > _MOST_SOURCES:
                _REMEMBERED.clear()
        records = np.frombuffer(b"".join([record for _, record in found]), _layout(self.classes))
        return Spellings([stem for stem, _ in found], records)

    def _work_out(self, vocabulary: Vocabulary) -> Iterator[_Facts]:
        records = np.zeros(len(vocabulary), _layout(self.classes))
        is_letter = [len(word) == 1 and word.isupper() for word in vocabulary.spellings]
        filler = filler_flags(vocabulary, self.filler, self.inflections)
        flags = [getattr(vocabulary, name) for name in _FLAGS]
        records["flags"].T[:] = *flags, as_bools(is_letter), *filler
        records["hashes"].T[:] = [getattr(vocabulary, name) for name in _HASHES]
        groups = (*words.groups(vocabulary), self.inflections.kin(vocabulary.stems))
        hashes = hash_strings(chain.from_iterable(groups)).reshape(len(groups), -1)
        records["groups"] = hashes.T + _KINDS_OF_GROUP
        if self.reference:
            records["figures"] = words.figures(vocabulary, self.reference).T
        if self.classes:
            records["vector"] = self.classes.vectors_of(vocabulary)
        return zip(vocabulary.stems, records.view(f"V{records.itemsize}").tolist(), strict=True)


@lru_cache(_MOST_SOURCES)
def _layout(classes: WordClasses | None) -> np.dtype[np.void]:
    fields = [
        ("hashes", np.uint64, (len(_HASHES),)),
        ("groups", np.uint64, _KINDS_OF_GROUP.shape),
        ("figures", np.float64, (len(words.FIGURES),)),
        ("vector", np.float32, classes.vectors.shape[1:] if classes else (0,)),
        # After _FLAGS: whether it is a single capital, and the rows of `filler_flags`.
        ("flags", np.bool_, (len(_FLAGS) + 4,)),
    ]
    return np.dtype(fields, align=True)
