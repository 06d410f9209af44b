"""A sentence-transformers model, which gives vectors of phrases, of texts and of single tokens.

Its files are in a folder or in Hugging Face's cache, or are downloaded once.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from functools import cache, cached_property, lru_cache, partial
from importlib.util import find_spec
from itertools import groupby, pairwise
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.errors import MissingError, UnreachableError, WorkbenchError, extra, notice
from workbench.store.slots import hash_file, hash_json
from workbench.text.characters import encodable

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TOKENS_A_BATCH = 2_048
_PHRASES_KEPT = 100_000
_LONGEST_WINDOW = 512  # tokens. Attention takes quadratic time
_MOST_CHARACTERS_A_TOKEN = 20
_MIDDLE_LAYER = 5 / 12  # of the depth. It holds more of the grammar than the last does
_SAMPLE_SIZE = 8

# Only this format, since the others are pickles or for other runtimes.
_WEIGHTS = "*.safetensors"
_SETTINGS = ("*.json", "*.txt", "*.model")
# Without one of these a model may still load, but with other settings.
_DECISIVE_FILES = (
    "config.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json",
    "config_sentence_transformers.json", "tokenizer.json", "tokenizer_config.json",
)  # fmt: skip
_PLAIN_MODULES = ("Transformer", "Pooling", "Normalize", "StaticEmbedding")
# E5 models want a prompt before every text, but only their card says so.
_E5 = re.compile(r"(?:.*[-_])?e5\b(?!.*(?:instruct|mistral))", re.I)
_SECONDS_TO_ANSWER = 20
_REVISION_DIGITS = 12


class ModelFiles(NamedTuple):
    folder: Path
    revision: str  # the hub's commit, or a hash of a folder's files
    is_e5: bool


class TokenStates(NamedTuple):
    ends: Ints  # of the encoder's tokens, in characters
    values: Floats  # a row for each, with a middle layer and the last side by side


def encoder_version(name: str) -> str:
    """Downloads the model if need be. Raises if it, or the extra, is missing."""
    files = model_files(name)
    return f"{name}@{files.revision}{'+query' if files.is_e5 else ''}"


def load_encoder(name: str, user: str = "") -> "Encoder":
    """Each `user`, such as a method, has its own cache of vectors, so that its CPU time is true."""
    return _encoder(model_files(name), user)


@lru_cache(maxsize=8)
def _encoder(files: ModelFiles, user: str) -> "Encoder":
    return Encoder(_model(files), files.is_e5)


@lru_cache(maxsize=2)
def _model(files: ModelFiles) -> Any:
    """The loaded model, on a GPU if there is one."""
    with loading(files):
        from sentence_transformers import SentenceTransformer

        _refuse_code(files.folder)
        model = SentenceTransformer(str(files.folder), local_files_only=True).eval()
        if model.max_seq_length == inf:  # a static model, whose tokenizer may still cut texts
            model.tokenizer.no_truncation()
        elif not getattr(model.tokenizer, "is_fast", False):
            raise ValueError("it is neither a transformer with a fast tokenizer nor a static model")
        return model


@contextmanager
def loading(files: ModelFiles) -> Iterator[None]:
    """Keeps the libraries quiet, and names the folder in whatever error they raise."""
    # Or the tokenizer's threads would warn of each worker that is started later.
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise WorkbenchError(f"The model in {files.folder} does not load: {error}") from error


def _refuse_code(folder: Path) -> None:
    """Before version 6, sentence-transformers imports whatever a folder's settings name."""
    from sentence_transformers import __version__

    listing, is_old = folder / "modules.json", int(__version__.split(".")[0]) < 6
    for module in json.loads(listing.read_bytes()) if listing.exists() else ():
        kind = module["type"]
        if not kind.startswith("sentence_transformers."):
            raise ValueError(f"it brings code of its own ({kind}), which is never run")
        if is_old and kind.rpartition(".")[2] not in _PLAIN_MODULES:
            raise ValueError(f"its {kind} could run code. Install sentence-transformers 6 or later")


