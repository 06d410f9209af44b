"""Candidate phrases: the occurrences of each, grouped. Phrases with the same stems may be one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Self, TypeAlias

import numpy as np

from workbench.arrays import (
    Bools,
    Hashes,
    Ints,
    Segments,
    extend_hashes,
    lazy,
    offsets,
    sort_in_groups,
)
from workbench.text.characters import tidy, tidy_all
from workbench.text.tokens import Tokens

Spans: TypeAlias = tuple[tuple[int, int], ...]

_SALT = np.uint64(0xD1B54A32D192ED03)  # spreads the documents' hashes over the buckets

MAX_WORDS = 4
MAX_WORDS_EXHAUSTIVE = 6


@dataclass(eq=False)
class Phrases:
    """Phrase i has `lengths[i]` words, and starts at the tokens `occurrences(i)`.

    In a batch, each document has phrases of its own, and they follow the previous one's.
    """

    tokens: Tokens
    hashes: Hashes
    lengths: Ints
    bounds: Ints
    places: Ints  # start tokens: phrase i's are places[bounds[i]:bounds[i + 1]], in text order

    def __len__(self) -> int:
        return len(self.hashes)

    @classmethod
    def group(cls, tokens: Tokens, places: Ints, lengths: Ints, hashes: Hashes) -> Self:
        """Make one phrase of the occurrences with the same hash, given in the text's order."""
        keys = hashes
        if tokens.batch:  # the number of the document goes into the highest bits
            bits = len(tokens.documents).bit_length()
            owners = tokens.documents.owners[places].view(np.uint64)
            keys = owners << np.uint64(64 - bits) | hashes >> np.uint64(bits)
        order, starts = sort_in_groups(keys)
        bounds, firsts = np.concatenate((starts, (len(order),))), order[starts]
        return cls(tokens, hashes[firsts], lengths[firsts], bounds, places[order])

    @lazy
    def documents(self) -> Segments:
        if not self.tokens.batch:
            return Segments.single(len(self))
        documents = self.tokens.documents
        owners = documents.owners[self.firsts]
        return Segments(owners.searchsorted(np.arange(len(documents) + 1)))

    @lazy
    def counts(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @lazy
    def firsts(self) -> Ints:
        """The token at which each phrase first occurs."""
        return self.places[self.bounds[:-1]]

    @lazy
    def lasts(self) -> Ints:
        """The last token of each phrase's first occurrence."""
        return self.firsts + self.lengths - 1

    @lazy
    def ends(self) -> Ints:
        """The last token of each occurrence."""
        return self.places + (self.lengths - 1).repeat(self.counts)

    @lazy
    def longest(self) -> int:
        return int(self.lengths[self.lengths.argmax()])

    @lazy
    def edges(self) -> Ints:
        """Two rows: `firsts` and `lasts`."""
        return np.array((self.firsts, self.lasts))

    @lazy
    def words(self) -> Ints:
        """Row i has each phrase's i-th token, or its first for a stop word or past its end."""
        places = self.firsts + np.arange(self.longest)[:, None]
        is_skipped = (places > self.lasts) | self.tokens.is_stop.take(places, mode="clip")
        return np.where(is_skipped, self.firsts, places)

    @lazy
    def neighbours(self) -> Ints:
        """Two rows: the tokens before and after each occurrence. Beyond punctuation, -1."""
        sides = np.array((self.places, self.ends + 1))
        is_cut = self.tokens.breaks.take(sides, mode="wrap").astype(np.bool_)  # token 0 has a break
        sides[0] -= 1
        sides[is_cut] = -1
        return sides

    def select(self, which: Bools | Ints) -> "Phrases":
        rows = which.nonzero()[0] if which.dtype == np.bool_ else which
        counts = self.counts[rows]
        bounds = offsets(counts)
        shifts = (self.bounds[rows] - bounds[:-1]).repeat(counts)
        places = self.places[np.arange(len(shifts)) + shifts]
        return Phrases(self.tokens, self.hashes[rows], self.lengths[rows], bounds, places)

    def any_word(self, flags: Bools) -> Bools:
        """Whether each phrase holds a flagged token. A matrix of flags gives a matrix."""
        so_far = np.zeros((*flags.shape[:-1], flags.shape[-1] + 1), np.int32)
        np.add.accumulate(flags, -1, out=so_far[..., 1:])
        before, after = so_far.take(self.firsts, -1), so_far.take(self.firsts + self.lengths, -1)
        return np.asarray(after > before)

    def any_edge(self, flags: Bools) -> Bools:
        """Whether each phrase begins or ends with a flagged token."""
        return flags[self.firsts] | flags[self.lasts]

    def occurrences(self, phrase: int) -> Ints:
        return self.places[self.bounds[phrase] : self.bounds[phrase + 1]]

    def written(self, rows: Ints) -> tuple[list[str], list[Spans]]:
        """The spellings and the spans of these phrases, which come in their documents' order."""
        chosen = self.select(rows)
        return chosen.texts, chosen.all_spans()

    def all_spans(self) -> list[Spans]:
        pairs = self.tokens.spans(self.places, self.ends)
        return [pairs[start:end] for start, end in pairwise(self.bounds.tolist())]

    @lazy
    def texts(self) -> list[str]:
        """Each phrase's most frequent spelling; of equally frequent ones, the first."""
        text, bounds = self.tokens.text, self.bounds.tolist()
        starts, ends = self.tokens.starts[self.places].data, self.tokens.ends[self.ends].data
        texts = [text[starts[first] : ends[first]] for first in bounds[:-1]]
        # Of two spellings, the first is never the rarer.
        for row in (self.counts > 2).nonzero()[0].tolist():
            own = [text[starts[n] : ends[n]] for n in range(bounds[row], bounds[row + 1])]
            if own.count(own[0]) * 2 < len(own):
                texts[row] = Counter(map(tidy, own)).most_common(1)[0][0]
        return tidy_all(texts)


def ngrams_by_length(room: Ints, words: Hashes, max_words: int) -> Iterator[tuple[Ints, Hashes]]:
    """For each length, the start and hash of every n-gram, in the text's order."""
    hashes = words
    yield np.arange(len(words)), hashes
    for extra in range(1, max_words):
        # Hashing across boundaries too is cheaper than filtering those n-grams out first.
        hashes = extend_hashes(hashes[:-1], words[extra:])
        places = (room > extra).nonzero()[0]
        yield places, hashes[places]


def ngram_hashes(room: Ints, words: Hashes, max_words: int) -> tuple[Ints, Ints, Hashes]:
    """The start, length and hash of every n-gram, by length and then in the text's order."""
    return _end_to_end(ngrams_by_length(room, words, max_words))


def _end_to_end(by_length: Iterable[tuple[Ints, Hashes]]) -> tuple[Ints, Ints, Hashes]:
    places, hashes = zip(*by_length, strict=True)
    lengths = np.arange(1, len(places) + 1).repeat(list(map(len, places)))
    return np.concatenate(places), lengths, np.concatenate(hashes)


def ngrams(
    tokens: Tokens,
    words: Hashes,
    max_words: int,
    bad_edges: Bools | None = None,
    min_count: int = 1,
) -> Phrases:
    """The n-grams of `words` (a hash for each token) that don't begin or end at a bad edge."""
    if min_count > 1:
        places, lengths, hashes = _end_to_end(_repeated(tokens, words, max_words, min_count))
    else:
        places, lengths, hashes = ngram_hashes(tokens.room, words, max_words)
    if bad_edges is not None:
        good = ~(bad_edges[places] | bad_edges[places + lengths - 1])
        places, lengths, hashes = places[good], lengths[good], hashes[good]
    phrases = Phrases.group(tokens, places, lengths, hashes)
    return phrases.select(phrases.counts >= min_count) if min_count > 1 else phrases


def _repeated(
    tokens: Tokens, words: Hashes, max_words: int, min_count: int
) -> Iterator[tuple[Ints, Hashes]]:
    """As `ngrams_by_length`, but without most of those that are too rare.

    Counting in buckets rules them out faster than sorting, and an n-gram can be frequent only if
    the two shorter ones in it are.
    """
    places, hashes = np.arange(len(words)), words
    salts = tokens.documents.owners.view(np.uint64) * _SALT
    for extra in range(max_words):
        if extra:
            goes_on = (places[1:] - places[:-1] == 1) & (tokens.room[places[:-1]] > extra)
            rows = goes_on.nonzero()[0]
            places = places[rows]
            hashes = extend_hashes(hashes[rows], words.take(places + extra))
        shift = np.uint64(62 - len(hashes).bit_length())
        buckets = ((hashes + salts[places]) >> shift).view(np.int64)
        rows = (np.bincount(buckets)[buckets] >= min_count).nonzero()[0]
        places, hashes = places[rows], hashes[rows]
        yield places, hashes


def content_ngrams(tokens: Tokens, max_words: int = MAX_WORDS, min_count: int = 1) -> Phrases:
    """N-grams that neither begin nor end with a stop word or a number."""
    edges = tokens.is_stop | tokens.is_number
    return ngrams(tokens, tokens.stem_hashes, max_words, edges, min_count)


def all_ngrams(tokens: Tokens) -> Phrases:
    """Every n-gram without an elided word at an edge: the QPP paper's exhaustive baseline."""
    return ngrams(tokens, tokens.stem_hashes, MAX_WORDS_EXHAUSTIVE, tokens.is_elided)


def tagged_runs(tokens: Tokens, tags: str, pattern: re.Pattern[str]) -> Phrases:
    """The QPP paper's candidates: every run of tags that fits the pattern, sub-runs too."""
    places, lengths, hashes = ngram_hashes(tokens.room, tokens.stem_hashes, MAX_WORDS_EXHAUSTIVE)
    matches = map(pattern.fullmatch, repeat(tags), places.tolist(), (places + lengths).tolist())
    good = np.fromiter(map(bool, matches), np.bool_, len(places))
    bad_edges = tokens.is_elided | tokens.is_number
    good &= ~(bad_edges[places] | bad_edges[places + lengths - 1])
    # A phrase that is a candidate somewhere counts wherever it stands, however it was tagged there.
    good = np.isin(hashes, hashes[good])
    return Phrases.group(tokens, places[good], lengths[good], hashes[good])
