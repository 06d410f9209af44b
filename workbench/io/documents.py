"""The documents that a user gives to `extract`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.io.files import join_document, total_bytes
from workbench.io.formats import PlainText, read_records, read_records_or_text
from workbench.io.jsonlines import Placed, Report
from workbench.io.records import Fields, Reading, keyed, title_of
from workbench.io.streams import Advance, name_of
from workbench.runtime.progress import progress_bar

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
                "an earlier record's. Give each an id of its own, or choose another --id-column."
            )
        if len(self._seen) < _IDS_TO_REMEMBER:
            self._seen.add(identifier)
        return identifier


def read_documents(
    paths: list[Path], code_page: str | None, report: Report, fields: Fields | None = None
) -> Iterator[Text]:
    """A record is a document, and so is a table's row or a text file. Bad ones go to `report`."""
    reading = Reading(fields or Fields(), _IDS_TO_REMEMBER)
    with progress_bar("Extracting", total_bytes(paths)) as advance:
        for path in paths:
            try:
                yield from _file(path, code_page, reading, advance, report)
            except WorkbenchError as error:
                report(error)


def _file(
    path: Path, code_page: str | None, reading: Reading, advance: Advance, report: Report
) -> Iterator[Text]:
    read = read_records_or_text if reading.fields == Fields() else read_records
    found = read(path, reading.fields.wanted(), _CURE, code_page, advance, report)
    if not isinstance(found, PlainText):
        return _texts(found, path, reading, report)
    found.refuse_markup(name_of(path))
    return iter([Text(str(path), join_document(found.lines, name_of(path)))])


def _texts(
    records: Iterable[Placed], path: Path, reading: Reading, report: Report
) -> Iterator[Text]:
    is_first, ids = True, _Ids()
    for place, record, default_id in keyed(records, path):
        if is_first:
            reading.tell_columns(record, name_of(path))
        is_first, title, page_id = False, title_of(record), record.get("page_id")
        try:
            yield Text(
                ids.passed(reading.id_of(record, place, default_id), place),
                reading.fields.text_of(record, place),
                title if isinstance(title, str) else "",
                page_id if type(page_id) is int else None,
            )
        except WorkbenchError as error:
            report(error)
    if is_first:
        notice(f"{name_of(path)} holds no documents.")
