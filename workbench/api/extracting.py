"""The jobs on users' own texts."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, get_args

from workbench.api.base import Facts, InWorkspace, Places, as_paths
from workbench.errors import WorkbenchError, notice, unknown
from workbench.extraction.extractor import open_extractor
from workbench.goldset.model import GoldDocument
from workbench.io.documents import Text, read_documents
from workbench.io.files import expand_folders
from workbench.io.limits import check_document
from workbench.io.memory import is_frame
from workbench.io.records import Fields
from workbench.io.settings import Names, split_names
from workbench.methods.base import Keyphrase
from workbench.methods.candidates import Candidates, candidates_of
from workbench.methods.document import Document, Need
from workbench.methods.registry import MethodLike, describe_method, method_names
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT, WORD, Choice

# Any method that needs nothing stored gives the language, kept open.
_PLAIN_METHOD = "firstphrases"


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
    ) -> list[Keyphrase]:
        """The text's best phrases, best first. The method stays open for the next call."""
        texts, choice = [_checked(text, "The text")], Choice(tokenizer, reference, index)
        _check_top(top)
        extractor = open_extractor(self._workspace, lang, method, model, choice, seed)
        return next(extractor.extract_all(texts, top, explain, Workers(1)))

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
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Iterator[list[Keyphrase]]:
        """A list for each text: lazy, and in order. A bad one gets a notice and no phrases."""
        check_texts(texts)
        _check_top(top)
        choice = Choice(tokenizer, reference, index)
        extractor = open_extractor(self._workspace, lang, method, model, choice, seed)
        return extractor.extract_all(_usable(texts), top, explain, Workers(jobs, scheduler))

    def read_texts(
        self,
        paths: Places,
        lang: str,
        *,
        id_column: str | None = None,
        text_columns: Names = None,
        on_error: Callable[[WorkbenchError], None] | None = None,
    ) -> Iterator[Text]:
        """The documents of files, as `workbench extract` reads them: each with `id` and `text`.

        A bad file or record is skipped. Its error goes to `on_error`, or else becomes a notice.
        """
        files, language = expand_folders(as_paths(paths)), self._workspace.language(lang)
        fields = Fields(id_column, tuple(split_names(text_columns)))
        report = on_error or (lambda error: notice(str(error)))
        return read_documents(files, language.code_page, report, fields)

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


def _check_top(top: int) -> None:
    if top < 1:
        raise WorkbenchError(f"The number of phrases must be 1 or more, not {top}.")


def _checked(text: object, place: str) -> Text:
    if isinstance(text, Text):
        return text
    if isinstance(text, GoldDocument):
        return Text(text.id, text.text, text.title, text.page_id)
    if not isinstance(text, str):
        raise WorkbenchError(f"{place} must be a str, not {type(text).__name__}.")
    check_document(len(text), place)
    return Text("", text)


def _usable(texts: Iterable[object]) -> Iterator[Text]:
    for number, text in enumerate(texts):
        try:
            yield _checked(text, f"Text {number} (from 0)")
        except WorkbenchError as error:
            notice(f"{error} It gets no phrases.")
            yield Text("", "")
