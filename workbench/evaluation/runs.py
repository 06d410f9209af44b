"""A run: what some tool returned for each document."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from workbench.store.slots import hash_json


@dataclass(frozen=True)
class Run:
    name: str
    lists: Mapping[str, tuple[str, ...]]  # by `clean_id`, best first

    @property
    def hash(self) -> str:
        """Of the content, so that it is the same however the file was saved."""
        return hash_json(self.lists)

    def phrases_of(self, document: str) -> tuple[str, ...]:
        return self.lists.get(clean_id(document), ())


def clean_id(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()
