"""One tag for each concept of a collection, whatever its case, inflection, hyphens or acronym."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from workbench.io.documents import Text
from workbench.language import Language
from workbench.methods.base import Keyphrase
from workbench.text.characters import HYPHENS, strip_accents, tidy
from workbench.text.cleaning import IsStop

Extracted = tuple[list[Keyphrase], Text]

_CAPITAL, _CONSONANTS = "[A-ZÀ-ÞΑ-ΩА-Я]", "BCDFGHJKLMNPQRSTVWXZ"
# A longer word in capitals is mostly an ordinary one from a heading, unless it has no vowel.
_ACRONYM = re.compile(f"{_CAPITAL}{{2,4}}|[{_CONSONANTS}]{{5,}}")
_DOT_OR_PLURAL = re.compile(rf"(?<=\b{_CAPITAL})\.|(?<={_CAPITAL}{{2}})['’]?s\b")
# Closing a gap before a lone letter or between digits would turn "Model S" into "models".
_GAP = re.compile(rf"(?<=\w)[{HYPHENS} ](?=[^\W\d]\w|(?<!\d.)\d)")
_BRACKETS = re.compile(r"\(([^(),;]{2,100})[),;]")  # a citation may follow a comma
_WORD = re.compile(r"\w(?:\S*[\w+#])?")
_ELISION = r"\b\w+['’](?=\w\w)"  # as in "l'Union européenne"
_SENTENCE_START = re.compile(r"(?:^|[.!?:>\n])\W*\Z")


def add_tags(extracted: Sequence[Extracted], language: Language) -> None:
    """Give each phrase in the lists its concept's commonest spelling, unless a tag is given."""
    is_stop = language.tokenizer.is_stop_word
    defined = [list(_definitions(text.prose.text, is_stop)) for _, text in extracted]
    phrases = [phrase for found, _ in extracted for phrase in found]
    concept = _concepts(phrases, set(chain(*defined)), language)
    uses, within_sentences, names = Counter[str](), Counter[str](), []
    for (found, text), pairs in zip(extracted, defined, strict=True):
        # An acronym with several meanings in the collection stands for its own text's.
        own = {concept[short]: long for short, long in pairs if concept[short] != concept[long]}
        names.append([own.get(concept[one.text], one.base_form or one.text) for one in found])
        for phrase, name in zip(found, names[-1], strict=True):
            uses[name] += 1
            within_sentences[name] += not _only_opens_sentences(phrase, text.text)
    # The last entry wins. At a tie, it has most words, then fewest letters, then lower case.
    ranked = sorted(uses, key=lambda n: (within_sentences[n], uses[n], n.count(" "), -len(n), n))
    given = Counter((one.tag, one.term_id or "", one.text) for one in phrases if one.tag)
    tags, ids = {concept[name]: name for name in ranked}, {}
    for tag, term_id, spelling in sorted(given, key=lambda entry: (given[entry], entry)):
        tags[concept[spelling]], ids[tag] = tag, term_id or None
    tags |= {concept[tag]: tag for tag in sorted(ids)}

    def tagged(phrase: Keyphrase, name: str) -> Keyphrase:
        tag = phrase.tag or (name if name in ids else tags[concept[name]])
        return replace(phrase, tag=tag, term_id=phrase.term_id or ids.get(tag))

    for (found, _), of_text in zip(extracted, names, strict=True):
        found[:] = map(tagged, found, of_text)


def _concepts(
    phrases: list[Keyphrase], definitions: set[tuple[str, str]], language: Language
) -> dict[str, object]:
    """For each spelling, a value that those of its concept share."""
    from scipy.cluster.hierarchy import DisjointSet

    uses, shorts = Counter(phrase.text for phrase in phrases), {short for short, _ in definitions}
    bases = {(phrase.text, phrase.base_form) for phrase in phrases if phrase.base_form}
    spellings = {*uses, *chain(*definitions, *bases), *(one.tag for one in phrases if one.tag)}
    sets, first_with = DisjointSet(spellings), dict[object, str]()
    for spelling in spellings:
        bare = _DOT_OR_PLURAL.sub("", spelling)
        closed, words = _GAP.sub("", bare), re.findall(r"\w+", bare)
        # An acronym has no inflections: GPS is no form of GP.
        acronyms = [word for word in words if word in shorts or _ACRONYM.fullmatch(word)]
        keys = [(language.word_matcher.key(form) or form, *acronyms) for form in (bare, closed)]
        # It joins its letters in lower case, unless they seem to be a word, like "us" or "pet".
        is_rarer = (len(bare) == 3 or bare in shorts) and uses[bare] < uses[bare.lower()]
        is_word = is_rarer or len(bare) == 2 or language.tokenizer.is_stop_word(bare)
        if not (acronyms == [bare] and is_word and bare.strip(_CONSONANTS)):
            keys.append(("", closed.casefold()))
        for key in keys:
            sets.merge(spelling, first_with.setdefault(key, spelling))
    meanings = {(sets[short], sets[long]) for short, long in definitions}
    senses = Counter(short for short, _ in meanings)  # an acronym with two must not join them
    for one, other in bases | {(short, long) for short, long in meanings if senses[short] == 1}:
        sets.merge(one, other)
    return {spelling: sets[spelling] for spelling in spellings}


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
