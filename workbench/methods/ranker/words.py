"""Features of each token, from the text and from the reference.

How the reference uses a word stands in for a tagger. Articles are the stop words that other stop
words seldom follow, so a word that often comes after them is like a noun, and one that often comes
before them like a verb.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, Ints, as_bools, extend_hashes, hash_strings
from workbench.methods.centrality import centrality
from workbench.reference.counts import Reference
from workbench.text.tokens import Tokens, Vocabulary
from workbench.text.words import Break

_FAMILY_LETTERS = 5  # words that begin with the same letters form a family
_ENDING_LETTERS = 2
_WINDOW, _ROUNDS = 6, 4
_COUNT_BITS = 40

# Rarer n-grams count as absent, as in the starter references, so that all sizes give like values.
MIN_FREQUENCY = 5.5e-6
UNKNOWN = -1.0
CONTEXTS = ("after_stop", "before_stop", "after_article", "before_article")
_STOP_WORDS = 32
_SMOOTHING = 0.005  # one block's share of a starter reference


@dataclass(frozen=True, eq=False)
class WordFeatures:
    """The features of a text's words. Each array has an entry for each token."""

    content: Bools
    capital: Bools
    opens: Bools  # no content word is joined to it on the left
    closes: Bools  # nor on the right
    features: dict[str, Floats | Ints | Bools]

    @classmethod
    def of(cls, tokens: Tokens, reference: Reference, content: Bools) -> Self:
        opens = ~tokens.is_joined
        closes = np.concatenate((opens[1:], (True,)))
        opens[1:] |= ~content[:-1]
        closes[:-1] |= ~content[1:]
        by_type = _spelling(tokens.vocabulary) | _in_reference(tokens.vocabulary, reference)
        by_token = np.array(list(by_type.values()), np.float64).take(tokens.types, 1)
        features = dict(zip(by_type, by_token, strict=True))
        documents, letters = tokens.documents, features["letters"]
        features["letters"] = letters / documents.spread(documents.means(letters))
        words = cls(content, tokens.is_capitalised, opens, closes, features)
        features.update(words._in_text(tokens))
        features.update(words._by_ending(tokens))
        return words

    def content_means(self, tokens: Tokens, values: Floats | Ints | Bools) -> Floats:
        """For each document, the mean over its content words."""
        sums = tokens.documents.sums
        return np.asarray(sums(values * self.content) / np.maximum(sums(self.content), 1))

    def _in_text(self, tokens: Tokens) -> dict[str, Floats | Ints]:
        documents, content = tokens.documents, self.content
        stems = tokens.first_alike(tokens.stems)
        families = tokens.first_alike([key[:_FAMILY_LETTERS] for key in tokens.keys])
        mid_sentence = tokens.breaks < Break.SENTENCE

        def by_stem(values: Floats | Ints | Bools | None) -> Floats | Ints:
            return np.bincount(stems, values).take(stems)

        counts, family = by_stem(None), np.bincount(families, content).take(families)
        tfidf = counts * (by_stem(self.features["idf"]) / (counts + 1e-9)) * content
        central = centrality(stems, content, _WINDOW, _ROUNDS, documents=documents) * content
        shares = documents.of_highest(np.array((counts * content, family, tfidf, central)))
        return {
            **dict(zip(("count", "family", "tfidf", "centrality"), shares, strict=True)),
            "raw_count": counts,
            "family_gain": family / counts,
            "first": tokens.positions.take(stems),
            "opens": (by_stem(self.opens) + 0.5) / (counts + 1),
            "closes": (by_stem(self.closes) + 0.5) / (counts + 1),
            "capital": (by_stem(self.capital & mid_sentence) + 0.1)
            / (by_stem(mid_sentence | ~self.capital) + 0.2),
            "commoner": self._commoner(tokens),
        }

    def _commoner(self, tokens: Tokens) -> Floats:
        """The share of the document's content words that are rarer in the reference."""
        documents = tokens.documents
        keys = documents.owners << _COUNT_BITS | self.features["in_reference"].astype(np.int64)
        sizes = documents.sums(self.content)
        in_earlier_documents = documents.spread(sizes.cumsum() - sizes)
        rarer = np.sort(keys[self.content]).searchsorted(keys) - in_earlier_documents
        return np.asarray(rarer / documents.spread(np.maximum(sizes, 1)))

    def _by_ending(self, tokens: Tokens) -> dict[str, Floats]:
        """Features averaged over words with the same ending, which tend to share a word class."""
        endings = tokens.first_alike([key[-_ENDING_LETTERS:] for key in tokens.keys])
        endings = endings * 2 + self.content
        like_article = np.minimum(np.maximum(1 - 4 * self.features["before_stop"], 0), 1)
        article = np.concatenate(((0,), (tokens.is_stop * like_article)[:-1])) * tokens.is_joined
        flags = np.array((self.opens, self.closes, article))
        flags -= tokens.documents.spread(self.content_means(tokens, flags))
        # Smoothed with two pseudo-counts of the document's mean.
        means = np.array([np.bincount(endings, row) for row in flags]) / (np.bincount(endings) + 2)
        names = ("ending_opens", "ending_closes", "ending_after_article")
        return dict(zip(names, means.take(endings, 1), strict=True))


