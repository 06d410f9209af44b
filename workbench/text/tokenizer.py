"""A tokenizer, which decides which words and keys a text has, and which signs part them."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from workbench.arrays import Ints, as_bools, expect_large_arrays, offsets
from workbench.errors import WorkbenchError, notice
from workbench.store.slots import hash_json
from workbench.text.characters import APOSTROPHES, HYPHENS, LETTER, fold, marks_for, strip_accents
from workbench.text.cleaning import Edited, IsStop, clean, suspect_places
from workbench.text.morphology import STEMMER_VERSION, lemma, lemmatizer_version, stem_words
from workbench.text.pieces import icu_version, load_pieces, split_unspaced
from workbench.text.tokens import SEPARATOR, Batch, Tokens, Vocabulary
from workbench.text.words import (
    Break,
    Segmentation,
    abbreviation_pattern,
    classify_gap,
    cut_from_parts,
    scan,
    word_pattern,
)

# Stored references and indexes record this. A change to how words are cut needs a new number,
# and the old rules must stay available for what was stored with them.
# Rules 2 clean the text first, and keep terms and initials together.
RULES = 2
STOP_MARK = "_"
WORD, STEM, LEMMA, SENTENCEPIECE = KINDS = ("word", "stem", "lemma", "sentencepiece")
# Left out of the stored form, and so of the fingerprint, while they have their defaults.
_OPTIONAL = ("joiners", "spaced", "dictionary", "kind", "lemmatizer", "library", "pieces")

_SHORTEST_TO_SCAN = 2000  # characters
_TO_ASCII = [(mark, "'") for mark in APOSTROPHES[1:]] + [(mark, "-") for mark in HYPHENS[1:]]

# A letter that looks like a dot. It stands in for the dot of .NET while the text is cut.
_LEADING_DOT = "\ua78f"
_CAPITAL = r"[^\W\d_a-z]"  # or a letter beyond ASCII, which needs a second look
_SLASH = re.compile(r"/(?<=[A-Z\d]/)(?=[A-Z][A-Z\d]{0,5}+\b)")
_ACRONYM_BEFORE = re.compile(r"(?<!\w)[A-Z][A-Z\d]{0,5}$")
_DASH = re.compile(rf"–(?<={LETTER}–)(?=({LETTER}++))")
_WORD_BEFORE = re.compile(rf"{LETTER}++$")
_DOTTED_NAME = re.compile(r"\.(?=[A-Z]{2,}+\b|Net\b)(?<![^\s(\"“/-]\.)")
_INITIAL = re.compile(rf"\.(?<={_CAPITAL}\.)(?<![\w'’-]..)(?=[^\S\n]*+\s?[^\S\n]*+{LETTER})")
_REACH, _NEAR = 30, 2_000  # characters


@dataclass(frozen=True)
class Tokenizer:
    stemmer: str | None = None
    stopwords: tuple[str, ...] = ()
    elisions: tuple[str, ...] = ()
    possessives: tuple[str, ...] = ()
    colon_endings: tuple[str, ...] = ()
    abbreviations: tuple[str, ...] = ()
    strip_accents: bool = False
    rules: int = RULES
    joiners: str = ""
    spaced: bool = True
    dictionary: bool = False  # whether ICU cuts a text without spaces, and not `pieces`
    kind: str = WORD
    lemmatizer: str = ""
    library: str = ""  # the version of the stemmer, lemmatizer or dictionary behind the keys
    # The whole sentencepiece model, packed, so that whatever is stored with it needs nothing else.
    pieces: str = field(default="", repr=False)

    def __hash__(self) -> int:
        return hash(self.fingerprint)  # which is kept, unlike the hash of the stop list

    def to_json(self) -> dict[str, Any]:
        unset = [name for name in _OPTIONAL if getattr(self, name) == getattr(Tokenizer, name)]
        return {name: value for name, value in asdict(self).items() if name not in unset}

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> Self:
        if settings["rules"] > RULES or settings.get("kind", WORD) not in KINDS:
            raise WorkbenchError(
                "This was stored with the tokenizer of a newer workbench. Upgrade the workbench."
            )
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in settings.items()
        }
        tokenizer = cls(**values)
        if tokenizer.pieces:
            load_pieces(tokenizer.pieces)
        if tokenizer.library != (installed := tokenizer.installed_library()):
            notice(
                f"Something in use was built with the {tokenizer.kind}s of {tokenizer.library}, "
                f"and {installed} is installed, so scores may differ. Rebuild it with --force."
            )
        return tokenizer

    def installed_library(self) -> str:
        if self.dictionary:
            return icu_version()
        if self.kind == LEMMA:
            return f"simplemma {lemmatizer_version(self.lemmatizer)}"
        return f"PyStemmer {STEMMER_VERSION}" if self.kind == STEM else ""

    @cached_property
    def fingerprint(self) -> str:
        return hash_json(self.to_json())

    @cached_property
    def with_first_rules(self) -> Self:
        return replace(self, rules=1)

    def gives_same_keys(self, other: "Tokenizer") -> bool:
        unrelated = dict.fromkeys(["stopwords", "rules"])
        if self.kind != STEM:
            unrelated["stemmer"] = None
        return self.to_json() | unrelated == other.to_json() | unrelated

    @cached_property
    def stop_keys(self) -> frozenset[str]:
        return frozenset(self.forms(list(self.stopwords)))

    def forms(self, words: list[str]) -> list[str]:
        """The words case-folded, with plain apostrophes and hyphens."""
        return _fold_words(words, self.strip_accents)

    def keys(self, words: list[str]) -> list[str]:
        """The forms, conflated as `kind` says: to stems, lemmas or sentencepiece roots."""
        return self._conflate(words, self.forms(words))

    def _conflate(self, words: list[str], forms: list[str]) -> list[str]:
        if self.kind == WORD or not self.spaced:
            return forms
        if self.kind == STEM:
            keys = stem_words(self.stemmer, forms)
        elif self.kind == LEMMA:
            # The dictionaries have the accents.
            keys = self.forms([lemma(self.lemmatizer, word) for word in _fold_words(words, False)])
        else:
            keys = list(map(load_pieces(self.pieces).root, forms))
        return [
            form if form[-1] == "'" or form[-1].isdigit() else key or form
            for form, key in zip(forms, keys, strict=True)
        ]

    def stems(self, keys: list[str], forms: list[str]) -> list[str]:
        """Each key's stem.

        A stop word is marked, not stemmed, so that "use" (Porter: "us") is not taken for one.
        """
        stop_keys = self.stop_keys
        stems = stem_words(self.stemmer, keys) if self.kind == WORD else keys
        return [
            form + STOP_MARK if form in stop_keys or form[-1] == "'" else stem
            for form, stem in zip(forms, stems, strict=True)
        ]

    def tokenize(self, text: str) -> Tokens:
        return self._tokens(clean(text, self.is_stop_word) if self.rules > 1 else Edited.of(text))

    def tokenize_all(self, texts: Sequence[str]) -> Tokens:
        """Each text's tokens as `tokenize` gives them, end to end."""
        if len(texts) == 1:
            return self.tokenize(texts[0])
        expect_large_arrays()
        joined, starts, edited = SEPARATOR.join(texts), _text_starts(texts), {}
        suspects = suspect_places(joined) if self.rules > 1 else []
        for number in sorted(set((starts.searchsorted(suspects, "right") - 1).tolist())):
            if (cleaned := clean(texts[number], self.is_stop_word)).rounds:
                edited[number] = cleaned
        if edited:
            texts = [edited[n].text if n in edited else text for n, text in enumerate(texts)]
            joined, starts = SEPARATOR.join(texts), _text_starts(texts)
        return self._tokens(Edited.of(joined), Batch(starts, edited))

    def _tokens(self, source: Edited, batch: Batch | None = None) -> Tokens:
        # `\w` would take these two for letters.
        masked = source.text.replace("_", "|").replace("ʼ", "'")
        if self.rules > 1:
            masked = _with_terms_joined(masked, self.is_stop_word)
        starts, ends, breaks, types, spellings = self._segment(masked)
        if self.rules > 1 and _LEADING_DOT in masked:
            spellings = [spelling.replace(_LEADING_DOT, ".") for spelling in spellings]
        breaks[:1] = Break.PARAGRAPH
        forms = self.forms(spellings)
        vocabulary = Vocabulary(self, spellings, forms, self._conflate(spellings, forms))
        tokens = Tokens(vocabulary, source, starts, ends, breaks, types, batch)
        self._unbreak_abbreviations(tokens)
        if self.rules > 1:
            _unbreak_initials(tokens)
        return tokens

    def is_stop_word(self, word: str) -> bool:
        return self.forms([word])[0] in self.stop_keys

    def _segment(self, text: str) -> Segmentation:
        if self.dictionary or not self.spaced:
            pieces = None if self.dictionary else load_pieces(self.pieces)
            return cut_from_parts(split_unspaced(text, self.pattern_for(text), pieces, self.forms))
        if len(text) < _SHORTEST_TO_SCAN:
            return cut_from_parts(self.pattern_for(text).split(text))
        return scan(text, self.joiners, self.pattern_for)

    def pattern_for(self, text: str) -> re.Pattern[str]:
        return word_pattern(
            marks_for(text), self.elisions, self.possessives, self.colon_endings, self.joiners
        )

    @cached_property
    def _abbreviation_starts(self) -> frozenset[str]:
        """The forms that an abbreviation's first token can have, with inner spaces or without."""
        spaced = [re.split(r"[.\s]", listed)[0] for listed in self.abbreviations]
        unspaced = [listed.rstrip(".") for listed in self.abbreviations]
        return frozenset(self.forms(spaced + unspaced))

    def _unbreak_abbreviations(self, tokens: Tokens) -> None:
        """Remove the breaks that the dots of abbreviations made, in place."""
        if self._abbreviation_starts.isdisjoint(tokens.forms):
            return
        may_start = as_bools(map(self._abbreviation_starts.__contains__, tokens.forms))
        firsts = may_start[tokens.types].nonzero()[0]
        pattern = abbreviation_pattern(self.abbreviations)
        for first, start in zip(firsts.tolist(), tokens.starts[firsts].tolist(), strict=True):
            if match := pattern.match(tokens.text, start):
                after = int(tokens.starts.searchsorted(match.end()))
                tokens.breaks[first + 1 : after] = Break.NONE
                if after < len(tokens):
                    gap = tokens.text[match.end() : tokens.starts[after]]
                    tokens.breaks[after] = classify_gap(gap)


