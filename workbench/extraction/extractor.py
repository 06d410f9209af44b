"""One method, opened for one language, and the lists that it gives users."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path

import numpy as np

from workbench.errors import MethodError, WorkbenchError, notice
from workbench.extraction.base_forms import with_base_forms
from workbench.extraction.language_check import LanguageCheck
from workbench.extraction.models import model_slot, open_resources, ready_to_rank
from workbench.io.documents import Text
from workbench.language import SETTINGS, STOP_LIST, Language
from workbench.methods.base import Keyphrase, Method
from workbench.methods.document import Document, Resources
from workbench.methods.llm.method import Llm
from workbench.methods.registry import DEFAULT_METHOD, MethodLike, as_method
from workbench.methods.supervised import Supervised
from workbench.store.slots import MANIFEST
from workbench.text.edits import Edited
from workbench.text.matching import Matcher
from workbench.workspace import Choice, Workspace, is_name

_KEPT_OPEN = 32


@dataclass(frozen=True)
class Extractor:
    """A method that is ready to run, with its model if it needs one."""

    method: Method
    resources: Resources
    language_check: LanguageCheck


@dataclass(frozen=True)
class Wishes:
    """What a user wants of each text's list."""

    top: int = 10
    explain: bool = False
    base_forms: bool = False
    filler: bool = True
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.top < 1:
            raise WorkbenchError(f"The number of phrases must be 1 or more, not {self.top}.")


class Unanswered(list[Keyphrase]):
    """The empty list of a text on which a language model failed."""

    def __init__(self, cause: str) -> None:
        super().__init__()
        self.cause = cause


def extract_batch(
    method: Method, resources: Resources, texts: list[Text], wishes: Wishes
) -> list[list[Keyphrase]]:
    method.load(resources)
    if isinstance(method, Llm):
        return [_asked(method, resources, text, wishes) for text in texts]
    if method.batch_characters and not (wishes.base_forms or wishes.exclude):
        proses = [each.prose for each in texts]
        tops = chain.from_iterable(
            method.rank_texts(batch, resources, wishes.explain).tops(wishes.top)
            for batch in method.batches([each.text for each in proses], str)
        )
        return list(map(_all_in_source, tops, proses))
    documents = (Document(each.prose.text, resources, each.title, each.page_id) for each in texts)
    rankings = chain.from_iterable(
        method.rank_batch(batch, wishes.explain)
        for batch in method.batches(documents, attrgetter("text"))
    )
    return [
        _finished(ranking.keyphrases, text, resources.language, wishes)
        for ranking, text in zip(rankings, texts, strict=True)
    ]


def _asked(llm: Llm, resources: Resources, text: Text, wishes: Wishes) -> list[Keyphrase]:
    """A bad reply is kept, so to stop at it would be to stop there every time."""
    try:
        ranking = llm.rank(Document(text.prose.text, resources))
    except MethodError as error:
        return Unanswered(f"{text.label} gets no phrases from {llm.label}: {error.cause}")
    return _finished(ranking.keyphrases, text, resources.language, wishes)


def _finished(
    ranked: Iterator[Keyphrase], text: Text, language: Language, wishes: Wishes
) -> list[Keyphrase]:
    if wishes.base_forms:
        ranked = with_base_forms(ranked, text.prose.text, language)
    if wishes.exclude:
        matcher = language.matcher()
        unwanted = _keys(matcher, wishes.exclude)
        ranked = (
            each
            for each in ranked
            if unwanted.isdisjoint(map(matcher.key, {each.text, each.base_form or each.text}))
        )
    return _all_in_source(list(islice(ranked, wishes.top)), text.prose)


def _all_in_source(keyphrases: list[Keyphrase], prose: Edited) -> list[Keyphrase]:
    return [_in_source(each, prose) for each in keyphrases] if prose.rounds else keyphrases


@lru_cache(_KEPT_OPEN)
def _keys(matcher: Matcher, phrases: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(matcher.key, phrases))


def _in_source(keyphrase: Keyphrase, prose: Edited) -> Keyphrase:
    starts, ends = prose.source_spans(*np.array(keyphrase.spans, np.int64).reshape(-1, 2).T)
    return replace(keyphrase, spans=tuple(zip(starts.tolist(), ends.tolist(), strict=True)))


def names_several(method: MethodLike | None) -> bool:
    return isinstance(method, str) and bool(re.search(r",(?!\d)", method))  # 0,5 is no list


def one_method(method: MethodLike | None) -> MethodLike:
    if names_several(method):
        raise WorkbenchError("This job runs one method. For several, call extract_side_by_side.")
    return method or DEFAULT_METHOD


def open_extractor(
    workspace: Workspace,
    lang: str,
    method: MethodLike | None,
    model: str,
    choice: Choice,
    seed: int,
) -> Extractor:
    """It is kept open for later calls, until a file that it was opened from changes."""
    given = one_method(method)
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
    for handicap in ready.handicaps(resources.language):
        notice(handicap)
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
    elif method.learns:
        slots.append(model_slot(workspace, method, resources, model))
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
