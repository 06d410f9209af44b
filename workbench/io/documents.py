"""The documents that a user gives to `extract`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.io.files import inner_suffix, join_document, read_lines, total_bytes
from workbench.io.jsonlines import RECORD_SUFFIXES, Placed, Report, json_records
from workbench.io.records import Fields, keyed, read_records
from workbench.io.streams import Advance, name_of
from workbench.io.tables import is_table
from workbench.runtime.progress import progress_bar

_RECORD_START = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:')
_MARKUP_START = re.compile(r"\s*+<(!doctype|html|\?xml|mediawiki)\b", re.IGNORECASE)
_LINES_TO_TELL = 10
_IDS_TO_REMEMBER = 50_000  # so that memory stays flat
_CURE = "Name the columns with --text-columns and --id-column."


@dataclass(frozen=True)
class Text:
    """`title` and `page_id` serve to recognise the document itself in the index."""

    id: str
    text: str
    title: str = ""
    page_id: int | None = None


class _Ids:
    """Warns of a file's first repeated id."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._warned = False

    def passed(self, identifier: str, place: str) -> str:
        if identifier in self._seen and not self._warned:
            self._warned = True
            notice(
                f"{place} repeats the id '{identifier[:80]}', so its keyphrases can't be told from "
                "an earlier record's. Ids come from --id-column, else `id`, else the title."
            )
        if len(self._seen) < _IDS_TO_REMEMBER:
            self._seen.add(identifier)
        return identifier


def read_documents(
    paths: list[Path], code_page: str | None, report: Report, fields: Fields | None = None
) -> Iterator[Text]:
    """A record is a document, and so is a table's row or a text file. Bad ones go to `report`."""
    with progress_bar("Extracting", total_bytes(paths)) as advance:
        for path in paths:
            try:
                yield from _file(path, code_page, fields or Fields(), advance, report)
            except WorkbenchError as error:
                report(error)


def _file(
    path: Path, code_page: str | None, fields: Fields, advance: Advance, report: Report
) -> Iterator[Text]:
    if is_table(path) or inner_suffix(path) in RECORD_SUFFIXES or fields != Fields():
        records = read_records(path, fields.wanted(), _CURE, code_page, advance, report)
        return _texts(records, path, fields, report)
    lines = read_lines(path, code_page, advance)
    head = list(islice(lines, _LINES_TO_TELL))
    # A pipe has no suffix, so its content must tell. A text may well begin with a bracket.
    if _RECORD_START.match("".join(head)):
        return _texts(json_records(chain(head, lines), name_of(path), report), path, fields, report)
    if _MARKUP_START.match("".join(head)):
        raise WorkbenchError(
            f"{name_of(path)} is an HTML or XML file, not plain text. Save its text as a .txt file."
        )
    return iter([Text(str(path), join_document(chain(head, lines), name_of(path)))])


def _texts(records: Iterable[Placed], path: Path, fields: Fields, report: Report) -> Iterator[Text]:
    place, ids = None, _Ids()
    for place, record, default_id in keyed(records, path):
        title, page_id = record.get("title"), record.get("page_id")
        try:
            yield Text(
                ids.passed(fields.id_of(record, place, default_id), place),
                fields.text_of(record, place),
                title if isinstance(title, str) else "",
                page_id if type(page_id) is int else None,
            )
        except WorkbenchError as error:
            report(error)
    if place is None:
        notice(f"{name_of(path)} holds no documents.")
