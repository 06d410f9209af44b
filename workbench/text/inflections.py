"""Tell the forms of one word from different words that share a stem.

A stemmer gives `general` and `generator` one stem. A language's rules cut only what inflection
adds, which leaves a word's base. Forms of one word have the same stem and the same base.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.arrays import Floats, Hashes, extend_hashes, hash_strings
from workbench.text.characters import Memo, strip_accents
from workbench.text.matching import Matcher
from workbench.text.tokens import Tokens
from workbench.text.words import intern

Rules = tuple[tuple[str, str], ...]  # regular expressions with their replacements

_WORDS_REMEMBERED = 100_000
_LONGEST_WORD = 60


@dataclass(frozen=True)
class Inflections:
    """A language's `inflections.toml`. Without rules, each stem is one word."""

    nouns: Rules = ()
    others: Rules = ()  # they follow those of nouns, for adjectives and verbs

    def base(self, form: str, is_noun: bool = True) -> str:
        if not self.nouns:
            return ""
        return self._as_noun[form] if is_noun else self._as_other[self._as_noun[form]]

    @property
    def _as_noun(self) -> Memo[str]:
        return _bases(self.nouns)

    @property
    def _as_other(self) -> Memo[str]:
        return _bases(self.others)

    def hashes(self, tokens: Tokens, noun: Floats) -> Hashes:
        """For each token, a hash that the forms of its word share within the document.

        `noun` is each token's probability of being one. So the noun `meeting` stays apart from
        `meet`, and the verb does not.
        """
        if not self.nouns:
            return tokens.stem_hashes
        firsts = tokens.first_with_stem
        is_varied = np.bincount(firsts, tokens.key_hashes != tokens.key_hashes.take(firsts)) > 0
        if not len(places := is_varied.take(firsts).nonzero()[0]):
            return tokens.stem_hashes
        types, rows = np.unique(tokens.types.take(places), return_inverse=True)
        forms = map(tokens.keys.__getitem__, types.tolist())
        bases, numbers = intern(list(map(self._as_noun.__getitem__, forms)))
        numbers = numbers.take(rows)
        # All forms of a possible noun vote together, so that one wrong tag does not part them.
        voters = np.unique(firsts.take(places) * len(bases) + numbers, return_inverse=True)[1]
        is_other = np.bincount(voters, noun.take(places) - 0.5).take(voters) < 0
        others = numbers[is_other].tolist()  # these get a second base, by the further rules
        numbers[is_other] = len(bases) + np.arange(len(others))
        bases += map(self._as_other.__getitem__, map(bases.__getitem__, others))
        hashes = tokens.stem_hashes.copy()
        hashes[places] = extend_hashes(hashes.take(places), hash_strings(bases).take(numbers))
        return hashes


@dataclass(frozen=True)
class WordMatcher(Matcher):
    """As matching by stem, but `university` does not match `universe`."""

    inflections: Inflections = Inflections()
    strips_accents: bool = False

    def key(self, phrase: str, stemmed: bool = False) -> str:
        forms = Matcher(None, "exact").key(phrase)
        forms = strip_accents(forms) if self.strips_accents else forms
        bases = map(_bases(self.inflections.nouns).__getitem__, forms.split())
        return " ".join(map("{}/{}".format, super().key(phrase).split(), bases))


@lru_cache(maxsize=64)
def _bases(rules: Rules) -> Memo[str]:
    compiled = [(re.compile(pattern).sub, replacement) for pattern, replacement in rules]

    def base(form: str) -> str:
        # A pattern that ends in $ takes quadratic time on some long runs of letters.
        for replace, replacement in compiled if len(form) <= _LONGEST_WORD else ():
            form = replace(replacement, form)
        return form

    return Memo(base, _WORDS_REMEMBERED)
