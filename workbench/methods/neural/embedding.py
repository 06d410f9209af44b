"""What the methods share that have a pretrained model, and those of them that compare vectors."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from workbench.arrays import Floats, offsets
from workbench.language import Language
from workbench.methods.base import Execution, Keyphrase, Method, Ranking
from workbench.methods.candidates import candidates_of, eligible_words, keyphrases, longest_runs
from workbench.methods.document import Document, Need, Resources
from workbench.methods.neural.encoder import DEFAULT_ENCODER, Encoder, encoder_version, load_encoder
from workbench.methods.ranker.table import noun_phrases
from workbench.text.phrases import MAX_WORDS, Phrases

CandidateKind = Literal["nouns", "ngrams", "pos"]

MOST_TO_DIVERSIFY = 2_000  # candidates, all pairs of which are compared


@dataclass(frozen=True)
class PretrainedMethod(Method):
    # Torch uses all cores, or the GPU, with one copy of the model.
    execution = Execution("serial", batch_size=64)

    model: str = DEFAULT_ENCODER

    @property
    def version(self) -> str:
        return encoder_version(self.model)

    def check(self, language: Language) -> tuple[str, ...]:
        notices = super().check(language)
        encoder_version(self.model)
        return notices


@dataclass(frozen=True)
class EmbeddingMethod(PretrainedMethod):
    diversity: Annotated[float, Meta(ge=0, le=1)] = 0.0

    @abstractmethod
    def _candidates(self, document: Document) -> Phrases: ...

    @abstractmethod
    def _choose(
        self, names: list[str], vectors: Floats, text: Floats
    ) -> Iterator[tuple[int, float]]:
        """The numbers of the candidates, with their scores, best first."""

    def load(self, resources: Resources) -> None:
        super().load(resources)
        _ = self._encoder

    @property
    def _encoder(self) -> Encoder:
        return load_encoder(self.model, self.label)

    def rank(self, documents: Sequence[Document], top: int, explain: bool) -> list[Ranking]:
        encoder, candidates = self._encoder, list(map(self._candidates, documents))
        texts = encoder.texts([phrases.tokens.text for phrases in candidates])
        vectors = encoder.phrases([name for phrases in candidates for name in phrases.texts])
        parts = np.split(vectors, offsets(np.array(list(map(len, candidates))))[1:-1])
        return [
            Ranking(self._keyphrases(phrases, part, text, explain), phrases.texts.copy)
            for phrases, part, text in zip(candidates, parts, texts, strict=True)
        ]

    def _keyphrases(
        self, phrases: Phrases, vectors: Floats, text: Floats, explain: bool
    ) -> Iterator[Keyphrase]:
        for row, score in self._choose(phrases.texts, vectors, text) if len(phrases) else ():
            features = [{"cosine": round(float(vectors[row] @ text), 4)}] if explain else None
            yield from keyphrases(phrases, np.array([row]), [score], features)


def phrases_of(document: Document, kind: CandidateKind, longest_run: int = MAX_WORDS) -> Phrases:
    """In the order of the text, by which ties are broken."""
    tokens = document.tokens(Need.NOTHING)
    if kind == "nouns":
        phrases = noun_phrases(tokens, document.resources.language)
    elif kind == "pos":
        phrases = longest_runs(tokens, eligible_words(document, "pos"), longest_run)
    else:
        phrases = candidates_of(document, kind, Need.NOTHING)
    return phrases.select(np.lexsort((-phrases.lengths, phrases.firsts)))
