"""Word classes for a language that has no tagged text, by way of a multilingual encoder.

A small classifier learns the classes of the other languages from XLM-R's middle layer (Conneau et
al. 2020, MIT licence), whose states are much alike across languages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import torch

from scripts.tagged_text import Tagged
from workbench.arrays import Floats
from workbench.language import Language
from workbench.text.cleaning import Edited
from workbench.text.morphology import dictionary_form, is_in_dictionary
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens
from workbench.text.word_classes import WordClass

_ENCODER, _LAYERS = "FacebookAI/xlm-roberta-base", 7
_SENTENCES_TO_LEARN = 700  # of each language
_SENTENCES_AT_ONCE, _WORDS_AT_ONCE = 32, 256
_UNITS, _EPOCHS = 256, 4
_WORD = re.compile(r"\b(?![A-ZÀ-ÞΆ-Ϋ])[^\W\d_]{4,}\b")
_EVERYDAY_WORDS, _USES = 40_000, 5
_FUNCTION_WORD = 200  # occurrences, from which a word is too common to stand for another


def learn_transfer(
    sources: Iterable[tuple[Tagged, Tokenizer]],
) -> Callable[[list[str], Tokenizer], Tagged]:
    """A function that tags the sentences of any language."""
    states, classes = [], []
    for tagged, tokenizer in sources:
        few = Tagged(tagged.sentences[:_SENTENCES_TO_LEARN], tagged.classes)
        tokens = tokenizer.tokenize(few.text)
        states.append(_word_states(few.sentences, tokens))
        classes.append(few.of_tokens(tokens))
    classifier = _fit(torch.tensor(np.concatenate(states)), torch.tensor(np.concatenate(classes)))

    def tag(sentences: list[str], tokenizer: Tokenizer) -> Tagged:
        text = Tagged(sentences, np.zeros(0, np.uint8)).text
        tokens = tokenizer.tokenize(text)
        with torch.no_grad():
            found = classifier(torch.from_numpy(_word_states(sentences, tokens))).argmax(1).numpy()
        starts, ends = tokens.source.source_spans(tokens.starts, tokens.ends)
        by_character = np.full(len(text), WordClass.OTHER, np.uint8)
        by_character[starts] = by_character[ends - 1] = found
        return Tagged(sentences, by_character)

    return tag


def with_dictionary_words(tagged: Tagged, language: Language) -> Tagged:
    """Copies of some sentences, in which common words that they lack replace similar ones.

    Two words are similar if they end alike, and so do their lemmas, as `credete` and `scegliete`.
    """
    from wordfreq import top_n_list

    def shape(word: str) -> tuple[str, str, int]:
        lemma = dictionary_form(language.lemmatizer, word)
        return word[-3:], lemma[-2:], len(word) - len(lemma)

    counts = Counter(_WORD.findall(tagged.text))
    substitutes = defaultdict(list)
    for word in top_n_list(language.code, _EVERYDAY_WORDS):
        if (
            counts[word] < 3
            and _WORD.fullmatch(word)
            and is_in_dictionary(language.lemmatizer, word)
        ):
            substitutes[shape(word)].append(word)
    queues = {key: iter(words * _USES) for key, words in substitutes.items()}
    sentences, classes, start = [], [], 0
    for sentence in tagged.sentences:
        own, edits = tagged.classes[start : start + len(sentence) + 2], []
        start += len(own)
        for found in _WORD.finditer(sentence):
            is_open = own[found.start()] <= WordClass.ADVERB and counts[found[0]] < _FUNCTION_WORD
            if is_open and (new := next(queues.get(shape(found[0]), iter(())), None)):
                edits.append((*found.span(), new))
        if edits:
            copy = Edited.of(f"{sentence}\n\n").with_edits(edits)
            places = np.arange(len(copy.text))
            sentences.append(copy.text[:-2])
            classes.append(own[copy.source_spans(places, places + 1)[0]])
    return Tagged(sentences, np.concatenate(classes))


def _fit(states: torch.Tensor, classes: torch.Tensor) -> torch.nn.Module:
    torch.manual_seed(0)
    classifier = torch.nn.Sequential(
        torch.nn.Dropout(0.3),
        torch.nn.Linear(states.shape[1], _UNITS),
        torch.nn.ReLU(),
        torch.nn.Linear(_UNITS, len(WordClass)),
    )
    optimiser = torch.optim.AdamW(classifier.parameters(), 5e-4, weight_decay=0.1)
    for _ in range(_EPOCHS):
        for rows in torch.split(torch.randperm(len(classes)), _WORDS_AT_ONCE):
            optimiser.zero_grad()
            loss: Any = torch.nn.functional.cross_entropy(
                classifier(states[rows]), classes[rows].long()
            )
            loss.backward()
            optimiser.step()
    return classifier.eval()


def _word_states(sentences: list[str], tokens: Tokens) -> Floats:
    """The mean state of each word's first and last piece, standardised within the language."""
    splitter, encoder = _encoder()
    starts, ends = tokens.source.source_spans(tokens.starts, tokens.ends)
    edges = np.cumsum([0, *(len(sentence) + 2 for sentence in sentences)])
    firsts = starts.searchsorted(edges)
    states = np.zeros((len(tokens), encoder.config.hidden_size), np.float32)
    order = np.argsort([len(sentence) for sentence in sentences], kind="stable")
    for batch in np.array_split(order, len(order) // _SENTENCES_AT_ONCE):
        texts = [sentences[number] for number in batch]
        given = splitter(texts, padding=True, return_offsets_mapping=True, return_tensors="pt")
        piece_ends = np.maximum.accumulate(given.pop("offset_mapping")[:, :, 1].numpy(), 1)
        with torch.no_grad():
            found = encoder(**given).last_hidden_state.numpy()
        for number, pieces, limits in zip(batch, found, piece_ends, strict=True):
            words = slice(firsts[number], firsts[number + 1])
            inside = np.array([starts[words] + 1, ends[words]]) - edges[number]
            states[words] = pieces[limits.searchsorted(inside).clip(0, len(pieces) - 1)].mean(0)
    states -= states.mean(0)
    states /= states.std(0)
    return states


@cache
def _encoder() -> tuple[Any, Any]:
    from transformers import AutoModel, AutoTokenizer

    encoder = AutoModel.from_pretrained(_ENCODER, num_hidden_layers=_LAYERS)
    return AutoTokenizer.from_pretrained(_ENCODER), encoder.eval()
