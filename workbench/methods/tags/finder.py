"""Find terms in texts, in any inflection, and with hyphens or spaces between their words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from xxhash import xxh3_64_digest

from workbench.arrays import (
    Bools,
    Hashes,
    HashIndex,
    Ints,
    as_bools,
    distinct,
    extend_hashes,
    hash_strings,
    offsets,
    ranges,
)
from workbench.language import Language
from workbench.methods.tags.vocabulary import Term
from workbench.reference.counts import open_starter
from workbench.text.matching import Matcher
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

_QUALIFIER = re.compile(r" \([^()]*\)$")  # as in "Mercury (planet)"
_RANGE = re.compile(r"(?<=\d)[-–](?=\d)")
_LONGEST = 24  # words, or characters in a script without spaces
_LONGEST_ACRONYM = 6
_WORDS_REMEMBERED = 200_000
_HASHES_BY_MATCHER: dict[Matcher, dict[str, bytes]] = defaultdict(dict)


class _Words:
    """The parts of tokens between hyphens. Hashes have two rows: of the word, and of its form."""

    def __init__(self, tokens: Tokens, matcher: Matcher) -> None:
        by_type = _word_hashes(tokens.keys, matcher)
        words = np.frombuffer(b"".join(by_type), np.uint64)
        sizes = np.fromiter(map(len, by_type), np.int64, len(by_type)) // words.itemsize
        counts = sizes.take(tokens.types)
        self.tokens = np.arange(len(tokens)).repeat(counts)
        words = words.take(ranges(offsets(sizes).take(tokens.types), counts))
        self.hashes = np.array((words, tokens.form_hashes.take(self.tokens)))
        breaks = tokens.breaks.take(self.tokens) * (np.diff(self.tokens, prepend=-1) > 0)
        # The hashes, mixed with the break before the word. A column of zeros ends them.
        self.linked = np.pad(self.hashes ^ breaks.astype(np.uint64), ((0, 0), (0, 1)))


def _word_hashes(tokens: list[str], matcher: Matcher) -> list[bytes]:
    """The hashes of each token's words. The keys of new tokens are made at once, and remembered."""
    if len(known := _HASHES_BY_MATCHER[matcher]) > _WORDS_REMEMBERED:
        known = _HASHES_BY_MATCHER[matcher] = {}  # another thread may still read the old one
    new = [token for token in tokens if token not in known]
    for token, key in zip(new, matcher.keys(new), strict=True):
        words = key.split() if matcher.spaced else key
        known[token] = b"".join(map(xxh3_64_digest, map(str.encode, words)))
    return list(map(known.__getitem__, tokens))


def _forms(term: Term) -> Iterator[str]:
    for name in (term.name, *term.synonyms):
        yield (bare := _QUALIFIER.sub("", name))
        if "-" in bare:
            yield bare.replace("-", "")
        if _RANGE.search(bare):
            yield from (_RANGE.sub(dash, bare) for dash in "-–")


def _doubtful_acronyms(
    forms: Sequence[tuple[int, str]], terms: Sequence[Term], language: Language
) -> Bools:
    """Flags a vocabulary's acronyms that are ordinary words too, as AIDS and ICE are."""
    long_names = [term.name for term in terms if len(term.name) > _LONGEST_ACRONYM]
    is_in_capitals = 2 * sum(map(str.isupper, long_names)) > len(long_names)
    flags = as_bools(
        form.isupper() and len(form) <= _LONGEST_ACRONYM and bool(terms[number].id)
        for number, form in forms
    )
    if starter := flags.any() and open_starter(language):
        hashes = hash_strings(language.tokenizer.forms([form for _, form in forms]))
        flags &= starter.look_up(hashes, np.ones(len(forms), np.int64)).counts > 0
    return flags & (not is_in_capitals)


class TermFinder:
    def __init__(self, terms: Sequence[Term], tokenizer: Tokenizer, language: Language) -> None:
        self._matcher = language.word_matcher
        numbered = [(number, form) for number, term in enumerate(terms) for form in _forms(term)]
        numbered = numbered or [(0, "")]
        numbers, forms = zip(*numbered, strict=True)
        tokens = tokenizer.tokenize_all(forms)
        words = _Words(tokens, self._matcher)
        sizes = np.bincount(tokens.documents.owners.take(words.tokens), minlength=len(forms))
        usable = ((sizes > 0) & (sizes <= _LONGEST)).nonzero()[0]
        sizes, starts = sizes.take(usable), offsets(sizes).take(usable)
        hashes = words.hashes.take(starts, 1)
        beginnings = [hashes[0].copy()]
        for length in range(1, sizes.max(initial=0)):
            longer = (sizes > length).nonzero()[0]
            following = words.linked.take(starts.take(longer) + length, 1)
            hashes[:, longer] = extend_hashes(hashes[:, longer], following)
            beginnings.append(hashes[0, longer])
        self._beginnings = HashIndex(distinct(np.concatenate(beginnings)))
        order = hashes[0].argsort(kind="stable")
        self._hashes, self._terms = hashes.take(order, 1), np.array(numbers)[usable[order]]
        self._needs_capital = _doubtful_acronyms(numbered, terms, language)[usable[order]]

    def find(self, tokens: Tokens, is_wanted: Bools) -> tuple[Ints, Ints, Ints]:
        """Each occurrence's term, first token and last token: by document, term and place.

        Of the terms at a place, those spelled as the text win.
        """
        words = _Words(tokens, self._matcher)
        edges = np.diff(words.tokens, prepend=-1, append=-1) != 0
        starts = edges[:-1].nonzero()[0]
        hashes = words.hashes.take(starts, 1)
        steps: list[tuple[Ints, Ints, Hashes]] = []
        while not steps or len(starts):
            begun = (self._beginnings.find(hashes[0]) >= 0).nonzero()[0]
            starts, hashes = starts.take(begun), hashes.take(begun, 1)
            ends = starts + len(steps) + 1
            steps.append((starts, ends, hashes))
            hashes = extend_hashes(hashes, words.linked.take(ends, 1))
        starts, ends, hashes = (np.concatenate(column, -1) for column in zip(*steps, strict=True))
        low, high = (self._hashes[0].searchsorted(hashes[0], side) for side in ("left", "right"))
        counts = (high - low) * edges.take(ends)
        places, entries = np.arange(len(low)).repeat(counts), ranges(low, counts)
        terms = self._terms.take(entries)
        firsts, lasts = words.tokens.take(starts[places]), words.tokens.take(ends[places] - 1)
        # "it" is no mention of IT. The ranker has told such names from stop words already.
        content = offsets((~tokens.is_stop).view(np.uint8))
        kept = is_wanted.take(terms) & (content.take(lasts + 1) > content.take(firsts))
        kept &= tokens.is_capitalised.take(firsts) | ~self._needs_capital.take(entries)
        is_spelled = kept & (self._hashes[1].take(entries) == hashes[1].take(places))
        kept &= is_spelled | (np.bincount(places, is_spelled).take(places) == 0)
        terms, firsts, lasts = terms[kept], firsts[kept], lasts[kept]
        order = np.lexsort((-lasts, firsts, terms, tokens.documents.owners.take(firsts)))
        terms, firsts, lasts = terms[order], firsts[order], lasts[order]
        # None may overlap an earlier or longer one of the same term.
        kept = np.ones(len(order), np.bool_)
        kept[1:] = (terms[1:] != terms[:-1]) | (firsts[1:] > lasts[:-1])
        return terms[kept], firsts[kept], lasts[kept]
