"""Figures from a paper, to be shown beside ours."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Figures:
    """One row of a paper's table. Without a language, it is the paper's overall result."""

    method: str
    lang: str | None
    metrics: dict[str, float]


@dataclass(frozen=True)
class Published:
    source: str
    note: str
    figures: tuple[Figures, ...]

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        figures = tuple(Figures(**each) for each in record["figures"])
        return cls(record["source"], record["note"], figures)
