"""Keyphrases as features in a scikit-learn pipeline. Needs the `sklearn` extra."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.api import Workbench
from workbench.api.base import Place
from workbench.errors import MissingError, extra
from workbench.methods.registry import MethodLike
from workbench.options import DEFAULT
from workbench.runs.models import with_language_of
from workbench.workspace import Workspace

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise MissingError("workbench.sklearn needs scikit-learn.", extra("sklearn")) from error

__all__ = ["KeyphraseVectorizer"]


class KeyphraseVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Texts to a sparse matrix with a 1 where a phrase is among a text's `top` keyphrases.

    `fit` chooses the columns: the phrases that at least `min_df` of its texts have. A phrase's
    inflections share a column, which is named by their commonest spelling.
    """

    def __init__(
        self,
        lang: str = "en",
        method: MethodLike | None = None,
        top: int = 10,
        *,
        min_df: int = 1,
        model: str = DEFAULT,
        home: Place | None = None,
        jobs: int | None = 1,
    ) -> None:
        self.lang, self.method, self.top = lang, method, top
        self.min_df, self.model, self.home, self.jobs = min_df, model, home, jobs

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> Any:
        documents = self._phrases(X)
        spellings: dict[str, Counter[str]] = {}
        for phrases in documents:
            for key, text in phrases.items():
                spellings.setdefault(key, Counter())[text] += 1
        self.names_ = {
            key: counts.most_common(1)[0][0]
            for key, counts in spellings.items()
            if counts.total() >= self.min_df
        }
        self.columns_ = DictVectorizer().fit([dict.fromkeys(self.names_.values(), 1)])
        return self._matrix(documents)

    def transform(self, X: Iterable[str]) -> Any:
        check_is_fitted(self)
        return self._matrix(self._phrases(X))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.asarray(self.columns_.get_feature_names_out(), object)

    def _phrases(self, texts: Iterable[str]) -> list[dict[str, str]]:
        """For each text, its keyphrases by their words, whatever the inflection."""
        workspace = with_language_of(Workspace.locate(self.home), str(self.model))
        key = workspace.language(self.lang).word_matcher.key
        found = _workbench(workspace.home).extract_many(
            texts, self.lang, self.method, self.top, model=self.model, jobs=self.jobs
        )
        return [{key(one.text): one.text for one in reversed(phrases)} for phrases in found]

    def _matrix(self, documents: list[dict[str, str]]) -> Any:
        rows = [{self.names_[key]: 1 for key in keys if key in self.names_} for keys in documents]
        return self.columns_.transform(rows)


# One for all calls, so that a user's class is not loaded for each.
_workbench = cache(Workbench)