def _text_starts(texts: Sequence[str]) -> Ints:
    return offsets(np.fromiter(map(len, texts), np.int64, len(texts)) + len(SEPARATOR))


def _fold_words(words: list[str], without_accents: bool) -> list[str]:
    if not words:
        return []
    # One long string is much faster to fold than many short ones, and ASCII is the fastest.
    joined = "\n".join(words)
    if joined.isascii():
        return joined.replace(" ", "").lower().split("\n")
    others = (~as_bools(map(str.isascii, words))).nonzero()[0].tolist()
    forms = joined.encode().replace(b" ", b"").lower().decode().split("\n")
    joined = "\n".join([forms[place] for place in others])
    for mark, plain in _TO_ASCII:
        joined = joined.replace(mark, plain)
    joined = strip_accents(fold(joined)) if without_accents else fold(joined)
    for place, form in zip(others, joined.split("\n"), strict=True):
        forms[place] = form
    return forms


def _with_terms_joined(text: str, is_stop: IsStop) -> str:
    """A text of the same length, in which TCP/IP, Bose–Einstein and .NET are one word each."""

    def before(pattern: re.Pattern[str], sign: re.Match[str]) -> str:
        found = pattern.search(sign.string, max(0, sign.start() - _REACH), sign.start())
        return found[0] if found else ""

    def dash(sign: re.Match[str]) -> str:
        left = before(_WORD_BEFORE, sign)
        return "-" if left and not (is_stop(left) or is_stop(sign[1])) else sign[0]

    if "/" in text:
        text = _SLASH.sub(lambda sign: "-" if before(_ACRONYM_BEFORE, sign) else "/", text)
    if "–" in text:
        text = _DASH.sub(dash, text)
    return _DOTTED_NAME.sub(_LEADING_DOT, text)


