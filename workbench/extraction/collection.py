"""Keyphrases of a collection of texts. A phrase that nearly all of them have is demoted.

Each concept gets one tag, whatever its case, inflection, hyphens or acronym.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np

from workbench.errors import notice
from workbench.io.documents import Text
from workbench.language import Language
from workbench.methods.base import Keyphrase
from workbench.text.characters import HYPHENS, strip_accents, tidy
from workbench.text.cleaning import IsStop
from workbench.text.inflections import bases
from workbench.text.matching import Matcher
from workbench.text.word_classes import WordClass

Extracted = tuple[list[Keyphrase], Text]
Pairs = set[tuple[str, str]]  # acronyms with their long forms

SPARE_PHRASES = 20  # beyond the top, to take the places of demoted phrases
_FEWEST_TEXTS = 3
# A phrase begins to lose when the first share of the other texts has it, and is last at the second.
_SHARES = (0.5, 0.8)
_FORMULA_SHARE = 0.25
_PHRASES_TO_COUNT = 300  # the phrases that are looked for in every text
_LISTED = 50

_CAPITAL, _CONSONANTS = "[A-ZÀ-ÞΑ-ΩА-Я]", "BCDFGHJKLMNPQRSTVWXZ"
# A longer word in capitals is mostly an ordinary one from a heading, unless it has no vowel.
_ACRONYM = re.compile(rf"[^\W\d]{{1,3}}{_CAPITAL}|[{_CONSONANTS}]{{5,}}")
_DOT_OR_PLURAL = re.compile(rf"(?<=\b{_CAPITAL})\.|(?<=\w{_CAPITAL})['’]?s\b")
# Closing a gap before a lone letter or between digits would turn "Model S" into "models".
_GAP = re.compile(rf"(?<=\w)[{HYPHENS} ](?=[^\W\d]\w|(?<!\d.)\d)")
_BRACKETS = re.compile(r"\(([^(),;]{2,100})[),;]")  # a citation may follow a comma
_WORD = re.compile(r"\w(?:\S*[\w+#])?")
_ELISION = r"\b\w+['’](?=\w\w)"  # as in "l'Union européenne"
_SENTENCE_START = re.compile(r"(?:^|[.!?:>\n])\W*\Z")
_VERB = WordClass.FINITE_VERB, WordClass.PARTICIPLE, WordClass.INFINITIVE
_BATCH, _HEAD = 20, 20_000  # texts whose words are classed at once, and characters of each
_ENOUGH_WORDS, _SHARED_BY_CHANCE = 25, 2  # distinct words of phrases, to tell two topics apart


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
        _add_tags(pairs, language(lang))
        own, matcher = [found for found, _ in pairs], language(lang).word_matcher
        terms = {phrase.tag for found in own for phrase in found if phrase.term_id}
        counts = _text_counts(pairs, language(lang)) if len(pairs) >= _FEWEST_TEXTS else {}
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


def _text_counts(extracted: Sequence[Extracted], language: Language) -> Counter[str]:
    """How many texts hold each of the tags that are extracted most often, in any spelling."""
    uses, counts = _list_counts(found for found, _ in extracted), Counter[str]()
    tags = set(sorted(uses, key=lambda tag: (-uses[tag], tag))[:_PHRASES_TO_COUNT])
    phrases = (phrase for found, _ in extracted for phrase in found if phrase.tag in tags)
    matcher = language.word_matcher
    stop_keys, wanted = set(matcher.keys(language.tokenizer.stopwords)), set()
    for phrase in phrases:
        key = matcher.key(phrase.text)
        # A text must have these as spelled, or each "it" would count for IT, and "on" for Ona.
        is_ambiguous = phrase.text.isupper() or key in stop_keys
        wanted.add((phrase.tag, key, phrase.text if is_ambiguous else ""))
    for _, text in extracted:
        holds = matcher.finder(prose := text.prose.text)
        counts.update({tag for tag, key, exact in wanted if tag and holds(key) and exact in prose})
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


def _add_tags(extracted: Sequence[Extracted], language: Language) -> None:
    """Give each phrase in the lists its concept's commonest spelling, unless a tag is given."""
    defined = [{*_definitions(t.prose.text, language.tokenizer.is_stop_word)} for _, t in extracted]
    concept = _join_spellings(extracted, set(chain(*defined)), language)
    _join_acronyms(concept, extracted, defined)
    uses, within_sentences, places = Counter[str](), Counter[str](), []
    for (found, text), pairs in zip(extracted, defined, strict=True):
        # An acronym that has other senses elsewhere stands for this text's own long form.
        own = {concept[s]: long for s, long in sorted(pairs) if concept[s] != concept[long]}
        for place, phrase in enumerate(found):
            spelling = own.get(concept[phrase.text], phrase.base_form or phrase.text)
            uses[spelling] += 1
            within_sentences[spelling] += not _only_opens_sentences(phrase, text.text)
            places.append((found, place, spelling))
    # Better tags overwrite worse ones: rare spellings, then common ones, then the method's tags.
    ranked = sorted(uses, key=lambda s: (within_sentences[s], uses[s], s.count(" "), -len(s), s))
    tags, ids = {concept[spelling]: spelling for spelling in ranked}, {}
    given = Counter((p.tag, p.term_id or "", p.text) for ps, _ in extracted for p in ps if p.tag)
    for tag, term_id, spelling in sorted(given, key=lambda entry: (given[entry], entry)):
        tags[concept[spelling]], ids[tag] = tag, term_id or None
    tags |= {concept[tag]: tag for tag in sorted(ids)}
    for found, place, spelling in places:
        tag = found[place].tag or (spelling if spelling in ids else tags[concept[spelling]])
        found[place] = replace(found[place], tag=tag, term_id=found[place].term_id or ids.get(tag))


