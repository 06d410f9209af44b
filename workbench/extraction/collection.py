"""Keyphrases of a collection of texts. A phrase that nearly all of them have is demoted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.errors import notice
from workbench.extraction.concepts import Extracted, add_tags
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
    unlisted: list[CollectionPhrase]  # if there is a vocabulary, the keyphrases that it lacks


def rank_collection(
    extracted: Iterable[Extracted], language: Callable[[str], Language], top: int
) -> Collection:
    """Tag and rerank each text's phrases, spare ones too. Each language is a collection apart."""
    lists, by_language = [], defaultdict[str, list[Extracted]](list)
    for found, text in extracted:
        lists.append(found)
        if found:
            by_language[text.lang].append((found, text))
    if max(map(len, by_language.values()), default=0) < _FEWEST_TEXTS:
        notice(f"A collection needs {_FEWEST_TEXTS} texts of one language, so nothing is demoted.")
    has_vocabulary = any(phrase.term_id for found in lists for phrase in found)
    keyphrases, common, unlisted = [], [], []
    for lang, pairs in by_language.items():
        add_tags(pairs, language(lang))
        own, matcher = [found for found, _ in pairs], language(lang).word_matcher
        terms = {phrase.tag for found in own for phrase in found if phrase.term_id}
        counts = _text_counts(pairs, matcher) if len(pairs) >= _FEWEST_TEXTS else {}
        weights = _weights(counts, len(own), matcher)
        for found in own:
            found[:] = _demoted(found, weights)[:top]
        common += [CollectionPhrase(tag, lang, counts[tag]) for tag in weights]
        for tag, count in _list_counts(own).items():
            if count > 1 and weights.get(tag, 0) < 1:
                keyphrases.append(CollectionPhrase(tag, lang, count))
            if has_vocabulary and tag not in terms and tag not in weights:
                unlisted.append(CollectionPhrase(tag, lang, count))
    for phrases in keyphrases, common, unlisted:
        phrases[:] = sorted(phrases, key=lambda one: (-one.documents, one.text, one.lang))[:_LISTED]
    return Collection(lists, keyphrases, common, unlisted)


def _weights(counts: dict[str, int], texts: int, matcher: Matcher) -> dict[str, float]:
    """How far each common phrase is demoted: 1 puts it last.

    "Madam President" goes with "President" if it makes up a good part of that word's uses.
    """
    shares = {tag: (count - 1) / (texts - 1) for tag, count in counts.items()}
    weights = {tag: float(np.interp(share, _SHARES, (0, 1))) for tag, share in shares.items()}
    common = {tag: weight for tag, weight in weights.items() if weight}
    for tag, part in product(counts, common):
        is_formula = counts[tag] >= max(_FORMULA_SHARE * counts[part], _FEWEST_TEXTS)
        if is_formula and matcher.finder(tag)(matcher.key(part)):
            weights[tag] = max(weights[tag], common[part])
    return {tag: weight for tag, weight in weights.items() if weight}


def _list_counts(lists: Iterable[list[Keyphrase]]) -> Counter[str]:
    return Counter(tag for found in lists for tag in {phrase.tag or "" for phrase in found})


def _text_counts(extracted: Sequence[Extracted], matcher: Matcher) -> Counter[str]:
    """How many texts hold each of the tags that are extracted most often, in any spelling."""
    uses, counts = _list_counts(found for found, _ in extracted), Counter[str]()
    tags = set(sorted(uses, key=lambda tag: (-uses[tag], tag))[:_PHRASES_TO_COUNT])
    phrases = (phrase for found, _ in extracted for phrase in found if phrase.tag in tags)
    # A text must have an acronym in capitals, or each "it" would count for IT.
    wanted = {(p.tag, matcher.key(p.text), p.text if p.text.isupper() else "") for p in phrases}
    for _, text in extracted:
        holds = matcher.finder(prose := text.prose.text)
        counts.update({tag for tag, key, upper in wanted if tag and holds(key) and upper in prose})
    return counts


def _demoted(found: list[Keyphrase], weights: dict[str, float]) -> list[Keyphrase]:
    """Each tag's best phrase, reranked. At full weight, it loses more than the scores' range."""
    loss = 1.01 * (found[0].score - found[-1].score) or 1.0
    best: dict[str | None, Keyphrase] = {}
    for phrase in found:
        if part := weights.get(phrase.tag or "", 0) * loss:
            features = None if phrase.features is None else {**phrase.features, "collection": -part}
            phrase = replace(phrase, score=phrase.score - part, features=features)
        best.setdefault(phrase.tag, phrase)
    return sorted(best.values(), key=lambda phrase: -phrase.score)
