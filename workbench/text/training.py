"""Train a sentencepiece model on a seeded sample of a corpus."""

import heapq
import io
import random
from collections.abc import Iterable
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.text.pieces import import_sentencepiece
from workbench.text.tokenizer import WORD, Tokenizer
from workbench.text.unspaced import in_unspaced_script, unspaced_run_pattern

SAMPLE_CHARACTERS = 10_000_000
_PASSAGE_CHARACTERS = 20_000
_LONGEST_STRING = 500
_SPACED_PIECES = 8_000
_UNSPACED_PIECES = 32_000
_MIN_LETTERS = 100


def sample_text(passages: Iterable[str], seed: int, size: int = SAMPLE_CHARACTERS) -> str:
    """Passages from all over the corpus, in their order. A smaller corpus is taken whole."""
    rng = random.Random(seed)
    parts = (
        passage[start : start + _PASSAGE_CHARACTERS]
        for passage in passages
        for start in range(0, len(passage), _PASSAGE_CHARACTERS)
    )
    kept: list[tuple[float, int, str]] = []
    for place, part in enumerate(parts):
        heapq.heappush(kept, (rng.random(), place, part))
        size -= len(part)
        while size < 0:
            size += len(heapq.heappop(kept)[2])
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
