"""Keyphrases of a collection of texts. A phrase that nearly all of them have is demoted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.errors import notice
from workbench.io.documents import Text
from workbench.language import Language
from workbench.methods.base import Keyphrase
from workbench.text.matching import Matcher

SPARE_PHRASES = 20  # beyond the top, to take the places of demoted phrases
_FEWEST_TEXTS = 3
# A phrase begins to lose when the first share of the other texts has it, and is last at the second.
_SHARES = (0.5, 0.8)
_FORMULA_SHARE = 0.25
_PHRASES_TO_COUNT = 300  # the phrases that are looked for in every text
_LISTED = 50


@dataclass(frozen=True)
class CollectionPhrase:
    text: str
    lang: str
    documents: int


@dataclass(frozen=True)
class Collection:
    documents: list[list[Keyphrase]]  # a list for each text
    keyphrases: list[CollectionPhrase]  # by the number of those lists that have them
    common: list[CollectionPhrase]  # the demoted, by the number of texts that hold them


def rank_collection(
    extracted: Iterable[tuple[list[Keyphrase], Text]], language: Callable[[str], Language], top: int
) -> Collection:
    """Rerank each text's phrases, spare ones included. Each language is a collection apart."""
    lists: list[list[Keyphrase]] = []
    by_language: dict[str, list[tuple[list[Keyphrase], Text]]] = defaultdict(list)
    for found, text in extracted:
        lists.append(found)
        if found:
            by_language[text.lang].append((found, text))
    if max(map(len, by_language.values()), default=0) < _FEWEST_TEXTS:
        notice(f"A collection needs {_FEWEST_TEXTS} texts of one language, so nothing is demoted.")
    keyphrases, common = [], []
    for lang, pairs in by_language.items():
        own, matcher = [found for found, _ in pairs], language(lang).word_matcher
        spellings = _spellings(own, matcher)
        counts = _text_counts([text for _, text in pairs], own, matcher)
        weights = _weights(counts, len(own), matcher)
        for found in own:
            found[:] = _demoted(found, weights, matcher)[:top]
        common += [CollectionPhrase(spellings[key], lang, counts[key]) for key in weights]
        keyphrases += [
            CollectionPhrase(spellings[key], lang, count)
            for key, count in _list_counts(own, matcher).items()
            if count > 1 and weights.get(key, 0) < 1
        ]
    return Collection(lists, _most_frequent(keyphrases), _most_frequent(common))


def _weights(counts: dict[str, int], texts: int, matcher: Matcher) -> dict[str, float]:
    """How far each common phrase is demoted: 1 puts it last.

    "Madam President" goes with "President" if it makes up a good part of that word's uses.
    """
    shares = {key: (count - 1) / (texts - 1) for key, count in counts.items()}
    weights = {key: float(np.interp(share, _SHARES, (0, 1))) for key, share in shares.items()}
    common = {key: weight for key, weight in weights.items() if weight}
    edge = " " if matcher.spaced else ""
    for key, part in product(counts, common):
        is_formula = counts[key] >= max(_FORMULA_SHARE * counts[part], _FEWEST_TEXTS)
        if is_formula and f"{edge}{part}{edge}" in f"{edge}{key}{edge}":
            weights[key] = max(weights[key], common[part])
    return {key: weight for key, weight in weights.items() if weight}


def _list_counts(lists: Iterable[list[Keyphrase]], matcher: Matcher) -> Counter[str]:
    keys = (dict.fromkeys(matcher.key(phrase.text) for phrase in found) for found in lists)
    return Counter(key for in_list in keys for key in in_list)


def _text_counts(
    texts: Sequence[Text], lists: Sequence[list[Keyphrase]], matcher: Matcher
) -> dict[str, int]:
    """How many texts hold each of the phrases that are extracted most often."""
    if len(texts) < _FEWEST_TEXTS:
        return {}
    keys = [key for key, _ in _list_counts(lists, matcher).most_common(_PHRASES_TO_COUNT)]
    counts = np.zeros(len(keys), np.int64)
    for text in texts:
        counts += matcher.present(keys, text.prose.text)
    return dict(zip(keys, counts.tolist(), strict=True))


def _spellings(lists: Iterable[list[Keyphrase]], matcher: Matcher) -> dict[str, str]:
    """The most frequent spelling of each key."""
    spellings: dict[str, str] = {}
    for text, _ in Counter(phrase.text for found in lists for phrase in found).most_common():
        spellings.setdefault(matcher.key(text), text)
    return spellings


def _demoted(
    found: list[Keyphrase], weights: dict[str, float], matcher: Matcher
) -> list[Keyphrase]:
    """The list, reranked. At full weight, a phrase loses more than the range of its scores."""
    loss = 1.01 * (found[0].score - found[-1].score) or 1.0

    def demoted(phrase: Keyphrase) -> Keyphrase:
        if not (part := weights.get(matcher.key(phrase.text), 0) * loss):
            return phrase
        features = None if phrase.features is None else {**phrase.features, "collection": -part}
        return replace(phrase, score=phrase.score - part, features=features)

    return sorted(map(demoted, found), key=lambda phrase: -phrase.score)


def _most_frequent(phrases: list[CollectionPhrase]) -> list[CollectionPhrase]:
    return sorted(phrases, key=lambda phrase: -phrase.documents)[:_LISTED]
