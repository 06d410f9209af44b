"""The documents of a benchmark, from records, native layouts and memory alike."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError, notice
from workbench.goldset.model import GoldDocument, named_split, split_of_file, split_of_folder
from workbench.goldset.native import BenchmarkFiles, native_records
from workbench.io import cells
from workbench.io.files import (
    expand_folders,
    inner_suffix,
    is_gold_only,
    is_pipe,
    name_of,
    total_bytes,
    uncompressed,
)
from workbench.io.formats import (
    bio,
    brat,
    front_matter,
    is_named_as_records,
    medline,
    read_records,
    ris,
    structured,
)
from workbench.io.formats.base import InputFile, RecordFormat
from workbench.io.records import LanguageFilter, Record, RecordReader, memory_records
from workbench.io.source import Source
from workbench.io.spans import is_span, is_tag, marked_phrases, tagged_phrases
from workbench.language import Language
from workbench.runtime.progress import progress_bar
from workbench.text.matching import Matcher

# A keyphrase as a record has it. A list holds its words in OpenKP, and its variants in KPTimes.
WrittenPhrase: TypeAlias = str | tuple[str, ...]
WORDS, VARIANTS = "words", "variants"

_RECORDS_TO_TELL = 1000
_STRAY_SHARE = 0.02  # of word lists that may hold a space all the same
_CHANCE_SHARE = 0.1  # of lists of variants that may stand in the text in a row
_CURE = (
    "Name the columns with --id-column, --text-columns and --keyphrase-column. If it is a text, "
    "it needs tags in its front matter, or a file of gold beside it."
)
# To other commands, a file in these formats is one document, which has the same id.
_DOCUMENTS = (brat.FORMAT, front_matter.FORMAT)
_LABELS = ("label", "display_name", "keyword", "name")
_FOR_EACH_PHRASE = ("keyphrase_variants", "link_texts")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


@dataclass
class Benchmark:
    """Reads its source once, and meanwhile gathers the records' `provenances` and `notices`."""

    source: Source
    language: Language
    known_languages: Collection[str] = ()
    separator: str | None = None
    nested: str | None = None
    stemmed: bool = False
    notices: list[str] = field(default_factory=list)
    origin: dict[str, Any] | None = None  # its provenance, if the files do not tell it

    def __post_init__(self) -> None:
        self.name = name_of(self.source.paths[0]) if self.source.paths else "the records"
        self.provenances: list[dict[str, Any]] = []
        self._fields, self._reader = self.source.fields, RecordReader(self.source.fields)
        self._languages = LanguageFilter(self.language.code, self.known_languages)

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
        if not places and (foreign := self._languages.left_out):
            raise WorkbenchError(
                f'No record has the "lang" {self.language.code}: there are {foreign}. Check -l.'
            )
        if not places:
            raise WorkbenchError(
                f"There is no document with keyphrases in {self.name}. Give JSON Lines, a table, "
                "posts with tags, or texts with their .ann, .key, .tsv or .uncontr files."
            )
        self._languages.report()

    def _placed_documents(self) -> Iterator[tuple[str, GoldDocument]]:
        if not (paths := list(self.source.paths)):
            rows = memory_records(self.source.rows, "The records", sets_as_lists=True)
            yield from self._convert(rows, self.name)
            return
        layout = BenchmarkFiles(expand_folders(paths, with_gold=True))
        columns, named = self._fields.columns(with_keyphrases=True), set(paths)
        others = [path for path in layout.others if not is_gold_only(path.name)]
        opened = partial(InputFile, code_page=self.language.code_page, columns=columns, cure=_CURE)
        formats = {path: _gold_format(opened(path)) for path in others if not is_pipe(path)}
        files = [p for p in others if p in named or formats[p] or is_named_as_records(p)]
        golds = {brat.annotations_of(p) for p in files if formats.get(p) is brat.FORMAT}
        strays = sorted(set(layout.others).difference(files, golds))
        if strays := [path for path in strays if path.suffix != ".conf"]:
            if not files and not layout.texts:
                structured.refuse(opened(strays[0]))
            notice(f"Files left out, for lack of a text or gold: {len(strays):,}, as {strays[0]}.")
        with progress_bar("Importing", total_bytes(files) or None) as advance:
            native = native_records(layout, self.language, self._fields.keyphrase_column)
            yield from self._convert((Record(*raw) for raw in native), self.name, nested=VARIANTS)
            for path in files:
                file = opened(path, advance=advance)
                if (found := formats.get(path)) in _DOCUMENTS and found:
                    split = {"split": split_of_folder(path.parent)}  # a name is no split here
                    records = (Record(place, split | fields) for place, fields in found.read(file))
                    yield from self._convert(records, file.name)
                else:
                    yield from self._convert(read_records(file), file.name, path)

    def _convert(
        self, records: Iterable[Record], name: str, path: Path | None = None, nested: str = ""
    ) -> Iterator[tuple[str, GoldDocument]]:
        """One file's documents. Its first records tell how its keyphrases are written."""
        records = (record for record in records if self._languages.admits(record.lang))
        head = list(islice(records, _RECORDS_TO_TELL))
        written = [cell for record in head for cell in self._fields.keyphrases_of(record)]
        strings = [cell for cell in written if isinstance(cell, str)]
        separator = self.separator or cells.choose_separator(strings, name)
        if head:
            self._reader.tell_columns(head[0], name, with_keyphrases=True)
        if not (nested := nested or self.nested or ""):
            sample = [(self._fields.text_of(row), self._phrases(row, separator)) for row in head]
            nested = _tell_nested(sample, self.language.matcher(), name)
        split = split_of_file(path) if path else ""
        if path and len(head) == 1 and "subjects" in head[0] and inner_suffix(path) == ".json":
            head[0].default_id = uncompressed(path).stem  # Annif has a file for each document
        for record in chain(head, records):
            is_export = self._note_origin(record)
            document = self._document(record, separator, nested, is_export)
            if document.text.strip() or document.keyphrases or is_export:
                is_own = document.split or is_export
                yield record.place, document if is_own else replace(document, split=split)
            else:
                notice(f"{record.place} has neither text nor keyphrases, and is left out.")

    def _phrases(self, record: Record, separator: str) -> list[WrittenPhrase]:
        values = (self._unmarked(value, record) for value in self._fields.keyphrases_of(record))
        code = self.language.code
        return [p for value in values for p in _read_phrases(value, separator, record.place, code)]

    def _unmarked(self, value: Any, record: Record) -> Any:
        """The phrases, if the value marks them by spans or by a tag for each word."""
        if not (items := cells.as_list(value)):
            return value
        if is_span(items[0]):
            text = self._fields.text_of(record)
            return marked_phrases(items, text, record.place, self.language.tokenizer.spaced)
        words = cells.as_list(record.get("tokens") or record.get("document")) or []
        are_tags = len(words) == len(items) and all(map(is_tag, map(str, items)))
        if are_tags and all(isinstance(word, str) for word in words):
            return list(dict.fromkeys(tagged_phrases(zip(words, items, strict=True))))
        are_numbers = len(words) == len(items) and {*map(type, items)} == {int}
        if are_numbers or items.count("O") > 1 or items.count(0) > 1:
            raise WorkbenchError(f'{record.place} needs "tokens", and a tag B, I or O for each.')
        return value

    def _document(
        self, record: Record, separator: str, nested: str, is_export: bool
    ) -> GoldDocument:
        text, written = self._fields.text_of(record), self._phrases(record, separator)
        if not is_export and not any(map(record.get, _FOR_EACH_PHRASE)):
            if any(isinstance(phrase, str) and cells.has_markers(phrase) for phrase in written):
                text = cells.without_markers(text)
            written = _cut_at_markers(written)
        phrases = _forms_of(written, nested, self.language.tokenizer.spaced)
        kept = [index for index, forms in enumerate(phrases) if forms]

        def lists_in(name: str) -> list[tuple[str, ...]]:
            return _forms_of(_read_phrases(record.get(name), separator, record.place), VARIANTS)

        def for_each_phrase(name: str) -> tuple[tuple[str, ...], ...]:
            if (given := lists_in(name)) and len(given) != len(phrases):
                raise WorkbenchError(
                    f"{record.place} has {len(phrases)} keyphrases, but {len(given)} entries in "
                    f"{name}. Write a list for each keyphrase."
                )
            return tuple(given[index] for index in kept) if given else ()

        variants, link_texts = map(for_each_phrase, _FOR_EACH_PHRASE)
        if not variants and any(len(forms) > 1 for forms in phrases):
            variants = tuple(phrases[index] for index in kept)
        is_pooled = is_export and record.get("rejected") is not None
        return GoldDocument(
            id=self._reader.id_of(record),
            lang=self.language.code,
            title=_string(record, "title"),
            text=text,
            keyphrases=tuple(phrases[index][0] for index in kept),
            keyphrase_variants=variants,
            link_texts=link_texts,
            stemmed=_flag(record, "stemmed") or self.stemmed,
            abstract=_string(record, "abstract"),
            split=named_split(_string(record, "split"), record.place),
            topic=_string(record, "topic"),
            page_id=_number(record, "page_id"),
            revision_id=_number(record, "revision_id"),
            rejected=tuple(chain(*lists_in("rejected"))) if is_pooled else None,
        )

    def _note_origin(self, record: Record) -> bool:
        """Keep the record's provenance and notices. Returns whether `gold export` wrote it."""
        provenance, notices = record.get("provenance"), record.get("notices")
        for text in notices if isinstance(notices, list) else ():
            if isinstance(text, str) and text not in self.notices:
                self.notices.append(text)
        if isinstance(provenance, dict) and provenance not in self.provenances[-100:]:
            self.provenances.append(provenance)
        return isinstance(provenance, dict)


