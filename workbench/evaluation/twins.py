"""Recognise a scored document among training documents, where it would give its answers away."""

from collections.abc import Iterable, Iterator

from workbench.goldset.model import GoldDocument
from workbench.text.characters import fold

_SHARE_OF_WORDS = 0.5


class HeldOut:
    """The documents that a model will be scored on."""

    def __init__(self, documents: Iterable[GoldDocument]) -> None:
        self._by_id = {document.id: document for document in documents}
        self._marks = {mark for each in self._by_id.values() for mark in _marks(each)}
        self._topics = {each.topic for each in self._by_id.values()} - {""}

    def has_copy(self, document: GoldDocument) -> bool:
        """Within one set only the text counts, so that a benchmark's splits stay as published."""
        return _plain(document.text) in self._marks

    def has_twin(self, document: GoldDocument) -> bool:
        """Another set may hold the same work as an abstract, a revision or a translation."""
        namesake = self._by_id.get(document.id)
        return (
            document.topic in self._topics
            or not self._marks.isdisjoint(_marks(document))
            # Unrelated sets share ids like "1", so an id alone proves nothing.
            or (namesake is not None and _share_words(namesake.text, document.text))
        )


def _marks(document: GoldDocument) -> Iterator[str]:
    return filter(None, map(_plain, (document.text, document.abstract, document.title)))


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def _share_words(one: str, other: str) -> bool:
    fewer, more = sorted((set(fold(text).split()) for text in (one, other)), key=len)
    return len(fewer & more) > _SHARE_OF_WORDS * len(fewer)
