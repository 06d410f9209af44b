"""One record of a benchmark, whatever file it came from, checked and made a gold document."""

from collections.abc import Mapping
from typing import Any

from workbench.errors import WorkbenchError
from workbench.fields import Fields
from workbench.goldset.cells import split_cell
from workbench.goldset.model import GoldDocument
from workbench.goldset.splits import named_split

Record = Mapping[str, Any]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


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