def _unbreak_initials(tokens: Tokens) -> None:
    """Remove the breaks after the initials of E. coli and John F. Kennedy, in place."""
    if not (dots := [dot.start() for dot in _INITIAL.finditer(tokens.text)]):
        return
    for initial, dot in zip(tokens.ends.searchsorted(dots).tolist(), dots, strict=True):
        is_followed = initial + 1 < len(tokens) and tokens.ends[initial] == dot
        if is_followed and tokens.spelling(initial).isupper() and _goes_on(tokens, initial):
            tokens.breaks[initial + 1] = Break.NONE


def _goes_on(tokens: Tokens, initial: int) -> bool:
    """Whether the next word belongs to the name. In "vitamin A. Lack of it…", it does not."""
    following = tokens.spelling(initial + 1)
    if tokens.breaks[initial + 1] == Break.PARAGRAPH:
        return False
    if len(following) == 1 and tokens.text.startswith(".", tokens.ends[initial + 1]):
        return following.isupper()
    if _is_stop(tokens, initial + 1):
        return False
    if not following[0].isupper():
        return True
    if tokens.breaks[initial] > Break.NONE:
        # The letter that opens a paragraph may number it.
        return tokens.breaks[initial] < Break.PARAGRAPH or len(tokens.spelling(initial)) > 1
    previous = tokens.spelling(initial - 1)
    if _is_stop(tokens, initial - 1):
        return True
    return previous[0].isupper() and not _is_label(tokens, initial)


def _is_label(tokens: Tokens, letter: int) -> bool:
    """Whether the letter and the word before it also stand without a dot, as Vitamin C does."""
    start, end = int(tokens.starts[letter - 1]), int(tokens.ends[letter])
    following = tokens.text_starts.searchsorted(start, "right")
    first, last = tokens.text_starts[following - 1 : following + 1].tolist()
    near = tokens.text[max(first, start - _NEAR) : min(last, end + _NEAR)]
    return any(tokens.text[start:end] + after in near for after in " ,")


def _is_stop(tokens: Tokens, token: int) -> bool:
    """As `Tokens.is_stop`, which would look at every word."""
    form, tokenizer = tokens.forms[tokens.types[token]], tokens.tokenizer
    return form in tokenizer.stop_keys or (form[-1] == "'" and bool(tokenizer.elisions))
