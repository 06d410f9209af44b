"""Records that are in memory already: dicts, or the rows of a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import asdict, is_dataclass
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.records import IDS, Record, column_key


def is_frame(value: object) -> bool:
    """Whether it is a DataFrame of pandas or Polars. Neither is imported for this."""
    return hasattr(value, "columns") and hasattr(value, "to_dict")


def memory_records(given: Any, name: str, sets_as_lists: bool = False) -> Iterator[Record]:
    """The rows as records with JSON's types. A row's default id is its index, or its number."""
    for label, row in _rows(given, name):
        place = f"{name}, row {label!r}"
        record = asdict(row) if is_dataclass(row) and not isinstance(row, type) else row
        if not isinstance(record, Mapping):
            raise WorkbenchError(f"{place} is a {type(row).__name__}. Give a dict for each row.")
        values = {str(key): as_json(value, sets_as_lists) for key, value in record.items()}
        yield Record(place, values, str(label))


def _rows(given: Any, name: str) -> Iterable[tuple[object, object]]:
    if not is_frame(given):
        if isinstance(given, Mapping) or not isinstance(given, Iterable):
            kind = type(given).__name__
            raise WorkbenchError(f"{name} must be a DataFrame or a list of dicts, not a {kind}.")
        return enumerate(given)
    if hasattr(given, "to_dicts"):  # Polars
        return enumerate(given.to_dicts())
    if not given.columns.is_unique:
        raise WorkbenchError(f"{name} has two columns of the same name. Rename one.")
    rows, index = given.to_dict("records"), given.index
    # An index holds the ids if it has a name, or if it is not just numbers.
    if index.name is not None or index.inferred_type == "string":
        columns = {column_key(str(column)) for column in given.columns}
        names = [index.name, *(["id"] if columns.isdisjoint(IDS) else [])]
        keys = [key for key in names if key is not None]
        rows = [dict.fromkeys(keys, label) | row for label, row in zip(index, rows, strict=True)]
    return zip(index.tolist(), rows, strict=True)


def as_json(value: Any, sets_as_lists: bool = False) -> Any:
    """The value in JSON's types: an array as a list, NaN as None, and a Keyphrase as its text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return str(value)
    if sets_as_lists and isinstance(value, Set):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [as_json(item, sets_as_lists) for item in value]
    if type(value).__name__ in ("NAType", "NaTType") or (type(value) is float and value != value):
        return None
    return getattr(value, "text", value)
