"""Run one method on a stream of users' texts, in one language or each in its own."""

import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError, notice
from workbench.extraction.base_forms import check_base_forms, with_base_forms
from workbench.extraction.detection import Detector
from workbench.extraction.language_check import LanguageCheck
from workbench.extraction.options import ExtractOptions
from workbench.io.documents import Text
from workbench.language import DATA_FILES, FILLER, SETTINGS, STOP_LIST, WORD_CLASSES, Language
from workbench.methods.base import Keyphrase, Method, Ranking
from workbench.methods.document import Document, SharedWork
from workbench.methods.supervised import Learner
from workbench.options import Names, ResourceNames, split_names
from workbench.reference.counts import WORDFREQ
from workbench.runs.calling import Caller, Operation
from workbench.runs.models import model_name, model_slot, with_language_of
from workbench.runs.opening import OpenMethod, open_methods
from workbench.runs.store import Prediction
from workbench.runtime.workers import Workers
from workbench.store.slots import MANIFEST
from workbench.text.cleaning import Edited
from workbench.text.matching import Matcher
from workbench.workspace import Workspace, is_name

_Chosen = tuple[ResourceNames, str, int]  # with the model's name, and the seed
_KEPT_OPEN = 32
_OPENING = threading.RLock()  # so that threads which start together load a model once


class Unanswered(list[Keyphrase]):
    """The empty list of a text on which the method failed."""

    def __init__(self, text: Text, cause: str) -> None:
        super().__init__()
        self._label, self._cause = text.label if text.id else "", cause

    def message(self, place: str) -> str:
        """`place` names a text that has no id."""
        return f"{self._label or place} gets no phrases from {self._cause}"


class ExtractionJob:
    """With one language, whatever is missing raises at once, before any text is read."""

    def __init__(
        self,
        workspace: Workspace,
        lang: Names,
        method: Method,
        options: ExtractOptions,
        workers: Workers,
    ) -> None:
        self._caller = Caller(workspace.replies, workers)
        workspace = with_language_of(workspace, model_name(method, options.model))
        self._workspace, self._method, self._options = workspace, method, options
        self.detector = Detector.asked_for(workspace, lang)
        # By language. A text without letters has none, and needs no method.
        self._opened: dict[str, tuple[OpenMethod, ...]] = {"": ()}
        self._unopened: dict[str, str] = {}  # why the method cannot serve a language
        self._language_check: LanguageCheck | None = None
        self.lang = ""
        if not self.detector:
            self.lang, self._language_check = self._open(",".join(split_names(lang)))
            self._method = self._opened[self.lang][0].method
        self._method.connect(self._caller)

    def language(self, code: str) -> Language:
        return self._opened[code][0].resources.language

    def lists(self, texts: Iterable[Text]) -> Iterator[list[Keyphrase]]:
        """For texts that have their language. Lazy and in order, with few batches in memory."""
        if self._language_check:
            texts = self._language_check.count_foreign(texts)
        operation = _Extract(self._options)
        remarks: dict[str, int] = {}
        with self._caller as caller:
            for text, found in caller.stream(
                operation, texts, self._methods_for, self._method.execution
            ):
                if not found:
                    yield self._no_phrases(text, self._unopened.get(text.lang, ""))
                for result in found.values():
                    if isinstance(result, Prediction):
                        remarks |= {told: remarks.get(told, 0) + 1 for told in result.remarks}
                        yield result.keyphrases or self._no_phrases(text, result.error)
                    else:
                        yield result
            for remark, count in remarks.items():
                notice(f"{remark} (texts: {count:,}).")

    def estimate(self, texts: Iterable[Text]) -> dict[str, Any]:
        """What a language model would be asked about these texts."""
        self._caller.mode = "estimate"
        for _ in self.lists(texts) if self._caller.estimates() else ():
            pass
        return self._caller.estimates()[0]

    def _no_phrases(self, text: Text, error: str) -> list[Keyphrase]:
        return Unanswered(text, f"{self._method.label}: {error}") if error else []

    def _methods_for(self, text: Text) -> tuple[OpenMethod, ...]:
        if text.lang not in self._opened:
            try:
                self._open(text.lang)
            except WorkbenchError as error:
                if not self._serves_any_language():
                    raise
                self._opened[text.lang] = ()
                self._unopened[text.lang] = (
                    f"it is in '{text.lang}'. {' '.join(str(error).split())}"
                )
        return self._opened[text.lang]

    def _serves_any_language(self) -> bool:
        """If it serves none, the fault is in the command, and not in one text."""
        for code in self.detector.candidates if self.detector else ():
            if not any(self._opened.values()):
                with suppress(WorkbenchError):
                    self._open(code)
        return any(self._opened.values())

    def _open(self, lang: str) -> tuple[str, LanguageCheck]:
        opened, check = kept_open(self._workspace, lang, self._method, self._options)
        language = opened.resources.language
        if self._options.base_forms:
            check_base_forms(language)
        if not self._options.filler:
            if not hasattr(opened.method, "without_filler"):
                raise WorkbenchError(
                    f"{opened.label} cannot tell filler from keyphrases. "
                    "Use the ranker, or a smaller --top."
                )
            opened = replace(opened, method=opened.method.without_filler())
            if not language.data_file(WORD_CLASSES):
                notice(
                    f"{language.name} has no word classes, so --no-filler cannot tell its verbs "
                    "and fragments from keyphrases. It drops only repeats, what is far behind the "
                    f"best, and the words that you list in langs/{lang}/{FILLER} in the workspace."
                )
        self._opened[language.code] = (opened.connected(self._caller),)
        return language.code, check


