"""Read a reference corpus: Europarl's tar archive, text files, records with texts, or dumps."""

import re
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.files import inner_suffix, read_lines, total_bytes
from workbench.io.formats import format_of, read_records, text, workbooks
from workbench.io.formats.base import DocumentFormat, InputFile
from workbench.io.formats.tables import NoHeaderError
from workbench.io.records import Fields, RecordReader
from workbench.io.streams import Advance, open_bytes
from workbench.language import Language
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers
from workbench.wiki.sources import read_articles

_TAR_MAGIC = slice(257, 262)  # where a tar header says "ustar"
# Europarl's own markup, each on a line of its own and never closed.
_TAG_LINE = re.compile(r"\s*<(?:CHAPTER|SPEAKER|P)\b[^\n]*>\s*")
# Europarl marks a translated speech with its source language: "(DE)", or tokenised "( DE )".
_LANGUAGE_MARK = re.compile(r"\( ?[A-Z]{2} ?\)")
_CURE = "Name the columns with --text-columns."


def read_corpus(
    paths: list[Path], language: Language, wrapped: bool, columns: Sequence[str], workers: Workers
) -> Iterator[str]:
    """The passages of text files and the texts of records, then the articles of dumps."""
    dumps = [path for path in paths if inner_suffix(path).startswith(".xml")]
    others = [path for path in paths if path not in dumps]
    reader = RecordReader(Fields(text_columns=tuple(columns)))
    with progress_bar("Counting the corpus", total_bytes(others)) as advance:
        for path in others:
            if _is_archive(path):
                yield from passages(_archive_lines(path, language.code, advance))
            else:
                file = InputFile(path, language.code_page, reader.fields.columns(), _CURE, advance)
                yield from _file_passages(file, reader, wrapped)
    if dumps:
        yield from (article.text for article in read_articles(dumps, language, workers))


def _is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        return stream.read(_TAR_MAGIC.stop)[_TAR_MAGIC] == b"ustar"


def _archive_lines(path: Path, lang: str, advance: Advance) -> Iterator[str]:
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


def _file_passages(file: InputFile, reader: RecordReader, wrapped: bool) -> Iterator[str]:
    found, fields = format_of(file), reader.fields
    if found in (text.PLAIN_TEXT, text.MARKED_UP) and not fields.text_columns:
        text.refuse_markup(file)
        yield from passages(file.lines, wrapped)  # a line at a time, so it may have any size
    elif isinstance(found, DocumentFormat) and not fields.text_columns:
        yield from passages(found.read(file).prose.text.splitlines(), wrapped)
    else:
        try:
            for number, record in enumerate(read_records(file)):
                if not number:
                    reader.tell_columns(record, file.name)
                if (passage := fields.text_of(record)).strip():
                    yield passage
        except NoHeaderError as error:
            if fields.text_columns or found is workbooks.FORMAT:
                raise
            notice(f"{error} Without them, all of each line is counted.")
            yield from passages(read_lines(file.path, file.code_page), wrapped)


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
