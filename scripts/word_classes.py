"""Remake the languages' word classes: python -m scripts.word_classes DATA [CODE…]

It needs torch, transformers, wordfreq, simplemma, the spaCy models of scripts/tagged_text.py, and
Debian's gnome-user-docs. The workspace must hold what reports/remake/prepare.sh builds.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from scripts.tagged_text import (
    SPACY_MODELS,
    Tagged,
    instructions,
    sample_sentences,
    tag_with_spacy,
    with_everyday_words,
)
from scripts.transfer_tags import learn_transfer, with_dictionary_words
from workbench.arrays import Bools, Ints, find_sorted
from workbench.language import WORD_CLASSES, Language, language_folders, load_language
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens
from workbench.text.word_classes import (
    FLAG,
    STEPS,
    WINDOW,
    WordClass,
    context_flags,
    load_word_classes,
    spelling_keys,
)
from workbench.workspace import Workspace

_WORDS_BY_SPACY, _WORDS_BY_TRANSFER = 600_000, 300_000
_HELD_OUT = 10_000  # words
_KEYS, _WIDTH, _UNITS = 17_000, 10, 48
_STRETCH, _STRETCHES_AT_ONCE = 32, 32
_EPOCHS_BEFORE_PRUNING, _EPOCHS_AFTER = 4, 4
_STEP = 2  # of a stored vector's values. A coarser one makes a smaller file


@dataclass(frozen=True)
class Corpus:
    """Running text. Each array but `keys` has an entry for each token."""

    keys: Ints  # a row for each spelling
    types: Ints
    flags: Bools
    classes: Ints
    counts: Ints  # of its word

    @classmethod
    def of(cls, tokens: Tokens, classes: Ints) -> Self:
        keys = spelling_keys(tokens.forms, tokens.vocabulary.form_hashes).T
        forms = np.unique(keys[:, -1], return_inverse=True)[1][tokens.types]
        return cls(keys, tokens.types, context_flags(tokens).T, classes, np.bincount(forms)[forms])

    def varied(self, end: int, is_stop: Bools, random: np.random.Generator) -> tuple[Ints, Bools]:
        """The tokens up to `end` and their flags, with some sentences restyled as users write.

        That is in lower case, with more capitals, as a headline without articles, or as a command.
        """
        flags, classes = self.flags[:end].copy(), self.classes[:end]
        capital, all_capitals, after_mark, opens, closes = flags.T
        sentences = opens.cumsum() - 1
        style = random.random(sentences[-1] + 1)[sentences]
        capital[style < 0.1] = all_capitals[style < 0.1] = False
        capital |= ((style > 0.97) | (random.random(end) < 0.02)) & ~is_stop[:end]
        is_verb = (classes == WordClass.FINITE_VERB) & ~is_stop[:end]
        opens_command = is_verb & (style > 0.25) & (style < 0.4)
        for flag in (capital, after_mark, opens):
            flag |= opens_command
        closes[:-1] |= opens_command[1:]
        is_dropped = (style > 0.1) & (style < 0.25) & (classes == WordClass.DETERMINER) & ~closes
        for flag in (after_mark, opens):
            flag[1:] |= flag[:-1] & is_dropped[:-1]
        capital[1:] |= is_dropped[:-1] & opens[:-1]
        kept = (~is_dropped).nonzero()[0]
        return kept, flags[kept]


class Network(torch.nn.Module):
    """`WordClasses`, with fractions."""

    def __init__(self, keys: int, flags: int) -> None:
        super().__init__()
        self.vectors = torch.nn.Parameter(torch.randn(keys + 1, _WIDTH) * 0.02)
        self.hidden = torch.nn.Conv1d(_WIDTH + flags, _UNITS, WINDOW)
        self.output = torch.nn.Linear(_UNITS, len(WordClass))

    def forward(self, rows: torch.Tensor, flags: torch.Tensor, rounded: bool) -> torch.Tensor:
        vectors = torch.nn.functional.embedding(rows.clamp(0), self.vectors)
        if rounded:
            vectors = vectors + (_rounded(vectors) / FLAG - vectors).detach()
        inputs = torch.cat(((vectors * (rows >= 0)[..., None]).sum(2), flags), 2)
        scores: torch.Tensor = self.output(self.hidden(inputs.mT).relu().mT)
        return scores


def _rounded(vectors: torch.Tensor) -> torch.Tensor:
    return (vectors * FLAG / _STEP).round() * _STEP


def _train(network: Network, keys: Ints, stream: Corpus, is_stop: Bools, is_final: bool) -> None:
    random, end = np.random.default_rng(0), len(stream.types) - _HELD_OUT
    rows_by_type, margin = find_sorted(keys, stream.keys), WINDOW // 2
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    epochs = _EPOCHS_AFTER if is_final else _EPOCHS_BEFORE_PRUNING
    for epoch in range(epochs):
        tokens, flags = stream.varied(end, is_stop, random)
        rows = rows_by_type[stream.types[tokens]]
        # A rare word often loses its own vector and long endings, which an unknown word lacks.
        is_unknown = random.random(len(tokens)) < 1.5 / (1.5 + stream.counts[tokens])
        rows[is_unknown, -1] = -1
        rows[is_unknown & (random.random(len(tokens)) < 0.6), 4:6] = -1
        starts = random.permutation(np.arange(0, len(tokens) - _STRETCH - WINDOW, _STRETCH))
        batches = np.array_split(starts, len(starts) // _STRETCHES_AT_ONCE)
        for number, batch in enumerate(batches):
            progress = (epoch + number / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = 0.008 * (1 - progress * (1 if is_final else 0.5))
            places = batch[:, None] + np.arange(_STRETCH + 2 * margin)
            scores = network(torch.tensor(rows[places]), torch.tensor(flags[places]), is_final)
            wanted = torch.tensor(stream.classes[tokens[places[:, margin:-margin]]]).long()
            loss: Any = torch.nn.functional.cross_entropy(scores.flatten(0, 1), wanted.flatten())
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()


def learn(tagged: Tagged, tokenizer: Tokenizer, path: Path) -> float:
    """Writes the file, and gives the share of held-out words whose tag it finds."""
    torch.manual_seed(0)
    tokens = tokenizer.tokenize(tagged.text)
    stream = Corpus.of(tokens, tagged.of_tokens(tokens))
    keys, counts = np.unique(stream.keys[stream.types[:-_HELD_OUT]], return_counts=True)
    is_usable = (counts > 1) & (keys > 0)
    keys, counts = keys[is_usable], counts[is_usable]
    network = Network(len(keys), stream.flags.shape[1])
    _train(network, keys, stream, tokens.is_stop, is_final=False)
    vectors = network.vectors.detach()[:-1]
    kept = np.sort((-vectors.square().sum(1).numpy() * counts**0.5).argsort()[:_KEYS])
    network.vectors = torch.nn.Parameter(torch.cat((vectors[kept], torch.zeros(1, _WIDTH))))
    _train(network, keys[kept], stream, tokens.is_stop, is_final=True)
    _save(network, keys[kept], path)
    found = load_word_classes(path).probabilities(tokens).argmax(0)
    return float((found == stream.classes)[-_HELD_OUT:].mean())


def _save(network: Network, keys: Ints, path: Path) -> None:
    def whole(values: torch.Tensor | None, scale: int, kind: str) -> Ints:
        assert values is not None
        return np.asarray((values.detach() * scale).round().numpy().astype(kind))

    np.savez_compressed(
        path,
        gaps=np.diff(keys, prepend=0).astype("<u4"),  # they compress better than the keys
        vectors=whole(_rounded(network.vectors), 1, "i1"),
        hidden=whole(network.hidden.weight.permute(2, 1, 0), STEPS, "<i2"),
        hidden_bias=whole(network.hidden.bias, STEPS * FLAG, "<i4"),
        output=whole(network.output.weight, STEPS, "<i2"),
        output_bias=whole(network.output.bias, STEPS * FLAG, "<i4"),
    )


def tagged_text(workspace: Workspace, language: Language, data: Path) -> Tagged:
    """Running text comes last, since the end is held out."""
    code, running = language.code, _running_text(workspace, language, data)
    helping = _tagged(workspace, language, data, "-help", lambda: instructions(code))
    if code not in SPACY_MODELS:
        return with_dictionary_words(running, language) + helping + helping + running
    everyday = partial(with_everyday_words, running.sentences, code)
    return _tagged(workspace, language, data, "-everyday", everyday) + helping + running


def _running_text(workspace: Workspace, language: Language, data: Path) -> Tagged:
    words = _WORDS_BY_SPACY if language.code in SPACY_MODELS else _WORDS_BY_TRANSFER
    sample = partial(sample_sentences, workspace, language, data, words)
    return _tagged(workspace, language, data, "", sample)


def _tagged(
    workspace: Workspace, language: Language, data: Path, part: str, read: Callable[[], list[str]]
) -> Tagged:
    """Tagging is slow, so the workspace keeps each part."""
    path = workspace.home / "tagged" / f"{language.code}{part}.npz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        if language.code in SPACY_MODELS:
            tag_with_spacy(read(), language.code).save(path)
        else:
            _transfer(workspace, data)(read(), language.tokenizer).save(path)
    return Tagged.load(path)


@cache
def _transfer(workspace: Workspace, data: Path) -> Callable[[list[str], Tokenizer], Tagged]:
    languages = map(load_language, SPACY_MODELS)
    return learn_transfer(
        (_running_text(workspace, language, data), language.tokenizer) for language in languages
    )


if __name__ == "__main__":
    for language in map(load_language, sys.argv[2:] or language_folders()):
        text = tagged_text(Workspace.locate(), language, Path(sys.argv[1]))
        agreement = learn(text, language.tokenizer, language.folder / WORD_CLASSES)
        print(f"{language.code}: {agreement:.1%} of the held-out tags", flush=True)
