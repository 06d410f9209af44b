"""The jobs on users' own texts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, get_args

from workbench.api.base import Facts, InWorkspace, Places, as_paths
from workbench.errors import WorkbenchError, notice, unknown
from workbench.extraction.collection import SPARE_PHRASES, Collection, rank_collection
from workbench.extraction.detection import Detector, is_auto
from workbench.extraction.extractor import Unanswered, Wishes, open_extractor
from workbench.extraction.job import Job
from workbench.goldset.model import GoldDocument
from workbench.io.documents import Text, read_documents, read_phrase_list
from workbench.io.files import expand_folders
from workbench.io.limits import DOCUMENT_CHARACTERS, check_document
from workbench.io.memory import is_frame
from workbench.io.records import Fields
from workbench.methods.base import Keyphrase
from workbench.methods.candidates import Candidates, candidates_of
from workbench.methods.document import Document, Need
from workbench.methods.registry import (
    MethodLike,
    Methods,
    choose_methods,
    describe_method,
    method_names,
)
from workbench.options import Names, split_names
from workbench.runtime.workers import Workers
from workbench.text.edits import Edited
from workbench.text.markup import PLAIN, check_markup, markup_by_opening
from workbench.workspace import DEFAULT, WORD, Choice

# Any method that needs nothing stored gives the language, kept open.
_PLAIN_METHOD = "firstphrases"
Unwanted: TypeAlias = Iterable[str] | str | PathLike[str]


class Extracting(InWorkspace):
    def extract(
        self,
        text: str,
        lang: str,
        method: MethodLike | None = None,
        top: int = 10,
        *,
        explain: bool = False,
        model: str = DEFAULT,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        seed: int = 0,
        markup: str | None = None,
        base_forms: bool = False,
        exclude: Unwanted = (),
        filler: bool = True,
    ) -> list[Keyphrase]:
        """The text's best phrases, best first. The method stays open for the next call."""
        wishes = Wishes(top, explain, base_forms, filler, _unwanted(exclude))
        choice = Choice(tokenizer, reference, index)
        job = Job(self._workspace, lang, method, model, choice, seed, wishes)
        found = job.one(job.prepared(_checked(text, "The text", markup)))
        if isinstance(found, Unanswered):
            raise WorkbenchError(found.cause)
        return found

    def extract_many(
        self,
        texts: Iterable[str | Text | GoldDocument],
        lang: str,
        method: MethodLike | None = None,
        top: int = 10,
        *,
        explain: bool = False,
        model: str = DEFAULT,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        seed: int = 0,
        markup: str | None = None,
        base_forms: bool = False,
        exclude: Unwanted = (),
        filler: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[list[Keyphrase]]:
        """A list for each text: lazy, and in order. A bad one gets a notice and no phrases."""
        check_texts(texts)
        wishes = Wishes(top, explain, base_forms, filler, _unwanted(exclude))
        choice = Choice(tokenizer, reference, index)
        job = Job(self._workspace, lang, method, model, choice, seed, wishes)
        return job.lists(_usable(texts, job, _known(markup)), Workers(jobs, scheduler))

    def extract_side_by_side(
        self,
        texts: Iterable[str | Text | GoldDocument],
        lang: str,
        methods: Methods,
        top: int = 10,
        *,
        explain: bool = False,
        model: str = DEFAULT,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        seed: int = 0,
        markup: str | None = None,
        base_forms: bool = False,
        exclude: Unwanted = (),
        filler: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[dict[str, list[Keyphrase]]]:
        """For each text, every method's list by its name. All are held in memory."""
        check_texts(texts := [texts] if isinstance(texts, str) else texts)
        wishes = Wishes(top, explain, base_forms, filler, _unwanted(exclude))
        choice, chosen = Choice(tokenizer, reference, index), choose_methods(methods)
        if not chosen:
            raise WorkbenchError('Name the methods to compare, as in "ranker,likey".')
        any_learns = any(method.learns for method in chosen.values())
        opened = {
            name: Job(
                self._workspace,
                lang,
                method,
                model if method.learns or not any_learns else DEFAULT,
                choice,
                seed,
                wishes,
            )
            for name, method in chosen.items()
        }
        usable = list(_usable(texts, next(iter(opened.values())), _known(markup)))
        columns = [list(job.lists(usable, Workers(jobs, scheduler))) for job in opened.values()]
        return [dict(zip(opened, row, strict=True)) for row in zip(*columns, strict=True)]

    def extract_collection(
        self,
        texts: Iterable[str | Text | GoldDocument],
        lang: str,
        method: MethodLike | None = None,
        top: int = 10,
        *,
        explain: bool = False,
        model: str = DEFAULT,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        seed: int = 0,
        markup: str | None = None,
        base_forms: bool = False,
        exclude: Unwanted = (),
        filler: bool = True,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Collection:
        """As `extract_many`, but what nearly all texts hold is demoted. All are held in memory."""
        check_texts(texts)
        wishes = Wishes(top, explain, base_forms, filler, _unwanted(exclude))
        deeper = replace(wishes, top=top + SPARE_PHRASES)
        choice = Choice(tokenizer, reference, index)
        job = Job(self._workspace, lang, method, model, choice, seed, deeper)
        usable, again = tee(_usable(texts, job, _known(markup)))
        lists = job.lists(usable, Workers(jobs, scheduler))
        return rank_collection(zip(lists, again, strict=True), job.language, top)

    def estimate_extraction(
        self,
        texts: Iterable[str | Text | GoldDocument],
        lang: str,
        method: MethodLike | None = None,
        *,
        model: str = DEFAULT,
        seed: int = 0,
        markup: str | None = None,
    ) -> Facts:
        """The requests, tokens and cost that `extract_many` would take for `llm`. None is sent."""
        check_texts(texts := [texts] if isinstance(texts, str) else texts)
        job = Job(self._workspace, lang, method, model, Choice(), seed, Wishes())
        return job.estimate(_usable(texts, job, _known(markup)))

    def detect_language(self, text: str) -> str:
        """The code that `lang="auto"` takes for this text. Empty if it has no letters."""
        return Detector(self._workspace).language_of(_checked(text, "The text"))

    def read_texts(
        self,
        paths: Places,
        lang: str,
        *,
        id_column: str | None = None,
        text_columns: Names = None,
        markup: str | None = None,
        on_error: Callable[[WorkbenchError], None] | None = None,
    ) -> Iterator[Text]:
        """The documents of files, as `workbench extract` reads them: with `id`, `text` and `lang`.

        A bad file or record is skipped. Its error goes to `on_error`, or else becomes a notice.
        """
        files, detector = expand_folders(as_paths(paths)), Detector(self._workspace)
        language = None if is_auto(self._workspace, lang) else self._workspace.language(lang)
        fields = Fields(id_column, tuple(split_names(text_columns)))
        report = on_error or (lambda error: notice(str(error)))
        code_page = language.code_page if language else None

        def with_languages(texts: Iterator[Text]) -> Iterator[Text]:
            for text in texts:
                try:
                    yield text.in_language(
                        language.code if language else detector.language_of(text)
                    )
                except WorkbenchError as error:
                    report(error)

        return with_languages(read_documents(files, code_page, report, fields, _known(markup)))

    def candidates(self, text: str, lang: str, kind: Candidates = "ngrams") -> list[str]:
        """The phrases that a method with `candidates=kind` chooses from, in the text's order."""
        if kind not in get_args(Candidates):
            raise unknown("kind of candidates", kind, get_args(Candidates))
        opened = open_extractor(self._workspace, lang, _PLAIN_METHOD, DEFAULT, Choice(), 0)
        document = Document(_checked(text, "The text").text, opened.resources)
        phrases = candidates_of(document, kind, Need.NOTHING)
        places = zip(phrases.firsts.tolist(), phrases.lengths.tolist(), strict=True)
        return [text for _, text in sorted(zip(places, phrases.texts, strict=True))]

    def stopwords(self, lang: str) -> list[str]:
        """The language's stop list, sorted."""
        return list(self._workspace.language(lang).tokenizer.stopwords)

    def methods(self) -> list[str]:
        return method_names()

    def describe_methods(self) -> list[Facts]:
        """Each one's `name`, `summary`, `needs` and `options`, or the `problem` of a plug-in."""
        return list(map(describe_method, method_names()))


def check_texts(texts: Any) -> None:
    """These can be iterated over, but would not give texts."""
    if isinstance(texts, str):
        raise WorkbenchError("extract_many takes several texts. For one, call extract.")
    if is_frame(texts):
        raise WorkbenchError("`texts` is a DataFrame. Give one of its columns, as in df['text'].")
    if isinstance(texts, Mapping):
        raise WorkbenchError("`texts` is a dict. Give the texts alone, as in texts.values().")


def _known(markup: str | None) -> str | None:
    return markup and check_markup(markup)


def _unwanted(exclude: Unwanted) -> tuple[str, ...]:
    """A path is a file of phrases, and anything else the phrases themselves."""
    if not isinstance(exclude, str | PathLike):
        return tuple(map(str, exclude))
    return read_phrase_list(Path(exclude).expanduser())


def _checked(text: object, place: str, markup: str | None = None) -> Text:
    if isinstance(text, GoldDocument):
        text = Text(text.id, text.text, text.title, text.page_id, text.lang)
    elif isinstance(text, str):
        check_document(len(text), place)
        text = Text("", text, markup=markup_by_opening(text))
    if not isinstance(text, Text):
        raise WorkbenchError(f"{place} must be a str, not {type(text).__name__}.")
    return replace(text, markup=check_markup(markup), _prose=None) if markup else text


def _is_short_and_plain(text: str) -> bool:
    return len(text) <= DOCUMENT_CHARACTERS and markup_by_opening(text) == PLAIN


def _usable(texts: Iterable[object], job: Job, markup: str | None) -> Iterator[Text]:
    for number, text in enumerate(texts):
        try:
            if job.lang and not markup and type(text) is str and _is_short_and_plain(text):
                yield Text("", text, "", None, job.lang, PLAIN, Edited(text, text))
            else:
                yield job.prepared(_checked(text, f"Text {number} (from 0)", markup))
        except WorkbenchError as error:
            notice(f"{error} It gets no phrases.")
            yield Text("", "")
