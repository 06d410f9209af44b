"""Adapters that call YAKE and rake-nltk. Neither downloads anything."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from itertools import chain
from typing import Any, ClassVar, Literal

import numpy as np

from workbench.errors import WorkbenchError, extra, import_optional
from workbench.language import Language
from workbench.methods.base import Execution, Keyphrase, Method, PhraseLength, Ranking
from workbench.methods.candidates import keyphrases, located_keyphrases
from workbench.methods.document import Document, Resources
from workbench.text.phrases import ngrams
from workbench.text.tokens import Tokens
from workbench.text.words import Break

_FIRST_REQUEST = 64
# Its "br" is Brazilian, and not Breton.
_YAKES_CODES = {"cs": "cz", "nb": "no", "nn": "no", "br": "none"}
_GAPS: dict[int, str] = {Break.NONE: " ", Break.PUNCTUATION: ", "}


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

    def _as_written(
        self, scored: Iterable[tuple[str, float]], tokens: Tokens, words: list[str]
    ) -> Iterator[Keyphrase]:
        """The library's phrases, if it was given these `words` for the tokens."""
        phrases = ngrams(tokens, tokens.form_hashes, self.max_words)
        places = zip(phrases.firsts.tolist(), phrases.lengths.tolist(), strict=True)
        rows = {" ".join(words[first : first + n]): row for row, (first, n) in enumerate(places)}
        for text, score in scored:
            if text in rows:  # else it has cut a word
                yield keyphrases(phrases, np.array([rows[text]]), [float(score)], None)[0]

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

    # With "yake", a language for which its list is missing or poor gets the workbench's.
    stopwords: Literal["yake", "yake-only", "workbench"] = "yake"

    def check(self, language: Language) -> tuple[str, ...]:
        super().check(language)
        if self.stopwords == "yake-only" and not _yakes_stop_words(language.base_code):
            raise WorkbenchError(f"YAKE has no stop list for {language.code}. Use -m yake.")
        given = [] if language.tokenizer.spaced else ["words"]
        given += ["stop list"] if self.stopwords == "yake" and not self._own_list(language) else []
        told = f"In {language.name}, YAKE is given the workbench's {' and '.join(given)}."
        return (told,) if given else ()

    def _own_list(self, language: Language) -> frozenset[str]:
        """YAKE's stop words, if they are to be used."""
        own = _yakes_stop_words(language.base_code)
        is_fair = self.stopwords == "yake" and 2 * len(own) >= len(language.tokenizer.stopwords)
        return own if is_fair or self.stopwords == "yake-only" else frozenset()

    def _rank_one(self, document: Document, explain: bool) -> Ranking:
        tokens = document.tokens(self.needs)
        stopwords = set(self._own_list(document.resources.language) or tokens.tokenizer.stopwords)
        if tokens.tokenizer.spaced:
            return Ranking(located_keyphrases(self._scored(document.text, stopwords), document))
        # YAKE takes a word of under three letters for a stop word, so each is written three times.
        words = [form * 3 for form in np.array(tokens.forms, object)[tokens.types]]
        gaps = [_GAPS.get(kind, ". ") for kind in tokens.breaks.tolist()]
        text = "".join(chain.from_iterable(zip(gaps, words, strict=True))).lstrip(". ")
        scored = self._scored(text, {word * 3 for word in stopwords})
        return Ranking(self._as_written(scored, tokens, words))

    def _scored(self, text: str, stopwords: set[str]) -> Iterator[tuple[str, float]]:
        """YAKE's removal of duplicates takes quadratic time, so more is asked for only if read."""
        given, top = 0, _FIRST_REQUEST
        while True:
            yake = self._library().KeywordExtractor(n=self.max_words, top=top, stopwords=stopwords)
            found = yake.extract_keywords(text)
            yield from ((phrase, -float(score)) for phrase, score in found[given:])
            if len(found) < top:
                return
            given, top = top, top * 4


@cache
def _yakes_stop_words(code: str) -> frozenset[str]:
    """Empty if it has none. YAKE itself would quietly take a generic list, or a namesake's."""
    name = f"stopwords_{_YAKES_CODES.get(code, code)}.txt"
    if not (file := files("yake") / "core" / "StopwordsList" / name).is_file():
        return frozenset()
    try:
        return frozenset(file.read_text("utf-8").lower().split("\n"))
    except UnicodeDecodeError:
        return frozenset(file.read_text("latin-1").lower().split("\n"))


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
        return Ranking(self._as_written(scores.items(), tokens, forms.tolist()))
