"""The rows of a Parquet file."""

import io
from itertools import count
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.files import STANDARD_INPUT, is_compressed, is_pipe
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.limits import check_expansion
from workbench.io.records import as_json

_ROWS_AT_ONCE = 32


def _begins_as_parquet(file: InputFile) -> bool:
    """pandas suggests names like `a.parquet.gzip`, and a hub's cache has no suffixes."""
    return file.first_bytes.startswith(b"PAR1\x15") and file.path != STANDARD_INPUT


def _values(column: Any) -> Any:
    """A value that Python cannot hold, such as the year 300,000, is an error only if it is used."""
    try:
        return column.to_pylist()
    except (ValueError, OverflowError, KeyError):
        return [{"unreadable": str(column.type)}] * len(column)


def _read(file: InputFile) -> RawRecords:
    path = file.path
    arrow, parquet = (file.needs(name, "a Parquet file") for name in ("pyarrow", "pyarrow.parquet"))
    size, unpacked, numbers = path.stat().st_size, 0, count(1)
    # The library reads from the end, which a pipe or a file compressed as a whole does not allow.
    source = io.BytesIO(file.content()) if is_pipe(path) or is_compressed(path) else path
    try:
        with parquet.ParquetFile(source) as table:
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_expansion(size, sum(group.total_byte_size for group in groups), file.name)
            for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                # A value that repeats is stored once, so the declared size is not all.
                check_expansion(size, unpacked := unpacked + batch.nbytes, file.name)
                for row in zip(*map(_values, batch.columns), strict=True):
                    record = dict(zip(batch.schema.names, map(as_json, row), strict=True))
                    yield f"{path}, row {next(numbers)}", record
                if file.advance:
                    file.advance(size * len(batch) / max(table.metadata.num_rows, 1))
    except (arrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise WorkbenchError(
            f"{path} is not a whole Parquet file ({str(error).strip()[:100]}). Get a whole "
            "copy: a clone without Git LFS holds only a pointer to it."
        ) from error


FORMAT = RecordFormat(_read, (".parquet", ".pq"), _begins_as_parquet)