class Encoder:
    def __init__(self, model: Any, is_e5: bool) -> None:
        self._model, self._is_static = model, model.max_seq_length == inf
        # A phrase is the query, and the text is the document that it should find.
        prompts = {name: prompt for name, prompt in model.prompts.items() if prompt}
        usual = prompts.get(model.default_prompt_name, "query: " if is_e5 else "")
        self._phrase_prompt = prompts.get("query", usual)
        self._text_prompt = prompts.get("document", prompts.get("passage", usual))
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
        self._phrases.update(zip(new, _unit(self._encode(new, self._phrase_prompt)), strict=True))
        return np.array([self._phrases[text] for text in texts], np.float32)

    def texts(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each whole text: the mean of its windows, by their lengths."""
        windows = [self._windows(text) for text in texts]
        vectors = iter(self.openings([part for parts in windows for part, _ in parts]))
        sums = [sum(size * next(vectors) for _, size in parts) for parts in windows]
        return _unit(np.array(sums))

    def openings(self, texts: Sequence[str]) -> Floats:
        """The model's own vector for each text, which it cuts where the first window ends."""
        return self._encode(texts, self._text_prompt)

    def _encode(self, texts: Sequence[str], prompt: str) -> Floats:
        if not texts:
            return np.zeros((0, 0), np.float32)
        texts = list(map(encodable, texts))
        encode = partial(self._model.encode, prompt=prompt, show_progress_bar=False)
        if self._is_static:
            return np.asarray(encode(texts), np.float32)
        cut = self._tokenize(texts, truncation=True, max_length=_LONGEST_WINDOW)
        sizes = [len(ids) + 2 for ids in cut["input_ids"]]
        order = sorted(range(len(texts)), key=sizes.__getitem__)
        # Texts of one length need no padding, which would take a third of the time.
        vectors = [
            encode([texts[row] for row in rows], batch_size=_TOKENS_A_BATCH // size)
            for size, rows in groupby(order, sizes.__getitem__)
        ]
        return np.asarray(np.concatenate(vectors, dtype=np.float32)[np.argsort(order)])

    @cached_property
    def sample(self) -> Floats:
        """A few of its states for a fixed text. They tell it from other encoders."""
        return self.token_states("keyphrase", 1).values[0, -_SAMPLE_SIZE:]

    def token_states(self, text: str, limit: int) -> TokenStates:
        """The states of the text's first `limit` tokens, which are read in windows."""
        import torch

        if getattr(self._model.tokenizer, "cls_token_id", None) is None:
            raise WorkbenchError(
                "ranker+neural reads the layers of an encoder of BERT's kind, and this one is "
                "static or of another kind. Choose another encoder, or use keybert or embedrank."
            )
        opening = encodable(text[: limit * _MOST_CHARACTERS_A_TOKEN])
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
        """The text's parts, each with its number of tokens."""
        if self._is_static:
            return [(text, 1)]
        room = self.window - len(self._tokenize(self._text_prompt)["input_ids"])
        offsets = self._tokenize(encodable(text), return_offsets_mapping=True)["offset_mapping"]
        if len(offsets) <= room:
            return [(text, 1)]
        starts = [start for start, _ in offsets] + [len(text)]
        # A part that begins inside a word can take a few more tokens than it did in the whole.
        parts = _even_parts(len(offsets), max(room - 4, 1))
        return [(text[starts[first] : starts[last]], last - first) for first, last in parts]

    def _tokenize(self, texts: str | Sequence[str], **options: object) -> Any:
        return self._model.tokenizer(texts, add_special_tokens=False, verbose=False, **options)


def _even_parts(count: int, longest: int) -> list[tuple[int, int]]:
    parts = max(-(-count // longest), 1)
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def _unit(vectors: Floats) -> Floats:
    norms = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(norms, np.float32(1e-12)))


def require(package: str) -> None:
    if not find_spec(package.replace("-", "_")):
        raise MissingError(f"Pretrained models need the package {package}.", extra("neural"))


def model_files(name: str) -> ModelFiles:
    """The model's folder and revision. A cached one serves, and no newer one is asked for."""
    require("sentence-transformers")
    if (folder := Path(name).expanduser()).is_dir():
        files = sorted(path for path in folder.rglob("*") if _is_needed(path.name))
        states = tuple((path, path.stat().st_mtime_ns) for path in files)
        if not _has_weights(folder):
            raise WorkbenchError(f"{folder} holds no encoder: it has no file {_WEIGHTS}.")
        # A snapshot in the hub's cache has the model's name two folders up.
        path = folder.absolute()
        named = (path.parents[1] if path.parent.name == "snapshots" else path).name
        return ModelFiles(folder, _hash_of(states)[:_REVISION_DIGITS], bool(_E5.match(named)))
    if name.count("/") > 1 or not name[:1].isalnum() or "\\" in name:
        raise WorkbenchError(f"There is no folder '{name}', and it is no name of a hub's model.")
    repository = name if "/" in name else f"sentence-transformers/{name}"
    snapshot, is_e5 = _snapshot(repository), bool(_E5.match(repository.partition("/")[2]))
    return ModelFiles(snapshot, snapshot.name[:_REVISION_DIGITS], is_e5)


def _has_weights(folder: Path) -> bool:
    return any(folder.glob(_WEIGHTS)) or any(folder.glob(f"0_*/{_WEIGHTS}"))


def _is_needed(file: str) -> bool:
    return any(fnmatch(file, pattern) for pattern in (_WEIGHTS, *_SETTINGS))


@cache
def _hash_of(files: tuple[tuple[Path, int], ...]) -> str:
    """Each file comes with the time of its last change, so that a changed one is read again."""
    return hash_json([hash_file(path) for path, _ in files])


def _snapshot(repository: str) -> Path:
    """Another program may have cached only a part of it. The rest is fetched at that revision."""
    from huggingface_hub import get_cached_repo_tree, try_to_load_from_cache
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    with suppress(ValueError):
        # Each is a path, a mark that the hub has no such file, or None if that is unknown.
        cached = {file: try_to_load_from_cache(repository, file) for file in _DECISIVE_FILES}
        lacking = {file for file, path in cached.items() if path is None}
        with suppress(CachedRepoTreeNotFoundError):
            lacking &= {file.path for file in get_cached_repo_tree(repository)}
        if paths := [Path(path) for path in cached.values() if isinstance(path, str)]:
            snapshot = min(path.parent for path in paths)
            is_whole = _has_weights(snapshot) and not lacking
            return snapshot if is_whole else _download(repository, snapshot.name)
    return _download(repository, None)


def _download_size(repository: str, files: list[str], revision: str | None) -> str:
    """Each file is asked for its size, since a mirror of the hub may list none."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    urls = (hf_hub_url(repository, file, revision=revision) for file in files)
    sizes = [get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER).size for url in urls]
    megabytes = max(sum(filter(None, sizes)) / 1e6, 1)
    return "an unknown size" if None in sizes else f"{megabytes:,.0f} MB"


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import constants, model_info, snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        listed = (
            model_info(repository, revision=revision, timeout=_SECONDS_TO_ANSWER).siblings or ()
        )
        files = [file.rfilename for file in listed if _is_needed(file.rfilename)]
        if not any(fnmatch(file, _WEIGHTS) for file in files):
            raise WorkbenchError(f"{repository} has no weights as {_WEIGHTS}. Choose another.")
        missing = [file for file in files if not try_to_load_from_cache(repository, file)]
        size = _download_size(repository, missing, revision)
        notice(f"Downloading {repository}, once: {size} to {constants.HF_HUB_CACHE}.")
        # The weights come last, so that a snapshot that has them is whole.
        snapshot_download(repository, revision=revision, allow_patterns=list(_SETTINGS))
        return Path(snapshot_download(repository, revision=revision, allow_patterns=_WEIGHTS))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise WorkbenchError(
            f"There is no such folder, and the hub has no public model '{repository}'."
        ) from error
    except WorkbenchError:
        raise
    except Exception as error:  # each version of the hub's client has other errors
        cause = (str(error).splitlines() or [type(error).__name__])[0][:200]
        raise UnreachableError(
            f"Cannot download the encoder {repository} from {constants.ENDPOINT}: {cause}\n"
            f"Connect once, or copy it from another machine's {constants.HF_HUB_CACHE}."
        ) from error
