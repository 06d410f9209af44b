"""Tell the forms of one word from different words that share a stem.

A stemmer gives `general` and `generator` one stem. A language's rules cut only what inflection
adds, which leaves a word's base. Forms of one word have the same stem and the same base.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.arrays import Floats, Hashes, Ints, extend_hashes, hash_strings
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
        rules = self.nouns if is_noun else self.nouns + self.others
        return _bases(rules)[form] if self.nouns else ""

    def word(self, form: str, stem: str) -> str:
        """The stem, and what sets this noun apart from others with that stem: `gener ator`."""
        base = self.base(form)
        return f"{stem} {'' if stem.startswith(base) else base.removeprefix(stem)}"

    def hashes(self, tokens: Tokens, noun: Floats) -> Hashes:
        """For each token, a hash that the forms of its word share within the document.

        `noun` is each token's probability of being one. So the noun `meeting` stays apart from
        `meet`, and the verb does not.
        """
        if not self.nouns:
            return tokens.stem_hashes
        firsts = first_alike(tokens, tokens.stems)
        is_varied = np.bincount(firsts, tokens.key_hashes != tokens.key_hashes.take(firsts)) > 0
        if not len(places := is_varied.take(firsts).nonzero()[0]):
            return tokens.stem_hashes
        types, rows = np.unique(tokens.types.take(places), return_inverse=True)
        forms = [tokens.keys[word] for word in types.tolist()]
        as_noun, as_other = (
            list(map(_bases(rules).__getitem__, forms))
            for rules in (self.nouns, self.nouns + self.others)
        )
        # All forms of a possible noun vote together, so that one wrong tag does not part them.
        pairs = firsts.take(places) * len(forms) + intern(as_noun)[1].take(rows)
        voters = np.unique(pairs, return_inverse=True)[1]
        is_other = np.bincount(voters, noun.take(places) - 0.5).take(voters) < 0
        bases = hash_strings(as_noun + as_other).take(rows + len(forms) * is_other)
        hashes = tokens.stem_hashes.copy()
        hashes[places] = extend_hashes(hashes.take(places), bases)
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


def first_alike(tokens: Tokens, by_type: list[str]) -> Ints:
    """For each token, the first of its document whose type has the same string."""
    strings, numbers = intern(by_type)
    return tokens.documents.first_alike(numbers.take(tokens.types), len(strings))


@lru_cache(maxsize=64)
def _bases(rules: Rules) -> Memo[str]:
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def base(form: str) -> str:
        # A pattern that ends in $ takes quadratic time on some long runs of letters.
        for pattern, replacement in compiled if len(form) <= _LONGEST_WORD else ():
            form = pattern.sub(replacement, form) if pattern.search(form) else form
        return form

    return Memo(base, _WORDS_REMEMBERED)
