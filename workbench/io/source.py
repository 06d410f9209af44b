"""Where a job's documents come from: files, or dicts or a DataFrame in memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.io.files import OnError, expand_folders, total_bytes
from workbench.io.formats import format_of, read_records
from workbench.io.formats.base import DocumentFormat, InputFile, NeededColumns
from workbench.io.formats.text import PLAIN_TEXT
from workbench.io.records import Fields, Record, RecordReader, is_frame, memory_records
from workbench.runtime.progress import progress_bar
from workbench.text.markup import markup_by_opening

_IDS_TO_REMEMBER = 50_000  # so that memory stays flat
_LONGEST_NAME = 255
_CURE = "Name the columns with --text-columns and --id-column."


@dataclass(frozen=True)
class Source:
    """The `paths` of files and folders, or else `rows` in memory, and how to read them."""

    paths: Sequence[Path] = ()
    rows: Any = None
    fields: Fields = field(default_factory=Fields)
    markup: str | None = None  # if None, a file's name or a text's opening tells it

    @classmethod
    def of(cls, given: Any, fields: Fields, markup: str | None = None) -> Self:
        """From a path, paths, dicts, texts or a DataFrame. An iterator of rows stays lazy."""
        given = [given] if isinstance(given, str | PathLike) else given
        if is_frame(given) or isinstance(given, Mapping) or not isinstance(given, Iterable):
            return cls((), given, fields, markup)
        first, items = _peek(given)
        if not isinstance(first, str | PathLike):
            return cls((), items, fields, markup)
        return cls(list(map(_as_path, items)), None, fields, markup)

    @property
    def is_given(self) -> bool:
        return is_frame(self.rows) or bool(self.paths or self.rows)

    def records(
        self, name: str, code_page: str | None, columns: NeededColumns, cure: str
    ) -> Iterator[Record]:
        """The records of the files, or the rows, which messages call by `name`."""
        if not self.paths:
            return memory_records(self.rows, name)
        files = (InputFile(path, code_page, columns, cure) for path in self.paths)
        return chain.from_iterable(map(read_records, files))

    def texts(
        self, code_page: str | None, on_error: OnError, activity: str = "Extracting"
    ) -> Iterator[Text]:
        """A text for each record, and for each file that is one document.

        A path that is missing raises at once. A bad file or record goes to `on_error`.
        """
        if self.paths:
            return self._file_texts(expand_folders(list(self.paths)), code_page, on_error, activity)
        reader, rows = RecordReader(self.fields, _IDS_TO_REMEMBER), self.rows
        if isinstance(rows, Iterator):
            first, rows = _peek(rows)
            if isinstance(first, Text):  # which have been read already
                return iter(rows)
        name = "The documents"
        return self._record_texts(memory_records(rows, name), name, reader, on_error)

    def _file_texts(
        self, paths: list[Path], code_page: str | None, on_error: OnError, activity: str
    ) -> Iterator[Text]:
        reader = RecordReader(self.fields, _IDS_TO_REMEMBER)
        columns, names_columns = self.fields.columns(), self.fields != Fields()
        with progress_bar(activity, total_bytes(paths)) as advance:
            for path in paths:
                file = InputFile(path, code_page, columns, _CURE, advance, on_error, self.markup)
                try:
                    found = format_of(file)
                    is_table = names_columns and found is PLAIN_TEXT
                    if isinstance(found, DocumentFormat) and not is_table:
                        yield found.read(file)
                    else:
                        records = read_records(file)
                        yield from self._record_texts(records, file.name, reader, on_error)
                except WorkbenchError as error:
                    on_error(error)

    def _record_texts(
        self, records: Iterable[Record], name: str, reader: RecordReader, on_error: OnError
    ) -> Iterator[Text]:
        ids: set[str] = set()
        number, has_warned = 0, False
        for number, record in enumerate(records, 1):
            if number == 1:
                reader.tell_columns(record, name)
            try:
                identifier = reader.id_of(record)
                if identifier in ids and not has_warned:
                    has_warned = True
                    notice(
                        f"{record.place} repeats the id '{identifier[:80]}', so its keyphrases "
                        "can't be told from an earlier record's. Give each an id of its own, or "
                        "choose another --id-column."
                    )
                if len(ids) < _IDS_TO_REMEMBER:
                    ids.add(identifier)
                yield self._text(record, identifier)
            except WorkbenchError as error:
                on_error(error)
        if not number:
            notice(f"{name} holds no documents.")

    def _text(self, record: Record, identifier: str) -> Text:
        text, title, page_id = self.fields.text_of(record), record.title, record.get("page_id")
        title = title if isinstance(title, str) else ""
        page_id = page_id if type(page_id) is int else None
        markup = self.markup or markup_by_opening(text)
        return Text(identifier, text, title, page_id, record.lang, markup)


def _peek(items: Iterable[Any]) -> tuple[Any, Iterable[Any]]:
    """The first item or None, and all the items. Those are an empty list if there are none."""
    rest = iter(items)
    head = list(islice(rest, 1))
    return (head[0], chain(head, rest)) if head else (None, [])


def _as_path(given: object) -> Path:
    if not isinstance(given, str | PathLike):
        raise WorkbenchError(f"Give a path or a list of paths, not {given!r:.60}.")
    if any(len(name) > _LONGEST_NAME or "\n" in name for name in Path(given).parts):
        raise WorkbenchError('A string is taken for a path. Give texts as [{"text": …}, …].')
    return Path(given).expanduser()
