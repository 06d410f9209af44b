"""Tell the forms of one word from different words.

A stemmer gives `general` and `generator` one stem. A language's rules cut only what inflection
adds, which leaves a word's base. Forms of one word have the same base. In the rankers, or if the
base is short, they also have the same stem but for what the stemmer has left of an ending.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Floats, Hashes, Ints
from workbench.text.characters import Memo, strip_accents
from workbench.text.matching import Matcher
from workbench.text.tokens import Tokens

Rules = tuple[tuple[str, str], ...]  # regular expressions with their replacements

_WORDS_REMEMBERED = 100_000
_LONGEST_WORD = 60
_FORMS = Matcher(None, "exact")


@dataclass(frozen=True)
class Inflections:
    """A language's `inflections.toml`. Without rules, each stem is one word."""

    nouns: Rules = ()
    others: Rules = ()  # they follow those of nouns, for adjectives and verbs
    ending_letters: str = ""  # which the stemmer may leave at the end of some forms' stems
    enough_letters: int = 0  # of a base. With fewer, the stems must be the very same
    deciding_letters: int = _LONGEST_WORD  # of a base that needs no stem, in `WordMatcher`
    verbs: Rules = ()  # these three are for a collection's tags, where no stem checks them
    adjectives: Rules = ()
    doubtful: Rules = ()

    def base(self, form: str, is_noun: bool = True) -> str:
        if not self.nouns:
            return ""
        as_noun, as_other = self._memos
        return as_noun[form] if is_noun else as_other[as_noun[form]]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        """Pickle no remembered bases."""
        return type(self), astuple(self)

    @cached_property
    def _memos(self) -> tuple[Memo[str], Memo[str]]:
        return bases(self.nouns), bases(self.others)

    def word(self, form: str, stem: str, is_noun: bool = True) -> str:
        """A string that the forms of one word share."""
        base = self.base(form, is_noun)
        stem = stem.rstrip(self.ending_letters) if len(base) >= self.enough_letters else stem
        return f"{stem}/{base}"

    def kin(self, stems: list[str]) -> list[str]:
        """Strings that the forms of one word share, and some other words too."""
        return [stem.rstrip(self.ending_letters) for stem in stems]

    def hashes(self, tokens: Tokens, kin: Ints, noun: Floats) -> Hashes:
        """For each token, a hash that the forms of its word share within the document.

        `kin` is the first token with the same `kin`, and `noun` each token's probability of being
        one. So the noun `meeting` stays apart from `meet`, and the verb does not.
        """
        # The rules are slow, and most words have no other form beside them.
        differing = kin[tokens.key_hashes != tokens.key_hashes[kin]]
        if not (self.nouns and len(differing)):
            return tokens.stem_hashes
        places = np.bincount(differing, minlength=len(kin))[kin].nonzero()[0]
        types = tokens.types[places]
        hashes = self._of_types(tokens, types, is_noun=True)
        # All forms of a possible noun vote together, so that one wrong tag does not part them.
        in_document = hashes + kin[places].view(np.uint64)
        order = in_document.argsort(kind="stable")
        firsts = order[in_document[order].searchsorted(in_document)]
        if len(others := (np.bincount(firsts, noun[places] - 0.5)[firsts] < 0).nonzero()[0]):
            hashes[others] = self._of_types(tokens, types[firsts[others]], is_noun=False)
        result = tokens.stem_hashes.copy()
        result[places] = hashes
        return result

    def _of_types(self, tokens: Tokens, types: Ints, is_noun: bool) -> Hashes:
        """The hash of each one's `word`."""
        distinct, keys, stems = np.bincount(types).nonzero()[0], tokens.keys, tokens.stems
        hashes = np.empty(len(keys), np.uint64)
        hashes[distinct] = [self._hash(keys[n], stems[n], is_noun) for n in distinct.tolist()]
        return hashes[types]

    @cached_property
    def _hash(self) -> Callable[[str, str, bool], int]:
        remembered = lru_cache(_WORDS_REMEMBERED)
        return remembered(lambda *word: xxh3_64_intdigest(self.word(*word).encode()))


@dataclass(frozen=True)
class WordMatcher(Matcher):
    """As matching by stem, but `university` does not match `universe`."""

    inflections: Inflections = Inflections()
    strips_accents: bool = False
    clitics: str = "(?!)"  # a pattern for endings after a sign, as in Newton's and EU:n

    def keys(self, phrases: Iterable[str]) -> list[str]:
        phrases = list(map(re.compile(self.clitics).sub, repeat(""), phrases))
        return list(map(self._key, _FORMS.keys(phrases), super().keys(phrases)))

    def key(self, phrase: str, stemmed: bool = False) -> str:
        phrase = re.sub(self.clitics, "", phrase)
        return self._key(_FORMS.key(phrase), super().key(phrase))

    def _key(self, forms: str, stems: str) -> str:
        forms = strip_accents(forms) if self.strips_accents else forms
        return " ".join(map(self._word, forms.split(), stems.split()))

    def _word(self, form: str, stem: str) -> str:
        """A long or listed base is proof enough, so `mice` can join `mouse`."""
        base = self.inflections.base(form)
        decides = len(base) >= self.inflections.deciding_letters or base.endswith(".")
        return base if decides else self.inflections.word(form, stem)


@lru_cache(maxsize=64)
def bases(rules: Rules) -> Memo[str]:
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def base(form: str) -> str:
        # A pattern that ends in $ takes quadratic time on some long runs of letters.
        for pattern, replacement in compiled if len(form) <= _LONGEST_WORD else ():
            if pattern.search(form):  # several times as fast as a `sub` that finds nothing
                form = pattern.sub(replacement, form)
        return form

    return Memo(base, _WORDS_REMEMBERED)
