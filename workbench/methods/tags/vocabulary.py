"""A user's vocabulary: a list or a table of terms, perhaps with synonyms and ids."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cells import as_list
from workbench.io.formats import format_of, read_records, tables, workbooks
from workbench.io.formats.base import InputFile, RecordFormat
from workbench.io.records import IDS, Record, as_id, column_key
from workbench.language import Language
from workbench.text.characters import tidy

_TERMS = (
    *("term", "label", "preflabel", "pref_label", "preferred_term", "preferred_label", "tag"),
    *("subject", "heading", "keyword", "keyphrase", "name", "terms", "labels", "tags", "keywords"),
)
_SYNONYMS = r"(?:synonym|(?:alt|hidden)_?label|alias|variant|used?_for)(?:e?s)?(?:_?\d+|_{lang})?"
_IDS = ("uri", *IDS, "term_id", "code")
_ID = re.compile(r"<\S+>|\w+:\S+|\S*\d\S*")
_OPENS_CSV = re.compile(r'"?(?:<\S+>|id|uri|term|label)"?[,;]\S', re.IGNORECASE)
_SEPARATOR = re.compile("[;|\n]")
_COMMA = re.compile(r",(?!\d)|(?<!\d),")  # but not that of 1,2-dichloroethane
_RDF = (".ttl", ".nt", ".n3", ".rdf", ".owl", ".xml", ".jsonld")
_CURE = "Give a term a line, or a table with the header term, synonyms, id."


class Term(NamedTuple):
    name: str
    id: str = ""  # empty for a tag that no vocabulary has
    synonyms: tuple[str, ...] = ()


def read_vocabulary(path: Path, language: Language) -> list[Term]:
    """Rows with the same id are one term, which the first one names."""
    lang = language.base_code
    columns = (*(f"{name}_{lang}" for name in _TERMS), *_TERMS)
    cure = f"{_CURE} Annif's table needs the column label_{lang}."
    file = InputFile(path, language.code_page, [("term", *columns)], cure)
    if file.suffix in _RDF:
        raise WorkbenchError(f"{file.name} is RDF or XML, which is not read. {_CURE}")
    rows = [_cells(record, columns, lang) for record in _records(file)]
    # A comma may be part of a synonym, as in "Paris, Texas", if the file has another separator.
    has_separator = any(_SEPARATOR.search(str(cell)) for *_, cells in rows for cell in cells)
    names: dict[str, dict[str, None]] = {}
    for name, identifier, cells in rows:
        synonyms = (part for cell in cells for part in _parts(cell, has_separator))
        if name:
            names.setdefault(identifier or name, {}).update(dict.fromkeys((name, *synonyms)))
    if not names:
        raise WorkbenchError(f"{file.name} holds no terms in {language.name}. {_CURE}")
    return [Term(name, identifier, tuple(rest)) for identifier, (name, *rest) in names.items()]


def _cells(record: Record, columns: tuple[str, ...], lang: str) -> tuple[str, str, list[Any]]:
    """The record's term, its id, and the cells that hold its synonyms."""
    if not (column := next((name for name in columns if name in record), "")):
        raise WorkbenchError(f"{record.place} has no term. {_CURE}")
    name = tidy(as_id(record[column]))
    limits.TERM.check(len(name), record.place)
    identifier = next((as_id(record[key]) for key in _IDS if key in record), "")
    is_synonyms = re.compile(_SYNONYMS.format(lang=lang)).fullmatch
    cells = [cell for key, cell in record.written.items() if is_synonyms(column_key(key))]
    return name, identifier.removeprefix("<").removesuffix(">"), cells


def _parts(cell: Any, has_separator: bool) -> Iterator[str]:
    parts = as_list(cell) or (_SEPARATOR if has_separator else _COMMA).split(as_id(cell))
    return filter(None, (tidy(as_id(part)) for part in parts))


def _records(file: InputFile) -> Iterator[Record]:
    """A list has no header, and neither has Annif's TSV, whose rows begin with an id."""
    found = format_of(file)
    if found is workbooks.FORMAT:
        rows = list(workbooks.rows(file))
    elif file.suffix == ".csv" or _OPENS_CSV.match(file.opening):
        rows = list(tables.rows(file))
    elif isinstance(found, RecordFormat) and found not in (tables.FORMAT, tables.UNNAMED):
        return read_records(file)
    else:
        rows = list(enumerate(map(_at_tabs, file.lines), 1))
    rows = [row for row in rows if any(map(str.strip, row[1])) and not row[1][0].startswith("# ")]
    is_list = not any(cell.strip() for _, cells in rows for cell in cells[1:])
    has_ids = not is_list and all(_ID.fullmatch(cells[0].strip()) for _, cells in rows)
    if has_ids or (is_list and tables.find_header(rows[:1], file.columns) is None):
        unnamed = [""] * max((len(cells) for _, cells in rows), default=0)
        rows.insert(0, (0, ["id", "term", *unnamed] if has_ids else ["term"]))
        if is_list and len(rows) == 2:
            rows[1:] = [(rows[1][0], [term]) for term in re.split("[,;]", rows[1][1][0])]
    unit = "row" if found is workbooks.FORMAT else "line"
    return (Record(*record) for record in tables.table_records(file, iter(rows), unit))


def _at_tabs(line: str) -> list[str]:
    """A spreadsheet puts quotes around some cells. Any other quote is part of its term."""
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter="\t", strict=True))
    return tables.at_tabs(line)