@dataclass(frozen=True)
class _Extract(Operation[Text, list[Keyphrase] | Prediction]):
    """A plain list if there is nothing to tell, which is quicker to make than a Prediction."""

    options: ExtractOptions

    def document(self, text: Text, opened: OpenMethod, work: SharedWork) -> Document:
        return Document(text.prose.text, opened.resources, text.title, text.page_id, work)

    def results(
        self, opened: OpenMethod, texts: list[Text], documents: list[Document]
    ) -> list[list[Keyphrase] | Prediction]:
        rankings = opened.method.rank(documents, self.options.top, self.options.explain)
        return list(map(partial(self._top, opened), rankings, texts))

    def _top(
        self, opened: OpenMethod, ranking: Ranking, text: Text
    ) -> list[Keyphrase] | Prediction:
        if ranking.error:
            return Prediction(error=ranking.error, remarks=ranking.remarks)
        prose = text.prose
        ranked, language = ranking.keyphrases, opened.resources.language
        if self.options.base_forms:
            ranked = with_base_forms(ranked, prose.text, language)
        if self.options.exclude:
            matcher = language.word_matcher
            unwanted = _keys(matcher, self.options.exclude)

            def is_wanted(phrase: Keyphrase) -> bool:
                forms = {phrase.text, phrase.base_form or phrase.text}
                return unwanted.isdisjoint(map(matcher.key, forms))

            ranked = filter(is_wanted, ranked)
        top = list(islice(ranked, self.options.top))
        top = [_in_source(phrase, prose) for phrase in top] if prose.rounds else top
        return Prediction(remarks=ranking.remarks, keyphrases=top) if ranking.remarks else top


@lru_cache(_KEPT_OPEN)
def _keys(matcher: Matcher, phrases: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(matcher.key, phrases))


def _in_source(keyphrase: Keyphrase, prose: Edited) -> Keyphrase:
    starts, ends = prose.source_spans(*np.array(keyphrase.spans, np.int64).reshape(-1, 2).T)
    return replace(keyphrase, spans=tuple(zip(starts.tolist(), ends.tolist(), strict=True)))


def kept_open(
    workspace: Workspace, lang: str, method: Method, options: ExtractOptions
) -> tuple[OpenMethod, LanguageCheck]:
    """The method stays open for later calls, until a file that it was opened from changes."""
    typed = tuple(method.typed_options) if isinstance(method, Learner) else ()
    # No file tells when a user's class is out of date, so each Workbench has its own instance.
    variant = typed, None if method.execution.reuse == "always" else id(workspace.home)
    chosen = options.resources, options.model, options.seed
    with _OPENING:
        method = _first_equal(workspace, method, variant)
        opened, check, files, state = _open(workspace, lang, method, variant, chosen)
        if _state_of(files) != state:
            _open.cache_clear()
            opened, check, _, _ = _open(workspace, lang, method, variant, chosen)
    return opened, check


@lru_cache(_KEPT_OPEN)
def _first_equal(workspace: Workspace, method: Method, variant: object) -> Method:
    """One object for all calls and languages, so that a user's class is made once."""
    return method


@lru_cache(_KEPT_OPEN)
def _open(
    workspace: Workspace, lang: str, method: Method, variant: object, chosen: _Chosen
) -> tuple[OpenMethod, LanguageCheck, list[str], list[object]]:
    """Returns the method, its language's check, and the files to watch for a rebuild."""
    language, (names, model, seed) = workspace.language(lang), chosen
    (opened,) = open_methods(workspace, language, {method.label: method}, names, seed, model)
    for text in opened.notices(is_scored=False):
        notice(text)
    code, tokenizer = language.code, opened.resources.tokenizer_name
    slots = [workspace.tokenizer_slot(code, tokenizer)]
    if opened.resources.maybe_reference:
        slots += [workspace.reference_slot(code, tokenizer, n) for n in (names.reference, WORDFREQ)]
    if opened.resources.maybe_index:
        slots.append(workspace.index_slot(code, tokenizer, names.index))
    own = workspace.home / "langs"
    paths = [own, own / code, language.folder / SETTINGS, language.folder / STOP_LIST]
    paths += [language.folder / name for name in DATA_FILES if language.own_data_hash]
    if opened.model and isinstance(method, Learner):
        name = model_name(method, model)
        paths.append(Path(name).expanduser().absolute())
        slots += [model_slot(workspace, method, opened.resources, name)] if is_name(name) else []
    files = list(map(str, (*paths, *(slot.folder / MANIFEST for slot in slots))))
    return opened, LanguageCheck(workspace, language), files, _state_of(files)


def _state_of(files: list[str]) -> list[object]:
    """Most of the files are missing, which `access` tells faster than a `stat` that raises."""
    return [os.access(file, os.F_OK) and _status(file) for file in files]


def _status(file: str) -> object:
    try:
        status = os.stat(file)  # noqa: PTH116 (Path is slower, and this runs for each text)
    except OSError:
        return False
    return status.st_ino, status.st_size, status.st_mtime_ns
