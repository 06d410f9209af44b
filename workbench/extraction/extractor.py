"""Run one method on a stream of texts."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.extraction.language_check import LanguageCheck
from workbench.extraction.models import model_slot, open_resources, ready_to_rank
from workbench.io.documents import Text
from workbench.language import SETTINGS, STOP_LIST
from workbench.methods.base import Keyphrase, Method, Supervised
from workbench.methods.document import Document, Resources
from workbench.methods.registry import DEFAULT_METHOD, MethodLike, as_method
from workbench.runtime.workers import Shared, Workers, batches, chunks
from workbench.store.slots import MANIFEST
from workbench.workspace import Choice, Workspace, is_name

_CHARACTERS_A_TASK = 100_000
_CHARACTERS_OF_OVERHEAD = 500
_KEPT_OPEN = 32


@dataclass(frozen=True)
class Extractor:
    """A method that is ready to run, with its model if it needs one."""

    method: Method
    resources: Resources
    language_check: LanguageCheck

    def extract_all(
        self, texts: Iterable[Text], top: int, explain: bool, workers: Workers
    ) -> Iterator[list[Keyphrase]]:
        """Lazy and in order, with only a few batches in memory."""
        limit = 0 if self.method.parallel == "threads" else _CHARACTERS_A_TASK
        tasks = batches(self.language_check.warn_once(texts), _cost, limit, self.method.batch_size)
        extract = partial(_extract, Shared((self.method, self.resources)), top, explain)
        return chain.from_iterable(self.method.workers(workers).map(extract, tasks))


def _extract(
    shared: Shared[tuple[Method, Resources]], top: int, explain: bool, texts: list[Text]
) -> list[list[Keyphrase]]:
    method, resources = shared.value
    method.load(resources)
    documents = (Document(each.text, resources, each.title, each.page_id) for each in texts)
    return [
        list(islice(ranking.keyphrases, top))
        for batch in chunks(documents, method.batch_size)
        for ranking in method.rank_batch(batch, explain)
    ]


def _cost(text: Text) -> int:
    return len(text.text) + _CHARACTERS_OF_OVERHEAD


def open_extractor(
    workspace: Workspace,
    lang: str,
    method: MethodLike | None,
    model: str,
    choice: Choice,
    seed: int,
) -> Extractor:
    """It is kept open for later calls, until a file that it was opened from changes."""
    if isinstance(method, str) and "," in method:
        raise WorkbenchError("Extract runs one method. Compare several with evaluate.")
    given = method or DEFAULT_METHOD
    try:
        hash(given)
    except TypeError:  # a callable object that cannot be a key
        return _open(workspace, lang, as_method(given), model, choice, seed)[0]
    extractor, files, state = _kept_open(workspace, lang, given, model, choice, seed)
    if extractor.method.is_outdated:
        _kept_method.cache_clear()
    if extractor.method.is_outdated or _state_of(files) != state:
        _kept_open.cache_clear()
        extractor, _, _ = _kept_open(workspace, lang, given, model, choice, seed)
    return extractor


# Shared by all languages, so that a plug-in loads its model once.
_kept_method = lru_cache(_KEPT_OPEN)(as_method)


@lru_cache(_KEPT_OPEN)
def _kept_open(
    workspace: Workspace, lang: str, method: MethodLike, model: str, choice: Choice, seed: int
) -> tuple[Extractor, list[str], list[object]]:
    extractor, files = _open(workspace, lang, _kept_method(method), model, choice, seed)
    return extractor, files, _state_of(files)


def _open(
    workspace: Workspace, lang: str, method: Method, model: str, choice: Choice, seed: int
) -> tuple[Extractor, list[str]]:
    """Also the files that would change, or appear, if any of its parts were built anew."""
    language = workspace.language(lang)
    resources = open_resources(workspace, language, [method], choice, seed)
    ready = ready_to_rank(workspace, method, resources, model)
    extractor = Extractor(ready, resources, LanguageCheck(workspace, language))
    code, tokenizer = language.code, resources.tokenizer_name
    slots = [workspace.tokenizer_slot(code, tokenizer)]
    if resources.maybe_reference:
        slots.append(workspace.reference_slot(code, tokenizer, choice.reference))
    if resources.maybe_index:
        slots.append(workspace.index_slot(code, tokenizer, choice.index))
    own = workspace.home / "langs"
    files = [own, own / code, language.folder / SETTINGS, language.folder / STOP_LIST]
    if isinstance(method, Supervised):
        name = method.model or model
        files.append(Path(name).expanduser().absolute())
        slots += [model_slot(workspace, method, resources, name)] if is_name(name) else []
    return extractor, list(map(str, (*files, *(slot.folder / MANIFEST for slot in slots))))


def _state_of(files: list[str]) -> list[object]:
    states: list[object] = []
    for file in files:
        try:
            status = os.stat(file)  # noqa: PTH116 (Path is slower, and this runs for each text)
            states.append((status.st_ino, status.st_size, status.st_mtime_ns))
        except OSError:
            states.append(None)
    return states
