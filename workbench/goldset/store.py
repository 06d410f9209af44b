"""The stored form of a gold set: JSON Lines in a slot, with its figures in the manifest."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, asdict, dataclass, fields
from typing import Any

from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.io.files import read_json_lines
from workbench.store.slots import Draft, Slot, Stored
from workbench.text.matching import Matcher

FORMAT = 1
_DOCUMENTS = "documents.jsonl"
_DEFAULTS = {each.name: each.default for each in fields(GoldDocument)}


@dataclass(frozen=True)
class GoldSummary:
    """What is known of a stored set without reading its documents."""

    lang: str
    name: str
    hash: str
    documents: int
    words: int
    keyphrases: int
    present: int  # keyphrases that occur in their document, by stems
    provenance: dict[str, Any]
    notices: list[str]


def to_record(document: GoldDocument) -> dict[str, Any]:
    return {
        name: value
        for name, default in _DEFAULTS.items()
        if (value := getattr(document, name)) != default or default is MISSING
    }


def from_record(record: dict[str, Any]) -> GoldDocument:
    return GoldDocument(**{name: _frozen(value) for name, value in record.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def json_line(record: dict[str, Any]) -> bytes:
    # A lone surrogate, which UTF-8 cannot hold, becomes the JSON escape that it came from.
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def write_documents(
    draft: Draft, documents: Iterable[GoldDocument], stemmer: str | None
) -> dict[str, int]:
    """Write the documents, one in memory at a time. Returns the figures for `publish_gold`."""
    matcher = Matcher(stemmer=stemmer, mode="stem")
    figures = dict.fromkeys(("documents", "words", "keyphrases", "present"), 0)
    with (draft.folder / _DOCUMENTS).open("wb") as file:
        for document in documents:
            file.write(json_line(to_record(document)))
            keys = [matcher.key(phrase, document.stemmed) for phrase in document.keyphrases]
            figures["documents"] += 1
            figures["words"] += len(document.text.split())
            figures["keyphrases"] += len(keys)
            figures["present"] += sum(matcher.present(keys, document.text))
    return figures


def publish_gold(
    draft: Draft, figures: dict[str, int], provenance: dict[str, Any], notices: Iterable[str] = ()
) -> GoldSummary:
    details = {"figures": figures, "provenance": provenance, "notices": list(notices)}
    return _summary(draft.publish(FORMAT, details))


def summarise_gold(slot: Slot) -> GoldSummary:
    return _summary(slot.open(FORMAT))


def _summary(stored: Stored) -> GoldSummary:
    lang, name = stored.slot.folder.parent.name, stored.slot.folder.name
    try:
        details = stored.details
        about: dict[str, Any] = {
            "provenance": dict(details["provenance"]),
            "notices": list(details["notices"]),
        }
        return GoldSummary(lang, name, stored.hash, **details["figures"], **about)
    except (KeyError, TypeError, ValueError) as error:
        raise stored.slot.damaged("its manifest lacks the figures") from error


def _documents(stored: Stored) -> Iterator[GoldDocument]:
    try:
        for _, record in read_json_lines(stored.data / _DOCUMENTS):
            yield from_record(record)
    except (WorkbenchError, TypeError) as error:
        raise stored.slot.damaged(f"{_DOCUMENTS} has been changed") from error


def open_gold(slot: Slot) -> GoldSet:
    stored = slot.open(FORMAT)
    about = _summary(stored)
    documents = tuple(_documents(stored))
    return GoldSet(
        about.lang, about.name, documents, about.hash, about.provenance, tuple(about.notices)
    )


def export_gold(slot: Slot) -> Iterator[tuple[GoldDocument, dict[str, Any]]]:
    """Each document with its record. All carry the provenance, so any part keeps its credit."""
    stored = slot.open(FORMAT)
    about = asdict(_summary(stored))
    shared = {name: about[name] for name in ("provenance", "notices") if about[name]}
    return ((document, to_record(document) | shared) for document in _documents(stored))
