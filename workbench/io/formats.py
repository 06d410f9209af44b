"""Tell a file's format from its name or its first lines, and read its records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io import bibtex, parquet, ris
from workbench.io.files import inner_suffix, read_lines
from workbench.io.jsonlines import RECORD_SUFFIXES, Placed, Report, json_records, stop
from workbench.io.records import TEXTS
from workbench.io.streams import Advance, name_of
from workbench.io.tables import TABLE_SUFFIXES, Wanted, is_header, is_table, read_table

_SUFFIXES = (
    *RECORD_SUFFIXES,
    *TABLE_SUFFIXES,
    *parquet.SUFFIXES,
    *ris.SUFFIXES,
    *bibtex.SUFFIXES,
)
_LINES_TO_TELL = 10
_CHARACTERS_TO_TELL = 10_000
_RECORD_START = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:')
_MARKUP_START = re.compile(r"\s*+<(!doctype|html|\?xml|mediawiki)\b", re.IGNORECASE)
_HTML = re.compile(r"<(!doctype\s+)?html\b", re.IGNORECASE)
_OTHER_TAGGED = re.compile(r"\s*+(?:PMID- \d+\s|%0 [A-Z][a-z]+[^\n]*\s+%[A-Z] )")


@dataclass(frozen=True)
class PlainText:
    head: str  # the first few of the lines
    lines: Iterator[str]

    @property
    def is_html(self) -> bool:
        return bool(_MARKUP_START.match(self.head) and _HTML.search(self.head))

    def refuse_markup(self, name: str) -> None:
        if _MARKUP_START.match(self.head):
            raise WorkbenchError(
                f"{name} is an HTML or XML file, not plain text. Save its text as a .txt file."
            )


def is_named_as_records(path: Path) -> bool:
    """Web of Science calls its exports savedrecs.txt."""
    return inner_suffix(path) in _SUFFIXES or path.name.lower().startswith("savedrecs")


def read_records(
    path: Path,
    wanted: Wanted,
    cure: str,
    code_page: str | None = None,
    advance: Advance = None,
    report: Report = stop,
) -> Iterator[Placed]:
    """`wanted` are the columns that a table must have, and `cure` what to do if it has not."""
    found = read_records_or_text(path, wanted, cure, code_page, advance, report)
    if not isinstance(found, PlainText):
        return found
    if found.head.lstrip()[:1] in ("{", "["):
        return json_records(found.lines, name_of(path), report)
    return read_table(path, wanted, report=report, cure=cure, lines=found.lines)


def read_records_or_text(
    path: Path,
    wanted: Wanted,
    cure: str,
    code_page: str | None = None,
    advance: Advance = None,
    report: Report = stop,
) -> Iterator[Placed] | PlainText:
    """A pipe has no suffix, and many programs save records as .txt, so the content may tell."""
    name, suffix = name_of(path), inner_suffix(path)
    if is_table(path):
        return read_table(path, wanted, code_page, advance, report, cure)
    if parquet.is_parquet(path):
        return parquet.parquet_records(path, advance)
    lines = read_lines(path, code_page, advance)
    first = list(islice(lines, _LINES_TO_TELL))
    lines, filled = chain(first, lines), [line for line in first if line.strip()]
    head = "\n".join(line[:_CHARACTERS_TO_TELL].rstrip("\r\n") for line in filled)
    # Those that the user named. Without any, `wanted` lists the usual names.
    named = {names[0] for names in wanted if len(names) == 1}
    if suffix in RECORD_SUFFIXES or _RECORD_START.match(head):
        return json_records(lines, name, report)
    if suffix in ris.SUFFIXES or ris.START.search(head):
        return ris.ris_records(lines, name, named, report)
    if suffix in bibtex.SUFFIXES or bibtex.START.search(head):
        return bibtex.bibtex_records(lines, name, set(chain(*wanted)), report)
    if _OTHER_TAGGED.match(head):
        raise WorkbenchError(
            f"{name} is in PubMed's or EndNote's tagged format. Open it in a reference manager, "
            "and export it as RIS."
        )
    if filled and all("<eos>" in line for line in filled):  # one2seq: "title <eos> abstract"
        return (
            (f"{name}, line {number}", {"id": f"{path.name}:{number}", "src": line})
            for number, line in enumerate(lines, 1)
            if line.strip()
        )
    if len(filled) > 1 and is_header(filled[0], TEXTS):
        return read_table(path, wanted, report=report, cure=cure, lines=lines)
    return PlainText(head, lines)