def _gold_format(file: InputFile) -> RecordFormat | None:
    """The format of a file whose name does not tell that it has gold."""
    with suppress(WorkbenchError):
        kinds = (*_DOCUMENTS, bio.FORMAT, medline.FORMAT, ris.FORMAT)
        return next((kind for kind in kinds if kind.fits(file)), None)
    return None


def _string(record: Record, name: str) -> str:
    is_prose = name in ("title", "abstract")  # these go by several names, and may be tokenized
    value = getattr(record, name) if is_prose else record.get(name)
    if is_prose and isinstance(value, list) and set(map(type, value)) <= {str}:
        value = cells.join_tokens(value)
    if isinstance(value, list | dict):
        raise WorkbenchError(f'{record.place}: "{name}" must be a string.')
    return "" if value is None else str(value)


def _flag(record: Record, name: str) -> bool:
    value = _string(record, name).strip().lower()
    if value not in _TRUTH:
        raise WorkbenchError(f'{record.place}: "{name}" must be true or false, not {value[:30]!r}.')
    return _TRUTH[value]


def _number(record: Record, name: str) -> int | None:
    value = _string(record, name).strip().removesuffix(".0")
    if value and not (value.removeprefix("-").isdecimal() and len(value) < 19):
        raise WorkbenchError(
            f'{record.place}: "{name}" must be a whole number, not {value[:30]!r}.'
        )
    return int(value) if value else None


