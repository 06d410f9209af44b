"""The formats of users' files. A new one is a file in this folder, and a line in `FORMATS`."""

from collections.abc import Iterator
from pathlib import Path

from workbench.io.files import inner_suffix
from workbench.io.formats import (
    bibtex,
    bio,
    jsonlines,
    mail,
    medline,
    one2seq,
    parquet,
    pdf,
    ris,
    structured,
    tables,
    text,
    word,
    workbooks,
)
from workbench.io.formats.base import DocumentFormat, InputFile, RecordFormat
from workbench.io.formats.label_studio import with_tasks_joined
from workbench.io.records import Record

# The first that fits is taken. A pipe has no suffix, and many programs save records as .txt, so a
# format may look at the content. Binary formats must stand before those that look at lines.
FORMATS: list[RecordFormat | DocumentFormat] = [
    pdf.FORMAT,
    word.FORMAT,
    text.MARKED_UP,
    workbooks.FORMAT,
    parquet.FORMAT,
    mail.MAILBOX,
    mail.MESSAGE,
    bio.FORMAT,
    tables.FORMAT,
    structured.FORMAT,
    jsonlines.FORMAT,
    ris.FORMAT,
    bibtex.FORMAT,
    medline.FORMAT,
    one2seq.FORMAT,
    tables.UNNAMED,
]


def format_of(file: InputFile) -> RecordFormat | DocumentFormat:
    return next((candidate for candidate in FORMATS if candidate.fits(file)), text.PLAIN_TEXT)


def is_named_as_records(path: Path) -> bool:
    """Whether the file's name promises records. Web of Science calls its exports savedrecs.txt."""
    suffix = inner_suffix(path)
    kinds = (type(candidate) for candidate in FORMATS if suffix in candidate.suffixes)
    return RecordFormat in kinds or path.name.lower().startswith("savedrecs")


def read_records(file: InputFile) -> Iterator[Record]:
    """The file's records. A file that does not look like records is tried as JSON or a table."""
    if not isinstance(found := format_of(file), RecordFormat):
        found = jsonlines.FORMAT if file.opening.lstrip().startswith(("{", "[")) else tables.FORMAT
    for number, (place, fields) in enumerate(with_tasks_joined(found.read(file)), 1):
        yield Record(place, fields, f"{file.path.name}:{number}")
