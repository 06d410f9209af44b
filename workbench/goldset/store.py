"""A stored gold set: JSON Lines in a slot, its figures in the manifest, and its citation."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import MISSING, asdict, dataclass, fields, replace
from hashlib import sha256
from statistics import fmean
from typing import Any

from workbench.errors import WorkbenchError, some_of
from workbench.goldset.keyword_lists import without_lists
from workbench.goldset.model import ALL, GoldDocument, GoldKeys, GoldSet, usual_split
from workbench.goldset.selection import Selection
from workbench.io.files import joint_checksum, read_json_lines
from workbench.store.slots import Draft, Slot, Stored, hash_json
from workbench.text.matching import Matcher

FORMAT = 2
_DOCUMENTS = "documents.jsonl"
_DEFAULTS = {field.name: field.default for field in fields(GoldDocument)}
# In a provenance: the hash of the documents that it describes. An export carries it along.
CONTENT_HASH = "content_hash"
_DEFAULT_SELECTION = asdict(Selection())
_CITED_OTHERWISE = ("rules", "own_title", "as_of", "titles", "topics")


@dataclass(frozen=True)
class GoldSummary:
    """What is known of a stored set without reading its documents."""

    lang: str
    name: str
    hash: str
    documents: int
    words: int
    keyphrases: int
    present: int  # keyphrases that occur in their document
    provenance: dict[str, Any]
    notices: list[str]
    citation: str
    # As an evaluation gives them: means over the documents of the split that it scores.
    split: str = ALL
    gold_size: float = 0
    gold_present: float = 0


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
    draft: Draft, documents: Iterable[GoldDocument], matcher: Matcher
) -> dict[str, Any]:
    """Write the documents, one in memory at a time. Returns the figures for `publish_gold`."""
    with (draft.folder / _DOCUMENTS).open("wb") as file:

        def written(document: GoldDocument) -> GoldDocument:
            file.write(json_line(to_record(document)))
            return document

        return _measure(map(written, documents), matcher)


def _content_hash(documents: Iterable[GoldDocument]) -> str:
    """Of documents without their printed keyword lists, as a set is exported."""
    digest = sha256()
    for document in documents:
        digest.update(json_line(to_record(document)))
    return hash_json({_DOCUMENTS: digest.hexdigest()[:16]})


def _measure(documents: Iterable[GoldDocument], matcher: Matcher) -> dict[str, Any]:
    figures = dict.fromkeys(("documents", "words", "keyphrases", "present"), 0)
    by_split: dict[str, list[tuple[bool, ...]]] = {}

    def measured(document: GoldDocument) -> GoldDocument:
        gold = GoldKeys(without_lists(document, matcher), matcher)
        keys = (matcher.key(phrase, document.stemmed) for phrase in document.keyphrases)
        figures["documents"] += 1
        figures["words"] += len(document.text.split())
        figures["keyphrases"] += len(document.keyphrases)
        figures["present"] += sum(gold.present[gold.entries[key][0]] for key in keys if key)
        by_split.setdefault(document.split, []).append(gold.present)
        return gold.document

    content = {CONTENT_HASH: _content_hash(map(measured, documents))}
    split = usual_split(by_split)
    scored = [row for name, rows in by_split.items() if split in (ALL, name) for row in rows if row]
    means = {
        "split": split,
        "gold_size": fmean(map(len, scored)) if scored else 0,
        "gold_present": fmean(map(fmean, scored)) if scored else 0,
    }
    return {"figures": figures, "means": means, "matcher": _rules(matcher)} | content


def _rules(matcher: Matcher) -> dict[str, Any]:
    """Raise the number whenever the same set would be measured differently."""
    return asdict(matcher) | {"rules": 2}


def publish_gold(
    draft: Draft, figures: dict[str, Any], provenance: dict[str, Any], notices: Iterable[str] = ()
) -> GoldSummary:
    details = figures | {"provenance": provenance, "notices": list(notices)}
    return _summary(draft.publish(FORMAT, details))


def summarise_gold(slot: Slot, matcher: Matcher | None = None) -> GoldSummary:
    """The set's summary. If it was measured by other rules, it is measured again."""
    stored = slot.open(FORMAT)
    summary = _summary(stored, _documents(stored), matcher)
    if matcher and stored.details.get("matcher") != _rules(matcher):
        measured = _measure(_documents(stored), matcher)
        return replace(summary, **measured["figures"], **measured["means"])
    return summary


