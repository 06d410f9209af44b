"""The line by which a paper cites a gold set. It names no path, machine or day of a build."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from workbench.errors import some_of
from workbench.goldset.selection import Selection
from workbench.io.files import joint_checksum

# In a provenance: the hash of the documents that it describes. An export carries it along.
CONTENT_HASH = "content_hash"
_DEFAULTS = asdict(Selection())
_TOLD_OTHERWISE = ("rules", "own_title", "as_of", "titles", "topics")


def cite(lang: str, provenance: Mapping[str, Any], documents: int, content_hash: str) -> str:
    """An imported set brings its provenance along, which may hold anything."""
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
        is_told = name == "min_links" or (value and value != _DEFAULTS.get(name))
        if is_told and name not in _TOLD_OTHERWISE:
            shown = ",".join(map(str, value)) if isinstance(value, list) else value
            yield f"--{name.replace('_', '-')} {'' if value is True else shown}".strip()
