"""The dictionary form of a phrase, by simplemma and the `[base_forms]` rules of its language.

The phrase's head gets its lemma, and its adjectives follow. Where a rule or the dictionary leaves
a doubt, the phrase stays as written.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from workbench.language import Language
from workbench.methods.base import Keyphrase
from workbench.text.characters import tidy
from workbench.text.morphology import dictionary_form, is_in_dictionary, lemmatizer_version
from workbench.text.word_classes import WordClass
from workbench.text.words import Break

_NOUNS = [WordClass.NOUN, WordClass.NAME]
_LIKE_NAMES = (WordClass.INFINITIVE, WordClass.PARTICIPLE)
_NAME = 1 / 3  # from this probability a word counts as a name, whose wrong form is the worse error


def check_base_forms(language: Language) -> None:
    if language.tokenizer.spaced:
        lemmatizer_version(language.lemmatizer)


def with_base_forms(
    keyphrases: Iterable[Keyphrase], text: str, language: Language
) -> Iterator[Keyphrase]:
    finder = _BaseFormFinder(text, language)
    for phrase in keyphrases:
        yield replace(phrase, base_form=finder.base_form(phrase) or phrase.text)


class _BaseFormFinder:
    def __init__(self, text: str, language: Language) -> None:
        tokens, model = language.tokenizer.tokenize(text), language.word_classes
        self.tokens, self.language = tokens, language
        self._source_spans = tokens.source.source_spans(tokens.starts, tokens.ends)
        self._classes = model.probabilities(tokens) if model and len(tokens) else None

    def base_form(self, keyphrase: Keyphrase) -> str | None:
        words = self._words_of(keyphrase) if self.tokens.tokenizer.spaced else None
        changes = self._changes(words) if words else None
        if not (words and changes):
            return None
        tokens = self.tokens
        pieces: list[str] = []
        for word in words:
            gap = tokens.text[tokens.ends[word - 1] : tokens.starts[word]] if pieces else ""
            written = tokens.spelling(word)
            pieces.append(gap + _cased_like(written, changes.get(word, written)))
        return tidy("".join(pieces))

    def _words_of(self, keyphrase: Keyphrase) -> range | None:
        """The tokens of the first occurrence that is spelled as the phrase is shown."""
        tokens, (starts, ends) = self.tokens, self._source_spans
        for start, end in keyphrase.spans:
            first, last = int(starts.searchsorted(start)), int(ends.searchsorted(end, "right")) - 1
            shown = tokens.text[tokens.starts[first] : tokens.ends[last]] if first <= last else ""
            if tidy(shown) == keyphrase.text:
                return range(first, last + 1)
        return None

    def _changes(self, words: range) -> dict[int, str] | None:
        """The new form of each token that may change, or None if the phrase stays as written."""
        tokens, rules = self.tokens, self.language.base_forms
        if self._classes is None:  # then the head of several words is unknown
            noun = self._by_rules(rules.nouns, tokens.spelling(words[0]))
            return {words[0]: noun} if noun and len(words) == 1 else None
        kinds = {word: self._kind(word) for word in words}
        if len(words) > 1 and {WordClass.CONJUNCTION, WordClass.FINITE_VERB} & set(kinds.values()):
            return None
        # What follows a preposition depends on it, and stays.
        core = words[: next((n for n, w in enumerate(words) if tokens.is_stop[w]), None)]
        nouns = [word for word in core if kinds[word] in _NOUNS]
        if not nouns or (len(words) > 1 and not rules.head):
            return None
        head = nouns[0] if rules.head == "first" else nouns[-1]
        written, others = tokens.spelling(head), [word for word in nouns if word != head]
        # Another noun may be the true head, as in "Laulu nukkumatista".
        is_modified = all(re.fullmatch(rules.modifiers, tokens.spelling(word)) for word in others)
        if not is_modified or (noun := self._noun(head, is_alone=not others)) is None:
            return None
        changes = {head: noun}
        adjectives = [word for word in core if word not in nouns and not tokens.is_number[word]]
        # As in Vereinte Nationen, whose plural belongs to the name.
        in_sentence = tokens.breaks[adjectives] < Break.SENTENCE
        if rules.adjectives and (tokens.is_capitalised[adjectives] & in_sentence).any():
            return None
        for word in adjectives if rules.adjectives else ():
            agreeing = self._by_rules(rules.adjectives, tokens.spelling(word), written, noun)
            if not agreeing:
                return None
            changes[word] = agreeing
        # A noun that follows an adjective of its own, or stands in apposition, may agree too.
        only_nouns = rules.head == "last" and not adjectives
        return changes if len(nouns) == 1 or not rules.adjectives or only_nouns else None

    def _noun(self, head: int, is_alone: bool) -> str | None:
        """The head's base form. None if nothing in the phrase may change."""
        tokens, rules = self.tokens, self.language.base_forms
        written = tokens.spelling(head)
        places = (tokens.types == tokens.types[head]).nonzero()[0]
        before = tokens.types.take(places[tokens.is_joined.take(places)] - 1).tolist()
        if written[1:] != written[1:].lower():
            return None
        is_doubtful = any(tokens.forms[word] in rules.unchanged_after for word in before)
        if is_doubtful or self._is_proven(written):
            return written
        assert self._classes is not None
        is_name = written != written.lower() and self._classes[WordClass.NAME, places].max() > _NAME
        noun = self._by_rules(rules.nouns, written, is_guess=is_name) or written
        if is_name and rules.names is not True:
            endings = rules.names if rules.names and is_alone else ()
            return noun if written.lower() in [noun + ending for ending in endings] else None
        return noun if self._is_proven(_cased_like(written, noun)) is not False else written

    def _is_proven(self, word: str) -> bool | None:
        """Whether the dictionary has this as the lemma of a noun. None if no proof applies."""
        for pattern, replacement in self.language.base_forms.proofs:
            if found := re.fullmatch(pattern, word):
                dictionary, inflected = self.language.lemmatizer, found.expand(replacement)
                is_known = partial(is_in_dictionary, dictionary)
                leads_back = dictionary_form(dictionary, inflected).lower() == word.lower()
                # A guess will do only for a compound that the dictionary lacks altogether.
                return leads_back and (is_known(inflected) or not is_known(word))
        return None

    def _by_rules(
        self, rules: Sequence[tuple[str, str]], word: str, *noun: str, is_guess: bool = False
    ) -> str | None:
        """The first result that the dictionary has. A rule reads `NOUN BASE WORD LEMMA`."""
        dictionary = self.language.lemmatizer
        lemma = dictionary_form(dictionary, word)
        # From an unknown word, simplemma may cut a part of a compound: sähköpulaa gives sähkö.
        if is_guess or not is_in_dictionary(dictionary, word):
            key, stem = self.language.word_matcher.key, self.language.matcher().key(word)
            is_form = key(word) == key(lemma) or stem in (lemma.lower(), lemma.lower()[:-1])
            if not is_form or (noun and lemma == word):
                return None
        subject = " ".join((*noun, word, lemma)).lower()
        for pattern, replacement in rules:
            if found := re.fullmatch(pattern, subject):
                form = found.expand(replacement)
                is_given = form in (word.lower(), lemma.lower())
                if is_given or is_in_dictionary(dictionary, form):
                    return form
        return None

    def _kind(self, word: int) -> WordClass:
        assert self._classes is not None
        kind, tokens = WordClass(int(self._classes[:, word].argmax())), self.tokens
        # A capital inside a sentence outweighs the ending of a verb, as in Kalasatamasta.
        is_name = tokens.is_capitalised[word] and tokens.is_joined[word]
        return WordClass.NAME if is_name and kind in _LIKE_NAMES else kind


def _cased_like(written: str, form: str) -> str:
    """The form, with the written word's own letters as far as the two agree."""
    pairs = zip(written, form, strict=False)
    same = next((n for n, (a, b) in enumerate(pairs) if a.lower() != b.lower()), None)
    if same == 0:
        return form.capitalize() if written[0].isupper() else form
    same = min(len(written), len(form)) if same is None else same
    return written[:same] + form[same:]
