"""The Python API: the command line's jobs, under the same names."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, notice
from workbench.extraction.extractor import open_extractor
from workbench.io.documents import Text
from workbench.io.limits import check_document
from workbench.methods.base import Keyphrase
from workbench.methods.registry import MethodLike, method_names
from workbench.runtime.workers import Workers
from workbench.workspace import DEFAULT, WORD, Choice, Workspace

if TYPE_CHECKING:
    from workbench.evaluation.metrics import Cutoffs
    from workbench.evaluation.overview import Evaluation
    from workbench.operations.runs import Runs
    from workbench.operations.selection import Methods, Names

__all__ = ["Keyphrase", "Workbench"]


class Workbench:
    """A workspace: `home`, else WORKBENCH_HOME, else the user's data folder.

    A user's mistake raises WorkbenchError. Notices go to the logger "workbench".
    """

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        self._workspace = Workspace.locate(home)

    def languages(self) -> list[str]:
        return self._workspace.language_codes()

    def methods(self) -> list[str]:
        return method_names()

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
        """The text's best phrases, best first."""
        checked = _checked(text, "The text")
        choice = Choice(tokenizer, reference, index)
        extractor = open_extractor(
            self._workspace,
            lang,
            method,
            top=top,
            explain=explain,
            model=model,
            choice=choice,
            seed=seed,
        )
        return extractor.extract(checked).keyphrases

    def extract_many(
        self,
        texts: Iterable[str],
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
    ) -> Iterator[list[Keyphrase]]:
        """A list for each text: lazy, and in order. A bad one gets a notice and no phrases."""
        if isinstance(texts, str):
            raise WorkbenchError("extract_many takes several texts. For one, call extract.")
        choice = Choice(tokenizer, reference, index)
        extractor = open_extractor(
            self._workspace,
            lang,
            method,
            top=top,
            explain=explain,
            model=model,
            choice=choice,
            seed=seed,
        )
        found = extractor.extract_all(_usable(texts), Workers(jobs))
        return (each.keyphrases for each in found)

    def evaluate(
        self,
        gold: "Names" = None,
        langs: "Names" = None,
        methods: "Methods" = None,
        *,
        runs: "Runs" = None,
        baseline: str | None = None,
        k: "Cutoffs | None" = None,
        metrics: "Names" = None,
        match: str = "stem",
        precision: str = "k",
        link_texts: bool = False,
        field: str = "text",
        split: str | None = None,
        limit: int | None = None,
        train_on: "Names" = None,
        train_limit: int | None = None,
        seed: int = 0,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        jobs: int | None = None,
    ) -> "Evaluation":
        """Score methods, and other tools' run files, against stored gold sets."""
        from workbench.operations.evaluate import evaluate

        return evaluate(
            self._workspace,
            gold,
            langs,
            methods,
            runs=runs,
            baseline=baseline,
            k=k,
            metrics=metrics,
            match=match,
            precision=precision,
            link_texts=link_texts,
            field=field,
            split=split,
            limit=limit,
            train_on=train_on,
            train_limit=train_limit,
            seed=seed,
            choice=Choice(tokenizer, reference, index),
            workers=Workers(jobs),
        )

    def score(
        self,
        runs: "Runs",
        gold: "Names" = None,
        langs: "Names" = None,
        *,
        baseline: str | None = None,
        k: "Cutoffs | None" = None,
        metrics: "Names" = None,
        match: str = "stem",
        precision: str = "k",
        link_texts: bool = False,
        field: str = "text",
        split: str | None = None,
        limit: int | None = None,
        seed: int = 0,
    ) -> "Evaluation":
        """Score run files alone, or the folder of a saved evaluation."""
        from workbench.operations.score import score

        return score(
            self._workspace,
            runs,
            gold=gold,
            langs=langs,
            baseline=baseline,
            k=k,
            metrics=metrics,
            match=match,
            precision=precision,
            link_texts=link_texts,
            field=field,
            split=split,
            limit=limit,
            seed=seed,
        )

    def train(
        self,
        gold: str | None = None,
        langs: "Names" = None,
        methods: "Methods" = "indoc+qpp",
        *,
        name: str = DEFAULT,
        force: bool = False,
        split: str | None = None,
        limit: int | None = None,
        seed: int = 0,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        jobs: int | None = None,
    ) -> None:
        """Store the models that `extract` then uses."""
        from workbench.operations.train import train

        train(
            self._workspace,
            gold,
            langs,
            methods,
            name=name,
            force=force,
            split=split,
            limit=limit,
            seed=seed,
            choice=Choice(tokenizer, reference, index),
            workers=Workers(jobs),
        )


def _checked(text: object, place: str) -> Text:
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
