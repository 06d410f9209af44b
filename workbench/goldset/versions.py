"""Which documents of a gold set are versions of one text, and so must share a fold."""

from collections.abc import Sequence

from workbench.goldset.model import GoldDocument
from workbench.text.characters import fold
from workbench.text.copies import ShingleIndex, boilerplate, shingles

_WORDS_OF_A_TITLE = 5


def first_versions(documents: Sequence[GoldDocument]) -> list[int]:
    """For each document, the first that is linked to it by near-copies, a topic or a title."""
    texts = [shingles(document.text) for document in documents]
    index = ShingleIndex.of(texts, boilerplate(texts))
    firsts: dict[str, int] = {}  # by topic or title
    leaders = list(range(len(documents)))  # each leads to an earlier version, or to itself

    def leader(number: int) -> int:
        while leaders[number] != number:
            number = leaders[number]
        return number

    for number, document in enumerate(documents):
        signs = filter(None, (document.topic, long_title(document)))
        versions = [firsts.setdefault(sign, number) for sign in signs]
        group = set(map(leader, (number, *versions, *index.copies(texts[number]).tolist())))
        for member in group:
            leaders[member] = min(group)
    return list(map(leader, range(len(documents))))


def long_title(document: GoldDocument) -> str:
    """Empty for a short one, such as "Editorial", which distinct documents of a set share."""
    words = fold(document.title).split()
    return " ".join(words) if len(words) >= _WORDS_OF_A_TITLE else ""
