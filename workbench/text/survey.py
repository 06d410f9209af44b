"""Learn from a corpus: a language's letters and function words, and its word pieces."""

import heapq
import io
import random
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from workbench.arrays import distinct
from workbench.errors import WorkbenchError
from workbench.text.characters import LETTER
from workbench.text.pieces import import_sentencepiece, in_unspaced_script, unspaced_run_pattern
from workbench.text.tokenizer import WORD, Tokenizer
from workbench.text.tokens import Tokens
from workbench.text.words import intern

_HEBREW_LETTER = re.compile("[\u05d0-\u05ea]")
# Geresh, gershayim and maqaf, and the quotation mark that is typed for gershayim.
_HEBREW_JOINERS = '"\u05f3\u05f4\u05be'
_MIN_LETTER_SHARE = 1e-4

_STOP_CANDIDATES = 200
_TYPES_PER_CANDIDATE = 15
_BLOCK_WORDS = 500
_MIN_DISPERSION = 0.8
_MAX_CAPITALISED_SHARE = 0.3
_LONGEST_STOP_WORD = 6
_MAX_LENGTH_TO_MEAN = 1.3

_SAMPLE_CHARACTERS = 10_000_000
_PASSAGE_CHARACTERS = 20_000
_LONGEST_STRING = 500
_SPACED_PIECES = 8_000
_UNSPACED_PIECES = 32_000
_MIN_LETTERS = 100


def joiners(text: str) -> str:
    """The word-internal punctuation of this text, beyond that of every language."""
    hebrew = 4 * len(_HEBREW_LETTER.findall(text)) > len(text)
    inner_dots = len(re.findall(f"{LETTER}·{LETTER}", text))
    return (_HEBREW_JOINERS if hebrew else "") + ("·" if 2 * inner_dots > text.count("·") else "")


def small_letters(text: str) -> str:
    """The text's lower-case letters beyond a to z, without the rare ones of foreign names."""
    return "".join(
        letter
        for letter, count in sorted(Counter(text).items())
        if letter.islower() and not letter.isascii() and count >= _MIN_LETTER_SHARE * len(text)
    )


def function_words(tokens: Tokens) -> list[str]:
    """Frequent words that are short, evenly dispersed and not names. The most frequent first.

    A topic's word comes in bursts, so it is in fewer blocks than chance would put it in.
    """
    forms, numbers = intern(tokens.forms)
    words = numbers[tokens.types]
    counts = np.bincount(words)
    blocks = np.arange(len(words)) // _BLOCK_WORDS
    total = int(blocks[-1]) + 1
    block_counts = np.bincount(distinct(blocks * len(forms) + words) % len(forms))
    dispersion = block_counts / (total * -np.expm1(-counts / total))
    lengths = np.array([len(form) for form in forms])
    longest = min(_LONGEST_STOP_WORD, round(_MAX_LENGTH_TO_MEAN * float(lengths[words].mean())))
    qualifies = (dispersion >= _MIN_DISPERSION) & (lengths <= longest)
    mid_sentence_capitals = np.bincount(words, tokens.is_capitalised & tokens.is_joined)
    qualifies &= mid_sentence_capitals < _MAX_CAPITALISED_SHARE * counts
    qualifies[words[tokens.is_number]] = False
    frequent = (-counts).argsort(kind="stable")
    frequent = frequent[: min(_STOP_CANDIDATES, len(forms) // _TYPES_PER_CANDIDATE)]
    return [
        forms[word] for word in frequent[qualifies[frequent]].tolist() if "#" not in forms[word]
    ]


def sample_text(passages: Iterable[str], seed: int) -> str:
    """Passages from all over the corpus, in their order. A smaller corpus is taken whole."""
    rng, room = random.Random(seed), _SAMPLE_CHARACTERS
    parts = (
        passage[start : start + _PASSAGE_CHARACTERS]
        for passage in passages
        for start in range(0, len(passage), _PASSAGE_CHARACTERS)
    )
    kept: list[tuple[float, int, str]] = []
    for place, part in enumerate(parts):
        heapq.heappush(kept, (rng.random(), place, part))
        room -= len(part)
        while room < 0:
            room += len(heapq.heappop(kept)[2])
    return "\n\n".join(part for _, _, part in sorted(kept, key=lambda entry: entry[1]))


def train_pieces(text: str, tokenizer: Tokenizer, size: int | None = None) -> bytes:
    """A sentencepiece model, the same for the same text. A small text gives fewer pieces."""
    trainer = import_sentencepiece().SentencePieceTrainer
    strings = (
        _distinct_words(text, tokenizer) if tokenizer.spaced else _unspaced_runs(text, tokenizer)
    )
    if sum(map(len, strings)) < _MIN_LETTERS:
        raise WorkbenchError(
            "The corpus has too few words to learn pieces from. "
            "Give running text in the language, if possible a million characters or more."
        )
    size = size or (_SPACED_PIECES if tokenizer.spaced else _UNSPACED_PIECES)
    # The word's end and the unknown character take a place each.
    if size < (fewest := len(set("".join(strings))) + 2):
        raise WorkbenchError(
            f"{size:,} pieces are too few for the corpus's letters. "
            f"Give a --vocab-size well above {fewest:,}."
        )
    model = io.BytesIO()
    trainer.train(
        sentence_iterator=iter(strings),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=tokenizer.spaced,
        treat_whitespace_as_suffix=tokenizer.spaced,
        split_by_unicode_script=False,
        bos_id=-1,
        eos_id=-1,
        num_threads=1,  # another number gives another model
        minloglevel=2,
    )
    return model.getvalue()


def _distinct_words(text: str, tokenizer: Tokenizer) -> list[str]:
    """Each word once. Weighted by their counts, frequent words would each become one piece."""
    forms = replace(tokenizer, kind=WORD).tokenize(text).forms
    return sorted(
        form
        for form in set(forms)
        if len(form) <= _LONGEST_STRING and not any(map(str.isdigit, form))
    )


def _unspaced_runs(text: str, tokenizer: Tokenizer) -> list[str]:
    runs = unspaced_run_pattern(text, not in_unspaced_script(text)).findall(text)
    return [
        form[start : start + _LONGEST_STRING]
        for form in tokenizer.forms(runs)
        for start in range(0, len(form), _LONGEST_STRING)
    ]
