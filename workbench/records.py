"""Records from JSON or a table, whichever the file holds."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from workbench.files import inner_suffix, read_lines
from workbench.jsonlines import RECORD_SUFFIXES, Placed, Report, json_records, stop
from workbench.streams import Advance, name_of
from workbench.tables import Wanted, is_table, read_table

_LINES_TO_TELL = 10


def read_records(
    path: Path,
    wanted: Wanted,
    cure: str,
    code_page: str | None = None,
    advance: Advance = None,
    report: Report = stop,
) -> Iterator[Placed]:
    """`wanted` are the columns that a table must have, and `cure` what to do if it has not."""
    if is_table(path):
        return read_table(path, wanted, code_page, advance, report, cure)
    # A pipe has no suffix, and Excel saves its "Unicode text" table as .txt.
    lines = read_lines(path, code_page, advance)
    head = list(islice(lines, _LINES_TO_TELL))
    lines = chain(head, lines)
    if inner_suffix(path) in RECORD_SUFFIXES or "".join(head).lstrip()[:1] in ("{", "["):
        return json_records(lines, name_of(path), report)
    return read_table(path, wanted, report=report, cure=cure, lines=lines)
