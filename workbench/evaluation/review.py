"""One list of phrases on one document: what is right, what is wrong, and why each miss is one."""

from dataclasses import dataclass
from typing import Literal

from workbench.evaluation.answers import Answers, Outcome, gold_names
from workbench.goldset.model import GoldDocument

Kind = Literal["hit", "repeat", "wrong"]  # a repeat is another form of gold that was hit already


@dataclass(frozen=True)
class Miss:
    phrase: str
    cause: str


@dataclass(frozen=True)
class Review:
    phrases: list[tuple[str, Kind]]  # the top k
    misses: list[Miss]

    @property
    def hits(self) -> int:
        return sum(kind == "hit" for _, kind in self.phrases)


@dataclass(frozen=True)
class Inspection:
    document: GoldDocument
    gold: int
    k: int
    reviews: dict[str, Review]
    notices: list[str]


def review(
    document: GoldDocument, answers: Answers, outcome: Outcome, k: int, depth: int
) -> Review:
    """`depth` is how far the list was read: at least k."""
    ranks: dict[int, int] = {}
    phrases: list[tuple[str, Kind]] = []
    texts = outcome.phrases
    for rank, (text, entry) in enumerate(zip(texts, answers.look_up(texts), strict=True), 1):
        is_first = entry >= 0 and ranks.setdefault(int(entry), rank) == rank
        phrases.append((text, "hit" if is_first else "repeat" if entry >= 0 else "wrong"))
    missed = [
        (
            ranks.get(entry, depth + 1),
            _cause(entry, ranks.get(entry), answers, outcome, depth),
            name,
        )
        for entry, name in gold_names(document, answers).items()
        if ranks.get(entry, k + 1) > k
    ]
    misses = [Miss(name, cause) for _, cause, name in sorted(missed)]
    return Review(phrases[:k], misses)


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"


def _cause(entry: int, rank: int | None, answers: Answers, outcome: Outcome, depth: int) -> str:
    if rank:
        return f"ranked {ordinal(rank)}"
    if not answers.present[entry]:
        return "not in the text"
    if outcome.pool and entry not in outcome.pool.gold:
        return "not a candidate"
    if outcome.returned >= depth:
        return f"not in the top {depth:,}"
    return "a candidate, but filtered out" if outcome.pool else "not returned"
