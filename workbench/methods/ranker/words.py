"""Features of each token, from the text and from the reference."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Hashes, Ints, as_bools
from workbench.methods.centrality import centrality
from workbench.methods.ranker.usage import CONTEXTS, context_shares, reference_stats
from workbench.reference.counts import Reference
from workbench.text.tokens import Tokens, Vocabulary
from workbench.text.words import Break, intern

_FAMILY_LETTERS = 5  # words that begin with the same letters form a family
_ENDING_LETTERS = 2
_WINDOW, _ROUNDS = 6, 4
_COUNT_BITS = 40


@dataclass(frozen=True, eq=False)
class Words:
    """Each array has an entry for each token."""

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
        mean_letters = documents.sums(letters) / np.maximum(documents.sizes, 1)
        features["letters"] = letters / documents.spread(mean_letters)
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
        stems = _groups(tokens, tokens.stems)
        families = _groups(tokens, [key[:_FAMILY_LETTERS] for key in tokens.keys])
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
        rarer = np.sort(keys[self.content]).searchsorted(keys) - documents.spread(
            sizes.cumsum() - sizes
        )
        return np.asarray(rarer / documents.spread(np.maximum(sizes, 1)))

    def _by_ending(self, tokens: Tokens) -> dict[str, Floats]:
        """Features averaged over words with the same ending, which tend to share a word class."""
        endings = _groups(tokens, [key[-_ENDING_LETTERS:] for key in tokens.keys])
        endings = endings * 2 + self.content
        like_article = np.minimum(np.maximum(1 - 4 * self.features["before_stop"], 0), 1)
        article = np.concatenate(((0,), (tokens.is_stop * like_article)[:-1])) * tokens.is_joined
        flags = np.array((self.opens, self.closes, article))
        flags -= tokens.documents.spread(self.content_means(tokens, flags))
        # Smoothed with two pseudo-counts of the document's mean.
        means = np.array([np.bincount(endings, each) for each in flags]) / (
            np.bincount(endings) + 2
        )
        names = ("ending_opens", "ending_closes", "ending_after_article")
        return dict(zip(names, means.take(endings, 1), strict=True))


def _spelling(vocabulary: Vocabulary) -> dict[str, Floats | Ints | Bools]:
    keys = vocabulary.keys
    letters = np.fromiter(map(len, keys), np.int64, len(keys))
    hyphen, symbols = np.zeros((2, len(keys)), np.bool_)
    for row in (~as_bools(map(str.isalpha, keys))).nonzero()[0].tolist():
        hyphen[row], symbols[row] = "-" in keys[row], not keys[row].replace("-", "").isalpha()
    return {
        "letters": letters,
        "inflection": letters - np.fromiter(map(len, vocabulary.stems), np.int64, len(keys)),
        "acronym": as_bools(
            [not each.islower() and each[1:] != each[1:].lower() for each in vocabulary.spellings]
        ),
        "hyphen": hyphen,
        "symbols": symbols,
    }


def _in_reference(vocabulary: Vocabulary, reference: Reference) -> dict[str, Floats | Ints]:
    keys, stems = slice(len(vocabulary)), slice(len(vocabulary), None)
    hashes: Hashes = np.concatenate((vocabulary.key_hashes, vocabulary.stem_hashes))
    stats = reference_stats(reference, hashes, np.ones(len(hashes), np.int64))
    contexts = context_shares(reference, hashes[keys], stats.counts[keys])
    return {
        "in_reference": stats.counts[keys],
        "frequency": stats.frequency[keys],
        "idf": stats.idf[keys],
        "burstiness": stats.burstiness[keys],
        "stem_frequency": stats.frequency[stems],
        **dict(zip(CONTEXTS, contexts.T, strict=True)),
    }


def _groups(tokens: Tokens, by_type: list[str]) -> Ints:
    """For each token, the first of its document whose type has the same string."""
    strings, numbers = intern(by_type)
    return tokens.documents.first_alike(numbers.take(tokens.types), len(strings))