def _spelling(vocabulary: Vocabulary) -> dict[str, Floats | Ints | Bools]:
    keys = vocabulary.keys
    letters = np.fromiter(map(len, keys), np.int64, len(keys))
    hyphen, symbols = np.zeros((2, len(keys)), np.bool_)
    for row in (~as_bools(map(str.isalpha, keys))).nonzero()[0].tolist():
        hyphen[row], symbols[row] = "-" in keys[row], not keys[row].replace("-", "").isalpha()
    acronym = [not word.islower() and word[1:] != word[1:].lower() for word in vocabulary.spellings]
    return {
        "letters": letters,
        "inflection": letters - np.fromiter(map(len, vocabulary.stems), np.int64, len(keys)),
        "acronym": as_bools(acronym),
        "hyphen": hyphen,
        "symbols": symbols,
    }


def _in_reference(vocabulary: Vocabulary, reference: Reference) -> dict[str, Floats | Ints]:
    keys, stems = slice(len(vocabulary)), slice(len(vocabulary), None)
    hashes: Hashes = np.concatenate((vocabulary.key_hashes, vocabulary.stem_hashes))
    stats = reference_stats(reference, hashes, np.ones(len(hashes), np.int64))
    contexts = _context_shares(reference, hashes[keys], stats.counts[keys])
    return {
        "in_reference": stats.counts[keys],
        "frequency": stats.frequency[keys],
        "idf": stats.idf[keys],
        "burstiness": stats.burstiness[keys],
        "stem_frequency": stats.frequency[stems],
        **dict(zip(CONTEXTS, contexts.T, strict=True)),
    }


@dataclass(frozen=True)
class ReferenceStats:
    frequency: Floats  # ln(share of the words / MIN_FREQUENCY) + 1, and 0 if absent
    idf: Floats
    burstiness: Floats  # ln(blocks expected by chance / blocks that hold it)
    counts: Ints


def reference_stats(reference: Reference, hashes: Hashes, lengths: Ints) -> ReferenceStats:
    found = reference.look_up(hashes, lengths)
    known = found.counts >= _min_count(reference)
    counts, blocks = found.counts * known, max(reference.blocks, 1)
    frequency = np.log(np.maximum(counts / (max(reference.words, 1) * MIN_FREQUENCY), 1)) + known
    share = found.blocks * known / blocks
    by_chance = -np.expm1(-counts / blocks)
    burstiness = np.log((by_chance + _SMOOTHING) / (share + _SMOOTHING))
    idf = np.log((1 + _SMOOTHING) / (share + _SMOOTHING))
    return ReferenceStats(frequency, idf, np.where(known, burstiness, UNKNOWN), counts)


def _context_shares(reference: Reference, words: Hashes, counts: Ints) -> Floats:
    """The share of a word's occurrences in each of CONTEXTS, with a row for each word."""
    result = np.full((len(words), len(CONTEXTS)), UNKNOWN)
    # A pair can reach the minimum count only if the word is well above it.
    rows = (counts >= 3 * _min_count(reference)).nonzero()[0]
    known, wanted = _known_shares(reference), words[rows].tolist()
    if len(new := rows[~as_bools(map(known.__contains__, wanted))]):
        shares = _shares(reference, words[new], counts[new])
        known.update(zip(words[new].tolist(), map(bytes, shares), strict=True))
    packed = b"".join(map(known.__getitem__, wanted))
    result[rows] = np.frombuffer(packed).reshape(-1, len(CONTEXTS))
    return result


@lru_cache(maxsize=32)
def _known_shares(reference: Reference) -> dict[int, bytes]:
    """A cache of `_shares`, by word. MIN_FREQUENCY allows some 60,000 words at most."""
    return {}


def _shares(reference: Reference, words: Hashes, counts: Ints) -> Floats:
    stops, article_weights = _stop_words(reference)
    pairs = np.stack((extend_hashes(stops, words[:, None]), extend_hashes(words[:, None], stops)))
    shares = _pair_counts(reference, pairs) / counts[:, None]
    return np.concatenate((shares.sum(2), (shares * article_weights).sum(2))).T.copy()


def _min_count(reference: Reference) -> int:
    return max(ceil(MIN_FREQUENCY * reference.words), 1)


def _pair_counts(reference: Reference, pairs: Hashes) -> Ints:
    order = pairs.argsort(None)
    counts = np.empty(pairs.size, np.int64)
    counts[order] = reference.look_up(pairs.ravel()[order], np.full(pairs.size, 2)).counts
    return (counts * (counts >= _min_count(reference))).reshape(pairs.shape)


@lru_cache(maxsize=32)
def _stop_words(reference: Reference) -> tuple[Hashes, Floats]:
    """The commonest stop words, and from 0 to 1 how much each is like an article."""
    tokenizer = reference.tokenizer
    elided = tokenizer.keys([f"{word}'" for word in tokenizer.elisions])
    stops = hash_strings(sorted(tokenizer.stop_keys.union(elided)))
    counts = reference.look_up(stops, np.ones(len(stops), np.int64)).counts
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    common = order[:_STOP_WORDS]
    followed = _pair_counts(reference, extend_hashes(stops[common, None], stops[order])).sum(1)
    return stops[common], np.clip(1 - 4 * followed / counts[common], 0, 1)
