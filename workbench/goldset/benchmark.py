"""The documents of a benchmark, from JSON Lines, tables, native layouts and memory alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.goldset.entries import (
    VARIANTS,
    Entry,
    cut_at_markers,
    forms_of,
    read_entries,
    tell_nested,
)
from workbench.goldset.model import GoldDocument
from workbench.goldset.native import native_records, sort_files
from workbench.goldset.split_names import named_split, split_of_file
from workbench.io.cells import choose_separator
from workbench.io.files import expand_folders, inner_suffix, total_bytes, uncompressed
from workbench.io.formats import is_named_as_records, read_records
from workbench.io.markers import has_markers, join_tokens, without_markers
from workbench.io.memory import memory_records
from workbench.io.records import Fields, Keyed, Reading, Record, abstract_of, keyed, title_of
from workbench.io.streams import name_of
from workbench.language import Language
from workbench.runtime.progress import progress_bar

_RECORDS_TO_TELL = 1000
_CURE = "Name the columns with --id-column, --text-columns and --keyphrase-column."
_FOR_EACH_PHRASE = ("keyphrase_variants", "link_texts")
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
    nested: str | None = None
    provenances: list[dict[str, Any]] = field(default_factory=list, init=False)
    notices: list[str] = field(default_factory=list)
    _foreign: Counter[str] = field(default_factory=Counter, init=False)

    @property
    def name(self) -> str:
        return name_of(self.paths[0]) if self.paths else "the records"

    @cached_property
    def _reading(self) -> Reading:
        return Reading(self.fields)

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
            yield from self._convert(rows, self.name)
            return
        layout = sort_files(expand_folders(self.paths))
        named = {path for path in self.paths if path.suffix.lower() not in (".key", ".abstr")}
        sources = [path for path in layout.others if path in named or is_named_as_records(path)]
        if strays := sorted(set(layout.others).difference(sources)):
            notice(f"Files left out, for lack of a text or gold: {len(strays):,}, as {strays[0]}.")
        wanted, code_page = self.fields.wanted(with_keyphrases=True), self.language.code_page
        with progress_bar("Importing", total_bytes(sources) or None) as advance:
            native = native_records(layout, self.language, self.fields.keyphrases)
            yield from self._convert(keyed(native, Path()), self.name, nested=VARIANTS)
            for path in sources:
                records = keyed(read_records(path, wanted, _CURE, code_page, advance), path)
                yield from self._convert(records, name_of(path), path)

    def _convert(
        self, records: Iterable[Keyed], name: str, path: Path | None = None, nested: str = ""
    ) -> Iterator[tuple[str, GoldDocument]]:
        rows = (row for row in records if self._is_in_language(row[1]))
        head = list(islice(rows, _RECORDS_TO_TELL))
        cells = [c for place, record, _ in head for c in self.fields.keyphrases_of(record, place)]
        strings = [cell for cell in cells if isinstance(cell, str)]
        separator = self.separator or choose_separator(strings, name)
        for _, record, _ in head[:1]:
            self._reading.tell_columns(record, name, with_keyphrases=True)
        nested = nested or self.nested or self._tell_nested(head, separator, name)
        split = split_of_file(path) if path else ""
        if path and len(head) == 1 and "subjects" in head[0][1] and inner_suffix(path) == ".json":
            head = [(*head[0][:2], uncompressed(path).stem)]  # Annif has a file for each document
        for place, record, default_id in chain(head, rows):
            is_export = self._note_origin(record)
            document = self._document(record, place, default_id, separator, nested, is_export)
            if document.text.strip() or document.keyphrases or is_export:
                is_own = document.split or is_export
                yield place, document if is_own else replace(document, split=split)
            else:
                notice(f"{place} has neither text nor keyphrases, and is left out.")

    def _entries(self, record: Record, place: str, separator: str) -> list[Entry]:
        values = self.fields.keyphrases_of(record, place)
        return [
            e for each in values for e in read_entries(each, separator, place, self.language.code)
        ]

    def _tell_nested(self, head: list[Keyed], separator: str, name: str) -> str:
        documents = [
            (self.fields.text_of(record, place), self._entries(record, place, separator))
            for place, record, _ in head
        ]
        return tell_nested(documents, self.language.matcher(), name)

    def _document(
        self,
        record: Record,
        place: str,
        default_id: str,
        separator: str,
        nested: str,
        is_export: bool,
    ) -> GoldDocument:
        text, written = self.fields.text_of(record, place), self._entries(record, place, separator)
        if not is_export and not any(map(record.get, _FOR_EACH_PHRASE)):
            if any(isinstance(each, str) and has_markers(each) for each in written):
                text = without_markers(text)
            written = cut_at_markers(written)
        entries = forms_of(written, nested, self.language.tokenizer.spaced)
        kept = [index for index, forms in enumerate(entries) if forms]

        def for_each_phrase(name: str) -> tuple[tuple[str, ...], ...]:
            given = forms_of(read_entries(record.get(name), separator, place), VARIANTS)
            if given and len(given) != len(entries):
                raise WorkbenchError(
                    f"{place} has {len(entries)} keyphrases, but {len(given)} entries in {name}. "
                    "Write a list for each keyphrase."
                )
            return tuple(given[index] for index in kept) if given else ()

        variants, link_texts = map(for_each_phrase, _FOR_EACH_PHRASE)
        if not variants and any(len(forms) > 1 for forms in entries):
            variants = tuple(entries[index] for index in kept)
        parts = {"title": title_of(record), "abstract": abstract_of(record)}
        return GoldDocument(
            id=self._reading.id_of(record, place, default_id),
            lang=self.language.code,
            title=_string(parts, "title", place),
            text=text,
            keyphrases=tuple(entries[index][0] for index in kept),
            keyphrase_variants=variants,
            link_texts=link_texts,
            stemmed=_flag(record, "stemmed", place) or self.stemmed,
            abstract=_string(parts, "abstract", place),
            split=named_split(_string(record, "split", place), place),
            topic=_string(record, "topic", place),
            page_id=_number(record, "page_id", place),
            revision_id=_number(record, "revision_id", place),
            rejected=_rejected(record, separator, place) if is_export else None,
        )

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


def _rejected(record: Record, separator: str, place: str) -> tuple[str, ...] | None:
    if record.get("rejected") is None:
        return None
    entries = forms_of(read_entries(record["rejected"], separator, place), VARIANTS)
    return tuple(chain.from_iterable(entries))


def _string(record: Record, name: str, place: str) -> str:
    value = record.get(name)
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        value = join_tokens(value) if name in ("title", "abstract") else value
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
