"""What the ranker knows of a word from its spelling alone. It is remembered for later texts."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from workbench.arrays import Bools, Floats, Ints, hash_strings
from workbench.language import WORD_CLASSES, Filler, Language
from workbench.methods.ranker import words
from workbench.methods.ranker.filler import filler_flags
from workbench.reference.counts import Reference
from workbench.text.inflections import Inflections
from workbench.text.tokens import Tokens, Vocabulary, WordRules
from workbench.text.word_classes import WordClasses, load_word_classes

_Entry: TypeAlias = tuple[str, str, str]  # of a vocabulary: a spelling, its form and its key
_Facts: TypeAlias = tuple[str, bytes]  # its stem, and a record of `_layout`

# Properties of a `Vocabulary` that are remembered too.
_FLAGS = ("is_number", "is_elided", "is_stop", "is_capitalised", "is_upper")
_HASHES = ("key_hashes", "stem_hashes", "ending_hashes")
_KINDS_OF_GROUP = hash_strings(("stem", "family", "ending", "kin"))  # added, to keep them apart
_MOST_ENTRIES, _MOST_SOURCES = 60_000, 32  # in all. An entry takes about 600 bytes
_LONGEST_REMEMBERED = 60  # characters
_NOTHING: _Facts = ("", b"")
_REMEMBERED: "dict[Sources, dict[_Entry, _Facts]]" = {}


class Spellings(NamedTuple):
    """Each array has a column for each token, but `vectors` has a row."""

    flags: Bools  # whether it is a single capital, and then the rows of `filler_flags`
    figures: Floats  # a row for each of `words.FIGURES`
    alike: Ints  # the document's first token with the same stem, family, ending, and `kin`
    vectors: Floats  # for `WordClasses.probabilities`


class Sources(NamedTuple):
    """All that the facts of a spelling depend on."""

    tokenizer: WordRules
    filler: Filler
    inflections: Inflections
    classes: WordClasses | None
    reference: Reference | None  # without one, the figures are 0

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

    def look_up(self, tokens: Tokens) -> Spellings:
        """Also fills in the lazy properties of the tokens, which spares them that work."""
        vocabulary, types = tokens.vocabulary, tokens.types
        stems, packed = zip(*self._recall(vocabulary), strict=True)
        records = np.frombuffer(b"".join(packed), self._layout())
        flags, hashes = records["flags"].T.take(types, 1), records["hashes"].T.copy()
        vars(vocabulary).update(zip(_HASHES, hashes, strict=True), stems=list(stems))
        vars(tokens).update(zip(_FLAGS, flags, strict=False))
        return Spellings(
            flags[len(_FLAGS) :],
            records["figures"].T.take(types, 1),
            tokens.first_alike(records["groups"].T.take(types, 1)),
            records["vector"].take(types, 0),
        )

    def _recall(self, vocabulary: Vocabulary) -> list[_Facts]:
        """Threads need no lock, since an entry never changes and each is read only once."""
        known = _REMEMBERED.setdefault(self, {})
        entries = list(zip(vocabulary.spellings, vocabulary.forms, vocabulary.keys, strict=True))
        found = list(map(known.get, entries, repeat(_NOTHING)))
        if new := [place for place, facts in enumerate(found) if facts is _NOTHING]:
            columns = map(list, zip(*[entries[place] for place in new], strict=True))
            learned = self._work_out(Vocabulary(self.tokenizer, *columns))
            for place, facts in zip(new, learned, strict=True):
                found[place] = facts
                if len(entries[place][0]) <= _LONGEST_REMEMBERED:
                    known[entries[place]] = facts
            sizes = list(map(len, list(_REMEMBERED.values())))
            if sum(sizes) > _MOST_ENTRIES or len(sizes) > _MOST_SOURCES:
                _REMEMBERED.clear()
        return found

    def _work_out(self, vocabulary: Vocabulary) -> Iterator[_Facts]:
        records = np.zeros(len(vocabulary), self._layout())
        is_letter = [len(word) == 1 and word.isupper() for word in vocabulary.spellings]
        filler = filler_flags(vocabulary, self.filler, self.inflections)
        records["flags"].T[:] = *[getattr(vocabulary, name) for name in _FLAGS], is_letter, *filler
        records["hashes"].T[:] = [getattr(vocabulary, name) for name in _HASHES]
        groups = (*words.groups(vocabulary), self.inflections.kin(vocabulary.stems))
        hashes = hash_strings(chain.from_iterable(groups)).reshape(len(groups), -1)
        records["groups"] = hashes.T + _KINDS_OF_GROUP
        if self.reference:
            records["figures"] = words.figures(vocabulary, self.reference).T
        if self.classes:
            records["vector"] = self.classes.vectors_of(vocabulary)
        return zip(vocabulary.stems, records.view(f"V{records.itemsize}").tolist(), strict=True)

    def _layout(self) -> np.dtype[np.void]:
        return _layout(self.classes.vectors.shape[1] if self.classes else 0)


@cache
def _layout(vector_size: int) -> np.dtype[np.void]:
    fields = [
        ("hashes", np.uint64, (len(_HASHES),)),
        ("groups", np.uint64, _KINDS_OF_GROUP.shape),
        ("figures", np.float64, (len(words.FIGURES),)),
        ("vector", np.float32, (vector_size,)),
        ("flags", np.bool_, (len(_FLAGS) + 4,)),
    ]
    return np.dtype(fields, align=True)
