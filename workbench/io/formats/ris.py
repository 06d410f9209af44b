"""What reference managers export: RIS, and Web of Science's tagged text."""

import re
from collections.abc import Iterator
from itertools import product
from string import ascii_uppercase, digits
from typing import Any, NoReturn

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.files import RawRecord
from workbench.io.formats.base import InputFile, RecordFormat
from workbench.io.records import CITATION_KEY

_START = re.compile(r"^TY {1,2}- ?[A-Za-z]+\s*$|\AFN .*\s+VR \d", re.MULTILINE)
_OTHER_START = re.compile(r"\s*+(?:PMID- \d+\s|%0 [A-Z][a-z]+[^\n]*\s+%[A-Z] )")
_TAGS = {"".join(tag): "".join(tag) for tag in product(ascii_uppercase, ascii_uppercase + digits)}
_RECORD_START = re.compile(r"TY {1,2}-|(PT) [A-Z]\s*$")
_RECORD_END = re.compile(r"ER( {1,2}-.*)?\s*$")
_ONE_SPACE = re.compile(r"^([A-Z][A-Z0-9]) -")
_RIS_FIELDS = {"title": ("TI", "T1"), "abstract": ("AB", "N2"), CITATION_KEY: ("ID",)}


def _read(file: InputFile) -> Iterator[RawRecord]:
    """An entry that lacks a column which the user named has it empty, as in a table."""
    rispy = file.needs("rispy", "a RIS file")
    options = {"mapping": _TAGS, "list_tags": _TAGS, "delimiter_tags_mapping": {}}
    ris, web_of_science = rispy.RisParser(**options), rispy.WokParser(**options)
    # A column that the user named has one name. Any other has all the usual ones.
    named = {names[0].upper() for names in file.columns if len(names) == 1}
    absent = {tag: "" for tag in named if tag in _TAGS}
    for place, entry in _entries(file):
        if entry[0].startswith("PT"):
            tags = _parsed(web_of_science, entry, "ER")
            empty = dict.fromkeys(("TI", "AB", "DE"), "")
            yield place, absent | empty | {tag: " ".join(tags[tag]) for tag in tags}
            continue
        if _ONE_SPACE.match(entry[0]):
            entry = [_ONE_SPACE.sub(r"\1  -", line) for line in entry]
        tags = _parsed(ris, entry, "ER  -")
        record = {tag: ("; " if tag == "KW" else " ").join(lines) for tag, lines in tags.items()}
        for field, names in (_RIS_FIELDS | {"keywords": ("KW",)}).items():
            record[field] = next(filter(None, map(record.get, names)), "")
        # These would be taken for an id that must not repeat, and for Web of Science's tags.
        dropped = {"ID", "PT", "UT"} - named
        yield place, {key: text for key, text in (absent | record).items() if key not in dropped}


def _parsed(parser: Any, entry: list[str], end: str) -> dict[str, list[str]]:
    """The entry's lines, by tag."""
    tags = parser.parse_lines(iter([*entry, end]))[0]
    return {
        tag: list(filter(None, lines)) if isinstance(lines, list) else [""]
        for tag, lines in tags.items()
    }


def _entries(file: InputFile) -> Iterator[tuple[str, list[str]]]:
    """rispy drops an entry that has no end, or joins it to the next, so they are parted here."""
    entry: list[str] = []
    place, size = "", 0
    for number, line in enumerate(file.lines, 1):
        start = _RECORD_START.match(line)
        if start and not (start[1] and entry[:1] and entry[0].startswith("TY")):
            if entry:
                file.on_error(_unfinished(place))
            entry, place, size = [line], f"{file.name}, line {number}", 0
        elif entry and _RECORD_END.match(line):
            yield place, entry
            entry = []
        elif entry and line.strip():
            limits.DOCUMENT.check(size := size + len(line), place)
            entry.append(line)
        elif line.startswith(("TI  - ", "AB  - ")):
            cause = f"{file.name}, line {number} is in no entry"
            file.on_error(WorkbenchError(f"{cause}. Begin one: TY  - JOUR"))
    if entry:
        file.on_error(_unfinished(place))


def _unfinished(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"{place} begins an entry that has no end, so the file may be cut short. Export it again, "
        "or end the entry with a line 'ER  -'."
    )


def _refuse(file: InputFile) -> NoReturn:
    raise WorkbenchError(
        f"{file.name} is in PubMed's or EndNote's tagged format. Open it in a reference manager, "
        "and export it as RIS."
    )


FORMAT = RecordFormat(_read, (".ris", ".ciw"), lambda file: _START.search(file.opening))
OTHER_TAGGED = RecordFormat(_refuse, recognises=lambda file: _OTHER_START.match(file.opening))
