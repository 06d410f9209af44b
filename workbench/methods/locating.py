"""Find where the phrases that another tool returns stand in the text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Hashes, hash_strings
from workbench.methods.base import Keyphrase
from workbench.methods.document import Document, Need
from workbench.text.tokens import Tokens
from workbench.text.words import Break


@dataclass(frozen=True, eq=False)
class _Locator:
    tokens: Tokens

    def spans(self, phrase: str) -> tuple[tuple[int, int], ...]:
        """Whatever the case and the spacing. Empty for a phrase that the text lacks."""
        wanted, tokens = self.tokens.tokenizer.tokenize(phrase), self.tokens
        if not 0 < len(wanted) <= len(tokens):
            return ()
        words = _form_hashes(wanted)
        places = np.flatnonzero(self._words[: len(tokens) - len(words) + 1] == words[0])
        for step in range(1, len(words)):
            joined = tokens.breaks[places + step] == Break.NONE
            alike = joined == (wanted.breaks[step] == Break.NONE)
            places = places[alike & (self._words[places + step] == words[step])]
        return tokens.spans(places, places + len(words) - 1)

    @cached_property
    def _words(self) -> Hashes:
        return _form_hashes(self.tokens)


def located_keyphrases(
    scored: Iterable[tuple[str, float]], document: Document
) -> Iterator[Keyphrase]:
    """Phrases and their scores, with their spans. The text is tokenized when the first is read."""
    locator = _Locator(document.tokens(Need.NOTHING))
    yield from (Keyphrase(phrase, score, locator.spans(phrase)) for phrase, score in scored)


def _form_hashes(tokens: Tokens) -> Hashes:
    return hash_strings(tokens.forms)[tokens.types]
