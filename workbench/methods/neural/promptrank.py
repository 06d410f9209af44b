"""PromptRank: phrases, by how likely an encoder-decoder is to name them as the text's topic.

Kong et al. (2023), "PromptRank: Unsupervised Keyphrase Extraction Using Prompt". The encoder reads
`Book:"TEXT"`, and the decoder is given `This book mainly talks about PHRASE .`, in lower case:

    score = Σ ln P(token) / tokens^0.6 × (first position / words + 1.2 × 10⁸ / words³)

We follow the authors' code, which made their figures. It keeps a text's first 512 words, starts
the decoder in place of "This", and sums from "about" up to the full stop, not over the phrase
alone. Our choices: positions count no punctuation, and phrases with the same stems are one.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.language import Language
from workbench.methods.base import Execution, Ranking
from workbench.methods.candidates import ranked_by
from workbench.methods.document import Document, Resources
from workbench.methods.neural.embedding import CandidateKind, PretrainedMethod, phrases_of
from workbench.methods.neural.encoder import ModelFiles, loading, model_files
from workbench.text.characters import encodable

DEFAULT_MODEL = "google-t5/t5-base"
_ENGLISH_MODELS = ("google-t5/", "google/t5-", "google/flan-t5-")
_PROMPT = "This book mainly talks about"
_MOST_WORDS = _MOST_TOKENS = 512
_LONGEST_RUN, _LONGEST_ENDING = 10, 30  # words of a phrase, and tokens that are scored for it
_PHRASES_AT_ONCE = 32
_LENGTH_EXPONENT = 0.6
_POSITION_FACTOR = 1.2e8


@dataclass(frozen=True)
class PromptRank(PretrainedMethod):
    name = "promptrank"
    summary = "Noun phrases that T5 would name as the text's topic (Kong et al. 2023); neural extra"
    execution = Execution("serial")

    model: str = DEFAULT_MODEL
    candidates: CandidateKind = "nouns"

    def check(self, language: Language) -> tuple[str, ...]:
        words = language.tokenizer.stopwords
        is_latin = 2 * sum(bool(re.search("[a-z]", word)) for word in words) >= len(words)
        if self.model == DEFAULT_MODEL and not is_latin:
            raise WorkbenchError(
                f"promptrank's default model cannot read the script of {language.name}. "
                "Name a T5-like model that can, as in -m promptrank:model=NAME, or use -m ranker."
            )
        notices = super().check(language)
        if self.model.startswith(_ENGLISH_MODELS) and language.base_code != "en":
            notices += (f"{self.label} has a model that reads only English. Name another: model=…",)
        return notices

    def load(self, resources: Resources) -> None:
        super().load(resources)
        _load(model_files(self.model))

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        phrases = phrases_of(document, self.candidates, _LONGEST_RUN)
        phrases, tokens = phrases.select(phrases.lasts < _MOST_WORDS), phrases.tokens
        if not len(phrases):
            return Ranking(iter(()), list)
        words = min(len(tokens), _MOST_WORDS)
        text = tokens.text[: tokens.starts[words]] if words < len(tokens) else tokens.text
        likelihoods = _likelihoods(*_load(model_files(self.model)), text.strip(), phrases.texts)
        penalties = phrases.firsts / words + _POSITION_FACTOR / words**3
        factors = {"log_likelihood": likelihoods, "position_penalty": penalties}
        remarks = (f"Only the first {words} words were read",) if words < len(tokens) else ()
        return replace(
            ranked_by(phrases, likelihoods * penalties, explain, **factors), remarks=remarks
        )


@lru_cache(maxsize=2)
def _load(files: ModelFiles) -> tuple[Any, Any]:
    """The tokenizer and the network, on a GPU if there is one."""
    with loading(files):
        from sentence_transformers.util import get_device_name
        from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

        safely: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
        if not AutoConfig.from_pretrained(files.folder, **safely).is_encoder_decoder:
            raise ValueError(f"promptrank needs an encoder-decoder, such as {DEFAULT_MODEL}")
        network, report = AutoModelForSeq2SeqLM.from_pretrained(
            files.folder, dtype="float32", output_loading_info=True, **safely
        )
        if missing := report["missing_keys"]:  # which would be drawn at random
            raise ValueError(f"it lacks weights of an encoder-decoder, such as {min(missing)}")
        return AutoTokenizer.from_pretrained(files.folder, **safely), network.to(get_device_name())


def _likelihoods(tokenizer: Any, network: Any, text: str, phrases: Sequence[str]) -> Floats:
    """Each phrase's Σ ln P(token) / tokens^0.6. The text and the prompt are read only once."""
    import torch

    book = tokenizer(f'Book:"{encodable(text)}"', truncation=True, max_length=_MOST_TOKENS)
    sentences = [_PROMPT, *(f"{_PROMPT} {phrase.lower()} ." for phrase in phrases)]
    prompt, *sentences = tokenizer(sentences, add_special_tokens=False, verbose=False).input_ids
    # Each runs from "about" up to the full stop.
    endings = [sentence[len(prompt) - 1 : -1][:_LONGEST_ENDING] for sentence in sentences]
    lengths, sums = np.array(list(map(len, endings))), np.zeros(len(phrases))
    tensor = partial(torch.tensor, device=network.device)
    with torch.inference_mode():
        start = tensor([[network.config.decoder_start_token_id, *prompt[1:-1]]])
        opening = network(tensor([book.input_ids]), decoder_input_ids=start, use_cache=True)
        of_about = float(opening.logits[0, -1].log_softmax(0)[prompt[-1]])
        for length in np.unique(lengths):  # so that none needs padding
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(_PHRASES_AT_ONCE, len(rows), _PHRASES_AT_ONCE)):
                sums[batch] = _continue(network, opening, tensor([endings[row] for row in batch]))
    return np.asarray((of_about + sums) / lengths**_LENGTH_EXPONENT)


def _continue(network: Any, opening: Any, ids: Any) -> list[float]:
    """For each row of tokens that follows the opening, Σ ln P of all but its first."""
    name = "cache" if "cache" in opening else "past_key_values"  # by the version of transformers
    cache = deepcopy(opening[name])  # the decoder adds to it
    # All rows see the opening's keys and values, without a copy each.
    for layer in *cache.self_attention_cache.layers, *cache.cross_attention_cache.layers:
        layer.keys = layer.keys.expand(len(ids), -1, -1, -1)
        layer.values = layer.values.expand(len(ids), -1, -1, -1)
    states = (opening.encoder_last_hidden_state.expand(len(ids), -1, -1),)
    output = network(encoder_outputs=states, decoder_input_ids=ids[:, :-1], **{name: cache})
    return list(output.logits.log_softmax(2).gather(2, ids[:, 1:, None]).sum((1, 2)).tolist())
