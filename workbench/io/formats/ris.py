"""What reference managers export: RIS, and Web of Science's tagged text."""

import re
from collections.abc import Iterator
from itertools import chain

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.records import CITATION_KEY

_START = re.compile(r"^TY {1,2}- ?[A-Za-z]+\s*$|\AFN .*\s+VR \d", re.MULTILINE)
_ENTRY_START = re.compile(r"TY {1,2}-|(PT) [A-Z]\s*$")
_END = re.compile(r"ER  -|ER -\s*$")
_FIELDS = {"title": "TI T1", "abstract": "AB N2", "keywords": "KW", CITATION_KEY: "ID"}


def _read(file: InputFile) -> RawRecords:
    """Of other tags, only the named ones are given: addresses and notes would pass for prose."""
    for place, lines in _entries(file):
        between = lines[0][2 : lines[0].find("-") + 1] or " "  # a tag and its value
        tags: dict[str, list[str]] = {}
        values: list[str] = []
        for line in lines:
            if tagged := re.match(f"([A-Z][A-Z0-9]){between}", line):
                values, line = tags.setdefault(tagged[1], []), line[tagged.end() :]
            values += filter(None, [line.strip()])
        texts = {tag: ("; " if tag == "KW" else " ").join(tags[tag]) for tag in tags}
        named = [name.upper() for name in file.named_columns if len(name) == 2]
        if lines[0].startswith("PT"):
            named += ["PT", "TI", "AB", "DE", *texts.keys() & {"UT"}]
        record = {tag: texts.get(tag, "") for tag in named}
        for field, names in _FIELDS.items() if lines[0].startswith("TY") else ():
            record[field] = next(filter(None, map(texts.get, names.split())), "")
        yield place, record


def _entries(file: InputFile) -> Iterator[tuple[str, list[str]]]:
    """A bare ER may be a wrapped word of a RIS abstract, so there it must be the last line."""
    entry: list[str] = []
    place, size = "", 0
    # The added start of an entry closes the last one.
    for number, line in enumerate(chain(file.lines, ["TY  -"]), 1):
        start, is_ris = _ENTRY_START.match(line), entry and entry[0].startswith("TY")
        if start and not (start[1] and is_ris):
            if entry and entry[-1].rstrip() == "ER":
                yield place, entry[:-1]
            elif entry:
                cause = f"{place} begins an entry that has no end, so the file may be cut short"
                cure = "Export it again, or end the entry with 'ER  -'."
                file.on_error(WorkbenchError(f"{cause}. {cure}"))
            entry, place, size = [line], f"{file.name}, line {number}", 0
        elif entry and (_END.match(line) if is_ris else line.rstrip() == "ER"):
            yield place, entry
            entry = []
        elif entry and line.strip():
            limits.DOCUMENT.check(size := size + len(line), place)
            entry.append(line)
        elif line.startswith(("TI  - ", "AB  - ")):
            cause = f"{file.name}, line {number} is in no entry"
            file.on_error(WorkbenchError(f"{cause}. Begin one: TY  - JOUR"))


FORMAT = RecordFormat(_read, (".ris", ".ciw"), lambda file: _START.search(file.opening))