def _join_spellings(extracted: Sequence[Extracted], definitions: Pairs, language: Language) -> Any:
    """A `DisjointSet` of all spellings, joined if they differ in case, inflection or hyphens."""
    from scipy.cluster.hierarchy import DisjointSet

    phrases, first_with = [p for found, _ in extracted for p in found], dict[object, str]()
    uses, shorts = Counter(phrase.text for phrase in phrases), {short for short, _ in definitions}
    base_forms = {(phrase.text, phrase.base_form) for phrase in phrases if phrase.base_form}
    spellings = {*uses, *chain(*definitions, *base_forms), *(p.tag for p in phrases if p.tag)}
    concept, shared = DisjointSet(spellings), _shared_keys(extracted, language)
    for spelling in spellings:
        bare = _DOT_OR_PLURAL.sub("", spelling)
        closed = _GAP.sub("", bare)  # "e-mail" as "email"
        # An acronym has no inflections, so its letters are part of the key: GPS is no form of GP.
        acronyms = [w for w in re.findall(r"\w+", bare) if w in shorts or _ACRONYM.fullmatch(w)]
        word_keys = (language.word_matcher.key(form).split() or [form] for form in {bare, closed})
        keys = [(" ".join(shared.get(key, key) for key in words), *acronyms) for words in word_keys]
        # It joins its letters in lower case, unless they seem to be a word, like "us" or "pet".
        is_emphasis = len(bare) > 3 and bare.isupper() and bare not in shorts  # as in TEST
        is_rarer = not is_emphasis and uses[bare] < uses[bare.lower()] + uses[bare.title()]
        is_word = is_rarer or len(bare) == 2 or language.tokenizer.is_stop_word(bare)
        if not (acronyms == [bare] and is_word and bare.strip(_CONSONANTS)):
            keys.append(("", closed.casefold()))
        for key in keys:
            concept.merge(spelling, first_with.setdefault(key, spelling))
    for spelling, base_form in base_forms:
        concept.merge(spelling, base_form)
    return concept


def _word_classes(texts: list[str], language: Language) -> dict[str, list[int]]:
    """For each word as it is spelled, the likeliest `WordClass` of each of its uses."""
    uses, model = defaultdict(list), language.word_classes
    for start in range(0, len(texts), _BATCH):
        if model and (tokens := language.tokenizer.tokenize_all(texts[start : start + _BATCH])):
            classes = model.probabilities(tokens).argmax(0).tolist()
            for word, word_class in zip(tokens.types.tolist(), classes, strict=True):
                uses[tokens.vocabulary.spellings[word]].append(word_class)
    return uses


