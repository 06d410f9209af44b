"""MEDLINE's tagged text, as PubMed and PMC export it. OT holds the authors' keywords."""

import re
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat

_START = r"(?m)\A\s*(PMID- *\d+|PMC - *PMC\d+)\s*\n[A-Z ]{4}- "


def _read(file: InputFile) -> RawRecords:
    tags: dict[str, list[list[str]]] = {}  # each value of a tag, in its lines
    place, size, is_after_gap = "", 0, True
    value: list[str] = []
    for number, line in enumerate(file.lines, 1):
        tag = line[:4].rstrip() if re.match("[A-Z][A-Z ]{3}-", line) else ""
        if not tag and line[:1].strip():  # a damaged tag would put its value into the text
            raise WorkbenchError(f"{file.name}, line {number} has no tag. Indent it, or add one.")
        # PubMed has a line PMC in mid-record, and PMC's own export begins with it.
        if tag in ("PMID", "PMC") and tags and (is_after_gap or tag in tags):
            yield place, _record(tags, file)
            tags = {}
        if not tags:
            place, size = f"{file.name}, line {number}", 0
        if tag:
            tags.setdefault(tag, []).append(value := [])
        value += line[5 if tag else 0 :].split()
        limits.DOCUMENT.check(size := size + len(line), place)
        is_after_gap = line.isspace()
    if tags:
        yield place, _record(tags, file)


def _record(tags: dict[str, list[list[str]]], file: InputFile) -> dict[str, Any]:
    def values(*names: str) -> list[str]:
        return [" ".join(words) for words in next(filter(None, map(tags.get, names)), [])]

    fields = {"id": ("PMID", "PMC"), "title": ("TI", "BTI"), "abstract": ("AB",)}
    fields |= {name: (name.upper(),) for name in file.named_columns if len(name) <= 4} | fields
    # A star marks a major topic, and a qualifier follows a slash: "*Owls/physiology".
    keywords = [term.lstrip("*") for term in values("OT")]
    headings = list(dict.fromkeys(term.split("/")[0].lstrip("*") for term in values("MH")))
    record = {field: " ".join(values(*names)) for field, names in fields.items()}
    return record | {"keywords": keywords, "ot": keywords, "mh": headings}


FORMAT = RecordFormat(_read, (".nbib", ".medline"), lambda file: re.match(_START, file.opening))
