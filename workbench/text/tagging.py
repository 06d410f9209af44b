"""Part-of-speech tags from spaCy, aligned with our own tokens."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from workbench.errors import MissingError, WorkbenchError, unknown
from workbench.text.characters import FORMATTING
from workbench.text.tokens import Tokens
from workbench.text.words import Break

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token

_UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON SCONJ SYM VERB X"
# One letter a tag, so that a pattern of tags is a regular expression.
_LETTERS = {tag: chr(ord("a") + place) for place, tag in enumerate(_UNIVERSAL_TAGS.split())}
_SPACY_LETTERS = _LETTERS | {"PROPN": _LETTERS["NOUN"]}
_OTHER = _LETTERS["X"]
_UNUSED_COMPONENTS = ["parser", "senter", "ner", "lemmatizer", "trainable_lemmatizer"]
_MAX_PASSAGE_WORDS = 2000
_MAX_SPAN_CHARACTERS = 100


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`(ADJ|NOUN)* NOUN` as an expression over the letters that `tag` gives."""
    parts = re.findall(r"\w+|\S", pattern)
    for part in parts:
        if part not in _LETTERS and part not in tuple("()|?*+"):
            raise unknown("part of a pattern of tags", part, [*_LETTERS, "( ) | ? * +"])
    try:
        compiled = re.compile("".join(_LETTERS.get(part, part) for part in parts))
    except (re.error, RecursionError) as error:
        raise WorkbenchError(f"'{pattern}' is a broken pattern of tags: {error}.") from error
    if not _LETTERS.keys() & parts:
        raise WorkbenchError("The pattern of tags is empty. Write one like (ADJ|NOUN)* NOUN.")
    return compiled


@cache
def tagger_version(model: str) -> str:
    """The model's version. Raises, naming the install command, if it or spaCy is missing."""
    download = f"python -m spacy download {model}"
    if not find_spec("spacy"):
        raise MissingError(
            "candidates=pos needs spaCy, which is not installed.",
            f'pip install ".[pos]" && {download}',
        )
    try:
        return version(model)
    except PackageNotFoundError as error:
        raise MissingError(
            f"candidates=pos needs the spaCy model {model}, which is not installed.", download
        ) from error


@cache
def load_tagger(model: str) -> "Language":
    tagger_version(model)
    import spacy

    try:
        return spacy.load(model, exclude=_UNUSED_COMPONENTS)
    except (OSError, ImportError, ValueError, AttributeError) as error:
        raise WorkbenchError(
            f"The spaCy model {model} does not load: {error}\n"
            f"Install it again: python -m spacy download {model}"
        ) from error


def tag(tokens: Tokens, model: str) -> str:
    """A tag letter for each token."""
    tagger = load_tagger(model)
    letters: list[str] = []
    for first, last in _passages(tokens):
        text, ends = _clean_text(tokens, first, last)
        tagged = tagger(text)
        indices = np.searchsorted([word.idx for word in tagged], ends) - 1
        letters += (_letter(tagged[index], text) for index in indices.tolist())
    return "".join(letters)


def _letter(last_part: "Token", text: str) -> str:
    """A word that spaCy splits has its last part's tag. But `knowledge-based` is no verb."""
    if text.endswith("-", 0, last_part.idx) and "VerbForm=Part" in last_part.morph:
        return _LETTERS["ADJ"]
    return _SPACY_LETTERS.get(last_part.pos_, _OTHER)


def _passages(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Token ranges of the paragraphs. Long ones are split, to bound the tagger's memory."""
    paragraphs = (tokens.breaks == Break.PARAGRAPH).nonzero()[0].tolist()
    for first, last in pairwise([*paragraphs, len(tokens)]):
        while last - first > _MAX_PASSAGE_WORDS:
            window = tokens.breaks[first + _MAX_PASSAGE_WORDS : first : -1]
            cut = first + _MAX_PASSAGE_WORDS - int(window.argmax())
            yield first, cut
            first = cut
        yield first, last


def _clean_text(tokens: Tokens, first: int, last: int) -> tuple[str, list[int]]:
    """These tokens' text in NFC and on one line, and where each word ends in it."""
    starts, ends = tokens.starts[first : last + 1].tolist(), tokens.ends[first:last].tolist()
    text = ""
    word_ends = []
    for start, end, following in zip(starts, ends, [*starts[1:], len(tokens.text)], strict=False):
        word = _clean(tokens.text[start:end])
        # C# has the tag of its letter.
        word_ends.append(len(text) + len(word.rstrip("+#")))
        text += word + _clean(tokens.text[end:following])
    return text.rstrip(), word_ends


def _clean(span: str) -> str:
    plain = re.sub(r"[\s\ud800-\udfff]+", " ", FORMATTING.sub("", span))
    return unicodedata.normalize("NFC", plain)[:_MAX_SPAN_CHARACTERS]
