"""The documents that a user gives to `extract`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import inner_suffix, parse_record, read_lines, read_text, total_bytes
from workbench.language import Language
from workbench.progress import progress_bar

_RECORD_SUFFIXES = (".jsonl", ".ndjson", ".json")


@dataclass(frozen=True)
class Text:
    """`title` and `page_id` serve to recognise the document itself in the index."""

    id: str
    text: str
    title: str = ""
    page_id: int | None = None


def read_documents(
    paths: list[Path], language: Language, report: Callable[[WorkbenchError], None]
) -> Iterator[Text]:
    """A record of JSON Lines is a document, and so is a text file. Bad ones go to `report`."""
    with progress_bar("Extracting", total_bytes(paths)) as advance:
        for path in paths:
            try:
                if inner_suffix(path) in _RECORD_SUFFIXES:
                    yield from _records(path, language, advance, report)
                else:
                    yield Text(str(path), read_text(path, language.code_page))
                    advance(total_bytes([path]))
            except WorkbenchError as error:
                report(error)


def _records(
    path: Path,
    language: Language,
    advance: Callable[[float], None],
    report: Callable[[WorkbenchError], None],
) -> Iterator[Text]:
    for number, line in enumerate(read_lines(path, language.code_page, advance), 1):
        if line.strip():
            place = f"{path}, line {number}"
            try:
                yield _text(parse_record(line, place), place, f"{path}:{number}")
            except WorkbenchError as error:
                report(error)


def _text(record: dict[str, Any], place: str, default_id: str) -> Text:
    text, title, page_id = record.get("text"), record.get("title"), record.get("page_id")
    if not isinstance(text, str):
        raise WorkbenchError(f'{place} has no text. Write {{"id": "…", "text": "…"}}.')
    title = title if isinstance(title, str) else ""
    identifier = str(record.get("id", title or default_id))
    return Text(identifier, text, title, page_id if isinstance(page_id, int) else None)
