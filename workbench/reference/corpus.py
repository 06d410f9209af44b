"""Read a reference corpus: a Europarl tar archive, a text file, or records with texts."""

import re
import tarfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.files import inner_suffix, read_lines
from workbench.io.formats import PlainText, read_records, read_records_or_text
from workbench.io.records import Reading, keyed
from workbench.io.streams import Advance, name_of, open_bytes
from workbench.io.tables import WORKBOOK_SUFFIXES, NoHeaderError

_TAR_MAGIC = slice(257, 262)  # where a tar header says "ustar"
# Europarl's own markup, each on a line of its own and never closed.
_TAG_LINE = re.compile(r"\s*<(?:CHAPTER|SPEAKER|P)\b[^\n]*>\s*")
# Europarl marks a translated speech with its source language: "(DE)", or tokenised "( DE )".
_LANGUAGE_MARK = re.compile(r"\( ?[A-Z]{2} ?\)")
_CURE = "Name the columns with --text-columns."


def is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        return stream.read(_TAR_MAGIC.stop)[_TAR_MAGIC] == b"ustar"


def archive_lines(path: Path, lang: str, advance: Advance = None) -> Iterator[str]:
    """The lines of the language's files: `txt/fi/ep-*.txt`, or `europarl-v7.fi-en.fi`."""
    code = re.escape(lang)
    is_wanted = re.compile(rf"(^|/)({code}/ep-[^/]*\.txt|europarl-[^/]*\.{code})$").search
    found = False
    try:
        with (
            open_bytes(path, advance) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            for member in archive:
                file = member.isfile() and is_wanted(member.name) and archive.extractfile(member)
                if file:
                    found = True
                    for line in iter(partial(file.readline, limits.LINE_CHARACTERS + 1), b""):
                        limits.check_line(len(line), f"A line of {path}")
                        yield line.decode("utf-8-sig", errors="replace")
    except tarfile.TarError as error:
        raise WorkbenchError(
            f"{path} is damaged or cut short ({error}). Get a whole copy of it."
        ) from error
    if not found:
        raise WorkbenchError(
            f"{path} has no files {lang}/ep-*.txt, as Europarl would. If it is another corpus, "
            "unpack it and name its folder."
        )


def file_passages(
    path: Path, reading: Reading, code_page: str | None, wrapped: bool, advance: Advance
) -> Iterator[str]:
    fields = reading.fields
    read = read_records if fields.texts else read_records_or_text
    found = read(path, fields.wanted(), _CURE, code_page, advance)
    if isinstance(found, PlainText):
        found.refuse_markup(name_of(path))
        yield from passages(found.lines, wrapped)
        return
    try:
        for number, (place, record, _) in enumerate(keyed(found, path)):
            if not number:
                reading.tell_columns(record, name_of(path))
            if (text := fields.text_of(record, place)).strip():
                yield text
    except NoHeaderError as error:
        if fields.texts or inner_suffix(path) in WORKBOOK_SUFFIXES:
            raise
        notice(f"{error} Without them, all of each line is counted.")
        yield from passages(read_lines(path, code_page), wrapped)


def passages(lines: Iterable[str], wrapped: bool = False) -> Iterator[str]:
    """The lines, or if `wrapped` the paragraphs, without Europarl's markup.

    Each passage begins a sentence.
    """
    paragraph: list[str] = []
    for line in lines:
        prose = "" if _TAG_LINE.fullmatch(line) else _LANGUAGE_MARK.sub("()", line).strip()
        if prose:
            paragraph.append(prose)
        if paragraph and not (wrapped and prose):
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)
