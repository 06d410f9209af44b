"""An adapter that calls KeyBERT (Grootendorst 2020), which ranks by the cosine to the text.

With our candidates it gets our vectors too, which cover the whole text. With its own, it gets all
as it would make them itself, and so gives what the package alone gives.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from typing import Any, Literal

import numpy as np

from workbench.arrays import Floats
from workbench.language import Language
from workbench.methods.base import OneOrMore, PhraseLength, Ranking
from workbench.methods.candidates import located_keyphrases
from workbench.methods.document import Document, Resources
from workbench.methods.neural.embedding import MOST_TO_DIVERSIFY, EmbeddingMethod, phrases_of
from workbench.methods.neural.encoder import require
from workbench.text.phrases import Phrases

_READS_THE_OPENING = (
    "is the package as it comes, which compares phrases only with a text's opening (about 90 "
    "words, with the default model). With other candidates it reads the whole text."
)


@dataclass(frozen=True)
class KeyBert(EmbeddingMethod):
    name = "keybert"
    summary = "KeyBERT (Grootendorst 2020), from the neural extra"
    execution = replace(EmbeddingMethod.execution, depth=60)  # its diversity takes quadratic time

    candidates: Literal["nouns", "ngrams", "pos", "own"] = "nouns"
    max_words: PhraseLength = 3
    top: OneOrMore = 10  # with diversity, the package picks so many and then sorts them by cosine

    @property
    def version(self) -> str:
        return f"keybert@{version('keybert')}+{super().version}"

    def check(self, language: Language) -> tuple[str, ...]:
        require("keybert")
        super().check(language)
        if self.candidates != "own":
            return ()
        cannot_cut = (
            f"{self.label} cannot cut {language.name} into words. Leave out candidates=own."
        )
        return (f"{self.label} {_READS_THE_OPENING}" if language.tokenizer.spaced else cannot_cut,)

    def load(self, resources: Resources) -> None:
        super().load(resources)
        _package()

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        if self.candidates != "own":
            return super().rank(documents, top, explain)
        language, encoder = documents[0].resources.language, self._encoder
        # The package has a stop list only for English.
        is_english = language.base_code == "en"
        words = map(_vectorizer().build_analyzer(), language.tokenizer.stopwords)
        stop_words = "english" if is_english else sorted(set().union(*words))
        vectorizer = _vectorizer(ngram_range=(1, self.max_words), stop_words=stop_words)
        lists = [sorted(set(vectorizer.build_analyzer()(document.text))) for document in documents]
        encoder.phrases([name for names in lists for name in names])
        texts = encoder.openings([document.text for document in documents])
        return [
            Ranking(located_keyphrases(self._scored(names, text), document), names.copy)
            for document, names, text in zip(documents, lists, texts, strict=True)
        ]

    def _scored(self, names: list[str], text: Floats) -> Iterator[tuple[str, float]]:
        for row, score in self._ask(names, self._encoder.phrases(names), text) if names else ():
            yield names[row], score

    def _candidates(self, document: Document) -> Phrases:
        assert self.candidates != "own"
        phrases = phrases_of(document, self.candidates)
        spaced = phrases.tokens.tokenizer.spaced
        return phrases.select(phrases.lengths <= self.max_words) if spaced else phrases

    def _choose(
        self, names: list[str], vectors: Floats, text: Floats
    ) -> Iterator[tuple[int, float]]:
        rows = np.arange(len(names))
        if self.diversity:
            rows = np.argsort(-(vectors @ text), kind="stable")[:MOST_TO_DIVERSIFY]
        # The package wants distinct names, in the order of the alphabet.
        by_name = dict(sorted((names[row], row) for row in rows.tolist()))
        kept = list(by_name.values())
        return ((kept[row], score) for row, score in self._ask([*by_name], vectors[kept], text))

    def _ask(self, names: list[str], vectors: Floats, text: Floats) -> Iterator[tuple[int, float]]:
        """For sorted names. More are asked for only if they are read."""
        extract = partial(
            _package(),
            "text",
            vectorizer=_vectorizer(analyzer=lambda _: names),
            doc_embeddings=text[None],
            word_embeddings=vectors,
            use_mmr=bool(self.diversity),
            diversity=self.diversity,
        )
        waiting = {name: row for row, name in enumerate(names)}
        top = self.top if self.diversity else len(names)
        while waiting:
            found = extract(top_n=top)
            if not found:  # the package hides its errors
                raise ValueError("KeyBERT returned nothing for a text that has candidates")
            yield from ((waiting.pop(name), score) for name, score in found if name in waiting)
            top *= 2


@cache
def _package() -> Callable[..., list[tuple[str, float]]]:
    from keybert import KeyBERT
    from keybert.backend import BaseEmbedder

    extract: Callable[..., list[tuple[str, float]]] = KeyBERT(BaseEmbedder()).extract_keywords
    return extract


def _vectorizer(**options: object) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(**options)
