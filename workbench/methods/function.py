"""Any Python callable as a method: it takes a text, and returns phrases with the best first."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from operator import itemgetter
from typing import Any, Self, SupportsFloat, TypeAlias

from workbench.errors import WorkbenchError
from workbench.methods.base import Keyphrase, Method, Ranking
from workbench.methods.document import Document
from workbench.methods.locating import Locator

Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True)
class FunctionMethod(Method):
    """If the function has a parameter `lang`, it is given the language's code."""

    _function: Function
    _name: str
    _takes_lang: bool

    @classmethod
    def of(cls, function: Function, name: str = "") -> Self:
        inner = getattr(function, "func", function)  # that of a partial
        name = name or getattr(inner, "__name__", type(inner).__name__).strip("<>")
        try:
            takes_lang = "lang" in inspect.signature(function).parameters
        except ValueError:  # a function written in C may have no signature
            takes_lang = False
        return cls(function, name, takes_lang and "lang" not in getattr(function, "keywords", ()))

    @property
    def name(self) -> str:  # type: ignore[override]
        return self._name

    @property
    def summary(self) -> str:  # type: ignore[override]
        return (inspect.getdoc(self._function) or "A Python function").splitlines()[0]

    @property
    def portable(self) -> bool:
        """Only a function that can be imported. Others don't pickle, or drag a model along."""
        home = getattr(self._function, "__module__", "__main__")
        found = getattr(sys.modules.get(home), getattr(self._function, "__name__", ""), None)
        return home != "__main__" and found is self._function

    def rank(self, document: Document, explain: bool = False) -> Ranking:
        given = {"lang": document.resources.language.code} if self._takes_lang else {}
        try:
            found = _with_scores(_in_order(self._function(document.text, **given)))
        except Exception as error:
            raise WorkbenchError(
                f"The method {self.name} failed on the text {document.text[:40]!r}: "
                f"{type(error).__name__}: {error}"
            ) from error
        locator = Locator(document.tokens(self.needs))
        return Ranking(Keyphrase(text, score, locator.spans(text)) for text, score in found)


def _in_order(result: object) -> list[object]:
    if isinstance(result, Mapping):
        return [*sorted(result.items(), key=itemgetter(1), reverse=True)]
    if isinstance(result, str | bytes | Set) or not isinstance(result, Iterable):
        raise TypeError(f"it must return a list of phrases, not a {type(result).__name__}")
    return list(result)


def _with_scores(items: list[object]) -> list[tuple[str, float]]:
    """The order is the ranking. Scores that rise along it, as YAKE's do, are negated."""
    pairs = [_pair(item, place) for place, item in enumerate(items, 1)]
    steps = [after - before for (_, before), (_, after) in pairwise(pairs)]
    if all(step <= 0 for step in steps):
        return pairs
    if all(step >= 0 for step in steps):
        return [(text, -score) for text, score in pairs]
    raise ValueError("its scores both rise and fall. Sort the phrases, with the best first")


def _pair(item: object, place: int) -> tuple[str, float]:
    match item:
        case str():
            return str(item), 1 / place
        case Keyphrase(text, score) | (str() as text, SupportsFloat() as score) if isfinite(score):
            return str(text), float(score)
    raise TypeError(f"{item!r:.60} is neither a phrase nor a pair of a phrase and a finite score")
