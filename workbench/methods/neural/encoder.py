"""A sentence-transformers model, which gives vectors of phrases, of texts and of single tokens."""

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.errors import WorkbenchError
from workbench.methods.neural.hub import ModelFiles, model_files

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS_A_BATCH = 2_048
_PHRASES_KEPT = 100_000
_LONGEST_WINDOW = 512  # tokens. Attention takes quadratic time
_MOST_CHARACTERS_A_TOKEN = 20
_MIDDLE_LAYER = 5 / 12  # of the depth. It holds more of the grammar than the last does
_SAMPLE_SIZE = 8


class TokenStates(NamedTuple):
    ends: Ints  # of the encoder's tokens, in characters
    values: Floats  # a row for each, with a middle layer and the last side by side


def encoder_version(name: str) -> str:
    """Downloads the model if need be. Raises if it, or the extra, is missing."""
    return f"{name}@{model_files(name).revision}"


def load_encoder(name: str, user: str = "") -> "Encoder":
    """Users share the model but not its phrases' vectors, so that each one's CPU time is true."""
    return _encoder(model_files(name), user)


@lru_cache(maxsize=8)
def _encoder(files: ModelFiles, user: str) -> "Encoder":
    return Encoder(_model(files))


@lru_cache(maxsize=2)
def _model(files: ModelFiles) -> Any:
    """On a GPU, if there is one."""
    # Or the tokenizer's threads would warn of each worker that is started later.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return SentenceTransformer(str(files.folder), local_files_only=True).eval()
    except MemoryError:
        raise
    except Exception as error:
        raise WorkbenchError(f"The encoder in {files.folder} does not load: {error}") from error


class Encoder:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._phrases: dict[str, Floats] = {}

    @property
    def window(self) -> int:
        """The tokens of text that it reads at once."""
        longest = min(self._model.max_seq_length or _LONGEST_WINDOW, _LONGEST_WINDOW)
        return int(longest - self._model.tokenizer.num_special_tokens_to_add())

    def phrases(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each. A phrase is encoded once, while there is room to keep it."""
        if len(self._phrases) > _PHRASES_KEPT:
            self._phrases.clear()
        new = [text for text in dict.fromkeys(texts) if text not in self._phrases]
        self._phrases.update(zip(new, _unit(self.openings(new)), strict=True))
        return np.array([self._phrases[text] for text in texts], np.float32)

    def texts(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each whole text: the mean of its windows, by their lengths."""
        windows = [self._windows(text) for text in texts]
        vectors = iter(self.openings([part for each in windows for part, _ in each]))
        return _unit(np.array([sum(size * next(vectors) for _, size in each) for each in windows]))

    def openings(self, texts: Sequence[str]) -> Floats:
        """What the model itself gives: it cuts each text where its first window ends."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        texts = list(map(_encodable, texts))
        cut = self._tokenize(texts, truncation=True, max_length=_LONGEST_WINDOW)
        sizes = [len(each) + 2 for each in cut["input_ids"]]
        order = sorted(range(len(texts)), key=sizes.__getitem__)
        # Texts of one length need no padding, which would take a third of the time.
        vectors = [
            self._model.encode(
                [texts[row] for row in rows],
                batch_size=_TOKENS_A_BATCH // size,
                show_progress_bar=False,
            )
            for size, rows in groupby(order, sizes.__getitem__)
        ]
        return np.asarray(np.concatenate(vectors, dtype=np.float32)[np.argsort(order)])

    @cached_property
    def sample(self) -> Floats:
        """A few of its states for a fixed text. They tell it from other encoders."""
        return self.token_states("keyphrase", 1).values[0, -_SAMPLE_SIZE:]

    def token_states(self, text: str, limit: int) -> TokenStates:
        """Of the first `limit` tokens, which are read in windows."""
        import torch

        opening = _encodable(text[: limit * _MOST_CHARACTERS_A_TOKEN])
        found = self._tokenize(opening, return_offsets_mapping=True)
        ids, ends = found["input_ids"][:limit], [end for _, end in found["offset_mapping"][:limit]]
        tokenizer, network = self._model.tokenizer, self._model[0].auto_model
        states = []
        for first, last in _even_parts(len(ids), 2 * self.window):
            window = [[tokenizer.cls_token_id, *ids[first:last], tokenizer.sep_token_id]]
            with torch.inference_mode():
                inputs = torch.tensor(window, device=self._model.device)
                hidden = network(inputs, output_hidden_states=True).hidden_states
                middle = hidden[round(_MIDDLE_LAYER * (len(hidden) - 1))]
                states.append(torch.cat((middle, hidden[-1]), 2)[0, 1:-1].half().cpu().numpy())
        return TokenStates(np.array(ends, np.int64), np.concatenate(states))

    def _windows(self, text: str) -> list[tuple[str, int]]:
        """Its parts, each with its number of tokens."""
        offsets = self._tokenize(_encodable(text), return_offsets_mapping=True)["offset_mapping"]
        if len(offsets) <= self.window:
            return [(text, 1)]
        starts = [start for start, _ in offsets] + [len(text)]
        # A part that begins inside a word can take a few more tokens than it did in the whole.
        parts = _even_parts(len(offsets), max(self.window - 4, 1))
        return [(text[starts[first] : starts[last]], last - first) for first, last in parts]

    def _tokenize(self, texts: str | Sequence[str], **options: object) -> Any:
        return self._model.tokenizer(texts, add_special_tokens=False, verbose=False, **options)


def _even_parts(count: int, longest: int) -> list[tuple[int, int]]:
    parts = max(-(-count // longest), 1)
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def _encodable(text: str) -> str:
    """Of the same length, but without lone surrogates, which the tokenizer refuses."""
    return text.encode(errors="replace").decode()


def _unit(vectors: Floats) -> Floats:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(norms, np.float32(1e-12)))
