"""Label Studio's tasks: as JSON, or with a row for each annotation, as JSON-MIN and CSV."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from workbench.io.cells import as_list
from workbench.io.files import RawRecord


def with_tasks_joined(records: Iterable[RawRecord]) -> Iterator[RawRecord]:
    """A task becomes one record, with all that its annotators marked. Other records pass."""
    for is_row, group in groupby(records, lambda raw: {"id", "annotation_id"} <= raw[1].keys()):
        if not is_row:
            yield from ((place, _task(fields)) for place, fields in group)
            continue
        for _, (first, *others) in groupby(group, lambda raw: raw[1]["id"]):
            marked: dict[str, list[Any]] = {"keyphrases": []}
            for name, cell in (item for _, row in (first, *others) for item in row.items()):
                spans = _spans(as_list(cell))
                for key in {name, "keyphrases"} if spans else ():
                    marked.setdefault(key, []).extend(spans)
            yield first[0], first[1] | marked


def _task(fields: dict[str, Any]) -> dict[str, Any]:
    if "annotations" not in fields or not isinstance(data := fields.get("data"), dict):
        return fields
    done = [note for note in _dicts(fields["annotations"]) if not note.get("was_cancelled")]
    values = [part.get("value") for note in done for part in _dicts(note.get("result"))]
    text = {"text": next(iter(data.values()))} if len(data) == 1 else {}
    return text | data | fields | {"keyphrases": _spans(values)}


def _spans(values: object) -> list[dict[str, Any]]:
    """A comment on a span has offsets too, and a list as its text."""
    return [v for v in _dicts(values) if "start" in v and not isinstance(v.get("text"), list)]


def _dicts(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
