"""Tell the forms of one word from different words.

A stemmer gives `general` and `generator` one stem. A language's rules cut only what inflection
adds, which leaves a word's base. Forms of one word have the same base. A short base proves too
little, so then they must have the same stem too.
"""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Self

import numpy as np

from workbench.arrays import Floats, Hashes, hash_strings
from workbench.text.characters import Memo, strip_accents
from workbench.text.matching import Matcher
from workbench.text.tokenizer import STOP_MARK
from workbench.text.tokens import Tokens

Rules = tuple[tuple[str, str], ...]  # regular expressions with their replacements

_WORDS_REMEMBERED = 100_000
_LONGEST_WORD = 60


@dataclass(frozen=True)
class Inflections:
    """A language's `inflections.toml`. Without rules, each stem is one word."""

    nouns: Rules = ()
    others: Rules = ()  # they follow those of nouns, for adjectives and verbs
    enough_letters: int = _LONGEST_WORD  # of a base that needs no common stem

    def base(self, form: str, is_noun: bool = True) -> str:
        if not self.nouns:
            return ""
        return self._as_noun[form] if is_noun else self._as_other[self._as_noun[form]]

    def __reduce__(self) -> tuple[type[Self], tuple[Rules, Rules, int]]:
        """Pickle no remembered bases."""
        return type(self), (self.nouns, self.others, self.enough_letters)

    @cached_property
    def _as_noun(self) -> Memo[str]:
        return _bases(self.nouns)

    @cached_property
    def _as_other(self) -> Memo[str]:
        return _bases(self.others)

    def words(self, forms: list[str], stems: list[str]) -> list[str]:
        """For each form, a string that it shares with the other forms of its noun."""
        pairs, enough = (
            zip(map(self._as_noun.__getitem__, forms), stems, strict=True),
            self.enough_letters,
        )
        return [
            base if len(base) >= enough and stem[-1] != STOP_MARK else f"{stem}/{base}"
            for base, stem in pairs
        ]

    def hashes(self, tokens: Tokens, noun: Floats) -> Hashes:
        """For each token, a hash that the forms of its word share within the document.

        `noun` is each token's probability of being one. So the noun `meeting` stays apart from
        `meet`, and the verb does not.
        """
        if not self.nouns:
            return tokens.stem_hashes
        words = self.words(tokens.keys, tokens.stems)
        hashes = hash_strings(words).take(tokens.types)
        of_word, of_stem = tokens.first_alike(words), tokens.first_with_stem
        shares_stem = np.bincount(of_stem, of_word != of_word.take(of_stem)).take(of_stem) > 0
        # All forms of a possible noun vote together, so that one wrong tag does not part them.
        is_other = np.bincount(of_word, noun - 0.5, len(tokens)) < 0
        others = (is_other & shares_stem).nonzero()[0]
        forms = ((tokens.keys[word], tokens.stems[word]) for word in tokens.types[others].tolist())
        hashes[others] = hash_strings(list(starmap(self._other_word, forms)))
        return hashes.take(of_word)

    def _other_word(self, form: str, stem: str) -> str:
        """As `words`, so that the verb "printed" joins "print" however that is tagged."""
        base = self.base(form, is_noun=False)
        is_enough = len(base) >= self.enough_letters and base.startswith(stem)
        return base if is_enough else f"{stem}/{base}"


@dataclass(frozen=True)
class WordMatcher(Matcher):
    """As matching by stem, but `university` does not match `universe`."""

    inflections: Inflections = Inflections()
    strips_accents: bool = False

    def key(self, phrase: str, stemmed: bool = False) -> str:
        forms = Matcher(None, "exact").key(phrase)
        forms = strip_accents(forms) if self.strips_accents else forms
        return " ".join(self.inflections.words(forms.split(), super().key(phrase).split()))


@lru_cache(maxsize=64)
def _bases(rules: Rules) -> Memo[str]:
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def base(form: str) -> str:
        # A pattern that ends in $ takes quadratic time on some long runs of letters.
        for pattern, replacement in compiled if len(form) <= _LONGEST_WORD else ():
            if pattern.search(form):  # several times as fast as a `sub` that finds nothing
                form = pattern.sub(replacement, form)
        return form

    return Memo(base, _WORDS_REMEMBERED)
