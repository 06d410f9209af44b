"""The documents of a benchmark, from JSON Lines, tables and native layouts alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.fields import Fields, keyed
from workbench.files import expand_folders, inner_suffix, total_bytes
from workbench.goldset.cells import choose_separator
from workbench.goldset.model import GoldDocument
from workbench.goldset.native import native_records, sort_files
from workbench.goldset.records import Record, gold_document
from workbench.goldset.splits import split_of_file
from workbench.jsonlines import RECORD_SUFFIXES, Placed
from workbench.language import Language
from workbench.progress import progress_bar
from workbench.records import read_records
from workbench.streams import name_of
from workbench.tables import is_table

_RECORDS_TO_TELL_SEPARATOR = 1000
_CURE = "Name the columns with --id-column, --text-columns and --keyphrase-column."


@dataclass
class Benchmark:
    """Reads the files once. What the records say of their origin gathers as it goes."""

    paths: list[Path]
    language: Language
    other_languages: Collection[str] = ()
    fields: Fields = field(default_factory=Fields)
    separator: str | None = None
    stemmed: bool = False
    provenances: list[dict[str, Any]] = field(default_factory=list, init=False)
    notices: list[str] = field(default_factory=list, init=False)
    _foreign: Counter[str] = field(default_factory=Counter, init=False)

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
                else f"There is no document with keyphrases in {name_of(self.paths[0])}. Give "
                "JSON Lines, a table, or a folder of texts with their .key, .tsv or .uncontr files."
            )
        if foreign:
            notice(f"Records of other languages are left out: {foreign}.")

    def _placed_documents(self) -> Iterator[tuple[str, GoldDocument]]:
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
            yield from self._convert(native_records(layout, code_page), Path(), "")
            for path in sources:
                records = read_records(path, wanted, _CURE, code_page, advance)
                yield from self._convert(records, path, split_of_file(path))

    def _convert(
        self, records: Iterable[Placed], path: Path, split: str
    ) -> Iterator[tuple[str, GoldDocument]]:
        rows = (row for row in keyed(records, path) if self._is_in_language(row[1]))
        head = list(islice(rows, _RECORDS_TO_TELL_SEPARATOR))
        cells = [self.fields.keyphrases_of(record, place) for place, record, _ in head]
        strings = [cell for cell in cells if isinstance(cell, str)]
        separator = self.separator or choose_separator(strings, name_of(path))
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
