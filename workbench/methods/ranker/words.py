"""Features of each token, from the text and from the reference."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats, Ints
from workbench.methods.centrality import centrality
from workbench.methods.ranker.usage import CONTEXTS, context_shares, reference_stats
from workbench.reference.counts import Reference
from workbench.text.tokenizer import Tokens
from workbench.text.words import Break

_FAMILY_LETTERS = 5  # words that begin with the same letters form a family
_ENDING_LETTERS = 2
_WINDOW, _ROUNDS = 6, 4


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
        opens = tokens.breaks > Break.NONE
        closes = np.append(opens[1:], True)
        opens[1:] |= ~content[:-1]
        closes[:-1] |= ~content[1:]
        examples = np.zeros(len(tokens.keys), np.int64)  # a token of each spelling
        examples[tokens.types] = np.arange(len(tokens))
        words = cls(content, tokens.is_capitalised, opens, closes, _spelling(tokens))
        words.features.update(_in_reference(tokens, reference, examples))
        words.features.update(words._in_text(tokens))
        words.features.update(words._by_ending(tokens))
        return words

    def _in_text(self, tokens: Tokens) -> dict[str, Floats]:
        stems = _string_ids(tokens.stems)[tokens.types]
        families = _string_ids([key[:_FAMILY_LETTERS] for key in tokens.keys])[tokens.types]
        counts = np.bincount(stems)[stems]
        family = np.bincount(families, self.content)[families]
        idf = _group_means(stems, self.features["idf"])
        tfidf = counts * idf * self.content
        central = centrality(stems, self.content, _WINDOW, _ROUNDS) * self.content
        mid_sentence = tokens.breaks < Break.SENTENCE
        firsts = np.full(len(tokens.stems), len(tokens))
        np.minimum.at(firsts, stems, np.arange(len(tokens)))
        frequencies = np.sort(self.features["frequency"][self.content])
        return {
            "count": counts * self.content / _max_or_one(counts * self.content),
            "raw_count": counts,
            "family": family / _max_or_one(family),
            "family_gain": family / counts,
            "tfidf": tfidf / _max_or_one(tfidf),
            "centrality": central / _max_or_one(central),
            "first": firsts[stems],
            "opens": _group_means(stems, self.opens, 1, 0.5),
            "closes": _group_means(stems, self.closes, 1, 0.5),
            "capital": (np.bincount(stems, self.capital & mid_sentence) + 0.1)[stems]
            / (np.bincount(stems, mid_sentence | ~self.capital) + 0.2)[stems],
            "commoner": frequencies.searchsorted(self.features["frequency"])
            / max(len(frequencies), 1),
        }

    def _by_ending(self, tokens: Tokens) -> dict[str, Floats]:
        """Features averaged over words with the same ending, which tend to share a word class."""
        endings = _string_ids([key[-_ENDING_LETTERS:] for key in tokens.keys])[tokens.types]
        endings = endings * 2 + self.content
        article = np.zeros(len(tokens))
        article[1:] = (tokens.is_stop * np.clip(1 - 4 * self.features["before_stop"], 0, 1))[:-1]
        article *= tokens.breaks == Break.NONE
        flags = {"opens": self.opens, "closes": self.closes, "after_article": article}
        typical = {n: v[self.content].sum() / max(self.content.sum(), 1) for n, v in flags.items()}
        return {f"ending_{n}": _group_means(endings, v - typical[n], 2) for n, v in flags.items()}


def _spelling(tokens: Tokens) -> dict[str, Floats | Ints | Bools]:
    keys = tokens.keys
    letters = np.fromiter(map(len, keys), np.int64, len(keys))[tokens.types]
    stems = np.fromiter(map(len, tokens.stems), np.int64, len(keys))[tokens.types]
    return {
        "letters": letters / letters.mean(),
        "inflection": letters - stems,
        "acronym": tokens.per_token(each[1:] != each[1:].lower() for each in tokens.spellings),
        "hyphen": tokens.per_token("-" in key for key in keys),
        "symbols": tokens.per_token(not key.replace("-", "").isalpha() for key in keys),
    }


def _in_reference(tokens: Tokens, reference: Reference, examples: Ints) -> dict[str, Floats]:
    keys, stems = slice(len(examples)), slice(len(examples), None)
    hashes = np.concatenate((tokens.key_hashes[examples], tokens.stem_hashes[examples]))
    stats = reference_stats(reference, hashes, np.ones(len(hashes), np.int64))
    features = {
        "frequency": stats.frequency[keys],
        "idf": stats.idf[keys],
        "burstiness": stats.burstiness[keys],
        "stem_frequency": stats.frequency[stems],
    }
    contexts = context_shares(reference, hashes[keys], stats.counts[keys])
    features.update(zip(CONTEXTS, contexts.T, strict=True))
    return {name: values[tokens.types] for name, values in features.items()}


def _string_ids(strings: list[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(each, len(numbers)) for each in strings])


def _group_means(
    groups: Ints, values: Floats | Ints | Bools, strength: float = 1e-9, prior: float = 0
) -> Floats:
    """Each token's group mean, smoothed with `strength` pseudo-counts of `prior`."""
    sums = np.bincount(groups, values) + strength * prior
    return np.asarray((sums / (np.bincount(groups) + strength))[groups])


def _max_or_one(values: Floats | Ints) -> float:
    return float(values.max()) or 1.0