def _read_phrases(value: object, separator: str, place: str, lang: str = "") -> list[WrittenPhrase]:
    """The keyphrases in a field's value. A blank one stays."""
    if isinstance(value, str):
        value = cells.split_cell(value, separator, place) if value.strip() else []
    if value is None:
        return []
    phrases: list[WrittenPhrase] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, list):
            phrases.append(tuple(filter(None, (_phrase(form, place) for form in item))))
        elif isinstance(item, dict) and not item.keys().isdisjoint(("uri", "labels", *_LABELS)):
            phrases.append(_label(item, lang, place))
        else:
            phrases.append(_phrase(item, place))
    return phrases


def _forms_of(
    phrases: Iterable[WrittenPhrase], nested: str, spaced: bool = True
) -> list[tuple[str, ...]]:
    """The forms of each keyphrase: one, several, or none if it is blank."""
    forms = []
    for phrase in phrases:
        if isinstance(phrase, tuple) and nested == WORDS:
            phrase = (" " if spaced else "").join(phrase)
        forms.append(phrase if isinstance(phrase, tuple) else tuple(filter(None, [phrase])))
    return forms


def _cut_at_markers(phrases: Iterable[WrittenPhrase]) -> list[WrittenPhrase]:
    cut: list[WrittenPhrase] = []
    for phrase in phrases:
        if isinstance(phrase, str):
            cut += cells.split_at_markers(phrase)
        else:
            forms = (" ".join(cells.split_at_markers(form)).strip() for form in phrase)
            cut.append(tuple(filter(None, forms)))
    return cut


def _tell_nested(
    documents: Sequence[tuple[str, list[WrittenPhrase]]], matcher: Matcher, name: str
) -> str:
    """Whether inner lists hold words or variants, judged by some texts and their keyphrases."""
    phrases = [phrase for _, own in documents for phrase in own if phrase]
    several = [phrase for phrase in phrases if isinstance(phrase, tuple) and len(phrase) > 1]
    not_words = sum(isinstance(phrase, str) or " " in "".join(phrase) for phrase in phrases)
    if not several or not_words > _STRAY_SHARE * len(phrases):
        return VARIANTS
    votes: Counter[str] = Counter()
    for text, own in documents:
        lists = [phrase for phrase in own if isinstance(phrase, tuple) and len(phrase) > 1]
        keys = {items: list(map(matcher.key, (" ".join(items), *items))) for items in lists}
        wanted = list(set(chain(*keys.values())))
        found = dict(zip(wanted, matcher.present(wanted, text), strict=True))
        for whole, *parts in keys.values():
            if found[whole]:
                votes[WORDS] += 1
            elif len(set(parts)) == 1 or 0 < sum(map(found.__getitem__, parts)) < len(parts):
                votes[VARIANTS] += 1
    if votes[WORDS] > votes[VARIANTS]:
        return WORDS
    if votes[WORDS] < _CHANCE_SHARE * votes[VARIANTS]:
        return VARIANTS
    raise WorkbenchError(
        f"{name} has keyphrases that are lists, such as {str(list(several[0]))[:80]}, and the "
        "texts don't show whether such a list holds the words of one phrase or its variants. "
        f"Say which: --nested {WORDS} or --nested {VARIANTS}."
    )


def _phrase(value: object, place: str) -> str:
    if type(value) not in (str, int, type(None)):
        raise WorkbenchError(f'{place}: keyphrases must be strings, as in ["sea ice", "fjord"].')
    return "" if value is None else str(value).strip()


def _label(subject: dict[str, object], lang: str, place: str) -> str:
    """The label of a subject as Annif or OpenAlex writes it."""
    labels = subject.get("labels")
    label = labels.get(lang) if isinstance(labels, dict) else None
    if not (label := _phrase(label or next(filter(None, map(subject.get, _LABELS)), None), place)):
        raise WorkbenchError(f'{place} has a subject with no label in {lang}. Add its "label".')
    return label
