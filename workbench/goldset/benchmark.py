"""The documents of a benchmark, from JSON Lines, tables, native layouts and memory alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.goldset.model import GoldDocument
from workbench.goldset.native import native_records, sort_files
from workbench.goldset.split_names import named_split, split_of_file
from workbench.io.cells import choose_separator, split_cell
from workbench.io.files import expand_folders, inner_suffix, total_bytes
from workbench.io.jsonlines import RECORD_SUFFIXES
from workbench.io.memory import memory_records
from workbench.io.records import Fields, Keyed, keyed, read_records
from workbench.io.streams import name_of
from workbench.io.tables import is_table
from workbench.language import Language
from workbench.runtime.progress import progress_bar

Record = Mapping[str, Any]

_RECORDS_TO_TELL_SEPARATOR = 1000
_CURE = "Name the columns with --id-column, --text-columns and --keyphrase-column."
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@dataclass
class Benchmark:
    """Reads the files once. What the records say of their origin gathers as it goes."""

    paths: list[Path]
    language: Language
    other_languages: Collection[str] = ()
    fields: Fields = field(default_factory=Fields)
    separator: str | None = None
    stemmed: bool = False
    records: object = None  # dicts or a DataFrame, if there are no paths
    provenances: list[dict[str, Any]] = field(default_factory=list, init=False)
    notices: list[str] = field(default_factory=list, init=False)
    _foreign: Counter[str] = field(default_factory=Counter, init=False)

    @property
    def name(self) -> str:
        return name_of(self.paths[0]) if self.paths else "the records"

    def documents(self) -> Iterator[GoldDocument]:
        places: dict[str, str] = {}
        for place, document in self._placed_documents():
            if document.id in places:
                raise WorkbenchError(
                    f"{place} has the id '{document.id[:80]}', as {places[document.id]} has. "
                    "Give each document an id of its own, or choose another --id-column."
                )
            places[document.id] = place
            yield document
        foreign = ", ".join(f"{count:,} in {code}" for code, count in self._foreign.items())
        if not places:
            raise WorkbenchError(
                f'No record has the "lang" {self.language.code}: there are {foreign}. Check -l.'
                if foreign
                else f"There is no document with keyphrases in {self.name}. Give "
                "JSON Lines, a table, or a folder of texts with their .key, .tsv or .uncontr files."
            )
        if foreign:
            notice(f"Records of other languages are left out: {foreign}.")

    def _placed_documents(self) -> Iterator[tuple[str, GoldDocument]]:
        if not self.paths:
            rows = memory_records(self.records, "The records", sets_as_lists=True)
            yield from self._convert(rows, self.name, "")
            return
        layout = sort_files(expand_folders(self.paths))
        named = {path for path in self.paths if path.suffix.lower() not in (".key", ".abstr")}
        sources = [
            path
            for path in layout.others
            if path in named or is_table(path) or inner_suffix(path) in RECORD_SUFFIXES
        ]
        if strays := sorted(set(layout.others).difference(sources)):
            notice(f"Files left out, for lack of a text or gold: {len(strays):,}, as {strays[0]}.")
        wanted, code_page = self.fields.wanted(with_keyphrases=True), self.language.code_page
        with progress_bar("Importing", total_bytes(sources) or None) as advance:
            yield from self._convert(
                keyed(native_records(layout, code_page), Path()), self.name, ""
            )
            for path in sources:
                records = read_records(path, wanted, _CURE, code_page, advance)
                yield from self._convert(keyed(records, path), name_of(path), split_of_file(path))

    def _convert(
        self, records: Iterable[Keyed], name: str, split: str
    ) -> Iterator[tuple[str, GoldDocument]]:
        rows = (row for row in records if self._is_in_language(row[1]))
        head = list(islice(rows, _RECORDS_TO_TELL_SEPARATOR))
        cells = [self.fields.keyphrases_of(record, place) for place, record, _ in head]
        strings = [cell for cell in cells if isinstance(cell, str)]
        separator = self.separator or choose_separator(strings, name)
        for place, record, default_id in chain(head, rows):
            is_export = self._note_origin(record)
            defaults = GoldDocument(
                default_id, self.language.code, "", "", (),
                stemmed=self.stemmed, split="" if is_export else split,
            )  # fmt: skip
            document = gold_document(record, place, self.fields, separator, defaults)
            if document.text.strip() or document.keyphrases or is_export:
                yield place, document
            else:
                notice(f"{place} has neither text nor keyphrases, and is left out.")

    def _is_in_language(self, record: Record) -> bool:
        code = str(record.get("lang")).strip().lower()
        if code in self.other_languages:
            self._foreign[code] += 1
        return code not in self.other_languages

    def _note_origin(self, record: Record) -> bool:
        """Whether `gold export` wrote the record, whose split is then its own affair."""
        provenance, notices = record.get("provenance"), record.get("notices")
        for each in notices if isinstance(notices, list) else ():
            if isinstance(each, str) and each not in self.notices:
                self.notices.append(each)
        if isinstance(provenance, dict) and provenance not in self.provenances[-100:]:
            self.provenances.append(provenance)
        return isinstance(provenance, dict)


def gold_document(
    record: Record, place: str, fields: Fields, separator: str, defaults: GoldDocument
) -> GoldDocument:
    """`defaults` has the language, and the id, split and stemming of a record that names none."""
    entries = _entries(fields.keyphrases_of(record, place), separator, place)
    kept = [index for index, forms in enumerate(entries) if forms]

    def for_each_phrase(name: str) -> tuple[tuple[str, ...], ...]:
        given = _entries(record.get(name), separator, place)
        if given and len(given) != len(entries):
            raise WorkbenchError(
                f"{place} has {len(entries)} keyphrases, but {len(given)} entries in {name}. "
                "Write a list for each keyphrase."
            )
        return tuple(given[index] for index in kept) if given else ()

    variants = for_each_phrase("keyphrase_variants")
    if not variants and any(len(forms) > 1 for forms in entries):
        variants = tuple(entries[index] for index in kept)
    return GoldDocument(
        id=fields.id_of(record, place, defaults.id),
        lang=defaults.lang,
        title=_string(record, "title", place),
        text=fields.text_of(record, place),
        keyphrases=tuple(entries[index][0] for index in kept),
        keyphrase_variants=variants,
        link_texts=for_each_phrase("link_texts"),
        stemmed=_flag(record, "stemmed", place) or defaults.stemmed,
        abstract=_string(record, "abstract", place),
        split=named_split(_string(record, "split", place), place) or defaults.split,
        topic=_string(record, "topic", place),
        page_id=_number(record, "page_id", place),
        revision_id=_number(record, "revision_id", place),
    )


def _entries(value: object, separator: str, place: str) -> list[tuple[str, ...]]:
    """The forms of each keyphrase: one, several if it is a list itself, or none if it is blank."""
    if isinstance(value, str):
        value = split_cell(value, separator) if value.strip() else []
    if value is None:
        return []
    if not isinstance(value, list):
        value = [value]
    entries = [each if isinstance(each, list) else [each] for each in value]
    if not all(type(form) in (str, int, type(None)) for forms in entries for form in forms):
        raise WorkbenchError(f'{place}: keyphrases must be strings, as in ["sea ice", "fjord"].')
    texts = ([str(form).strip() for form in forms if form is not None] for forms in entries)
    return [tuple(filter(None, forms)) for forms in texts]


def _string(record: Record, name: str, place: str) -> str:
    value = record.get(name)
    if isinstance(value, list | dict):
        raise WorkbenchError(f'{place}: "{name}" must be a string.')
    return "" if value is None else str(value)


def _flag(record: Record, name: str, place: str) -> bool:
    value = _string(record, name, place).strip().lower()
    if value not in _TRUTH:
        raise WorkbenchError(f'{place}: "{name}" must be true or false, not {value[:30]!r}.')
    return _TRUTH[value]


def _number(record: Record, name: str, place: str) -> int | None:
    value = _string(record, name, place).strip().removesuffix(".0")
    if value and not (value.removeprefix("-").isdecimal() and len(value) < 19):
        raise WorkbenchError(f'{place}: "{name}" must be a whole number, not {value[:30]!r}.')
    return int(value) if value else None
