"""A method's predictions for documents that are to be scored or judged, with their CPU times."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import TypeVar

from workbench.errors import WorkbenchError
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import GoldDocument
from workbench.methods.base import USUAL_TOP, Method, Ranking
from workbench.methods.document import Document, SharedWork
from workbench.methods.supervised import Example, Learner, Supervised
from workbench.runs.calling import CHARACTERS_OF_OVERHEAD, Operation
from workbench.runs.opening import OpenMethod
from workbench.runs.store import Prediction, as_lines, document_key, pack
from workbench.text.matching import Matcher

R = TypeVar("R")

_CHECKED_ANSWERS = 3


@dataclass(frozen=True)
class Described:
    """A document's labelled features, and a prediction that has no phrases yet."""

    example: Example
    prediction: Prediction


@dataclass(frozen=True)
class _OnGold(Operation[GoldDocument, R]):
    matcher: Matcher

    def size(self, text: GoldDocument) -> int:
        return len(text.text) + CHARACTERS_OF_OVERHEAD

    def document(self, text: GoldDocument, opened: OpenMethod, work: SharedWork) -> Document:
        given = text.text, opened.resources, text.title, text.page_id, work
        if not (isinstance(opened.method, Learner) and opened.method.sees_gold):
            return Document(*given)
        if text.stemmed:
            raise WorkbenchError(
                "absent_gold=true needs gold as it was written, and this comes stemmed. "
                "Use another set."
            )
        gold = GoldKeys(text, self.matcher)
        absent = (name for entry, name in gold.spellings().items() if not gold.present[entry])
        return Document(*given, tuple(absent))


@dataclass(frozen=True)
class Describe(_OnGold[Described]):
    def results(
        self, opened: OpenMethod, texts: list[GoldDocument], documents: list[Document]
    ) -> list[Described]:
        method = opened.method
        assert isinstance(method, Supervised)
        tables, times = _timed(method, documents, lambda: list(map(method.describe, documents)))
        described = []
        for text, table, seconds in zip(texts, tables, times, strict=True):
            # On a copy, or thousands of cached spellings would stay with the table.
            phrases = replace(table.phrases).texts
            labels = GoldKeys(text, self.matcher).look_up(phrases) >= 0
            prediction = Prediction(cpu_seconds=seconds, candidates=pack(phrases))
            described.append(Described(Example(table, labels), prediction))
        return described


@dataclass(frozen=True)
class Predict(_OnGold[Prediction]):
    depth: Callable[[int], int]  # the distinct phrases that are needed, by the gold's size
    # By id, features that were computed for training. They are then all that is ranked.
    described: Mapping[str, Described] = field(default_factory=dict)

    def results(
        self, opened: OpenMethod, texts: list[GoldDocument], documents: list[Document]
    ) -> list[Prediction]:
        method = opened.method

        def rank() -> list[tuple[Ranking, Iterator[str]]]:
            if self.described and isinstance(method, Supervised):
                rankings = [method.rank_table(self.described[t.id].example.table) for t in texts]
            else:
                rankings = method.rank(documents)
            return [(ranking, _with_top_made(ranking)) for ranking in rankings]

        ranked, times = _timed(method, documents, rank)
        predictions = list(map(self._prediction, texts, ranked, times, [method] * len(texts)))
        for text, prediction in zip(texts, predictions, strict=True) if opened.store else ():
            opened.store.add(document_key(text, method), prediction)  # type: ignore[union-attr]
        return predictions

    def _prediction(
        self,
        text: GoldDocument,
        ranked: tuple[Ranking, Iterator[str]],
        seconds: float,
        method: Method,
    ) -> Prediction:
        """Repeats are kept, since another matching rule may tell them apart."""
        (ranking, phrases), read, keys = ranked, [], set()
        wanted = max(method.execution.depth, self.depth(len(GoldKeys(text, self.matcher))))
        for phrase in () if ranking.error else phrases:
            read.append(phrase)
            keys.add(self.matcher.key(phrase))
            if len(keys) == wanted:
                break
        if earlier := self.described.get(text.id):
            seconds += earlier.prediction.cpu_seconds or 0
            candidates = earlier.prediction.candidates
        else:
            candidates = pack(ranking.candidates()) if ranking.candidates else None
        cpu_seconds = None if method.execution.on_server else seconds
        about = ranking.error, candidates, ranking.tokens, ranking.remarks
        return Prediction(as_lines(read), len(keys) < wanted, cpu_seconds, *about)


def few_to_check(stored: list[R]) -> list[R]:
    """Those of its stored answers that a user's method must repeat before the rest are used."""
    return stored[:: max(len(stored) // _CHECKED_ANSWERS, 1)][:_CHECKED_ANSWERS]


def _with_top_made(ranking: Ranking) -> Iterator[str]:
    """CPU time is that of the top ten, as `extract` gives them, however deep a list is read."""
    phrases = ranking.phrases()
    return chain(list(islice(phrases, USUAL_TOP)), phrases)


def _timed(
    method: Method, documents: list[Document], work: Callable[[], R]
) -> tuple[R, list[float]]:
    """The batch's time is shared out by the texts' lengths. Shared work is charged in full."""
    clock = time.thread_time if method.execution.parallel == "threads" else time.process_time
    for document in documents:
        document.work.start()
    started, result = clock(), work()
    sizes = [len(document.text) + CHARACTERS_OF_OVERHEAD for document in documents]
    rate = (clock() - started) / sum(sizes)
    pairs = zip(sizes, documents, strict=True)
    return result, [rate * size + document.work.seconds_saved() for size, document in pairs]
