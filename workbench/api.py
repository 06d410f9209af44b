"""The Python API: the command line's jobs, under the same names."""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError, notice
from workbench.methods.base import Keyphrase, Method
from workbench.methods.registry import method_names
from workbench.operations.documents import Text
from workbench.operations.extract import open_extractor
from workbench.parallel import Workers
from workbench.workspace import DEFAULT, WORD, Choice, Workspace

if TYPE_CHECKING:
    from workbench.evaluation.results import Evaluation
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
        method: str | Method | None = None,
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
        if not isinstance(text, str):
            raise WorkbenchError(f"The text must be a str, not {type(text).__name__}.")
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
        return extractor.extract(Text("", text)).keyphrases

    def extract_many(
        self,
        texts: Iterable[str],
        lang: str,
        method: str | Method | None = None,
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
        """A list for each text: lazy, and in order. What is no str gets a notice and no phrases."""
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
        found = extractor.extract_all(map(_checked, enumerate(texts)), Workers(jobs))
        return (each.keyphrases for each in found)

    def evaluate(
        self,
        gold: str | None = None,
        langs: "Names" = None,
        methods: "Methods" = None,
        *,
        k: str | int | Iterable[str | int] = "10,60,N",
        match: str = "stem",
        split: str | None = None,
        limit: int | None = None,
        seed: int = 0,
        tokenizer: str = WORD,
        reference: str = DEFAULT,
        index: str = DEFAULT,
        jobs: int | None = None,
    ) -> "Evaluation":
        """Score methods against a stored gold set."""
        from workbench.operations.evaluate import evaluate

        return evaluate(
            self._workspace,
            gold,
            langs,
            methods,
            k=k,
            match=match,
            split=split,
            limit=limit,
            seed=seed,
            choice=Choice(tokenizer, reference, index),
            workers=Workers(jobs),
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


def _checked(numbered: tuple[int, object]) -> Text:
    number, text = numbered
    if not isinstance(text, str):
        notice(f"Text {number} (from 0) is {type(text).__name__}, not str, and gets no phrases.")
        text = ""
    return Text("", text)
