"""The rows of a Parquet file."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError, missing_extra
from workbench.io import limits
from workbench.io.files import inner_suffix
from workbench.io.jsonlines import Placed
from workbench.io.memory import as_json
from workbench.io.streams import Advance, check_files, open_bytes

SUFFIXES = (".parquet", ".pq")
_ROWS_AT_ONCE = 32


def is_parquet(path: Path) -> bool:
    return inner_suffix(path) in SUFFIXES or _begins_as_parquet(path)


def _begins_as_parquet(path: Path) -> bool:
    """pandas suggests names like `a.parquet.gzip`, and a hub's cache has no suffixes."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(5) == b"PAR1\x15"
    except OSError:
        return False  # and the reader that opens it next says why


def parquet_records(path: Path, advance: Advance = None) -> Iterator[Placed]:
    check_files([path])
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise missing_extra(f"{path} is a Parquet file, which needs pyarrow.", "formats") from error
    size, unpacked, numbers = path.stat().st_size, 0, count(1)
    with ExitStack() as stack:
        source: Path | io.BytesIO = path
        if not _begins_as_parquet(path):  # compressed as a whole, or a pipe
            source = io.BytesIO(stack.enter_context(open_bytes(path)).read())
        try:
            file = stack.enter_context(parquet.ParquetFile(source))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            limits.check_expansion(size, sum(each.total_byte_size for each in groups), str(path))
            for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
                # A value that repeats is stored once, so the declared size is not all.
                limits.check_expansion(size, unpacked := unpacked + batch.nbytes, str(path))
                for row in batch.to_pylist():
                    record = {name: as_json(value) for name, value in row.items()}
                    yield f"{path}, row {next(numbers)}", record
                if advance:
                    advance(size * len(batch) / max(file.metadata.num_rows, 1))
        except (ArrowException, OSError, ValueError, OverflowError) as error:
            raise WorkbenchError(
                f"{path} is not a whole Parquet file ({str(error).strip()[:100]}). Get a whole "
                "copy: a clone without Git LFS holds only a pointer to it."
            ) from error
