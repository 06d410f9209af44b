"""An article: prose, and the links that its own wikitext holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Article:
    title: str
    text: str
    links: tuple[str, ...] = ()
    anchors: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    page_id: int | None = None
    revision_id: int | None = None
    topic: str = ""  # its English title, where known
    dropped_templates: tuple[str, ...] = ()  # those inside a sentence, whose words are lost
