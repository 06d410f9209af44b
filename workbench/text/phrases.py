"""Candidate phrases: the occurrences of each, grouped."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from workbench.arrays import Bools, Hashes, Ints, offsets, ranges, sort_in_groups
from workbench.text.characters import tidy
from workbench.text.hashing import extend_hashes
from workbench.text.tokenizer import Tokens


@dataclass(frozen=True, eq=False)
class Phrases:
    """Phrase i has `lengths[i]` words, and starts at the tokens `occurrences(i)`."""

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
        order, starts = sort_in_groups(hashes)
        bounds = np.append(starts, len(order))
        return cls(tokens, hashes[order[starts]], lengths[order[starts]], bounds, places[order])

    @cached_property
    def counts(self) -> Ints:
        return self.bounds[1:] - self.bounds[:-1]

    @cached_property
    def firsts(self) -> Ints:
        """The token at which each phrase first occurs."""
        return self.places[self.bounds[:-1]]

    def select(self, which: Bools | Ints) -> "Phrases":
        counts = self.counts[which]
        places = self.places[ranges(self.bounds[:-1][which], counts)]
        return Phrases(
            self.tokens, self.hashes[which], self.lengths[which], offsets(counts), places
        )

    def any_word(self, flags: Bools) -> Bools:
        """Whether each phrase holds a flagged token."""
        before = offsets(flags.view(np.uint8))
        return np.asarray(before[self.firsts + self.lengths] > before[self.firsts])

    def any_edge(self, flags: Bools) -> Bools:
        """Whether each phrase begins or ends with a flagged token."""
        return flags[self.firsts] | flags[self.firsts + self.lengths - 1]

    def occurrences(self, phrase: int) -> Ints:
        return self.places[self.bounds[phrase] : self.bounds[phrase + 1]]

    def spans(self, phrase: int) -> tuple[tuple[int, int], ...]:
        """The start and end of each occurrence, in characters of the caller's text."""
        places = self.occurrences(phrase)
        return self.tokens.spans(places, places + (self.lengths[phrase] - 1))

    def spelling(self, phrase: int) -> str:
        """The most frequent spelling; of equally frequent ones, the first."""
        tokens, places = self.tokens, self.occurrences(phrase)
        starts = tokens.starts[places].tolist()
        ends = tokens.ends[places + (self.lengths[phrase] - 1)].tolist()
        text = tokens.text
        spellings = [text[start:end] for start, end in zip(starts, ends, strict=True)]
        if spellings.count(spellings[0]) * 2 > len(spellings):
            return tidy(spellings[0])
        return Counter(map(tidy, spellings)).most_common(1)[0][0]

    @cached_property
    def texts(self) -> list[str]:
        """Every phrase's spelling."""
        starts = self.tokens.starts[self.firsts].tolist()
        ends = self.tokens.ends[self.firsts + self.lengths - 1].tolist()
        text = self.tokens.text
        texts = [tidy(text[start:end]) for start, end in zip(starts, ends, strict=True)]
        for phrase in (self.counts > 1).nonzero()[0].tolist():
            texts[phrase] = self.spelling(phrase)
        return texts


def ngrams_by_length(room: Ints, words: Hashes, max_words: int) -> Iterator[tuple[Ints, Hashes]]:
    """For each length, the start and hash of every n-gram, in the text's order."""
    hashes = words
    yield np.arange(len(words)), hashes
    for extra in range(1, max_words):
        # Hashing across boundaries too is cheaper than filtering those n-grams out first.
        hashes = extend_hashes(hashes[:-1], words[extra:])
        places = (room > extra).nonzero()[0]
        yield places, hashes.take(places)


def ngram_hashes(room: Ints, words: Hashes, max_words: int) -> tuple[Ints, Ints, Hashes]:
    """The start, length and hash of every n-gram, by length and then in the text's order."""
    starts, hashed = zip(*ngrams_by_length(room, words, max_words), strict=True)
    lengths = np.arange(1, max_words + 1).repeat([len(each) for each in starts])
    return np.concatenate(starts), lengths, np.concatenate(hashed)


def ngrams(
    tokens: Tokens,
    words: Hashes,
    max_words: int,
    bad_edges: Bools | None = None,
    min_count: int = 1,
) -> Phrases:
    """The n-grams of `words` (a hash for each token) that don't begin or end at a bad edge."""
    places, lengths, hashes = ngram_hashes(tokens.room, words, max_words)
    if bad_edges is not None:
        good = ~(bad_edges[places] | bad_edges[places + lengths - 1])
        places, lengths, hashes = places[good], lengths[good], hashes[good]
    if min_count > 1:
        # Most n-grams occur once. Counting in buckets rules them out faster than sorting them.
        buckets = (hashes >> np.uint64(62 - len(hashes).bit_length())).view(np.int64)
        good = np.bincount(buckets)[buckets] >= min_count
        places, lengths, hashes = places[good], lengths[good], hashes[good]
    phrases = Phrases.group(tokens, places, lengths, hashes)
    return phrases.select(phrases.counts >= min_count) if min_count > 1 else phrases