def _summary(
    stored: Stored, documents: Iterable[GoldDocument] = (), matcher: Matcher | None = None
) -> GoldSummary:
    lang, name = stored.slot.folder.parent.name, stored.slot.folder.name
    try:
        details = stored.details
        content_hash = details.get(CONTENT_HASH, stored.hash)
        if matcher and CONTENT_HASH not in details:  # stored by version 0.2 or earlier
            content_hash = _content_hash(without_lists(one, matcher) for one in documents)
        provenance = {CONTENT_HASH: content_hash} | details["provenance"]
        citation = _cite(lang, provenance, details["figures"]["documents"], content_hash)
        about = details["figures"] | details.get("means", {}) | {"provenance": provenance}
        notices = list(details["notices"])
        return GoldSummary(lang, name, stored.hash, **about, notices=notices, citation=citation)
    except (KeyError, TypeError, ValueError) as error:
        raise stored.slot.damaged("its manifest lacks the figures") from error


def _documents(stored: Stored) -> Iterator[GoldDocument]:
    try:
        for _, record in read_json_lines(stored.data / _DOCUMENTS):
            yield from_record(record)
    except (WorkbenchError, TypeError) as error:
        raise stored.slot.damaged(f"{_DOCUMENTS} has been changed") from error


def open_gold(slot: Slot, matcher: Matcher | None = None) -> GoldSet:
    stored = slot.open(FORMAT)
    documents = tuple(_documents(stored))
    about = _summary(stored, documents, matcher)
    origin = about.provenance, tuple(about.notices), about.citation
    return GoldSet(about.lang, about.name, documents, about.hash, *origin)


def _cite(lang: str, provenance: Mapping[str, Any], documents: int, content_hash: str) -> str:
    """The line by which a paper cites the set. It names no path, machine or day of a build.

    An imported set brings its provenance along, which may hold anything.
    """
    source = ", ".join(str(fact) for fact in _source(provenance) if fact) or "records"
    if provenance.get(CONTENT_HASH, content_hash) != content_hash:
        source = f"an edited or partial copy of {source}"
    choice = ", ".join(_choice(provenance.get("settings") or provenance.get("options")))
    size = f"{documents:,} document{'' if documents == 1 else 's'}, language {lang}"
    parts = f"Gold from {source}", choice, size, f"content hash {content_hash}"
    return " ".join("; ".join(filter(None, parts)).split())


def _source(provenance: Mapping[str, Any]) -> Iterator[object]:
    yield from (provenance.get("wiki"), provenance.get("api"))
    match provenance:
        case {"files": list(listed)}:
            files = [file for file in listed if isinstance(file, dict)]
            yield some_of(str(file.get("name")) for file in files)
            sums = [str(file["sha256"]) for file in files if file.get("sha256")]
            yield sums and f"SHA-256 {joint_checksum(sums)!s:.16}"
        case {"pool": {"methods": list(methods), "top": top}}:
            yield f"phrases judged from the top {top} of {', '.join(map(str, methods))}"
    match provenance:
        # An older set, which lacks `own_title`, has the day of its build as its date.
        case {"settings": {"as_of": str(day)}} | {"settings": {"own_title": _}, "date": str(day)}:
            yield day and f"as of {day}"


def _choice(settings: object) -> Iterator[str]:
    """The rules of a set built from links, and the options that chose the documents and gold."""
    if not isinstance(settings, dict):
        return
    if "min_links" in settings:
        # Version 0.1 had only the plain rules, and did not record them.
        titles = "with" if settings.get("own_title") else "without"
        yield f"{settings.get('rules', 'plain')} rules {titles} own titles"
    for name, value in sorted(settings.items()):
        if name in ("titles", "topics") and value:
            yield f"--{name} (a list of {len(value) if isinstance(value, list) else value})"
        is_told = name == "min_links" or (value and value != _DEFAULT_SELECTION.get(name))
        if is_told and name not in _CITED_OTHERWISE:
            shown = ",".join(map(str, value)) if isinstance(value, list) else value
            yield f"--{name.replace('_', '-')} {'' if value is True else shown}".strip()
