"""The jobs on users' own texts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from itertools import count, tee
from typing import TYPE_CHECKING, Any, TypeAlias, get_args

from workbench.api.base import InWorkspace, Places, as_paths, takes
from workbench.errors import WorkbenchError, notice, unknown
from workbench.extraction.detection import ONE_FOR_EACH, Detector
from workbench.extraction.job import ExtractionJob, Unanswered, kept_open
from workbench.extraction.options import READ_OPTIONS, ExtractOptions, ReadOptions
from workbench.goldset.model import GoldDocument
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.files import OnError
from workbench.io.records import is_frame
from workbench.io.source import Source
from workbench.methods import registry
from workbench.methods.base import Keyphrase, Method
from workbench.methods.candidates import Candidates, candidates_of
from workbench.methods.document import Document, Need
from workbench.options import DEFAULT, Names, split_names
from workbench.runs.models import trained_as, with_language_of
from workbench.runtime.workers import Workers
from workbench.text.cleaning import Edited
from workbench.text.markup import PLAIN, markup_by_opening

if TYPE_CHECKING:
    from workbench.extraction.collection import Collection

Texts: TypeAlias = Iterable[str | Text | GoldDocument]
OneMethod: TypeAlias = registry.MethodLike | None

_on_many_texts = takes(ExtractOptions.declared(), Workers.declared())


class Extracting(InWorkspace):
    @takes(ExtractOptions.declared())
    def extract(
        self, text: str, lang: Names, method: OneMethod = None, top: int = 10, **options: Any
    ) -> list[Keyphrase]:
        """The text's best phrases, best first. The method stays open for the next call."""
        chosen = ExtractOptions.of(options | {"top": top})
        method = _one(method or trained_as(self._workspace, chosen.model))
        job = ExtractionJob(self._workspace, lang, method, chosen, Workers(1))
        checked = _checked(text, "The text", chosen.markup)
        (found,) = job.lists([_in_language(checked, job.detector or job.lang)])
        if isinstance(found, Unanswered):
            raise WorkbenchError(found.message("The text"))
        return found

    @_on_many_texts
    def extract_many(
        self, texts: Texts, lang: Names, method: OneMethod = None, top: int = 10, **options: Any
    ) -> Iterator[list[Keyphrase]]:
        """A list for each text: lazy, and in order. A bad one gets a notice and no phrases."""
        job, usable = self._job(texts, lang, method, options | {"top": top})
        return _with_failures_told(job.lists(usable))

    @_on_many_texts
    def extract_side_by_side(
        self, texts: Texts, lang: Names, methods: registry.Methods, top: int = 10, **options: Any
    ) -> list[dict[str, list[Keyphrase]]]:
        """For each text, every method's list by its name. All are held in memory."""
        if not (chosen := registry.choose_methods(methods)):
            raise WorkbenchError('Name the methods to compare, as in "ranker,likey".')
        texts, jobs = [texts] if isinstance(texts, str) else texts, {}
        any_learns = any(method.learns for method in chosen.values())
        for name, method in chosen.items():
            own = {"model": DEFAULT} if any_learns and not method.learns else {}
            jobs[name], usable = self._job(texts, lang, method, options | {"top": top} | own)
        prepared = list(usable)
        columns = [list(_with_failures_told(job.lists(prepared))) for job in jobs.values()]
        return [dict(zip(jobs, row, strict=True)) for row in zip(*columns, strict=True)]

    @_on_many_texts
    def extract_collection(
        self, texts: Texts, lang: Names, method: OneMethod = None, top: int = 10, **options: Any
    ) -> "Collection":
        """As `extract_many`, with one `tag` a concept. What nearly all texts hold is demoted."""
        from workbench.extraction.collection import SPARE_PHRASES, rank_collection

        top = ExtractOptions.of({"top": top}).top
        job, usable = self._job(texts, lang, method, options | {"top": top + SPARE_PHRASES})
        usable, again = tee(usable)
        lists = _with_failures_told(job.lists(usable))
        return rank_collection(zip(lists, again, strict=True), job.language, top)

    @_on_many_texts
    def estimate_extraction(
        self, texts: Texts, lang: Names, method: OneMethod = None, **options: Any
    ) -> dict[str, Any]:
        """The requests, tokens and cost that `extract_many` would take for `llm`. None is sent."""
        texts = [texts] if isinstance(texts, str) else texts
        job, usable = self._job(texts, lang, method, options)
        return job.estimate(usable)

    def _job(
        self, texts: Texts, lang: Names, method: OneMethod, options: Mapping[str, Any]
    ) -> tuple[ExtractionJob, Iterator[Text]]:
        """The job, and the texts as it takes them."""
        _check_texts(texts, lang)
        chosen = ExtractOptions.among(options)
        method = _one(method or trained_as(self._workspace, chosen.model))
        job = ExtractionJob(self._workspace, lang, method, chosen, Workers.among(options))
        return job, _usable(texts, job, chosen.markup)

    def detect_language(self, text: str) -> str:
        """The code that `lang="auto"` takes for this text. Empty if it has no letters.

        Raises if the text is too short to tell, or is in a language that the workbench lacks.
        """
        return _in_language(_checked(text, "The text"), Detector(self._workspace)).lang

    @takes(READ_OPTIONS, ExtractOptions.declared("model"))
    def read_texts(
        self, paths: Places, lang: Names, *, on_error: OnError | None = None, **options: Any
    ) -> Iterator[Text]:
        """The documents of files, as `workbench extract` reads them: with `id`, `text` and `lang`.

        A bad file or record is skipped. Its error goes to `on_error`, or else becomes a notice.
        """
        workspace = with_language_of(self._workspace, ExtractOptions.among(options).model)
        chosen, detector = ReadOptions.among(options), Detector.asked_for(workspace, lang)
        source = Source(as_paths(paths), None, chosen.fields, chosen.markup)
        given = detector or workspace.language(",".join(split_names(lang)))
        report = on_error or (lambda error: notice(str(error)))

        def usable(texts: Iterator[Text]) -> Iterator[Text]:
            for text in _in_languages(texts, given if isinstance(given, Detector) else given.code):
                if isinstance(text, Text):
                    yield text
                else:
                    report(text)

        return usable(source.texts(given.code_page, report))

    def candidates(self, text: str, lang: str, kind: Candidates = "ngrams") -> list[str]:
        """The phrases that a method with `candidates=kind` chooses from, in the text's order."""
        if kind not in get_args(Candidates):
            raise unknown("kind of candidates", kind, get_args(Candidates))
        method = registry.as_method("firstphrases")  # which needs nothing stored but the language
        opened, _ = kept_open(self._workspace, lang, method, ExtractOptions())
        document = Document(_checked(text, "The text").text, opened.resources)
        phrases = candidates_of(document, kind, Need.NOTHING)
        places = zip(phrases.firsts.tolist(), phrases.lengths.tolist(), strict=True)
        return [text for _, text in sorted(zip(places, phrases.texts, strict=True))]

    def stopwords(self, lang: str) -> list[str]:
        """The language's stop list, sorted."""
        return list(self._workspace.language(lang).tokenizer.stopwords)

    def methods(self) -> list[str]:
        return registry.method_names()

    def describe_methods(self) -> list[dict[str, Any]]:
        """Each one's `name`, `summary`, `needs` and `options`, or the `problem` of a plug-in."""
        return list(map(registry.describe_method, registry.method_names()))