def _shared_keys(extracted: Sequence[Extracted], language: Language) -> dict[str, str]:
    """For each word's key as a noun, a key that its tenses, degrees and clitics share too."""
    rules, key, shared = language.inflections, language.word_matcher.key, dict[str, str]()
    classes = _word_classes([text.prose.text[:_HEAD] for _, text in extracted], language)
    words = sorted(filter(str.isalpha, classes), key=lambda word: (-len(classes[word]), word))
    for word, form in zip(words, language.tokenizer.forms(words), strict=True):
        as_used = as_noun = key(form)
        for kinds, own_rules in (_VERB, rules.verbs), ([WordClass.ADJECTIVE], rules.adjectives):
            if sum(map(classes[word].count, kinds)) > 0.6 * len(classes[word]):
                as_used = f"{bases(own_rules or rules.nouns + rules.others)[form]}:{kinds[0]}"
        # The word joins a commoner one that has one of its keys, and else starts a group.
        known = filter(None, map(shared.get, (as_noun, key(bases(rules.doubtful)[form]), as_used)))
        shared.setdefault(as_used, shared.setdefault(as_noun, next(known, as_noun)))
    return shared


def _join_acronyms(concept: Any, extracted: Sequence[Extracted], defined: list[Pairs]) -> None:
    """Join each with its long form, unless it has two, or other texts use it on another topic."""
    meanings = {(concept[short], concept[long]) for short, long in chain(*defined)}
    senses, topics = Counter(short for short, _ in meanings), defaultdict(set)
    for (found, _), pairs in zip(extracted, defined, strict=True):
        own = {concept[short] for short, _ in pairs}
        for short in own | (senses.keys() & {concept[phrase.text] for phrase in found}):
            others = " ".join(one.text.lower() for one in found if concept[one.text] != short)
            topics[short, short in own].update(re.findall(r"\w{4,}", others))
    for short, long in meanings:
        defining, using = topics[short, True], topics[short, False]
        can_tell = min(len(defining), len(using)) >= _ENOUGH_WORDS
        if senses[short] == 1 and not (can_tell and len(defining & using) <= _SHARED_BY_CHANCE):
            concept.merge(short, long)


def _definitions(text: str, is_stop: IsStop) -> Iterator[tuple[str, str]]:
    """Each acronym with its long form, where one of them follows the other in brackets."""
    for found in _BRACKETS.finditer(text):
        before = _WORD.findall(text, max(found.start() - 120, 0), found.start())
        inside = _WORD.findall(found[1])
        pairs = [(before[-1], inside)] if before and inside else []
        if len(inside) == 1:  # the longest run of words that fits is the long form
            pairs += [(inside[0], before[n:]) for n, word in enumerate(before) if not is_stop(word)]
        for short, words in pairs:
            short, long = _DOT_OR_PLURAL.sub("", short), tidy(" ".join(words))
            short, long = (re.sub(f"^{_ELISION}", "", form) for form in (short, long))
            if sum(map(str.isupper, short)) > 1 and _abbreviates(short, long, is_stop):
                yield short, long
                break


def _abbreviates(short: str, long: str, is_stop: IsStop) -> bool:
    """Whether it has the initial of each word but the stop words, and only the words' letters."""
    first, *rest = re.findall(r"\w+", re.sub(rf"{_ELISION}|['’]s\b", "", long))
    initials = first[0] + "".join(word[0] for word in rest if not is_stop(word))
    # A single word holds a few letters by chance, as "spectroscopy" does SPR.
    fits = len(long) > 2 * len(short) if len(initials) > 1 else len(long) > 4 * len(short) > 8
    parts = (long[0], short[0]), (initials, short), (re.sub(r"\W", "", short), long)
    return fits and all(_is_subsequence(part, whole) for part, whole in parts)


def _is_subsequence(part: str, whole: str) -> bool:
    remaining = iter(strip_accents(whole.lower()))
    return all(letter in remaining for letter in strip_accents(part.lower()))


def _only_opens_sentences(phrase: Keyphrase, text: str) -> bool:
    """Whether its capital may be due to its places alone."""
    opens = (_SENTENCE_START.search(text, max(start - 5, 0), start) for start, _ in phrase.spans)
    return bool(phrase.spans) and phrase.text[:2].istitle() and all(opens)
