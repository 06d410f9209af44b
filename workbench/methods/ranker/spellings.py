"""What the ranker knows of a word from its spelling alone. It is remembered for later texts."""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from workbench.arrays import Array, Bools, as_bools, hash_strings
from workbench.language import Filler
from workbench.methods.ranker import words
from workbench.methods.ranker.filler import filler_flags
from workbench.reference.counts import Reference
from workbench.text.inflections import Inflections
from workbench.text.tokens import Tokens, Vocabulary, WordRules
from workbench.text.word_classes import WordClasses

_FLAGS = ("is_number", "is_elided", "is_stop", "is_capitalised", "is_upper")  # of a Vocabulary
_HASHES = ("key_hashes", "stem_hashes", "ending_hashes")
_GROUPS = hash_strings(("stem", "family", "ending", "kin"))  # added, so that no two share a hash
_MOST_WORDS, _MOST_SOURCES = 60_000, 32  # in all. A word takes about 500 bytes
_LONGEST_WORD = 500  # characters. A longer one would undo that bound
_REMEMBERED: "dict[Sources, dict[str, tuple[str, bytes]]]" = {}  # each spelling's stem and record


class Sources(NamedTuple):
    """All that a spelling's record depends on."""

    tokenizer: WordRules
    filler: Filler
    inflections: Inflections
    classes: WordClasses | None
    reference: Reference | None = None  # without one, the figures are 0
    is_promoted: bool = False  # whether the words are stop words that a text uses as names

    def records(self, vocabulary: Vocabulary) -> Array:
        """A record of `_layout` for each spelling. The vocabulary gets its `stems` too."""
        # Threads need no lock: no entry ever changes, and a forgotten dict is never emptied.
        known, spellings = _REMEMBERED.setdefault(self, {}), vocabulary.spellings
        layout = _layout(self.classes.vectors.shape[1] if self.classes else 0)
        if new := [place for place, spelling in enumerate(spellings) if spelling not in known]:
            added = vocabulary.select(new)
            known.update(zip(added.spellings, self._work_out(added, layout), strict=True))
            sizes = list(map(len, list(_REMEMBERED.values())))
            is_full = sum(sizes) > _MOST_WORDS or len(sizes) > _MOST_SOURCES
            if is_full or max(map(len, added.spellings)) > _LONGEST_WORD:
                _REMEMBERED.clear()
        found = list(map(known.__getitem__, spellings))
        vars(vocabulary)["stems"] = list(map(itemgetter(0), found))
        return np.frombuffer(b"".join(map(itemgetter(1), found)), layout)

    def _work_out(self, vocabulary: Vocabulary, layout: DTypeLike) -> Iterator[tuple[str, bytes]]:
        records = np.zeros(len(vocabulary), layout)
        flags = [getattr(vocabulary, name) for name in _FLAGS]
        flags.append(as_bools([len(word) == 1 and word.isupper() for word in vocabulary.spellings]))
        records["flags"].T[:] = flags + filler_flags(vocabulary, self.filler, self.inflections)
        records["hashes"].T[:] = [getattr(vocabulary, name) for name in _HASHES]
        groups = chain(*words.groups(vocabulary), self.inflections.kin(vocabulary.stems))
        records["groups"] = hash_strings(groups).reshape(len(_GROUPS), -1).T + _GROUPS
        if self.reference:
            records["figures"] = words.figures(vocabulary, self.reference).T
        if self.classes:
            records["vector"] = self.classes.vectors_of(vocabulary)
        return zip(vocabulary.stems, records.view(f"V{records.itemsize}").tolist(), strict=True)


def fill_in(tokens: Tokens, records: Array) -> Bools:
    """Spare the tokens the work of their lazy properties. Returns the other flags, by token."""
    flags = records["flags"].T.take(tokens.types, 1)
    vars(tokens).update(zip(_FLAGS, flags, strict=False))
    vars(tokens.vocabulary).update(zip(_HASHES, records["hashes"].T.copy(), strict=False))
    return flags[len(_FLAGS) :]


@cache
def _layout(vector_size: int) -> np.dtype[np.void]:
    fields = [
        ("hashes", np.uint64, (len(_HASHES),)),
        ("groups", np.uint64, (len(_GROUPS),)),
        ("figures", np.float64, (len(words.FIGURES),)),
        ("vector", np.float32, (vector_size,)),  # for `WordClasses`
        ("flags", np.bool_, (len(_FLAGS) + 4,)),  # then: a single capital, and `filler_flags`
    ]
    return np.dtype(fields, align=True)
