"""Records from JSON or a table, and which of their fields hold the id, text and keyphrases."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.files import inner_suffix, read_lines
from workbench.io.jsonlines import RECORD_SUFFIXES, Placed, Report, json_records, stop
from workbench.io.limits import check_document
from workbench.io.streams import Advance, name_of
from workbench.io.tables import Wanted, column_key, is_table, read_table

# A record's place, its fields also by `column_key`, and the id to use if it has none.
Keyed = tuple[str, dict[str, Any], str]

_LINES_TO_TELL = 10
IDS = ("id", "doc_id", "docid", "document_id", "identifier")
_TEXT = "text"
# Joined in this order where there is no "text".
_TEXT_PARTS = ("title", "abstract", "description", "body", "content", "fulltext", "full_text")
KEYPHRASES = ("keyphrases", "key_phrases", "keyphrase", "keywords", "key_words", "keyword")


def read_records(
    path: Path,
    wanted: Wanted,
    cure: str,
    code_page: str | None = None,
    advance: Advance = None,
    report: Report = stop,
) -> Iterator[Placed]:
    """`wanted` are the columns that a table must have, and `cure` what to do if it has not."""
    if is_table(path):
        return read_table(path, wanted, code_page, advance, report, cure)
    # A pipe has no suffix, and Excel saves its "Unicode text" table as .txt.
    lines = read_lines(path, code_page, advance)
    head = list(islice(lines, _LINES_TO_TELL))
    lines = chain(head, lines)
    if inner_suffix(path) in RECORD_SUFFIXES or "".join(head).lstrip()[:1] in ("{", "["):
        return json_records(lines, name_of(path), report)
    return read_table(path, wanted, report=report, cure=cure, lines=lines)


@dataclass(frozen=True)
class Fields:
    """What the user named. Where nothing is named, the usual names are looked for."""

    id: str | None = None
    texts: tuple[str, ...] = ()
    keyphrases: str | None = None

    def wanted(self, with_keyphrases: bool = False) -> list[tuple[str, ...]]:
        """For each column that a table must have, the names it may have."""
        named = [(column_key(name),) for name in (self.id, *self.texts) if name]
        usual = [] if self.texts else [(_TEXT, *_TEXT_PARTS)]
        gold = [self._keyphrase_names()] if with_keyphrases else []
        return named + usual + gold

    def id_of(self, record: Mapping[str, Any], place: str, default: str) -> str:
        """A record with no id field goes by its title, as an article does, or by `default`."""
        name = _first_of((column_key(self.id),) if self.id else IDS, record)
        if name is None and self.id:
            raise _lacks(record, place, f"field '{self.id}'", "--id-column")
        if name is None:
            return as_id(record.get("title")) or default
        if not (identifier := as_id(record[name])):
            raise WorkbenchError(f"{place} has no usable {name}. Write a name or a number there.")
        return identifier

    def text_of(self, record: Mapping[str, Any], place: str) -> str:
        names = list(map(column_key, self.texts))
        if not names:
            names = [_TEXT] if _TEXT in record else [n for n in _TEXT_PARTS if n in record]
        if not names or any(name not in record for name in names):
            raise _lacks(record, place, "text", "--text-columns")
        parts = [record[name] for name in names if record[name] is not None]
        if not parts or not all(isinstance(part, str) for part in parts):
            raise WorkbenchError(f'{place} has no text. Write {{"{names[0]}": "…"}}, as a string.')
        text = "\n\n".join(filter(None, parts))
        check_document(len(text), place)
        return text

    def keyphrases_of(self, record: Mapping[str, Any], place: str) -> Any:
        name = _first_of(self._keyphrase_names(), record)
        if name is None:
            raise _lacks(record, place, "keyphrases", "--keyphrase-column")
        return record[name]

    def _keyphrase_names(self) -> tuple[str, ...]:
        return (column_key(self.keyphrases),) if self.keyphrases else KEYPHRASES


def as_id(value: object) -> str:
    """7, 7.0 and " 7" are one id. What can be no id gives the empty string."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else str(value)
    return unicodedata.normalize("NFC", str(value)).strip() if type(value) in (str, int) else ""


def keyed(records: Iterable[Placed], path: Path) -> Iterator[Keyed]:
    for number, (place, record) in enumerate(records, 1):
        yield place, by_column_key(record), f"{path.name}:{number}"


def by_column_key(record: dict[str, Any]) -> dict[str, Any]:
    return {column_key(name): value for name, value in record.items()} | record


def _first_of(names: Iterable[str], record: Mapping[str, Any]) -> str | None:
    return next((name for name in names if name in record), None)


def _lacks(record: Mapping[str, Any], place: str, what: str, option: str) -> WorkbenchError:
    has = ", ".join(name[:30] for name in list(record)[:20] if name == column_key(name))
    return WorkbenchError(f"{place} has no {what}. Choose with {option} from: {has or 'nothing'}.")
