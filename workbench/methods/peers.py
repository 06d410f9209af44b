"""Adapters that call YAKE and rake-nltk. Neither downloads anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.errors import WorkbenchError, extra, import_optional
from workbench.language import Language
from workbench.methods.base import Execution, Keyphrase, Method, PhraseLength, Ranking
from workbench.methods.candidates import keyphrases, located_keyphrases
from workbench.methods.document import Document, Resources
from workbench.text.phrases import Phrases, ngrams

_FIRST_REQUEST = 64


@dataclass(frozen=True)
class Peer(Method):
    package: ClassVar[str]

    max_words: PhraseLength = 3

    def check(self, language: Language) -> tuple[str, ...]:
        self._library()
        return ()

    def load(self, resources: Resources) -> None:
        self._library()

    @property
    def version(self) -> str:
        return f"{self.package}@{version(self.package)}"

    def _library(self) -> Any:
        cause = f"The method {self.name} needs the package {self.package}."
        return import_optional(self.package.replace("-", "_"), cause, extra("peers"))


@dataclass(frozen=True)
class Yake(Peer):
    """YAKE's lowest score is its best, so it is negated."""

    name = "yake"
    summary = "YAKE (Campos et al. 2020), from the peers extra"
    package = "yake"
    execution = Execution(depth=50)  # within the first request: each further one starts anew

    stopwords: Literal["yake", "workbench"] = "yake"

    def check(self, language: Language) -> tuple[str, ...]:
        super().check(language)
        # YAKE would quietly take a generic list, or another language's with the same two letters.
        if self.stopwords == "yake" and not _yakes_stop_list(language).is_file():
            raise WorkbenchError(
                f"YAKE has no stop list for {language.code}. "
                "To give it the workbench's, use -m yake:stopwords=workbench."
            )
        if not language.tokenizer.spaced:
            return (
                f"YAKE cannot cut {language.name} into words, so it ranks whole clauses, with any "
                "stop list. For a fair peer, use -m rake, which is given the workbench's words.",
            )
        if self.stopwords == "yake":
            own = len(set(_yakes_stop_list(language).read_bytes().lower().split()))
            if 2 * own < (ours := len(language.tokenizer.stopwords)):
                return (
                    f"YAKE's own stop list for {language.name} has only {own} words, and the "
                    f"workbench's {ours:,}. The fair setting is -m yake:stopwords=workbench.",
                )
        return ()

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        return Ranking(located_keyphrases(self._scored(document), document))

    def _scored(self, document: Document) -> Iterator[tuple[str, float]]:
        """YAKE's removal of duplicates takes quadratic time, so more is asked for only if read."""
        tokens = document.tokens(self.needs)
        given, top = 0, _FIRST_REQUEST
        stopwords = None if self.stopwords == "yake" else set(tokens.tokenizer.stopwords)
        while True:
            extractor = self._library().KeywordExtractor(
                lan=document.resources.language.code, n=self.max_words, top=top, stopwords=stopwords
            )
            found = extractor.extract_keywords(document.text)
            yield from ((phrase, -float(score)) for phrase, score in found[given:])
            if len(found) < top:
                return
            given, top = top, top * 4


def _yakes_stop_list(language: Language) -> Traversable:
    return files("yake") / "core" / "StopwordsList" / f"stopwords_{language.code.split('-')[0]}.txt"


@dataclass(frozen=True)
class Rake(Peer):
    """It is given our words, punctuation and stop words, in place of NLTK's data."""

    name = "rake"
    summary = "RAKE (Rose et al. 2010) by rake-nltk, from the peers extra"
    package = "rake-nltk"

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        tokens = document.tokens(self.needs)
        forms = np.array(tokens.forms, object)[tokens.types]
        clauses = [" ".join(words) for words in np.split(forms, tokens.breaks.nonzero()[0][1:])]
        # Given an empty set, it would load NLTK's.
        rake = self._library().Rake(
            stopwords={"", *forms[tokens.is_stop]},
            punctuations={""},
            max_length=self.max_words,
            word_tokenizer=str.split,
        )
        rake.extract_keywords_from_sentences(clauses)
        scores = {phrase: score for score, phrase in rake.get_ranked_phrases_with_scores()}
        phrases = ngrams(tokens, tokens.form_hashes, self.max_words)
        places = zip(phrases.firsts.tolist(), phrases.lengths.tolist(), strict=True)
        rows = {" ".join(forms[first : first + n]): row for row, (first, n) in enumerate(places)}
        return Ranking(_as_written(phrases, rows[text], score) for text, score in scores.items())


def _as_written(phrases: Phrases, row: int, score: float) -> Keyphrase:
    return keyphrases(phrases, np.array([row]), [float(score)], None)[0]
