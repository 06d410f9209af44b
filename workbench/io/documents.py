"""The documents that a user gives to `extract`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.io.files import inner_suffix, join_document, read_lines, total_bytes
from workbench.io.formats import PlainText, read_records, read_records_or_text
from workbench.io.jsonlines import Report
from workbench.io.memory import memory_records
from workbench.io.records import Fields, Keyed, Reading, keyed, title_of
from workbench.io.streams import Advance, check_files, name_of
from workbench.runtime.progress import progress_bar
from workbench.text.edits import Edited
from workbench.text.markup import HTML, MARKDOWN, PLAIN, markup_by_opening, prose_of

_IDS_TO_REMEMBER = 50_000  # so that memory stays flat
_CURE = "Name the columns with --text-columns and --id-column."
_LANGUAGE_FIELDS = ("lang", "language")
_MARKUP_BY_SUFFIX = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".md", ".markdown"), MARKDOWN),
}


@dataclass(frozen=True)
class Text:
    """`title` and `page_id` serve to recognise the document itself in the index."""

    id: str
    text: str
    title: str = ""
    page_id: int | None = None
    lang: str = ""
    markup: str = PLAIN
    # The text without its markup. `in_language` reads it, so that a fault shows before any work.
    _prose: Edited | None = field(default=None, repr=False, compare=False)

    @property
    def prose(self) -> Edited:
        try:
            return self._prose or prose_of(self.text, self.markup)
        except WorkbenchError as error:
            raise WorkbenchError(f"{self.label} {error}") from error

    def in_language(self, lang: str) -> "Text":
        return Text(self.id, self.text, self.title, self.page_id, lang, self.markup, self.prose)

    def without_markup(self) -> "Text":
        return Text(self.id, self.prose.text, self.title, self.page_id, self.lang)

    @property
    def label(self) -> str:
        """How a message begins that speaks of it."""
        return f"The text '{self.id[:200]}'" if self.id not in ("", "-") else "The text"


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
    paths: list[Path],
    code_page: str | None,
    report: Report,
    fields: Fields | None = None,
    markup: str | None = None,
    activity: str = "Extracting",
) -> Iterator[Text]:
    """A record is a document, and so is a table's row or a text file. Bad ones go to `report`.

    Unless `markup` is given, a file's name or a text's opening tells it.
    """
    reading = Reading(fields or Fields(), _IDS_TO_REMEMBER)
    with progress_bar(activity, total_bytes(paths)) as advance:
        for path in paths:
            try:
                yield from _file(path, code_page, reading, markup, advance, report)
            except WorkbenchError as error:
                report(error)


def documents_in_memory(
    records: object, report: Report, fields: Fields | None = None, markup: str | None = None
) -> Iterator[Text]:
    """Of dicts, a DataFrame, or documents that have been read already."""
    if isinstance(records, list) and all(isinstance(each, Text) for each in records):
        return iter(records)
    reading, name = Reading(fields or Fields()), "The documents"
    return _texts(memory_records(records, name), name, reading, markup, report)


def _file(
    path: Path,
    code_page: str | None,
    reading: Reading,
    markup: str | None,
    advance: Advance,
    report: Report,
) -> Iterator[Text]:
    name = name_of(path)
    if by_name := _MARKUP_BY_SUFFIX.get(inner_suffix(path)):
        lines = read_lines(path, code_page, advance)
    else:
        read = read_records_or_text if reading.fields == Fields() else read_records
        found = read(path, reading.fields.wanted(), _CURE, code_page, advance, report)
        if not isinstance(found, PlainText):
            return _texts(keyed(found, path), name, reading, markup, report)
        if not (markup or found.is_html):
            found.refuse_markup(name)
        by_name, lines = HTML if found.is_html else PLAIN, found.lines
    return iter([Text(str(path), join_document(lines, name), markup=markup or by_name)])


def _texts(
    records: Iterable[Keyed], source: str, reading: Reading, markup: str | None, report: Report
) -> Iterator[Text]:
    is_first, ids = True, _Ids()
    for place, record, default_id in records:
        if is_first:
            reading.tell_columns(record, source)
        is_first, title, page_id = False, title_of(record), record.get("page_id")
        lang = next(filter(None, map(record.get, _LANGUAGE_FIELDS)), "")
        try:
            name = ids.passed(reading.id_of(record, place, default_id), place)
            text = reading.fields.text_of(record, place)
            yield Text(
                name,
                text,
                title if isinstance(title, str) else "",
                page_id if type(page_id) is int else None,
                lang if isinstance(lang, str) else "",
                markup or markup_by_opening(text),
            )
        except WorkbenchError as error:
            report(error)
    if is_first:
        notice(f"{source} holds no documents.")


def read_phrase_list(path: Path) -> tuple[str, ...]:
    """Phrases on lines of their own or between commas. A line that begins with # is a comment."""
    check_files([path])
    lines = (line for line in read_lines(path, None) if not line.lstrip().startswith("#"))
    return tuple(
        filter(None, (each.strip() for line in lines for each in re.split("[,;\t]", line)))
    )
