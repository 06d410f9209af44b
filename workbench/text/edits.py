"""A text with some stretches replaced, which can still point into the original."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.arrays import Ints

Edit: TypeAlias = tuple[int, int, str]  # a start, an end, and what replaces the text between


@dataclass(slots=True, eq=False)  # not frozen, which would take five times as long to make
class Edited:
    original: str
    text: str
    # For each round of edits, their old starts, old ends, new starts and new ends.
    rounds: tuple[Ints, ...] = ()

    @classmethod
    def of(cls, text: str) -> "Edited":
        return cls(text, text)

    def with_edits(self, edits: Iterable[Edit]) -> "Edited":
        """The edits come in the text's order, and do not overlap."""
        pieces: list[str] = []
        places = [(0, 0, 0, 0)]
        for start, end, new in edits:
            if new != self.text[start:end]:
                _, done, _, length = places[-1]
                pieces += self.text[done:start], new
                length += start - done
                places.append((start, end, length, length + len(new)))
        if not pieces:
            return self
        text = "".join(pieces) + self.text[places[-1][1] :]
        return Edited(self.original, text, (*self.rounds, np.array(places).T))

    def sub(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> "Edited":
        return self.with_edits((*each.span(), new(each)) for each in pattern.finditer(self.text))

    def source_spans(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Where these spans are in the original. One that touches a replacement has all of it."""
        for old_starts, old_ends, new_starts, new_ends in reversed(self.rounds):
            edit = new_starts.searchsorted(starts, "right") - 1
            past = starts - new_ends[edit]
            starts = np.where(past < 0, old_starts[edit], old_ends[edit] + past)
            edit = np.maximum(new_starts.searchsorted(ends) - 1, 0)
            ends = old_ends[edit] + np.maximum(ends - new_ends[edit], 0)
        return starts, ends
