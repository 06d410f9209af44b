"""JSON Lines, or in a small file a list of objects or indented objects, or an API's reply."""

import re
from collections.abc import Iterator
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.files import json_records
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.records import TEXTS, TITLES, column_key

_START = re.compile(r'\s*+\[?\s*+\{\s*+"[^"\n]*+"\s*+:')
# What holds a record's own fields for Elasticsearch, JSON:API, Airtable, DOAJ, Zenodo and Crossref.
_ENVELOPES = ("_source", "attributes", "data", "fields", "bibjson", "metadata", "message")
_USUAL_LISTS = ("items", "results", "data", "hits", "docs", "documents", "records")
_HEADINGS = {*TITLES, "description"}  # which a reply may have, as its records do


def _read(file: InputFile) -> RawRecords:
    texts = {*file.named_columns, *(TEXTS if TEXTS in file.columns else ())}  # none in a run
    for place, fields in json_records(file.lines, file.name, file.on_error):
        record = _opened(fields) if texts else fields
        own = texts.intersection(map(column_key, record))
        # A record may list other texts, such as its sections or the titles that it cites.
        is_record = not texts or own - _HEADINGS or (own and "id" in record)
        lists = {} if is_record or "annotations" in record else dict(_lists(fields, texts))
        usual = {path: lists[path] for path in lists if path.split(".")[-1] in _USUAL_LISTS}
        if not (lists := usual if usual or own or "id" in record else lists):
            yield place, record
        elif len(lists) > 1:
            cause = f"{place} has several lists of records: {', '.join(lists)[:200]}"
            file.on_error(WorkbenchError(f"{cause}. Save each as a file of its own."))
        else:
            path, items = lists.popitem()
            yield from ((f"{place}, {path} {n}", _opened(item)) for n, item in enumerate(items, 1))


def _opened(fields: dict[str, Any]) -> dict[str, Any]:
    """With the fields of its envelope, unless it has more than a title of its own."""
    if isinstance(fields.get("data"), str) and "label" in fields:  # doccano before 1.6
        return {"text": fields["data"]} | fields
    if set(map(column_key, fields)).intersection(TEXTS).difference(TITLES):
        return fields
    inner = [fields[name] for name in _ENVELOPES if isinstance(fields.get(name), dict)]
    own_id = {"id": fields["_id"]} if "_source" in fields and "_id" in fields else {}
    return {**own_id, **inner[0], **fields} if inner else fields


def _lists(fields: dict[str, Any], texts: set[str]) -> Iterator[tuple[str, list[Any]]]:
    """The lists of records with a text, at any depth, with paths such as message.items."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from ((f"{name[:40]}.{path}", items) for path, items in _lists(value, texts))
        are_records = isinstance(value, list) and all(isinstance(item, dict) for item in value)
        if are_records and any(texts & set(map(column_key, _opened(item))) for item in value):
            yield name[:40], value


FORMAT = RecordFormat(_read, (".jsonl", ".ndjson", ".json"), lambda f: _START.match(f.opening))
