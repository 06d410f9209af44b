"""Find an encoder's files: in a folder, in Hugging Face's cache, or by downloading them once."""

from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from workbench.errors import UnreachableError, WorkbenchError, missing_extra, notice
from workbench.store.slots import hash_file, hash_json

# Only this format, since the others are pickles or for other runtimes.
_WEIGHTS = "*.safetensors"
_SETTINGS = ("*.json", "*.txt", "*.model")
_SECONDS_TO_ANSWER = 20
_REVISION_DIGITS = 12


class ModelFiles(NamedTuple):
    folder: Path
    revision: str  # the hub's commit, or a hash of a folder's files


def require(package: str) -> None:
    if not find_spec(package.replace("-", "_")):
        raise missing_extra(f"Embeddings need the package {package}.", "neural")


def model_files(name: str) -> ModelFiles:
    """A model that is in the cache is used as it is, without asking the hub for a newer one."""
    require("sentence-transformers")
    if (folder := Path(name).expanduser()).is_dir():
        files = sorted(each for each in folder.rglob("*") if _is_needed(each.name))
        states = tuple((each, each.stat().st_mtime_ns) for each in files)
        if not any(folder.glob(_WEIGHTS)):
            raise WorkbenchError(f"{folder} holds no encoder: it has no file {_WEIGHTS}.")
        return ModelFiles(folder, _hash_of(states)[:_REVISION_DIGITS])
    if name.count("/") > 1 or not name[:1].isalnum() or "\\" in name:
        raise WorkbenchError(f"There is no folder '{name}', and it is no name of a hub's model.")
    repository = name if "/" in name else f"sentence-transformers/{name}"
    snapshot = _cached(repository) or _download(repository)
    return ModelFiles(snapshot, snapshot.name[:_REVISION_DIGITS])


def _is_needed(file: str) -> bool:
    return any(fnmatch(file, pattern) for pattern in (_WEIGHTS, *_SETTINGS))


@cache
def _hash_of(files: tuple[tuple[Path, int], ...]) -> str:
    """Each file comes with the time of its last change, so that a changed one is read again."""
    return hash_json([hash_file(path) for path, _ in files])


def _cached(repository: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        config = try_to_load_from_cache(repository, "config.json")
        if isinstance(config, str) and any(Path(config).parent.glob(_WEIGHTS)):
            return Path(config).parent
    return None


def _download_size(repository: str, files: list[str]) -> str:
    """Each file is asked for its size, since a mirror of the hub may list none."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    urls = (hf_hub_url(repository, file) for file in files)
    sizes = [get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER).size for url in urls]
    return "an unknown size" if None in sizes else f"{sum(filter(None, sizes)) / 1e6:,.0f} MB"


def _download(repository: str) -> Path:
    from huggingface_hub import constants, model_info, snapshot_download
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    try:
        listed = model_info(repository, timeout=_SECONDS_TO_ANSWER).siblings or ()
        files = [each.rfilename for each in listed if _is_needed(each.rfilename)]
        if not any(fnmatch(file, _WEIGHTS) for file in files):
            raise WorkbenchError(f"{repository} has no weights as {_WEIGHTS}. Choose another.")
        size = _download_size(repository, files)
        notice(f"Downloading {repository}, once: {size} to {constants.HF_HUB_CACHE}.")
        # The weights come last, so that a snapshot that has them is whole.
        snapshot_download(repository, allow_patterns=list(_SETTINGS))
        return Path(snapshot_download(repository, allow_patterns=_WEIGHTS))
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