def _one(method: registry.MethodLike) -> Method:
    if isinstance(method, str) and registry.names_several(method):
        raise WorkbenchError("This job runs one method. For several, call extract_side_by_side.")
    return registry.as_method(method)


def _with_failures_told(lists: Iterable[list[Keyphrase]]) -> Iterator[list[Keyphrase]]:
    for number, found in enumerate(lists):
        if isinstance(found, Unanswered):
            notice(found.message(f"Text {number} (from 0)"))
        yield found


def _check_texts(texts: Any, lang: Any) -> None:
    """These can be iterated over, but would not give texts."""
    if isinstance(texts, str):
        raise WorkbenchError("extract_many takes several texts. For one, call extract.")
    if is_frame(texts):
        raise WorkbenchError("`texts` is a DataFrame. Give one of its columns, as in df['text'].")
    if isinstance(texts, Mapping):
        raise WorkbenchError("`texts` is a dict. Give the texts alone, as in texts.values().")
    are_lists = isinstance(texts, Sized) and isinstance(lang, Sized) and not isinstance(lang, str)
    if are_lists and len(texts) != len(lang):
        raise WorkbenchError(ONE_FOR_EACH)


def _checked(text: object, place: str, markup: str | None = None) -> Text:
    if isinstance(text, GoldDocument):
        text = Text(text.id, text.text, text.title, text.page_id, text.lang)
    elif isinstance(text, str):
        limits.DOCUMENT.check(len(text), place)
        text = Text("", text, markup=markup_by_opening(text))
    if not isinstance(text, Text):
        raise WorkbenchError(f"{place} must be a str, not {type(text).__name__}.")
    return replace(text, markup=markup, _prose=None) if markup else text


def _is_short_and_plain(text: str) -> bool:
    return len(text) <= limits.DOCUMENT.characters and markup_by_opening(text) == PLAIN


def _in_languages(
    texts: Iterable[Text | WorkbenchError], lang: Detector | str
) -> Iterator[Text | WorkbenchError]:
    """Each text with its language and its markup read, or the cause against it."""
    if isinstance(lang, Detector):
        yield from lang.with_languages(texts)
        return
    for text in texts:
        try:
            yield text.in_language(lang) if isinstance(text, Text) else text
        except WorkbenchError as error:
            yield error


def _in_language(text: Text, lang: Detector | str) -> Text:
    (found,) = _in_languages([text], lang)
    if isinstance(found, WorkbenchError):
        raise found
    return found


def _usable(texts: Iterable[object], job: ExtractionJob, markup: str | None) -> Iterator[Text]:
    def checked(number: int, text: object) -> Text | WorkbenchError:
        if job.lang and not markup and type(text) is str and _is_short_and_plain(text):
            return Text("", text, "", None, job.lang, PLAIN, Edited(text, text))
        try:
            return _checked(text, f"Text {number} (from 0)", markup)
        except WorkbenchError as error:
            return error

    found = _in_languages(map(checked, count(), texts), job.detector or job.lang)
    for number, text in enumerate(found):
        if isinstance(text, WorkbenchError):
            cause = re.sub("^The text (?!')", f"Text {number} (from 0) ", str(text))
            notice(f"{cause} It gets no phrases.")
        yield text if isinstance(text, Text) else Text("", "")
