"""Run one method on a stream of texts, in one language or each in its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from workbench.errors import notice
from workbench.extraction.base_forms import check_base_forms
from workbench.extraction.detection import Detector, is_auto
from workbench.extraction.extractor import (
    Extractor,
    Unanswered,
    Wishes,
    extract_batch,
    one_method,
    open_extractor,
)
from workbench.io.documents import Text
from workbench.language import Language
from workbench.methods.base import CHARACTERS_OF_OVERHEAD, Keyphrase, Method
from workbench.methods.document import Resources
from workbench.methods.llm.method import Llm, nothing_to_estimate
from workbench.methods.registry import MethodLike, as_method
from workbench.runtime.workers import Shared, Workers, batches
from workbench.workspace import Choice, Workspace

_CHARACTERS_A_TASK = 150_000

_Opened: TypeAlias = Shared[tuple[Method, Resources]]


class Job:
    """With one language, whatever is missing raises at once, before any text is read."""

    def __init__(
        self,
        workspace: Workspace,
        lang: str,
        method: MethodLike | None,
        model: str,
        choice: Choice,
        seed: int,
        wishes: Wishes,
    ) -> None:
        self._open = partial(
            open_extractor, workspace, method=method, model=model, choice=choice, seed=seed
        )
        self._wishes = wishes
        self._opened: dict[str, _Opened] = {}
        self._detector = Detector(workspace)
        self._replies = workspace.replies
        self._llm: Llm | None = None
        self._only = None if is_auto(workspace, lang) else self._extractor(lang)
        self.lang = self._only.resources.language.code if self._only else ""
        self._method = (
            self._only.method if self._only else self._connected(as_method(one_method(method)))
        )

    def prepared(self, text: Text) -> Text:
        """With its language. Raises if it cannot be read, or is in none that the workbench has."""
        return text.in_language(self.lang or self._detector.language_of(text))

    def language(self, code: str) -> Language:
        return self._in(code).value[1].language

    def one(self, text: Text) -> list[Keyphrase]:
        found = next(self._lists([text], Workers(1)))
        self._tell_remarks()
        return found

    def lists(self, texts: Iterable[Text], workers: Workers) -> Iterator[list[Keyphrase]]:
        """For prepared texts. Lazy and in order, with only a few batches in memory."""
        found = self._lists(texts, workers)
        return self._with_notices(found, self._llm) if self._llm else found

    def estimate(self, texts: Iterable[Text]) -> dict[str, Any]:
        """What a language model would be asked about these prepared texts."""
        if not self._llm:
            raise nothing_to_estimate()
        opened = ((text, *self._in(text.lang).value) for text in texts if text.lang)
        return self._llm.estimate(
            llm.request(text.prose.text, resources.language.name, resources.seed)
            for text, llm, resources in opened
            if isinstance(llm, Llm)
        )

    def _with_notices(
        self, lists: Iterator[list[Keyphrase]], llm: Llm
    ) -> Iterator[list[Keyphrase]]:
        try:
            for found in lists:
                if isinstance(found, Unanswered):
                    notice(found.cause)
                yield found
        finally:
            self._tell_remarks()
            if bill := llm.session.bill(llm.prices):
                notice(f"{llm.label}: {bill}")

    def _tell_remarks(self) -> None:
        for remark, count in list(self._llm.session.remarks.items()) if self._llm else ():
            notice(f"{remark} (texts: {count:,}).")

    def _connected(self, method: Method) -> Method:
        """A language model has one session for the job, in whatever languages."""
        if not isinstance(method, Llm):
            return method
        self._llm = self._llm or method.connected(self._replies)
        return self._llm.showing(method.shown)

    def _lists(self, texts: Iterable[Text], workers: Workers) -> Iterator[list[Keyphrase]]:
        if self._only:
            texts = self._only.language_check.count_foreign(texts)
        limit = 0 if self._method.parallel == "threads" else _CHARACTERS_A_TASK
        tasks = (
            (batch, {text.lang: self._in(text.lang) for text in batch if text.lang})
            for batch in batches(texts, _cost, limit, self._method.batch_size)
        )
        extract = partial(_extract, Shared(self._wishes))
        return chain.from_iterable(self._method.workers(workers).map(extract, tasks))

    def _in(self, code: str) -> _Opened:
        if code not in self._opened:
            self._extractor(code)
        return self._opened[code]

    def _extractor(self, lang: str) -> Extractor:
        extractor = self._open(lang)
        language = extractor.resources.language
        if isinstance(extractor.method, Llm):
            extractor = replace(extractor, method=self._connected(extractor.method))
        if self._wishes.base_forms:
            check_base_forms(language)
        if not self._wishes.filler:
            extractor = replace(extractor, method=extractor.method.without_filler())
        self._opened[language.code] = Shared((extractor.method, extractor.resources))
        return extractor


def _extract(
    wishes: Shared[Wishes], task: tuple[list[Text], dict[str, _Opened]]
) -> list[list[Keyphrase]]:
    texts, opened = task
    lists = {
        lang: iter(extract_batch(*each.value, [t for t in texts if t.lang == lang], wishes.value))
        for lang, each in opened.items()
    }
    return [next(lists[text.lang]) if text.lang else [] for text in texts]


def _cost(text: Text) -> int:
    return len(text.text) + CHARACTERS_OF_OVERHEAD
